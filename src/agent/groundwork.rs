//! The jobs that propose a book's groundwork: from its imported text, or from a one-line premise.
//!
//! Each step adds to one open proposal, and a step whose files are already there is not paid for again.

use serde_json::{Value, json};

use super::job::Outcome;
use super::keeper::ask_recap;
use super::session::{Session, TRIES};
use crate::message::Result;
use crate::ops::agent;
use crate::plan::keeping::{entries, json_in, recap};
use crate::plan::prompt::{Prompt, Shape};
use crate::plan::{self, Actor, stages, upkeep};
use crate::prose::Tokens;
use crate::story::{self, Book, BookPath, Change, ChapterId, Folder, Profile, Recap, Source, Stage, Stretch, Task};
use crate::{failed, msg};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    Recap(Stretch),
    /// The premise and the main cast, from the text.
    Reading,
    Direction,
    Setting,
    Cast,
    Outline,
}

fn proposed(book: &dyn Book, origin: Source) -> Result<Vec<Change>> {
    Ok(agent::groundwork(book, origin)?.map(|(_, revision)| revision.changes).unwrap_or_default())
}

fn whole(book: &dyn Book) -> Option<Stretch> {
    let mut numbers = book.ids(Folder::Chapters).map(ChapterId::number);
    let first = numbers.next()?;
    let last = numbers.next_back().unwrap_or(first);
    Some(Stretch { first: first.max(1).min(last), last })
}

/// The book's recaps, and those that wait in the proposal.
fn recaps(book: &dyn Book) -> Result<Vec<Recap>> {
    let waiting =
        proposed(book, Source::Digest)?.into_iter().filter_map(|change| Recap::parse(change.path, &change.text));
    Ok(waiting.chain(book.recaps()?).collect())
}

pub fn digest_steps(book: &dyn Book) -> Result<Vec<Step>> {
    let whole = whole(book).ok_or_else(|| failed!("error.nothing_to_digest"))?;
    let (known, waiting) = (recaps(book)?, proposed(book, Source::Digest)?);
    let mut stretches = upkeep::stretches(book)?;
    stretches.retain(|stretch| *stretch != whole);
    stretches.push(whole);
    let mut steps: Vec<Step> = stretches
        .into_iter()
        .filter(|&stretch| known.iter().all(|recap| recap.stretch != stretch))
        .map(Step::Recap)
        .collect();
    let is_lacking = stages::groundwork(book, Stage::Topic)?.or(stages::groundwork(book, Stage::Character)?).is_some();
    steps.extend(
        (is_lacking && waiting.iter().all(|change| change.path.folder() == Recap::FOLDER)).then_some(Step::Reading),
    );
    let next = plan::first_unwritten(book)?;
    steps.extend(book.decisions()?.iter().all(|(_, decision)| decision.chapter != next).then_some(Step::Direction));
    Ok(steps)
}

pub fn develop_steps(book: &dyn Book) -> Result<Vec<Step>> {
    if stages::groundwork(book, Stage::Topic)?.is_some() {
        return Err(failed!("error.no_premise"));
    }
    let (waiting, mut steps) = (proposed(book, Source::Development)?, Vec::new());
    for (step, place, stage) in [
        (Step::Setting, Profile::WORLD, Stage::Setting),
        (Step::Cast, Profile::CAST, Stage::Character),
        (Step::Outline, "", Stage::Outline),
        (Step::Outline, "", Stage::Volume),
    ] {
        let is_wanted = stages::groundwork(book, stage)?.is_some() && stages::skip_of(book, stage)?.is_none();
        steps.extend((is_wanted && waiting.iter().all(|change| change.path.folder() != place)).then_some(step));
    }
    steps.dedup();
    Ok(steps)
}

pub(super) async fn digest(session: &mut Session<'_>) -> Result<Outcome> {
    let steps = digest_steps(&session.store.snapshot()?)?;
    take(session, &steps, Source::Digest).await
}

pub(super) async fn develop(session: &mut Session<'_>) -> Result<Outcome> {
    let steps = develop_steps(&session.store.snapshot()?)?;
    take(session, &steps, Source::Development).await
}

async fn take(session: &mut Session<'_>, steps: &[Step], origin: Source) -> Result<Outcome> {
    session.begin(steps.len())?;
    let (store, mut question) = (session.store, None);
    for &step in steps {
        session.may_go_on()?;
        let snapshot = store.snapshot()?;
        let book: &dyn Book = &snapshot;
        let next = plan::first_unwritten(book)?;
        let (changes, spool) = match step {
            Step::Recap(stretch) => {
                let answer = ask_recap(session, book, stretch, &recaps(book)?).await?;
                let (text, spool) = answer.ok_or_else(|| failed!("error.no_usable_reply", tries = TRIES))?;
                (vec![Change { path: stretch.path()?, base: String::new(), text }], spool)
            }
            Step::Direction => {
                let read = |reply: &Value| entries::direction(reply, next, book.settings().language);
                let (decision, spool) = ask(session, book, step, read).await?;
                question = Some(agent::ask_author(store, &decision, session.bill())?);
                session.settle([spool]);
                session.count(next);
                continue;
            }
            _ => {
                ask(session, book, step, |reply| {
                    Some(changes_in(book, step, reply, next)).filter(|changes| !changes.is_empty())
                })
                .await?
            }
        };
        let actor = if origin == Source::Digest { Actor::Keeper(next) } else { Actor::Outliner(next) };
        session.proposal =
            agent::propose_more(store, actor, next, origin, &changes, session.bill())?.or(session.proposal);
        session.settle([spool]);
        session
            .journal
            .note(msg!("run.drafted_files", paths = changes.iter().map(|change| &change.path).collect::<Vec<_>>()));
        session.count(next);
    }
    session.proposal = agent::groundwork(&store.snapshot()?, origin)?.map(|(id, _)| id);
    session.result = match (session.proposal, question) {
        (Some(id), Some(question)) => Some(msg!("run.groundwork_and_question", id = id, question = question)),
        (Some(id), None) => Some(msg!("run.groundwork", id = id)),
        (None, _) => None,
    };
    Ok(Outcome::Cleared)
}

