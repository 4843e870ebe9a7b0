//! The outliner: writes one card, or completes one.

use serde_json::Value;

use super::session::Session;
use crate::formats::{is_chapter_heading, title_of};
use crate::gate::Chain;
use crate::message::Result;
use crate::model::{Finish, strip_fences};
use crate::ops::agent::{self, Basis, Landed};
use crate::plan::briefing::Briefing;
use crate::plan::prompt::Prompt;
use crate::prose::{self, Language, LineKind};
use crate::story::{Card, ChapterId, Field, Folder, Source, Status};
use crate::{failed, msg};

const TRIES: usize = 3;
const LONGEST_TITLE: usize = 60;
const LONGEST_REPLY: usize = 8 << 10;

pub(super) async fn plan(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Landed> {
    let (basis, briefing) =
        (Basis::of(session.store, chain.book, Folder::Cards, id)?, Briefing::for_planning(chain, id)?);
    let mut problems = Vec::new();
    for attempt in 1..=TRIES {
        let mut spool = session.store.spool(&basis.revision(Source::Outliner, Status::Discarded, ""))?;
        let prompt = Prompt::card(&briefing, attempt > 1)?;
        let reply = session.ask(&prompt, attempt, &mut spool, LONGEST_REPLY).await?;
        let card =
            completed(&Card::parse(basis.text.clone()), &card_in(&reply.text, briefing.language), briefing.language);
        problems = match reply.finish {
            Finish::Complete if is_the_blank_form(&card, &prompt) => vec![msg!("card.blank_form")],
            Finish::Complete => card.problems,
            _ => vec![msg!("card.cut")],
        };
        if problems.is_empty() {
            let landed = agent::write_card(session.store, &basis, &card.text, session.bill())?;
            session.settle(spool);
            session.journal.note(msg!("run.planned", chapter = id, title = card.title));
            return Ok(landed);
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
    let json = reply
        .find('{')
        .zip(reply.rfind('}'))
        .and_then(|(start, end)| serde_json::from_str::<Value>(reply.get(start..=end)?).ok());
    if let Some(object) = json.filter(|object| object[Field::Goal.id()].is_string()) {
        let text =
            |key: &str| object[key].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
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
    let title = Some(title_of(title)).filter(|title| !is_chapter_heading(title)).unwrap_or_default();
    format!("# {}", prose::excerpt(title, LONGEST_TITLE))
}

/// The card that a reply makes of `original`, which is empty for a new one.
fn completed(original: &Card, reply: &Card, language: Language) -> Card {
    const AUTHORS: [Field; 2] = [Field::Length, Field::By];
    const CONTRACT: [Field; 6] = [Field::Cast, Field::Hidden, Field::Forbid, Field::Needs, Field::Final, Field::Role];
    let from = |card: &Card, fields: &[Field]| {
        fields.iter().filter_map(|&field| Some((field, card.value(field)?))).collect::<Vec<_>>().into_iter()
    };
    let missing: Vec<Field> = Field::REQUIRED.into_iter().filter(|&field| original.value(field).is_none()).collect();
    let filled = original.without(&missing).with(from(reply, &missing), language);
    if !original.text.trim().is_empty() && filled.problems.is_empty() {
        return filled;
    }
    // A model never sets its own length, and its rewording keeps what the author set that is sound.
    let is_sound = |field: &Field| {
        let alone = Card::parse(String::new()).with(from(original, &[*field]), language);
        // A card of one line has one problem whatever it says: the fields that it lacks.
        original.value(*field).is_some() && alone.problems.len() == 1
    };
    let kept: Vec<Field> = AUTHORS.into_iter().chain(CONTRACT).filter(is_sound).collect();
    reply.without(&[&AUTHORS[..], &kept].concat()).with(from(original, &kept), language)
}
