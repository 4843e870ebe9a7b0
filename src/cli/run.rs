//! Starting and stopping jobs.

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;

use serde_json::{Value, json};

use super::args::{Launch, Run};
use super::story::{Errand, Priced};
use super::{Context, Exit, Output};
use crate::agent::journal::Event;
use crate::agent::{self, Job, JobKind, Models, Outcome, Quote, process};
use crate::config::Folders;
use crate::message::Result;
use crate::ops::story;
use crate::present::{Entrance, escape};
use crate::store::Store;
use crate::story::Author;
use crate::{msg, refused};

pub(super) fn run(context: &Context<'_>, run: &Run) -> Result<Exit> {
    let store = context.store()?;
    let grant = run.approve_cards.then(|| context.author().map(Author::grant_card_approval)).transpose()?;
    start(context, &store, &Job::Roll { chapters: run.chapters.map(NonZeroUsize::get), grant }, &run.launch, None)
}

/// A job that is priced before it starts.
pub(super) fn errand(context: &Context<'_>, errand: &Errand) -> Result<Exit> {
    let (store, out) = (context.store()?, &context.out);
    let (job, Priced { estimate, launch }) = match errand {
        Errand::Refresh { chapters, again, priced } => {
            (Job::Refresh { chapters: chapters.clone(), again: *again }, priced)
        }
        Errand::Backfill { chapters, priced } => (Job::Backfill { chapters: chapters.map(NonZeroUsize::get) }, priced),
        Errand::Digest(priced) => (Job::Digest, priced),
        Errand::Develop { priced, .. } => (Job::Develop, priced),
        Errand::Expand { chapter, priced } => (Job::Expand(*chapter), priced),
        Errand::Polish { chapter, priced } => (Job::Polish(*chapter), priced),
    };
    if let Errand::Develop { premise: Some(premise), .. } = errand
        && !estimate
    {
        story::state_premise(&store, context.author()?, premise)?;
    }
    if launch.background {
        return start(context, &store, &job, launch, None);
    }
    let quote = Quote::of(&store, &job, &Folders::find()?)?;
    let size = quote.estimate;
    let figures = json!({
        "chapters": quote.chapters, "free": quote.free, "calls": size.calls,
        "input_tokens": size.input.count(), "output_tokens": size.output.count(), "cost": quote.cost,
    });
    if *estimate {
        out.tell(&quote.message());
        out.document(&json!({ "estimate": figures }));
        return Ok(Exit::Done);
    }
    if size.calls > 0 {
        out.aside(&out.explain(&quote.message()));
        Models::for_book(&store.settings()?, &Folders::find()?)
            .map(drop)
            .or_else(|error| if quote.free.is_empty() { Err(error) } else { Ok(()) })?;
    }
    if quote.needs_consent() && !context.yes && !is_confirmed(out) {
        return Err(refused!("error.unconfirmed"));
    }
    start(context, &store, &job, launch, Some(figures))
}

fn is_confirmed(out: &Output) -> bool {
    let (input, mut answer) = (std::io::stdin(), String::new());
    if input.is_terminal() {
        write!(std::io::stderr(), "{} ", out.words.say(&msg!("estimate.confirm"))).ok();
        input.read_line(&mut answer).ok();
    }
    answer.trim().starts_with(['y', 'Y', 'ｙ', 'Ｙ', '是', '好'])
}

fn start(context: &Context<'_>, store: &Store, job: &Job, launch: &Launch, estimate: Option<Value>) -> Result<Exit> {
    if launch.background {
        process::leave_terminal();
    }
    let out = &context.out;
    let models = Models::for_book(&store.settings()?, &Folders::find()?);
    if launch.detach {
        models?;
        let id = process::spawn(store, job)?;
        out.tell(&msg!("run.detached", process = id.to_string()));
        out.document(&json!({ "detached": true, "process": id, "estimate": estimate }));
        return Ok(Exit::Done);
    }
    let mut progress = Progress { out, streams: std::io::stderr().is_terminal(), mid_line: false };
    let summary = agent::run(store, models, job, true, &mut |event| progress.show(event))?;
    let cursor = summary.cursor.as_ref();
    out.tell(&summary.headline());
    match (&summary.error, summary.reason()) {
        (Some(error), _) => out.complain(error),
        (None, Some(reason)) if out.json => out.aside(&out.explain(reason)),
        (None, Some(reason)) => out.tell(reason),
        (None, None) => {}
    }
    let mut document = json!({
        "asked": summary.asked, "outcome": summary.outcome, "kept": summary.kept, "proposal": summary.proposal,
        "next_action": cursor.map(|cursor| cursor.action), "blocked_action": cursor.and_then(|cursor| cursor.blocked_action), "chapter": cursor.map(|cursor| cursor.chapter),
        "message": summary.reason().map(|reason| out.words.say(reason)),
        "next": summary.reason().and_then(|reason| out.words.next_step(reason, Entrance::CommandLine)),
        "error": summary.error.as_ref().map(|error| out.error_json(error)), "estimate": estimate,
    });
    match summary.job {
        JobKind::Roll => document["drafted"] = json!(summary.done),
        JobKind::Refresh | JobKind::Backfill => document["ledgers"] = json!(summary.done),
        _ => document["steps"] = json!(summary.done.len()),
    }
    out.document(&document);
    Ok(match &summary.error {
        Some(error) => error.into(),
        None if summary.outcome == Outcome::Cleared => Exit::Done,
        None => Exit::Stopped,
    })
}

/// Shows a run on stderr. Only a terminal gets the streamed text.
struct Progress<'a> {
    out: &'a Output,
    streams: bool,
    mid_line: bool,
}

impl Progress<'_> {
    fn show(&mut self, event: &Event) {
        if let (Event::Text { text }, true) = (event, self.streams) {
            write!(std::io::stderr(), "{}", escape(text)).ok();
            self.mid_line = true;
        } else if std::mem::take(&mut self.mid_line) {
            self.out.aside("\n");
        }
        if let Some(message) = event.narration() {
            self.out.aside(&format!("· {}", self.out.explain(&message)));
        }
    }
}

pub(super) fn stop(context: &Context<'_>) -> Result<Exit> {
    let stopped = process::stop_all(&context.store()?)?;
    context.out.tell(&if stopped { msg!("run.stopped") } else { msg!("run.none") });
    context.out.document(&json!({ "stopped": stopped }));
    Ok(Exit::Done)
}
