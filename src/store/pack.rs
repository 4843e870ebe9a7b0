//! Packing the repository. libgit2 writes every object whole, and each commit has a new copy of some
//! folder's list of files, so a long book's history would grow with the square of its length.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::{ObjectType, Odb, Oid, Repository};
use rustc_hash::FxHashMap;

use super::git::Git;
use super::{Store, disk};
use crate::message::{AtPath, Result};
use crate::{failed, refused};

const LOCK: &str = "pack.lock";
/// About this many loose objects are worth a pack. They are counted in a few of their 256 folders.
const MANY_LOOSE: usize = 512;
const SAMPLED: u8 = 16;
/// Small packs are merged once, so that no packing costs more as the history grows.
const MANY_SMALL: usize = 12;
/// The index of a pack with about 4,000 objects.
const SMALL_INDEX: u64 = 112 << 10;
/// A packing that fails is not tried again at every command.
const REST: Duration = Duration::from_secs(60);

impl Store {
    /// A repository that holds more than the book is left to its owner.
    pub fn wants_packing(&self) -> bool {
        let objects = self.root.join(".git/objects");
        let loose: usize = (0..SAMPLED).map(|byte| files_in(&objects.join(format!("{byte:02x}"))).count()).sum();
        loose * 256 / usize::from(SAMPLED) >= MANY_LOOSE
    }

    pub fn is_packing_or_resting(&self) -> bool {
        let started = self.state_file(LOCK).metadata().and_then(|lock| lock.modified());
        started.is_ok_and(|at| at.elapsed().is_ok_and(|since| since < REST)) || self.is_held(LOCK)
    }

    /// Moves loose objects into a pack, and gives their number. None is dropped, reachable or not, and
    /// none is removed before its copy is durable. Writers need not wait.
    pub fn pack(&self) -> Result<usize> {
        let _lock = self.take(LOCK, 10 * REST)?.map_err(|holder| refused!("error.write_lock", process = holder))?;
        let repository = Git::open(&self.place)?.repository;
        let (objects, staging) = (repository.commondir().join("objects"), self.state_file("packing"));
        let packs = objects.join("pack");
        disk::absent_is_none(fs::remove_dir_all(&staging)).at(&staging)?;
        let (loose, small) = (loose_objects(&objects, &repository.odb()?), small_packs(&packs));
        if loose.is_empty() {
            return Ok(0);
        }
        let [old, new] = ["old", "new"].map(|name| staging.join(name).join("pack"));
        [&old, &new, &packs].into_iter().try_for_each(|folder| disk::make_folder(folder))?;
        for file in small.iter().flat_map(|index| [index.clone(), index.with_extension("pack")]) {
            fs::copy(&file, old.join(file.file_name().unwrap_or_default())).at(&file)?;
        }
        let mut ids: Vec<Oid> = loose.iter().map(|(id, _)| *id).collect();
        only(&old)?.foreach(|&id| {
            ids.push(id);
            true
        })?;
        write_pack(&repository, &ids, &new)?;
        let written = only(&new)?;
        if let Some(missing) = ids.iter().find(|&&id| !written.exists(id)) {
            return Err(failed!("error.git", cause = format!("{missing} is not in the new pack")));
        }
        // Readers find a pack by its index, so that comes last and goes first.
        let mut files: Vec<PathBuf> = files_in(&new).collect();
        files.sort_by_key(|file| has_ending(file, "idx"));
        let placed: Vec<PathBuf> = files.iter().map(|file| packs.join(file.file_name().unwrap_or_default())).collect();
        for (file, place) in files.iter().zip(&placed) {
            fs::File::open(file).and_then(|open| open.sync_all()).and_then(|()| fs::rename(file, place)).at(file)?;
        }
        disk::sync_folder(&packs)?;
        for index in small.iter().filter(|index| !placed.contains(index)) {
            ["idx", "pack", "rev"].iter().try_for_each(|ending| disk::remove(&index.with_extension(ending)))?;
        }
        loose.iter().try_for_each(|(_, file)| disk::remove(file))?;
        fs::remove_dir_all(&staging).at(&staging)?;
        Ok(loose.len())
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|own| own == ending)
}

fn newest_first(file: &Path) -> impl Ord + use<> {
    Reverse(file.metadata().and_then(|metadata| metadata.modified()).ok())
}

/// In the order that they were written, backwards, so that each version is next to its like.
fn loose_objects(objects: &Path, all: &Odb<'_>) -> Vec<(Oid, PathBuf)> {
    let in_folder = |byte: u8| {
        files_in(&objects.join(format!("{byte:02x}"))).filter_map(move |file| {
            let rest = file.file_name()?.to_str().filter(|rest| rest.len() == 38)?;
            Some((format!("{byte:02x}{rest}").parse().ok().filter(|&id| all.read_header(id).is_ok())?, file))
        })
    };
    let mut loose: Vec<_> = (0..=u8::MAX).flat_map(in_folder).collect();
    loose.sort_by_cached_key(|(_, file)| newest_first(file));
    loose
}

/// Their indexes, once there are enough to merge. Packs that git has marked in any way are its own.
fn small_packs(packs: &Path) -> Vec<PathBuf> {
    let is_marked =
        |index: &Path| ["keep", "promisor", "mtimes", "bitmap"].iter().any(|mark| index.with_extension(mark).exists());
    let is_small = |index: &PathBuf| index.metadata().is_ok_and(|metadata| metadata.len() < SMALL_INDEX);
    let mut small: Vec<_> =
        files_in(packs).filter(|file| has_ending(file, "idx") && is_small(file) && !is_marked(file)).collect();
    small.sort_by_cached_key(|index| newest_first(index));
    if small.len() < MANY_SMALL || packs.join("multi-pack-index").exists() { Vec::new() } else { small }
}

/// The objects in one folder of packs, and no others.
fn only(packs: &Path) -> Result<Odb<'static>> {
    let objects = Odb::new()?;
    objects.add_disk_alternate(&packs.parent().unwrap_or(packs).to_string_lossy())?;
    Ok(objects)
}

fn write_pack(repository: &Repository, ids: &[Oid], folder: &Path) -> Result<()> {
    // Differences are sought among objects of one name.
    let (mut names, all) = (ids.iter().map(|&id| (id, None)).collect::<FxHashMap<_, _>>(), repository.odb()?);
    for &id in ids.iter().filter(|&&id| all.read_header(id).is_ok_and(|(_, kind)| kind == ObjectType::Tree)) {
        for entry in &repository.find_tree(id)? {
            if let Some(name @ None) = names.get_mut(&entry.id()) {
                *name = Some(String::from_utf8_lossy(entry.name_bytes()).into_owned());
            }
        }
    }
    let mut builder = repository.packbuilder()?;
    builder.set_threads(1);
    ids.iter().try_for_each(|id| builder.insert_object(*id, names[id].as_deref()))?;
    Ok(builder.write(folder, 0o444)?)
}
