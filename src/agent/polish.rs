//! Has the advisory findings of a chapter worked on. The result is only ever a proposal.

use super::job::Outcome;
use super::repair::{GOALS, edits_of};
use super::session::Session;
use super::writer::longest_reply;
use crate::gate::{self, Chain};
use crate::message::Result;
use crate::ops::agent::{self, Basis};
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::edits::{self, Aim};
use crate::plan::goals::Goals;
use crate::plan::prompt::{Prompt, Task};
use crate::prose::Tokens;
use crate::story::{ChapterId, Metric, Revision, Source, Status};
use crate::{failed, msg};

pub(super) async fn polish(session: &mut Session<'_>, id: ChapterId) -> Result<Outcome> {
    session.begin(1)?;
    let snapshot = session.store.snapshot()?;
    let chain = Chain::new(&snapshot);
    session.fitting(async |session| attempt(session, &chain, id).await).await?;
    session.count(id);
    Ok(Outcome::Cleared)
}

async fn attempt(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<()> {
    let file = chain.book.prose_path(id).and_then(|path| path.chapter());
    let (folder, _) = file.ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
    let basis = Basis::of(session.store, chain.book, folder, id)?;
    let before = chain.check_candidate(id, &basis.text)?;
    let room = session.context(Task::Polish) - Tokens::of(&basis.text).percent(150) - GOALS.percent(200);
    let briefing = Briefing::new(chain.book, id, Purpose::Prose, room)?;
    let goals = Goals::for_polish(&before, &basis.text, &briefing.hidden);
    if goals.targets.is_empty() {
        session.result = Some(msg!("run.nothing_to_polish", chapter = id));
        return Ok(());
    }
    let prompt = Prompt::briefed(&briefing, Task::Polish, "spans", &goals)?;
    let mut spool = session.store.spool(&basis.revision(Source::Interrupted, Status::Discarded, ""))?;
    let reply = session
        .ask(&prompt, 1, &mut spool, longest_reply(before.window, briefing.language).max(basis.text.len()))
        .await?;
    let mut edits = edits_of(chain, &basis, &goals, &prompt, &reply)?;
    edits.retain(|edit| edits::keeps_facts(edit, &basis.text, &chain.book.roster().names));
    let best = edits::sift(chain, &basis.text, &before, &edits, Aim::Polish)?;
    let (status, text) = best.as_ref().map_or((Status::Discarded, &basis.text), |best| (Status::Open, &best.text));
    let deltas = best.iter().flat_map(|best| gate::deltas(&before, &best.report)).collect();
    let revision = Revision { reply: reply.text, deltas, ..basis.revision(Source::Polish, status, text) };
    let filed = agent::propose_polish(session.store, &basis, &revision, session.bill())?;
    session.settle([spool]);
    let smell = |report: &gate::Report| Metric::Smell.format(report.smell.score);
    session.proposal = best.is_some().then_some(filed);
    session.result = Some(match best {
        Some(best) => msg!("run.polished", id = filed, before = smell(&before), after = smell(&best.report)),
        None => msg!("run.not_polished", id = filed),
    });
    Ok(())
}
