//! The outliner: writes one card, or completes one.

use super::continuing::Asking;
use super::job::Outcome;
use super::session::{Session, TRIES};
use crate::formats::{is_chapter_heading, title_of};
use crate::gate::Chain;
use crate::message::Result;
use crate::model::{Finish, strip_fences};
use crate::ops::agent::{self, Basis, Landed};
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::keeping::{json_in, words};
use crate::plan::prompt::Prompt;
use crate::plan::{Actor, decisions};
use crate::prose::{self, Language, LineKind, Tokens};
use crate::store::Spool;
use crate::story::{Book, Card, ChapterId, Decision, Field, Folder, Revision, RevisionId, Source, Status, Task};
use crate::{failed, msg};

const LONGEST_TITLE: usize = 60;
const LONGEST_REPLY: usize = 8 << 10;
/// A card, and the words that ask for one.
const REPLY: Tokens = Tokens::new(1200);

/// A card as the outliner gave it.
struct Planned {
    basis: Basis,
    card: Card,
    expands: bool,
    question: Option<Decision>,
    spool: Spool,
}

/// Writes a card, mends a faulty one, fills out one that is sound, or changes one that was sent back.
pub(super) async fn plan(session: &mut Session<'_>, book: &dyn Book, id: ChapterId) -> Result<Landed> {
    let note = book.work(id)?.card_note.unwrap_or_default();
    let Planned { basis, card, expands, question, spool } =
        session.fitting(async |session| ask_card(session, book, id, &note).await).await?;
    let landed = agent::write_card(session.store, &basis, &card.text, expands, question.as_ref(), session.bill())?;
    session.settle([spool]);
    session.journal.note(msg!("run.planned", chapter = id, title = card.title));
    Ok(landed)
}

/// For a card whose draft can't be mended.
pub(super) async fn propose_change(
    session: &mut Session<'_>,
    book: &dyn Book,
    id: ChapterId,
    note: &str,
) -> Result<RevisionId> {
    let Planned { basis, card, spool, .. } =
        session.fitting(async |session| ask_card(session, book, id, note).await).await?;
    let revision = Revision { note: note.to_owned(), ..basis.revision(Source::Outliner, Status::Open, &card.text) };
    let filed = agent::propose(session.store, Actor::Outliner(id), &basis, &revision, session.bill())?;
    session.settle([spool]);
    Ok(filed)
}

/// The job of filling out a card on request.
pub(super) async fn expand(session: &mut Session<'_>, id: ChapterId) -> Result<Outcome> {
    session.begin(1)?;
    let snapshot = session.store.snapshot()?;
    let book: &dyn Book = &snapshot;
    book.card(id)?.ok_or_else(|| failed!("error.no_card", chapter = id, path = &book.path(Folder::Cards, id)))?;
    if let Landed::Proposed(proposal) = plan(session, book, id).await? {
        (session.proposal, session.result) =
            (Some(proposal), Some(msg!("cursor.card_proposed", chapter = id, id = proposal)));
    }
    session.count(id);
    Ok(Outcome::Cleared)
}

async fn ask_card(session: &mut Session<'_>, book: &dyn Book, id: ChapterId, note: &str) -> Result<Planned> {
    let basis = Basis::of(session.store, book, Folder::Cards, id)?;
    let briefing = Briefing::new(book, id, Purpose::Planning, session.context(Task::Outline) - REPLY)?;
    let (original, language) = (Card::parse(basis.text.clone()), briefing.language);
    let expands = original.problems.is_empty() && note.is_empty();
    let mut problems = Vec::new();
    for attempt in 1..=TRIES {
        let mut spool = session.store.spool(&basis.revision(Source::Outliner, Status::Discarded, ""))?;
        // JSON has no scenes, which are all that a sound card can gain.
        let prompt = Prompt::card(&briefing, attempt > 1 && !expands, expands, note)?;
        let asking = Asking {
            chain: &Chain::new(book),
            briefing: &briefing,
            prompt: &prompt,
            attempt,
            most_bytes: LONGEST_REPLY,
        };
        let reply = match prompt.shape {
            Some(_) => session.ask(&prompt, attempt, &mut spool, LONGEST_REPLY).await?,
            None => asking.reply(session, &mut spool, "").await?,
        };
        let (text, asked) = decisions::split_off(&reply.text);
        let offered = card_in(&text, language);
        let card = completed(&original, &offered, !note.is_empty(), language).with_scenes_of(&offered, language);
        problems = match reply.finish {
            Finish::Complete if is_the_blank_form(&card, &prompt) => vec![msg!("card.blank_form")],
            Finish::Complete => card.problems.clone(),
            _ => vec![msg!("card.cut")],
        };
        // A thin card is still a card, so a model that can't fill it out does not stop the run.
        let card = if expands && !problems.is_empty() && attempt == TRIES { original.clone() } else { card };
        if problems.is_empty() || (expands && attempt == TRIES) {
            let question = decisions::worth_asking(book, &asked, id).filter(|_| basis.text.is_empty());
            let question = question.map(|decision| Decision { card: Some(card.hash), ..decision });
            return Ok(Planned { basis, card, expands, question, spool });
        }
        session.journal.note(msg!("run.unusable_card", chapter = id, problems = problems.clone()));
    }
    Err(failed!("error.no_usable_card", chapter = id, tries = TRIES, problems = problems, path = &basis.path))
}

