//! Several writers at once.

use std::sync::Mutex;
use std::time::Duration;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde_json::json;

use crate::support::mcp::Client;
use crate::support::model::{Answer, Server};
use crate::support::prose::{card, chapter, english};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::*;
use crate::support::{effort, eventually, seeded};

const SHARED: &str = "chapters/0001.md";
const SAVE: &str = "\x13";

fn with_chapter() -> Sandbox {
    let book = Sandbox::with_book("en");
    book.write(SHARED, &chapter(1, "It ended."));
    book.commit_all("a chapter");
    book
}

fn editing(book: &Sandbox) -> Terminal {
    let terminal = Terminal::open(book, 100, 30);
    terminal.shows("Chapter 1 ends").press(UP).shows("Gates · ch 1").press("e").shows("Editing");
    terminal
}

fn everything(book: &Sandbox) -> String {
    book.files().into_values().chain([book.history()]).collect()
}

#[test]
fn commands_at_once_all_land() {
    let book = with_chapter();
    std::thread::scope(|scope| {
        for number in 0..6 {
            book.write_home(&format!("{number}.md"), &chapter(1, &format!("Take {number}.")));
            let book = &book;
            scope.spawn(move || book.run(&format!("propose 1 --file ../{number}.md")).exits(0));
        }
    });
    assert_eq!(book.json("status")["proposals"], json!(["P1", "P2", "P3", "P4", "P5", "P6"]));
}

#[test]
fn typing_that_an_outside_editor_saves_over_is_in_the_history() {
    let book = with_chapter();
    let (terminal, stale) = (editing(&book), book.read(SHARED));
    terminal.press(TO_END).press("Quillwort.").press(SAVE);
    eventually("it is saved", || book.read(SHARED).contains("Quillwort"));
    book.write(SHARED, &stale.replace("It ended.", "It began."));
    terminal.shows("It began.");
    assert!(book.history().contains("Quillwort"));
}

#[test]
fn chapters_do_not_change_places_under_an_open_editor() {
    let book = with_chapter();
    let terminal = editing(&book);
    book.run("insert 1").exits(1).says("open in a workstation");
    terminal.press(ESCAPE).hides("Editing");
    book.run("insert 1").exits(0);
}

#[test]
fn a_run_two_workstations_a_client_and_an_outside_editor_lose_nothing() {
    const ROUNDS: usize = 8;
    for stream in 0..effort(1, 30) {
        let (mut book, written) = (with_chapter(), Mutex::new(Vec::<String>::new()));
        let server = Server::start(|request| match request.task.as_str() {
            "outline" => Answer::Text(card("Tide", "")),
            _ => Answer::Slow(english(request.chapter, 150), Duration::from_millis(2)),
        });
        book.connect(&server);
        let (book, terminals) = (&book, [editing(&book), editing(&book)]);
        // Each writer makes a word that nobody else does, and pauses as the seed says.
        let take_turns = |writer: usize, write: &mut dyn FnMut(&str)| {
            let mut random = seeded(stream * 10 + writer);
            for round in 0..ROUNDS {
                let word = format!("Word{writer}x{round}y");
                write(&word);
                written.lock().unwrap().push(word);
                std::thread::sleep(Duration::from_millis(random.below(250) as u64));
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(|| assert!(book.run("run --chapters 3 --approve-cards").code.is_some_and(|code| code < 2)));
            for (writer, mut terminal) in terminals.into_iter().enumerate() {
                scope.spawn(move || {
                    let place = [TO_END, TO_TOP][writer];
                    take_turns(writer, &mut |word| _ = terminal.press(&format!("{place}{word}.{ENTER}{SAVE}")));
                    terminal.press(ESCAPE).hides("Editing").press("\x11");
                    assert_eq!(terminal.exit_code(), 0);
                });
            }
            scope.spawn(|| {
                let mut client = Client::of(book);
                take_turns(2, &mut |word| {
                    _ = client.call("propose", json!({ "chapter": 1, "text": chapter(1, word) })).unwrap()
                });
            });
            // It never reloads, so each of its saves overwrites the others' work. One of its own that it
            // overwrites is not ours to keep, so it checks what it displaced.
            take_turns(3, &mut |word| {
                book.write("chapters/.outside", &chapter(1, &format!("{word}.")));
                let (aside, file) = (book.book.join("chapters/.outside"), book.book.join(SHARED));
                renameat_with(CWD, &aside, CWD, &file, RenameFlags::EXCHANGE).unwrap();
                let displaced = book.read("chapters/.outside");
                written
                    .lock()
                    .unwrap()
                    .retain(|own| displaced != chapter(1, &format!("{own}.")) || !own.starts_with("Word3"));
                std::fs::remove_file(aside).unwrap();
            });
        });
        book.run("status").exits(0);
        book.git(&["fsck", "--strict"]);
        let kept = everything(book);
        let drafts = server.requests("draft").into_iter().map(|request| english(request.chapter, 150));
        let paragraphs: Vec<String> = drafts.map(|text| text.lines().last().unwrap().to_owned()).collect();
        assert!(!paragraphs.is_empty());
        let lost: Vec<_> =
            written.into_inner().unwrap().into_iter().chain(paragraphs).filter(|words| !kept.contains(words)).collect();
        assert_eq!(lost, [""; 0], "seed stream {stream}");
    }
}
