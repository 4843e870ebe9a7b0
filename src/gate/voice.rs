//! How far a chapter's small words and punctuation are from the author's: Burrows' Delta, on the
//! roots of rates, so that the part of a difference that is chance is known from the text's size.

use super::baseline::Sample;
use crate::prose::{Features, Lexicon, Stroke};

/// No one word can count for more than this many standard deviations.
const CAP: f32 = 4.0;
/// A word this far out is worth naming.
const TELLING: f32 = 2.0;
const MOST_NAMED: usize = 5;
/// Sums are kept in this many lanes, which the compiler turns into vector instructions.
const LANES: usize = 8;

pub(super) struct Rates {
    /// Padded with zeros to whole lanes.
    roots: Vec<f32>,
    count: usize,
    /// The variance that chance gives each of them.
    noise: f32,
}

impl Rates {
    pub fn of(features: &Features) -> Self {
        let (texture, tokens) = (&features.texture, features.tokens.max(1) as f32);
        let strokes = Stroke::ALL.iter().map(|&stroke| texture.strokes(stroke));
        let counts = texture.usage.iter().copied().chain(strokes).chain([features.sentences]);
        let mut roots: Vec<f32> = counts.map(|count| (count as f32 / tokens).sqrt()).collect();
        let count = roots.len();
        roots.resize(count.next_multiple_of(LANES), 0.0);
        Self { roots, count, noise: 0.25 / tokens }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct VoiceGap {
    pub distance: f64,
    /// The mean and the spread of the baseline's own distances.
    usual: (f64, f64),
    /// Places in the list of rates, the furthest out first.
    over: Vec<usize>,
    under: Vec<usize>,
}

impl VoiceGap {
    pub(super) fn of(baseline: &[&Sample], features: &Features) -> Self {
        let (own, count) = (Rates::of(features), baseline.len() as f32);
        let all = || baseline.iter().map(|sample| &sample.rates);
        let (mut mean, mut variance) = (vec![0.0; own.roots.len()], vec![0.0; own.roots.len()]);
        for rates in all() {
            for ((sum, squares), root) in mean.iter_mut().zip(&mut variance).zip(&rates.roots) {
                (*sum, *squares) = (*sum + root, *squares + root * root);
            }
        }
        let noise = all().map(|rates| rates.noise).sum::<f32>() / count;
        for (mean, variance) in mean.iter_mut().zip(&mut variance) {
            *mean /= count;
            *variance = ((*variance - count * *mean * *mean) / (count - 1.0) - noise).max(0.0);
        }
        // A sample is nearer to a mean that it is part of, and a new text is further.
        let (inside, outside) = (1.0 - 1.0 / count, 1.0 + 1.0 / count);
        let distance = |rates: &Rates, allowance: f32| {
            let mut sums = [0.0_f32; LANES];
            let norms = mean.as_chunks::<LANES>().0.iter().zip(variance.as_chunks::<LANES>().0);
            for (roots, (mean, variance)) in rates.roots.as_chunks::<LANES>().0.iter().zip(norms) {
                for lane in 0..LANES {
                    let squared = (roots[lane] - mean[lane]).powi(2) / ((variance[lane] + rates.noise) * allowance);
                    sums[lane] += if squared < CAP * CAP { squared } else { CAP * CAP };
                }
            }
            f64::from(sums.iter().sum::<f32>() / rates.count as f32).sqrt()
        };
        let usual: Vec<f64> = all().map(|rates| distance(rates, inside)).collect();
        let count = f64::from(count);
        let middle = usual.iter().sum::<f64>() / count;
        let spread = (usual.iter().map(|one| (one - middle).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        let offset = |place: usize| (own.roots[place] - mean[place]) / ((variance[place] + own.noise) * outside).sqrt();
        let mut far: Vec<(f32, usize)> = (0..own.count).map(|place| (offset(place), place)).collect();
        far.retain(|(offset, _)| offset.abs() > TELLING);
        far.sort_by(|one, other| other.0.abs().total_cmp(&one.0.abs()));
        let side = |above: bool| {
            let places = far.iter().filter(|(offset, _)| (*offset > 0.0) == above).map(|(_, place)| *place);
            places.take(MOST_NAMED).collect()
        };
        Self {
            distance: distance(&own, outside),
            // A few samples understate both.
            usual: (middle.max(0.7) * (1.0 + 1.0 / count), spread.max(0.06) * (1.0 + 2.0 / count)),
            over: side(true),
            under: side(false),
        }
    }

    /// How many standard deviations further out it is than the baseline's own texts.
    pub fn deviations(&self) -> f64 {
        (self.distance - self.usual.0) / self.usual.1
    }

    pub(super) fn limit(&self, deviations: f64) -> f64 {
        self.usual.0 + deviations * self.usual.1
    }

    /// The words and marks that are most over-used, and most under-used.
    pub fn explained(&self, lexicon: &'static Lexicon) -> [Vec<&'static str>; 2] {
        let name = |&place: &usize| match place.checked_sub(lexicon.usage.len()) {
            None => &lexicon.usage[place],
            Some(stroke) => Stroke::ALL.get(stroke).map_or(lexicon.language.pick(".", "。"), |stroke| stroke.id()),
        };
        [&self.over, &self.under].map(|places| places.iter().map(name).collect())
    }
}
