//! The reviewer's reading of one chapter.

use serde::{Deserialize, Serialize};

use super::{Book, BookPath, ChapterId};
use crate::message::Message;
use crate::prose::{Mark, Quotable, TextHash};

crate::named_enum! {
    pub enum Lens {
        Continuity = "continuity",
        World = "world",
        Causality = "causality",
        Card = "card",
    }
}

impl Lens {
    pub fn name(self) -> Message {
        Message::named("lens", self.id())
    }
}

/// The words of the book that a passage is said to contradict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    pub path: BookPath,
    pub quote: String,
    /// The ledger entry that they tell, if they are not the file's own words.
    pub claim: Option<Mark>,
}

impl Ground {
    /// Whether the book still says so as chapter `id` begins.
    pub fn stands(&self, book: &dyn Book, id: ChapterId) -> bool {
        let is_in = |text: String| Quotable::new(&text).find(&self.quote).is_some();
        match self.claim {
            Some(mark) => book.memory().says_before(mark, id),
            None => book.read(&book.current_path(&self.path)).ok().flatten().is_some_and(is_in),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub lens: Lens,
    /// From the chapter.
    pub quote: String,
    pub problem: String,
    /// The reviewer, asked again about the two quotations alone, held that both can't be true.
    #[serde(default)]
    pub contradicts: bool,
    pub against: Option<Ground>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The text that was read.
    pub text: TextHash,
    /// How many points were dropped because their quotation is not in it.
    #[serde(default)]
    pub dropped: usize,
    #[serde(default, rename = "point", skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Point>,
}

impl Reading {
    pub const FOLDER: &str = "review/readings";

    pub fn path(id: ChapterId) -> BookPath {
        BookPath::review("readings", &id.stem())
    }
}
