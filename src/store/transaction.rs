//! The changes that one operation asks for, gathered before any is made.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Snapshot, disk};
use crate::message::Result;
use crate::story::{Book, BookPath, Revision, RevisionId, Status, record};

pub struct Transaction<'a> {
    snapshot: &'a Snapshot<'a>,
    pub(super) changes: BTreeMap<BookPath, Option<Vec<u8>>>,
    pub(super) included: BTreeSet<BookPath>,
    last_revision: Option<RevisionId>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self { snapshot, changes: BTreeMap::new(), included: BTreeSet::new(), last_revision: None }
    }

    /// The book as it was before this transaction.
    pub fn book(&self) -> &'a dyn Book {
        self.snapshot
    }

    /// A file's exact bytes, with this transaction's changes so far.
    pub fn bytes(&self, path: &BookPath) -> Result<Option<Vec<u8>>> {
        self.changes.get(path).map_or_else(|| self.snapshot.bytes(path), |changed| Ok(changed.clone()))
    }

    /// A file's text, with this transaction's changes so far.
    pub fn text(&self, path: &BookPath) -> Result<Option<String>> {
        self.bytes(path)?.map(|bytes| disk::decode(path, bytes)).transpose()
    }

    /// Sets a file's exact bytes, or removes it.
    pub fn set(&mut self, path: BookPath, bytes: Option<Vec<u8>>) {
        self.changes.insert(path, bytes);
    }

    pub fn write(&mut self, path: BookPath, text: &str) {
        self.set(path, Some(text.into()));
    }

    /// Commits a file as it stands, because the operation rests on it.
    pub fn include(&mut self, path: BookPath) {
        self.included.insert(path);
    }

    /// Commits a file as it stands, and gives the id by which [`super::Store::version`] finds that text again.
    pub fn keep_version(&mut self, path: &BookPath) -> Result<String> {
        self.include(path.clone());
        Ok(git2::Oid::hash_object(git2::ObjectType::Blob, &self.bytes(path)?.unwrap_or_default())?.to_string())
    }

    pub fn put<T: Serialize + DeserializeOwned>(&mut self, path: BookPath, value: &T) -> Result<()> {
        let text = record::rewrite(path.as_str(), self.text(&path)?.as_deref(), value)?;
        self.write(path, &text);
        Ok(())
    }

    pub fn update<T: Serialize + DeserializeOwned + Default>(
        &mut self,
        path: BookPath,
        change: impl FnOnce(&mut T),
    ) -> Result<()> {
        let mut value =
            self.text(&path)?.map(|text| record::parse(path.as_str(), &text)).transpose()?.unwrap_or_default();
        change(&mut value);
        self.put(path, &value)
    }

    /// Stores a new revision under the next free id.
    pub fn file(&mut self, revision: &Revision) -> Result<RevisionId> {
        if self.last_revision.is_none() {
            let (open, closed) =
                (self.book().revision_ids(RevisionId::OPEN)?, self.book().revision_ids(RevisionId::CLOSED)?);
            self.last_revision = open.last().max(closed.last()).copied();
        }
        let id = RevisionId::after(self.last_revision);
        self.last_revision = Some(id);
        self.put(id.path(revision.status), revision)?;
        Ok(id)
    }

    /// Takes an open revision out of the queue.
    pub fn close(&mut self, id: RevisionId, revision: Revision, status: Status) -> Result<()> {
        let open = id.path(Status::Open);
        self.set(id.path(status), self.bytes(&open)?);
        self.set(open, None);
        self.put(id.path(status), &Revision { status, ..revision })
    }
}
