//! The one table of tools.

use serde_json::{Map, Value, json};

use crate::cli::{Context, Exit, check, outward, report, sheet, story};
use crate::failed;
use crate::formats::export::Format;
use crate::gate::Chain;
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::export::{self, Selection};
use crate::ops::sheet::Topic;
use crate::ops::{inspect, revisions, submit};
use crate::plan::Cursor;
use crate::plan::keeping::{extract, words};
use crate::store::Store;
use crate::story::{Book, BookPath, ChapterId, Folder, Profile};

const MOST_HITS: usize = 30;

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub writes: bool,
    /// Each name, with `?` after it if it may be left out.
    parameters: &'static [&'static str],
    pub run: fn(&Context<'_>, &Arguments) -> Result<Exit>,
}

impl Tool {
    pub fn schema(&self) -> Map<String, Value> {
        let property = |name: &&str| {
            let name = name.trim_end_matches('?');
            let schema = match name {
                "chapter" => {
                    json!({ "anyOf": [{ "type": "integer" }, { "type": "string" }], "description": "12, or \"45a\"" })
                }
                "format" => json!({ "type": "string", "enum": Format::ALL }),
                "kind" => json!({ "type": "string", "enum": [Profile::CAST, Profile::WORLD] }),
                "ledger" => extract::shape().schema(false),
                _ => json!({ "type": "string" }),
            };
            (name.to_owned(), schema)
        };
        let required: Vec<_> = self.parameters.iter().filter(|name| !name.ends_with('?')).collect();
        let properties: Map<_, _> = self.parameters.iter().map(property).collect();
        [("type", json!("object")), ("properties", json!(properties)), ("required", json!(required))]
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }
}

pub struct Arguments(pub Value);

