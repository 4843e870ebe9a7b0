//! Writing ledgers: the keeper's readings, free restamps, and the author's corrections.

use std::collections::BTreeSet;

use crate::message::Result;
use crate::plan::keeping::extract::Extract;
use crate::plan::{Actor, changes, upkeep};
use crate::prose::{Mark, Quotable, TextHash};
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::ledger::{Claim, Hand, Kind, Ledger, LedgerFile, Stamp};
use crate::story::{Author, Book, BookPath, Call, ChapterId, Shift, Shifts, Work, fallen, slot_of};
use crate::{failed, refused};

fn open(transaction: &Transaction<'_>, id: ChapterId) -> Result<(BookPath, LedgerFile)> {
    let book = transaction.book();
    let path = book.ledger_path(id);
    if let Some(Err(fault)) = book.ledgers().iter().find(|filed| filed.id == id).map(|filed| &filed.ledger) {
        return Err(fault.clone());
    }
    LedgerFile::open(&path, &transaction.text(&path)?.unwrap_or_default()).map(|file| (path, file))
}

fn note_shifts(transaction: &mut Transaction<'_>, id: ChapterId, shifts: Vec<Shift>) -> Result<()> {
    let book = transaction.book();
    let has_later = book.all_prose().last().is_some_and(|(last, _)| *last > id)
        || crate::plan::pending_cards(book).any(|card| card > id);
    if shifts.is_empty() || !has_later {
        return Ok(());
    }
    transaction.update(Shifts::path(id), |recorded: &mut Shifts| {
        recorded.open.retain(|old| shifts.iter().all(|new| new.id != old.id));
        recorded.open.extend(shifts);
    })
}

/// The blob of the chapter's file, if that still holds the text named by `hash`.
fn anchor(transaction: &mut Transaction<'_>, id: ChapterId, hash: TextHash) -> Result<String> {
    let Some(path) = transaction.book().prose_path(id) else { return Ok(String::new()) };
    let is_same = transaction.text(path)?.is_some_and(|text| TextHash::of(&text) == hash);
    if is_same { transaction.keep_version(path) } else { Ok(String::new()) }
}

/// Replaces the keeper's entries, and keeps the author's. `text` is what was read: if the chapter
/// has changed since, the ledger is stale from the start.
pub fn write_reading(store: &Store, id: ChapterId, text: &str, extract: &Extract, bill: &[Call]) -> Result<()> {
    store.transact(Actor::Keeper(id), |transaction| {
        transaction.update(Work::path(id), |work: &mut Work| {
            work.unextracted = None;
            work.calls.extend_from_slice(bill);
        })?;
        let book = transaction.book();
        if book.prose_path(id).is_none() {
            return Ok((Operation::new(Act::Spend, [id]), ()));
        }
        let (path, mut file) = open(transaction, id)?;
        let (old, hash) = (file.ledger.clone(), TextHash::of(text));
        let (claims, struck) = reconciled(book, &old, extract, text);
        file.remove(|_, claim| claim.hand == Hand::Keeper && !claims.contains(claim));
        if !old.summary_is_authors() {
            file.set_summary(&extract.summary);
        }
        if !old.tags_are_authors() {
            file.set_tags(&extract.tags);
        }
        let entered = claims.iter().map(|claim| claim.mark().to_string()).chain(struck).collect::<BTreeSet<_>>();
        file.set_stamp(&Stamp {
            text: hash,
            read: hash,
            blob: anchor(transaction, id, hash)?,
            summary: Mark::of([extract.summary.as_str()]),
            tags: Mark::of(extract.tags.iter().map(String::as_str)),
            claims: entered.into_iter().collect::<Vec<_>>().join(" "),
        })?;
        claims
            .iter()
            .filter(|claim| old.claims().all(|known| known.as_ref() != *claim))
            .for_each(|claim| file.add(claim));
        transaction.write(path, &file.text());

        let (roster, language) = (book.roster(), book.settings().language);
        let gone = old
            .claims()
            .filter(|was| was.hand == Hand::Keeper && claims.iter().all(|claim| claim.mark() != was.mark()));
        let successor = |was: &Claim| claims.iter().find(|claim| slot_of(claim, roster) == slot_of(was, roster));
        note_shifts(transaction, id, gone.map(|was| changes::shift(was, successor(was), roster, language)).collect())?;
        Ok((Operation::new(Act::Extract, [id]), ()))
    })
}

