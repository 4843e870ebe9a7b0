//! Text as paragraphs, sentences, speech and cues; hashes, diffs and merges. Touches nothing.

mod analyse;
mod conduct;
pub mod diff;
mod hash;
mod language;
mod lexicon;
mod lines;
mod names;
mod phrases;
mod quote;
mod repeats;
mod scan;
mod span;
mod speech;
mod terms;
mod tokens;
pub mod words;

pub use analyse::{Features, Fingerprint, Paragraph, analyse, length_of};
pub use conduct::{Conduct, conduct};
pub use hash::{Key, Mark, TextHash};
pub use language::Language;
pub use lexicon::{Cue, Cues, Lexicon, Word};
pub use lines::{Line, LineKind, clean, excerpt, heading, line_of, lines, paragraphs, tail};
pub use names::{Mention, NameId, Names};
pub use phrases::Phrases;
pub use quote::Quotable;
pub use repeats::Repeat;
pub use scan::{Gap, Scan, Token, is_ideograph, narrow};
pub use span::{Offset, Span};
pub use speech::Voice;
pub use terms::terms;
pub use tokens::Tokens;
