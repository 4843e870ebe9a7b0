//! Browsing and correcting the story's memory in the workstation.

use insta::assert_snapshot;
use serde_json::json;

use crate::groundwork::inventive;
use crate::ledgers::serving;
use crate::support::prose::{chapter, fact};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::*;

#[test]
fn every_sheet_opens_in_both_languages() {
    for language in ["en", "zh"] {
        let book = Sandbox::with_demo(language);
        let terminal = Terminal::open(&book, 100, 30);
        terminal.shows("P10");
        let pick = |english, chinese| if language == "zh" { chinese } else { english };
        assert_snapshot!(
            format!("state_{language}"),
            terminal.press("gs").shows(pick("The story after", "结束时")).settled()
        );
        for (keys, english, chinese) in [
            ("gt", "overdue", "已逾期"),
            ("gc", "named in", "见于"),
            ("gw", "in every briefing", "每份简报都带"),
            ("gh", "was due by", "本应在"),
            ("gd", "plan for it", "排进计划"),
            ("gp", "working towards", "正走向"),
            ("gk", "has no ledger", "还没有账本"),
            ("gx", "Nothing rests", "没有章节受到"),
        ] {
            terminal.press(keys).shows(pick(english, chinese));
        }
    }
}

#[test]
fn a_search_hit_and_a_ledger_entry_lead_to_the_text_and_back() {
    let book = Sandbox::with_demo("en");
    let terminal = Terminal::open(&book, 100, 24);
    terminal
        .shows("P10")
        .press("/the oiled flap")
        .press(ENTER)
        .shows("0 exact, 1 near")
        .press(ENTER)
        .shows("Chapter 2 ")
        .shows("oiled");
    terminal
        .press("gl")
        .shows("Ledger 2")
        .press("j")
        .press(ENTER)
        .shows("Ten yards above the waterline stood")
        .hides("Ledger 2");
    terminal.press(ESCAPE).shows("Ledger 2").press(ESCAPE).press(ESCAPE).shows("0 exact, 1 near");
    terminal.press("gc").shows("Ilse Varga").press(ENTER).shows("Timeline of").shows("Named in chapters");
}

#[test]
fn entries_are_corrected_struck_and_recorded_and_a_stale_ledger_is_refreshed() {
    let book = Sandbox::with_demo("en");
    let terminal = Terminal::open(&book, 110, 30);
    terminal
        .shows("P10")
        .pick("5 the day book")
        .shows("Gates · ch 5")
        .press("gl")
        .shows("Ledger 5")
        .press("je")
        .shows("no refresh changes it");
    terminal
        .press(TAB)
        .press(TAB)
        .press("Mill House")
        .press(ENTER)
        .press(ENTER)
        .press(ENTER)
        .shows("Mill House (yours)")
        .shows("changed 5");
    terminal.press("x").shows("Struck from ledger 5: Matthias Roe").press("z").shows("said to be abroad");
    terminal
        .press("+")
        .press(ENTER)
        .press(&["Ilse", "life", "lost", "", ""].join(ENTER))
        .press(ENTER)
        .shows("not something like alive, dead");
    terminal
        .press(ESCAPE)
        .press("gx")
        .shows("was “Chapel Cottage”")
        .press("K")
        .press(ENTER)
        .shows("Nothing rests")
        .hides("changed 5");

    book.replace(
        "chapters/0005.md",
        "The clock struck one.",
        "It was a long while before the clock on the wall struck.",
    );
    terminal.shows("stale ledgers").press("U").shows("1 of 1 ledger up to date").hides("stale ledgers");
    assert!(
        book.read("ledger/0005.toml").contains("Mill House")
            && !book.read("ledger/0005.toml").contains("value = \"Chapel Cottage\"")
    );
}

#[test]
fn a_new_book_is_developed_and_its_lore_ruled_on() {
    let (book, _server) = serving(Sandbox::with_book("en"), inventive);
    let terminal = Terminal::open(&book, 110, 30);
    terminal
        .shows("premise.md")
        .press("gp")
        .shows("No premise")
        .press("gn")
        .press("An auditor hunts a forger")
        .press(ENTER)
        .shows("3 of 3 steps");
    terminal
        .shows("waits for you as P1  n what's next")
        .press("n")
        .shows("6 files")
        .shows("world/harbour-law.md")
        .press("a")
        .shows("Applied P1");
    terminal.press("gp").shows("working towards chapter").press("jjjjjK").press(ENTER).shows("skipped by writer");

    book.write("world/guild.md", "# Guild\n- status: pending\n\nA front.\n");
    terminal.shows("pending Guild").press("gw").shows("Guild (pending)").press("ja").shows("Now canon: Guild");
    assert_eq!(book.read("world/guild.md"), "# Guild\n\nA front.\n");
}

#[test]
fn an_import_is_digested_and_backfilled_at_a_price_that_is_shown_first() {
    let book = Sandbox::with_book("en");
    (1..=6).for_each(|number| book.write(&format!("chapters/{number:04}.md"), &chapter(number, "Mara Voss slept.")));
    book.write("ledger/0002.toml", &fact("Mara", "age", "40").replace("value = ", "value "));
    let (book, server) = serving(book, inventive);
    let terminal = Terminal::open(&book, 110, 30);
    terminal.shows("Digest an import").shows("malformed").press("gb").shows("5 chapters to read").shows("tokens in");
    assert!(server.requests("ledger").is_empty());
    terminal.press(ENTER).shows("5 of 5 ledgers").press("gi").shows("asks where the story goes");
    terminal
        .press("n")
        .shows("Go south. (recommended)")
        .press(ENTER)
        .press(DOWN)
        .press(DOWN)
        .press(ENTER)
        .press("Stay home")
        .press(ENTER)
        .shows("Answered D1");
    assert_eq!(book.json("decision D1")["answer"], json!("Stay home"));
}
