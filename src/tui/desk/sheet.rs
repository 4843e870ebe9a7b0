//! A sheet in the large pane: its rows on the screen, and following one to its source and back.

use ratatui::layout::{Position, Rect};

use super::{Desk, Pane, Subject, View};
use crate::ops::sheet::{Handle, Row, Sheet, Tone, Topic};
use crate::prose::{self, Offset, Quotable, Span};
use crate::tui::action::Action;
use crate::tui::look::Look;
use crate::tui::look::theme::Ink;
use crate::tui::shell::Shell;
use crate::tui::text::{Page, Styled};

const WIDEST_LABEL: usize = 10;

/// The selected row, and the first that shows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spot {
    pub row: usize,
    pub top: usize,
}

/// What to bring into view once a file has loaded.
pub(super) enum Seek {
    Line(u32),
    Span(Span),
    Quotation(String),
}

/// One row as it falls on the screen.
pub struct Placed {
    pub index: usize,
    pub heading: Option<String>,
    pub label: Rect,
    pub body: Rect,
    pub text: Styled,
}

fn ink(tone: Tone) -> Ink {
    match tone {
        Tone::Plain => Ink::Text,
        Tone::Quiet => Ink::Dim,
        Tone::Good => Ink::Pass,
        Tone::Warn => Ink::Warn,
        Tone::Bad => Ink::Block,
        Tone::Asked => Ink::Accent,
    }
}

/// The rows from `top` that start within `area`. Only these are ever worded and wrapped.
pub fn place(sheet: &Sheet, look: &Look, area: Rect, top: usize) -> Vec<Placed> {
    let widest = sheet.rows.iter().map(|row| row.label.len()).max().unwrap_or(0).min(WIDEST_LABEL) as u16;
    let indent = (widest + 2).min(area.width / 2);
    let (mut placed, mut y) = (Vec::new(), area.y);
    for (index, row) in sheet.rows.iter().enumerate().skip(top) {
        let heading = sheet.heads(index).then(|| look.say(&row.section.name()));
        y = y.saturating_add(heading.as_ref().map_or(0, |_| 1 + u16::from(index > top)));
        if y >= area.bottom() {
            break;
        }
        let mut text = Styled::new(row.tone.glyph(), ink(row.tone))
            .and(&look.say(&row.text), if row.tone == Tone::Quiet { Ink::Text } else { ink(row.tone) });
        for detail in row.detail.iter().map(|detail| look.say(detail)).filter(|detail| !detail.is_empty()) {
            text.push(&format!("\n{detail}"), Ink::Dim);
        }
        let body = Rect { x: area.x + indent, y, width: area.width - indent, height: area.height };
        let height = Page::new(&text.text, body).rows_from(Offset::default()).take(area.height.into()).count() as u16;
        placed.push(Placed {
            index,
            heading,
            label: Rect { x: area.x, y, width: indent, height: 1 },
            body: Rect { height, ..body },
            text,
        });
        y = y.saturating_add(height);
    }
    placed
}

impl Desk {
    /// The sheet that the large pane is showing.
    pub fn sheet(&self) -> Option<&Sheet> {
        self.detail.sheet.as_ref().filter(|_| self.shows_sheet())
    }

    pub fn shows_sheet(&self) -> bool {
        self.view == View::Subject && self.editor.is_none() && matches!(self.subject, Some(Subject::Sheet(_)))
    }

    pub(super) fn row(&self) -> Option<&Row> {
        self.sheet()?.rows.get(self.spot.row).filter(|_| self.focus == Pane::Page)
    }

    pub(super) fn open_sheet(&mut self, shell: &mut Shell, topic: Topic) {
        self.go_from_here(shell, Subject::Sheet(topic));
    }

    /// Shows something in the large pane, and lets Esc come back.
    fn go_from_here(&mut self, shell: &mut Shell, subject: Subject) {
        self.trail
            .extend(self.subject.clone().filter(|here| *here != subject).map(|here| (here, self.spot, self.focus)));
        self.show(shell, subject);
        self.focus = Pane::Page;
    }

    /// False if there is nowhere to go back to.
    pub(super) fn go_back(&mut self, shell: &mut Shell) -> bool {
        let Some((subject, spot, focus)) = self.trail.pop() else { return false };
        self.show(shell, subject);
        (self.spot, self.focus) = (spot, focus);
        true
    }

