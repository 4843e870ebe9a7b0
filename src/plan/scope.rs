//! Who may write what. The store asks before every write.

use super::ladder::{self, Step};
use crate::message::Result;
use crate::prose::TextHash;
use crate::refused;
use crate::story::{Approval, Author, Book, BookPath, CardGrant, Channel, ChapterId, Folder, RevisionId, Status, Work};

#[derive(Debug, Clone, Copy)]
pub enum Actor<'a> {
    Author(&'a Author),
    /// A run that was allowed to approve cards.
    Grantee(&'a CardGrant),
    Writer(ChapterId),
    Outliner(ChapterId),
    /// Anyone else, who can only propose.
    Proposer,
    /// The store itself, keeping text that would be lost.
    Store,
}

impl Actor<'_> {
    pub fn id(self) -> &'static str {
        match self {
            Self::Author(_) => "author",
            Self::Grantee(_) => "run",
            Self::Writer(_) => "writer",
            Self::Outliner(_) => "outliner",
            Self::Proposer => "proposer",
            Self::Store => "store",
        }
    }

    pub fn channel(self) -> Option<Channel> {
        match self {
            Self::Author(author) => Some(author.channel()),
            Self::Grantee(grant) => Some(grant.channel()),
            _ => None,
        }
    }
}

pub fn may_write(book: &dyn Book, actor: Actor<'_>, path: &BookPath) -> Result<()> {
    let is_revision = |id: RevisionId| [Status::Open, Status::Applied].iter().any(|&status| id.path(status) == *path);
    let is_approval = |id: ChapterId| Approval::path(id) == *path;
    let is_authors = |agents: Option<TextHash>| -> Result<bool> {
        Ok(book.read(path)?.is_some_and(|text| Some(TextHash::of(&text)) != agents))
    };
    match (actor, path.chapter()) {
        (Actor::Author(_), _) => Ok(()),
        _ if path.stem().parse().is_ok_and(is_revision) && book.read(path)?.is_none() => Ok(()),
        (Actor::Grantee(_), _) if path.stem().parse().is_ok_and(is_approval) => Ok(()),
        (Actor::Writer(id) | Actor::Outliner(id), _) if Work::path(id) == *path => Ok(()),
        (Actor::Writer(id), Some((Folder::Drafts, file))) if file == id && !book.has(Folder::Chapters, id) => {
            let work = book.work(id)?;
            if is_authors(work.draft)? {
                Err(refused!("error.authors_text", path = path))
            } else if book.has(Folder::Drafts, id)
                && matches!(ladder::next(&work, book.card(id)?.as_ref()), Step::Broken(_))
            {
                Err(refused!("error.breaker_open", chapter = id))
            } else {
                Ok(())
            }
        }
        (Actor::Outliner(id), Some((Folder::Cards, file))) if file == id => {
            let approved = book.card(id)?.map(|card| book.approval(id, &card)).transpose()?.flatten().is_some();
            if approved || is_authors(book.work(id)?.card)? {
                Err(refused!("error.authors_text", path = path))
            } else {
                Ok(())
            }
        }
        _ => Err(refused!("error.out_of_scope", actor = actor.id(), path = path)),
    }
}
