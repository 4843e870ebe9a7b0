//! The keeper: reads chapters into ledgers, sums them up, and supplies missing lore.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::job::Outcome;
use super::session::{Session, TRIES};
use crate::message::Result;
use crate::ops::agent::{self, Landed};
use crate::ops::ledgers;
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::keeping::extract::{self, Extract};
use crate::plan::keeping::{entries, json_in, recap, unfounded};
use crate::plan::prompt::Prompt;
use crate::plan::{self, search, upkeep};
use crate::prose::{self, TextHash, Tokens};
use crate::store::{Act, Spool};
use crate::story::{Book, ChapterId, Label, Profile, Recap, Stretch, Task};
use crate::{failed, msg};

/// This many chapters in a row with no usable ledger mean that the model is not up to it.
const PATIENCE: usize = 2;

/// What one job has had the keeper try, so that nothing is tried without end.
#[derive(Default)]
pub(super) struct Reader {
    tried: BTreeMap<ChapterId, TextHash>,
    recapped: BTreeSet<Stretch>,
    failures_in_a_row: usize,
    failed: Vec<ChapterId>,
}

impl Reader {
    pub fn has_tried(&self, book: &dyn Book, id: ChapterId) -> bool {
        let hash = book.prose_path(id).and_then(|path| book.features(path).ok()).map(|features| features.hash);
        // A chapter that the author is typing in would otherwise be read again and again.
        self.tried.get(&id).is_some_and(|tried| Some(*tried) == hash || book.has(crate::story::Folder::Chapters, id))
    }

    /// Brings one ledger up to date, for nothing if it can. False if the keeper gave no usable one.
    pub async fn read(&mut self, session: &mut Session<'_>, book: &dyn Book, id: ChapterId) -> Result<bool> {
        session.may_go_on()?;
        let text = book.prose_path(id).map(|path| book.read(path)).transpose()?.flatten().unwrap_or_default();
        self.tried.insert(id, TextHash::of(&text));
        if upkeep::needs_reading(book, id) && ledgers::restampable(session.store, book, id).is_some() {
            session.journal.note(msg!("run.restamped", chapters = id));
            return ledgers::restamp(session.store, &[id]).map(|_| true);
        }
        let Some((extract, spools)) =
            session.fitting(async |session| ask_ledger(session, book, id, &text).await).await?
        else {
            ledgers::write_failure(session.store, id, TextHash::of(&text), session.bill())?;
            session.settle([]);
            session.journal.note(msg!("run.unextracted", chapter = id));
            self.failed.push(id);
            self.failures_in_a_row += 1;
            return if self.failures_in_a_row < PATIENCE { Ok(false) } else { Err(self.failure()) };
        };
        session.keeps_its_branch()?;
        ledgers::write_reading(session.store, id, &text, &extract, session.bill())?;
        session.settle(spools);
        session.journal.note(msg!(
            "run.extracted",
            chapter = id,
            count = extract.claims.len(),
            dropped = unfounded(extract.dropped)
        ));
        self.failures_in_a_row = 0;
        Ok(true)
    }

    fn failure(&self) -> crate::message::Error {
        failed!("error.no_usable_ledger", chapters = self.failed.clone(), tries = TRIES)
    }

    /// Writes the one recap that the next briefing would miss most. False if there was none to try.
    pub async fn recap_latest(&mut self, session: &mut Session<'_>, book: &dyn Book) -> Result<bool> {
        const MOST_A_RUN: usize = 4;
        let due = upkeep::recaps_due(book)?.into_iter().filter(|stretch| !self.recapped.contains(stretch));
        let Some(stretch) =
            due.max_by_key(|stretch| (stretch.last, stretch.first)).filter(|_| self.recapped.len() < MOST_A_RUN)
        else {
            return Ok(false);
        };
        self.recap(session, book, stretch).await.map(|()| true)
    }

