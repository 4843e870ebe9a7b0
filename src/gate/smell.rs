//! How much a chapter reads like a model's first draft. It says nothing about who wrote it.

use super::metrics::{paragraph_variation, ratio, sentence_variation};
use crate::prose::{Dimension, Features, Lexicon, Ramp, Sign, Span, Stroke};
use crate::story::Band;

const COUNT: usize = Dimension::ALL.len();
/// One stock word makes no density.
const FEWEST_HITS: u32 = 2;
/// Lengths that vary less than this are evenly cut.
const EVEN: f64 = 0.45;

crate::named_enum! {
    pub enum Strength {
        /// The text is too short to say.
        Unjudged = "unjudged",
        Clean = "clean",
        Slight = "slight",
        Obvious = "obvious",
        Severe = "severe",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Smell {
    /// From 0 to 100.
    pub score: f64,
    pub strength: Strength,
    /// Each dimension's place on its ramp, which may be past either end.
    places: [f64; COUNT],
}

/// The signs that a dimension counts, with their weights.
fn signs(dimension: Dimension) -> &'static [(Sign, u32)] {
    match dimension {
        Dimension::Cliche => &[(Sign::Cliche, 1)],
        Dimension::Stock => &[(Sign::Stock, 1)],
        Dimension::Emotion => &[(Sign::Emotion, 1)],
        Dimension::Template => &[(Sign::Contrast, 3), (Sign::Tail, 1)],
        Dimension::Structure => &[],
        Dimension::Dilution => &[(Sign::Simile, 1)],
        Dimension::Formula => &[(Sign::Summing, 1), (Sign::Trailer, 2)],
        Dimension::Gesture => &[(Sign::Gesture, 1)],
    }
}

fn measure(dimension: Dimension, features: &Features, lexicon: &Lexicon) -> f64 {
    let texture = &features.texture;
    // A chapter of talk has little narration, in which a few hits would loom large.
    let size = texture.narration.max(features.tokens / 2).max(3 * lexicon.sizes.sample);
    let hits = signs(dimension).iter().map(|&(sign, weight)| weight * texture.count(sign)).sum::<u32>();
    let rate = if hits < FEWEST_HITS { 0.0 } else { 1000.0 * ratio(hits, size) };
    match dimension {
        Dimension::Template => rate + 300.0 * ratio(texture.strokes(Stroke::Dash), features.tokens.max(size)),
        Dimension::Structure => {
            let told = features.paragraphs.len() as u32 - features.dialogue_paragraphs;
            let choppy = ratio(texture.fragments, texture.told_sentences.max(20))
                + ratio(texture.one_liners.len() as u32, told.max(12)) / 2.0;
            let even = |variation: f64, count: usize| if count < 8 { 0.0 } else { (EVEN - variation).max(0.0) };
            choppy
                + even(sentence_variation(features), features.sentences as usize)
                + even(paragraph_variation(features), features.paragraphs.len())
        }
        _ => rate,
    }
}

impl Smell {
    /// Above this, findings point at what to change.
    pub const BAND: Band = Band { low: 0.0, high: 39.0 };

    pub fn of(features: &Features, lexicon: &Lexicon) -> Self {
        let mut smell = Self { score: 0.0, strength: Strength::Unjudged, places: [0.0; COUNT] };
        if features.tokens < lexicon.sizes.sample {
            return smell;
        }
        let (mut sum, mut weights) = (0.0, 0.0);
        for (&dimension, &Ramp(none, full, weight)) in &lexicon.smell {
            smell.places[dimension as usize] = (measure(dimension, features, lexicon) - none) / (full - none);
            (sum, weights) = (sum + weight * smell.of_dimension(dimension), weights + weight);
        }
        smell.score = (sum / weights).round();
        smell.strength = match smell.score {
            ..20.0 => Strength::Clean,
            ..40.0 => Strength::Slight,
            ..60.0 => Strength::Obvious,
            _ => Strength::Severe,
        };
        smell
    }

    /// From 0 to 100.
    pub fn of_dimension(&self, dimension: Dimension) -> f64 {
        (100.0 * self.places[dimension as usize].clamp(0.0, 1.0)).round() + 0.0
    }

    /// Like the score, but it goes on rising, so that an edit counts even where the score is full.
    pub(super) fn load(&self) -> f64 {
        100.0 * self.places.iter().map(|place| place.max(0.0)).sum::<f64>() / COUNT as f64
    }

    pub fn spans(dimension: Dimension, features: &Features) -> Vec<Span> {
        let signs: Vec<Sign> = signs(dimension).iter().map(|(sign, _)| *sign).collect();
        match dimension {
            Dimension::Structure => features.texture.one_liners.clone(),
            _ => features.texture.told(&signs).map(|tell| tell.span).collect(),
        }
    }
}
