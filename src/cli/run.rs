//! `run` and `stop`.

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;

use serde_json::json;

use super::args::Run;
use super::{Context, Exit, Output};
use crate::agent::journal::Event;
use crate::agent::{self, Models, Outcome, Request, process};
use crate::config::Folders;
use crate::message::Result;
use crate::msg;
use crate::present::{Entrance, escape};
use crate::story::Author;

pub(super) fn run(context: &Context<'_>, run: &Run) -> Result<Exit> {
    if run.background {
        process::leave_terminal();
    }
    let (store, out) = (context.store()?, &context.out);
    let grant = run.approve_cards.then(|| context.author().map(Author::grant_card_approval)).transpose()?;
    let chapters = run.chapters.map(NonZeroUsize::get);
    let models = Models::for_book(&store.settings()?, &Folders::find()?);
    if run.detach {
        models?;
        let id = process::spawn(&store, chapters, grant.as_ref())?;
        out.tell(&msg!("run.detached", process = id.to_string()));
        out.document(&json!({ "detached": true, "process": id }));
        return Ok(Exit::Done);
    }
    let mut progress = Progress { out, streams: std::io::stderr().is_terminal(), mid_line: false };
    let summary = agent::roll(&store, models, &Request { chapters, grant, owns_process: true }, &mut |event| {
        progress.show(event)
    })?;
    let cursor = summary.cursor.as_ref();
    out.tell(&summary.headline());
    match (&summary.error, cursor) {
        (Some(error), _) => out.complain(error),
        (None, Some(cursor)) if out.json => out.aside(&out.explain(&cursor.reason)),
        (None, Some(cursor)) => out.tell(&cursor.reason),
        (None, None) => {}
    }
    out.document(&json!({
        "drafted": summary.drafted, "asked": summary.asked, "outcome": summary.outcome, "kept": summary.kept,
        "next_action": cursor.map(|cursor| cursor.action), "blocked_action": cursor.and_then(|cursor| cursor.blocked_action), "chapter": cursor.map(|cursor| cursor.chapter),
        "message": summary.reason().map(|reason| out.words.say(reason)),
        "next": summary.reason().and_then(|reason| out.words.next_step(reason, Entrance::CommandLine)),
        "error": summary.error.as_ref().map(|error| out.error_json(error)),
    }));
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
    let stopped = process::stop(&context.store()?)?;
    context.out.tell(&if stopped { msg!("run.stopped") } else { msg!("run.none") });
    context.out.document(&json!({ "stopped": stopped }));
    Ok(Exit::Done)
}
