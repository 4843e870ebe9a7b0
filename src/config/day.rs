//! What has been spent today, by every job on every book.

use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Folders;
use crate::message::{AtPath, Result};

/// Negative when it gives back what was set aside and not used.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Outlay {
    pub tokens: f64,
    pub cost: f64,
}

/// One day's log, locked so that two jobs can't both take its last tokens.
pub struct Day {
    file: File,
    path: PathBuf,
}

impl Day {
    pub fn today() -> jiff::civil::Date {
        jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).date()
    }

    pub fn open(folders: &Folders, date: jiff::civil::Date) -> Result<Self> {
        let folder = folders.data.join("spending");
        std::fs::create_dir_all(&folder).at(&folder)?;
        let path = folder.join(format!("{date}.jsonl"));
        let file = File::options().create(true).read(true).append(true).open(&path).at(&path)?;
        file.lock().at(&path)?;
        Ok(Self { file, path })
    }

    pub fn total(&mut self) -> Result<Outlay> {
        let mut text = String::new();
        self.file.read_to_string(&mut text).at(&self.path)?;
        let lines = text.lines().filter_map(|line| serde_json::from_str::<Outlay>(line).ok());
        Ok(lines
            .fold(Outlay::default(), |all, one| Outlay { tokens: all.tokens + one.tokens, cost: all.cost + one.cost }))
    }

    pub fn add(&mut self, outlay: Outlay) -> Result<()> {
        // The break comes first, so that a line cut off by a crash spoils no other.
        self.file.write_all(format!("\n{}", serde_json::json!(outlay)).as_bytes()).at(&self.path)
    }
}
