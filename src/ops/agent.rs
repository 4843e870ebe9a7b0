//! What agents write. Text that may not go straight into the book becomes a proposal.

use crate::gate::{self, Report};
use crate::message::{ErrorKind, Result};
use crate::plan::edits::Candidate;
use crate::plan::{self, Actor, ladder};
use crate::prose::{Mark, TextHash};
use crate::refused;
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::{
    Attempt, Book, BookPath, Briefed, Call, Card, Change, ChapterId, Decision, DecisionId, FirstDraft, Folder, Recap,
    Revision, RevisionId, Source, Status, Strategy, Work, record,
};

/// What an agent saw when it began: the branch, its file, its card and the chapter before.
#[derive(Debug, Clone)]
pub struct Basis {
    pub id: ChapterId,
    pub path: BookPath,
    /// The file's text, which is empty if there was no file.
    pub text: String,
    branch: String,
    card: Option<TextHash>,
    previous: Option<TextHash>,
}

impl Basis {
    pub fn of(store: &Store, book: &dyn Book, folder: Folder, id: ChapterId) -> Result<Self> {
        let path = book.path(folder, id);
        // A plan does not rest on the wording of the chapter before.
        let previous = book.before(id).filter(|_| folder == Folder::Drafts);
        Ok(Self {
            id,
            text: book.read(&path)?.unwrap_or_default(),
            branch: store.branch()?,
            card: book.card(id)?.map(|card| card.hash),
            previous: previous.map(|(_, path)| book.features(path)).transpose()?.map(|features| features.hash),
            path,
        })
    }

    fn check(&self, store: &Store, book: &dyn Book, folder: Folder) -> Result<()> {
        let now = Self::of(store, book, folder, self.id)?;
        let same = now.branch == self.branch
            && now.path == self.path
            && TextHash::of(&now.text) == TextHash::of(&self.text)
            && now.card == self.card
            && now.previous == self.previous;
        if same { Ok(()) } else { Err(refused!("error.moved", path = &self.path)) }
    }

    /// What a draft on this basis is written from. `claims` are the ledger entries in its briefing.
    pub fn briefed(&self, book: &dyn Book, claims: &[Mark]) -> Result<Briefed> {
        let ahead = plan::first_unwritten(book)? < self.id;
        let (card, previous, epoch) = (self.card, self.previous.filter(|_| !ahead), book.work(self.id)?.epoch);
        Ok(Briefed { card, previous, ahead, epoch, claims: claims.to_vec() })
    }

    /// Text that was paid for on this basis and never landed. The furthest along is last.
    pub fn unlanded(&self, book: &dyn Book) -> Result<Vec<(RevisionId, Revision)>> {
        let (now, mut proposals) = (self.briefed(book, &[])?, book.proposals()?);
        let holds = |then: &Briefed| {
            (then.card, then.epoch) == (now.card, now.epoch) && (then.ahead || then.previous == now.previous)
        };
        proposals.retain(|(_, revision)| {
            revision.path() == Some(&self.path) && revision.briefed.as_ref().is_some_and(holds)
        });
        proposals.sort_by_key(|(id, revision)| (revision.origin == Source::Ahead, *id));
        Ok(proposals)
    }

