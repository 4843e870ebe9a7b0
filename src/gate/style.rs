//! A chapter's metrics and voice, judged against the author's own variation.

use super::baseline::{FEWEST, Sample};
use super::{Metrics, Smell, VoiceGap};
use crate::prose::{Cue, Features, Paragraph};
use crate::story::{Band, Metric, Role};

/// A band reaches this many standard deviations to each side of the mean.
const REACH: f64 = 3.0;
/// One metric this far out, or this many out at all, fails the chapter.
const FAR: f64 = 5.0;
const MANY: usize = 3;
/// An author's voice moves with the story, so by itself it warns late and fails later. Two lesser
/// signs fail together: a somewhat other voice, and more AI smell than the author has. These are
/// all in standard deviations.
const UNUSUAL_VOICE: f64 = 4.0;
const OTHER_VOICE: f64 = 8.0;
const SOME_VOICE: f64 = 1.5;
const SOME_SMELL: f64 = 1.0;
const TOGETHER: f64 = 6.0;

const COUNT: usize = Metric::ALL.len();

/// A scale on which a metric's spread does not depend on its size.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    Log,
    Share,
    Root,
}

impl Scale {
    pub fn of(metric: Metric) -> Self {
        match metric {
            Metric::Length | Metric::Sentence | Metric::Paragraph | Metric::Syntax => Self::Log,
            Metric::Dialogue => Self::Share,
            _ => Self::Root,
        }
    }

    pub fn onto(self, value: f64) -> f64 {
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
        Metric::Syntax => (0.7 * of(features.sentences.into())).max(0.08),
        Metric::Smell => 0.7,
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

/// Whether the paragraphs with this cue happen in a scene, among speech, movement or a place.
fn is_scene_bound(features: &Features, cue: Cue) -> bool {
    let is_staged = |one: &Paragraph| one.cues.has(Cue::Action) || one.cues.has(Cue::Environment);
    let is_bound = |one: &Paragraph| is_staged(one) || one.has_dialogue || one.cues.has(Cue::Interior);
    let length = |test: &dyn Fn(&Paragraph) -> bool| -> f64 {
        features.paragraphs.iter().filter(|one| test(one)).map(|one| f64::from(one.length)).sum()
    };
    length(&is_staged) >= 0.45 * f64::from(features.length)
        && length(&|one| one.cues.has(cue) && is_bound(one)) >= 0.8 * length(&|one| one.cues.has(cue))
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
    /// How far the chapter is above the author's mean, in standard deviations.
    offset: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Style {
    pub status: StyleStatus,
    /// How many chapters or passages the baseline holds.
    pub baseline: usize,
    pub voice: Option<VoiceGap>,
    pub fails_on_metrics: bool,
    /// How far past failing the voice is, where 1 is badly.
    pub voice_excess: f64,
    norms: [Option<Norm>; COUNT],
}

impl Style {
    pub(super) const UNJUDGED: Self = Self {
        status: StyleStatus::NoBaseline,
        baseline: 0,
        voice: None,
        fails_on_metrics: false,
        voice_excess: 0.0,
        norms: [None; COUNT],
    };

    pub(super) fn judge(baseline: &[&Sample], features: &Features, metrics: &Metrics, role: Role) -> Self {
        let mut style = Self { baseline: baseline.len(), ..Self::UNJUDGED };
        if baseline.len() < FEWEST {
            return style;
        }
        let count = baseline.len() as f64;
        for &metric in Metric::ALL.iter().filter(|metric| !matches!(metric, Metric::Length | Metric::Voice)) {
            let values = || baseline.iter().map(|sample| sample.scaled[metric as usize]);
            let mean = values().sum::<f64>() / count;
            let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
            let scale = Scale::of(metric);
            // A few chapters understate how much an author varies.
            let spread = variance.sqrt().max(noise(metric, features, scale.back(mean)))
                * (1.0 + 2.0 / count).sqrt()
                * allowance(role, metric);
            let edge = |side: f64| metric.round(scale.back(mean + side * REACH * spread));
            let offset = (scale.onto(metrics.get(metric)) - mean) / spread;
            style.norms[metric as usize] = Some(Norm { band: Band { low: edge(-1.0), high: edge(1.0) }, offset });
        }
        let voice = VoiceGap::of(baseline, features);
        style.fails_on_metrics = style.is_far_out(features, metrics, role);
        let (other, smell) = (voice.deviations(), style.offset(Metric::Smell));
        let together = if other > SOME_VOICE && smell > SOME_SMELL { other + 1.5 * smell - TOGETHER } else { 0.0 };
        style.voice_excess = together.max(other - OTHER_VOICE).max(0.0) / TOGETHER;
        let high = Metric::Voice.round(voice.limit(if style.fails_on_voice() { SOME_VOICE } else { UNUSUAL_VOICE }));
        style.norms[Metric::Voice as usize] =
            Some(Norm { band: Band { low: 0.0, high }, offset: voice.deviations().max(0.0) });
        let is_unusual = style.outside(metrics).next().is_some() || Metric::Voice.round(voice.distance) > high;
        style.status = match (style.fails_on_metrics || style.fails_on_voice(), is_unusual) {
            (true, _) => StyleStatus::Fail,
            (false, true) => StyleStatus::Warn,
            (false, false) => StyleStatus::Pass,
        };
        Self { voice: Some(voice), ..style }
    }

    /// A bridge is there to explain: within its scenes that only warns, and as a lecture it fails.
    fn is_far_out(&self, features: &Features, metrics: &Metrics, role: Role) -> bool {
        let mut outside = 0;
        for (metric, _) in self.outside(metrics) {
            let excess = match metric {
                Metric::Exposition => Some(Cue::Exposition),
                Metric::Suspense => Some(Cue::Suspense),
                _ => None,
            };
            match excess.filter(|_| role == Role::Bridge && self.offset(metric) > 0.0) {
                Some(cue) if is_scene_bound(features, cue) => {}
                Some(Cue::Exposition) => return true,
                _ if self.distance(metric) > FAR => return true,
                _ => outside += 1,
            }
        }
        outside >= MANY
    }

    pub fn fails_on_voice(&self) -> bool {
        self.voice_excess > 0.0
    }

    pub fn band(&self, metric: Metric) -> Option<Band> {
        match metric {
            Metric::Smell => Some(Smell::BAND),
            _ => self.norms[metric as usize].map(|norm| norm.band),
        }
    }

    fn offset(&self, metric: Metric) -> f64 {
        self.norms[metric as usize].map_or(0.0, |norm| norm.offset)
    }

    /// In standard deviations. Zero without a baseline.
    pub fn distance(&self, metric: Metric) -> f64 {
        self.offset(metric).abs()
    }

    /// Those of the eight metrics that are outside their bands.
    pub fn outside(&self, metrics: &Metrics) -> impl Iterator<Item = (Metric, Band)> {
        let banded = Metric::STYLE.iter().filter_map(|&metric| Some((metric, self.band(metric)?)));
        banded.filter(|&(metric, band)| band.excess(metrics.get(metric)) > 0.0)
    }
}
