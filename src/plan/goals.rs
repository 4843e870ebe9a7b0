//! Turns a chapter's findings into measurable goals on numbered paragraphs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::gate::{Finding, HiddenNames, Report, Rule};
use crate::prose::diff::Hunk;
use crate::prose::{self, Dimension, Line, LineKind, Span};
use crate::story::{Metric, Window};

const MOST_TO_GROW: usize = 8;
const FOR_STYLE: usize = 5;
const MOST_TO_POLISH: usize = 20;
const MOST_QUOTED: usize = 12;

/// What the prompt templates word. A model sees counts and evidence, never the cue lists.
#[derive(Debug, Serialize)]
pub struct Goal {
    kind: &'static str,
    /// Otherwise it is only advice.
    blocks: bool,
    paragraphs: Vec<usize>,
    evidence: String,
    hint: String,
    least: String,
    most: String,
}

#[derive(Debug, Serialize)]
pub struct Goals {
    pub goals: Vec<Goal>,
    /// Metrics that are already outside their bands, and must get no worse.
    pub protect: Vec<Goal>,
    /// The paragraphs that may be replaced, numbered as hunks count them.
    pub targets: BTreeSet<usize>,
    /// The draft, with those numbers.
    pub draft: Vec<(usize, String)>,
    /// What the reviewer has said about mending it, or the author about revising it.
    pub advice: String,
    /// Deletions that go with whatever the model adds. It is not shown those paragraphs.
    #[serde(skip)]
    pub struck: Vec<Hunk>,
}

/// A paragraph's number and length.
type Measured = (usize, u32);

/// A text's paragraphs, numbered as hunks count them.
struct Numbered<'a> {
    text: &'a str,
    lines: Vec<(usize, Line)>,
    hidden: &'a HiddenNames<'a>,
}

impl<'a> Numbered<'a> {
    fn new(text: &'a str, hidden: &'a HiddenNames<'a>) -> Self {
        let lines = prose::lines(text).enumerate().filter(|(_, line)| line.kind == LineKind::Prose).collect();
        Self { text, lines, hidden }
    }

    fn under(&self, span: Span) -> impl Iterator<Item = usize> {
        let first = self.lines.partition_point(|(_, line)| line.span.end <= span.start);
        self.lines[first..].iter().take_while(move |(_, line)| line.span.start < span.end).map(|(number, _)| *number)
    }

    fn goal(&self, kind: &'static str, spans: &[Span], evidence: &str) -> Goal {
        let paragraphs: BTreeSet<usize> = spans.iter().flat_map(|&span| self.under(span)).collect();
        let (paragraphs, evidence) = (paragraphs.into_iter().collect(), self.hidden.mask(evidence));
        Goal {
            kind,
            blocks: true,
            paragraphs,
            evidence,
            hint: String::new(),
            least: String::new(),
            most: String::new(),
        }
    }

    /// A goal that quotes the text's own words.
    fn quoting(&self, kind: &'static str, spans: &[Span]) -> Goal {
        let mut words: Vec<String> =
            spans.iter().map(|span| format!("“{}”", prose::excerpt(span.of(self.text), 40))).collect();
        words.sort();
        words.dedup();
        words.truncate(MOST_QUOTED);
        self.goal(kind, spans, &words.join(" "))
    }

    fn of_finding(&self, finding: &Finding) -> Goal {
        match finding.rule {
            Rule::Repetition | Rule::ForbiddenTerm => self.goal(finding.rule.id(), &finding.spans, &finding.evidence),
            rule if rule.is_of_wording() => {
                Goal { hint: self.hidden.mask(&finding.hint), ..self.quoting(rule.id(), &finding.spans) }
            }
            rule => self.goal(rule.id(), &finding.spans, &finding.evidence),
        }
    }

    fn finish(&self, report: &Report, goals: Vec<Goal>) -> Goals {
        Goals {
            targets: goals.iter().flat_map(|goal| &goal.paragraphs).copied().collect(),
            protect: report
                .style
                .outside(&report.metrics)
                .map(|(metric, _)| style_goal(report, metric, Vec::new()))
                .collect(),
            draft: self
                .lines
                .iter()
                .map(|(number, line)| (*number, self.hidden.mask(line.span.of(self.text).trim())))
                .collect(),
            goals,
            advice: String::new(),
            struck: Vec::new(),
        }
    }
}

