//! The chapter is within its window.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::story::{Origin, Window};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (length, Window { min, max, .. }, unit) =
        (case.features.length, case.report.window, case.lexicon.language.unit());
    let (by, message) = match length {
        _ if length < min => {
            (min - length, msg!("finding.short", by = min - length, length = length, min = min, max = max, unit = unit))
        }
        _ if length > max => {
            (length - max, msg!("finding.long", by = length - max, length = length, min = min, max = max, unit = unit))
        }
        _ => return Ok(()),
    };
    let severity = if case.origin == Origin::Model { Severity::Block } else { Severity::Info };
    findings.push(Finding {
        excess: f64::from(by) / f64::from(min.max(max / 2).max(1)),
        ..Finding::new(Rule::Length, severity, message)
    });
    Ok(())
}
