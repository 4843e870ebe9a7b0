//! Breaks a paragraph into rows by display width, under the Unicode rules that keep Chinese
//! punctuation with its words.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::present::stand_in;
use crate::prose::{Offset, Span};

/// Wrapping a paragraph this long takes enough time to be worth remembering.
const LONG: usize = 4096;

/// A distance on the screen, which is never a position in a string.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column(pub u16);

/// One row of the screen's worth of a paragraph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row {
    pub span: Span,
    pub ends_paragraph: bool,
}

/// Each grapheme's place in `text`, what is shown for it, and how wide that is.
pub fn cells(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>, u16)> {
    text.grapheme_indices(true).map(|(at, grapheme)| match grapheme.chars().find_map(stand_in) {
        Some(_) if grapheme == "\t" => (at, " ".into(), 1),
        Some(visible) => (at, visible.to_string().into(), 1),
        None => (at, grapheme.into(), grapheme.width().min(2) as u16),
    })
}

pub fn width_of(text: &str) -> Column {
    Column(cells(text).fold(0, |sum: u16, (.., width)| sum.saturating_add(width)))
}

/// Where each row of a paragraph starts.
pub(super) fn row_starts(paragraph: &str, width: Column) -> Rc<[usize]> {
    thread_local! {
        static LAST: RefCell<(String, Column, Rc<[usize]>)> = RefCell::default();
    }
    if paragraph.len() < LONG {
        return break_rows(paragraph, width);
    }
    LAST.with_borrow_mut(|last| {
        if last.0 != paragraph || last.1 != width {
            *last = (paragraph.to_owned(), width, break_rows(paragraph, width));
        }
        Rc::clone(&last.2)
    })
}

fn break_rows(paragraph: &str, Column(width): Column) -> Rc<[usize]> {
    let mut opportunities = unicode_linebreak::linebreaks(paragraph).map(|(at, _)| at).peekable();
    let mut starts = vec![0];
    // The last place in this row where it may break, and the width used up to there.
    let (mut used, mut last_break) = (0_u32, None);
    for (at, shown, cell) in cells(paragraph) {
        while opportunities.next_if(|&next| next < at).is_some() {}
        if used > 0 && opportunities.peek() == Some(&at) {
            last_break = Some((at, used));
        }
        // One space may hang in the margin, so that no row starts with one.
        let room = u32::from(width) + u32::from(shown == " ");
        while used > 0 && used + u32::from(cell) > room {
            let (start, before) = last_break.take().unwrap_or((at, used));
            starts.push(start);
            used -= before;
        }
        used += u32::from(cell);
    }
    starts.into()
}

impl Row {
    pub fn holds(self, offset: Offset) -> bool {
        self.span.contains(offset) || (self.ends_paragraph && self.span.end == offset)
    }

    pub fn column_of(self, text: &str, offset: Offset) -> Column {
        width_of(Span::between(self.span.start, offset).of(text))
    }

    /// The position in this row that is nearest to `column`.
    pub fn offset_at(self, text: &str, Column(column): Column) -> Offset {
        let (mut used, mut last) = (0, 0);
        for (at, _, width) in cells(self.span.of(text)) {
            (used, last) = (width.saturating_add(used), at);
            if used > column {
                return Offset::new(self.span.start.byte() + at);
            }
        }
        // The end of a wrapped row is the start of the next.
        if self.ends_paragraph { self.span.end } else { Offset::new(self.span.start.byte() + last) }
    }
}
