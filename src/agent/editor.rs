//! The editor: polishes, proofreads or revises. Its takes are only ever proposals.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::continuing::{Asking, body_of, longest_reply, tidied};
use super::job::Outcome;
use super::repair::{GOALS, beside, edits_of};
use super::session::Session;
use crate::gate::{self, Chain, Report};
use crate::message::{Message, Result};
use crate::model::{Finish, Reply};
use crate::ops::agent::{self, Basis};
use crate::ops::talk;
use crate::plan::edits::{self, Aim, Candidate};
use crate::plan::goals::Goals;
use crate::plan::guards::{self, Editing, Footprint, Guard};
use crate::plan::prompt::Prompt;
use crate::plan::{Actor, notation};
use crate::prose::diff::{self, Hunk};
use crate::prose::{Mark, TextHash};
use crate::story::{ChapterId, Revision, Source, Status, record};
use crate::{failed, msg};

pub const MOST_TAKES: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Commission {
    pub chapter: ChapterId,
    pub editing: Editing,
    /// Of the file. Without them, the whole chapter.
    pub lines: Option<BTreeSet<usize>>,
    pub takes: usize,
    /// The guards on growth, the share rewritten, names and numbers are lifted.
    pub loose: bool,
}

/// The chapter as the editor found it.
struct Bench<'a> {
    chain: &'a Chain<'a>,
    commission: &'a Commission,
    basis: Basis,
    before: Report,
    chosen: Option<BTreeSet<usize>>,
    siblings: Mark,
}

/// What the takes so far have come to.
#[derive(Default)]
struct Takes {
    replies: Vec<String>,
    texts: Vec<TextHash>,
    /// Why the last that was not proposed was not.
    refusal: Option<Message>,
}

pub(super) fn basis_of(session: &Session<'_>, chain: &Chain<'_>, id: ChapterId) -> Result<Basis> {
    let file = chain.book.prose_path(id).and_then(|path| path.chapter());
    let (folder, _) = file.ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
    Basis::of(session.store, chain.book, folder, id)
}

/// Tells one request's takes from another's.
pub(super) fn siblings() -> Mark {
    Mark::of([record::now().to_string().as_str(), &std::process::id().to_string()])
}

pub(super) async fn edit(session: &mut Session<'_>, commission: &Commission) -> Result<Outcome> {
    let (id, count) = (commission.chapter, commission.takes.clamp(1, MOST_TAKES));
    session.begin(count)?;
    let snapshot = session.store.snapshot()?;
    let chain = &Chain::new(&snapshot);
    let basis = basis_of(session, chain, id)?;
    let chosen = commission.lines.as_ref().map(|lines| talk::paragraphs_on(&basis.text, lines)).transpose()?;
    let bench = Bench {
        chain,
        commission,
        before: chain.check_candidate(id, &basis.text)?,
        basis,
        chosen,
        siblings: siblings(),
    };
    let mut takes = Takes::default();
    for _ in 0..count {
        if !session.fitting(async |session| bench.take(session, &mut takes).await).await? {
            session.result = Some(msg!("run.nothing_to_polish", chapter = id));
            return Ok(Outcome::Cleared);
        }
        session.count(id);
    }
    session.result = match session.proposal {
        Some(first) => Some(msg!("run.takes", count = session.takes.len(), ids = session.takes.clone(), first = first)),
        None => takes.refusal,
    };
    Ok(Outcome::Cleared)
}

