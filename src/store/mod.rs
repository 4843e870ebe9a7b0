//! The book on disk: snapshots, transactions as git commits, locks, history and watching.

mod cache;
mod create;
mod disk;
mod edit;
mod git;
mod history;
mod intent;
mod lock;
mod operation;
mod pack;
mod place;
mod saving;
mod snapshot;
mod spool;
mod transaction;
mod watch;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use create::Progress;
pub use disk::{LARGEST_STATE, LARGEST_TEXT, read_outside};
pub use edit::{Edit, Saved};
pub use history::{FileChange, Logged, Version};
pub use lock::{Lane, RunLock};
pub use operation::{Act, CommitId, Operation};
pub use snapshot::Snapshot;
pub use spool::Spool;
pub use transaction::Transaction;
pub use watch::{Changed, Watch, watch_folder};

use place::Place;

use crate::failed;
use crate::message::{AtPath, Result};
use crate::story::{BookPath, Settings};

/// A handle on one book. Clones share its cache.
#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    place: Place,
    caches: Arc<cache::Caches>,
    committed: Arc<AtomicBool>,
}

impl Store {
    /// The book that holds `start`, if one does.
    pub fn find(start: &Path) -> Result<Option<PathBuf>> {
        let start = start
            .canonicalize()
            .map_err(|cause| failed!("error.no_folder", path = start, cause = cause.to_string()))?;
        Ok(start.ancestors().find(|folder| folder.join(BookPath::settings().as_str()).is_file()).map(Path::to_owned))
    }

    /// Opens the book that holds `start`, unless its format is newer, and finishes or rolls back
    /// whatever a crash cut off. Any other mistake in its settings passes, so that it can be mended.
    pub fn open(start: &Path) -> Result<Self> {
        let store = Self::inspect(start)?;
        store.read(&BookPath::settings()).ok().flatten().map_or(Ok(()), |text| Settings::refuse_newer(&text))?;
        store.recover_if_needed();
        Ok(store)
    }

    /// A book of a newer format must not be touched, and one that can't be mended yet can still be
    /// read. Both errors come back from the call that they stop.
    pub fn recover_if_needed(&self) {
        if self.needs_recovery() && self.settings().is_ok() {
            self.recover().ok();
        }
    }

    /// Whether this handle or a clone of it has added to the history.
    pub fn has_committed(&self) -> bool {
        self.committed.load(Ordering::Relaxed)
    }

    /// Opens a book without changing anything in it.
    pub fn inspect(start: &Path) -> Result<Self> {
        let missing =
            || failed!("error.not_a_book", path = &std::path::absolute(start).unwrap_or_else(|_| start.to_owned()));
        let root = Self::find(start)?.ok_or_else(missing)?;
        Ok(Self::at(Place::of(&root)?, root))
    }

    fn at(place: Place, root: PathBuf) -> Self {
        Self { caches: Arc::new(cache::Caches::new(Some(&place.state))), root, place, committed: Arc::default() }
    }

    /// Analyses every chapter afresh, and saves nothing.
    pub fn without_cache(self) -> Self {
        Self { caches: Arc::new(cache::Caches::new(None)), ..self }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings(&self) -> Result<Settings> {
        let path = BookPath::settings();
        let bytes = disk::read(&self.root, &path)?.ok_or_else(|| failed!("error.not_a_book", path = &self.root))?;
        Settings::parse(&disk::decode(&path, bytes)?)
    }

    /// One file's text, even when the book as a whole does not open.
    pub fn read(&self, path: &BookPath) -> Result<Option<String>> {
        disk::read(&self.root, path)?.map(|bytes| disk::decode(path, bytes)).transpose()
    }

    /// A file among the caches, locks and journals under the git directory.
    pub fn state_file(&self, name: &str) -> PathBuf {
        self.place.state.join(name)
    }

    /// Makes the state folder, and the repository too for a copy that came without one.
    pub fn prepare(&self) -> Result<()> {
        if !self.place.state.is_dir() {
            self.place.init_if_missing()?;
            std::fs::create_dir_all(&self.place.state).at(&self.place.state)?;
        }
        Ok(())
    }
}
