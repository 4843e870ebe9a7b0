//! The author's notes to the agents: sending work back, and steering what is to come.

use super::drafts;
use crate::message::{Message, Result};
use crate::plan::{self, Actor};
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::{Approval, Author, BookPath, ChapterId, Folder, Work};
use crate::{failed, msg, refused};

fn one_line(note: &str) -> Result<String> {
    let line = crate::prose::one_line(note);
    if line.is_empty() { Err(failed!("error.no_note")) } else { Ok(line) }
}

/// Has the next run write the draft again, or with no draft or with `card` plan the card again.
pub fn send_back(store: &Store, author: &Author, id: ChapterId, note: &str, card: bool) -> Result<Message> {
    let note = one_line(note)?;
    store.transact(Actor::Author(author), |transaction| {
        let (book, operation) = (transaction.book(), Operation::new(Act::SendBack, [id]));
        if book.has(Folder::Chapters, id) {
            return Err(refused!("error.sent_too_late", chapter = id));
        } else if book.has(Folder::Drafts, id) {
            let kept = drafts::take_out(transaction, id)?;
            if !card {
                transaction.update(Work::path(id), |work: &mut Work| {
                    work.draft_notes.push(note.clone());
                    work.sent_back = Some(kept);
                })?;
                return Ok((operation, msg!("done.draft_sent_back", chapter = id, id = kept)));
            }
        }
        book.card(id)?.ok_or_else(|| failed!("error.no_card", chapter = id, path = &book.path(Folder::Cards, id)))?;
        return_card(transaction, id, &note)?;
        Ok((operation, msg!("done.card_sent_back", chapter = id)))
    })
}

pub(super) fn return_card(transaction: &mut Transaction<'_>, id: ChapterId, note: &str) -> Result<()> {
    transaction.set(Approval::path(id), None);
    transaction.update(Work::path(id), |work: &mut Work| {
        work.card_note =
            Some(work.card_note.take().map_or_else(|| note.to_owned(), |earlier| format!("{earlier} {note}")));
    })
}

/// Adds a note that only these chapters' briefings carry: by default, the next batch.
pub fn steer(store: &Store, author: &Author, note: &str, chapters: Option<(u32, u32)>) -> Result<Message> {
    let note = one_line(note)?;
    store.transact(Actor::Author(author), |transaction| {
        let (book, path) = (transaction.book(), BookPath::steering());
        let (next, language) = (plan::first_unwritten(book)?.number(), book.settings().language);
        let (first, last) = chapters.unwrap_or((next, next.saturating_add(book.settings().batch as u32 - 1)));
        let range = if first == last { first.to_string() } else { format!("{first}–{last}") };
        let word = if first == last { "Chapter" } else { "Chapters" };
        let line = language.pick(format!("- {word} {range}: {note}"), format!("- 第{range}章：{note}"));
        let notes = transaction.text(&path)?.unwrap_or_else(|| language.pick("# Steering", "# 叮嘱").to_owned());
        let gap = if notes.trim_end().contains('\n') { "\n" } else { "\n\n" };
        transaction.write(path.clone(), &format!("{}{gap}{line}\n", notes.trim_end()));
        Ok((Operation::new(Act::Steer, []).detail(&range), msg!("done.steered", chapters = range, path = &path)))
    })
}
