//! Finds phrases among tokens, so that "AI" never matches "Maine" and Chinese needs no spaces.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scan::mix;
use super::{Gap, Scan, Span, Token};

const BITS: u32 = 17;

#[derive(Debug)]
struct Node<T> {
    value: Option<T>,
    continues: bool,
}

/// A trie whose nodes are keyed by the hash of the tokens that lead to them.
#[derive(Debug)]
pub struct Phrases<T> {
    nodes: FxHashMap<u64, Node<T>>,
    /// One bit for the first two tokens of each phrase, or its only one. Most places start nothing, and
    /// this spares them the lookup.
    starts: Box<[u64; 1 << (BITS - 6)]>,
    scratch: Scan,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self { nodes: FxHashMap::default(), starts: Box::new([0; 1 << (BITS - 6)]), scratch: Scan::default() }
    }
}

fn extend(prefix: u64, token: &Token) -> u64 {
    mix(prefix, token.hash ^ u64::from(token.gap != Gap::Joined))
}

fn bit_of(key: u64) -> (usize, u64) {
    let place = key >> (u64::BITS - BITS);
    (place as usize >> 6, place & 63)
}

impl<T> Phrases<T> {
    /// The place for a phrase's value, or nothing if the phrase is only punctuation.
    pub fn slot(&mut self, phrase: &str) -> Option<&mut Option<T>> {
        self.scratch.read(phrase, Span::new(0..phrase.len()));
        let (first, rest) = self.scratch.tokens.split_first()?;
        let empty = || Node { value: None, continues: false };
        let mut key = first.hash;
        let (word, bit) = bit_of(rest.first().map_or(key, |second| extend(key, second)));
        self.starts[word] |= 1 << bit;
        for token in rest {
            self.nodes.entry(key).or_insert_with(empty).continues = true;
            key = extend(key, token);
        }
        Some(&mut self.nodes.entry(key).or_insert_with(empty).value)
    }

    /// Changes a phrase's value, which starts as the default.
    pub fn update(&mut self, phrase: &str, change: impl FnOnce(&mut T))
    where
        T: Default,
    {
        if let Some(slot) = self.slot(phrase) {
            change(slot.get_or_insert_default());
        }
    }

    /// Leftmost, longest matches that do not overlap, as ranges of `tokens`.
    pub fn find<'a>(&'a self, tokens: &[Token]) -> impl Iterator<Item = (Range<usize>, &'a T)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            while start < tokens.len() {
                start += self.passed_over(&tokens[start..]);
                if let Some((length, value)) = self.longest(&tokens[start..]) {
                    start += length;
                    return Some((start - length..start, value));
                }
                start += 1;
            }
            None
        })
    }

    /// How many of the first tokens surely start no phrase.
    fn passed_over(&self, tokens: &[Token]) -> usize {
        let noted = |key| {
            let (word, bit) = bit_of(key);
            self.starts[word] >> bit
        };
        let may_start = |[one, next]: &[Token; 2]| (noted(one.hash) | noted(extend(one.hash, next))) & 1 != 0;
        tokens.array_windows().position(may_start).unwrap_or(tokens.len().saturating_sub(1))
    }

    /// The longest phrase that `tokens` start with, and its length.
    pub fn longest(&self, tokens: &[Token]) -> Option<(usize, &T)> {
        let (mut key, mut length, mut best) = (tokens.first()?.hash, 1, None);
        while let Some(node) = self.nodes.get(&key) {
            best = node.value.as_ref().map(|value| (length, value)).or(best);
            let Some(next) = tokens.get(length).filter(|_| node.continues) else { break };
            key = extend(key, next);
            length += 1;
        }
        best
    }

    /// Every match in `text`, with its span and whether it opens a sentence.
    pub fn locate<'a>(&'a self, text: &str) -> Vec<(Span, Gap, &'a T)> {
        let mut scan = Scan::default();
        let mut found = Vec::new();
        for line in super::lines(text) {
            scan.read(text, line.span);
            found.extend(self.find(&scan.tokens).map(|(range, value)| {
                let first = &scan.tokens[range.start];
                (first.span.through(scan.tokens[range.end - 1].span), first.gap, value)
            }));
        }
        found
    }
}