/// The keeper's entries after a new reading, and the marks of those that the author struck.
fn reconciled(book: &dyn Book, old: &Ledger, extract: &Extract, text: &str) -> (Vec<Claim>, Vec<String>) {
    let (roster, quotable) = (book.roster(), Quotable::new(text));
    let present: Vec<String> =
        old.claims().filter(|claim| claim.hand == Hand::Keeper).map(|claim| claim.mark().to_string()).collect();
    let entered = old.stamp.iter().flat_map(|stamp| stamp.claims.split_whitespace()).map(str::to_owned);
    let struck: Vec<String> = entered.filter(|mark| !present.contains(mark)).collect();
    let mut claims: Vec<Claim> = Vec::new();
    for new in extract.claims.iter().filter(|new| !struck.contains(&new.mark().to_string())) {
        let rivals: Vec<_> = old.claims().filter(|claim| slot_of(claim, roster) == slot_of(new, roster)).collect();
        // Other words for the same passage are not a change of fact.
        let overlaps = |claim: &Claim| {
            quotable
                .find(claim.evidence())
                .zip(quotable.find(new.evidence()))
                .is_some_and(|(one, other)| one.overlaps(other))
        };
        let same = rivals.iter().find(|claim| claim.state == new.state && !claims.contains(claim) && overlaps(claim));
        if rivals.iter().all(|claim| claim.hand == Hand::Keeper) {
            claims.push(same.map_or(new, |claim| claim.as_ref()).clone());
        }
    }
    (claims, struck)
}

/// The chapter's text, if it differs so little from what the keeper read that its ledger holds.
pub fn restampable(store: &Store, book: &dyn Book, id: ChapterId) -> Option<String> {
    let (ledger, text) = (
        book.ledgers().iter().find(|filed| filed.id == id)?.ledger.as_ref().ok()?,
        book.read(book.prose_path(id)?).ok()??,
    );
    let stamp = ledger.stamp.as_ref()?;
    let read = store.version(&stamp.blob).filter(|read| TextHash::of(read) == stamp.read)?;
    (upkeep::is_small_edit(&read, &text, book.lexicon(), &book.roster().names) && fallen(ledger, &text).is_empty())
        .then_some(text)
}

/// Marks ledgers as right for their present text, where no model is needed to know it. Gives those.
pub fn restamp(store: &Store, ids: &[ChapterId]) -> Result<Vec<ChapterId>> {
    let snapshot = store.snapshot()?;
    let mut done = Vec::new();
    for &id in ids {
        let Some(text) = restampable(store, &snapshot, id) else { continue };
        store.transact(Actor::Keeper(id), |transaction| {
            let (path, mut file) = open(transaction, id)?;
            let stamp = file.ledger.stamp.clone().ok_or_else(|| refused!("error.moved", path = &path))?;
            file.set_stamp(&Stamp { text: TextHash::of(&text), ..stamp })?;
            transaction.write(path, &file.text());
            Ok((Operation::new(Act::Restamp, [id]), ()))
        })?;
        done.push(id);
    }
    Ok(done)
}

/// Records that the keeper gave nothing usable, so that the chapter shows as not extracted.
pub fn write_failure(store: &Store, id: ChapterId, text: TextHash, bill: &[Call]) -> Result<()> {
    store.transact(Actor::Keeper(id), |transaction| {
        transaction.update(Work::path(id), |work: &mut Work| {
            work.unextracted = Some(text);
            work.calls.extend_from_slice(bill);
        })?;
        Ok((Operation::new(Act::Spend, [id]), ()))
    })
}

