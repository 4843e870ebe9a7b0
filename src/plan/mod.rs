//! What happens next and who may do it: pure functions of a book.

pub mod briefing;
mod cursor;
mod draft;
pub mod edits;
pub mod goals;
pub mod ladder;
mod outline;
pub mod prompt;
pub mod queue;
mod scope;

pub use cursor::{Action, Cursor, cards_to_plan, first_unwritten, pending_cards};
pub use draft::{Draft, Standing, ending_before, unlock_of};
pub use scope::{Actor, may_write};
