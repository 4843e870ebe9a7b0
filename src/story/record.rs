//! TOML files: reading with errors that name the line, and editing that keeps the rest.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::failed;
use crate::message::{Error, Result};
use crate::prose::{self, Offset};

/// The time for records, to the second.
pub fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

/// A file's text with no BOM and `\n` line ends.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String> {
    simdutf8::compat::from_utf8(bytes).map(|text| prose::clean(text.to_owned())).map_err(|error| {
        failed!(
            "error.not_utf8",
            path = file,
            line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count()
        )
    })
}

/// `file` is only for the message.
pub fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| mistake(file, text, error.span(), error.message()))
}

pub(super) fn mistake(file: &str, text: &str, span: Option<std::ops::Range<usize>>, cause: &str) -> Error {
    let line = prose::line_of(text, Offset::new(span.map_or(0, |span| span.start)));
    let source = text.lines().nth(line - 1).unwrap_or_default();
    let outside_strings = source.split('"').step_by(2).flat_map(|code| code.split('#').next());
    match outside_strings.flat_map(str::chars).find(|&c| prose::narrow(c) != c || "“”‘’\u{a0}".contains(c)) {
        Some(mark) => failed!("error.toml_wide", path = file, line = line, mark = mark.to_string()),
        None => failed!("error.toml", path = file, line = line, cause = cause.trim()),
    }
}

pub(super) fn document(file: &str, text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| mistake(file, text, error.span(), error.message()))
}

pub fn render<T: Serialize>(value: &T) -> Result<String> {
    toml::to_string(value).map_err(|error| failed!("error.internal", cause = error.to_string()))
}

/// `existing` changed to hold `value`, with its comments, order and unknown fields.
pub fn rewrite<T: Serialize + DeserializeOwned>(file: &str, existing: Option<&str>, value: &T) -> Result<String> {
    let wanted = render(value)?;
    let Some(existing) = existing else { return Ok(wanted) };
    let known = render(&parse::<T>(file, existing)?)?;
    if known == existing {
        return Ok(wanted);
    }
    let mut edited = document(file, existing)?;
    patch(edited.as_table_mut(), document(file, &known)?.as_table(), document(file, &wanted)?.as_table());
    Ok(edited.to_string())
}

fn patch(table: &mut dyn TableLike, known: &dyn TableLike, wanted: &dyn TableLike) {
    for (key, _) in known.iter().filter(|(key, _)| !wanted.contains_key(key)) {
        table.remove(key);
    }
    for (key, new) in wanted.iter() {
        match (table.get_mut(key), known.get(key), new) {
            (Some(Item::Table(inner)), Some(Item::Table(old)), Item::Table(new)) => patch(inner, old, new),
            (Some(Item::ArrayOfTables(list)), Some(Item::ArrayOfTables(old)), Item::ArrayOfTables(new))
                if new.len() >= old.len() =>
            {
                list.iter_mut().zip(old.iter().zip(new)).for_each(|(inner, (old, new))| patch(inner, old, new));
                list.extend(new.iter().skip(old.len()).cloned());
            }
            (Some(_), Some(Item::Value(old)), Item::Value(new)) if old.to_string() == new.to_string() => {}
            (Some(item), ..) => replace(item, new.clone()),
            (None, ..) => _ = table.insert(key, new.clone()),
        }
    }
}

pub(super) fn replace(item: &mut Item, mut new: Item) {
    if let (Some(old), Some(value)) = (item.as_value(), new.as_value_mut()) {
        *value.decor_mut() = old.decor().clone();
    }
    *item = new;
}

/// `text` with the value at `keys` set.
pub fn set(file: &str, text: &str, keys: &[&str], value: impl Into<toml_edit::Value>) -> Result<String> {
    let mut edited = document(file, text)?;
    let mut section = toml_edit::Table::new();
    section.set_implicit(true);
    let mut item = edited.as_item_mut();
    for key in keys {
        let table =
            item.as_table_like_mut().ok_or_else(|| failed!("error.not_a_table", path = file, key = keys.join(".")))?;
        if !table.contains_key(key) {
            table.insert(
                key,
                if Some(key) == keys.last() { toml_edit::value(false) } else { Item::Table(section.clone()) },
            );
        }
        item = &mut item[key];
    }
    replace(item, Item::Value(value.into()));
    Ok(edited.to_string())
}
