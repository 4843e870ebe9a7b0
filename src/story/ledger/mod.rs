//! What one chapter establishes, and the file that says so.

mod claim;
mod edit;
mod kind;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use claim::{Claim, Gist, Hand, Slot};
pub use edit::LedgerFile;
pub use kind::{Kind, Part, State};

use super::{BookPath, record};
use crate::message::{Message, Result};
use crate::prose::{Mark, TextHash};
use crate::{failed, msg};

/// What the keeper read, and what it made of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stamp {
    /// The text that the ledger is right for.
    pub text: TextHash,
    /// The text that a model last read. Only small edits lie between the two.
    pub read: TextHash,
    /// That text's object in git, so that an edit can be measured.
    pub blob: String,
    /// The keeper's summary and tags. Any others are the author's.
    pub summary: Mark,
    pub tags: Mark,
    /// What the keeper has entered. One that is gone was struck by the author, and stays out.
    pub claims: String,
}

impl Stamp {
    pub fn has_entered(&self, claim: &Claim) -> bool {
        self.claims.contains(&claim.mark().to_string())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub summary: String,
    pub tags: Vec<String>,
    /// Absent until the keeper has read the chapter.
    pub stamp: Option<Stamp>,
    /// With the line of each, in the file's order.
    pub claims: Vec<(u32, Arc<Claim>)>,
}

fn text_of<'a>(value: &'a DeValue<'_>) -> Option<Cow<'a, str>> {
    match value {
        DeValue::String(text) => Some(text.as_ref().into()),
        DeValue::Integer(number) => Some(number.as_str().into()),
        DeValue::Float(number) => Some(number.as_str().into()),
        DeValue::Boolean(yes) => Some(yes.to_string().into()),
        DeValue::Datetime(date) => Some(date.to_string().into()),
        DeValue::Array(items) => {
            let items: Option<Vec<_>> = items.iter().map(|item| text_of(item.get_ref())).collect();
            Some(items?.join(", ").into())
        }
        DeValue::Table(_) => None,
    }
}

impl Ledger {
    pub fn parse(path: &BookPath, text: &str) -> Result<Self> {
        let table = DeTable::parse(text)
            .map_err(|error| record::mistake(path.as_str(), text, error.span(), error.message()))?;
        let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line = |value: &Spanned<DeValue<'_>>| breaks.partition_point(|&at| at < value.span().start) as u32 + 1;
        let wrong = |value, what: Message| failed!("error.ledger_line", path = path, line = line(value), what = what);
        let mut ledger = Self::default();
        for (name, value) in table.get_ref() {
            let (name, words) = (name.get_ref().to_lowercase(), || text_of(value.get_ref()));
            let tables = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
            match (name.as_str(), Kind::read(&name)) {
                ("summary" | "摘要", _) => {
                    ledger.summary =
                        words().ok_or_else(|| wrong(value, msg!("claim.not_text", field = &name)))?.trim().to_owned();
                }
                ("tags" | "标签", _) => {
                    let list = words().ok_or_else(|| wrong(value, msg!("claim.not_text", field = &name)))?;
                    ledger.tags = list
                        .split([',', '，', '、'])
                        .map(|tag| tag.trim().to_owned())
                        .filter(|tag| !tag.is_empty())
                        .collect();
                }
                ("stamp", _) => {
                    let stamp = Stamp::deserialize(serde::de::IntoDeserializer::into_deserializer(value.clone()));
                    // A damaged stamp names no text, so the ledger shows as stale.
                    ledger.stamp = Some(stamp.unwrap_or_default());
                }
                (_, Some(kind)) => {
                    for entry in tables {
                        let claim = claim_in(kind, entry.get_ref()).map_err(|what| wrong(entry, what))?;
                        ledger.claims.push((line(entry), Arc::new(claim)));
                    }
                }
                _ if tables.iter().any(|item| item.get_ref().is_table()) => {
                    let kinds: Vec<_> = Kind::ALL.iter().map(|kind| kind.id()).collect();
                    return Err(wrong(value, msg!("claim.bad_value", value = name, allowed = kinds)));
                }
                _ => {}
            }
        }
        ledger.claims.sort_by_key(|(line, _)| *line);
        Ok(ledger)
    }

    pub fn claims(&self) -> impl Iterator<Item = &Arc<Claim>> {
        self.claims.iter().map(|(_, claim)| claim)
    }

    pub fn summary_is_authors(&self) -> bool {
        !self.summary.is_empty()
            && self.stamp.as_ref().is_none_or(|stamp| stamp.summary != Mark::of([self.summary.as_str()]))
    }

    pub fn tags_are_authors(&self) -> bool {
        !self.tags.is_empty()
            && self.stamp.as_ref().is_none_or(|stamp| stamp.tags != Mark::of(self.tags.iter().map(String::as_str)))
    }
}

fn claim_in(kind: Kind, entry: &DeValue<'_>) -> Result<Claim, Message> {
    let table = entry.as_table().ok_or_else(|| msg!("claim.not_an_entry", kind = kind.id()))?;
    let fields = table.iter().map(|(name, value)| {
        let name: &str = name.get_ref();
        Ok((name, text_of(value.get_ref()).ok_or_else(|| msg!("claim.not_text", field = name))?))
    });
    let fields = fields.collect::<Result<Vec<_>, Message>>()?;
    Claim::read(kind, fields.iter().map(|(name, value)| (*name, value.as_ref())))
}
