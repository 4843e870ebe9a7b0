//! The style baseline, waivers, polish and the reference library.

use serde_json::{Value, json};

use crate::advisory::{of_rule, set};
use crate::gates::judge;
use crate::ledgers::serving;
use crate::support::model::Answer;
use crate::support::prose::{card, chapter, english};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::*;
use crate::support::texts::*;

fn with_chapters(count: u64) -> Sandbox {
    let book = Sandbox::with_book("en");
    (1..=count).for_each(|number| book.write(&format!("chapters/{number:04}.md"), &english(number, 250)));
    book
}

fn novel(chapters: u64) -> String {
    (1..=chapters)
        .map(|number| format!("Chapter {number}\n\n{}\n\nWas the heliotrope gone?\n\n", english(100 + number, 250)))
        .collect()
}

#[test]
fn another_voice_fails_and_is_explained_by_its_words() {
    let book = with_chapters(8);
    set(&book, "[style]\nhard = true");
    assert_eq!(judge(&book, 9, &english(9, 250))["style"]["status"], "pass");
    let report = judge(&book, 9, STOCK_EN);
    let voice = of_rule(&report, "style").into_iter().find(|finding| finding["evidence"] == "voice_distance").unwrap();
    let (over, under) = voice["message"].as_str().unwrap().split_once("Under-used").unwrap();
    assert!(voice["severity"] == "block" && over.contains(" it ") && under.contains(" toward"), "{voice}");
}

#[test]
fn the_baseline_can_be_pinned_or_taken_from_a_sample() {
    let book = with_chapters(10);
    let baseline = |number: u32| book.json(&format!("check {number}"))["chapters"][0]["style"]["baseline"].clone();
    book.run("pin 1-4,7").exits(0).says("1–4, 7");
    assert_eq!((baseline(9), baseline(7)), (json!(5), json!(4)));
    book.run("pin 11").exits(2).says("not an accepted chapter");
    book.run("unpin").exits(0);
    assert_eq!(baseline(9), 9);
    book.write_home("idol.txt", &novel(60));
    book.run("pin --file ../idol.txt").exits(0).says("40 passages");
    assert!((35..=40).contains(&baseline(9).as_u64().unwrap()));
    book.write("cards/0011.md", &card("Tide", ""));
    assert!(!book.run("brief 11").exits(0).stdout.contains("heliotrope"));
    book.run("undo").exits(0);
    assert_eq!(baseline(9), 9);
}

#[test]
fn the_card_alone_picks_the_profile_and_a_bridge_may_explain_only_in_scenes() {
    let book = with_chapters(8);
    let style = |text: &str| judge(&book, 9, text)["style"].clone();
    assert_eq!(judge(&book, 1, PLAIN_EN)["style"]["profile"], "opening");
    assert_eq!(style(&format!("{PLAIN_EN} The climax, the showdown, the finale."))["profile"], "standard");
    for (more, profile) in
        [("- final: yes", "arc_tail"), ("Tobin explains the rules.", "bridge"), ("- role: 过渡", "bridge")]
    {
        book.write("cards/0009.md", &card("Tide", more));
        assert_eq!(style(PLAIN_EN)["profile"], profile);
    }
    let status = |text: &str| {
        let report = judge(&book, 9, text);
        assert!(of_rule(&report, "style").iter().any(|finding| finding["evidence"] == "exposition_density"));
        report["style"]["status"].clone()
    };
    let scene_bound = english(9, 250).replacen(". ", " because rules. ", 7);
    let lecture = "Bitter custom narrow because patient rules mended bitter quiet. Salted theory therefore traded another patient law.";
    assert_eq!(status(&scene_bound), "warn");
    assert_eq!(status(&format!("{}\n\n{lecture} {}", english(9, 220), lecture.to_lowercase())), "fail");
}

#[test]
fn a_waiver_covers_one_warning_through_edits_and_its_growth_is_guarded() {
    let book = Sandbox::with_book("en");
    let words: Vec<String> = ('а'..='х').map(|letter| format!("сло{letter}")).collect();
    book.write("chapters/0001.md", &chapter(1, &format!("She said {}. [TODO]", words.join(" and "))));
    let left = || of_rule(&book.json("check 1")["chapters"][0], "foreign").len();
    book.run("waive 1 placeholder").exits(1).says("unlock");
    book.run("waive 1 hook").exits(1).says("no hook finding");
    book.run("waive 1 foreign").exits(2).says(&words[1]);
    book.run(&format!("waive 1 foreign {} --reason meant", words[0])).exits(0);
    book.replace("chapters/0001.md", "She said", "Then she said");
    assert_eq!(
        (left(), book.json("style 1")["waived"][0]["evidence"].as_str()),
        (words.len() - 1, Some(words[0].as_str()))
    );
    for (word, count) in words[1..20].iter().zip(2..) {
        let ran = book.run(&format!("waive 1 foreign {word}")).exits(0);
        assert_eq!(ran.stdout.contains("inkgate mute foreign"), count >= 5);
    }
    book.run(&format!("waive 1 foreign {}", words[20])).exits(1).says("20 times");
    book.run("mute foreign").exits(0);
    assert_eq!(left(), 0);
    book.run("unmute Foreign").exits(0);
    assert_eq!(left(), 2);
    book.run("mute placeholder").exits(2).says("ai_smell");
}

const MENDED: &str = "She went along the row again and chalked each crate as she passed it, so that he could follow the marks for himself. \
He watched her do it from the shafts of the cart, and said nothing about the two that she had not found.";
const MENDED_TOO: &str = "She gave him the chalk and told him to do the far side himself, and he took it, though he held it as far from his \
coat as he could and went off muttering about the price of oats.";

