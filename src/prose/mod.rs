//! Text as paragraphs, sentences, speech and cues; hashes, diffs and merges. Touches nothing.

mod analyse;
pub mod diff;
mod hash;
mod language;
mod lexicon;
mod lines;
mod phrases;
mod repeats;
mod scan;
mod span;
mod speech;
pub mod words;

pub use analyse::{Features, Fingerprint, Paragraph, analyse, length_of};
pub use hash::TextHash;
pub use language::Language;
pub use lexicon::{Cue, Cues, Lexicon};
pub use lines::{Line, LineKind, clean, excerpt, heading, line_of, lines, paragraphs, tail};
pub use phrases::Phrases;
pub use repeats::Repeat;
pub use scan::{Gap, Scan, Token, is_ideograph, narrow};
pub use span::{Offset, Span};
pub use speech::Voice;
