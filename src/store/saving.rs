//! Replacing one file with no commit, and what the next start does if that was cut off.

use std::fs;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Store;
use super::disk::{self, Slot, Syncing};
use super::lock::WriteLock;
use super::write::Touched;
use crate::message::{AtPath, Result};
use crate::story::BookPath;

const NOTE: &str = "saving.json";

#[derive(PartialEq, Serialize, Deserialize)]
struct Checksum(Option<u64>);

impl Checksum {
    fn of(bytes: &Option<Vec<u8>>) -> Self {
        Self(bytes.as_deref().map(xxh3_64))
    }
}

#[derive(Serialize, Deserialize)]
struct Saving {
    path: BookPath,
    before: Checksum,
    after: Checksum,
}

impl Store {
    pub(super) fn save_file(&self, _: &WriteLock, file: &Touched) -> Result<()> {
        let (note, path) = (self.state_file(NOTE), file.path.clone());
        let saving = Saving { path, before: Checksum::of(&file.before), after: Checksum::of(&file.after) };
        fs::write(&note, serde_json::to_vec(&saving).at(&note)?).at(&note)?;
        Slot::new(&self.root, &file.path)?.stage(file.after.as_deref().unwrap_or_default(), Syncing::Each)?;
        self.swap(file, Syncing::Each)?;
        // The text is saved, and a note that stays only sends the next start to look.
        disk::remove(&note).ok();
        Ok(())
    }

    pub(super) fn is_saving(&self) -> bool {
        self.state_file(NOTE).exists()
    }

    pub(super) fn resume_saving(&self) -> Result<()> {
        let note = self.state_file(NOTE);
        let Some(bytes) = disk::read_state(&note)? else { return Ok(()) };
        if let Ok(Saving { path, before, after }) = serde_json::from_slice(&bytes) {
            let slot = Slot::new(&self.root, &path)?;
            let (now, aside) = (disk::read(&self.root, &path)?, slot.read_aside()?);
            let (is_untouched, found) = (Checksum::of(&now) == before, Checksum::of(&aside));
            match aside {
                Some(_) if is_untouched && found == after => {
                    self.swap(&Touched { path, before: now, after: aside }, Syncing::Each)?
                }
                Some(text) if !is_untouched && found != before => self.spool_displaced(&path, now.as_deref(), &text)?,
                // Half staged, or the text that was meant to go.
                _ => {}
            }
            slot.clear()?;
        }
        disk::remove(&note)
    }
}
