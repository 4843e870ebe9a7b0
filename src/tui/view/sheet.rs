//! A sheet's rows.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::ops::sheet::Sheet;
use crate::tui::desk::{Desk, Pane, place};
use crate::tui::look::theme::Ink;
use crate::tui::text::Styled;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, desk: &Desk, sheet: &Sheet) {
    if sheet.rows.is_empty() {
        let next = canvas.look.next_step(&sheet.empty).unwrap_or_default();
        return canvas
            .paragraph(area, &Styled::new(&canvas.say(&sheet.empty), Ink::Text).and(&format!("\n\n{next}"), Ink::Dim));
    }
    for row in place(sheet, canvas.look, area, desk.spot.top) {
        if let Some(heading) = &row.heading {
            canvas.line(
                Rect { y: row.label.y.saturating_sub(1), height: 1, ..area },
                &Styled::new(heading, Ink::Heading),
            );
        }
        let is_selected = row.index == desk.spot.row && desk.focus == Pane::Page;
        let label = format!("{:>1$}", sheet.rows[row.index].label, usize::from(row.label.width.saturating_sub(2)));
        canvas.line(row.label, &Styled::new(if is_selected { "▌" } else { " " }, Ink::Focus).and(&label, Ink::Accent));
        let body = row.body.intersection(area);
        canvas.paragraph(body, &row.text);
        if is_selected {
            canvas.tint(Rect { height: 1, ..body }, Ink::Current);
        }
    }
}
