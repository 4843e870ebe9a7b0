//! Finds a quotation in a text, whatever its case, spacing, quotes and punctuation.

use super::{Scan, Span};

const WIDTH: usize = size_of::<u64>();

/// A text's tokens, ready to be searched many times.
pub struct Quotable {
    /// Each token's hash, as bytes so that the search is linear.
    hashes: Vec<u8>,
    spans: Vec<Span>,
}

impl Quotable {
    pub fn new(text: &str) -> Self {
        let (mut scan, mut hashes, mut spans) = (Scan::default(), Vec::new(), Vec::new());
        for line in super::lines(text) {
            scan.read(text, line.span);
            hashes.extend(scan.tokens.iter().flat_map(|token| token.hash.to_le_bytes()));
            spans.extend(scan.tokens.iter().map(|token| token.span));
        }
        Self { hashes, spans }
    }

    /// In words, or Chinese characters.
    pub fn tokens(&self) -> usize {
        self.spans.len()
    }

    /// How many of its tokens lie in runs of at least `run` that `other` has too.
    pub fn shared_with(&self, other: &Self, run: usize) -> usize {
        let theirs: rustc_hash::FxHashSet<&[u8]> = other.hashes.windows(run * WIDTH).step_by(WIDTH).collect();
        let starts =
            self.hashes.windows(run * WIDTH).step_by(WIDTH).enumerate().filter(|(_, own)| theirs.contains(own));
        starts.fold((0, 0), |(count, reached), (start, _)| (count + start + run - start.max(reached), start + run)).0
    }

    pub fn find(&self, quotation: &str) -> Option<Span> {
        let wanted = Self::new(quotation);
        let last = wanted.tokens().checked_sub(1)?;
        let first = memchr::memmem::find_iter(&self.hashes, &wanted.hashes).find(|at| at % WIDTH == 0)? / WIDTH;
        Some(self.spans[first].through(self.spans[first + last]))
    }
}
