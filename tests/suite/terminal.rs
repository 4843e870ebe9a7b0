//! Life over SSH: hang-ups, signals, odd sizes, and text that tries to be a command.

use rustix::process::Signal;

use crate::editor::editing_with;
use crate::rolling::connected;
use crate::support::eventually;
use crate::support::model::Answer;
use crate::support::prose::{Random, card, english};
use crate::support::sandbox::{BINARY, Sandbox};
use crate::support::terminal::*;
use crate::workstation::demo;

#[test]
fn closing_the_terminal_mid_sentence_and_mid_run_loses_neither() {
    let (book, _server) = connected("en", |_| Answer::Stall("The ferry was late again".into()));
    book.write("chapters/0001.md", "# One\n\nIt began.\n");
    book.approved_card(2, "");
    let terminal = Terminal::open(&book, 100, 30);
    terminal.shows("ready to be drafted").press("r").shows("The ferry was late again");
    terminal.pick("1 One").press("e").press(TO_END).press("She was halfway through the").shows("through the");
    terminal.hang_up();
    assert_eq!(book.git(&["show", "HEAD:chapters/0001.md"]), "# One\n\nIt began.\nShe was halfway through the");
    assert_eq!(book.json("status")["running"], true);

    let mut terminal = Terminal::open(&book, 100, 30);
    terminal.shows("Editing").shows("drafting chapter 2").press(" door.").shows("She was halfway through the door.");
    terminal.press(ESCAPE).press("o").shows("The ferry was late again").press("q");
    assert_eq!(terminal.exit_code(), 0);
    Terminal::open(&book, 100, 30).shows("The ferry was late again");
}

#[test]
fn a_run_in_the_foreground_outlives_its_terminal_and_stops_on_ctrl_c() {
    let (book, _server) = connected("en", |_| Answer::Stall("The ferry was late".into()));
    book.approved_card(1, "");
    let mut terminal = Terminal::start(&book, &book.book, &[BINARY, "run"], 80, 24);
    terminal.shows("The ferry was late").signal(Signal::HUP);
    assert_eq!(book.json("status")["running"], true);
    terminal.press("\x03").shows("kept as P1");
    assert_eq!(terminal.exit_code(), 1);
}

#[test]
fn a_killed_run_is_noticed() {
    let (book, _server) = connected("en", |_| Answer::Stall("The ferry was late".into()));
    book.approved_card(1, "");
    let process = book.json("run --detach")["process"].as_i64().unwrap();
    let terminal = Terminal::open(&book, 100, 30);
    terminal.shows("The ferry was late");
    rustix::process::kill_process(rustix::process::Pid::from_raw(process as i32).unwrap(), Signal::KILL).unwrap();
    terminal.shows("probably killed").shows("P1 cut reply");
}

#[test]
fn a_signal_saves_the_typing_and_restores_the_terminal() {
    for signal in [Signal::TERM, Signal::INT] {
        let book = Sandbox::with_book("en");
        let terminal = editing_with(&book, "");
        terminal.press("Last words").shows("Last words").signal(signal);
        terminal.is_restored();
        assert_eq!(book.read("chapters/0001.md"), "Last words");
    }
}

#[test]
fn ctrl_z_hands_the_terminal_back_to_the_shell_and_fg_takes_it_again() {
    let mut book = Sandbox::with_demo("en");
    book.set("PS1", "prompt> ");
    let terminal = Terminal::start(&book, &book.book, &["sh", "-i"], 80, 24);
    terminal.shows("prompt>").press(&format!("{BINARY}\r")).shows("Draft 7 is blocked").press("\x1a").shows("Stopped");
    assert!(!terminal.seen().parser.screen().alternate_screen());
    terminal.press("fg\r").shows("Draft 7 is blocked").press("j").shows("hunk 1/3").press("q").shows("prompt>");
}

