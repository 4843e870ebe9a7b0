//! Finds proper names. One that is written with a capital is not found without it.

use serde::{Deserialize, Serialize};

use super::{Phrases, Scan, Span, TextHash, Token};

/// A name's place in the list that [`Names`] was built from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameId(u32);

impl NameId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub name: NameId,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Names {
    /// With whether the name has a capital.
    phrases: Phrases<(NameId, bool)>,
    /// Mentions found with one list mean nothing with another.
    pub hash: TextHash,
}

impl Names {
    pub fn new(names: &[&str]) -> Self {
        let mut phrases = Phrases::default();
        for (name, index) in names.iter().zip(0..) {
            if let Some(slot) = phrases.slot(name) {
                slot.get_or_insert((NameId(index), name.starts_with(char::is_uppercase)));
            }
        }
        Self { phrases, hash: TextHash::of(&format!("{names:?}")) }
    }

    pub(super) fn among<'a>(&'a self, tokens: &'a [Token], text: &'a str) -> impl Iterator<Item = Mention> {
        self.phrases.find(tokens).filter_map(|(range, &(name, capitalised))| {
            let span = tokens[range.start].span.through(tokens[range.end - 1].span);
            (!capitalised || span.of(text).contains(char::is_uppercase)).then_some(Mention { name, span })
        })
    }

    pub fn locate(&self, text: &str) -> Vec<Mention> {
        let (mut scan, mut found) = (Scan::default(), Vec::new());
        for line in super::lines(text) {
            scan.read(text, line.span);
            found.extend(self.among(&scan.tokens, text));
        }
        found
    }
}
