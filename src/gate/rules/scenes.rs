//! Each scene on the card is in the chapter. A paraphrase can be missed, so this only warns.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Lexicon};
use crate::story::Scene;

/// The share of a scene's terms that shows it to be there. Chinese terms overlap, so fewer survive.
const ENGLISH: f64 = 0.4;
const CHINESE: f64 = 0.25;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let Some(card) = case.card.filter(|card| !card.scenes.is_empty()) else { return Ok(()) };
    let (text, roster) = (case.text()?, case.chain.book.roster());
    let (folded, start) =
        (case.folded()?, case.features.paragraphs.first().map_or(text.len(), |first| first.span.start.byte()));
    let starts_a_word = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_here = |term: &str| folded.find(term).any(|at| at >= start && (!term.is_ascii() || starts_a_word(at)));
    for scene in &card.scenes {
        // The lead's name is in every scene, and shows none of them to be there.
        let mut unnamed = [&scene.description].into_iter().chain(&scene.beats).cloned().collect::<Vec<_>>().join("\n");
        for mention in roster.names.locate(&unnamed).iter().rev() {
            unnamed.replace_range(mention.span.range(), ",");
        }
        if !is_covered(scene, &unnamed, &is_here, case.lexicon) {
            let finding =
                Finding::new(Rule::SceneCoverage, Severity::Warn, msg!("finding.scene", scene = scene.title()));
            findings.push(Finding { evidence: scene.title().to_owned(), ..finding });
        }
    }
    Ok(())
}

fn is_covered(scene: &Scene, events: &str, is_here: &dyn Fn(&str) -> bool, lexicon: &Lexicon) -> bool {
    let share = |phrase: &str| {
        let terms = prose::terms(phrase, lexicon);
        let found = terms.iter().filter(|term| is_here(term));
        (!terms.is_empty()).then(|| found.count() as f64 / terms.len() as f64)
    };
    let enough = lexicon.language.pick(ENGLISH, CHINESE);
    scene.names.iter().any(|name| share(name) > Some(0.6))
        || events
            .split_once('\n')
            .map(|(first, _)| first)
            .into_iter()
            .chain([events])
            .any(|events| share(events).is_none_or(|share| share >= enough))
}
