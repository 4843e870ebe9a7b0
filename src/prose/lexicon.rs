//! Everything that differs between languages, loaded from `assets/lexicons`.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::classes::{Cue, Cues, Word, Words};
use super::usage::SmallWords;
use super::{Dimension, Language, PhraseId, Phrases, Scan, Sign, Signs, TextHash, Token};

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

/// A measure at a score of 0 and of 100, and its weight.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Ramp(pub f64, pub f64, pub f64);

#[derive(Deserialize)]
struct LexiconFile {
    sizes: Sizes,
    #[serde(default)]
    simplified: String,
    #[serde(default)]
    traditional: String,
    usage: String,
    cues: BTreeMap<Cue, String>,
    words: BTreeMap<Word, String>,
    signs: BTreeMap<Sign, String>,
    #[serde(default)]
    endings: BTreeMap<Sign, String>,
    smell: BTreeMap<Dimension, Ramp>,
}

/// What a book adds to the lexicon, and the phrases that it takes out of every check of style.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Amendments {
    added: BTreeMap<String, Vec<String>>,
    muted: Vec<String>,
    pub hash: TextHash,
}

impl Amendments {
    /// `lists` are named for a class, or `mute`. Fails with a name that is neither.
    pub fn new(mut lists: BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        lists.retain(|_, list| !list.is_empty());
        if lists.is_empty() {
            return Ok(Self::default());
        }
        let hash = TextHash::of(&format!("{lists:?}"));
        let (mut added, mut muted) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (name, list) in lists {
            match Self::classes().find(|class| class.eq_ignore_ascii_case(&name)) {
                Some(class) => added.entry(class.to_owned()).or_default().extend(list),
                None if name.eq_ignore_ascii_case("mute") => muted.extend(list),
                None => return Err(name),
            }
        }
        Ok(Self { added, muted, hash })
    }

    /// The lists that a book may extend.
    pub fn classes() -> impl Iterator<Item = &'static str> {
        let cues = Cue::ALL.iter().take_while(|&&cue| cue != Cue::Neutral).map(|cue| cue.id());
        let signs = Sign::ALL.iter().take_while(|&&sign| sign != Sign::Neutral).map(|sign| sign.id());
        cues.chain(signs)
    }
}

#[derive(Debug)]
pub struct Lexicon {
    pub language: Language,
    pub sizes: Sizes,
    pub cues: Phrases<Cues>,
    pub words: Phrases<Words>,
    pub signs: Phrases<(Signs, PhraseId)>,
    pub smell: BTreeMap<Dimension, Ramp>,
    /// The small words whose rates make a voice.
    pub usage: Vec<String>,
    /// Each one's place in that list, by its token's hash.
    pub(super) small_words: SmallWords,
    /// Suffixes, by their last letter.
    endings: [Vec<(String, Sign)>; 32],
}

