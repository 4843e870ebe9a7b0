//! Reading and replacing single files without leaving the book or losing another program's save.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, RenameFlags, Stat, fstat, open, openat, renameat_with, statat};
use rustix::io::Errno;

use crate::failed;
use crate::message::{AtPath, Result};
use crate::story::{BookPath, record};

pub const LARGEST_TEXT: u64 = 8 << 20;
pub const LARGEST_STATE: u64 = 256 << 20;

/// A revision holds a base, a text and a reply.
fn limit(path: &BookPath) -> u64 {
    if path.is_toml() { 4 * LARGEST_TEXT } else { LARGEST_TEXT }
}

pub(super) fn check_size(path: &BookPath, size: u64) -> Result<()> {
    if size > limit(path) { Err(failed!("error.too_large", path = path, limit = limit(path) >> 20)) } else { Ok(()) }
}

pub(super) fn absent_is_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A folder of the book, held open. Links are refused: through one, someone else's book could read or
/// write any file of ours.
pub(super) struct Directory {
    handle: OwnedFd,
    place: PathBuf,
}

/// Without `NONBLOCK`, opening a pipe would wait for ever.
const READING: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK);

impl Directory {
    /// Nothing if there is no such folder.
    pub fn open(root: &Path, relative: &str) -> Result<Option<Self>> {
        let mut folder = Self { handle: open(root, READING, Mode::empty()).at(root)?, place: root.to_owned() };
        for name in relative.split_terminator('/') {
            let Some((handle, _)) = folder.open_entry(name)? else { return Ok(None) };
            folder = Self { handle, place: folder.place.join(name) };
        }
        Ok(Some(folder))
    }

    fn found<T>(&self, name: &str, outcome: rustix::io::Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(found) => Ok(Some(found)),
            Err(Errno::NOENT) => Ok(None),
            Err(Errno::LOOP) => Err(failed!("error.link", path = &self.place.join(name))),
            Err(other) => Err(other).at(&self.place.join(name)),
        }
    }

    fn open_entry(&self, name: &str) -> Result<Option<(OwnedFd, Stat)>> {
        let opened = openat(&self.handle, name, READING | OFlags::NOFOLLOW, Mode::empty());
        self.found(name, opened.and_then(|handle| plain(fstat(&handle)?).map(|stat| (handle, stat))))
    }

    pub fn stat(&self, path: &BookPath) -> Result<Option<Stat>> {
        self.found(path.name(), statat(&self.handle, path.name(), AtFlags::SYMLINK_NOFOLLOW).and_then(plain))
    }

    pub fn read(&self, path: &BookPath) -> Result<Option<Vec<u8>>> {
        let Some((handle, stat)) = self.open_entry(path.name())? else { return Ok(None) };
        check_size(path, stat.st_size.unsigned_abs())?;
        let mut bytes = Vec::with_capacity(stat.st_size as usize + 1);
        let outcome = File::from(handle).take(limit(path) + 1).read_to_end(&mut bytes);
        outcome.map(drop).or_else(|cause| Err(cause).at(&self.place.join(path.name())))?;
        check_size(path, bytes.len() as u64).map(|()| Some(bytes))
    }

    /// The names of all but its folders.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.place).at(&self.place)? {
            let entry = entry.at(&self.place)?;
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                names.extend(entry.file_name().into_string());
            }
        }
        Ok(names)
    }
}

fn plain(stat: Stat) -> rustix::io::Result<Stat> {
    let kind = FileType::from_raw_mode(stat.st_mode);
    if kind.is_file() || kind.is_dir() { Ok(stat) } else { Err(Errno::LOOP) }
}

pub(super) fn read(root: &Path, path: &BookPath) -> Result<Option<Vec<u8>>> {
    Directory::open(root, path.folder())?.map_or(Ok(None), |folder| folder.read(path))
}

/// One of our own notes or caches. One that is larger than we would write is given as empty, as if torn.
pub(super) fn read_state(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = |size| if size > LARGEST_STATE { Ok(Vec::new()) } else { fs::read(path) };
    absent_is_none(path.metadata().and_then(|metadata| read(metadata.len()))).at(path)
}

