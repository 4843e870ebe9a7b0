//! Text on its way into the book. If its holder dies or gives up, it becomes a revision.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::git::Git;
use super::lock::WriteLock;
use super::{Act, Operation, Store, disk};
use crate::message::{AtPath, Result};
use crate::plan::Actor;
use crate::prose;
use crate::story::{BookPath, Change, Revision, RevisionId, Source, Status};

const FOLDER: &str = "spool";

/// A line of JSON for the revision, and then its text. It is locked for as long as it is wanted.
pub struct Spool {
    file: File,
    path: PathBuf,
    text_start: u64,
}

impl Spool {
    pub fn append(&mut self, text: &str) -> Result<()> {
        self.file.write_all(text.as_bytes()).at(&self.path)
    }

    /// Takes back the last `bytes` that were appended.
    pub fn retract(&mut self, bytes: usize) -> Result<()> {
        self.file.seek(SeekFrom::End(-(bytes as i64))).and_then(|end| self.file.set_len(end)).at(&self.path)
    }

    /// Puts `text` in place of all that was appended.
    pub fn rewrite(&mut self, text: &str) -> Result<()> {
        self.file.seek(SeekFrom::Start(self.text_start)).at(&self.path)?;
        self.append(text)?;
        self.file.set_len(self.text_start + text.len() as u64).at(&self.path)
    }

    /// The text is safely in the book. Failing to remove it only files a second copy.
    pub fn discard(self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Store {
    /// What is appended becomes the text of an open revision, or the reply of a closed one.
    pub fn spool(&self, revision: &Revision) -> Result<Spool> {
        self.prepare()?;
        let folder = self.state_file(FOLDER);
        disk::make_folder(&folder)?;
        // Recovery passes over the dotted name, which gives time to lock the file.
        let mut hidden = tempfile::Builder::new().prefix(".").tempfile_in(&folder).at(&folder)?;
        hidden.as_file().lock().at(&folder)?;
        serde_json::to_vec(revision)
            .map_err(Into::into)
            .and_then(|header| hidden.write_all(&[&header, b"\n".as_slice()].concat()))
            .at(&folder)?;
        let path = folder.join(format!(
            "{}{}",
            revision.at.as_second(),
            hidden.path().file_name().unwrap_or_default().display()
        ));
        let text_start = hidden.stream_position().at(&folder)?;
        Ok(Spool { file: hidden.persist(&path).at(&path)?, path, text_start })
    }

    /// Leaves `text` to be filed as a proposal.
    pub(super) fn spool_whole(&self, origin: Source, path: &BookPath, base: &str, text: &str) -> Result<()> {
        let mut spool = self.spool(&Revision::new(
            origin,
            Status::Open,
            Change { path: path.clone(), base: base.to_owned(), text: String::new() },
        ))?;
        spool.append(text)?;
        spool.file.sync_all().at(&spool.path)?;
        disk::sync_folder(&self.state_file(FOLDER))
    }

    pub(super) fn spool_displaced(&self, path: &BookPath, base: Option<&[u8]>, displaced: &[u8]) -> Result<()> {
        let text = |bytes: &[u8]| prose::clean(String::from_utf8_lossy(bytes).into_owned());
        self.spool_whole(Source::Displaced, path, &text(base.unwrap_or_default()), &text(displaced))
    }

    pub(super) fn abandoned_spools(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.state_file(FOLDER)).into_iter().flatten().flatten();
        let named =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path());
        let mut paths: Vec<_> =
            named.filter(|path| File::open(path).is_ok_and(|file| file.try_lock_shared().is_ok())).collect();
        paths.sort();
        paths
    }

    pub(super) fn drain_spools(&self, lock: &WriteLock, git: &Git) -> Result<Vec<RevisionId>> {
        let mut filed = Vec::new();
        for path in self.abandoned_spools() {
            let bytes = disk::read_state(&path)?.unwrap_or_default();
            let contents = String::from_utf8_lossy(&bytes);
            if let Some((header, text)) = contents.split_once('\n').filter(|(_, text)| !text.trim().is_empty()) {
                let mut revision: Revision = serde_json::from_str(header).at(&path)?;
                match revision.changes.first_mut() {
                    Some(change) if revision.status == Status::Open => change.text.push_str(text),
                    _ => revision.reply.push_str(text),
                }
                filed.push(self.transact_locked(lock, git, Actor::Store, |transaction| {
                    let id = transaction.file(&revision)?;
                    Ok((Operation::new(Act::Rescue, revision.chapter()).of(id), id))
                })?);
            }
            disk::remove(&path)?;
        }
        Ok(filed)
    }
}
