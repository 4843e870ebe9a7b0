//! The first screen.

use ratatui::layout::Rect;

use super::canvas::{Canvas, padded};
use super::layout;
use crate::msg;
use crate::ops::shelf::Listed;
use crate::present::grouped;
use crate::tui::look::theme::Ink;
use crate::tui::shelf::{Row, Shelf};
use crate::tui::text::Styled;

pub(super) fn draw(canvas: &mut Canvas<'_>, shelf: &Shelf, area: Rect) {
    let ([header, ..], places, rows) = (layout::bands(area), layout::shelf(area), shelf.rows());
    canvas.tint(header, Ink::Bar);
    let room = canvas.line(
        header,
        &Styled::new(" inkgate", Ink::Heading).and(&format!(" · {}", canvas.say(&msg!("shelf.title"))), Ink::Text),
    );
    if let Some(filter) = &shelf.filter {
        canvas.caret = Some(canvas.line(room, &Styled::new("  / ", Ink::Key).and(filter, Ink::Text)).as_position());
    }
    let welcome = Styled::new(&format!("\n{}\n", canvas.say(&msg!("shelf.motto"))), Ink::Heading)
        .and(&canvas.say(&msg!("shelf.welcome")), Ink::Dim);
    canvas.paragraph(places.welcome, &welcome);
    canvas.list(places.list, rows.len(), shelf.selected, Some(Ink::Selected), |canvas, row, index| match rows[index] {
        Row::Start(action) => {
            _ = canvas.line(row, &Styled::new(" + ", Ink::Key).and(&canvas.say(&action.description()), Ink::Text))
        }
        Row::Book(listed) => book(canvas, row, listed),
    });
}

fn book(canvas: &mut Canvas<'_>, row: Rect, listed: &Listed) {
    let folder = listed
        .book
        .removed_from
        .as_ref()
        .unwrap_or(&listed.book.path)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let (title, standing, ink) = match &listed.progress {
        Err(error) => (folder.as_ref(), error.message.clone(), Ink::Block),
        Ok(progress) if listed.book.removed_from.is_some() => {
            (progress.title.as_str(), msg!("shelf.removed"), Ink::Warn)
        }
        Ok(progress) => {
            let standing = msg!(
                "shelf.progress",
                chapters = progress.chapters,
                drafts = progress.drafts,
                length = grouped(progress.length),
                unit = progress.language.unit()
            );
            (progress.title.as_str(), standing, Ink::Dim)
        }
    };
    let width = (row.width / 3).max(row.width.min(16));
    canvas.line(Rect { width, ..row }, &Styled::new(&padded(&format!("   {title}"), width), Ink::Heading));
    let room = canvas.line(
        Rect { x: row.x + width, width: row.width - width, ..row },
        &Styled::new(&format!(" {}", canvas.say(&standing)), ink),
    );
    if room.width > 10 {
        canvas.right(
            Rect { x: room.x + 2, width: room.width - 2, ..room },
            &Styled::new(&format!("{folder}/ "), Ink::Dim),
        );
    }
}
