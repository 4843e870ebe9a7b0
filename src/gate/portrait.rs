//! A whole book in a few figures, to be set beside another.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Smell;
use super::metrics::paragraph_variation;
use crate::prose::{self, Cue, Features, Lexicon, Names};

const MOST_IMAGES: usize = 10;

crate::named_enum! {
    pub enum Trait {
        Chapters = "chapters",
        Length = "length",
        Dialogue = "dialogue",
        Paragraph = "paragraph",
        /// The spread of paragraph lengths, as a percentage of their mean.
        Rhythm = "rhythm",
        Sentence = "sentence",
        Hooks = "hooks",
        Smell = "ai_smell",
    }
}

#[derive(Debug, Clone)]
pub struct Portrait {
    figures: [u32; Trait::ALL.len()],
    /// Words of the setting, the commonest first.
    pub imagery: Vec<String>,
}

impl Portrait {
    pub fn of(chapters: &[String], lexicon: &Lexicon) -> Self {
        let names = Names::default();
        let mut all: Vec<Features> = chapters.par_iter().map(|text| prose::analyse(text, lexicon, &names)).collect();
        all.retain(|features| features.tokens > 0);
        let sum = |of: &dyn Fn(&Features) -> f64| all.iter().map(of).sum::<f64>();
        let (count, length) = (all.len() as f64, sum(&|one| one.length.into()));
        let paragraphs = sum(&|one| one.paragraphs.len() as f64);
        let figure = |index: usize| {
            let (part, whole) = match Trait::ALL[index] {
                Trait::Chapters => (count, 1.0),
                Trait::Length => (length, count),
                Trait::Dialogue => (100.0 * sum(&|one| one.dialogue_paragraphs.into()), paragraphs),
                Trait::Paragraph => (length, paragraphs),
                Trait::Rhythm => (100.0 * sum(&paragraph_variation), count),
                Trait::Sentence => (length, sum(&|one| one.sentences.into())),
                Trait::Hooks => (100.0 * sum(&|one| one.texture.hook.is_some().into()), count),
                Trait::Smell => (sum(&|one| Smell::of(one, lexicon).score), count),
            };
            (part / whole.max(1.0)).round() as u32
        };
        Self { figures: std::array::from_fn(figure), imagery: imagery(chapters, lexicon) }
    }

    pub fn get(&self, figure: Trait) -> u32 {
        self.figures[figure as usize]
    }
}

fn imagery(chapters: &[String], lexicon: &Lexicon) -> Vec<String> {
    let images = |text: &String| -> Vec<String> {
        let found = lexicon.cues.locate(text).into_iter().filter(|(.., cues)| cues.has(Cue::Environment));
        found.map(|(span, ..)| span.of(text).to_lowercase()).collect()
    };
    let mut counts = BTreeMap::<String, usize>::new();
    for image in chapters.par_iter().flat_map_iter(images).collect::<Vec<_>>() {
        *counts.entry(image).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.into_iter().take(MOST_IMAGES).map(|(image, _)| image).collect()
}
