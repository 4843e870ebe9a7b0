//! Turns a draft's blocks into measurable goals on numbered paragraphs.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::gate::{Finding, HiddenNames, Report, Rule};
use crate::prose::{self, Line, LineKind, Span};
use crate::story::Metric;

const MOST_TO_GROW: usize = 8;
const FOR_STYLE: usize = 5;

/// What the prompt templates word. A model sees counts and evidence, never the cue lists.
#[derive(Debug, Serialize)]
pub struct Goal {
    kind: &'static str,
    paragraphs: Vec<usize>,
    evidence: String,
    least: String,
    most: String,
}

#[derive(Debug, Serialize)]
pub struct Goals {
    pub goals: Vec<Goal>,
    /// Metrics that are already outside their bands, and must get no worse.
    protect: Vec<Goal>,
    /// The paragraphs that may be replaced, numbered as hunks count them.
    pub targets: BTreeSet<usize>,
    /// The draft, with those numbers.
    draft: Vec<(usize, String)>,
}

/// A paragraph's number and length.
type Measured = (usize, u32);

impl Goals {
    /// `attempt` varies which paragraphs are asked to grow, so that a retry is not a repeat.
    pub fn new(report: &Report, text: &str, attempt: usize, hidden: &HiddenNames<'_>) -> Self {
        let lines: Vec<(usize, Line)> =
            prose::lines(text).enumerate().filter(|(_, line)| line.kind == LineKind::Prose).collect();
        let sizes: Vec<Measured> = lines
            .iter()
            .zip(&report.features.paragraphs)
            .map(|((number, _), paragraph)| (*number, paragraph.length))
            .collect();
        let under = |spans: &[Span]| {
            lines
                .iter()
                .filter(|(_, line)| spans.iter().any(|span| span.overlaps(line.span)))
                .map(|(number, _)| *number)
                .collect()
        };
        let goal = |finding: &Finding| match (finding.rule, Metric::from_id(&finding.evidence)) {
            (Rule::Length, _) => length_goal(report, &sizes, attempt),
            (Rule::Style, Some(metric)) => {
                style_goal(report, metric, longest(&sizes).take(FOR_STYLE).map(|(number, _)| number).collect())
            }
            (rule, _) => Goal {
                kind: rule.id(),
                paragraphs: under(&finding.spans),
                evidence: finding.evidence.clone(),
                least: String::new(),
                most: String::new(),
            },
        };
        let mut goals: Vec<Goal> = report.blocks().filter(|finding| !finding.rule.is_authors()).map(goal).collect();
        for goal in goals.iter_mut().filter(|goal| Metric::from_id(&goal.evidence).is_none()) {
            goal.evidence = hidden.mask(&goal.evidence);
        }
        Self {
            targets: goals.iter().flat_map(|goal| &goal.paragraphs).copied().collect(),
            protect: report
                .style
                .outside(&report.metrics)
                .map(|(metric, _)| style_goal(report, metric, Vec::new()))
                .collect(),
            draft: lines.iter().map(|(number, line)| (*number, hidden.mask(line.span.of(text).trim()))).collect(),
            goals,
        }
    }
}

fn longest(sizes: &[Measured]) -> impl Iterator<Item = Measured> {
    let mut sorted = sizes.to_vec();
    sorted.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
    sorted.into_iter()
}

fn style_goal(report: &Report, metric: Metric, mut paragraphs: Vec<usize>) -> Goal {
    paragraphs.sort_unstable();
    let band = report.band(metric);
    let kind = if band.is_some_and(|band| report.metrics.get(metric) < band.low) { "raise" } else { "lower" };
    let (least, most) = band.map(|band| (metric.format(band.low), metric.format(band.high))).unwrap_or_default();
    Goal { kind, paragraphs, evidence: metric.id().to_owned(), least, most }
}

/// Aims well inside the window, since models miss a bare minimum by a few words every time.
fn length_goal(report: &Report, sizes: &[Measured], attempt: usize) -> Goal {
    let (length, window) = (report.features.length, report.window);
    let margin = (window.max - window.min) / 6;
    let (kind, least, most, mut paragraphs) = if length < window.min {
        let least = window.min + margin - length;
        // The last paragraph holds the hook, so it is left alone.
        let body = &sizes[..sizes.len().saturating_sub(1).max(sizes.len().min(1))];
        let usual = (length / sizes.len().max(1) as u32).max(1);
        let count = (least.div_ceil(usual) as usize).clamp(1, MOST_TO_GROW);
        let thin = |stretch: &[Measured]| {
            longest(stretch).nth(stretch.len() - 1 - attempt % stretch.len()).map(|(number, _)| number)
        };
        (
            "grow",
            least,
            (least + 2 * margin).max(window.target - length),
            body.chunks(body.len().div_ceil(count).max(1)).filter_map(thin).collect(),
        )
    } else {
        let least = length + margin - window.max;
        let mut covered = 0;
        let enough = longest(sizes).take_while(|&(_, size)| {
            covered += size;
            covered - size < least.saturating_mul(2)
        });
        ("shrink", least, least + 2 * margin, enough.map(|(number, _)| number).collect::<Vec<_>>())
    };
    paragraphs.sort_unstable();
    Goal { kind, paragraphs, evidence: length.to_string(), least: least.to_string(), most: most.to_string() }
}
