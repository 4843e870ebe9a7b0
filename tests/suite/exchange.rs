//! Books that go out in other formats and come back, and other programs' books.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::prose::{chinese, english};
use crate::support::sandbox::{BINARY, Sandbox};
use crate::support::terminal::Terminal;

pub fn zipped(book: &Sandbox, name: &str, members: &[(&str, &str)]) {
    let mut archive = zip::ZipWriter::new(std::fs::File::create(book.home().join(name)).unwrap());
    for (member, text) in members {
        archive.start_file(*member, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
}

#[test]
fn every_format_gives_back_the_chapters_that_went_out() {
    let awkward = "If a < b && b > c, <i>then</i> &amp; 2 * 3 = 6, snake_case, `tick`, [note](x) and C:\\dir.\n\n\
                   She *meant* it, and **said** so.\n\n* * *\n\n- 1. not a list\n\nChapter 9 was never written.";
    for (language, titles, body) in [
        (
            "en",
            ["Chapter 1: Q&A <live>", "The *bare* title_", "Chapter 3 # three"],
            english as fn(u64, usize) -> String,
        ),
        ("zh", ["第一章 甲&乙<丙>", "无号*之*题", "第三章 ［潮］"], chinese),
    ] {
        let book = Sandbox::with_book(language);
        let chapters: Vec<_> = titles
            .iter()
            .zip(1..)
            .map(|(title, seed)| format!("# {title}\n\n{}\n\n{awkward}\n", body(seed, 150)))
            .collect();
        chapters.iter().zip(1..).for_each(|(text, number)| book.write(&format!("chapters/000{number}.md"), text));
        for format in ["md", "txt", "epub", "docx"] {
            book.run(&format!("export --out ../out.{format}")).exits(0).says("3 chapters");
            book.at_home(&["import", &format!("out.{format}"), format]).exits(0);
            let folder = format!("../{format}/chapters");
            assert_eq!(book.book.join(&folder).read_dir().unwrap().count(), 3, "{language} {format}");
            for (text, number) in chapters.iter().zip(1..) {
                assert_eq!(&book.read(&format!("{folder}/000{number}.md")), text, "{language} {format}");
            }
        }
    }
}

#[test]
fn an_export_takes_a_range_and_replaces_nothing_unasked() {
    let book = Sandbox::with_book("en");
    (1..=3).for_each(|number| {
        book.write(
            &format!("chapters/000{number}.md"),
            &format!("# Chapter {number}\n\nText {number}. <!-- mine -->\n"),
        )
    });
    book.run("export --out ../part.txt --chapters 2-3").exits(0);
    let part = book.read("../part.txt");
    assert!(part.contains("Text 3.") && !part.contains("Text 1.") && !part.contains("mine"), "{part}");
    book.at_home(&["-C", "book", "export", "--out", "part.txt"]).says("there already");
    assert_eq!(book.read("../part.txt"), part);
    book.run("export --out chapters/0001.md").says("among the book's own files");
    book.run("export --out ../pieces --per-chapter").exits(0);
    assert_eq!(book.home().join("pieces").read_dir().unwrap().count(), 3);
}

#[test]
fn a_word_file_is_read_by_its_styles_and_its_deleted_text_is_not() {
    let book = Sandbox::empty();
    let heading =
        |title: &str| format!(r#"<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>{title}</w:t></w:r></w:p>"#);
    let body = r#"<w:p><w:r><w:t xml:space="preserve">She </w:t></w:r><w:del><w:r><w:delText>never </w:delText></w:r></w:del><w:r><w:rPr><w:i/></w:rPr><w:t>rowed</w:t></w:r><w:r><w:t>.</w:t></w:r></w:p>"#;
    let document = format!(
        r#"<w:document xmlns:w="w"><w:body>{}{body}{}{body}</w:body></w:document>"#,
        heading("Ebb"),
        heading("Flood")
    );
    let styles =
        r#"<w:styles xmlns:w="w"><w:style w:styleId="Heading1"><w:name w:val="heading 1"/></w:style></w:styles>"#;
    zipped(&book, "novel.docx", &[("word/document.xml", &document), ("word/styles.xml", styles)]);
    book.at_home(&["import", "novel.docx", "book"]).exits(0);
    assert_eq!(book.read("chapters/0002.md"), "# Flood\n\nShe *rowed*.\n");

    let bottomless = styles.replace("heading 1", "heading 9223372036854775807");
    zipped(&book, "deep.docx", &[("word/document.xml", &document), ("word/styles.xml", &bottomless)]);
    book.at_home(&["import", "deep.docx", "deep"]).exits(0);
}

#[test]
fn a_damaged_oversized_or_unknown_archive_leaves_nothing() {
    let book = Sandbox::empty();
    zipped(&book, "other.epub", &[("photo.txt", "x")]);
    zipped(&book, "whole.docx", &[("word/document.xml", &format!("<w:document>{}</w:document>", english(1, 400)))]);
    let mut bytes = std::fs::read(book.home().join("whole.docx")).unwrap();
    std::fs::write(book.home().join("cut.docx"), &bytes[..bytes.len() / 2]).unwrap();
    // The size that the central directory gives for the member.
    let size = bytes.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap() + 24;
    bytes[size..size + 4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    std::fs::write(book.home().join("huge.docx"), bytes).unwrap();
    for (name, cause) in [("other.epub", "neither a DOCX nor an EPUB"), ("cut.docx", "damaged"), ("huge.docx", "256")] {
        book.at_home(&["import", name, "book"]).exits(2).says(cause);
        assert!(!book.book.exists());
    }
}

#[test]
fn notes_and_a_sites_text_stay_out_of_the_story_until_an_export_asks_for_them() {
    let book = Sandbox::empty();
    let (story, site, note) = (chinese(1, 200), "更新时间：2020-01-01 本章字数：200", "作者有话说：明天请假一天。");
    book.write_home("novel.txt", &format!("第一章 潮\n{site}\n{story}\n{note}\n第二章 夜\n{}\n", chinese(2, 200)));
    book.at_home(&["import", "novel.txt", "book"]).exits(0).says("notes/chapters/");
    assert_eq!(book.read("chapters/0001.md"), format!("# 第一章 潮\n\n{story}\n"));
    for (flag, has) in [("", [false, false]), (" --notes", [true, false]), (" --everything", [true, true])] {
        book.run(&format!("export --out ../out.txt{flag}")).exits(0);
        assert_eq!([note, site].map(|text| book.read("../out.txt").contains(text)), has, "{flag}");
    }
}

#[test]
fn the_author_corrects_a_split() {
    let book = Sandbox::empty();
    book.write_home("novel.txt", "Chapter 1\nOne.\nThe Quay\nTwo.\nChapter 2\nThree.\n~ Last ~\nFour.\n");
    let titles = |more: &[&str]| {
        let report = book.at_home(&[&["import", "novel.txt", "--dry-run", "--json"], more].concat()).exits(0).json();
        report["chapters"].as_array().unwrap().iter().map(|chapter| chapter["title"].clone()).collect::<Value>()
    };
    assert_eq!(titles(&[]), json!(["Chapter 1", "Chapter 2"]));
    assert_eq!(titles(&["--split-at", "3", "--join-at", "5"]), json!(["Chapter 1", "The Quay"]));
    assert_eq!(titles(&["--pattern", "^(~|The )"]), json!(["The Quay", "~ Last ~"]));
    book.at_home(&["import", "novel.txt", "book", "--pattern", "("]).exits(2).says("not a regular expression");
    book.at_home(&["import", "novel.txt", "book", "--split-at", "99"]).exits(2).says("Line 99");
}

#[test]
fn a_longer_copy_adds_only_its_new_chapters() {
    let book = Sandbox::empty();
    let novel = |last: u64| {
        (1..=last).map(|number| format!("Chapter {number}\n{}\n\n", english(number, 120))).collect::<String>()
    };
    book.write_home("short.txt", &novel(2));
    book.write_home("long.txt", &novel(4));
    book.at_home(&["import", "short.txt", "book"]).exits(0);
    book.write("chapters/0002.md", "# Chapter 2\n\nMy own edit.\n");
    book.run("import ../long.txt --append").exits(0).says("3–4");
    assert_eq!(book.json("status")["accepted"], json!([1, 2, 3, 4]));
    assert!(book.read("chapters/0002.md").contains("My own edit."));
    book.run("import ../long.txt --append").says("every chapter");
}

fn import_folder(files: &[(&str, &str)]) -> Sandbox {
    let book = Sandbox::empty();
    files.iter().for_each(|(path, text)| book.write_home(&format!("source/{path}"), text));
    book.at_home(&["import", "source", "book"]).exits(0);
    files.iter().for_each(|(path, text)| assert_eq!(&book.read(&format!("../source/{path}")), text));
    book.assert_clean();
    book
}

#[test]
fn a_novel_agent_book_brings_its_drafts_cards_and_world() {
    let book = import_folder(&[
        ("metadata.json", r#"{"book_name": "低潮"}"#),
        ("chapters/chapter_001_渡口.md", &chinese(1, 150)),
        ("chapter_draft.md", &format!("## 第2章 夜航\n{}\n", chinese(2, 150))),
        ("chapter_outline.md", "## 章节卡 2：夜航\n- chapter_goal: 找到印章\n"),
        ("world_model.md", "# 世界\n\n## 潮汐\n每日两次。\n"),
        ("status_card.md", "她在渡口。\n"),
    ]);
    assert_eq!(book.json("status")["accepted"], json!([1]));
    assert!(book.read("drafts/0002.md").starts_with("# 第2章 夜航") && book.read("cards/0002.md").contains("找到印章"));
    book.run("world").says("潮汐");
    assert_eq!(book.read("notes/imported/status_card.md"), "她在渡口。\n");
    assert!(book.read("notes/imported.md").contains("status_card.md"));
}

#[test]
fn a_novel_forge_book_brings_its_versions_contracts_ledgers_and_proposals() {
    let (old, now) = (chinese(1, 150), chinese(2, 150));
    let index =
        json!({ "title": "低潮", "chapters": { "1": { "title": "渡口", "path": "../../正文/第1章-渡口-v2.md" } } });
    let proposal = json!({ "id": "p1", "status": "pending", "chapter": 1, "baseVersion": 2, "content": format!("{now}\n\n她回了头。") });
    let book = import_folder(&[
        ("novel.json", &index.to_string()),
        ("正文/第1章-渡口-v1.md", &old),
        ("正文/第1章-渡口-v2.md", &now),
        (".novel/proposals/p1.json", &proposal.to_string()),
        ("人物/林晚.md", "摆渡人的女儿。"),
        ("设定/场景契约.json", r#"{"2": {"hidden": ["沈舟"]}}"#),
        ("账本/facts.json", r#"[{"chapter": 1, "entity": "林晚", "key": "位置", "value": "渡口"}]"#),
    ]);
    assert!(
        book.read("chapters/0001.md").ends_with(&format!("渡口\n\n{now}\n"))
            && book.read("cards/0002.md").contains("沈舟")
    );
    book.run("state").says("渡口");
    book.run("cast").says("林晚");
    assert!(book.git(&["grep", "-F", old.lines().next().unwrap()]).contains("revisions/"));
    let open = book.json("queue")["items"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|item| item.get("id"))
        .unwrap()
        .as_str()
        .unwrap()
        .to_owned();
    book.run(&format!("apply {open}")).exits(0);
    assert!(book.read("chapters/0001.md").ends_with("她回了头。\n"));
}

#[test]
fn world_info_comes_in_and_goes_out() {
    let book = Sandbox::with_book("en");
    let entry =
        json!({ "comment": "The Seal", "key": ["seal", "wax"], "content": "It opens the lock.", "constant": true });
    book.write_home("in.json", &format!("\u{feff}{}", json!({ "entries": { "0": entry } })));
    book.run("lorebook import ../in.json").exits(0).says("Added 1");
    book.run("lorebook import ../in.json").says("The Seal");
    book.run("lorebook export ../out.json").exits(0);
    let out: Value = serde_json::from_str(&book.read("../out.json")).unwrap();
    assert_eq!(out["entries"].as_object().unwrap().len(), 1);
    for field in ["comment", "content", "constant"] {
        assert_eq!(out["entries"]["0"][field], entry[field]);
    }
    assert!(out["entries"]["0"]["key"].as_array().unwrap().contains(&json!("wax")));
}

#[test]
fn the_workstation_keeps_the_length_limits_that_a_source_states() {
    let book = Sandbox::empty();
    book.write_home("source/novel.json", r#"{"title": "book", "charLimits": {"min": 1234, "max": 5678}}"#);
    book.write_home("source/正文/第1章-渡口-v1.md", &chinese(1, 150));
    let terminal = Terminal::start(&book, book.home(), &[BINARY], 100, 30);
    terminal
        .shows("Start a new book")
        .press("i~/source\r\r")
        .shows("Import it")
        .press("\r\r\r")
        .shows("Chapter 2 has no card");
    let settings = book.read("book.toml");
    assert!(settings.contains("1234") && settings.contains("5678"), "{settings}");
}
