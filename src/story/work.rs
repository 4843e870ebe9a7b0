//! What agents have done and spent for each chapter.

use serde::{Deserialize, Serialize};

use super::{BookPath, Call, ChapterId, RevisionId};
use crate::message::Message;
use crate::prose::{Mark, TextHash};

crate::named_enum! {
    pub enum Strategy {
        /// Deletes what is plainly not the chapter.
        Tidy = "tidy",
        /// Splits or joins paragraphs, and changes no word.
        Reflow = "reflow",
        Spans = "spans",
        Scene = "scene",
        Rewrite = "rewrite",
        /// Span edits on the reviewer's diagnosis, by the fallback model if there is one.
        Helped = "helped",
    }
}

impl Strategy {
    /// Whether it needs no model, and so uses no budget.
    pub fn is_free(self) -> bool {
        matches!(self, Self::Tidy | Self::Reflow)
    }

    pub fn name(self) -> Message {
        Message::named("strategy", self.id())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attempt {
    pub epoch: u32,
    /// The meaning of the card that it worked from.
    pub card: TextHash,
    pub strategy: Strategy,
    pub kept: bool,
    pub score_before: f64,
    pub score_after: f64,
    pub revision: RevisionId,
}

impl Attempt {
    pub fn message(&self) -> Message {
        let (before, after) = (format!("{:.0}", self.score_before), format!("{:.0}", self.score_after));
        crate::msg!("attempt.line", strategy = self.strategy.name(), before = before, after = after)
    }
}

/// What the reviewer made of an epoch that ended with the draft still blocked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Advice {
    pub epoch: u32,
    pub card: TextHash,
    /// Empty if the reviewer gave no usable reply.
    pub diagnosis: String,
    /// A way that has not been tried.
    pub strategy: String,
    pub card_change: String,
    /// It opened the next epoch.
    pub reopened: bool,
}

/// A draft's length as it first came, before any repair.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FirstDraft {
    pub length: u32,
    pub target: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The card and the draft as an agent left them. Any other text is the author's.
    pub card: Option<TextHash>,
    pub draft: Option<TextHash>,
    /// The ending that the draft was written to follow.
    pub follows: Option<TextHash>,
    /// The ledger entries that the draft was briefed with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<Mark>,
    /// The draft was briefed from the cards before it, whose chapters were not written yet.
    pub ahead: bool,
    /// The outliner has been asked to fill out a thin card, which it is only once.
    pub expanded: bool,
    /// The texts for which the keeper gave no usable ledger, and the reviewer no usable review.
    pub unextracted: Option<TextHash>,
    pub unreviewed: Option<TextHash>,
    /// A draft before this one was rejected.
    pub orphaned: bool,
    /// What the author said on sending the card back, until the outliner has answered it.
    pub card_note: Option<String>,
    /// What the author said on sending drafts back, and the last of those drafts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub draft_notes: Vec<String>,
    pub sent_back: Option<RevisionId>,
    /// Attempts count against the budget of their own epoch only.
    pub epoch: u32,
    pub first_draft: Option<FirstDraft>,
    #[serde(rename = "attempt", skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<Advice>,
    #[serde(rename = "call", skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
}

impl Work {
    pub const FOLDER: &str = "review/work";

    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("work", &id.stem())
    }

    pub fn open_epoch(&mut self) {
        self.epoch = self.epoch.saturating_add(1);
    }
}
