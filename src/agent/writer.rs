//! The writer: drafts one chapter from its briefing, or several at once from their cards.

use futures_util::future::join_all;

use super::continuing::{Asking, body_of, longest_reply};
use super::session::Session;
use crate::formats::heading_in;
use crate::gate::Chain;
use crate::message::Result;
use crate::model::Finish;
use crate::ops::agent::{self, Basis, Landed};
use crate::plan::briefing::{Briefing, Cut, Part, Reason};
use crate::plan::prompt::Prompt;
use crate::prose;
use crate::story::{Briefed, ChapterId, Folder, Revision, Source, Status, Task};
use crate::{failed, msg};

/// Whether a batch has written this chapter already, and it only has to land.
pub(super) fn is_written_ahead(session: &Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<bool> {
    let basis = Basis::of(session.store, chain.book, Folder::Drafts, id)?;
    Ok(basis.unlanded(chain.book)?.iter().any(|(_, revision)| revision.origin == Source::Ahead))
}

/// Drafts `first`, and at the same time each of `ahead`, which then wait for their turn. One of
/// those that fails is simply drafted when its turn comes.
pub(super) async fn draft_batch(
    session: &mut Session<'_>,
    chain: &Chain<'_>,
    first: ChapterId,
    ahead: &[ChapterId],
) -> Result<Landed> {
    if ahead.is_empty() {
        return session.fitting(async |session| draft(session, chain, first).await).await;
    }
    session.journal.note(msg!("run.ahead", chapters = ahead.to_vec()));
    let one = async |(place, id): (usize, ChapterId)| {
        let mut fork = session.fork(place);
        let landed = fork.fitting(async |fork| draft(fork, chain, id).await).await;
        fork.write_off();
        landed
    };
    let all = [first].into_iter().chain(ahead.iter().copied());
    let mut outcomes = join_all(all.enumerate().map(one)).await;
    // What the others had written when they failed must be there to be continued.
    session.store.recover()?;
    outcomes.swap_remove(0)
}

async fn draft(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Landed> {
    let (store, book, settings) = (session.store, chain.book, chain.book.settings());
    let (basis, card) = (Basis::of(store, book, Folder::Drafts, id)?, book.card(id)?);
    let earlier = basis
        .unlanded(book)?
        .pop()
        .and_then(|(_, mut revision)| Some((revision.origin, revision.briefed?, revision.changes.pop()?.text)));
    if let Some((Source::Ahead, briefed, text)) = &earlier {
        return agent::write_draft(store, &basis, text, briefed, &[]);
    }
    let briefing = Briefing::for_draft(book, id, session.context(Task::Draft))?;
    let is_news = |cut: &&Cut| {
        matches!(cut.reason, Reason::Stale | Reason::Malformed)
            || (cut.part <= Part::Cast && cut.reason <= Reason::Shortened)
    };
    briefing.cuts.iter().filter(is_news).for_each(|cut| session.journal.note(cut.message()));
    let title = card.as_ref().map_or("", |card| &card.title);
    let heading = format!("# {}\n\n", heading_in(book, id, title)?);
    let begun = earlier.as_ref().and_then(|(.., text)| text.split_once("\n\n")).map_or("", |(_, body)| body);
    let now = basis.briefed(book, &briefing.claims)?;
    let (waits, briefed) =
        (now.ahead, Briefed { ahead: now.ahead || earlier.as_ref().is_some_and(|(_, then, _)| then.ahead), ..now });
    let interrupted = basis.revision(Source::Interrupted, Status::Open, &format!("{heading}{begun}"));
    let mut spool = store.spool(&Revision { briefed: Some(briefed.clone()), ..interrupted })?;
    let most_bytes =
        longest_reply(card.as_ref().map_or(settings.length, |card| card.window(settings.length)), settings.language);
    let asking = Asking { chain, briefing: &briefing, prompt: &Prompt::draft(&briefing)?, attempt: 1, most_bytes };
    let reply = asking.reply(session, &mut spool, begun).await?;
    let body = body_of(&reply.text, title, settings.language);
    match reply.finish {
        Finish::Cut(error) => return Err(error),
        Finish::Limit => return Err(failed!("error.output_limit", chapter = id)),
        _ if prose::paragraphs(&body).next().is_none() => return Err(failed!("error.blank_reply", chapter = id)),
        _ => {}
    }
    let text = heading + &body;
    let landed = match waits {
        true => Landed::Proposed(agent::write_ahead(store, &basis, &text, &briefed, session.bill())?),
        false => agent::write_draft(store, &basis, &text, &briefed, session.bill())?,
    };
    session.settle([spool]);
    Ok(landed)
}
