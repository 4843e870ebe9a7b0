//! Whether one version of a chapter is better than another, by the numbers.

use super::{Finding, Report, Rule};
use crate::story::{Delta, Metric, Verdict};

/// A protected metric may wobble by this share of its band's width.
const WOBBLE: f64 = 0.1;

pub fn deltas(before: &Report, after: &Report) -> Vec<Delta> {
    let delta = |metric: Metric| {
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
    after.measured().filter(|metric| before.measured().any(|own| own == *metric)).map(delta).collect()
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

/// What a polish lowers: the smell, and each place that an advisory finding points at.
pub fn roughness(report: &Report) -> f64 {
    let worded = report.findings.iter().filter(|finding| finding.rule.is_of_wording() && finding.rule != Rule::Smell);
    let places: usize = worded.map(|finding| finding.spans.len()).sum();
    let unhooked = report.findings.iter().any(|finding| finding.rule == Rule::Hook);
    report.smell.load() + 3.0 * (places + usize::from(unhooked)) as f64 + failure_score(report)
}

/// Cleaning can go too far and leave telegraphic prose, so no metric may leave its band for it, and
/// neither the chapter nor its sentences may shrink much.
pub fn is_polished(before: &Report, after: &Report) -> bool {
    const KEPT: f64 = 0.85;
    let is_kept = |metric| after.metrics.get(metric) >= KEPT * before.metrics.get(metric);
    let pushed_out = after.style.outside(&after.metrics).any(|(metric, band)| {
        band.excess(after.metrics.get(metric)) > band.excess(before.metrics.get(metric)) + WOBBLE
    });
    roughness(after) < roughness(before)
        && new_blocks(before, after).is_empty()
        && chatter(after) <= chatter(before)
        && [Metric::Length, Metric::Sentence].into_iter().all(is_kept)
        && !pushed_out
}

/// Chatter in mid-chapter only warns, but an edit that adds some has surely made it.
fn chatter(report: &Report) -> usize {
    report.findings.iter().filter(|finding| finding.rule == Rule::ModelChatter).count()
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
    eased
        && new_blocks(before, after).is_empty()
        && chatter(after) <= chatter(before)
        && !(after.is_blocked() && pushed_out())
}
