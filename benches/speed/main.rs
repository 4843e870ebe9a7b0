//! Times the real binary through each entrance, on books of three sizes in both languages, beside the
//! yardstick G. It ends by printing the tables of docs/speed.md.
//!
//! Arguments narrow it: any of the sizes, the languages and the parts below. With `INKGATE_CORPUS` set
//! the chapters come from real novels, and with `INKGATE_KEEP` the books are copied there for profiling.

#[path = "../../tests/support/mod.rs"]
mod support;

mod book;
mod commands;
mod furniture;
mod history;
mod mcp;
mod rivals;
mod table;
mod text;
mod workstation;

use book::Book;
use table::{Table, Tables};

const LANGUAGES: [&str; 2] = ["zh", "en"];
const SIZES: [&str; 3] = ["10", "1000", "10000"];
/// The size that goals are set for.
const USUAL: usize = 1000;
type Measure = fn(&mut Book, &mut Table<'_>);
const PARTS: [(&str, Measure); 5] = [
    ("commands", commands::measure),
    ("mcp", mcp::measure),
    ("rivals", rivals::measure),
    ("growth", history::measure),
    ("workstation", workstation::measure),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let chosen = |all: &[&'static str]| {
        let named: Vec<_> = all.iter().copied().filter(|one| arguments.iter().any(|given| given == one)).collect();
        if named.is_empty() { all.to_vec() } else { named }
    };
    let (mut tables, parts) = (Tables::default(), chosen(&PARTS.map(|(name, _)| name)));
    for language in chosen(&LANGUAGES) {
        for size in chosen(&SIZES) {
            let mut book = Book::new(language, size.parse().unwrap());
            for (name, measure) in PARTS.iter().filter(|(name, _)| parts.contains(name)) {
                let mut table = tables.column(name, &book);
                measure(&mut book, &mut table);
            }
        }
    }
    tables.print();
}
