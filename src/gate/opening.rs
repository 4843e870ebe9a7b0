//! How well one of a book's first three chapters takes hold of a reader, by rules of thumb.

use crate::prose::{Cue, Features, Hook, Language, Paragraph, Sign};

crate::named_enum! {
    pub enum Aspect {
        Hook = "hook",
        /// The first paragraph.
        Start = "start",
        Conflict = "conflict",
        /// Freedom from early explanation.
        Momentum = "momentum",
    }
}

crate::named_enum! {
    pub enum Grade {
        Good = "good",
        Fair = "fair",
        Weak = "weak",
    }
}

/// Each aspect, from 0 to 100.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Opening([u32; Aspect::ALL.len()]);

impl Opening {
    pub const CHAPTERS: usize = 3;
    const ENOUGH: u32 = 50;

    pub fn of(features: &Features, language: Language) -> Self {
        let size = |characters: u32| language.pick(characters * 3 / 5, characters);
        let early = features.opening(size(800));
        let count = |test: fn(&Paragraph) -> bool| early.iter().filter(|one| test(one)).count() as u32;
        let hook = match features.texture.hook {
            Some((Hook::Unfinished | Hook::Menace, _)) => 70,
            Some(_) => 85,
            None => 20,
        };
        let start = early.first().map_or(0, |first| {
            let is_live = first.has_dialogue || first.cues.has(Cue::Action) || first.signs.has(Sign::Conflict);
            match (is_live, first.length) {
                (true, length) if length <= size(120) => 90,
                (_, length) if length > size(260) => 30,
                (false, _) if first.signs.has(Sign::Scenic) => 45,
                _ => 60,
            }
        });
        let talk = if count(|one| one.has_dialogue) >= 2 { 40 } else { 20 };
        let conflict = talk + 18 * count(|one| one.signs.has(Sign::Conflict)).min(3);
        let lectures =
            early.iter().filter(|one| one.cues.has(Cue::Exposition) && !one.has_dialogue && !one.cues.has(Cue::Action));
        let lectured = f64::from(lectures.map(|one| one.length).sum::<u32>());
        let share = lectured / f64::from(early.iter().map(|one| one.length).sum::<u32>().max(1));
        Self([hook, start, conflict, (95.0 - 90.0 * share) as u32])
    }

    pub fn score(&self, aspect: Aspect) -> u32 {
        self.0[aspect as usize]
    }

    pub fn is_weak(&self, aspect: Aspect) -> bool {
        self.score(aspect) < Self::ENOUGH
    }

    /// Nothing without a chapter to judge.
    pub fn grade(chapters: &[Self]) -> Option<Grade> {
        let mean =
            |aspect| chapters.iter().map(|one| one.score(aspect)).sum::<u32>().checked_div(chapters.len() as u32);
        let lectures = chapters.iter().any(|one| one.is_weak(Aspect::Momentum));
        Some(match (mean(Aspect::Hook)?, mean(Aspect::Conflict)?) {
            (70.., 60..) if !lectures => Grade::Good,
            (55.., 45..) => Grade::Fair,
            _ => Grade::Weak,
        })
    }
}
