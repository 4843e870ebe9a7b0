//! No term that the card or the book forbids is used.

use std::collections::BTreeMap;

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Phrases, Span, is_ideograph};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let by_card = case.card.iter().flat_map(|card| &card.bans.terms);
    let terms: Vec<&str> = by_card
        .chain(&case.chain.book.settings().forbid)
        .map(|term| term.trim())
        .filter(|term| !term.is_empty())
        .collect();
    if terms.is_empty() {
        return Ok(());
    }
    let text = case.text()?;
    let mut phrases = Phrases::default();
    let mut uses = BTreeMap::<&str, Vec<Span>>::new();
    for term in terms {
        if let Some(slot) = phrases.slot(term) {
            *slot = Some(term);
            if term.ends_with(|c: char| c.is_ascii_alphabetic())
                && let Some(plural) = phrases.slot(&format!("{term}s"))
            {
                plural.get_or_insert(term);
            }
        } else {
            // Only punctuation, such as a dash.
            for line in prose::paragraphs(text) {
                let starts = line.span.of(text).match_indices(term).map(|(at, _)| line.span.start.byte() + at);
                starts.for_each(|start| uses.entry(term).or_default().push(Span::new(start..start + term.len())));
            }
        }
    }
    for (span, _, term) in phrases.locate(text) {
        uses.entry(term).or_default().push(span);
    }
    for (term, spans) in uses {
        // One Han character is usually part of another word.
        let certain = term.chars().count() > 1 || !term.starts_with(is_ideograph);
        let finding = Finding::new(
            Rule::ForbiddenTerm,
            Severity::block_if(certain),
            msg!("finding.forbidden", term = term, count = spans.len()),
        );
        findings.push(finding.over(spans, term));
    }
    Ok(())
}
