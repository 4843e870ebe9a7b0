//! Texts that stand for the author's style, and are no part of the book.

use super::Settings;
use crate::prose::{self, Span};

pub const SAMPLES: &str = "samples";

/// At most `most` runs of whole paragraphs, each about a chapter long, spread evenly over `text`.
pub fn passages<'a>(text: &'a str, settings: &Settings, most: usize) -> Vec<&'a str> {
    let size = settings.length.target as usize * settings.language.pick(6, 3);
    let lines: Vec<Span> = prose::paragraphs(text).map(|line| line.span).collect();
    let whole: usize = lines.iter().map(|span| span.range().len()).sum();
    let size = whole / ((whole + size / 2) / size.max(1)).max(1);
    let (mut all, mut start, mut filled) = (Vec::new(), None, 0);
    for (index, &line) in lines.iter().enumerate() {
        let first: Span = *start.get_or_insert(line);
        filled += line.range().len();
        if filled >= size || (index + 1 == lines.len() && filled >= size / 2) {
            all.push(first.through(line).of(text));
            (start, filled) = (None, 0);
        }
    }
    let count = all.len().min(most);
    (0..count).map(|index| all[index * all.len() / count]).collect()
}
