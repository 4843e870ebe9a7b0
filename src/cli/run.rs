//! Starting and stopping jobs.

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;

use serde_json::{Value, json};

use super::args::Run;
use super::errands::{Errand, Priced};
use super::{Context, Exit, Output, sheet};
use crate::agent::journal::Event;
use crate::agent::{self, Job, JobKind, Models, Order, Outcome, Quote, Roll, process};
use crate::config::Folders;
use crate::gate::Chain;
use crate::message::Result;
use crate::ops::sheet::{Sheet, Topic};
use crate::ops::story;
use crate::present::{Entrance, escape};
use crate::store::Store;
use crate::story::{Author, Book, Usage};
use crate::{failed, msg, refused};

pub(super) fn run(context: &Context<'_>, run: &Run) -> Result<Exit> {
    let store = context.store()?;
    let grant = run.approve_cards.then(|| context.author().map(Author::grant_card_approval)).transpose()?;
    let roll = Roll { chapters: run.chapters.map(NonZeroUsize::get), parallel: run.parallel.map(Into::into), grant };
    launch(context, &store, Job::Roll(roll), &run.priced)
}

pub(super) fn errand(context: &Context<'_>, errand: &Errand) -> Result<Exit> {
    let (store, (job, priced)) = (context.store()?, errand.job());
    match errand {
        Errand::Review { chapter, show: true, .. } => return sheet::show(context, &Topic::Review(*chapter)),
        Errand::Ask { words, .. } if words.concat().trim().is_empty() => return sheet::show(context, &Topic::Talk),
        Errand::Develop { premise: Some(premise), .. } if !priced.estimate => {
            story::state_premise(&store, context.author()?, premise)?;
        }
        _ => {}
    }
    launch(context, &store, job, priced)
}

/// The process that [`process::spawn`] started.
pub(super) fn background(context: &Context<'_>, approves_cards: bool) -> Result<Exit> {
    process::leave_terminal();
    let order = serde_json::from_reader(std::io::stdin().lock());
    let mut order: Order = order.map_err(|cause| failed!("error.internal", cause = cause.to_string()))?;
    if let (Job::Roll(roll), true) = (&mut order.job, approves_cards) {
        roll.grant = Some(context.author()?.grant_card_approval());
    }
    start(context, &context.store()?, &order, Value::Null)
}

/// Prices a job, and then starts it here or in a process of its own.
fn launch(context: &Context<'_>, store: &Store, job: Job, priced: &Priced) -> Result<Exit> {
    let (out, folders, order) = (&context.out, Folders::find()?, Order { job, max_tokens: priced.max_tokens });
    let quote = match Quote::of(store, &order, &folders) {
        // A run reports what stops it in its own summary.
        Err(_) if order.job.kind() == JobKind::Roll && !priced.estimate && !priced.detach => {
            return start(context, store, &order, Value::Null);
        }
        quote => quote?,
    };
    let size = quote.estimate;
    let figures = json!({
        "chapters": quote.chapters, "free": quote.free, "calls": size.calls, "input_tokens": size.input.count(),
        "output_tokens": size.output.count(), "cost": quote.cost, "cap": quote.cap,
    });
    if priced.estimate {
        out.tell(&quote.message());
        out.document(&json!({ "estimate": figures }));
        return Ok(Exit::Done);
    }
    let asks = quote.needs_consent(&order.job) && !context.yes;
    if asks || priced.detach {
        if !asks || !std::io::stdin().is_terminal() {
            out.aside(&out.explain(&quote.message()));
        }
        Models::for_book(&store.settings()?, &folders)
            .map(drop)
            .or_else(|error| if quote.free.is_empty() { Err(error) } else { Ok(()) })?;
    }
    if asks && !out.confirms(&quote.message()) {
        return Err(refused!("error.unconfirmed"));
    } else if !priced.detach {
        return start(context, store, &order, figures);
    }
    let id = process::spawn(store, &order)?;
    out.tell(&msg!("run.detached", process = id.to_string()));
    out.document(&json!({ "detached": true, "process": id, "estimate": figures }));
    Ok(Exit::Done)
}

fn start(context: &Context<'_>, store: &Store, order: &Order, estimate: Value) -> Result<Exit> {
    let (out, models) = (&context.out, Models::for_book(&store.settings()?, &Folders::find()?));
    let mut progress =
        Progress { out, streams: std::io::stderr().is_terminal(), mid_line: false, usage: Usage::default() };
    let summary = agent::run(store, models, order, true, &mut |event| progress.show(event))?;
    let cursor = summary.cursor.as_ref();
    let mut replies = Vec::new();
    if let (Ok(snapshot), None) = (store.snapshot(), &summary.error) {
        let book: &dyn Book = &snapshot;
        replies = summary.takes.iter().map(|&id| Ok(book.revision(id)?.reply)).collect::<Result<_>>()?;
        match order.job {
            Job::Review(id) if !out.json => {
                _ = sheet::print(context, &Sheet::of(&Chain::new(book), &Topic::Review(id))?)
            }
            // A terminal has seen it as it came.
            Job::Ask(_) | Job::Continue(_) if !(progress.streams && std::io::stdout().is_terminal()) => {
                replies.iter().for_each(|reply| out.line(&format!("{}\n", reply.trim())));
            }
            _ => {}
        }
    }
    if progress.usage.calls > 0 {
        out.aside(&format!("· {}", out.explain(&progress.usage.message())));
    }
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
        "usage": progress.usage,
    });
    match summary.job {
        JobKind::Roll => document["drafted"] = json!(summary.done),
        JobKind::Refresh | JobKind::Backfill => document["ledgers"] = json!(summary.done),
        JobKind::Ask | JobKind::Continue => {
            (document["takes"], document["replies"]) = (json!(summary.takes), json!(replies))
        }
        JobKind::Polish | JobKind::Proofread | JobKind::Revise => document["takes"] = json!(summary.takes),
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
    usage: Usage,
}

impl Progress<'_> {
    fn show(&mut self, event: &Event) {
        if let (Event::Text { text }, true) = (event, self.streams) {
            write!(std::io::stderr(), "{}", escape(text)).ok();
            self.mid_line = true;
        } else if std::mem::take(&mut self.mid_line) {
            self.out.aside("\n");
        }
        if let Event::Spent { usage } = event {
            self.usage.add(*usage);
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
