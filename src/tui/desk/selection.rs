//! What is selected, and keeping it in step with a book that changes.

use super::diff::DiffView;
use super::{Desk, Detail, Overview, Pane, Query, Subject, View, subject_of};
use crate::message::{Arg, Result};
use crate::ops::sheet::Topic;
use crate::plan::queue::{Entry, Item};
use crate::prose::Offset;
use crate::story::{BookPath, ChapterId};
use crate::tui::shell::{Shell, Work};
use crate::tui::text::Viewport;

impl Desk {
    /// The detail on screen is not yet that of the selection.
    pub fn is_loading(&self) -> bool {
        self.detail.serial < self.awaited
    }

    /// Asks about the file again once the run's text is no longer what is shown.
    pub fn settle(&mut self, shell: &mut Shell) {
        if self.judging_stream && (self.view != View::Live || self.live().draft_so_far().is_none()) {
            self.query(shell);
        }
    }

    /// Asks for the subject's detail without making input wait for it.
    pub(super) fn requery(&mut self, shell: &mut Shell) {
        let Some(subject) = self.subject.clone() else { return };
        self.serial += 1;
        let typed = self
            .editor
            .as_ref()
            .and_then(|editor| Some((editor.file()?.clone(), editor.buffer.text().to_owned(), editor.buffer.version)));
        let streamed = self.live().draft_so_far().filter(|_| self.view == View::Live).map(str::to_owned);
        self.judging_stream = streamed.is_some();
        shell.order(Work::Query(Query {
            serial: self.serial,
            subject,
            dropped: self.dropped.clone(),
            typed,
            streamed,
        }));
    }

    pub(super) fn query(&mut self, shell: &mut Shell) {
        self.requery(shell);
        self.awaited = self.serial;
    }

    /// Reads the book again after the author has changed it.
    pub(super) fn refresh(&mut self, shell: &mut Shell) {
        shell.order(Work::Reload);
        self.query(shell);
    }

    /// Changes the subject and leaves the large pane's view alone.
    pub(super) fn look_at(&mut self, shell: &mut Shell, subject: Subject) {
        if self.subject.as_ref() != Some(&subject) {
            self.subject = Some(subject);
            (self.viewport, self.gate, self.jumped) = (Viewport::default(), 0, None);
            (self.spot, self.sought, self.seek, self.detail.sheet) = Default::default();
            self.dropped.clear();
            self.diff = None;
            self.query(shell);
        }
        self.select_subject();
    }

    pub(super) fn show(&mut self, shell: &mut Shell, subject: Subject) {
        self.view = View::Subject;
        self.look_at(shell, subject);
    }

    pub fn chapter_id(&self) -> Option<ChapterId> {
        match self.subject.as_ref()? {
            Subject::Chapter(id) | Subject::Card(id) => Some(*id),
            Subject::Revision(id) => self
                .entry(|item| *item == Item::Proposal(*id))
                .and_then(|entry| entry.chapter)
                .or(self.detail.revision.as_ref()?.chapter()),
            Subject::File(path) => path.chapter().map(|(_, id)| id).or(path.ledger()),
            Subject::Sheet(
                Topic::Ledger(id) | Topic::State(Some(id)) | Topic::Changes(Some(id)) | Topic::Review(id),
            ) => Some(*id),
            Subject::Sheet(_) => None,
            Subject::Versions(versions) => versions.change.path.prose(),
        }
    }

    pub(super) fn entry(&self, wanted: impl Fn(&Item) -> bool) -> Option<&Entry> {
        self.overview.as_ref()?.queue.iter().find(|entry| wanted(&entry.item))
    }

    /// The queue's item for the subject.
    pub fn item(&self) -> Option<Item> {
        let subject = self.subject.as_ref()?;
        let is_its = |item: &Item| {
            subject_of(item) == *subject
                || matches!((item, subject), (Item::Card(card), Subject::Chapter(id)) if card == id)
        };
        self.entry(is_its).map(|entry| entry.item.clone())
    }

