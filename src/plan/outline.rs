//! The volumes of `outline.md`, where headings give chapter ranges: "Book two (chapters 41–80)".

use crate::prose::{self, LineKind, narrow};
use crate::story::ChapterId;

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

/// The volume that holds the chapter.
pub fn volume_of(outline: &str, id: ChapterId) -> Option<&str> {
    let holds = |volume: &Volume<'_>| volume.first <= id.number() && volume.last.is_none_or(|last| id.number() <= last);
    volumes(outline).into_iter().rfind(holds).map(|volume| volume.text)
}
