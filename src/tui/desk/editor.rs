//! The prose editor's own state: its buffer, its view, and when it next saves.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use super::takes::Takes;
use crate::store::Edit;
use crate::story::{BookPath, RevisionId};
use crate::tui::action::Action;
use crate::tui::text::{Buffer, Page, Viewport};

/// How long a change may go unsaved.
const SAVE_WITHIN: Duration = Duration::from_millis(1000);
/// A change is judged this soon, but no more often than this: the figures cost more bytes than the
/// words do, and flickering ones draw the eye.
const JUDGE_AFTER: Duration = Duration::from_millis(200);
const JUDGE_EVERY: Duration = Duration::from_millis(1500);

#[derive(Clone)]
pub(super) enum Target {
    /// The edit lives with the writing thread, which alone knows what has reached the disk.
    File(BookPath, Arc<Mutex<Edit>>),
    Hunk(RevisionId, usize),
}

/// What the author has been told could not be done.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Failure {
    Saving,
    /// Closing, with the buffer at this version.
    Closing(u64),
}

pub struct Editor {
    pub buffer: Buffer,
    pub viewport: Viewport,
    /// False in a modal keymap's normal mode.
    pub inserting: bool,
    /// Movement extends the selection.
    pub selecting: bool,
    pub needle: String,
    pub(super) target: Target,
    pub(super) takes: Takes,
    /// The buffer's version as last handed over for saving, and as last known to be on disk.
    pub(super) sent: u64,
    pub(super) saved: u64,
    /// The file's text as last seen, by which a change from outside is noticed.
    pub(super) on_disk: Option<String>,
    /// The length already counted toward today.
    pub(super) counted: u32,
    pub(super) failed: Option<Failure>,
    pub(super) save_due: Option<Instant>,
    pub(super) judge_due: Option<Instant>,
    pub(super) may_judge: Instant,
}

impl Editor {
    pub(super) fn new(target: Target, buffer: Buffer, inserting: bool) -> Self {
        Self {
            buffer,
            viewport: Viewport::default(),
            inserting,
            selecting: false,
            needle: String::new(),
            target,
            takes: Takes::default(),
            sent: 0,
            saved: 0,
            on_disk: None,
            counted: 0,
            failed: None,
            save_due: None,
            judge_due: None,
            may_judge: Instant::now(),
        }
    }

    pub fn file(&self) -> Option<&BookPath> {
        match &self.target {
            Target::File(path, _) => Some(path),
            Target::Hunk(..) => None,
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failed.is_some()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.save_due.into_iter().chain(self.judge_due).min()
    }

    pub fn reveal(&mut self, area: Rect) {
        self.viewport.reveal(Page::new(self.buffer.text(), area), self.buffer.caret());
    }

    /// Runs `change` on the buffer, and sets the clocks if the text is different afterwards.
    pub(super) fn change(&mut self, area: Rect, change: impl FnOnce(&mut Buffer)) {
        let version = self.buffer.version;
        change(&mut self.buffer);
        if self.buffer.version != version {
            self.selecting = false;
            if self.file().is_some() {
                self.save_due.get_or_insert(Instant::now() + SAVE_WITHIN);
                if self.judge_due.is_none() {
                    let due = self.may_judge.max(Instant::now() + JUDGE_AFTER);
                    (self.judge_due, self.may_judge) = (Some(due), due + JUDGE_EVERY);
                }
            }
        }
        self.reveal(area);
    }

    /// Movement, typing keys and modes.
    pub(super) fn act(&mut self, action: Action, area: Rect, extend: bool) {
        let extend = extend || self.selecting;
        let paragraph = Page::paragraph_at(self.buffer.text(), self.buffer.caret());
        match action {
            Action::Select => self.selecting = !self.selecting,
            Action::InsertMode | Action::Append | Action::OpenBelow => (self.inserting, self.selecting) = (true, false),
            _ => {}
        }
        self.change(area, |buffer| match action {
            Action::Newline => buffer.insert("\n"),
            Action::Select | Action::NormalMode => buffer.move_to(buffer.caret(), false),
            Action::Append if buffer.caret() < paragraph.end => _ = buffer.travel(Action::Right, area, false),
            Action::OpenBelow => {
                buffer.move_to(paragraph.end, false);
                buffer.insert("\n");
            }
            _ => _ = buffer.act(action) || buffer.travel(action, area, extend),
        });
    }
}
