//! What the chosen platform's review missed.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::story::Level;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    for miss in case.report.review.iter().flat_map(|review| &review.misses) {
        let severity = if miss.level == Level::Note { Severity::Info } else { Severity::Warn };
        findings.push(
            Finding::new(Rule::Platform, severity, miss.message.clone()).over(miss.spans.clone(), &miss.evidence),
        );
    }
    Ok(())
}
