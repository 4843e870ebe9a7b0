//! Whether one version of a chapter is better than another, by the numbers.

use super::{Finding, Report, Rule};
use crate::story::{Delta, Metric, Verdict};

/// A protected metric may wobble by this share of its band's width.
const WOBBLE: f64 = 0.1;

pub fn deltas(before: &Report, after: &Report) -> Vec<Delta> {
    let delta = |&metric: &Metric| {
        let band = after.band(metric).or(before.band(metric));
        let (before, after) = (before.metrics.get(metric), after.metrics.get(metric));
        let verdict = match band.map(|band| (band.excess(before), band.excess(after))) {
            Some((was, now)) if now > was => Verdict::Regressed,
            Some((was, now)) if now < was && now > 0.0 => Verdict::Improved,
            Some((was, now)) if now < was => Verdict::Cleared,
            _ => Verdict::Unchanged,
        };
        Delta { metric, before, after, band, verdict }
    };
    Metric::ALL.iter().map(delta).collect()
}

/// Zero for a clean chapter. Each block costs 100 and more the further out it is; all advisory
/// drift together costs less than one block.
pub fn failure_score(report: &Report) -> f64 {
    let blocks: f64 = report.blocks().map(|finding| 100.0 * (1.0 + finding.excess)).sum();
    let drift: f64 = report
        .findings
        .iter()
        .filter(|finding| finding.rule == Rule::Style && !finding.blocks())
        .map(|finding| finding.excess.min(1.0))
        .sum();
    ((blocks + drift) * 100.0).round() / 100.0 + 0.0
}

pub fn new_blocks<'a>(before: &Report, after: &'a Report) -> Vec<&'a Finding> {
    let known: std::collections::HashSet<_> = before.blocks().map(Finding::id).collect();
    after.blocks().filter(|finding| !known.contains(&finding.id())).collect()
}

/// A repair is kept only if it brings no new block and eases the ones there are. Unless it clears
/// them all, it must also leave every metric that was out of its band no further out.
pub fn is_improvement(before: &Report, after: &Report) -> bool {
    let blocked_by = |report: &Report| report.blocks().map(|finding| 1.0 + finding.excess).sum::<f64>();
    let pushed_out = || {
        let mut protected = before.style.outside(&before.metrics);
        protected.any(|(metric, band)| {
            band.excess(after.metrics.get(metric)) > band.excess(before.metrics.get(metric)) + WOBBLE
        })
    };
    let eased = blocked_by(after) < blocked_by(before) && failure_score(after) < failure_score(before);
    // Chatter in mid-chapter only warns, but a repair that adds some has surely made it.
    let chatter = |report: &Report| report.findings.iter().filter(|finding| finding.rule == Rule::ModelChatter).count();
    eased
        && new_blocks(before, after).is_empty()
        && chatter(after) <= chatter(before)
        && !(after.is_blocked() && pushed_out())
}
