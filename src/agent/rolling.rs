//! The rolling job: takes each turn that is an agent's, and ends at one that is the author's.

use std::collections::BTreeSet;

use super::job::Outcome;
use super::keeper::{self, Reader};
use super::session::Session;
use super::{outliner, repair, writer};
use crate::gate::Chain;
use crate::message::Result;
use crate::msg;
use crate::ops::agent::Landed;
use crate::ops::{drafts, ledgers};
use crate::plan::ladder::{Ending, Step};
use crate::plan::{self, Action, Cursor, Draft, Standing, upkeep};
use crate::story::{Book, CardGrant, ChapterId, Folder};

pub(super) async fn roll(
    session: &mut Session<'_>,
    chapters: Option<usize>,
    grant: Option<&CardGrant>,
) -> Result<Outcome> {
    let store = session.store;
    let room = || -> Result<usize> {
        let snapshot = store.snapshot()?;
        let chain = Chain::new(&snapshot);
        let (blocked, waiting): (Vec<_>, Vec<_>) = Draft::all(&chain)?.into_iter().partition(Draft::is_blocked);
        Ok(chain.book.settings().batch.saturating_sub(waiting.len()).max(blocked.len()))
    };
    let asked = chapters.map_or_else(room, Ok)?;
    session.begin(asked)?;
    ledgers::restamp(store, &upkeep::stale(&store.snapshot()?))?;
    // Drafts that this run has worked on and that have not passed yet.
    let mut working = BTreeSet::new();
    let mut reader = Reader::default();
    loop {
        let snapshot = store.snapshot()?;
        let chain = Chain::new(&snapshot);
        if let Some(id) = unread(session, &chain, &reader)? {
            match reader.read(session, chain.book, id).await {
                // A draft that was paid for and has passed counts, whatever became of its ledger.
                Err(error) => return count_passed(session, &chain, &mut working).and(Err(error)),
                Ok(_) => continue,
            }
        }
        count_passed(session, &chain, &mut working)?;
        if asked > 0 && session.done.len() >= asked {
            return Ok(Outcome::Cleared);
        }
        session.may_go_on()?;
        let cursor = Cursor::with_batch(&chain, chapters.is_none().then(|| chain.book.settings().batch))?;
        let id = cursor.chapter;
        let looks_back = matches!(cursor.action, Action::ReplenishOutline | Action::ContinueExistingCards);
        if looks_back && chain.book.settings().extract && reader.recap_latest(session, chain.book).await? {
            continue;
        }
        if matches!(cursor.action, Action::RepairDraft | Action::ContinueExistingCards) {
            working.insert(id);
        }
        let landed = match (cursor.action, grant) {
            (Action::RepairDraft, _) => {
                session.fitting(async |session| repair::repair(session, &chain, id).await).await?
            }
            (Action::ContinueExistingCards, _) => {
                session.fitting(async |session| writer::draft(session, &chain, id).await).await?
            }
            (Action::ReplenishOutline, _) => replenish(session, plan::cards_to_plan(chain.book, id)?).await?,
            (Action::RepairOutlineCards, _) => outliner::plan(session, chain.book, id).await?,
            (Action::ResolveWorld, _) if cursor.is_agents() => keeper::supply_lore(session, chain.book, id).await?,
            (Action::AwaitCardApproval, Some(grant)) if cursor.awaited.is_none() => {
                drafts::approve_under_grant(store, grant, id)?;
                session.journal.note(msg!("run.approved", chapter = id));
                Landed::InPlace
            }
            (Action::AwaitQualityGate, _) => {
                return Ok(match Draft::assess(&chain, id)?.standing {
                    Standing::Blocked(Step::Broken(Ending::Stagnated)) => Outcome::Stagnated,
                    Standing::Blocked(Step::Broken(Ending::Exhausted)) => Outcome::Exhausted,
                    _ => Outcome::AuthorsTurn,
                });
            }
            _ => return Ok(Outcome::AuthorsTurn),
        };
        session.keeps_its_branch()?;
        if let Landed::Proposed(proposal) = landed {
            (session.proposal, session.result) =
                (Some(proposal), Some(msg!("run.proposed", chapter = id, id = proposal)));
            return Ok(Outcome::AuthorsTurn);
        }
    }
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
        if ended || book.card(id)?.is_some() {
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
