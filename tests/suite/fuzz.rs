//! Sound inputs, mangled by a seeded generator, must never cause a panic. What it has found is kept as
//! tests beside the features concerned.

use std::collections::BTreeSet;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use inkgate::config::Folders;
use inkgate::formats::{self, Manuscript, lorebook};
use inkgate::gate::Chain;
use inkgate::ops::sheet::{Sheet, Topic};
use inkgate::ops::{export, inspect};
use inkgate::plan::debt::Among;
use inkgate::plan::keeping::extract::Extract;
use inkgate::plan::{Cursor, decisions, edits, notation, renaming, reviewing};
use inkgate::prose::{self, diff, words};
use inkgate::store::Store;
use inkgate::story::{Book, ChapterId, Moves};

use crate::exchange::zipped;
use crate::support::prose::{Random, chinese, english};
use crate::support::sandbox::Sandbox;
use crate::support::{effort, seeded, side_by_side};

/// What the parsers look for, and characters whose case or normal form has another length.
const PIECES: &str = "\"|“|”|'|’|「|」|『|.|。|…|——|\n|\n\n|\r| |　|\t|#|# |## |- |  - |*|**|_|`|```|:|：|,|、|;|(|)|（|[|]|[[|{|}|=|\\|\
    <|>|</|/>|&|&#|<!--|-->|<think>|</think>|¶|¶1|¶2+|→|-|–|~|0|1|９|-1|999999|4294967295|18446744073709551616|1e999|a|\
    第|章|卷|回|一|十|百|万|零|个字|Chapter |Part |IV|twenty-|不得|must not |İ|ß|ǅ|ﬃ|K|e\u{301}|😀|\u{200d}|\u{feff}|\0|\x1b|\
    Nessa|Hob|said |null|true";

fn mangled(sound: &str, random: &mut Random) -> String {
    let (mut text, pieces): (Vec<char>, Vec<&str>) = (sound.chars().collect(), PIECES.split('|').collect());
    for _ in 0..=random.below(5) {
        let start = random.below(text.len() + 1);
        let reach = *random.pick(&[1, 3, 12, 200]);
        let span = start..text.len().min(start + random.below(reach));
        let digits = (start..text.len()).find(|&at| text[at].is_ascii_digit());
        let piece = random.pick(&pieces).repeat(*random.pick(&[1, 1, 1, 2, 40]));
        let (span, new): (_, Vec<char>) = match random.below(8) {
            0 => (span, Vec::new()),
            1 => (start..text.len(), piece.chars().collect()),
            2 => (start..start, text[span].to_vec()),
            3 | 4 => (
                digits.map_or(span, |at| at..at + text[at..].iter().take_while(|c| c.is_ascii_digit()).count()),
                random.pick(&["0", "1", "999999", "4294967295", "9223372036854775807"]).chars().collect(),
            ),
            _ => (span, piece.chars().collect()),
        };
        text.splice(span, new);
    }
    text.into_iter().collect()
}

/// Gives `read` so many mangled copies of `samples`, each with the name of its sample.
fn fuzz<S>(
    samples: &[(String, String)],
    cases: usize,
    set_up: impl Fn() -> S + Sync,
    read: impl Fn(&S, &str, &str) + Sync,
) {
    const STREAMS: usize = 2;
    let failures = |stream| {
        let (scene, mut random) = (set_up(), seeded(stream));
        let fails = |_| {
            let (name, sound) = random.pick(samples);
            let text = mangled(sound, &mut random);
            catch_unwind(AssertUnwindSafe(|| read(&scene, name, &text))).is_err().then(|| (name.clone(), text))
        };
        (0..cases / STREAMS).filter_map(fails).take(8).collect::<Vec<_>>()
    };
    assert_eq!(side_by_side(STREAMS, failures).concat(), []);
}

fn named(samples: &[(&str, String)]) -> Vec<(String, String)> {
    samples.iter().map(|(name, text)| ((*name).to_owned(), text.clone())).collect()
}

fn look_at_everything(store: &Store, folders: &Folders) -> inkgate::message::Result<()> {
    let snapshot = store.snapshot()?;
    let (chain, [first, draft, next]) = (Chain::new(&snapshot), [1, 5, 6].map(ChapterId::numbered));
    let topics = [
        Topic::State(None),
        Topic::Ledger(first),
        Topic::Timeline("Nessa".into()),
        Topic::Threads,
        Topic::Changes(None),
        Topic::Cast,
        Topic::World,
        Topic::Concerns(Among::Health),
        Topic::Concerns(Among::Debt),
        Topic::Stages,
        Topic::Style(draft),
        Topic::Opening,
        Topic::Habits,
        Topic::Spending(None),
        Topic::Attempts(draft),
        Topic::Talk,
        Topic::Search { query: "the ninth token".into(), limit: 5 },
    ];
    topics.iter().for_each(|topic| drop(Sheet::of(&chain, topic)));
    drop((Cursor::of(&chain), inspect::queue(&chain), inspect::brief(&snapshot, next, folders)));
    drop(renaming::changes(&snapshot, "Nessa", "Iris"));
    export::volume(&snapshot, &export::Selection::default()).map(drop)
}

