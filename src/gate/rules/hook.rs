//! A chapter that was planned with a hook ends on one. A quiet hook can be missed, so this only informs.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let is_planned = case.card.is_some_and(|card| !card.is_final);
    let last = case.features.paragraphs.last().filter(|_| is_planned && case.is_sample());
    if let Some(last) = last.filter(|_| case.features.texture.hook.is_none()) {
        findings.push(Finding::new(Rule::Hook, Severity::Info, msg!("finding.no_hook")).at(last.span, "ending"));
    }
    Ok(())
}
