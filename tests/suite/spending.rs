//! Estimates, caps, the bill, and batches.

use std::sync::Barrier;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::providers::served;
use crate::rolling::connected;
use crate::support::eventually;
use crate::support::model::{Answer, Request, delta};
use crate::support::prose::{card, english};

/// With no token counts, as some servers send it.
fn uncounted(request: &Request) -> Answer {
    let text = if request.task == "outline" { card("Tide", "") } else { english(request.chapter, 200) };
    Answer::Raw(delta(&text) + "data: [DONE]\n\n", 999)
}

#[test]
fn a_run_shows_its_estimate_first_and_its_cost_by_call_chapter_run_and_book() {
    let (book, server) = served("compatible", "price = { input = 100, output = 500 }", |request| {
        Answer::Text(english(request.chapter, 150))
    });
    book.approved_card(2, "");
    let estimate = book.json("run --chapters 2 --estimate")["estimate"].clone();
    assert!(
        estimate["calls"] == 4 && estimate["cost"].as_f64() > Some(0.0) && estimate["cap"] == 200_000,
        "{estimate}"
    );
    assert!(server.requests("draft").is_empty());
    let ran = book.run("run --chapters 1 --json").exits(0);
    assert!(ran.stderr.starts_with("· About 2 requests"), "{ran:?}");
    assert_eq!(ran.json()["usage"], json!({ "calls": 1, "input_tokens": 100, "output_tokens": 20, "cost": 0.02 }));
    book.run("run --chapters 1").exits(0);
    let bill = book.json("spending");
    assert_eq!(
        (&bill["usage"]["cost"], bill["runs"].as_array().unwrap().len(), &bill["chapters"][0]["chapter"]),
        (&json!(0.04), 2, &json!(2))
    );
    book.run("spending 2").says("draft · m: 1 request, 100 tokens in, 20 out; cost 0.0200");
}

#[test]
fn a_cap_holds_with_no_price_and_no_counts_and_is_checked_before_sending() {
    let (book, server) = served("compatible", "", uncounted);
    let ran =
        book.run("run --chapters 30 --approve-cards --max-tokens 5000 --json").exits(1).says("cap is 5000").json();
    assert_eq!(ran["outcome"], "paused");
    let usage = &ran["usage"];
    assert!(
        (2500..=5000).contains(&(usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap())),
        "{usage}"
    );
    assert!(server.requests("draft").iter().all(|request| request.body["max_tokens"].as_u64().unwrap() < 5000));
    let sent = server.requests("draft").len() + server.requests("outline").len();
    book.run("run --chapters 1 --approve-cards --max-tokens 50").exits(1);
    assert_eq!(server.requests("draft").len() + server.requests("outline").len(), sent);
}

#[test]
fn every_run_has_a_cap_and_endless_reasoning_is_cut_off_at_it() {
    let thought =
        format!("data: {}\n\n", json!({ "choices": [{ "delta": { "reasoning_content": "and so on ".repeat(400) } }] }));
    let (book, server) = served("compatible", "", move |_| Answer::Raw(thought.repeat(400), 1 << 16));
    let ran = book.json("run");
    assert!((190_000..202_000).contains(&ran["usage"]["output_tokens"].as_u64().unwrap()), "{ran}");
    assert_eq!(server.requests("draft").len(), 1);
}

#[test]
fn a_daily_cap_spans_runs_and_one_in_money_needs_a_price() {
    let (book, server) = served("compatible", "[limits]\ndaily_tokens = 2200", uncounted);
    (2..=6).for_each(|number| book.approved_card(number, ""));
    let outcomes: Vec<_> = (0..6).map(|_| book.json("run --chapters 1")["outcome"].clone()).collect();
    assert!(outcomes[0] == "cleared" && outcomes[5] == "paused", "{outcomes:?}");
    book.run("run --chapters 1").exits(1).says("Today's cap is 2200 tokens");
    let (usage, sent) = (&book.json("spending")["usage"], server.requests("draft").len());
    assert!(usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap() <= 2200);

    book.replace("../.config/inkgate/config.toml", "daily_tokens = 2200", "daily_cost = 0.5");
    book.run("run --chapters 1").exits(2).says("has no price");
    book.replace("../.config/inkgate/config.toml", "[limits]", "price = { input = 1000, output = 1000 }\n[limits]");
    book.run("run --chapters 1").exits(1).says("Today's cap is 0.50");
    assert_eq!(server.requests("draft").len(), sent);
}

#[test]
fn no_history_grows_and_first_drafts_that_keep_shrinking_are_pointed_out() {
    for (fall, is_warned) in [(18, true), (0, false)] {
        let (book, server) = connected("en", move |request| match request.task.as_str() {
            "outline" => Answer::Text(card("Tide", "")),
            _ => Answer::Text(english(request.chapter, 220 - fall * request.chapter as usize)),
        });
        let ran = book.run("run --chapters 6 --approve-cards").exits(0);
        assert_eq!(ran.stderr.matches("getting shorter").count(), usize::from(is_warned), "{ran:?}");
        assert_eq!(book.run("spending").stdout.contains("getting shorter"), is_warned);
        let last = server.requests("draft").pop().unwrap();
        assert!(
            last.body["messages"].as_array().unwrap().len() == 2 && !last.prompt().contains(&english(1, 202)[..200])
        );
    }
}

