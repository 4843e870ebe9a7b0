//! One attempt at repairing a blocked draft. Code decides what is kept.

use serde_json::json;

use super::continuing::{Asking, body_of, longest_reply, tidied};
use super::reviewer;
use super::session::Session;
use crate::gate::{self, Chain, Report};
use crate::message::Result;
use crate::model::{Finish, Reply};
use crate::msg;
use crate::ops::agent::{self, Basis, Landed, Repair};
use crate::plan::briefing::{Briefing, Purpose};
use crate::plan::edits::{self, Aim, Candidate};
use crate::plan::goals::Goals;
use crate::plan::ladder::{self, Band, Step};
use crate::plan::notation;
use crate::plan::prompt::Prompt;
use crate::prose::Tokens;
use crate::prose::diff::{self, Hunk};
use crate::store::Spool;
use crate::story::{ChapterId, Folder, Mending, Source, Status, Strategy, Task};

/// The words that say what to mend.
pub(super) const GOALS: Tokens = Tokens::new(400);

/// A version that an attempt produced.
struct Tried {
    strategy: Strategy,
    candidate: Candidate,
    kept: bool,
    reply: String,
}

/// A blocked draft.
struct Patient<'a> {
    chain: &'a Chain<'a>,
    basis: Basis,
    before: Report,
}

pub(super) async fn repair(session: &mut Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Landed> {
    let (basis, work, card) =
        (Basis::of(session.store, chain.book, Folder::Drafts, id)?, chain.book.work(id)?, chain.book.card(id)?);
    let patient = Patient { chain, before: chain.check_candidate(id, &basis.text)?, basis };
    let (Patient { basis, before, .. }, step) = (&patient, ladder::next(&work, card.as_ref()));
    let (true, Step::Try { band, .. }) = (before.is_blocked(), step) else { return Ok(Landed::InPlace) };
    let mut spool = session.store.spool(&basis.revision(Source::Interrupted, Status::Discarded, ""))?;
    let tried = match edits::free_fix(chain, &basis.text, before)? {
        Some((strategy, candidate)) => Tried { strategy, candidate, kept: true, reply: String::new() },
        None => {
            session.journal.note(msg!(
                "run.repairing",
                chapter = id,
                findings = before.block_messages(),
                step = step.message()
            ));
            let fresh = if band == Band::Helped { reviewer::diagnose(session, chain, id).await? } else { None };
            let advice = fresh.as_ref().or(ladder::opening_advice(&work, card.as_ref()));
            let advice = advice.map(|advice| format!("{} {}", advice.diagnosis, advice.strategy)).unwrap_or_default();
            session.is_helped = band == Band::Helped;
            let tried =
                session.fitting(async |session| patient.ask(session, &mut spool, step, advice.trim()).await).await;
            session.is_helped = false;
            tried?
        }
    };
    let Tried { strategy, candidate, kept, reply } = tried;
    let mut repair = Repair::new(basis, card.as_ref(), strategy, before, &candidate, kept);
    (repair.revision.reply, repair.bill) = (reply, session.bill().to_vec());
    let (landed, scores) = (agent::write_repair(session.store, basis, &repair)?, repair.scores);
    session.settle([spool]);
    let (strategy, before, after) = (strategy.name(), format!("{:.0}", scores.0), format!("{:.0}", scores.1));
    session.journal.note(match kept {
        true => msg!("run.repair_kept", chapter = id, strategy = strategy, before = before, after = after),
        false => msg!("run.repair_dropped", chapter = id, strategy = strategy),
    });
    Ok(landed)
}

/// A briefing that leaves room for a draft and its new paragraphs.
pub(super) fn beside<'a>(chain: &Chain<'a>, id: ChapterId, text: &str, context: Tokens) -> Result<Briefing<'a>> {
    Briefing::new(chain.book, id, Purpose::Prose, context - Tokens::of(text).percent(150) - GOALS)
}