/// Each kind of advisory fault that rewording could mend, with its places.
fn roughnesses(report: &Report) -> Vec<(&'static str, Vec<Span>, Option<&Finding>)> {
    let is_worded = |finding: &&Finding| {
        !finding.blocks() && finding.rule != Rule::Smell && (finding.rule.is_of_wording() || finding.rule == Rule::Hook)
    };
    let found = report
        .findings
        .iter()
        .filter(is_worded)
        .map(|finding| (finding.rule.id(), finding.spans.clone(), Some(finding)));
    let smelt = report.findings.iter().filter(|finding| finding.rule == Rule::Smell);
    let smelt =
        smelt.filter_map(|finding| Some((Dimension::from_id(&finding.evidence)?.id(), finding.spans.clone(), None)));
    found.chain(smelt).collect()
}

impl Goals {
    /// `attempt` varies which paragraphs are asked to grow, so that a retry is not a repeat. If the draft
    /// is only too short to do without its `copies`, they are struck out and the shortfall is asked for.
    pub fn new(report: &Report, text: &str, attempt: usize, hidden: &HiddenNames<'_>, copies: &[Hunk]) -> Self {
        let mut numbered = Numbered::new(text, hidden);
        let sizes = numbered.lines.iter().zip(&report.features.paragraphs);
        let mut sizes: Vec<Measured> = sizes.map(|((number, _), paragraph)| (*number, paragraph.length)).collect();
        let is_copy = |number: &usize| copies.iter().any(|copy| copy.old.contains(number));
        let copied: u32 = sizes.iter().filter(|(number, _)| is_copy(number)).map(|(_, size)| size).sum();
        let left = report.features.length.saturating_sub(copied);
        let strikes = (1..report.window.min).contains(&left) && copied > 0;
        if strikes {
            sizes.retain(|(number, _)| !is_copy(number));
            numbered.lines.retain(|(number, _)| !is_copy(number));
        }
        let length = if strikes { left } else { report.features.length };
        let goal = |finding: &Finding| match (finding.rule, Metric::from_id(&finding.evidence)) {
            // A voice is everywhere, and no few paragraphs hold it.
            (Rule::Style, Some(Metric::Voice)) => {
                let goal = style_goal(
                    report,
                    Metric::Voice,
                    longest(&sizes).take(MOST_TO_POLISH).map(|(number, _)| number).collect(),
                );
                Goal { kind: "voice", hint: finding.hint.clone(), ..goal }
            }
            (Rule::Style, Some(metric)) => {
                style_goal(report, metric, longest(&sizes).take(FOR_STYLE).map(|(number, _)| number).collect())
            }
            _ => numbered.of_finding(finding),
        };
        let mut goals: Vec<Goal> = report
            .blocks()
            .filter(|finding| !finding.rule.is_authors() && finding.rule != Rule::Length)
            .map(goal)
            .collect();
        goals.retain(|goal| !strikes || !goal.paragraphs.is_empty());
        if strikes || report.blocks().any(|block| block.rule == Rule::Length) {
            goals.push(length_goal(length, report.window, &sizes, attempt));
        }
        // What is being rewritten anyway may as well lose its other faults.
        let targets = goals.iter().flat_map(|goal| &goal.paragraphs).copied().collect();
        goals.extend(Self::advice(report, &numbered, &targets));
        Self { struck: if strikes { copies.to_vec() } else { Vec::new() }, ..numbered.finish(report, goals) }
    }

    /// For the paragraphs with the most advisory findings in them.
    pub fn for_polish(report: &Report, text: &str, hidden: &HiddenNames<'_>, chosen: Option<&BTreeSet<usize>>) -> Self {
        let (numbered, mut weights) = (Numbered::new(text, hidden), BTreeMap::<usize, u32>::new());
        for (_, spans, finding) in roughnesses(report) {
            // A slip is a fault in itself, where smell is one only by adding up.
            let weight = if finding.is_some() { 4 } else { 1 };
            spans
                .iter()
                .flat_map(|&span| numbered.under(span))
                .for_each(|number| *weights.entry(number).or_default() += weight);
        }
        weights.retain(|number, _| chosen.is_none_or(|chosen| chosen.contains(number)));
        let worst =
            longest(&weights.into_iter().collect::<Vec<_>>()).take(MOST_TO_POLISH).map(|(number, _)| number).collect();
        numbered.finish(report, Self::advice(report, &numbered, &worst))
    }

