//! Which chapters took which new numbers, so that records, history and undo can follow them.

use std::collections::BTreeMap;
use std::fmt;

use super::{BookPath, ChapterId};

/// The folders in which a file belongs to the chapter that its name gives.
pub const NUMBERED_FOLDERS: [&str; 12] = [
    "chapters",
    "drafts",
    "cards",
    BookPath::LEDGERS,
    BookPath::ASIDES,
    "review/approvals",
    "review/exemptions",
    "review/origins",
    "review/changes",
    "review/work",
    "review/readings",
    "review/published",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Moves(BTreeMap<ChapterId, ChapterId>);

impl Moves {
    pub fn new(pairs: impl IntoIterator<Item = (ChapterId, ChapterId)>) -> Self {
        Self(pairs.into_iter().filter(|(old, new)| old != new).collect())
    }

    pub fn parse(text: &str) -> Self {
        let pair =
            |pair: &str| pair.split_once('>').and_then(|(old, new)| Some((old.parse().ok()?, new.parse().ok()?)));
        Self::new(text.split(' ').filter_map(pair))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    #[must_use]
    pub fn reversed(&self) -> Self {
        Self::new(self.0.iter().map(|(old, new)| (*new, *old)))
    }

    pub fn of(&self, id: ChapterId) -> ChapterId {
        self.0.get(&id).copied().unwrap_or(id)
    }

    /// Any words after the number in the file's name stay.
    pub fn path(&self, path: &BookPath) -> BookPath {
        let moved = || {
            let rest = path.name().trim_start_matches(|c: char| crate::prose::narrow(c).is_ascii_alphanumeric());
            format!("{}/{}{rest}", path.folder(), self.0.get(&path.numbered_for()?)?.stem()).parse().ok()
        };
        moved().unwrap_or_else(|| path.clone())
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|(old, new)| format!("{old}>{new}")).collect::<Vec<_>>().join(" "))
    }
}