pub(super) fn decode(path: &BookPath, bytes: Vec<u8>) -> Result<String> {
    record::decode(path.as_str(), &bytes)
}

/// The text of a file that the user names, wherever it is.
pub fn read_outside(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)).at(path)?;
    if bytes.len() as u64 > LARGEST_TEXT {
        return Err(failed!("error.too_large", path = path, limit = LARGEST_TEXT >> 20));
    }
    record::decode(&path.display().to_string(), &bytes)
}

pub(super) fn sync_folder(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|folder| folder.sync_all()).at(folder)
}

/// Makes a folder and any above it, so that they survive a power cut.
pub(super) fn make_folder(folder: &Path) -> Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    make_folder(parent)?;
    fs::create_dir_all(folder).at(folder)?;
    sync_folder(parent)
}

/// When writes are made durable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syncing {
    Each,
    /// By the caller, with [`sync_everything`].
    Together,
}

pub(super) fn write_synced(path: &Path, bytes: &[u8]) -> Result<File> {
    write_new(path, bytes, Syncing::Each)
}

fn write_new(path: &Path, bytes: &[u8], sync: Syncing) -> Result<File> {
    remove(path)?;
    let mut file = File::create_new(path).at(path)?;
    file.write_all(bytes).and_then(|()| if sync == Syncing::Each { file.sync_all() } else { Ok(()) }).at(path)?;
    Ok(file)
}

/// One call in place of thousands of `fsync`s.
pub(super) fn sync_everything(place: &Path) -> Result<()> {
    let folder = File::open(place).at(place)?;
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(&folder).at(place)?;
    #[cfg(not(target_os = "linux"))]
    rustix::fs::sync();
    folder.sync_all().at(place)
}

pub(super) fn remove(path: &Path) -> Result<()> {
    absent_is_none(fs::remove_file(path)).map(drop).at(path)
}

/// A book file, and the hidden name beside it where first its next content waits and then its
/// last. Exchanging the two means that a save landing at any instant is still there to be seen.
pub(super) struct Slot {
    target: PathBuf,
    aside: PathBuf,
}

impl Slot {
    pub fn new(root: &Path, path: &BookPath) -> Result<Self> {
        Directory::open(root, path.folder())?;
        Ok(Self {
            target: root.join(path.as_str()),
            aside: root.join(path.folder()).join(format!(".{}.inkgate", path.name())),
        })
    }

    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    pub fn stage(&self, bytes: &[u8], sync: Syncing) -> Result<()> {
        make_folder(self.folder())?;
        let file = write_new(&self.aside, bytes, sync)?;
        fs::metadata(&self.target).map_or(Ok(()), |old| file.set_permissions(old.permissions())).at(&self.aside)
    }

    /// Puts the staged content in place, and whatever was there aside.
    pub fn exchange(&self) -> Result<()> {
        let rename = |flags| renameat_with(CWD, &self.aside, CWD, &self.target, flags);
        match rename(RenameFlags::NOREPLACE)
            .or_else(|error| if error == Errno::EXIST { rename(RenameFlags::EXCHANGE) } else { Err(error) })
        {
            // Network file systems have neither flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => fs::rename(&self.aside, &self.target).at(&self.target),
            other => other.at(&self.target),
        }
    }

    /// Removes the file by putting it aside.
    pub fn withdraw(&self) -> Result<()> {
        absent_is_none(fs::rename(&self.target, &self.aside)).map(drop).at(&self.target)
    }

    pub fn read_aside(&self) -> Result<Option<Vec<u8>>> {
        // What another program put here is kept only if it is a plain file.
        let is_file =
            absent_is_none(self.aside.symlink_metadata()).at(&self.aside)?.is_some_and(|found| found.is_file());
        is_file.then(|| fs::read(&self.aside)).transpose().at(&self.aside)
    }

    pub fn clear(&self) -> Result<()> {
        remove(&self.aside)
    }
}
