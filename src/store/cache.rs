//! What was made of each file, kept for as long as the file is untouched.

use std::fs::{self, Metadata};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::disk;
use crate::failed;
use crate::message::Result;
use crate::prose::{Features, TextHash};
use crate::story::ledger::Ledger;
use crate::story::{BookPath, record};

/// Fewer fresh readings than this are quicker to redo than to save.
const WORTH_SAVING: usize = 16;

/// Includes the change time, which no program can set, so an edit that keeps a file's size and
/// modification time still shows.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self { inode: metadata.ino(), size: metadata.len(), changed: (metadata.ctime(), metadata.ctime_nsec()) }
    }

    /// A file changed within the clock's last tick could change again under the same stamp.
    fn is_settled(self) -> bool {
        let (seconds, nanos) = self.changed;
        let tick = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(30) };
        let changed = Duration::new(seconds.unsigned_abs(), nanos as u32);
        SystemTime::now().duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick)
    }
}

#[derive(Serialize, Deserialize)]
struct Contents<T> {
    /// The program that read them: another build may have other rules.
    program: Option<Stamp>,
    /// Whatever else the reading depends on.
    basis: TextHash,
    entries: FxHashMap<BookPath, (Stamp, Arc<T>)>,
    #[serde(skip)]
    unsaved: usize,
}

pub(super) struct Cache<T> {
    file: Option<PathBuf>,
    contents: Mutex<Option<Contents<T>>>,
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
            features: Cache { file: file("features.cache"), contents: Mutex::default() },
            ledgers: Cache { file: file("ledgers.cache"), contents: Mutex::default() },
        }
    }
}

impl<T: Serialize + DeserializeOwned> Cache<T> {
    fn lock(&self) -> MutexGuard<'_, Option<Contents<T>>> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<R>(&self, basis: TextHash, work: impl FnOnce(&mut Contents<T>) -> R) -> R {
        let mut contents = self.lock();
        contents.take_if(|contents| contents.basis != basis);
        work(contents.get_or_insert_with(|| {
            let program = std::env::current_exe().and_then(fs::metadata).ok().map(|metadata| Stamp::of(&metadata));
            let usable = |saved: &Contents<T>| program.is_some() && saved.program == program && saved.basis == basis;
            self.load().filter(usable).unwrap_or(Contents { program, basis, entries: FxHashMap::default(), unsaved: 0 })
        }))
    }

    fn load(&self) -> Option<Contents<T>> {
        let bytes = fs::read(self.file.as_ref()?).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64(body)).then(|| postcard::from_bytes(body).ok())?
    }

    /// What `make` gives for a file of a folder that has been listed.
    pub fn read(
        &self,
        root: &Path,
        path: &BookPath,
        basis: TextHash,
        make: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Arc<T>> {
        let gone = || failed!("error.moved", path = path);
        let metadata = disk::listed_metadata(root, path)?.ok_or_else(gone)?;
        let stamp = Stamp::of(&metadata);
        if let Some((_, made)) =
            self.with(basis, |cache| cache.entries.get(path).filter(|(known, _)| *known == stamp).cloned())
        {
            return Ok(made);
        }
        let settled = stamp.is_settled();
        let bytes = disk::read_known(root, path, &metadata)?.ok_or_else(gone)?;
        let made = Arc::new(make(&record::decode(path.as_str(), &bytes)?)?);
        if settled {
            self.with(basis, |cache| {
                cache.entries.insert(path.clone(), (stamp, Arc::clone(&made)));
                cache.unsaved += 1;
            });
        }
        Ok(made)
    }

    /// Best effort: a cache that can't be written only costs time.
    pub fn save(&self, still_exists: impl Fn(&BookPath) -> bool) -> Option<()> {
        let (file, mut contents) = (self.file.as_ref()?, self.lock());
        let contents = contents.as_mut().filter(|contents| contents.unsaved >= WORTH_SAVING)?;
        contents.unsaved = 0;
        contents.entries.retain(|path, _| still_exists(path));
        let folder = file.parent()?;
        fs::create_dir(folder).ok();
        let mut temporary = tempfile::NamedTempFile::new_in(folder).ok()?;
        let body = postcard::to_stdvec(&*contents).ok()?;
        temporary.write_all(&xxh3_64(&body).to_le_bytes()).and_then(|()| temporary.write_all(&body)).ok()?;
        temporary.persist(file).ok().map(drop)
    }
}
