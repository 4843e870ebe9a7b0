//! The outliner: writes one card, or completes one.

use serde_json::Value;

use super::session::Session;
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
const LONGEST_REPLY: usize = 8 << 10;

pub(super) async fn plan(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Landed> {
    let (basis, briefing) =
        (Basis::of(session.store, chain.book, Folder::Cards, id)?, Briefing::for_planning(chain, id)?);
    let mut problems = Vec::new();
    for attempt in 1..=TRIES {
        let mut spool = session.store.spool(&basis.revision(Source::Outliner, Status::Discarded, ""))?;
        let reply = session.ask(&Prompt::card(&briefing, attempt > 1)?, attempt, &mut spool, LONGEST_REPLY).await?;
        let card = Card::parse(completed(&basis.text, &card_in(&reply.text, briefing.language)));
        problems = if reply.finish == Finish::Complete { card.problems } else { vec![msg!("card.cut")] };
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

/// The card in a reply that is either the card form or JSON, without what is said around it.
fn card_in(reply: &str, language: Language) -> String {
    let reply = strip_fences(reply);
    let json = reply
        .find('{')
        .zip(reply.rfind('}'))
        .and_then(|(start, end)| serde_json::from_str::<Value>(reply.get(start..=end)?).ok());
    if let Some(object) = json.filter(|object| object[Field::Goal.id()].is_string()) {
        let text =
            |key: &str| object[key].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let colon = if language == Language::Chinese { "：" } else { ": " };
        let fields = Field::REQUIRED.map(|field| format!("- {}{colon}{}\n", field.label(language), text(field.id())));
        return format!("# {}\n{}", prose::excerpt(&text("title"), 60), fields.concat());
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
    format!("{}\n", card.trim())
}

/// A completed card still hides and forbids all that the author's did, whatever the model dropped.
fn completed(original: &str, reply: &str) -> String {
    let (was, now) = (Card::parse(original.to_owned()), Card::parse(reply.to_owned()));
    let language = Language::of(reply);
    let lists = [
        (Field::Cast, was.cast, now.cast),
        (Field::Hidden, was.hidden, now.hidden),
        (Field::Forbid, was.forbid, now.forbid),
        (Field::Needs, was.needs, now.needs),
    ];
    let mut restored = String::new();
    for (field, mut was, now) in lists {
        was.retain(|item| !now.contains(item));
        restored.extend((!was.is_empty()).then(|| format!("- {}: {}\n", field.label(language), was.join(", "))));
    }
    let (head, scenes) = reply.split_at(reply.find("\n\n## ").map_or(reply.len(), |at| at + 1));
    format!("{head}{restored}{scenes}")
}
