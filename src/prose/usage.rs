//! Counting the small words. Half of all tokens are one, so a table that branches would guess wrong
//! at every other token.

use super::Token;

const BITS: u32 = 15;

/// A table with no collisions among the words' hashes.
#[derive(Debug)]
pub(super) struct SmallWords {
    multiplier: u64,
    /// Indexes into `words`.
    slots: Vec<u16>,
    /// Each form's hash and its word's place. The first is for all that is no small word.
    words: Vec<(u64, usize)>,
}

fn slot(hash: u64, multiplier: u64) -> usize {
    (hash.wrapping_mul(multiplier) >> (u64::BITS - BITS)) as usize
}

impl SmallWords {
    /// Where two `forms` have one hash, the later counts.
    pub fn new(forms: impl Iterator<Item = (u64, usize)>) -> Self {
        let distinct: std::collections::BTreeMap<u64, usize> = forms.collect();
        let (words, mut multiplier): (Vec<_>, u64) = ([(0, 0)].into_iter().chain(distinct).collect(), 1);
        loop {
            let mut slots = vec![0; 1 << BITS];
            let mut taking = (0..).zip(&words).skip(1);
            if taking.all(|(index, (hash, _))| std::mem::replace(&mut slots[slot(*hash, multiplier)], index) == 0) {
                return Self { multiplier, slots, words };
            }
            multiplier = super::scan::mix(multiplier, 1) | 1;
        }
    }

    fn find(&self, token: &Token) -> (usize, bool) {
        let (hash, place) = self.words[usize::from(self.slots[slot(token.hash, self.multiplier)])];
        (place, hash == token.hash)
    }

    pub fn has(&self, token: &Token) -> bool {
        self.find(token).1
    }

    pub fn count(&self, tokens: &[Token], counts: &mut [u32]) {
        for (place, is_one) in tokens.iter().map(|token| self.find(token)) {
            counts[place] += u32::from(is_one);
        }
    }
}
