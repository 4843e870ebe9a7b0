//! What a job will cost, worked out before anything is sent.

use super::groundwork::{self, Step};
use super::job::{Job, Order};
use super::{Roll, keeper};
use crate::config::{Config, Folders, Limits, Role};
use crate::gate::Chain;
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::ledgers;
use crate::plan::keeping::{Estimate, extract, recap};
use crate::plan::{self, Action, Cursor, reviewing, upkeep};
use crate::prose::Tokens;
use crate::store::Store;
use crate::story::{Book, ChapterId, Folder, Money, Task};

/// A job stops at this many times its estimate, or at the least cap if that is more.
const HEADROOM: u64 = 3;
const LEAST_CAP: u64 = 200_000;

#[derive(Debug, Clone)]
pub struct Quote {
    /// Those whose ledgers a model will make.
    pub chapters: Vec<ChapterId>,
    /// Those whose ledgers are restamped for nothing.
    pub free: Vec<ChapterId>,
    pub estimate: Estimate,
    /// Known if every model that it needs has a price.
    pub cost: Option<Money>,
    /// In tokens.
    pub cap: u64,
}

/// The requests that a job is expected to make.
struct Tally<'a> {
    book: &'a dyn Book,
    context: &'a dyn Fn(Task) -> Tokens,
    /// All that has been written.
    text: Tokens,
    parts: Vec<(Task, Estimate)>,
}

impl Quote {
    pub fn of(store: &Store, order: &Order, folders: &Folders) -> Result<Self> {
        let (snapshot, config, job) = (store.snapshot()?, Config::load(folders)?, &order.job);
        let book: &dyn Book = &snapshot;
        config.terms(Role::Writer, folders)?;
        let terms = |task| config.terms(Role::of(task), folders).unwrap_or_default();
        let (free, chapters): (Vec<_>, Vec<_>) = match job {
            Job::Refresh { chapters, again } => keeper::to_refresh(book, chapters, *again)?
                .into_iter()
                .partition(|&id| !again && ledgers::restampable(store, book, id).is_some()),
            Job::Backfill { chapters } => {
                (Vec::new(), upkeep::unread(book).into_iter().take(chapters.unwrap_or(usize::MAX)).collect())
            }
            _ => Default::default(),
        };
        let lengths = book.written().iter().filter_map(|one| one.features.as_ref().ok());
        let text = lengths.map(|features| Tokens::of_length(features.length, book.settings().language)).sum();
        let mut tally = Tally { book, context: &|task| terms(task).context, text, parts: Vec::new() };
        tally.job(job, &chapters)?;
        let cost = tally.parts.chunk_by(|one, other| Role::of(one.0) == Role::of(other.0)).map(|parts| {
            let all: Estimate = parts.iter().map(|(_, part)| *part).sum();
            Some(terms(parts[0].0).price?.of(all.input, all.output).0)
        });
        let estimate: Estimate = tally.parts.iter().map(|(_, part)| *part).sum();
        let cap = Self::cap_for(order, config.limits, estimate.input + estimate.output);
        Ok(Self { cost: cost.sum::<Option<f64>>().map(Money), chapters, free, estimate, cap })
    }

    pub(super) fn cap_for(order: &Order, limits: Limits, estimate: Tokens) -> u64 {
        order.max_tokens.or(limits.run_tokens).unwrap_or(estimate.count().saturating_mul(HEADROOM).max(LEAST_CAP))
    }

    /// A job of a few requests costs less than a chapter does, and starts without a question.
    pub fn needs_consent(&self, job: &Job) -> bool {
        self.estimate.calls > 3 && !matches!(job, Job::Roll(_) | Job::Edit(_) | Job::Continue(_))
    }

    pub fn message(&self) -> Message {
        let Estimate { calls, input, output } = self.estimate;
        let cost = self.cost.map_or_else(|| msg!("estimate.unpriced"), |cost| msg!("estimate.cost", cost = cost));
        let size = msg!(
            "estimate.size",
            calls = calls,
            input = input.count(),
            output = output.count(),
            cap = self.cap,
            cost = cost
        );
        match (calls, self.chapters.len()) {
            (0, _) => msg!("estimate.free"),
            (_, 0) => size,
            (_, count) => msg!("estimate.chapters", count = count, size = size),
        }
    }
}

