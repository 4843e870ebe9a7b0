//! What agents can be set to do, and how any such job starts and ends.

use serde::{Deserialize, Serialize};

use super::journal::{Event, Journal};
use super::process::Stop;
use super::session::Session;
use super::{
    Commission, Models, Onward, Question, Roll, editor, groundwork, keeper, outliner, partner, reviewer, rolling,
};
use crate::gate::Chain;
use crate::message::{AtPath, Error, ErrorKind, Message, Result};
use crate::msg;
use crate::plan::Cursor;
use crate::plan::guards::Editing;
use crate::store::{Lane, Store};
use crate::story::{ChapterId, RevisionId, Status};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    pub job: Job,
    /// In place of the usual cap.
    pub max_tokens: Option<u64>,
}

impl From<Job> for Order {
    fn from(job: Job) -> Self {
        Self { job, max_tokens: None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Job {
    Roll(Roll),
    /// Brings these ledgers up to date, or else all that are stale. `again` reads current ones too.
    Refresh {
        chapters: Vec<ChapterId>,
        again: bool,
    },
    /// Reads the chapters that have no ledger, the newest first.
    Backfill {
        chapters: Option<usize>,
    },
    Digest,
    Develop,
    Expand(ChapterId),
    Review(ChapterId),
    Edit(Commission),
    Continue(Onward),
    Ask(Question),
}

crate::named_enum! {
    pub enum JobKind {
        Roll = "run",
        Refresh = "refresh",
        Backfill = "backfill",
        Digest = "digest",
        Develop = "develop",
        Expand = "expand",
        Review = "review",
        Polish = "polish",
        Proofread = "proofread",
        Revise = "revise",
        Continue = "continue",
        Ask = "ask",
    }
}

impl JobKind {
    pub fn name(self) -> Message {
        Message::named("job", self.id())
    }
}

impl Job {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Roll { .. } => JobKind::Roll,
            Self::Refresh { .. } => JobKind::Refresh,
            Self::Backfill { .. } => JobKind::Backfill,
            Self::Digest => JobKind::Digest,
            Self::Develop => JobKind::Develop,
            Self::Expand(_) => JobKind::Expand,
            Self::Review(_) => JobKind::Review,
            Self::Edit(Commission { editing: Editing::Polish, .. }) => JobKind::Polish,
            Self::Edit(Commission { editing: Editing::Proofread, .. }) => JobKind::Proofread,
            Self::Edit(_) => JobKind::Revise,
            Self::Continue(_) => JobKind::Continue,
            Self::Ask(_) => JobKind::Ask,
        }
    }

    pub fn lane(&self) -> Lane {
        match self {
            Self::Roll { .. } => Lane::Run,
            Self::Backfill { .. } => Lane::Backfill,
            Self::Ask(_) | Self::Continue(_) => Lane::Talk,
            _ => Lane::Errand,
        }
    }
}

crate::named_enum! {
    pub enum Outcome {
        /// Everything that was asked for is done, and for a run drafted and past the gates.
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
    pub job: JobKind,
    /// Chapters, or the steps of a job that is not about chapters.
    pub asked: usize,
    /// For a run, the drafts that it brought past the gates.
    pub done: Vec<ChapterId>,
    pub outcome: Outcome,
    pub cursor: Option<Cursor>,
    /// What the job has left for the author, when the cursor does not say.
    pub result: Option<Message>,
    pub proposal: Option<RevisionId>,
    /// The replies that the author asked for, as revisions.
    pub takes: Vec<RevisionId>,
    /// What stopped the job, when it was not the cursor.
    pub error: Option<Error>,
    /// Replies that were cut off, and are kept.
    pub kept: Vec<RevisionId>,
}

impl Summary {
    pub fn headline(&self) -> Message {
        let (outcome, done, asked) = (Message::named("outcome", self.outcome.id()), self.done.len(), self.asked);
        match self.job {
            JobKind::Roll if asked == 0 && self.outcome == Outcome::AuthorsTurn => msg!("run.no_room"),
            JobKind::Roll => msg!("run.summary", outcome = outcome, drafted = done, asked = asked),
            _ if asked == 0 && self.outcome == Outcome::Cleared => msg!("run.nothing_to_do", job = self.job.name()),
            JobKind::Refresh | JobKind::Backfill => {
                msg!("run.ledgers_summary", outcome = outcome, done = done, asked = asked)
            }
            JobKind::Polish | JobKind::Proofread | JobKind::Revise | JobKind::Continue if asked > 1 => {
                msg!("run.takes_summary", outcome = outcome, done = done, asked = asked)
            }
            _ if asked == 1 => outcome,
            _ => msg!("run.steps_summary", outcome = outcome, done = done, asked = asked),
        }
    }

    /// One line for somebody who was not watching.
    pub fn notice(&self) -> Message {
        let own = self.error.as_ref().map(|error| &error.message).or(self.result.as_ref());
        own.filter(|_| self.job >= JobKind::Review).cloned().unwrap_or_else(|| self.headline())
    }

    /// Why it stopped, and what to do.
    pub fn reason(&self) -> Option<&Message> {
        self.error
            .as_ref()
            .map(|error| &error.message)
            .or(self.result.as_ref())
            .or(self.cursor.as_ref().map(|cursor| &cursor.reason))
    }
}

/// An error in `models` stops the job only once it needs one. A job that `owns_process` answers its
/// signals. `echo` sees every journal event.
pub fn run(
    store: &Store,
    models: Result<Models>,
    order: &Order,
    owns_process: bool,
    echo: &mut dyn FnMut(&Event),
) -> Result<Summary> {
    store.settings()?;
    let job = &order.job;
    let _lock = store.lock_run(job.lane())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().at(store.root())?;
    let summary = runtime.block_on(async {
        let (stop, journal) = (Stop::new(store, job.lane(), owns_process)?, Journal::begin(store, job.lane(), echo)?);
        let mut session = Session::new(store, models, order, journal, stop);
        let ending = match job {
            Job::Roll(roll) => rolling::roll(&mut session, roll).await,
            Job::Refresh { chapters, again } => keeper::refresh(&mut session, chapters, *again).await,
            Job::Backfill { chapters } => keeper::backfill(&mut session, *chapters).await,
            Job::Digest => groundwork::digest(&mut session).await,
            Job::Develop => groundwork::develop(&mut session).await,
            Job::Expand(id) => outliner::expand(&mut session, *id).await,
            Job::Review(id) => reviewer::on_request(&mut session, *id).await,
            Job::Edit(commission) => editor::edit(&mut session, commission).await,
            Job::Continue(onward) => partner::carry_on(&mut session, onward).await,
            Job::Ask(question) => partner::answer(&mut session, question).await,
        };
        Ok(finish(session, job, ending))
    });
    // A name lookup that hangs must not keep a stopped job alive.
    runtime.shutdown_background();
    summary
}

fn finish(mut session: Session<'_>, job: &Job, ending: Result<Outcome>) -> Summary {
    let store = session.store;
    // A job that failed before it could count its work has still started.
    session.begin(0).ok();
    // If these fail the text stays spooled for the next start, and the first error matters more.
    let rescued = store.recover().unwrap_or_default();
    session.write_off();
    let snapshot = store.snapshot().ok();
    let chain = snapshot.as_ref().map(|snapshot| Chain::new(snapshot));
    for &id in &rescued {
        let open = chain
            .as_ref()
            .is_some_and(|chain| chain.book.revision(id).is_ok_and(|revision| revision.status == Status::Open));
        session.journal.note(if open { msg!("run.kept_text", id = id) } else { msg!("run.kept_reply", id = id) });
    }
    let outcome = match &ending {
        Ok(outcome) => *outcome,
        Err(error) if error.kind == ErrorKind::Failed => Outcome::Blocked,
        Err(_) => Outcome::Paused,
    };
    let summary = Summary {
        job: job.kind(),
        asked: session.asked.unwrap_or(0),
        done: session.done,
        outcome,
        cursor: chain.and_then(|chain| Cursor::of(&chain).ok()),
        result: session.result,
        proposal: session.proposal,
        takes: session.takes,
        error: ending.err(),
        kept: rescued,
    };
    session.journal.record(&Event::Finished { summary: Box::new(summary.clone()) });
    summary
}
