//! Each thing that can be done to a book, written once for every entrance.

pub mod agent;
pub mod append;
pub mod backup;
pub mod create;
pub mod doctor;
pub mod drafts;
pub mod export;
pub mod inspect;
pub mod ledgers;
pub mod library;
pub mod notes;
pub mod restructure;
pub mod reviews;
pub mod revisions;
pub mod sheet;
pub mod shelf;
pub mod speech;
pub mod story;
pub mod submit;
pub mod talk;
pub mod tuning;
pub mod undo;

use crate::story::ChapterId;

/// Chapters as an operation takes them: in order, and once each.
fn in_order(ids: &[ChapterId]) -> Vec<ChapterId> {
    ids.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
