//! The volumes of `outline.md`, where headings give chapter ranges: "Book two (chapters 41–80)".

use crate::prose::{self, LineKind, narrow};
use crate::story::{ChapterId, Stretch};

struct Volume<'a> {
    first: u32,
    /// Absent in an open range such as "chapters 81–".
    last: Option<u32>,
    text: &'a str,
}

fn range(heading: &str) -> Option<(u32, Option<u32>)> {
    let heading: String = heading.chars().map(narrow).filter(|c| !c.is_whitespace()).collect::<String>().to_lowercase();
    let is_digit = |c: char| c.is_ascii_digit();
    heading.match_indices(['-', '–', '—', '~', '至', '到']).find_map(|(at, dash)| {
        let (before, after) = (&heading[..at], heading[at + dash.len()..].trim_start_matches('第'));
        let number = before.trim_end_matches('章');
        let (lead, rest) = (number.trim_end_matches(is_digit), after.trim_start_matches(is_digit));
        let of_chapters = number.len() < before.len()
            || rest.starts_with('章')
            || ["chapters", "chapter", "ch.", "ch"].iter().any(|word| lead.ends_with(word));
        Some((
            number[lead.len()..].parse().ok().filter(|_| of_chapters)?,
            after[..after.len() - rest.len()].parse().ok(),
        ))
    })
}

fn volumes(outline: &str) -> Vec<Volume<'_>> {
    let headings = prose::lines(outline).filter(|line| line.kind == LineKind::Heading);
    let starts: Vec<_> =
        headings.filter_map(|line| Some((line.span.start.byte(), range(line.span.of(outline))?))).collect();
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([outline.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|(&(start, (first, last)), end)| Volume { first, last, text: &outline[start..end] })
        .collect()
}

/// An outline with no ranges, or an open one, is never used up.
pub fn is_used_up(outline: &str, id: ChapterId) -> bool {
    let volumes = volumes(outline);
    !volumes.is_empty() && volumes.iter().all(|volume| volume.last.is_some_and(|last| last < id.number()))
}

pub fn has_volumes(outline: &str) -> bool {
    !volumes(outline).is_empty()
}

pub fn stretches(outline: &str) -> Vec<Stretch> {
    let closed =
        volumes(outline).into_iter().filter_map(|volume| Some(Stretch { first: volume.first, last: volume.last? }));
    closed.filter(|stretch| stretch.first <= stretch.last).collect()
}

/// What stands before the volumes, those that hold the chapter, and `ahead` more.
pub fn around(outline: &str, id: ChapterId, ahead: usize) -> String {
    let volumes = volumes(outline);
    let preamble = &outline[..outline.len() - volumes.iter().map(|volume| volume.text.len()).sum::<usize>()];
    let holds =
        |volume: &&Volume<'_>| volume.first <= id.number() && volume.last.is_none_or(|last| id.number() <= last);
    let coming = volumes.iter().filter(|volume| volume.first > id.number()).take(ahead);
    [preamble].into_iter().chain(volumes.iter().filter(holds).chain(coming).map(|volume| volume.text)).collect()
}

/// The chapter that a line opens by naming: "- Chapter 12: …", "(ch. 12) …", "第12章 …".
fn chapter_of(line: &str) -> Option<u32> {
    let line = line
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .chars()
        .map(narrow)
        .take(24)
        .collect::<String>()
        .to_lowercase();
    let rest = ["chapters", "chapter", "ch.", "ch", "第"].iter().find_map(|word| line.strip_prefix(word))?.trim_start();
    let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    digits.parse().ok().filter(|_| !line.starts_with('第') || after.contains('章'))
}

/// Without the lines, and the sections under headings, that are about later chapters.
pub fn up_to(text: &str, id: ChapterId) -> String {
    let mut in_later_section = false;
    let kept = text.lines().filter(|line| {
        let is_later = chapter_of(line).is_some_and(|chapter| chapter > id.number());
        if line.starts_with('#') {
            in_later_section = is_later;
        }
        !is_later && !in_later_section
    });
    kept.collect::<Vec<_>>().join("\n")
}

/// Of notes that each open with their chapters, as in "- Chapters 11–13: …", those for this one.
/// A line that names none is for the chapters of the line above it, or for all.
pub fn notes_for(notes: &str, id: ChapterId) -> String {
    let mut applies = true;
    let kept = notes.lines().filter(|line| {
        let head = line.split([':', '：']).next().unwrap_or_default();
        let named = chapter_of(head).or(range(head).map(|(first, _)| first).filter(|_| line.contains([':', '：'])));
        applies = match named.map(|only| range(head).unwrap_or((only, Some(only)))) {
            Some((first, last)) => (first..=last.unwrap_or(u32::MAX)).contains(&id.number()),
            None => applies || line.starts_with(['-', '*']),
        };
        applies && !line.starts_with('#')
    });
    kept.collect::<Vec<_>>().join("\n")
}
