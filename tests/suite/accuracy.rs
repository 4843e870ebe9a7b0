//! The error rates in docs/prose.md. Run with
//! `INKGATE_CORPUS=DIR cargo test --test suite accuracy -- --ignored --nocapture --test-threads 1`.

use std::io::Read;

use inkgate::formats::Manuscript;
use inkgate::prose::{self, Language};
use regex::Regex;
use serde_json::Value;

use crate::corpus::folder;
use crate::support::sandbox::Sandbox;

const BASELINE: usize = 20;

struct Side {
    language: Language,
    human: &'static [&'static str],
    model: &'static [&'static str],
}

/// Word lists and thresholds are fitted to these books alone.
const TUNING: [Side; 2] = [
    Side {
        language: Language::English,
        human: &["en/pride-and-prejudice.txt", "en/tale-of-two-cities.txt"],
        model: &[
            "model-en/eqbench-claude-sonnet-4-the-azra-gambit",
            "model-en/eqbench-gemini-2.5-pro-the-azra-gambit",
            "model-en/eqbench-gpt-4.1-the-azra-gambit",
            "model-en/eqbench-qwen3-235b-the-azra-gambit",
        ],
    },
    Side {
        language: Language::Chinese,
        human: &["zh/hongloumeng.txt", "zh/shuihuzhuan.txt", "zh/luxun-panghuang"],
        model: &["model-zh/story-writer-last-variable"],
    },
];
const HELD_OUT: [Side; 2] = [
    Side {
        language: Language::English,
        human: &["en/moby-dick.txt", "en/alice.txt", "en/great-gatsby.epub"],
        model: &[
            "model-en/eqbench-gemini-2.5-pro-first-contact",
            "model-en/eqbench-gemini-2.5-pro-gods-wore-sneakers",
            "model-en/eqbench-gpt-4.1-gods-wore-sneakers",
            "model-en/eqbench-qwen3-235b-gods-wore-sneakers",
            "model-en/gpt-author-dream-weaver.epub",
        ],
    },
    Side {
        language: Language::Chinese,
        human: &["zh/sanguo.txt", "zh/laocanyouji.txt", "zh/nahan.txt"],
        model: &["model-zh/novel-copilot-shenyi"],
    },
];

fn epub_chapters(book: &str) -> Vec<String> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(folder().join(book)).unwrap()).unwrap();
    let [breaks, tags] =
        ["</p>|<br ?/?>", "(?s)<head>.*</head>|<h\\d.*?</h\\d>|<[^>]*>"].map(|one| Regex::new(one).unwrap());
    let mut chapters = Vec::new();
    for index in 0..archive.len() {
        let (mut file, mut page) = (archive.by_index(index).unwrap(), String::new());
        let name = file.enclosed_name().unwrap();
        if name.file_name().unwrap().to_str().unwrap().starts_with("chapter") {
            file.read_to_string(&mut page).unwrap();
            let text = tags.replace_all(&breaks.replace_all(&page, "\n"), "").into_owned();
            chapters.push((name, text.replace("&quot;", "\"").replace("&amp;", "&")));
        }
    }
    chapters.sort();
    chapters.into_iter().map(|(_, text)| text).collect()
}

fn chapters(book: &str) -> Vec<String> {
    match book.ends_with(".epub") {
        true => epub_chapters(book),
        false => {
            Manuscript::read(&folder().join(book), None).unwrap().chapters.into_iter().map(|unit| unit.text).collect()
        }
    }
}

/// With no heading, emphasis, indent or blank line.
fn bare(text: &str) -> String {
    prose::paragraphs(text).map(|line| line.span.of(text).trim().replace(['*', '_'], "") + "\n").collect()
}

/// Each starts with a paragraph, and is cut off at 1,000 words or 1,500 characters.
fn passages(book: &str, language: Language) -> Vec<String> {
    let text: String = chapters(book).iter().map(|chapter| bare(chapter)).collect();
    let (size, mut passages, mut passage, mut length) = (language.pick(1000, 1500), Vec::new(), String::new(), 0);
    for line in text.split_inclusive('\n') {
        let cuts: Vec<usize> = line.char_indices().map(|(at, _)| at).skip(1).chain([line.len()]).collect();
        let fits = |cut: &usize| length + prose::length_of(&line[..*cut], language) <= size;
        let kept = if fits(&line.len()) { line } else { &line[..cuts[cuts.partition_point(fits).max(1) - 1]] };
        passage += kept;
        length += prose::length_of(kept, language);
        if length >= size || kept != line {
            passages.push(std::mem::take(&mut passage));
            length = 0;
        }
    }
    passages
}

/// Each text's report from the real binary, with the first `pinned` as the baseline.
fn reports<'a>(language: Language, texts: impl IntoIterator<Item = &'a String>, pinned: usize) -> Vec<Value> {
    let book = Sandbox::with_book(language.id());
    let pins: Vec<usize> = (1..=pinned).collect();
    book.write("book.toml", &format!("format = 1\nlanguage = \"{}\"\n[style]\npin = {pins:?}\n", language.id()));
    texts.into_iter().zip(1..).for_each(|(text, number)| book.write(&format!("chapters/{number:04}.md"), text));
    book.json("check --all")["chapters"].as_array().unwrap()[pinned..].to_vec()
}

#[derive(Default, Clone, Copy)]
struct Tally(usize, usize);

