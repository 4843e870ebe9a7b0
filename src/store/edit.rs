//! The author's typing: saved to the file as it goes, and committed when they leave it.

use super::disk::{self, Slot, Syncing};
use super::git::Git;
use super::lock::WriteLock;
use super::write::Touched;
use super::{Act, Operation, Store};
use crate::message::{Error, ErrorKind, Result};
use crate::plan::Actor;
use crate::prose::diff;
use crate::story::{Author, Book, BookPath, RevisionId, Source};

pub struct Edit {
    path: BookPath,
    /// The text that the author's typing started from, or last saved.
    base: String,
    /// Our last save. Anything else in the file is committed before it is replaced.
    own: Option<Vec<u8>>,
}

pub struct Saved {
    /// What the file now holds: the typing, merged with any change from outside.
    pub text: String,
    /// The outside version, when it changed the same paragraphs and could not be merged.
    pub displaced: Option<RevisionId>,
}

impl Edit {
    pub fn new(path: BookPath, base: String) -> Self {
        Self { path, base, own: None }
    }

    /// The editor now shows `text`, which came from the file.
    pub fn rebase(&mut self, text: String) {
        self.base = text;
    }

    /// Never refuses for what the text says, and works even while the book does not open.
    pub fn save(&mut self, store: &Store, _: &Author, text: &str) -> Result<Saved> {
        if let Ok(snapshot) = store.snapshot() {
            self.path = (&snapshot as &dyn Book).current_path(&self.path);
        }
        if text == self.base {
            return Ok(Saved { text: store.read(&self.path)?.unwrap_or_else(|| text.to_owned()), displaced: None });
        }
        disk::check_size(&self.path, text.len() as u64)?;
        let (lock, git) = store.begin_writing()?;
        let before = disk::read(&store.root, &self.path)?;
        if before != self.own {
            // Git being busy must not stop a save: what is replaced is merged in or kept below.
            let captured = self.commit(store, &lock, &git, Actor::Store, Act::Capture);
            captured.or_else(|error| if error.kind == ErrorKind::Refused { Ok(()) } else { Err(error) })?;
        }
        let theirs = before.clone().map(|bytes| disk::decode(&self.path, bytes)).transpose()?;
        let merged = diff::merge(&self.base, text, theirs.as_deref().unwrap_or(&self.base));
        if merged.is_none() {
            // Against our text, so that the author can take their paragraphs from it one by one.
            store.spool_whole(Source::Displaced, &self.path, text, &theirs.unwrap_or_default())?;
        }
        let merged = merged.unwrap_or_else(|| text.to_owned());
        Slot::new(&store.root, &self.path).stage(merged.as_bytes(), Syncing::Each)?;
        store.swap(&Touched { path: self.path.clone(), before, after: Some(merged.clone().into()) }, Syncing::Each)?;
        (self.base, self.own) = (text.to_owned(), Some(merged.clone().into()));
        Ok(Saved { text: merged, displaced: store.drain_spools(&lock, &git).unwrap_or_default().pop() })
    }

    /// Saves and commits, and gives the reason if only the commit failed. Text that can't be saved
    /// is left to become a proposal.
    pub fn finish(&mut self, store: &Store, author: &Author, text: &str) -> Result<(Saved, Option<Error>)> {
        let saved = self.save(store, author, text).inspect_err(|_| {
            store.spool_whole(Source::Unsaved, &self.path, &self.base, text).ok();
        })?;
        Ok((saved, self.own.as_ref().and_then(|_| self.commit_file(store, author).err())))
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
        self.commit(store, &lock, &git, actor, act)
    }

    fn commit(&self, store: &Store, lock: &WriteLock, git: &Git, actor: Actor<'_>, act: Act) -> Result<()> {
        let bytes = disk::read(&store.root, &self.path)?;
        let mut operation = Operation::new(act, self.path.prose());
        if operation.chapters.is_empty() {
            operation = operation.detail(self.path.as_str());
        }
        store
            .commit(
                lock,
                git,
                actor,
                &operation,
                &[Touched { path: self.path.clone(), before: bytes.clone(), after: bytes }],
            )
            .map(drop)
    }
}
