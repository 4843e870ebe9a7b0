//! Repair never makes a draft worse, and always ends.

use inkgate::prose::Language;
use serde_json::json;

use crate::rolling::connected;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::{card, chinese, english};
use crate::support::sandbox::Sandbox;
use crate::support::unattended::trial;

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
fn an_addition_is_kept_as_far_as_the_sentence_with_its_first_fault() {
    let (book, server) = drafting(english(1, 80), |request| {
        let sound = english(2, 40).replace("\n\n", " ");
        format!("¶{}+ {sound} A copper sparrow came. It sang.", request.targets()[0])
    });
    book.run("run --chapters 1").exits(0);
    assert!(book.read("drafts/0001.md").contains(&format!("\n{}\n", english(2, 40).replace("\n\n", " "))));
    assert_eq!(server.requests("repair").len(), 1);
}

#[test]
fn a_passage_pasted_from_an_earlier_chapter_is_struck_and_only_the_shortfall_is_asked_for() {
    let pasted = format!("{}\n\nShe left.\n\n{}", english(8, 80), english(9, 40));
    for (own, calls) in [(140, 0), (90, 1)] {
        let draft = format!("{pasted}\n\n{}", english(1, own));
        let (book, server) = connected("en", move |request| match request.task.as_str() {
            "draft" => Answer::Text(draft.clone()),
            _ => Answer::Text(format!("¶{}+ {}", request.targets()[0], english(2, 20))),
        });
        book.write("chapters/0001.md", &format!("# One\n\n{}\n\n{pasted}\n", english(7, 60)));
        book.approved_card(2, "");
        book.run("run --chapters 1").exits(0);
        let (text, asked) = (book.read("drafts/0002.md"), server.requests("repair"));
        assert!(pasted.split("\n\n").all(|copy| !text.contains(copy)), "{text}");
        assert!(english(1, own).split("\n\n").all(|paragraph| text.contains(paragraph)), "{text}");
        assert_eq!(asked.len(), calls);
        assert!(asked.iter().all(|request| request.prompt().contains("- Add 19 to 28 words")));
    }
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
    assert_eq!(server.requests("repair").len(), 6, "neither running again nor a cosmetic change buys more attempts");

    book.replace("cards/0001.md", "The tide", "A fire");
    assert_eq!(book.next_action(), "repair_draft");
    book.run("run").exits(1);
    book.run("retry 1").exits(0);
    book.run("undo").exits(0);
    assert_eq!(book.next_action(), "await_quality_gate");
    assert_eq!(server.requests("repair").len(), 12);
}

