//! The reviewer, the questions that agents ask, and the notes that the author gives them.

use serde_json::{Value, json};

use crate::rolling::connected;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::{card, chapter, english, fact};
use crate::support::sandbox::Sandbox;

const SLIP: &str = "Mara raised her left hand and waved it.";

fn point(kind: &str, quote: &str, against: &str) -> Value {
    json!({ "kind": kind, "quote": quote, "against": against, "problem": format!("A {kind} fault."), "contradiction": true })
}

/// Chapter 1 took Mara's hand, and the draft of chapter 2 has her wave it.
fn reviewed(review: Value, confirms: bool) -> (Sandbox, Server) {
    let (book, server) = connected("en", move |request| match (request.task.as_str(), request.chapter) {
        ("draft", 2) if request.attempt == 1 => Answer::Text(format!("{}\n\n{SLIP}", english(2, 150))),
        ("draft", number) => Answer::Text(english(number + 10, 150)),
        (_, 2) if request.prompt().contains("<established>") => {
            Answer::Text(json!({ "reason": "", "contradiction": confirms }).to_string())
        }
        (_, 2) if request.prompt().contains(SLIP) => Answer::Text(review.to_string()),
        _ => Answer::Text(json!({ "findings": [] }).to_string()),
    });
    book.replace("book.toml", "review = false", "review = true");
    book.write("chapters/0001.md", &chapter(1, "The rope took the hand clean off."));
    book.write("cast/mara.md", "# Mara\n");
    book.write("ledger/0001.toml", &fact("Mara", "left hand", "lost at sea"));
    (2..=3).for_each(|number| book.approved_card(number, "- cast: Mara"));
    (book, server)
}

