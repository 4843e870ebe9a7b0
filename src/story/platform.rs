//! What a publishing platform's readers are said to expect, as data.

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::{Book, BookPath, ChapterId, record};
use crate::failed;
use crate::message::Result;
use crate::prose::Sign;

static BUNDLED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/platforms");

crate::named_enum! {
    pub enum Measure {
        Length = "length",
        /// The percentage of the text that is in paragraphs with speech.
        Dialogue = "dialogue",
        Paragraph = "paragraph",
        /// The spread of sentence lengths, as a percentage of their mean.
        Variation = "variation",
        Action = "action",
        /// 1 if the chapter ends on one.
        Hook = "hook",
        /// How many paragraphs have one of `cues`.
        Cues = "cues",
        /// The longest stretch of such paragraphs.
        Run = "run",
    }
}

crate::named_enum! {
    pub enum Level {
        Error = "error",
        Warning = "warning",
        Note = "note",
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    pub measure: Measure,
    pub level: Level,
    pub min: Option<f64>,
    pub max: Option<f64>,
    #[serde(default)]
    pub cues: Vec<Sign>,
    /// Only the chapter's first so many characters count.
    pub within: Option<u32>,
    /// The first and the last that it applies to.
    chapters: Option<(u32, u32)>,
    every: Option<std::num::NonZeroU32>,
}

impl Expectation {
    pub fn applies_to(&self, id: ChapterId) -> bool {
        self.chapters.is_none_or(|(first, last)| (first..=last).contains(&id.number()))
            && self.every.is_none_or(|every| id.number() % every == 0)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platform {
    pub name: String,
    #[serde(rename = "check")]
    pub expectations: Vec<Expectation>,
}

impl Platform {
    const FOLDER: &str = "platforms";

    /// The book's own, and then those that come with the program.
    pub fn ids(book: &dyn Book) -> Result<Vec<String>> {
        let own = book.files(Self::FOLDER)?.into_iter().filter(BookPath::is_toml).map(|path| path.stem().to_owned());
        let bundled = BUNDLED.files().filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
        let mut ids: Vec<String> = own.collect();
        ids.extend(bundled.filter(|id| !ids.contains(id)).collect::<Vec<_>>());
        Ok(ids)
    }

    /// Where the book's copy is or would go, and its text or else the program's. Any of its names will do.
    pub fn source(book: &dyn Book, name: &str) -> Result<(BookPath, String)> {
        let ids = Self::ids(book)?;
        let read = |id: &str| -> Result<(BookPath, String)> {
            let path: BookPath = format!("{}/{id}.toml", Self::FOLDER).parse()?;
            let bundled = || BUNDLED.get_file(path.name()).and_then(|file| file.contents_utf8()).map(str::to_owned);
            Ok((path.clone(), book.read(&path)?.or_else(bundled).unwrap_or_default()))
        };
        let is_titled = |id: &&String| {
            let platform = read(id).and_then(|(path, text)| record::parse::<Self>(path.as_str(), &text));
            platform.is_ok_and(|platform| platform.name.split(' ').any(|word| word == name))
        };
        let found = ids.iter().find(|id| id.eq_ignore_ascii_case(name)).or_else(|| ids.iter().find(is_titled));
        read(found.ok_or_else(|| failed!("error.no_platform", name = name, known = ids.clone()))?)
    }

    pub fn load(book: &dyn Book, name: &str) -> Result<Self> {
        Self::source(book, name).and_then(|(path, text)| record::parse(path.as_str(), &text))
    }
}
