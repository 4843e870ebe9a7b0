//! What importing another program's book folder takes, whichever program it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::manuscript::Manuscript;
use super::{folder, source};
use crate::message::{AtPath, Result};
use crate::plan::keeping::words;
use crate::prose::TextHash;
use crate::story::{BookPath, Change, ChapterId, Folder, Profile, Revision, RevisionId, Source, Status, Work, record};
use crate::{failed, msg};

const KEPT: &str = "notes/imported";
const LARGEST_KEPT: u64 = 8 << 20;

pub(super) struct Foreign {
    root: PathBuf,
    /// Its files by their names, with `/` between the parts. Nothing else is ever read.
    pub names: Vec<String>,
    /// Those whose every word has a place in the book.
    placed: BTreeSet<String>,
    pub manuscript: Manuscript,
    pub files: BTreeMap<BookPath, String>,
    last_revision: Option<RevisionId>,
}

pub(super) fn number(value: &Value) -> Option<u32> {
    words(value).parse().ok().filter(|&number| number <= ChapterId::LARGEST_NUMBER)
}

impl Foreign {
    pub fn open(root: &Path) -> Result<Self> {
        let mut manuscript = Manuscript { title: folder::name_of(root)?, encoding: "UTF-8", ..Manuscript::default() };
        let names = folder::files(root, &mut manuscript.doubts)?
            .iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect();
        Ok(Self {
            root: root.to_owned(),
            names,
            placed: BTreeSet::new(),
            manuscript,
            files: BTreeMap::new(),
            last_revision: None,
        })
    }

    /// Empty if there is no such file.
    pub fn peek(&self, name: &str) -> Result<String> {
        if self.names.iter().any(|known| known == name) {
            source::text_of(&self.root.join(name))
        } else {
            Ok(String::new())
        }
    }

    /// A file that goes into the book whole.
    pub fn take(&mut self, name: &str) -> Result<String> {
        self.placed.insert(name.to_owned());
        self.peek(name)
    }

    /// The file is also kept as it is, for the keys that have no place.
    pub fn json(&self, name: &str) -> Result<Value> {
        let text = self.peek(name)?;
        let mistake =
            |cause: serde_json::Error| failed!("error.json", path = &self.root.join(name), cause = cause.to_string());
        if text.trim().is_empty() { Ok(Value::Null) } else { serde_json::from_str(&text).map_err(mistake) }
    }

    pub fn under(&self, folder: &str) -> Vec<String> {
        let is_in = |name: &&String| {
            name.strip_prefix(folder).is_some_and(|rest| !rest.starts_with('.') && !rest.contains('/'))
        };
        self.names.iter().filter(is_in).cloned().collect()
    }

    /// Adds to a document of the book, unless `text` is only a heading.
    pub fn document(&mut self, path: BookPath, text: &str) {
        if crate::prose::paragraphs(text).next().is_some() {
            let whole = self.files.entry(path).or_default();
            whole.extend([if whole.is_empty() { "" } else { "\n" }, text.trim(), "\n"]);
        }
    }

    pub fn entry(&mut self, folder: &str, name: &str, text: String) {
        let names = Profile::file_names(name).take(self.files.len() + 2);
        let mut paths = names.filter_map(|name| Profile::path_for(folder, &name).ok());
        if let Some(path) = paths.find(|path| !self.files.contains_key(path)) {
            self.files.insert(path, text);
        }
    }

    /// It stays the model's, so that repair can work on it.
    pub fn draft(&mut self, id: ChapterId, text: String) -> Result<()> {
        let work = Work { draft: Some(TextHash::of(&text)), ..Work::default() };
        self.files.extend([(Work::path(id), record::render(&work)?), (BookPath::numbered(Folder::Drafts, id), text)]);
        Ok(())
    }

    pub fn revision(&mut self, status: Status, note: String, id: ChapterId, base: &str, text: String) -> Result<()> {
        let origin = if status == Status::Open { Source::Proposed } else { Source::Imported };
        let change = Change { path: BookPath::numbered(Folder::Chapters, id), base: base.to_owned(), text };
        let filed = *self.last_revision.insert(RevisionId::after(self.last_revision));
        self.files
            .insert(filed.path(status), record::render(&Revision { note, ..Revision::new(origin, status, change) })?);
        Ok(())
    }

    /// Keeps under notes/ every file that has not been placed, and lists them.
    pub fn finish(mut self) -> Result<Manuscript> {
        let mut listing = String::new();
        for name in self.names.iter().filter(|name| !self.placed.contains(*name)) {
            let plain = |part: &str| {
                part.replace(|c: char| c.is_control() || c == '\\', "_").replacen(
                    '.',
                    if part.starts_with('.') { "_" } else { "." },
                    1,
                )
            };
            let (from, to) =
                (self.root.join(name), format!("{KEPT}/{}", name.split('/').map(plain).collect::<Vec<_>>().join("/")));
            if from.metadata().at(&from)?.len() > LARGEST_KEPT || name.ends_with("index.db") {
                self.manuscript.doubts.push(msg!("import.skipped", path = &from));
                continue;
            }
            listing += &format!("- {to}\n");
            self.manuscript.files.push((to.parse()?, std::fs::read(&from).at(&from)?));
        }
        let count = |folder: &str| self.files.keys().filter(|path| path.folder() == folder).count();
        let [drafts, cards, cast, world, ledgers, proposals, versions] =
            ["drafts", "cards", Profile::CAST, Profile::WORLD, BookPath::LEDGERS, RevisionId::OPEN, RevisionId::CLOSED]
                .map(count);
        self.manuscript.doubts.push(msg!(
            "import.brought",
            drafts = drafts,
            cards = cards,
            cast = cast,
            world = world,
            ledgers = ledgers,
            proposals = proposals,
            versions = versions
        ));
        self.manuscript.doubts.push(msg!("import.kept_files", count = self.manuscript.files.len()));
        self.files.insert(format!("{KEPT}.md").parse()?, listing);
        self.manuscript.files.extend(self.files.into_iter().map(|(path, text)| (path, text.into())));
        self.manuscript.chapters.sort_by_key(|unit| unit.id);
        Ok(self.manuscript)
    }
}
