//! What makes a long book quick changes no answer and loses nothing.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::support::eventually;
use crate::support::mcp::Client;
use crate::support::prose::{Random, english, fact};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::Terminal;

const PEOPLE: [&str; 3] = ["Mara", "Oren", "Pell"];
const CACHES: [&str; 2] = [".git/inkgate/features.cache", ".git/inkgate/ledgers.cache"];

fn chapter(number: usize) -> String {
    format!("chapters/{number:04}.md")
}

fn long_book(chapters: usize) -> Sandbox {
    let book = Sandbox::with_book("en");
    for number in 1..=chapters {
        let who = PEOPLE[number % 3];
        book.write(
            &chapter(number),
            &format!("# Part {number}\n\n{}\n\n{who} walked in.\n", english(number as u64, 150)),
        );
        book.write(&format!("ledger/{number:04}.toml"), &fact(who, "coat", &format!("coat {number:02}")));
    }
    book
}

/// Changes a file and leaves its size and its modification time as they were.
fn in_secret(book: &Sandbox, path: &str, change: impl FnOnce(String) -> String) {
    let (place, old) = (book.book.join(path), book.read(path));
    let (modified, new) = (place.metadata().unwrap().modified().unwrap(), change(old.clone()));
    assert!(new != old && new.len() == old.len());
    book.write(path, &new);
    fs::File::options().write(true).open(place).unwrap().set_modified(modified).unwrap();
}

#[test]
fn caches_never_change_an_answer_and_a_damaged_one_is_rebuilt() {
    const CHAPTERS: usize = 20;
    const EDITS: usize = 9;
    let (book, mut random) = (long_book(CHAPTERS), Random(1));
    let mut server = Client::of(&book);
    for round in 0..3 * EDITS {
        // Files that have only just changed are not cached at all.
        std::thread::sleep(Duration::from_millis(40));
        eventually("the caches are saved", || {
            book.run("check --all").code.is_some() && CACHES.iter().all(|file| book.has(file))
        });
        server.call("state", json!({})).unwrap();
        let (one, other, who) = (1 + random.below(CHAPTERS), 1 + random.below(CHAPTERS), PEOPLE[random.below(3)]);
        let (path, ledger, cache) =
            (chapter(one), format!("ledger/{one:04}.toml"), book.book.join(CACHES[random.below(2)]));
        let mut damaged = None;
        match if round < EDITS { round } else { random.below(EDITS) } {
            0 => in_secret(&book, &path, |text| format!("{}[TODO{round:02}]{}", &text[..20], &text[28..])),
            1 => in_secret(&book, &ledger, |text| {
                format!(
                    "{}{:02}{}",
                    &text[..text.find("coat ").unwrap() + 5],
                    50 + round,
                    &text[text.find("coat ").unwrap() + 7..]
                )
            }),
            2 => book.write(&path, &book.read(&chapter(other))),
            3 => {
                let [here, there, aside] =
                    [path, chapter(one % CHAPTERS + 1), "aside".into()].map(|name| book.book.join(name));
                [(&here, &aside), (&there, &here), (&aside, &there)]
                    .iter()
                    .for_each(|(from, to)| fs::rename(from, to).unwrap());
            }
            4 => book.write(&ledger, &(book.read(&ledger) + &fact(who, "life", "dead"))),
            5 => book.write(
                &format!("cast/{who}.md"),
                &format!("# {who}\n- aliases: {}\n", ["lantern", "kettle"][round % 2]),
            ),
            6 => book.write(&format!("drafts/{one:04}.md"), &book.read(&chapter(other))),
            kind => {
                let mut bytes = fs::read(&cache).unwrap();
                let at = random.below(bytes.len());
                if kind == 7 {
                    bytes[at] ^= 1
                } else {
                    bytes.truncate(at)
                }
                fs::write(&cache, &bytes).unwrap();
                damaged = Some(bytes);
            }
        }
        let fresh = book.json("check --all --no-cache");
        assert_eq!(book.json("check --all"), fresh, "round {round}");
        assert!(damaged.is_none_or(|damaged| damaged != fs::read(&cache).unwrap()), "round {round}");
        let among_all = fresh["chapters"].as_array().unwrap().iter().rfind(|report| report["number"] == one).unwrap();
        assert_eq!(&book.json(&format!("check {one}"))["chapters"][0], among_all, "round {round}");
        let served = server.call("check", json!({ "chapter": one })).unwrap();
        assert_eq!(&served["chapters"][0], among_all, "round {round}");
        assert_eq!(server.call("state", json!({})).unwrap(), book.json("state"), "round {round}");
    }
}

fn counted(book: &Sandbox, what: &str) -> usize {
    let counts = book.git(&["count-objects", "-v"]);
    counts.lines().find_map(|line| line.strip_prefix(what)?.strip_prefix(": ")?.parse().ok()).unwrap()
}

#[test]
fn history_is_packed_by_itself_and_no_object_is_dropped() {
    let book = long_book(400);
    book.write_home("stray", "Staged once, and never committed.");
    let stray = book.git(&["hash-object", "-w", "../stray"]);
    book.run("insert 2").exits(0);
    eventually("it is packed", || counted(&book, "count") == 0);
    for round in 0..12 {
        book.run(&format!("record 1 fact Mara hat hat{round}")).exits(0);
        book.run("pack").exits(0);
    }
    assert_eq!((counted(&book, "count"), counted(&book, "packs"), counted(&book, "garbage")), (0, 1, 0));
    assert_eq!(book.git(&["cat-file", "blob", stray.trim()]), "Staged once, and never committed.");
    book.git(&["fsck", "--full", "--no-dangling"]);
    (0..13).for_each(|_| _ = book.run("undo").exits(0));
    assert!(book.read(&chapter(2)).starts_with("# Part 2\n") && !book.has(&chapter(401)));
}

#[test]
fn a_long_books_debts_reach_the_queue_and_leave_it_when_mended() {
    let book = long_book(60);
    let mended = book.read(&chapter(7));
    book.write(&chapter(7), &format!("{mended}\n[TODO: end it]\n"));
    let terminal = Terminal::open(&book, 120, 40);
    terminal.shows("Review (1)");
    book.write(&chapter(9), &format!("{}\n[TODO: and this]\n", book.read(&chapter(9))));
    terminal.shows("Review (2)");
    book.write(&chapter(7), &mended);
    terminal.shows("Review (1)");
    // Chapter 60 itself has not changed.
    book.write("ledger/0059.toml", &fact("Mara", "life", "dead"));
    terminal.shows("Review (2)");
}
