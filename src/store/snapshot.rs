//! The book's files, as a [`Book`].

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use rayon::prelude::*;

use super::Store;
use super::disk::{self, Directory};
use crate::config::Folders;
use crate::failed;
use crate::message::Result;
use crate::prose::{Features, TextHash};
use crate::story::ledger::Ledger;
use crate::story::{
    self, Book, BookPath, ChapterId, Character, Filed, Folder, Lore, Memory, Profile, Roster, Settings, Templates,
    Written,
};

type Listing = Vec<(ChapterId, BookPath)>;
type Contents = Option<Vec<u8>>;

pub struct Snapshot<'a> {
    store: &'a Store,
    settings: Settings,
    opened: RwLock<BTreeMap<String, Arc<Directory>>>,
    listings: Vec<Listing>,
    unnumbered: Vec<BookPath>,
    written: OnceLock<Vec<Written>>,
    cast: OnceLock<Vec<Character>>,
    world: OnceLock<Vec<Lore>>,
    ledgers: OnceLock<Vec<Filed>>,
    roster: OnceLock<Arc<Roster>>,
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
            opened: RwLock::default(),
            listings: Vec::new(),
            unnumbered: Vec::new(),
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
        for listed in Folder::ALL.par_iter().map(|&folder| snapshot.list(folder)).collect::<Vec<_>>() {
            let (listing, unnumbered) = listed?;
            snapshot.listings.push(listing);
            snapshot.unnumbered.extend(unnumbered);
        }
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

    fn folder(&self, name: &str) -> Result<Option<Arc<Directory>>> {
        if let Some(known) = self.opened.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return Ok(Some(Arc::clone(known)));
        }
        let found = Directory::open(&self.store.root, name)?.map(Arc::new);
        self.opened
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(found.clone().map(|found| (name.to_owned(), found)));
        Ok(found)
    }

    fn on_disk(&self, path: &BookPath) -> Result<Contents> {
        self.folder(path.folder())?.map_or(Ok(None), |folder| folder.read(path))
    }

    pub(super) fn bytes(&self, path: &BookPath) -> Result<Contents> {
        let Some(pinned) = &self.pinned else { return self.on_disk(path) };
        let lock = || pinned.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().get(path) {
            return Ok(known.clone());
        }
        let found = self.on_disk(path)?;
        Ok(lock().entry(path.clone()).or_insert(found).clone())
    }

    fn shared_roster(&self) -> &Arc<Roster> {
        self.roster.get_or_init(|| {
            let (cast, regulars) = rayon::join(|| self.cast(), || story::regulars(self.ledgers()));
            Arc::new(Roster::new(cast, regulars))
        })
    }

    fn list(&self, folder: Folder) -> Result<(Listing, Vec<BookPath>)> {
        let (mut listing, mut unnumbered) = (Vec::new(), Vec::new());
        for path in self.files(folder.id())? {
            match ChapterId::from_file_name(path.name()) {
                Some(id) => listing.push((id, path)),
                None => unnumbered.extend((!path.name().ends_with(['~', '#'])).then_some(path)),
            }
        }
        listing.sort();
        match listing.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(failed!("error.same_number", one = &pair[0].1, other = &pair[1].1, chapter = pair[0].0)),
            None => Ok((listing, unnumbered)),
        }
    }

    fn analysed(&self, path: &BookPath) -> Result<Arc<Features>> {
        let book: &dyn Book = self;
        let basis = *self.basis.get_or_init(|| {
            let Settings { language, lexicon, .. } = &self.settings;
            TextHash::of(&format!("{}{}{}", language.id(), lexicon.hash, book.roster().names.hash))
        });
        self.store
            .caches
            .features
            .read(self.folder(path.folder())?.as_deref(), path, basis, |text| Ok(book.analyse(text)))
    }

    /// A folder that can't be listed stands as one unreadable entry.
    fn entries<T: Send>(&self, folder: &str, parse: fn(BookPath, Result<String>) -> T) -> Vec<T> {
        let read = |path: &BookPath| disk::decode(path, self.on_disk(path)?.unwrap_or_default());
        match self.files(folder) {
            Ok(paths) => {
                paths.par_iter().filter(|path| path.is_text()).map(|path| parse(path.clone(), read(path))).collect()
            }
            Err(error) => folder.parse().into_iter().map(|path| parse(path, Err(error.clone()))).collect(),
        }
    }

    fn read_ledgers(&self) -> Result<Vec<Filed>> {
        let (cache, folder) = (&self.store.caches.ledgers, self.folder(BookPath::LEDGERS)?);
        let (files, ()) = rayon::join(|| self.files(BookPath::LEDGERS), || cache.load());
        let mut listing: Vec<_> = files?.into_iter().filter_map(|path| Some((path.ledger()?, path))).collect();
        listing.sort();
        let read = |same: &[(ChapterId, BookPath)]| {
            let (id, path) = same[0].clone();
            let ledger = match same.get(1) {
                Some((_, other)) => Err(failed!("error.same_number", one = &path, other = other, chapter = id)),
                None => cache.read(folder.as_deref(), &path, TextHash::default(), |text| Ledger::parse(&path, text)),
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

    fn unnumbered(&self) -> &[BookPath] {
        &self.unnumbered
    }

    fn files(&self, folder: &str) -> Result<Vec<BookPath>> {
        let names = self.folder(folder)?.map_or(Ok(Vec::new()), |opened| opened.names())?;
        let path = |name: &String| [folder, name].join("/").trim_start_matches('/').parse().ok();
        let mut paths: Vec<BookPath> = names.iter().filter_map(path).collect();
        paths.sort_unstable();
        Ok(paths)
    }

    fn read(&self, path: &BookPath) -> Result<Option<String>> {
        self.bytes(path)?.map(|bytes| disk::decode(path, bytes)).transpose()
    }

    fn written(&self) -> &[Written] {
        self.written.get_or_init(|| {
            // Built first, because building it inside the pool would leave workers waiting on themselves.
            rayon::join(|| self.roster(), || self.store.caches.features.load());
            let listed = |folder| self.listing(folder).iter().map(move |(id, path)| (*id, folder, path));
            let mut files: Vec<_> = listed(Folder::Chapters).chain(listed(Folder::Drafts)).collect();
            files.sort_by_key(|(id, ..)| *id);
            files.dedup_by_key(|(id, ..)| *id);
            files.par_iter().map(|&(id, folder, path)| Written { id, folder, features: self.analysed(path) }).collect()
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
        self.shared_roster()
    }

    fn memory(&self) -> &Memory {
        self.memory.get_or_init(|| Memory::of(self, Arc::clone(self.shared_roster())))
    }
}
