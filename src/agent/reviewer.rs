//! The reviewer: reads a chapter against the story, and advises on repairs that fail.

use std::collections::BTreeSet;

use serde_json::json;

use super::job::Outcome;
use super::outliner;
use super::repair::beside;
use super::session::{Session, TRIES};
use crate::gate::{Chain, Rule};
use crate::message::{ErrorKind, Result};
use crate::ops::reviews;
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::goals::Goals;
use crate::plan::keeping::{extract, json_in, unfounded};
use crate::plan::prompt::{Prompt, Shape};
use crate::plan::reviewing::{self, Review};
use crate::plan::{Draft, Standing, ladder};
use crate::prose::{self, Quotable, TextHash, Tokens};
use crate::store::Spool;
use crate::story::{Advice, Book, ChapterId, Point, Reading, Task, Work};
use crate::{failed, msg};

/// This many chapters in a row with no usable review mean that the model is not up to it.
const PATIENCE: usize = 2;
/// A review, and the words that ask for one.
const REPLY: Tokens = Tokens::new(1400);

/// What one job has had the reviewer try, so that nothing is tried without end.
#[derive(Default)]
pub(super) struct Reviewer {
    tried: BTreeSet<ChapterId>,
    failed_in_a_row: Vec<ChapterId>,
}