#[test]
fn a_polish_is_given_the_findings_as_goals_and_proposes_only_edits_that_help() {
    let (book, server) = serving(Sandbox::with_book("en"), |request| {
        assert_eq!(request.task, "polish");
        let worse =
            "It wasn't cold. It was something deeper, a wave of dread, and her heart hammered as if the air hummed.";
        Answer::Text(format!("¶1 {MENDED}\n¶4 {MENDED_TOO}\n¶5 {worse}\n¶6 Dark."))
    });
    book.write("cast/mara.md", "# Mara\n");
    book.write("chapters/0001.md", &format!("# One\n\n{STOCK_EN}\n"));
    book.write("chapters/0002.md", &format!("# Two\n\n{PLAIN_EN}\n"));
    book.run("polish 1").exits(0).says("waits as P1");
    let prompt = server.requests("polish")[0].prompt().to_owned();
    assert!(
        prompt.contains("“swallowed hard”")
            && prompt.contains("stock gestures")
            && !prompt.contains("arched an eyebrow")
    );
    let diff = book.json("diff P1");
    // The first edit lost a name, the third is no better, and the fourth leaves a telegram.
    assert_eq!(diff["hunks"].as_array().unwrap().len(), 1, "{diff}");
    assert!(diff["hunks"].to_string().contains("price of oats") && book.read("chapters/0001.md").contains(STOCK_EN));
    book.run("polish 2").exits(0).says("No advisory finding");
    assert_eq!(server.requests("polish").len(), 1);
}

#[test]
fn a_repair_is_told_a_book_rules_advice_and_the_other_faults_of_its_paragraphs() {
    let (book, server) = serving(Sandbox::with_book("en"), |request| match request.task.as_str() {
        "draft" => Answer::Text(english(1, 150) + "\n\nIt was 4:15, and she said привет."),
        "repair" => Answer::Text(format!("¶{} The second bell rang.", request.targets()[0])),
        _ => Answer::Text("{\"summary\": \"A bell.\"}".into()),
    });
    set(&book, "[[rule]]\npattern = '\\d:\\d\\d'\nblock = true\nadvice = \"Tell time by bells.\"");
    book.approved_card(1, "");
    book.run("run --chapters 1").exits(0);
    let requests = server.requests("repair");
    let asked = requests[0].prompt();
    assert!(
        asked.contains("does not allow “4:15”. Tell time by bells.") && asked.contains("put “привет” into English"),
        "{asked}"
    );
}

#[test]
fn the_library_is_shared_between_books_and_never_briefed() {
    let book = with_chapters(3);
    book.write_home("Old Harbour.txt", &novel(4));
    book.at_home(&["library"]).exits(0).says("no book");
    book.at_home(&["library", "import", "Old Harbour.txt"]).exits(0).says("4 chapters");
    book.at_home(&["library", "import", "Old Harbour.txt"]).exits(1).says("already has");
    book.at_home(&["library", "import", "Old Harbour.txt", "--title", "../../x"]).exits(0);
    assert_eq!(
        book.json("library list")["references"].as_array().unwrap().iter().map(|one| &one["name"]).collect::<Vec<_>>(),
        ["old-harbour", "x"]
    );
    book.at_home(&["library", "read", "old harbour", "2"]).exits(0).says("heliotrope");
    book.run("library read x 9").exits(2).says("1–4");
    let compared = book.json("library compare old-harbour");
    let figure = |name: &str| -> Value {
        compared["figures"].as_array().unwrap().iter().find(|row| row["figure"] == name).unwrap()["values"].clone()
    };
    assert_eq!((figure("length"), figure("hooks")[1].clone()), (json!([250, 254]), json!(100)));
    assert!(!compared["references"][1]["imagery"].as_array().unwrap().is_empty());
    book.write("cards/0004.md", &card("Tide", "The heliotrope."));
    assert!(!book.run("brief 4").exits(0).stdout.contains("heliotrope gone"));
    book.run("library remove ..").exits(2);
    book.run("library remove x").exits(0);
    assert_eq!(book.json("library")["references"].as_array().unwrap().len(), 1);
}

#[test]
fn the_workstation_shows_and_tunes_the_checks() {
    let book = with_chapters(5);
    book.write("chapters/0006.md", &format!("# Six\n\n{STOCK_EN}\n"));
    book.write_home("idol.txt", &novel(4));
    let terminal = Terminal::open(&book, 160, 48);
    terminal.shows("Six").pick("Six").shows("clichés").shows("AI smell");
    terminal.press("f").press("W").shows("as intended").press(ENTER).shows("Waived one");
    terminal.press("gy").shows("Style of chapter 6").shows("over-used").shows("Waived");
    terminal.press("ga").shows("Habits of the last 6").press("go").shows("first three chapters");
    terminal
        .press("gr")
        .shows("has no book")
        .press("+")
        .press(book.home().join("idol.txt").to_str().unwrap())
        .press(ENTER);
    terminal.shows("idol (idol)").press(ENTER).shows("Chapter 2").press(ENTER).shows("heliotrope");
    terminal
        .press("gv")
        .shows("ending on a hook")
        .press("gr")
        .shows("idol (idol)")
        .press("x")
        .shows("deletes")
        .press(ENTER)
        .shows("has no book");
    terminal.pick("platform review").shows("Qidian").press("Qidian").press(ENTER).shows("now reviewed for Qidian");
    terminal.pick("Mute an advisory").shows("foreign words").press("smell").press(ENTER).shows("ai_smell is off");
    terminal.pick("Six").shows("Qidian").hides("clichés").pick("Pin this chapter").shows("baseline: 6");
    assert!(book.read("book.toml").contains("pin = [6]"));
}
