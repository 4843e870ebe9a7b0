//! The writer: drafts one chapter from its briefing.

use super::session::Session;
use crate::failed;
use crate::formats::{following_heading, is_chapter_heading};
use crate::gate::Chain;
use crate::message::Result;
use crate::model::{Finish, Reply, strip_fences};
use crate::ops::agent::{self, Basis, Landed};
use crate::plan::briefing::{Briefing, Cut, Part, Reason};
use crate::plan::prompt::{Prompt, Task};
use crate::prose::{self, Language, LineKind};
use crate::story::{ChapterId, Folder, Source, Status, Window};

/// How often a reply that hits the model's output limit is continued.
const CONTINUATIONS: usize = 2;
/// A shared run of this many bytes at a seam is the model repeating itself.
const OVERLAP: usize = 12;

/// Room for about three times the longest chapter.
pub(super) fn longest_reply(window: Window, language: Language) -> usize {
    let bytes_a_unit = if language == Language::Chinese { 3 } else { 6 };
    (window.max as usize * bytes_a_unit * 3).clamp(6 << 10, 4 << 20)
}

pub(super) async fn draft(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Landed> {
    let (book, settings) = (chain.book, chain.book.settings());
    let (basis, card) = (Basis::of(session.store, book, Folder::Drafts, id)?, book.card(id)?);
    let briefing = Briefing::for_draft(book, id, session.context(Task::Draft))?;
    let is_news = |cut: &&Cut| {
        matches!(cut.reason, Reason::Stale | Reason::Malformed)
            || (cut.part <= Part::Cast && cut.reason <= Reason::Shortened)
    };
    briefing.cuts.iter().filter(is_news).for_each(|cut| session.journal.note(cut.message()));
    let previous = book.before(id).map(|(_, path)| book.features(path)).transpose()?;
    let title = card.as_ref().map_or("", |card| &card.title);
    let heading = format!(
        "# {}\n\n",
        following_heading(previous.as_ref().map(|features| features.title.as_str()), id, title, settings.language)
    );
    let most =
        longest_reply(card.as_ref().map_or(settings.length, |card| card.window(settings.length)), settings.language);

    let mut spool = session.store.spool(&basis.revision(Source::Interrupted, Status::Open, &heading))?;
    let mut reply = session.ask(&Prompt::draft(&briefing)?, 1, &mut spool, most).await?;
    for attempt in (2..).take(CONTINUATIONS) {
        if reply.finish == Finish::Limit && !reply.text.trim().is_empty() {
            let more = session.ask(&Prompt::continuation(&briefing, &reply.text)?, attempt, &mut spool, most).await?;
            reply = Reply { text: joined(&reply.text, &more.text, settings.language), ..more };
        }
    }
    let body = body_of(&reply.text, title);
    if reply.finish == Finish::Limit {
        return Err(failed!("error.output_limit", chapter = id));
    } else if prose::paragraphs(&body).next().is_none() {
        return Err(failed!("error.blank_reply", chapter = id));
    }
    let landed = agent::write_draft(session.store, &basis, &(heading + &body), &briefing.claims, session.bill())?;
    session.settle([spool]);
    Ok(landed)
}

/// A reply's paragraphs, without the heading that models add though asked not to.
pub(super) fn body_of(reply: &str, title: &str) -> String {
    let reply = strip_fences(reply);
    let is_heading = |line: &prose::Line| {
        let text = line.span.of(&reply);
        line.kind == LineKind::Heading
            || is_chapter_heading(text)
            || (!title.is_empty() && text.trim_matches(['*', ' ']).eq_ignore_ascii_case(title))
    };
    let lines = prose::lines(&reply).enumerate().filter(|(index, line)| *index > 1 || !is_heading(line));
    lines.map(|(_, line)| line.span.of(&reply).trim_start()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// A cut reply and its continuation, without what the model said twice.
fn joined(first: &str, more: &str, language: Language) -> String {
    let rest = more.trim_start();
    let opening = &rest[..rest.floor_char_boundary(OVERLAP * 3)];
    // Starting again from an earlier sentence replaces everything from there.
    if let Some(at) = first.rfind(opening).filter(|_| opening.len() >= OVERLAP * 2) {
        return format!("{}{rest}", &first[..at]);
    }
    let repeated = (OVERLAP..=opening.len())
        .rev()
        .find(|&size| rest.get(..size).is_some_and(|start| first.trim_end().ends_with(start)));
    match repeated {
        Some(size) => format!("{}{}", first.trim_end(), &rest[size..]),
        None if first.ends_with(char::is_whitespace) || !more.starts_with(char::is_alphanumeric) => {
            format!("{first}{more}")
        }
        None => format!("{first}{}{more}", language.space()),
    }
}
