//! A chapter's ledger gives each fact and relation one value.

use rustc_hash::FxHashMap;

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::story::ledger::Kind;
use crate::story::slot_of;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (book, language) = (case.chain.book, case.lexicon.language);
    let Some(page) = book.memory().page(case.report.id) else { return Ok(()) };
    let mut first = FxHashMap::default();
    for (line, claim) in
        case.claims()?.into_iter().filter(|(_, claim)| matches!(claim.kind(), Kind::Fact | Kind::Relation))
    {
        let earlier = *first.entry(slot_of(claim, book.roster())).or_insert(claim);
        let (severity, message) = if !earlier.agrees_with(claim) {
            let (one, other) = (earlier.value_in(language), claim.value_in(language));
            let topic = earlier.topic();
            (
                Severity::Block,
                msg!(
                    "finding.conflict",
                    topic = topic,
                    one = one,
                    other = other,
                    path = &page.path,
                    line = line,
                    chapter = page.id
                ),
            )
        } else if claim.slot.is_life() && claim.state.is_none() {
            (
                Severity::Warn,
                msg!(
                    "finding.life_unclear",
                    name = claim.subject(),
                    value = claim.value(),
                    path = &page.path,
                    line = line
                ),
            )
        } else {
            continue;
        };
        let spans = case.quoted([earlier, claim])?;
        findings.push(Finding {
            spans,
            evidence: earlier.topic(),
            ..Finding::new(Rule::LedgerConflict, severity, message)
        });
    }
    Ok(())
}