impl Reviewer {
    /// The first draft that waits for a review. One that repair will change can wait.
    pub fn next(&self, chain: &Chain<'_>) -> Result<Option<ChapterId>> {
        for id in reviewing::unreviewed(chain.book)?.into_iter().filter(|id| !self.tried.contains(id)) {
            if matches!(Draft::assess(chain, id)?.standing, Standing::Passing | Standing::Unlocked) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// False if the reviewer gave no usable reply.
    pub async fn review(&mut self, session: &mut Session<'_>, book: &dyn Book, id: ChapterId) -> Result<bool> {
        self.tried.insert(id);
        let path = book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
        let text = book.read(path)?.unwrap_or_default();
        let (review, spools) =
            session.fitting(async |session| ask_review(session, book, id, &text).await).await?.unzip();
        session.keeps_its_branch()?;
        let question = reviews::write_review(session.store, id, TextHash::of(&text), review.as_ref(), session.bill())?;
        session.settle(spools.into_iter().flatten());
        let Some(review) = review else {
            session.journal.note(msg!("run.unreviewed", chapter = id));
            self.failed_in_a_row.push(id);
            return if self.failed_in_a_row.len() < PATIENCE { Ok(false) } else { Err(self.failure()) };
        };
        self.failed_in_a_row.clear();
        let dropped = unfounded(review.dropped);
        session.journal.note(msg!("run.reviewed", chapter = id, count = review.points.len(), dropped = dropped));
        question.into_iter().for_each(|id| session.journal.note(msg!("run.asked", id = id)));
        Ok(true)
    }

    fn failure(&self) -> crate::message::Error {
        failed!("error.no_usable_review", chapters = self.failed_in_a_row.clone(), tries = TRIES)
    }
}

pub(super) async fn on_request(session: &mut Session<'_>, id: ChapterId) -> Result<Outcome> {
    session.begin(1)?;
    let (store, mut reviewer) = (session.store, Reviewer::default());
    if !reviewer.review(session, &store.snapshot()?, id).await? {
        return Err(reviewer.failure());
    }
    let findings = Chain::new(&store.snapshot()?).check(id)?.findings;
    let count = findings.iter().filter(|finding| finding.rule == Rule::StoryReview).count();
    session.result = Some(msg!("run.review_done", chapter = id, count = count));
    session.count(id);
    Ok(Outcome::Cleared)
}

async fn ask_review(
    session: &mut Session<'_>,
    book: &dyn Book,
    id: ChapterId,
    text: &str,
) -> Result<Option<(Review, Vec<Spool>)>> {
    let (context, mut whole, mut spools) = (session.context(Task::Review), Review::default(), Vec::new());
    let parts = extract::parts(text, context);
    for part in &parts {
        let briefing =
            Briefing::new(book, id, Purpose::Planning, context - Tokens::of(part) - REPLY.min(context.percent(25)))?;
        let request = json!({ "text": part, "is_part": parts.len() > 1 });
        let prompt = Prompt::briefed(&briefing, Task::Review, "review", request)?.shaped(reviewing::shape());
        let read = |reply: &str| Review::of(reply, book, id, text, &briefing.claims);
        let Some((review, spool)) = session.ask_for(&prompt, &Reading::path(id), read).await? else { return Ok(None) };
        whole.extend(review);
        spools.push(spool);
    }
    for point in whole.points.iter_mut().filter(|point| point.contradicts) {
        let (holds, spool) = confirm(session, book, id, text, point).await?.unzip();
        point.contradicts = holds == Some(true);
        spools.extend(spool);
    }
    Ok(Some((whole, spools)))
}

/// A block must be nearly always right, so it is put again with nothing but its two passages.
async fn confirm(
    session: &mut Session<'_>,
    book: &dyn Book,
    id: ChapterId,
    text: &str,
    point: &Point,
) -> Result<Option<(bool, Spool)>> {
    const AROUND: Tokens = Tokens::new(350);
    let span = Quotable::new(text).find(&point.quote).unwrap_or_default();
    let passage =
        [AROUND.tail(&text[..span.start.byte()]), span.of(text), AROUND.head(&text[span.end.byte()..])].concat();
    let against = point.against.as_ref().map(|ground| &ground.quote);
    let request = json!({ "chapter": id.to_string(), "quote": point.quote, "against": against, "passage": passage });
    let shape = Shape::Object(vec![("reason", Shape::Text), ("contradiction", Shape::YesOrNo)]);
    let read = |reply: &str| json_in(reply)?.get("contradiction").map(reviewing::is_yes);
    session
        .ask_for(&Prompt::plain(book, id, Task::Review, "confirm", request)?.shaped(shape), &Reading::path(id), read)
        .await
}

/// The review packet: the draft, what blocks it and all that has been tried. Repair can do without
/// the reviewer, so only a stop or a cap is an error.
pub(super) async fn diagnose(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Option<Advice>> {
    let (book, work, card) = (chain.book, chain.book.work(id)?, chain.book.card(id)?);
    let text = book.prose_path(id).map(|path| book.read(path)).transpose()?.flatten().unwrap_or_default();
    let ask = async |session: &mut Session<'_>| {
        let briefing = beside(chain, id, &text, session.context(Task::Diagnose))?;
        let followed = ladder::opening_advice(&work, card.as_ref()).map_or("", |advice| &advice.strategy);
        let goals = Goals::new(&chain.check_candidate(id, &text)?, &text, 0, &briefing.hidden, &[]);
        let mut request = json!(Goals { advice: briefing.hidden.mask(followed), ..goals });
        request["attempts"] = json!(ladder::attempts(&work, card.as_ref()).collect::<Vec<_>>());
        let prompt = Prompt::briefed(&briefing, Task::Diagnose, "diagnose", request)?;
        let read = |reply: &str| {
            let reply = json_in(reply)?;
            let [diagnosis, strategy, card_change] =
                ["diagnosis", "strategy", "card_change"].map(|key| reviewing::remark(&reply[key]));
            Some(Advice { diagnosis, strategy, card_change, ..Advice::default() })
                .filter(|advice| !advice.diagnosis.is_empty())
        };
        session
            .ask_for(&prompt.shaped(Shape::texts(&["diagnosis", "strategy", "card_change"])), &Work::path(id), read)
            .await
    };
    if !book.settings().review {
        return Ok(None);
    }
    match session.fitting(ask).await {
        Err(error) if error.kind == ErrorKind::Failed => {
            session.journal.note(msg!("run.no_advice", cause = error.message));
            Ok(None)
        }
        outcome => Ok(outcome?.map(|(advice, spool)| {
            spool.discard();
            advice
        })),
    }
}

/// Asks once about an epoch that has ended. True if the advice has opened another.
pub(super) async fn consult(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<bool> {
    let (book, work, card) = (chain.book, chain.book.work(id)?, chain.book.card(id)?);
    if !book.settings().review || !session.has_models() || ladder::advice(&work, card.as_ref()).is_some() {
        return Ok(false);
    }
    let advice = diagnose(session, chain, id).await?.unwrap_or_default();
    let is_new = !advice.strategy.is_empty()
        && work.advice.iter().all(|old| prose::Key::of(&old.strategy) != prose::Key::of(&advice.strategy));
    let reopened = is_new && ladder::may_reopen(&work, card.as_ref());
    let advice = Advice { epoch: work.epoch, card: ladder::card_meaning(card.as_ref()), reopened, ..advice };
    reviews::write_advice(session.store, id, &advice, session.bill())?;
    session.settle([]);
    if !advice.diagnosis.is_empty() {
        session
            .journal
            .note(msg!("banner.advice", advice = format!("{} {}", advice.diagnosis, advice.strategy).trim()));
    }
    if reopened {
        session.journal.note(msg!("run.reopened", chapter = id));
    } else if let Some(earlier) = ladder::opening_advice(&work, card.as_ref()).filter(|_| card.is_some()) {
        let notes = [&advice.card_change, &earlier.card_change, &advice.diagnosis, &earlier.diagnosis];
        let note = notes.into_iter().find(|note| !note.is_empty()).map_or("", String::as_str);
        let proposal = outliner::propose_change(session, book, id, note).await?;
        (session.proposal, session.result) =
            (Some(proposal), Some(msg!("run.card_change", chapter = id, id = proposal)));
    }
    Ok(reopened)
}
