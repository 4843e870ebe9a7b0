//! The weak points of the first three chapters.

use super::{Case, Finding, Rule};
use crate::gate::{Aspect, Opening, Severity};
use crate::message::{Message, Result};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let id = case.report.id;
    if id.is_lettered() || !(1..=Opening::CHAPTERS).contains(&(id.number() as usize)) || !case.is_sample() {
        return Ok(());
    }
    let opening = Opening::of(case.features, case.lexicon.language);
    // With a card, a missing hook has a finding of its own.
    for &aspect in Aspect::ALL.iter().filter(|&&aspect| aspect != Aspect::Hook || case.card.is_none()) {
        let paragraphs = &case.features.paragraphs;
        let place = if aspect == Aspect::Hook { paragraphs.last() } else { paragraphs.first() };
        if let Some(place) = place.filter(|_| opening.is_weak(aspect)) {
            let finding = Finding::new(Rule::Opening, Severity::Info, Message::named("weakness", aspect.id()));
            findings.push(finding.at(place.span, aspect.id()));
        }
    }
    Ok(())
}
