//! Pickers, forms and notices.

use ratatui::layout::{Position, Rect};

use super::canvas::{Canvas, padded, row_of};
use super::layout::{self, OverlayLayout};
use crate::msg;
use crate::prose::{Offset, Span};
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Form, Overlay, Picker};
use crate::tui::text::{Buffer, Page, Styled, cells, width_of};

pub(super) fn draw(canvas: &mut Canvas<'_>, overlay: &Overlay, area: Rect) {
    let places = layout::overlay(overlay, area);
    let title = match overlay {
        Overlay::Picker(picker) => &picker.title,
        Overlay::Form(form) => &form.title,
        Overlay::Notice(notice) => &notice.title,
    };
    canvas.caret = None;
    canvas.clear(places.frame);
    canvas.pane(places.frame, title, true);
    match overlay {
        Overlay::Picker(picker) => choices(canvas, &places, picker),
        Overlay::Form(form) => fields(canvas, &places, form),
        Overlay::Notice(notice) => {
            canvas.page(places.body, &notice.text.text, &notice.text.marks, notice.viewport);
            if !notice.viewport.shows_end(Page::new(notice.text.text.trim_end(), places.body)) {
                canvas.caption(places.frame, &Styled::new(&canvas.say(&msg!("list.scroll")), Ink::Dim));
            }
        }
    }
}

/// One line of input, slid along so that the caret shows.
fn input(canvas: &mut Canvas<'_>, room: Rect, line: &Buffer, focused: bool, secret: bool) {
    let (mut text, mut caret) = (Styled::new(line.text(), Ink::Text), line.caret());
    if secret {
        caret = Offset::new(Span::between(Offset::default(), caret).of(line.text()).chars().count());
        text.text = "*".repeat(line.text().chars().count());
    } else {
        text.marks.extend(line.selection().filter(|_| focused).map(|span| (span, Ink::Selected)));
    }
    let before: Vec<_> =
        cells(Span::between(Offset::default(), caret).of(&text.text)).map(|(at, _, width)| (at, width)).collect();
    let fitting = before.iter().rev().scan(0, |used, &(at, width)| {
        *used += width;
        Some((at, *used))
    });
    let (start, column) = fitting.take_while(|&(_, used)| used + 2 < room.width).last().unwrap_or((caret.byte(), 0));
    canvas.line(room, &text.slice(Span::between(Offset::new(start), text.end())));
    if focused && !room.is_empty() {
        canvas.caret = Some(Position::new(room.x + column, room.y));
    }
}

fn choices(canvas: &mut Canvas<'_>, places: &OverlayLayout, picker: &Picker) {
    let room = canvas.line(row_of(places.input, 0), &Styled::new("> ", Ink::Key));
    input(canvas, room, &picker.query, true, false);
    canvas.line(row_of(places.input, 1), &Styled::new(&"─".repeat(places.input.width.into()), Ink::Border));
    let shown: Vec<_> = picker.shown().collect();
    if shown.is_empty() {
        canvas.line(row_of(places.body, 0), &Styled::new(&canvas.say(&msg!("list.no_match")), Ink::Dim));
    }
    canvas.list(places.body, shown.len(), picker.selected, Some(Ink::Selected), |canvas, row, index| {
        let room = canvas.right(row, &Styled::new(&format!(" {}", shown[index].aside), Ink::Dim));
        canvas.line(room, &Styled::new(&shown[index].label, Ink::Text));
    });
    if shown.len() > places.body.height.into() {
        canvas.caption(places.frame, &Styled::new(&format!("{}/{}", picker.selected + 1, shown.len()), Ink::Dim));
    }
}

fn fields(canvas: &mut Canvas<'_>, places: &OverlayLayout, form: &Form) {
    canvas.paragraph(places.body, &form.introduction);
    canvas.paragraph(places.mistake, &Styled::new(form.mistake.as_deref().unwrap_or_default(), Ink::Block));
    let labels = form.fields.iter().map(|field| width_of(&field.label).0).max().unwrap_or(0);
    for (index, field) in form.fields.iter().enumerate() {
        let focused = index == form.focus;
        let label = format!("{} {}  ", if focused { "▸" } else { " " }, padded(&field.label, labels));
        let room =
            canvas.line(row_of(places.input, index), &Styled::new(&label, if focused { Ink::Key } else { Ink::Dim }));
        match field.options.get(field.chosen) {
            Some(option) => {
                _ = canvas.line(
                    room,
                    &Styled::new("◂ ", Ink::Dim)
                        .and(option, if focused { Ink::Selected } else { Ink::Text })
                        .and(" ▸", Ink::Dim),
                )
            }
            None => {
                canvas.tint(room, Ink::Current);
                input(canvas, room, &field.line, focused, field.secret);
            }
        }
    }
}