impl Arguments {
    fn optional(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    fn text(&self, name: &str) -> Result<&str> {
        self.optional(name).ok_or_else(|| failed!("error.argument", name = name))
    }

    fn any_chapter(&self) -> Result<Option<ChapterId>> {
        Some(&self.0["chapter"]).filter(|value| !value.is_null()).map(|value| words(value).parse()).transpose()
    }

    fn chapter(&self) -> Result<ChapterId> {
        self.any_chapter()?.ok_or_else(|| failed!("error.argument", name = "chapter"))
    }
}

const fn reading(
    name: &'static str,
    about: &'static str,
    parameters: &'static [&'static str],
    run: fn(&Context<'_>, &Arguments) -> Result<Exit>,
) -> Tool {
    Tool { name, about, writes: false, parameters, run }
}

const fn writing(
    name: &'static str,
    about: &'static str,
    parameters: &'static [&'static str],
    run: fn(&Context<'_>, &Arguments) -> Result<Exit>,
) -> Tool {
    Tool { name, about, writes: true, parameters, run }
}

pub static ALL: [Tool; 15] = [
    reading("status", "What is next in the book, and whose turn it is.", &[], |context, _| report::status(context)),
    reading(
        "brief",
        "The briefing to write a chapter from: its card, the story so far and its limits.",
        &["chapter"],
        |context, given| report::brief(context, given.chapter()?),
    ),
    reading(
        "check",
        "Judge a chapter, or `text` as if it were that chapter. Changes nothing.",
        &["chapter", "text?"],
        judge,
    ),
    reading("search", "Find a phrase or a half-remembered passage.", &["query"], |context, given| {
        sheet::show(context, &Topic::Search { query: given.text("query")?.to_owned(), limit: MOST_HITS })
    }),
    reading("ledger", "What one chapter establishes.", &["chapter"], |context, given| {
        sheet::show(context, &Topic::Ledger(given.chapter()?))
    }),
    reading(
        "state",
        "Facts, relations, knowledge and open threads once a chapter is over; the last by default.",
        &["chapter?"],
        |context, given| sheet::show(context, &Topic::State(given.any_chapter()?)),
    ),
    reading("cast", "The characters, with the path of each entry.", &[], |context, _| {
        sheet::show(context, &Topic::Cast)
    }),
    reading("world", "The lore and glossary, with the path of each entry.", &[], |context, _| {
        sheet::show(context, &Topic::World)
    }),
    reading(
        "read",
        "The text of a chapter, or of the file at `path`: a card, a cast or world entry, the premise or the outline.",
        &["chapter?", "path?"],
        read,
    ),
    reading(
        "export",
        "The accepted chapters, or a range such as 1-20. Gives md and txt as text, and epub and docx as a file's path.",
        &["format", "chapters?"],
        export,
    ),
    writing(
        "submit_card",
        "Plan a chapter, for the author to approve. `text` is \"# Title\" and then lines such as \"- goal: …\" for goal, opening, obstacle, payoff, change, threads and hook.",
        &["chapter", "text"],
        |context, given| hand_in(context, None, |store| submit::card(store, given.chapter()?, given.text("text")?)),
    ),
    writing(
        "submit_draft",
        "Hand in the chapter whose approved card is next, or a whole new text for a blocked draft, which is kept only if it is better. Gives the gates' findings.",
        &["chapter", "text"],
        |context, given| {
            hand_in(context, Some(given.chapter()?), |store| {
                submit::draft(store, given.chapter()?, given.text("text")?)
            })
        },
    ),
    writing(
        "submit_ledger",
        "Record all that a chapter establishes, in place of the last such reading. An entry whose evidence is not an exact quotation is dropped.",
        &["chapter", "ledger"],
        |context, given| hand_in(context, None, |store| submit::ledger(store, given.chapter()?, &given.0["ledger"])),
    ),
    writing(
        "submit_entry",
        "Add a character or a piece of lore. It is pending until the author makes it canon.",
        &["kind", "name", "text"],
        |context, given| {
            let folder =
                [Profile::CAST, Profile::WORLD].into_iter().find(|folder| given.optional("kind") == Some(folder));
            let folder = folder.ok_or_else(|| failed!("error.argument", name = "kind"))?;
            hand_in(context, None, |store| submit::entry(store, folder, given.text("name")?, given.text("text")?))
        },
    ),
    writing(
        "propose",
        "Propose a whole new text for a chapter. The author sees it as a diff.",
        &["chapter", "text", "note?"],
        |context, given| {
            let (chapter, text) = (given.chapter()?, crate::prose::clean(given.text("text")?.to_owned()));
            let id = revisions::propose(&context.store()?, chapter, &text, given.optional("note").unwrap_or_default())?;
            answer(
                context,
                json!({ "id": id, "message": context.out.words.say(&msg!("done.proposed", id = id, chapter = chapter)) }),
            )
        },
    ),
];

fn answer(context: &Context<'_>, document: Value) -> Result<Exit> {
    context.out.document(&document);
    Ok(Exit::Done)
}

fn judge(context: &Context<'_>, given: &Arguments) -> Result<Exit> {
    let (store, id) = (context.store()?, given.chapter()?);
    let snapshot = store.snapshot()?;
    let chain = Chain::new(&snapshot);
    let report = given.optional("text").map_or_else(|| chain.check(id), |text| inspect::check_as(&chain, id, text))?;
    report.unread.first().cloned().map_or(Ok(()), Err)?;
    answer(context, json!({ "blocked": report.is_blocked(), "chapters": [check::report_json(&context.out, &report)] }))
}

/// Says what became of it and what is next, and for a draft how that now stands with the gates.
fn hand_in(
    context: &Context<'_>,
    draft: Option<ChapterId>,
    submit: impl Fn(&Store) -> Result<Message>,
) -> Result<Exit> {
    let store = context.store()?;
    let done = submit(&store)?;
    let snapshot = store.snapshot()?;
    let chain = Chain::new(&snapshot);
    let mut document = json!({ "message": context.out.words.say(&done), "next_action": Cursor::of(&chain).ok().map(|cursor| cursor.action) });
    if let Some(report) = draft.and_then(|id| chain.check(id).ok()) {
        document["blocked"] = json!(report.is_blocked());
        document["findings"] = check::report_json(&context.out, &report)["findings"].take();
    }
    answer(context, document)
}

/// The author's own notes are not among what it gives.
fn read(context: &Context<'_>, given: &Arguments) -> Result<Exit> {
    let store = context.store()?;
    let snapshot = store.snapshot()?;
    let book: &dyn Book = &snapshot;
    let path = match given.any_chapter()? {
        Some(id) => book.prose_path(id).cloned().unwrap_or_else(|| book.path(Folder::Cards, id)),
        None => given.text("path")?.parse()?,
    };
    let is_story = path.chapter().is_some()
        || [Profile::CAST, Profile::WORLD].contains(&path.folder())
        || [BookPath::premise(), BookPath::outline(), BookPath::style()].contains(&path);
    let text = is_story
        .then(|| book.read(&path))
        .transpose()?
        .flatten()
        .ok_or_else(|| failed!("error.not_readable", path = &path))?;
    answer(context, json!({ "path": path, "text": crate::story::without_comments(&text) }))
}

/// The caller never chooses where a file goes.
fn export(context: &Context<'_>, given: &Arguments) -> Result<Exit> {
    let format = Format::from_id(given.text("format")?).ok_or_else(|| failed!("error.argument", name = "format"))?;
    let range = given
        .optional("chapters")
        .map(story::range)
        .transpose()
        .map_err(|_| failed!("error.argument", name = "chapters"))?;
    let store = context.store()?;
    let volume = export::volume(&store.snapshot()?, &Selection { range, ..Selection::default() })?;
    let file =
        matches!(format, Format::Epub | Format::Docx).then(|| store.state_file(&format!("export.{}", format.id())));
    let mut document = outward::figures(&volume, file.as_deref());
    match file {
        Some(file) => store.prepare().and_then(|()| export::export(&store, &volume, Some(format), &file, true))?,
        None => document["text"] = json!(String::from_utf8_lossy(&volume.write(format)?)),
    }
    answer(context, document)
}
