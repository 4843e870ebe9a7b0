//! Mistakes get a cause and a next step, and files as people save them are read as meant.

use crate::support::prose::{card, english};
use crate::support::sandbox::Sandbox;

#[test]
fn a_folder_that_is_not_a_book() {
    let sandbox = Sandbox::empty();
    for args in [&["status"][..], &["run"], &["check", "--all"], &["-C", "."], &[]] {
        sandbox.at_home(args).exits(2).says("is not a book").says("inkgate new");
    }
    assert_eq!(sandbox.at_home(&["status", "--json"]).json()["error"]["key"], "error.not_a_book");
    sandbox.at_home(&["-C", "nowhere", "status"]).exits(2).says("nowhere can't be opened");
    assert_eq!(std::fs::read_dir(sandbox.home()).unwrap().count(), 0);
}

#[test]
fn a_malformed_book_toml() {
    let book = Sandbox::with_book("en");
    let good = book.read("book.toml");
    let cases = [
        ("min = 100", "min = ", "book.toml, line 6"),
        ("min = 100", "min = \"many\"", "book.toml, line 6"),
        ("min = 100", "min = 900", "min (900) is above max (300)"),
        ("min = 100", "min ＝ 100", "“＝” is a full-width"),
        ("\"Low Water\"", "“Low Water”", "line 3: ““” is a full-width, curly"),
        ("\"en\"", "\"fr\"", "Use \"en\" or \"zh\""),
        ("format = 1\n", "", "needs a line such as `format = 1`"),
        ("format = 1", "format = 2\nlength2 = []", "Upgrade inkgate"),
    ];
    for (old, new, words) in cases {
        book.write("book.toml", &good.replace(old, new));
        book.run("status").exits(2).says(words);
        book.run("approve 1").exits(2).says(words);
        assert_eq!(book.git(&["status", "--porcelain"]), " M book.toml\n");
    }
    book.write("book.toml", &format!("\u{feff}{}", good.replace("\"en\"", "\"EN-gb\"").replace('\n', "\r\n\r\n")));
    book.run("status").exits(0);
}

#[test]
fn a_malformed_card() {
    let book = Sandbox::with_book("en");
    let cases = [
        (card("One", "").replace("- hook: A knock", "- hook:").replace("- goal", "- gaol"), "it has no goal, hook"),
        (card("One", "- role: climax"), "`role` is “climax”"),
        (card("One", "- length: 2.5k"), "`length` is “2.5k”"),
        (card("One", "- forbid: seal\n\n## Scenes\n- Dawn: she lifts the seal"), "a scene calls for “seal”"),
        ("\0\u{1}".into(), "it has no goal, opening"),
    ];
    for (text, words) in cases {
        book.write("cards/0001.md", &text);
        book.run("status").exits(0).says("cards/0001.md").says(words).says("Mend it");
        book.run("approve 1").exits(1).says(words);
        assert_eq!(book.read("cards/0001.md"), text);
    }
}

#[test]
fn a_card_is_read_however_it_is_typed() {
    let book = Sandbox::with_book("en");
    book.write("drafts/0001.md", &format!("{} Ask Tobin.", english(1, 150)));
    let plain = card("One", "- forbid: sparrow, Tobin");
    let typed = [
        format!("\u{feff}{}", plain.replace('\n', " \r\n\r\n")),
        plain.to_uppercase().replace(": ", "：").replace(", ", "，"),
        plain.replace("- ", "* **").replace(':', ":**"),
        plain.replace("- ", "**").replace(':', "**:"),
        plain.replace("- ", "  - ").replace(", ", "、"),
        plain.replace("sparrow, Tobin", "\n  - sparrow\n  - Tobin"),
        plain.replace("- forbid", "\n## Scenes\n- Opening: not a field\n\n- forbid"),
    ];
    for text in typed {
        book.write("cards/0001.md", &text);
        book.run("approve 1").exits(0);
        assert_eq!(
            book.run("check 1 --json").exits(1).json()["chapters"][0]["findings"][0]["rule"],
            "forbidden_term",
            "{text}"
        );
    }
}

#[test]
fn one_unreadable_chapter_does_not_stop_the_others() {
    let book = Sandbox::with_book("zh");
    book.write("chapters/0001.md", "# 一\n\n好。\n");
    std::fs::write(book.book.join("chapters/0002.md"), encoding_rs::GBK.encode("# 二\n\n你好。").0).unwrap();
    let ran = book.run("check --all --json").exits(2).says("chapters/0002.md, line 1: this is not UTF-8");
    assert_eq!(ran.json()["chapters"].as_array().unwrap().len(), 1);
    std::fs::File::create(book.book.join("chapters/0002.md")).unwrap().set_len(9 << 20).unwrap();
    book.run("check 2").exits(2).says("over the limit of 8 MiB");
    book.write("chapters/2.md", "");
    book.run("status").exits(2).says("are both chapter 2");
    std::fs::rename(book.book.join("chapters/2.md"), book.book.join("chapters/two.md")).unwrap();
    book.run("status").says("chapters/two.md does not count");
}

#[test]
fn messages_follow_the_locale_or_the_setting() {
    let mut book = Sandbox::with_book("en");
    book.set("LANG", "zh_CN.UTF-8");
    book.run("accept 3").exits(2).says("没有草稿 3");
    book.write_home(".config/inkgate/config.toml", "[ui]\nlanguage = \"en\"\n");
    book.run("accept 3").exits(2).says("There is no draft 3");
    book.write_home(".config/inkgate/config.toml", "[ui]\nlangauge = \"en\"\n");
    book.run("run").exits(2).says("config.toml 第 2 行");
}
