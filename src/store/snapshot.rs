//! The book's files, as a [`Book`].

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::{Store, disk};
use crate::config::Folders;
use crate::failed;
use crate::message::{AtPath, Result};
use crate::prose::{Features, TextHash};
use crate::story::ledger::Ledger;
use crate::story::{
    self, Book, BookPath, ChapterId, Character, Filed, Folder, Lore, Memory, Profile, Roster, Settings, Templates,
    Written,
};

type Contents = Option<Vec<u8>>;

pub struct Snapshot<'a> {
    store: &'a Store,
    settings: Settings,
    listings: Vec<Vec<(ChapterId, BookPath)>>,
    written: OnceLock<Vec<Written>>,
    cast: OnceLock<Vec<Character>>,
    world: OnceLock<Vec<Lore>>,
    ledgers: OnceLock<Vec<Filed>>,
    roster: OnceLock<Roster>,
    memory: OnceLock<Memory>,
    templates: OnceLock<Result<Arc<Templates>>>,
    /// What analysis depends on besides the text.
    basis: OnceLock<TextHash>,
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
            cast: OnceLock::new(),
            world: OnceLock::new(),
            ledgers: OnceLock::new(),
            roster: OnceLock::new(),
            memory: OnceLock::new(),
            templates: OnceLock::new(),
            basis: OnceLock::new(),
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
            self.store.caches.features.save(|path| path.chapter().is_some_and(|(folder, id)| book.has(folder, id)));
        }
        if self.ledgers.get().is_some() {
            self.store.caches.ledgers.save(|path| path.ledger().is_some_and(|id| book.ledger_path(id) == *path));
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

    fn analysed(&self, path: &BookPath) -> Result<Arc<Features>> {
        let book: &dyn Book = self;
        let basis = *self.basis.get_or_init(|| {
            let Settings { language, lexicon, .. } = &self.settings;
            TextHash::of(&format!("{}{}{}", language.id(), lexicon.hash, book.roster().names.hash))
        });
        self.store.caches.features.read(&self.store.root, path, basis, |text| Ok(book.analyse(text)))
    }

    /// A folder that can't be listed stands as one unreadable entry.
    fn entries<T: Send>(&self, folder: &str, parse: fn(BookPath, Result<String>) -> T) -> Vec<T> {
        let root = &self.store.root;
        let read = |path: &BookPath| {
            let bytes =
                disk::listed_metadata(root, path)?.map_or(Ok(None), |known| disk::read_known(root, path, &known))?;
            disk::decode(path, bytes.unwrap_or_default())
        };
        match self.files(folder) {
            Ok(paths) => {
                paths.par_iter().filter(|path| path.is_text()).map(|path| parse(path.clone(), read(path))).collect()
            }
            Err(error) => folder.parse().into_iter().map(|path| parse(path, Err(error.clone()))).collect(),
        }
    }

    fn read_ledgers(&self) -> Result<Vec<Filed>> {
        let mut listing: Vec<_> =
            self.files(BookPath::LEDGERS)?.into_iter().filter_map(|path| Some((path.ledger()?, path))).collect();
        listing.sort();
        let read = |same: &[(ChapterId, BookPath)]| {
            let (id, path) = same[0].clone();
            let ledger = match same.get(1) {
                Some((_, other)) => Err(failed!("error.same_number", one = &path, other = other, chapter = id)),
                None => self
                    .store
                    .caches
                    .ledgers
                    .read(&self.store.root, &path, TextHash::default(), |text| Ledger::parse(&path, text)),
            };
            Filed { id, path, ledger }
        };
        Ok(listing.par_chunk_by(|one, other| one.0 == other.0).map(read).collect())
    }
}

impl Book for Snapshot<'_> {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn templates(&self) -> Result<Arc<Templates>> {
        let own = || Folders::find().ok().map(|folders| folders.templates(self.settings.language));
        self.templates.get_or_init(|| own().transpose().map(Option::unwrap_or_default).map(Arc::new)).clone()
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
            // Built first, because building it inside the pool would leave workers waiting on themselves.
            self.roster();
            let mut files = BTreeMap::new();
            for folder in [Folder::Drafts, Folder::Chapters] {
                files.extend(self.listing(folder).iter().map(|(id, path)| (*id, (folder, path))));
            }
            let files: Vec<_> = files.into_iter().collect();
            files
                .par_iter()
                .map(|&(id, (folder, path))| Written { id, folder, features: self.analysed(path) })
                .collect()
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
        known.map_or_else(|| self.analysed(path), |written| written.features.clone())
    }

    fn cast(&self) -> &[Character] {
        self.cast.get_or_init(|| self.entries(Profile::CAST, Character::parse))
    }

    fn world(&self) -> &[Lore] {
        self.world.get_or_init(|| self.entries(Profile::WORLD, Lore::parse))
    }

    fn ledgers(&self) -> &[Filed] {
        let id = ChapterId::numbered(0);
        let unlisted = |error| vec![Filed { id, path: BookPath::of_ledger(id), ledger: Err(error) }];
        self.ledgers.get_or_init(|| self.read_ledgers().unwrap_or_else(unlisted))
    }

    fn roster(&self) -> &Roster {
        self.roster.get_or_init(|| {
            let (cast, ledgers) = rayon::join(|| self.cast(), || self.ledgers());
            Roster::new(cast, story::regulars(ledgers))
        })
    }

    fn memory(&self) -> &Memory {
        self.memory.get_or_init(|| Memory::of(self))
    }
}