#[test]
fn first_drafts_that_are_all_as_short_and_are_lengthened_by_repair_are_no_decline() {
    let (book, _server) = connected("en", |request| match request.task.as_str() {
        "outline" => Answer::Text(card("Tide", "")),
        "repair" => {
            let added = english(50 + request.chapter, 220 - 25 * request.chapter as usize);
            Answer::Text(format!("¶{}+ {}", request.targets()[0], added.replace("\n\n", " ")))
        }
        _ => Answer::Text(english(request.chapter, 70)),
    });
    assert!(!book.run("run --chapters 6 --approve-cards").exits(0).stderr.contains("getting shorter"));
}

#[test]
fn four_chapters_are_drafted_at_once_from_their_cards_and_land_in_order() {
    let together = Barrier::new(4);
    let (book, server) = connected("en", move |request| match request.task.as_str() {
        "outline" => Answer::Text(
            card(&format!("Tide {}", request.chapter), "").replace("A knock", &format!("Knock {}", request.chapter)),
        ),
        "draft" => {
            together.wait();
            Answer::Text(english(request.chapter, if request.chapter == 2 { 80 } else { 150 }))
        }
        "repair" => Answer::Text(format!("¶{}+ {}", request.targets()[0], english(22, 60))),
        _ => Answer::Text(json!({ "findings": [] }).to_string()),
    });
    book.replace("book.toml", "review = false", "review = true");
    assert_eq!(book.json("run --chapters 4 --parallel 4 --approve-cards")["drafted"], json!([1, 2, 3, 4]));
    let fourth = server.requests("draft").into_iter().find(|request| request.chapter == 4).unwrap();
    assert!(
        ["Knock 1", "Knock 3", "being written at the same time"].iter().all(|words| fourth.prompt().contains(words))
    );
    let log = book.git(&["log", "--reverse", "--format=%s"]);
    let steps: Vec<_> =
        log.lines().filter(|line| ["draft", "repair", "review"].iter().any(|act| line.starts_with(act))).collect();
    assert_eq!(
        steps,
        ["draft 1", "review 1", "draft 2", "repair 2", "review 2", "draft 3", "review 3", "draft 4", "review 4"]
    );
    let labelled: Vec<_> = book.json("queue")["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["problems"].to_string().contains("in a batch"))
        .collect();
    assert_eq!(labelled, [false, true, true, true]);
    book.run("run --parallel 5").exits(2);
}

#[test]
fn a_killed_batch_resumes_without_asking_again_for_what_it_had() {
    let (book, server) =
        connected("en", move |request| match (request.chapter, request.attempt, english(request.chapter, 150)) {
            (1, 1, whole) => Answer::Stall(whole[..500].to_owned()),
            (1, _, whole) => Answer::Text(whole[440..].to_owned()),
            (.., whole) => Answer::Text(whole),
        });
    (1..=3).for_each(|number| book.approved_card(number, ""));
    let process = book.json("run --parallel 3 --detach")["process"].as_i64().unwrap();
    eventually("two are written ahead", || book.json("status")["proposals"].as_array().unwrap().len() == 2);
    eventually("the first has stalled", || book.read(".git/inkgate/run.jsonl").matches("\"text\":").count() >= 125);
    kill_process(Pid::from_raw(process as i32).unwrap(), Signal::KILL).unwrap();
    eventually("it is dead", || book.json("status")["running"] == false);
    assert_eq!(book.json("run --parallel 3")["drafted"], json!([1, 2, 3]));
    assert_eq!(server.requests("draft").len(), 4);
    assert!(book.read("drafts/0001.md").ends_with(&format!("tide\n\n{}\n", english(1, 150))));
    assert_eq!(book.json("status")["proposals"], json!([]));
}

#[test]
fn a_model_that_goes_round_in_circles_is_cut_off_long_before_its_limit() {
    let (book, server) = connected("en", |request| match request.attempt {
        1 => Answer::Raw(delta("{\"world\": [{\"name\": \"") + &delta("The salt of the earth. ").repeat(900), 999),
        _ => crate::groundwork::inventive(request),
    });
    book.run("develop Salt").exits(0).says("cut off");
    assert_eq!(server.requests("develop").len(), 4);
    let heard = book.files().into_values().collect::<String>().matches("The salt").count();
    assert!((100..200).contains(&heard), "{heard}");
}

#[test]
fn a_draft_that_starts_again_and_again_is_cut_off_and_its_copies_are_removed() {
    let round = english(1, 150) + "\n\n";
    let (book, server) = crate::models::ready(move |_| {
        Answer::Raw(round.split_inclusive('\n').map(delta).collect::<String>().repeat(40), 999)
    });
    book.replace("book.toml", "max = 300", "max = 3000");
    book.run("run --chapters 1").exits(0).says("round in circles");
    assert!(book.read("drafts/0001.md").ends_with(&format!("tide\n\n{}\n", english(1, 150))));
    assert!(
        book.json("spending")["usage"]["output_tokens"].as_u64() < Some(2000) && server.requests("repair").is_empty()
    );
}
