//! Everything about the one thing that is selected, worked out off the UI thread.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::diff::Comparison;
use crate::gate::{self, Chain, Finding, Report, Rule};
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::revisions::Preview;
use crate::ops::sheet::{Sheet, Topic};
use crate::plan::guards::Footprint;
use crate::plan::ladder::Step;
use crate::plan::{self, Action, Cursor, Draft, Standing, health};
use crate::prose;
use crate::store::Store;
use crate::story::{
    Attempt, BookPath, Change, ChapterId, Delta, Exemption, Folder, Revision, RevisionId, Status, Verdict,
};

/// In characters.
const LEAD_IN: usize = 600;

/// Two versions of a file. Restoring takes the first.
#[derive(Debug, Clone, PartialEq)]
pub struct Versions {
    pub change: Change,
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// Its text, or its card until it has any.
    Chapter(ChapterId),
    Card(ChapterId),
    Revision(RevisionId),
    File(BookPath),
    Sheet(Topic),
    #[serde(skip)]
    Versions(Arc<Versions>),
}

impl Subject {
    pub fn of_file(path: BookPath) -> Self {
        match path.chapter() {
            Some((Folder::Cards, id)) => Self::Card(id),
            Some((_, id)) => Self::Chapter(id),
            None => Self::File(path),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Query {
    pub serial: u64,
    pub subject: Subject,
    /// The hunks that the author has dropped.
    pub dropped: BTreeSet<usize>,
    /// The editor's file, its text and that text's version.
    pub typed: Option<(BookPath, String, u64)>,
    /// What a run has written of the subject so far.
    pub streamed: Option<String>,
}

#[derive(Default)]
pub struct Detail {
    pub serial: u64,
    pub path: Option<BookPath>,
    /// The file's text on disk.
    pub text: Option<String>,
    /// For a chapter that is still blank, the one before it and how that ends.
    pub lead_in: Option<(ChapterId, String)>,
    pub comparison: Option<Arc<Comparison>>,
    pub revision: Option<Revision>,
    pub sheet: Option<Sheet>,
    /// For the text that is shown, typed, or would result from the kept hunks.
    pub report: Option<Report>,
    pub typed_version: Option<u64>,
    pub deltas: Option<(Message, Vec<Delta>)>,
    pub attempts: Vec<Attempt>,
    /// Where repair stands, for a draft that is blocked.
    pub step: Option<Step>,
    pub unlock: Option<Exemption>,
    /// What an unlock would let go on.
    pub held_up: Option<Action>,
    /// Blocks that applying would bring into an accepted chapter.
    pub new_blocks: Vec<Finding>,
    /// What the author should know before acting.
    pub problem: Option<Message>,
    pub caution: Option<Message>,
}

impl Detail {
    /// Without a chain the book does not open, and only a plain file can be shown.
    pub fn of(store: &Store, chain: Option<&Chain<'_>>, query: &Query) -> Self {
        let mut detail = Self { serial: query.serial, ..Self::default() };
        let filled = match (chain, &query.subject) {
            (Some(chain), _) => detail.fill(chain, query),
            (None, Subject::File(path)) => detail.show_file(path.clone(), store.read(path)),
            (None, _) => Ok(()),
        };
        Self { problem: filled.err().map(|error| error.message).or(detail.problem), ..detail }
    }

    fn show_file(&mut self, path: BookPath, text: Result<Option<String>>) -> Result<()> {
        self.path = Some(path);
        self.text = text?;
        Ok(())
    }

    fn fill(&mut self, chain: &Chain<'_>, query: &Query) -> Result<()> {
        let book = chain.book;
        if let (Subject::Chapter(id), Some(streamed)) = (&query.subject, &query.streamed) {
            let report = in_progress(chain.check_candidate(*id, streamed)?);
            (self.deltas, self.report) = (against_previous(chain, &report), Some(report));
            return Ok(());
        }
        let path = match (&query.subject, &query.typed) {
            (Subject::Revision(id), _) => return self.fill_revision(chain, book.revision(*id)?, &query.dropped),
            (Subject::Versions(versions), _) => return self.fill_versions(chain, &versions.change),
            (Subject::Sheet(topic), _) => return Sheet::of(chain, topic).map(|sheet| self.sheet = Some(sheet)),
            (_, Some((path, ..))) => book.current_path(path),
            (Subject::Chapter(id), _) => book.prose_path(*id).cloned().unwrap_or_else(|| book.path(Folder::Cards, *id)),
            (Subject::Card(id), _) => book.path(Folder::Cards, *id),
            (Subject::File(path), _) => path.clone(),
        };
        self.show_file(path.clone(), book.read(&path))?;
        match (path.chapter(), &query.typed) {
            (Some((Folder::Cards, id)), _) if self.text.is_none() => {
                if let Some((previous, path)) = book.before(id) {
                    self.lead_in = book.read(path)?.map(|text| (previous, prose::tail(&text, LEAD_IN).to_owned()));
                }
            }
            (Some((Folder::Cards, id)), _) => {
                if let Some(card) = book.card(id)?.filter(|card| !card.by_author) {
                    let warnings = Some(gate::card_warnings(book, id, &card)).filter(|warnings| !warnings.is_empty());
                    self.caution = warnings
                        .filter(|_| book.prose_path(id).is_none())
                        .map(|warnings| msg!("banner.card", warnings = warnings));
                    self.problem = (!card.problems.is_empty())
                        .then(|| msg!("cursor.card_faulty", path = &path, problems = card.problems));
                }
            }
            (Some((folder, id)), Some((_, typed, version))) => {
                let report = in_progress(chain.check_as_saved(folder, id, typed)?);
                self.deltas = against_previous(chain, &report);
                (self.report, self.typed_version) = (Some(report), Some(*version));
            }
            (Some((_, id)), None) => self.fill_chapter(chain, id, &path)?,
            (None, _) => {
                self.problem = health::faults(book)
                    .into_iter()
                    .find(|(own, _)| **own == path)
                    .map(|(_, fault)| fault.message.clone())
            }
        }
        Ok(())
    }

    fn fill_chapter(&mut self, chain: &Chain<'_>, id: ChapterId, path: &BookPath) -> Result<()> {
        let (book, report) = (chain.book, chain.check_file(path)?);
        self.attempts = book.work(id)?.attempts;
        if book.has(Folder::Drafts, id) {
            let draft = Draft::assess(chain, id)?;
            self.step = if let Standing::Blocked(step) = draft.standing { Some(step) } else { None };
            self.caution =
                Some(draft.cautions(book)?).filter(|all| !all.is_empty()).map(|all| msg!("plain", text = all));
        }
        // While repair goes on, each attempt shows as it lands.
        let kept =
            self.attempts.iter().rposition(|attempt| attempt.kept && !matches!(self.step, Some(Step::Try { .. })));
        let shown = kept.or(self.attempts.len().checked_sub(1)).filter(|_| book.has(Folder::Drafts, id));
        self.deltas = match shown {
            Some(index) => {
                Some((msg!("deltas.attempt", number = index + 1), book.revision(self.attempts[index].revision)?.deltas))
            }
            None => against_previous(chain, &report),
        };
        if report.is_blocked() {
            self.unlock = plan::unlock_of(book, &report)?;
            self.held_up = book.has(Folder::Drafts, id).then(|| Cursor::held_up(chain)).transpose()?;
        }
        self.problem = report.unread.first().map(|fault| fault.message.clone());
        self.report = Some(report);
        Ok(())
    }

    fn fill_revision(&mut self, chain: &Chain<'_>, revision: Revision, dropped: &BTreeSet<usize>) -> Result<()> {
        let book = chain.book;
        self.path = revision.path().filter(|_| revision.changes.len() == 1).map(|path| book.current_path(path));
        self.attempts = revision
            .path()
            .and_then(BookPath::prose)
            .map(|id| book.work(id))
            .transpose()?
            .map(|work| work.attempts)
            .unwrap_or_default();
        if revision.changes.iter().all(|change| change.text.is_empty()) {
            self.text = Some(revision.reply.clone());
        } else if revision.status != Status::Open {
            revision.changes.first().map_or(Ok(()), |change| self.fill_versions(chain, change))?;
        } else {
            self.comparison = Some(Arc::new(Comparison::of(&revision.changes)));
            for change in revision.select(|index| !dropped.contains(&index)) {
                let preview = Preview::of(chain, &change, |path| book.read(path))?;
                self.new_blocks.extend(preview.new_blocks());
                self.problem = self
                    .problem
                    .take()
                    .or_else(|| preview.merged.is_none().then(|| msg!("diff.conflict", path = &preview.path)));
                if revision.takes.is_some() {
                    self.caution = Some(Footprint::of(&change.base, &change.text).message());
                }
                if let Some((before, after)) = preview.reports {
                    (self.deltas, self.report) =
                        (Some((msg!("deltas.kept"), gate::deltas(&before, &after))), Some(after));
                }
            }
        }
        self.revision = Some(revision);
        Ok(())
    }

    fn fill_versions(&mut self, chain: &Chain<'_>, change: &Change) -> Result<()> {
        self.path = Some(chain.book.current_path(&change.path));
        self.comparison = Some(Arc::new(Comparison::of(std::slice::from_ref(change))));
        if let Some(id) = change.path.prose() {
            let (before, after) = (chain.check_candidate(id, &change.base)?, chain.check_candidate(id, &change.text)?);
            (self.deltas, self.report) = (Some((msg!("deltas.versions"), gate::deltas(&before, &after))), Some(after));
        }
        Ok(())
    }
}

/// Text that is still being written is short and unfinished, and nobody needs telling. Its
/// length has a bar of its own.
fn in_progress(mut report: Report) -> Report {
    let is_long = report.features.length > report.window.max;
    let is_news = |finding: &Finding| finding.rule == Rule::Length && is_long && finding.blocks();
    report.findings.retain(|finding| !finding.rule.needs_the_end() || is_news(finding));
    report
}

fn against_previous(chain: &Chain<'_>, report: &Report) -> Option<(Message, Vec<Delta>)> {
    let (previous, path) = chain.book.before(report.id)?;
    // One chapter is not a better or worse version of another.
    let deltas = gate::deltas(&chain.check_file(path).ok()?, report)
        .into_iter()
        .map(|delta| Delta { verdict: Verdict::Unchanged, ..delta });
    Some((msg!("deltas.chapters", from = previous, to = report.id), deltas.collect()))
}
