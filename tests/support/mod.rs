//! Shared by the tests and the benchmark: a sandbox for the real binary, a model server on
//! loopback, a pseudo-terminal, and seeded prose.

#![allow(dead_code, reason = "the tests and the benchmark each use a part")]

pub mod mcp;
pub mod model;
pub mod prose;
pub mod sandbox;
pub mod simulated;
pub mod terminal;
pub mod texts;
pub mod unattended;

use std::time::{Duration, Instant};

/// Generous, because it only ever delays a failure.
pub const PATIENCE: Duration = Duration::from_secs(20);

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
