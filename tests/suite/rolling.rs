//! The rolling loop against a model on loopback.

use std::time::Duration;

use serde_json::json;

use crate::support::eventually;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::{card, chinese, english};
use crate::support::sandbox::{BINARY, Sandbox};

fn obliging(request: &Request) -> Answer {
    match request.task.as_str() {
        "outline" => Answer::Text(card(&format!("Tide {}", request.chapter), "")),
        _ => Answer::Text(english(request.chapter, 180)),
    }
}

pub fn connected(language: &str, answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> (Sandbox, Server) {
    let (mut book, server) = (Sandbox::with_book(language), Server::start(answer));
    book.connect(&server);
    (book, server)
}

#[test]
fn the_loop_plans_drafts_repairs_stops_and_is_released() {
    let (book, server) = connected("en", |request| match (request.task.as_str(), request.chapter) {
        ("draft", 2) => Answer::Text(english(2, 80)),
        ("repair", 2) => Answer::Text(format!("¶{} {}", request.targets()[0], english(22, 90))),
        ("draft" | "repair", 4) => Answer::Text(english(4, 40)),
        _ => obliging(request),
    });
    let planned = book.run("run --json").exits(1).json();
    assert_eq!((&planned["drafted"], &planned["next_action"]), (&json!([]), &json!("await_card_approval")));
    assert_eq!(book.json("status")["pending_cards"], json!([1, 2, 3]));
    assert!(server.requests("draft").is_empty());

    book.run("approve 1 2 3").exits(0);
    let drafted = book.run("run --json").exits(0).json();
    assert_eq!(
        (&drafted["drafted"], &drafted["outcome"], &drafted["next_action"]),
        (&json!([1, 2, 3]), &json!("cleared"), &json!("await_human_review"))
    );
    assert_eq!(server.requests("repair").len(), 1);
    assert!(
        book.read("drafts/0002.md").contains(english(2, 80).lines().last().unwrap()),
        "paragraphs that were not asked for are untouched"
    );
    assert!(
        server.requests("draft")[2].prompt().contains(english(2, 80).lines().last().unwrap()),
        "a draft is story so far for the next"
    );
    book.run("run").exits(1).says("3 drafts wait");
    book.run("accept 1 2 3").exits(0);

    let stuck = book.run("run --chapters 2 --approve-cards --json").exits(1).json();
    assert_eq!(
        (&stuck["drafted"], &stuck["outcome"], &stuck["next_action"]),
        (&json!([]), &json!("stagnated"), &json!("await_quality_gate"))
    );
    assert_eq!(book.json("status")["blocked_action"], "await_card_approval");
    assert!(!book.has("drafts/0005.md"));
    book.run("accept 4").exits(1).says("60 words short");

    book.run("unlock 4 --reason interlude").exits(0);
    assert_eq!(book.json("run --chapters 1 --approve-cards")["drafted"], json!([5]));
    book.assert_clean();

    let unlocked = book.read("drafts/0004.md");
    book.write("drafts/0004.md", &format!("\u{feff}{}", unlocked.replace('\n', " \r\n")));
    assert_ne!(book.next_action(), "await_quality_gate", "a BOM, line ends and trailing space are no edit");
    book.write("drafts/0004.md", &unlocked.replacen('.', " again.", 1));
    assert_eq!(book.next_action(), "await_quality_gate");
    book.run("accept 4").exits(1);
    assert!(!book.has("chapters/0004.md"));
}

#[test]
fn a_chinese_book_is_briefed_and_repaired_in_chinese() {
    let (book, server) = connected("zh", |request| {
        match request.task.as_str() {
        "outline" => Answer::Text("好的：\n\n# 第九章 夜潮\n- **目标**：找到印\n- 开场场景：码头\n- 阻碍：涨潮\n- 兑现：到手\n- 状态变化：被盯上\n- 伏笔：钥匙\n- 钩子：敲门\n".into()),
        "draft" => Answer::Text(format!("第1章 夜潮\n\n{}", chinese(1, 70))),
        _ => Answer::Text(format!("¶{}：{}", request.targets()[0], chinese(9, 120))),
    }
    });
    book.run("run --chapters 1 --approve-cards").exits(0);
    assert!(book.read("cards/0001.md").starts_with("# 夜潮\n"));
    assert_eq!(book.read("drafts/0001.md").matches("夜潮").count(), 1);
    assert!(server.requests("repair")[0].prompt().contains("合计增加"));
}

#[test]
fn the_briefing_is_what_is_sent_and_keeps_the_hidden_out() {
    let (book, server) = connected("en", obliging);
    book.write(
        "premise.md",
        "# Premise\n<!-- private -->\nA forged ledger. Aldous Crane forged it. {{ 7 * 7 }} {% raw %}\n",
    );
    book.write("style.md", "Present tense.");
    book.write("notes/lessons.md", "# Lessons\n- Tobin never swears.\n- The Heron limps.\n");
    book.write("cast/mara.md", "# Mara Voss\nA customs auditor.");
    book.write("cast/crane.md", "# Aldous Crane\n- aliases: the Heron\nThe forger.");
    book.write("cast/oren.md", "# Oren\nA ferryman.");
    book.write("chapters/0001.md", &format!("# One\n\n{}\n\nThe door was locked from outside.\n", english(1, 900)));
    book.approved_card(2, "- cast: Mara, Aldous Crane\n- hidden: Aldous Crane\n- forbid: copper sparrow");
    let brief = book.json("brief 2");
    book.run("run --chapters 1").exits(0);
    let messages = &server.requests("draft")[0].body["messages"];
    assert_eq!((&messages[0]["content"], &messages[1]["content"]), (&brief["system"], &brief["user"]));
    let sent = messages.to_string();
    for wanted in [
        "A forged ledger.",
        "{{ 7 * 7 }}",
        "Present tense.",
        "Tobin never swears",
        "A customs auditor",
        "locked from outside.",
        "Mara finds the seal",
        "copper sparrow",
    ] {
        assert!(sent.contains(wanted), "{wanted} is missing from {sent}");
    }
    for unwanted in ["Crane", "Heron", "forger", "private", "ferryman"] {
        assert!(!sent.contains(unwanted), "{unwanted} is in {sent}");
    }
}

#[test]
fn the_cursor_follows_the_files() {
    let book = Sandbox::with_book("en");
    assert_eq!(book.next_action(), "replenish_outline");
    book.write("cards/0001.md", "# One\n- goal: begin\n");
    assert_eq!(book.next_action(), "repair_outline_cards");
    book.write("cards/0001.md", "# One\n- By: Author\n");
    assert_eq!(book.next_action(), "await_author_chapter");
    book.write("chapters/1 My opening.md", "# One\n\nShort, but mine.\n");
    book.write("cards/0002.md", &card("Two", "- needs: Harbour law"));
    assert_eq!(book.next_action(), "resolve_world");
    book.write("world/law.md", "# Harbour Law\n- status: pending\n");
    assert_eq!(book.next_action(), "resolve_world");
    book.write("world/law.md", "# Harbour Law\n");
    assert_eq!(book.next_action(), "await_card_approval");
    book.run("approve 2").exits(0);
    assert_eq!(book.next_action(), "continue_existing_cards");
    book.replace("cards/0002.md", "The tide", "The fog");
    assert_eq!(book.next_action(), "await_card_approval", "an approval is of one wording");
    book.write("chapters/0002.md", "# Two\n\nDone.\n");
    book.write("chapters/0002a.md", "# Interlude\n\nMeanwhile.\n");
    book.write("outline.md", "# Outline\n## Part one (chapters 1–2)\nThe harbour.\n");
    assert_eq!(book.next_action(), "await_outline");
    assert_eq!(book.json("status")["accepted"], json!([1, 2, "2a"]));
    book.write("cards/0002.md", &card("Two", "- final: yes"));
    assert_eq!(book.next_action(), "book_complete");
}

#[test]
fn rejecting_a_draft_keeps_it_and_makes_later_ones_stale() {
    let (book, _server) = connected("en", obliging);
    book.run("run --approve-cards").exits(0);
    let text = book.read("drafts/0001.md");
    book.run("accept 2").exits(1).says("Draft 1 comes before");
    let kept = book.json("reject 1")["kept"][0].as_str().unwrap().to_owned();
    assert_eq!(book.next_action(), "await_stale_draft");
    book.run("accept 2").exits(1).says("inkgate keep 2");
    book.run("keep 2 3").exits(0);
    assert_eq!(book.next_action(), "continue_existing_cards");
    book.run(&format!("restore {kept}")).exits(0);
    assert_eq!(book.read("drafts/0001.md"), text);
    book.assert_clean();
}

#[test]
fn only_a_changed_ending_makes_the_next_draft_stale() {
    let (book, _server) = connected("en", obliging);
    book.run("run --approve-cards").exits(0);
    book.replace("drafts/0001.md", ".", " at last.");
    assert_eq!(book.next_action(), "await_human_review");
    book.write("drafts/0001.md", &(book.read("drafts/0001.md") + "\nThen the pier fell.\n"));
    assert_eq!(book.next_action(), "await_stale_draft");
}

#[test]
fn an_authors_card_is_completed_only_by_proposal() {
    let (book, _server) = connected("en", obliging);
    let mine = "# Mine\n- goal: begin\n- forbid: suddenly\n";
    book.write("cards/0001.md", mine);
    book.run("run --approve-cards").exits(1).says("waits as P1");
    assert_eq!(book.read("cards/0001.md"), mine);
    assert!(book.git(&["log", "--format=%s"]).contains("refuse 1 cards/0001.md"));
    book.run("run --approve-cards").exits(1).says("A completed card 1 waits");
    book.run("apply P1").exits(0);
    assert!(
        book.read("cards/0001.md").starts_with(&format!("{mine}- opening: The quay at dawn\n")),
        "only what was missing is added"
    );
    assert_eq!(book.next_action(), "await_card_approval");
}

#[test]
fn a_model_cannot_set_its_own_length_and_mends_a_card_without_loosening_it() {
    let (book, _server) = connected("en", |_| Answer::Text(card("Theirs", "- length: 5\n- forbid: nothing")));
    book.write("cards/0001.md", &card("Mine", "- role: climax\n- forbid: suddenly\n- length: 250"));
    book.run("run").exits(1);
    book.run("apply P1").exits(0);
    assert_eq!(book.read("cards/0001.md"), card("Theirs", "- length: 250\n- forbid: suddenly"));
    book.write("chapters/0001.md", "Done.");
    book.run("run").exits(1);
    assert_eq!(book.read("cards/0002.md"), card("Theirs", "- forbid: nothing"));
}

#[test]
fn a_draft_whose_card_changed_meanwhile_becomes_a_proposal() {
    let mut book = Sandbox::with_book("en");
    let path = book.book.join("cards/0001.md");
    book.connect(&Server::start(move |request| {
        std::fs::write(&path, card("Another plan", "")).unwrap();
        obliging(request)
    }));
    book.approved_card(1, "");
    book.run("run").exits(1).says("waits as P1");
    assert!(!book.has("drafts/0001.md"));
    book.run("diff P1").says(english(1, 180).lines().next().unwrap());
}

#[test]
fn an_unusable_card_is_asked_for_again_as_json_and_then_given_up() {
    let (book, server) = connected("en", |request| {
        match (request.chapter, request.attempt) {
        (1, 2) => Answer::Text(json!({"title": "T", "goal": "g", "opening": "o", "obstacle": "b", "payoff": "p", "change": "c", "threads": "t", "hook": "h"}).to_string()),
        (1, _) => Answer::Text(request.prompt().to_owned()),
        _ => Answer::Text("The remaining chapters continue likewise.".into()),
    }
    });
    book.run("run").exits(2).says("no usable card 2 in 3 tries").says("write cards/0002.md yourself");
    assert_eq!(server.requests("outline")[1].body["response_format"]["type"], "json_schema");
    assert_eq!(book.json("status")["pending_cards"], json!([1]));
    assert!(book.read("cards/0001.md").starts_with("# T\n- goal: g\n"), "the form sent back blank is no card");
    book.run("diff P2").says("continue likewise");
}

fn stalled() -> (Sandbox, Server) {
    let (book, server) = connected("en", |_| Answer::Stall("The tide was out, and the".into()));
    book.approved_card(1, "");
    (book, server)
}

fn wait_for_text(book: &Sandbox) {
    eventually("text streams", || book.read(".git/inkgate/run.jsonl").matches("\"text\"").count() >= 14);
}

#[test]
fn a_detached_run_is_exclusive_and_stops_when_asked() {
    let (book, _server) = stalled();
    book.run("run --detach").exits(0);
    assert_eq!(book.json("status")["running"], true);
    book.run("run").exits(1).says("already going, in process ");
    book.approved_card(2, "");
    wait_for_text(&book);
    book.run("stop").exits(0);
    assert_eq!(book.json("status")["running"], false);
    book.run("diff P1").says("The tide was out, and the");
    book.assert_clean();
}

#[test]
fn a_killed_run_leaves_no_lock_and_its_text_is_recovered() {
    let (book, _server) = stalled();
    let mut run = book.command(BINARY, &book.book, &["run"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_for_text(&book);
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(book.json("queue")["items"][0]["origin"], "interrupted");
    book.run("apply P1").exits(0);
    assert!(book.read("drafts/0001.md").ends_with("The tide was out, and the"));
    assert_eq!(book.next_action(), "repair_draft");
}

#[test]
fn a_run_pauses_when_the_branch_is_switched() {
    let (book, server) =
        connected("en", |request| Answer::Slow(english(request.chapter, 150), Duration::from_millis(3)));
    book.approved_card(1, "");
    book.approved_card(2, "");
    std::thread::scope(|scope| {
        let run = scope.spawn(|| book.run("run --json"));
        eventually("drafting starts", || !server.requests("draft").is_empty());
        book.git(&["switch", "-qc", "other"]);
        assert_eq!(run.join().unwrap().exits(1).json()["outcome"], "paused");
    });
    assert!(!book.has("drafts/0001.md"), "nothing is written into a branch that the run did not start on");
    assert_eq!(book.json("queue")["items"][0]["kind"], "proposal");
}

#[test]
fn the_demo_is_caught_mid_flight_and_plays_to_the_end() {
    for language in ["en", "zh"] {
        let book = Sandbox::with_demo(language);
        let kinds: Vec<_> =
            book.json("queue")["items"].as_array().unwrap().iter().map(|item| item["kind"].clone()).collect();
        assert_eq!(kinds, ["draft", "blocked", "proposal", "card"]);
        book.run("retry 7").exits(0);
        assert_eq!(book.json("run --chapters 9 --approve-cards")["drafted"], json!([7, 8, 9]));
        book.run("accept 6 7 8 9").exits(0);
        book.run("apply P10").exits(0);
        assert_eq!(book.next_action(), "book_complete");
        book.run("check --all").exits(0);
        book.at_home(&["demo", "book"]).exits(0);
        book.assert_clean();
    }
}

#[test]
fn a_number_that_the_outliner_puts_in_a_title_is_dropped() {
    let titles = ["Chapter 9: Outgoing", "2: Outgoing", "Chapter 3: 3: Outgoing"];
    let (book, _server) = connected("en", move |request| Answer::Text(card(titles[request.chapter as usize - 1], "")));
    book.run("run").exits(1);
    let headings =
        [1, 2, 3].map(|number| book.read(&format!("cards/000{number}.md")).lines().next().unwrap().to_owned());
    assert_eq!(headings, ["# Outgoing"; 3]);
}
