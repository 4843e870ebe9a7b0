//! Times the real binary on a 1,000-chapter book in each language, beside the yardstick G.
//!
//! `cargo bench`, or `cargo bench -- commands` or `-- workstation` for one half. With
//! `INKGATE_CORPUS` set the chapters are cut from real novels, and otherwise they are seeded filler.

#[path = "../../tests/support/mod.rs"]
mod support;

mod book;
mod commands;
mod memory;
mod workstation;

use std::time::{Duration, Instant};

const RUNS: usize = 5;

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

fn median(measure: impl FnMut(usize) -> Duration) -> Duration {
    percentile((0..RUNS).map(measure).collect(), 50)
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}

/// Prints one language's figures.
struct Table {
    yardstick: Duration,
}

impl Table {
    fn row(&self, work: &str, figure: &str) {
        println!("  {work:<52} {figure}");
    }

    fn time(&self, work: &str, time: Duration) {
        self.row(
            work,
            &format!("{:>9}  {:5.2} G", milliseconds(time), time.as_secs_f64() / self.yardstick.as_secs_f64()),
        );
    }
}

fn main() {
    let asked = |half: &str| std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).all(|arg| arg == half);
    for language in ["zh", "en"] {
        let (book, source) = book::imported(language);
        memory::furnish(&book, language);
        let gzip = || {
            assert!(
                book.command("sh", &book.book, &["-c", "cat chapters/*.md | gzip -1 >/dev/null"])
                    .status()
                    .unwrap()
                    .success()
            )
        };
        let table = Table { yardstick: median(|_| timed(gzip)) };
        println!("{language}: {} chapters of {source}, G = {}", book::CHAPTERS, milliseconds(table.yardstick));
        if asked("commands") {
            commands::measure(&book, language, &table);
        }
        if asked("workstation") {
            workstation::measure(book, language, &table);
        }
    }
}
