//! The one pass over a paragraph's characters. Everything else works on its tokens.

use super::speech::{Quotation, QuoteTracker, Voice};
use super::{Language, Offset, Span};

/// What stands between a token and the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing, a space, an apostrophe or a hyphen.
    Joined,
    /// Punctuation inside a sentence.
    Pause,
    /// The token opens a sentence.
    Stop,
}

/// A word, or one Han character, so that one matcher serves both scripts.
#[derive(Debug, Clone, Copy)]
pub struct Token {
    /// Ignores letter case and width.
    pub hash: u64,
    pub span: Span,
    pub gap: Gap,
}

crate::named_enum! {
    /// Punctuation that is part of a voice. Quotes are not, since their style is a matter of typing.
    pub enum Stroke {
        Comma = ",",
        List = "、",
        Semicolon = ";",
        Colon = ":",
        Question = "?",
        Exclamation = "!",
        Dash = "—",
        Ellipsis = "…",
        Bracket = "(",
    }
}

impl Stroke {
    /// `rest` starts with `c`.
    fn of(c: char, rest: &str) -> Option<Self> {
        Some(match narrow(c) {
            ',' => Self::Comma,
            '、' => Self::List,
            ';' => Self::Semicolon,
            ':' => Self::Colon,
            '?' => Self::Question,
            '!' => Self::Exclamation,
            '—' | '–' | '―' => Self::Dash,
            '-' if rest.starts_with("--") => Self::Dash,
            '…' => Self::Ellipsis,
            '.' if rest.starts_with("...") || rest.starts_with(". . .") => Self::Ellipsis,
            '(' => Self::Bracket,
            _ => return None,
        })
    }
}

/// Reusable buffers that hold the paragraph last read.
#[derive(Debug, Default)]
pub struct Scan {
    pub tokens: Vec<Token>,
    quotations: Vec<Quotation>,
    /// A run of one mark counts once.
    pub strokes: [u32; Stroke::ALL.len()],
    characters: u32,
    words: u32,
    ideographs: u32,
    /// Whether some letter is neither Han nor Latin.
    exotic: bool,
}

const ABBREVIATIONS: [&str; 16] =
    ["Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Prof", "Rev", "Capt", "Col", "Gen", "Lt", "Sgt", "Messrs", "Mme", "vs"];

pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{3400}'..='\u{4dbf}' | '〇' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3134f}')
}

/// The ASCII twin of a full-width character.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        '\u{3000}' => ' ',
        _ => c,
    }
}

pub(super) fn is_letter(c: char) -> bool {
    let common_punctuation = matches!(c, '\u{2010}'..='\u{206f}' | '\u{3000}'..='\u{3004}' | '\u{3008}'..='\u{301f}' | '，' | '．' | '：' | '！' | '？');
    !common_punctuation && !is_ideograph(c) && c.is_alphanumeric()
}

/// With digits and the signs that are used as letters, such as µ.
pub(super) fn is_latin(c: char) -> bool {
    matches!(narrow(c), '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' | '\u{2070}'..='\u{24ff}' | '\u{fb00}'..='\u{fb06}')
}

