//! The mouse.

use ratatui::layout::{Position, Rect};

use super::diff::Line;
use super::{Desk, Pane, View};
use crate::prose::Offset;
use crate::tui::action::Action;
use crate::tui::shell::Shell;
use crate::tui::text::{Column, Page};
use crate::tui::view::layout::{self, HeatGrid};

impl Desk {
    pub fn click(&mut self, shell: &mut Shell, at: Position) {
        let places = self.layout(shell);
        let Some(pane) = places.pane_at(at) else { return };
        let (chapters, queue) =
            self.overview.as_ref().map_or((0, 0), |overview| (overview.chapters.len(), overview.queue.len()));
        let row = |selected, count| layout::clicked_row(layout::inside(places.of(pane)), at, selected, count);
        let row = match pane {
            Pane::Page => return self.click_page(shell, places.text, at, chapters),
            Pane::Gates => row(self.gate, self.gate_rows().len()),
            _ if self.editor.is_some() => return,
            Pane::Cursor => row(self.chapter, chapters),
            Pane::Queue => row(self.queued, queue),
            Pane::Deltas => row(self.delta, self.detail.deltas.as_ref().map_or(0, |(_, deltas)| deltas.len())),
        };
        if self.editor.is_none() {
            self.focus_on(pane);
        }
        if let Some(row) = row {
            self.select_row(shell, pane, row);
        }
    }

    fn click_page(&mut self, shell: &mut Shell, area: Rect, at: Position, chapters: usize) {
        self.focus = Pane::Page;
        if self.editor.is_some() {
            self.place_caret(area, at, false);
        } else if self.shows_sheet() {
            self.click_sheet(shell, area, at);
        } else if self.view == View::HeatMap {
            if let Some(row) = HeatGrid::new(area, chapters).index_at(at, self.chapter) {
                self.select_row(shell, Pane::Cursor, row);
            }
        } else if let Some(diff) = self.diff.as_mut().filter(|_| self.view == View::Subject) {
            let line = diff.lines.get(diff.top + usize::from(at.y.saturating_sub(area.y)));
            diff.hunk = line.and_then(Line::hunk).unwrap_or(diff.hunk);
            if matches!(line, Some(Line::Header(_))) && self.is_choosing_hunks() {
                self.toggle_hunk(shell);
            }
        }
    }

    fn place_caret(&mut self, area: Rect, at: Position, extend: bool) {
        let Some(editor) = &mut self.editor else { return };
        let text = editor.buffer.text();
        let row = Page::new(text, area).row_near(editor.viewport.top, at.y as isize - area.y as isize);
        let offset: Offset = row.offset_at(text, Column(at.x.saturating_sub(area.x)));
        editor.buffer.move_to(offset, extend);
        editor.reveal(area);
    }

    pub fn drag(&mut self, shell: &mut Shell, at: Position) {
        self.place_caret(self.layout(shell).text, at, true);
    }

    pub fn wheel(&mut self, shell: &mut Shell, at: Position, action: Action, rows: usize) {
        let places = self.layout(shell);
        let signed = if action == Action::Up { -(rows as isize) } else { rows as isize };
        match (places.pane_at(at), &mut self.editor, &mut self.diff) {
            (Some(Pane::Page), Some(editor), _) => {
                editor.viewport.scroll(Page::new(editor.buffer.text(), places.text), signed)
            }
            (Some(Pane::Page), None, Some(diff)) if self.view == View::Subject => diff.scroll(signed, places.text),
            (Some(Pane::Page), None, _) if self.view != View::HeatMap => {
                (0..rows).for_each(|_| self.move_in(shell, Pane::Page, action))
            }
            (Some(pane), None, _) => self.move_in(shell, pane, action),
            _ => {}
        }
    }
}
