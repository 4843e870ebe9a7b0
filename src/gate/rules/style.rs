//! The metrics and the voice are within the author's own variation.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::story::Metric;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (report, is_hard) = (case.report, case.chain.book.settings().hard_style);
    let (style, metrics) = (&report.style, &report.metrics);
    let axes = Metric::AXES.iter().filter(|axis| !Metric::STYLE.contains(axis));
    for &metric in Metric::STYLE.iter().chain(axes).filter(|&&metric| report.is_outside(metric)) {
        let Some(band) = style.band(metric) else { continue };
        let value = metrics.get(metric);
        let (name, shown, low, high) =
            (metric.name(), metric.format(value), metric.format(band.low), metric.format(band.high));
        let message = match value < band.low {
            true => msg!("finding.style_low", metric = name, value = shown, low = low, high = high),
            false => msg!("finding.style_high", metric = name, value = shown, low = low, high = high),
        };
        let severity = match Metric::STYLE.contains(&metric) {
            true => Severity::block_if(is_hard && style.fails_on_metrics),
            false => Severity::Info,
        };
        let finding = Finding::new(Rule::Style, severity, message);
        findings.push(Finding { evidence: metric.id().to_owned(), excess: band.excess(value), ..finding });
    }
    let voice = style.voice.as_ref().zip(style.band(Metric::Voice));
    if let Some((voice, band)) = voice.filter(|_| style.fails_on_voice() || report.is_outside(Metric::Voice)) {
        let [over, under] = voice.explained(case.lexicon).map(|words| words.join(" "));
        let (value, high) = (Metric::Voice.format(voice.distance), Metric::Voice.format(band.high));
        let message = msg!("finding.voice", value = value, high = high, over = &over, under = &under);
        let finding = Finding::new(Rule::Style, Severity::block_if(is_hard && style.fails_on_voice()), message);
        findings.push(Finding {
            hint: format!("↓ {over} ↑ {under}"),
            evidence: Metric::Voice.id().to_owned(),
            excess: style.voice_excess,
            ..finding
        });
    }
    Ok(())
}