pub(super) fn mix(hash: u64, more: u64) -> u64 {
    (hash.rotate_left(23) ^ more).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The punctuation seen since the last token.
#[derive(Default)]
struct Between {
    space: bool,
    dash: bool,
    pause: bool,
    period: bool,
    stop: bool,
    stroke: Option<Stroke>,
}

impl Scan {
    /// The whole of a short text.
    pub fn of(text: &str) -> Self {
        let mut scan = Self::default();
        scan.read(text, Span::new(0..text.len()));
        scan
    }

    /// Reads the part of `text` under `span`, replacing what was read before.
    pub fn read(&mut self, text: &str, span: Span) {
        self.tokens.clear();
        self.quotations.clear();
        (self.characters, self.words, self.ideographs, self.exotic) = (0, 0, 0, false);
        self.strokes.fill(0);
        let whole = span.of(text);
        let line = whole.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
        let base = span.start.byte() + whole.len() - line.len();
        let mut quotes = QuoteTracker::new(line, base);
        let mut between = Between { space: true, stop: true, ..Between::default() };
        let mut at = 0;
        while let Some(c) = line[at..].chars().next() {
            let (end, hash) = if is_ideograph(c) {
                self.characters += 1;
                self.ideographs += 1;
                between.space = true;
                (at + c.len_utf8(), mix(0, c.into()))
            } else if c.is_ascii_alphanumeric() || (!c.is_ascii() && is_letter(c)) {
                self.read_word(line, at)
            } else {
                match c {
                    ' ' => between.space = true,
                    _ => self.read_mark(c, line, at, &mut between, &mut quotes),
                }
                at += c.len_utf8();
                continue;
            };
            self.words += u32::from(between.space || between.dash);
            let gap = self.gap(&between, c, text);
            self.tokens.push(Token { hash, span: Span::new(base + at..base + end), gap });
            between = Between::default();
            at = if is_ideograph(c) { self.read_ideographs(line, end, base) } else { end };
        }
        quotes.finish(&mut self.quotations);
    }

    /// The rest of a run of common ones, which is most of a Chinese text. Gives the end of it.
    fn read_ideographs(&mut self, line: &str, mut at: usize, base: usize) -> usize {
        let before = self.tokens.len();
        for c in line[at..].chars().take_while(|c| matches!(c, '\u{4e00}'..='\u{9fff}')) {
            let span = Span::new(base + at..base + at + 3);
            self.tokens.push(Token { hash: mix(0, c.into()), span, gap: Gap::Joined });
            at += 3;
        }
        let count = (self.tokens.len() - before) as u32;
        (self.characters, self.words, self.ideographs) =
            (self.characters + count, self.words + count, self.ideographs + count);
        at
    }

    fn read_word(&mut self, line: &str, mut at: usize) -> (usize, u64) {
        let (mut hash, mut count) = (0, 0);
        while let Some(&byte) = line.as_bytes().get(at) {
            let folded = if byte.is_ascii_alphanumeric() {
                at += 1;
                byte.to_ascii_lowercase().into()
            } else if let Some(c) = line[at..].chars().next().filter(|&c| !c.is_ascii() && is_letter(c)) {
                at += c.len_utf8();
                self.exotic |= !is_latin(c);
                narrow(c).to_lowercase().next().unwrap_or(c)
            } else {
                break;
            };
            hash = mix(hash, folded.into());
            count += 1;
        }
        self.characters += count;
        (at, hash)
    }

    fn read_mark(&mut self, c: char, line: &str, at: usize, between: &mut Between, quotes: &mut QuoteTracker) {
        match c {
            '*' | '_' | '`' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => return,
            _ if c.is_whitespace() => return between.space = true,
            '.' | '．' => {
                between.dash |= between.period;
                between.period = true;
            }
            '。' | '！' | '？' | '!' | '?' | '…' => (between.stop, between.dash) = (true, true),
            '—' | '–' | '―' => (between.pause, between.dash) = (true, true),
            '-' if line[at + 1..].starts_with('-') => (between.pause, between.dash) = (true, true),
            '-' => {}
            '\'' | '’' => quotes.see(c, at, &mut self.quotations),
            _ => {
                between.pause = true;
                quotes.see(c, at, &mut self.quotations);
            }
        }
        if let Some(stroke) =
            Stroke::of(c, &line[at..]).filter(|&stroke| between.stroke.replace(stroke) != Some(stroke))
        {
            self.strokes[stroke as usize] += 1;
        }
        self.characters += 1;
    }

    fn gap(&self, between: &Between, first: char, text: &str) -> Gap {
        let Some(previous) = self.tokens.last() else { return Gap::Stop };
        if !(between.stop || between.period) {
            return if between.pause { Gap::Pause } else { Gap::Joined };
        }
        let abbreviated = || {
            let word = previous.span.of(text);
            let initial = word.len() == 1 && word != "I" && word.as_bytes()[0].is_ascii_uppercase();
            !between.pause && !is_ideograph(first) && (initial || ABBREVIATIONS.contains(&word))
        };
        let ends = between.stop || (between.space && !abbreviated());
        if ends && !first.is_lowercase() { Gap::Stop } else { Gap::Pause }
    }

    /// Chinese counts characters other than space and markup; English counts words.
    pub fn length(&self, language: Language) -> u32 {
        match language {
            Language::Chinese => self.characters,
            Language::English => self.words,
        }
    }

    /// Whether any token is in a script that the language does not use.
    pub(super) fn has_other_script(&self, language: Language) -> bool {
        language.pick(self.ideographs > 0 || self.exotic, (1..self.tokens.len()).contains(&(self.ideographs as usize)))
    }

    /// How many tokens are outside quotes.
    pub(super) fn narration(&self) -> usize {
        self.tokens.len().saturating_sub(self.quotations.iter().map(|quotation| self.under(quotation.span).len()).sum())
    }

    pub fn sentences(&self) -> impl Iterator<Item = &[Token]> {
        self.tokens.chunk_by(|_, next| next.gap != Gap::Stop)
    }

    /// The bytes of `text` at which each sentence after the first begins. An opening mark and the
    /// space before it go with the sentence that they open.
    pub fn seams(&self, text: &str) -> Vec<usize> {
        let seam = |pair: &[Token]| {
            let between = Span::between(pair[0].span.end, pair[1].span.start);
            let opening = between.of(text).find([' ', '“', '「', '『', '‘', '（', '《']);
            opening.map_or(between.end.byte(), |at| between.start.byte() + at)
        };
        self.tokens.windows(2).filter(|pair| pair[1].gap == Gap::Stop).map(seam).collect()
    }

    /// Whether somebody speaks here. A quoted term is not speech.
    pub fn has_dialogue(&self) -> bool {
        self.quotations.iter().any(|quotation| quotation.spoken)
    }

    /// What is said aloud here, quotes included.
    pub fn speeches(&self) -> impl Iterator<Item = Span> {
        self.quotations.iter().filter(|quotation| quotation.spoken).map(|quotation| quotation.span)
    }

    /// The tokens that lie within `span`.
    pub fn under(&self, span: Span) -> std::ops::Range<usize> {
        let start = self.tokens.partition_point(|token| token.span.start < span.start);
        start..self.tokens.partition_point(|token| token.span.end <= span.end).max(start)
    }

    /// The sentence that holds a token.
    pub fn sentence_at(&self, token: usize) -> std::ops::Range<usize> {
        let (before, after) = self.tokens.split_at((token + 1).min(self.tokens.len()));
        let opens = |token: &Token| token.gap == Gap::Stop;
        before.iter().rposition(opens).unwrap_or(0)..before.len() + after.iter().position(opens).unwrap_or(after.len())
    }

    fn quoting(&self, offset: Offset) -> Option<&Quotation> {
        let index = self.quotations.partition_point(|quotation| quotation.span.end <= offset);
        self.quotations.get(index).filter(|quotation| quotation.span.contains(offset))
    }

    /// The closed quotation that holds `offset`, spoken or not.
    pub fn quotation_at(&self, offset: Offset) -> Option<Span> {
        self.quoting(offset).filter(|quotation| quotation.voice == Voice::Quoted).map(|quotation| quotation.span)
    }

    pub fn voice_at(&self, offset: Offset) -> Voice {
        self.quoting(offset).map_or(Voice::Narration, |quotation| quotation.voice)
    }
}
