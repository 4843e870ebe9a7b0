//! What a chapter is like as prose: its signs, its rhythm and its small words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::scan::is_latin;
use super::{Gap, Hook, Language, Lexicon, Paragraph, PhraseId, Scan, Sign, Signs, Span, Stroke, Token, Voice};
use super::{hook, is_ideograph, narrow};

/// A first-person novel has thousands, and a slip is shown by the first few.
const MOST_FIRST_PERSONS: u32 = 12;
const CLAUSE: usize = 10;

/// A sign whose place is kept, so that a finding can point at it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tell {
    #[serde(with = "by_number")]
    pub sign: Sign,
    pub phrase: PhraseId,
    pub span: Span,
}

/// A sign's name would be most of the cache.
mod by_number {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::Sign;

    pub fn serialize<S: Serializer>(sign: &Sign, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u8(*sign as u8)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Sign, D::Error> {
        Sign::ALL.get(usize::from(u8::deserialize(from)?)).copied().ok_or_else(|| D::Error::custom("no such sign"))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    /// Tokens outside quotes.
    pub narration: u32,
    /// In reading order. People may talk as they like, so those of style are in the narration only.
    pub tells: Vec<Tell>,
    /// How often each of the lexicon's small words is used.
    pub usage: Vec<u32>,
    /// The sum of each sentence's tokens, squared.
    pub sentence_squares: u64,
    /// The sentences of paragraphs with no dialogue, and how many of them are only a few words.
    pub told_sentences: u32,
    pub fragments: u32,
    /// Paragraphs with no dialogue that are one short sentence.
    pub one_liners: Vec<Span>,
    pub hook: Option<(Hook, Span)>,
    strokes: [u32; Stroke::ALL.len()],
    counts: Vec<u32>,
}

impl Texture {
    pub fn count(&self, sign: Sign) -> u32 {
        self.counts.get(sign as usize).copied().unwrap_or(0)
    }

    pub fn strokes(&self, stroke: Stroke) -> u32 {
        self.strokes[stroke as usize]
    }

    pub fn told(&self, signs: &[Sign]) -> impl Iterator<Item = &Tell> {
        self.tells.iter().filter(|tell| signs.contains(&tell.sign))
    }
}

pub(super) struct TextureReader<'a> {
    text: &'a str,
    lexicon: &'a Lexicon,
    texture: Texture,
    /// Tokens in the paragraphs before this one.
    read: usize,
    /// A "not this" that waits for its "but that", perhaps in the next paragraph, and where it ended.
    denial: Option<(Span, usize)>,
}

impl<'a> TextureReader<'a> {
    pub fn new(text: &'a str, lexicon: &'a Lexicon) -> Self {
        let (usage, counts) = (vec![0; lexicon.usage.len()], vec![0; Sign::ALL.len()]);
        Self { text, lexicon, texture: Texture { usage, counts, ..Texture::default() }, read: 0, denial: None }
    }

    /// Takes in a paragraph, and gives the signs that occur in it.
    pub fn read(&mut self, scan: &Scan) -> Signs {
        let (lexicon, mut all) = (self.lexicon, Signs::default());
        for (range, &(signs, phrase)) in lexicon.signs.find(&scan.tokens) {
            for sign in signs.iter() {
                self.see(scan, range.clone(), sign, phrase);
                all = all.with(sign);
            }
        }
        lexicon.small_words.count(&scan.tokens, &mut self.texture.usage);
        lexicon.signs_by_ending(&scan.tokens, self.text).for_each(|sign| self.texture.counts[sign as usize] += 1);
        if scan.has_other_script(lexicon.language) {
            self.foreign(scan);
        }
        self.rhythm(scan);
        self.read += scan.tokens.len();
        all
    }

