//! Any amount of prose: the corpus's novels, and then a seeded walk through their words.

use std::collections::HashMap;

use inkgate::formats::{Manuscript, is_chapter_heading};
use inkgate::prose::{self, Language};

use crate::support::prose::{Random, chinese, english};

pub fn filler(language: &str, seed: u64, length: usize) -> String {
    if language == "zh" { chinese(seed, length) } else { english(seed, length) }
}

pub fn chapter_length(language: &str) -> usize {
    if language == "zh" { 2900 } else { 2000 }
}

/// Every paragraph of the corpus's plain-text novels in this language, or else of some filler.
fn sources(language: &str) -> Vec<String> {
    let Some(corpus) = std::env::var_os("INKGATE_CORPUS") else {
        return filler(language, 1, 50_000).split("\n\n").map(str::to_owned).collect();
    };
    let folder = std::fs::read_dir(std::path::Path::new(&corpus).join(language)).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|ending| ending == "txt"));
    files.sort();
    let chapters = files.iter().flat_map(|file| Manuscript::read(file, None).unwrap().chapters);
    let paragraphs =
        |text: &str| prose::paragraphs(text).map(|line| line.span.of(text).trim().to_owned()).collect::<Vec<_>>();
    chapters.flat_map(|unit| paragraphs(&unit.text)).collect()
}

/// Endless paragraphs, in which each word follows what it has followed in `sources`: one English
/// word, or two Chinese characters.
fn walk(sources: &[String], language: Language) -> impl Iterator<Item = String> {
    const END: &str = "\n";
    let reach = language.pick(1, 2);
    let pieces = sources.iter().flat_map(|text| text.split_inclusive(move |c| c == ' ' || reach > 1).chain([END]));
    let pieces: Vec<&str> = pieces.collect();
    let mut places = HashMap::<&[&str], Vec<usize>>::new();
    // The last paragraph leads nowhere, so the walk starts again from there.
    for (at, before) in pieces.windows(reach).enumerate() {
        places.entry(before).or_default().push(Some(at + reach).filter(|&next| next < pieces.len()).unwrap_or(reach));
    }
    let mut choices = vec![0; pieces.len()];
    let places: Vec<Vec<usize>> = places.into_values().collect();
    for (index, alike) in places.iter().enumerate() {
        alike.iter().for_each(|&at| choices[at] = index);
    }
    choices[reach] = usize::MAX;
    let (mut random, mut at) = (Random(9), reach);
    std::iter::repeat_with(move || {
        let mut text = String::new();
        loop {
            at = Some(at + 1).filter(|&next| next < pieces.len()).unwrap_or(reach);
            at = places.get(choices[at]).map_or(at, |alike| alike[random.below(alike.len())]);
            if pieces[at] == END {
                return text.trim().to_owned();
            }
            text += pieces[at];
        }
    })
}

pub fn novel(language: &str, chapters: usize) -> String {
    let (sources, length, script) =
        (sources(language), chapter_length(language), Language::from_tag(language).unwrap());
    let all = sources.iter().cloned().chain(walk(&sources, script));
    let mut paragraphs = all.filter(|text| !text.is_empty() && !is_chapter_heading(text));
    let (mut novel, mut written) = (String::new(), 0);
    for number in 1..=chapters {
        novel += &script.pick(format!("Chapter {number}\n\n"), format!("第{number}章\n\n"));
        // A very long paragraph leaves no chapter empty.
        let end = (number * length).max(written + length / 2);
        while written < end {
            let text = paragraphs.next().unwrap();
            written += prose::length_of(&text, script) as usize;
            novel += &(text + "\n\n");
        }
    }
    novel
}
