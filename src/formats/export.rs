//! A book as Markdown, text, EPUB or DOCX. Each of them imports as the chapters that it was made from.

use unicode_width::UnicodeWidthStr;

use super::rich::{self, Block, Document};
use super::{Manuscript, docx, epub};
use crate::message::Result;
use crate::prose::{self, Language, LineKind};
use crate::story::ChapterId;

pub(super) const GENERATOR: &str = "inkgate";
const MARKDOWN_MARK: &str = "generator: inkgate";

crate::named_enum! {
    pub enum Format {
        Markdown = "md",
        Text = "txt",
        Epub = "epub",
        Docx = "docx",
    }
}

pub struct Chapter {
    pub id: ChapterId,
    pub title: String,
    pub paragraphs: Vec<String>,
    /// Of its story, without any notes.
    pub length: u32,
}

pub struct Volume {
    pub id: String,
    pub title: String,
    pub author: Option<String>,
    pub language: Language,
    pub front: Vec<String>,
    pub chapters: Vec<Chapter>,
}

/// Only a chapter's own title is of the first level.
fn block(line: &str) -> Block {
    let words = line.trim_start_matches('#');
    let level = Some(line.len() - words.len()).filter(|level| (2..=6).contains(level));
    match level.zip(words.strip_prefix(' ').filter(|words| words.trim_start() == *words)) {
        Some((level, words)) => Block { level: Some(level), text: words.to_owned() },
        None => Block { level: None, text: line.to_owned() },
    }
}

impl Chapter {
    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        [Block { level: Some(1), text: self.title.clone() }]
            .into_iter()
            .chain(self.paragraphs.iter().map(|line| block(line)))
    }

    /// Its text as a platform's editor wants it pasted: with no Markdown, and in Chinese indented.
    pub fn for_pasting(&self, language: Language) -> String {
        let line = |line: &String| match prose::lines(line).next().map(|line| line.kind) {
            Some(LineKind::Heading) => rich::plain(line.trim_start_matches(['#', '＃', ' '])),
            Some(LineKind::Prose) => format!("{}{}", language.pick("", "\u{3000}\u{3000}"), rich::plain(line)),
            _ => line.clone(),
        };
        self.paragraphs.iter().map(line).collect::<Vec<_>>().join(language.pick("\n\n", "\n")) + "\n"
    }
}

impl Volume {
    pub fn length(&self) -> u64 {
        self.chapters.iter().map(|chapter| u64::from(chapter.length)).sum()
    }

    pub(super) fn front_blocks(&self) -> Vec<Block> {
        self.front.iter().map(|line| block(line)).collect()
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        self.front_blocks().into_iter().chain(self.chapters.iter().flat_map(Chapter::blocks))
    }

    pub fn write(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Markdown => Ok(self.markdown().into()),
            Format::Text => Ok(self.text().into()),
            Format::Epub => epub::write(self),
            Format::Docx => docx::write(self),
        }
    }

    fn markdown(&self) -> String {
        let field = |name: &str, value: &String| format!("{name}: {}\n", serde_json::json!(value));
        let author: String = self.author.iter().map(|author| field("author", author)).collect();
        let line = |Block { level, text }| match level {
            Some(level) => format!("\n{} {text}\n", "#".repeat(level)),
            None if text.trim_start_matches('\\').starts_with("# ") => format!("\n\\{text}\n"),
            None => format!("\n{text}\n"),
        };
        let head =
            format!("---\n{}{author}lang: {}\n{MARKDOWN_MARK}\n---\n", field("title", &self.title), self.language.id());
        self.blocks().map(line).fold(head, |text, line| text + &line)
    }

    /// Headings are underlined only if the chapters could not be told apart without that.
    fn text(&self) -> String {
        let written = |is_underlined: bool| {
            let line = |Block { level, text }| match level {
                Some(1) if is_underlined => format!("\n\n{text}\n{}\n", "=".repeat(text.width().max(3))),
                Some(1) => format!("\n\n{text}\n"),
                Some(level) => format!("\n{} {text}\n", "#".repeat(level)),
                None => format!("\n{text}\n"),
            };
            let head = format!("{}{}\n", self.language.pick("Title: ", "书名："), self.title);
            self.blocks().map(line).fold(head, |text, line| text + &line)
        };
        let plain = written(false);
        let read = Manuscript::of_text("", &plain, &super::Corrections::default()).chapters;
        let is_same = |(unit, chapter): (&super::Unit, &Chapter)| {
            prose::heading(&unit.text) == Some(&chapter.title)
                && prose::lines(&unit.text).count() + prose::lines(&unit.asides).count() == 1 + chapter.paragraphs.len()
        };
        if read.len() == self.chapters.len() && read.iter().zip(&self.chapters).all(is_same) {
            plain
        } else {
            written(true)
        }
    }
}

/// The text as one of our own exports, if it is marked as one or has its headings underlined.
pub(super) fn read_back(text: &str) -> Option<Document> {
    let mut document = Document { is_ours: true, ..Document::default() };
    let marked = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
        .filter(|(head, _)| head.ends_with(MARKDOWN_MARK));
    if let Some((head, body)) = marked {
        document.title = head.lines().find_map(|line| serde_json::from_str(line.strip_prefix("title: ")?).ok());
        let read = |line: &str| match (line.strip_prefix("# "), line.strip_prefix('\\')) {
            (Some(title), _) => Block { level: Some(1), text: title.to_owned() },
            (_, Some(rest)) if rest.trim_start_matches('\\').starts_with("# ") => block(rest),
            _ => block(line),
        };
        document.blocks = body.lines().filter(|line| !line.trim().is_empty()).map(read).collect();
        return Some(document);
    }
    let title = ["Title: ", "书名："].iter().find_map(|label| text.lines().next()?.strip_prefix(label))?;
    let read = |paragraph: &str| match paragraph.split_once('\n') {
        None => Some(block(paragraph)),
        Some((title, rule)) => {
            (rule == "=".repeat(title.width().max(3))).then(|| Block { level: Some(1), text: title.to_owned() })
        }
    };
    let paragraphs =
        text.split("\n\n").map(|paragraph| paragraph.trim_matches('\n')).filter(|paragraph| !paragraph.is_empty());
    (document.title, document.blocks) = (Some(title.to_owned()), paragraphs.map(read).collect::<Option<_>>()?);
    document.blocks.iter().any(|block| block.level == Some(1)).then_some(document)
}
