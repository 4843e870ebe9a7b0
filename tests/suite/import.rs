//! Plain-text novels as people keep them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::prose::{chinese, english};
use crate::support::sandbox::Sandbox;

pub fn letters(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !"#＃\u{feff}".contains(*c)).collect()
}

/// Front matter, chapters and back matter, in order.
pub fn whole_text(book: &Sandbox) -> String {
    let mut names: Vec<_> = std::fs::read_dir(book.book.join("chapters"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    let chapters: String = names.iter().map(|name| book.read(&format!("chapters/{name}"))).collect();
    book.read("front.md") + &chapters + &book.read("notes/back-matter.md")
}

/// How often each character stands in the story and in what was set aside from it.
pub fn tally(text: &str) -> BTreeMap<char, usize> {
    letters(text).chars().fold(BTreeMap::new(), |mut counts, letter| {
        *counts.entry(letter).or_default() += 1;
        counts
    })
}

/// Imports `source`, and checks that every character of it is in the book, in order.
#[track_caller]
fn import(source: &str) -> (Sandbox, Value) {
    let book = Sandbox::empty();
    book.write_home("novel.txt", source);
    let report = book.at_home(&["import", "novel.txt", "book", "--json"]).exits(0).json();
    assert_eq!(letters(&whole_text(&book)), letters(source));
    book.assert_clean();
    (book, report)
}

fn under(headings: &[&str], body: fn(u64, usize) -> String) -> String {
    headings.iter().zip(1..).map(|(heading, seed)| format!("{heading}\n{}\n\n", body(seed, 200))).collect()
}

#[test]
fn chinese_headings_in_every_form() {
    let headings = [
        "楔子",
        "第 1 章 潮",
        "＃ 第２章",
        "【第三章】夜",
        "正文 第四章　渡口",
        "第一卷 第五章 钟",
        "番外一 旧事",
        "第六章雪夜归人",
        "尾声",
    ];
    let (book, report) = import(&format!(
        "《低潮》\n作者的话\n\n{}",
        under(&headings, chinese).replace("第六章", "第九部队开进了城。\n第五章里说过，她不会回来。\n第六章")
    ));
    assert_eq!(book.json("status")["accepted"], json!(["0a", 1, 2, 3, 4, 5, "5a", 6, "6a"]));
    assert_eq!((&report["title"], &report["language"]), (&json!("低潮"), &json!("zh")));
    assert!(book.read("chapters/0004.md").starts_with("# 正文 第四章　渡口\n\n"));
    assert_eq!(book.json("status")["chapter"], 7);
}

#[test]
fn numerals_of_every_kind() {
    let cases: [(&[&str], Value); 6] = [
        (&["第九十九回", "第一百回", "第一百零一回", "第一〇二回"], json!([99, 100, 101, 102])),
        (&["第十九章", "第廿章", "第廿一章"], json!([19, 20, 21])),
        (&["CHAPTER TWENTY", "Chapter Twenty-One: Salt", "chapter 22"], json!([20, 21, 22])),
        (&["I. Ebb", "II. Flood", "III. Neap", "IV"], json!([1, 2, 3, 4])),
        (&["## Ebb", "## Flood", "## Neap"], json!([1, 2, 3])),
        (&["# Ebb", "# Flood\nChapter 2 - Flood", "# Neap\nChapter 3 - Neap"], json!([1, 2, 3])),
    ];
    for (headings, ids) in cases {
        assert_eq!(import(&under(headings, english)).0.json("status")["accepted"], ids, "{headings:?}");
    }
}

#[test]
fn contents_volumes_and_prose_that_looks_like_a_heading() {
    let body = under(
        &[
            "Prologue",
            "Book One\n\nChapter 1",
            "Chapter 2",
            "Book Two\n\nChapter 1",
            "Chapter 2\nChapter 3 was the worst of them.",
            "Epilogue",
        ],
        english,
    );
    let (book, _) =
        import(&format!("Contents\n\nPrologue\nChapter 1\nChapter 2\nChapter 1\nChapter 2\nEpilogue\n\n{body}"));
    assert_eq!(book.json("status")["accepted"], json!(["0a", 1, 2, 3, 4, "4a"]));
    assert!(
        book.read("chapters/0003.md").starts_with("# Chapter 1\n")
            && book.read("chapters/0002.md").ends_with("\n## Book Two\n")
    );
}

#[test]
fn slips_in_the_numbering_are_mended_and_reported() {
    let (book, report) = import(&under(
        &["第1章 甲", "第2章 乙", "第33章 丙", "第4章 丁", "第4章 戊", "第5章 己", "第8章 庚", "第9章 辛"],
        chinese,
    ));
    assert_eq!(book.json("status")["accepted"], json!([1, 2, 3, 4, "4a", 5, 8, 9]));
    assert_eq!(report["doubts"].as_array().unwrap().len(), 3);
    assert_eq!(book.json("status")["chapter"], 10, "the source's gap is not ours to fill");
}

#[test]
fn chapters_that_may_be_hiding_in_the_front_matter_are_pointed_out() {
    let (_, report) = import(&format!("{}\n\n{}", english(9, 2000), under(&["Chapter 1", "Chapter 2"], english)));
    assert!(report["doubts"][0].as_str().unwrap().contains("front.md"), "{report}");
}

#[test]
fn hard_wraps_are_joined_and_single_line_ends_are_paragraphs() {
    let wrap = |text: &str, width: usize| {
        let mut column = 0;
        let word = |word: &str| {
            let breaks = column + word.trim_end().len() > width;
            column = if word.ends_with('\n') { 0 } else { word.len() + if breaks { 0 } else { column } };
            format!("{}{word}", if breaks { "\n" } else { "" })
        };
        text.split_inclusive([' ', '\n']).map(word).collect::<String>()
    };
    let clean = under(&["Chapter 1\n", "Chapter 2\n"], english);
    for source in [
        wrap(&clean, 70),
        clean.replace("\n\n", "\n"),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
    ] {
        assert_eq!(import(&source).0.read("chapters/0002.md"), format!("# Chapter 2\n\n{}\n", english(2, 200)));
    }
}

#[test]
fn other_encodings_are_guessed_or_named() {
    let source = under(&["第一章 潮", "第二章 夜"], chinese);
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(source.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for (bytes, more) in [
        (encoding_rs::GB18030.encode(&source).0.into_owned(), &[][..]),
        (utf16.clone(), &[]),
        (utf16[2..].to_vec(), &["--encoding", "UTF-16LE"]),
    ] {
        let book = Sandbox::empty();
        std::fs::write(book.home().join("novel.txt"), bytes).unwrap();
        book.at_home(&["import", "novel.txt", "book", "--encoding", "utf-8"])
            .stdout
            .is_empty()
            .then(|| book.at_home(&[&["import", "novel.txt", "book"], more].concat()).exits(0));
        assert_eq!(letters(&whole_text(&book)), letters(&source));
    }
}

#[test]
fn a_folder_is_a_chapter_a_file() {
    let book = Sandbox::empty();
    for (name, text) in [("ch10.txt", "Ten."), ("ch9.md", "# Nine\nNine."), ("cover.png", "")] {
        book.write_home(&format!("source/{name}"), text);
    }
    book.at_home(&["import", "source", "book"]).exits(0).says("cover.png");
    assert_eq!(whole_text(&book), "# Nine\n\nNine.\n# ch10\n\nTen.\n");
}

#[test]
fn a_dry_run_or_a_bad_source_creates_nothing() {
    let book = Sandbox::empty();
    book.write_home("novel.txt", &under(&["Chapter 1", "Chapter 2"], english));
    book.write_home("blank.txt", " \n");
    book.write_home("binary.txt", "PK\0\0\0\0");
    book.write_home("taken/mine.txt", "mine");
    book.at_home(&["import", "novel.txt", "book", "--dry-run"]).exits(0).says("200  Chapter 2");
    book.at_home(&["import", "blank.txt", "book"]).exits(2).says("has no text");
    book.at_home(&["import", "binary.txt", "book"]).exits(2).says("not plain text");
    book.at_home(&["import", "missing.txt", "book"]).exits(2).says("missing.txt");
    book.at_home(&["import", "novel.txt", "book", "--encoding", "klingon"]).exits(2).says("not a known encoding");
    book.at_home(&["import", "novel.txt", "taken"]).exits(2).says("not empty");
    assert!(!book.book.exists());
}

#[test]
fn a_prologue_takes_no_chapters_number() {
    let (book, _) = import(&under(&["楔子", "第一章 夜", "第二章 潮"], chinese));
    assert!(book.read("chapters/0000a.md").starts_with("# 楔子") && book.read("chapters/0002.md").contains("第二章"));
    assert_eq!(book.json("status")["chapter"], 3);
    assert!(!book.run("health --json").stdout.contains("chapter_gap"));
}
