use std::fmt;
use std::str::FromStr;

use super::{ChapterId, Folder};
use crate::failed;
use crate::message::{Arg, Error};

/// A path that stays inside the book and out of its git directory.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BookPath(String);

pub fn is_text_file(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| ["md", "txt", "markdown"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

impl BookPath {
    pub const LEDGERS: &str = "ledger";
    pub const ASIDES: &str = "notes/chapters";

    pub fn settings() -> Self {
        Self("book.toml".into())
    }

    pub fn premise() -> Self {
        Self("premise.md".into())
    }

    pub fn outline() -> Self {
        Self("outline.md".into())
    }

    pub fn style() -> Self {
        Self("style.md".into())
    }

    pub fn front() -> Self {
        Self("front.md".into())
    }

    pub fn back_matter() -> Self {
        Self("notes/back-matter.md".into())
    }

    pub fn lessons() -> Self {
        Self("notes/lessons.md".into())
    }

    pub fn steering() -> Self {
        Self("notes/steering.md".into())
    }

    pub fn skips() -> Self {
        Self::review_file("stages")
    }

    pub fn import_record() -> Self {
        Self::review_file("import")
    }

    /// Where a new file for this chapter goes.
    pub fn numbered(folder: Folder, id: ChapterId) -> Self {
        Self(format!("{}/{}.md", folder.id(), id.stem()))
    }

    /// The author's note to a chapter, and any site's text that came with it.
    pub fn asides(id: ChapterId) -> Self {
        Self(format!("{}/{}.md", Self::ASIDES, id.stem()))
    }

    /// The chapter that this file belongs to, whatever kind of file it is.
    pub fn numbered_for(&self) -> Option<ChapterId> {
        ChapterId::from_stem(self.stem())
            .filter(|_| super::NUMBERED_FOLDERS.contains(&self.folder()) && (self.is_text() || self.is_toml()))
    }

    pub fn of_ledger(id: ChapterId) -> Self {
        Self(format!("{}/{}.toml", Self::LEDGERS, id.stem()))
    }

    /// The chapter whose ledger this is.
    pub fn ledger(&self) -> Option<ChapterId> {
        ChapterId::from_stem(self.stem()).filter(|_| self.folder() == Self::LEDGERS && self.is_toml())
    }

    pub fn is_text(&self) -> bool {
        is_text_file(self.name())
    }

    pub(super) fn review_file(stem: &str) -> Self {
        Self(format!("review/{stem}.toml"))
    }

    pub(super) fn review(folder: &str, stem: &str) -> Self {
        Self(format!("review/{folder}/{stem}.toml"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn stem(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }

    pub fn is_toml(&self) -> bool {
        self.0.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("toml"))
    }

    /// The chapter, draft or card that this file is.
    pub fn chapter(&self) -> Option<(Folder, ChapterId)> {
        Some((Folder::from_id(self.folder())?, ChapterId::from_file_name(self.name())?))
    }

    /// The chapter, if this file is its accepted or drafted text.
    pub fn prose(&self) -> Option<ChapterId> {
        self.chapter().filter(|(folder, _)| *folder != Folder::Cards).map(|(_, id)| id)
    }
}

impl FromStr for BookPath {
    type Err = Error;

    fn from_str(path: &str) -> Result<Self, Error> {
        let plain = |part: &str| {
            !part.is_empty() && !part.starts_with('.') && !part.contains(|c: char| c.is_control() || c == '\\')
        };
        if path.split('/').all(plain) {
            Ok(Self(path.to_owned()))
        } else {
            Err(failed!("error.book_path", path = path))
        }
    }
}

impl fmt::Display for BookPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<&BookPath> for Arg {
    fn from(path: &BookPath) -> Self {
        Self::Text(path.0.clone())
    }
}

crate::serde_as_text!(BookPath, "a path inside the book");
