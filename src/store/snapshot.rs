//! The book's files, as a [`Book`].

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::cache::Stamp;
use super::{Store, disk};
use crate::failed;
use crate::message::{AtPath, Result};
use crate::prose::{self, Features, Lexicon};
use crate::story::{Book, BookPath, ChapterId, Folder, Settings, Written};

type Contents = Option<Vec<u8>>;

pub struct Snapshot<'a> {
    store: &'a Store,
    settings: Settings,
    listings: Vec<Vec<(ChapterId, BookPath)>>,
    written: OnceLock<Vec<Written>>,
    /// In a transaction, each file as it was first read, so that a later change can be noticed.
    pinned: Option<Mutex<BTreeMap<BookPath, Contents>>>,
}

impl Store {
    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let mut snapshot = Snapshot {
            store: self,
            settings: self.settings()?,
            listings: Vec::new(),
            written: OnceLock::new(),
            pinned: None,
        };
        snapshot.listings = Folder::ALL.iter().map(|&folder| snapshot.list(folder)).collect::<Result<_>>()?;
        Ok(snapshot)
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        self.save_cache();
    }
}

impl Snapshot<'_> {
    /// Happens when the snapshot is dropped, so that no answer waits for it.
    pub fn save_cache(&self) {
        let book: &dyn Book = self;
        if self.written.get().is_some() {
            self.store
                .cache
                .save(self.settings.language, |path| path.chapter().is_some_and(|(folder, id)| book.has(folder, id)));
        }
    }

    pub(super) fn pinning(mut self) -> Self {
        self.pinned = Some(Mutex::default());
        self
    }

    pub(super) fn bytes(&self, path: &BookPath) -> Result<Contents> {
        let Some(pinned) = &self.pinned else { return disk::read(&self.store.root, path) };
        let mut pinned = pinned.lock().unwrap_or_else(PoisonError::into_inner);
        if !pinned.contains_key(path) {
            pinned.insert(path.clone(), disk::read(&self.store.root, path)?);
        }
        Ok(pinned.get(path).cloned().flatten())
    }

    fn list(&self, folder: Folder) -> Result<Vec<(ChapterId, BookPath)>> {
        let numbered = |path: BookPath| Some((ChapterId::from_file_name(path.name())?, path));
        let mut listing: Vec<_> = self.files(folder.id())?.into_iter().filter_map(numbered).collect();
        listing.sort();
        match listing.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(failed!("error.same_number", one = &pair[0].1, other = &pair[1].1, chapter = pair[0].0)),
            None => Ok(listing),
        }
    }

    fn analyse(&self, path: &BookPath) -> Result<Arc<Features>> {
        let (root, cache, language) = (&self.store.root, &self.store.cache, self.settings.language);
        let gone = || failed!("error.moved", path = path);
        // The listing has vouched for the folder.
        let metadata = disk::metadata(&root.join(path.folder()), path.name())?.ok_or_else(gone)?;
        let stamp = Stamp::of(&metadata);
        if let Some(features) = cache.get(language, path, stamp) {
            return Ok(features);
        }
        let settled = stamp.is_settled();
        let text = disk::decode(path, disk::read_known(root, path, &metadata)?.ok_or_else(gone)?)?;
        let features = Arc::new(prose::analyse(&text, Lexicon::of(language)));
        if settled {
            cache.put(language, path, stamp, &features);
        }
        Ok(features)
    }
}

impl Book for Snapshot<'_> {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn listing(&self, folder: Folder) -> &[(ChapterId, BookPath)] {
        &self.listings[folder as usize]
    }

    fn files(&self, folder: &str) -> Result<Vec<BookPath>> {
        if !folder.is_empty() && disk::metadata(&self.store.root, folder)?.is_none() {
            return Ok(Vec::new());
        }
        let place = self.store.root.join(folder);
        let mut paths = Vec::new();
        for entry in fs::read_dir(&place).at(&place)? {
            let entry = entry.at(&place)?;
            if let Some(name) =
                entry.file_name().to_str().filter(|_| !entry.file_type().is_ok_and(|kind| kind.is_dir()))
            {
                paths.extend(format!("{folder}/{name}").trim_start_matches('/').parse::<BookPath>());
            }
        }
        paths.sort();
        Ok(paths)
    }

    fn read(&self, path: &BookPath) -> Result<Option<String>> {
        self.bytes(path)?.map(|bytes| disk::decode(path, bytes)).transpose()
    }

    fn written(&self) -> &[Written] {
        self.written.get_or_init(|| {
            let mut files = BTreeMap::new();
            for folder in [Folder::Drafts, Folder::Chapters] {
                files.extend(self.listing(folder).iter().map(|(id, path)| (*id, (folder, path))));
            }
            let files: Vec<_> = files.into_iter().collect();
            files.par_iter().map(|&(id, (folder, path))| Written { id, folder, features: self.analyse(path) }).collect()
        })
    }

    fn features(&self, path: &BookPath) -> Result<Arc<Features>> {
        let known = self.written.get().zip(path.chapter()).and_then(|(written, (folder, id))| {
            written
                .binary_search_by_key(&id, |one| one.id)
                .ok()
                .map(|index| &written[index])
                .filter(|one| one.folder == folder)
        });
        known.map_or_else(|| self.analyse(path), |written| written.features.clone())
    }
}