/// A weak model sends the form back with its explanations still in it.
fn is_the_blank_form(card: &Card, prompt: &Prompt) -> bool {
    let values = Field::REQUIRED.into_iter().filter_map(|field| card.value(field));
    values.filter(|value| value.len() > 8 && prompt.instructions().contains(value)).count() > 1
}

/// The card in a reply that is either the card form or JSON, without what is said around it.
fn card_in(reply: &str, language: Language) -> Card {
    let reply = strip_fences(reply);
    if let Some(object) = json_in(&reply).filter(|object| object[Field::Goal.id()].is_string()) {
        let text = |key: &str| words(&object[key]);
        let fields = Field::REQUIRED.into_iter().map(|field| (field, text(field.id())));
        return Card::parse(heading_line(&text("title"))).with(fields, language);
    }
    let start = prose::lines(&reply)
        .find(|line| line.kind == LineKind::Heading || line.span.of(&reply).starts_with(['-', '*']));
    let mut card = &reply[start.map_or(0, |line| line.span.start.byte())..];
    // Asked for one card, some models go on to the next.
    if let Some(next) =
        card.match_indices("\n# ").map(|(at, _)| at).find(|&at| !Card::parse(card[..at].to_owned()).goal.is_empty())
    {
        card = &card[..next];
    }
    Card::parse(match prose::heading(card) {
        Some(title) => {
            format!("{}\n{}\n", heading_line(title), card.split_once('\n').map_or("", |(_, rest)| rest.trim_end()))
        }
        None => format!("{}\n", card.trim()),
    })
}

/// Code numbers the chapters, since models get it wrong.
fn heading_line(title: &str) -> String {
    // A weak model numbers a title that has its number already.
    let title = Some(title_of(title_of(title))).filter(|title| !is_chapter_heading(title)).unwrap_or_default();
    format!("# {}", prose::excerpt(title, LONGEST_TITLE))
}

/// The card that a reply makes of `original`, which is empty for a new one. One that `replans` it
/// may change its cast too.
fn completed(original: &Card, reply: &Card, replans: bool, language: Language) -> Card {
    const AUTHORS: [Field; 2] = [Field::Length, Field::By];
    const CONTRACT: [Field; 8] = [
        Field::Cast,
        Field::Hidden,
        Field::Forbid,
        Field::Needs,
        Field::Final,
        Field::Role,
        Field::Pov,
        Field::Flashback,
    ];
    let from = |card: &Card, fields: &[Field]| {
        fields.iter().filter_map(|&field| Some((field, card.value(field)?))).collect::<Vec<_>>().into_iter()
    };
    let missing: Vec<Field> = Field::REQUIRED.into_iter().filter(|&field| original.value(field).is_none()).collect();
    let filled = original.without(&missing).with(from(reply, &missing), language);
    if !replans && !original.text.trim().is_empty() && filled.problems.is_empty() {
        return filled;
    }
    // A model never sets its own length, and its rewording keeps what the author set that is sound.
    let is_sound = |field: &Field| {
        let alone = Card::parse(String::new()).with(from(original, &[*field]), language);
        // A card of one line has one problem whatever it says: the fields that it lacks.
        original.value(*field).is_some() && alone.problems.len() == 1
    };
    let kept: Vec<Field> = AUTHORS
        .into_iter()
        .chain(CONTRACT)
        .filter(is_sound)
        .filter(|&field| !replans || field != Field::Cast)
        .collect();
    reply.without(&[&AUTHORS[..], &kept].concat()).with(from(original, &kept), language)
}
