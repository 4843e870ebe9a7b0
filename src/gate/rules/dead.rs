//! The dead stay dead. They may be remembered, mourned and dreamt of, but they don't act.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::gate::case::Named;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Conduct, Gap, Scan, Span, Token, Voice, Word};
use crate::story::ledger::{Hand, Slot, State};
use crate::story::{Naming, PersonId};

/// How many sentences a memory that does not name its person reaches, and how many paragraphs one that does.
const SENTENCES: usize = 2;
const PARAGRAPHS: usize = 8;
/// A remembered scene goes on for as long as its person is back within this many paragraphs.
const RUNS_ON: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Presence {
    Acts,
    MayAct,
    Mentioned,
}

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (book, id) = (case.chain.book, case.report.id);
    let (roster, memory) = (book.roster(), book.memory());
    if memory.pages.is_empty() || case.card.is_some_and(|card| card.flashback) {
        return Ok(());
    }
    for mentions in case.by_person() {
        let (person, key) = (mentions[0].person, roster.key_of(mentions[0].person));
        let Some(death) = memory.death_before(key, id) else { continue };
        let steps = memory.track(Slot::life_of(key)).into_iter().flat_map(|track| &track.steps);
        let revival = steps.into_iter().find(|step| step.chapter == id && step.claim.state == Some(State::Alive));
        if revival.is_some_and(|step| step.claim.hand != Hand::Keeper) {
            continue;
        }
        let mut found = Vec::new();
        let mut reader = Reader { case, person, scan: Scan::default(), read: None, recalled: None, text: case.text()? };
        for &Named { span, naming, .. } in mentions {
            // Oren Smith is not Oren Vale.
            let after = reader.text.get(span.end.byte()..).and_then(|rest| rest.strip_prefix(' '));
            let naming = if naming == Naming::Given && after.is_some_and(|rest| rest.starts_with(char::is_uppercase)) {
                Naming::Doubtful
            } else {
                naming
            };
            found.push(match reader.presence(span) {
                Presence::Acts if naming == Naming::Doubtful || revival.is_some() => (Presence::MayAct, span),
                Presence::Mentioned if naming == Naming::Doubtful => continue,
                presence => (presence, span),
            });
        }
        let Some(worst) = found.iter().map(|(presence, _)| *presence).min() else { continue };
        let spans: Vec<Span> = found.iter().filter(|(presence, _)| *presence == worst).map(|(_, span)| *span).collect();
        let (name, died) = (roster.person(person).name(), death.chapter);
        let (severity, message) = match worst {
            Presence::Acts => (
                Severity::Block,
                msg!("finding.dead_acts", name = name, died = died, chapter = id, count = spans.len()),
            ),
            Presence::MayAct => (Severity::Warn, msg!("finding.dead_may_act", name = name, died = died)),
            Presence::Mentioned => {
                (Severity::by_origin(case.origin), msg!("finding.dead_named", name = name, died = died))
            }
        };
        let finding = Finding::new(Rule::DeadCharacter, severity, message);
        findings.push(finding.over(spans, name));
    }
    Ok(())
}

struct Reader<'a> {
    case: &'a Case<'a>,
    person: PersonId,
    text: &'a str,
    scan: Scan,
    /// The paragraph that `scan` holds.
    read: Option<usize>,
    /// The last paragraph in which they acted in a memory.
    recalled: Option<usize>,
}

impl Reader<'_> {
    fn turn_to(&mut self, paragraph: usize) {
        if self.read.replace(paragraph) != Some(paragraph) {
            self.scan.read(self.text, self.case.features.paragraphs[paragraph].span);
        }
    }

    fn narrates(&self, word: Word, tokens: &[Token]) -> bool {
        let mut found = self.case.lexicon.words.find(tokens);
        found.any(|(range, words)| {
            words.has(word) && self.scan.voice_at(tokens[range.start].span.start) == Voice::Narration
        })
    }

    fn presence(&mut self, name: Span) -> Presence {
        let features = self.case.features;
        let Some(paragraph) = features.paragraph_at(name.start) else { return Presence::Mentioned };
        self.turn_to(paragraph);
        let others = features.mentions_in(features.paragraphs[paragraph].span);
        match prose::conduct(&self.scan, self.text, name, others, self.case.lexicon) {
            Conduct::Named => Presence::Mentioned,
            Conduct::Reported => Presence::MayAct,
            _ if self.recalled.is_some_and(|last| paragraph <= last + RUNS_ON) || self.is_recalled(name, paragraph) => {
                self.recalled = Some(paragraph);
                Presence::MayAct
            }
            Conduct::Acts | Conduct::Speaks(_) => Presence::Acts,
        }
    }

    /// Whether the deed may lie in the past, or in somebody's head.
    fn is_recalled(&mut self, name: Span, paragraph: usize) -> bool {
        let (tokens, words, reach) =
            (&self.scan.tokens, self.scan.under(name), self.case.lexicon.sizes.passage as usize);
        let own = self.scan.sentence_at(words.start);
        let clause_end = (words.end..own.end).find(|&at| tokens[at].gap != Gap::Joined).unwrap_or(own.end);
        let lead = (0..SENTENCES).fold(own.start, |start, _| self.scan.sentence_at(start.saturating_sub(1)).start);
        let lead = lead.max(own.start.saturating_sub(reach));
        // "It was only a dream."
        let sequel = Some(self.scan.sentence_at(own.end))
            .filter(|next| *next != own && next.len() <= reach / 2)
            .unwrap_or_default();
        let line = self.case.features.paragraphs[paragraph].span.of(self.text).trim();
        let set_apart = line.starts_with(['>', '_']) || (line.starts_with('*') && !line.starts_with("**"));
        if set_apart
            || self.narrates(Word::Past, &tokens[own.start..clause_end])
            || [lead..clause_end, sequel].into_iter().any(|near| self.narrates(Word::Recall, &tokens[near]))
        {
            return true;
        }
        (paragraph.saturating_sub(PARAGRAPHS)..=paragraph).rev().any(|earlier| {
            self.turn_to(earlier);
            let last = self.scan.sentence_at(self.scan.tokens.len());
            let last = &self.scan.tokens[last.start.max(last.end.saturating_sub(reach))..];
            (earlier + 1 == paragraph && lead == 0 && self.narrates(Word::Recall, last))
                || self.opens_a_memory(earlier, name)
        })
    }

    /// Whether a sentence before `deed` names the person in a memory, or in the past.
    fn opens_a_memory(&self, paragraph: usize, deed: Span) -> bool {
        let (features, roster) = (self.case.features, self.case.chain.book.roster());
        let span = features.paragraphs[paragraph].span;
        let mentions = features.mentions_in(span).iter().filter(|mention| mention.span.start < deed.start);
        mentions.filter(|mention| roster.meaning(mention.name).is_some_and(|(person, _)| person == self.person)).any(
            |mention| {
                let name = self.scan.under(mention.span);
                let sentence = self.scan.sentence_at(name.start);
                // In "Oren remembered the boat" he is the one who remembers, but not in "Oren's words came back to her".
                let next = self.case.lexicon.words.longest(&self.scan.tokens[name.end..]);
                let end = if next.is_some_and(|(_, words)| words.has(Word::Inert)) { sentence.end } else { name.start };
                let lead = &self.scan.tokens[sentence.start..end];
                self.narrates(Word::Recall, lead) || (span.contains(deed.start) && self.narrates(Word::Past, lead))
            },
        )
    }
}
