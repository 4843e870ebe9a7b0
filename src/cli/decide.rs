//! The commands that only the author may give.

use serde_json::{Value, json};

use super::story::Ruling;
use super::{Command, Context, Exit};
use crate::gate::Chain;
use crate::message::{Message, Result};
use crate::ops::{drafts, ledgers, notes, revisions, story, talk, undo};
use crate::plan::Cursor;
use crate::store::Store;
use crate::story::Author;
use crate::{failed, msg};

pub(super) fn decide(context: &Context<'_>, command: &Command) -> Result<Exit> {
    let (store, author, out) = (&context.store()?, context.author()?, &context.out);
    let (done, mut document) = match command {
        Command::Approve(chapters) => {
            drafts::approve(store, author, &chapters.ids)?;
            (msg!("done.approved", chapters = chapters.ids.clone()), json!({ "approved": chapters.ids }))
        }
        Command::Accept(chapters) => {
            drafts::accept(store, author, &chapters.ids)?;
            (msg!("done.accepted", chapters = chapters.ids.clone()), json!({ "accepted": chapters.ids }))
        }
        Command::Reject(chapters) => {
            let kept = drafts::reject(store, author, &chapters.ids)?;
            (
                msg!("done.rejected", chapters = chapters.ids.clone(), ids = kept.clone()),
                json!({ "rejected": chapters.ids, "kept": kept }),
            )
        }
        Command::Unlock { chapter, reason } => {
            let released = drafts::unlock(store, author, *chapter, reason, None)?;
            let rules: Vec<_> = released.iter().map(|finding| finding.rule).collect();
            (msg!("done.unlocked", chapter = *chapter), json!({ "unlocked": chapter, "rules": rules }))
        }
        Command::Retry(chapters) => {
            drafts::retry(store, author, &chapters.ids)?;
            (msg!("done.retry", chapters = chapters.ids.clone()), json!({ "retrying": chapters.ids }))
        }
        Command::Keep(chapters) => {
            drafts::keep(store, author, &chapters.ids)?;
            (msg!("done.kept", chapters = chapters.ids.clone()), json!({ "kept": chapters.ids }))
        }
        Command::Apply { revision, hunks, reason } => {
            revisions::apply(store, author, &[revision.id], hunks.as_ref(), reason.as_deref())?;
            (msg!("done.applied", ids = revision.id), json!({ "applied": revision.id, "hunks": hunks }))
        }
        Command::Discard(revision) => {
            revisions::discard(store, author, &[revision.id])?;
            (msg!("done.discarded", ids = revision.id), json!({ "discarded": revision.id }))
        }
        Command::Restore { revision, before } => {
            revisions::restore(store, author, revision.id, *before)?;
            (msg!("done.restored", what = revision.id), json!({ "restored": revision.id }))
        }
        Command::Undo { id } => {
            let entry = undo::undo(store, author, id.as_deref())?;
            (
                msg!("done.undone", operation = entry.describe()),
                json!({ "undone": entry.id.to_string(), "subject": entry.subject }),
            )
        }
        Command::Ruling(ruling) => rule(store, author, ruling)?,
        Command::Tuning(tuning) => {
            tuning.apply(store, author).map(|done| (done.clone(), json!({ "message": out.words.say(&done) })))?
        }
        other => return Err(failed!("error.internal", cause = format!("{other:?}"))),
    };
    out.tell(&done);
    // The operation has happened, so not knowing what is next is no reason to report failure.
    if let Ok(cursor) = store.snapshot().and_then(|book| Cursor::of(&Chain::new(&book))) {
        out.tell(&cursor.reason);
        document["next_action"] = json!(cursor.action);
    }
    out.document(&document);
    Ok(Exit::Done)
}

fn rule(store: &Store, author: &Author, ruling: &Ruling) -> Result<(Message, Value)> {
    let language = store.settings()?.language;
    Ok(match ruling {
        Ruling::Record(record) => {
            let claim = record.claim()?;
            ledgers::record(store, author, record.chapter, &claim, None)?;
            (
                msg!("done.recorded", chapter = record.chapter, entry = claim.line(language)),
                json!({ "recorded": claim.line(language) }),
            )
        }
        Ruling::Strike { chapter, entry } => {
            let line = ledgers::strike(store, author, *chapter, ledgers::Which::Number(*entry))?.line(language);
            (msg!("done.struck", chapter = *chapter, entry = &line), json!({ "struck": line }))
        }
        Ruling::Canon { names, discard } => match story::rule_on(store, author, names, !discard)? {
            names if *discard => (msg!("done.discarded", ids = names.clone()), json!({ "discarded": names })),
            names => (msg!("done.canon", names = names.clone()), json!({ "canon": names })),
        },
        Ruling::Answer { id, words, revisit_if } => {
            let answer = story::answer(store, author, *id, &words.join(" "), revisit_if)?;
            (msg!("done.answered", id = *id, answer = &answer), json!({ "answered": id, "answer": answer }))
        }
        Ruling::SendBack { chapter, words, card } => {
            (notes::send_back(store, author, *chapter, &words.join(" "), *card)?, json!({ "sent_back": chapter }))
        }
        Ruling::Steer { words, chapters } => {
            (notes::steer(store, author, &words.join(" "), *chapters)?, json!({ "steered": words.join(" ") }))
        }
        Ruling::File { id, filing, chapter, paragraphs, lines } => {
            let (paragraphs, lines) = (paragraphs.clone(), lines.clone());
            let clipping = talk::Clipping { reply: *id, paragraphs, filing: *filing, chapter: *chapter, lines };
            let (done, proposal) = talk::file(store, author, &clipping)?;
            (done, json!({ "filed": id, "proposal": proposal }))
        }
        Ruling::Settle { owed, reason } => {
            let count = story::settle(store, author, owed, reason)?;
            (msg!("done.settled", count = count), json!({ "settled": count }))
        }
        Ruling::Skip { stage, reason } => {
            story::skip(store, author, *stage, reason)?;
            (msg!("done.skipped", stage = Message::named("stage", stage.id())), json!({ "skipped": stage }))
        }
    })
}
