//! The texts that stand for the author's style.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::style::Scale;
use super::voice::Rates;
use super::{Metrics, Smell};
use crate::message::Result;
use crate::prose::{Features, Lexicon};
use crate::story::{Book, ChapterId, Folder, Metric, SAMPLES, passages};

/// How many make a baseline, at most and at least.
const WINDOW: usize = 40;
pub(super) const FEWEST: usize = 4;

/// A chapter, or a passage of a sample text, ready to be part of a baseline.
pub(super) struct Sample {
    pub scaled: [f64; Metric::ALL.len()],
    pub rates: Rates,
}

impl Sample {
    fn new(features: &Features, lexicon: &Lexicon) -> Self {
        let metrics = Metrics::of(features, &Smell::of(features, lexicon));
        let scaled = |metric: Metric| Scale::of(metric).onto(metrics.exact(metric));
        Self { scaled: std::array::from_fn(|index| scaled(Metric::ALL[index])), rates: Rates::of(features) }
    }
}

/// A text that is measured when a baseline first holds it.
struct Member {
    id: Option<ChapterId>,
    features: Arc<Features>,
    sample: OnceLock<Sample>,
}

pub(super) struct Baseline {
    /// Pinned chapters and sample texts.
    chosen: Vec<Member>,
    /// The other chapters that the author wrote, in order.
    own: Vec<Member>,
}

impl Baseline {
    pub fn gather(book: &dyn Book, by_author: impl Fn(ChapterId) -> bool) -> Result<Self> {
        let (settings, lexicon) = (book.settings(), book.lexicon());
        let is_pinned = |id: &ChapterId| settings.pins.contains(id);
        let member = |id, features: Arc<Features>| {
            (features.tokens >= lexicon.sizes.sample).then(|| Member { id, features, sample: OnceLock::new() })
        };
        let accepted = book.written().iter().filter(|one| one.folder == Folder::Chapters);
        let (mut chosen, own): (Vec<_>, Vec<_>) = accepted
            .filter(|one| is_pinned(&one.id) || by_author(one.id))
            .filter_map(|one| member(Some(one.id), one.features.clone().ok()?))
            .partition(|sample| sample.id.as_ref().is_some_and(is_pinned));
        let mut paths = book.files(SAMPLES)?;
        paths.retain(|path| path.is_text());
        for path in &paths {
            let text = book.read(path)?.unwrap_or_default();
            let passages = passages(&text, settings, WINDOW.div_ceil(paths.len()));
            let sample = |passage: &&str| member(None, Arc::new(book.analyse(passage)));
            chosen.extend(passages.par_iter().filter_map(sample).collect::<Vec<_>>());
        }
        Ok(Self { chosen, own })
    }

    /// What the author chose, if that is enough. Otherwise also their chapters just before `id`,
    /// and those after it when there are too few.
    pub fn around(&self, id: ChapterId, lexicon: &Lexicon) -> Vec<&Sample> {
        let is_other = |sample: &&Member| sample.id != Some(id);
        let step = self.chosen.len().div_ceil(2 * WINDOW).max(1);
        let mut samples: Vec<_> = self.chosen.iter().filter(is_other).step_by(step).collect();
        if samples.len() < FEWEST {
            let start = self.own.partition_point(|sample| sample.id < Some(id)).saturating_sub(WINDOW);
            samples.extend(self.own[start..].iter().filter(is_other).take(WINDOW));
        }
        samples.into_iter().map(|one| one.sample.get_or_init(|| Sample::new(&one.features, lexicon))).collect()
    }
}
