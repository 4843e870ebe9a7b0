//! A new book's files and first commit.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::git::{Git, Place};
use super::{Operation, Store, disk};
use crate::failed;
use crate::message::{AtPath, Result};
use crate::plan::Actor;
use crate::story::{BookPath, Folder};

/// Folders that an author can drop files into.
const FOLDERS: [&str; 3] = ["cast", "world", "notes"];

pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

impl Store {
    /// Refuses a folder that holds anything, so that nothing of the user's can be overwritten.
    pub fn check_vacant(folder: &Path) -> Result<()> {
        let mut entries = disk::absent_is_none(fs::read_dir(folder)).at(folder)?.into_iter().flatten();
        if entries.next().is_some() { Err(failed!("error.not_empty", path = folder)) } else { Ok(()) }
    }

    /// `progress` is told how many of how many files are written. A failure leaves nothing behind.
    pub fn create(
        folder: &Path,
        files: &[(BookPath, Vec<u8>)],
        operation: &Operation,
        progress: Progress<'_>,
    ) -> Result<Self> {
        Self::check_vacant(folder)?;
        files.iter().try_for_each(|(path, text)| disk::check_size(path, text.len() as u64))?;
        let existed = folder.exists();
        fs::create_dir_all(folder).at(folder)?;
        let root = folder.canonicalize().at(folder)?;
        fill(&root, files, operation, progress).inspect_err(|_| {
            for path in fs::read_dir(&root).into_iter().flatten().flatten().map(|entry| entry.path()) {
                fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).ok();
            }
            (!existed).then(|| fs::remove_dir(&root).ok());
        })?;
        Ok(Self::at(root))
    }
}

fn fill(root: &Path, files: &[(BookPath, Vec<u8>)], operation: &Operation, progress: Progress<'_>) -> Result<()> {
    let place = Place::own(root);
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
    // Without book.toml the folder is no book, so writing it last makes creation all or nothing.
    let is_settings = |path: &BookPath| *path == BookPath::settings();
    let written = AtomicUsize::new(0);
    let store_share = |share: &'_ [(BookPath, Vec<u8>)]| -> Result<Vec<_>> {
        let git = Git::open(&place)?;
        let store = |(path, text): &(BookPath, Vec<u8>)| {
            if is_settings(path) { Ok(()) } else { write(path, text) }.and_then(|()| git.store_blob(Some(text)))
        };
        let blobs = share.iter().map(store).collect();
        progress(written.fetch_add(share.len(), Ordering::Relaxed) + share.len(), files.len());
        blobs
    };
    let blobs = files.par_chunks(64).map(store_share).collect::<Result<Vec<_>>>()?;
    let updates: Vec<_> = files.iter().map(|(path, _)| path).zip(blobs.into_iter().flatten()).collect();
    let git = Git::open(&place)?;
    git.advance(&git.branch()?, None, git.commit(None, &updates, &operation.message(Actor::Store))?.id())?;
    git.update_index(&updates)?;
    disk::sync_everything(root)?;
    for (path, text) in files.iter().filter(|(path, _)| is_settings(path)) {
        disk::write_synced(&root.join(path.as_str()), text)?;
    }
    disk::sync_folder(root)
}
