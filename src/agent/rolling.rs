//! The rolling job: takes each turn that is an agent's, and ends at one that is the author's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::journal::{Event, Journal};
use super::process::Stop;
use super::session::{Models, Session};
use super::{outliner, repair, writer};
use crate::gate::Chain;
use crate::message::{AtPath, Error, ErrorKind, Message, Result};
use crate::ops::agent::Landed;
use crate::ops::{self, drafts};
use crate::plan::ladder::{Ending, Step};
use crate::plan::{self, Action, Cursor, Draft, Standing};
use crate::store::Store;
use crate::story::{CardGrant, ChapterId, RevisionId, Status};
use crate::{msg, refused};

pub struct Request {
    /// How many chapters to draft. Without it, the run fills the batch.
    pub chapters: Option<usize>,
    pub grant: Option<CardGrant>,
    /// The run has the process to itself, and so answers its signals.
    pub owns_process: bool,
}

crate::named_enum! {
    pub enum Outcome {
        /// Everything that was asked for is drafted and past the gates.
        Cleared = "cleared",
        AuthorsTurn = "authors_turn",
        Stagnated = "stagnated",
        Exhausted = "exhausted",
        /// A key, a server or a readable file is missing.
        Blocked = "blocked",
        Paused = "paused",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub asked: usize,
    /// The drafts that this run brought past the gates.
    pub drafted: Vec<ChapterId>,
    pub outcome: Outcome,
    pub cursor: Option<Cursor>,
    /// What stopped the run, when it was not the cursor.
    pub error: Option<Error>,
    /// Replies that were cut off, and are kept.
    pub kept: Vec<RevisionId>,
}

impl Summary {
    pub fn headline(&self) -> Message {
        if self.asked == 0 && self.outcome == Outcome::AuthorsTurn {
            return msg!("run.no_room");
        }
        msg!(
            "run.summary",
            outcome = Message::named("outcome", self.outcome.id()),
            drafted = self.drafted.len(),
            asked = self.asked
        )
    }

    /// Why it stopped, and what to do.
    pub fn reason(&self) -> Option<&Message> {
        self.error.as_ref().map(|error| &error.message).or(self.cursor.as_ref().map(|cursor| &cursor.reason))
    }
}

struct Run<'a> {
    session: Session<'a>,
    request: &'a Request,
    branch: String,
    asked: usize,
    /// Drafts that this run has worked on and that have not passed yet.
    working: BTreeSet<ChapterId>,
    drafted: Vec<ChapterId>,
}

/// An error in `models` stops the run only once it needs one. `echo` sees every journal event.
pub fn roll(store: &Store, models: Result<Models>, request: &Request, echo: &mut dyn FnMut(&Event)) -> Result<Summary> {
    store.settings()?;
    let _lock = store.lock_run()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().at(store.root())?;
    let summary = runtime.block_on(async {
        let session = Session {
            stop: Stop::new(store, request.owns_process)?,
            journal: Journal::begin(store, echo)?,
            store,
            models,
            unbilled: None,
        };
        let mut run =
            Run { session, request, branch: String::new(), asked: 0, working: BTreeSet::new(), drafted: Vec::new() };
        let ending = run.take_turns().await;
        Ok(run.finish(ending))
    });
    // A name lookup that hangs must not keep a stopped run alive.
    runtime.shutdown_background();
    summary
}

