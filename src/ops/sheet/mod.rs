//! Lists about the book, made once for every entrance. Each row says where it came from and what
//! can be done with it.

mod checks;
mod library;
mod memory;
mod people;
mod prose;
mod work;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::library::Library;
use super::story::Owed;
use crate::config::Folders;
use crate::gate::Chain;
use crate::message::{Message, Result};
use crate::plan::debt::Among;
use crate::plan::{decisions, search};
use crate::prose::Span;
use crate::story::ledger::Claim;
use crate::story::{Book, BookPath, ChapterId, Decision, DecisionId, RevisionId, Stage};
use crate::{failed, msg};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Topic {
    Search {
        query: String,
        limit: usize,
    },
    /// Once this chapter is over, or else the last one.
    State(Option<ChapterId>),
    Ledger(ChapterId),
    Timeline(String),
    Threads,
    /// Ledgers that are behind their text, or not made yet.
    Upkeep,
    Changes(Option<ChapterId>),
    Cast,
    World,
    Concerns(Among),
    Stages,
    Decision(DecisionId),
    Style(ChapterId),
    Opening,
    Habits,
    Library,
    /// A reference book's contents, or one of its chapters.
    Reference(String, Option<ChapterId>),
    Comparison(Vec<String>),
    /// The book's, or each call for one chapter.
    Spending(Option<ChapterId>),
    Attempts(ChapterId),
    Review(ChapterId),
    Talk,
}

crate::named_enum! {
    /// A heading on a screen, and a list's name in JSON.
    pub enum Section {
        Hits = "hits",
        Summary = "summaries",
        Facts = "facts",
        Relations = "relations",
        Arcs = "arcs",
        Knowledge = "knowledge",
        Threads = "threads",
        Pledges = "pledges",
        Closed = "closed",
        Entries = "entries",
        Events = "events",
        Appearances = "appearances",
        Stale = "stale",
        Unread = "unread",
        Changes = "changes",
        Cast = "cast",
        World = "world",
        Glossary = "glossary",
        Findings = "findings",
        Hard = "hard",
        Major = "major",
        Minor = "minor",
        Stages = "stages",
        Options = "options",
        Voice = "voice",
        Metrics = "metrics",
        Axes = "axes",
        Smell = "smell",
        Moods = "moods",
        Hook = "hook",
        Review = "review",
        Waived = "waived",
        Phrases = "phrases",
        Gestures = "gestures",
        Endings = "endings",
        References = "references",
        Chapters = "chapters",
        Paragraphs = "paragraphs",
        Figures = "figures",
        Runs = "runs",
        Tasks = "tasks",
        Calls = "calls",
        Attempts = "attempts",
        Turns = "turns",
        Errors = "errors",
    }
}

impl Section {
    pub fn name(self) -> Message {
        Message::named("section", self.id())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    Good,
    Warn,
    Bad,
    /// The author's own question.
    Asked,
}

impl Tone {
    /// Colour is never the only signal.
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Quiet => "· ",
            Self::Good => "✓ ",
            Self::Warn => "! ",
            Self::Bad => "✗ ",
            Self::Asked => "? ",
        }
    }
}

/// What a row stands for, besides its place in a file.
#[derive(Debug, Clone, PartialEq)]
pub enum Handle {
    Topic(Topic),
    Claim(ChapterId, Arc<Claim>),
    Passage(Span),
    Owed(Owed),
    Stage(Stage),
    /// An option's number, or none for the author's own words.
    Answer(DecisionId, Option<usize>),
    /// A reply in the conversation, or one of its paragraphs.
    Reply(RevisionId, Option<usize>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub section: Section,
    pub tone: Tone,
    /// A chapter, a number or an id.
    pub label: String,
    /// Its catalogue entry may hold a next step.
    pub text: Message,
    /// Evidence, or a list that goes with it.
    pub detail: Vec<Message>,
    pub place: Option<(BookPath, u32)>,
    pub handle: Option<Handle>,
    pub data: Value,
}

fn plain(text: &str) -> Message {
    msg!("plain", text = text)
}

impl Row {
    fn new(section: Section, label: impl ToString, text: Message, data: Value) -> Self {
        Self {
            section,
            tone: Tone::Plain,
            label: label.to_string(),
            text,
            detail: Vec::new(),
            place: None,
            handle: None,
            data,
        }
    }

    fn at(self, path: &BookPath, line: u32) -> Self {
        Self { place: Some((path.clone(), line)), ..self }
    }

    fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    fn held_by(self, handle: Handle) -> Self {
        Self { handle: Some(handle), ..self }
    }