    /// Moves the lists' selections to the subject.
    pub(super) fn select_subject(&mut self) {
        let (Some(overview), item) = (&self.overview, self.item()) else { return };
        let last = |count: usize| count.saturating_sub(1);
        self.chapter = self
            .chapter_id()
            .and_then(|id| overview.position(id))
            .unwrap_or(self.chapter.min(last(overview.chapters.len())));
        self.queued = overview
            .queue
            .iter()
            .position(|entry| Some(&entry.item) == item.as_ref())
            .unwrap_or(self.queued.min(last(overview.queue.len())));
    }

    pub fn show_overview(&mut self, shell: &mut Shell, overview: Result<Overview>) {
        let first = self.overview.is_none() && self.trouble.is_none();
        let reviewing =
            self.item().is_some() && self.list == Pane::Queue && self.view == View::Subject && self.trail.is_empty();
        match overview {
            Ok(overview) => {
                self.marked.retain(|item| overview.queue.iter().any(|entry| entry.item == *item));
                let known = self.overview.as_ref().map(|old| old.faults.as_slice()).unwrap_or_default();
                overview
                    .faults
                    .iter()
                    .filter(|fault| !known.contains(fault))
                    .take(1)
                    .for_each(|fault| shell.warn(&fault.message));
                (self.overview, self.trouble) = (Some(overview), None);
            }
            Err(error) => {
                // The file at fault is the one thing worth showing.
                let named = error.message.args.iter().find_map(|(name, arg)| match arg {
                    Arg::Text(path) if name == "path" => path.parse().ok(),
                    _ => None,
                });
                if self.editor.is_none() && self.trouble.as_ref() != Some(&error) {
                    self.show(shell, Subject::File(named.unwrap_or_else(BookPath::settings)));
                }
                self.trouble = Some(error);
            }
        }
        self.select_subject();
        if first {
            self.begin(shell);
        } else if reviewing && self.item().is_none() && self.editor.is_none() && self.trouble.is_none() {
            self.move_on(shell);
        }
    }

    pub(super) fn begin(&mut self, shell: &mut Shell) {
        let still_there = match &self.subject {
            Some(Subject::Chapter(id) | Subject::Card(id)) => {
                self.overview.as_ref().is_some_and(|overview| overview.position(*id).is_some())
            }
            Some(Subject::Revision(_)) => self.item().is_some(),
            other => other.is_some(),
        };
        if !still_there {
            let view = self.view;
            self.subject = None;
            self.go_to_next(shell);
            self.view = view;
        }
        self.query(shell);
        if let Some((path, caret)) = self.resume.take() {
            self.edit_file(shell, path, caret, None);
        }
    }

    /// The item under review has left the queue, so the one that took its place is next.
    pub(super) fn move_on(&mut self, shell: &mut Shell) {
        match self
            .overview
            .as_ref()
            .and_then(|overview| overview.queue.get(self.queued))
            .map(|entry| subject_of(&entry.item))
        {
            Some(subject) => self.show(shell, subject),
            None => {
                if let Some(id) = self.chapter_id() {
                    self.show(shell, Subject::Chapter(id));
                }
            }
        }
    }

    pub fn show_detail(&mut self, shell: &mut Shell, detail: Detail) {
        if detail.serial < self.awaited {
            return;
        }
        let is_new = std::mem::replace(&mut self.detail, detail).path != self.detail.path;
        if is_new && self.viewport.top == Offset::default() && self.editor.is_none() {
            self.reveal_first_block(shell);
        }
        if self.detail.comparison.as_ref() != self.diff.as_ref().map(|diff| &diff.comparison) {
            let (hunk, count) = self.diff.as_ref().map_or((0, 0), |diff| (diff.hunk, diff.comparison.wordings.len()));
            self.diff = self.detail.comparison.clone().map(|comparison| DiffView::new(comparison, hunk));
            // Choices about hunks mean nothing once there are different hunks.
            if !self.dropped.is_empty() && self.diff.as_ref().is_none_or(|diff| diff.comparison.wordings.len() != count)
            {
                self.dropped.clear();
                self.query(shell);
            }
            self.fit(shell);
        }
        self.arrive(shell);
        self.reveal_row(shell);
        self.gate = self.gate.min(self.gate_rows().len().saturating_sub(1));
        self.select_subject();
        self.sync_editor(shell);
    }
}
