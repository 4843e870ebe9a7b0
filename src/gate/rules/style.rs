//! Each style metric is within the author's own variation.

use super::{Case, Finding, Rule};
use crate::gate::{Severity, StyleStatus};
use crate::message::Result;
use crate::msg;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (style, metrics) = (&case.report.style, &case.report.metrics);
    let severity = Severity::block_if(case.chain.book.settings().hard_style && style.status == StyleStatus::Fail);
    for (metric, band) in style.outside(metrics) {
        let value = metrics.get(metric);
        let (name, shown, low, high) =
            (metric.name(), metric.format(value), metric.format(band.low), metric.format(band.high));
        let message = match value < band.low {
            true => msg!("finding.style_low", metric = name, value = shown, low = low, high = high),
            false => msg!("finding.style_high", metric = name, value = shown, low = low, high = high),
        };
        findings.push(Finding {
            evidence: metric.id().to_owned(),
            excess: band.excess(value),
            ..Finding::new(Rule::Style, severity, message)
        });
    }
    Ok(())
}