    /// A recap that can't be had is no reason to stop: the briefing does without.
    async fn recap(&mut self, session: &mut Session<'_>, book: &dyn Book, stretch: Stretch) -> Result<()> {
        self.recapped.insert(stretch);
        let recaps = book.recaps()?;
        let path = recaps
            .iter()
            .find(|recap| recap.stretch == stretch)
            .map_or_else(|| stretch.path(), |recap| Ok(recap.path.clone()))?;
        if let Some((text, spool)) = ask_recap(session, book, stretch, &recaps).await? {
            agent::write_kept(
                session.store,
                ChapterId::numbered(stretch.last),
                Act::Recap,
                &path,
                &text,
                session.bill(),
            )?;
            session.settle([spool]);
            session.journal.note(msg!("run.recapped", path = &path));
        }
        Ok(())
    }

    /// Reads each chapter that still needs it when its turn comes, and then writes the recaps that are due.
    async fn read_all(&mut self, session: &mut Session<'_>, ids: &[ChapterId], again: bool) -> Result<Outcome> {
        let store = session.store;
        for &id in ids {
            let snapshot = store.snapshot()?;
            if !(again || upkeep::needs_reading(&snapshot, id)) || self.read(session, &snapshot, id).await? {
                session.count(id);
            }
        }
        loop {
            let snapshot = store.snapshot()?;
            let due = upkeep::recaps_due(&snapshot)?.into_iter().find(|stretch| !self.recapped.contains(stretch));
            let Some(stretch) = due.filter(|_| session.has_models()) else { break };
            self.recap(session, &snapshot, stretch).await?;
        }
        if self.failed.is_empty() { Ok(Outcome::Cleared) } else { Err(self.failure()) }
    }
}

async fn ask_ledger(
    session: &mut Session<'_>,
    book: &dyn Book,
    id: ChapterId,
    text: &str,
) -> Result<Option<(Extract, Vec<Spool>)>> {
    let (roster, language, context) = (book.roster(), book.settings().language, session.context(Task::Ledger));
    let (mut whole, mut spools, path) = (Extract::default(), Vec::new(), book.ledger_path(id));
    for part in extract::parts(text, context) {
        let read = |reply: &str| Extract::of(reply, text, roster, language);
        let Some((mut found, spool)) =
            session.ask_for(&extract::prompt(book, id, part, context, &[])?, &path, read).await?
        else {
            return Ok(None);
        };
        spools.push(spool);
        // Two values are usually a change within the chapter. Only if the model insists are they a conflict.
        let doubts = found.conflicts(roster);
        if !doubts.is_empty()
            && let Some((second, spool)) =
                session.ask_for(&extract::prompt(book, id, part, context, &doubts)?, &path, read).await?
        {
            spools.push(spool);
            found = second;
        }
        whole.extend(found, roster, language);
    }
    Ok(Some((whole, spools)))
}

/// The text of a recap's file. `recaps` are those that it may build on.
pub(super) async fn ask_recap(
    session: &mut Session<'_>,
    book: &dyn Book,
    stretch: Stretch,
    recaps: &[Recap],
) -> Result<Option<(String, Spool)>> {
    const LONGEST: Tokens = Tokens::new(700);
    session.may_go_on()?;
    let (path, language) = (stretch.path()?, book.settings().language);
    let read = |reply: &str| {
        let summary = prose::paragraphs(reply).map(|line| line.span.of(reply).trim()).collect::<Vec<_>>().join("\n\n");
        (summary.contains(char::is_alphanumeric) && !summary.starts_with('{'))
            .then(|| Recap::render(stretch, LONGEST.head(&summary), stretch.source(book), language))
    };
    session
        .fitting(async |session| {
            session.ask_for(&recap::prompt(book, stretch, recaps, session.context(Task::Recap))?, &path, read).await
        })
        .await
}

