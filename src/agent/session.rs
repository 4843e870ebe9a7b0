//! What every agent needs to ask a model: the journal, the spool, the bill and the stop button.

use std::ops::ControlFlow;
use std::rc::Rc;

use jiff::Timestamp;

use super::estimate::Quote;
use super::job::{Job, JobKind, Order};
use super::journal::{Event, Journal};
use super::meter::{Meter, Need};
use super::models::{Models, Seat};
use super::process::Stop;
use super::rut::Rut;
use crate::config::{Limits, Role, Terms};
use crate::message::{Error, Message, Result};
use crate::model::{Finish, Progress, Reply, Request, strip_fences};
use crate::ops;
use crate::plan::prompt::Prompt;
use crate::prose::Tokens;
use crate::store::{Spool, Store};
use crate::story::{BookPath, Call, Change, ChapterId, Revision, RevisionId, Source, Status, Task, Usage};
use crate::{failed, msg, refused};

/// How often a reply that can't be used is asked for.
pub(super) const TRIES: usize = 3;
const LONGEST_RECORD: usize = 48 << 10;
const USUAL_RECORD: Tokens = Tokens::new(800);

/// What the requests of one job have in common, when several are under way too.
struct Shared {
    models: Result<Models>,
    meter: Meter,
    stop: Stop,
    job: JobKind,
    approves_cards: bool,
    started: Timestamp,
    quote: Option<Quote>,
}

#[derive(Clone)]
pub(super) struct Session<'a> {
    pub store: &'a Store,
    pub journal: Journal<'a>,
    /// Known once the job has begun.
    pub asked: Option<usize>,
    pub done: Vec<ChapterId>,
    pub result: Option<Message>,
    pub proposal: Option<RevisionId>,
    /// The replies that the author asked for.
    pub takes: Vec<RevisionId>,
    /// The fallback model is to be asked, if there is one.
    pub is_helped: bool,
    /// Other requests are under way, and only the first one's text is shown.
    pub place_in_batch: Option<usize>,
    /// Spending that is not in the book yet.
    unbilled: Option<(ChapterId, Vec<Call>)>,
    shared: Rc<Shared>,
    branch: String,
    /// The last request was too long for its model, and a shorter one is worth trying.
    overflowed: Option<Error>,
}

impl<'a> Session<'a> {
    pub fn new(store: &'a Store, models: Result<Models>, order: &Order, journal: Journal<'a>, stop: Stop) -> Self {
        let paid = models.as_ref().ok().and_then(|models| Some((&models.config, models.folders.as_ref()?)));
        let quote = paid.and_then(|(_, folders)| Quote::of(store, order, folders).ok());
        let limits = paid.map_or_else(Limits::default, |(config, _)| config.limits);
        let cap = quote.as_ref().map_or_else(|| Quote::cap_for(order, limits, Tokens::default()), |quote| quote.cap);
        let meter =
            Meter::new(if paid.is_some() { cap } else { u64::MAX }, limits, paid.map(|(_, folders)| folders.clone()));
        let (job, approves_cards) = (order.job.kind(), matches!(&order.job, Job::Roll(roll) if roll.grant.is_some()));
        let started = Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        Self {
            store,
            journal,
            asked: None,
            done: Vec::new(),
            result: None,
            proposal: None,
            takes: Vec::new(),
            is_helped: false,
            place_in_batch: None,
            unbilled: None,
            shared: Rc::new(Shared { models, meter, stop, job, approves_cards, started, quote }),
            branch: String::new(),
            overflowed: None,
        }
    }

    /// For one more request beside this session's own.
    pub fn fork(&self, place: usize) -> Self {
        Self { unbilled: None, place_in_batch: Some(place), ..self.clone() }
    }

