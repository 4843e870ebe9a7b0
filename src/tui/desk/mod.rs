//! The screen for one open book: five panes around whatever is selected.

mod browse;
mod detail;
pub mod diff;
mod editing;
mod editor;
mod history;
mod live;
mod overview;
mod place;
mod pointer;
mod review;
mod search;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use browse::GateRow;
pub use detail::{Detail, Query, Subject};
use diff::{DiffView, Manner};
pub use editor::Editor;
use live::Live;
pub use overview::{Chapter, Overview, Stage};
use place::{Place, Today};

use super::action::{Action, Group};
use super::shell::{Shell, Work};
use super::text::Viewport;
use super::view::layout::{self, Layout};
use crate::message::{Arg, Error, Result};
use crate::plan::queue::{Entry, Item};
use crate::prose::Offset;
use crate::store::Store;
use crate::story::{BookPath, ChapterId, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Queue,
    Page,
    Gates,
    Deltas,
    Cursor,
}

impl Pane {
    /// In the order that Tab visits them.
    pub const ALL: [Self; 5] = [Self::Queue, Self::Page, Self::Gates, Self::Deltas, Self::Cursor];
}

/// What the large pane shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Subject,
    Live,
    HeatMap,
}

pub struct Desk {
    pub store: Store,
    pub overview: Option<Overview>,
    /// Why the book does not open just now.
    pub trouble: Option<Error>,
    pub subject: Option<Subject>,
    pub detail: Detail,
    pub view: View,
    pub focus: Pane,
    /// The selected rows of the cursor, the queue, the gates and the deltas.
    pub chapter: usize,
    pub queued: usize,
    pub gate: usize,
    pub delta: usize,
    pub marked: HashSet<Item>,
    pub viewport: Viewport,
    pub diff: Option<DiffView>,
    pub manner: Manner,
    pub dropped: BTreeSet<usize>,
    pub editor: Option<Editor>,
    pub focus_mode: bool,
    pub live: Live,
    pub today: Today,
    /// The list that the author came to the large pane from.
    list: Pane,
    /// The span last jumped to.
    jumped: Option<Offset>,
    /// The last query's number, and that of the last one that changed what is shown.
    serial: u64,
    awaited: u64,
    /// The last query was about a run's text, and not about a file.
    judging_stream: bool,
    /// The file to be editing when the book next opens.
    resume: Option<(BookPath, Offset)>,
}

impl Desk {
    /// A book with a mistake in its settings opens, so that it can be mended here. One of a newer
    /// format does not.
    pub fn store_at(root: &Path) -> Result<Store> {
        let store = Store::open(root)?;
        match store.settings() {
            Err(error) if error.message.key == "error.newer_format" => Err(error),
            _ => Ok(store),
        }
    }

    pub fn open(store: Store, shell: &mut Shell) -> Self {
        let mut place = Place::load(&store);
        place.today.add(0);
        shell.order(Work::Follow(Some(store.clone())));
        Self {
            store,
            overview: None,
            trouble: None,
            subject: place.subject,
            detail: Detail::default(),
            view: place.view,
            focus: place.focus.unwrap_or(Pane::Queue),
            chapter: 0,
            queued: 0,
            gate: 0,
            delta: 0,
            marked: HashSet::new(),
            viewport: Viewport { top: place.top },
            diff: None,
            manner: Manner::default(),
            dropped: BTreeSet::new(),
            editor: None,
            focus_mode: place.focus_mode,
            live: Live::default(),
            today: place.today,
            list: Pane::Queue,
            jumped: None,
            serial: 0,
            awaited: 1,
            judging_stream: false,
            resume: place.editing,
        }
    }

    pub fn layout(&self, shell: &Shell) -> Layout {
        layout::desk(self, shell.area)
    }

    /// Asks about the file again once the run's text is no longer what is shown.
    pub fn settle(&mut self, shell: &mut Shell) {
        if self.judging_stream && (self.view != View::Live || self.live.draft_so_far().is_none()) {
            self.query(shell);
        }
    }

    /// The detail on screen is not yet that of the selection.
    pub fn is_loading(&self) -> bool {
        self.detail.serial < self.awaited
    }