impl Patient<'_> {
    async fn ask(&self, session: &mut Session<'_>, spool: &mut Spool, step: Step, advice: &str) -> Result<Tried> {
        let (Self { chain, basis, before }, book) = (self, self.chain.book);
        let (id, context) = (basis.id, session.context(Task::Repair));
        let (band, spent, idle) =
            if let Step::Try { band, spent, idle } = step { (band, spent, idle) } else { (Band::Afresh, 0, 0) };
        // A draft that ran away may be too long to show, but it can be written afresh.
        let shown = beside(chain, id, &basis.text, context).ok().filter(|_| book.settings().mending == Mending::Spans);
        let copies = if band == Band::Afresh { Vec::new() } else { edits::copies(chain, before, &basis.text)? };
        let goals_for = |briefing: &Briefing<'_>, copies: &[Hunk]| Goals {
            advice: briefing.hidden.mask(advice),
            ..Goals::new(before, &basis.text, spent, &briefing.hidden, copies)
        };
        let shown = shown
            .map(|briefing| (goals_for(&briefing, &copies), briefing))
            .filter(|(goals, _)| !goals.targets.is_empty());
        let scene = shown.as_ref().and_then(|(goals, _)| goals.scene(before)).filter(|_| idle == 0);
        let (strategy, (goals, briefing)) = match (shown, band) {
            (Some(shown), Band::Targeted) => (Strategy::Spans, shown),
            (Some(shown), Band::Afresh) if scene.is_some() => (Strategy::Scene, shown),
            (Some(shown), Band::Helped) => (Strategy::Helped, shown),
            _ => {
                let briefing = Briefing::for_draft(book, id, context - GOALS)?;
                (Strategy::Rewrite, (goals_for(&briefing, &[]), briefing))
            }
        };
        let ((scene, length), mut request) = (scene.unwrap_or_default(), json!(goals));
        request["length"] = json!(length);
        (request["first"], request["last"]) = (json!(scene.start), json!(scene.end.saturating_sub(1)));
        let template = if strategy == Strategy::Helped { Strategy::Spans } else { strategy }.id();
        let prompt = &Prompt::briefed(&briefing, Task::Repair, template, request)?;
        let attempt = 1 + book.work(id)?.attempts.iter().filter(|attempt| !attempt.strategy.is_free()).count();
        let most_bytes = longest_reply(before.window, briefing.language).max(basis.text.len());
        let reply =
            Asking { chain, briefing: &briefing, prompt, attempt, most_bytes }.reply(session, spool, "").await?;
        let prose = || -> Result<String> {
            let title = book.card(id)?.map(|card| card.title).unwrap_or_default();
            Ok(body_of(&tidied(chain, id, &reply.text)?, &title, briefing.language))
        };
        let (candidate, kept) = match (strategy, &reply.finish) {
            // The server's failure is no fault of the draft's, and must not use up its budget.
            (_, Finish::Cut(error)) if reply.text.trim().is_empty() => return Err(error.clone()),
            (Strategy::Rewrite, _) => self.whole(edits::with_heading_of(&basis.text, &prose()?), &reply)?,
            (Strategy::Scene, _) => {
                let new =
                    diff::units(&prose()?).into_iter().map(|line| notation::unnumbered(line).to_owned()).collect();
                let hunk = Hunk { old: scene, new };
                let (candidate, kept) = self.whole(diff::apply(&basis.text, [&hunk]), &reply)?;
                (candidate, kept && edits::is_scene(&hunk, &prompt.user, &basis.text))
            }
            _ => self.best_of(edits_of(chain, basis, &goals, prompt, &reply)?)?,
        };
        Ok(Tried { strategy, candidate, kept, reply: format!("{advice}\n\n{}", reply.text).trim().to_owned() })
    }

    /// Prose that was cut off is no repair, even if it stops at a full stop.
    fn whole(&self, text: String, reply: &Reply) -> Result<(Candidate, bool)> {
        let candidate = Candidate::judged(self.chain, self.basis.id, text)?.mended(self.chain)?;
        let kept = reply.finish == Finish::Complete && gate::is_improvement(&self.before, &candidate.report);
        Ok((candidate, kept))
    }

    /// The best subset of the edits. Failing that, all of them, for the author to see.
    fn best_of(&self, edits: Vec<Hunk>) -> Result<(Candidate, bool)> {
        let Self { chain, basis, before } = self;
        let edits = edits.into_iter().map(|edit| edits::sound_part(chain, &basis.text, before, edit));
        let edits = &edits.collect::<Result<Vec<_>>>()?;
        let all = Candidate::judged(chain, basis.id, diff::apply(&basis.text, edits))?.mended(chain)?;
        let helps = gate::is_improvement(before, &all.report);
        Ok(match edits::sift(chain, &basis.text, before, edits, Aim::Repair)? {
            Some(best) if !helps || best.score() <= all.score() => (best, true),
            _ => (all, helps),
        })
    }
}

pub(super) fn edits_of(
    chain: &Chain<'_>,
    basis: &Basis,
    goals: &Goals,
    prompt: &Prompt,
    reply: &Reply,
) -> Result<Vec<Hunk>> {
    let mut edits = notation::parse(&tidied(chain, basis.id, &reply.text)?, &basis.text, &goals.targets);
    // A paragraph that stops in mid-sentence would pass unseen in the middle of a chapter.
    edits.pop_if(|_| reply.finish != Finish::Complete);
    edits.retain(|edit| !edits::echoes(edit, &prompt.user, &basis.text));
    edits.extend(goals.struck.iter().cloned());
    edits.sort_by_key(|edit| (edit.old.start, edit.old.end));
    Ok(edits)
}
