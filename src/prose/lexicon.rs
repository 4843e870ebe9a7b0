//! Everything that differs between languages, loaded from `assets/lexicons`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Language, Phrases, Token};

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
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cues(u16);

impl Cues {
    pub fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u16) != 0
    }

    pub(super) fn add(&mut self, more: Self) {
        self.0 |= more.0;
    }
}

/// Thresholds in tokens, which are words in English and characters in Chinese.
#[derive(Debug, Deserialize)]
pub struct Sizes {
    /// Tokens in one fingerprint.
    pub shingle: usize,
    /// The shortest sentence whose repetition is noticed.
    pub sentence: usize,
    /// Repeated narration of this size is a copy, not a refrain.
    pub passage: u32,
    /// The shortest text whose style can be measured.
    pub sample: u32,
}

#[derive(Deserialize)]
struct LexiconFile {
    sizes: Sizes,
    #[serde(default)]
    simplified: String,
    #[serde(default)]
    traditional: String,
    cues: BTreeMap<Cue, String>,
    words: BTreeMap<Word, String>,
}

#[derive(Debug)]
pub struct Lexicon {
    pub language: Language,
    pub sizes: Sizes,
    pub cues: Phrases<Cues>,
    pub words: Phrases<Words>,
}

impl Lexicon {
    pub fn of(language: Language) -> &'static Self {
        static ENGLISH: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::parse(Language::English, include_str!("../../assets/lexicons/en.toml")));
        static CHINESE: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::parse(Language::Chinese, include_str!("../../assets/lexicons/zh.toml")));
        match language {
            Language::English => &ENGLISH,
            Language::Chinese => &CHINESE,
        }
    }

    fn parse(language: Language, source: &str) -> Self {
        let file: LexiconFile = toml::from_str(source).expect("the bundled lexicons are valid");
        let traditional: BTreeMap<char, char> = file.simplified.chars().zip(file.traditional.chars()).collect();
        let forms = |list: &str| -> Vec<String> {
            let variant = |phrase: &str| phrase.chars().map(|c| *traditional.get(&c).unwrap_or(&c)).collect();
            list.split([',', '\n']).flat_map(inflections).flat_map(|phrase| [variant(&phrase), phrase]).collect()
        };
        let (mut cues, mut words) = (Phrases::<Cues>::default(), Phrases::<Words>::default());
        for (&cue, list) in &file.cues {
            forms(list).iter().for_each(|form| cues.update(form, |cues| cues.add(Cues(1 << cue as u16))));
        }
        for (&word, list) in &file.words {
            forms(list).iter().for_each(|form| words.update(form, |words| words.0 |= 1 << word as u16));
        }
        Self { language, sizes: file.sizes, cues, words }
    }

    /// Whether any of `tokens` is a word of this class.
    pub fn finds(&self, word: Word, tokens: &[Token]) -> bool {
        self.words.find(tokens).any(|(_, words)| words.has(word))
    }
}

/// `walk+` stands for walk, walks, walked and walking.
fn inflections(entry: &str) -> Vec<String> {
    let Some(verb) = entry.trim().strip_suffix('+') else { return vec![entry.trim().to_owned()] };
    let stem = verb.strip_suffix('e').unwrap_or(verb);
    let plural = if verb.ends_with(['h', 's', 'x']) { "es" } else { "s" };
    vec![verb.to_owned(), format!("{verb}{plural}"), format!("{stem}ed"), format!("{stem}ing")]
}
