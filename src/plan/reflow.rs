//! Brings paragraph length into its band by splitting and joining. No word changes.

use crate::gate::Report;
use crate::prose::diff::Hunk;
use crate::prose::{self, Language, LineKind, Scan, length_of};
use crate::story::Metric;

/// Ways to do it, the one that changes least first.
pub(super) fn reflows(report: &Report, text: &str, language: Language) -> Vec<Vec<Hunk>> {
    let Some(band) = report.band(Metric::Paragraph).filter(|_| report.is_outside(Metric::Paragraph)) else {
        return Vec::new();
    };
    let (is_bulky, count) = (report.metrics.get(Metric::Paragraph) > band.high, report.features.paragraphs.len());
    let (near, far) = if is_bulky { (band.high, band.low.max(1.0)) } else { (band.low, band.high) };
    let way = |inward: f64| {
        let wanted = (f64::from(report.features.length) / (near * (far / near).powf(inward))).round() as usize;
        match is_bulky {
            true => split(report, text, wanted.saturating_sub(count), language),
            false => joined(report, text, count.saturating_sub(wanted), language),
        }
    };
    [0.25, 0.5].into_iter().map(way).filter(|hunks| !hunks.is_empty()).collect()
}

/// Each paragraph's number, as hunks count them.
fn numbers(text: &str) -> Vec<usize> {
    prose::lines(text).enumerate().filter(|(_, line)| line.kind == LineKind::Prose).map(|(number, _)| number).collect()
}

/// Where sentences start, except within speech or emphasis and before the words that attribute it.
pub(super) fn seams(paragraph: &str) -> Vec<usize> {
    let scan = Scan::of(paragraph);
    let is_sound = |&at: &usize| {
        let next = scan.tokens.partition_point(|token| token.span.start.byte() < at);
        let [spoken, following] =
            [next.saturating_sub(1), next].map(|place| scan.quotation_at(scan.tokens.get(place)?.span.start));
        let is_marked = ['*', '_'].iter().any(|&mark| paragraph[..at].matches(mark).count() % 2 == 1);
        !is_marked && (spoken.is_none() || (following.is_some() && following != spoken))
    };
    scan.seams(paragraph).into_iter().filter(is_sound).collect()
}

/// Halves the longest piece that can be halved, `more` times.
fn split(report: &Report, text: &str, more: usize, language: Language) -> Vec<Hunk> {
    let paragraphs: Vec<&str> = report.features.paragraphs.iter().map(|one| one.span.of(text)).collect();
    let seams: Vec<Vec<usize>> = paragraphs.iter().map(|paragraph| seams(paragraph)).collect();
    let piece =
        |index: usize, from: usize, to: usize| (length_of(&paragraphs[index][from..to], language), index, from, to);
    let mut pieces: std::collections::BinaryHeap<_> =
        paragraphs.iter().enumerate().map(|(index, paragraph)| piece(index, 0, paragraph.len())).collect();
    let (mut cuts, mut left) = (vec![Vec::new(); paragraphs.len()], more);
    while let Some((_, index, from, to)) = pieces.pop().filter(|_| left > 0) {
        let within = seams[index].iter().copied().filter(|&at| from < at && at < to);
        if let Some(at) = within.min_by_key(|at| at.abs_diff(from.midpoint(to))) {
            cuts[index].push(at);
            pieces.extend([piece(index, from, at), piece(index, at, to)]);
            left -= 1;
        }
    }
    let hunk = |((number, paragraph), mut cuts): ((usize, &str), Vec<usize>)| {
        cuts.extend([0, paragraph.len()]);
        cuts.sort_unstable();
        let new: Vec<String> = cuts.windows(2).map(|pair| paragraph[pair[0]..pair[1]].trim().to_owned()).collect();
        (new.len() > 1).then_some(Hunk { old: number..number + 1, new })
    };
    numbers(text).into_iter().zip(paragraphs).zip(cuts).filter_map(hunk).collect()
}

/// Closes `fewer` breaks, between the shortest neighbours first. Two speeches are never run together,
/// since they may be two speakers', and the last line keeps its place.
fn joined(report: &Report, text: &str, fewer: usize, language: Language) -> Vec<Hunk> {
    struct Run {
        lines: std::ops::Range<usize>,
        length: u32,
        speaks: bool,
    }
    let paragraphs = numbers(text).into_iter().zip(&report.features.paragraphs);
    let mut runs: Vec<Run> = paragraphs
        .map(|(number, one)| Run { lines: number..number + 1, length: one.length, speaks: one.has_dialogue })
        .collect();
    runs.pop();
    for _ in 0..fewer {
        let pairs = runs.windows(2).enumerate();
        let joinable =
            pairs.filter(|(_, pair)| pair[0].lines.end == pair[1].lines.start && !(pair[0].speaks && pair[1].speaks));
        let best = joinable.min_by_key(|(_, pair)| (pair[0].speaks || pair[1].speaks, pair[0].length + pair[1].length));
        let Some((index, _)) = best else { break };
        let (next, run) = (runs.remove(index + 1), &mut runs[index]);
        (run.lines.end, run.length, run.speaks) = (next.lines.end, run.length + next.length, run.speaks || next.speaks);
    }
    let lines = prose::diff::units(text);
    let hunk = |run: Run| {
        let words: Vec<&str> = lines[run.lines.clone()].iter().map(|line| line.trim()).collect();
        Hunk { old: run.lines, new: vec![words.join(language.space())] }
    };
    runs.into_iter().filter(|run| run.lines.len() > 1).map(hunk).collect()
}
