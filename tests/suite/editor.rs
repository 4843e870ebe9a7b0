//! The prose editor, in a pseudo-terminal.

use crate::support::eventually;
use crate::support::prose::{Random, chinese};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::*;

const FILE: &str = "chapters/0001.md";

pub fn editing_with(book: &Sandbox, text: &str) -> Terminal {
    book.write(FILE, text);
    let terminal = Terminal::open(book, 80, 24);
    terminal.shows("Chapter 2 has no card").press(UP).press("e").shows("Editing");
    terminal
}

fn editing(language: &str, text: &str) -> (Sandbox, Terminal) {
    let book = Sandbox::with_book(language);
    let terminal = editing_with(&book, text);
    (book, terminal)
}

fn closed(book: &Sandbox, terminal: &Terminal) -> String {
    terminal.press(ESCAPE).hides("Editing");
    book.read(FILE)
}

/// The caret stands just after these words.
#[track_caller]
fn assert_caret_after(terminal: &Terminal, words: &str) {
    terminal.until(&format!("the caret after {words}"), |seen| {
        let (screen, (row, column)) = (seen.parser.screen(), seen.parser.screen().cursor_position());
        !screen.hide_cursor() && screen.contents_between(row, 0, row, column).ends_with(words)
    });
}

#[test]
fn one_key_starts_the_next_chapter_which_is_measured_saved_and_committed() {
    let book = Sandbox::with_book("en");
    book.write(FILE, "# CHAPTER IX. Ebb\n\nIt was over.\n");
    book.write_home(".config/inkgate/config.toml", "[ui]\ndaily_goal = 5\n");
    let terminal = Terminal::open(&book, 100, 30);
    terminal
        .shows("Chapter 1 ends:")
        .shows("It was over.")
        .shows("today 0/5")
        .press("w")
        .press(ESCAPE)
        .press("w")
        .shows("# Chapter X");
    assert!(!book.has("chapters/0002.md"), "opening and closing writes nothing");
    terminal
        .press("The tide came back. TODO more")
        .shows("6 / 200 words")
        .shows("a note was left in")
        .shows("today 6/5 ✓");
    eventually("autosave", || book.read("chapters/0002.md") == "# Chapter X\n\nThe tide came back. TODO more");
    terminal.press("\x14").hides("Gates").shows("The tide came back.").press("\x14").shows("Gates").shows("Editing");
    terminal.press(ESCAPE).hides("Editing").shows("debt 2");
    assert_eq!(book.git(&["log", "-1", "--format=%s"]), "edit 2\n");
}

#[test]
fn the_caret_moves_by_grapheme_and_sits_at_its_true_column() {
    let (book, terminal) = editing("zh", "他说👩‍👩‍👧好e\u{301}了\n");
    terminal.press(RIGHT).press(RIGHT).press("：你好世界");
    assert_caret_after(&terminal, "他说：你好世界");
    terminal
        .press(RIGHT)
        .press(BACKSPACE)
        .press(RIGHT)
        .press(RIGHT)
        .press(BACKSPACE)
        .press("\x1b[200~甲\r\n乙\x1b[201~");
    assert_caret_after(&terminal, " 乙");
    assert_eq!(closed(&book, &terminal), "他说：你好世界好甲\n乙了\n");
}

#[test]
fn rows_never_start_with_chinese_punctuation_and_the_caret_moves_by_row() {
    let text = (1..40).map(|count| format!("{}，", "潮".repeat(count % 9 + 1))).collect::<String>();
    let (book, terminal) = editing("zh", &text);
    let rows: Vec<String> = terminal
        .settled()
        .lines()
        .filter_map(|row| Some(row.split_once("┃ 潮").or(row.split_once("┃ ，"))?.1.to_owned()))
        .collect();
    assert!(rows.len() >= 8 && !terminal.screen().contains("┃ ，"), "{}", terminal.screen());
    terminal.press(RIGHT).press(DOWN).press("甲");
    assert_caret_after(&terminal, "┃ 潮甲");
    assert_eq!(
        closed(&book, &terminal).chars().position(|c| c == '甲'),
        Some(rows[0].chars().filter(|c| "潮，".contains(*c)).count() + 2)
    );
}

#[test]
fn selection_clipboard_undo_and_redo() {
    let (book, terminal) = editing("en", "one two three");
    terminal
        .press("\x1b[1;6C")
        .press("\x18")
        .until("OSC 52", |seen| String::from_utf8_lossy(&seen.bytes).contains("\x1b]52;c;b25lIA=="));
    terminal.press(TO_END).press(" \x16four").shows("two three one four");
    terminal.press("\x1a\x1a\x1a\x1a").shows("one two three").press("\x19").hides("one two");
    assert_eq!(closed(&book, &terminal), "two three");
}

#[test]
fn a_long_burst_of_keys_arrives_whole() {
    let (book, terminal) = editing("zh", "");
    let text = chinese(1, 3000).replace("\n\n", "");
    terminal.press(&text);
    assert_eq!(closed(&book, &terminal), text);
}

