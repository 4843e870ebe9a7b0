//! Snapshots of what the screen shows, in both languages.

use insta::assert_snapshot;

use crate::support::sandbox::{BINARY, Sandbox};
use crate::support::terminal::*;

#[test]
fn the_desk() {
    for language in ["en", "zh"] {
        let book = Sandbox::with_demo(language);
        let terminal = Terminal::open(&book, 80, 24);
        let shot = |name: &str, keys: &str, awaited: &str| {
            assert_snapshot!(format!("{name}_{language}"), terminal.press(keys).shows(awaited).settled())
        };
        shot("blocked", "", "P10");
        shot("unlock", "u", "enter");
        shot("editor", &format!("{ESCAPE}e"), "F1");
        shot("diff", &format!("{ESCAPE}{LEFT}j{ENTER}"), "space");
        shot("menu", ENTER, "1/");
        shot("heat_map", &format!("{ESCAPE}H"), "░▒▓");
        terminal.resize(160, 48);
        shot("wide", &format!("{ESCAPE}n{DOWN}{ENTER}S"), "3/3");
    }
}

#[test]
fn the_bookshelf() {
    for language in ["en", "zh"] {
        let book = Sandbox::with_demo(language);
        assert_snapshot!(
            format!("shelf_{language}"),
            Terminal::start(&book, book.home(), &[BINARY], 80, 24).shows("book/").settled()
        );
    }
}

#[test]
fn ascii_only_and_no_colour() {
    let mut book = Sandbox::with_demo("en");
    book.set("NO_COLOR", "1");
    book.write_home(".config/inkgate/config.toml", "[ui]\nascii = true\n");
    let terminal = Terminal::open(&book, 140, 40);
    terminal.shows("P10").press("j").shows("hunk 1/3");
    assert_snapshot!("ascii", terminal.settled());
    for (keys, awaited) in [
        ("H", "unwritten"),
        ("?", "Deciding"),
        (&format!("{ESCAPE}R"), "I approve"),
        (&format!("{ESCAPE}nu"), "Reason"),
    ] {
        terminal.press(keys).shows(awaited);
    }
    let output = terminal.output();
    assert!(output.is_ascii(), "{:?}", output.chars().filter(|c| !c.is_ascii()).collect::<String>());
    let styles = output
        .split("\x1b[")
        .filter_map(|sequence| sequence.split_once('m'))
        .map(|(codes, _)| codes)
        .filter(|codes| !codes.contains(char::is_alphabetic))
        .flat_map(|codes| codes.split(';'));
    assert!(styles.filter_map(|code| code.parse::<u8>().ok()).all(|code| code < 10), "a colour was sent");
}