#[test]
fn every_file_of_a_book() {
    for start in [Sandbox::with_fixture(), Sandbox::with_demo("zh")] {
        let mut samples: Vec<_> = start.files().into_iter().filter(|(path, _)| !path.contains("/revisions/")).collect();
        samples.extend(std::iter::repeat_n(("book.toml".to_owned(), start.read("book.toml")), 5));
        let read = |book: &Sandbox, path: &str, text: &str| {
            let folders = Folders { config: book.home().into(), data: book.home().into() };
            book.write(path, text);
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                Store::open(&book.book).and_then(|store| look_at_everything(&store, &folders))
            }));
            book.write(path, &start.read(path));
            assert!(outcome.is_ok());
        };
        fuzz(&samples, effort(40, 4000), || start.twin(), read);
    }
}

#[test]
fn manuscripts_and_lorebooks() {
    let (en, zh) = (|seed| english(seed, 40), |seed| chinese(seed, 60));
    let samples = [
        ("a.txt", format!("Title\n\nContents\nChapter I\nChapter II\n\nPrologue\n{}\nPART ONE\nChapter I. Tide\n{}\n\nCHAPTER TWO\n{}\n3.\n{}", en(1), en(2), en(3), en(4))),
        ("b.txt", format!("楔子\n{}\n第一卷 潮\n第一章 夜\n　　{}\n作者有话说：请假。\n【第二章】\n{}\n第 3 回\n{}\n番外一\n{}", zh(1), zh(2), zh(3), zh(4), zh(5))),
        ("c.md", format!("# Book\n\n## Chapter 1: *One*\n\n{}\n\n* * *\n\n## Chapter 2\n\n{}", en(1), en(2).replace("e ", "e\n"))),
        ("d.json", r#"{"entries": {"0": {"key": ["weir", "/w.r/i"], "comment": "Weir", "content": "Old.", "order": 100, "constant": true}}}"#.into()),
    ];
    fuzz(&named(&samples), effort(400, 100_000), Sandbox::empty, |home, name, text| {
        let path = home.home().join(name);
        home.write_home(name, text);
        lorebook::read(&path).iter().flatten().for_each(|entry| drop(entry.text(prose::Language::English)));
        for unit in Manuscript::read(&path, None).iter().flat_map(|manuscript| &manuscript.chapters) {
            let heading = prose::heading(&unit.text).unwrap_or_default();
            drop((
                formats::renumbered(heading, unit.id.number(), 12),
                formats::title_of(heading),
                formats::plain(&unit.text),
            ));
        }
    });
}

#[test]
fn the_markup_in_archives() {
    let book = Sandbox::with_fixture();
    for file in ["book.docx", "book.epub"] {
        book.run(&format!("export --everything --out ../{file}")).exits(0);
        let mut archive = zip::ZipArchive::new(std::fs::File::open(book.home().join(file)).unwrap()).unwrap();
        let member = |index| {
            let (mut entry, mut text) = (archive.by_index(index).unwrap(), String::new());
            entry.read_to_string(&mut text).unwrap();
            (entry.name().unwrap().into_owned(), text)
        };
        let members: Vec<_> =
            (0..zip::ZipArchive::new(std::fs::File::open(book.home().join(file)).unwrap()).unwrap().len())
                .map(member)
                .collect();
        fuzz(&members, effort(60, 10_000), Sandbox::empty, |home, changed, text| {
            let all = members.iter().map(|(name, sound)| (name.as_str(), if name == changed { text } else { sound }));
            zipped(home, file, &all.collect::<Vec<_>>());
            drop(Manuscript::read(&home.home().join(file), None));
        });
    }
}

#[test]
fn replies_and_prose() {
    for book in [Sandbox::with_fixture(), Sandbox::with_demo("zh")] {
        let (id, store) = (ChapterId::numbered(4), Store::open(&book.book).unwrap());
        let (draft, snapshot) = (book.read("chapters/0004.md"), store.snapshot().unwrap());
        let quote = prose::paragraphs(&draft).next().unwrap().span.of(&draft).chars().take(20).collect::<String>();
        let entry = serde_json::json!({ "entity": "Nessa", "key": "life", "value": "dead", "name": "rope", "action": "plant", "due": 9, "evidence": quote, "kind": "card", "quote": quote, "against": quote });
        let samples = [
            ("prose", draft.clone()),
            ("edits", format!("<think>No.</think>```\n¶1 {quote}.\n¶2+ {}\n¶3- {quote}\n```", english(1, 20))),
            ("record", serde_json::json!({ "summary": "So.", "facts": [entry], "threads": [entry], "findings": [entry], "lessons": ["No."] }).to_string()),
            ("card", book.read("cards/0006.md") + "\n## Question\n- question: Why?\n- option: So → then\n- recommended: 1\n"),
            ("moves", "2>3 3a>4".into()),
        ];
        let (story, chain): (&dyn Book, _) = (&snapshot, Chain::new(&snapshot));
        inspect::reports(&chain).unwrap();
        fuzz(
            &named(&samples),
            effort(200, 30_000),
            || (),
            |(), _, text| {
                let text = &prose::clean(inkgate::model::strip_fences(text));
                diff::apply(&draft, &notation::parse(text, &draft, &BTreeSet::from([1, 2, 3])));
                drop((
                    diff::merge(&draft, text, &draft.replace('.', "!")),
                    words::pieces(&draft, text),
                    decisions::split_off(text),
                ));
                drop(Extract::of(text, &draft, story.roster(), story.settings().language));
                drop((reviewing::Review::of(text, story, id, &draft, &[]), Moves::parse(text).reversed()));
                inspect::check_as(&chain, id, text)
                    .iter()
                    .for_each(|report| drop(edits::free_fix(&chain, text, report)));
            },
        );
    }
}