    /// Announces the job and its estimate, if that has not been done.
    pub fn begin(&mut self, asked: usize) -> Result<()> {
        if self.asked.is_none() {
            let Shared { job, approves_cards, started: at, ref quote, .. } = *self.shared;
            self.journal.record(&Event::Started { job, process: std::process::id(), at, asked, approves_cards });
            quote.iter().filter(|quote| quote.estimate.calls > 0).for_each(|quote| self.journal.note(quote.message()));
            self.asked = Some(asked);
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
        if self.shared.stop.is_asked() { Err(refused!("run.stopped")) } else { self.keeps_its_branch() }
    }

    pub fn has_models(&self) -> bool {
        self.shared.models.is_ok()
    }

    /// All that the model for this task can hold, its reply included.
    pub fn context(&self, task: Task) -> Tokens {
        let seat = self.shared.models.as_ref().map(|models| models.seat(Role::of(task), self.is_helped));
        seat.map_or(Terms::default().context, |seat| seat.context.get())
    }

    /// Takes `step` again with less room for as long as the server finds its request too long.
    pub async fn fitting<T>(&mut self, mut step: impl AsyncFnMut(&mut Self) -> Result<T>) -> Result<T> {
        const MOST_SHRINKS: usize = 8;
        let mut refusal = None;
        for _ in 0..MOST_SHRINKS {
            match (step(self).await, self.overflowed.take()) {
                (Err(_), Some(error)) => refusal = Some(error),
                // Nothing smaller could be made, so the server's words are the ones that help.
                (Err(error), None) if error.message.key == "error.no_room" => return Err(refusal.unwrap_or(error)),
                (outcome, _) => return outcome,
            }
        }
        Err(refusal.unwrap_or_else(|| failed!("error.internal", cause = "no refusal")))
    }

    /// Streams a reply into `spool`, which keeps it if anything goes wrong. A reply that passes
    /// `most_bytes`, or goes round in circles, has run away, and is cut off rather than paid for.
    pub async fn ask(
        &mut self,
        prompt: &Prompt,
        attempt: usize,
        spool: &mut Spool,
        most_bytes: usize,
    ) -> Result<Reply> {
        let shared = Rc::clone(&self.shared);
        let models = shared.models.as_ref().map_err(Clone::clone)?;
        let (role, mut seat) = (Role::of(prompt.task), models.seat(Role::of(prompt.task), self.is_helped));
        let mut reply = self.ask_at(seat, prompt, attempt, spool, most_bytes).await?;
        let others = [models.fallback(), Some(models.seat(role, false))];
        let other = others.into_iter().flatten().find(|other| !std::ptr::eq(*other, seat) && !other.is_down.get());
        if let (Finish::Failed(error), Some(other), true) = (&reply.finish, other, reply.text.trim().is_empty()) {
            // Declining one chapter says nothing of the next.
            seat.is_down.set(error.message.key != "error.model_declined");
            self.journal.note(msg!(
                "run.falling_back",
                cause = error.message.clone(),
                model = other.model.name().unwrap_or_default()
            ));
            (reply, seat) = (self.ask_at(other, prompt, attempt, spool, most_bytes).await?, other);
        }
        match &reply.finish {
            Finish::Failed(error) => return Err(error.clone()),
            Finish::TooLong(error, limit) => {
                let (context, size) = (seat.context.get(), prompt.tokens());
                seat.context
                    .set(limit.filter(|&limit| limit < context).unwrap_or(context.percent(70).min(size.percent(200))));
                seat.overflow.replace(Some((size, error.clone())));
                self.overflowed = Some(error.clone());
                self.journal.note(msg!("run.too_long", tokens = seat.context.get().count()));
                return Err(error.clone());
            }
            Finish::Enough => self.journal.note(msg!("run.runaway", chapter = prompt.chapter)),
            Finish::Complete | Finish::Limit | Finish::Cut(_) => {}
        }
        Ok(reply)
    }

    async fn ask_at(
        &mut self,
        seat: &Seat,
        prompt: &Prompt,
        attempt: usize,
        spool: &mut Spool,
        most_bytes: usize,
    ) -> Result<Reply> {
        let (shared, input, task) = (Rc::clone(&self.shared), prompt.tokens(), prompt.task);
        if let Some((_, error)) = seat.overflow.borrow().as_ref().filter(|(size, _)| input >= *size) {
            seat.context.set(seat.context.get().percent(70));
            self.overflowed = Some(error.clone());
            return Err(error.clone());
        }
        self.may_go_on()?;
        let (longest, model) = (Tokens::of_bytes(most_bytes), seat.model.name());
        let usual = if task == Task::Draft { longest.percent(20) } else { longest.percent(20).min(USUAL_RECORD) };
        let (is_shared, price) = (self.place_in_batch.is_some(), seat.price);
        let reservation = shared.meter.reserve(&Need {
            input,
            usual,
            longest,
            is_shared,
            price,
            model: model.unwrap_or_default(),
        })?;
        let thinking = shared.models.as_ref().map_err(Clone::clone)?.config.thinking(Role::of(task));
        let request = Request {
            prompt,
            attempt,
            thinking,
            context: seat.context.get(),
            longest,
            allowance: reservation.allowance,
        };
        let (journal, is_first) = (&self.journal, self.place_in_batch.is_none_or(|place| place == 0));
        if is_first {
            journal.record(&Event::Asking { task, chapter: prompt.chapter, model: model.map(str::to_owned) });
        }
        // Nobody reads JSON as it streams.
        let is_shown = prompt.shape.is_none() && is_first;
        let (mut bytes, mut heard, mut spooled) = (0, Tokens::default(), Ok(()));
        let mut rut = Rut::default();
        let mut listen = |progress: Progress<'_>| {
            let mut is_stuck = false;
            match progress {
                Progress::Text(text) => {
                    (bytes, heard, spooled) = (bytes + text.len(), heard + Tokens::of(text), spool.append(text));
                    is_stuck = rut.is_stuck_after(text);
                    is_shown.then(|| journal.record(&Event::Text { text: text.to_owned() }));
                }
                Progress::Restart => {
                    (spooled, rut) = (spool.retract(std::mem::take(&mut bytes)), Rut::default());
                    is_shown.then(|| journal.record(&Event::Restart));
                }
                Progress::Waiting(message) => journal.note(message),
            }
            let has_run_away = is_stuck || bytes > most_bytes;
            if has_run_away || spooled.is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let reply = tokio::select! {
            biased;
            () = shared.stop.asked() => None,
            reply = seat.model.ask(&request, &mut listen) => Some(reply),
        };
        let cut_off = Usage {
            calls: 1,
            estimated: 1,
            unpriced: u32::from(price.is_none()),
            input_tokens: input.count(),
            output_tokens: heard.count(),
            cost: price.map(|price| price.of(input, heard)).unwrap_or_default(),
            ..Usage::default()
        };
        let usage = reply.as_ref().map_or(if bytes > 0 { cut_off } else { Usage::default() }, |reply| reply.usage);
        shared.meter.settle(&reservation, usage);
        if usage.calls > 0 {
            let call = Call { run: shared.started, task, model: model.unwrap_or("script").to_owned(), usage };
            self.unbilled.get_or_insert((prompt.chapter, Vec::new())).1.push(call);
            self.journal.record(&Event::Spent { usage });
        }
        let counted = Tokens::counted(usage.input_tokens);
        if seat.model.may_cut_prompts()
            && usage.calls > 0
            && counted < (input - USUAL_RECORD).percent(40)
            && !seat.is_suspect.replace(true)
        {
            self.journal.note(msg!("run.prompt_cut", sent = input.count(), counted = counted.count()));
        }
        spooled?;
        reply.ok_or_else(|| refused!("run.stopped"))
    }

    /// Asks until `read` can use a reply, a bounded number of times. Each reply that it can't use
    /// is kept as a revision of `path`.
    pub async fn ask_for<T>(
        &mut self,
        prompt: &Prompt,
        path: &BookPath,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<(T, Spool)>> {
        let origin = match Role::of(prompt.task) {
            Role::Keeper => Source::Keeper,
            Role::Reviewer => Source::Reviewer,
            _ => Source::Outliner,
        };
        // Repair can go on without advice.
        let tries = if prompt.task == Task::Diagnose { 1 } else { TRIES };
        let change = Change { path: path.clone(), base: String::new(), text: String::new() };
        for attempt in 1..=tries {
            let mut spool = self.store.spool(&Revision::new(origin, Status::Discarded, change.clone()))?;
            let reply = self.ask(prompt, attempt, &mut spool, LONGEST_RECORD).await?;
            match read(&strip_fences(&reply.text))
                .filter(|_| reply.finish == Finish::Complete || prompt.shape.is_some())
            {
                Some(value) => return Ok(Some((value, spool))),
                None => self.journal.note(msg!("run.unusable", attempt = attempt, tries = tries)),
            }
        }
        Ok(None)
    }

    pub fn bill(&self) -> &[Call] {
        self.unbilled.as_ref().map_or(&[], |(_, calls)| calls)
    }

    /// The replies and their cost are all in the book.
    pub fn settle(&mut self, spools: impl IntoIterator<Item = Spool>) {
        self.unbilled = None;
        spools.into_iter().for_each(Spool::discard);
    }

    /// Records spending that bought nothing. If that fails, whatever stopped the work matters more.
    pub fn write_off(&mut self) {
        self.unbilled.take().and_then(|(id, calls)| ops::agent::spend(self.store, id, &calls).ok());
    }
}
