//! The promises to the reader that code can check: lines of `premise.md` such as
//! "- A fight at sea: cannon, boarding (every 20 chapters)".

use rayon::prelude::*;

use crate::message::Result;
use crate::prose::{self, Phrases, narrow};
use crate::story::{Book, BookPath, ChapterId, Folder};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term {
    /// Within each run of this many chapters.
    Every(u32),
    By(u32),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Promise {
    pub name: String,
    pub keywords: Vec<String>,
    pub term: Term,
    pub line: u32,
}

fn parse(line: &str, number: u32) -> Option<Promise> {
    let line =
        line.trim().trim_start_matches(['-', '*', ' ']).trim_end_matches(['.', '。']).strip_suffix([')', '）'])?;
    let (promise, when) = line.rsplit_once(['(', '（'])?;
    let (name, keywords) = promise.split_once([':', '：'])?;
    let when: String = when.chars().map(narrow).collect::<String>().trim().to_lowercase();
    let count = when.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
    let term = match count {
        _ if when.starts_with("every") || when.starts_with('每') => Term::Every(count.unwrap_or(1).max(1)),
        Some(chapter) if when.starts_with("by") || when.ends_with(['前', '内']) => Term::By(chapter),
        _ => return None,
    };
    let keywords = keywords
        .split([',', '，', '、'])
        .map(|keyword| keyword.trim_matches([' ', '*']).to_owned())
        .filter(|keyword| !keyword.is_empty());
    Some(Promise { name: name.trim_matches(['*', ' ']).to_owned(), keywords: keywords.collect(), term, line: number })
}

pub fn promises(book: &dyn Book) -> Result<Vec<Promise>> {
    let text = book.read(&BookPath::premise())?.unwrap_or_default();
    let spoken = crate::story::without_comments(&text);
    let lines = prose::lines(&text).filter(|line| spoken.contains(line.span.of(&text)));
    Ok(lines.filter_map(|line| parse(line.span.of(&text), line.number)).collect())
}

impl Promise {
    /// Whether its time has come, and no keyword is in the text, summaries or tags of its chapters.
    pub fn is_unmet(&self, book: &dyn Book) -> bool {
        let (chapters, memory) = (book.listing(Folder::Chapters), book.memory());
        let due = match self.term {
            Term::Every(count) => chapters.len().checked_sub(count as usize).map(|start| &chapters[start..]),
            Term::By(last) => chapters
                .last()
                .filter(|(id, _)| *id >= ChapterId::numbered(last))
                .map(|_| &chapters[..chapters.partition_point(|(id, _)| id.number() <= last)]),
        };
        let mut keywords = Phrases::<()>::default();
        self.keywords
            .iter()
            .flat_map(|keyword| [keyword.clone(), format!("{keyword}s")])
            .for_each(|keyword| keywords.update(&keyword, |()| {}));
        let keeps = |(id, path): &(ChapterId, BookPath)| {
            let notes = memory
                .page(*id)
                .into_iter()
                .flat_map(|page| page.tags().iter().map(String::as_str).chain(page.summary()));
            let text = book.read(path).ok().flatten().unwrap_or_default();
            notes.chain([text.as_str()]).any(|text| !keywords.locate(text).is_empty())
        };
        due.is_some_and(|chapters| !chapters.par_iter().any(keeps))
    }
}
