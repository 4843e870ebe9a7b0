//! Reading and replacing single files without leaving the book or losing another program's save.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::failed;
use crate::message::{AtPath, Result};
use crate::story::{BookPath, record};

pub const LARGEST_TEXT: u64 = 8 << 20;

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

/// Refuses links: through one, someone else's book could read or write any file of ours.
pub(super) fn metadata(root: &Path, relative: &str) -> Result<Option<Metadata>> {
    let mut place = root.to_owned();
    let mut found = None;
    for part in relative.split('/') {
        place.push(part);
        found = absent_is_none(fs::symlink_metadata(&place)).at(&place)?;
        match &found {
            None => break,
            Some(metadata) if !metadata.is_file() && !metadata.is_dir() => {
                return Err(failed!("error.link", path = &place));
            }
            Some(_) => {}
        }
    }
    Ok(found)
}

/// For a file from a listing, which has vouched for its folder.
pub(super) fn listed_metadata(root: &Path, path: &BookPath) -> Result<Option<Metadata>> {
    metadata(&root.join(path.folder()), path.name())
}

pub(super) fn read(root: &Path, path: &BookPath) -> Result<Option<Vec<u8>>> {
    metadata(root, path.as_str())?.map_or(Ok(None), |metadata| read_known(root, path, &metadata))
}

pub(super) fn read_known(root: &Path, path: &BookPath, metadata: &Metadata) -> Result<Option<Vec<u8>>> {
    check_size(path, metadata.len())?;
    let place = root.join(path.as_str());
    absent_is_none(fs::read(&place)).at(&place)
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

pub(super) fn write_synced(path: &Path, bytes: &[u8]) -> Result<File> {
    remove(path)?;
    let mut file = File::create_new(path).at(path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).at(path)?;
    Ok(file)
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
    pub fn new(root: &Path, path: &BookPath) -> Self {
        Self {
            target: root.join(path.as_str()),
            aside: root.join(path.folder()).join(format!(".{}.inkgate", path.name())),
        }
    }

    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    pub fn stage(&self, bytes: &[u8]) -> Result<()> {
        make_folder(self.folder())?;
        let file = write_synced(&self.aside, bytes)?;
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
        absent_is_none(fs::read(&self.aside)).at(&self.aside)
    }

    pub fn clear(&self) -> Result<()> {
        remove(&self.aside)
    }
}
