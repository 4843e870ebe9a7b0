//! Which repository a book belongs to, and whether it is safe to write there.

use std::fs::{self, File};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use git2::{Repository, RepositoryInitOptions};

use super::disk;
use crate::failed;
use crate::message::{AtPath, Result};
use crate::story::BookPath;

#[derive(Debug, Clone)]
pub(super) struct Place {
    pub work_tree: PathBuf,
    /// The book's folder within the work tree.
    pub prefix: PathBuf,
    pub state: PathBuf,
}

impl Place {
    /// A git directory may have come in someone else's archive, so it must not lead anywhere else.
    pub fn of(root: &Path) -> Result<Self> {
        let own = root.join(".git");
        if !own.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return Ok(Self::enclosing(root)?.unwrap_or_else(|| Self::own(root)));
        }
        if own.join("commondir").exists() {
            return Err(failed!("error.foreign_git", path = &own));
        }
        refuse_links(&own).map(|()| Self::own(root))
    }

    pub fn own(root: &Path) -> Self {
        Self { work_tree: root.to_owned(), prefix: PathBuf::new(), state: root.join(".git/inkgate") }
    }

    /// A repository further up is the book's only if it tracks the book.
    fn enclosing(root: &Path) -> Result<Option<Self>> {
        let Some(work_tree) = root.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok()) else {
            return Ok(None);
        };
        let (prefix, marker) = (root.strip_prefix(work_tree).unwrap_or(root).to_owned(), work_tree.join(".git"));
        let tracks = |repository: &Repository| {
            let settings = prefix.join(BookPath::settings().as_str());
            work_tree == root || repository.index().is_ok_and(|index| index.get_path(&settings, 0).is_some())
        };
        match Repository::open(work_tree).ok().filter(tracks) {
            Some(repository) if is_for(&repository, work_tree) => {
                [repository.path(), repository.commondir()].into_iter().try_for_each(refuse_links)?;
                let state = repository.path().join("inkgate").join(&prefix);
                Ok(Some(Self { state, work_tree: work_tree.to_owned(), prefix }))
            }
            None if work_tree != root => Ok(None),
            _ => Err(failed!("error.foreign_git", path = &marker)),
        }
    }

    pub fn is_initialised(&self) -> bool {
        self.work_tree.join(".git").exists()
    }

    /// The repository is made aside, since git can do nothing with half of one.
    pub fn init_if_missing(&self) -> Result<()> {
        let (folder, site) = (&self.work_tree, self.work_tree.join(".git.inkgate"));
        let _alone = File::open(folder).and_then(|open| open.lock().map(|()| open)).at(folder)?;
        if !self.is_initialised() {
            disk::absent_is_none(fs::remove_dir_all(&site)).at(&site)?;
            let mut options = RepositoryInitOptions::new();
            let made = Repository::init_opts(&site, options.initial_head("main")?.external_template(false).bare(true))?;
            // libgit2 reports success when a full disk has kept it from writing the real HEAD.
            disk::write_synced(&site.join("HEAD"), b"ref: refs/heads/main\n")?;
            made.config()?.set_bool("core.bare", false)?;
            fs::rename(&site, folder.join(".git")).at(&site)?;
        }
        Ok(())
    }
}

/// Whether it lies in this folder or names it, as the repository of a worktree or a submodule does.
fn is_for(repository: &Repository, work_tree: &Path) -> bool {
    let is_named = repository.is_worktree()
        || repository.config().is_ok_and(|config| config.get_entry("core.worktree").is_ok())
        || work_tree.join(".git").symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    is_named
        && repository.workdir().is_some_and(|folder| real(folder) == work_tree)
        && real(repository.path()).starts_with(real(repository.commondir()))
}

/// Looks wherever we or libgit2 open a file for writing. Hooks are never run, and may be links.
fn refuse_links(git: &Path) -> Result<()> {
    let mut waiting = vec![(git.to_owned(), false), (git.join("objects"), false)];
    waiting.extend(["inkgate", "logs", "refs"].map(|name| (git.join(name), true)));
    waiting.reverse();
    while let Some((folder, is_deep)) = waiting.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && is_deep => waiting.push((entry.path(), true)),
                Ok(kind) if (kind.is_symlink() || kind.is_fifo()) && entry.path() != git.join("hooks") => {
                    return Err(failed!("error.link", path = &entry.path()));
                }
                _ => {}
            }
        }
    }
    Ok(())
}
