//! A book folder of novel_agent: accepted chapters, one file of drafts, one of cards, and its documents.

use std::collections::BTreeMap;
use std::path::Path;

use super::folder::{number_in, unit};
use super::foreign::Foreign;
use super::manuscript::{Manuscript, stem};
use super::numerals;
use crate::message::Result;
use crate::plan::keeping::words;
use crate::prose::{self, Language, narrow};
use crate::story::{BookPath, ChapterId, Folder, Label, Profile, Status};

const MOST_COMMITS: usize = 20_000;

pub(super) fn is_at(folder: &Path) -> bool {
    folder.join("metadata.json").is_file()
        && ["chapters", "chapter_outline.md"].iter().any(|name| folder.join(name).exists())
}

/// The number and title of "章节卡 4：标题", "CH153 — 标题" or "第 4 章 标题".
fn card_heading(line: &str) -> Option<(u32, String)> {
    let plain: String = line.trim().trim_start_matches('#').trim().chars().map(narrow).collect();
    let lead = ["章节卡", "第", "CH", "Ch", "ch"].iter().find(|lead| plain.starts_with(*lead))?;
    let digits = plain[lead.len()..].trim_start();
    let (number, _, rest) =
        numerals::leading(digits).filter(|_| !digits.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    let rest = if *lead == "第" { rest.trim_start().strip_prefix('章')? } else { rest };
    let title = rest.trim_start_matches([' ', ':', '-', '—', '–']).chars().count();
    (!line.contains('。')).then(|| (number, line.trim().chars().skip(line.trim().chars().count() - title).collect()))
}

/// The sections that such headings open, outside code fences. A later one replaces an earlier.
fn sections(text: &str) -> BTreeMap<u32, (String, String, String)> {
    let (mut sections, mut open, mut is_fenced) = (BTreeMap::new(), None, false);
    for line in text.lines() {
        is_fenced ^= line.trim_start().starts_with("```");
        if let Some((number, title)) = card_heading(line).filter(|_| !is_fenced) {
            sections.insert(number, (line.to_owned(), title, String::new()));
            open = Some(number);
        } else if let Some((.., body)) = open.and_then(|number| sections.get_mut(&number)) {
            body.extend([line, "\n"]);
        }
    }
    sections
}

/// Every text that its repository has had for a chapter, the oldest first.
fn history(folder: &Path) -> Result<Vec<(u32, String)>, git2::Error> {
    let repository = git2::Repository::open(folder)?;
    let (mut texts, mut seen) = (Vec::new(), std::collections::HashSet::new());
    let commits = std::iter::successors(repository.head()?.peel_to_commit().ok(), |commit| commit.parent(0).ok());
    for commit in commits.take(MOST_COMMITS).collect::<Vec<_>>().iter().rev() {
        let Some(chapters) = commit.tree()?.get_name("chapters").map(|entry| entry.id()).filter(|id| seen.insert(*id))
        else {
            continue;
        };
        for entry in repository.find_tree(chapters)?.iter().filter(|entry| seen.insert(entry.id())) {
            let text = repository
                .find_blob(entry.id())
                .map(|blob| prose::clean(String::from_utf8_lossy(blob.content()).into_owned()));
            texts.extend(number_in(&String::from_utf8_lossy(entry.name_bytes())).zip(text.ok()));
        }
    }
    Ok(texts)
}

pub(super) fn read(folder: &Path) -> Result<Manuscript> {
    let mut book = Foreign::open(folder)?;
    let title = words(&book.json("metadata.json")?["book_name"]);
    book.manuscript.title = if title.is_empty() { book.manuscript.title } else { title };
    let mut accepted = BTreeMap::new();
    for name in book.under("chapters/") {
        let stem = stem(Path::new(&name));
        // The first file wins a number, and any other is kept under notes/.
        let Some(number) =
            number_in(&stem).filter(|number| *number <= ChapterId::LARGEST_NUMBER && !accepted.contains_key(number))
        else {
            continue;
        };
        let chapter = unit(
            ChapterId::numbered(number),
            stem.split_once('_').map_or(&stem, |(_, title)| title),
            &book.take(&name)?,
        );
        accepted.insert(number, chapter.text.clone());
        book.manuscript.chapters.push(chapter);
    }
    for (number, text) in history(folder).unwrap_or_default() {
        let earlier = unit(ChapterId::numbered(number), "", &text);
        if let Some(now) = accepted.get(&number).filter(|now| !now.lines().skip(1).eq(earlier.text.lines().skip(1))) {
            book.revision(Status::Discarded, String::new(), earlier.id, now, earlier.text)?;
        }
    }
    for (number, (heading, _, body)) in sections(&book.peek("chapter_draft.md")?) {
        if !accepted.contains_key(&number) && !body.trim().is_empty() {
            let id = ChapterId::numbered(number);
            book.draft(id, unit(id, "", &format!("{heading}\n{body}")).text)?;
        }
    }
    for (number, (_, title, body)) in sections(&book.peek("chapter_outline.md")?) {
        // Its English keys are our labels with underscores.
        let line = |line: &str| match line.split_once([':', '：']) {
            Some((label, _)) if label.is_ascii() => line.replacen(label, &label.replace('_', " "), 1) + "\n",
            _ => format!("{line}\n"),
        };
        let card = format!("# {title}\n{}", body.trim().lines().map(line).collect::<String>());
        book.files.insert(BookPath::numbered(Folder::Cards, ChapterId::numbered(number)), card);
    }
    for (name, path) in [
        ("master_outline.md", BookPath::outline()),
        ("arc_outline.md", BookPath::outline()),
        ("style_guide.md", BookPath::style()),
        ("error_archive.md", BookPath::lessons()),
    ] {
        let text = book.take(name)?;
        book.document(path, &text);
    }
    for section in book.peek("world_model.md")?.split("\n## ").skip(1) {
        let (name, body) = section.split_once('\n').map_or(("", ""), |(name, body)| (name.trim(), body.trim()));
        match name {
            _ if body.is_empty() => {}
            "读者承诺与主轴" => book.document(BookPath::premise(), &format!("# {name}\n\n{body}")),
            "下游工作流接口" => {}
            _ => book.entry(
                Profile::WORLD,
                name,
                format!("# {name}\n{}\n{body}\n", Label::Always.line("是", Language::Chinese)),
            ),
        }
    }
    book.finish()
}
