//! What an outside agent hands in. It has the scopes, the gates and the breaker that our own agents have.

use super::agent::{self, Basis, Landed, Repair};
use super::ledgers;
use crate::config::Terms;
use crate::formats::heading_in;
use crate::gate::{self, Chain};
use crate::message::{Message, Result};
use crate::plan::briefing::Briefing;
use crate::plan::edits::{Candidate, with_heading_of};
use crate::plan::keeping::extract::Extract;
use crate::plan::keeping::{entries, unfounded};
use crate::plan::ladder::Step;
use crate::plan::{Action, Actor, Cursor, Draft, Standing};
use crate::prose;
use crate::store::{Act, Store};
use crate::story::{Book, Card, ChapterId, Folder, Label, Source, Status, Strategy};
use crate::{failed, msg, refused};

fn told(landed: Landed, id: ChapterId, done: Message) -> Message {
    if let Landed::Proposed(proposal) = landed { msg!("run.proposed", chapter = id, id = proposal) } else { done }
}

pub fn card(store: &Store, id: ChapterId, text: &str) -> Result<Message> {
    let (snapshot, card) = (store.snapshot()?, Card::parse(prose::clean(format!("{}\n", text.trim()))));
    let basis = Basis::of(store, &snapshot, Folder::Cards, id)?;
    if !card.problems.is_empty() {
        return Err(refused!("error.submitted_card", problems = card.problems));
    }
    // As with the outliner, a model sets neither its own length nor who writes.
    let card = card.without(&[crate::story::Field::Length, crate::story::Field::By]);
    let is_late = (&snapshot as &dyn Book).prose_path(id).is_some();
    let landed = match is_late {
        true => Landed::Proposed(agent::propose(
            store,
            Actor::Outliner(id),
            &basis,
            &basis.revision(Source::Outliner, Status::Open, &card.text),
            &[],
        )?),
        false => agent::write_card(store, &basis, &card.text, true, None, &[])?,
    };
    Ok(told(landed, id, msg!("cursor.approve", chapter = id)))
}

/// The first draft of the chapter whose turn it is, or another try at one that is blocked.
pub fn draft(store: &Store, id: ChapterId, text: &str) -> Result<Message> {
    let snapshot = store.snapshot()?;
    let (chain, text) = (Chain::new(&snapshot), prose::clean(text.to_owned()));
    let (book, basis, card) = (chain.book, Basis::of(store, chain.book, Folder::Drafts, id)?, chain.book.card(id)?);
    let heading = heading_in(book, id, card.as_ref().map_or("", |card| &card.title))?;
    let new = Candidate::judged(&chain, id, with_heading_of(&format!("# {heading}"), &text))?;
    // A probe is no attempt, and must not use up the budget.
    if new.report.features.length < new.report.window.min.div_ceil(5).max(1) {
        return Err(refused!(
            "error.submitted_scrap",
            length = new.report.features.length,
            min = new.report.window.min
        ));
    }
    if !book.has(Folder::Drafts, id) {
        let cursor = Cursor::of(&chain)?;
        if (cursor.action, cursor.chapter) != (Action::ContinueExistingCards, id) {
            return Err(refused!("error.not_its_turn", chapter = id, reason = cursor.reason));
        }
        let briefing = Briefing::for_draft(book, id, Terms::default().context)?;
        let landed = agent::write_draft(store, &basis, &new.text, &basis.briefed(book, &briefing.claims)?, &[])?;
        return Ok(told(landed, id, msg!("done.submitted", chapter = id)));
    }
    let Draft { standing, report: before, .. } = Draft::assess(&chain, id)?;
    match standing {
        Standing::Blocked(Step::Broken(_)) => return Err(refused!("error.breaker_open", chapter = id)),
        Standing::Blocked(Step::Try { .. }) => {}
        _ => {
            return super::revisions::propose(store, id, &new.text, "")
                .map(|proposal| msg!("done.proposed", id = proposal, chapter = id));
        }
    }
    let kept = gate::is_improvement(&before, &new.report);
    let repair = Repair::new(&basis, card.as_ref(), Strategy::Rewrite, &before, &new, kept);
    let done = if kept {
        msg!("done.submitted", chapter = id)
    } else {
        msg!("done.no_better", chapter = id, findings = new.report.block_messages())
    };
    Ok(told(agent::write_repair(store, &basis, &repair)?, id, done))
}

/// `reading` is in the form that the keeper is asked for.
pub fn ledger(store: &Store, id: ChapterId, reading: &serde_json::Value) -> Result<Message> {
    let snapshot = store.snapshot()?;
    let book: &dyn Book = &snapshot;
    let path = book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
    let text = book.read(path)?.unwrap_or_default();
    let extract = Extract::of(&reading.to_string(), &text, book.roster(), book.settings().language);
    let extract = extract.ok_or_else(|| failed!("error.submitted_ledger"))?;
    ledgers::write_reading(store, id, &text, &extract, &[])?;
    Ok(msg!("run.extracted", chapter = id, count = extract.claims.len(), dropped = unfounded(extract.dropped)))
}

/// A cast or world entry, which is pending whatever its text says.
pub fn entry(store: &Store, folder: &str, name: &str, text: &str) -> Result<Message> {
    let snapshot = store.snapshot()?;
    let (book, name): (&dyn Book, _) = (&snapshot, prose::one_line(name));
    let path =
        entries::free_path(book, folder, &name, &[]).ok_or_else(|| refused!("error.entry_exists", name = &name))?;
    let body = with_heading_of("", &prose::clean(text.to_owned()));
    let text = format!("# {name}\n{}{body}", Label::pending(book.settings().language));
    let id = crate::plan::first_unwritten(book)?;
    Ok(told(
        agent::write_kept(store, id, Act::Supply, &path, &text, &[])?,
        id,
        msg!("run.supplied", name = name, path = &path),
    ))
}