#[test]
fn idle_it_writes_nothing() {
    let (_book, terminal) = demo("en");
    terminal.settled();
    let written = terminal.seen().bytes.len();
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert_eq!(terminal.seen().bytes.len(), written);
}

#[test]
fn a_small_screen_shows_one_pane_at_a_time() {
    let book = Sandbox::with_demo("en");
    let terminal = Terminal::open(&book, 50, 14);
    assert!(!terminal.shows("Review (4)").screen().contains("Gates"));
    for pane in ["Draft 7 ━", "Gates", "Deltas", "Chapters"] {
        assert!(!terminal.press(TAB).shows(pane).settled().contains("Review"));
    }
}

#[test]
fn no_size_and_no_key_makes_it_panic() {
    let keys = [
        UP,
        DOWN,
        LEFT,
        RIGHT,
        ENTER,
        TAB,
        ESCAPE,
        "\x1b[6~",
        "e",
        "字",
        "u",
        "H",
        "S",
        "F",
        " ",
        "?",
        ":",
        "v",
        "A",
        "f",
        "c",
        "\x14",
        "\x1b[<0;9;3M",
        "\x1b[<32;1;9M",
        "\x1b[<65;30;9M",
    ];
    let sizes = [(1, 1), (2, 9), (9, 2), (3, 3), (12, 5), (59, 15), (60, 16), (300, 4), (5, 90), (80, 24), (200, 60)];
    let (_book, terminal) = demo("zh");
    let mut random = Random(11);
    for _ in 0..120 {
        let (columns, rows) = sizes[random.below(sizes.len())];
        terminal.resize(columns, rows);
        for _ in 0..3 {
            terminal.press(keys[random.below(keys.len())]);
            std::thread::sleep(std::time::Duration::from_millis(12));
        }
    }
    terminal.resize(80, 24);
    terminal.press(&ESCAPE.repeat(4)).shows("雪线邮路");
    assert!(!terminal.output().contains("panicked"), "{}", terminal.screen());
}

#[test]
fn escape_sequences_in_a_chapter_a_title_or_a_reply_are_shown_as_text() {
    const ATTACK: &str = "\x1b]0;owned\x07\u{9b}31m\u{202e}";
    const SHOWN: &str = "␛]0;owned␇";
    let (book, _server) = connected("en", |request| match request.task.as_str() {
        "outline" => Answer::Text(card(ATTACK, "")),
        _ => Answer::Text(format!("{}\n\nReply {ATTACK} ends.", english(1, 120))),
    });
    book.replace("book.toml", "Low Water", "\\u001b]0;owned\\u0007");
    book.write("chapters/0001.md", &format!("# {ATTACK}\n\nChapter {ATTACK} [TODO {ATTACK}]\n"));
    let assert_inert =
        |output: &str| assert!(!output.contains("\x1b]0;") && !output.contains(['\u{9b}', '\u{202e}']), "{output:?}");

    let terminal = Terminal::open(&book, 160, 48);
    terminal
        .shows(&format!("{SHOWN} · Chapter 2"))
        .press(UP)
        .shows(&format!("Chapter {SHOWN}"))
        .press("R1\r")
        .press(RIGHT)
        .press("\r\r")
        .shows(&format!("Reply {SHOWN}"))
        .shows("Done");
    assert_inert(&terminal.output());

    book.propose(1, &format!("New {ATTACK} text."));
    for line in ["status", "check --all", "queue", "brief 3", "diff P1"] {
        assert_inert(&book.run(line).says("␛]").stdout);
        assert_inert(&book.run(&format!("{line} --json")).stdout);
    }
    assert!(book.json("brief 3")["user"].as_str().unwrap().contains(ATTACK), "JSON keeps the value");
    book.run("reject 2").exits(0);
    let streaming = Terminal::start(&book, &book.book, &[BINARY, "run", "--chapters", "1"], 160, 48);
    assert_inert(&streaming.shows(&format!("Reply {SHOWN}")).output());
    eventually("the run ends", || book.json("status")["running"] == false);
}
