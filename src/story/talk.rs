//! The author's conversation about the book. Each question and its reply is a revision.

use serde::{Deserialize, Serialize};

use super::{BookPath, RevisionId};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Talk {
    pub turns: Vec<RevisionId>,
    /// The turn that the present conversation began with. The model is told of none before it.
    pub since: Option<RevisionId>,
}

impl Talk {
    pub fn path() -> BookPath {
        BookPath::review_file("talk")
    }
}
