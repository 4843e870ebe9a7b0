//! The eight style metrics, judged against the author's own variation.

use crate::prose::{Cue, Features};
use crate::story::{Band, ChapterId, Metric, Role};

/// How many of the author's chapters make a baseline, at most and at least.
const WINDOW: usize = 40;
const FEWEST: usize = 4;
/// A band reaches this many standard deviations to each side of the mean.
const REACH: f64 = 3.0;
/// One metric this far out, or this many out at all, fails the chapter.
const FAR: f64 = 5.0;
const MANY: usize = 3;

const COUNT: usize = Metric::ALL.len();

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Metrics([f64; COUNT]);

impl Metrics {
    pub fn of(features: &Features) -> Self {
        let ratio = |part: u32, whole: u32| if whole == 0 { 0.0 } else { f64::from(part) / f64::from(whole) };
        let density = |cue| 1000.0 * ratio(features.hits(cue), features.length);
        let paragraphs = features.paragraphs.len() as u32;
        Self(std::array::from_fn(|index| match Metric::ALL[index] {
            Metric::Length => features.length.into(),
            Metric::Sentence => ratio(features.length, features.sentences),
            Metric::Paragraph => ratio(features.length, paragraphs),
            Metric::Dialogue => ratio(features.dialogue_paragraphs, paragraphs),
            Metric::Interior => density(Cue::Interior),
            Metric::Action => density(Cue::Action),
            Metric::Environment => density(Cue::Environment),
            Metric::Exposition => density(Cue::Exposition),
            Metric::Suspense => density(Cue::Suspense),
        }))
    }

    /// Rounded as it is shown, so that what is judged is what the author sees.
    pub fn get(&self, metric: Metric) -> f64 {
        metric.round(self.0[metric as usize])
    }
}

/// A scale on which a metric's spread does not depend on its size.
#[derive(Clone, Copy)]
enum Scale {
    Log,
    Share,
    Root,
}

impl Scale {
    fn of(metric: Metric) -> Self {
        match metric {
            Metric::Length | Metric::Sentence | Metric::Paragraph => Self::Log,
            Metric::Dialogue => Self::Share,
            _ => Self::Root,
        }
    }

    fn onto(self, value: f64) -> f64 {
        match self {
            Self::Log => value.max(1.0).ln(),
            Self::Share => value.sqrt().asin(),
            Self::Root => value.sqrt(),
        }
    }

    fn back(self, value: f64) -> f64 {
        match self {
            Self::Log => value.exp(),
            Self::Share => value.clamp(0.0, std::f64::consts::FRAC_PI_2).sin().powi(2),
            Self::Root => value.max(0.0).powi(2),
        }
    }
}

/// The spread that chance alone gives a text of this size by an author whose mean is `usual`.
/// No band is narrower.
fn noise(metric: Metric, features: &Features, usual: f64) -> f64 {
    let of = |count: f64| 1.0 / count.max(1.0).sqrt();
    let length = f64::from(features.length);
    match metric {
        Metric::Length | Metric::Sentence => (0.7 * of(length / usual)).max(0.08),
        Metric::Paragraph => (0.8 * of(length / usual)).max(0.12),
        Metric::Dialogue => (0.5 * of(features.paragraphs.len() as f64)).max(0.08),
        _ => (0.5 * 1000_f64.sqrt() * of(length)).max(0.3),
    }
}

/// A card's role only ever widens bands.
fn allowance(role: Role, metric: Metric) -> f64 {
    match (role, metric) {
        (Role::Opening, Metric::Exposition | Metric::Environment | Metric::Dialogue)
        | (Role::Bridge, Metric::Exposition | Metric::Paragraph | Metric::Action | Metric::Dialogue)
        | (Role::ArcTail, Metric::Suspense | Metric::Interior | Metric::Paragraph | Metric::Dialogue) => 1.35,
        _ => 1.0,
    }
}

/// One of the author's chapters, ready to be part of a baseline.
pub(super) struct Sample {
    id: ChapterId,
    scaled: [f64; COUNT],
}

impl Sample {
    pub fn new(id: ChapterId, features: &Features) -> Self {
        let Metrics(values) = Metrics::of(features);
        Self { id, scaled: std::array::from_fn(|index| Scale::of(Metric::ALL[index]).onto(values[index])) }
    }
}

crate::named_enum! {
    pub enum StyleStatus {
        Pass = "pass",
        Warn = "warn",
        Fail = "fail",
        NoBaseline = "no_baseline",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Norm {
    band: Band,
    /// The chapter's distance from the author's mean, in standard deviations.
    distance: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Style {
    pub status: StyleStatus,
    /// How many chapters the baseline holds.
    pub baseline: usize,
    norms: [Option<Norm>; COUNT],
}

impl Style {
    pub(super) const UNJUDGED: Self = Self { status: StyleStatus::NoBaseline, baseline: 0, norms: [None; COUNT] };

    /// Judges against the samples just before `id`, and those after it when there are too few.
    pub(super) fn judge(samples: &[Sample], id: ChapterId, features: &Features, role: Role) -> Self {
        let start = samples.partition_point(|sample| sample.id < id).saturating_sub(WINDOW);
        let baseline: Vec<_> = samples[start..].iter().filter(|sample| sample.id != id).take(WINDOW).collect();
        if baseline.len() < FEWEST {
            return Self { baseline: baseline.len(), ..Self::UNJUDGED };
        }
        let (count, metrics) = (baseline.len() as f64, Metrics::of(features));
        let mut style = Self { status: StyleStatus::Pass, baseline: baseline.len(), ..Self::UNJUDGED };
        for &metric in Metric::STYLE {
            let values = || baseline.iter().map(|sample| sample.scaled[metric as usize]);
            let mean = values().sum::<f64>() / count;
            let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
            let scale = Scale::of(metric);
            // A few chapters understate how much an author varies.
            let spread = variance.sqrt().max(noise(metric, features, scale.back(mean)))
                * (1.0 + 2.0 / count).sqrt()
                * allowance(role, metric);
            let edge = |side: f64| metric.round(scale.back(mean + side * REACH * spread));
            let distance = (scale.onto(metrics.get(metric)) - mean).abs() / spread;
            style.norms[metric as usize] = Some(Norm { band: Band { low: edge(-1.0), high: edge(1.0) }, distance });
        }
        let outside = style.outside(&metrics).count();
        if outside >= MANY || style.outside(&metrics).any(|(metric, _)| style.distance(metric) > FAR) {
            style.status = StyleStatus::Fail;
        } else if outside > 0 {
            style.status = StyleStatus::Warn;
        }
        style
    }

    pub fn band(&self, metric: Metric) -> Option<Band> {
        self.norms[metric as usize].map(|norm| norm.band)
    }

    /// In standard deviations. Zero without a baseline.
    pub fn distance(&self, metric: Metric) -> f64 {
        self.norms[metric as usize].map_or(0.0, |norm| norm.distance)
    }

    pub fn outside(&self, metrics: &Metrics) -> impl Iterator<Item = (Metric, Band)> {
        let banded = Metric::STYLE.iter().filter_map(|&metric| Some((metric, self.band(metric)?)));
        banded.filter(|&(metric, band)| band.excess(metrics.get(metric)) > 0.0)
    }
}
