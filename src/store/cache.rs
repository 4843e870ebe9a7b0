//! Chapters' features, kept for as long as their files are untouched.

use std::fs::{self, Metadata};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::prose::{Features, Language};
use crate::story::BookPath;

/// Fewer fresh analyses than this are quicker to redo than to save.
const WORTH_SAVING: usize = 16;

/// Includes the change time, which no program can set, so an edit that keeps a file's size and
/// modification time still shows.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self { inode: metadata.ino(), size: metadata.len(), changed: (metadata.ctime(), metadata.ctime_nsec()) }
    }

    /// A file changed within the clock's last tick could change again under the same stamp.
    pub fn is_settled(self) -> bool {
        let (seconds, nanos) = self.changed;
        let tick = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(30) };
        let changed = Duration::new(seconds.unsigned_abs(), nanos as u32);
        SystemTime::now().duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// The program that analysed them: another build may have other rules.
    program: Option<Stamp>,
    language: Option<Language>,
    entries: FxHashMap<BookPath, (Stamp, Arc<Features>)>,
    #[serde(skip)]
    unsaved: usize,
}

pub(super) struct Cache {
    file: Option<PathBuf>,
    contents: Mutex<Contents>,
}

impl Cache {
    pub fn new(file: Option<PathBuf>) -> Self {
        Self { file, contents: Mutex::default() }
    }

    fn contents(&self, language: Language) -> MutexGuard<'_, Contents> {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        if contents.language != Some(language) {
            let program = std::env::current_exe().and_then(fs::metadata).ok().map(|metadata| Stamp::of(&metadata));
            let usable =
                |saved: &Contents| program.is_some() && saved.program == program && saved.language == Some(language);
            *contents = self.load().filter(usable).unwrap_or_else(|| Contents {
                program,
                language: Some(language),
                ..Contents::default()
            });
        }
        contents
    }

    fn load(&self) -> Option<Contents> {
        let bytes = fs::read(self.file.as_ref()?).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64(body)).then(|| postcard::from_bytes(body).ok())?
    }

    pub fn get(&self, language: Language, path: &BookPath, stamp: Stamp) -> Option<Arc<Features>> {
        self.contents(language)
            .entries
            .get(path)
            .filter(|(known, _)| *known == stamp)
            .map(|(_, features)| Arc::clone(features))
    }

    pub fn put(&self, language: Language, path: &BookPath, stamp: Stamp, features: &Arc<Features>) {
        let mut contents = self.contents(language);
        contents.entries.insert(path.clone(), (stamp, Arc::clone(features)));
        contents.unsaved += 1;
    }

    /// Best effort: a cache that can't be written only costs time.
    pub fn save(&self, language: Language, still_exists: impl Fn(&BookPath) -> bool) -> Option<()> {
        let file = self.file.as_ref()?;
        let mut contents = Some(self.contents(language)).filter(|contents| contents.unsaved >= WORTH_SAVING)?;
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