fn severities(book: &Sandbox) -> Vec<Value> {
    let report = book.json("check 2");
    let findings = report["chapters"][0]["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["rule"] == "story_review").map(|finding| finding["severity"].clone()).collect()
}

#[test]
fn a_block_needs_both_quotations_found_and_goes_to_the_author_and_not_to_repair() {
    let findings = [
        point("continuity", "raised her left hand", "- Mara · left hand: lost at sea (ch. 1)"),
        point("world", "and waved it", "Nobody in the harbour may wave"),
        point("causality", "words that the chapter never had", "Mara finds the seal"),
        point("card", "", "Mara finds the seal"),
    ];
    let (book, server) = reviewed(json!({ "findings": findings, "lessons": ["Mara has one hand."] }), true);
    let ran = book.run("run --json").exits(1).says("only you can settle it").json();
    assert_eq!((&ran["drafted"], &ran["next_action"]), (&json!([]), &json!("await_quality_gate")));
    assert_eq!(severities(&book), ["block", "warn", "warn"]);
    assert!(server.requests("repair").is_empty());
    book.run("accept 2").exits(1).says("lost at sea");
    book.run("review 2 --show").exits(0).says("3 points; 1 more");

    book.replace("ledger/0001.toml", "lost at sea", "only bruised");
    assert_eq!(severities(&book), ["warn", "warn"], "a block falls with the fact that it quoted");
    book.replace("ledger/0001.toml", "only bruised", "lost at sea");
    book.replace("drafts/0002.md", "her left hand", "her one hand");
    assert_eq!((severities(&book), &book.json("status")["unreviewed"]), (vec![json!("warn")], &json!([2])));
    book.run("run --chapters 1").exits(0);
    assert!(server.requests("draft")[1].prompt().contains("(ch. 2) Mara has one hand."));
    assert!(!book.run("brief 1").stdout.contains("one hand."));
}

#[test]
fn a_contradiction_that_the_reviewer_does_not_stand_by_only_warns() {
    let (book, _server) =
        reviewed(json!({ "findings": [point("continuity", SLIP, "Mara · left hand: lost at sea")] }), false);
    book.run("run --chapters 2").exits(0);
    assert_eq!(severities(&book), ["warn"]);
    book.run("accept 2").exits(0);
    book.run("review 2").exits(0).says("A continuity fault.");
}

#[test]
fn unusable_reviews_keep_the_draft_are_tried_first_next_time_and_two_end_the_run() {
    let (book, server) = connected("en", |request| match request.task.as_str() {
        "review" if request.attempt > 3 => Answer::Text("```json\n{\"findings\": []}\n```".into()),
        "review" => Answer::Text("{\"findings\": [{\"quote\": \"æ".into()),
        _ => Answer::Text(english(request.chapter, 150)),
    });
    book.replace("book.toml", "review = false", "review = true");
    (1..=3).for_each(|number| book.approved_card(number, ""));
    let ran = book.run("run --json").exits(2).says("no usable reply for 1, 2").json();
    assert_eq!(
        (&ran["outcome"], &ran["drafted"], &book.json("status")["unreviewed"]),
        (&json!("blocked"), &json!([1, 2]), &json!([1, 2]))
    );
    book.run("queue").says("Not reviewed");
    assert_eq!(book.json("run")["drafted"], json!([3]));
    assert_eq!(server.requests("review").iter().map(|request| request.chapter).collect::<Vec<_>>()[6..8], [1, 2]);
    assert_eq!(book.json("status")["unreviewed"], json!([3]));
}

const QUESTION: &str = "\n## Question\n- question: Does Oren die in the flood?\n- option: He drowns → Mara is alone\n\
    - option: He lives → he can testify\n- recommended: 1\n- revisit if: Oren: life; the weather";

fn asking(request: &Request) -> Answer {
    Answer::Text(match request.task.as_str() {
        "outline" if request.prompt().contains("sent back") => {
            card("The rescue", "").replace("She has it", "Oren is pulled out")
        }
        "outline" if request.chapter > 1 => card("The flood", QUESTION),
        "outline" => card("The quay", ""),
        "world" => json!({ "name": "tide law", "keywords": ["tide law"], "description": "No boat leaves on the ebb." })
            .to_string(),
        _ => english(request.chapter, 150),
    })
}

#[test]
fn a_question_parks_its_chapter_while_other_work_goes_on_and_is_asked_once() {
    let (book, server) = connected("en", asking);
    book.write("cast/oren.md", "# Oren\n");
    book.write("cards/0001.md", &card("The quay", ""));
    book.write("cards/0005.md", &card("Later", "- needs: tide law"));
    let ran = book.run("run --chapters 4 --approve-cards --json").exits(1).json();
    assert_eq!(
        (&ran["drafted"], &ran["next_action"], &ran["chapter"]),
        (&json!([1]), &json!("await_decision"), &json!(2))
    );
    assert!(!book.has("cards/0003.md") && !book.read("cards/0002.md").contains("Question"));
    assert_eq!(server.requests("world").len(), 1, "lore for a later card does not rest on the answer");
    assert_eq!(book.json("decision D1")["revisit_if"], json!(["Oren: life"]));

    book.run("answer D1 2").exits(0).says("planned again");
    assert_eq!(book.json("run --chapters 3 --approve-cards")["drafted"], json!([2, 3, 4]));
    assert!(book.read("cards/0002.md").contains("Oren is pulled out"));
    assert!(server.requests("draft")[2].prompt().contains("Does Oren die in the flood? → He lives"));
    assert!(!book.has("review/decisions/D2.toml"));

    let is_open = || book.json("queue")["items"].as_array().unwrap().iter().any(|item| item["kind"] == "decision");
    book.run("record 3 fact Oren mood grim").exits(0);
    assert!(!is_open());
    book.run("record 3 fact Oren life dead").exits(0);
    assert!(is_open());
    book.run("decision D1").says("has changed: Oren: life");
    book.run("answer D1 1 --revisit-if nonsense").exits(2).says("names no card, entry or fact");
    book.run("answer D1 1").exits(0);
    assert!(!is_open());
}

#[test]
fn the_reviewer_may_ask_one_sound_question_about_the_next_chapter() {
    let options =
        [json!({ "option": "Keep it", "then": "She is hunted" }), json!({ "option": "Burn it", "then": "No proof" })];
    for (recommended, next) in [(2, "await_decision"), (7, "await_card_approval")] {
        let question =
            json!({ "question": "What becomes of the seal?", "options": options, "recommended": recommended });
        let (book, _server) = reviewed(json!({ "findings": [], "questions": [question] }), true);
        book.write("cards/0004.md", &card("Later", ""));
        assert_eq!(book.json("run --chapters 3")["next_action"], next);
    }
}

#[test]
fn a_draft_or_a_card_goes_back_with_a_note() {
    let (book, server) = connected("en", |request| {
        if request.task == "draft" { Answer::Text(english(request.attempt as u64, 150)) } else { asking(request) }
    });
    book.run("run --chapters 1 --approve-cards").exits(0);
    book.run("send-back 1 Less weather, more Mara").exits(0);
    assert_eq!(book.next_action(), "continue_existing_cards");
    book.run("run --chapters 1").exits(0);
    let again = server.requests("draft").pop().unwrap();
    assert!(again.prompt().contains("- Less weather, more Mara") && again.prompt().contains(&english(1, 150)));

    book.run("send-back 1 --card Save Oren").exits(0);
    assert_eq!(book.json("run")["next_action"], "await_card_approval");
    assert!(book.read("cards/0001.md").contains("The rescue") && !book.has("drafts/0001.md"));

    book.replace("cards/0001.md", "Oren is pulled out", "My own words");
    book.run("send-back 1 Once more").exits(0);
    book.run("run --approve-cards").exits(1);
    book.run("run --approve-cards").exits(1).says("waits as P");
    assert!(book.read("cards/0001.md").contains("My own words"), "the author's card changes only by proposal");
}

#[test]
fn steering_reaches_only_the_chapters_that_it_names() {
    for (language, typed) in [
        ("en", "* chapter 2 : Rain.\r\n- Chapters 9–: Snow.\r\n"),
        ("zh", "- 第２章：Rain.\r\n- 第9章至第12章：Snow.\r\n"),
    ] {
        let book = Sandbox::with_book(language);
        book.run("steer Keep Oren off stage --chapters 3-4").exits(0);
        book.write(
            "notes/steering.md",
            &format!("\u{feff}{}{typed}- Short sentences.\r\n", book.read("notes/steering.md")),
        );
        let told = |words: &str| {
            (1..=9).filter(|number| book.run(&format!("brief {number}")).stdout.contains(words)).collect::<Vec<_>>()
        };
        assert_eq!([told("Oren off stage"), told("Rain."), told("Snow.")], [vec![3, 4], vec![2], vec![9]]);
        assert_eq!(told("Short sentences").len(), 9);
    }
}
