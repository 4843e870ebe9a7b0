//! No stray word of another language is left in a sentence.

use std::collections::BTreeMap;

use super::{Case, Finding, QUOTED, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Sign, Span};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let mut uses = BTreeMap::<String, Vec<Span>>::new();
    for tell in case.features.texture.told(&[Sign::Foreign]) {
        if case.features.mentions_in(tell.span).is_empty() {
            uses.entry(prose::excerpt(tell.span.of(case.text()?), QUOTED)).or_default().push(tell.span);
        }
    }
    for (words, spans) in uses {
        findings.push(
            Finding::new(Rule::Foreign, Severity::Warn, msg!("finding.foreign", text = &words)).over(spans, &words),
        );
    }
    Ok(())
}
