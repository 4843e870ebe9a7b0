//! Bringing more into a book that has begun: chapters, or a lorebook.

use std::collections::HashSet;
use std::path::Path;

use super::create::files_of;
use crate::formats::{Manuscript, lorebook};
use crate::message::{Message, Result};
use crate::plan::Actor;
use crate::plan::keeping::entries;
use crate::prose::TextHash;
use crate::store::{Act, Operation, Store};
use crate::story::{Author, BookPath, Change, ChapterId, Folder, Import, Profile};
use crate::{msg, refused};

fn body(text: &str) -> TextHash {
    TextHash::of(text.split_once('\n').map_or("", |(_, body)| body))
}

/// Adds the chapters that the book lacks after its last. They keep their numbers if those come
/// after it, and otherwise count on.
pub fn chapters(store: &Store, author: &Author, source: &Path, manuscript: &Manuscript) -> Result<Message> {
    if !manuscript.files.is_empty() {
        return Err(refused!("error.append_book", path = source));
    }
    let _idle = store.lock_for_renumbering()?;
    store.transact(Actor::Author(author), |transaction| {
        let book = transaction.book();
        if let Some(draft) = book.ids(Folder::Drafts).next() {
            return Err(refused!("error.append_drafts", chapter = draft));
        }
        let read =
            book.listing(Folder::Chapters).iter().map(|(_, path)| Ok(body(&book.read(path)?.unwrap_or_default())));
        let (known, last) = (read.collect::<Result<HashSet<_>>>()?, book.ids(Folder::Chapters).next_back());
        // In a longer copy of the same book, a chapter that differs has been edited here.
        let is_same_book = manuscript
            .chapters
            .iter()
            .any(|unit| book.has(Folder::Chapters, unit.id) && known.contains(&body(&unit.text)));
        let is_new = |id: ChapterId, text: &str| !(known.contains(&body(text)) || is_same_book && Some(id) <= last);
        let new: Vec<_> = manuscript.chapters.iter().filter(|unit| is_new(unit.id, &unit.text)).collect();
        let keeps_numbers = Some(new.first().ok_or_else(|| refused!("error.nothing_new", path = source))?.id) > last;
        let (mut id, mut added) = (last.unwrap_or(ChapterId::numbered(0)), Vec::new());
        for unit in new {
            id = if keeps_numbers {
                unit.id
            } else {
                id.next_lettered().filter(|_| unit.id.is_lettered()).unwrap_or(id.next())
            };
            files_of(id, unit.clone()).for_each(|(path, text)| transaction.write(path, &text));
            added.push(id);
        }
        let rest = [manuscript.front.trim(), manuscript.back.trim()].join("\n\n");
        let kept = transaction.text(&BookPath::back_matter())?.unwrap_or_default();
        if !kept.contains(rest.trim()) {
            transaction.write(BookPath::back_matter(), format!("{kept}\n{}\n", rest.trim()).trim_start());
        }
        let source = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        transaction
            .put(BookPath::import_record(), &Import { source, encoding: manuscript.encoding.into(), last: id })?;
        let (chapters, known) = (ChapterId::ranges(&added), manuscript.chapters.len() - added.len());
        Ok((
            Operation::new(Act::Append, []).detail(&chapters),
            msg!("done.appended", chapters = chapters, known = known),
        ))
    })
}

/// Adds a lorebook's entries to the world. One whose name the book has already is left as it is.
pub fn lore(store: &Store, author: &Author, file: &Path) -> Result<Message> {
    let offered = lorebook::read(file)?;
    store.transact(Actor::Author(author), |transaction| {
        let (book, mut added, mut known) = (transaction.book(), Vec::<Change>::new(), Vec::new());
        for entry in &offered {
            let is_known = book.world().iter().any(|lore| lore.profile.is_called(&entry.name));
            let names = Profile::file_names(&entry.name).take(offered.len() + 1);
            match names.filter(|_| !is_known).find_map(|name| entries::free_path(book, Profile::WORLD, &name, &added)) {
                Some(path) => {
                    added.push(Change { path, base: String::new(), text: entry.text(book.settings().language) })
                }
                None => known.push(&entry.name),
            }
        }
        added.iter().for_each(|change| transaction.write(change.path.clone(), &change.text));
        let done = match known.is_empty() {
            true => msg!("done.lore_added", count = added.len()),
            false => msg!("done.lore_partly_added", count = added.len(), known = known),
        };
        Ok((Operation::new(Act::Append, []).detail(Profile::WORLD), done))
    })
}
