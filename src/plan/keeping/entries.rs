//! Cast, lore, premises and outlines from a model's reply, as files. Code chooses every path.

use serde_json::Value;

use super::{items, list, words};
use crate::plan::prompt::Shape;
use crate::plan::search;
use crate::prose::{self, Key, Language};
use crate::story::{Book, BookPath, Change, ChapterId, Choice, Decision, Label, Lore, Profile};

const LONGEST_NAME: usize = 60;
pub const MOST_ENTRIES: usize = 12;
const VOICE: [(&str, Label); 6] = [
    ("sentences", Label::Sentences),
    ("logic", Label::Logic),
    ("catchphrases", Label::Catchphrases),
    ("never_says", Label::NeverSays),
    ("gestures", Label::Gestures),
    ("register", Label::Register),
];

/// A model's words can't open a comment or set a label of their own.
fn plain(value: &Value) -> String {
    words(value).replace("<!--", "").trim_start_matches(['-', '*', '#', ' ']).replace(['\0'], "")
}

fn name_in(entry: &Value) -> Option<String> {
    Some(plain(&entry["name"])).filter(|name| !Key::of(name).is_empty() && name.chars().count() <= LONGEST_NAME)
}

fn listed(label: Label, items: &[String], language: Language) -> String {
    if items.is_empty() {
        String::new()
    } else {
        label.line(&items.join(language.comma()).replace("<!--", ""), language)
    }
}

/// A path in `folder` that no file has.
pub fn free_path(book: &dyn Book, folder: &str, name: &str, taken: &[Change]) -> Option<BookPath> {
    let is_free =
        |path: &BookPath| matches!(book.read(path), Ok(None)) && taken.iter().all(|change| change.path != *path);
    let names =
        [name.to_owned()].into_iter().chain((2..10).map(|number| format!("{} {number}", prose::excerpt(name, 40))));
    names.filter_map(|name| Profile::path_for(folder, &name).ok()).find(is_free)
}

pub fn lore_shape() -> Shape {
    Shape::Object(vec![("name", Shape::Text), ("keywords", Shape::Text.list(5)), ("description", Shape::Text)])
}

/// `more` are further `- label: value` lines.
pub fn lore(name: &str, entry: &Value, more: &str, language: Language) -> Option<String> {
    let description = Some(plain(&entry["description"])).filter(|text| !text.is_empty())?;
    Some(format!("# {name}\n{more}{}\n{description}\n", listed(Label::Keywords, &list(&entry["keywords"]), language)))
}

/// Entries for what the world does not have yet.
pub fn world(book: &dyn Book, reply: &Value) -> Vec<Change> {
    let (language, mut changes) = (book.settings().language, Vec::new());
    let entries = items(&reply["world"])
        .iter()
        .map(|entry| (entry, false))
        .chain(items(&reply["glossary"]).iter().map(|entry| (entry, true)));
    for (entry, is_term) in entries.take(2 * MOST_ENTRIES) {
        let Some(name) = name_in(entry).filter(|name| Lore::find(book.world(), name).is_none()) else { continue };
        let text = lore(&name, entry, &if is_term { Label::term(language) } else { String::new() }, language);
        let is_repeat = changes.iter().any(|change: &Change| prose::heading(&change.text) == Some(&name));
        let path = free_path(book, Profile::WORLD, &name, &changes).filter(|_| !is_repeat);
        changes.extend(path.zip(text).map(|(path, text)| Change { path, base: String::new(), text }));
    }
    changes
}

pub fn cast_shape() -> Shape {
    let mut fields = vec![("name", Shape::Text), ("aliases", Shape::Text.list(6)), ("description", Shape::Text)];
    fields.extend(["sentences", "register", "gestures"].map(|name| (name, Shape::Text)));
    Shape::Object(fields).list(MOST_ENTRIES)
}

