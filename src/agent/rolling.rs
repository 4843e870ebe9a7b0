//! The rolling job: takes each turn that is an agent's, and ends at one that is the author's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::job::Outcome;
use super::keeper::{self, Reader};
use super::reviewer::{self, Reviewer};
use super::session::Session;
use super::{outliner, repair, writer};
use crate::gate::Chain;
use crate::message::Result;
use crate::msg;
use crate::ops::agent::Landed;
use crate::ops::{drafts, ledgers};
use crate::plan::ladder::{Ending, Step};
use crate::plan::{self, Action, Cursor, Draft, Standing, decisions, spending, upkeep};
use crate::story::{Book, CardGrant, ChapterId, Folder};

pub const MOST_AT_ONCE: usize = 4;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Roll {
    /// Without a number of chapters, the run fills the batch.
    pub chapters: Option<usize>,
    /// How many may be drafted at once, if more than one.
    pub parallel: Option<usize>,
    /// It can't be sent to another process, which must be given it anew.
    #[serde(skip)]
    pub grant: Option<CardGrant>,
}

impl Roll {
    /// How many drafts it is to bring past the gates.
    pub(super) fn size(&self, chain: &Chain<'_>) -> Result<usize> {
        let room = || -> Result<usize> {
            let (blocked, waiting): (Vec<_>, Vec<_>) = Draft::all(chain)?.into_iter().partition(Draft::is_blocked);
            Ok(self.batch(chain.book).saturating_sub(waiting.len()).max(blocked.len()))
        };
        self.chapters.map_or_else(room, Ok)
    }

    fn at_once(&self) -> usize {
        self.parallel.unwrap_or(1).clamp(1, MOST_AT_ONCE)
    }

    fn batch(&self, book: &dyn Book) -> usize {
        book.settings().batch.max(self.at_once())
    }
}

pub(super) async fn roll(session: &mut Session<'_>, roll: &Roll) -> Result<Outcome> {
    let store = session.store;
    let asked = roll.size(&Chain::new(&store.snapshot()?))?;
    session.begin(asked)?;
    ledgers::restamp(store, &upkeep::stale(&store.snapshot()?))?;
    // Drafts that this run has worked on and that have not passed yet.
    let mut working = BTreeSet::new();
    let (mut reader, mut reviewer) = (Reader::default(), Reviewer::default());
    loop {
        let snapshot = store.snapshot()?;
        let chain = Chain::new(&snapshot);
        let (unreviewed, unread) =
            (reviewer.next(&chain)?.filter(|_| session.has_models()), unread(session, &chain, &reader)?);
        let upkeep = match (unreviewed, unread) {
            // A review is against the ledgers before it, so those come first.
            (Some(id), unread) if unread.is_none_or(|earlier| earlier >= id) => {
                Some(reviewer.review(session, chain.book, id).await)
            }
            (_, Some(id)) => Some(reader.read(session, chain.book, id).await),
            _ => None,
        };
        match upkeep {
            // A draft that was paid for and has passed counts, whatever became of its review or ledger.
            Some(Err(error)) => return count_passed(session, &chain, &mut working).and(Err(error)),
            Some(Ok(_)) => continue,
            None => count_passed(session, &chain, &mut working)?,
        }
        if asked > 0 && session.done.len() >= asked {
            return Ok(Outcome::Cleared);
        }
        session.may_go_on()?;
        let cursor = Cursor::with_batch(&chain, roll.chapters.is_none().then(|| roll.batch(chain.book)))?;
        let id = cursor.chapter;
        let looks_back =
            matches!(cursor.action, Action::ReplenishOutline | Action::ContinueExistingCards | Action::AwaitDecision);
        if looks_back
            && chain.book.settings().extract
            && session.has_models()
            && reader.recap_latest(session, chain.book).await?
        {
            continue;
        }
        if matches!(cursor.action, Action::RepairDraft | Action::ContinueExistingCards) {
            working.insert(id);
        }
        let landed = match cursor.action {
            Action::RepairDraft => Some(repair::repair(session, &chain, id).await?),
            Action::ContinueExistingCards => Some(
                draft(session, &chain, roll, id, roll.at_once().min(asked.saturating_sub(session.done.len()))).await?,
            ),
            Action::ReplenishOutline => {
                Some(replenish(session, plan::cards_to_plan(chain.book, id, roll.batch(chain.book))?).await?)
            }
            Action::AwaitQualityGate => match Draft::assess(&chain, id)?.standing {
                Standing::Blocked(Step::Broken(_))
                    if cursor.awaited.is_none() && reviewer::consult(session, &chain, id).await? =>
                {
                    continue;
                }
                Standing::Blocked(Step::Broken(Ending::Stagnated)) => return Ok(Outcome::Stagnated),
                Standing::Blocked(Step::Broken(Ending::Exhausted)) => return Ok(Outcome::Exhausted),
                _ => None,
            },
            Action::AwaitDecision => while_parked(session, chain.book).await?,
            _ => prepare(session, chain.book, roll, &cursor).await?,
        };
        session.keeps_its_branch()?;
        match landed {
            Some(Landed::InPlace) => {}
            Some(Landed::Proposed(proposal)) => {
                session.proposal = Some(proposal);
                session.result = Some(msg!("run.proposed", chapter = id, id = proposal));
                return Ok(Outcome::AuthorsTurn);
            }
            None => return Ok(Outcome::AuthorsTurn),
        }
    }
}

