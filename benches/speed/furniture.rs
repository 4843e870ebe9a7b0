//! What a real book has besides its text: a cast, a world, cards, ledgers, recaps and records.

use std::collections::HashMap;
use std::fmt::Write;

use inkgate::prose::{self, TextHash};
use inkgate::store::Act;
use inkgate::story::ledger::{Claim, Hand, Kind, LedgerFile, Stamp};
use inkgate::story::{BookPath, Change, Revision, Source, Status, record};

use crate::USUAL;
use crate::support::prose::Random;
use crate::text::filler;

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
    for text in texts.iter().take(USUAL) {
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

/// What one commit does, with each file's new text or nothing to remove it.
pub type Commit = (Act, Vec<(String, Option<String>)>);

pub struct Furnisher<'a> {
    texts: &'a [String],
    language: &'a str,
    names: Vec<String>,
    random: Random,
}

impl<'a> Furnisher<'a> {
    pub fn new(texts: &'a [String], language: &'a str) -> Self {
        Self { texts, language, names: names(texts, language), random: Random(4) }
    }

    fn piece_of(&mut self, text: &'a str, length: usize) -> &'a str {
        let start = text.ceil_char_boundary(self.random.below(text.len() - length - 8));
        &text[start..text.ceil_char_boundary(start + length)]
    }

    fn phrase(&mut self, length: usize) -> String {
        let text = &self.texts[self.random.below(self.texts.len())];
        let words = self.piece_of(text, length).replace(|c: char| !c.is_alphanumeric(), " ");
        format!("x {}", words.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn someone(&mut self) -> String {
        self.names[self.random.below(CAST).min(self.random.below(CAST))].clone()
    }

    pub fn setting(&mut self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for (index, name) in self.names.iter().enumerate() {
            let about = filler(self.language, index as u64, 120);
            files.push((
                format!("cast/{index}.md"),
                format!("# {name}\n- aliases: Alias{index}, Other{index}\n\n{about}\n"),
            ));
        }
        for index in 0..WORLD {
            let (keyword, about) = (self.phrase(12).split_off(1), filler(self.language, index as u64, 100));
            files.push((format!("world/{index}.md"), format!("# Lore{index}\n- keywords:{keyword}\n\n{about}\n")));
        }
        files
    }

    pub fn card(&mut self) -> String {
        let mut card = format!("# Card\n- cast: {}, {}, {}\n", self.someone(), self.someone(), self.names[0]);
        for field in ["goal", "opening", "obstacle", "payoff", "change", "threads", "hook"] {
            writeln!(card, "- {field}: {}", self.phrase(60)).unwrap();
        }
        card += "\n## Scenes\n";
        (1..=3).for_each(|scene| writeln!(card, "- Scene {scene}: {}", self.phrase(60)).unwrap());
        card
    }

    fn ledger(&mut self, path: &str, number: usize) -> String {
        let (text, path) = (&self.texts[number - 1], path.parse::<BookPath>().unwrap());
        let mut file = LedgerFile::open(&path, "").unwrap();
        file.set_summary(&self.phrase(240));
        let (hash, mut entered) = (TextHash::of(text), Vec::new());
        // Forty people die, however long the book is.
        let between_deaths = (self.texts.len() / 40).max(5);
        for entry in 0..ENTRIES {
            let (who, value, key) = (self.someone(), self.phrase(24), format!("aspect {entry}"));
            let (thread, earlier) = (format!("thread {number}"), format!("thread {}", number.saturating_sub(9)));
            let evidence = self.piece_of(text, 50);
            let (kind, fields) = match entry {
                0 => (Kind::Thread, vec![("name", thread.as_str())]),
                1 if !number.is_multiple_of(20) => {
                    (Kind::Thread, vec![("name", earlier.as_str()), ("action", "pay off")])
                }
                2 if number.is_multiple_of(between_deaths) => (
                    Kind::Fact,
                    vec![
                        ("entity", self.names[CAST - number / between_deaths].as_str()),
                        ("key", "life"),
                        ("value", "dead"),
                    ],
                ),
                3 => (Kind::Knowledge, vec![("entity", who.as_str()), ("about", &value)]),
                4 => (Kind::Arc, vec![("entity", who.as_str()), ("value", &value)]),
                _ => (Kind::Fact, vec![("entity", who.as_str()), ("key", &key), ("value", &value)]),
            };
            let mut claim = Claim::read(kind, fields.into_iter().chain([("evidence", evidence)])).unwrap();
            claim.hand = Hand::Keeper;
            entered.push(claim.mark().to_string());
            file.add(&claim);
        }
        file.set_stamp(&Stamp { text: hash, read: hash, claims: entered.join(" "), ..Stamp::default() }).unwrap();
        file.text()
    }

    /// The ten commits that write a chapter.
    pub fn chapter(&mut self, number: usize) -> [Commit; 10] {
        const AT: &str = "2026-01-01T00:00:00Z";
        let (text, card) = (&self.texts[number - 1], self.card());
        let [draft, chapter, plan] = ["drafts", "chapters", "cards"].map(|folder| format!("{folder}/{number:04}.md"));
        let [ledger, work, approval, reading, origin] =
            ["ledger", "review/work", "review/approvals", "review/readings", "review/origins"]
                .map(|folder| format!("{folder}/{number:04}.toml"));
        let (hash, planned) = (TextHash::of(text), TextHash::of(&card));
        let worked = |tasks: &[&str]| {
            let call = |task| {
                format!(
                    "\n[[call]]\nrun = \"{AT}\"\ntask = \"{task}\"\nmodel = \"m\"\ncalls = 1\ninput_tokens = 9000\noutput_tokens = {number}\n"
                )
            };
            let calls: String = tasks.iter().map(call).collect();
            (work.clone(), Some(format!("card = \"{planned}\"\ndraft = \"{hash}\"\n{calls}")))
        };
        let tasks = ["outline", "draft", "repair", "review", "ledger"];
        let with = |path: &str, text: &str| (path.to_owned(), Some(text.to_owned()));
        let [first, repaired, edited] = [1, 2, 3].map(|seed| format!("{text}\n{}\n", filler(self.language, seed, 40)));
        let change = Change { path: draft.parse().unwrap(), base: first.clone(), text: repaired.clone() };
        let revision = record::render(&Revision::new(Source::Repair, Status::Applied, change)).unwrap();
        let approved = format!("card = \"{planned}\"\nby_person = true\nchannel = \"terminal\"\nat = \"{AT}\"\n");
        let mut kept = vec![with(&ledger, &self.ledger(&ledger, number)), worked(&tasks)];
        if number.is_multiple_of(25) {
            let recap = format!("# Recap\n\n{}\n", filler(self.language, number as u64, 150));
            kept.push(with(&format!("recaps/{:04}-{number:04}.md", number - 24), &recap));
        }
        [
            (Act::Plan, vec![with(&plan, &card.replace("# Card", "# Plan")), worked(&tasks[..1])]),
            (Act::Edit, vec![with(&plan, &card)]),
            (Act::Approve, vec![with(&approval, &approved)]),
            (Act::Draft, vec![with(&draft, &first), worked(&tasks[..2])]),
            (
                Act::Repair,
                vec![
                    with(&draft, &repaired),
                    with(&format!("review/revisions/P{number}.toml"), &revision),
                    worked(&tasks[..3]),
                ],
            ),
            (Act::Review, vec![with(&reading, &format!("text = \"{hash}\"\n")), worked(&tasks[..4])]),
            (Act::Edit, vec![with(&draft, &edited)]),
            (
                Act::Accept,
                vec![
                    (draft, None),
                    with(&chapter, &edited),
                    with(&origin, &format!("origin = \"model\"\ntext = \"{hash}\"\n")),
                ],
            ),
            (Act::Edit, vec![with(&chapter, text)]),
            (Act::Extract, kept),
        ]
    }
}
