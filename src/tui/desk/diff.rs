//! A diff made for prose: its content, its rows on the screen, and the hunk in hand.

use std::sync::Arc;

use ratatui::layout::Rect;

use crate::prose::words::{self, Piece};
use crate::prose::{self, Offset, diff};
use crate::story::Change;
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;
use crate::tui::text::{Page, Row, Styled};

/// Rows of unchanged text that stay visible on each side of a hunk.
const CONTEXT_ROWS: usize = 2;
/// Bytes of unchanged text inside a paragraph that are shown whole, and characters kept otherwise.
const LONG_STRETCH: usize = 600;
const STRETCH_ENDS: usize = 60;
/// Below this width there is no room for two columns.
pub const SIDE_BY_SIDE_WIDTH: u16 = 50;
const GUTTER: u16 = 2;

#[derive(Debug, PartialEq)]
enum Block {
    /// Opens one file of several.
    File(String),
    Unchanged(String),
    Hunk(Vec<Piece>),
}

#[derive(Debug, PartialEq)]
pub struct Comparison {
    blocks: Vec<Block>,
    /// Each hunk's new text.
    pub wordings: Vec<String>,
}

impl Comparison {
    pub fn of(changes: &[Change]) -> Self {
        let (mut blocks, mut wordings) = (Vec::new(), Vec::new());
        for change in changes {
            blocks.extend((changes.len() > 1).then(|| Block::File(change.path.to_string())));
            let (lines, mut next) = (diff::units(&change.base), 0);
            let unchanged = |lines: &[&str]| (!lines.is_empty()).then(|| Block::Unchanged(lines.join("\n")));
            for hunk in diff::hunks(&change.base, &change.text) {
                let gap = if change.path.prose().is_some() { "\n\n" } else { "\n" };
                let wording = hunk.new.join(gap);
                blocks.extend(unchanged(&lines[next..hunk.old.start]));
                blocks.push(Block::Hunk(words::pieces(&lines[hunk.old.clone()].join(gap), &wording)));
                wordings.push(wording);
                next = hunk.old.end;
            }
            blocks.extend(unchanged(&lines[next..]));
        }
        Self { blocks, wordings }
    }
}

pub enum Line {
    File(String),
    Unchanged(String),
    Fold,
    /// Opens the hunk of that index.
    Header(usize),
    Inline(usize, Styled),
    Paired(usize, Styled, Styled),
}

