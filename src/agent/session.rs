//! What every agent needs to ask a model: the journal, the spool, the bill and the stop button.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::job::{Job, JobKind};
use super::journal::{Event, Journal};
use super::process::Stop;
use crate::config::{Config, Folders, Role};
use crate::message::{Error, Message, Result};
use crate::model::{Finish, Model, OpenAi, Progress, Reply, Script, strip_fences};
use crate::plan::prompt::{Prompt, Task};
use crate::prose::Tokens;
use crate::store::{Spool, Store};
use crate::story::{BookPath, Change, ChapterId, Revision, RevisionId, Settings, Source, Status, Usage};
use crate::{failed, msg, refused};

/// How often a reply that can't be used is asked for.
pub(super) const TRIES: usize = 3;
const LONGEST_RECORD: usize = 48 << 10;

struct Seat {
    model: Model,
    /// Shrinks when the server says that it is smaller.
    context: Tokens,
    /// The smallest request that the server has found too long, and its words.
    overflow: Option<(Tokens, Error)>,
}

pub struct Models(BTreeMap<Role, Seat>);

impl Models {
    /// The demo always gets its script, so that trying it never spends anything.
    pub fn for_book(settings: &Settings, folders: &Folders) -> Result<Self> {
        if settings.demo {
            return Ok(Self::scripted(settings, true));
        }
        let config = Config::load(folders)?;
        let seat = |&role: &Role| {
            let model = Model::OpenAi(Box::new(OpenAi::new(config.endpoint(role, folders)?)?));
            Ok((role, Seat { model, context: config.terms(role)?.context, overflow: None }))
        };
        Role::AGENTS.iter().map(seat).collect::<Result<_>>().map(Self)
    }

    pub(super) fn scripted(settings: &Settings, paced: bool) -> Self {
        let seat = || Seat {
            model: Model::Script(Script { language: settings.language, paced }),
            context: Role::USUAL_CONTEXT,
            overflow: None,
        };
        Self(Role::AGENTS.iter().map(|&role| (role, seat())).collect())
    }
}

pub fn role_for(task: Task) -> Role {
    match task {
        Task::Outline | Task::Develop => Role::Outliner,
        Task::Draft | Task::Repair | Task::Polish => Role::Writer,
        Task::Ledger | Task::Recap | Task::World | Task::Digest => Role::Keeper,
    }
}

pub(super) struct Session<'a> {
    pub store: &'a Store,
    pub journal: Journal<'a>,
    /// Spending that is not in the book yet.
    pub unbilled: Option<(ChapterId, Usage)>,
    /// Known once the job has begun.
    pub asked: Option<usize>,
    pub done: Vec<ChapterId>,
    pub result: Option<Message>,
    pub proposal: Option<RevisionId>,
    models: Result<Models>,
    stop: Stop,
    job: JobKind,
    approves_cards: bool,
    branch: String,
    /// The last request was too long for its model, and a shorter one is worth trying.
    overflowed: Option<Error>,
}

impl<'a> Session<'a> {
    pub fn new(store: &'a Store, models: Result<Models>, job: &Job, journal: Journal<'a>, stop: Stop) -> Self {
        Self {
            store,
            journal,
            unbilled: None,
            asked: None,
            done: Vec::new(),
            result: None,
            proposal: None,
            models,
            stop,
            job: job.kind(),
            approves_cards: matches!(job, Job::Roll { grant: Some(_), .. }),
            branch: String::new(),
            overflowed: None,
        }
    }

    /// Announces the job, if that has not been done.
    pub fn begin(&mut self, asked: usize) -> Result<()> {
        if self.asked.is_none() {
            let (job, process, approves_cards) = (self.job, std::process::id(), self.approves_cards);
            self.journal.record(&Event::Started { job, process, at: jiff::Timestamp::now(), asked, approves_cards });
            (self.asked, self.branch) = (Some(asked), String::new());
            self.branch = self.store.branch()?;
        }
        Ok(())
    }

    pub fn count(&mut self, chapter: ChapterId) {
        self.done.push(chapter);
        self.journal.record(&Event::Counted { chapter });
    }

    pub fn keeps_its_branch(&self) -> Result<()> {
        if self.store.branch()? == self.branch { Ok(()) } else { Err(refused!("run.branch_switched")) }
    }

    pub fn may_go_on(&self) -> Result<()> {
        if self.stop.is_asked() { Err(refused!("run.stopped")) } else { self.keeps_its_branch() }
    }

    pub fn has_models(&self) -> bool {
        self.models.is_ok()
    }

    /// All that the model for this task can hold, its reply included.
    pub fn context(&self, task: Task) -> Tokens {
        let seat = self.models.as_ref().ok().and_then(|models| models.0.get(&role_for(task)));
        seat.map_or(Role::USUAL_CONTEXT, |seat| seat.context)
    }

