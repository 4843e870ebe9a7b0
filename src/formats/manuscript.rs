//! A novel in any form, split into a book's parts with nothing dropped.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use regex::Regex;

use super::archive::Archive;
use super::heading::{self, Heading};
use super::rich::{Block, Document};
use super::unwrap::{self, Wrap};
use super::{asides, docx, epub, export, folder, novel_agent, novel_forge, sequence, source};
use crate::message::{AtPath, Message, Result};
use crate::prose::{self, Language};
use crate::story::{BookPath, ChapterId, Window};
use crate::{failed, msg};

/// In bytes. Front matter longer than this, and than a tenth of the book, may hold chapters.
const LONG_FRONT: usize = 8000;

#[derive(Debug, Clone)]
pub struct Unit {
    pub id: ChapterId,
    /// Of its heading in the source's text, from 1. Nothing where the source is many files.
    pub line: Option<usize>,
    /// A heading line and then paragraphs.
    pub text: String,
    /// The author's note and any site's text.
    pub asides: String,
}

impl Unit {
    pub(super) fn new(id: ChapterId, line: Option<usize>, title: &str, body: String) -> Self {
        let (body, asides) = asides::split(title, body);
        Self { id, line, text: format!("# {title}\n\n{body}"), asides }
    }
}

/// The author's word on how a source is to be read.
#[derive(Debug, Clone, Default)]
pub struct Corrections {
    pub encoding: Option<String>,
    /// The lines that match are the headings, and no others.
    pub pattern: Option<Regex>,
    /// Lines, from 1, that do head a chapter and that don't.
    pub split_at: BTreeSet<usize>,
    pub join_at: BTreeSet<usize>,
}

impl Corrections {
    pub fn pattern(typed: &str) -> Result<Regex> {
        Regex::new(typed).map_err(|cause| {
            failed!("error.heading_pattern", cause = cause.to_string().lines().last().unwrap_or_default())
        })
    }

    fn moves_headings(&self) -> bool {
        self.pattern.is_some() || !self.split_at.is_empty() || !self.join_at.is_empty()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Manuscript {
    pub title: String,
    pub language: Language,
    pub encoding: &'static str,
    pub front: String,
    pub chapters: Vec<Unit>,
    /// A licence, footnotes or anything else that stood after the novel or beside it.
    pub back: String,
    /// What else another program's book brings, and the lengths that it set.
    pub files: Vec<(BookPath, Vec<u8>)>,
    pub window: Option<Window>,
    /// What the author should look at.
    pub doubts: Vec<Message>,
}

/// A text's lines, each with what it would mean as a heading.
pub(super) struct Page<'a> {
    pub lines: Vec<&'a str>,
    pub headings: Vec<Option<Heading>>,
    wrap: Option<Wrap>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
        let wrap = Wrap::detect(&lines);
        // In wrapped text a sentence can break just before "Chapter 3".
        let read = |(index, line): (usize, &&str)| {
            heading::read(line)
                .filter(|_| index == 0 || !wrap.is_some_and(|wrap| wrap.breaks_sentence(lines[index - 1])))
        };
        Self { headings: lines.par_iter().enumerate().map(read).collect(), lines, wrap }
    }

    pub fn prose(&self, from: usize, to: usize) -> String {
        unwrap::paragraphs(&self.lines[from..to], &self.headings[from..to], self.wrap)
    }
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn text_of(blocks: &[Block]) -> String {
    let line = |Block { level, text }: &Block| {
        level.map_or_else(|| format!("{text}\n"), |level| format!("{} {text}\n", "#".repeat(level)))
    };
    blocks.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The document in a DOCX or an EPUB, whatever it is called. Nothing for any other file.
pub(super) fn unpacked(path: &Path) -> Result<Option<Document>> {
    let mut start = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(4).read_to_end(&mut start)).at(path)?;
    let is_named = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("docx") || ending.eq_ignore_ascii_case("epub"));
    if start != b"PK\x03\x04" && !is_named {
        return Ok(None);
    }
    let mut archive = Archive::open(path)?;
    match (archive.has(docx::BODY), archive.has(epub::CONTAINER)) {
        (true, _) => docx::read(&mut archive).map(Some),
        (_, true) => epub::read(&mut archive).map(Some),
        _ => Err(failed!("error.other_archive", path = path)),
    }
}

