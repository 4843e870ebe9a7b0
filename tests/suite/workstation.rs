//! Reviewing and running from the workstation, in a pseudo-terminal.

use serde_json::json;

use crate::rolling::connected;
use crate::support::eventually;
use crate::support::model::Answer;
use crate::support::prose::{card, english};
use crate::support::sandbox::{BINARY, Sandbox};
use crate::support::terminal::*;

pub fn demo(language: &str) -> (Sandbox, Terminal) {
    let book = Sandbox::with_demo(language);
    let terminal = Terminal::open(&book, 100, 30);
    terminal.shows("P10");
    (book, terminal)
}

#[test]
fn review_apply_by_hunk_unlock_accept_and_undo() {
    let (book, mut terminal) = demo("en");
    terminal.shows("Draft 7 is blocked").shows("scripted demo");

    terminal.press("j").shows("[-where the-]{+of+}").shows("176 → 157");
    terminal.press(ENTER).press("] ").shows("hunk 2/3 dropped").shows("176 → 160").press("a").shows("Applied P10");
    let chapter = book.read("chapters/0005.md");
    assert!(
        chapter.contains("she crossed to") && chapter.contains("very uncomfortable") && chapter.contains("shelved it")
    );

    terminal.press("nu").shows("Unlock chapter 7?").shows("Roe had initialled").shows("releases your approval");
    terminal
        .press(ENTER)
        .shows("needs a reason")
        .press("he is named on the plans")
        .press(ENTER)
        .shows("Unlocked chapter 7");
    let unlock = book.read("review/exemptions/0007.toml");
    assert!(unlock.contains("he is named on the plans") && unlock.contains("channel = \"workstation\""), "{unlock}");

    terminal.press("*").shows("4 marked").press("a").shows("Accepted chapter 6, 7").press("a").shows("Approved card 8");
    assert_eq!(book.next_action(), "continue_existing_cards");
    terminal.press("zz").shows("Undid “accept 6 7”").press("q");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(book.json("status")["drafts"], json!([6, 7]));
    book.assert_clean();
}

#[test]
fn arrows_and_enter_reach_everything_with_an_input_method_on() {
    let (book, terminal) = demo("zh");
    terminal.press("啊").shows("输入法开着");
    terminal
        .press(ENTER)
        .press(ENTER)
        .shows("菜单")
        .press(ENTER)
        .shows("放行第 7 章？")
        .press("图上本来就有签名")
        .press(ENTER)
        .shows("已放行第 7 章");
    terminal.press(LEFT).press(UP).press(ENTER).press(ENTER).press(ENTER).shows("第 6 章已定稿");
    terminal.press("：").shows("命令、章节").press("陆工").press(ENTER).shows("都说他早调走了");
    assert!(book.has("chapters/0006.md"));
}

#[test]
fn a_hunk_can_be_reworded_and_one_that_would_block_needs_a_reason() {
    let (book, terminal) = demo("en");
    terminal
        .press("j")
        .press(ENTER)
        .press("e")
        .shows("Rewording a hunk")
        .press(" TODO: more.")
        .press(ESCAPE)
        .shows("a note was left in");
    terminal
        .press("a")
        .shows("Apply it anyway?")
        .press(ESCAPE)
        .press("e")
        .press(&BACKSPACE.repeat(11))
        .press("It was open.")
        .press(ESCAPE);
    terminal.press("Sa").shows("Applied P10");
    assert!(book.read("chapters/0005.md").contains("cupboard of old day books. It was open.\n"));
}

#[test]
fn any_two_versions_can_be_compared_and_one_restored() {
    let (book, terminal) = demo("en");
    terminal
        .press("v")
        .shows("Compare from")
        .press("draft")
        .press(ENTER)
        .shows("Compare to")
        .press(ENTER)
        .shows("{+the");
    terminal.press("B").shows("Restored").shows("(2×)");
    assert!(book.read("drafts/0007.md").contains("holes that Matthias Roe had made"));
    terminal.press("A").shows("5. a rewrite").press("rewrite").press(ENTER).shows("Ilse");
    terminal.press("L").shows("restore drafts/0007.md").press(ENTER).shows("Undo “restore").press(ENTER).shows("Undid");
    assert!(!book.read("drafts/0007.md").contains("Matthias"));
}

