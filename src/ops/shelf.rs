//! The bookshelf: this user's books, wherever they are.

use std::path::{Path, PathBuf};

use crate::config::Folders;
use crate::config::shelf::{Shelf, Shelved};
use crate::message::{AtPath, Result};
use crate::plan::Actor;
use crate::prose::Language;
use crate::refused;
use crate::store::{Act, Lane, Operation, Store};
use crate::story::{Author, Book, BookPath, Folder, record};

/// Beside the book, so that removing it is one rename on one disk.
const REMOVED: &str = ".inkgate-removed";

#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub title: String,
    pub language: Language,
    pub chapters: usize,
    pub drafts: usize,
    pub length: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    pub book: Shelved,
    pub progress: Result<Progress>,
}

/// Known books and those in the folders of `here`, with the removed ones last.
pub fn list(folders: &Folders, here: &Path) -> Result<Vec<Listed>> {
    let mut books = Shelf::load(folders)?.books;
    let mut nearby: Vec<PathBuf> = std::fs::read_dir(here)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.path().canonicalize().ok())
        .collect();
    nearby.sort();
    nearby.retain(|path| books.iter().all(|book| book.path != *path));
    books.extend(nearby.into_iter().map(|path| Shelved { path, removed_from: None }));
    books.retain(|book| book.path.join(BookPath::settings().as_str()).is_file());
    books.sort_by_key(|book| book.removed_from.is_some());
    Ok(books.into_iter().map(|book| Listed { progress: progress(&book.path), book }).collect())
}

fn progress(path: &Path) -> Result<Progress> {
    let store = Store::inspect(path)?;
    let book = store.snapshot()?;
    let accepted = book.written().iter().filter(|written| written.folder == Folder::Chapters);
    Ok(Progress {
        title: book.settings().title.clone(),
        language: book.settings().language,
        chapters: book.listing(Folder::Chapters).len(),
        drafts: book.listing(Folder::Drafts).len(),
        length: accepted
            .filter_map(|written| written.features.as_ref().ok())
            .map(|features| u64::from(features.length))
            .sum(),
    })
}

pub fn rename(store: &Store, author: &Author, title: &str) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let path = BookPath::settings();
        let text = record::set(
            path.as_str(),
            &transaction.text(&path)?.unwrap_or_default(),
            &["title"],
            super::create::checked_title(title)?,
        )?;
        transaction.write(path.clone(), &text);
        Ok((Operation::new(Act::Edit, []).detail(path.as_str()), ()))
    })
}

/// Moves a book out of sight, whole. Gives where it went.
pub fn remove(folders: &Folders, _: &Author, path: &Path) -> Result<PathBuf> {
    let store = Store::inspect(path)?;
    let _no_jobs = Lane::ALL.iter().map(|&lane| store.lock_run(lane)).collect::<Result<Vec<_>>>()?;
    let bin = path.with_file_name(REMOVED);
    std::fs::create_dir_all(&bin).at(&bin)?;
    let moved = bin.join(format!("{}-{}", path.file_name().unwrap_or_default().display(), record::now().as_second()));
    std::fs::rename(path, &moved).at(path)?;
    Shelf::put(folders, path, Shelved { path: moved.clone(), removed_from: Some(path.to_owned()) })?;
    Ok(moved)
}

pub fn bring_back(folders: &Folders, book: &Shelved) -> Result<()> {
    let Some(home) = &book.removed_from else { return Ok(()) };
    if home.exists() {
        return Err(refused!("error.home_taken", path = home, removed = &book.path));
    }
    std::fs::rename(&book.path, home).at(home)?;
    Shelf::put(folders, &book.path, Shelved { path: home.clone(), removed_from: None })
}