fn changes_in(book: &dyn Book, step: Step, reply: &Value, next: ChapterId) -> Vec<Change> {
    let lacks = |stage| stages::groundwork(book, stage).is_ok_and(|missing| missing.is_some());
    match step {
        Step::Reading => entries::premise(book, reply)
            .filter(|_| lacks(Stage::Topic))
            .into_iter()
            .chain(entries::cast(book, reply, true))
            .collect(),
        Step::Setting => entries::world(book, reply),
        Step::Cast => entries::cast(book, reply, false),
        _ => entries::outline(book, reply, next, lacks(Stage::Outline)).into_iter().collect(),
    }
}

async fn ask<T>(
    session: &mut Session<'_>,
    book: &dyn Book,
    step: Step,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<(T, crate::store::Spool)> {
    let task = if matches!(step, Step::Reading | Step::Direction) { Task::Digest } else { Task::Develop };
    let path = if task == Task::Digest { BookPath::premise() } else { BookPath::outline() };
    let once = async |session: &mut Session<'_>| {
        session.ask_for(&prompt(book, step, task, session.context(task))?, &path, |reply| read(&json_in(reply)?)).await
    };
    session.fitting(once).await?.ok_or_else(|| failed!("error.no_usable_reply", tries = TRIES))
}

fn prompt(book: &dyn Book, step: Step, task: Task, context: Tokens) -> Result<Prompt> {
    const NAMES: usize = 60;
    let (room, next) = (recap::room(context), plan::first_unwritten(book)?);
    let waiting = [proposed(book, Source::Digest)?, proposed(book, Source::Development)?].concat();
    let entries = |folder: &str| {
        let canon = book
            .profiles()
            .filter(|profile| profile.path.folder() == folder && !profile.pending)
            .map(|profile| profile.text.as_str());
        let texts = canon
            .chain(waiting.iter().filter(|change| change.path.folder() == folder).map(|change| change.text.as_str()));
        room.percent(15).head(story::without_comments(&texts.collect::<Vec<_>>().join("\n")).trim()).to_owned()
    };
    let beyond = whole(book).map(|whole| Stretch { last: whole.last + 1, ..whole });
    let told = |stretch: Option<Stretch>, recaps: &[Recap], percent| {
        stretch.map(|stretch| recap::account(book, stretch, recaps, room.percent(percent))).transpose()
    };
    // Names and manners of address are in the text itself, and the way on is in its last pages.
    let sample = match (step, whole(book)) {
        (Step::Reading, _) => told(beyond, &[], 45)?,
        (_, whole) => told(whole.map(|whole| Stretch { first: whole.last.saturating_sub(2), ..whole }), &[], 25)?,
    };
    let threads = book
        .memory()
        .open_before(story::ledger::Kind::Thread, next)
        .map(|open| plan::briefing::open_line(&open, book.settings().language));
    let request = json!({
        "next": next.to_string(),
        "premise": room.percent(10).head(&book.document(&BookPath::premise())?),
        "outline": room.percent(10).head(&book.document(&BookPath::outline())?),
        "story": told(beyond, &recaps(book)?, 15)?.unwrap_or_default(),
        "sample": sample.unwrap_or_default(),
        "names": story::regulars(book.ledgers()).into_iter().take(NAMES).collect::<Vec<_>>(),
        "threads": room.percent(8).head(&threads.collect::<Vec<_>>().join("\n")),
        "world": entries(Profile::WORLD),
        "cast": entries(Profile::CAST),
    });
    let lore = || entries::lore_shape().list(entries::MOST_ENTRIES);
    let (template, shape) = match step {
        Step::Reading => (
            "reading",
            Shape::Object(vec![("premise", Shape::Text), ("promise", Shape::Text), ("cast", entries::cast_shape())]),
        ),
        Step::Direction => ("direction", entries::direction_shape()),
        Step::Setting => ("setting", Shape::Object(vec![("world", lore()), ("glossary", lore())])),
        Step::Cast => ("cast", Shape::Object(vec![("cast", entries::cast_shape())])),
        Step::Outline | Step::Recap(_) => ("volumes", entries::outline_shape()),
    };
    Ok(Prompt::plain(book, next, task, template, request)?.shaped(shape))
}
