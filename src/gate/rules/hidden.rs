//! Whoever the card hides stays off the page.

use std::collections::BTreeMap;

use super::{Case, Finding, Rule};
use crate::gate::{HiddenNames, Severity};
use crate::message::Result;
use crate::msg;
use crate::prose::Span;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let Some(card) = case.card.filter(|card| !card.hidden.is_empty()) else { return Ok(()) };
    let (names, text) = (HiddenNames::new(card, case.chain.cast()?), case.text()?);
    let mut grouped = BTreeMap::<_, Vec<Span>>::new();
    for mention in names.mentions(text) {
        grouped.entry((mention.person, mention.certain)).or_default().push(mention.span);
    }
    for ((person, certain), spans) in grouped {
        let (found, count) = (spans[0].of(text), spans.len());
        let message = match certain {
            true => msg!("finding.hidden", name = person, text = found, count = count),
            false => msg!("finding.maybe_hidden", name = person, text = found),
        };
        let finding = Finding::new(Rule::HiddenCharacter, Severity::block_if(certain), message);
        findings.push(Finding { spans, evidence: person.to_owned(), excess: count as f64 / 10.0, ..finding });
    }
    Ok(())
}
