//! The list of books that this user has opened. The books themselves stay where they are.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Folders, read_text, write_text};
use crate::message::Result;
use crate::story::record;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shelved {
    pub path: PathBuf,
    /// Where the book stood before it was removed.
    pub removed_from: Option<PathBuf>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shelf {
    /// The last opened comes first.
    #[serde(default, rename = "book")]
    pub books: Vec<Shelved>,
}

impl Shelf {
    fn file(folders: &Folders) -> PathBuf {
        folders.data.join("shelf.toml")
    }

    pub fn load(folders: &Folders) -> Result<Self> {
        let path = Self::file(folders);
        record::parse(&path.display().to_string(), &read_text(&path)?.unwrap_or_default())
    }

    /// Puts `book` first, in place of any entry for `replaced`.
    pub fn put(folders: &Folders, replaced: &Path, book: Shelved) -> Result<()> {
        let mut shelf = Self::load(folders)?;
        shelf.books.retain(|other| other.path != replaced && other.path != book.path);
        shelf.books.insert(0, book);
        write_text(&Self::file(folders), &record::render(&shelf)?)
    }

    pub fn remember(folders: &Folders, path: &Path) -> Result<()> {
        Self::put(folders, path, Shelved { path: path.to_owned(), removed_from: None })
    }
}
