//! Another agent at work on the book, over stdio.

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::prose::{card, chapter};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::Terminal;

#[test]
fn what_it_submits_meets_the_gates_and_shows_in_the_workstation() {
    let book = Sandbox::with_book("en");
    let (terminal, mut client) = (Terminal::open(&book, 120, 30), Client::of(&book));
    let draft = |ending: &str| json!({ "chapter": 1, "text": chapter(1, ending) });
    client.call("submit_card", json!({ "chapter": 1, "text": card("Night tide", "- forbid: kraken") })).unwrap();
    assert!(client.call("submit_draft", draft("It ended.")).unwrap_err().contains("turn"), "the card is not approved");
    book.run("approve 1").exits(0);
    assert_eq!(client.call("submit_draft", draft("The kraken rose.")).unwrap()["blocked"], true);
    assert_eq!(client.call("submit_draft", draft("The heron rose.")).unwrap()["blocked"], false);
    terminal.shows("◐ 1 Night tide");
    book.run("accept 1").exits(0);
    assert!(client.call("submit_draft", draft("The gull rose.")).is_err());
    assert!(client.call("propose", draft("The gull rose.")).unwrap()["id"].is_string());
    assert!(book.read("chapters/0001.md").contains("heron"));
    client.call("submit_entry", json!({ "kind": "cast", "name": "Edda", "text": "She rows." })).unwrap();
    book.run("cast").says("pending");
}

#[test]
fn it_has_nothing_that_is_the_authors() {
    let book = Sandbox::with_book("en");
    book.write("notes/secret.md", "Mine.");
    let mut client = Client::of(&book);
    let listed = client.ask("tools/list", json!({}));
    let writing = listed["tools"].as_array().unwrap().iter().filter(|tool| tool["annotations"]["readOnlyHint"] != true);
    let names: Vec<_> = writing.map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["submit_card", "submit_draft", "submit_ledger", "submit_entry", "propose"]);
    for path in ["notes/secret.md", "../book/notes/secret.md", "cast/../notes/secret.md"] {
        assert!(client.call("read", json!({ "path": path })).is_err(), "{path}");
    }
}

#[test]
fn drafts_that_never_improve_trip_the_breaker() {
    let book = Sandbox::with_book("en");
    book.approved_card(1, "- forbid: kraken");
    let mut client = Client::of(&book);
    let draft =
        |attempt: usize| json!({ "chapter": 1, "text": chapter(1, &format!("The kraken rose {attempt} times.")) });
    client.call("submit_draft", draft(0)).unwrap();
    let commits = book.git(&["log", "--oneline"]);
    for probe in ["", "Test.", "Does this pass?"].repeat(4) {
        assert!(client.call("submit_draft", json!({ "chapter": 1, "text": probe })).is_err());
    }
    assert_eq!(book.git(&["log", "--oneline"]), commits, "a probe is no attempt");
    assert!((1..=10).any(|attempt| client.call("submit_draft", draft(attempt)).is_err()));
    assert!(client.call("submit_draft", json!({ "chapter": 1, "text": chapter(1, "It ended.") })).is_err());
}

#[test]
fn a_proposal_keeps_the_heading_that_it_leaves_out_and_an_empty_one_is_refused() {
    let book = Sandbox::with_book("en");
    book.write("chapters/0001.md", &chapter(1, "The heron rose."));
    let mut client = Client::of(&book);
    assert!(client.call("propose", json!({ "chapter": 1, "text": " \n" })).is_err());
    let revised = chapter(1, "The gull rose.");
    let filed = client.call("propose", json!({ "chapter": 1, "text": revised.split_once('\n').unwrap().1 })).unwrap();
    book.run(&format!("apply {}", filed["id"].as_str().unwrap())).exits(0);
    assert_eq!(book.read("chapters/0001.md"), revised);
}