    fn see(&mut self, scan: &Scan, range: Range<usize>, sign: Sign, phrase: PhraseId) {
        let first = &scan.tokens[range.start];
        let span = first.span.through(scan.tokens[range.end - 1].span);
        let is_told = || scan.voice_at(span.start) == Voice::Narration;
        match sign {
            Sign::Cliche | Sign::Stock | Sign::Emotion | Sign::Gesture | Sign::Summing | Sign::Trailer => {
                if is_told() {
                    self.tell(sign, phrase, span);
                }
            }
            Sign::Tail | Sign::Simile if (sign == Sign::Simile || first.gap == Gap::Pause) && is_told() => {
                // The words that open one say little without the rest of their clause.
                let rest = scan.tokens[range.end..].iter().take(CLAUSE).take_while(|token| token.gap == Gap::Joined);
                self.tell(sign, phrase, rest.last().map_or(span, |last| span.through(last.span)));
            }
            Sign::Denial if is_told() => self.denial = Some((span, self.read + range.end)),
            Sign::Turn if first.gap != Gap::Joined && is_told() => {
                let reach = self.lexicon.language.pick(8, 18);
                if let Some((denial, _)) = self.denial.take().filter(|(_, end)| self.read + range.start <= end + reach)
                {
                    self.tell(Sign::Contrast, PhraseId::default(), denial.through(span));
                }
            }
            Sign::FirstPerson if is_told() && self.texture.count(sign) < MOST_FIRST_PERSONS => {
                self.tell(sign, phrase, span)
            }
            Sign::FirstPerson | Sign::ThirdPerson if !is_told() => {}
            Sign::Count => self.tell(sign, phrase, span),
            Sign::Tail | Sign::Simile | Sign::Denial | Sign::Turn => {}
            _ => self.texture.counts[sign as usize] += 1,
        }
    }

    fn tell(&mut self, sign: Sign, phrase: PhraseId, span: Span) {
        self.texture.counts[sign as usize] += 1;
        self.texture.tells.push(Tell { sign, phrase, span });
    }

    fn foreign(&mut self, scan: &Scan) {
        let (text, lexicon) = (self.text, self.lexicon);
        let is_native = |token: &Token| match lexicon.language {
            Language::Chinese => token.span.of(text).starts_with(is_ideograph),
            Language::English => token.span.of(text).chars().all(is_latin),
        };
        for run in scan.tokens.chunk_by(|one, next| is_native(one) == is_native(next) && next.gap != Gap::Stop) {
            let is_muted = || lexicon.signs.longest(run).is_some_and(|(_, (signs, _))| signs.has(Sign::Neutral));
            let span = run[0].span.through(run[run.len() - 1].span);
            if !is_native(&run[0]) && is_residue(span.of(text)) && !is_muted() {
                self.tell(Sign::Foreign, PhraseId::default(), span);
            }
        }
    }

    fn rhythm(&mut self, scan: &Scan) {
        let (texture, language, is_told) = (&mut self.texture, self.lexicon.language, !scan.has_dialogue());
        let mut sentences = 0;
        for sentence in scan.sentences() {
            sentences += 1;
            texture.sentence_squares += (sentence.len() as u64).pow(2);
            texture.fragments += u32::from(is_told && sentence.len() <= language.pick(5, 8));
        }
        if is_told {
            texture.told_sentences += sentences;
            let short =
                scan.tokens.first().zip(scan.tokens.last()).filter(|_| scan.tokens.len() <= language.pick(14, 24));
            texture
                .one_liners
                .extend(short.filter(|_| sentences == 1).map(|(first, last)| first.span.through(last.span)));
        }
        texture.narration += scan.narration() as u32;
        texture.strokes.iter_mut().zip(scan.strokes).for_each(|(sum, count)| *sum += count);
    }

    pub fn finish(mut self, paragraphs: &[Paragraph]) -> Texture {
        let (hook, from) = hook::read(self.text, paragraphs, self.lexicon);
        self.texture.hook = hook;
        self.texture.tells.retain(|tell| tell.sign != Sign::Trailer || tell.span.start >= from);
        self.texture.counts[Sign::Trailer as usize] = self.texture.told(&[Sign::Trailer]).count() as u32;
        self.texture.tells.sort_by_key(|tell| tell.span.start);
        self.texture.tells.shrink_to_fit();
        self.texture
    }
}

/// Whether letters of another script are a stray word. B超, DNA, iPhone, 5km, π and Anna are not.
fn is_residue(run: &str) -> bool {
    let letters = || run.chars().map(narrow).filter(|c| c.is_alphabetic());
    if letters().any(|c| !is_latin(c)) {
        return letters().count() > 1 || run.starts_with(is_ideograph);
    }
    let is_word = |word: &str| word.chars().count() > 3 && word.chars().all(char::is_lowercase);
    run.split(|c: char| !c.is_alphanumeric()).any(is_word)
}
