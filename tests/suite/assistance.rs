//! The editor's takes, continuing from the caret, and talking about the book.

use serde_json::json;

use crate::rolling::connected;
use crate::support::eventually;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::{card, english};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::*;
use crate::support::texts::{PLAIN_EN, PLAIN_ZH};

const CHAPTER: &str = "chapters/0001.md";

fn with_chapter(language: &str, answer: impl Fn(&Request) -> String + Send + Sync + 'static) -> (Sandbox, Server) {
    let (book, server) = connected(language, move |request| Answer::Text(answer(request)));
    book.write(CHAPTER, &format!("# One\n\n{}\n", if language == "zh" { PLAIN_ZH } else { PLAIN_EN }));
    ["Mara", "Tobin", "沈禾", "老葛"]
        .iter()
        .for_each(|name| book.write(&format!("cast/{name}.md"), &format!("# {name}\n")));
    (book, server)
}

fn paragraph(text: &str, number: usize) -> &str {
    text.split("\n\n").nth(number - 1).unwrap()
}

#[test]
fn a_passage_is_revised_in_several_takes_and_applying_one_closes_the_rest() {
    let (book, server) = with_chapter("en", |request| match request.attempt {
        1 => "¶2 \"Sixty-three,\" the carter growled.\n¶1 Nobody asked for this.".into(),
        2 => "\"Sixty-three,\" said the carter, and spat.".into(),
        _ => "¶2 \"Seventy,\" said the carter.".into(),
    });
    let before = book.read(CHAPTER);
    let ran = book
        .run("revise 1 --lines 5 --takes 3 make him surly --json")
        .exits(0)
        .says("changes a name or a number")
        .json();
    assert_eq!((&ran["takes"], book.read(CHAPTER)), (&json!(["P1", "P2"]), before.clone()));
    assert!(
        server.requests("revise")[0].prompt().contains("Revise ¶2 of chapter 1 as the author asks: make him surly")
    );
    assert!(server.requests("revise")[1].prompt().contains("the carter growled"), "a take is told of those before it");
    book.run("diff P2").says("Length +1%");
    book.run("apply P2").exits(0);
    assert_eq!(book.read(CHAPTER), before.replace("said the carter.", "said the carter, and spat."));
    assert_eq!(book.json("status")["proposals"], json!([]));
    book.run("undo").exits(0);
    assert_eq!(book.json("status")["proposals"], json!(["P1", "P2"]));
    book.run("revise 1 --lines 400 shorter").exits(2).says("No paragraph is on those lines");
}

#[test]
fn guards_hold_back_a_take_that_goes_too_far_unless_they_are_lifted() {
    let cases = [
        ("en", format!("¶1 {}", paragraph(PLAIN_EN, 1).replace("Mara", "Tobin")), "name or a number (Mara, Tobin)"),
        ("zh", format!("¶1 {}", paragraph(PLAIN_ZH, 1).replace("六十一", "七十")), "name or a number (七十, 六十一)"),
        ("en", format!("¶2 {}", english(3, 120)), "adds more than 30%"),
        ("en", "¶1 DELETE\n¶3 DELETE".to_owned(), "cuts more than 30%"),
    ];
    for (language, reply, why) in cases {
        let (book, _server) = with_chapter(language, move |_| reply.clone());
        book.run("revise 1 livelier").exits(0).says(why).says("--loose");
        assert_eq!(book.json("status")["proposals"], json!([]));
        assert_eq!(book.json("revise 1 livelier --loose")["takes"], json!(["P2"]));
    }
    let (book, _server) = with_chapter("en", |_| format!("¶1 {}", paragraph(PLAIN_EN, 1).replace("Mara", "Tobin")));
    assert_eq!(
        book.json("revise 1 Tobin counts them instead")["takes"],
        json!(["P1"]),
        "what was asked for is no fault"
    );

    let (book, _server) = with_chapter("en", |_| {
        english(5, 400).split("\n\n").zip(1..).map(|(text, at)| format!("¶{at} {text}\n")).collect()
    });
    book.write(CHAPTER, &format!("# One\n\n{}\n", english(4, 400)));
    book.run("revise 1 livelier").says("rewrites more than 70%");
}

#[test]
fn proofreading_corrects_and_does_not_reword() {
    let (book, _server) = with_chapter("en", |request| match request.attempt {
        1 => format!("¶1 {}\n¶5 He pondered, pocketed the money for sixty-one, and left.", paragraph(PLAIN_EN, 1)),
        _ => "None.".into(),
    });
    let clean = book.read(CHAPTER);
    book.replace(CHAPTER, "ferry was late", "fery was was late");
    book.run("proofread 1").exits(0).says("rewords more than a correction");
    book.run("apply P1").exits(0);
    assert_eq!(book.read(CHAPTER), clean);
    book.run("proofread 1 --lines 5").exits(0).says("nothing to change");
}

#[test]
fn a_hidden_name_reaches_no_request_for_prose_and_survives_a_revision() {
    let (book, server) = with_chapter("en", |_| "¶1 The ferry was late, and {{?}} counted sixty-one crates.".into());
    book.write("cards/0001.md", &card("One", "- hidden: Mara"));
    book.run("steer Let Mara shine --chapters 1").exits(0);
    book.run("revise 1 give Mara less to do").exits(0).says("hidden character");
    book.run("continue 1 bring Mara back --takes 2");
    let requests = [server.requests("revise"), server.requests("continue")].concat();
    assert_eq!(requests.len(), 3);
    assert!(requests.iter().all(|request| !request.prompt().replace("Mara finds", "").contains("Mara")));
}

