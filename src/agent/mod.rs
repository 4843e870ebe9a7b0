//! The agents, and the rolling job that takes their turns.

pub mod demo;
pub mod journal;
mod outliner;
pub mod process;
mod repair;
mod rolling;
mod session;
mod writer;

pub use rolling::{Outcome, Request, Summary, roll};
pub use session::Models;
