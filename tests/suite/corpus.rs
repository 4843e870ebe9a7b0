//! Real novels. These run with `INKGATE_CORPUS=DIR cargo test -- --ignored`.

use std::path::PathBuf;

use crate::import::{letters, whole_text};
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
        assert!(
            letters(&whole_text(&book)) == letters(&encoding.decode(&std::fs::read(&path).unwrap()).0),
            "{} lost text",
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
