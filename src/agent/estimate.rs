//! What a job will cost, worked out before anything is sent.

use super::groundwork::{self, Step};
use super::job::Job;
use super::keeper;
use crate::config::{Config, Folders, Role};
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::ledgers;
use crate::plan::keeping::{Estimate, extract, recap};
use crate::plan::upkeep;
use crate::prose::Tokens;
use crate::store::Store;
use crate::story::{Book, ChapterId};

#[derive(Debug, Clone)]
pub struct Quote {
    /// Those that a model will read.
    pub chapters: Vec<ChapterId>,
    /// Those whose ledgers are restamped for nothing.
    pub free: Vec<ChapterId>,
    pub estimate: Estimate,
    /// In the currency of the profile's prices, if it has any.
    pub cost: Option<f64>,
}

impl Quote {
    pub fn of(store: &Store, job: &Job, folders: &Folders) -> Result<Self> {
        let snapshot = store.snapshot()?;
        let book: &dyn Book = &snapshot;
        let terms = Config::load(folders)?.terms(match job {
            Job::Develop | Job::Expand(_) => Role::Outliner,
            Job::Polish(_) => Role::Writer,
            _ => Role::Keeper,
        })?;
        let (free, chapters): (Vec<_>, Vec<_>) = match job {
            Job::Refresh { chapters, again } => keeper::to_refresh(book, chapters, *again)?
                .into_iter()
                .partition(|&id| !again && ledgers::restampable(store, book, id).is_some()),
            Job::Backfill { chapters } => {
                (Vec::new(), upkeep::unread(book).into_iter().take(chapters.unwrap_or(usize::MAX)).collect())
            }
            _ => Default::default(),
        };
        let steps = match job {
            Job::Digest => groundwork::digest_steps(book)?,
            Job::Develop => groundwork::develop_steps(book)?,
            Job::Refresh { .. } | Job::Backfill { .. } => {
                let (recaps, mut stretches) = (book.recaps()?, upkeep::stretches(book)?);
                stretches.retain(|&stretch| {
                    chapters.iter().any(|&id| stretch.holds(id)) && recaps.iter().all(|recap| recap.stretch != stretch)
                });
                stretches.extend(upkeep::recaps_due(book)?);
                stretches.sort();
                stretches.dedup();
                stretches.into_iter().map(Step::Recap).collect()
            }
            Job::Polish(_) => Vec::new(),
            _ => vec![Step::Outline],
        };
        let text: Tokens = book
            .written()
            .iter()
            .filter_map(|one| one.features.as_ref().ok())
            .map(|features| Tokens::of_length(features.length, book.settings().language))
            .sum();
        let step = |step: &Step| match step {
            Step::Recap(stretch) => recap::estimate(book, *stretch, terms.context, !matches!(job, Job::Digest)),
            _ => Estimate {
                calls: 1,
                input: Tokens::new(1500) + text.min(recap::room(terms.context).percent(60)),
                output: Tokens::new(1200),
            },
        };
        let polish = if let Job::Polish(id) = job {
            book.prose_path(*id).and_then(|path| book.features(path).ok())
        } else {
            None
        };
        let polish = polish.map(|features| {
            let chapter = Tokens::of_length(features.length, book.settings().language);
            Estimate { calls: 1, input: chapter + book.settings().briefing.min(text), output: chapter.percent(50) }
        });
        let estimate: Estimate = chapters
            .iter()
            .map(|&id| extract::estimate(book, id, terms.context))
            .chain(steps.iter().map(step))
            .chain(polish)
            .sum();
        let cost = terms.price.map(|price| {
            (estimate.input.count() as f64 * price.input + estimate.output.count() as f64 * price.output) / 1e6
        });
        Ok(Self { chapters, free, estimate, cost })
    }

    /// A job of a few requests costs less than a chapter does, and starts without a question.
    pub fn needs_consent(&self) -> bool {
        self.estimate.calls > 3
    }

    pub fn message(&self) -> Message {
        let Estimate { calls, input, output } = self.estimate;
        let cost = self.cost.map_or_else(
            || msg!("estimate.unpriced"),
            |cost| msg!("estimate.cost", cost = format!("{:.2}", cost.max(0.01))),
        );
        let size = msg!("estimate.size", calls = calls, input = input.count(), output = output.count(), cost = cost);
        match (calls, self.chapters.len()) {
            (0, _) => msg!("estimate.free"),
            (_, 0) => size,
            (_, count) => msg!("estimate.chapters", count = count, size = size),
        }
    }
}
