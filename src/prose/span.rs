use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A byte position in a text. The store's file size limit keeps it within 32 bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Offset(u32);

impl Offset {
    /// The end of any text, once it is brought `within` that text.
    pub const LAST: Self = Self(u32::MAX);

    pub fn new(byte: usize) -> Self {
        Self(u32::try_from(byte).unwrap_or(u32::MAX))
    }

    pub fn byte(self) -> usize {
        self.0 as usize
    }

    /// The nearest position at or before this one that exists in `text`.
    pub fn within(self, text: &str) -> Self {
        Self::new(text.floor_char_boundary(self.byte()))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Offset,
    pub end: Offset,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: Offset::new(range.start), end: Offset::new(range.end) }
    }

    pub fn between(one: Offset, other: Offset) -> Self {
        Self { start: one.min(other), end: one.max(other) }
    }

    pub fn range(self) -> Range<usize> {
        self.start.byte()..self.end.byte()
    }

    /// The spanned text, or nothing if the span belongs to another version of it.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, offset: Offset) -> bool {
        self.start <= offset && offset < self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn through(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}
