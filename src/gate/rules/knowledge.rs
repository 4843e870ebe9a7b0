//! What somebody has learnt, they still know.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::story::ledger::State;
use crate::story::slot_of;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let book = case.chain.book;
    for (_, claim) in case.claims()?.into_iter().filter(|(_, claim)| claim.state == Some(State::Unaware)) {
        let before =
            book.memory().track(slot_of(claim, book.roster())).and_then(|track| track.before(case.report.id).last());
        if let Some(learnt) = before.filter(|step| step.claim.state == Some(State::Knows)) {
            let message = msg!("finding.forgets", name = claim.subject(), about = claim.key(), learnt = learnt.chapter);
            let finding = Finding::new(Rule::KnowledgeRegression, Severity::Warn, message);
            findings.push(Finding { spans: case.quoted([claim])?, evidence: claim.topic(), ..finding });
        }
    }
    Ok(())
}
