//! What the formats with styles have in common: paragraphs, heading levels, italics and bold.

use pulldown_cmark::{Event, Parser, Tag};

use crate::prose::is_ideograph;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    pub italic: bool,
    pub bold: bool,
    /// It was written with underscores, and comes back so.
    pub underscored: bool,
}

pub(super) type Runs = Vec<(Look, String)>;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Block {
    /// Of a heading, from 1.
    pub level: Option<usize>,
    /// With emphasis as Markdown.
    pub text: String,
}

#[derive(Debug, Default)]
pub(super) struct Document {
    pub title: Option<String>,
    pub blocks: Vec<Block>,
    /// Notes, comments and back matter.
    pub back: Vec<Block>,
    /// We exported it, so that each first-level heading is a chapter and nothing else is.
    pub is_ours: bool,
    pub pictures: usize,
}

pub(super) fn markdown(runs: &Runs) -> String {
    let mut line = String::new();
    for alike in runs.chunk_by(|one, other| one.0 == other.0) {
        let (look, text) = (alike[0].0, alike.iter().map(|(_, text)| text.as_str()).collect::<String>());
        let mark =
            if look.underscored { "_" } else { "*" }.repeat(usize::from(look.italic) + 2 * usize::from(look.bold));
        match text.trim() {
            "" => line.push_str(&text),
            words => line.push_str(&text.replacen(words, &format!("{mark}{words}{mark}"), 1)),
        }
    }
    line
}

/// A paragraph's emphasis. All other Markdown is only text, and so is emphasis that would not come
/// back the same.
pub(super) fn runs(line: &str) -> Runs {
    let literal = vec![(Look::default(), line.to_owned())];
    if !line.contains(['*', '_']) {
        return literal;
    }
    let (mut looks, mut is_mark) = (vec![Look::default(); line.len()], vec![false; line.len()]);
    for (event, range) in Parser::new(line).into_offset_iter() {
        let width = match event {
            Event::Start(Tag::Emphasis) => 1,
            Event::Start(Tag::Strong) => 2,
            _ => continue,
        };
        let underscored = line[range.clone()].starts_with('_');
        for at in range.clone() {
            looks[at] =
                Look { italic: looks[at].italic || width == 1, bold: looks[at].bold || width == 2, underscored };
            is_mark[at] |= at < range.start + width || at >= range.end - width;
        }
    }
    let mut runs = Runs::new();
    for (at, c) in line.char_indices().filter(|(at, _)| !is_mark[*at]) {
        match runs.last_mut().filter(|(look, _)| *look == looks[at]) {
            Some((_, text)) => text.push(c),
            None => runs.push((looks[at], c.into())),
        }
    }
    if markdown(&runs) == line { runs } else { literal }
}

/// A paragraph without its emphasis marks.
pub fn plain(line: &str) -> String {
    runs(line).into_iter().map(|(_, text)| text).collect()
}

/// Gathers a document's paragraphs as its markup is read.
#[derive(Default)]
pub(super) struct Gatherer {
    pub blocks: Vec<Block>,
    pub level: Option<usize>,
    runs: Runs,
}

impl Gatherer {
    pub fn push(&mut self, look: Look, text: &str) {
        self.runs.push((look, text.to_owned()));
    }

    pub fn end_paragraph(&mut self) {
        let line = markdown(&std::mem::take(&mut self.runs));
        // Markup is wrapped like any source code.
        let mut text = String::new();
        for piece in
            line.split('\n').map(|piece| piece.trim_matches([' ', '\t', '\r'])).filter(|piece| !piece.is_empty())
        {
            let is_tight = text.is_empty() || text.ends_with(is_ideograph) || piece.starts_with(is_ideograph);
            text.extend([if is_tight { "" } else { " " }, piece]);
        }
        if !text.trim().is_empty() {
            self.blocks.push(Block { level: self.level, text: text.trim().to_owned() });
        }
    }
}

/// Text as XML holds it, without the control characters that XML can't.
pub(super) fn escaped(text: &str) -> String {
    let is_allowed = |c: &char| (*c >= ' ' || *c == '\t') && !matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.chars().filter(is_allowed).collect::<String>()).into_owned()
}