    pub(super) fn move_in_sheet(&mut self, shell: &Shell, action: Action) {
        let Some(sheet) = self.sheet() else { return };
        let page = place(sheet, &shell.look, self.layout(shell).text, self.spot.top).len().saturating_sub(1).max(1);
        self.spot.row = action.step(self.spot.row, sheet.rows.len(), page).unwrap_or(self.spot.row);
        self.reveal_row(shell);
    }

    /// Turns by the page, which sends far less than scrolling.
    pub(super) fn reveal_row(&mut self, shell: &Shell) {
        let Some(sheet) = self.sheet() else { return };
        let (area, row) = (self.layout(shell).text, self.spot.row.min(sheet.rows.len().saturating_sub(1)));
        let shows = |top: &usize| {
            place(sheet, &shell.look, area, *top)
                .iter()
                .any(|one| one.index == row && one.body.bottom() <= area.bottom())
        };
        let top = match self.spot.top {
            top if shows(&top) => top,
            top if row > top => row,
            _ => (0..row).rev().take_while(shows).last().unwrap_or(row),
        };
        self.spot = Spot { row, top };
    }

    /// A first click selects, and a second opens.
    pub(super) fn click_sheet(&mut self, shell: &mut Shell, area: Rect, at: Position) {
        let rows = self.sheet().map(|sheet| place(sheet, &shell.look, area, self.spot.top)).unwrap_or_default();
        if let Some(clicked) = rows.iter().find(|one| (one.body.y..one.body.bottom()).contains(&at.y))
            && std::mem::replace(&mut self.spot.row, clicked.index) == clicked.index
        {
            self.follow_row(shell);
        }
    }

    pub fn row_leads_on(&self) -> bool {
        self.row().is_some_and(|row| {
            row.place.is_some() || matches!(row.handle, Some(Handle::Topic(_) | Handle::Answer(..) | Handle::Reply(..)))
        })
    }

    pub(super) fn follow_row(&mut self, shell: &mut Shell) {
        let Some(row) = self.row().cloned() else { return };
        let has_text = |id| {
            self.overview
                .as_ref()
                .and_then(|overview| overview.chapter(id))
                .is_some_and(|chapter| chapter.metrics.is_some())
        };
        let (subject, seek) = match (row.handle, row.place) {
            (Some(Handle::Topic(topic)), _) => return self.open_sheet(shell, topic),
            (Some(Handle::Reply(..)), _) => return self.assist(shell, Action::FileReply),
            (Some(Handle::Answer(id, option)), _) => return self.answer(shell, id, option),
            (Some(Handle::Claim(id, claim)), _) if !claim.evidence().is_empty() && has_text(id) => {
                (Subject::Chapter(id), Seek::Quotation(claim.evidence().to_owned()))
            }
            (Some(Handle::Passage(span)), Some((path, _))) => (Subject::of_file(path), Seek::Span(span)),
            (_, Some((path, line))) => (Subject::of_file(path), Seek::Line(line)),
            _ => return,
        };
        self.go_from_here(shell, subject);
        self.seek = Some(seek);
    }

    pub(super) fn edit_row(&mut self, shell: &mut Shell) {
        if let Some((path, line)) = self.row().and_then(|row| row.place.clone()) {
            self.trail.extend(self.subject.clone().map(|here| (here, self.spot, self.focus)));
            let starter = self.starter(&path);
            self.edit_file_at(shell, path, move |text| line_span(text, line).unwrap_or_default().start, Some(starter));
        }
    }

    /// Marks and shows what was sought, now that its text is here.
    pub(super) fn arrive(&mut self, shell: &Shell) {
        let (Some(seek), Some(text)) = (self.seek.take(), &self.detail.text) else { return };
        self.sought = match seek {
            Seek::Line(1) => None,
            Seek::Span(span) => Some(span),
            Seek::Line(line) => line_span(text, line),
            Seek::Quotation(words) => Quotable::new(text).find(&words),
        };
        if let Some(span) = self.sought {
            self.viewport.reveal(Page::new(text, self.layout(shell).text), span.start);
        }
    }
}

fn line_span(text: &str, number: u32) -> Option<Span> {
    prose::lines(text).find(|line| line.number >= number).map(|line| line.span)
}
