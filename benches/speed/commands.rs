//! Each command, as a whole process.

use std::process::Stdio;
use std::time::Duration;

use crate::USUAL;
use crate::book::Book;
use crate::support::model::{Answer, Server};
use crate::support::sandbox::BINARY;
use crate::table::{Table, mebibytes, timed};

const EVERY_RULE: &str = "check --all --no-cache --platform qidian --sensitivity";

fn time(book: &Book, line: &str) -> Duration {
    let mut command = book.command(BINARY, &book.book, &line.split(' ').chain(["--yes"]).collect::<Vec<_>>());
    command.stdout(Stdio::null()).stderr(Stdio::null());
    // Only these may find something to stop for.
    let worst = ["check", "health", "run", "doctor"].iter().any(|word| line.starts_with(word)).into();
    timed(|| assert!(command.status().unwrap().code().is_some_and(|code| code <= worst), "{line}"))
}

/// An operation, taken back afterwards.
fn undone(book: &Book, line: &str) -> Duration {
    (time(book, line), time(book, "undo")).0
}

pub fn measure(book: &mut Book, table: &mut Table<'_>) {
    reading(book, table);
    writing(book, table);
    extremes(book, table);
    exchanging(book, table);
}

fn reading(book: &Book, table: &mut Table<'_>) {
    let (middle, next, [exact, vague]) = (book.chapters / 2, book.chapters + 1, book.queries());
    table.time("`check --all --no-cache`, every rule on", |_| time(book, EVERY_RULE));
    let arguments: Vec<_> = ["-qf", "%M", BINARY].into_iter().chain(EVERY_RULE.split(' ')).collect();
    if let Ok(ran) = book.command("time", &book.book, &arguments).output() {
        table.row("Its peak memory", mebibytes(&String::from_utf8_lossy(&ran.stderr)));
    }
    table.time("`status`, with no cache yet", |_| (book.forget(), time(book, "status")).1);
    let (path, check) = (format!("chapters/{middle:04}.md"), format!("check {middle}"));
    let original = book.read(&path);
    table.time("`check N`, after an edit", |run| {
        book.write(&path, &format!("{original}\n{}\n", book.filler(run, 30)));
        time(book, &check)
    });
    book.write(&path, &original);
    table.time("`search`, a phrase", |_| time(book, &format!("search {exact}")));
    table.time("`search`, half remembered", |_| time(book, &format!("search {vague}")));
    table.time("`brief`, the next chapter", |_| time(book, &format!("brief {next}")));
    for line in ["brief", "style", "ledger"] {
        table.time(&format!("`{line} N`"), |_| time(book, &format!("{line} {middle}")));
    }
    let lines = "status,check --all,check --all --json,queue,health,debt,state,threads,changes,cast,world,stages,\
        habits,opening,spending,log,backfill --estimate,doctor --offline";
    for line in lines.split(',') {
        table.time(&format!("`{line}`"), |_| time(book, line));
    }
}

fn writing(book: &mut Book, table: &mut Table<'_>) {
    let (next, draft) = (book.chapters + 1, book.draft(5000));
    table.time("`record`", |run| undone(book, &format!("record 5 fact Ship cargo load{run}")));
    book.write(&format!("drafts/{next:04}.md"), &draft);
    table.time("`status`, with a draft", |_| time(book, "status"));
    let accept = format!("accept {next}");
    table.time("`accept`", |_| undone(book, &accept));
    table.time("`undo`", |_| (time(book, &accept), time(book, "undo")).1);
    let id = book.propose(next as u32, &draft.replace("\n\n", " And.\n\n"));
    table.time("`apply`, every paragraph changed", |_| undone(book, &format!("apply {id}")));
    book.run(&format!("discard {id}")).exits(0);
    book.run(&format!("reject {next}")).exits(0);

    let variables = book.variables.clone();
    book.connect(&Server::start(move |request| match request.task.as_str() {
        "draft" => Answer::Text(draft.clone()),
        _ => Answer::Text(
            r#"{"summary":"It happens.","tags":[],"facts":[],"findings":[],"lessons":[],"questions":[]}"#.into(),
        ),
    }));
    table.time("`run`, a chapter from a model that answers at once", |_| {
        (time(book, "run --chapters 1"), book.run(&format!("reject {next}")).exits(0)).0
    });
    book.variables = variables;
}

fn extremes(book: &Book, table: &mut Table<'_>) {
    let (next, huge) = (book.chapters + 1, book.filler(6000, if book.language == "zh" { 200_000 } else { 35_000 }));
    book.write(&format!("drafts/{next:04}.md"), &huge);
    table.time("`check`, one chapter of 200,000 characters", |_| time(book, &format!("check {next}")));
    let id = book.propose(next as u32, &huge.replace("\n\n", " And.\n\n"));
    table.time("`diff` of it, every paragraph changed", |_| time(book, &format!("diff {id}")));
    table.time("`apply` of that", |_| undone(book, &format!("apply {id}")));
    book.run(&format!("discard {id}")).exits(0);
    book.run(&format!("reject {next}")).exits(0);
    // Once only, and on a copy, since it leaves the history to be packed.
    assert!(book.command("cp", book.home(), &["-a", "book", "moved"]).status().unwrap().success());
    rustix::fs::sync();
    table.once("`insert 2`, which renumbers every file", time(book, "-C ../moved insert 2"));
    book.run("-C ../moved pack").exits(0);
    std::fs::remove_dir_all(book.home().join("moved")).unwrap();
}

fn exchanging(book: &Book, table: &mut Table<'_>) {
    for format in ["txt", "epub", "docx"] {
        table.time(&format!("`export`, {format}"), |_| time(book, &format!("export --out ../whole.{format}")));
    }
    // The others are held to the size of a real file.
    let formats = if book.chapters > USUAL { &["novel.txt"][..] } else { &["novel.txt", "whole.epub", "whole.docx"] };
    for file in formats {
        table.time(&format!("`import`, {}", &file[6..]), |_| {
            rustix::fs::sync();
            (
                time(book, &format!("import ../{file} ../copy")),
                std::fs::remove_dir_all(book.home().join("copy")).unwrap(),
            )
                .0
        });
    }
    table.time("`library import`", |run| time(book, &format!("library import ../novel.txt --title copy{run}")));
    table.time("`library compare`", |_| time(book, "library compare copy0"));
}
