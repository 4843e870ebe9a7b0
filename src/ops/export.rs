//! Taking the book out: as a file, as a lorebook, or a chapter at a time to a platform.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use crate::formats::export::{Chapter, Format, Volume};
use crate::formats::{asides, following_heading, lorebook};
use crate::message::{AtPath, Message, Result};
use crate::plan::Actor;
use crate::plan::serial::Serial;
use crate::prose::{self, LineKind, one_line};
use crate::store::{Act, Operation, Store};
use crate::story::{
    Author, Book, BookPath, ChapterId, Folder, NUMBERED_FOLDERS, Profile, Publication, record, without_comments,
};
use crate::{failed, msg, refused};

/// What goes with the story.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Extras {
    #[default]
    None,
    AuthorsNotes,
    /// Front matter and sites' text too.
    All,
}

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Chapter numbers, with their lettered chapters.
    pub range: Option<(u32, u32)>,
    pub drafts: bool,
    pub extras: Extras,
    pub author: Option<String>,
}

fn lines(text: &str) -> impl Iterator<Item = String> {
    prose::lines(text).map(|line| line.span.of(text).trim().to_owned())
}

/// Comments are the author's notes to self, and are left out.
pub fn chapter(book: &dyn Book, id: ChapterId, path: &BookPath, extras: Extras) -> Result<Chapter> {
    let (text, language) = (without_comments(&book.read(path)?.unwrap_or_default()), book.settings().language);
    let is_headed = prose::lines(&text).next().is_some_and(|line| line.kind == LineKind::Heading);
    let mut paragraphs = lines(&text);
    let title = is_headed
        .then(|| paragraphs.next())
        .flatten()
        .map(|line| line.trim_start_matches(['#', '＃']).trim().to_owned());
    let title = title.filter(|title| !title.is_empty()).unwrap_or_else(|| following_heading(None, id, "", language));
    let asides =
        if extras == Extras::None { String::new() } else { book.read(&BookPath::asides(id))?.unwrap_or_default() };
    let notes: Vec<String> = if extras == Extras::All {
        lines(&asides).collect()
    } else {
        asides::authors(&asides, &title).map(str::to_owned).collect()
    };
    Ok(Chapter { id, paragraphs: paragraphs.chain(notes).collect(), length: prose::length_of(&text, language), title })
}

pub fn volume(book: &dyn Book, selection: &Selection) -> Result<Volume> {
    let (settings, mut files) = (book.settings(), book.all_prose());
    files.retain(|(id, path)| {
        let is_accepted = path.folder() == Folder::Chapters.id();
        let is_wanted = selection.range.is_none_or(|(first, last)| (first..=last).contains(&id.number()));
        is_wanted && (is_accepted || (selection.drafts && !book.has(Folder::Chapters, *id)))
    });
    let chapters: Vec<_> =
        files.par_iter().map(|(id, path)| chapter(book, *id, path, selection.extras)).collect::<Result<_>>()?;
    if chapters.is_empty() {
        return Err(failed!("error.nothing_to_export"));
    }
    let front = book.read(&BookPath::front())?.filter(|_| selection.extras == Extras::All).unwrap_or_default();
    let title =
        Some(one_line(&settings.title)).filter(|title| !title.is_empty()).unwrap_or_else(|| chapters[0].title.clone());
    let author = selection.author.as_deref().map(one_line).filter(|name| !name.is_empty());
    Ok(Volume {
        id: settings.id.clone(),
        title,
        author,
        language: settings.language,
        front: lines(&front).collect(),
        chapters,
    })
}

pub fn statistics(volume: &Volume) -> Message {
    let lengths = || volume.chapters.iter().map(|chapter| chapter.length);
    msg!(
        "done.statistics",
        count = volume.chapters.len(),
        length = volume.length(),
        unit = volume.language.unit(),
        shortest = lengths().min().unwrap_or(0),
        mean = volume.length() / volume.chapters.len().max(1) as u64,
        longest = lengths().max().unwrap_or(0)
    )
}

