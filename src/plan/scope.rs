//! Who may write what. The store asks before every write.

use std::collections::BTreeMap;

use super::ladder::{self, Step};
use crate::message::Result;
use crate::prose::TextHash;
use crate::refused;
use crate::story::{
    Approval, Author, Book, BookPath, CardGrant, Channel, ChapterId, Character, Decision, DecisionId, Folder, Profile,
    Publication, Reading, Recap, Revision, RevisionId, Shifts, Source, Status, Stretch, Talk, Work, record,
};

#[derive(Debug, Clone, Copy)]
pub enum Actor<'a> {
    Author(&'a Author),
    /// A run that was allowed to approve cards.
    Grantee(&'a CardGrant),
    Writer(ChapterId),
    Outliner(ChapterId),
    Keeper(ChapterId),
    Reviewer(ChapterId),
    /// It only proposes, and answers questions.
    Editor(ChapterId),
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
            Self::Keeper(_) => "keeper",
            Self::Reviewer(_) => "reviewer",
            Self::Editor(_) => "editor",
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

/// An author who has not yet said so is asked before readers' text changes under them.
pub fn may_change_published(
    book: &dyn Book,
    actor: Actor<'_>,
    changes: &BTreeMap<BookPath, Option<Vec<u8>>>,
) -> Result<()> {
    let mut changed = Vec::new();
    for (path, after) in changes.iter().filter(|_| matches!(actor, Actor::Author(author) if !author.is_sure())) {
        if let Some((Folder::Chapters, id)) = path.chapter()
            && book.read(&Publication::path(id))?.is_some()
        {
            let after = after.as_deref().map(|bytes| TextHash::of(&String::from_utf8_lossy(bytes)));
            changed.extend((book.read(path)?.map(|now| TextHash::of(&now)) != after).then_some(id));
        }
    }
    if changed.is_empty() { Ok(()) } else { Err(refused!("error.published", chapters = ChapterId::ranges(&changed))) }
}

/// `after` is what the file would hold.
pub fn may_write(book: &dyn Book, actor: Actor<'_>, path: &BookPath, after: Option<&[u8]>) -> Result<()> {
    let text = String::from_utf8_lossy(after.unwrap_or_default());
    let is_new_question = || -> Result<bool> {
        let is_question = path.stem().parse().is_ok_and(|id: DecisionId| id.path() == *path);
        Ok(is_question
            && book.read(path)?.is_none()
            && record::parse::<Decision>(path.as_str(), &text)?.answer.is_none())
    };
    let is_proposal = |that: &dyn Fn(Revision) -> bool| -> Result<bool> {
        let is_open = path.stem().parse().is_ok_and(|id: RevisionId| id.path(Status::Open) == *path);
        Ok(is_open && book.record::<Revision>(path)?.is_some_and(that))
    };
    // A job that proposes many files adds each to one proposal as it is paid for.
    let is_own_groundwork = || is_proposal(&|revision| matches!(revision.origin, Source::Digest | Source::Development));
    let is_revision = |id: RevisionId| [Status::Open, Status::Applied].iter().any(|&status| id.path(status) == *path);
    let is_approval = |id: ChapterId| Approval::path(id) == *path;
    let is_authors = |agents: Option<TextHash>| -> Result<bool> {
        Ok(book.read(path)?.is_some_and(|text| Some(TextHash::of(&text)) != agents))
    };
    match (actor, path.chapter()) {
        (Actor::Author(_), _) => Ok(()),
        _ if path.stem().parse().is_ok_and(is_revision) && book.read(path)?.is_none() => Ok(()),
        (Actor::Grantee(_), _) if path.stem().parse().is_ok_and(is_approval) => Ok(()),
        (Actor::Writer(id) | Actor::Outliner(id) | Actor::Keeper(id) | Actor::Reviewer(id) | Actor::Editor(id), _)
            if Work::path(id) == *path =>
        {
            Ok(())
        }
        (Actor::Writer(id), _) if is_proposal(&|own| own.briefed.is_some() && own.chapter() == Some(id))? => Ok(()),
        (Actor::Editor(_), _) if Talk::path() == *path => Ok(()),
        (Actor::Reviewer(id), _) if Reading::path(id) == *path || is_new_question()? => Ok(()),
        (Actor::Reviewer(_), _) if BookPath::lessons() == *path => {
            let only_adds = text.starts_with(&book.read(path)?.unwrap_or_default());
            if only_adds { Ok(()) } else { Err(refused!("error.authors_text", path = path)) }
        }
        (Actor::Outliner(_) | Actor::Keeper(_), _) if is_new_question()? || is_own_groundwork()? => Ok(()),
        (Actor::Keeper(id), _) if path.ledger() == Some(id) || Shifts::path(id) == *path => Ok(()),
        (Actor::Keeper(_), _) if Stretch::of_path(path).is_some() => {
            let is_own = book
                .read(path)?
                .is_none_or(|text| Recap::parse(path.clone(), &text).is_some_and(|recap| recap.is_keepers));
            if is_own { Ok(()) } else { Err(refused!("error.authors_text", path = path)) }
        }
        (Actor::Keeper(_), _) if [Profile::CAST, Profile::WORLD].contains(&path.folder()) && path.is_text() => {
            let is_pending = Character::parse(path.clone(), Ok(text.into_owned())).profile.pending;
            if is_pending && book.read(path)?.is_none() {
                Ok(())
            } else {
                Err(refused!("error.authors_text", path = path))
            }
        }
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
