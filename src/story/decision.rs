//! A question that only the author can answer.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BookPath, Channel, ChapterId};
use crate::failed;
use crate::message::{Arg, Error};
use crate::prose::{Mark, TextHash, narrow};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DecisionId(u32);

impl DecisionId {
    pub const FOLDER: &str = "review/decisions";

    pub fn after(last: Option<Self>) -> Self {
        Self(last.map_or(1, |last| last.0.saturating_add(1)))
    }

    pub fn path(self) -> BookPath {
        BookPath::review("decisions", &self.to_string())
    }
}

impl fmt::Display for DecisionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "D{}", self.0)
    }
}

impl FromStr for DecisionId {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let text: String = typed.trim().chars().map(narrow).collect();
        let number = text.trim_prefix(['D', 'd']).parse();
        number.map(Self).map_err(|_| failed!("error.no_decision", id = typed))
    }
}

impl From<DecisionId> for Arg {
    fn from(id: DecisionId) -> Self {
        Self::Text(id.to_string())
    }
}

crate::serde_as_text!(DecisionId, "an id such as D3");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub text: String,
    /// What would follow from it.
    pub then: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    pub channel: Channel,
    pub at: Timestamp,
    /// How the things in `revisit_if` stood.
    #[serde(default)]
    pub given: Mark,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub question: String,
    /// The chapter that waits for the answer. It and later ones are told of it.
    pub chapter: ChapterId,
    /// The one option that is recommended, counted from 1.
    pub recommended: usize,
    /// Cards, entries or facts. If one changes, the question is open again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revisit_if: Vec<String>,
    /// The chapter's card, if that was planned as if the recommendation were taken.
    pub card: Option<TextHash>,
    pub answer: Option<Answer>,
    #[serde(rename = "option")]
    pub options: Vec<Choice>,
}
