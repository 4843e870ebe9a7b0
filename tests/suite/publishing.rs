//! The book on its way to a platform, a remote and the ear.

use crate::support::eventually;
use crate::support::sandbox::{BINARY, Sandbox};
use crate::support::terminal::Terminal;

fn serial() -> Sandbox {
    let book = Sandbox::with_book("en");
    (1..=2).for_each(|number| {
        book.write(
            &format!("chapters/000{number}.md"),
            &format!("# Chapter {number}\n\nShe *rowed* {number}; $(touch x).\n"),
        )
    });
    book
}

#[test]
fn a_published_chapter_leaves_the_stock_and_changes_only_when_confirmed() {
    let book = serial();
    book.run("publish").exits(0).says("She rowed 1;").says("1 in stock");
    book.run("status").says("1 published, and 1 in stock");
    let id = book.propose(1, "# Chapter 1\n\nShe sailed.\n");
    let mut terminal = Terminal::start(&book, &book.book, &[BINARY, "apply", &id], 100, 24);
    terminal.shows("Readers already have chapter 1").press("n\r");
    assert_ne!(terminal.exit_code(), 0);
    assert!(book.read("chapters/0001.md").contains("rowed"));
    book.run(&format!("apply {id}")).exits(0);
    assert!(book.read("chapters/0001.md").contains("sailed"));
}

#[test]
fn one_key_copies_a_chapter_through_the_terminal() {
    let book = serial();
    let terminal = Terminal::open(&book, 120, 30);
    terminal.shows("Chapter 1").press("Y").shows("marked published");
    assert!(terminal.output().contains("\x1b]52;c;"));
    book.run("status").says("1 published");
}

#[test]
fn a_backup_commits_what_is_loose_and_remembers_its_remote() {
    let book = serial();
    book.run("backup").says("no remote");
    let remote = book.home().join("safe.git");
    book.git(&["init", "-q", "--bare", remote.to_str().unwrap()]);
    book.run(&format!("backup {}", remote.display())).exits(0);
    book.write("notes/later.md", "Later.\n");
    book.run("backup").exits(0);
    let branch = book.git(&["branch", "--show-current"]);
    assert_eq!(
        book.git(&["-C", remote.to_str().unwrap(), "show", &format!("{}:notes/later.md", branch.trim())]),
        "Later.\n"
    );
    book.git(&["config", "core.sshCommand", "false"]);
    book.run("backup").says("could run a command");
}

#[test]
fn the_speech_command_gets_the_story_on_its_stdin() {
    let book = serial();
    book.run("read 1").says("No speech command");
    book.write_home(
        ".config/inkgate/config.toml",
        "[speech]\nspeak = 'cat >> \"$HOME/heard\"'\nrecord = 'cat > \"$INKGATE_AUDIO\"'\n",
    );
    book.run("read 1").exits(0);
    assert_eq!(book.read("../heard"), "Chapter 1\nShe rowed 1; $(touch x).\nChapter 2\nShe rowed 2; $(touch x).\n");
    book.run("read 2 --out ../audio").exits(0);
    assert_eq!(book.read("../audio/0002.wav"), "Chapter 2\n\nShe rowed 2; $(touch x).\n");
}

#[test]
fn reading_aloud_pauses_goes_on_and_stops() {
    let book = serial();
    book.write_home(".config/inkgate/config.toml", "[speech]\nspeak = 'cat >> \"$HOME/heard\"; sleep 60'\n");
    let terminal = Terminal::open(&book, 120, 30);
    terminal.shows("Chapter 1").press("kkT");
    eventually("it speaks", || book.read("../heard") == "Chapter 1\n");
    terminal.press("T").shows("Paused").press("T").shows("Reading on").press(">");
    eventually("it goes on", || book.read("../heard") == "Chapter 1\nChapter 2\n");
    terminal.press("s").press("T");
    eventually("it begins anew", || book.read("../heard") == "Chapter 1\nChapter 2\nChapter 2\n");
    terminal.press("s").settled();
}
