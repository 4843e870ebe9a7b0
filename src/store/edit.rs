//! The author's typing: saved to the file as it goes, and committed when they leave it.

use git2::Oid;

use super::git::Git;
use super::lock::{EditLock, WriteLock};
use super::write::Touched;
use super::{Act, Operation, Store, disk};
use crate::message::{Error, ErrorKind, Result};
use crate::plan::Actor;
use crate::prose::diff;
use crate::story::{Author, Book, BookPath, RevisionId, Source};

pub struct Edit {
    path: BookPath,
    /// The text that the author's typing started from, or last saved.
    base: String,
    /// Anything else in the file is committed before it is replaced.
    last_save: Option<LastSave>,
    _lock: Option<EditLock>,
}

struct LastSave {
    path: BookPath,
    text: String,
    /// The newest commit at the time.
    tip: Option<Oid>,
}

pub struct Saved {
    /// What the file now holds: the typing, merged with any change from outside.
    pub text: String,
    /// The outside version, when it changed the same paragraphs and could not be merged.
    pub displaced: Option<RevisionId>,
}

impl Edit {
    pub fn new(store: &Store, path: BookPath, base: String) -> Self {
        Self { path, base, last_save: None, _lock: store.lock_for_editing() }
    }

    /// The editor now shows `text`, which came from the file.
    pub fn rebase(&mut self, text: String) {
        self.base = text;
    }

    /// Never refuses for what the text says, and works even while the book does not open.
    pub fn save(&mut self, store: &Store, _: &Author, text: &str) -> Result<Saved> {
        if disk::read(&store.root, &self.path)?.is_none()
            && let Ok(snapshot) = store.snapshot()
        {
            self.path = (&snapshot as &dyn Book).current_path(&self.path);
        }
        if text == self.base {
            let found = disk::read(&store.root, &self.path)?;
            if self.last_save.is_some() && !self.is_own(&found) {
                let (lock, git) = store.begin_writing()?;
                self.keep_both(store, &lock, &git)?;
            }
            let found = found.map(|bytes| disk::decode(&self.path, bytes)).transpose()?;
            return Ok(Saved { text: found.unwrap_or_else(|| text.to_owned()), displaced: None });
        }
        disk::check_size(&self.path, text.len() as u64)?;
        let (lock, git) = store.begin_writing()?;
        let before = disk::read(&store.root, &self.path)?;
        if !self.is_own(&before) {
            self.keep_both(store, &lock, &git)?;
        }
        let theirs = before.clone().map(|bytes| disk::decode(&self.path, bytes)).transpose()?;
        let merged = diff::merge(&self.base, text, theirs.as_deref().unwrap_or(&self.base));
        if merged.is_none() {
            // Against our text, so that the author can take their paragraphs from it one by one.
            store.spool_whole(Source::Displaced, &self.path, text, &theirs.unwrap_or_default())?;
        }
        let merged = merged.unwrap_or_else(|| text.to_owned());
        let (path, tip) = (self.path.clone(), git.tip("HEAD")?.map(|commit| commit.id()));
        store.save_file(&lock, &Touched { path: path.clone(), before, after: Some(merged.clone().into()) })?;
        (self.base, self.last_save) = (text.to_owned(), Some(LastSave { path, text: merged.clone(), tip }));
        Ok(Saved { text: merged, displaced: store.drain_spools(&lock, &git).unwrap_or_default().pop() })
    }

    fn is_own(&self, found: &Option<Vec<u8>>) -> bool {
        found.as_deref() == self.last_save.as_ref().map(|save| save.text.as_bytes())
    }

    /// Commits what somebody else has put in the file, and before it our save that they overwrote.
    /// Git being busy must not stop a save: ours is then filed, and theirs is merged in or filed.
    fn keep_both(&mut self, store: &Store, lock: &WriteLock, git: &Git) -> Result<()> {
        let capture = |path: &BookPath, bytes| match commit(store, lock, git, Actor::Store, Act::Capture, path, bytes) {
            Err(error) if error.kind == ErrorKind::Refused => Ok(false),
            outcome => outcome.map(|()| true),
        };
        let theirs = disk::read(&store.root, &self.path)?;
        if let Some(LastSave { path, text, tip }) = &self.last_save
            && !git.has_had(path, text.as_bytes(), *tip)?
            && !capture(&self.path, Some(text.clone().into()))?
        {
            store.spool_displaced(&self.path, theirs.as_deref(), text.as_bytes())?;
        }
        self.last_save = None;
        capture(&self.path, theirs).map(drop)
    }

    /// Saves and commits, and gives the reason if only the commit failed. Text that can't be saved
    /// is left to become a proposal.
    pub fn finish(&mut self, store: &Store, author: &Author, text: &str) -> Result<(Saved, Option<Error>)> {
        let saved = self.save(store, author, text).inspect_err(|_| {
            store.spool_whole(Source::Unsaved, &self.path, &self.base, text).ok();
        })?;
        Ok((saved, self.last_save.as_ref().and_then(|_| self.commit_file(store, author).err())))
    }

    /// Commits the file as it stands, as the author's edit.
    pub fn commit_file(&self, store: &Store, author: &Author) -> Result<()> {
        self.commit_alone(store, Actor::Author(author), Act::Edit)
    }

    /// Commits the file as it stands, before another program is given it.
    pub fn capture(&self, store: &Store) -> Result<()> {
        self.commit_alone(store, Actor::Store, Act::Capture)
    }

    fn commit_alone(&self, store: &Store, actor: Actor<'_>, act: Act) -> Result<()> {
        let (lock, git) = store.begin_writing()?;
        commit(store, &lock, &git, actor, act, &self.path, disk::read(&store.root, &self.path)?)
    }
}

/// Records one version of a file, and leaves the file itself alone.
fn commit(
    store: &Store,
    lock: &WriteLock,
    git: &Git,
    actor: Actor<'_>,
    act: Act,
    path: &BookPath,
    bytes: Option<Vec<u8>>,
) -> Result<()> {
    let mut operation = Operation::new(act, path.prose());
    if operation.chapters.is_empty() {
        operation = operation.detail(path.as_str());
    }
    let version = Touched { path: path.clone(), before: bytes.clone(), after: bytes };
    store.commit(lock, git, actor, &operation, &[version]).map(drop)
}
