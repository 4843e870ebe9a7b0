//! The agents, and the jobs that take their turns.

pub mod demo;
mod estimate;
mod groundwork;
mod job;
pub mod journal;
mod keeper;
mod outliner;
mod polish;
pub mod process;
mod repair;
mod rolling;
mod session;
mod writer;

pub use estimate::Quote;
pub use job::{Job, JobKind, Outcome, Summary, run};
pub use session::Models;
