//! Taking figures, and setting them out.

use std::time::{Duration, Instant};

use crate::USUAL;
use crate::book::Book;

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

pub fn milliseconds(time: Duration) -> String {
    let count = time.as_secs_f64() * 1000.0;
    format!("{count:.*}", usize::from(count < 20.0))
}

pub fn mebibytes(kibibytes: &str) -> String {
    format!("{:.0} MiB", kibibytes.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0)
}

struct Cell {
    part: &'static str,
    row: String,
    column: String,
    figure: String,
}

#[derive(Default)]
pub struct Tables(Vec<Cell>);

/// One book's column in one part's table.
pub struct Table<'a> {
    cells: &'a mut Vec<Cell>,
    part: &'static str,
    column: String,
    runs: usize,
    /// Times are given in G too, at the size that goals are set for.
    yardstick: Option<Duration>,
}

impl Tables {
    pub fn column(&mut self, part: &'static str, book: &Book) -> Table<'_> {
        let (column, runs) =
            (format!("{} {}", book.language, book.chapters), if book.chapters > USUAL { 3 } else { 5 });
        let mut table = Table { cells: &mut self.0, part, column, runs, yardstick: None };
        let gzip = || book.command("sh", &book.book, &["-c", "cat chapters/*.md | gzip -1 >/dev/null"]).status();
        let yardstick = table.median(|_| timed(|| assert!(gzip().unwrap().success())));
        table.row("G", milliseconds(yardstick));
        Table { yardstick: (book.chapters == USUAL).then_some(yardstick), ..table }
    }

    pub fn print(&self) {
        for part in distinct(self.0.iter().map(|cell| cell.part)) {
            let cells = || self.0.iter().filter(move |cell| cell.part == part);
            let columns = distinct(cells().map(|cell| cell.column.as_str()));
            println!("\n## {part}\n\n| Work | {} |\n|---|{}", columns.join(" | "), "---|".repeat(columns.len()));
            for row in distinct(cells().map(|cell| cell.row.as_str())) {
                let figure = |column: &&str| {
                    cells().find(|cell| cell.row == row && cell.column == *column).map_or("", |cell| &cell.figure)
                };
                println!("| {row} | {} |", columns.iter().map(figure).collect::<Vec<_>>().join(" | "));
            }
        }
    }
}

fn distinct<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    all.filter(|one| seen.insert(*one)).collect()
}

impl Table<'_> {
    pub fn median(&self, measure: impl FnMut(usize) -> Duration) -> Duration {
        percentile((0..self.runs).map(measure).collect(), 50)
    }

    pub fn row(&mut self, row: &str, figure: String) {
        eprintln!("{:<9} {row:<64} {figure}", self.column);
        self.cells.push(Cell { part: self.part, row: row.to_owned(), column: self.column.clone(), figure });
    }

    pub fn once(&mut self, row: &str, time: Duration) {
        let share = self.yardstick.map(|yardstick| format!(" ({:.2} G)", time.div_duration_f64(yardstick)));
        self.row(row, milliseconds(time) + &share.unwrap_or_default());
    }

    /// `measure` is told which run this is.
    pub fn time(&mut self, row: &str, measure: impl FnMut(usize) -> Duration) {
        self.once(row, self.median(measure));
    }
}