    pub fn revision(&self, origin: Source, status: Status, text: &str) -> Revision {
        Revision::new(
            origin,
            status,
            Change { path: self.path.clone(), base: self.text.clone(), text: text.to_owned() },
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landed {
    InPlace,
    Proposed(RevisionId),
}

/// Tries the write, and proposes it if the basis has moved or the store refuses.
fn land(direct: Result<()>, propose: impl FnOnce() -> Result<RevisionId>) -> Result<Landed> {
    match direct {
        Ok(()) => Ok(Landed::InPlace),
        Err(error) if error.kind == ErrorKind::Refused => propose().map(Landed::Proposed),
        Err(error) => Err(error),
    }
}

pub fn propose(
    store: &Store,
    actor: Actor<'_>,
    basis: &Basis,
    revision: &Revision,
    bill: &[Call],
) -> Result<RevisionId> {
    store.transact(actor, |transaction| {
        let id = transaction.file(revision)?;
        transaction.update(Work::path(basis.id), |work: &mut Work| {
            work.card_note.take_if(|_| revision.origin == Source::Outliner);
            work.calls.extend_from_slice(bill);
        })?;
        Ok((Operation::new(Act::Propose, [basis.id]).of(id), id))
    })
}

/// `expanded` is whether the outliner was filling out a thin card.
pub fn write_card(
    store: &Store,
    basis: &Basis,
    text: &str,
    expanded: bool,
    question: Option<&Decision>,
    bill: &[Call],
) -> Result<Landed> {
    let actor = Actor::Outliner(basis.id);
    let direct = store.transact(actor, |transaction| {
        basis.check(store, transaction.book(), Folder::Cards)?;
        transaction.write(basis.path.clone(), text);
        transaction.update(Work::path(basis.id), |work: &mut Work| {
            (work.card, work.expanded, work.card_note) = (Some(TextHash::of(text)), expanded, None);
            work.calls.extend_from_slice(bill);
        })?;
        question.map(|decision| file_question(transaction, decision)).transpose()?;
        Ok((Operation::new(Act::Plan, [basis.id]), ()))
    });
    land(direct, || propose(store, actor, basis, &basis.revision(Source::Outliner, Status::Open, text), bill))
}

pub fn write_draft(store: &Store, basis: &Basis, text: &str, briefed: &Briefed, bill: &[Call]) -> Result<Landed> {
    let actor = Actor::Writer(basis.id);
    let direct = store.transact(actor, |transaction| {
        let book = transaction.book();
        basis.check(store, book, Folder::Drafts)?;
        let (ending, usual) = (plan::ending_before(book, basis.id)?, book.settings().length);
        let target = book.card(basis.id)?.map_or(usual, |card| card.window(usual)).target;
        for (id, revision) in basis.unlanded(book)? {
            transaction.close(id, revision, Status::Applied)?;
        }
        transaction.write(basis.path.clone(), text);
        transaction.update(Work::path(basis.id), |work: &mut Work| {
            (work.draft, work.follows, work.orphaned) = (Some(TextHash::of(text)), Some(ending), false);
            (work.rests_on, work.ahead) = (briefed.claims.clone(), briefed.ahead);
            work.first_draft = Some(FirstDraft { length: book.analyse(text).length, target });
            work.open_epoch();
            work.calls.extend_from_slice(bill);
        })?;
        Ok((Operation::new(Act::Draft, [basis.id]), ()))
    });
    land(direct, || propose(store, actor, basis, &basis.revision(Source::Writer, Status::Open, text), bill))
}

/// A draft of a batch waits as a proposal until the chapters before it are written.
pub fn write_ahead(store: &Store, basis: &Basis, text: &str, briefed: &Briefed, bill: &[Call]) -> Result<RevisionId> {
    let revision = Revision { briefed: Some(briefed.clone()), ..basis.revision(Source::Ahead, Status::Open, text) };
    propose(store, Actor::Writer(basis.id), basis, &revision, bill)
}

/// One attempt at repair, kept or not.
pub struct Repair {
    pub strategy: Strategy,
    pub card: TextHash,
    pub scores: (f64, f64),
    /// Applied if it improves the draft, and discarded otherwise.
    pub revision: Revision,
    pub bill: Vec<Call>,
}

impl Repair {
    pub fn new(
        basis: &Basis,
        card: Option<&Card>,
        strategy: Strategy,
        before: &Report,
        after: &Candidate,
        kept: bool,
    ) -> Self {
        let status = if kept { Status::Applied } else { Status::Discarded };
        let deltas = gate::deltas(before, &after.report);
        Self {
            strategy,
            card: ladder::card_meaning(card),
            scores: (gate::failure_score(before), after.score()),
            revision: Revision { deltas, ..basis.revision(Source::Repair, status, &after.text) },
            bill: Vec::new(),
        }
    }
}

/// Counts the attempt against the budget whatever becomes of its text.
pub fn write_repair(store: &Store, basis: &Basis, repair: &Repair) -> Result<Landed> {
    let (actor, kept) = (Actor::Writer(basis.id), repair.revision.status == Status::Applied);
    let record = |transaction: &mut Transaction<'_>, status| -> Result<(Operation, RevisionId)> {
        let revision = transaction.file(&Revision { status, ..repair.revision.clone() })?;
        let (score_before, score_after) = repair.scores;
        transaction.update(Work::path(basis.id), |work: &mut Work| {
            work.attempts.push(Attempt {
                epoch: work.epoch,
                card: repair.card,
                strategy: repair.strategy,
                kept,
                score_before,
                score_after,
                revision,
            });
            work.calls.extend_from_slice(&repair.bill);
        })?;
        Ok((Operation::new(Act::Repair, [basis.id]).of(revision), revision))
    };
    let direct = store.transact(actor, |transaction| {
        for change in repair.revision.changes.iter().filter(|_| kept) {
            basis.check(store, transaction.book(), Folder::Drafts)?;
            transaction.write(change.path.clone(), &change.text);
            transaction
                .update(Work::path(basis.id), |work: &mut Work| work.draft = Some(TextHash::of(&change.text)))?;
        }
        Ok((record(transaction, repair.revision.status)?.0, ()))
    });
    land(direct, || {
        store.transact(actor, |transaction| record(transaction, if kept { Status::Open } else { Status::Discarded }))
    })
}

/// Records tokens that bought nothing that could be stored.
pub fn spend(store: &Store, id: ChapterId, bill: &[Call]) -> Result<()> {
    store.transact(Actor::Writer(id), |transaction| {
        transaction.update(Work::path(id), |work: &mut Work| work.calls.extend_from_slice(bill))?;
        Ok((Operation::new(Act::Spend, [id]), ()))
    })
}

/// A file that the keeper may write outright: a recap, or a pending entry.
pub fn write_kept(
    store: &Store,
    id: ChapterId,
    act: Act,
    path: &BookPath,
    text: &str,
    bill: &[Call],
) -> Result<Landed> {
    let actor = Actor::Keeper(id);
    let billed = |transaction: &mut Transaction<'_>| {
        transaction.update(Work::path(id), |work: &mut Work| work.calls.extend_from_slice(bill))
    };
    let direct = store.transact(actor, |transaction| {
        transaction.write(path.clone(), text);
        billed(transaction).map(|()| (Operation::new(act, []).detail(path.as_str()), ()))
    });
    land(direct, || {
        store.transact(actor, |transaction| {
            let change =
                Change { path: path.clone(), base: transaction.text(path)?.unwrap_or_default(), text: text.to_owned() };
            let filed = transaction.file(&Revision::new(Source::Keeper, Status::Open, change))?;
            billed(transaction).map(|()| (Operation::new(Act::Propose, []).of(filed), filed))
        })
    })
}

/// The open proposal that a job of this kind is building.
pub fn groundwork(book: &dyn Book, origin: Source) -> Result<Option<(RevisionId, Revision)>> {
    Ok(book.proposals()?.into_iter().rfind(|(_, revision)| revision.origin == origin))
}

/// Adds files to that proposal, so that a job that is cut off has lost nothing.
pub fn propose_more(
    store: &Store,
    actor: Actor<'_>,
    id: ChapterId,
    origin: Source,
    changes: &[Change],
    bill: &[Call],
) -> Result<Option<RevisionId>> {
    store.transact(actor, |transaction| {
        transaction.update(Work::path(id), |work: &mut Work| work.calls.extend_from_slice(bill))?;
        let filed = match groundwork(transaction.book(), origin)? {
            _ if changes.is_empty() => return Ok((Operation::new(Act::Spend, [id]), None)),
            Some((filed, mut revision)) => {
                revision.changes.retain(|old| changes.iter().all(|new| new.path != old.path));
                revision.changes.extend_from_slice(changes);
                // The few files that call for a decision come before the many that don't.
                revision
                    .changes
                    .sort_by_key(|change| (change.path.folder() == Recap::FOLDER, change.path != BookPath::premise()));
                transaction.write(filed.path(Status::Open), &record::render(&revision)?);
                filed
            }
            None => transaction.file(&Revision::of_all(origin, Status::Open, changes.to_vec()))?,
        };
        Ok((Operation::new(Act::Propose, []).of(filed), Some(filed)))
    })
}

pub(super) fn file_question(transaction: &mut Transaction<'_>, decision: &Decision) -> Result<DecisionId> {
    let id = DecisionId::after(transaction.book().decisions()?.last().map(|(id, _)| *id));
    transaction.put(id.path(), decision).map(|()| id)
}

pub fn ask_author(store: &Store, decision: &Decision, bill: &[Call]) -> Result<DecisionId> {
    store.transact(Actor::Outliner(decision.chapter), |transaction| {
        let id = file_question(transaction, decision)?;
        transaction.update(Work::path(decision.chapter), |work: &mut Work| work.calls.extend_from_slice(bill))?;
        Ok((Operation::new(Act::Ask, []).detail(&id.to_string()), id))
    })
}
