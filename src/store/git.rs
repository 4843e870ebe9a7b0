//! The few things that are asked of libgit2.

use std::path::{Path, PathBuf};

use git2::build::TreeUpdateBuilder;
use git2::{
    Commit, ConfigLevel, ErrorCode, FileMode, IndexEntry, IndexTime, ObjectType, Oid, Repository, RepositoryState,
    Signature, Tree,
};

use rustc_hash::FxHashMap;

use super::Store;
use super::place::Place;
use crate::message::{AtPath, Error, Result};
use crate::story::BookPath;
use crate::{failed, refused};

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        failed!("error.git", cause = error.message())
    }
}

/// A file's new blob, or nothing to remove it.
pub(super) type Update<'a> = (&'a BookPath, Option<Oid>);

pub(super) struct Git {
    pub repository: Repository,
    prefix: PathBuf,
}

impl Git {
    pub fn open(place: &Place) -> Result<Self> {
        Ok(Self { repository: Repository::open(&place.work_tree)?, prefix: place.prefix.clone() })
    }

    /// libgit2 syncs nothing unless this setting says so. It lives in a file of ours because git
    /// itself warns about it on every command.
    pub fn open_durable(place: &Place) -> Result<Self> {
        let settings = place.state.join("gitconfig");
        if !settings.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            std::fs::write(&settings, "[core]\n\tfsyncObjectFiles = true\n").at(&settings)?;
        }
        let git = Self::open(place)?;
        git.repository.config()?.add_file(&settings, ConfigLevel::App, false)?;
        Ok(git)
    }

    pub fn full_path(&self, path: &BookPath) -> PathBuf {
        self.prefix.join(path.as_str())
    }

    pub fn book_path(&self, full: &Path) -> Option<BookPath> {
        full.strip_prefix(&self.prefix).ok()?.to_str()?.parse().ok()
    }

    /// The branch that a commit would go on, if one may be made now.
    pub fn branch(&self) -> Result<String> {
        if self.repository.state() != RepositoryState::Clean {
            return Err(refused!("error.git_busy"));
        }
        let head = self.repository.find_reference("HEAD")?;
        head.symbolic_target()?.map(str::to_owned).ok_or_else(|| refused!("error.detached"))
    }

    /// Nothing before the first commit.
    pub fn tip(&self, reference: &str) -> Result<Option<Commit<'_>>> {
        match self.repository.find_reference(reference).and_then(|reference| reference.peel_to_commit()) {
            Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::UnbornBranch) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    pub fn tree_of<'a>(&'a self, commit: Option<&Commit<'a>>) -> Result<Tree<'a>> {
        Ok(match commit {
            Some(commit) => commit.tree()?,
            None => self.repository.find_tree(self.repository.treebuilder(None)?.write()?)?,
        })
    }

    pub fn blobs(&self) -> Blobs<'_> {
        Blobs { git: self, folders: FxHashMap::default() }
    }

    /// Whether a commit after `since` has these bytes as the file.
    pub fn has_had(&self, path: &BookPath, bytes: &[u8], since: Option<Oid>) -> Result<bool> {
        let (wanted, mut blobs) = (Oid::hash_object(ObjectType::Blob, bytes)?, self.blobs());
        let mut later = self.ancestry()?.take_while(|commit| Some(commit.id()) != since);
        Ok(later.any(|commit| commit.tree().is_ok_and(|tree| blobs.find(&tree, path) == Some(wanted))))
    }

    pub fn ancestry(&self) -> Result<impl Iterator<Item = Commit<'_>>> {
        Ok(std::iter::successors(self.tip("HEAD")?, |commit| commit.parent(0).ok()))
    }

    pub fn store_blob(&self, bytes: Option<&[u8]>) -> Result<Option<Oid>> {
        Ok(bytes.map(|bytes| self.repository.blob(bytes)).transpose()?)
    }

    pub fn read_blob(&self, id: Option<Oid>) -> Result<Option<Vec<u8>>> {
        Ok(id.map(|id| self.repository.find_blob(id)).transpose()?.map(|blob| blob.content().to_vec()))
    }

    /// The user's git identity, or their login name when they have none.
    pub fn signature(&self) -> Result<Signature<'static>> {
        let login = || Signature::now(&std::env::var("USER").unwrap_or_default(), "inkgate@localhost");
        Ok(self
            .repository
            .signature()
            .or_else(|_| login())
            .or_else(|_| Signature::now("author", "inkgate@localhost"))?)
    }

    /// Writes a commit that differs from its parent only in `updates`, and moves no reference.
    pub fn commit<'a>(
        &'a self,
        parent: Option<&Commit<'a>>,
        updates: &[Update<'_>],
        message: &str,
    ) -> Result<Commit<'a>> {
        let base = self.tree_of(parent)?;
        let mut builder = TreeUpdateBuilder::new();
        for &(path, blob) in updates {
            match blob {
                Some(blob) => builder.upsert(self.full_path(path), blob, FileMode::Blob),
                None => builder.remove(self.full_path(path)),
            }?;
        }
        let tree = self.repository.find_tree(builder.create_updated(&self.repository, &base)?)?;
        let signature = self.signature()?;
        Ok(self.repository.find_commit(self.repository.commit(
            None,
            &signature,
            &signature,
            message,
            &tree,
            parent.as_slice(),
        )?)?)
    }

    /// Moves the branch only if nobody else has.
    pub fn advance(&self, branch: &str, from: Option<Oid>, to: Oid) -> Result<()> {
        match from {
            Some(from) => self.repository.reference_matching(branch, to, true, from, "inkgate")?,
            None => self.repository.reference(branch, to, false, "inkgate")?,
        };
        Ok(())
    }

    pub fn index_lock(&self) -> PathBuf {
        self.repository.path().join("index.lock")
    }

    pub fn branch_lock(&self, branch: &str) -> PathBuf {
        self.repository.commondir().join(format!("{branch}.lock"))
    }

    /// Touches only these entries, so whatever else the author has staged stays staged.
    pub fn update_index(&self, updates: &[Update<'_>]) -> Result<()> {
        let mut index = self.repository.index()?;
        index.read(true)?;
        for &(path, blob) in updates {
            let full = self.full_path(path);
            let Some(id) = blob else {
                index.remove_path(&full)?;
                continue;
            };
            // With no size or time, git compares the file's content, which is right even if it has changed since.
            let (never, path) = (IndexTime::new(0, 0), full.into_os_string().into_encoded_bytes());
            let mode = FileMode::Blob.into();
            index.add(&IndexEntry {
                ctime: never,
                mtime: never,
                dev: 0,
                ino: 0,
                mode,
                uid: 0,
                gid: 0,
                file_size: 0,
                id,
                flags: 0,
                flags_extended: 0,
                path,
            })?;
        }
        Ok(index.write()?)
    }
}

/// Finds files in commits. libgit2 would read a large folder's list again for each.
pub(super) struct Blobs<'a> {
    git: &'a Git,
    folders: FxHashMap<PathBuf, Tree<'a>>,
}

impl Blobs<'_> {
    pub fn find(&mut self, root: &Tree<'_>, path: &BookPath) -> Option<Oid> {
        let folder = self.git.full_path(path).parent()?.to_owned();
        let id = if folder.is_empty() { root.id() } else { root.get_path(&folder).ok()?.id() };
        if self.folders.get(&folder).is_none_or(|known| known.id() != id) {
            self.folders.insert(folder.clone(), self.git.repository.find_tree(id).ok()?);
        }
        self.folders.get(&folder)?.get_name(path.name()).map(|entry| entry.id())
    }
}

impl Store {
    /// The branch that operations would commit to, or why there is none.
    pub fn branch(&self) -> Result<String> {
        self.prepare()?;
        Git::open(&self.place)?.branch()
    }

    /// The name that goes on commits and unlocks.
    pub fn person(&self) -> Result<String> {
        self.prepare()?;
        Ok(String::from_utf8_lossy(Git::open(&self.place)?.signature()?.name_bytes()).into_owned())
    }
}