/// Writes the file whole or not at all, and never over a file of the book's own.
pub fn save(store: &Store, path: &Path, bytes: &[u8], may_replace: bool) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).at(folder)?;
    let inside = folder.canonicalize().at(folder)?.join(path.file_name().unwrap_or_default());
    let own = inside.strip_prefix(store.root()).ok().and_then(|inner| inner.to_str()?.parse::<BookPath>().ok());
    let documents =
        [BookPath::settings(), BookPath::premise(), BookPath::outline(), BookPath::style(), BookPath::front()];
    if own.is_some_and(|own| {
        NUMBERED_FOLDERS.contains(&own.folder())
            || [Profile::CAST, Profile::WORLD].contains(&own.folder())
            || documents.contains(&own)
    }) {
        return Err(failed!("error.export_inside", path = path));
    } else if !may_replace && path.exists() {
        return Err(refused!("error.export_exists", path = path));
    }
    let readable = std::os::unix::fs::PermissionsExt::from_mode(0o666);
    let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(folder).at(folder)?;
    file.write_all(bytes).at(path)?;
    file.persist(path).map(drop).at(path)
}

/// With no `format`, `path` is a folder that gets a file for each chapter, ready for pasting.
pub fn export(store: &Store, volume: &Volume, format: Option<Format>, path: &Path, may_replace: bool) -> Result<()> {
    if let Some(format) = format {
        return save(store, path, &volume.write(format)?, may_replace);
    }
    let file = |chapter: &Chapter| path.join(format!("{}.txt", chapter.id.stem()));
    if let Some(taken) = volume.chapters.iter().map(file).find(|file| !may_replace && file.exists()) {
        return Err(refused!("error.export_exists", path = &taken));
    }
    volume.chapters.par_iter().try_for_each(|chapter| {
        let text = format!("{}\n\n{}", crate::formats::plain(&chapter.title), chapter.for_pasting(volume.language));
        save(store, &file(chapter), text.as_bytes(), true)
    })
}

pub fn lore(store: &Store, path: &Path, may_replace: bool) -> Result<Message> {
    let book = store.snapshot()?;
    book.world().iter().find_map(|lore| lore.profile.fault.clone()).map_or(Ok(()), Err)?;
    save(store, path, lorebook::write(book.world()).as_bytes(), may_replace)?;
    Ok(msg!("done.lore_exported", count = book.world().len(), path = path))
}

/// A chapter on its way to a platform.
pub struct Instalment {
    pub id: ChapterId,
    pub title: String,
    pub text: String,
    pub stock: usize,
}

/// Marks a chapter, by default the first in stock, as published. With `and_earlier`, those before it too.
pub fn publish(store: &Store, author: &Author, id: Option<ChapterId>, and_earlier: bool) -> Result<Instalment> {
    store.transact(Actor::Author(author), |transaction| {
        let (book, stock) = (transaction.book(), Serial::of(transaction.book())?.stock);
        let id = id.or(stock.first().copied()).ok_or_else(|| refused!("error.no_stock"))?;
        let path = book.find(Folder::Chapters, id).ok_or_else(|| refused!("error.not_accepted", chapter = id))?;
        let (marked, left): (Vec<_>, Vec<_>) =
            stock.into_iter().filter(|&other| other != id).partition(|&other| and_earlier && other < id);
        for one in marked.into_iter().chain([id]) {
            let path = book.path(Folder::Chapters, one);
            transaction
                .put(Publication::path(one), &Publication { text: book.features(&path)?.hash, at: record::now() })?;
            transaction.include(path);
        }
        let chapter = chapter(book, id, path, Extras::AuthorsNotes)?;
        let (title, text) = (crate::formats::plain(&chapter.title), chapter.for_pasting(book.settings().language));
        Ok((Operation::new(Act::Publish, [id]), Instalment { id, title, text, stock: left.len() }))
    })
}

impl Instalment {
    pub fn message(&self) -> Message {
        msg!("done.published", title = &self.title, stock = self.stock)
    }
}