    pub fn is_in_list(&self) -> bool {
        self.overview.is_some() && matches!(self.focus, Pane::Cursor | Pane::Queue)
    }

    /// Asks for the subject's detail without making input wait for it.
    fn requery(&mut self, shell: &mut Shell) {
        let Some(subject) = self.subject.clone() else { return };
        self.serial += 1;
        let typed = self
            .editor
            .as_ref()
            .and_then(|editor| Some((editor.file()?.clone(), editor.buffer.text().to_owned(), editor.buffer.version)));
        let streamed = self.live.draft_so_far().filter(|_| self.view == View::Live).map(str::to_owned);
        self.judging_stream = streamed.is_some();
        shell.order(Work::Query(Query {
            serial: self.serial,
            subject,
            dropped: self.dropped.clone(),
            typed,
            streamed,
        }));
    }

    fn query(&mut self, shell: &mut Shell) {
        self.requery(shell);
        self.awaited = self.serial;
    }

    /// Reads the book again after the author has changed it.
    fn refresh(&mut self, shell: &mut Shell) {
        shell.order(Work::Reload);
        self.query(shell);
    }

    /// Changes the subject and leaves the large pane's view alone.
    fn look_at(&mut self, shell: &mut Shell, subject: Subject) {
        if self.subject.as_ref() != Some(&subject) {
            self.subject = Some(subject);
            (self.viewport, self.gate, self.jumped) = (Viewport::default(), 0, None);
            self.dropped.clear();
            self.diff = None;
            self.query(shell);
        }
        self.select_subject();
    }

    fn show(&mut self, shell: &mut Shell, subject: Subject) {
        self.view = View::Subject;
        self.look_at(shell, subject);
    }

    pub fn chapter_id(&self) -> Option<ChapterId> {
        match self.subject.as_ref()? {
            Subject::Chapter(id) | Subject::Card(id) => Some(*id),
            Subject::Revision(id) => self
                .entry(|item| item == Item::Proposal(*id))
                .and_then(|entry| entry.chapter)
                .or(self.detail.revision.as_ref()?.chapter()),
            Subject::File(path) => path.chapter().map(|(_, id)| id),
            Subject::Versions(versions) => versions.change.path.prose(),
        }
    }

    fn entry(&self, wanted: impl Fn(Item) -> bool) -> Option<&Entry> {
        self.overview.as_ref()?.queue.iter().find(|entry| wanted(entry.item))
    }

    /// The queue's item for the subject.
    pub fn item(&self) -> Option<Item> {
        let subject = self.subject.as_ref()?;
        let is_its = |item: Item| {
            subject_of(item) == *subject
                || matches!((item, subject), (Item::Card(card), Subject::Chapter(id)) if card == *id)
        };
        self.entry(is_its).map(|entry| entry.item)
    }

    /// Moves the lists' selections to the subject.
    fn select_subject(&mut self) {
        let (Some(overview), item) = (&self.overview, self.item()) else { return };
        let last = |count: usize| count.saturating_sub(1);
        self.chapter = self
            .chapter_id()
            .and_then(|id| overview.position(id))
            .unwrap_or(self.chapter.min(last(overview.chapters.len())));
        self.queued = overview
            .queue
            .iter()
            .position(|entry| Some(entry.item) == item)
            .unwrap_or(self.queued.min(last(overview.queue.len())));
    }

    pub fn show_overview(&mut self, shell: &mut Shell, overview: Result<Overview>) {
        let (first, reviewing) =
            (self.serial == 0, self.item().is_some() && self.list == Pane::Queue && self.view == View::Subject);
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

    fn begin(&mut self, shell: &mut Shell) {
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
            self.edit_file(shell, path, caret, String::new());
        }
    }