    /// Takes `step` again with less room for as long as the server finds its request too long.
    pub async fn fitting<T>(&mut self, mut step: impl AsyncFnMut(&mut Self) -> Result<T>) -> Result<T> {
        const MOST_SHRINKS: usize = 8;
        let mut refusal = None;
        for _ in 0..MOST_SHRINKS {
            let (calls, outcome) = (self.bill().calls, step(self).await);
            match (outcome, self.overflowed.take()) {
                (Err(_), Some(error)) => refusal = Some(error),
                // Nothing smaller could be made, so the server's words are the ones that help.
                (Err(error), None) if self.bill().calls == calls && !self.stop.is_asked() => {
                    return Err(refusal.unwrap_or(error));
                }
                (outcome, _) => return outcome,
            }
        }
        Err(refusal.unwrap_or_else(|| failed!("error.internal", cause = "no refusal")))
    }

    /// Streams a reply into `spool`, which keeps it if anything goes wrong. A reply that passes
    /// `most_bytes` has run away, and is cut off rather than paid for.
    pub async fn ask(
        &mut self,
        prompt: &Prompt,
        attempt: usize,
        spool: &mut Spool,
        most_bytes: usize,
    ) -> Result<Reply> {
        let models = self.models.as_mut().map_err(|error| error.clone())?;
        let seat = models
            .0
            .get_mut(&role_for(prompt.task))
            .ok_or_else(|| failed!("error.internal", cause = prompt.task.id()))?;
        if let Some((_, error)) = seat.overflow.as_ref().filter(|(size, _)| prompt.tokens() >= *size) {
            (seat.context, self.overflowed) = (seat.context.percent(70), Some(error.clone()));
            return Err(error.clone());
        }
        let journal = &mut self.journal;
        journal.record(&Event::Asking {
            task: prompt.task,
            chapter: prompt.chapter,
            model: seat.model.name().map(str::to_owned),
        });
        // Nobody reads JSON as it streams.
        let is_shown = prompt.shape.is_none();
        let (mut bytes, mut spooled) = (0, Ok(()));
        let mut listen = |progress: Progress<'_>| {
            match progress {
                Progress::Text(text) => {
                    bytes += text.len();
                    spooled = spool.append(text);
                    if is_shown {
                        journal.record(&Event::Text { text: text.to_owned() });
                    }
                }
                Progress::Restart => {
                    spooled = spool.retract(std::mem::take(&mut bytes));
                    journal.record(&Event::Restart);
                }
                Progress::Waiting(message) => journal.note(message),
            }
            if bytes > most_bytes || spooled.is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let reply = tokio::select! {
            biased;
            () = self.stop.asked() => None,
            reply = seat.model.ask(prompt, attempt, &mut listen) => Some(reply),
        };
        let cut_off = u32::from(bytes > 0);
        let usage = reply
            .as_ref()
            .map_or(Usage { calls: cut_off, uncounted: cut_off, ..Usage::default() }, |reply| reply.usage);
        if usage.calls > 0 {
            self.unbilled.get_or_insert((prompt.chapter, Usage::default())).1.add(usage);
            self.journal.record(&Event::Spent { usage });
        }
        spooled?;
        let reply = reply.ok_or_else(|| refused!("run.stopped"))?;
        match &reply.finish {
            Finish::Failed(error) => return Err(error.clone()),
            Finish::TooLong(error, limit) => {
                let smaller = seat.context.percent(70).min(prompt.tokens().percent(200));
                seat.context = limit.filter(|&limit| limit < seat.context).unwrap_or(smaller);
                (seat.overflow, self.overflowed) = (Some((prompt.tokens(), error.clone())), Some(error.clone()));
                self.journal.note(msg!("run.too_long", tokens = seat.context.count()));
                return Err(error.clone());
            }
            Finish::Enough => self.journal.note(msg!("run.runaway", chapter = prompt.chapter)),
            Finish::Complete | Finish::Limit => {}
        }
        Ok(reply)
    }

    /// Asks until `read` can use a reply, a bounded number of times. Each reply that it can't use
    /// is kept as a revision of `path`.
    pub async fn ask_for<T>(
        &mut self,
        prompt: &Prompt,
        path: &BookPath,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<(T, Spool)>> {
        let origin = if role_for(prompt.task) == Role::Keeper { Source::Keeper } else { Source::Outliner };
        let change = Change { path: path.clone(), base: String::new(), text: String::new() };
        for attempt in 1..=TRIES {
            let mut spool = self.store.spool(&Revision::new(origin, Status::Discarded, change.clone()))?;
            let reply = self.ask(prompt, attempt, &mut spool, LONGEST_RECORD).await?;
            match read(&strip_fences(&reply.text))
                .filter(|_| reply.finish == Finish::Complete || prompt.shape.is_some())
            {
                Some(value) => return Ok(Some((value, spool))),
                None => {
                    self.journal.note(msg!("run.unusable", task = prompt.task.name(), attempt = attempt, tries = TRIES))
                }
            }
        }
        Ok(None)
    }

    pub fn bill(&self) -> Usage {
        self.unbilled.map(|(_, usage)| usage).unwrap_or_default()
    }

    /// The replies and their cost are all in the book.
    pub fn settle(&mut self, spools: impl IntoIterator<Item = Spool>) {
        self.unbilled = None;
        spools.into_iter().for_each(Spool::discard);
    }
}