impl Bench<'_> {
    /// False if there is nothing to ask for.
    async fn take(&self, session: &mut Session<'_>, takes: &mut Takes) -> Result<bool> {
        let (Self { chain, basis, before, .. }, editing) = (self, &self.commission.editing);
        let briefing = beside(chain, basis.id, &basis.text, session.context(editing.task()) - GOALS)?;
        let (hidden, chosen) = (&briefing.hidden, self.chosen.as_ref());
        let (template, goals) = match editing {
            Editing::Polish => ("spans", Goals::for_polish(before, &basis.text, hidden, chosen)),
            _ => (
                editing.task().id(),
                Goals {
                    advice: hidden.mask(editing.instruction()),
                    ..Goals::open(before, &basis.text, hidden, chosen)
                },
            ),
        };
        if goals.targets.is_empty() {
            return Ok(false);
        }
        let prompt =
            &Prompt::briefed(&briefing, editing.task(), template, &goals)?.retaken(&briefing, &takes.replies)?;
        let mut spool = session.store.spool(&basis.revision(Source::Interrupted, Status::Discarded, ""))?;
        let (attempt, most_bytes) =
            (takes.replies.len() + 1, longest_reply(before.window, briefing.language).max(2 * basis.text.len()));
        let reply =
            Asking { chain, briefing: &briefing, prompt, attempt, most_bytes }.reply(session, &mut spool, "").await?;
        if let Finish::Cut(error) = reply.finish {
            return Err(error);
        }
        let (edits, objections) = self.admitted(self.edits_in(&goals, prompt, &reply)?)?;
        objections.iter().for_each(|why| session.journal.note(msg!("run.edit_dropped", why = why.clone())));
        let (candidate, excess) = self.assembled(edits)?;
        let hash = candidate.report.features.hash;
        let is_proposed = excess.is_none() && hash != before.features.hash && !takes.texts.contains(&hash);
        let revision = Revision {
            note: editing.instruction().to_owned(),
            reply: reply.text.clone(),
            takes: Some(self.siblings),
            deltas: gate::deltas(before, &candidate.report),
            ..basis.revision(
                editing.source(),
                if is_proposed { Status::Open } else { Status::Discarded },
                &candidate.text,
            )
        };
        let filed = agent::propose(session.store, Actor::Editor(basis.id), basis, &revision, session.bill())?;
        session.settle([spool]);
        if is_proposed {
            let footprint = Footprint::of(&basis.text, &candidate.text).message();
            session.journal.note(msg!("run.take", id = filed, footprint = footprint));
            session.takes.push(filed);
            session.proposal.get_or_insert(filed);
        } else {
            takes.refusal = Some(match excess.or(objections.into_iter().next()) {
                Some(why) => msg!("run.guarded", why = why, id = filed),
                None => msg!("run.unchanged", id = filed),
            });
        }
        takes.replies.push(reply.text);
        takes.texts.push(hash);
        Ok(true)
    }

    fn edits_in(&self, goals: &Goals, prompt: &Prompt, reply: &Reply) -> Result<Vec<Hunk>> {
        let word = reply.text.trim_matches(|c: char| !c.is_alphanumeric());
        if word.eq_ignore_ascii_case("none") || word == "无" {
            return Ok(Vec::new());
        }
        // Asked about one passage, a model may give the passage and no numbers.
        let run = self
            .chosen
            .as_ref()
            .and_then(|chosen| Some(*chosen.first()?..chosen.last()? + 1).filter(|run| run.len() == chosen.len()));
        let is_bare =
            reply.finish == Finish::Complete && !reply.text.contains('¶') && reply.text.len() < self.basis.text.len();
        let Some(old) = run.filter(|_| is_bare) else { return edits_of(self.chain, &self.basis, goals, prompt, reply) };
        let passage =
            body_of(&tidied(self.chain, self.basis.id, &reply.text)?, "", self.chain.book.settings().language);
        let edit = Hunk {
            old,
            new: diff::units(&passage).into_iter().map(|line| notation::unnumbered(line).to_owned()).collect(),
        };
        Ok(Vec::from_iter(
            (!edit.new.is_empty() && !edits::echoes(&edit, &prompt.user, &self.basis.text)).then_some(edit),
        ))
    }

    fn guard(&self) -> Option<Guard<'_>> {
        let (book, editing) = (self.chain.book, &self.commission.editing);
        (!self.commission.loose).then(|| Guard { book, editing, text: &self.basis.text, chosen: self.chosen.as_ref() })
    }

    /// The edits that may stand, and what is wrong with the others.
    fn admitted(&self, edits: Vec<Hunk>) -> Result<(Vec<Hunk>, Vec<Message>)> {
        let (mut kept, mut objections) = (Vec::new(), Vec::new());
        for edit in edits {
            let alone = self.chain.check_candidate(self.basis.id, &diff::apply(&self.basis.text, [&edit]))?;
            // Length and style belong to the whole take, and show when it is looked at.
            let blocks = gate::new_blocks(&self.before, &alone);
            let block = blocks.iter().find(|block| !block.rule.is_of_the_whole());
            let objection = match guards::is_masked(&edit) {
                true => Some(msg!("guard.masked")),
                false => block.map(|block| block.message.clone()).or_else(|| self.guard()?.objection(&edit)),
            };
            match objection {
                Some(why) => objections.push(why),
                None => kept.push(edit),
            }
        }
        Ok((kept, objections))
    }

    /// The take, and why it goes too far if it does. Corrections stand alone, so those that fit are
    /// kept; half a revision is none.
    fn assembled(&self, mut edits: Vec<Hunk>) -> Result<(Candidate, Option<Message>)> {
        let (Self { chain, basis, before, .. }, editing) = (self, &self.commission.editing);
        let excess = |edits: &[Hunk]| self.guard()?.excess(edits);
        while !matches!(editing, Editing::Revise(_)) && edits.len() > 1 && excess(&edits).is_some() {
            edits.pop();
        }
        let unchanged = || Candidate::judged(chain, basis.id, basis.text.clone());
        let candidate = match editing {
            Editing::Polish => {
                edits::sift(chain, &basis.text, before, &edits, Aim::Polish)?.map_or_else(unchanged, Ok)?
            }
            _ => Candidate::judged(chain, basis.id, diff::apply(&basis.text, &edits))?,
        };
        Ok((candidate, excess(&edits)))
    }
}
