//! `status`, `brief`, `queue` and `log`.

use serde_json::json;

use super::{Context, Exit};
use crate::config::Folders;
use crate::gate::Chain;
use crate::message::Result;
use crate::msg;
use crate::ops::{inspect, undo};
use crate::plan::briefing::Cut;
use crate::plan::queue::Entry;
use crate::plan::serial::Serial;
use crate::plan::{self, Cursor, health, reviewing, upkeep};
use crate::present::{Entrance, local_time};
use crate::store::{Lane, Logged};
use crate::story::{ChapterId, Folder, RevisionId};

/// How many of an item's problems the queue spells out.
const MOST_PROBLEMS: usize = 8;

pub(super) fn status(context: &Context<'_>) -> Result<Exit> {
    let (store, out) = (context.store()?, &context.out);
    let snapshot = store.snapshot()?;
    let chain = Chain::new(&snapshot);
    let (book, cursor, running) = (chain.book, Cursor::of(&chain)?, store.is_running(Lane::Run));
    let ids = |folder| book.ids(folder).collect::<Vec<_>>();
    let (accepted, drafts, cards) =
        (ids(Folder::Chapters), ids(Folder::Drafts), plan::pending_cards(book).collect::<Vec<_>>());
    let proposals = book.revision_ids(RevisionId::OPEN)?;
    let title = &book.settings().title;
    out.tell(&msg!(
        "status.summary",
        title = title,
        accepted = accepted.len(),
        drafts = drafts.len(),
        cards = cards.len(),
        proposals = proposals.len()
    ));
    out.tell(&if running { msg!("status.running") } else { cursor.reason.clone() });
    let serial = Serial::of(book)?;
    serial.message().iter().for_each(|stock| out.tell(stock));
    book.unnumbered().iter().for_each(|path| out.aside(&out.explain(&msg!("error.unnumbered", path = path))));
    let (stale, faults) = (upkeep::behind(book)?, health::faults(book));
    if !stale.is_empty() {
        out.tell(&msg!("status.stale", count = stale.len(), chapters = ChapterId::ranges(&stale)));
    }
    faults.iter().for_each(|(_, fault)| out.aside(&out.explain(&fault.message)));
    let jobs: Vec<_> = Lane::ALL.iter().filter(|&&lane| store.is_running(lane)).collect();
    out.document(&json!({
        "title": title, "next_action": cursor.action, "blocked_action": cursor.blocked_action, "chapter": cursor.chapter,
        "message": out.words.say(&cursor.reason), "next": out.words.next_step(&cursor.reason, Entrance::CommandLine), "running": running,
        "accepted": accepted, "drafts": drafts, "pending_cards": cards, "proposals": proposals,
        "stale_ledgers": stale, "without_ledger": upkeep::unread(book).len(), "jobs": jobs,
        "errors": faults.iter().map(|(_, fault)| out.error_json(fault)).collect::<Vec<_>>(),
        "published": serial.published.len(), "stock": serial.stock.len(),
        "unreviewed": reviewing::unreviewed(book)?,
    }));
    Ok(Exit::Done)
}

pub(super) fn brief(context: &Context<'_>, chapter: ChapterId) -> Result<Exit> {
    let (store, out) = (context.store()?, &context.out);
    let snapshot = store.snapshot()?;
    let inspect::Brief { prompt, budget, parts, cuts } = inspect::brief(&snapshot, chapter, &Folders::find()?)?;
    out.line(&format!("{}\n\n{}", prompt.system, prompt.user));
    if !out.json {
        out.aside(&format!(
            "\n{}",
            out.words.say(&msg!("brief.size", tokens = prompt.tokens().count(), budget = budget.count()))
        ));
        cuts.iter().for_each(|cut| out.aside(&out.words.say(&cut.message())));
    }
    let cut = |cut: &Cut| json!({ "part": cut.part, "reason": cut.reason, "count": cut.count, "what": cut.what, "message": out.words.say(&cut.message()) });
    let parts: serde_json::Map<_, _> =
        parts.iter().map(|(part, tokens)| (part.id().to_owned(), json!(tokens.count()))).collect();
    out.document(&json!({
        "chapter": chapter, "system": prompt.system, "user": prompt.user, "tokens": prompt.tokens().count(), "budget": budget.count(),
        "parts": parts, "cuts": cuts.iter().map(cut).collect::<Vec<_>>(),
    }));
    Ok(Exit::Done)
}

pub(super) fn queue(context: &Context<'_>) -> Result<Exit> {
    let (store, out) = (context.store()?, &context.out);
    let entries = inspect::queue(&Chain::new(&store.snapshot()?))?;
    for entry in &entries {
        out.line(format!("{}  {}", out.words.say(&entry.label()), entry.title).trim_end());
        entry
            .problems
            .iter()
            .take(MOST_PROBLEMS)
            .for_each(|problem| out.line(&format!("  {}", out.words.say(problem))));
        if let Some(next) = out.words.next_step(&entry.label(), Entrance::CommandLine) {
            out.line(&format!("  {next}"));
        }
    }
    if entries.is_empty() {
        out.tell(&msg!("queue.empty"));
    }
    let item = |entry: &Entry| {
        let mut item = json!(entry.item);
        (item["chapter"], item["title"], item["origin"]) =
            (json!(entry.chapter), json!(entry.title), json!(entry.origin));
        item["problems"] = entry.problems.iter().map(|problem| out.words.say(problem)).collect();
        item
    };
    out.document(&json!({ "items": entries.iter().map(item).collect::<Vec<_>>() }));
    Ok(Exit::Done)
}

pub(super) fn log(context: &Context<'_>, limit: usize) -> Result<Exit> {
    let out = &context.out;
    let entries: Vec<Logged> = context.store()?.log(|log| log.take(limit).collect())?;
    for entry in &entries {
        out.line(&format!(
            "{}  {}  {}  {}",
            entry.id.short(),
            local_time(entry.at),
            out.words.say(&entry.describe()),
            out.words.say(&entry.by())
        ));
    }
    let item = |entry: &Logged| {
        let operation = entry.operation.as_ref();
        json!({
            "id": entry.id.to_string(), "at": entry.at, "subject": entry.subject, "action": operation.map(|operation| operation.act),
            "actor": entry.actor, "channel": entry.channel, "chapters": operation.map(|operation| &operation.chapters), "undoable": undo::is_undoable(entry),
        })
    };
    out.document(&json!({ "operations": entries.iter().map(item).collect::<Vec<_>>() }));
    Ok(Exit::Done)
}
