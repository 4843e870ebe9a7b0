//! Notices a model that is saying the same thing over and over, and would until its output limit.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

/// How many bytes of nothing new make a rut.
const DEEPEST: usize = 3 << 10;
/// How many old phrases a new one makes up for. Even in the most uniform JSON, one in ten is new.
const NEW_PHRASE: usize = 16;

/// A phrase is any 16 bytes.
#[derive(Default)]
pub(super) struct Rut {
    phrase: u128,
    heard: FxHashSet<u64>,
    depth: usize,
}

impl Rut {
    pub fn is_stuck_after(&mut self, more: &str) -> bool {
        for byte in more.bytes() {
            self.phrase = self.phrase << 8 | u128::from(byte);
            let is_new = self.heard.insert(xxh3_64(&self.phrase.to_le_bytes()));
            self.depth = if is_new { self.depth.saturating_sub(NEW_PHRASE) } else { self.depth + 1 };
        }
        self.depth > DEEPEST
    }
}