impl Manuscript {
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        Self::corrected(path, &Corrections { encoding: encoding.map(str::to_owned), ..Corrections::default() })
    }

    pub fn corrected(path: &Path, corrections: &Corrections) -> Result<Self> {
        let is_book = path.is_dir() && (novel_forge::is_at(path) || novel_agent::is_at(path));
        let mut manuscript = match path.is_dir() {
            true if corrections.moves_headings() => return Err(failed!("error.folder_corrections", path = path)),
            true if novel_forge::is_at(path) => novel_forge::read(path)?,
            true if is_book => novel_agent::read(path)?,
            true => folder::read(path, corrections.encoding.as_deref())?,
            false => Self::of_file(path, corrections)?,
        };
        let is_heading = |line: &usize| manuscript.chapters.iter().any(|unit| unit.line == Some(*line));
        if let Some(&line) = corrections.split_at.difference(&corrections.join_at).find(|line| !is_heading(line)) {
            return Err(failed!("error.no_heading_line", line = line));
        }
        manuscript.language = match manuscript.chapters.get(manuscript.chapters.len() / 2) {
            Some(middle) => Language::of(&middle.text),
            None if is_book => Language::Chinese,
            None => return Err(failed!("error.empty_source", path = path)),
        };
        let set_aside = manuscript.chapters.iter().filter(|unit| !unit.asides.is_empty()).count();
        manuscript.doubts.extend((set_aside > 0).then(|| msg!("import.asides", count = set_aside)));
        Ok(manuscript)
    }

    fn of_file(path: &Path, corrections: &Corrections) -> Result<Self> {
        let (document, decoded) = match unpacked(path)? {
            Some(document) => (document, None),
            None => {
                let decoded = source::read(path, corrections.encoding.as_deref())?;
                match export::read_back(&decoded.text) {
                    Some(document) => (document, Some(decoded)),
                    None => {
                        let mut manuscript = Self::of_text(&stem(path), &decoded.text, corrections);
                        manuscript.doubts.splice(..0, decoded.doubt);
                        return Ok(Self { encoding: decoded.encoding, ..manuscript });
                    }
                }
            }
        };
        let guessed = Self::of_text(&stem(path), &text_of(&document.blocks), corrections);
        let mut manuscript =
            if document.is_ours && !corrections.moves_headings() { guessed.exactly(&document.blocks) } else { guessed };
        manuscript.back += &text_of(&document.back);
        manuscript.doubts.extend((document.pictures > 0).then(|| msg!("import.pictures", count = document.pictures)));
        let encoding = decoded.map_or("UTF-8", |decoded| decoded.encoding);
        Ok(Self { title: document.title.unwrap_or(manuscript.title), encoding, ..manuscript })
    }

    /// With a chapter at each first-level heading. They keep their numbers if the guess agrees.
    fn exactly(self, blocks: &[Block]) -> Self {
        let starts: Vec<usize> = (0..blocks.len()).filter(|&at| blocks[at].level == Some(1)).collect();
        let agrees = self.chapters.iter().map(|unit| unit.line).eq(starts.iter().map(|at| Some(2 * at + 1)));
        let counted = sequence::counted(starts.iter().map(|&at| heading::read(&blocks[at].text)), 1);
        let unit = |(index, &at): (usize, &usize)| {
            let body = text_of(&blocks[at + 1..starts.get(index + 1).map_or(blocks.len(), |&next| next)]);
            Unit::new(
                if agrees { self.chapters[index].id } else { counted[index] },
                Some(2 * at + 1),
                &blocks[at].text,
                body,
            )
        };
        let front = text_of(&blocks[..starts.first().map_or(blocks.len(), |&first| first)]);
        Self { chapters: starts.iter().enumerate().map(unit).collect(), front, title: self.title, ..Self::default() }
    }

    pub(super) fn of_text(name: &str, text: &str, corrections: &Corrections) -> Self {
        let page = Page::new(text);
        let is_end = |line: &&str| {
            ["End of the Project Gutenberg", "End of Project Gutenberg", "*** END OF TH", "***END OF TH"]
                .iter()
                .any(|mark| line.starts_with(mark))
        };
        let end = page.lines.iter().position(is_end).unwrap_or(page.lines.len());
        let mut split = sequence::split(&page.lines[..end], &page.headings[..end]);
        if corrections.moves_headings() {
            let is_heading = |&line: &usize| {
                let found = match &corrections.pattern {
                    Some(pattern) => pattern.is_match(page.lines[line]),
                    None => split.starts.binary_search_by_key(&line, |start| start.0).is_ok(),
                };
                let is_chosen =
                    (found || corrections.split_at.contains(&(line + 1))) && !corrections.join_at.contains(&(line + 1));
                is_chosen && !page.lines[line].trim().is_empty()
            };
            let lines: Vec<usize> = (0..end).filter(is_heading).collect();
            let first = split
                .starts
                .first()
                .filter(|start| Some(&start.0) == lines.first())
                .map_or(1, |start| start.1.number().max(1));
            let ids = sequence::counted(lines.iter().map(|&line| page.headings[line]), first);
            split = sequence::Split { starts: lines.into_iter().zip(ids).collect(), doubts: Vec::new() };
        }
        let back = page.prose(end, page.lines.len());
        let mut manuscript = Self { title: name.to_owned(), back, doubts: split.doubts, ..Self::default() };
        if let Some(&(first, _)) = split.starts.first() {
            let chapter = |(index, &(line, id)): (usize, &(usize, ChapterId))| {
                let body = page.prose(line + 1, split.starts.get(index + 1).map_or(end, |next| next.0));
                Unit::new(id, Some(line + 1), heading::words(page.lines[line]), body)
            };
            manuscript.chapters = split.starts.par_iter().enumerate().map(chapter).collect();
            manuscript.front = page.prose(0, first);
            if manuscript.front.len() > LONG_FRONT.max(text.len() / 10) {
                manuscript.doubts.insert(0, msg!("import.long_front", line = first + 1));
            }
            manuscript.title = title_in(&page.lines[..first]).unwrap_or(manuscript.title);
        } else if page.lines[..end].iter().any(|line| !line.is_empty()) {
            manuscript.chapters.push(Unit::new(ChapterId::FIRST, None, name, page.prose(0, end)));
            manuscript.doubts.push(msg!("import.no_headings"));
        }
        manuscript
    }
}

fn title_in(front: &[&str]) -> Option<String> {
    let lines = || front.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    let labelled = lines()
        .take(40)
        .find_map(|line| ["Title:", "书名：", "書名："].iter().find_map(|label| line.strip_prefix(label)));
    let first = lines()
        .next()
        .and_then(|line| line.strip_prefix("# ").or_else(|| Some(line.strip_prefix('《')?.split_once('》')?.0)));
    labelled.or(first).map(|title| prose::excerpt(title, 80)).filter(|title| !title.is_empty())
}
