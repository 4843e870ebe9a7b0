//! The record of a write in progress, and what the next start does with one that was cut off.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::Oid;
use serde::{Deserialize, Serialize};

use super::Store;
use super::disk::{self, Slot, Syncing};
use super::git::Git;
use super::write::Touched;
use crate::message::{AtPath, Result};
use crate::story::BookPath;

/// Names the git lock that this process is about to take.
const LOCK_NOTE: &str = "git-lock";

pub(super) struct Planned {
    pub path: BookPath,
    pub before: Option<Oid>,
    pub after: Option<Oid>,
}

pub(super) struct Intent {
    pub branch: String,
    pub commit: Oid,
    pub files: Vec<Planned>,
}

#[derive(Serialize, Deserialize)]
struct IntentFile {
    branch: String,
    commit: String,
    files: Vec<(BookPath, Option<String>, Option<String>)>,
}

impl Intent {
    pub fn file(store: &Store) -> PathBuf {
        store.state_file("intent.json")
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        let hex = |id: Option<Oid>| id.map(|id| id.to_string());
        let files = self.files.iter().map(|file| (file.path.clone(), hex(file.before), hex(file.after))).collect();
        let path = Self::file(store);
        disk::write_synced(
            &path,
            &serde_json::to_vec(&IntentFile { branch: self.branch.clone(), commit: self.commit.to_string(), files })
                .at(&path)?,
        )?;
        disk::sync_folder(&store.place.state)
    }

    /// Nothing if the intent was itself cut off, which is before anything else has happened.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let saved: IntentFile = serde_json::from_slice(bytes).ok()?;
        git2::Reference::is_valid_name(&saved.branch).then_some(())?;
        let id = |hex: Option<String>| hex.and_then(|hex| hex.parse().ok());
        let files = saved
            .files
            .into_iter()
            .map(|(path, before, after)| Planned { path, before: id(before), after: id(after) })
            .collect();
        Some(Self { branch: saved.branch, commit: saved.commit.parse().ok()?, files })
    }
}

impl Store {
    /// Finishes the interrupted write if its branch moved, and otherwise rolls it back.
    pub(super) fn resume(&self, git: &Git) -> Result<()> {
        let file = Intent::file(self);
        let Some(bytes) = disk::read_state(&file)? else { return Ok(()) };
        let Some(intent) = Intent::parse(&bytes) else { return disk::remove(&file) };
        self.remove_own_git_lock(git, &intent)?;
        let reaches = |reference: &str| -> Result<bool> {
            let descends = |tip: Oid| {
                tip == intent.commit || git.repository.graph_descendant_of(tip, intent.commit).unwrap_or(false)
            };
            Ok(git.tip(reference)?.is_some_and(|tip| descends(tip.id())))
        };
        let (committed, checked_out) = (reaches(&intent.branch)?, reaches("HEAD")?);
        for planned in intent.files.iter().filter(|planned| planned.before != planned.after) {
            let slot = Slot::new(&self.root, &planned.path)?;
            if !committed {
                slot.clear()?;
                continue;
            }
            let file = Touched {
                path: planned.path.clone(),
                before: git.read_blob(planned.before)?,
                after: git.read_blob(planned.after)?,
            };
            self.clear_aside(&file)?;
            // A file that has been edited since is left as it is.
            if checked_out && disk::read(&self.root, &file.path)? == file.before {
                file.after.as_ref().map_or(Ok(()), |bytes| slot.stage(bytes, Syncing::Each))?;
                self.swap(&file, Syncing::Each)?;
            }
        }
        if checked_out { self.conclude(git, &intent) } else { disk::remove(&file) }
    }

    /// Brings the index up to the commit, and forgets the intent.
    pub(super) fn conclude(&self, git: &Git, intent: &Intent) -> Result<()> {
        let tree = git.tree_of(git.tip("HEAD")?.as_ref())?;
        let mut blobs = git.blobs();
        let updates: Vec<_> = intent.files.iter().map(|file| (&file.path, blobs.find(&tree, &file.path))).collect();
        self.holding_git_lock(&git.index_lock(), || git.update_index(&updates))?;
        disk::remove(&Intent::file(self))
    }

    pub(super) fn holding_git_lock(&self, lock: &Path, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let note = self.state_file(LOCK_NOTE);
        fs::write(&note, lock.as_os_str().as_encoded_bytes()).at(&note)?;
        let outcome = work();
        // A note that outlives its lock is ignored, so failing to remove it must not fail the work.
        disk::remove(&note).ok();
        outcome
    }

    /// A lock is ours only if our note names it and it was made just after the note.
    fn remove_own_git_lock(&self, git: &Git, intent: &Intent) -> Result<()> {
        let note = self.state_file(LOCK_NOTE);
        let Some(named) = disk::read_state(&note)? else { return Ok(()) };
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        for lock in [git.index_lock(), git.branch_lock(&intent.branch)] {
            let delay =
                modified(&lock).zip(modified(&note)).and_then(|(locked, noted)| locked.duration_since(noted).ok());
            if lock.as_os_str().as_encoded_bytes() == named && delay.is_some_and(|delay| delay < Duration::from_secs(2))
            {
                disk::remove(&lock)?;
            }
        }
        disk::remove(&note)
    }
}
