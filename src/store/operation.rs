//! What a commit did, as typed trailers. The log is the audit trail.

use std::fmt;

use git2::Oid;

use crate::message::{Arg, Message};
use crate::plan::Actor;
use crate::story::{ChapterId, Moves, RevisionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CommitId(pub(super) Oid);

impl CommitId {
    pub fn short(self) -> String {
        self.0.to_string().chars().take(8).collect()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<CommitId> for Arg {
    fn from(id: CommitId) -> Self {
        Self::Text(id.short())
    }
}

crate::named_enum! {
    pub enum Act {
        Create = "create",
        Import = "import",
        /// Files as the author left them, committed before an operation replaces or relies on them.
        Capture = "capture",
        /// Text saved from loss as a revision.
        Rescue = "rescue",
        /// A write that the store turned down.
        Refuse = "refuse",
        Plan = "plan",
        Draft = "draft",
        Repair = "repair",
        /// Tokens paid for a reply that changed nothing.
        Spend = "spend",
        Extract = "extract",
        Review = "review",
        Advise = "advise",
        /// A reply to the author's question.
        Reply = "reply",
        Restamp = "restamp",
        Recap = "recap",
        /// A pending entry for lore that a card needs.
        Supply = "supply",
        Ask = "ask",
        Propose = "propose",
        Approve = "approve",
        Accept = "accept",
        Reject = "reject",
        SendBack = "send_back",
        Steer = "steer",
        /// A reply made into a note or a card.
        File = "file",
        Unlock = "unlock",
        Retry = "retry",
        Keep = "keep",
        Apply = "apply",
        Discard = "discard",
        Amend = "amend",
        Restore = "restore",
        Record = "record",
        Strike = "strike",
        Canon = "canon",
        Answer = "answer",
        Settle = "settle",
        Skip = "skip",
        Waive = "waive",
        /// A change to the checks' settings.
        Tune = "tune",
        Insert = "insert",
        Split = "split",
        Merge = "merge",
        Move = "move",
        Delete = "delete",
        /// Chapters or lore brought into a book that has begun.
        Append = "append",
        Publish = "publish",
        Edit = "edit",
        Undo = "undo",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Operation {
    pub act: Act,
    pub chapters: Vec<ChapterId>,
    pub revisions: Vec<RevisionId>,
    pub undoes: Option<CommitId>,
    pub moves: Moves,
    /// A path, or a few words on one line.
    pub detail: String,
}

pub(super) const ACTOR: &str = "Inkgate-Actor";
pub(super) const CHANNEL: &str = "Inkgate-Channel";
const ACTION: &str = "Inkgate-Action";
const CHAPTER: &str = "Inkgate-Chapter";
const REVISION: &str = "Inkgate-Revision";
const UNDOES: &str = "Inkgate-Undoes";
const MOVED: &str = "Inkgate-Moved";
const DETAIL: &str = "Inkgate-Detail";

impl Operation {
    pub fn new(act: Act, chapters: impl IntoIterator<Item = ChapterId>) -> Self {
        Self {
            act,
            chapters: chapters.into_iter().collect(),
            revisions: Vec::new(),
            undoes: None,
            moves: Moves::default(),
            detail: String::new(),
        }
    }

    pub fn of(mut self, revision: RevisionId) -> Self {
        self.revisions.push(revision);
        self
    }

    pub fn detail(self, detail: &str) -> Self {
        Self { detail: crate::prose::excerpt(&detail.replace(char::is_control, " "), 100), ..self }
    }

    /// "accept 3 4", "apply P7".
    fn objects(&self) -> Vec<String> {
        let mut objects: Vec<String> = self.revisions.iter().map(ToString::to_string).collect();
        if objects.is_empty() || self.act == Act::Repair {
            objects = self.chapters.iter().map(ToString::to_string).collect();
        }
        objects.extend((!self.detail.is_empty()).then(|| self.detail.clone()));
        objects
    }

    pub fn describe(&self) -> Message {
        crate::msg!("operation", act = Message::named("act", self.act.id()), objects = self.objects().join(" "))
    }

    pub(super) fn message(&self, actor: Actor<'_>) -> String {
        let mut trailers = vec![(ACTION, self.act.id().to_owned()), (ACTOR, actor.id().to_owned())];
        trailers.extend(actor.channel().map(|channel| (CHANNEL, channel.id().to_owned())));
        trailers.extend(self.chapters.iter().map(|id| (CHAPTER, id.to_string())));
        trailers.extend(self.revisions.iter().map(|id| (REVISION, id.to_string())));
        trailers.extend(self.undoes.map(|id| (UNDOES, id.to_string())));
        trailers.extend((!self.moves.is_empty()).then(|| (MOVED, self.moves.to_string())));
        trailers.extend((!self.detail.is_empty()).then(|| (DETAIL, self.detail.clone())));
        let trailers: Vec<_> = trailers.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
        format!("{}\n\n{}", format!("{} {}", self.act.id(), self.objects().join(" ")).trim(), trailers.concat())
    }

    pub(super) fn parse(trailers: &[(&str, &str)]) -> Option<Self> {
        let all =
            |wanted: &'static str| trailers.iter().filter(move |(key, _)| *key == wanted).map(|(_, value)| *value);
        Some(Self {
            act: Act::from_id(all(ACTION).next()?)?,
            chapters: all(CHAPTER).filter_map(|id| id.parse().ok()).collect(),
            revisions: all(REVISION).filter_map(|id| id.parse().ok()).collect(),
            undoes: all(UNDOES).find_map(|id| id.parse().ok()).map(CommitId),
            moves: all(MOVED).next().map(Moves::parse).unwrap_or_default(),
            detail: all(DETAIL).next().unwrap_or_default().to_owned(),
        })
    }
}
