//! A new book's files and first commit.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::git::Git;
use super::place::Place;
use super::{Operation, Store, disk};
use crate::failed;
use crate::message::{AtPath, Result};
use crate::plan::Actor;
use crate::story::{BookPath, Folder};

/// Folders that an author can drop files into.
const FOLDERS: [&str; 3] = ["cast", "world", "notes"];

/// The ending of the hidden folder in which a book is built.
const SITE: &str = ".inkgate";

pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

impl Store {
    /// Refuses a folder that holds anything, so that nothing of the user's can be overwritten.
    pub fn check_vacant(folder: &Path) -> Result<()> {
        let mut entries = disk::absent_is_none(fs::read_dir(folder)).at(folder)?.into_iter().flatten();
        if entries.any(|entry| entry.is_ok_and(|entry| entry.file_name() != SITE)) {
            Err(failed!("error.not_empty", path = folder))
        } else {
            Ok(())
        }
    }

    /// `progress` is told how many of how many files are written. A failure leaves nothing behind, and
    /// a crash only a hidden folder that the next try clears.
    pub fn create(
        folder: &Path,
        files: &[(BookPath, Vec<u8>)],
        operation: &Operation,
        progress: Progress<'_>,
    ) -> Result<Self> {
        Self::check_vacant(folder)?;
        files.iter().try_for_each(|(path, text)| disk::check_size(path, text.len() as u64))?;
        // A folder that is there already may be a mount, or somebody's working directory, and so stays.
        let (existed, whole) = (folder.exists(), std::path::absolute(folder).at(folder)?);
        let beside = format!(".{}{SITE}", whole.file_name().unwrap_or_default().display());
        let site = if existed { whole.join(SITE) } else { whole.with_file_name(beside) };
        disk::make_folder(&site)?;
        let claim = fs::File::open(&site).at(&site)?;
        claim.try_lock().map_err(|_| failed!("error.not_empty", path = folder))?;
        let book = site.join("book");
        let made = disk::absent_is_none(fs::remove_dir_all(&book))
            .at(&book)
            .and_then(|_| fill(&book, files, operation, progress))
            .and_then(|()| if existed { move_contents(&book, &whole) } else { fs::rename(&book, &whole).at(folder) });
        fs::remove_dir_all(&site).ok();
        made?;
        // The book is whole, and saying otherwise would only have it made again.
        site.parent().map(disk::sync_folder);
        let root = folder.canonicalize().at(folder)?;
        Ok(Self::at(Place::own(&root), root))
    }
}

/// Without book.toml a folder is no book, so that comes last.
fn move_contents(from: &Path, to: &Path) -> Result<()> {
    let mut names: Vec<_> = fs::read_dir(from).at(from)?.flatten().map(|entry| entry.file_name()).collect();
    names.sort_by_key(|name| name == BookPath::settings().as_str());
    names.iter().try_for_each(|name| fs::rename(from.join(name), to.join(name)).at(to))
}

fn fill(root: &Path, files: &[(BookPath, Vec<u8>)], operation: &Operation, progress: Progress<'_>) -> Result<()> {
    let place = Place::own(root);
    fs::create_dir(root).at(root)?;
    place.init_if_missing()?;
    let folders =
        Folder::ALL.iter().map(|folder| folder.id()).chain(FOLDERS).chain(files.iter().map(|(path, _)| path.folder()));
    for folder in folders
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .map(|name| root.join(name))
        .chain([place.state.clone()])
    {
        fs::create_dir_all(&folder).at(&folder)?;
    }
    let write = |path: &BookPath, text: &[u8]| {
        let place = root.join(path.as_str());
        fs::write(&place, text).at(&place)
    };
    let written = AtomicUsize::new(0);
    let store_share = |share: &'_ [(BookPath, Vec<u8>)]| -> Result<Vec<_>> {
        let git = Git::open(&place)?;
        let store = |(path, text): &(BookPath, Vec<u8>)| write(path, text).and_then(|()| git.store_blob(Some(text)));
        let blobs = share.iter().map(store).collect();
        progress(written.fetch_add(share.len(), Ordering::Relaxed) + share.len(), files.len());
        blobs
    };
    let blobs = files.par_chunks(64).map(store_share).collect::<Result<Vec<_>>>()?;
    let updates: Vec<_> = files.iter().map(|(path, _)| path).zip(blobs.into_iter().flatten()).collect();
    let git = Git::open(&place)?;
    git.advance(&git.branch()?, None, git.commit(None, &updates, &operation.message(Actor::Store))?.id())?;
    git.update_index(&updates)?;
    disk::sync_everything(root)
}