/// One step that brings a card nearer to being drafted. Nothing if the next step is the author's.
async fn prepare(session: &mut Session<'_>, book: &dyn Book, roll: &Roll, cursor: &Cursor) -> Result<Option<Landed>> {
    let id = cursor.chapter;
    Ok(match (cursor.action, &roll.grant) {
        _ if cursor.awaited.is_some() => None,
        (Action::RepairOutlineCards, _) => Some(outliner::plan(session, book, id).await?),
        (Action::ResolveWorld, _) => Some(keeper::supply_lore(session, book, id).await?),
        (Action::AwaitCardApproval, Some(grant)) => {
            drafts::approve_under_grant(session.store, grant, id)?;
            session.journal.note(msg!("run.approved", chapter = id));
            Some(Landed::InPlace)
        }
        _ => None,
    })
}

/// The lore that later cards need does not rest on the answer.
async fn while_parked(session: &mut Session<'_>, book: &dyn Book) -> Result<Option<Landed>> {
    for id in plan::pending_cards(book).filter(|_| session.has_models()).collect::<Vec<_>>() {
        if book.card(id)?.is_some_and(|card| plan::missing_lore(book, &card).next().is_some()) {
            return keeper::supply_lore(session, book, id).await.map(Some);
        }
    }
    Ok(None)
}

/// Drafts `first`, and up to `at_once` in all if the cards after it are ready. Making one of those
/// ready is a step of its own.
async fn draft(
    session: &mut Session<'_>,
    chain: &Chain<'_>,
    roll: &Roll,
    first: ChapterId,
    at_once: usize,
) -> Result<Landed> {
    let (book, mut ahead, mut last) = (chain.book, Vec::new(), first);
    let at_once = if at_once > 1 && !writer::is_written_ahead(session, chain, first)? { at_once } else { 1 };
    for _ in 1..at_once {
        let id = plan::pending_cards(book).find(|&id| id > last).map_or(last.next(), |card| card.min(last.next()));
        let cursor = Cursor::ahead(book, id, last)?;
        if let Some(cursor) = cursor.as_ref().filter(|cursor| cursor.action != Action::ContinueExistingCards) {
            match prepare(session, book, roll, cursor).await? {
                Some(_) => return Ok(Landed::InPlace),
                None => break,
            }
        } else if cursor.is_none() {
            break;
        }
        ahead.extend((!writer::is_written_ahead(session, chain, id)?).then_some(id));
        last = id;
    }
    let landed = writer::draft_batch(session, chain, first, &ahead).await?;
    spending::fatigue(&session.store.snapshot()?)?.into_iter().for_each(|warning| session.journal.note(warning));
    Ok(landed)
}

/// The first recent chapter whose ledger is behind. A draft that repair will change can wait.
fn unread(session: &Session<'_>, chain: &Chain<'_>, reader: &Reader) -> Result<Option<ChapterId>> {
    let book: &dyn Book = chain.book;
    // With no model, a run that has nothing else to ask still says whose turn it is.
    if !book.settings().extract || !session.has_models() {
        return Ok(None);
    }
    for id in upkeep::recent(book).into_iter().filter(|&id| !reader.has_tried(book, id)) {
        if !book.has(Folder::Drafts, id) || !matches!(Draft::assess(chain, id)?.standing, Standing::Blocked(_)) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Each card is planned knowing the ones before it.
async fn replenish(session: &mut Session<'_>, ids: Vec<ChapterId>) -> Result<Landed> {
    let mut previous = None;
    for id in ids {
        let snapshot = session.store.snapshot()?;
        let book: &dyn Book = &snapshot;
        let ended = previous
            .replace(id)
            .map(|previous| book.card(previous))
            .transpose()?
            .flatten()
            .is_some_and(|card| card.is_final);
        // Cards after an open question would rest on its answer.
        if ended || book.card(id)?.is_some() || decisions::open(book)?.iter().any(|(_, open)| open.chapter <= id) {
            break;
        }
        if let proposed @ Landed::Proposed(_) = outliner::plan(session, book, id).await? {
            return Ok(proposed);
        }
    }
    Ok(Landed::InPlace)
}

fn count_passed(session: &mut Session<'_>, chain: &Chain<'_>, working: &mut BTreeSet<ChapterId>) -> Result<()> {
    for id in working.clone() {
        if chain.book.prose_path(id).is_some() && !Draft::assess(chain, id)?.is_blocked() {
            working.remove(&id);
            session.journal.note(msg!("run.passed", chapter = id));
            session.count(id);
        }
    }
    Ok(())
}