/// Entries for the people whom the cast lacks. With `attested`, a name must be in the book's text.
pub fn cast(book: &dyn Book, reply: &Value, attested: bool) -> Vec<Change> {
    let (language, mut changes, mut taken) = (book.settings().language, Vec::new(), Vec::new());
    let is_cast = |name: &str| book.roster().find(name).is_some_and(|person| book.character(person).is_some());
    let first_use = |name: &str| -> Option<ChapterId> {
        search::search(book, name, 1).ok()?.0.first().filter(|hit| hit.exact).map(|hit| hit.chapter)
    };
    for entry in items(&reply["cast"]).iter().take(MOST_ENTRIES) {
        let Some(name) = name_in(entry).filter(|name| !is_cast(name) && !taken.contains(&Key::of(name))) else {
            continue;
        };
        let (mut aliases, mut uses) = (Vec::new(), Vec::from_iter(first_use(&name).filter(|_| attested)));
        taken.push(Key::of(&name));
        for alias in list(&entry["aliases"]).into_iter().filter(|alias| alias.chars().count() > 1 && !is_cast(alias)) {
            let used = attested.then(|| first_use(&alias));
            if used != Some(None) && !taken.contains(&Key::of(&alias)) {
                taken.push(Key::of(&alias));
                uses.extend(used.flatten());
                aliases.push(alias);
            }
        }
        let mut text = format!("# {name}\n{}", listed(Label::Aliases, &aliases, language));
        match uses.iter().min() {
            None if attested => continue,
            Some(first) if *first > ChapterId::FIRST => text += &Label::Introduced.line(&first.to_string(), language),
            _ => {}
        }
        for (field, label) in
            VOICE.map(|(field, label)| (plain(&entry[field]), label)).iter().filter(|(field, _)| !field.is_empty())
        {
            text += &label.line(field, language);
        }
        text += &format!("\n{}\n", plain(&entry["description"]));
        changes.extend(free_path(book, Profile::CAST, &name, &changes).map(|path| Change {
            path,
            base: String::new(),
            text,
        }));
    }
    changes
}

/// `more` after all that the file holds now.
pub fn appended(book: &dyn Book, path: BookPath, more: &str) -> Option<Change> {
    let base = book.read(&path).ok()?.unwrap_or_default();
    (!more.trim().is_empty()).then(|| Change {
        text: format!("{}\n\n{}\n", base.trim_end(), more.trim()).trim_start().to_owned(),
        path,
        base,
    })
}

pub fn premise(book: &dyn Book, reply: &Value) -> Option<Change> {
    appended(book, BookPath::premise(), &[plain(&reply["premise"]), plain(&reply["promise"])].join("\n\n"))
}

pub fn outline_shape() -> Shape {
    let volume = Shape::Object(vec![("title", Shape::Text), ("chapters", Shape::Number), ("plot", Shape::Text)]);
    Shape::Object(vec![("outline", Shape::Text), ("volumes", volume.list(MOST_ENTRIES))])
}

/// Code numbers the volumes' chapters from `first`, so that none is skipped or used twice.
pub fn outline(book: &dyn Book, reply: &Value, first: ChapterId, with_overview: bool) -> Option<Change> {
    const USUAL_VOLUME: u32 = 20;
    const LONGEST_VOLUME: u32 = 500;
    let (language, mut from) = (book.settings().language, first.number());
    let mut text = if with_overview { plain(&reply["outline"]) } else { String::new() };
    let volumes: Vec<&Value> = items(&reply["volumes"])
        .iter()
        .filter(|volume| !plain(&volume["plot"]).is_empty())
        .take(MOST_ENTRIES)
        .collect();
    for volume in &volumes {
        let count = words(&volume["chapters"])
            .parse()
            .ok()
            .filter(|count| (1..=LONGEST_VOLUME).contains(count))
            .unwrap_or(USUAL_VOLUME);
        let title = prose::excerpt(plain(&volume["title"]).split(['(', '（']).next().unwrap_or_default(), LONGEST_NAME);
        let last = from + count - 1;
        let heading =
            language.pick(format!("{title} (chapters {from}-{last})"), format!("{title}（第{from}-{last}章）"));
        text += &format!("\n\n## {heading}\n\n{}", plain(&volume["plot"]));
        from = last + 1;
    }
    appended(book, BookPath::outline(), &text).filter(|_| !volumes.is_empty())
}

pub fn direction_shape() -> Shape {
    Shape::Object(vec![("options", Shape::texts(&["direction", "then"]).list(4)), ("recommended", Shape::Number)])
}

/// Where the story goes next, if the reply gives a choice.
pub fn direction(reply: &Value, chapter: ChapterId, language: Language) -> Option<Decision> {
    let choice = |option: &Value| Choice { text: plain(&option["direction"]), then: plain(&option["then"]) };
    let mut options: Vec<Choice> =
        items(&reply["options"]).iter().map(choice).filter(|choice| !choice.text.is_empty()).take(4).collect();
    options.dedup_by(|one, other| one.text == other.text);
    let recommended =
        words(&reply["recommended"]).parse().ok().filter(|number| (1..=options.len()).contains(number)).unwrap_or(1);
    let question = language
        .pick(format!("Where does the story go from chapter {chapter}?"), format!("从第{chapter}章起，故事往哪里走？"));
    (options.len() > 1).then_some(Decision {
        question,
        chapter,
        recommended,
        revisit_if: Vec::new(),
        card: None,
        answer: None,
        options,
    })
}
