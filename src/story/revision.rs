//! Text that is not in the book: proposals, attempts, rejected drafts, cut replies, lost races.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BookPath, ChapterId, Delta};
use crate::failed;
use crate::message::{Arg, Error, Message};
use crate::prose::diff::{self, Hunk};
use crate::prose::{Mark, TextHash, narrow};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RevisionId(u32);

impl RevisionId {
    /// Revisions that wait for the author. They are kept apart so the queue never reads the rest.
    pub const OPEN: &str = "review/proposals";
    pub const CLOSED: &str = "review/revisions";

    pub fn after(last: Option<Self>) -> Self {
        Self(last.map_or(1, |last| last.0.saturating_add(1)))
    }

    pub fn path(self, status: Status) -> BookPath {
        BookPath::review(if status == Status::Open { "proposals" } else { "revisions" }, &self.to_string())
    }
}

impl fmt::Display for RevisionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "P{}", self.0)
    }
}

impl FromStr for RevisionId {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let text: String = typed.trim().chars().map(narrow).collect();
        text.strip_prefix(['P', 'p'])
            .unwrap_or(&text)
            .parse()
            .map(Self)
            .map_err(|_| failed!("error.no_revision", id = typed))
    }
}

impl From<RevisionId> for Arg {
    fn from(id: RevisionId) -> Self {
        Self::Text(id.to_string())
    }
}

crate::serde_as_text!(RevisionId, "an id such as P7");

crate::named_enum! {
    pub enum Source {
        Proposed = "proposed",
        Outliner = "outliner",
        Writer = "writer",
        Keeper = "keeper",
        /// The premise, recaps and cast of an imported book.
        Digest = "digest",
        /// The setting, cast and outline of a new one.
        Development = "development",
        Repair = "repair",
        Polish = "polish",
        Proofread = "proofread",
        Revise = "revise",
        /// More text for a place in a chapter.
        Continuation = "continuation",
        /// A reply in the author's conversation about the book.
        Answer = "answer",
        Reviewer = "reviewer",
        /// A draft of a batch, which waits for the chapters before it.
        Ahead = "ahead",
        /// An earlier version that came with an imported book.
        Imported = "imported",
        Renaming = "renaming",
        /// A chapter that was deleted, or what was left over when two were merged.
        Removed = "removed",
        Rejected = "rejected",
        Interrupted = "interrupted",
        /// Another program's save, which ours would have overwritten.
        Displaced = "displaced",
        /// Typing that could not be saved to its file.
        Unsaved = "unsaved",
    }
}

impl Source {
    pub fn name(self) -> Message {
        Message::named("source", self.id())
    }
}

crate::named_enum! {
    pub enum Status {
        Open = "open",
        Applied = "applied",
        Discarded = "discarded",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: BookPath,
    /// What the file held. Empty if there was no file.
    #[serde(default)]
    pub base: String,
    pub text: String,
}

/// What a draft was written from, so that a run can take it up again while that stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Briefed {
    pub card: Option<TextHash>,
    /// The chapter before, which is absent if that was not written yet.
    pub previous: Option<TextHash>,
    pub ahead: bool,
    pub epoch: u32,
    pub claims: Vec<Mark>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub origin: Source,
    pub status: Status,
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// A model's reply, when the changes do not hold all of it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reply: String,
    /// Shared by the takes of one request, of which one at most is applied.
    pub takes: Option<Mark>,
    pub briefed: Option<Briefed>,
    #[serde(rename = "change")]
    pub changes: Vec<Change>,
    #[serde(default, rename = "delta", skip_serializing_if = "Vec::is_empty")]
    pub deltas: Vec<Delta>,
}

impl Revision {
    pub fn new(origin: Source, status: Status, change: Change) -> Self {
        Self::of_all(origin, status, vec![change])
    }

    pub fn of_all(origin: Source, status: Status, changes: Vec<Change>) -> Self {
        Self {
            origin,
            status,
            at: super::record::now(),
            note: String::new(),
            reply: String::new(),
            takes: None,
            briefed: None,
            changes,
            deltas: Vec::new(),
        }
    }

    pub fn path(&self) -> Option<&BookPath> {
        self.changes.first().map(|change| &change.path)
    }

    pub fn chapter(&self) -> Option<ChapterId> {
        self.path()?.chapter().map(|(_, id)| id)
    }

    /// The hunks of each change. The author numbers them straight through.
    pub fn hunks(&self) -> Vec<Vec<Hunk>> {
        self.changes.iter().map(|change| diff::hunks(&change.base, &change.text)).collect()
    }

    /// The changes with only the hunks whose index, from 0, is kept.
    pub fn select(&self, keep: impl Fn(usize) -> bool) -> Vec<Change> {
        let mut indexes = 0..;
        let narrowed = self.changes.iter().zip(self.hunks()).map(|(change, hunks)| {
            let kept: Vec<_> =
                hunks.iter().zip(&mut indexes).filter(|(_, index)| keep(*index)).map(|(hunk, _)| hunk).collect();
            let text = if kept.len() == hunks.len() { change.text.clone() } else { diff::apply(&change.base, kept) };
            Change { text, ..change.clone() }
        });
        narrowed.collect()
    }
}
