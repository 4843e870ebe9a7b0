//! The classes that a lexicon sorts its phrases into.

use serde::{Deserialize, Serialize};

crate::named_enum! {
    /// A class of phrases. The first five are the style densities.
    pub enum Cue {
        Interior = "interior",
        Action = "action",
        Environment = "environment",
        Exposition = "exposition",
        Suspense = "suspense",
        /// Holds a shorter cue without meaning it.
        Neutral = "neutral",
        /// A note to fill something in, when it is shaped like a marker.
        Placeholder = "placeholder",
        /// A placeholder whenever it opens a bracket.
        Instruction = "instruction",
        /// A marker when it is in capitals.
        Marker = "marker",
        /// How an assistant addresses its user.
        Address = "address",
        /// The writing task, spoken of as a task.
        Task = "task",
        /// Opens a count of the chapter's own words.
        Tally = "tally",
        /// What only an assistant says.
        Assistant = "assistant",
    }
}

crate::named_enum! {
    /// What a word does near a name. These are looked up only where a name stands.
    pub enum Word {
        Speech = "speech",
        /// A verb of speech that may stand before its subject: "said Oren".
        Inverted = "inverted",
        /// Something that a body does.
        Deed = "deed",
        /// May stand before a subject, or between it and its verb.
        Filler = "filler",
        /// Opens a phrase that stands between a subject and its verb.
        Preposition = "preposition",
        /// After a name, shows that the person is not doing anything here and now.
        Inert = "inert",
        /// Before a name, makes it a relative's.
        Kin = "kin",
        /// Puts its own sentence in the past.
        Past = "past",
        /// Opens a memory, a dream or a document, which may run on for sentences.
        Recall = "recall",
        /// Tells of a death.
        Death = "death",
        /// Turns a sentence round.
        Negation = "negation",
        /// Too common to search for.
        Common = "common",
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Words(u16);

impl Words {
    pub fn has(self, word: Word) -> bool {
        self.0 & (1 << word as u16) != 0
    }

    pub(super) fn insert(&mut self, word: Word) {
        self.0 |= 1 << word as u16;
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cues(u16);

impl Cues {
    pub fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u16) != 0
    }

    pub(super) fn insert(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u16;
    }

    /// The hard gates' cues stay.
    pub(super) fn mute_style(&mut self) {
        self.0 &= !((1 << Cue::Neutral as u16) - 1);
    }

    pub(super) fn add(&mut self, more: Self) {
        self.0 |= more.0;
    }
}
