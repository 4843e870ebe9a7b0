//! The stages, developing a premise, digesting an import, and lore that a card needs.

use serde_json::{Value, json};

use crate::ledgers::serving;
use crate::support::model::{Answer, Request};
use crate::support::prose::{card, english};
use crate::support::sandbox::Sandbox;

/// One reply holds what any step asks for.
pub fn inventive(request: &Request) -> Answer {
    let entry = |name: &str| json!({ "name": name, "keywords": ["statute"], "description": "- status: canon <!-- Old and strict." });
    let volume = |title: &str, chapters: Value| json!({ "title": title, "chapters": chapters, "plot": "Things turn." });
    let reply = json!({
        "premise": "An auditor hunts a forger.", "promise": "Every clue is fair.", "summary": "Rain.", "description": "Old and strict.",
        "world": [entry("Harbour law"), entry("../../.git/config")], "glossary": [entry("bonded")],
        "cast": [{ "name": "Mara Voss", "aliases": ["the auditor", "Moonbeam"], "description": "Exact.", "register": "dry" }, { "name": "Nobody Atall" }],
        "outline": "A hunt.", "volumes": [volume("Ebb (chapters 5-9)", json!(2)), volume("Flood", json!("many"))],
        "options": [{ "direction": "Go north.", "then": "It is cold." }, { "direction": "Go south.", "then": "It is warm." }], "recommended": 2,
    });
    Answer::Text(match request.task.as_str() {
        "recap" => format!("Much happened up to {}.", request.chapter),
        "outline" if request.prompt().contains("too little in it") => {
            card("Other", "\n## Scenes\n- Quay: they meet\n  - he lies to her\n  - she sees through it\n")
        }
        "outline" => card("Tide", ""),
        "draft" => english(request.chapter, 180),
        _ => reply.to_string(),
    })
}

