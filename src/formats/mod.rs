//! Manuscripts from outside: decoding, finding chapters, and joining hard-wrapped lines.

mod heading;
mod manuscript;
mod numerals;
mod sequence;
mod source;
mod unwrap;

pub use heading::{following_heading, is_chapter_heading, title_of};
pub use manuscript::{Manuscript, Unit};