#[test]
fn slow_progress_ends_when_the_budget_does() {
    let (book, server) = drafting(english(1, 10), |request| {
        english(request.attempt as u64 + 1, 10 + 5 * request.attempt).replace("\n\n", " ")
    });
    assert_eq!(book.json("run")["outcome"], "exhausted");
    assert_eq!(server.requests("repair").len(), 10);
    assert_eq!(book.json("check 1")["chapters"][0]["length"], 60);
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

#[test]
fn paragraphs_that_are_too_long_or_too_short_are_mended_with_no_call_and_no_word_changed() {
    type Filler = fn(u64, usize) -> String;
    for (language, filler, stop, space) in [("en", english as Filler, '.', " "), ("zh", chinese, '。', "")] {
        for is_bulky in [true, false] {
            let mut book = Sandbox::with_book(language);
            book.replace("book.toml", "max = 300", "max = 3000\n[style]\nhard = true");
            let regrouped = |seed, sentences: usize| {
                let text = filler(seed, 1400).replace("\n\n", space);
                let all: Vec<&str> = text.split_inclusive(stop).map(str::trim).collect();
                all.chunks(sentences).map(|group| group.join(space)).collect::<Vec<_>>().join("\n\n")
            };
            (1..=12).for_each(|number| {
                book.write(&format!("chapters/{number:04}.md"), &format!("# {number}\n\n{}\n", regrouped(number, 6)))
            });
            let draft = regrouped(13, if is_bulky { 40 } else { 1 });
            let reply = draft.clone();
            let server = Server::start(move |_| Answer::Text(reply.clone()));
            book.connect(&server);
            book.approved_card(13, "");
            book.run("run --chapters 1").exits(0);
            let attempts = book.json("attempts 13")["attempts"].clone();
            assert_eq!((attempts.as_array().unwrap().len(), &attempts[0]["strategy"]), (1, &json!("reflow")));
            assert!(server.requests("repair").is_empty());
            let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(space);
            assert_eq!(words(book.read("drafts/0013.md").split_once('\n').unwrap().1), words(&draft));
        }
    }
}

#[test]
fn a_short_draft_grows_by_new_paragraphs_and_any_attempt_can_be_gone_back_to() {
    let (book, server) = drafting(english(1, 80), |request| format!("¶{}+ {}", request.targets()[0], english(2, 40)));
    book.run("run --chapters 1").exits(0);
    assert!(server.requests("repair")[0].prompt().contains("Add 30 to 45 words"), "it lacks 20, and models fall short");
    let (first, second) =
        english(1, 80).split_once("\n\n").map(|(one, other)| (one.to_owned(), other.to_owned())).unwrap();
    assert!(book.read("drafts/0001.md").ends_with(&format!("{first}\n\n{}\n\n{second}\n", english(2, 40))));
    book.run("attempts 1").exits(0).says("span edits: failure score 113 → 0").says("length 80 → 120");
    book.run("restore P1 --before").exits(0);
    assert_eq!(book.json("check 1")["chapters"][0]["length"], 80);
    book.run("run --chapters 1").exits(0);
}

#[test]
fn the_second_band_writes_the_scene_afresh_and_leaves_the_rest() {
    let paragraphs: Vec<String> = (1..=12).map(|seed| english(seed, 14)).collect();
    let draft = format!("{} A copper sparrow sang.\n\n{}", paragraphs[0], paragraphs[1..].join("\n\n"));
    let (book, server) = drafting(draft, |request| match request.attempt {
        1 | 2 => "¶1 The copper sparrow sang on.".into(),
        3 => english(20, 45),
        _ => unreachable!(),
    });
    book.run("run --chapters 1").exits(0);
    assert!(server.requests("repair")[2].prompt().contains("from ¶1 to ¶3 afresh"));
    assert!(book.read("drafts/0001.md").ends_with(&format!(
        "{}\n\n{}\n",
        english(20, 45),
        paragraphs[3..].join("\n\n")
    )));
}

fn advice(strategy: &str) -> Answer {
    Answer::Text(json!({ "diagnosis": "The card gives her nothing to do.", "strategy": strategy, "card_change": "Add a rival." }).to_string())
}

#[test]
fn a_writer_that_never_improves_stagnates_in_six_calls_and_is_then_left_alone() {
    let (book, server) = connected("en", |request| match request.task.as_str() {
        "diagnose" => advice("Open in the loft."),
        _ => Answer::Text(english(1, 60)),
    });
    book.replace("book.toml", "review = false", "review = true");
    book.approved_card(1, "");
    assert_eq!(book.json("run")["outcome"], "stagnated");
    let calls = || ["draft", "repair", "diagnose"].map(|task| server.requests(task).len());
    assert_eq!(calls(), [1, 6, 3]);
    assert!(server.requests("repair")[4].prompt().contains("Open in the loft."));
    assert_eq!(book.json("run")["outcome"], "stagnated");
    assert_eq!(calls(), [1, 6, 3]);
    book.run("queue").says("The reviewer says: The card gives her nothing to do.");
}

#[test]
fn new_advice_opens_one_more_epoch_and_a_second_failure_proposes_another_card() {
    let book = Sandbox::with_book("en");
    let answer = |request: &Request| match (request.task.as_str(), request.attempt) {
        ("diagnose", number) => advice(&format!("Way {number}.")),
        ("outline", _) => Answer::Text(card("Night tide", "").replace("The tide", "A rival")),
        ("repair", 1) if request.body["model"] == "usual" => {
            Answer::Text(format!("¶{}+ {}", request.targets()[0], english(2, 9)))
        }
        _ => Answer::Text(english(1, 30)),
    };
    let (usual, other) = (Server::start(answer), Server::start(answer));
    let profile =
        |name: &str, server: &Server| format!("[profiles.{name}]\nbase_url = \"{}\"\nmodel = \"{name}\"\n", server.url);
    book.write_home(
        ".config/inkgate/config.toml",
        &format!("{}{}[roles]\nfallback = \"other\"", profile("usual", &usual), profile("other", &other)),
    );
    book.replace("book.toml", "review = false", "review = true");
    book.approved_card(1, "- forbid: copper sparrow");
    let ran = book.run("run --json").exits(1).says("one more repair budget").json();
    assert_eq!(
        (usual.requests("repair").len(), other.requests("repair").len()),
        (5 + 4, 2 + 2),
        "the third band is the fallback's"
    );
    assert!(usual.requests("repair")[5].prompt().contains("Way 3."), "the new epoch follows the advice");
    assert!(usual.requests("outline")[0].prompt().contains("Add a rival."));
    assert!(book.read("cards/0001.md").contains("The tide"), "an approved card changes only by proposal");
    book.run(&format!("apply {}", ran["proposal"].as_str().unwrap())).exits(0);
    assert!(book.read("cards/0001.md").contains("A rival") && book.read("cards/0001.md").contains("copper sparrow"));
    assert_eq!(book.next_action(), "repair_draft");
}

#[test]
fn a_writer_that_errs_in_every_way_is_brought_through_with_style_hard() {
    for (language, text) in [(Language::English, english(7, 90_000)), (Language::Chinese, chinese(7, 150_000))] {
        let paragraphs: Vec<String> = text.split("\n\n").map(str::to_owned).collect();
        let (trial, book) = trial(language, &paragraphs, 5, 3, "spans");
        assert_eq!((trial.passed, trial.kept_but_worse), (5, 0), "{trial:?}");
        assert!(trial.paid_attempts > 0, "{trial:?}");
        let drafts: String = (25..30).map(|number| book.read(&format!("drafts/{number:04}.md"))).collect();
        assert!(
            !["think>", "Aldous", "闻七川", "Sure!", "好的，", "¶", "TODO"].iter().any(|stray| drafts.contains(stray))
        );
    }
}

#[test]
fn a_long_draft_loses_the_sentences_that_are_named_and_a_speech_keeps_its_marks() {
    let first =
        "She waited. The clock struck, and struck again. Nobody came. \"Go home. It is late,\" he said. She stayed.";
    let (book, _server) = drafting(format!("{first} {}\n\n{}", english(1, 40), english(2, 245)), |_| {
        "¶1- clock struck... Nobody came\n¶1- Go home\n¶1- words that are not there".into()
    });
    book.run("run --chapters 1").exits(0);
    assert!(book.read("drafts/0001.md").contains("\n\nShe waited. \"It is late,\" he said. She stayed. "));
}

#[test]
fn new_paragraphs_are_kept_up_to_the_first_fault() {
    let (book, server) = drafting(english(1, 80), |request| {
        format!("¶{}+ {}\n\nA copper sparrow sang.", request.targets()[0], english(2, 40))
    });
    book.run("run --chapters 1").exits(0);
    assert_eq!((server.requests("repair").len(), &book.json("check 1")["chapters"][0]["length"]), (1, &json!(120)));
}
