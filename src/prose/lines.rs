//! A chapter's lines: every line break ends a paragraph.

use super::{Offset, Span};

const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Heading,
    /// A scene break or a code fence.
    Ornament,
    Prose,
}

#[derive(Debug, Clone, Copy)]
pub struct Line {
    /// Counted from 1, blank lines included.
    pub number: u32,
    /// With its indent and without trailing space.
    pub span: Span,
    pub kind: LineKind,
}

/// The text without a BOM, with `\n` line ends and composed accents.
pub fn clean(mut text: String) -> String {
    if text.starts_with(BOM) {
        text.remove(0);
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // A name must match however its accents were typed. These two bytes lead every combining accent.
    if memchr::memchr2(0xcc, 0xcd, text.as_bytes()).is_some() {
        text = unicode_normalization::UnicodeNormalization::nfc(text.as_str()).collect();
    }
    text
}

/// Every line that is not blank.
pub fn lines(text: &str) -> impl Iterator<Item = Line> {
    let mut start = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.zip(1..).filter_map(move |(end, number)| {
        let from = std::mem::replace(&mut start, end + 1);
        let line = text[from..end].trim_end();
        (!line.is_empty()).then(|| Line {
            number,
            span: Span::new(from..from + line.len()),
            kind: kind_of(line.trim_start()),
        })
    })
}

fn kind_of(line: &str) -> LineKind {
    let after_hashes = line.trim_start_matches(['#', '＃']);
    // "#1 was empty" is prose, but Chinese headings are often typed with no space.
    if after_hashes.len() < line.len() && !after_hashes.starts_with(|c: char| c.is_ascii_digit()) {
        LineKind::Heading
    } else if line.starts_with("```") || line.chars().all(|c| c.is_whitespace() || "*-_=~＊※◇◆☆★⁂·•".contains(c))
    {
        LineKind::Ornament
    } else {
        LineKind::Prose
    }
}

pub fn paragraphs(text: &str) -> impl Iterator<Item = Line> {
    lines(text).filter(|line| line.kind == LineKind::Prose)
}

/// The words of the heading that opens `text`.
pub fn heading(text: &str) -> Option<&str> {
    let first = lines(text).next().filter(|line| line.kind == LineKind::Heading)?;
    Some(first.span.of(text).trim_start().trim_start_matches(['#', '＃']).trim())
}

/// The line that holds `offset`, counted from 1.
pub fn line_of(text: &str, offset: Offset) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.within(text).byte()]).count()
}

/// `text` with a single space for each run of white space, and none at its ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of `text` on one line, with an ellipsis if it has more than `limit` characters.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut chars = text.trim().chars().map(|c| if c == '\n' { ' ' } else { c });
    let mut kept: String = chars.by_ref().take(limit).collect();
    if chars.next().is_some() {
        kept.push('…');
    }
    kept
}

/// At most the last `limit` characters, from a paragraph or word start when one is near.
pub fn tail(text: &str, limit: usize) -> &str {
    let text = text.trim();
    let Some((cut, _)) = text.char_indices().nth_back(limit) else { return text };
    let rest = &text[text.ceil_char_boundary(cut + 1)..];
    let near = |at: &usize| *at < rest.len() / 2;
    rest[rest.find('\n').filter(near).or_else(|| rest.find(' ').filter(near)).unwrap_or(0)..].trim_start()
}
