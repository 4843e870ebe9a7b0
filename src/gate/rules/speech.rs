//! People talk as their cast entries say they do.

use std::collections::BTreeMap;

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Conduct, Phrases, Scan, Span, Voice};
use crate::story::{Character, Pace, PersonId};

/// A pace shows only over this many sentences.
const FEWEST_SENTENCES: usize = 5;
/// A catchphrase that is said more often than this in one chapter wears thin.
const MOST_CATCHPHRASES: usize = 4;

fn has_voice(character: &Character) -> bool {
    character.pace.is_some() || !character.never_says.is_empty() || !character.catchphrases.is_empty()
}

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let book = case.chain.book;
    let mut named = book.roster().named_by(&case.features.mentions).filter_map(|person| book.character(person));
    if !book.cast().iter().any(has_voice) || !named.any(has_voice) {
        return Ok(());
    }
    let (text, speakers) = (case.text()?, attributed(case)?);
    let present: Vec<(&Character, &Vec<Span>)> =
        speakers.iter().filter_map(|(&person, speeches)| Some((book.character(person)?, speeches))).collect();
    // For each phrase, who never says it and whose catchphrase it is, by their places in that list.
    let mut phrases = Phrases::<(Vec<usize>, Vec<usize>)>::default();
    for (index, (character, _)) in present.iter().enumerate() {
        character.never_says.iter().for_each(|phrase| phrases.update(phrase, |found| found.0.push(index)));
        character.catchphrases.iter().for_each(|phrase| phrases.update(phrase, |found| found.1.push(index)));
    }
    let mut scan = Scan::default();
    for (index, (character, speeches)) in present.iter().enumerate() {
        let (name, mut tokens, mut sentences) = (character.profile.name(), 0, 0);
        let mut uses = BTreeMap::<String, (Vec<Span>, &(Vec<usize>, Vec<usize>))>::new();
        for &speech in *speeches {
            scan.read(text, speech);
            (tokens, sentences) = (tokens + scan.tokens.len(), sentences + scan.sentences().count());
            for (range, whose) in phrases.find(&scan.tokens) {
                let span = scan.tokens[range.start].span.through(scan.tokens[range.end - 1].span);
                uses.entry(span.of(text).to_lowercase()).or_insert((Vec::new(), whose)).0.push(span);
            }
        }
        let mut report = |severity, message, spans, what: &str| {
            findings.push(Finding::new(Rule::CharacterVoice, severity, message).over(spans, &format!("{name} {what}")));
        };
        for (words, (spans, (never, owners))) in uses {
            let (severity, message) = match owners.first() {
                _ if never.contains(&index) => (Severity::Warn, msg!("finding.never_says", name = name, text = &words)),
                Some(&owner) if !owners.contains(&index) => (
                    Severity::Info,
                    msg!("finding.borrowed", name = name, text = &words, owner = present[owner].0.profile.name()),
                ),
                Some(_) if spans.len() > MOST_CATCHPHRASES => {
                    (Severity::Warn, msg!("finding.overused", name = name, text = &words, count = spans.len()))
                }
                _ => continue,
            };
            report(severity, message, spans, &words);
        }
        let (language, mean) = (case.lexicon.language, tokens / sentences.max(1));
        let message = match character.pace.filter(|_| sentences >= FEWEST_SENTENCES) {
            Some(Pace::Short) if mean > language.pick(14, 22) => {
                msg!("finding.pace_long", name = name, length = mean, unit = language.unit())
            }
            Some(Pace::Long) if mean < language.pick(6, 9) => {
                msg!("finding.pace_short", name = name, length = mean, unit = language.unit())
            }
            _ => continue,
        };
        report(Severity::Warn, message, speeches.to_vec(), "pace");
    }
    Ok(())
}

/// What each named person says. Speech with no name beside it is nobody's.
fn attributed(case: &Case<'_>) -> Result<BTreeMap<PersonId, Vec<Span>>> {
    let (text, roster, mut scan) = (case.text()?, case.chain.book.roster(), Scan::default());
    let mut speakers = BTreeMap::<PersonId, Vec<Span>>::new();
    for paragraph in case.features.paragraphs.iter().filter(|paragraph| paragraph.has_dialogue) {
        let names = case.features.mentions_in(paragraph.span);
        if names.is_empty() {
            continue;
        }
        scan.read(text, paragraph.span);
        let told: Vec<_> = names.iter().filter(|name| scan.voice_at(name.span.start) == Voice::Narration).collect();
        for name in &told {
            let conduct = prose::conduct(&scan, text, name.span, names, case.lexicon);
            let (Conduct::Speaks(speech), Some((person, _))) = (conduct, roster.meaning(name.name)) else { continue };
            let own = speakers.entry(person).or_default();
            // "Go," said Oren. "Now." is all his, but a paragraph of many speeches may be an exchange.
            if told.len() == 1
                && scan.speeches().count() <= 2
                && scan.speeches().next() == Some(speech)
                && speech.start < name.span.start
            {
                own.extend(scan.speeches());
            } else if own.last() != Some(&speech) {
                own.push(speech);
            }
        }
    }
    Ok(speakers)
}