    fn with(mut self, detail: impl IntoIterator<Item = Message>) -> Self {
        self.detail.extend(detail);
        self
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    pub title: Message,
    /// Each is in the JSON even when it is empty.
    pub sections: Vec<Section>,
    /// In the order of their sections.
    pub rows: Vec<Row>,
    /// What to say when there are no rows.
    pub empty: Message,
    /// Further fields for the JSON.
    pub data: Map<String, Value>,
}

impl Sheet {
    pub fn of(chain: &Chain<'_>, topic: &Topic) -> Result<Self> {
        let (book, library) = (chain.book, || Folders::find().map(|folders| Library::of(&folders)));
        let mut sheet = match topic {
            Topic::Search { query, limit } => found(book, query, *limit)?,
            Topic::State(chapter) => memory::state(book, *chapter),
            Topic::Ledger(id) => memory::ledger(book, *id)?,
            Topic::Timeline(name) => people::timeline(book, name)?,
            Topic::Threads => memory::threads(book),
            Topic::Upkeep => memory::upkeep(book)?,
            Topic::Changes(chapter) => memory::changes(book, *chapter)?,
            Topic::Cast => people::cast(book),
            Topic::World => people::world(book),
            Topic::Concerns(among) => checks::concerns(chain, *among)?,
            Topic::Stages => checks::stages(chain)?,
            Topic::Decision(id) => decision(book, *id)?,
            Topic::Style(id) => prose::style(chain, *id)?,
            Topic::Opening => prose::opening(book)?,
            Topic::Habits => prose::habits(book)?,
            Topic::Spending(chapter) => work::spending(book, *chapter)?,
            Topic::Attempts(id) => work::attempts(chain, *id)?,
            Topic::Review(id) => work::review(chain, *id)?,
            Topic::Talk => work::conversation(book)?,
            Topic::Library => Self::of_library(&library()?)?,
            Topic::Reference(name, chapter) => Self::of_reference(&library()?, name, *chapter)?,
            Topic::Comparison(names) => library::comparison(book, &library()?, names)?,
        };
        sheet.rows.sort_by_key(|row| sheet.sections.iter().position(|section| *section == row.section));
        Ok(sheet)
    }

    fn new(title: Message, sections: &[Section], rows: Vec<Row>, empty: Message) -> Self {
        Self { title, sections: sections.to_vec(), rows, empty, data: Map::new() }
    }

    fn and(mut self, field: &str, value: impl Serialize) -> Self {
        self.data.insert(field.to_owned(), json!(value));
        self
    }

    /// Whether a row opens a section that needs a heading.
    pub fn heads(&self, row: usize) -> bool {
        self.sections.len() > 1
            && row.checked_sub(1).is_none_or(|above| self.rows[above].section != self.rows[row].section)
    }
}

fn found(book: &dyn Book, query: &str, limit: usize) -> Result<Sheet> {
    let (hits, exact) = search::search(book, query, limit)?;
    let row = |hit: &search::Hit| {
        let data = json!({ "chapter": hit.chapter, "line": hit.line, "excerpt": hit.excerpt, "exact": hit.exact });
        let label = format!("{}{}:{}", if hit.exact { "" } else { "~" }, hit.chapter, hit.line);
        Row::new(Section::Hits, label, plain(&hit.excerpt), data)
            .at(&hit.path, hit.line as u32)
            .held_by(Handle::Passage(hit.span))
    };
    let near = hits.iter().filter(|hit| !hit.exact).count();
    let title = msg!("sheet.search", query = query, exact = exact, near = near);
    Ok(Sheet::new(title, &[Section::Hits], hits.iter().map(row).collect(), msg!("sheet.no_hits")).and("exact", exact))
}

fn decision(book: &dyn Book, id: DecisionId) -> Result<Sheet> {
    let decision: Decision = book.record(&id.path())?.ok_or_else(|| failed!("error.no_decision", id = id))?;
    let options = decision.options.iter().zip(1..).map(|(option, number)| {
        let recommended = number == decision.recommended;
        let text = if recommended { msg!("sheet.recommended", text = &option.text) } else { plain(&option.text) };
        let data = json!({ "number": number, "text": option.text, "then": option.then, "recommended": recommended });
        Row::new(Section::Options, number, text, data)
            .with([plain(&option.then)])
            .held_by(Handle::Answer(id, Some(number)))
    });
    let is_reopened = decisions::is_reopened(book, &decision);
    let own = match &decision.answer {
        Some(answer) if is_reopened => {
            let text = msg!("sheet.reopened", text = &answer.text, conditions = decision.revisit_if.clone());
            Row::new(Section::Options, "", text, Value::Null).toned(Tone::Warn)
        }
        Some(answer) => {
            Row::new(Section::Options, "", msg!("sheet.answered", text = &answer.text), Value::Null).toned(Tone::Good)
        }
        None => Row::new(Section::Options, "", msg!("sheet.own_answer", id = id), Value::Null),
    };
    let rows = options.chain([own.held_by(Handle::Answer(id, None))]).collect();
    let sheet = Sheet::new(plain(&format!("{id} · {}", decision.question)), &[Section::Options], rows, plain(""));
    Ok(sheet
        .and("revisit_if", &decision.revisit_if)
        .and("reopened", is_reopened)
        .and("question", &decision.question)
        .and("answer", decision.answer.as_ref().map(|answer| &answer.text)))
}
