//! What a text costs a model, estimated without its tokeniser.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use super::{Language, Offset};

/// Counted in hundredths, so that the estimates of parts add up to the estimate of their whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tokens(u64);

/// On the high side for current tokenisers: 3.6 letters, or 0.9 Han characters, to a token.
fn weight(c: char) -> u64 {
    if c.is_ascii() { 28 } else { 110 }
}

impl Tokens {
    pub const fn new(count: u32) -> Self {
        Self(count as u64 * 100)
    }

    /// As a server counted them.
    pub fn counted(count: u64) -> Self {
        Self(count.saturating_mul(100))
    }

    pub fn of(text: &str) -> Self {
        Self(text.chars().map(weight).sum())
    }

    /// Of this much UTF-8 in either language.
    pub fn of_bytes(bytes: usize) -> Self {
        Self(bytes as u64 * weight('字') / 3)
    }

    /// Of prose this long, in words or Chinese characters.
    pub fn of_length(length: u32, language: Language) -> Self {
        Self(u64::from(length) * if language == Language::Chinese { weight('字') } else { 11 * weight('a') / 2 })
    }

    pub fn count(self) -> u64 {
        self.0.div_ceil(100)
    }

    pub fn percent(self, percent: u64) -> Self {
        Self(self.0.saturating_mul(percent) / 100)
    }

    pub fn shared_by(self, count: usize) -> Self {
        Self(self.0 / count.max(1) as u64)
    }

    fn reach(self, characters: impl Iterator<Item = char>) -> usize {
        let mut used = 0;
        let fitting = characters.take_while(|&c| {
            used += weight(c);
            used <= self.0
        });
        fitting.map(char::len_utf8).sum()
    }

    /// As much of the start of `text` as this pays for, ending with a sentence when one is near.
    pub fn head(self, text: &str) -> &str {
        let kept = &text[..self.reach(text.chars())];
        let end = kept.rmatch_indices(['\n', '.', '。', '!', '！', '?', '？']).next().map(|(at, mark)| at + mark.len());
        &kept[..end.filter(|&end| kept.len() < text.len() && end > kept.len() / 2).unwrap_or(kept.len())]
    }

    /// As much of the end of `text` as this pays for.
    pub fn tail(self, text: &str) -> &str {
        let start = Offset::new(text.len() - self.reach(text.chars().rev()));
        super::tail(text, text[start.byte()..].chars().count())
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self(self.0.saturating_add(more.0))
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        *self = *self + more;
    }
}

/// Stops at nothing.
impl Sub for Tokens {
    type Output = Self;

    fn sub(self, less: Self) -> Self {
        Self(self.0.saturating_sub(less.0))
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
