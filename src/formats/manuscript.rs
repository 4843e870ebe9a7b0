//! A plain-text novel, or a folder of chapter files, split into a book's parts with nothing dropped.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::heading::{self, Heading};
use super::unwrap::{self, Wrap};
use super::{numerals, sequence, source};
use crate::message::{AtPath, Message, Result};
use crate::prose::{self, Language};
use crate::story::ChapterId;
use crate::{failed, msg};

/// In bytes. Front matter longer than this, and than a tenth of the book, may hold chapters.
const LONG_FRONT: usize = 8000;

#[derive(Debug, Clone)]
pub struct Unit {
    pub id: ChapterId,
    /// A heading line and then paragraphs.
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Manuscript {
    pub title: String,
    pub language: Language,
    pub encoding: &'static str,
    pub front: String,
    pub chapters: Vec<Unit>,
    /// A distributor's licence after the end of the novel.
    pub back: String,
    /// What the author should look at.
    pub doubts: Vec<Message>,
}

/// A text's lines, each with what it would mean as a heading.
struct Page<'a> {
    lines: Vec<&'a str>,
    headings: Vec<Option<Heading>>,
    wrap: Option<Wrap>,
}

impl<'a> Page<'a> {
    fn new(text: &'a str) -> Self {
        let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
        let wrap = Wrap::detect(&lines);
        // In wrapped text a sentence can break just before "Chapter 3".
        let read = |(index, line): (usize, &&str)| {
            heading::read(line)
                .filter(|_| index == 0 || !wrap.is_some_and(|wrap| wrap.breaks_sentence(lines[index - 1])))
        };
        Self { headings: lines.par_iter().enumerate().map(read).collect(), lines, wrap }
    }

    fn prose(&self, from: usize, to: usize) -> String {
        unwrap::paragraphs(&self.lines[from..to], &self.headings[from..to], self.wrap)
    }
}

fn unit(id: ChapterId, heading: &str, body: &str) -> Unit {
    Unit { id, text: format!("# {}\n\n{body}", heading::words(heading)) }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Manuscript {
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let mut manuscript =
            if path.is_dir() { Self::of_folder(path, encoding) } else { Self::of_file(path, encoding) }?;
        let middle = manuscript
            .chapters
            .get(manuscript.chapters.len() / 2)
            .ok_or_else(|| failed!("error.empty_source", path = path))?;
        manuscript.language = Language::of(&middle.text);
        Ok(manuscript)
    }

    fn named(title: String, encoding: &'static str) -> Self {
        Self {
            title,
            encoding,
            language: Language::English,
            front: String::new(),
            chapters: Vec::new(),
            back: String::new(),
            doubts: Vec::new(),
        }
    }

    fn of_file(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let decoded = source::read(path, encoding)?;
        let page = Page::new(&decoded.text);
        let is_end = |line: &&str| {
            ["End of the Project Gutenberg", "End of Project Gutenberg", "*** END OF TH", "***END OF TH"]
                .iter()
                .any(|mark| line.starts_with(mark))
        };
        let end = page.lines.iter().position(is_end).unwrap_or(page.lines.len());
        let split = sequence::split(&page.lines[..end], &page.headings[..end]);
        let mut manuscript = Self::named(stem(path), decoded.encoding);
        manuscript.back = page.prose(end, page.lines.len());
        manuscript.doubts = decoded.doubt.into_iter().chain(split.doubts).collect();
        if let Some(&(first, _)) = split.starts.first() {
            let chapter = |(index, &(line, id)): (usize, &(usize, ChapterId))| {
                unit(
                    id,
                    page.lines[line],
                    &page.prose(line + 1, split.starts.get(index + 1).map_or(end, |next| next.0)),
                )
            };
            manuscript.chapters = split.starts.par_iter().enumerate().map(chapter).collect();
            manuscript.front = page.prose(0, first);
            if manuscript.front.len() > LONG_FRONT.max(decoded.text.len() / 10) {
                manuscript.doubts.push(msg!("import.long_front", line = first + 1));
            }
            manuscript.title = title_in(&page.lines[..first]).unwrap_or(manuscript.title);
        } else if page.lines[..end].iter().any(|line| !line.is_empty()) {
            manuscript.chapters.push(unit(ChapterId::FIRST, &manuscript.title, &page.prose(0, end)));
            manuscript.doubts.push(msg!("import.no_headings"));
        }
        Ok(manuscript)
    }

    /// One chapter a file, in the order of the numbers in their names.
    fn of_folder(folder: &Path, encoding: Option<&str>) -> Result<Self> {
        let mut manuscript = Self::named(
            folder.canonicalize().at(folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            "UTF-8",
        );
        let mut files: Vec<(Option<u32>, PathBuf)> = Vec::new();
        let mut size = 0;
        for entry in std::fs::read_dir(folder).at(folder)? {
            let path = entry.at(folder)?.path();
            let name = stem(&path);
            let is_text = path.file_name().is_some_and(|name| crate::story::is_text_file(&name.to_string_lossy()));
            match path.symlink_metadata().at(&path)? {
                _ if name.starts_with('.') => {}
                metadata if metadata.is_file() && is_text => {
                    size += metadata.len();
                    let number = |(at, c): (usize, char)| {
                        numerals::leading(&name[at..]).filter(|_| c.is_ascii_digit() || name[..at].ends_with('第'))
                    };
                    files.push((name.char_indices().find_map(number).map(|(number, ..)| number), path));
                }
                _ => manuscript.doubts.push(msg!("import.skipped", path = &path)),
            }
        }
        if size > source::LARGEST {
            return Err(failed!("error.too_large", path = folder, limit = source::LARGEST >> 20));
        }
        files.sort();
        let numbered = files.first().is_some_and(|(first, _)| *first > Some(0))
            && files.windows(2).all(|pair| pair[0].0 < pair[1].0);
        for ((number, path), position) in files.iter().zip(1..) {
            let decoded = source::read(path, encoding)?;
            let page = Page::new(&decoded.text);
            let first = page.lines.iter().position(|line| !line.is_empty());
            let headed = first.filter(|&line| {
                page.lines[line].starts_with('#') || (page.headings[line].is_some() && line + 1 < page.lines.len())
            });
            let id = ChapterId::numbered(number.filter(|_| numbered).unwrap_or(position));
            let body = page.prose(headed.map_or(0, |line| line + 1), page.lines.len());
            manuscript.chapters.push(unit(id, headed.map_or(&stem(path), |line| page.lines[line]), &body));
            manuscript.doubts.extend(decoded.doubt);
            manuscript.encoding = decoded.encoding;
        }
        Ok(manuscript)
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
