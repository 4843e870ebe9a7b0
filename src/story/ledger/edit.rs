//! Changing a ledger's file, and keeping its comments, order and unknown fields.

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use super::{Claim, Kind, Ledger, Part, Stamp};
use crate::message::Result;
use crate::story::{BookPath, record};

pub struct LedgerFile {
    /// As it was before any change.
    pub ledger: Ledger,
    document: DocumentMut,
}

impl LedgerFile {
    /// A malformed file does not open, so it is never overwritten.
    pub fn open(path: &BookPath, text: &str) -> Result<Self> {
        Ok(Self { ledger: Ledger::parse(path, text)?, document: record::document(path.as_str(), text)? })
    }

    /// The key that the file already has for something, however it is spelled.
    fn key(&self, is_it: impl Fn(&str) -> bool, usual: &str) -> String {
        self.document.iter().map(|(key, _)| key).find(|key| is_it(&key.to_lowercase())).unwrap_or(usual).to_owned()
    }

    fn list(&mut self, key: &str) -> Option<&mut ArrayOfTables> {
        let item = self.document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
        if !item.is_array_of_tables() {
            let one = |item: Item| item.into_table().into_iter().collect();
            *item = Item::ArrayOfTables(std::mem::take(item).into_array_of_tables().unwrap_or_else(one));
            self.document.key_mut(key)?.fmt();
        }
        self.document[key].as_array_of_tables_mut()
    }

    /// Call it once, and before adding anything.
    pub fn remove(&mut self, doomed: impl Fn(usize, &Claim) -> bool) {
        let claims = self.ledger.claims.clone();
        let mut comments = String::new();
        for &kind in Kind::ALL {
            let keys = self.document.iter().map(|(key, _)| key.to_owned());
            let keys: Vec<String> = keys.filter(|key| Kind::read(&key.to_lowercase()) == Some(kind)).collect();
            let mut fates = claims.iter().enumerate().filter(|(_, (_, claim))| claim.kind() == kind);
            for key in keys {
                let Some(list) = self.list(&key) else { continue };
                list.retain(|table| {
                    let goes = fates.next().is_some_and(|(index, (_, claim))| doomed(index, claim));
                    comments.extend(comments_in(table).filter(|_| goes));
                    !goes
                });
            }
        }
        let trailing = format!("{}{comments}", self.document.trailing().as_str().unwrap_or_default());
        self.document.set_trailing(trailing);
    }

    pub fn add(&mut self, claim: &Claim) {
        let mut table = Table::new();
        for (part, name, text) in claim.fields() {
            table[name] = match (part, claim.due) {
                (Part::Due, Some(due)) => value(i64::from(due)),
                (Part::Value, _) if claim.kind() == Kind::Knowledge => value(text == "true"),
                _ => value(text),
            };
        }
        let key = self.key(|key| Kind::read(key) == Some(claim.kind()), claim.kind().id());
        if let Some(list) = self.list(&key) {
            list.push(table);
        }
    }

    pub fn set_summary(&mut self, summary: &str) {
        self.set(&["summary", "摘要"], value(summary));
    }

    pub fn set_tags(&mut self, tags: &[String]) {
        self.set(&["tags", "标签"], value(tags.iter().collect::<Array>()));
    }

    fn set(&mut self, names: &[&str], item: Item) {
        let key = self.key(|key| names.contains(&key), names[0]);
        record::replace(&mut self.document[&key], item);
    }

    pub fn set_stamp(&mut self, stamp: &Stamp) -> Result<()> {
        let table = record::document("", &record::render(stamp)?)?.as_table().clone();
        let key = self.key(|key| key == "stamp", "stamp");
        match self.document.get_mut(&key).and_then(Item::as_table_mut) {
            Some(own) => own.extend(table),
            None => {
                let mut own: Table = table.into_iter().collect();
                own.decor_mut()
                    .set_prefix("\n# What the keeper read. An entry with no stamp, or edited since, is yours.\n");
                self.document[&key] = Item::Table(own);
            }
        }
        Ok(())
    }

    /// With the summary and the tags, if they are to go too.
    pub fn remove_stamp(&mut self, summary: bool, tags: bool) {
        self.document.retain(|key, _| !(key == "stamp" || (summary && key == "summary") || (tags && key == "tags")));
    }

    pub fn text(&self) -> String {
        self.document.to_string().trim_start().to_owned()
    }
}

/// What the author wrote in and above an entry outlives it.
fn comments_in(table: &Table) -> impl Iterator<Item = String> {
    let inside = table.iter().flat_map(|(key, item)| {
        [
            table.key(key).and_then(|key| key.leaf_decor().prefix()),
            item.as_value().and_then(|value| value.decor().suffix()),
        ]
    });
    let decor = [table.decor().prefix(), table.decor().suffix()].into_iter().chain(inside).flatten();
    decor.filter_map(|raw| raw.as_str()).filter(|text| text.contains('#')).map(|text| format!("{}\n", text.trim()))
}
