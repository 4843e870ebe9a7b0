//! Locks that the operating system drops with their holder, so none is ever left behind.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::time::{Duration, Instant};

use super::Store;
use crate::message::{AtPath, Error, Result};
use crate::refused;

const WRITE: &str = "write.lock";
const EDITING: &str = "editing.lock";
/// How long to wait for a lock that a watcher's probe may hold for an instant.
const PROBE: Duration = Duration::from_millis(200);

crate::named_enum! {
    /// A book has one job at a time in each lane, and the lanes run side by side.
    pub enum Lane {
        Run = "run",
        Backfill = "backfill",
        Errand = "errand",
        Talk = "talk",
    }
}

impl Lane {
    /// The name of one of its files among the book's state.
    pub fn file(self, ending: &str) -> String {
        format!("{}.{ending}", self.id())
    }
}

/// Held for the length of one transaction.
pub(super) struct WriteLock {
    _file: File,
}

/// Held by the one job that a lane may have.
pub struct RunLock {
    _file: File,
}

/// Shared by everyone who has a file open in an editor.
pub(super) struct EditLock {
    _file: File,
}

/// Polls until `ready` gives something or `patience` runs out.
pub(super) fn wait_for<T>(patience: Duration, mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let outcome = ready();
        if outcome.is_some() || start.elapsed() > patience {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(4));
    }
}

impl Store {
    /// The locked file, or else the process that holds it.
    pub(super) fn take(&self, name: &str, patience: Duration) -> Result<Result<File, String>> {
        self.prepare()?;
        let path = self.state_file(name);
        let mut file = File::options().create(true).append(true).open(&path).at(&path)?;
        let attempt = || Some(file.try_lock()).filter(|outcome| !matches!(outcome, Err(TryLockError::WouldBlock)));
        let Some(outcome) = wait_for(patience, attempt) else {
            return Ok(Err(std::fs::read_to_string(&path).unwrap_or_default()));
        };
        outcome.at(&path)?;
        // The name is a courtesy, and a full disk must not make it a reason to fail.
        file.set_len(0).and_then(|()| write!(file, "{}", std::process::id())).ok();
        Ok(Ok(file))
    }

    pub(super) fn lock_writes(&self) -> Result<WriteLock> {
        self.take(WRITE, Duration::from_secs(20))?
            .map(|file| WriteLock { _file: file })
            .map_err(|holder| refused!("error.write_lock", process = holder))
    }

    pub fn lock_run(&self, lane: Lane) -> Result<RunLock> {
        self.take(&lane.file("lock"), PROBE)?
            .map(|file| RunLock { _file: file })
            .map_err(|holder| refused!("error.already_running", process = holder))
    }

    /// Nothing if it can't be had at once, which is no reason to keep the author from typing.
    pub(super) fn lock_for_editing(&self) -> Option<EditLock> {
        self.prepare().ok()?;
        let file = File::options().create(true).append(true).read(true).open(self.state_file(EDITING)).ok()?;
        file.try_lock_shared().ok().map(|()| EditLock { _file: file })
    }

    /// Keeps every job and editor out, for work that changes chapters' numbers.
    pub fn lock_for_renumbering(&self) -> Result<Vec<RunLock>> {
        let jobs = Lane::ALL.iter().map(|lane| (lane.file("lock"), refused!("error.jobs_going")));
        let take =
            |(name, busy): (String, Error)| self.take(&name, PROBE)?.map(|file| RunLock { _file: file }).or(Err(busy));
        jobs.chain([(EDITING.to_owned(), refused!("error.being_edited"))]).map(take).collect()
    }

    pub fn is_running(&self, lane: Lane) -> bool {
        self.is_held(&lane.file("lock"))
    }

    pub(super) fn is_held(&self, lock: &str) -> bool {
        File::open(self.state_file(lock))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn has_jobs(&self) -> bool {
        Lane::ALL.iter().any(|&lane| self.is_running(lane))
    }

    /// Whether the job ended within `patience`.
    pub fn wait_for_run(&self, lane: Lane, patience: Duration) -> bool {
        wait_for(patience, || (!self.is_running(lane)).then_some(())).is_some()
    }
}
