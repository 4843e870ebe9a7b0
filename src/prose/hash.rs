use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::Xxh3;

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
