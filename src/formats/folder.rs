//! A folder with a file for each chapter, in the order of the numbers in their names.

use std::path::{Path, PathBuf};

use super::manuscript::{self, Manuscript, Page, Unit, stem};
use super::{heading, numerals, sequence, source};
use crate::message::{AtPath, Message, Result};
use crate::story::{ChapterId, is_text_file};
use crate::{failed, msg};

const DEEPEST: usize = 8;
const MOST_FILES: usize = 200_000;

/// Every plain file under `folder` but git's own, relative to it. Anything else is noted as skipped.
pub(super) fn files(folder: &Path, skipped: &mut Vec<Message>) -> Result<Vec<PathBuf>> {
    let (mut files, mut waiting, mut size) = (Vec::new(), vec![PathBuf::new()], 0);
    while let Some(inner) = waiting.pop() {
        for entry in std::fs::read_dir(folder.join(&inner)).at(folder)? {
            let entry = entry.at(folder)?;
            let (path, metadata) = (inner.join(entry.file_name()), entry.metadata().at(&entry.path())?);
            match metadata {
                _ if entry.file_name() == ".git" => {}
                _ if metadata.is_dir() && path.iter().count() < DEEPEST => waiting.push(path),
                _ if metadata.is_file() => {
                    size += metadata.len();
                    files.push(path);
                }
                _ => skipped.push(msg!("import.skipped", path = &entry.path())),
            }
            if size > source::LARGEST || files.len() > MOST_FILES {
                return Err(failed!("error.too_large", path = folder, limit = source::LARGEST >> 20));
            }
        }
    }
    files.sort();
    Ok(files)
}

pub(super) fn number_in(name: &str) -> Option<u32> {
    let number = |(at, c): (usize, char)| {
        numerals::leading(&name[at..]).filter(|_| c.is_ascii_digit() || name[..at].ends_with('第'))
    };
    name.char_indices().find_map(number).map(|(number, ..)| number)
}

/// One file's text as a chapter, under its own heading or else `name`.
pub(super) fn unit(id: ChapterId, name: &str, text: &str) -> Unit {
    let page = Page::new(text);
    let first = page.lines.iter().position(|line| !line.is_empty());
    let headed = first.filter(|&line| {
        page.lines[line].starts_with('#') || (page.headings[line].is_some() && line + 1 < page.lines.len())
    });
    let title = heading::words(headed.map_or(name, |line| page.lines[line]));
    Unit::new(id, None, title, page.prose(headed.map_or(0, |line| line + 1), page.lines.len()))
}

pub(super) fn name_of(folder: &Path) -> Result<String> {
    Ok(folder.canonicalize().at(folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

pub(super) fn read(folder: &Path, encoding: Option<&str>) -> Result<Manuscript> {
    let mut manuscript = Manuscript { title: name_of(folder)?, encoding: "UTF-8", ..Manuscript::default() };
    let names = |path: &Path| path.iter().map(|name| name.to_string_lossy().into_owned()).collect::<Vec<_>>();
    let mut paths = files(folder, &mut manuscript.doubts)?;
    // Word leaves "~$name.docx" beside a file that is open.
    paths.retain(|path| !names(path).iter().any(|name| name.starts_with(['.', '~'])));
    let is_chapter = |path: &PathBuf| {
        is_text_file(&path.to_string_lossy())
            || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("docx"))
    };
    manuscript.doubts.extend(
        paths.extract_if(.., |path| !is_chapter(path)).map(|path| msg!("import.skipped", path = &folder.join(path))),
    );
    let place = |name: &String| match heading::read(&stem(Path::new(name))) {
        Some(heading::Heading::Opener) => (0, None),
        Some(heading::Heading::Later) => (2, number_in(name)),
        _ => (1, number_in(name)),
    };
    paths.sort_by_cached_key(|path| names(path).into_iter().map(|name| (place(&name), name)).collect::<Vec<_>>());
    let own = |path: &PathBuf| {
        ChapterId::from_file_name(&format!("{}.md", stem(path))).or(number_in(&stem(path)).map(ChapterId::numbered))
    };
    let numbered = paths.iter().map(own).collect::<Option<Vec<_>>>();
    let numbered =
        numbered.filter(|ids| ids.first() > Some(&ChapterId::numbered(0)) && ids.is_sorted_by(|one, next| one < next));
    let ids = numbered.unwrap_or_else(|| sequence::counted(paths.iter().map(|path| heading::read(&stem(path))), 1));
    for (path, id) in paths.iter().map(|path| folder.join(path)).zip(ids) {
        let text = match manuscript::unpacked(&path)? {
            Some(document) => {
                manuscript.back += &manuscript::text_of(&document.back);
                manuscript::text_of(&document.blocks)
            }
            None => {
                let decoded = source::read(&path, encoding)?;
                manuscript.doubts.extend(decoded.doubt);
                manuscript.encoding = decoded.encoding;
                decoded.text
            }
        };
        manuscript.chapters.push(unit(id, &stem(&path), &text));
    }
    Ok(manuscript)
}
