//! One attempt at repairing a blocked draft. Code decides what is kept.

use super::session::Session;
use super::writer::{body_of, longest_reply};
use crate::gate::{self, Chain, Report};
use crate::message::{Message, Result};
use crate::model::{Finish, Reply};
use crate::msg;
use crate::ops::agent::{self, Basis, Landed, Repair};
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::edits::{self, Aim, Candidate};
use crate::plan::goals::Goals;
use crate::plan::ladder::{self, Step};
use crate::plan::prompt::{Prompt, Task};
use crate::prose::{Tokens, diff};
use crate::story::{ChapterId, Folder, Revision, Source, Status, Strategy};

/// The words that say what to mend.
pub(super) const GOALS: Tokens = Tokens::new(400);

/// A version that an attempt produced.
struct Tried {
    strategy: Strategy,
    candidate: Candidate,
    kept: bool,
    reply: String,
}

pub(super) async fn repair(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Landed> {
    let (basis, work, card) =
        (Basis::of(session.store, chain.book, Folder::Drafts, id)?, chain.book.work(id)?, chain.book.card(id)?);
    let before = chain.check_candidate(id, &basis.text)?;
    let (true, Step::Try { strategy, spent }) = (before.is_blocked(), ladder::next(&work, card.as_ref())) else {
        return Ok(Landed::InPlace);
    };
    let mut spool = session.store.spool(&basis.revision(Source::Interrupted, Status::Discarded, ""))?;
    let tried = match edits::sift(chain, &basis.text, &before, &edits::deletions(&before, &basis.text), Aim::Repair)? {
        Some(candidate) => Tried { strategy: Strategy::Tidy, candidate, kept: true, reply: String::new() },
        None => {
            // Room for the draft and its new paragraphs, or else for a whole new chapter.
            let (context, draft) = (session.context(Task::Repair), Tokens::of(&basis.text));
            let briefing = match strategy {
                Strategy::Spans => Briefing::new(chain.book, id, Purpose::Prose, context - draft.percent(150) - GOALS),
                _ => Briefing::for_draft(chain.book, id, context - GOALS),
            };
            // A draft that ran away may be too long to show, but it can be written afresh.
            let (strategy, briefing) = match briefing {
                Ok(briefing) => (strategy, briefing),
                Err(_) => (Strategy::Rewrite, Briefing::for_draft(chain.book, id, context - GOALS)?),
            };
            let goals = Goals::new(&before, &basis.text, spent, &briefing.hidden);
            let strategy = if goals.targets.is_empty() { Strategy::Rewrite } else { strategy };
            let prompt = if strategy == Strategy::Spans {
                Prompt::spans(&briefing, &goals)
            } else {
                Prompt::rewrite(&briefing, &goals)
            }?;
            session.journal.note(msg!(
                "run.repairing",
                chapter = id,
                attempt = spent + 1,
                budget = ladder::BUDGET,
                findings = before.block_messages()
            ));
            let asked_before = work.attempts.iter().filter(|attempt| attempt.strategy != Strategy::Tidy).count();
            let most = longest_reply(before.window, briefing.language).max(basis.text.len());
            let reply = session.ask(&prompt, asked_before + 1, &mut spool, most).await?;
            let (candidate, kept) = match strategy {
                Strategy::Spans => spans(chain, &basis, &before, &goals, &prompt, &reply)?,
                _ => rewrite(chain, &basis, &before, &reply.text, card.as_ref().map_or("", |card| &card.title))?,
            };
            // A rewrite that was cut off is no chapter, even if it stops at a full stop.
            Tried {
                strategy,
                candidate,
                kept: kept && (strategy == Strategy::Spans || reply.finish == Finish::Complete),
                reply: reply.text,
            }
        }
    };
    let Tried { strategy, candidate, kept, reply } = tried;
    let scores = (gate::failure_score(&before), gate::failure_score(&candidate.report));
    let status = if kept { Status::Applied } else { Status::Discarded };
    let revision = Revision {
        reply,
        deltas: gate::deltas(&before, &candidate.report),
        ..basis.revision(Source::Repair, status, &candidate.text)
    };
    let landed = agent::write_repair(
        session.store,
        &basis,
        &Repair { strategy, card: ladder::card_meaning(card.as_ref()), scores, revision, usage: session.bill() },
    )?;
    session.settle([spool]);
    let (strategy, before, after) =
        (Message::named("strategy", strategy.id()), format!("{:.0}", scores.0), format!("{:.0}", scores.1));
    session.journal.note(match kept {
        true => msg!("run.repair_kept", chapter = id, strategy = strategy, before = before, after = after),
        false => msg!("run.repair_dropped", chapter = id, strategy = strategy),
    });
    Ok(landed)
}

/// The text without chatter at its ends, which must not be spliced into the middle of a chapter.
fn tidied(chain: &Chain<'_>, id: ChapterId, text: &str) -> Result<String> {
    let mut report = chain.check_candidate(id, text)?;
    report.findings.retain(|finding| finding.rule == gate::Rule::ModelChatter);
    Ok(diff::apply(text, &edits::deletions(&report, text)))
}

fn judged(chain: &Chain<'_>, id: ChapterId, text: String) -> Result<Candidate> {
    Ok(Candidate { report: chain.check_candidate(id, &text)?, text })
}

pub(super) fn edits_of(
    chain: &Chain<'_>,
    basis: &Basis,
    goals: &Goals,
    prompt: &Prompt,
    reply: &Reply,
) -> Result<Vec<diff::Hunk>> {
    let mut edits = edits::parse(&tidied(chain, basis.id, &reply.text)?, &basis.text, &goals.targets);
    // A paragraph that stops in mid-sentence would pass unseen in the middle of a chapter.
    edits.pop_if(|_| reply.finish != Finish::Complete);
    edits.retain(|edit| !edits::echoes(edit, &prompt.user, &basis.text));
    Ok(edits)
}

/// The best subset of the reply's edits. Failing that, all of them, for the author to see.
fn spans(
    chain: &Chain<'_>,
    basis: &Basis,
    before: &Report,
    goals: &Goals,
    prompt: &Prompt,
    reply: &Reply,
) -> Result<(Candidate, bool)> {
    let edits = edits_of(chain, basis, goals, prompt, reply)?;
    match edits::sift(chain, &basis.text, before, &edits, Aim::Repair)? {
        Some(best) => Ok((best, true)),
        None => Ok((judged(chain, basis.id, diff::apply(&basis.text, &edits))?, false)),
    }
}

fn rewrite(chain: &Chain<'_>, basis: &Basis, before: &Report, reply: &str, title: &str) -> Result<(Candidate, bool)> {
    let body = body_of(&tidied(chain, basis.id, reply)?, title);
    let candidate = judged(chain, basis.id, edits::with_heading_of(&basis.text, &body))?;
    let kept = gate::is_improvement(before, &candidate.report);
    Ok((candidate, kept))
}