impl Line {
    pub fn hunk(&self) -> Option<usize> {
        match self {
            Self::Header(hunk) | Self::Inline(hunk, _) | Self::Paired(hunk, ..) => Some(*hunk),
            Self::File(_) | Self::Unchanged(_) | Self::Fold => None,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Manner {
    pub side_by_side: bool,
    pub unfolded: bool,
}

pub struct DiffView {
    pub comparison: Arc<Comparison>,
    pub lines: Vec<Line>,
    pub top: usize,
    pub hunk: usize,
}

impl DiffView {
    pub fn new(comparison: Arc<Comparison>, hunk: usize) -> Self {
        Self { hunk: hunk.min(comparison.wordings.len().saturating_sub(1)), comparison, lines: Vec::new(), top: 0 }
    }

    /// Where the old and the new text go when they stand side by side.
    pub fn columns(area: Rect) -> [Rect; 2] {
        let width = area.width.saturating_sub(2 * GUTTER) / 2;
        [Rect { x: area.x + GUTTER, width, ..area }, Rect { x: area.x + 2 * GUTTER + width, width, ..area }]
            .map(|column| column.intersection(area))
    }

    pub fn lay_out(&mut self, area: Rect, manner: Manner) {
        let whole = Rect { width: area.width.saturating_sub(GUTTER), ..area };
        let rows = |text: Styled, area: Rect| {
            Page::new(&text.text, area).rows_from(Offset::default()).map(|row| text.slice(row.span)).collect::<Vec<_>>()
        };
        let (mut lines, mut hunk) = (Vec::new(), 0);
        for (index, block) in self.comparison.blocks.iter().enumerate() {
            match block {
                Block::File(path) => lines.push(Line::File(path.clone())),
                Block::Unchanged(text) => lines.extend(context(
                    Page::new(text, whole),
                    manner,
                    index > 0,
                    index + 1 < self.comparison.blocks.len(),
                )),
                Block::Hunk(pieces) => {
                    lines.push(Line::Header(hunk));
                    if manner.side_by_side && area.width >= SIDE_BY_SIDE_WIDTH {
                        let column = Self::columns(area)[0];
                        let [mut old, mut new] = [(true, false), (false, true)]
                            .map(|sides| rows(inked(pieces, sides, manner), column).into_iter());
                        lines.extend((0..old.len().max(new.len())).map(|_| {
                            Line::Paired(hunk, old.next().unwrap_or_default(), new.next().unwrap_or_default())
                        }));
                    } else {
                        lines.extend(
                            rows(inked(pieces, (true, true), manner), whole)
                                .into_iter()
                                .map(|row| Line::Inline(hunk, row)),
                        );
                    }
                    hunk += 1;
                }
            }
        }
        self.lines = lines;
        self.top = self.top.min(self.lines.len().saturating_sub(area.height.into()));
        self.go_to(self.hunk, area);
    }

    fn rows_of(&self, hunk: usize) -> Option<(usize, usize)> {
        let is_its = |line: &Line| line.hunk() == Some(hunk);
        self.lines.iter().position(is_its).zip(self.lines.iter().rposition(is_its))
    }

    pub fn go_to(&mut self, hunk: usize, area: Rect) {
        let Some((first, last)) = self.rows_of(hunk) else { return };
        let height = usize::from(area.height);
        self.hunk = hunk;
        if first < self.top || last >= self.top + height {
            let room = height.saturating_sub(last + 1 - first).min(CONTEXT_ROWS);
            self.top = (first - room.min(first)).min(self.lines.len().saturating_sub(height));
        }
    }

    pub fn scroll(&mut self, rows: isize, area: Rect) {
        let height = usize::from(area.height);
        self.top = self.top.saturating_add_signed(rows).min(self.lines.len().saturating_sub(height));
        // The hunk in hand is always one that can be seen.
        let mut visible = self.lines.iter().skip(self.top).take(height).filter_map(Line::hunk);
        if let Some(first) = visible.next() {
            self.hunk = self.hunk.clamp(first, visible.next_back().unwrap_or(first));
        }
    }

    /// Up and down go by hunk, but scroll first so that nothing is skipped unread.
    pub fn act(&mut self, action: Action, area: Rect) {
        let (height, count) = (area.height as isize, self.comparison.wordings.len());
        let in_view = |row: usize| (self.top..self.top + usize::from(area.height)).contains(&row);
        let (previous, next) = (self.hunk.checked_sub(1), self.hunk + 1);
        match action {
            Action::Down if self.rows_of(next).is_some_and(|(first, _)| in_view(first)) => self.go_to(next, area),
            Action::Up if previous.and_then(|hunk| self.rows_of(hunk)).is_some_and(|(_, last)| in_view(last)) => {
                self.go_to(self.hunk - 1, area)
            }
            Action::Down => self.scroll(3, area),
            Action::Up => self.scroll(-3, area),
            Action::PageDown => self.scroll(height - 1, area),
            Action::PageUp => self.scroll(1 - height, area),
            Action::NextHunk => self.go_to(next, area),
            Action::PreviousHunk => self.go_to(previous.unwrap_or(0), area),
            Action::Top => self.go_to(0, area),
            Action::Bottom => self.go_to(count.saturating_sub(1), area),
            _ => {}
        }
    }
}

fn context(page: Page<'_>, manner: Manner, after_hunk: bool, before_hunk: bool) -> Vec<Line> {
    let line = |row: Row| Line::Unchanged(row.span.of(page.text).to_owned());
    let (head, tail) = (usize::from(after_hunk) * CONTEXT_ROWS, usize::from(before_hunk) * CONTEXT_ROWS);
    let rows = || page.rows_from(Offset::default());
    if manner.unfolded || head + tail == 0 || rows().nth(head + tail + 1).is_none() {
        return rows().map(line).collect();
    }
    let last: Vec<Row> = page.rows_back_from(Offset::new(page.text.len())).take(tail).collect();
    rows().take(head).map(line).chain([Line::Fold]).chain(last.into_iter().rev().map(line)).collect()
}

/// With both sides in one text, brackets tell them apart where colour can't.
fn inked(pieces: &[Piece], (with_old, with_new): (bool, bool), manner: Manner) -> Styled {
    let mut text = Styled::default();
    for piece in pieces {
        match piece {
            Piece::Same(same) if manner.unfolded || same.len() < LONG_STRETCH => text.push(same, Ink::Text),
            Piece::Same(same) => {
                text.push(&same.chars().take(STRETCH_ENDS).collect::<String>(), Ink::Text);
                text.push(" ⋯ ", Ink::Accent);
                text.push(
                    &same[same.len() - prose::tail(same, STRETCH_ENDS).len() - (same.len() - same.trim_end().len())..],
                    Ink::Text,
                );
            }
            Piece::Changed { old, new } => {
                for (words, shown, ink, open, close) in
                    [(old, with_old, Ink::Removed, "[-", "-]"), (new, with_new, Ink::Added, "{+", "+}")]
                {
                    let (open, close) = if with_old && with_new { (open, close) } else { ("", "") };
                    if shown && !words.is_empty() {
                        text = text.and(open, Ink::Dim).and(words, ink).and(close, Ink::Dim);
                    }
                }
            }
        }
    }
    text
}
