//! A chapter's figures, from its features alone.

use super::Smell;
use crate::prose::{Cue, Features, Sign, Stroke};
use crate::story::Metric;

pub(super) fn ratio(part: u32, whole: u32) -> f64 {
    if whole == 0 { 0.0 } else { f64::from(part) / f64::from(whole) }
}

/// The standard deviation of sentence lengths, over their mean.
pub(super) fn sentence_variation(features: &Features) -> f64 {
    variation(features.sentences.into(), features.tokens.into(), features.texture.sentence_squares as f64)
}

pub(super) fn paragraph_variation(features: &Features) -> f64 {
    let squares = features.paragraphs.iter().map(|paragraph| f64::from(paragraph.length).powi(2)).sum();
    variation(features.paragraphs.len() as f64, features.length.into(), squares)
}

fn variation(count: f64, sum: f64, squares: f64) -> f64 {
    if sum == 0.0 { 0.0 } else { (count * squares / (sum * sum) - 1.0).max(0.0).sqrt() }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Metrics([f64; Metric::ALL.len()]);

impl Metrics {
    /// The voice distance needs a baseline, and is zero until it is set.
    pub fn of(features: &Features, smell: &Smell) -> Self {
        let (texture, paragraphs) = (&features.texture, features.paragraphs.len() as u32);
        let density = |count| 1000.0 * ratio(count, features.length);
        let strokes = |all: &[Stroke]| all.iter().map(|&stroke| texture.strokes(stroke)).sum::<u32>();
        Self(std::array::from_fn(|index| match Metric::ALL[index] {
            Metric::Length => features.length.into(),
            Metric::Sentence => ratio(features.length, features.sentences),
            Metric::Paragraph => ratio(features.length, paragraphs),
            Metric::Dialogue => ratio(features.dialogue_paragraphs, paragraphs),
            Metric::Interior => density(features.hits(Cue::Interior)),
            Metric::Action => density(features.hits(Cue::Action)),
            Metric::Environment => density(features.hits(Cue::Environment)),
            Metric::Exposition => density(features.hits(Cue::Exposition)),
            Metric::Suspense => density(features.hits(Cue::Suspense)),
            Metric::Smell => smell.score,
            Metric::Voice => 0.0,
            Metric::Syntax => ratio(
                features.sentences + strokes(&[Stroke::Comma, Stroke::Semicolon, Stroke::Colon]),
                features.sentences,
            ),
            Metric::Modifiers => density(texture.count(Sign::Modifier)),
            Metric::Abstraction => density(texture.count(Sign::Abstraction)),
            Metric::Hedging => density(texture.count(Sign::Hedge)),
            Metric::Silence => density(strokes(&[Stroke::Dash, Stroke::Ellipsis])),
        }))
    }

    pub(super) fn set_voice(&mut self, distance: f64) {
        self.0[Metric::Voice as usize] = distance;
    }

    pub(super) fn exact(&self, metric: Metric) -> f64 {
        self.0[metric as usize]
    }

    /// Rounded as it is shown, so that what is judged is what the author sees.
    pub fn get(&self, metric: Metric) -> f64 {
        metric.round(self.exact(metric))
    }
}

/// The moods with more than one cue, the strongest first, each with its cues per 1,000.
pub fn moods(features: &Features) -> Vec<(Sign, f64)> {
    let present = Sign::MOODS.iter().map(|&mood| (mood, features.texture.count(mood))).filter(|(_, count)| *count > 1);
    let mut moods: Vec<_> = present.collect();
    moods.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    moods.into_iter().map(|(mood, count)| (mood, (10_000.0 * ratio(count, features.length)).round() / 10.0)).collect()
}