impl Run<'_> {
    fn begin(&mut self) -> Result<()> {
        let store = self.session.store;
        let room = || -> Result<usize> {
            let snapshot = store.snapshot()?;
            let chain = Chain::new(&snapshot);
            let (blocked, waiting): (Vec<_>, Vec<_>) = Draft::all(&chain)?.into_iter().partition(Draft::is_blocked);
            Ok(chain.book.settings().batch.saturating_sub(waiting.len()).max(blocked.len()))
        };
        let asked = self.request.chapters.map_or_else(room, Ok);
        self.asked = *asked.as_ref().unwrap_or(&0);
        let (process, approves_cards) = (std::process::id(), self.request.grant.is_some());
        self.session.journal.record(&Event::Started {
            process,
            at: jiff::Timestamp::now(),
            asked: self.asked,
            approves_cards,
        });
        self.branch = store.branch()?;
        asked.map(drop)
    }

    async fn take_turns(&mut self) -> Result<Outcome> {
        self.begin()?;
        let store = self.session.store;
        loop {
            let snapshot = store.snapshot()?;
            let chain = Chain::new(&snapshot);
            self.count_passed(&chain)?;
            if self.asked > 0 && self.drafted.len() >= self.asked {
                return Ok(Outcome::Cleared);
            } else if self.session.stop.is_asked() {
                return Err(refused!("run.stopped"));
            }
            let cursor =
                Cursor::with_batch(&chain, self.request.chapters.is_none().then(|| chain.book.settings().batch))?;
            let id = cursor.chapter;
            let landed = match (cursor.action, &self.request.grant) {
                (Action::RepairDraft, _) => {
                    self.working.insert(id);
                    repair::repair(&mut self.session, &chain, id).await?
                }
                (Action::ContinueExistingCards, _) => {
                    self.working.insert(id);
                    writer::draft(&mut self.session, &chain, id).await?
                }
                (Action::ReplenishOutline, _) => self.replenish(plan::cards_to_plan(chain.book, id)?).await?,
                (Action::RepairOutlineCards, _) => outliner::plan(&mut self.session, &chain, id).await?,
                (Action::AwaitCardApproval, Some(grant)) if cursor.proposal.is_none() => {
                    drafts::approve_under_grant(store, grant, id)?;
                    self.session.journal.note(msg!("run.approved", chapter = id));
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
            if store.branch()? != self.branch {
                return Err(refused!("run.branch_switched"));
            } else if let Landed::Proposed(proposal) = landed {
                return Err(refused!("run.proposed", chapter = id, id = proposal));
            }
        }
    }

    /// Each card is planned knowing the ones before it.
    async fn replenish(&mut self, ids: Vec<ChapterId>) -> Result<Landed> {
        let mut previous = None;
        for id in ids {
            let snapshot = self.session.store.snapshot()?;
            let chain = Chain::new(&snapshot);
            let ended = previous
                .replace(id)
                .map(|previous| chain.book.card(previous))
                .transpose()?
                .flatten()
                .is_some_and(|card| card.is_final);
            if ended || chain.book.card(id)?.is_some() {
                break;
            }
            if let proposed @ Landed::Proposed(_) = outliner::plan(&mut self.session, &chain, id).await? {
                return Ok(proposed);
            }
        }
        Ok(Landed::InPlace)
    }

    fn count_passed(&mut self, chain: &Chain<'_>) -> Result<()> {
        for id in self.working.clone() {
            if chain.book.prose_path(id).is_some() && !Draft::assess(chain, id)?.is_blocked() {
                self.working.remove(&id);
                self.drafted.push(id);
                self.session.journal.record(&Event::Passed { chapter: id });
            }
        }
        Ok(())
    }

    fn finish(mut self, ending: Result<Outcome>) -> Summary {
        let store = self.session.store;
        // If these fail the text stays spooled for the next start, and the first error matters more.
        let rescued = store.recover().unwrap_or_default();
        if let Some((id, usage)) = self.session.unbilled {
            ops::agent::spend(store, id, usage).ok();
        }
        let snapshot = store.snapshot().ok();
        let chain = snapshot.as_ref().map(|snapshot| Chain::new(snapshot));
        for &id in &rescued {
            let open = chain
                .as_ref()
                .is_some_and(|chain| chain.book.revision(id).is_ok_and(|revision| revision.status == Status::Open));
            self.session.journal.note(if open {
                msg!("run.kept_text", id = id)
            } else {
                msg!("run.kept_reply", id = id)
            });
        }
        let outcome = match &ending {
            Ok(outcome) => *outcome,
            Err(error) if error.kind == ErrorKind::Failed => Outcome::Blocked,
            Err(error) if error.message.key == "run.proposed" => Outcome::AuthorsTurn,
            Err(_) => Outcome::Paused,
        };
        let cursor = chain.and_then(|chain| Cursor::of(&chain).ok());
        let summary =
            Summary { asked: self.asked, drafted: self.drafted, outcome, cursor, error: ending.err(), kept: rescued };
        self.session.journal.record(&Event::Finished { summary: Box::new(summary.clone()) });
        summary
    }
}
