//! Reading the book's past from git.

use git2::{Commit, Oid};
use jiff::Timestamp;

use super::git::Git;
use super::operation::{ACTOR, CHANNEL};
use super::{CommitId, Operation, Store, disk};
use crate::failed;
use crate::message::{Message, Result};
use crate::msg;
use crate::story::{BookPath, Channel};

#[derive(Debug, Clone, PartialEq)]
pub struct Logged {
    pub id: CommitId,
    pub at: Timestamp,
    /// Absent for a commit that the author made with git.
    pub operation: Option<Operation>,
    pub actor: Option<String>,
    pub channel: Option<Channel>,
    pub subject: String,
}

impl Logged {
    fn of(commit: &Commit<'_>) -> Self {
        let parsed = commit.message().and_then(git2::message_trailers_strs).ok();
        let trailers: Vec<(&str, &str)> = parsed.iter().flat_map(|parsed| parsed.iter()).collect();
        let value = |wanted: &str| trailers.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
        Self {
            id: CommitId(commit.id()),
            at: Timestamp::from_second(commit.time().seconds()).unwrap_or_default(),
            operation: Operation::parse(&trailers),
            actor: value(ACTOR).map(str::to_owned),
            channel: value(CHANNEL).and_then(Channel::from_id),
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned(),
        }
    }

    /// Who did it, and for the author through which channel.
    pub fn by(&self) -> Message {
        let actor = Message::named("actor", self.actor.as_deref().unwrap_or("git"));
        match self.channel {
            Some(channel) => msg!("by_channel", actor = actor, channel = Message::named("channel", channel.id())),
            None => msg!("by", actor = actor),
        }
    }

    pub fn describe(&self) -> Message {
        self.operation.as_ref().map_or_else(|| msg!("own_commit", subject = &self.subject), Operation::describe)
    }
}

pub struct FileChange {
    pub path: BookPath,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// A file's text, and the commit that gave it that text.
#[derive(Debug, Clone)]
pub struct Version {
    pub commit: Logged,
    pub text: String,
}

impl Store {
    fn git(&self) -> Result<Option<Git>> {
        self.place.is_initialised().then(|| Git::open(&self.place)).transpose()
    }

    /// Walks the log from the newest commit, only as far as `read` does.
    pub fn log<T>(&self, read: impl FnOnce(&mut dyn Iterator<Item = Logged>) -> T) -> Result<T> {
        Ok(match self.git()? {
            Some(git) => read(&mut git.ancestry()?.map(|commit| Logged::of(&commit))),
            None => read(&mut std::iter::empty()),
        })
    }

    pub fn changes(&self, id: CommitId) -> Result<Vec<FileChange>> {
        let git = self.git()?.ok_or_else(|| failed!("error.no_operation", id = id))?;
        let commit = git.repository.find_commit(id.0)?;
        let (old, new) = (git.tree_of(commit.parent(0).ok().as_ref())?, commit.tree()?);
        let difference = git.repository.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        let paths = difference.deltas().filter_map(|delta| git.book_path(delta.new_file().path()?));
        let (mut before, mut after) = (git.blobs(), git.blobs());
        paths
            .map(|path| {
                Ok(FileChange {
                    before: git.read_blob(before.find(&old, &path))?,
                    after: git.read_blob(after.find(&new, &path))?,
                    path,
                })
            })
            .collect()
    }

    /// Nothing if this copy of the book does not have it.
    pub fn version(&self, id: &str) -> Option<String> {
        let bytes = self.git().ok()??.read_blob(Some(id.parse().ok()?)).ok()??;
        crate::story::record::decode(id, &bytes).ok()
    }

    /// The texts that the first of `paths` to exist has had, newest first.
    pub fn versions(&self, paths: &[BookPath], most: usize) -> Result<Vec<Version>> {
        let Some(git) = self.git()? else { return Ok(Vec::new()) };
        let (mut found, mut paths) = (Vec::<(Oid, BookPath, Commit<'_>)>::new(), paths.to_vec());
        let mut blobs = git.blobs();
        for commit in git.ancestry()? {
            let tree = commit.tree()?;
            let here = paths.iter().find_map(|path| Some((blobs.find(&tree, path)?, path.clone())));
            if let Some(moves) = Logged::of(&commit).operation.map(|done| done.moves).filter(|moves| !moves.is_empty())
            {
                let back = moves.reversed();
                // A number that another chapter gave up here had no text of this one's before.
                paths = paths
                    .iter()
                    .map(|path| back.path(path))
                    .zip(&paths)
                    .filter(|(earlier, path)| moves.path(earlier) == **path)
                    .map(|(earlier, _)| earlier)
                    .collect();
            }
            let Some((blob, path)) = here else { continue };
            // The oldest commit with a text is the one that made it.
            found.pop_if(|(last, ..)| *last == blob);
            if found.len() == most {
                break;
            }
            found.push((blob, path, commit));
        }
        let version = |(blob, path, commit): &(Oid, BookPath, Commit<'_>)| {
            Ok(Version {
                commit: Logged::of(commit),
                text: disk::decode(path, git.read_blob(Some(*blob))?.unwrap_or_default())?,
            })
        };
        found.iter().map(version).collect()
    }
}
