//! The author's decisions about cards and drafts.

use super::in_order;
use crate::gate::{Chain, Finding};
use crate::message::Result;
use crate::plan::{self, Actor, Cursor, Draft};
use crate::prose::TextHash;
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::{
    Approval, Author, Book, BookPath, CardGrant, Change, Channel, ChapterId, Exemption, Exemptions, FindingId, Folder,
    Origin, Provenance, Reading, Revision, RevisionId, Scope, Source, Status, Work, record,
};
use crate::{failed, refused};

fn draft_of(book: &dyn Book, id: ChapterId) -> Result<(BookPath, String)> {
    let missing = || {
        if book.has(Folder::Chapters, id) {
            refused!("error.already_accepted", chapter = id)
        } else {
            failed!("error.no_draft", chapter = id)
        }
    };
    Ok((book.path(Folder::Drafts, id), book.text(Folder::Drafts, id)?.ok_or_else(missing)?))
}

/// Runs `each` on every chapter, as one operation.
fn for_each<T>(
    store: &Store,
    actor: Actor<'_>,
    act: Act,
    ids: &[ChapterId],
    each: impl Fn(&mut Transaction<'_>, ChapterId) -> Result<T>,
) -> Result<Vec<T>> {
    let ids = in_order(ids);
    store.transact(actor, |transaction| {
        Ok((Operation::new(act, ids.clone()), ids.iter().map(|&id| each(transaction, id)).collect::<Result<_>>()?))
    })
}

pub fn approve(store: &Store, author: &Author, ids: &[ChapterId]) -> Result<()> {
    approve_as(store, Actor::Author(author), author.channel(), ids)
}

pub fn approve_under_grant(store: &Store, grant: &CardGrant, id: ChapterId) -> Result<()> {
    approve_as(store, Actor::Grantee(grant), grant.channel(), &[id])
}

fn approve_as(store: &Store, actor: Actor<'_>, channel: Channel, ids: &[ChapterId]) -> Result<()> {
    for_each(store, actor, Act::Approve, ids, |transaction, id| {
        let path = transaction.book().path(Folder::Cards, id);
        let card = transaction.book().card(id)?.ok_or_else(|| failed!("error.no_card", chapter = id, path = &path))?;
        if !card.problems.is_empty() && !card.by_author {
            return Err(refused!("cursor.card_faulty", path = &path, problems = card.problems));
        }
        transaction.include(path);
        transaction.put(
            Approval::path(id),
            &Approval { card: card.hash, by_person: matches!(actor, Actor::Author(_)), channel, at: record::now() },
        )
    })
    .map(drop)
}

/// Moves drafts into the book, in order and only past the gates.
pub fn accept(store: &Store, author: &Author, ids: &[ChapterId]) -> Result<()> {
    let ids = in_order(ids);
    store.transact(Actor::Author(author), |transaction| {
        let book = transaction.book();
        let chain = Chain::new(book);
        for &id in &ids {
            let (path, text) = draft_of(book, id)?;
            if let Some(taken) = book.find(Folder::Chapters, id) {
                return Err(refused!("error.number_taken", chapter = id, path = taken));
            }
            if let Some(earlier) = book.ids(Folder::Drafts).find(|other| *other < id && !ids.contains(other)) {
                return Err(refused!("error.out_of_order", chapter = id, earlier = earlier));
            }
            let draft = Draft::assess(&chain, id)?;
            if draft.report.features.hash != TextHash::of(&text) {
                return Err(refused!("error.keeps_changing"));
            } else if let Some(fault) = draft.report.unread.first() {
                return Err(fault.clone());
            } else if draft.is_blocked() {
                return Err(refused!("error.blocked", chapter = id, findings = draft.report.block_messages()));
            } else if draft.stale {
                return Err(refused!("cursor.stale", chapter = id));
            }
            let origin = if draft.work.draft.is_some() { Origin::Model } else { Origin::Author };
            transaction.put(Provenance::path(id), &Provenance { origin, text: draft.report.features.hash })?;
            transaction.set(BookPath::numbered(Folder::Chapters, id), transaction.bytes(&path)?);
            transaction.set(path, None);
        }
        Ok((Operation::new(Act::Accept, ids.clone()), ()))
    })
}

/// Takes drafts out of the book and keeps each as a revision. Later drafts go stale.
pub fn reject(store: &Store, author: &Author, ids: &[ChapterId]) -> Result<Vec<RevisionId>> {
    for_each(store, Actor::Author(author), Act::Reject, ids, take_out)
}

pub(super) fn take_out(transaction: &mut Transaction<'_>, id: ChapterId) -> Result<RevisionId> {
    let book = transaction.book();
    let (path, text) = draft_of(book, id)?;
    transaction.set(path.clone(), None);
    transaction.set(Reading::path(id), None);
    transaction.update(Work::path(id), |work: &mut Work| {
        (work.draft, work.follows, work.orphaned, work.ahead) = (None, None, false, false);
        (work.rests_on, work.unextracted, work.unreviewed, work.sent_back) = (Vec::new(), None, None, None);
        work.open_epoch();
    })?;
    super::ledgers::forget(transaction, id)?;
    for later in book.ids(Folder::Drafts).filter(|&other| other > id) {
        transaction.update(Work::path(later), |work: &mut Work| work.orphaned = true)?;
    }
    transaction.file(&Revision::new(Source::Rejected, Status::Discarded, Change { path, base: String::new(), text }))
}

/// Keeps stale drafts as they are.
pub fn keep(store: &Store, author: &Author, ids: &[ChapterId]) -> Result<()> {
    for_each(store, Actor::Author(author), Act::Keep, ids, |transaction, id| {
        draft_of(transaction.book(), id)?;
        let (ending, memory) = (plan::ending_before(transaction.book(), id)?, transaction.book().memory());
        transaction.update(Work::path(id), |work: &mut Work| {
            (work.follows, work.orphaned) = (Some(ending), false);
            work.rests_on.retain(|&mark| memory.says_before(mark, id));
        })
    })
    .map(drop)
}

/// Closes the breaker by giving drafts a fresh repair budget.
pub fn retry(store: &Store, author: &Author, ids: &[ChapterId]) -> Result<()> {
    for_each(store, Actor::Author(author), Act::Retry, ids, |transaction, id| {
        draft_of(transaction.book(), id)?;
        transaction.update(Work::path(id), Work::open_epoch)
    })
    .map(drop)
}

/// Lets a chapter's present text past its present blocks. `seen` is the text that the author was
/// shown, when they were shown one.
pub fn unlock(
    store: &Store,
    author: &Author,
    id: ChapterId,
    reason: &str,
    seen: Option<TextHash>,
) -> Result<Vec<Finding>> {
    store.transact(Actor::Author(author), |transaction| {
        let chain = Chain::new(transaction.book());
        let report = chain.check(id)?;
        if seen.is_some_and(|seen| seen != report.features.hash) {
            return Err(refused!("error.changed_since", chapter = id));
        } else if !report.is_blocked() {
            return Err(refused!("error.not_blocked", chapter = id));
        }
        let blocks: Vec<Finding> = report.blocks().cloned().collect();
        let scope =
            Scope::Unlock { text: report.features.hash, blocked_action: Cursor::held_up(&chain)?.id().to_owned() };
        exempt(store, transaction, author, id, scope, blocks.iter().map(Finding::id).collect(), reason)?;
        if let Some(path) = chain.book.prose_path(id) {
            transaction.include(path.clone());
        }
        Ok((Operation::new(Act::Unlock, [id]), blocks))
    })
}

pub(super) fn exempt(
    store: &Store,
    transaction: &mut Transaction<'_>,
    author: &Author,
    id: ChapterId,
    scope: Scope,
    findings: Vec<FindingId>,
    reason: &str,
) -> Result<()> {
    if reason.trim().is_empty() && matches!(scope, Scope::Unlock { .. }) {
        return Err(failed!("error.no_reason"));
    }
    let exemption = Exemption {
        scope,
        book: transaction.book().settings().id.clone(),
        chapter: id,
        person: store.person()?,
        reason: reason.trim().to_owned(),
        channel: author.channel(),
        at: record::now(),
        findings,
    };
    transaction.update(Exemptions::path(id), |exemptions: &mut Exemptions| exemptions.all.push(exemption))
}
