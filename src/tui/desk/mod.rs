//! The screen for one open book: five panes around whatever is selected.

mod assist;
mod browse;
mod claims;
mod detail;
mod dialogs;
pub mod diff;
mod dispatch;
mod editing;
mod editor;
mod findings;
mod history;
mod jobs;
mod live;
mod outward;
mod overview;
mod place;
mod pointer;
mod prose;
mod reshape;
mod review;
mod saving;
mod search;
mod selection;
mod sheet;
mod story;
mod takes;

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

pub use detail::{Detail, Query, Subject};
use diff::{DiffView, Manner};
pub use editor::Editor;
pub use findings::GateRow;
use live::Live;
pub use overview::{Chapter, Overview, Stage, Survey};
use place::{Place, Today};
pub use sheet::place;
use sheet::{Seek, Spot};

use super::shell::{Shell, Work};
use super::text::Viewport;
use super::view::layout::{self, Layout};
use crate::message::Error;
use crate::ops::sheet::Topic;
use crate::plan::debt::Among;
use crate::plan::queue::Item;
use crate::prose::{Offset, Span};
use crate::store::{Lane, Store};
use crate::story::{BookPath, Status};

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
    /// The job of each lane, and the lane that is being watched.
    pub lives: [Live; Lane::ALL.len()],
    lane: Lane,
    pub spot: Spot,
    /// What a row of a sheet led to in the text.
    pub sought: Option<Span>,
    seek: Option<Seek>,
    /// Where Esc goes back to.
    trail: Vec<(Subject, Spot, Pane)>,
    last_search: String,
    /// The chapter that is being read aloud.
    reading: Option<outward::Listening>,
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
            lives: Default::default(),
            lane: Lane::Run,
            spot: Spot::default(),
            sought: None,
            seek: None,
            trail: Vec::new(),
            last_search: String::new(),
            reading: None,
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

    pub fn is_in_list(&self) -> bool {
        self.overview.is_some() && matches!(self.focus, Pane::Cursor | Pane::Queue)
    }

    /// Lays things out again for a new size or look.
    pub fn fit(&mut self, shell: &mut Shell) {
        let area = self.layout(shell).text;
        if let Some(diff) = &mut self.diff {
            diff.lay_out(area, self.manner);
        }
        if let Some(editor) = &mut self.editor {
            editor.reveal(area);
        }
        self.lives.iter_mut().for_each(|live| live.keep_up(area));
        self.reveal_row(shell);
    }

    /// An open proposal's hunks are on screen.
    pub fn is_choosing_hunks(&self) -> bool {
        self.view == View::Subject
            && self.diff.is_some()
            && self.detail.revision.as_ref().is_some_and(|revision| revision.status == Status::Open)
    }
}

fn subject_of(item: &Item) -> Subject {
    match *item {
        Item::Pending(ref path) | Item::Malformed(ref path) => Subject::File(path.clone()),
        Item::Decision(id) => Subject::Sheet(Topic::Decision(id)),
        Item::Changed(id) => Subject::Sheet(Topic::Changes(Some(id))),
        Item::Ledgers => Subject::Sheet(Topic::Upkeep),
        Item::Backfill => Subject::Sheet(Topic::Concerns(Among::Backfill)),
        Item::Draft(id) | Item::Blocked(id) | Item::Stale(id) | Item::Debt(id) => Subject::Chapter(id),
        Item::Card(id) => Subject::Card(id),
        Item::Proposal(id) => Subject::Revision(id),
    }
}
