//! Where the AI smell is obvious, each strong dimension is pointed out with its places.

use super::{Case, Finding, Rule, examples};
use crate::gate::{Severity, Smell, Strength};
use crate::message::{Message, Result};
use crate::prose::Dimension;

const STRONG: f64 = 50.0;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let smell = &case.report.smell;
    let least = match smell.strength {
        Strength::Obvious | Strength::Severe => STRONG,
        // Little by the common measure may be much for this author.
        _ if case.report.style.fails_on_voice() => STRONG / 2.0,
        _ => return Ok(()),
    };
    for &dimension in Dimension::ALL.iter().filter(|&&dimension| smell.of_dimension(dimension) >= least) {
        let spans = Smell::spans(dimension, case.features);
        let args = vec![("count".into(), spans.len().into()), ("text".into(), examples(case.text()?, &spans).into())];
        let message = Message { args, ..Message::named("smell", dimension.id()) };
        findings.push(Finding::new(Rule::Smell, Severity::Warn, message).over(spans, dimension.id()));
    }
    Ok(())
}
