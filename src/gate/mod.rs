//! Rules that turn prose and story into findings; baselines and metric deltas. Touches nothing.

mod baseline;
mod card;
mod case;
mod chain;
mod delta;
mod finding;
mod metrics;
mod names;
mod opening;
mod platform;
mod portrait;
mod rules;
mod smell;
mod sources;
mod style;
mod voice;

pub use card::{card_warnings, cast_faults, lore_fault};
pub use chain::{Chain, Report};
pub use delta::{deltas, failure_score, is_improvement, is_polished, new_blocks, roughness};
pub use finding::{Finding, Severity};
pub use metrics::{Metrics, moods};
pub use names::{HiddenNames, MASK};
pub use opening::{Aspect, Grade, Opening};
pub use platform::Review;
pub use portrait::{Portrait, Trait};
pub use rules::{Rule, copied_runs, ending};
pub use smell::{Smell, Strength};
pub use style::{Style, StyleStatus};
pub use voice::VoiceGap;
