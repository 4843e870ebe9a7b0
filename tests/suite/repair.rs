//! Repair never makes a draft worse, and always ends.

use crate::rolling::connected;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::english;
use crate::support::sandbox::Sandbox;

/// A book whose first draft is `draft`, and whose repairs are answered by `repair`.
fn drafting(draft: String, repair: impl Fn(&Request) -> String + Send + Sync + 'static) -> (Sandbox, Server) {
    let (book, server) = connected("en", move |request| {
        Answer::Text(if request.task == "draft" { draft.clone() } else { repair(request) })
    });
    book.approved_card(1, "- forbid: copper sparrow");
    (book, server)
}

#[test]
fn only_the_edits_that_help_and_were_asked_for_are_kept() {
    let draft = format!("A copper sparrow sat there.\n\n{}\n\nThe copper sparrow fell.", english(1, 120));
    let (book, server) = drafting(draft, |request| {
        let last = request.targets().pop().unwrap();
        match request.attempt {
            1 => format!(
                "Here is the revised draft:\n¶1 A tin bird sat there.\n¶2 Nobody asked for this.\n¶{last} It fell. [TODO: say how]"
            ),
            _ => format!("**¶{last}:** The bird fell.\n\nLet me know if you would like any changes."),
        }
    });
    book.run("run --chapters 1").exits(0);
    assert_eq!(
        book.read("drafts/0001.md"),
        format!("# Chapter 1: Night tide\n\nA tin bird sat there.\n\n{}\n\nThe bird fell.\n", english(1, 120))
    );
    assert_eq!(server.requests("repair").len(), 2);
    assert!(book.json("diff P1")["reply"].as_str().unwrap().contains("Nobody asked"), "dropped words are still kept");
}

#[test]
fn a_worse_version_is_never_kept_and_the_breaker_survives_restarts() {
    let (book, server) = drafting(english(1, 80), |request| match request.attempt {
        1 => format!("¶{} Less.", request.targets()[0]),
        2 => format!("¶{} A copper sparrow. {}", request.targets()[0], english(5, 100)),
        _ => english(6, 30),
    });
    assert_eq!(book.json("run")["outcome"], "stagnated");
    assert!(book.read("drafts/0001.md").ends_with(&format!("\n\n{}\n", english(1, 80))));
    assert_eq!(book.json("diff P1")["deltas"][0]["verdict"], "regressed");
    assert!(server.requests("repair")[2].prompt().contains("take a different way"));

    book.replace("cards/0001.md", "- hook: A knock", "-  Hook： a knock!");
    book.run("approve 1").exits(0);
    book.run("run").exits(1);
    assert_eq!(server.requests("repair").len(), 4, "neither running again nor a cosmetic change buys more attempts");

    book.replace("cards/0001.md", "The tide", "A fire");
    assert_eq!(book.next_action(), "repair_draft");
    book.run("run").exits(1);
    book.run("retry 1").exits(0);
    book.run("undo").exits(0);
    assert_eq!(book.next_action(), "await_quality_gate");
    assert_eq!(server.requests("repair").len(), 8);
}

#[test]
fn slow_progress_ends_when_the_budget_does() {
    let (book, server) = drafting(english(1, 10), |request| {
        english(request.attempt as u64 + 1, 10 + 5 * request.attempt).replace("\n\n", " ")
    });
    assert_eq!(book.json("run")["outcome"], "exhausted");
    assert_eq!(server.requests("repair").len(), 6);
    assert_eq!(book.json("check 1")["chapters"][0]["length"], 40);
}

#[test]
fn chatter_and_doubled_paragraphs_are_removed_without_a_model() {
    let body = english(1, 150);
    let doubled = body.lines().next().unwrap();
    let (book, server) =
        drafting(format!("Sure! Here is the chapter you asked for:\n\n{body}\n\n{doubled}\n\nWord count: 190"), |_| {
            String::new()
        });
    book.run("run --chapters 1").exits(0);
    assert_eq!(book.read("drafts/0001.md"), format!("# Chapter 1: Night tide\n\n{body}\n"));
    assert!(server.requests("repair").is_empty());
}

#[test]
fn a_reply_that_is_the_whole_chapter_is_read_as_edits() {
    let (book, _server) =
        drafting(english(1, 80), |_| format!("# Night tide\n\n{}\n\n{}", english(1, 80), english(2, 80)));
    book.run("run --chapters 1").exits(0);
    assert_eq!(book.json("check 1")["chapters"][0]["length"], 160);
}

#[test]
fn an_instruction_parroted_back_never_enters_the_draft() {
    let (book, _server) =
        drafting(format!("{}\n\nA copper sparrow sang.", english(1, 120)), |request| match request.attempt {
            1 => format!("¶{} Give its number and the word DELETE.", request.targets()[0]),
            _ => format!("¶{} DELETE", request.targets()[0]),
        });
    book.run("run --chapters 1").exits(0);
    assert!(book.read("drafts/0001.md").ends_with(&format!("{}\n", english(1, 120))));
}

#[test]
fn a_draft_that_the_author_wrote_is_repaired_only_by_proposal() {
    let (book, server) = drafting(String::new(), |request| format!("¶{} {}", request.targets()[0], english(3, 100)));
    let mine = format!("# Mine\n\n{}\n", english(1, 80));
    book.write("drafts/0001.md", &mine);
    book.run("run").exits(1).says("waits as P1");
    book.run("run").exits(1).says("a repair waits as P1");
    assert_eq!((book.read("drafts/0001.md"), server.requests("repair").len()), (mine, 1));
    book.run("apply P1").exits(0);
    book.run("accept 1").exits(0);
    assert!(book.read("review/origins/0001.toml").contains("origin = \"author\""));
}
