//! A text that is searched for many wordings, nearly all of which it lacks.

use serde::{Deserialize, Serialize};

const GRAM: usize = 4;

/// In ASCII lower case, which moves no byte.
pub struct Folded {
    text: String,
    /// The hashes of its runs of four bytes.
    grams: Box<[bool; 1 << u16::BITS]>,
}

/// The two ends of a wording, by which a text can rule it out without the wording being fetched.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Trace([u16; 2]);

impl Trace {
    /// Nothing for a wording of fewer than four bytes.
    pub fn of(wording: &str) -> Option<Self> {
        let ends = [*wording.as_bytes().first_chunk()?, *wording.as_bytes().last_chunk()?];
        Some(Self(ends.map(|gram| place(gram.map(|byte: u8| byte.to_ascii_lowercase())))))
    }
}

fn place(gram: [u8; GRAM]) -> u16 {
    (u32::from_le_bytes(gram).wrapping_mul(0x9e37_79b1) >> u16::BITS) as u16
}

fn places(text: &str) -> impl Iterator<Item = u16> {
    text.as_bytes().array_windows().map(|gram| place(*gram))
}

impl Folded {
    pub fn new(text: &str) -> Self {
        let (text, mut grams) = (text.to_ascii_lowercase(), Box::new([false; _]));
        places(&text).for_each(|place| grams[usize::from(place)] = true);
        Self { text, grams }
    }

    fn has(&self, place: u16) -> bool {
        self.grams[usize::from(place)]
    }

    pub fn may_have(&self, trace: Trace) -> bool {
        trace.0.into_iter().all(|place| self.has(place))
    }

    /// The byte at which each occurrence starts. `wording` is in lower case.
    pub fn find<'a>(&'a self, wording: &'a str) -> impl Iterator<Item = usize> {
        let may_be_here = places(wording).all(|place| self.has(place));
        let search = may_be_here.then(|| Box::new(memchr::memmem::find_iter(self.text.as_bytes(), wording)));
        search.into_iter().flatten()
    }
}
