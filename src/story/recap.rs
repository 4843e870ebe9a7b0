//! A summary of many chapters, in `recaps/0001-0025.md`.

use super::{Book, BookPath, ChapterId, Freshness, without_comments};
use crate::message::Result;
use crate::prose::{self, Language, Mark, TextHash};

const STAMP: &str = "<!-- stamp ";

/// Chapter numbers, bounds included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stretch {
    pub first: u32,
    pub last: u32,
}

impl Stretch {
    pub fn holds(self, id: ChapterId) -> bool {
        (self.first..=self.last).contains(&id.number())
    }

    /// Whether `other` is a part of it, and not the whole.
    pub fn contains(self, other: Self) -> bool {
        self != other && self.first <= other.first && other.last <= self.last
    }

    pub fn path(self) -> Result<BookPath> {
        format!("{}/{:04}-{:04}.md", Recap::FOLDER, self.first, self.last).parse()
    }

    pub fn of_path(path: &BookPath) -> Option<Self> {
        let stem: String = path.stem().chars().map(prose::narrow).collect();
        let (first, last) = stem.split(' ').next()?.split_once(['-', '–', '_', '~'])?;
        let stretch = Self { first: first.parse().ok()?, last: last.parse().ok()? };
        (path.folder() == Recap::FOLDER && path.is_text() && stretch.first <= stretch.last).then_some(stretch)
    }

    /// Names what its chapters say. An edit that left a ledger standing does not change it.
    pub fn source(self, book: &dyn Book) -> Mark {
        let (written, memory) = (book.written(), book.memory());
        let start = written.partition_point(|one| one.id.number() < self.first);
        let hash = |one: &super::Written| {
            let current = memory.page(one.id).filter(|page| page.freshness == Freshness::Current);
            let read = current.and_then(|page| Some(page.ledger.stamp.as_ref()?.read));
            read.or_else(|| Some(one.features.as_ref().ok()?.hash)).unwrap_or_default().to_string()
        };
        let hashes: Vec<String> = written[start..].iter().take_while(|one| self.holds(one.id)).map(hash).collect();
        Mark::of(hashes.iter().map(String::as_str))
    }
}

#[derive(Debug, Clone)]
pub struct Recap {
    pub path: BookPath,
    pub stretch: Stretch,
    /// With its heading.
    pub text: String,
    /// False once the author has written or edited it.
    pub is_keepers: bool,
    source: Option<Mark>,
}

fn own_mark(text: &str) -> Mark {
    Mark::of([TextHash::of(text).to_string().as_str()])
}

impl Recap {
    pub const FOLDER: &str = "recaps";

    pub fn parse(path: BookPath, file: &str) -> Option<Self> {
        let text = without_comments(file).trim().to_owned();
        let mut marks = file.split_once(STAMP).map_or("", |(_, rest)| rest).split(' ').map(|mark| mark.parse().ok());
        let (source, own) = (marks.next().flatten(), marks.next().flatten());
        Some(Self { stretch: Stretch::of_path(&path)?, is_keepers: own == Some(own_mark(&text)), path, text, source })
    }

    pub fn render(stretch: Stretch, summary: &str, source: Mark, language: Language) -> String {
        let Stretch { first, last } = stretch;
        let heading = language.pick(format!("Chapters {first}–{last}"), format!("第{first}–{last}章"));
        let text = format!("# {heading}\n\n{}", without_comments(summary).replace("<!--", "").trim());
        format!("{text}\n\n{STAMP}{source} {} -->\n", own_mark(&text))
    }

    /// One that the author wrote names no source, and so is never stale.
    pub fn is_stale(&self, book: &dyn Book) -> bool {
        self.source.is_some_and(|source| source != self.stretch.source(book))
    }
}
