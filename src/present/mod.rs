//! Words for people: the catalogue, and making any text safe to show in a terminal.

mod catalogue;
mod escape;
mod figures;

pub use catalogue::{Catalogue, Entrance};
pub use escape::{escape, escape_json, stand_in};
pub use figures::{grouped, local_time};