impl Lexicon {
    /// Each lexicon is built once, and lives as long as the process.
    pub fn of(language: Language, amendments: &Amendments) -> &'static Self {
        static BUILT: RwLock<Vec<(Language, TextHash, &'static Lexicon)>> = RwLock::new(Vec::new());
        let among = |built: &[(Language, TextHash, &'static Self)]| {
            built.iter().find(|(own, hash, _)| *own == language && *hash == amendments.hash).map(|&(.., found)| found)
        };
        let known = among(&BUILT.read().unwrap_or_else(PoisonError::into_inner));
        known.unwrap_or_else(|| {
            let mut built = BUILT.write().unwrap_or_else(PoisonError::into_inner);
            among(&built).unwrap_or_else(|| {
                let lexicon: &Self = Box::leak(Box::new(Self::build(language, amendments)));
                built.push((language, amendments.hash, lexicon));
                lexicon
            })
        })
    }

    fn build(language: Language, amendments: &Amendments) -> Self {
        let source =
            language.pick(include_str!("../../assets/lexicons/en.toml"), include_str!("../../assets/lexicons/zh.toml"));
        let file: LexiconFile = toml::from_str(source).expect("the bundled lexicons are valid");
        let traditional: FxHashMap<char, char> = file.simplified.chars().zip(file.traditional.chars()).collect();
        let forms = |entry: &str| {
            let variant: String = entry.chars().map(|c| *traditional.get(&c).unwrap_or(&c)).collect();
            let mut forms = inflections(entry);
            forms.extend((variant != entry).then_some(variant));
            forms
        };
        let added = |class: &str| amendments.added.get(class).into_iter().flatten().map(String::as_str);
        let (mut cues, mut words) = (Phrases::<Cues>::default(), Phrases::<Words>::default());
        for (&cue, list) in &file.cues {
            for form in entries(list).chain(added(cue.id())).flat_map(forms) {
                cues.update(&form, |cues| cues.insert(cue));
            }
        }
        for (&word, list) in &file.words {
            entries(list).flat_map(forms).for_each(|form| words.update(&form, |words| words.insert(word)));
        }
        let (mut signs, mut id) = (Phrases::<(Signs, PhraseId)>::default(), PhraseId::default());
        for &sign in Sign::ALL {
            for entry in file.signs.get(&sign).into_iter().flat_map(|list| entries(list)).chain(added(sign.id())) {
                id = id.next();
                forms(entry).iter().for_each(|form| signs.update(form, |found| *found = (found.0.with(sign), id)));
            }
        }
        for form in amendments.muted.iter().flat_map(|entry| forms(entry)) {
            cues.update(&form, Cues::mute_style);
            signs.update(&form, |found| found.0 = Signs::default().with(Sign::Neutral));
        }
        let usage: Vec<String> = entries(&file.usage).map(str::to_owned).collect();
        let spellings =
            usage.iter().enumerate().flat_map(|(place, word)| forms(word).into_iter().map(move |form| (form, place)));
        let small_words =
            SmallWords::new(spellings.filter_map(|(form, place)| Some((Scan::of(&form).tokens.first()?.hash, place))));
        let mut endings: [Vec<_>; 32] = Default::default();
        for (&sign, list) in &file.endings {
            entries(list).for_each(|ending| endings[last_letter(ending)].push((ending.to_owned(), sign)));
        }
        Self { language, sizes: file.sizes, cues, words, signs, smell: file.smell, usage, small_words, endings }
    }

    /// Whether any of `tokens` is a word of this class.
    pub fn finds(&self, word: Word, tokens: &[Token]) -> bool {
        self.words.find(tokens).any(|(_, words)| words.has(word))
    }

    /// The classes that words' suffixes give them.
    pub(super) fn signs_by_ending(&self, tokens: &[Token], text: &str) -> impl Iterator<Item = Sign> {
        const STEM: usize = 3;
        // Few words are long enough for the shortest suffix.
        let long = tokens.iter().filter(|token| token.span.range().len() > STEM + 2);
        long.filter_map(|token| {
            let word = token.span.of(text);
            let mut endings = self.endings[last_letter(word)].iter();
            let (_, sign) = endings.find(|(ending, _)| word.len() > ending.len() + STEM && word.ends_with(ending))?;
            (!self.small_words.has(token)).then_some(*sign)
        })
    }
}

fn last_letter(word: &str) -> usize {
    word.bytes().last().map_or(0, |byte| usize::from(byte % 32))
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty())
}

/// `walk+` stands for walk, walks, walked and walking, `~` for a possessive and `@` for a subject.
fn inflections(entry: &str) -> Vec<String> {
    let Some(verb) = entry.strip_suffix('+') else {
        let (mark, pronouns): (_, &[_]) = match entry.chars().find(|c| "~@".contains(*c)) {
            Some('~') => ('~', &["his", "her", "their", "my", "its"]),
            Some(_) => ('@', &["he", "she", "they", "i"]),
            None => return vec![entry.to_owned()],
        };
        return pronouns.iter().map(|pronoun| entry.replace(mark, pronoun)).collect();
    };
    let stem = verb.trim_suffix('e');
    let plural = if verb.ends_with(['h', 's', 'x']) { "es" } else { "s" };
    vec![verb.to_owned(), format!("{verb}{plural}"), format!("{stem}ed"), format!("{stem}ing")]
}
