//! The conversation about the book: keeping its replies, and filing one where it will count.

use std::collections::BTreeSet;

use crate::message::{Message, Result};
use crate::plan::{self, Actor};
use crate::prose::diff::{self, Hunk};
use crate::prose::{self, Offset};
use crate::store::{Act, Operation, Store};
use crate::story::{
    Author, Book, Call, Card, Change, ChapterId, Field, Folder, Revision, RevisionId, Source, Status, Talk, Work,
};
use crate::{failed, msg};

crate::named_enum! {
    pub enum Filing {
        Note = "note",
        Card = "card",
        Proposal = "proposal",
    }
}

/// The latest first. With `present`, only those of the present conversation.
pub fn turns(book: &dyn Book, present: bool) -> Result<impl Iterator<Item = Result<(RevisionId, Revision)>>> {
    let talk: Talk = book.record(&Talk::path())?.unwrap_or_default();
    let turns = talk.turns.into_iter().rev().take_while(move |&id| !present || Some(id) >= talk.since);
    Ok(turns.map(|id| Ok((id, book.revision(id)?))))
}

/// The revision that holds a question about a chapter, before its reply has come.
pub fn turn(book: &dyn Book, id: ChapterId, question: &str) -> Revision {
    let path = book.prose_path(id).cloned().unwrap_or_else(|| book.path(Folder::Cards, id));
    let change = Change { path, base: String::new(), text: String::new() };
    Revision { note: question.to_owned(), ..Revision::new(Source::Answer, Status::Discarded, change) }
}

/// `afresh` begins a new conversation.
pub fn write_turn(store: &Store, id: ChapterId, turn: &Revision, afresh: bool, bill: &[Call]) -> Result<RevisionId> {
    store.transact(Actor::Editor(id), |transaction| {
        let filed = transaction.file(turn)?;
        transaction.update(Talk::path(), |talk: &mut Talk| {
            talk.turns.push(filed);
            talk.since = afresh.then_some(filed).or(talk.since);
        })?;
        transaction.update(Work::path(id), |work: &mut Work| work.calls.extend_from_slice(bill))?;
        Ok((Operation::new(Act::Reply, [id]).of(filed), filed))
    })
}

/// Which reply, or which of its paragraphs, and where it goes.
#[derive(Debug, Clone)]
pub struct Clipping {
    pub reply: RevisionId,
    /// Counted from 1.
    pub paragraphs: Option<BTreeSet<usize>>,
    pub filing: Filing,
    pub chapter: Option<ChapterId>,
    /// The lines of the chapter that a proposal replaces. Otherwise it is added at the end.
    pub lines: Option<BTreeSet<usize>>,
}

/// The numbers, as hunks count them, of the paragraphs on these lines of the file.
pub fn paragraphs_on(text: &str, lines: &BTreeSet<usize>) -> Result<BTreeSet<usize>> {
    let is_meant = |line: &prose::Line| line.kind == prose::LineKind::Prose && lines.contains(&(line.number as usize));
    let found: BTreeSet<_> =
        prose::lines(text).enumerate().filter(|(_, line)| is_meant(line)).map(|(at, _)| at).collect();
    let last = prose::line_of(text, Offset::new(text.trim_end().len()));
    if found.is_empty() { Err(failed!("error.no_lines", last = last)) } else { Ok(found) }
}

/// Gives what was done, and the proposal if it made one.
pub fn file(store: &Store, author: &Author, clipping: &Clipping) -> Result<(Message, Option<RevisionId>)> {
    store.transact(Actor::Author(author), |transaction| {
        let (book, id) = (transaction.book(), clipping.reply);
        let (turn, language) = (book.revision(id)?, book.settings().language);
        let all = diff::units(&turn.reply);
        let is_chosen = |number| clipping.paragraphs.as_ref().is_none_or(|chosen| chosen.contains(&number));
        let chosen: Vec<String> =
            all.iter().zip(1..).filter(|(_, at)| is_chosen(*at)).map(|(line, _)| (*line).into()).collect();
        if chosen.is_empty() {
            return Err(failed!("error.nothing_to_file", id = id, count = all.len()));
        }
        let (words, next) = (chosen.join("\n\n"), plan::first_unwritten(book)?);
        let about = turn.chapter().unwrap_or(next);
        let chapter = clipping.chapter.unwrap_or(if clipping.filing == Filing::Card { about.max(next) } else { about });
        let path = match clipping.filing {
            Filing::Note => format!("notes/ask-{id}.md").parse()?,
            Filing::Card => book.path(Folder::Cards, chapter),
            Filing::Proposal => book.prose_path(chapter).cloned().unwrap_or_else(|| book.path(Folder::Drafts, chapter)),
        };
        let base = transaction.text(&path)?.unwrap_or_default();
        let text = match clipping.filing {
            Filing::Note if base.is_empty() => format!("# {}\n\n{words}\n", prose::excerpt(&turn.note, 80)),
            Filing::Note => format!("{}\n\n{words}\n", base.trim_end()),
            Filing::Card if Card::parse(words.clone()).problems.is_empty() => chosen.join("\n") + "\n",
            // The outliner completes a card that has only its goal.
            Filing::Card if base.is_empty() => {
                format!("- {}{}{}\n", Field::Goal.label(language), language.colon(), chosen.join(language.space()))
            }
            Filing::Card => format!("{}\n\n## {}\n{words}\n", base.trim_end(), language.pick("Notes", "备注")),
            Filing::Proposal => {
                let replaced = clipping.lines.as_ref().map(|lines| paragraphs_on(&base, lines)).transpose()?;
                let (end, replaced) = (diff::units(&base).len(), replaced.unwrap_or_default());
                let old = replaced.first().zip(replaced.last()).map_or(end..end, |(&first, &last)| first..last + 1);
                diff::apply(&base, [&Hunk { old, new: chosen }])
            }
        };
        if clipping.filing == Filing::Note || (clipping.filing == Filing::Card && base.is_empty()) {
            transaction.write(path.clone(), &text);
            return Ok((Operation::new(Act::File, []).detail(path.as_str()), (msg!("done.filed", path = &path), None)));
        }
        let proposal = Revision::new(Source::Proposed, Status::Open, Change { path, base, text });
        let filed = transaction.file(&Revision { note: prose::excerpt(&turn.note, 80), ..proposal })?;
        Ok((Operation::new(Act::Propose, [chapter]).of(filed), (msg!("done.filed_proposal", id = filed), Some(filed))))
    })
}
