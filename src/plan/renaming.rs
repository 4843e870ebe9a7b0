//! Gives a character another name throughout the book.

use rayon::prelude::*;

use crate::failed;
use crate::message::Result;
use crate::prose::{Key, Phrases};
use crate::story::{Book, BookPath, Change, Folder, Naming, Profile, Recap, parts};

/// Each way of writing the old name, with the new. A part of it is changed only if nobody else has it.
fn spellings(book: &dyn Book, old: &str, new: &str) -> Vec<(String, String)> {
    let (roster, person) = (book.roster(), book.roster().find(old));
    let is_shared = |part: &str| {
        let mut others = roster.people().filter(|(id, _)| Some(*id) != person).flat_map(|(_, other)| &other.names);
        others.any(|name| Key::of(name) == Key::of(part) || parts(name).iter().any(|(theirs, _)| *theirs == part))
    };
    let (old_parts, new_parts) = (parts(old), parts(new));
    let paired = old_parts.iter().zip(&new_parts).filter(|_| old_parts.len() == new_parts.len());
    let paired = paired.map(|((old, _), (new, _))| (*old, *new)).filter(|(old, _)| !is_shared(old));
    let all = [(old, new)].into_iter().chain(paired).filter(|(old, new)| old != new);
    all.flat_map(|(old, new)| [(old.to_owned(), new.to_owned()), (old.to_uppercase(), new.to_uppercase())]).collect()
}

/// Whole words in the name's own letter case, so that "Rose" changes and "rose" does not.
pub fn changes(book: &dyn Book, old: &str, new: &str) -> Result<Vec<Change>> {
    let (old, new, roster) = (old.trim(), new.trim(), book.roster());
    if Key::of(old).is_empty() || Key::of(new).is_empty() || new.contains(['"', '\\', '\n']) {
        return Err(failed!("error.no_new_name"));
    } else if let Some(other) = roster.find(new).filter(|&other| Some(other) != roster.find(old)) {
        return Err(failed!("error.name_taken", name = new, other = roster.person(other).name()));
    }
    let (spellings, mut phrases) = (spellings(book, old, new), Phrases::<()>::default());
    spellings.iter().for_each(|(old, _)| phrases.update(old, |()| ()));
    let renamed = |text: &str| {
        let mut others = roster.names.locate(text);
        others.retain(|other| {
            roster
                .meaning(other.name)
                .is_some_and(|(id, naming)| naming == Naming::Whole && Some(id) != roster.find(old))
        });
        let (mut out, mut from) = (String::new(), 0);
        for (span, ..) in
            phrases.locate(text).into_iter().filter(|(span, ..)| !others.iter().any(|other| other.span.overlaps(*span)))
        {
            if let Some((_, new)) = spellings.iter().find(|(old, _)| old == span.of(text)) {
                out.extend([&text[from..span.start.byte()], new]);
                from = span.end.byte();
            }
        }
        out + &text[from..]
    };
    let mut paths =
        vec![BookPath::premise(), BookPath::outline(), BookPath::style(), BookPath::lessons(), BookPath::steering()];
    for folder in [Profile::CAST, Profile::WORLD]
        .into_iter()
        .chain(Folder::ALL.iter().map(|folder| folder.id()))
        .chain([BookPath::LEDGERS, Recap::FOLDER])
    {
        paths.extend(book.files(folder)?.into_iter().filter(|path| path.is_text() || path.is_toml()));
    }
    let change = |path: &BookPath| {
        let base = book.read(path)?.unwrap_or_default();
        let text = renamed(&base);
        Ok((text != base).then(|| Change { path: path.clone(), base, text }))
    };
    let changes: Vec<Change> = paths.par_iter().filter_map(|path| change(path).transpose()).collect::<Result<_>>()?;
    if changes.is_empty() { Err(failed!("error.name_unseen", name = old)) } else { Ok(changes) }
}
