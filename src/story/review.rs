//! The records under `review/`: what the author decided.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BookPath, Channel, ChapterId};
use crate::prose::{Mark, TextHash};

/// One wording of a card may be drafted from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Approval {
    pub card: TextHash,
    /// False when a run approved it under a grant.
    pub by_person: bool,
    pub channel: Channel,
    pub at: Timestamp,
}

impl Approval {
    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("approvals", &id.stem())
    }
}

/// A finding's rule and normalised evidence, which survive edits around it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FindingId {
    pub rule: String,
    pub evidence: String,
}

impl FindingId {
    pub fn new(rule: &str, evidence: &str) -> Self {
        let words = evidence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self { rule: rule.to_owned(), evidence: words.collect::<Vec<_>>().join(" ").to_lowercase() }
    }
}

/// How far an exemption reaches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "scope", rename_all = "snake_case")]
pub enum Scope {
    /// One exact text, and the action that its findings held up.
    Unlock { text: TextHash, blocked_action: String },
    /// These debts, for as long as their evidence stays the same. It lets nothing past a gate, and
    /// a warning that was settled is owed again if it becomes a block.
    Settle { hard: bool },
    /// These warnings are intended, for as long as their evidence stays the same.
    Waive,
}

/// The author's word that these findings may stand.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exemption {
    #[serde(flatten)]
    pub scope: Scope,
    pub book: String,
    pub chapter: ChapterId,
    pub person: String,
    pub reason: String,
    pub channel: Channel,
    pub at: Timestamp,
    pub findings: Vec<FindingId>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exemptions {
    #[serde(default, rename = "exemption")]
    pub all: Vec<Exemption>,
}

impl Exemptions {
    pub const FOLDER: &str = "review/exemptions";

    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("exemptions", &id.stem())
    }
}

crate::named_enum! {
    pub enum Origin {
        Author = "author",
        Model = "model",
    }
}

/// Written when a draft is accepted. A chapter without one is the author's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Provenance {
    pub origin: Origin,
    /// The text as accepted.
    pub text: TextHash,
}

impl Provenance {
    pub const FOLDER: &str = "review/origins";

    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("origins", &id.stem())
    }
}

/// Something that a chapter's ledger used to say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub id: Mark,
    pub slot: Mark,
    /// The people or things that it is about.
    pub subjects: Vec<String>,
    pub topic: String,
    /// Absent if the author overwrote it by hand.
    pub was: Option<String>,
    pub now: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shifts {
    /// Those that the author has seen to.
    pub settled: Vec<Mark>,
    #[serde(rename = "change", skip_serializing_if = "Vec::is_empty")]
    pub open: Vec<Shift>,
}

impl Shifts {
    pub const FOLDER: &str = "review/changes";

    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("changes", &id.stem())
    }
}

crate::named_enum! {
    pub enum Stage {
        Topic = "topic",
        Setting = "setting",
        Character = "character",
        Outline = "outline",
        Volume = "volume",
        Chapter = "chapter",
        Writing = "writing",
        Revision = "revision",
        Done = "done",
    }
}

/// The author's word that the book does without a stage.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Skip {
    pub stage: Stage,
    pub reason: String,
    pub person: String,
    pub channel: Channel,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Skips {
    #[serde(default, rename = "skip")]
    pub all: Vec<Skip>,
}

/// Where the book came from. Findings up to `last` are history.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Import {
    pub source: String,
    pub encoding: String,
    pub last: ChapterId,
}

/// Readers have this chapter.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Publication {
    /// The text that they were given.
    pub text: TextHash,
    pub at: Timestamp,
}

impl Publication {
    pub const FOLDER: &str = "review/published";

    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("published", &id.stem())
    }
}
