//! Rules that turn prose and story into findings; baselines and metric deltas. Touches nothing.

mod card;
mod chain;
mod delta;
mod finding;
mod names;
mod rules;
mod style;

pub use card::{card_warnings, cast_faults, lore_fault};
pub use chain::{Chain, Report};
pub use delta::{deltas, failure_score, is_improvement, new_blocks};
pub use finding::{Finding, Severity};
pub use names::HiddenNames;
pub use rules::Rule;
pub use style::{Metrics, Style, StyleStatus};
