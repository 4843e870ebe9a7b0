//! The agents, and the jobs that take their turns.

mod continuing;
pub mod demo;
mod editor;
mod estimate;
mod groundwork;
mod job;
pub mod journal;
mod keeper;
mod meter;
mod models;
mod outliner;
mod partner;
pub mod process;
mod repair;
mod reviewer;
mod rolling;
mod rut;
mod session;
mod writer;

pub use editor::{Commission, MOST_TAKES};
pub use estimate::Quote;
pub use job::{Job, JobKind, Order, Outcome, Summary, run};
pub use models::Models;
pub use partner::{Caret, Onward, Question};
pub use rolling::{MOST_AT_ONCE, Roll};
