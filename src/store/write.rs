//! The one write path.
//!
//! Objects, an intent and each file's next content are made durable first. Moving the branch then
//! commits the operation, and only renames remain. Nothing is cleaned up on the way out of an
//! error: recovery does that, exactly as it would after a crash.

use std::sync::atomic::Ordering;
use std::time::Duration;

use git2::Commit;

use super::disk::{self, Slot, Syncing};
use super::git::{Git, Update};
use super::intent::{Intent, Planned};
use super::lock::{WriteLock, wait_for};
use super::{Act, Operation, Store, Transaction};
use crate::message::{ErrorKind, Result};
use crate::plan::{Actor, may_change_published, may_write};
use crate::story::{BookPath, RevisionId};
use crate::{failed, refused};

/// How often an operation starts again because a file changed under it.
const TRIES: usize = 3;
/// With more files than this, syncing the whole disk is quicker than syncing each.
const MANY_FILES: usize = 64;

/// One file's part in an operation.
pub(super) struct Touched {
    pub path: BookPath,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Store {
    /// Runs `work` on the book as it is now, and makes its changes one durable commit.
    pub fn transact<T>(
        &self,
        actor: Actor<'_>,
        work: impl Fn(&mut Transaction<'_>) -> Result<(Operation, T)>,
    ) -> Result<T> {
        self.settings()?;
        let (lock, git) = self.begin_writing()?;
        let value = self.transact_locked(&lock, &git, actor, work)?;
        // The operation has happened. Anything that it displaced stays spooled until it can be filed.
        self.drain_spools(&lock, &git).ok();
        Ok(value)
    }

    /// Takes the write lock, and settles any operation that was cut off before another starts.
    pub(super) fn begin_writing(&self) -> Result<(WriteLock, Git)> {
        let lock = self.lock_writes()?;
        let git = Git::open_durable(&self.place)?;
        self.resume(&git)?;
        self.resume_saving()?;
        Ok((lock, git))
    }

    pub(super) fn needs_recovery(&self) -> bool {
        Intent::file(self).exists() || self.is_saving() || !self.abandoned_spools().is_empty()
    }

    /// Settles an operation that was cut off, and files abandoned text. Gives the revisions made.
    pub fn recover(&self) -> Result<Vec<RevisionId>> {
        let (lock, git) = self.begin_writing()?;
        self.drain_spools(&lock, &git)
    }

    pub(super) fn transact_locked<T>(
        &self,
        lock: &WriteLock,
        git: &Git,
        actor: Actor<'_>,
        work: impl Fn(&mut Transaction<'_>) -> Result<(Operation, T)>,
    ) -> Result<T> {
        for _ in 0..TRIES {
            let snapshot = self.snapshot()?.pinning();
            let mut transaction = Transaction::new(&snapshot);
            let (operation, value) = work(&mut transaction)?;
            may_change_published(&snapshot, actor, &transaction.changes)?;
            let mut touched = Vec::new();
            for (path, after) in &transaction.changes {
                if let Err(refusal) = may_write(&snapshot, actor, path, after.as_deref()) {
                    if refusal.kind == ErrorKind::Refused {
                        self.commit(
                            lock,
                            git,
                            actor,
                            &Operation::new(Act::Refuse, operation.chapters).detail(path.as_str()),
                            &[],
                        )?;
                    }
                    return Err(refusal);
                }
                disk::check_size(path, after.as_ref().map_or(0, |bytes| bytes.len() as u64))?;
                touched.push(Touched { path: path.clone(), before: snapshot.bytes(path)?, after: after.clone() });
            }
            for path in transaction.included.iter().filter(|path| !transaction.changes.contains_key(path)) {
                let bytes = snapshot.bytes(path)?;
                touched.push(Touched { path: path.clone(), before: bytes.clone(), after: bytes });
            }
            if self.commit(lock, git, actor, &operation, &touched)? {
                return Ok(value);
            }
        }
        Err(refused!("error.keeps_changing"))
    }

    /// False if a file changed before the commit point, in which case nothing has happened.
    pub(super) fn commit(
        &self,
        _: &WriteLock,
        git: &Git,
        actor: Actor<'_>,
        operation: &Operation,
        touched: &[Touched],
    ) -> Result<bool> {
        let branch = git.branch()?;
        for lock in [git.index_lock(), git.branch_lock(&branch)] {
            wait_for(Duration::from_secs(2), || (!lock.exists()).then_some(()))
                .ok_or_else(|| refused!("error.git_lock", path = &lock))?;
        }
        let sync = if touched.len() > MANY_FILES { Syncing::Together } else { Syncing::Each };
        let sync_together = || match sync {
            Syncing::Together => {
                [&self.root, &self.place.state].into_iter().try_for_each(|place| disk::sync_everything(place))
            }
            Syncing::Each => Ok(()),
        };
        let hasty = (sync == Syncing::Together).then(|| Git::open(&self.place)).transpose()?;
        let objects = hasty.as_ref().unwrap_or(git);
        let plan = |file: &Touched| {
            Ok(Planned {
                path: file.path.clone(),
                before: objects.store_blob(file.before.as_deref())?,
                after: objects.store_blob(file.after.as_deref())?,
            })
        };
        let files = touched.iter().map(plan).collect::<Result<Vec<_>>>()?;
        // An object that is there is never written again, so none may be left half on the disk.
        sync_together()?;
        let tip = git.tip(&branch)?;
        let Some(commit) = write_commits(git, tip.as_ref(), actor, operation, &files)? else { return Ok(true) };

        let intent = Intent { branch, commit: commit.id(), files };
        intent.save(self)?;
        let changed = || touched.iter().filter(|file| file.before != file.after);
        for file in changed() {
            file.after.as_ref().map_or(Ok(()), |bytes| Slot::new(&self.root, &file.path)?.stage(bytes, sync))?;
        }
        sync_together()?;

        for file in changed() {
            if disk::read(&self.root, &file.path)? != file.before {
                return self.resume(git).map(|()| false);
            }
        }
        let moved = self.holding_git_lock(&git.branch_lock(&intent.branch), || {
            git.advance(&intent.branch, tip.map(|tip| tip.id()), intent.commit)
        });
        // It may have failed only in syncing a branch that has moved.
        if moved.is_err() && git.tip(&intent.branch)?.is_none_or(|tip| tip.id() != intent.commit) {
            return moved.map(|()| false);
        }

        self.committed.store(true, Ordering::Relaxed);
        let swapped =
            moved.and_then(|()| changed().try_for_each(|file| self.swap(file, sync))).and_then(|()| sync_together());
        swapped.map_err(|cause| failed!("error.unfinished", cause = cause.message))?;
        // The book is now whole. If this fails the intent stays, and the next start does it.
        self.conclude(git, &intent).ok();
        Ok(true)
    }

    /// Puts a staged file in place, and keeps what it displaces if that is not what was expected.
    pub(super) fn swap(&self, file: &Touched, sync: Syncing) -> Result<()> {
        let slot = Slot::new(&self.root, &file.path)?;
        if file.after.is_some() { slot.exchange() } else { slot.withdraw() }?;
        self.clear_aside(file)?;
        if sync == Syncing::Each { disk::sync_folder(slot.folder()) } else { Ok(()) }
    }

    pub(super) fn clear_aside(&self, file: &Touched) -> Result<()> {
        let slot = Slot::new(&self.root, &file.path)?;
        if let Some(displaced) =
            slot.read_aside()?.filter(|found| Some(found) != file.before.as_ref() && Some(found) != file.after.as_ref())
        {
            self.spool_displaced(&file.path, file.before.as_deref(), &displaced)?;
        }
        slot.clear()
    }
}

/// The operation's commit, after one that captures whatever the author had left uncommitted in
/// the same files. Nothing if there is nothing to record.
fn write_commits<'a>(
    git: &'a Git,
    tip: Option<&Commit<'a>>,
    actor: Actor<'_>,
    operation: &Operation,
    files: &[Planned],
) -> Result<Option<Commit<'a>>> {
    let (tree, mut blobs) = (git.tree_of(tip)?, git.blobs());
    let uncommitted: Vec<Update<'_>> = files
        .iter()
        .filter(|file| blobs.find(&tree, &file.path) != file.before)
        .map(|file| (&file.path, file.before))
        .collect();
    let changes: Vec<Update<'_>> =
        files.iter().filter(|file| file.before != file.after).map(|file| (&file.path, file.after)).collect();
    if changes.is_empty() {
        let worth_recording = !uncommitted.is_empty() || operation.act == Act::Refuse;
        return worth_recording.then(|| git.commit(tip, &uncommitted, &operation.message(actor))).transpose();
    }
    let paths: Vec<&str> = uncommitted.iter().map(|(path, _)| path.as_str()).collect();
    let capture = Operation::new(Act::Capture, []).detail(&paths.join(" ")).message(Actor::Store);
    let captured = (!uncommitted.is_empty()).then(|| git.commit(tip, &uncommitted, &capture)).transpose()?;
    git.commit(captured.as_ref().or(tip), &changes, &operation.message(actor)).map(Some)
}
