//! A chapter's compact features: all that gates need from it, and all that is cached.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::repeats::RepeatFinder;
use super::texture::TextureReader;
use super::{
    Cue, Cues, Language, Lexicon, Mention, Names, Offset, Repeat, Scan, Signs, Span, TextHash, Texture, Token,
};

/// The hash of a few consecutive tokens. One in eight is kept, chosen by its value, so that two
/// copies of a passage keep the same ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint([u8; 4]);

impl Fingerprint {
    pub fn bits(self) -> u32 {
        u32::from_le_bytes(self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Paragraph {
    pub span: Span,
    pub line: u32,
    pub length: u32,
    /// The classes of cue that occur in it.
    pub cues: Cues,
    pub signs: Signs,
    pub has_dialogue: bool,
    /// Whether it holds a square, curly or angle bracket, which prose seldom does.
    pub bracketed: bool,
    fingerprints: Range<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Features {
    pub hash: TextHash,
    pub title: String,
    pub length: u32,
    pub tokens: u32,
    pub sentences: u32,
    pub dialogue_paragraphs: u32,
    pub paragraphs: Vec<Paragraph>,
    pub fingerprints: Vec<Fingerprint>,
    pub repeats: Vec<Repeat>,
    pub texture: Texture,
    /// In reading order.
    pub mentions: Vec<Mention>,
    /// The hash of the last paragraph, which the next chapter is written to follow.
    pub ending: TextHash,
    /// The last character of the last paragraph, markup aside.
    pub last_character: Option<char>,
    density_hits: [u32; 5],
}

impl Features {
    pub fn hits(&self, cue: Cue) -> u32 {
        self.density_hits.get(cue as usize).copied().unwrap_or(0)
    }

    pub fn fingerprints_of(&self, paragraph: &Paragraph) -> &[Fingerprint] {
        self.fingerprints
            .get(paragraph.fingerprints.start as usize..paragraph.fingerprints.end as usize)
            .unwrap_or_default()
    }

    /// The index of the paragraph that holds `offset`.
    pub fn paragraph_at(&self, offset: Offset) -> Option<usize> {
        self.paragraphs.partition_point(|paragraph| paragraph.span.start <= offset).checked_sub(1)
    }

    /// The line of the paragraph that holds `offset`.
    pub fn line_at(&self, offset: Offset) -> u32 {
        self.paragraph_at(offset).map_or(1, |index| self.paragraphs[index].line)
    }

    /// The paragraphs that start within the first `length` words or characters.
    pub fn opening(&self, length: u32) -> &[Paragraph] {
        let mut read = 0;
        let starts_within = |paragraph: &&Paragraph| {
            read += paragraph.length;
            read - paragraph.length < length
        };
        &self.paragraphs[..self.paragraphs.iter().take_while(starts_within).count()]
    }

    pub fn mentions_in(&self, span: Span) -> &[Mention] {
        let before = |offset: Offset| self.mentions.partition_point(|mention| mention.span.start < offset);
        self.mentions.get(before(span.start)..before(span.end)).unwrap_or_default()
    }
}

pub fn analyse(text: &str, lexicon: &Lexicon, names: &Names) -> Features {
    let mut features = Features {
        hash: TextHash::of(text),
        title: super::excerpt(super::heading(text).unwrap_or_default(), 120),
        ..Features::default()
    };
    let mut scan = Scan::default();
    let (mut repeats, mut texture) = (RepeatFinder::default(), TextureReader::new(text, lexicon));
    for line in super::paragraphs(text) {
        scan.read(text, line.span);
        let mut cues = Cues::default();
        for (_, &hit) in lexicon.cues.find(&scan.tokens) {
            cues.add(hit);
            for (count, &cue) in features.density_hits.iter_mut().zip(Cue::ALL) {
                *count += u32::from(hit.has(cue));
            }
        }
        let first_fingerprint = features.fingerprints.len() as u32;
        fingerprint(&scan.tokens, lexicon.sizes.shingle, &mut features.fingerprints);
        features.mentions.extend(names.among(&scan.tokens, text));
        repeats.read(&scan, lexicon.sizes.sentence);
        let length = scan.length(lexicon.language);
        features.length += length;
        features.tokens += scan.tokens.len() as u32;
        features.sentences += scan.sentences().count() as u32;
        features.dialogue_paragraphs += u32::from(scan.has_dialogue());
        features.paragraphs.push(Paragraph {
            span: line.span,
            line: line.number,
            length,
            cues,
            signs: texture.read(&scan),
            has_dialogue: scan.has_dialogue(),
            bracketed: memchr::memchr3(b'[', b'{', b'<', line.span.of(text).as_bytes()).is_some(),
            fingerprints: first_fingerprint..features.fingerprints.len() as u32,
        });
    }
    let last = features.paragraphs.last().map_or("", |paragraph| paragraph.span.of(text));
    features.ending = TextHash::of(last);
    features.last_character = last.chars().rfind(|&c| !c.is_whitespace() && !"*_`\u{200b}\u{2060}\u{feff}".contains(c));
    features.repeats = repeats.found;
    features.texture = texture.finish(&features.paragraphs);
    features.fingerprints.shrink_to_fit();
    features.paragraphs.shrink_to_fit();
    features.mentions.shrink_to_fit();
    features
}

fn fingerprint(tokens: &[Token], shingle: usize, kept: &mut Vec<Fingerprint>) {
    const TURN: u32 = 5;
    let (mut rolling, mut end) = (0_u64, kept.len());
    // Each is written and few are counted, which is quicker than a branch that nothing could predict.
    kept.resize(end + tokens.len(), Fingerprint([0; 4]));
    for (index, token) in tokens.iter().enumerate() {
        rolling = rolling.rotate_left(TURN) ^ token.hash;
        if let Some(leaving) = index.checked_sub(shingle) {
            rolling ^= tokens[leaving].hash.rotate_left(TURN * shingle as u32);
        }
        let hash = super::scan::mix(0, rolling);
        kept[end] = Fingerprint(((hash >> 29) as u32).to_le_bytes());
        end += usize::from((index + 1 >= shingle) & (hash >> 61 == 0));
    }
    kept.truncate(end);
}

/// The length of a text, as the length gate counts it.
pub fn length_of(text: &str, language: Language) -> u32 {
    let mut scan = Scan::default();
    super::paragraphs(text)
        .map(|line| {
            scan.read(text, line.span);
            scan.length(language)
        })
        .sum()
}
