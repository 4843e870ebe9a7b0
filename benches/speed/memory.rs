//! What a real book has besides its text: a cast, a world, cards, ledgers and recaps.

use std::collections::HashMap;
use std::fmt::Write;

use inkgate::prose::{self, TextHash};
use inkgate::story::BookPath;
use inkgate::story::ledger::{Claim, Hand, Kind, LedgerFile, Stamp};

use crate::book::{CHAPTERS, filler};
use crate::support::prose::Random;
use crate::support::sandbox::Sandbox;

const CAST: usize = 300;
const WORLD: usize = 500;
const ENTRIES: usize = 20;

/// Two ideographs between a stop and a verb of speaking.
fn speakers(text: &str) -> Vec<&str> {
    let before_verb = text.split(['道', '曰']).filter_map(|before| before.rsplit(|c| !prose::is_ideograph(c)).next());
    before_verb.filter(|name| name.chars().count() == 2).collect()
}

/// Words with a capital in the middle of a sentence.
fn capitalised(text: &str) -> Vec<&str> {
    let pairs = text.split(' ').zip(text.split(' ').skip(1));
    let inner = pairs.filter(|(before, _)| *before != "the" && before.ends_with(char::is_lowercase));
    let named = |word: &&str| word.len() > 3 && word.starts_with(char::is_uppercase);
    inner.map(|(_, word)| word).filter(named).filter(|word| word.chars().all(char::is_alphabetic)).collect()
}

/// The commonest things in the text that are shaped like names, so that they are found in it as often.
fn names(texts: &[String], language: &str) -> Vec<String> {
    let mut counts = HashMap::<&str, usize>::new();
    for text in texts {
        let found = if language == "zh" { speakers(text) } else { capitalised(text) };
        found.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    }
    let mut names: Vec<_> = counts.into_iter().collect();
    names.sort_by(|one, other| other.1.cmp(&one.1).then(one.0.cmp(other.0)));
    names
        .into_iter()
        .map(|(name, _)| name.to_owned())
        .chain((0..).map(|number| format!("Extra{number}")))
        .take(CAST)
        .collect()
}

pub fn furnish(book: &Sandbox, language: &str) {
    let texts: Vec<String> = (1..=CHAPTERS).map(|number| book.read(&format!("chapters/{number:04}.md"))).collect();
    let (names, mut random) = (names(&texts, language), Random(4));
    let phrase = |random: &mut Random, length: usize| {
        let text = &texts[random.below(CHAPTERS)];
        let start = text.ceil_char_boundary(random.below(text.len() / 2));
        let words = text[start..text.ceil_char_boundary(start + length)].replace(|c: char| !c.is_alphanumeric(), " ");
        format!("x {}", words.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    for (index, name) in names.iter().enumerate() {
        book.write(
            &format!("cast/{index}.md"),
            &format!("# {name}\n- aliases: Alias{index}, Other{index}\n\n{}\n", filler(language, index as u64, 120)),
        );
    }
    for index in 0..WORLD {
        let keyword = &phrase(&mut random, 12)[1..];
        book.write(
            &format!("world/{index}.md"),
            &format!("# Lore{index}\n- keywords:{keyword}\n\n{}\n", filler(language, index as u64, 100)),
        );
    }
    for (text, number) in texts.iter().zip(1..).chain([(&String::new(), CHAPTERS + 1)]) {
        let someone = |random: &mut Random| names[random.below(CAST).min(random.below(CAST))].clone();
        let mut card = format!("# Card\n- cast: {}, {}, {}\n", someone(&mut random), someone(&mut random), names[0]);
        for field in ["goal", "opening", "obstacle", "payoff", "change", "threads", "hook"] {
            writeln!(card, "- {field}: {}", phrase(&mut random, 60)).unwrap();
        }
        card += "\n## Scenes\n";
        (1..=3).for_each(|scene| writeln!(card, "- Scene {scene}: {}", phrase(&mut random, 60)).unwrap());
        book.write(&format!("cards/{number:04}.md"), &card);
        if number > CHAPTERS {
            break;
        }
        let path: BookPath = format!("ledger/{number:04}.toml").parse().unwrap();
        let mut file = LedgerFile::open(&path, "").unwrap();
        file.set_summary(&phrase(&mut random, 240));
        let (hash, mut entered) = (TextHash::of(text), Vec::new());
        for entry in 0..ENTRIES {
            let (who, value, key) = (someone(&mut random), phrase(&mut random, 24), format!("aspect {entry}"));
            let (thread, earlier) = (format!("thread {number}"), format!("thread {}", number.saturating_sub(9)));
            let (kind, fields) = match entry {
                0 => (Kind::Thread, vec![("name", thread.as_str())]),
                1 if number % 20 != 0 => (Kind::Thread, vec![("name", earlier.as_str()), ("action", "pay off")]),
                2 if number % 25 == 0 => (
                    Kind::Fact,
                    vec![("entity", names[CAST - number / 25].as_str()), ("key", "life"), ("value", "dead")],
                ),
                3 => (Kind::Knowledge, vec![("entity", who.as_str()), ("about", &value)]),
                4 => (Kind::Arc, vec![("entity", who.as_str()), ("value", &value)]),
                _ => (Kind::Fact, vec![("entity", who.as_str()), ("key", &key), ("value", &value)]),
            };
            let start = text.ceil_char_boundary(random.below(text.len() - 60));
            let evidence = &text[start..text.ceil_char_boundary(start + 50)];
            let mut claim = Claim::read(kind, fields.into_iter().chain([("evidence", evidence)])).unwrap();
            claim.hand = Hand::Keeper;
            entered.push(claim.mark().to_string());
            file.add(&claim);
        }
        file.set_stamp(&Stamp { text: hash, read: hash, claims: entered.join(" "), ..Stamp::default() }).unwrap();
        book.write(path.as_str(), &file.text());
        if number % 25 == 0 {
            book.write(
                &format!("recaps/{:04}-{number:04}.md", number - 24),
                &format!("# Recap\n\n{}\n", filler(language, number as u64, 150)),
            );
        }
    }
    book.git(&["add", "-A"]);
    book.git(&["-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qm", "furnish"]);
    book.run("approve 1001").exits(0);
}