    /// Any of the chosen paragraphs, or of them all, may be replaced.
    pub fn open(report: &Report, text: &str, hidden: &HiddenNames<'_>, chosen: Option<&BTreeSet<usize>>) -> Self {
        let goals = Numbered::new(text, hidden).finish(report, Vec::new());
        let targets = chosen.cloned().unwrap_or_else(|| goals.draft.iter().map(|(number, _)| *number).collect());
        Self { targets, protect: Vec::new(), ..goals }
    }

    /// The run of paragraphs that could be written afresh to mend all that fails, with the length that
    /// it should then have. Nothing if that would be most of the chapter.
    pub fn scene(&self, report: &Report) -> Option<(std::ops::Range<usize>, u32)> {
        const MARGIN: usize = 2;
        let (length, window, paragraphs) = (report.features.length, report.window, &report.features.paragraphs);
        let size = |run: std::ops::Range<usize>| paragraphs[run].iter().map(|paragraph| paragraph.length).sum::<u32>();
        let margin = (window.max - window.min) / 4;
        let is_fitting = (window.min..=window.max).contains(&length);
        let wanted = if is_fitting { length } else { length.clamp(window.min + margin, window.max - margin) };
        let placed = report.blocks().filter(|block| block.rule != Rule::Length).map(|block| {
            let place = |offset| paragraphs.partition_point(|paragraph| paragraph.span.end < offset);
            Some([
                place(block.spans.iter().map(|span| span.start).min()?),
                place(block.spans.iter().map(|span| span.end).max()?),
            ])
        });
        let places = placed.collect::<Option<Vec<_>>>()?.concat();
        let middle = paragraphs.len() / 2;
        let (first, last) = (places.iter().min().unwrap_or(&middle), places.iter().max().unwrap_or(&middle));
        let mut run = first.saturating_sub(MARGIN)..(last + MARGIN + 1).min(paragraphs.len());
        // A passage can take twice its length, or lose a third.
        let least = wanted.saturating_sub(length) / 2 + 3 * length.saturating_sub(wanted);
        while size(run.clone()) < least && run.len() < paragraphs.len() {
            run = run.start.saturating_sub(1)..(run.end + 1).min(paragraphs.len());
        }
        let numbers = self.draft.get(run.start)?.0..self.draft.get(run.end.checked_sub(1)?)?.0 + 1;
        (3 * size(run.clone()) <= 2 * length).then(|| (numbers, size(run) + wanted - length))
    }

    fn advice(report: &Report, numbered: &Numbered<'_>, within: &BTreeSet<usize>) -> Vec<Goal> {
        let goal = |(kind, mut spans, finding): (_, Vec<Span>, Option<&Finding>)| {
            spans.retain(|&span| numbered.under(span).all(|number| within.contains(&number)));
            let goal = match finding {
                Some(finding) => numbered.of_finding(&Finding { spans, ..finding.clone() }),
                None => numbered.quoting(kind, &spans),
            };
            Some(Goal { blocks: false, ..goal }).filter(|goal| !goal.paragraphs.is_empty())
        };
        roughnesses(report).into_iter().filter_map(goal).collect()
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
    Goal { kind, blocks: true, paragraphs, evidence: metric.id().to_owned(), hint: String::new(), least, most }
}

/// Aims inside the window, since models miss a bare minimum every time. They miss in proportion to what
/// is asked, and whatever is added beyond the need is padding.
fn length_goal(length: u32, window: Window, sizes: &[Measured], attempt: usize) -> Goal {
    let margin = (window.max - window.min) / 6;
    let (kind, least, most, mut paragraphs) = if length < window.min {
        let lack = window.min - length;
        let least = lack + (lack / 8 + margin / 4).min(margin);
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
            least + (least / 2).min(2 * margin),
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
    Goal {
        kind,
        blocks: true,
        paragraphs,
        evidence: length.to_string(),
        hint: String::new(),
        least: least.to_string(),
        most: most.to_string(),
    }
}
