//! Other tools on the same text, if `INKGATE_VALE` names Vale and `INKGATE_NOVELWRITER` a Python that has
//! novelWriter. Both do less than we do.

use std::process::Stdio;

use crate::USUAL;
use crate::book::Book;
use crate::table::{Table, timed};

const PATTERNS: usize = 58;
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/novelwriter_core.py");

pub fn measure(book: &mut Book, table: &mut Table<'_>) {
    let program = |variable: &str| std::env::var(variable).ok().filter(|_| book.chapters == USUAL);
    let time = |program: &str, arguments: &[&str]| {
        let mut command = book.command(program, book.home(), arguments);
        command.env("QT_QPA_PLATFORM", "offscreen").stdout(Stdio::null());
        timed(|| assert!(command.status().unwrap().success(), "{program} {arguments:?}"))
    };
    if let Some(vale) = program("INKGATE_VALE") {
        let lexicon = match book.language {
            "zh" => include_str!("../../assets/lexicons/zh.toml"),
            _ => include_str!("../../assets/lexicons/en.toml"),
        };
        let lexicon: toml::Table = lexicon.parse().unwrap();
        let cliches = lexicon["signs"]["cliche"].as_str().unwrap().split([',', '，', '\n']).map(str::trim);
        let plain = cliches.filter(|entry| !entry.is_empty() && entry.chars().all(|c| c.is_alphabetic() || c == ' '));
        let tokens: Vec<_> = plain.take(PATTERNS).map(|entry| format!("  - {entry}\n")).collect();
        assert_eq!(tokens.len(), PATTERNS);
        let (tokens, nonword) = (tokens.concat(), book.language == "zh");
        let rule =
            format!("extends: existence\nmessage: '%s'\nignorecase: true\nnonword: {nonword}\ntokens:\n{tokens}");
        book.write_home("styles/Novel/Cliche.yml", &rule);
        book.write_home(".vale.ini", "StylesPath = styles\n[*.md]\nBasedOnStyles = Novel\n");
        table
            .time("Vale: every chapter, 58 phrases", |_| time(&vale, &["--output=line", "--no-exit", "book/chapters"]));
    }
    if let Some(python) = program("INKGATE_NOVELWRITER") {
        book.run("export --out ../whole.md").exits(0);
        table.time("novelWriter: split and import", |run| {
            time(&python, &[SCRIPT, &format!("nw{run}"), "import", "whole.md"])
        });
        table.time("novelWriter: open", |_| time(&python, &[SCRIPT, "nw0", "open"]));
        table.time("novelWriter: open and search", |_| time(&python, &[SCRIPT, "nw0", "search", book.queries()[0]]));
    }
}
