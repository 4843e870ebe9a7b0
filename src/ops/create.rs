//! New books: empty, imported, or cloned from another as a template.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use include_dir::{Dir, include_dir};
use rayon::prelude::*;

use crate::formats::{Manuscript, Unit};
use crate::message::{Message, Result};
use crate::prose::{self, Language};
use crate::store::{Act, Operation, Progress, Store};
use crate::story::{Book, BookPath, ChapterId, Folder, Import, Profile, Window, record};
use crate::{failed, msg};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/templates");

type Files = Vec<(BookPath, String)>;

/// Every file of a bundled folder, by its path inside that folder.
pub fn bundled(folder: &Dir<'_>) -> Files {
    let mut files = Vec::new();
    let mut waiting = vec![folder];
    while let Some(next) = waiting.pop() {
        waiting.extend(next.dirs());
        files.extend(next.files().filter_map(|file| {
            Some((
                file.path().strip_prefix(folder.path()).ok()?.to_str()?.parse().ok()?,
                file.contents_utf8()?.to_owned(),
            ))
        }));
    }
    files
}

fn edit_settings(files: &mut Files, keys: &[&str], value: impl Into<toml_edit::Value> + Clone) -> Result<()> {
    for (path, text) in files.iter_mut().filter(|(path, _)| *path == BookPath::settings()) {
        *text = record::set(path.as_str(), text, keys, value.clone())?;
    }
    Ok(())
}

fn template(language: Language, title: &str, length: Window) -> Result<Files> {
    let mut files = TEMPLATES.get_dir(language.id()).map(bundled).unwrap_or_default();
    edit_settings(&mut files, &["title"], checked_title(title)?)?;
    for (key, value) in [("min", length.min), ("target", length.target), ("max", length.max)] {
        edit_settings(&mut files, &["length", key], i64::from(value))?;
    }
    Ok(files)
}

pub(super) fn checked_title(title: &str) -> Result<&str> {
    Some(title.trim()).filter(|title| !title.is_empty()).ok_or_else(|| failed!("error.no_title"))
}

/// Makes a book of `files`, with an id of its own.
pub fn from_files(folder: &Path, files: Files, act: Act) -> Result<Store> {
    make(folder, files, Vec::new(), act, &|_, _| {})
}

/// `others` take the place of any of `files` that have their paths.
fn make(
    folder: &Path,
    mut files: Files,
    others: Vec<(BookPath, Vec<u8>)>,
    act: Act,
    progress: Progress<'_>,
) -> Result<Store> {
    edit_settings(&mut files, &["id"], format!("{:016x}", RandomState::new().hash_one(folder)))?;
    let all: BTreeMap<_, _> = files.into_iter().map(|(path, text)| (path, text.into())).chain(others).collect();
    Store::create(folder, &all.into_iter().collect::<Vec<_>>(), &Operation::new(act, []), progress)
}

pub fn new(folder: &Path, title: &str, language: Language) -> Result<Store> {
    from_files(folder, template(language, title, Window::usual(language))?, Act::Create)
}

pub fn lengths(manuscript: &Manuscript) -> Vec<u32> {
    manuscript.chapters.par_iter().map(|unit| prose::length_of(&unit.text, manuscript.language)).collect()
}

pub fn summary(manuscript: &Manuscript, lengths: &[u32]) -> Message {
    let extra = manuscript.chapters.iter().filter(|unit| unit.id.is_lettered()).count();
    let (count, length) =
        (manuscript.chapters.len() - extra, lengths.iter().map(|&length| u64::from(length)).sum::<u64>());
    let chapters = if extra == 0 {
        msg!("import.chapters", count = count)
    } else {
        msg!("import.with_extras", count = count, extra = extra)
    };
    msg!(
        "import.summary",
        chapters = chapters,
        length = length,
        unit = manuscript.language.unit(),
        encoding = manuscript.encoding
    )
}

/// The window that the source states, or else one that holds most of the author's own chapters.
pub fn window_of(manuscript: &Manuscript, lengths: &[u32]) -> Window {
    if let Some(stated) = manuscript.window {
        return stated;
    }
    let mut sorted = lengths.to_vec();
    sorted.sort_unstable();
    let at = |percent: usize| sorted.get(sorted.len() * percent / 100).copied().unwrap_or(0);
    let (median, usual) = (at(50), Window::usual(manuscript.language));
    if sorted.len() < 2 || median < 20 {
        return usual;
    }
    let step = if median < 1000 { 10 } else { 100 };
    let round = |length: u32| (length + step / 2) / step * step;
    Window {
        min: round(at(10).clamp(median / 2, median * 3 / 4)),
        target: round(median),
        max: round(at(90).clamp(median * 4 / 3, median * 2)),
    }
}

/// A chapter's file, and that of its asides if it has any.
pub(super) fn files_of(id: ChapterId, unit: Unit) -> impl Iterator<Item = (BookPath, String)> {
    [(BookPath::numbered(Folder::Chapters, id), unit.text), (BookPath::asides(id), unit.asides)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
}

pub fn import(
    source: &Path,
    manuscript: Manuscript,
    window: Window,
    folder: &Path,
    progress: Progress<'_>,
) -> Result<Store> {
    let mut files = template(manuscript.language, &manuscript.title, manuscript.window.unwrap_or(window))?;
    if let Some(last) = manuscript.chapters.last() {
        let source = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.push((
            BookPath::import_record(),
            record::render(&Import { source, encoding: manuscript.encoding.to_owned(), last: last.id })?,
        ));
    }
    files.extend(
        [(BookPath::front(), manuscript.front), (BookPath::back_matter(), manuscript.back)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty()),
    );
    files.extend(manuscript.chapters.into_iter().flat_map(|unit| files_of(unit.id, unit)));
    let store = make(folder, files, manuscript.files, Act::Import, progress)?;
    // Fills the cache now, so that the first look at the book is as quick as any other.
    store.snapshot()?.written();
    Ok(store)
}

/// A new book with another's settings, premise, outline, style, cast and world, and no chapters.
pub fn from_template(original: &Store, folder: &Path, title: &str) -> Result<Store> {
    let book = original.snapshot()?;
    let paths = [
        vec![BookPath::settings(), BookPath::premise(), BookPath::outline(), BookPath::style()],
        book.files(Profile::CAST)?,
        book.files(Profile::WORLD)?,
    ];
    let mut files = Files::new();
    for path in paths.concat() {
        files.extend(book.read(&path)?.map(|text| (path, text)));
    }
    edit_settings(&mut files, &["title"], checked_title(title)?)?;
    if book.settings().demo {
        edit_settings(&mut files, &["demo"], false)?;
    }
    from_files(folder, files, Act::Create)
}
