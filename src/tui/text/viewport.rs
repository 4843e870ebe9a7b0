//! Scrolling by screen row. Only the paragraphs that are looked at get wrapped.

use ratatui::layout::Rect;

use super::wrap::row_starts;
use super::{Column, Row};
use crate::prose::{Offset, Span};
use crate::tui::action::Action;

/// A text as it falls in an area.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub text: &'a str,
    width: Column,
    pub height: usize,
}

impl<'a> Page<'a> {
    /// The last column is kept for a hanging space or the caret.
    pub fn new(text: &'a str, area: Rect) -> Self {
        Self { text, width: Column(area.width.saturating_sub(1).max(2)), height: area.height.max(1).into() }
    }

    pub fn paragraph_at(text: &str, offset: Offset) -> Span {
        let (bytes, at) = (text.as_bytes(), offset.within(text).byte());
        Span::new(
            memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1)
                ..memchr::memchr(b'\n', &bytes[at..]).map_or(text.len(), |end| at + end),
        )
    }

    fn rows_of(self, paragraph: Span) -> impl DoubleEndedIterator<Item = Row> {
        let (starts, base) = (row_starts(paragraph.of(self.text), self.width), paragraph.start.byte());
        (0..starts.len()).map(move |index| {
            let next = starts.get(index + 1);
            Row {
                span: Span::new(base + starts[index]..next.map_or(paragraph.end.byte(), |next| base + next)),
                ends_paragraph: next.is_none(),
            }
        })
    }

    /// The row that holds `offset`, and those below it.
    pub fn rows_from(self, offset: Offset) -> impl Iterator<Item = Row> {
        let next = move |paragraph: &Span| {
            (paragraph.end.byte() < self.text.len())
                .then(|| Self::paragraph_at(self.text, Offset::new(paragraph.end.byte() + 1)))
        };
        let rows = std::iter::successors(Some(Self::paragraph_at(self.text, offset)), next)
            .flat_map(move |paragraph| self.rows_of(paragraph));
        rows.skip_while(move |row| !row.ends_paragraph && row.span.end <= offset)
    }

    /// The row that holds `offset`, and those above it.
    pub fn rows_back_from(self, offset: Offset) -> impl Iterator<Item = Row> {
        let previous = move |paragraph: &Span| {
            paragraph.start.byte().checked_sub(1).map(|end| Self::paragraph_at(self.text, Offset::new(end)))
        };
        let rows = std::iter::successors(Some(Self::paragraph_at(self.text, offset)), previous)
            .flat_map(move |paragraph| self.rows_of(paragraph).rev());
        rows.skip_while(move |row| row.span.start > offset)
    }

    /// The row that is `rows` below the one at `offset`, or as near as the text goes.
    pub fn row_near(self, offset: Offset, rows: isize) -> Row {
        let count = rows.unsigned_abs() + 1;
        let found = if rows < 0 {
            self.rows_back_from(offset).take(count).last()
        } else {
            self.rows_from(offset).take(count).last()
        };
        found.unwrap_or(Row { span: Span::default(), ends_paragraph: true })
    }

    fn end(self) -> Offset {
        Offset::new(self.text.len())
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Viewport {
    pub top: Offset,
}

impl Viewport {
    pub fn rows(self, page: Page<'_>) -> impl Iterator<Item = Row> {
        page.rows_from(self.top.within(page.text)).take(page.height)
    }

    pub fn shows(self, page: Page<'_>, offset: Offset) -> bool {
        self.rows(page).any(|row| row.holds(offset))
    }

    pub fn shows_end(self, page: Page<'_>) -> bool {
        self.shows(page, page.end())
    }

    /// Stops when the last row is at the bottom.
    pub fn scroll(&mut self, page: Page<'_>, rows: isize) {
        let lowest = page.row_near(page.end(), 1 - page.height as isize).span.start;
        self.top = page.row_near(self.top.within(page.text), rows).span.start.min(lowest.max(self.top));
    }

    /// False if the action does not scroll.
    pub fn act(&mut self, page: Page<'_>, action: Action) -> bool {
        let screenful = (page.height as isize - 1).max(1);
        match action {
            Action::Up => self.scroll(page, -1),
            Action::Down => self.scroll(page, 1),
            Action::PageUp => self.scroll(page, -screenful),
            Action::PageDown => self.scroll(page, screenful),
            Action::Top => self.top = Offset::default(),
            Action::Bottom => self.top = page.row_near(page.end(), -screenful).span.start,
            _ => return false,
        }
        true
    }

    /// Jumps rather than creeps, since every scroll sends the whole pane down the wire.
    pub fn reveal(&mut self, page: Page<'_>, offset: Offset) {
        if !self.shows(page, offset) {
            self.top = page.row_near(offset, -(page.height as isize / 2)).span.start;
        }
    }
}
