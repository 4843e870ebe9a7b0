//! Work beside the author: answering a question about the book, and carrying on from the caret.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::continuing::{Asking, body_of, joined, tidied};
use super::editor::{MOST_TAKES, basis_of, siblings};
use super::job::Outcome;
use super::repair::GOALS;
use super::session::Session;
use crate::gate::{Chain, MASK};
use crate::message::Result;
use crate::model::Finish;
use crate::ops::agent::{self, Basis};
use crate::ops::talk;
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::prompt::Prompt;
use crate::plan::{self, Actor, search};
use crate::prose::{self, Language, Mark, Offset, Tokens};
use crate::story::{ChapterId, Revision, Source, Status, Task};
use crate::{failed, msg};

const LONGEST_ANSWER: usize = 24 << 10;
const LONGEST_TAKE: usize = 6 << 10;
const REPLY: Tokens = Tokens::new(1500);
const PASSAGES: usize = 5;
const REMEMBERED_TURNS: usize = 6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub words: String,
    /// Without one, the next to be written.
    pub chapter: Option<ChapterId>,
    /// Earlier turns are not sent.
    pub afresh: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Caret {
    AfterLine(u32),
    At(Offset),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Onward {
    pub chapter: ChapterId,
    pub caret: Caret,
    pub instruction: String,
    pub takes: usize,
    /// The takes wait in the queue. Otherwise the editor that asked offers them.
    pub propose: bool,
}

pub(super) async fn answer(session: &mut Session<'_>, question: &Question) -> Result<Outcome> {
    session.begin(1)?;
    let snapshot = session.store.snapshot()?;
    let chain = &Chain::new(&snapshot);
    let id = question.chapter.map_or_else(|| plan::first_unwritten(chain.book), Ok)?;
    session.fitting(async |session| ask_answer(session, chain, id, question).await).await?;
    session.count(id);
    Ok(Outcome::Cleared)
}

async fn ask_answer(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId, question: &Question) -> Result<()> {
    let (book, context) = (chain.book, session.context(Task::Ask));
    let room = context - REPLY.min(context.percent(25)) - Tokens::of(&question.words);
    let text = book.prose_path(id).map(|path| book.read(path)).transpose()?.flatten().unwrap_or_default();
    let text = room.percent(35).tail(&text);
    let found = search::passages_for(book, &question.words, PASSAGES).unwrap_or_default();
    let found: Vec<_> = found
        .iter()
        .filter(|(chapter, _)| *chapter != id)
        .map(|(chapter, passage)| format!("[{chapter}] {passage}"))
        .collect();
    let passages = room.percent(12).head(&found.join("\n\n")).to_owned();
    // Only as much of the conversation as fits its share is sent, so that none grows without end.
    let (mut turns, mut left) = (Vec::new(), room.percent(18));
    for turn in talk::turns(book, true)?.take(if question.afresh { 0 } else { REMEMBERED_TURNS }) {
        let (_, turn) = turn?;
        let reply = (left - Tokens::of(&turn.note)).head(&turn.reply).to_owned();
        left = left - Tokens::of(&turn.note) - Tokens::of(&reply);
        turns.extend((!reply.is_empty()).then_some((turn.note, reply)));
    }
    turns.reverse();
    let used = Tokens::of(text) + Tokens::of(&passages) + (room.percent(18) - left);
    let briefing = &Briefing::new(book, id, Purpose::Planning, room - used)?;
    let request = json!({ "text": text, "passages": passages, "turns": turns, "question": question.words });
    let (prompt, turn) =
        (&Prompt::briefed(briefing, Task::Ask, "ask", request)?, talk::turn(book, id, &question.words));
    let mut spool = session.store.spool(&turn)?;
    let reply = Asking { chain, briefing, prompt, attempt: 1, most_bytes: LONGEST_ANSWER }
        .reply(session, &mut spool, "")
        .await?;
    match reply.finish {
        Finish::Cut(error) => return Err(error),
        _ if reply.text.trim().is_empty() => return Err(failed!("error.blank_reply", chapter = id)),
        _ => {}
    }
    let turn = Revision { reply: reply.text.trim().to_owned(), ..turn };
    let filed = talk::write_turn(session.store, id, &turn, question.afresh, session.bill())?;
    session.settle([spool]);
    (session.takes, session.result) = (vec![filed], Some(msg!("run.answered", id = filed)));
    Ok(())
}

pub(super) async fn carry_on(session: &mut Session<'_>, onward: &Onward) -> Result<Outcome> {
    let (id, count) = (onward.chapter, onward.takes.clamp(1, MOST_TAKES));
    session.begin(count)?;
    let snapshot = session.store.snapshot()?;
    let chain = &Chain::new(&snapshot);
    let (basis, siblings, mut takes) = (basis_of(session, chain, id)?, siblings(), Vec::new());
    for _ in 0..count {
        let take =
            session.fitting(async |session| ask_take(session, chain, &basis, onward, siblings, &takes).await).await?;
        takes.push(take);
        session.count(id);
    }
    let first = *session.takes.first().ok_or_else(|| failed!("error.blank_reply", chapter = id))?;
    session.proposal = onward.propose.then_some(first);
    session.result = Some(match onward.propose {
        true => msg!("run.takes", count = session.takes.len(), ids = session.takes.clone(), first = first),
        false => msg!("run.takes_ready", count = session.takes.len()),
    });
    Ok(Outcome::Cleared)
}

/// Files one take, whose `reply` is exactly what goes in at the caret, and gives that.
async fn ask_take(
    session: &mut Session<'_>,
    chain: &Chain<'_>,
    basis: &Basis,
    onward: &Onward,
    siblings: Mark,
    earlier: &[String],
) -> Result<String> {
    let (text, context, language) = (&basis.text, session.context(Task::Continue), chain.book.settings().language);
    let at = match onward.caret {
        Caret::At(offset) => offset.within(text).byte(),
        Caret::AfterLine(number) => {
            prose::lines(text).take_while(|line| line.number <= number).last().map_or(0, |line| line.span.end.byte())
        }
    };
    let (before, after) = text.split_at(at);
    let (lead, sequel) = (context.percent(30).tail(before), Tokens::new(300).head(after.trim()));
    let briefing = &Briefing::new(
        chain.book,
        basis.id,
        Purpose::Prose,
        context - Tokens::of(lead) - Tokens::of(sequel) - GOALS.percent(300),
    )?;
    let unnamed = |text: &str| briefing.hidden.replace(text, language.pick("someone", "某人"));
    let request = json!({
        "before": unnamed(lead), "after": unnamed(sequel), "instruction": unnamed(&onward.instruction), "length": language.pick(150, 250),
    });
    let prompt = &Prompt::briefed(briefing, Task::Continue, "continue", request)?.retaken(briefing, earlier)?;
    let mut spool = session.store.spool(&basis.revision(Source::Continuation, Status::Discarded, ""))?;
    let asking = Asking { chain, briefing, prompt, attempt: earlier.len() + 1, most_bytes: LONGEST_TAKE };
    let reply = asking.reply(session, &mut spool, "").await?;
    if let Finish::Cut(error) = reply.finish {
        return Err(error);
    }
    let take = fitted(before, body_of(&tidied(chain, basis.id, &reply.text)?, "", language).trim(), after, language);
    let is_usable = !take.trim().is_empty() && !take.contains(MASK) && !earlier.contains(&take);
    let status = if is_usable && onward.propose { Status::Open } else { Status::Discarded };
    let revision = Revision {
        note: onward.instruction.clone(),
        reply: if is_usable { take.clone() } else { reply.text },
        takes: Some(siblings),
        ..basis.revision(Source::Continuation, status, &[before, &take, after].concat())
    };
    let filed = agent::propose(session.store, Actor::Editor(basis.id), basis, &revision, session.bill())?;
    session.settle([spool]);
    session.takes.extend(is_usable.then_some(filed));
    Ok(take)
}

/// `more` without what it repeats of `before`, and with the space or break that each side needs.
fn fitted(before: &str, more: &str, after: &str, language: Language) -> String {
    let whole = joined(before, more, language);
    let Some(rest) = whole.as_deref().and_then(|whole| whole.strip_prefix(before.trim_end())) else {
        return String::new();
    };
    let is_sentence_end =
        before.trim_end().ends_with(|c| ".!?…。！？\"”」』".contains(c)) || prose::paragraphs(before).next().is_none();
    let ends_paragraph = after.is_empty() || after.starts_with('\n');
    let lead = match () {
        () if before.is_empty() || before.ends_with(char::is_whitespace) => "",
        () if is_sentence_end && ends_paragraph => "\n\n",
        () if rest.starts_with(char::is_whitespace) || is_sentence_end => language.space(),
        () => "",
    };
    let trail = match () {
        () if ends_paragraph || after.starts_with(' ') => "",
        () if before.ends_with('\n') => "\n\n",
        () => language.space(),
    };
    if rest.trim().is_empty() { String::new() } else { format!("{lead}{}{trail}", rest.trim()) }
}
