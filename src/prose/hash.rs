use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::Xxh3;

use super::scan::mix;

/// Names a text whatever its BOM, line endings, trailing space and blank lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TextHash(u128);

impl TextHash {
    pub fn of(text: &str) -> Self {
        let mut hasher = Xxh3::new();
        for line in super::lines(text) {
            hasher.update(line.span.of(text).as_bytes());
            hasher.update(b"\n");
        }
        Self(hasher.digest128())
    }
}

impl fmt::Display for TextHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for TextHash {
    type Err = std::num::ParseIntError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(hex, 16).map(Self)
    }
}

crate::serde_as_text!(TextHash, "a hash in hexadecimal");

/// Names a few words whatever their case, width, spacing, punctuation and leading article.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Key(#[serde(with = "postcard::fixint::le")] u64);

impl Key {
    pub fn of(words: &str) -> Self {
        let add = |hash, c: char| mix(hash, c.into());
        let letter = |hash, c: char| match super::narrow(c) {
            c if c.is_ascii_alphanumeric() || c == '+' || c == '%' => add(hash, c.to_ascii_lowercase()),
            // Unicode's tables are slow, and have nothing to say of these.
            c if super::is_ideograph(c) => add(hash, c),
            c if !c.is_ascii() && c.is_alphanumeric() => c.to_lowercase().fold(hash, add),
            _ => hash,
        };
        let words = words.trim();
        let article = words.split_at_checked(4).filter(|(first, _)| first.eq_ignore_ascii_case("the "));
        Self(article.map_or(words, |(_, rest)| rest).chars().fold(0, letter))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A hash short enough to stand in a file that people read, or to be typed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(u32);

impl Mark {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let hash = |seed, part: &str| xxhash_rust::xxh3::xxh3_64_with_seed(part.trim().as_bytes(), seed);
        Self(parts.into_iter().fold(0, hash) as u32)
    }

    pub fn of_keys(keys: impl IntoIterator<Item = Key>) -> Self {
        Self((keys.into_iter().fold(1, |hash, key| mix(hash, key.0)) >> 32) as u32)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl FromStr for Mark {
    type Err = std::num::ParseIntError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        u32::from_str_radix(hex, 16).map(Self)
    }
}

crate::serde_as_text!(Mark, "a short hash in hexadecimal");