impl Tally<'_> {
    fn add(&mut self, task: Task, calls: usize, input: Tokens, output: Tokens) {
        let times = |tokens: Tokens| tokens.percent((calls as u64).saturating_mul(100));
        self.parts.extend(
            (calls > 0).then(|| (task, Estimate { calls: calls as u64, input: times(input), output: times(output) })),
        );
    }

    /// A briefing grows with the book until it reaches its budget. `more` is yet to be written.
    fn briefing(&self, task: Task, more: Tokens) -> Tokens {
        let most = self.book.settings().briefing.min((self.context)(task).percent(60));
        (Tokens::new(1200) + (self.text + more).percent(12)).min(most)
    }

    fn size_of(&self, id: ChapterId) -> Tokens {
        let features = self.book.prose_path(id).and_then(|path| self.book.features(path).ok());
        Tokens::of_length(features.map_or(0, |features| features.length), self.book.settings().language)
    }

    /// Requests that carry a briefing and a chapter.
    fn about(&mut self, task: Task, calls: usize, chapter: Tokens, output: Tokens) {
        self.add(task, calls, self.briefing(task, Tokens::default()) + chapter, output);
    }

    fn ledgers(&mut self, ids: &[ChapterId]) {
        let context = (self.context)(Task::Ledger);
        self.parts.extend(ids.iter().map(|&id| (Task::Ledger, extract::estimate(self.book, id, context))));
    }

    fn job(&mut self, job: &Job, chapters: &[ChapterId]) -> Result<()> {
        let book = self.book;
        self.ledgers(chapters);
        match job {
            Job::Roll(roll) => self.roll(roll)?,
            Job::Digest => self.steps(Task::Digest, &groundwork::digest_steps(book)?),
            Job::Develop => self.steps(Task::Develop, &groundwork::develop_steps(book)?),
            Job::Refresh { .. } | Job::Backfill { .. } => {
                let (recaps, mut stretches) = (book.recaps()?, upkeep::stretches(book)?);
                stretches.retain(|&stretch| {
                    chapters.iter().any(|&id| stretch.holds(id)) && recaps.iter().all(|recap| recap.stretch != stretch)
                });
                stretches.extend(upkeep::recaps_due(book)?);
                stretches.sort();
                stretches.dedup();
                self.steps(Task::Recap, &stretches.into_iter().map(Step::Recap).collect::<Vec<_>>());
            }
            Job::Expand(_) => self.about(Task::Outline, 1, Tokens::default(), Tokens::new(600)),
            Job::Review(id) => self.about(Task::Review, 1, self.size_of(*id), Tokens::new(400)),
            Job::Edit(commission) => {
                let size = self.size_of(commission.chapter);
                self.about(commission.editing.task(), commission.takes, size, size.percent(40));
            }
            Job::Continue(onward) => {
                self.about(Task::Continue, onward.takes, self.size_of(onward.chapter), Tokens::new(300))
            }
            Job::Ask(question) => {
                self.about(
                    Task::Ask,
                    1,
                    question.chapter.map(|id| self.size_of(id)).unwrap_or_default(),
                    Tokens::new(600),
                );
            }
        }
        Ok(())
    }

    fn steps(&mut self, task: Task, steps: &[Step]) {
        let context = (self.context)(task);
        for step in steps {
            match step {
                Step::Recap(stretch) => {
                    self.parts.push((task, recap::estimate(self.book, *stretch, context, task != Task::Digest)))
                }
                _ => self.add(
                    task,
                    1,
                    Tokens::new(1500) + self.text.min(recap::room(context).percent(60)),
                    Tokens::new(1200),
                ),
            }
        }
    }

    /// Allows one repair for each chapter, and counts no chapter whose card the run could not get approved.
    fn roll(&mut self, roll: &Roll) -> Result<()> {
        let (book, settings, chain) = (self.book, self.book.settings(), Chain::new(self.book));
        let (size, cursor) = (roll.size(&chain)?, Cursor::with_batch(&chain, None)?);
        let (carded, mut approved) = (plan::pending_cards(book).count(), 0);
        for id in plan::pending_cards(book) {
            approved +=
                usize::from(book.card(id)?.map(|card| book.approval(id, &card)).transpose()?.flatten().is_some());
        }
        let goes_on = cursor.is_agents() || (roll.grant.is_some() && cursor.action == Action::AwaitCardApproval);
        let blocked = usize::from(cursor.action == Action::RepairDraft);
        let wanted = if goes_on { size.saturating_sub(blocked) } else { 0 };
        let drafts = if roll.grant.is_some() { wanted } else { wanted.min(approved) };
        let cards = match roll.grant {
            Some(_) => wanted.saturating_sub(carded).next_multiple_of(settings.batch),
            None => {
                if wanted > carded && approved == carded {
                    settings.batch
                } else {
                    0
                }
            }
        } + usize::from(cursor.action == Action::RepairOutlineCards);
        let chapter = Tokens::of_length(settings.length.target, settings.language);
        let more = chapter.percent((drafts as u64).saturating_mul(50));
        self.add(Task::Outline, cards, self.briefing(Task::Outline, more), Tokens::new(500));
        self.add(Task::Draft, drafts, self.briefing(Task::Draft, more), chapter);
        self.add(Task::Repair, drafts + blocked, self.briefing(Task::Repair, more) + chapter, chapter.percent(30));
        if settings.review {
            let waiting = reviewing::unreviewed(book)?
                .into_iter()
                .filter(|&id| blocked == 1 || id != cursor.chapter || cursor.action != Action::AwaitQualityGate);
            self.add(
                Task::Review,
                drafts + waiting.count(),
                self.briefing(Task::Review, more) + chapter,
                Tokens::new(300),
            );
        }
        if settings.extract {
            let mut behind = upkeep::recent(book);
            behind.retain(|&id| !book.has(Folder::Drafts, id) || cursor.action != Action::AwaitQualityGate);
            self.ledgers(&behind);
            self.add(Task::Ledger, drafts, chapter + Tokens::new(1500), Tokens::new(700));
        }
        Ok(())
    }
}
