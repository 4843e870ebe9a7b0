//! Whether somebody who is named is speaking, acting, or only being spoken of.

use std::ops::Range;

use super::classes::Words;
use super::{Gap, Lexicon, Mention, Scan, Span, Token, Voice, Word, is_ideograph};

/// How many tokens may stand between a name and its verb of speech.
const REACH: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    Named,
    /// The subject of a verb of speech with nothing quoted, which may be hearsay.
    Reported,
    Acts,
    /// With what is said.
    Speaks(Span),
}

struct Reading<'a> {
    scan: &'a Scan,
    text: &'a str,
    lexicon: &'a Lexicon,
    others: &'a [Mention],
}

/// `scan` holds the paragraph, and `others` every name in it.
pub fn conduct(scan: &Scan, text: &str, name: Span, others: &[Mention], lexicon: &Lexicon) -> Conduct {
    let (reading, name) = (Reading { scan, text, lexicon, others }, scan.under(name));
    if name.is_empty() || !reading.is_narration(name.start) || reading.follows(name.start, Word::Kin).is_some() {
        return Conduct::Named;
    }
    let possessive = reading.continues(name.end) && reading.is(name.end, "s");
    let inverted = reading.follows(name.start, Word::Inverted).and_then(|verb| reading.speech_before(verb));
    match inverted {
        _ if possessive => Conduct::Named,
        Some(speech) => Conduct::Speaks(speech),
        None => reading.as_subject(name).unwrap_or(Conduct::Named),
    }
}

impl Reading<'_> {
    fn token(&self, index: usize) -> Option<&Token> {
        self.scan.tokens.get(index)
    }

    fn is_narration(&self, index: usize) -> bool {
        self.token(index).is_some_and(|token| self.scan.voice_at(token.span.start) == Voice::Narration)
    }

    /// Whether this token is in the same clause as the one before.
    fn continues(&self, index: usize) -> bool {
        self.token(index).is_some_and(|token| token.gap == Gap::Joined) && self.is_narration(index)
    }

    /// The length and classes of the word that starts here.
    fn word_at(&self, index: usize) -> (usize, Words) {
        let found = self.lexicon.words.longest(self.scan.tokens.get(index..).unwrap_or_default());
        found.map_or((1, Words::default()), |(length, words)| (length, *words))
    }

    /// Where the word that ends just before `index` starts, if it is of this class.
    fn follows(&self, index: usize, class: Word) -> Option<usize> {
        (index.saturating_sub(4)..index).find(|&start| {
            let found = self.lexicon.words.longest(&self.scan.tokens[start..index]);
            self.is_narration(start) && found.is_some_and(|(length, words)| start + length == index && words.has(class))
        })
    }

    fn speech_at(&self, index: usize) -> Option<Span> {
        let start = self.token(index)?.span.start;
        self.scan.speeches().find(|speech| speech.contains(start))
    }

    fn speech_before(&self, index: usize) -> Option<Span> {
        self.speech_at(index.checked_sub(1)?)
    }

    fn is_name(&self, index: usize) -> bool {
        self.token(index).is_some_and(|token| self.others.iter().any(|other| other.span.contains(token.span.start)))
    }

    /// An adverb, or more of the same name.
    fn is_aside(&self, index: usize) -> bool {
        let word = self.token(index).map_or("", |token| token.span.of(self.text));
        let marked = || (index..index + 5).take_while(|&at| self.continues(at)).any(|at| self.is(at, "地"));
        word.ends_with("ly") || word.starts_with(char::is_uppercase) || marked()
    }

    fn is(&self, index: usize, word: &str) -> bool {
        self.token(index).is_some_and(|token| token.span.of(self.text) == word)
    }

    fn as_subject(&self, name: Range<usize>) -> Option<Conduct> {
        let mut start = name.start;
        while self.continues(start) && self.speech_before(start).is_none() {
            start = self.follows(start, Word::Filler)?;
        }
        // Until a word that is not understood, the next verb is this person's.
        let (mut at, mut understood, mut in_phrase, mut acts) = (name.end, true, false, false);
        while self.continues(at) && at < name.end + REACH {
            let (length, words) = self.word_at(at);
            if words.has(Word::Speech) && (understood || acts || self.is_bare_han(at + length)) {
                let beside = self.speech_before(start).or_else(|| self.speech_after(at + length));
                if let Some(speech) = beside {
                    return Some(Conduct::Speaks(speech));
                } else if understood && !acts && !words.has(Word::Deed) {
                    return Some(Conduct::Reported);
                }
            }
            if !acts && !in_phrase && (words.has(Word::Inert) || self.is_name(at)) {
                return None;
            }
            acts |= understood && words.has(Word::Deed);
            in_phrase |= understood && words.has(Word::Preposition);
            understood &= in_phrase || words.has(Word::Filler) || self.is_aside(at);
            at += length;
        }
        let beside = || self.speech_before(start).filter(|_| acts);
        self.goes_on_to_speak(at)
            .filter(|_| at > name.end)
            .or_else(beside)
            .map(Conduct::Speaks)
            .or(acts.then_some(Conduct::Acts))
    }

    /// Chinese puts any amount of business between a speaker and a verb that ends the clause.
    fn is_bare_han(&self, end: usize) -> bool {
        !self.continues(end)
            && self.token(end - 1).is_some_and(|verb| verb.span.of(self.text).starts_with(is_ideograph))
    }

    /// The speech that the rest of this sentence leads to.
    fn speech_after(&self, from: usize) -> Option<Span> {
        let first = (from..from + REACH).find(|&at| !self.is_narration(at) || self.scan.tokens[at].gap == Gap::Stop)?;
        self.speech_at(first)
    }

    /// A later clause with no subject of its own that leads into speech: "…，冷笑道：".
    fn goes_on_to_speak(&self, from: usize) -> Option<Span> {
        let speech = self.speech_after(from)?;
        let end = self.scan.under(speech).start;
        let mut at = (from..end).rfind(|&at| !self.continues(at))?;
        while at < end {
            let (length, words) = self.word_at(at);
            if ![Word::Speech, Word::Deed, Word::Filler].iter().any(|&class| words.has(class)) && !self.is_aside(at) {
                return None;
            }
            at += length;
        }
        self.follows(end, Word::Speech).filter(|_| !(from..end).any(|at| self.is_name(at))).map(|_| speech)
    }
}