impl Tally {
    fn of<'a>(all: impl IntoIterator<Item = &'a Value>, holds: impl Fn(&Value) -> bool) -> Self {
        all.into_iter().fold(Self::default(), |Self(part, whole), one| Self(part + usize::from(holds(one)), whole + 1))
    }

    fn add(&mut self, more: Self) {
        *self = Self(self.0 + more.0, self.1 + more.1);
    }

    fn share(self) -> f64 {
        self.0 as f64 / self.1 as f64
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1}% ({} of {})", 100.0 * self.share(), self.0, self.1)
    }
}

/// The chance that a model's text has the higher figure.
fn auc(human: &[Value], model: &[Value], figure: &str) -> f64 {
    let figure = |report: &Value| report.pointer(figure).unwrap().as_i64().unwrap();
    let wins = |high: &Value| human.iter().map(|low| 1 + (figure(high) - figure(low)).signum()).sum::<i64>();
    model.iter().map(wins).sum::<i64>() as f64 / (2 * human.len() * model.len()) as f64
}

fn has(report: &Value, holds: impl Fn(&Value) -> bool) -> bool {
    report["findings"].as_array().unwrap().iter().any(holds)
}

/// For the author's other passages, a model's and other authors': how many fail, with the baseline
/// spread over the book or taken from its start.
fn style(side: &Side, is_spread: bool) -> [Tally; 3] {
    let human: Vec<Vec<String>> = side.human.iter().map(|book| passages(book, side.language)).collect();
    let model: Vec<String> = side.model.iter().flat_map(|book| passages(book, side.language)).collect();
    let mut all = [Tally::default(); 3];
    for (index, own) in human.iter().enumerate() {
        let chosen: Vec<usize> =
            (0..BASELINE).map(|one| if is_spread { one * own.len() / BASELINE } else { one }).collect();
        let rest: Vec<_> = (0..own.len()).filter(|one| !chosen.contains(one)).map(|one| &own[one]).collect();
        let others = human.iter().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, theirs)| theirs);
        let texts = chosen.iter().map(|&one| &own[one]).chain(rest.iter().copied()).chain(&model).chain(others);
        let judged = reports(side.language, texts, BASELINE);
        let (mine, (models, theirs)) = (&judged[..rest.len()], judged[rest.len()..].split_at(model.len()));
        let tallies = [mine, models, theirs].map(|part| Tally::of(part, |report| report["style"]["status"] == "fail"));
        println!("    {}: own {}, model {}, other authors {}", side.human[index], tallies[0], tallies[1], tallies[2]);
        all.iter_mut().zip(tallies).for_each(|(sum, tally)| sum.add(tally));
    }
    all
}

/// Prints one language's figures, and gives the share blocked, the two style rates and the AUC.
fn measure(side: &Side) -> (Tally, [Tally; 3], f64) {
    let language = side.language;
    let judged = |books: &[&str], texts: &dyn Fn(&str) -> Vec<String>| -> Vec<Vec<Value>> {
        books.iter().map(|book| reports(language, &texts(book), 0)).collect()
    };
    let [human, model] = [side.human, side.model].map(|books| judged(books, &chapters).concat());
    let blocked = Tally::of(&human, |report| has(report, |one| one["severity"] == "block" && one["rule"] != "length"));
    println!("{}\n  human chapters blocked: {blocked}", language.id());
    for rule in ["style", "ai_smell", "habit", "person", "foreign", "miscount"] {
        let flags = |report: &Value| {
            has(report, |one| one["rule"] == rule && (one["severity"] != "info" || ["habit", "person"].contains(&rule)))
        };
        println!("  chapters with {rule}: human {}, model {}", Tally::of(&human, flags), Tally::of(&model, flags));
    }
    let rates = [("spread", true), ("from the start", false)].map(|(name, is_spread)| {
        let rates = style(side, is_spread);
        println!("  style fails, baseline {name}: own {}, model {}, other authors {}", rates[0], rates[1], rates[2]);
        rates
    });
    let [by_book, model_passages] =
        [side.human, side.model].map(|books| judged(books, &|book| passages(book, language)));
    let (human_passages, model_passages) = (by_book.concat(), model_passages.concat());
    let separation = |name: &str, human: &[Value], model: &[Value]| {
        let (smell, length) = (auc(human, model, "/ai_smell/score"), auc(human, model, "/length"));
        println!(
            "  AUC, {name} ({} human, {} model): smell {smell:.3}, length alone {length:.3}",
            human.len(),
            model.len()
        );
        smell
    };
    side.human.iter().zip(&by_book).for_each(|(book, human)| _ = separation(book, human, &model_passages));
    let least = separation("passages", &human_passages, &model_passages).min(separation("chapters", &human, &model));
    (blocked, rates[0], least)
}

/// Gives the share of human chapters that are blocked.
fn meets_its_goals(name: &str, sides: &[Side; 2]) -> Tally {
    println!("\n== {name}");
    let figures = sides.each_ref().map(measure);
    let mut blocked = Tally::default();
    for (more, [own, model, _], auc) in figures {
        blocked.add(more);
        assert!(own.share() <= 0.05 && model.share() >= 0.9 && auc >= 0.9, "own {own}, model {model}, AUC {auc}");
    }
    println!("human chapters blocked, both languages: {blocked}");
    blocked
}

#[test]
#[ignore = "needs INKGATE_CORPUS"]
fn on_the_books_that_were_tuned_on() {
    // Three have text that a transcriber gave twice, and one repeats a sentence on purpose.
    assert!(meets_its_goals("tuning", &TUNING).0 <= 4);
}

#[test]
#[ignore = "needs INKGATE_CORPUS"]
fn on_the_books_that_were_held_out() {
    assert!(meets_its_goals("held out", &HELD_OUT).share() <= 0.005);
}