#[test]
fn find_and_replace() {
    let (book, terminal) = editing("en", "The sea. A seal.\n\nSea again, the SEA.");
    terminal
        .press("\x06ocean\r")
        .shows("“ocean” is not in this text")
        .press("\x15sea\r")
        .shows("Match 1 of 4")
        .press("\x07\x07")
        .shows("Match 3 of 4")
        .press("Salt");
    terminal.press("\x12sea\rbay\r\r").shows("Replaced 3").shows("The bay. A bayl.").press("\x1a");
    terminal.press("\x12SEA\rdeep\r").press(RIGHT).press(ENTER).shows("Replaced 1");
    assert_eq!(closed(&book, &terminal), "The sea. A seal.\n\nSalt again, the deep.");
}

#[test]
fn when_the_file_changes_underneath_both_versions_survive() {
    let (book, terminal) = editing("en", "First.\n\nSecond.\n\nThird.\n");
    book.replace(FILE, "Third", "Theirs");
    terminal.shows("Theirs.").press("Mine. ");
    book.replace(FILE, "Second", "Also theirs");
    terminal.shows("Also theirs.").shows("Mine. First.");
    eventually("the merge is saved", || book.read(FILE) == "Mine. First.\n\nAlso theirs.\n\nTheirs.\n");

    terminal.press("Again. ").shows("Again.");
    book.write(FILE, "Clashing.\n\nAlso theirs.\n\nTheirs.\n");
    terminal.shows("P1 outside");
    assert!(closed(&book, &terminal).starts_with("Mine. Again. First."));
    book.run("diff P1").says("Clashing");
    book.assert_clean();
}

#[test]
fn the_users_own_editor_gets_the_terminal_and_its_work_is_committed() {
    let mut book = Sandbox::with_book("en");
    book.write("chapters/1 $(touch pwned).md", "Before.\n");
    book.write_home("editor.sh", "printf 'Outside> '; read line; echo \"$line\" >> \"$2\"\n");
    book.set("EDITOR", "sh ../editor.sh --flag");
    let terminal = Terminal::open(&book, 80, 24);
    terminal.shows("no card").press(UP).press("E").shows("Outside>").is_restored();
    terminal.press("After.\r").shows("Gates").shows("After.").press("z").shows("Undid “edit 1”");
    assert_eq!(book.read("chapters/1 $(touch pwned).md"), "Before.\n");
    assert!(!book.has("pwned"));
}

#[test]
fn any_file_can_be_made_and_edited() {
    let book = Sandbox::with_book("en");
    let terminal = Terminal::open(&book, 80, 24);
    terminal
        .shows("premise.md")
        .press("eA forged ledger.")
        .press(ESCAPE)
        .pick("add a character")
        .press("\rMara Voss\r")
        .press("An auditor.")
        .press(ESCAPE);
    terminal.pick("add a character").press(LEFT).press("\r../escape.md\r").shows("not a path inside the book");
    assert_eq!(book.read("cast/Mara Voss.md"), "# Mara Voss\n- aliases: \n\nAn auditor.");
    assert!(book.read("premise.md").ends_with("-->\nA forged ledger."));
}

#[test]
fn the_vim_and_emacs_keymaps_have_their_sequences() {
    for (keymap, keys) in [
        ("vim", format!("jddggwiand {ESCAPE}G$aend{ESCAPE}:wq\r")),
        ("emacs", "\x0e\x0b\x0b\x1b<\x1bfand \x1b>end\x18k".to_owned()),
    ] {
        let book = Sandbox::with_book("en");
        book.write_home(".config/inkgate/config.toml", &format!("[ui]\nkeymap = \"{keymap}\"\n"));
        editing_with(&book, "one two\ndelete me\nthe ").press(&keys).hides("Editing");
        assert_eq!(book.read(FILE), "one and two\nthe end", "{keymap}");
    }
}

/// The painter sends only differences, and slides rows about. Resizing makes it send everything.
#[test]
fn what_is_painted_bit_by_bit_is_what_a_full_repaint_shows_and_undo_takes_it_all_back() {
    let text = chinese(1, 400).replace("\n\n", " mixed with English words, ");
    let (book, terminal) = editing("zh", &text);
    let (mut random, keys) =
        (Random(3), ["字", "，", "a", " ", "词语", BACKSPACE, "\x1b[3~", RIGHT, RIGHT, LEFT, DOWN, UP]);
    for _ in 0..3 {
        for _ in 0..40 {
            terminal.press(keys[random.below(keys.len())]);
            std::thread::sleep(std::time::Duration::from_millis(15));
        }
        // Saving and judging both come within this time.
        std::thread::sleep(std::time::Duration::from_secs(2));
        eventually("the screen is at rest", || terminal.settled() == terminal.settled());
        let painted = terminal.screen();
        terminal.resize(80, 25);
        terminal.settled();
        terminal.resize(80, 24);
        assert_eq!(painted, terminal.settled());
    }
    assert!(terminal.output().contains("P\x1b["), "no row was slid, so this proves nothing");
    terminal.press(&"\x1a".repeat(120));
    assert_eq!(closed(&book, &terminal), text);
}
