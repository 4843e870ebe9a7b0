//! Books from outside and for outside: import and export.

mod archive;
pub mod asides;
mod docx;
mod epub;
pub mod export;
mod folder;
mod foreign;
mod heading;
pub mod lorebook;
mod manuscript;
mod novel_agent;
mod novel_forge;
mod numerals;
mod rich;
mod sequence;
mod source;
mod unwrap;

pub use heading::{following_heading, heading_in, is_chapter_heading, renumbered, title_of};
pub use manuscript::{Corrections, Manuscript, Unit};
pub use rich::plain;
pub use source::text_of;