/// The chapters that `refresh` would work on.
pub fn to_refresh(book: &dyn Book, named: &[ChapterId], again: bool) -> Result<Vec<ChapterId>> {
    for &id in named {
        book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
        book.memory()
            .faults
            .iter()
            .find(|(chapter, _)| *chapter == id)
            .map_or(Ok(()), |(_, fault)| Err(fault.clone()))?;
    }
    let ids: BTreeSet<_> =
        if named.is_empty() { upkeep::behind(book)?.into_iter().collect() } else { named.iter().copied().collect() };
    Ok(ids.into_iter().filter(|&id| again || upkeep::needs_reading(book, id)).collect())
}

pub(super) async fn refresh(session: &mut Session<'_>, named: &[ChapterId], again: bool) -> Result<Outcome> {
    let mut ids = to_refresh(&session.store.snapshot()?, named, again)?;
    session.begin(ids.len())?;
    // What is free is done first, in case the model is not there for the rest.
    let restamped = if again { Vec::new() } else { ledgers::restamp(session.store, &ids)? };
    if !restamped.is_empty() {
        session.journal.note(msg!("run.restamped", chapters = ChapterId::ranges(&restamped)));
    }
    restamped.iter().for_each(|&id| session.count(id));
    ids.retain(|id| !restamped.contains(id));
    let outcome = Reader::default().read_all(session, &ids, again).await?;
    let changed = plan::changes::impacts(&session.store.snapshot()?)?.len();
    session.result = (changed > 0).then(|| msg!("run.facts_changed", count = changed));
    Ok(outcome)
}

pub(super) async fn backfill(session: &mut Session<'_>, most: Option<usize>) -> Result<Outcome> {
    let mut ids = upkeep::unread(&session.store.snapshot()?);
    let left = ids.split_off(most.unwrap_or(usize::MAX).min(ids.len())).len();
    session.begin(ids.len())?;
    let outcome = Reader::default().read_all(session, &ids, false).await?;
    session.result = Some(if left > 0 { msg!("run.backfill_left", count = left) } else { msg!("run.backfilled") });
    Ok(outcome)
}

/// Writes a pending entry for each thing that a card needs and the world lacks.
pub(super) async fn supply_lore(session: &mut Session<'_>, book: &dyn Book, id: ChapterId) -> Result<Landed> {
    const PASSAGES: usize = 6;
    let (language, card) = (book.settings().language, book.card(id)?);
    let Some(name) = card.as_ref().and_then(|card| plan::missing_lore(book, card).next()) else {
        return Ok(Landed::InPlace);
    };
    let unusable = || failed!("error.no_usable_lore", name = name, chapter = id);
    let path = entries::free_path(book, Profile::WORLD, name, &[]).ok_or_else(unusable)?;
    let hits = search::search(book, name, usize::MAX)?.0.into_iter().filter(|hit| hit.chapter < id).take(PASSAGES);
    let request = json!({ "name": name, "passages": hits.map(|hit| format!("[{}] {}", hit.chapter, hit.excerpt)).collect::<Vec<_>>() });
    let labels = Label::pending(language) + &Label::Introduced.line(&id.to_string(), language);
    let read = |reply: &str| entries::lore(name, &json_in(reply)?, &labels, language);
    let ask = async |session: &mut Session<'_>| {
        let briefing = Briefing::new(book, id, Purpose::Planning, session.context(Task::World).percent(60))?;
        session
            .ask_for(
                &Prompt::briefed(&briefing, Task::World, "lore", &request)?.shaped(entries::lore_shape()),
                &path,
                read,
            )
            .await
    };
    let (text, spool) = session.fitting(ask).await?.ok_or_else(unusable)?;
    // An entry that does not answer to the name would be asked for again without end.
    if !crate::story::Lore::parse(path.clone(), Ok(text.clone())).profile.is_called(name) {
        return Err(unusable());
    }
    let landed = agent::write_kept(session.store, id, Act::Supply, &path, &text, session.bill())?;
    session.settle([spool]);
    session.journal.note(msg!("run.supplied", name = name, path = &path));
    Ok(landed)
}
