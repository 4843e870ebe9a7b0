//! The chapter cursor and the review queue.

use super::canvas::Canvas;
use super::layout::{Layout, inside};
use crate::formats::title_of;
use crate::gate::Severity;
use crate::msg;
use crate::plan::queue::Item;
use crate::present::grouped;
use crate::tui::desk::{Chapter, Desk, Pane, Stage};
use crate::tui::look::theme::Ink;
use crate::tui::text::Styled;

fn glyph(chapter: &Chapter) -> (&'static str, Ink) {
    match chapter.stage {
        Stage::Accepted if chapter.worst == Some(Severity::Block) => ("!", Ink::Block),
        Stage::Accepted => ("✓", Ink::Pass),
        Stage::Drafted => ("◐", Ink::Accent),
        Stage::Blocked => ("✗", Ink::Block),
        Stage::Stale => ("↻", Ink::Warn),
        Stage::Approved => ("◉", Ink::Accent),
        Stage::Planned => ("○", Ink::Warn),
        Stage::Unplanned => ("◌", Ink::Dim),
        Stage::Unreadable => ("?", Ink::Block),
    }
}

pub(super) fn selection(desk: &Desk, pane: Pane) -> Ink {
    if desk.focus == pane { Ink::Selected } else { Ink::Current }
}

pub(super) fn cursor(canvas: &mut Canvas<'_>, desk: &Desk, places: &Layout) {
    let area = places.of(Pane::Cursor);
    canvas.pane(area, &canvas.say(&msg!("title.cursor")), desk.focus == Pane::Cursor);
    let Some(overview) = &desk.overview else { return };
    let digits = overview.chapters.last().map_or(1, |last| last.id.to_string().len());
    canvas.list(
        inside(area),
        overview.chapters.len(),
        desk.chapter,
        Some(selection(desk, Pane::Cursor)),
        |canvas, row, index| {
            let chapter = &overview.chapters[index];
            let (glyph, ink) = glyph(chapter);
            let glyph = if glyph == "✓" && overview.serial.published.contains(&chapter.id) { "↑" } else { glyph };
            let title = if chapter.stage == Stage::Unplanned {
                canvas.say(&msg!("list.unplanned"))
            } else {
                title_of(&chapter.title).to_owned()
            };
            let line = Styled::new(if chapter.id == overview.cursor.chapter { "▸" } else { " " }, Ink::Key)
                .and(glyph, ink)
                .and(&format!(" {:>digits$} ", chapter.id), Ink::Dim);
            canvas.line(row, &line.and(&title, if chapter.metrics.is_some() { Ink::Text } else { Ink::Dim }));
        },
    );
    let caption = match overview.serial.published.is_empty() {
        true => format!("{} {}", grouped(overview.length), canvas.say(&overview.settings.language.unit())),
        false => format!(
            "{} · {}",
            grouped(overview.length),
            canvas.say(&msg!("list.stock", count = overview.serial.stock.len()))
        ),
    };
    canvas.caption(area, &Styled::new(&caption, Ink::Dim));
}

pub(super) fn queue(canvas: &mut Canvas<'_>, desk: &Desk, places: &Layout) {
    let area = places.of(Pane::Queue);
    let queue = desk.overview.as_ref().map(|overview| overview.queue.as_slice()).unwrap_or_default();
    canvas.pane(area, &canvas.say(&msg!("title.queue", count = queue.len())), desk.focus == Pane::Queue);
    if queue.is_empty() && desk.overview.is_some() {
        canvas.paragraph(
            inside(area).inner(ratatui::layout::Margin::new(1, 0)),
            &Styled::new(&canvas.say(&msg!("queue.empty")), Ink::Dim),
        );
    }
    let selected = (desk.focus == Pane::Queue || desk.item().is_some()).then(|| selection(desk, Pane::Queue));
    canvas.list(inside(area), queue.len(), desk.queued, selected, |canvas, row, index| {
        let entry = &queue[index];
        let (glyph, ink) = match entry.item {
            Item::Draft(_) => ("◐", Ink::Accent),
            Item::Blocked(_) => ("✗", Ink::Block),
            Item::Stale(_) => ("↻", Ink::Warn),
            Item::Debt(_) => ("!", Ink::Block),
            Item::Card(_) if !entry.problems.is_empty() => ("!", Ink::Block),
            Item::Card(_) => ("○", Ink::Warn),
            Item::Proposal(_) => ("±", Ink::Accent),
            Item::Decision(_) => ("?", Ink::Accent),
            Item::Pending(_) => ("○", Ink::Warn),
            Item::Malformed(_) => ("✗", Ink::Block),
            Item::Changed(_) | Item::Backfill => ("!", Ink::Warn),
            Item::Ledgers => ("↻", Ink::Warn),
        };
        let line = Styled::new(if desk.marked.contains(&entry.item) { "*" } else { " " }, Ink::Key)
            .and(glyph, ink)
            .and(&format!(" {}", canvas.say(&entry.label()).trim_end()), Ink::Text);
        let room = canvas.line(row, &line);
        if room.width > 8 {
            canvas.line(room, &Styled::new(&format!(" {}", title_of(&entry.title)), Ink::Dim));
        }
    });
    let (approved, by_run) = desk.overview.as_ref().map_or((0, 0), |overview| overview.approvals);
    if !desk.marked.is_empty() {
        canvas.caption(area, &Styled::new(&canvas.say(&msg!("list.marked", count = desk.marked.len())), Ink::Key));
    } else if by_run > 0 {
        canvas.caption(
            area,
            &Styled::new(&canvas.say(&msg!("list.unread_cards", count = by_run, of = approved)), Ink::Dim),
        );
    }
}
