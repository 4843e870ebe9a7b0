//! Real novels. These run with `INKGATE_CORPUS=DIR cargo test -- --ignored`.

use std::path::{Path, PathBuf};

use crate::import::{letters, tally, whole_text};
use crate::support::sandbox::Sandbox;

pub fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("INKGATE_CORPUS").expect("INKGATE_CORPUS names the corpus")).canonicalize().unwrap()
}

/// Each plain-text novel with numbered chapters: its path, its encoding, and how many it has.
pub fn novels() -> Vec<(PathBuf, &'static encoding_rs::Encoding, usize)> {
    let corpus = folder();
    let manifest = std::fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let rows = manifest.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let numbered = rows.filter(|row| row[0].ends_with(".txt") && !row[7].contains("unnumbered titles"));
    let encoding =
        |name: &str| encoding_rs::Encoding::for_label(name.split([' ', '/']).next().unwrap().as_bytes()).unwrap();
    let novels: Vec<_> = numbered.map(|row| (corpus.join(row[0]), encoding(row[3]), row[4].parse().unwrap())).collect();
    assert!(novels.len() >= 2);
    novels
}

#[test]
#[ignore = "needs INKGATE_CORPUS"]
fn novels_import_with_their_true_chapters_and_every_character_and_few_are_blocked() {
    let (mut chapters, mut blocked, mut off_style) = (0, 0, 0);
    for (path, encoding, count) in novels() {
        let book = Sandbox::empty();
        book.at_home(&["import", path.to_str().unwrap(), "book"]).exits(0);
        let status = book.json("status");
        let numbered: Vec<_> = status["accepted"].as_array().unwrap().iter().filter_map(|id| id.as_u64()).collect();
        assert_eq!(numbered, (1..=count as u64).collect::<Vec<_>>(), "{}", path.display());
        let (story, source) = (whole_text(&book), encoding.decode(&std::fs::read(&path).unwrap()).0.into_owned());
        let asides = std::fs::read_dir(book.book.join("notes/chapters")).into_iter().flatten();
        let asides: String = asides.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
        assert!(tally(&(asides + &story)) == tally(&source), "{} lost text", path.display());
        let in_order = letters(&source);
        let mut in_order = in_order.chars();
        assert!(
            letters(&story).chars().all(|letter| in_order.any(|other| other == letter)),
            "{} is out of order",
            path.display()
        );
        assert_eq!(
            (status["next_action"].as_str(), book.json("queue")["items"].as_array().unwrap().len()),
            (Some("replenish_outline"), 0)
        );
        for report in book.json("check --all")["chapters"].as_array().unwrap() {
            chapters += 1;
            blocked += usize::from(
                report["findings"].as_array().unwrap().iter().any(|finding| finding["severity"] == "block"),
            );
            off_style += usize::from(report["style"]["status"] != "pass");
        }
    }
    println!("{chapters} chapters: {blocked} blocked, {off_style} with a style warning");
    assert!(blocked * 100 <= chapters && off_style * 10 <= chapters);
}

/// All that an EPUB's pages show, or a file or folder holds, but the marks that make a heading bold.
fn source_letters(path: &Path) -> String {
    if let Ok(files) = std::fs::read_dir(path) {
        let unbold = |text: String| if text.starts_with("**") { text.replacen("**", "", 2) } else { text };
        return files.map(|entry| unbold(std::fs::read_to_string(entry.unwrap().path()).unwrap())).collect();
    }
    if let Ok(text) = std::fs::read_to_string(path) {
        return text;
    }
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let markup = regex::Regex::new(r"<[^>]*>|&#?\w+;").unwrap();
    let pages: Vec<_> = archive
        .file_names()
        .map(|name| name.unwrap().into_owned())
        .filter(|name| name.ends_with("html") && !["toc.xhtml", "nav.xhtml"].iter().any(|list| name.ends_with(list)))
        .collect();
    let page = |name: &String| {
        let text = std::io::read_to_string(archive.by_name(name).unwrap()).unwrap();
        let body = text.split_once("<body").and_then(|(_, body)| body.split_once('>')).unwrap().1;
        markup.replace_all(body, "").into_owned()
    };
    pages.iter().map(page).collect()
}

#[test]
#[ignore = "needs INKGATE_CORPUS"]
fn every_book_has_its_true_count_and_titles_or_the_report_says_that_it_is_unsure() {
    let manifest = std::fs::read_to_string(folder().join("MANIFEST.tsv")).unwrap();
    let bare = |title: &str| letters(title).replace('*', "");
    for row in manifest.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let (book, path) = (Sandbox::empty(), folder().join(row[0]));
        let report = book.at_home(&["import", path.to_str().unwrap(), "book", "--json"]).exits(0).json();
        if !novels().iter().any(|(novel, ..)| *novel == path) {
            let kept = tally(&book.git(&["grep", "-h", "", "--", "front.md", "chapters", "notes"]));
            let lost: Vec<_> = tally(&source_letters(&path))
                .into_iter()
                .filter(|(letter, count)| kept.get(letter) < Some(count))
                .collect();
            assert!(lost.is_empty(), "{} lost {lost:?}", row[0]);
        }
        if row[7].contains("unnumbered titles") && report["doubts"].to_string().contains("unsure") {
            continue;
        }
        let numbered = report["chapters"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|chapter| chapter["id"].as_str().unwrap().parse::<u32>().is_ok());
        let titles: Vec<_> = numbered.map(|chapter| bare(chapter["title"].as_str().unwrap())).collect();
        assert_eq!(titles.len().to_string(), row[4], "{}", row[0]);
        for (title, wanted) in [(&titles[0], row[5]), (&titles[titles.len() - 1], row[6])] {
            assert!(title.ends_with(&bare(wanted)), "{}: {title} is not {wanted}", row[0]);
        }
    }
}