#[test]
fn a_chapter_is_continued_from_a_line_without_what_the_model_repeats() {
    let (book, server) = with_chapter("en", |request| match request.attempt {
        1 => "\"Sixty-three,\" said the carter. He did not look at her.".into(),
        _ => "Sure! Here is the next part of the chapter:\n\nShe laughed.".into(),
    });
    let before = book.read(CHAPTER);
    let ran = book.json("continue 1 --line 5 --takes 2");
    assert_eq!(ran["replies"], json!(["\n\nHe did not look at her.", "\n\nShe laughed."]));
    assert!(server.requests("continue")[0].prompt().contains("said the carter.\n</chapter_so_far>"));
    book.run("apply P2").exits(0);
    assert_eq!(book.read(CHAPTER), before.replace("said the carter.", "said the carter.\n\nShe laughed."));
}

const WAYS: &str = "She follows the carter up the lane.\n\nShe finds two crates in the ditch.";

#[test]
fn a_question_is_answered_over_the_briefing_a_search_and_a_bounded_conversation() {
    let (book, server) =
        with_chapter("en", |request| if request.task == "ask" { WAYS.into() } else { card("The ditch", "") });
    book.write("chapters/0002.md", &format!("# Two\n\n{}\n", english(2, 900)));
    book.write("premise.md", "# Premise\n\nA clerk can count.\n");
    book.run("ask why did the carter bite one of the coins").exits(0).says(WAYS);
    let first = &server.requests("ask")[0];
    assert!(first.prompt().contains("A clerk can count.") && first.prompt().contains("bit one of the coins"));
    (0..8).for_each(|number| _ = book.run(&format!("ask question {number} --chapter 1")).exits(0));
    let last = server.requests("ask").pop().unwrap();
    assert_eq!(last.prompt().matches("<author_asked>").count(), 6);
    book.run("ask --new another matter").exits(0);
    book.run("ask and then").exits(0);
    assert_eq!(server.requests("ask").pop().unwrap().prompt().matches("<author_asked>").count(), 1);
    assert_eq!(book.json("ask")["turns"][0]["question"], "and then");

    book.run("file P1 --as note").exits(0);
    assert!(book.read("notes/ask-P1.md").ends_with(&format!("coins\n\n{WAYS}\n")));
    let proposal = book.json("file P2 --as proposal --paragraphs 1")["proposal"].as_str().unwrap().to_owned();
    book.run(&format!("apply {proposal}")).exits(0);
    assert!(book.read(CHAPTER).ends_with("up the lane.\n\nShe follows the carter up the lane.\n"));
    book.run("file P1 --as card --paragraphs 2").exits(0);
    assert_eq!(
        (book.read("cards/0003.md").as_str(), book.next_action().as_str()),
        ("- goal: She finds two crates in the ditch.\n", "repair_outline_cards")
    );
    book.run("file P1 --as note --paragraphs 9").exits(2).says("2 paragraphs");
}

#[test]
fn in_the_workstation_a_question_is_asked_and_one_idea_of_the_reply_is_filed() {
    let (book, _server) = with_chapter("en", |_| WAYS.into());
    let terminal = Terminal::open(&book, 100, 30);
    terminal
        .shows("no card")
        .press("Qtwo ways out\r")
        .shows("the latest first")
        .shows("? two ways out")
        .shows("in the ditch");
    terminal.press("jj\r").shows("Paragraph 2").press(RIGHT).press("\r\r").shows("Filed as cards/0002.md");
    assert_eq!(book.read("cards/0002.md"), "- goal: She finds two crates in the ditch.\n");
}

#[test]
fn in_the_editor_takes_are_tried_in_place_and_a_selection_is_revised() {
    let (book, server) = with_chapter("en", |request| match request.task.as_str() {
        "continue" => format!("Take number {}.", ["one", "two", "three"][request.attempt - 1]),
        _ => format!("¶6 The rain began{}", ".".repeat(request.attempt)),
    });
    let (before, terminal) = (book.read(CHAPTER), Terminal::open(&book, 100, 40));
    terminal
        .shows("no card")
        .press(UP)
        .shows("The ferry")
        .press("e")
        .press(TO_END)
        .press("\x0f")
        .shows("3 takes are ready");
    assert_eq!(book.read(CHAPTER), before, "nothing goes in unasked");
    terminal
        .press("\x0f")
        .shows("Take number one.")
        .press("\x0f")
        .shows("Take number two.")
        .hides("Take number one.")
        .press("!");
    eventually("it is saved", || book.read(CHAPTER).ends_with("Take number two.!"));
    terminal
        .press("\x1b[1;2H\x0c")
        .shows("1 selected paragraph")
        .press("rain\r\r\r")
        .shows("3 takes wait as")
        .shows("The rain began")
        .shows("of the wording");
    assert!(server.requests("revise").len() == 3 && server.requests("revise")[0].prompt().contains("Revise ¶6 of"));
    terminal.shows("Review (3)").press("a").shows("Applied");
    assert!(book.read(CHAPTER).ends_with("The rain began.\n"));
}

#[test]
fn the_workstation_charts_the_repairs_gives_the_advice_and_sends_a_draft_back() {
    let (book, terminal) = crate::workstation::demo("en");
    terminal
        .shows("score 120")
        .shows("✗")
        .shows("repair made no progress")
        .press("u")
        .shows("The plans need a maker")
        .press(ESCAPE);
    terminal
        .hides("Reason")
        .press("A")
        .shows("7. span edits with help")
        .shows("the first draft")
        .press(ESCAPE)
        .hides("the first draft");
    terminal.press("NLeave the plans unsigned\r").shows("sent back");
    book.run("brief 7").says("Leave the plans unsigned");
    terminal.press("gm").shows("By task").press("gfSlower\r\r\r").shows("chapters 7–9 only");
}