#[test]
fn a_finding_jumps_to_its_span_and_the_heat_map_opens_chapters() {
    let book = Sandbox::with_book("en");
    book.write("chapters/0001.md", "# One\n\nThe first chapter.\n");
    book.write(
        "chapters/0002.md",
        &format!(
            "# Two\n\n{}\n\nA [TODO: one] here.\n\n{}\n\nA [TODO: two] there.\n",
            english(1, 600),
            english(2, 600)
        ),
    );
    let terminal = Terminal::open(&book, 80, 24);
    terminal
        .shows("debt 2")
        .press("H")
        .shows("unwritten")
        .press(LEFT)
        .press(LEFT)
        .press(ENTER)
        .shows("The first chapter.");
    terminal.pick("2 Two").shows("A [TODO: one] here.").press(TAB).press(DOWN).shows("A [TODO: two] there.");
}

#[test]
fn the_mouse_selects_toggles_and_presses_hints() {
    let (book, terminal) = demo("en");
    terminal.click("P10 proposal").click("hunk 1/3 kept").shows("hunk 1/3 dropped").click("apply").shows("Applied P10");
    assert!(
        book.read("chapters/0005.md").contains("slowly walked") && book.read("chapters/0005.md").contains("dentist")
    );
    terminal
        .click("Dead letters")
        .shows("The sack held")
        .press("e")
        .shows("Editing")
        .click("nine letters for")
        .press("only ")
        .press(ESCAPE)
        .hides("Editing");
    assert!(book.read("chapters/0001.md").contains("The sack held only nine"));
}

#[test]
fn a_run_is_started_streamed_judged_and_stopped() {
    let (book, _server) = connected("en", |request| match request.task.as_str() {
        "outline" => Answer::Text(card("Night tide", "")),
        _ => Answer::Stall("The tide was out, and the [insert boat] lay on its side".into()),
    });
    let terminal = Terminal::open(&book, 120, 30);
    terminal
        .shows("needs a premise  g n develop")
        .press("r")
        .shows("Card 1 waits for your approval")
        .shows("Your turn");
    terminal.until("the bell", |seen| seen.bytes.contains(&7));
    terminal
        .press("na")
        .shows("Approved card 1")
        .press("r")
        .shows("lay on its side")
        .shows("run 0/3")
        .shows("a note was left in");
    terminal.press("s").shows("The job was stopped").shows("P1 cut reply");
    assert_eq!(book.json("status")["running"], false);
}

