//! A text that is searched for many wordings, nearly all of which it lacks.

const GRAM: usize = 4;
const BITS: u32 = 16;

/// In ASCII lower case, which moves no byte.
pub struct Folded {
    text: String,
    /// One bit for each run of four bytes in it.
    grams: Box<[u64; 1 << (BITS - 6)]>,
}

fn places(text: &str) -> impl Iterator<Item = (usize, u64)> {
    text.as_bytes().array_windows::<GRAM>().map(|gram| {
        let hash = u32::from_le_bytes(*gram).wrapping_mul(0x9e37_79b1) >> (u32::BITS - BITS);
        (hash as usize >> 6, 1 << (hash & 63))
    })
}

impl Folded {
    pub fn new(text: &str) -> Self {
        let (text, mut grams) = (text.to_ascii_lowercase(), Box::new([0; 1 << (BITS - 6)]));
        places(&text).for_each(|(word, bit)| grams[word] |= bit);
        Self { text, grams }
    }

    /// The byte at which each occurrence starts. `wording` is in lower case.
    pub fn find<'a>(&'a self, wording: &'a str) -> impl Iterator<Item = usize> {
        let may_be_here = places(wording).all(|(word, bit)| self.grams[word] & bit != 0);
        let search = may_be_here.then(|| Box::new(memchr::memmem::find_iter(self.text.as_bytes(), wording)));
        search.into_iter().flatten()
    }
}
