//! What happens next and who may do it: pure functions of a book.

pub mod briefing;
pub mod changes;
mod cursor;
pub mod debt;
pub mod decisions;
mod draft;
pub mod edits;
pub mod goals;
pub mod guards;
pub mod habits;
pub mod health;
pub mod keeping;
pub mod ladder;
pub mod notation;
mod outline;
pub mod promises;
pub mod prompt;
pub mod queue;
mod reflow;
pub mod renaming;
pub mod reviewing;
mod scope;
pub mod search;
pub mod serial;
pub mod spending;
pub mod stages;
pub mod upkeep;

pub use cursor::{Action, Awaited, Cursor, Groundwork, cards_to_plan, first_unwritten, missing_lore, pending_cards};
pub use draft::{Draft, Standing, ending_before, unlock_of};
pub use scope::{Actor, may_change_published, may_write};
