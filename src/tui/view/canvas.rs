//! The only way that text reaches a cell, so all of it is escaped, clipped and measured alike.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::layout::first_row;
use crate::message::Message;
use crate::prose::{Offset, Span};
use crate::tui::look::Look;
use crate::tui::look::theme::Ink;
use crate::tui::text::{Page, Styled, Viewport, cells, width_of};

/// Each glyph that the screen uses, and then what stands for it in ASCII.
const ASCII: &str =
    "╭+╮+╰+╯+┏#┓#┗#┛#─-━=│|┃#├[┤]┈-▌|✓v✗x◐d○o◉@◌.●*↻~▸>◂<→>←<↑^↓v±~·.…~⋯~–-—-“\"”\"‘'’'¶P×x▁_▂.▃-▄-▅=▆=▇#█#░:▒+▓#−-";

pub struct Frame {
    pub buffer: Buffer,
    /// Where the terminal's own cursor goes, which is where an input method composes.
    pub caret: Option<Position>,
}

pub struct Canvas<'a> {
    buffer: Buffer,
    pub look: &'a Look,
    pub caret: Option<Position>,
}

pub fn row_of(area: Rect, index: usize) -> Rect {
    Rect { y: area.y.saturating_add(index.min(u16::MAX.into()) as u16), height: 1, ..area }.intersection(area)
}

/// `text`, with spaces after it up to `width` columns.
pub fn padded(text: &str, width: u16) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(width_of(text).0).into()))
}

impl<'a> Canvas<'a> {
    pub fn new(area: Rect, look: &'a Look) -> Self {
        let mut canvas = Self { buffer: Buffer::empty(area), look, caret: None };
        canvas.tint(area, Ink::Text);
        canvas
    }

    pub fn say(&self, message: &Message) -> String {
        self.look.say(message)
    }

    pub fn tint(&mut self, area: Rect, ink: Ink) {
        self.buffer.set_style(area, self.look.theme.style(ink));
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, &mut self.buffer);
        self.tint(area, Ink::Text);
    }

    /// Draws the part of `text` under `span` on one row, and gives the room that is left.
    fn put(&mut self, mut room: Rect, text: &str, span: Span, marks: &[(Span, Ink)]) -> Rect {
        room = room.intersection(self.buffer.area);
        let marks: Vec<_> = marks.iter().filter(|(mark, _)| mark.overlaps(span)).collect();
        for (at, shown, width) in cells(span.of(text)).filter(|(.., width)| *width > 0) {
            if width > room.width || room.is_empty() {
                break;
            }
            let over = marks.iter().filter(|(mark, _)| mark.contains(Offset::new(span.start.byte() + at)));
            let style = over.fold(Style::new(), |style, (_, ink)| style.patch(self.look.theme.style(*ink)));
            for x in 0..width {
                self.buffer[(room.x + x, room.y)].set_symbol(if x == 0 { &shown } else { "" }).set_style(style);
            }
            (room.x, room.width) = (room.x + width, room.width - width);
        }
        room
    }

    /// One row, with an ellipsis if it does not fit. Gives the room that is left.
    pub fn line(&mut self, room: Rect, text: &Styled) -> Rect {
        let whole = Span::between(Offset::default(), text.end());
        if width_of(text.text.trim_end()).0 <= room.width {
            return self.put(room, &text.text, whole, &text.marks);
        }
        let left = self.put(Rect { width: room.width.saturating_sub(1), ..room }, &text.text, whole, &text.marks);
        let ellipsis = Styled::new("…", Ink::Dim);
        self.put(
            Rect { width: room.width.min(1), ..left },
            &ellipsis.text,
            Span::new(0..ellipsis.text.len()),
            &ellipsis.marks,
        )
    }

    /// At the right end of the row. Gives the room to its left.
    pub fn right(&mut self, room: Rect, text: &Styled) -> Rect {
        let width = width_of(&text.text).0.min(room.width);
        self.line(Rect { x: room.right() - width, width, ..room }, text);
        Rect { width: room.width - width, ..room }
    }

    pub fn page(&mut self, area: Rect, text: &str, marks: &[(Span, Ink)], viewport: Viewport) {
        for (index, row) in viewport.rows(Page::new(text, area)).enumerate() {
            self.put(row_of(area, index), text, row.span, marks);
        }
    }

    pub fn paragraph(&mut self, area: Rect, text: &Styled) {
        self.page(area, &text.text, &text.marks, Viewport::default());
    }

    /// The focus shows in the weight of the border as well as its colour.
    pub fn pane(&mut self, area: Rect, title: &str, focused: bool) {
        let (border, ink) = if focused { (BorderType::Thick, Ink::Focus) } else { (BorderType::Rounded, Ink::Border) };
        Block::bordered().border_type(border).border_style(self.look.theme.style(ink)).render(area, &mut self.buffer);
        let room = Rect { x: area.x + 1, width: area.width.saturating_sub(2), ..row_of(area, 0) };
        self.line(room, &Styled::new(&format!(" {title} "), if focused { Ink::Focus } else { Ink::Accent }));
    }

    /// A few words set into a pane's bottom border.
    pub fn caption(&mut self, area: Rect, text: &Styled) {
        if !text.text.is_empty() && area.height > 1 {
            let bottom = row_of(area, usize::from(area.height - 1));
            self.buffer.set_style(bottom, Style::new().remove_modifier(Modifier::BOLD));
            let mut spaced = Styled::new(" ", Ink::Dim);
            spaced.append(text);
            self.right(
                Rect { x: area.x + 1, width: area.width.saturating_sub(2), ..bottom },
                &spaced.and(" ", Ink::Dim),
            );
        }
    }

    /// Draws the rows around the selected one, which `selection` inks if it is given.
    pub fn list(
        &mut self,
        area: Rect,
        count: usize,
        selected: usize,
        selection: Option<Ink>,
        mut draw: impl FnMut(&mut Self, Rect, usize),
    ) {
        let first = first_row(area, selected, count);
        for index in (first..count).take(area.height.into()) {
            let row = row_of(area, index - first);
            draw(self, row, index);
            if let Some(ink) = selection.filter(|_| index == selected) {
                self.tint(row, ink);
            }
        }
    }

    pub fn finish(mut self) -> Frame {
        let width = usize::from(self.buffer.area.width).max(1);
        for row in self.buffer.content.chunks_mut(width) {
            for x in 0..row.len() {
                let is_wide =
                    |x: usize| row[x].symbol().len() > 2 && unicode_width::UnicodeWidthStr::width(row[x].symbol()) > 1;
                // An overlay's edge can leave half of a wide character behind.
                let halved = if row[x].symbol().is_empty() {
                    x == 0 || !is_wide(x - 1)
                } else {
                    is_wide(x) && row.get(x + 1).is_none_or(|next| !next.symbol().is_empty())
                };
                if halved {
                    row[x].set_symbol(" ");
                } else if self.look.settings.ascii && !row[x].symbol().is_ascii() {
                    let plain = ASCII.split_once(row[x].symbol()).and_then(|(_, rest)| rest.chars().next());
                    let is_picture = row[x]
                        .symbol()
                        .starts_with(|c| ('\u{2400}'..='\u{2421}').contains(&c) || c == char::REPLACEMENT_CHARACTER);
                    plain.or(is_picture.then_some('?')).map(|plain| row[x].set_char(plain));
                }
            }
        }
        let caret = self.caret.filter(|&caret| self.buffer.area.contains(caret));
        Frame { buffer: self.buffer, caret }
    }
}
