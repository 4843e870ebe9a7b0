//! What was made of each file, kept for as long as the file is untouched.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use rustix::fs::Stat;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use super::disk::{self, Directory};
use crate::failed;
use crate::message::Result;
use crate::prose::{Features, TextHash};
use crate::story::ledger::Ledger;
use crate::story::{BookPath, record};

/// Fewer fresh readings than this are quicker to redo than to save.
const WORTH_SAVING: usize = 16;
const LOT: usize = 32;

/// Includes the change time, which no program can set, so an edit that keeps a file's size and
/// modification time still shows.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    fn of(stat: &Stat) -> Self {
        Self {
            inode: stat.st_ino as u64,
            size: stat.st_size as u64,
            changed: (stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }

    /// A file changed within the clock's last tick could change again under the same stamp.
    fn is_settled(self) -> bool {
        let (seconds, nanos) = self.changed;
        let tick = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(30) };
        let changed = Duration::new(seconds.unsigned_abs(), nanos as u32);
        SystemTime::now().duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick)
    }
}

type Entry<T> = (Stamp, Arc<T>);

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    /// The program that read them: another build may have other rules.
    program: Stamp,
    basis: TextHash,
    /// The entries, in lots that can be decoded side by side.
    #[serde(borrow)]
    lots: Vec<&'a Bytes>,
}

struct Contents<T> {
    /// Whatever the readings depend on besides their files.
    basis: TextHash,
    entries: FxHashMap<BookPath, Entry<T>>,
    unsaved: usize,
}

pub(super) struct Cache<T> {
    file: Option<PathBuf>,
    /// Nothing until the file has been looked for.
    contents: RwLock<Option<Contents<T>>>,
}

pub(super) struct Caches {
    pub features: Cache<Features>,
    pub ledgers: Cache<Ledger>,
}

impl Caches {
    /// Without a folder, nothing outlasts the process.
    pub fn new(folder: Option<&Path>) -> Self {
        let file = |name| folder.map(|folder| folder.join(name));
        Self {
            features: Cache { file: file("features.cache"), contents: RwLock::default() },
            ledgers: Cache { file: file("ledgers.cache"), contents: RwLock::default() },
        }
    }
}

fn program() -> Option<Stamp> {
    Some(Stamp::of(&rustix::fs::stat(std::env::current_exe().ok()?).ok()?))
}

/// No lock is held while the pool works, since a waiting worker takes up other readings.
impl<T: Serialize + DeserializeOwned + Send + Sync> Cache<T> {
    fn contents(&self) -> RwLockReadGuard<'_, Option<Contents<T>>> {
        self.contents.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<R>(&self, work: impl FnOnce(&mut Option<Contents<T>>) -> R) -> R {
        work(&mut self.contents.write().unwrap_or_else(PoisonError::into_inner))
    }

    /// Call this before reading many files at once, or each reader may do it.
    pub fn load(&self) {
        if self.contents().is_none() {
            let (basis, entries) = self.decoded().unwrap_or_default();
            self.change(|contents| _ = contents.get_or_insert(Contents { basis, entries, unsaved: 0 }));
        }
    }

    fn decoded(&self) -> Option<(TextHash, FxHashMap<BookPath, Entry<T>>)> {
        let bytes = disk::read_state(self.file.as_ref()?).ok()??;
        let (body, _) =
            bytes.split_last_chunk().filter(|(body, checksum)| xxh3_64(body).to_le_bytes() == **checksum)?;
        let saved = postcard::from_bytes::<Saved<'_>>(body).ok().filter(|saved| Some(saved.program) == program())?;
        let lots: Option<Vec<Vec<_>>> = saved.lots.par_iter().map(|lot| postcard::from_bytes(lot).ok()).collect();
        Some((saved.basis, lots?.into_iter().flatten().collect()))
    }

    /// What `make` gives for a file of a folder that has been listed.
    pub fn read(
        &self,
        folder: Option<&Directory>,
        path: &BookPath,
        basis: TextHash,
        make: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Arc<T>> {
        let gone = || failed!("error.moved", path = path);
        let folder = folder.ok_or_else(gone)?;
        let stamp = Stamp::of(&folder.stat(path)?.ok_or_else(gone)?);
        self.load();
        if let Some(contents) = self.contents().as_ref().filter(|contents| contents.basis == basis)
            && let Some((_, made)) = contents.entries.get(path).filter(|(known, _)| *known == stamp)
        {
            return Ok(Arc::clone(made));
        }
        let settled = stamp.is_settled();
        let made = Arc::new(make(&record::decode(path.as_str(), &folder.read(path)?.ok_or_else(gone)?)?)?);
        if settled {
            self.change(|contents| {
                contents.take_if(|contents| contents.basis != basis);
                let contents =
                    contents.get_or_insert_with(|| Contents { basis, entries: FxHashMap::default(), unsaved: 0 });
                contents.entries.insert(path.clone(), (stamp, Arc::clone(&made)));
                contents.unsaved += 1;
            });
        }
        Ok(made)
    }

    /// Best effort: a cache that can't be written only costs time.
    pub fn save(&self, still_exists: impl Fn(&BookPath) -> bool) -> Option<()> {
        let file = self.file.as_ref()?;
        let (basis, entries) = self.change(|contents| {
            let contents = contents.as_mut().filter(|contents| contents.unsaved >= WORTH_SAVING)?;
            contents.unsaved = 0;
            contents.entries.retain(|path, _| still_exists(path));
            Some((contents.basis, contents.entries.clone().into_iter().collect::<Vec<_>>()))
        })?;
        let lots: Vec<_> = entries.par_chunks(LOT).map(|lot| postcard::to_vec(lot).ok()).collect::<Option<_>>()?;
        let saved = Saved { program: program()?, basis, lots: lots.iter().map(|lot| Bytes::new(lot)).collect() };
        let mut body = Vec::with_capacity(lots.iter().map(|lot| lot.len() + 8).sum::<usize>() + 128);
        postcard::to_extend(&saved, &mut body).ok()?;
        body.extend(xxh3_64(&body).to_le_bytes());
        let folder = file.parent()?;
        fs::create_dir(folder).ok();
        let mut temporary = tempfile::NamedTempFile::new_in(folder).ok()?;
        temporary.write_all(&body).ok()?;
        temporary.persist(file).ok().map(drop)
    }
}