    /// The item under review has left the queue, so the one that took its place is next.
    fn move_on(&mut self, shell: &mut Shell) {
        match self.overview.as_ref().and_then(|overview| overview.queue.get(self.queued)).map(|entry| entry.item) {
            Some(item) => self.show(shell, subject_of(item)),
            None => self.chapter_id().into_iter().for_each(|id| self.show(shell, Subject::Chapter(id))),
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
        self.gate = self.gate.min(self.gate_rows().len().saturating_sub(1));
        self.select_subject();
        self.sync_editor(shell);
    }

    /// Lays things out again for a new size or look.
    pub fn fit(&mut self, shell: &mut Shell) {
        let area = self.layout(shell).text;
        self.diff.iter_mut().for_each(|diff| diff.lay_out(area, self.manner));
        self.editor.iter_mut().for_each(|editor| editor.reveal(area));
        self.live.keep_up(area);
    }

    /// An open proposal's hunks are on screen.
    pub fn is_choosing_hunks(&self) -> bool {
        self.view == View::Subject
            && self.diff.is_some()
            && self.detail.revision.as_ref().is_some_and(|revision| revision.status == Status::Open)
    }

    pub fn applies(&self, action: Action) -> bool {
        if let Some(editor) = &self.editor {
            return self.applies_while_editing(editor, action);
        }
        let (showing, cursor) = (self.view == View::Subject, self.overview.as_ref().map(|overview| &overview.cursor));
        let chapter = self.overview.as_ref().zip(self.chapter_id()).and_then(|(overview, id)| overview.chapter(id));
        let in_hunk = self.is_choosing_hunks()
            && self.focus == Pane::Page
            && self.diff.as_ref().is_some_and(|diff| !diff.comparison.wordings.is_empty());
        match action {
            Action::GoToNext => cursor.is_some_and(|cursor| !cursor.action.is_agents() && !self.is_at_next()),
            _ if action.group() == Group::Review => self.may_review(action),
            Action::ToggleHunk | Action::EditHunk => in_hunk,
            _ if action.group() == Group::Diff => showing && self.diff.is_some(),
            Action::Edit | Action::EditOutside => {
                showing && self.detail.path.is_some() && self.detail.revision.is_none() && self.diff.is_none()
            }
            Action::Copy => showing && self.detail.text.is_some(),
            Action::Propose => chapter.is_some_and(|chapter| chapter.metrics.is_some()),
            Action::Versions => showing && self.detail.path.is_some(),
            Action::Run | Action::RunWith => cursor.is_some() && !self.live.running,
            Action::Stop => self.live.running,
            Action::WatchRun => self.view != View::Live && !self.live.transcript.text.is_empty(),
            Action::NextFinding => showing && self.diff.is_none() && !self.finding_spans().is_empty(),
            Action::ShowCard => chapter.is_some_and(|chapter| chapter.metrics.is_some()),
            Action::Attempts => !self.detail.attempts.is_empty(),
            Action::Briefing => chapter.is_some(),
            Action::WriteNext | Action::HeatMap => cursor.is_some(),
            Action::NewFile | Action::Log | Action::Doctor => true,
            Action::Confirm | Action::Back | Action::NextPane | Action::PreviousPane | Action::Left | Action::Right => {
                true
            }
            _ => action.step(0, 0, 0).is_some(),
        }
    }

    pub fn act(&mut self, shell: &mut Shell, action: Action) {
        match action {
            Action::Run => self.start_run(shell, None, None),
            Action::RunWith => self.ask_run(shell),
            Action::Stop => self.stop_run(shell),
            _ if self.editor.is_some() => self.act_in_editor(shell, action),
            Action::GoToNext => self.go_to_next(shell),
            _ if action.group() == Group::Review => self.review(shell, action),
            Action::Edit | Action::EditHunk | Action::EditOutside | Action::WriteNext | Action::NewFile => {
                self.start_editing(shell, action)
            }
            Action::Versions | Action::Attempts | Action::Briefing | Action::Log | Action::Doctor | Action::Propose => {
                self.consult(shell, action)
            }
            _ => self.browse(shell, action),
        }
    }
}

fn subject_of(item: Item) -> Subject {
    match item {
        Item::Draft(id) | Item::Blocked(id) | Item::Stale(id) | Item::Debt(id) => Subject::Chapter(id),
        Item::Card(id) => Subject::Card(id),
        Item::Proposal(id) => Subject::Revision(id),
    }
}
