//! Notices a model that is saying the same few words over and over, and would until its output limit.

use rustc_hash::FxHashSet;

/// The bytes at the end of a reply that are looked at, and how many more must come before the next look.
const WATCHED: usize = 3 << 10;
const STRIDE: usize = 512;
const PHRASE: usize = 16;
/// Prose has nearly as many different phrases as bytes, and the most uniform JSON a sixth as many.
const FEWEST_PHRASES: usize = WATCHED / 12;

#[derive(Default)]
pub(super) struct Rut {
    tail: Vec<u8>,
}

impl Rut {
    pub fn is_stuck_after(&mut self, more: &str) -> bool {
        self.tail.extend_from_slice(more.as_bytes());
        if self.tail.len() < WATCHED + STRIDE {
            return false;
        }
        self.tail.drain(..self.tail.len() - WATCHED);
        self.tail.windows(PHRASE).collect::<FxHashSet<_>>().len() < FEWEST_PHRASES
    }
}
