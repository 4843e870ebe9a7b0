//! Differences between two texts by paragraph, and the three-way merge built on them.

use std::ops::Range;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

use super::{Scan, Span};

/// Replaces the lines `old` of a base text. Blank lines are not counted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Vec<String>,
}

impl Hunk {
    /// Two insertions at one place collide too, since their order is unknown.
    fn collides(&self, other: &Self) -> bool {
        (self.old.start < other.old.end && other.old.start < self.old.end) || self.old == other.old
    }
}

/// The lines that hunks count.
pub fn units(text: &str) -> Vec<&str> {
    super::lines(text).map(|line| line.span.of(text)).collect()
}

/// One hunk for each changed paragraph, so that each can be kept or dropped alone.
pub fn hunks(base: &str, changed: &str) -> Vec<Hunk> {
    let (old, new) = (units(base), units(changed));
    let mut found = Vec::new();
    let mut push = |from: Range<usize>, to: Range<usize>| {
        if !from.is_empty() || !to.is_empty() {
            found.push(Hunk { old: from, new: new[to].iter().map(|&line| line.to_owned()).collect() });
        }
    };
    for op in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (tag, mut from, mut to) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let (from_base, to_base) = (from.start, to.start);
        for (one, other) in counterparts(&old[from.clone()], &new[to.clone()]) {
            let (one, other) = (from_base + one, to_base + other);
            push(from.start..one, to.start..other);
            push(one..one + 1, other..other + 1);
            (from.start, to.start) = (one + 1, other + 1);
        }
        push(from, to);
    }
    found
}

/// Pairs each old paragraph with the nearby new one that is recognisably its revision.
fn counterparts(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    const LOOKAHEAD: usize = 8;
    const RECOGNISABLE: f32 = 0.35;
    if old.is_empty() || new.is_empty() || old.len() + new.len() == 2 {
        return Vec::new();
    }
    let mut scan = Scan::default();
    let mut bigrams = |line: &&str| -> FxHashSet<u64> {
        scan.read(line, Span::new(0..line.len()));
        scan.tokens.windows(2).map(|pair| super::scan::mix(pair[0].hash, pair[1].hash)).collect()
    };
    let (old, new): (Vec<_>, Vec<_>) = (old.iter().map(&mut bigrams).collect(), new.iter().map(&mut bigrams).collect());
    let mut pairs = Vec::new();
    let mut next = 0;
    for (index, one) in old.iter().enumerate() {
        let likeness = |other: &FxHashSet<u64>| {
            2.0 * one.intersection(other).count() as f32 / (one.len() + other.len()).max(1) as f32
        };
        let nearby = new.iter().enumerate().skip(next).take(LOOKAHEAD).rev();
        let best = nearby.map(|(at, other)| (at, likeness(other))).max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((at, _)) = best.filter(|&(_, likeness)| likeness >= RECOGNISABLE) {
            pairs.push((index, at));
            next = at + 1;
        }
    }
    if old.len() == new.len() && pairs.iter().all(|(one, other)| one == other) {
        return (0..old.len()).map(|index| (index, index)).collect();
    }
    pairs
}

/// Applies hunks that are in order and do not overlap. Untouched paragraphs keep their spacing,
/// and new ones take the text's own.
pub fn apply<'a>(base: &str, hunks: impl IntoIterator<Item = &'a Hunk>) -> String {
    let spans: Vec<Span> = super::lines(base).map(|line| line.span).collect();
    let before = |index: usize| match (index.checked_sub(1).and_then(|previous| spans.get(previous)), spans.get(index))
    {
        (Some(previous), Some(span)) => Some(Span::between(previous.end, span.start).of(base)),
        _ => None,
    };
    let usual = if before(spans.len().saturating_sub(1)).is_some_and(|gap| gap.matches('\n').count() == 1) {
        "\n"
    } else {
        "\n\n"
    };
    let mut out = String::with_capacity(base.len());
    let mut write = |gap: Option<&str>, line: &str| {
        if !out.is_empty() {
            out.push_str(gap.unwrap_or(usual));
        }
        out.push_str(line);
    };
    let mut next = 0;
    for hunk in hunks.into_iter().map(Some).chain([None]) {
        let until = hunk.map_or(spans.len(), |hunk| hunk.old.start.min(spans.len()));
        (next..until).for_each(|index| write(before(index), spans[index].of(base)));
        if let Some(hunk) = hunk {
            for (index, line) in hunk.new.iter().enumerate() {
                write(before(until).filter(|_| index == 0 && !hunk.old.is_empty()), line);
            }
            next = hunk.old.end;
        }
    }
    if !out.is_empty() {
        out.push('\n');
    }
    out
}

/// Both sets of changes to `base`, or nothing if they change a paragraph differently.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    if base == theirs || ours == theirs {
        return Some(ours.to_owned());
    }
    if base == ours {
        return Some(theirs.to_owned());
    }
    let mut all = hunks(base, ours);
    all.extend(hunks(base, theirs));
    all.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    all.dedup();
    all.windows(2).all(|pair| !pair[0].collides(&pair[1])).then(|| apply(base, &all))
}
