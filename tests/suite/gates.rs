//! What each gate blocks, what it only warns about, and what it leaves alone.

use serde_json::{Value, json};

use crate::support::prose::{card, chinese, english};
use crate::support::sandbox::Sandbox;

pub fn judge(book: &Sandbox, chapter: u32, text: &str) -> Value {
    book.write_home("candidate.md", text);
    book.json(&format!("check {chapter} --file ../candidate.md"))["chapters"][0].clone()
}

/// "rule severity" for each finding, but for the hints on hooks and openings that any filler gets.
pub fn findings(report: &Value) -> String {
    let all = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] != "hook" && finding["rule"] != "opening")
        .map(|finding| format!("{} {}", finding["rule"].as_str().unwrap(), finding["severity"].as_str().unwrap()));
    all.collect::<Vec<_>>().join(", ")
}

/// Each case is a last paragraph after clean filler, and the findings that it should bring.
pub fn assert_endings(book: &Sandbox, filler: &str, cases: &[(&str, &str)]) {
    let judged = cases.iter().map(|&(ending, expected)| {
        (ending, expected, findings(&judge(book, 1, &format!("# One\n\n{filler}\n\n{ending}\n"))))
    });
    let wrong: Vec<_> = judged.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn english_hard_gates() {
    let book = Sandbox::with_book("en");
    book.write("cast/crane.md", "# Aldous Crane\n- Aliases: the Heron, Will\n");
    book.write("cards/0001.md", &card("One", "- hidden: Aldous Crane\n- **Forbid:** “copper sparrow”, AI"));
    assert_endings(
        &book,
        &english(1, 150),
        &[
            ("She left.", ""),
            ("“Wait—”", ""),
            ("**She left.**", ""),
            ("She opened the door and", "truncation block"),
            ("She said,", "truncation block"),
            ("“I never saw it.", "truncation warn"),
            ("She met [insert name here] at noon.", "placeholder block"),
            ("TODO: the fight.", "placeholder block"),
            ("(Rest of the chapter as before.)", "placeholder block"),
            ("Hello, {{hero}}.", "placeholder block"),
            ("She had much to do (describe it she could not) and the todo list grew.", ""),
            ("The sign said [Closed].", ""),
            ("Let me know if you would like any changes.", "model_chatter block"),
            ("As an AI language model I have no tide.", "model_chatter block, forbidden_term block"),
            ("I'm sorry, but I can't assist with that request.", "model_chatter block"),
            ("“Let me know if you want any changes,” said the tailor.", ""),
            ("‘Here is the chapter,’ said Tom, ‘and it's the boys' own.’", ""),
            ("“He wrote, ‘Let me know if you want any changes,’ and left,” she said.", ""),
            ("“It was never closed.\n\nLet me know if you would like any changes.", "model_chatter block"),
            ("As an AI, I cannot do that.", "model_chatter block, forbidden_term block"),
            ("I cannot go on. I hope you understand.", ""),
            ("Word count: 153.", "model_chatter block"),
            ("It was Aldous Crane's coat.", "hidden_character block"),
            ("They called him the Heron.", "hidden_character block"),
            ("She asked for Mrs Crane.", "hidden_character warn"),
            ("A crane stood there, and she will wait.", ""),
            ("Will you come?", "hidden_character warn"),
            ("Two Copper Sparrows sang.", "forbidden_term block"),
            ("In Maine it was copper. Sparrow song followed.", ""),
        ],
    );
}

#[test]
fn chinese_hard_gates() {
    let book = Sandbox::with_book("zh");
    book.write("cast/闻七娘.md", "# 闻七娘\n");
    book.write("cards/0001.md", &card("一", "- 隐藏人物：岚、闻七，宋晚晴\n- 禁用词：铜雀、——"));
    assert_endings(
        &book,
        &chinese(1, 150),
        &[
            ("她走了……", ""),
            ("「走罢。」", ""),
            ("她推开门，", "truncation block"),
            ("渔网待补，婚期待定。", ""),
            ("【待补充】", "placeholder block"),
            ("两人交手（此处省略三百字），她赢了。", "placeholder block"),
            ("【叮！插入钥匙即可开启】", ""),
            ("希望您喜欢这一章，如需修改请告诉我。", "model_chatter block"),
            ("“如需修改，请告诉我。”裁缝说。", ""),
            ("好的，以下是第三章。", "model_chatter block"),
            ("作为AI，我无法继续。", "model_chatter block"),
            ("下面是一枚印章。", ""),
            ("远处山岚未散。", "hidden_character warn"),
            ("闻七来了。", "hidden_character block"),
            ("闻七娘来了。", ""),
            ("晚晴来了。", "hidden_character warn"),
            ("檐下有只铜雀。", "forbidden_term block"),
            ("她——走了。", "forbidden_term block"),
        ],
    );
}

#[test]
fn copies_block_and_refrains_do_not() {
    let (book, filler) = (Sandbox::with_book("en"), english(1, 200));
    let line = "“Nobody is coming back for us tonight.”";
    assert_endings(
        &book,
        &filler,
        &[
            (filler.lines().next().unwrap(), "repetition block"),
            ("The bell rang over the empty water.\nThe bell rang over the empty water.", "repetition block"),
            (&format!("{line}\n{line}\n{line}"), ""),
            (
                "The bell rang over the water. She ate.\nThe bell rang over the water. She slept.\nThe bell rang over the water.",
                "repetition warn",
            ),
        ],
    );
    (1..=60).for_each(|number| book.write(&format!("chapters/{number:04}.md"), &english(number, 280)));
    let half = format!(
        "{}\n\n{}",
        english(99, 140),
        english(3, 280).lines().take(7).collect::<Vec<_>>().join("\n").replace("the", "that")
    );
    let report = judge(&book, 61, &half);
    assert!(findings(&report).contains("repetition block") && report.to_string().contains("in chapter 3"), "{report}");
    assert!(
        !findings(&judge(&book, 3, &english(3, 280).replacen('.', " again.", 1))).contains("repetition"),
        "a chapter is no copy of itself"
    );
}

#[test]
fn length_counts_what_a_reader_would() {
    let (en, zh) = (Sandbox::with_book("en"), Sandbox::with_book("zh"));
    assert_eq!(
        judge(&en, 1, "# A long heading\n\n**Don't** go—it's 3.5 miles, well-trodden.\n\n* * *\n\n_Now._\n")["length"],
        7
    );
    assert_eq!(judge(&zh, 1, "\u{feff}#第一章\r\n\r\n　　**你好**， 世界。\r\n")["length"], 6);
    zh.write("chapters/0001.md", "# 第一章\n\n“你好，世界。”\n");
    zh.run("style 1").exits(0).says("4  characters without punctuation, of 8");
    assert_eq!(
        [99, 100, 300, 301].map(|words| findings(&judge(&en, 1, &english(1, words)))),
        ["length block", "", "", "length block"]
    );
    en.write("cards/0001.md", &card("One", "- length: 40–60 words"));
    assert_eq!(findings(&judge(&en, 1, &english(1, 50))), "");
    let nothing = judge(&zh, 1, "……\n");
    assert!(nothing["metrics"].as_object().unwrap().values().all(Value::is_number), "{nothing}");
}

#[test]
fn the_authors_own_text_is_informed_and_not_blocked_for_length_or_a_missing_stop() {
    let book = Sandbox::with_book("en");
    book.write("chapters/0001.md", "# One\n\nShe opened the door and");
    assert_eq!(findings(&book.run("check 1 --json").exits(0).json()["chapters"][0]), "truncation warn, length info");
    book.write("chapters/0001.md", "# One\n\nShe opened the door.\n\nTODO: more.");
    book.run("check --all").exits(1).says("chapters/0001.md:5: block placeholder");
    assert_eq!(
        (book.json("queue")["items"][0]["kind"].as_str(), book.next_action().as_str()),
        (Some("debt"), "replenish_outline")
    );
}

#[test]
fn metrics_are_measured_alike_whatever_the_quotes() {
    let (en, zh) = (Sandbox::with_book("en"), Sandbox::with_book("zh"));
    for (open, close) in [("\"", "\""), ("“", "”"), ("'", "'"), ("‘", "’")] {
        let text = format!(
            "Mr. Hale pushed the door. It wasn't locked.\n{open}Why?{close} she asked.\nBecause he knew.\nThe girls' so-called \"plan\" failed."
        );
        let metrics = &judge(&en, 1, &text)["metrics"];
        assert_eq!(
            (&metrics["avg_sentence"], &metrics["avg_para"], &metrics["dialogue_ratio"]),
            (&json!(3.8), &json!(4.8), &json!(0.25)),
            "{open}"
        );
        for density in ["interior", "action", "environment", "exposition", "suspense"] {
            assert_eq!(metrics[format!("{density}_density")], 52.6, "{density}");
        }
    }
    for (open, close) in [("“", "”"), ("「", "」"), ("\"", "\""), ("“", "\"")] {
        let metrics =
            &judge(&zh, 1, &format!("他推开門，风格很怪。\n她问：{open}为什么？！{close}\n因為他不知道……"))["metrics"];
        assert_eq!((&metrics["avg_sentence"], &metrics["dialogue_ratio"]), (&json!(9.3), &json!(0.33)), "{open}");
        assert_eq!((&metrics["environment_density"], &metrics["exposition_density"]), (&json!(35.7), &json!(35.7)));
    }
}

#[test]
fn style_is_judged_against_the_authors_own_chapters() {
    let book = Sandbox::with_book("en");
    let breathless = |seed| english(seed, 250).replace(['.', '\n'], " ").to_lowercase() + ".";
    assert_eq!(judge(&book, 1, &breathless(0))["style"]["status"], "no_baseline");
    (1..=8).for_each(|number| book.write(&format!("chapters/{number:04}.md"), &english(number, 250)));
    assert_eq!(judge(&book, 20, &english(20, 250))["style"]["status"], "pass");
    assert_eq!(book.json("check 3")["chapters"][0]["style"]["baseline"], 7, "no chapter is in its own baseline");
    let unlike = judge(&book, 20, &breathless(0));
    assert_eq!((&unlike["style"]["status"], findings(&unlike).as_str()), (&json!("fail"), "style warn, style warn"));

    for number in 9..=14 {
        book.run(&format!("apply {}", book.propose(number, &breathless(number.into())))).exits(0);
        book.run(&format!("accept {number}")).exits(0);
    }
    assert_eq!(
        judge(&book, 20, &breathless(0))["style"],
        unlike["style"],
        "accepted model text does not move the baseline"
    );

    let high = |report: &Value| report["style"]["bands"]["avg_para"]["high"].as_f64().unwrap();
    book.write("cards/0020.md", &card("Bridge", "- role: Bridge"));
    assert!(high(&judge(&book, 20, &breathless(0))) > high(&unlike));
    book.write("book.toml", &(book.read("book.toml") + "[style]\nhard = true\n"));
    assert!(findings(&judge(&book, 20, &breathless(0))).starts_with("style block"));
}

#[test]
fn a_name_matches_however_its_accents_were_typed() {
    let book = Sandbox::with_book("en");
    for (on_card, in_text) in [("Rene\u{301}e", "Renée"), ("Renée", "Rene\u{301}e")] {
        book.write("cards/0001.md", &crate::support::prose::card("Night tide", &format!("- hidden: {on_card}")));
        book.write("drafts/0001.md", &crate::support::prose::chapter(1, &format!("{in_text} waved.")));
        book.run("check 1").exits(1).says("hidden_character");
    }
}
