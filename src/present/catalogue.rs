//! Screen text from `assets/locales`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::message::{Arg, Message};
use crate::prose::Language;

/// Where a next step will be taken, since one is typed and the other pressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entrance {
    CommandLine,
    Workstation,
}

type Entries = FxHashMap<String, Vec<String>>;

/// Each entry is a text, then optionally a next step, then optionally the workstation's own.
#[derive(Debug)]
pub struct Catalogue {
    pub language: Language,
    entries: LazyLock<Entries>,
}

impl Catalogue {
    pub fn of(language: Language) -> &'static Self {
        static ENGLISH: Catalogue = Catalogue {
            language: Language::English,
            entries: LazyLock::new(|| Catalogue::parse(include_str!("../../assets/locales/en.toml"))),
        };
        static CHINESE: Catalogue = Catalogue {
            language: Language::Chinese,
            entries: LazyLock::new(|| Catalogue::parse(include_str!("../../assets/locales/zh.toml"))),
        };
        match language {
            Language::English => &ENGLISH,
            Language::Chinese => &CHINESE,
        }
    }

    /// Reads it on another core while the book is opened.
    pub fn read_ahead(&'static self) {
        rayon::spawn(|| _ = LazyLock::force(&self.entries));
    }

    fn parse(source: &str) -> Entries {
        let mut entries = Entries::default();
        let mut waiting: Vec<(String, toml::Value)> =
            source.parse::<toml::Table>().expect("the bundled catalogues are valid").into_iter().collect();
        while let Some((key, value)) = waiting.pop() {
            let texts = match value {
                toml::Value::Table(table) => {
                    waiting.extend(table.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)));
                    continue;
                }
                toml::Value::Array(texts) => texts,
                text => vec![text],
            };
            entries.insert(key, texts.iter().filter_map(|text| text.as_str().map(str::to_owned)).collect());
        }
        entries
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.entries.iter().map(|(key, texts)| (key.as_str(), texts.as_slice()))
    }

    fn texts(&self, key: &str) -> &[String] {
        self.entries.get(key).map(Vec::as_slice).unwrap_or_default()
    }

    pub fn say(&self, message: &Message) -> String {
        self.texts(&message.key)
            .first()
            .map_or_else(|| message.key.to_string(), |template| self.fill(template, message))
    }

    /// What to do about a message, if its entry says.
    pub fn next_step(&self, message: &Message, entrance: Entrance) -> Option<String> {
        let texts = self.texts(&message.key);
        let own = texts.get(2).filter(|_| entrance == Entrance::Workstation);
        own.or(texts.get(1)).filter(|template| !template.is_empty()).map(|template| self.fill(template, message))
    }

    /// `{name}` is an argument, and `{name|one|many}` chooses by it. Arguments are never read as templates.
    fn fill(&self, template: &str, message: &Message) -> String {
        let mut filled = String::new();
        let mut rest = template;
        while let Some((before, (slot, after))) =
            rest.split_once('{').and_then(|(before, inside)| Some((before, inside.split_once('}')?)))
        {
            let mut parts = slot.split('|');
            let name = parts.next().unwrap_or_default();
            filled.push_str(before);
            match (message.args.iter().find(|(own, _)| own == name), parts.next().zip(parts.next())) {
                (Some((_, arg)), Some((one, many))) => filled.push_str(if *arg == Arg::Count(1) { one } else { many }),
                (Some((_, arg)), None) => filled.push_str(&self.word(arg)),
                (None, _) => {}
            }
            rest = after;
        }
        filled + rest
    }

    fn word(&self, arg: &Arg) -> String {
        match arg {
            Arg::Text(text) => text.clone(),
            Arg::Count(count @ ..10_000) => count.to_string(),
            Arg::Count(count) => super::grouped(*count),
            Arg::Time(at) => super::local_time(*at),
            Arg::Message(message) => self.say(message),
            Arg::List(items) => {
                let are_sentences =
                    items.iter().any(|item| matches!(item, Arg::Message(message) if !message.args.is_empty()));
                let separator =
                    if are_sentences { crate::msg!("between_sentences") } else { crate::msg!("between_items") };
                items.iter().map(|item| self.word(item)).collect::<Vec<_>>().join(&self.say(&separator))
            }
        }
    }
}
