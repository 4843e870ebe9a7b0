//! SillyTavern's World Info, and the worldbooks that are shaped like it.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::source;
use crate::failed;
use crate::message::Result;
use crate::plan::keeping::{items, list, words};
use crate::prose::{self, Language};
use crate::story::{Label, Lore};

const LONGEST_NAME: usize = 40;

pub struct Entry {
    pub name: String,
    keywords: Vec<String>,
    /// We have no second condition, so these are only kept.
    secondary: Vec<String>,
    content: String,
    always: bool,
    priority: Option<u64>,
    is_off: bool,
}

impl Entry {
    pub(super) fn of(value: &Value) -> Self {
        let first = |keys: &[&str]| {
            keys.iter().map(|key| &value[key]).find(|found| !words(found).is_empty()).unwrap_or(&Value::Null)
        };
        let (keywords, content) = (
            list(first(&["key", "keys", "keywords"])),
            prose::clean(value["content"].as_str().unwrap_or_default().to_owned()),
        );
        let names = [
            words(first(&["comment", "name"])),
            keywords.first().cloned().unwrap_or_default(),
            words(&value["content"]),
        ];
        let name = names.iter().find(|name| name.contains(char::is_alphanumeric)).map_or("entry", String::as_str);
        Self {
            name: prose::excerpt(name, LONGEST_NAME),
            secondary: list(first(&["keysecondary", "secondary_keys", "secondaryKeywords"])),
            always: ["constant", "always", "always_active"].iter().any(|key| value[key] == true),
            priority: ["order", "insertion_order", "priority"]
                .iter()
                .find_map(|key| value[key].as_u64())
                .map(|order| order.min(9999)),
            is_off: value["disable"] == true || value["enabled"] == false,
            keywords,
            content,
        }
    }

    /// As a world entry. One that was switched off is pending.
    pub fn text(&self, language: Language) -> String {
        let lines = [
            (!self.keywords.is_empty()).then(|| Label::Keywords.line(&self.keywords.join(language.comma()), language)),
            self.always.then(|| Label::Always.line(language.pick("yes", "是"), language)),
            self.priority.map(|priority| Label::Priority.line(&priority.to_string(), language)),
            self.is_off.then(|| Label::pending(language)),
            (!self.secondary.is_empty()).then(|| format!("<!-- keysecondary: {} -->\n", self.secondary.join(", "))),
        ];
        format!("# {}\n{}\n{}\n", self.name, lines.into_iter().flatten().collect::<String>(), self.content.trim())
    }
}

/// A World Info file, or a character card with a book in it.
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let parsed = serde_json::from_str(&source::text_of(path)?);
    let file: Value = parsed.map_err(|cause| failed!("error.json", path = path, cause = cause.to_string()))?;
    let places = ["/entries", "/data/entries", "/data/character_book/entries", "/character_book/entries"];
    let entries =
        places.iter().find_map(|place| file.pointer(place)).ok_or_else(|| failed!("error.no_lorebook", path = path))?;
    Ok(items(entries).iter().chain(entries.as_object().into_iter().flat_map(Map::values)).map(Entry::of).collect())
}

pub fn write(world: &[Lore]) -> String {
    let entry = |(uid, lore): (usize, &Lore)| {
        let profile = &lore.profile;
        let secondary = profile.text.lines().find_map(|line| line.strip_circumfix("<!-- keysecondary:", "-->"));
        let (keys, secondary) =
            (if lore.keywords.is_empty() { &profile.names } else { &lore.keywords }, list(&json!(secondary)));
        let entry = json!({
            "uid": uid, "comment": profile.name(), "key": keys, "selective": !secondary.is_empty(), "keysecondary": secondary,
            "content": lore.body(), "constant": lore.always, "order": lore.priority, "position": 0, "disable": profile.pending,
        });
        (uid.to_string(), entry)
    };
    format!("{:#}\n", json!({ "entries": world.iter().enumerate().map(entry).collect::<Map<_, _>>() }))
}
