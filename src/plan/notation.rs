//! Reads a reply that edits numbered paragraphs: `¶7` replaces one, `¶7+` adds after it, and `¶7-` cuts from it.

use std::collections::{BTreeMap, BTreeSet};

use super::edits::with_heading_of;
use crate::prose::diff::{self, Hunk};
use crate::prose::{self, Quotable, Scan, narrow};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Replace,
    Cut,
    Add,
}

/// `¶7`, `[7]`, `**¶ 7:**`, `¶7+` and the like, with what follows on the line.
fn numbered(line: &str) -> Option<((usize, Mode), &str)> {
    let marked =
        line.trim_start_matches(['*', '#', '-', ' ']).strip_prefix(['¶', '[', '【'])?.trim_start_matches(['¶', ' ']);
    let rest = marked.trim_start_matches(|c| narrow(c).is_ascii_digit());
    let number = marked[..marked.len() - rest.len()].chars().map(narrow).collect::<String>().parse().ok()?;
    // A dash after a space only sets the number off.
    let (mode, rest) = match (
        rest.trim_start_matches([']', '】', ' ']).strip_prefix(['+', '＋']),
        rest.strip_prefix(['-', '－', '−']),
    ) {
        (Some(rest), _) => (Mode::Add, rest),
        (_, Some(rest)) => (Mode::Cut, rest),
        _ => (Mode::Replace, rest),
    };
    let rest = rest.trim_start_matches([']', '】', ':', '：', '.', '、']);
    Some(((number, mode), rest.trim_prefix("**").trim_start_matches([':', '：']).trim()))
}

/// A line of prose without the number that a model may have put before it.
pub fn unnumbered(line: &str) -> &str {
    numbered(line).filter(|_| line.contains('¶')).map_or(line, |(_, text)| text)
}

/// `paragraph` without the whole sentences that `cut` names as "first words … last words". Nothing if
/// they are not there.
fn without(paragraph: &str, cut: &str) -> Option<String> {
    let cut = cut.replace("...", "…");
    let ends: Vec<&str> = cut.split('…').filter(|words| words.contains(char::is_alphanumeric)).collect();
    let from = Quotable::new(paragraph).find(ends.first()?)?.start.byte();
    let to = from + Quotable::new(&paragraph[from..]).find(ends.last()?)?.end.byte();
    let seams = Scan::of(paragraph).seams(paragraph);
    let start = seams.iter().copied().rfind(|&seam| seam <= from).unwrap_or(0);
    let end = seams.iter().copied().find(|&seam| seam >= to).unwrap_or(paragraph.len());
    let (before, gone, after) = (&paragraph[..start], &paragraph[start..end], &paragraph[end..]);
    // A speech that is cut into keeps its marks.
    let (mut closing, mut opening) = (String::new(), String::new());
    for (opens, closes) in [('“', '”'), ('「', '」'), ('"', '"')] {
        let is_open = |text: &str| match opens == closes {
            true => text.matches(opens).count() % 2 == 1,
            false => text.rfind(opens) > text.rfind(closes),
        };
        let (was_open, stays_open) = (is_open(before), is_open(&[before, gone].concat()));
        closing.extend((was_open && !stays_open).then_some(closes));
        opening.extend((!was_open && stays_open && !after.is_empty()).then_some(opens));
    }
    let rest = after.trim_start();
    Some([before, &closing, &after[..after.len() - rest.len()], &opening, rest].concat().trim().to_owned())
}

/// The edits in `reply` that fall on `targets`. A reply without numbers is read as the one
/// paragraph that was asked for, or else as the whole chapter.
pub fn parse(reply: &str, draft: &str, targets: &BTreeSet<usize>) -> Vec<Hunk> {
    let (mut said, mut current) = (BTreeMap::<(usize, Mode), Vec<String>>::new(), None);
    for line in prose::lines(reply).map(|line| line.span.of(reply)).filter(|line| !line.starts_with("```")) {
        let text = numbered(line).map_or(line, |(place, text)| {
            said.entry(place).or_default().retain(|_| place.1 != Mode::Replace);
            current = Some(place);
            text
        });
        if let Some(lines) = current.and_then(|place| said.get_mut(&place)).filter(|_| !text.is_empty()) {
            lines.push(text.to_owned());
        }
    }
    let old = diff::units(draft);
    if current.is_none() {
        let new: Vec<&str> = prose::paragraphs(reply).map(|line| line.span.of(reply)).collect();
        let is_chapter = new.iter().any(|line| old.contains(line));
        let Some(&only) = targets.first().filter(|_| targets.len() == 1 && !is_chapter) else {
            let asked = |hunk: &Hunk| hunk.old.clone().all(|number| targets.contains(&number));
            return diff::hunks(draft, &with_heading_of(draft, reply)).into_iter().filter(asked).collect();
        };
        said.insert((only, Mode::Replace), new.into_iter().map(str::to_owned).collect());
    }
    let hunk = |(&(number, mode), lines): (&(usize, Mode), &Vec<String>)| {
        let was = old.get(number).filter(|_| targets.contains(&number) && !lines.is_empty())?.trim();
        let new = match (mode, &lines[..]) {
            (Mode::Add, _) => return Some(Hunk { old: number + 1..number + 1, new: lines.clone() }),
            (Mode::Cut, _) if said.contains_key(&(number, Mode::Replace)) => return None,
            (_, [word]) if ["DELETE", "删除"].contains(&word.trim_matches(|c: char| !c.is_alphanumeric())) => {
                Vec::new()
            }
            (Mode::Cut, cuts) => {
                let left = cuts.iter().fold(was.to_owned(), |left, cut| without(&left, cut).unwrap_or(left));
                Vec::from_iter((!left.is_empty()).then_some(left))
            }
            (Mode::Replace, _) => lines.clone(),
        };
        (new != [was]).then_some(Hunk { old: number..number + 1, new })
    };
    said.iter().filter_map(hunk).collect()
}