/// Takes out what the keeper read in a draft that is leaving the book.
pub(super) fn forget(transaction: &mut Transaction<'_>, id: ChapterId) -> Result<()> {
    let Ok((path, mut file)) = open(transaction, id) else { return Ok(()) };
    if file.ledger.stamp.is_some() {
        let ledger = file.ledger.clone();
        file.remove(|_, claim| claim.hand == Hand::Keeper);
        file.remove_stamp(!ledger.summary_is_authors(), !ledger.tags_are_authors());
        transaction.set(path, Some(file.text()).filter(|text| !text.trim().is_empty()).map(Into::into));
    }
    Ok(())
}

/// Enters the author's word, in place of whatever the ledger says about the same thing, and of the
/// entry that it `corrects`.
pub fn record(store: &Store, author: &Author, id: ChapterId, claim: &Claim, corrects: Option<Mark>) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let (roster, language) = (transaction.book().roster(), transaction.book().settings().language);
        let (path, mut file) = open(transaction, id)?;
        // A thread may be planted and paid off in one chapter.
        let is_replaced = |old: &Claim| {
            let is_same = slot_of(old, roster) == slot_of(claim, roster)
                && (old.kind() != Kind::Thread || old.agrees_with(claim));
            is_same || Some(old.mark()) == corrects
        };
        let replaced = file.ledger.claims().filter(|old| is_replaced(old) && old.mark() != claim.mark());
        let shifts = replaced.map(|old| changes::shift(old, Some(claim), roster, language)).collect();
        file.remove(|_, old| is_replaced(old));
        file.add(claim);
        transaction.write(path, &file.text());
        note_shifts(transaction, id, shifts)?;
        Ok((Operation::new(Act::Record, [id]).detail(&claim.topic()), ()))
    })
}

/// Which entry of a ledger is meant.
#[derive(Debug, Clone, Copy)]
pub enum Which {
    /// Counted from 1.
    Number(usize),
    Saying(Mark),
}

/// Takes an entry out. The keeper will not put it back.
pub fn strike(store: &Store, author: &Author, id: ChapterId, which: Which) -> Result<Claim> {
    store.transact(Actor::Author(author), |transaction| {
        let (roster, language) = (transaction.book().roster(), transaction.book().settings().language);
        let (path, mut file) = open(transaction, id)?;
        let found = file.ledger.claims().enumerate().find(|(index, claim)| match which {
            Which::Number(number) => index + 1 == number,
            Which::Saying(mark) => claim.mark() == mark,
        });
        let (index, claim) = found
            .map(|(index, claim)| (index, Claim::clone(claim)))
            .ok_or_else(|| failed!("error.no_entry", chapter = id))?;
        file.remove(|other, _| other == index);
        transaction.write(path, &file.text());
        note_shifts(transaction, id, vec![changes::shift(&claim, None, roster, language)])?;
        Ok((Operation::new(Act::Strike, [id]).detail(&claim.topic()), claim))
    })
}

/// The author has looked over what rests on these chapters' changed facts.
pub(super) fn settle_changes(transaction: &mut Transaction<'_>, id: ChapterId) -> Result<usize> {
    let book = transaction.book();
    let recorded: Shifts = book.record(&Shifts::path(id))?.unwrap_or_default();
    let open = changes::shifts(book, id, recorded);
    // Only those that still show in the ledger need remembering.
    let showing = changes::shifts(book, id, Shifts::default());
    if !open.is_empty() {
        transaction.put(
            Shifts::path(id),
            &Shifts { settled: showing.iter().map(|shift| shift.id).collect(), open: Vec::new() },
        )?;
    }
    Ok(open.len())
}
