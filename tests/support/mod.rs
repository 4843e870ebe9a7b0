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
#[cfg(target_os = "linux")]
pub mod tripwire;
pub mod unattended;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Generous, because it only ever delays a failure.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// How much of a seeded test to run: all of it with `INKGATE_LONG` set.
pub fn effort(quick: usize, long: usize) -> usize {
    if std::env::var_os("INKGATE_LONG").is_some() { long } else { quick }
}

/// Other numbers for each `stream`, and for each `INKGATE_SEED`.
pub fn seeded(stream: usize) -> prose::Random {
    let seed: u64 = std::env::var("INKGATE_SEED").map_or(1, |seed| seed.parse().unwrap());
    prose::Random(xxhash_rust::xxh3::xxh3_64_with_seed(&stream.to_le_bytes(), seed))
}

/// `work` for each number below `count`, on every core. Rayon's threads would print into another test's output.
pub fn side_by_side<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let share = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers.take_while(|&number| number < count).map(&work).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..rayon::current_num_threads()).map(|_| scope.spawn(share)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