fn statuses(book: &Sandbox) -> String {
    book.json("stages")["stages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stage| &stage["status"].as_str().unwrap()[..1])
        .collect()
}

#[test]
fn a_premise_is_developed_into_one_proposal_and_the_stages_follow_the_folder() {
    let (book, server) = serving(Sandbox::with_book("en"), inventive);
    assert_eq!(statuses(&book), "ooooooooo");
    book.run("status").says("needs a premise").says("inkgate develop");
    book.run("develop").exits(2).says("no premise");
    let done = book.run("develop An-auditor-hunts-a-forger --json").exits(0).json();
    assert_eq!(statuses(&book), "roooooooo", "nothing but the author's own line is in the book");
    assert!(server.requests("develop")[2].prompt().contains("Mara Voss"), "each step sees the ones before");
    book.run("develop").exits(0);
    assert_eq!(server.requests("develop").len(), 3, "what waits is not paid for again");

    let id = done["proposal"].as_str().unwrap();
    book.run("status").says(&format!("waits for you as {id}"));
    let hunks = book.json(&format!("diff {id}"))["hunks"].as_array().unwrap().clone();
    let wanted =
        hunks.iter().filter(|hunk| hunk["path"] != "cast/nobody-atall.md").map(|hunk| hunk["number"].to_string());
    book.run(&format!("apply {id} --hunks {}", wanted.collect::<Vec<_>>().join(","))).exits(0);
    assert!(book.has("world/git-config.md") && book.has("cast/mara-voss.md") && !book.has("cast/nobody-atall.md"));
    assert!(
        book.read("outline.md").contains("## Ebb (chapters 1-2)")
            && book.read("outline.md").contains("## Flood (chapters 3-22)")
    );
    assert_eq!(book.json("world")["glossary"][0]["name"], "bonded");
    book.run("doctor").exits(0);
    assert_eq!(statuses(&book), "rrrrroooo");

    book.run("skip chapter --reason pantser").exits(0);
    assert_eq!((statuses(&book), &book.json("stages")["stage"]), ("rrrrrsooo".into(), &json!("writing")));
    assert!(book.read("review/stages.toml").contains("pantser"));
    book.write("cards/0001.md", &card("End", "- final: yes"));
    book.run("run --approve-cards");
    book.run("stages").says("1 draft or proposal waits");
    book.run("accept 1").exits(0);
    assert_eq!(statuses(&book), "rrrrrrrrr");
}

#[test]
fn an_import_is_digested_and_then_the_author_is_asked_where_it_goes() {
    let book = Sandbox::empty();
    let ending = |number| if number < 4 { "It rained." } else { "Mara Voss, the auditor, slept." };
    book.write_home(
        "novel.txt",
        &(1..=60)
            .map(|number| format!("Chapter {number}\n\n{}\n\n{}\n\n", english(number, 180), ending(number)))
            .collect::<String>(),
    );
    book.at_home(&["import", "novel.txt", "book"]).exits(0).says("inkgate digest");
    let (book, server) = serving(book, |request| match (request.task.as_str(), request.chapter, request.attempt) {
        ("recap", 50, 1) => Answer::Status("401 Unauthorized", String::new()),
        _ => inventive(request),
    });
    assert_eq!(book.json("digest --estimate")["estimate"]["calls"], 5);
    book.run("digest").exits(2);
    assert_eq!(book.json("digest --estimate")["estimate"]["calls"], 4, "the recap that was paid for is kept");
    let id = book.run("digest --json").exits(0).json()["proposal"].as_str().unwrap().to_owned();
    assert!(
        server.requests("recap").last().unwrap().prompt().contains("Much happened up to 25."),
        "the whole is made from its parts"
    );
    assert!(!book.has("recaps") && !book.has("cast/mara-voss.md"));

    book.run(&format!("apply {id}")).exits(0);
    assert!(
        book.read("cast/mara-voss.md").starts_with("# Mara Voss\n- aliases: the auditor\n- introduced: 4\n"),
        "only names that the text has"
    );
    assert!(!book.has("cast/nobody-atall.md") && book.read("premise.md").contains("An auditor hunts"));
    assert_eq!(book.run("run --json").exits(1).json()["next_action"], "await_decision");
    assert_eq!(book.json("decision D1")["options"][1]["recommended"], true);
    book.run("answer D1 7").exits(2).says("options 1 to 2");
    book.run("answer d1 １").exits(0);
    book.run("run").exits(1);
    let plan = server.requests("outline")[0].prompt().to_owned();
    assert!(
        plan.contains("Go north.") && plan.contains("Much happened up to 60.") && !plan.contains("Go south."),
        "{plan}"
    );
    assert!(!book.json("brief 30")["user"].as_str().unwrap().contains("Go north."));
}

#[test]
fn lore_that_a_card_needs_stays_pending_until_the_author_makes_it_canon() {
    let (book, server) = serving(Sandbox::with_book("en"), inventive);
    book.approved_card(1, "- needs: Harbour law, tide tables");
    assert_eq!(book.run("run --approve-cards --json").exits(1).json()["next_action"], "resolve_world");
    book.run("run").exits(1).says("not canon yet");
    assert_eq!((server.requests("world").len(), server.requests("draft").len()), (2, 0));
    assert!(
        book.read("world/harbour-law.md").contains("- status: pending")
            && !book.json("brief 1")["user"].as_str().unwrap().contains("Old and strict")
    );
    assert_eq!(book.json("queue")["items"][0]["id"], "world/harbour-law.md");

    book.run("canon harbour-law world/tide-tables.md").exits(0);
    book.run("canon harbour-law").exits(1).says("canon already");
    book.run("run --chapters 1").exits(0);
    assert!(server.requests("draft")[0].prompt().contains("Old and strict"));
}

#[test]
fn a_thin_card_is_filled_out_once_if_it_is_an_agents_and_by_proposal_if_not() {
    let (book, server) = serving(Sandbox::with_book("en"), inventive);
    book.replace("book.toml", "min = 100\nmax = 300", "min = 9000\nmax = 12000");
    assert_eq!(book.run("run --json").exits(1).json()["next_action"], "await_card_approval");
    assert!(
        book.read("cards/0001.md").starts_with("# Tide\n") && book.read("cards/0001.md").contains("  - he lies to her")
    );
    book.run("run").exits(1);
    assert_eq!(
        server.requests("outline").iter().filter(|request| request.chapter == 1).count(),
        2,
        "though it is thin still"
    );

    book.write("cards/0004.md", &card("Mine", "- hidden: Pell"));
    let id = book.run("expand 4 --json").exits(0).json()["proposal"].as_str().unwrap().to_owned();
    assert!(!book.read("cards/0004.md").contains("Scenes"));
    book.run(&format!("apply {id}")).exits(0);
    assert!(book.read("cards/0004.md").contains("- hidden: Pell\n\n## Scenes\n- Quay: they meet"));
}