#[test]
fn without_a_model_the_way_to_connect_one_is_offered_and_works() {
    let (mut book, server) = connected("en", |request| match request.task.as_str() {
        _ if request.headers["authorization"] != "Bearer sk-1" => Answer::Status("401 No", "{}".into()),
        "" => Answer::Status("200 OK", r#"{"data": [{"id": "large"}, {"id": "mock"}]}"#.into()),
        _ => Answer::Text(card("Night tide", "")),
    });
    book.variables.retain(|(name, _)| !name.starts_with("INKGATE"));
    let terminal = Terminal::open(&book, 80, 24);
    terminal.shows("a premise").shows("No model yet").press("r").shows("Anthropic").press("compat\r");
    terminal.press(&format!("{}\rsk-0", server.url)).shows("****").press(ENTER).shows("refused the key");
    assert!(!book.home().join(".config/inkgate/config.toml").exists(), "nothing is saved until it works");
    terminal.press("\rsk-1\r").shows("large").press("mock\r").shows("Card 1 waits");
    assert_eq!((server.requests("doctor").len(), &server.requests("outline")[0].body["model"]), (1, &"mock".into()));
    assert_eq!(server.requests("outline")[0].headers["authorization"], "Bearer sk-1");
}

#[test]
fn outside_edits_show_and_a_broken_book_can_be_mended_in_place() {
    let (book, terminal) = demo("en");
    terminal.shows("Roe had");
    book.replace("drafts/0007.md", "Roe had", "Someone had");
    terminal.shows("Someone had").shows("Card 8 waits");
    book.write("book.toml", &(book.read("book.toml") + "oops"));
    terminal
        .shows("book.toml, line 12")
        .shows("oops")
        .press("e")
        .press(TO_END)
        .press(&BACKSPACE.repeat(4))
        .press(ESCAPE)
        .shows("Card 8 waits");
}

#[test]
fn the_first_start_offers_new_import_and_the_demo_and_keeps_a_shelf() {
    let sandbox = Sandbox::empty();
    sandbox.write_home("old novel.txt", &format!("Chapter 1\n{}\nChapter 2\n{}\n", english(1, 200), english(2, 200)));
    let terminal = Terminal::start(&sandbox, sandbox.home(), &[BINARY], 100, 30);
    terminal.shows("Start a new book").press(ENTER).press("Low Water\r").press(RIGHT).press("\r\r").shows("故事前提");
    terminal
        .pick("bookshelf")
        .press("i~/old novel.txt\r\r")
        .shows("2 chapters, 400 words")
        .press("\r\r\r")
        .shows("Chapter 3 has no card");
    terminal.pick("bookshelf").press("d").shows("Draft 7 is blocked");
    terminal
        .pick("bookshelf")
        .shows("5 chapters · 2 drafts")
        .press("/snow")
        .hides("old novel")
        .press(TAB)
        .press("template\r")
        .press("Thaw\r\r")
        .shows("Thaw · Chapter 1 has no card");
    assert!(
        sandbox.home().join("thaw/cast/ilse-varga.md").exists()
            && !sandbox.home().join("thaw/chapters/0001.md").exists()
    );

    terminal
        .pick("bookshelf")
        .press("/low-w")
        .press(TAB)
        .press("rename\r")
        .press("High Water\r")
        .shows("Renamed to “High Water”");
    terminal.press(TAB).press("remove\r\r").shows("removed; open it");
    assert!(!sandbox.home().join("low-water").exists());
    terminal.press(ENTER).shows("back where it was");
    assert!(
        std::fs::read_to_string(sandbox.home().join("low-water/book.toml"))
            .unwrap()
            .contains("title = \"High Water\"\nlanguage = \"zh\"")
    );
}

#[test]
fn of_two_books_with_one_title_and_id_only_the_chosen_one_is_removed() {
    let book = Sandbox::with_book("en");
    book.write_home("spare/book.toml", &book.read("book.toml"));
    let terminal = Terminal::start(&book, book.home(), &[BINARY], 100, 30);
    terminal.shows("spare").press("/spare").press(TAB).press("remove\r\r").shows("removed; open it");
    assert!(book.has("book.toml") && !book.home().join("spare").exists());
}

#[test]
fn user_files_patch_the_keys_and_the_theme_live_and_mistakes_name_their_line() {
    let (book, terminal) = demo("en");
    book.write_home(".config/inkgate/keymap.toml", "\u{feff}[browse]\r\n\"g U\" = \"Unlock\"\r\nu = \"none\"\r\n");
    terminal
        .shows("g U unlock")
        .press("u")
        .shows("u does nothing")
        .press("g")
        .shows("U unlock")
        .press("U")
        .shows("Unlock chapter 7?")
        .press(ESCAPE);
    book.write_home(".config/inkgate/theme.toml", "block = \"bold #123456\"\n");
    terminal.until("the new colour", |seen| String::from_utf8_lossy(&seen.bytes).contains("38;2;18;52;86"));
    book.write_home(".config/inkgate/theme.toml", "# mine\nblock = \"bold blurple\"\n");
    terminal.shows("line 2").shows("blurple");
    book.write_home(".config/inkgate/theme.toml", "");
    terminal.hides("blurple");
    book.write_home(".config/inkgate/keymap.toml", "[browse]\n\nu = \"unlcok\"\n");
    terminal.shows("line 3").shows("unlcok").press(ESCAPE).shows(" u unlock");
    book.write_home(".config/inkgate/keymap.toml", "");
    terminal.pick("language").press("中文\r").shows("草稿 7 被拦下");
}

#[test]
fn every_bundled_theme_and_keymap_loads() {
    let (book, terminal) = demo("en");
    for (folder, setting) in [("themes", "theme"), ("keymaps", "keymap")] {
        for file in std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
            terminal.press(&format!(":choose a {setting}\r{name}\r"));
            eventually("the choice is saved", || {
                book.read("../.config/inkgate/config.toml").contains(&format!("{setting} = \"{name}\""))
            });
            terminal.press("?").shows("The top line says").press(ESCAPE).hides("The top line says");
            assert!(!terminal.output().contains("mistake"), "{name}");
        }
    }
}
