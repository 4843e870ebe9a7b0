//! Each command, as a whole process.

use std::process::Stdio;
use std::time::Duration;

use crate::book::{chapter_length, filler};
use crate::support::sandbox::{BINARY, Sandbox};
use crate::{Table, median, timed};

fn time(book: &Sandbox, line: &str) -> Duration {
    let mut command = book.command(BINARY, &book.book, &line.split(' ').chain(["--yes"]).collect::<Vec<_>>());
    // Only `check` and `health` may find something to stop for.
    timed(|| {
        assert!(
            command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().code()
                <= Some((line.contains("check") || line == "health").into()),
            "{line}"
        )
    })
}

pub fn measure(book: &Sandbox, language: &str, table: &Table) {
    table.time("import", median(|run| time(book, &format!("import ../novel.txt ../copy{run}"))));
    for line in [
        "check --all --no-cache",
        "check --all --no-cache --json",
        "check --all --no-cache --platform qidian --sensitivity",
        "check --all",
        "status",
        "queue",
        "brief 1001",
        "brief 1000",
        "brief 5",
        "health",
        "debt",
        "state",
        "cast",
        "stages",
        "backfill --estimate",
        "style 500",
        "habits",
        "opening",
    ] {
        table.time(line, median(|_| time(book, line)));
    }
    for format in ["md", "txt", "epub", "docx"] {
        table.time(&format!("export, {format}"), median(|_| time(book, &format!("export --out ../whole.{format}"))));
    }
    for format in ["epub", "docx"] {
        table.time(
            &format!("import, {format}"),
            median(|run| time(book, &format!("import ../whole.{format} ../{format}{run}"))),
        );
    }
    table.time("insert 2, which moves every chapter", median(|_| (time(book, "insert 2"), time(book, "undo")).0));
    table.time("library import", median(|run| time(book, &format!("library import ../novel.txt --title copy{run}"))));
    table.time("library compare, with one", median(|_| time(book, "library compare copy0")));
    let line = "check --all --no-cache --platform qidian --sensitivity";
    table.time("check with everything on, of the bare import", median(|_| time(book, &format!("-C ../copy0 {line}"))));
    let (exact, vague) = if language == "zh" {
        ("不在话下", "夜里有人在船上把宝剑丢进了江心")
    } else {
        ("white whale", "someone drops a letter by the garden gate at night")
    };
    table.time("search, a phrase", median(|_| time(book, &format!("search {exact}"))));
    table.time("search, half remembered", median(|_| time(book, &format!("search {vague}"))));
    table.time("record", median(|run| time(book, &format!("record 500 fact Ship cargo load{run}"))));
    let original = book.read("chapters/0500.md");
    table.time(
        "check 500, after an edit",
        median(|run| {
            book.write("chapters/0500.md", &format!("{original}\n{}\n", filler(language, run as u64, 30)));
            time(book, "check 500")
        }),
    );
    book.write("chapters/0500.md", &original);

    let draft = filler(language, 5000, chapter_length(language));
    book.write("drafts/1001.md", &format!("# Draft\n\n{draft}\n"));
    table.time("status, with a draft", median(|_| time(book, "status")));
    let undone = |line: &str| median(|_| (time(book, line), time(book, "undo")).0);
    table.time("accept", undone("accept 1001"));
    table.time("undo", median(|_| (time(book, "accept 1001"), time(book, "undo")).1));
    let id = book.propose(1001, &draft.replace("\n\n", " And.\n\n"));
    table.time("apply, every paragraph changed", undone(&format!("apply {id}")));
    book.run(&format!("discard {id}")).exits(0);

    let huge = filler(language, 6000, if language == "zh" { 200_000 } else { 35_000 });
    book.write("drafts/1001.md", &huge);
    table.time("check, one chapter of 200,000 characters", median(|_| time(book, "check 1001")));
    let id = book.propose(1001, &huge.replace("\n\n", " And.\n\n"));
    table.time("diff of it, every paragraph changed", median(|_| time(book, &format!("diff {id}"))));
    book.run(&format!("discard {id}")).exits(0);
    book.run("reject 1001").exits(0);
}
