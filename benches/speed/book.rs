//! The book that is measured.

use inkgate::formats::Manuscript;
use inkgate::prose::{self, Language};

use crate::support::prose::{chinese, english};
use crate::support::sandbox::Sandbox;

pub const CHAPTERS: usize = 1000;

pub fn filler(language: &str, seed: u64, length: usize) -> String {
    if language == "zh" { chinese(seed, length) } else { english(seed, length) }
}

pub fn chapter_length(language: &str) -> usize {
    if language == "zh" { 2900 } else { 2000 }
}

/// Every paragraph of the corpus's plain-text novels in this language.
fn real_paragraphs(language: &str) -> Option<Vec<String>> {
    let folder = std::path::Path::new(&std::env::var_os("INKGATE_CORPUS")?).join(language);
    let mut files: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "txt"))
        .collect();
    files.sort();
    let chapters = files.iter().flat_map(|file| Manuscript::read(file, None).unwrap().chapters);
    let paragraphs = chapters.flat_map(|unit| {
        prose::paragraphs(&unit.text).map(|line| line.span.of(&unit.text).to_owned()).collect::<Vec<_>>()
    });
    Some(paragraphs.filter(|paragraph| !inkgate::formats::is_chapter_heading(paragraph)).collect())
}

/// An imported book, with `novel.txt` beside it, and what its text is.
pub fn imported(language: &str) -> (Sandbox, &'static str) {
    let (real, length) = (real_paragraphs(language), chapter_length(language));
    let mut paragraphs = real.iter().flatten().cycle();
    let (mut novel, mut written) = (String::new(), 0);
    for number in 1..=CHAPTERS {
        novel += &if language == "zh" { format!("第{number}章\n\n") } else { format!("Chapter {number}\n\n") };
        while written < number * length {
            let text = paragraphs.next().cloned().unwrap_or_else(|| filler(language, number as u64, length));
            written += prose::length_of(&text, Language::from_tag(language).unwrap()) as usize;
            novel += &(text + "\n\n");
        }
    }
    let book = Sandbox::empty();
    book.write_home("novel.txt", &novel);
    book.at_home(&["import", "novel.txt", "book"]).exits(0);
    assert_eq!(book.json("status")["chapter"], CHAPTERS + 1);
    (book, if real.is_some() { "corpus text" } else { "seeded filler" })
}
