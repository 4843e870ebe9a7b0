//! The chapter in which each fingerprint first stands, for the few that are asked about.

use rustc_hash::FxHashMap;

use crate::prose::{Features, Fingerprint};
use crate::story::{Book, ChapterId};

/// Says of most fingerprints that they are not in a set, without the cost of a table of them all.
struct Sieve(Vec<u64>);

impl Sieve {
    fn for_about(count: usize) -> Self {
        Self(vec![0; (count / 4).max(1 << 10).next_power_of_two()])
    }

    fn place(&self, fingerprint: Fingerprint) -> (usize, u64) {
        let bits = fingerprint.bits();
        ((bits as usize >> 6) & (self.0.len() - 1), 1 << (bits & 63))
    }

    fn may_have(&self, fingerprint: Fingerprint) -> bool {
        let (word, bit) = self.place(fingerprint);
        self.0[word] & bit != 0
    }

    fn add(&mut self, fingerprint: Fingerprint) {
        let (word, bit) = self.place(fingerprint);
        self.0[word] |= bit;
    }
}

pub(super) struct Sources(FxHashMap<Fingerprint, ChapterId>);

/// An unreadable chapter is reported when it is checked, and does not stop the others.
fn readable(book: &dyn Book) -> impl Iterator<Item = (ChapterId, &[Fingerprint])> {
    book.written().iter().filter_map(|one| Some((one.id, &one.features.as_ref().ok()?.fingerprints[..])))
}

impl Sources {
    pub fn of(book: &dyn Book, text: &Features) -> Self {
        let mut wanted = Sieve::for_about(16 * text.fingerprints.len());
        text.fingerprints.iter().for_each(|&fingerprint| wanted.add(fingerprint));
        Self::gather(book, &wanted)
    }

    /// For every text of [`Book::written`]. What stands only once has no earlier source.
    pub fn of_all(book: &dyn Book) -> Self {
        let count = readable(book).map(|(_, all)| all.len()).sum();
        let (mut seen, mut again) = (Sieve::for_about(count), Sieve::for_about(count));
        for &fingerprint in readable(book).flat_map(|(_, all)| all) {
            if seen.may_have(fingerprint) {
                again.add(fingerprint);
            }
            seen.add(fingerprint);
        }
        Self::gather(book, &again)
    }

    fn gather(book: &dyn Book, wanted: &Sieve) -> Self {
        let mut first = FxHashMap::default();
        for (id, all) in readable(book) {
            for &fingerprint in all.iter().filter(|&&fingerprint| wanted.may_have(fingerprint)) {
                first.entry(fingerprint).or_insert(id);
            }
        }
        Self(first)
    }

    pub fn before(&self, fingerprint: Fingerprint, id: ChapterId) -> Option<ChapterId> {
        self.0.get(&fingerprint).copied().filter(|&source| source < id)
    }
}
