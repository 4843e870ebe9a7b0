//! Chapters that change places, and people who change names.

use serde_json::json;

use crate::support::eventually;
use crate::support::model::{Answer, Server};
use crate::support::prose::{card, chapter, fact};
use crate::support::sandbox::{BINARY, Sandbox};

/// Each chapter, card and ledger says which it began as.
fn three_chapters() -> Sandbox {
    let book = Sandbox::with_book("en");
    for number in 1..=3 {
        book.write(
            &format!("chapters/000{number}.md"),
            &format!("# Chapter {number}: Tide\n\nOpening {number}.\n\nClosing {number}.\n"),
        );
        book.write(&format!("cards/000{number}.md"), &card(&format!("Card {number}"), ""));
        book.write(&format!("ledger/000{number}.toml"), &fact("Mara", &format!("coin {number}"), "kept"));
    }
    book.git(&["add", "."]);
    book.git(&["-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qm", "three chapters"]);
    book
}

#[track_caller]
fn assert_holds(book: &Sandbox, number: u32, former: u32) {
    let text = book.read(&format!("chapters/000{number}.md"));
    assert!(
        text.starts_with(&format!("# Chapter {number}: Tide")) && text.contains(&format!("Opening {former}.")),
        "{text}"
    );
    assert!(book.read(&format!("cards/000{number}.md")).contains(&format!("Card {former}")));
    assert!(book.read(&format!("ledger/000{number}.toml")).contains(&format!("coin {former}")));
}

#[test]
fn cards_and_ledgers_follow_their_chapters_and_undo_puts_all_back() {
    let book = three_chapters();
    let story = || book.git(&["rev-parse", "HEAD:chapters", "HEAD:cards", "HEAD:ledger"]);
    let before = story();
    for (command, places) in [
        ("insert 2", &[(1, 1), (3, 2), (4, 3)][..]),
        ("split 2 --line 5", &[(2, 2), (4, 3)]),
        ("merge 1", &[(1, 1), (2, 3)]),
        ("move 3 --to 1", &[(1, 3), (2, 1), (3, 2)]),
        ("delete 1", &[(1, 2), (2, 3)]),
    ] {
        book.run(command).exits(0);
        places.iter().for_each(|&(number, former)| assert_holds(&book, number, former));
        match command {
            "merge 1" => assert!(
                book.read("chapters/0001.md").contains("Closing 2.")
                    && book.read("ledger/0001.toml").contains("coin 2")
            ),
            "split 2 --line 5" => assert!(
                book.read("chapters/0003.md").ends_with("\n\nClosing 2.\n")
                    && !book.read("chapters/0002.md").contains("Closing")
            ),
            _ => {}
        }
        book.assert_clean();
        book.run("undo").exits(0);
        assert_eq!(story(), before, "{command}");
    }
}

#[test]
fn a_proposal_follows_its_chapter() {
    let book = three_chapters();
    let id = book.propose(3, &book.read("chapters/0003.md").replace("Closing", "Ending"));
    book.run("delete 1").exits(0);
    book.run(&format!("apply {id}")).exits(0);
    assert_eq!(book.read("chapters/0002.md"), "# Chapter 2: Tide\n\nOpening 3.\n\nEnding 3.\n");
    assert_eq!(book.json("status")["accepted"], json!([1, 2]));
}

#[test]
fn nothing_moves_under_a_live_run() {
    let mut book = three_chapters();
    let server = Server::start(|_| Answer::Stall("The tide".into()));
    book.connect(&server);
    book.approved_card(4, "");
    let mut run = book.command(BINARY, &book.book, &["run"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    eventually("the run asks", || !server.requests("draft").is_empty());
    book.run("delete 1").says("A job is going");
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_holds(&book, 1, 1);
}

#[test]
fn a_new_name_is_a_proposal_that_leaves_longer_words_alone() {
    let book = three_chapters();
    book.write("chapters/0002.md", &chapter(2, "Ysolde’s boat passed Ysoldeholm."));
    book.write("cast/ysolde.md", "# Ysolde\n\nShe rows.\n");
    let id = book.json("rename Ysolde Edda")["id"].as_str().unwrap().to_owned();
    assert!(book.read("chapters/0002.md").contains("Ysolde’s"));
    book.run(&format!("apply {id}")).exits(0);
    assert!(book.read("chapters/0002.md").ends_with("Edda’s boat passed Ysoldeholm.\n"));
    book.run("cast").says("Edda");
    book.run("rename Nobody Else").says("nowhere in the book");
}
