//! Inserting, splitting, merging, moving and deleting chapters, with all that belongs to them following.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::{heading_in, renumbered};
use crate::message::{Message, Result};
use crate::plan::Actor;
use crate::prose::{self, LineKind, Quotable, TextHash};
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::ledger::{Claim, Hand, LedgerFile};
use crate::story::{
    Author, Book, BookPath, Change, ChapterId, Exemptions, Folder, Moves, NUMBERED_FOLDERS, Provenance, Publication,
    Reading, Revision, RevisionId, Source, Status, Work, record,
};
use crate::{failed, msg, refused};

#[derive(Debug, Clone)]
pub enum Reshaping {
    /// A new chapter takes this number.
    Insert {
        at: ChapterId,
        title: String,
    },
    /// A new chapter begins at this line of the file.
    Split {
        id: ChapterId,
        line: u32,
        title: String,
    },
    /// With the chapter after it.
    Merge(ChapterId),
    Move {
        id: ChapterId,
        to: ChapterId,
    },
    Delete(ChapterId),
}

/// New numbers for `ids`, which are in order. `gone` leaves, and `added` is made room for. A numbered
/// chapter that leaves closes its gap, and lettered ones stay behind the chapter before them.
fn moves(ids: &[ChapterId], gone: Option<ChapterId>, added: Option<ChapterId>) -> Result<Vec<(ChapterId, ChapterId)>> {
    let (mut pairs, mut last, mut pending) = (Vec::new(), ChapterId::numbered(0), added);
    let closes = gone.filter(|id| !id.is_lettered());
    for &id in ids.iter().filter(|&&id| Some(id) != gone) {
        let closed = id.number().saturating_sub(u32::from(closes.is_some_and(|gone| gone < id)));
        let is_after =
            |new: &ChapterId| if new.is_lettered() { id.with_number(closed) >= *new } else { closed >= new.number() };
        last = pending.take_if(|new| is_after(new)).unwrap_or(last);
        let number = closed + u32::from(added.is_some_and(|new| !new.is_lettered() && closed >= new.number()));
        let own = id.with_number(number);
        last = if own > last || !id.is_lettered() {
            own
        } else {
            last.next_lettered().ok_or_else(|| refused!("error.no_letter", chapter = last))?
        };
        pairs.push((id, last));
    }
    Ok(pairs)
}

/// One reshaping under way. Text is changed under the old numbers, and then every file moves.
struct Works<'t, 'a> {
    transaction: &'t mut Transaction<'a>,
    book: &'a dyn Book,
    files: Vec<BookPath>,
    /// Files that are written once the others have made room.
    new: Vec<(BookPath, String)>,
}

pub fn reshape(store: &Store, author: &Author, reshaping: &Reshaping) -> Result<Message> {
    let _idle = store.lock_for_renumbering()?;
    store.transact(Actor::Author(author), |transaction| {
        let book = transaction.book();
        let mut files = NUMBERED_FOLDERS.iter().map(|folder| book.files(folder)).collect::<Result<Vec<_>>>()?.concat();
        files.retain(|path| path.numbered_for().is_some());
        let ids: Vec<ChapterId> =
            files.iter().filter_map(BookPath::numbered_for).collect::<BTreeSet<_>>().into_iter().collect();
        let mut works = Works { transaction, book, files, new: Vec::new() };
        let exists = |id: ChapterId| {
            let is_there = Folder::ALL.iter().any(|&folder| book.has(folder, id));
            if is_there { Ok(id) } else { Err(failed!("error.no_chapter", chapter = id)) }
        };
        let (act, id, pairs) = match *reshaping {
            Reshaping::Insert { at, ref title } => {
                works.insert(at, title)?;
                (Act::Insert, at, moves(&ids, None, Some(at))?)
            }
            Reshaping::Split { id, line, ref title } => {
                // A chapter with interludes after it splits by letter, so that they stay after both halves.
                let is_followed =
                    id.is_lettered() || ids.iter().any(|&other| other > id && other.number() == id.number());
                let second = if is_followed { id.after() } else { id.next() };
                works.split(id, second, line, title)?;
                (Act::Split, id, moves(&ids, None, Some(second))?)
            }
            Reshaping::Merge(id) => (Act::Merge, id, moves(&ids, Some(works.merge(id)?), None)?),
            Reshaping::Delete(id) => {
                works.remove(
                    exists(id)?,
                    ids.iter().copied().rfind(|&other| other < id).or(ids.iter().copied().find(|&other| other > id)),
                )?;
                (Act::Delete, id, moves(&ids, Some(id), None)?)
            }
            Reshaping::Move { id, to } => {
                let last = ids.last().map_or(0, |last| last.number()) + u32::from(id.is_lettered());
                if exists(id)? == to || to.number() > last {
                    return Err(failed!("error.no_place", chapter = id, to = to, last = last));
                }
                (Act::Move, id, [moves(&ids, Some(id), Some(to))?, vec![(id, to)]].concat())
            }
        };
        let moves = Moves::new(pairs);
        works.renumber(&moves)?;
        let done = msg!("done.reshaped", operation = Operation::new(act, [id]).describe(), count = moves.count());
        Ok((Operation { moves, ..Operation::new(act, [id]) }, done))
    })
}

impl Works<'_, '_> {
    fn prose(&self, id: ChapterId) -> Result<(BookPath, String)> {
        let path = self.book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
        Ok((path.clone(), self.transaction.text(path)?.unwrap_or_default()))
    }

    fn heading(&self, id: ChapterId, title: &str) -> Result<String> {
        heading_in(self.book, id, &prose::one_line(title))
    }

    /// Among accepted chapters it is an empty one for the author. Past them it is left for the loop to plan.
    fn insert(&mut self, at: ChapterId, title: &str) -> Result<()> {
        if self.book.ids(Folder::Chapters).any(|id| id >= at) {
            self.new.push((BookPath::numbered(Folder::Chapters, at), format!("# {}\n", self.heading(at, title)?)));
        } else if Folder::ALL.iter().all(|&folder| self.book.ids(folder).all(|id| id < at)) {
            return Err(refused!("error.nothing_after", chapter = at));
        } else if !title.trim().is_empty() || at.is_lettered() {
            self.new.push((BookPath::numbered(Folder::Cards, at), format!("# {}\n", title.trim())));
        }
        Ok(())
    }

    /// Takes the author's own entries out of a ledger. The keeper's are read again.
    fn take_entries(&mut self, id: ChapterId, is_meant: impl Fn(&Claim) -> bool) -> Result<Vec<Claim>> {
        let path = self.book.ledger_path(id);
        let Some(text) = self.transaction.text(&path)? else { return Ok(Vec::new()) };
        let mut file = LedgerFile::open(&path, &text)?;
        let taken = file
            .ledger
            .claims()
            .filter(|claim| claim.hand != Hand::Keeper && is_meant(claim))
            .map(|claim| Claim::clone(claim))
            .collect();
        file.remove(|_, claim| is_meant(claim));
        self.transaction.write(path, &file.text());
        Ok(taken)
    }

    fn split(&mut self, id: ChapterId, second: ChapterId, line: u32, title: &str) -> Result<()> {
        let (path, text) = self.prose(id)?;
        let at = prose::lines(&text).find(|one| one.number >= line).map_or(text.len(), |one| one.span.start.byte());
        let (head, tail) = text.split_at(at);
        if [head, tail].iter().any(|half| prose::paragraphs(half).next().is_none()) {
            return Err(failed!("error.split_line", chapter = id, line = line));
        }
        let (before, after) = (Quotable::new(head), Quotable::new(tail));
        let entries = self.take_entries(id, |claim| {
            before.find(claim.evidence()).is_none() && after.find(claim.evidence()).is_some()
        })?;
        let mut ledger = LedgerFile::open(&BookPath::of_ledger(second), "")?;
        entries.iter().for_each(|claim| ledger.add(claim));
        self.new.extend((!entries.is_empty()).then(|| (BookPath::of_ledger(second), ledger.text())));
        let folder = path.chapter().map_or(Folder::Chapters, |(folder, _)| folder);
        self.new.push((BookPath::numbered(folder, second), format!("# {}\n\n{tail}", self.heading(second, title)?)));
        // Both halves came from the same hand, and readers have both or neither.
        for place in [Provenance::path, Publication::path] {
            self.new.extend(self.transaction.text(&place(id))?.map(|record| (place(second), record)));
        }
        self.transaction.write(path, &format!("{}\n", head.trim_end()));
        Ok(())
    }

    /// Gives the chapter that has gone into this one.
    fn merge(&mut self, id: ChapterId) -> Result<ChapterId> {
        let (path, text) = self.prose(id)?;
        let next = self
            .book
            .all_prose()
            .into_iter()
            .find(|(other, _)| *other > id)
            .filter(|(_, next)| next.folder() == path.folder());
        let (next, _) = next.ok_or_else(|| refused!("error.nothing_to_merge", chapter = id))?;
        let (_, more) = self.prose(next)?;
        let heading = prose::lines(&more).next().filter(|line| line.kind == LineKind::Heading);
        self.transaction.write(
            path,
            &format!("{}\n\n{}\n", text.trim_end(), more[heading.map_or(0, |line| line.span.end.byte())..].trim()),
        );
        let (entries, ledger) = (self.take_entries(next, |_| true)?, self.book.ledger_path(id));
        if !entries.is_empty() {
            let mut file = LedgerFile::open(&ledger, &self.transaction.text(&ledger)?.unwrap_or_default())?;
            // How things stand at the end of the second half is how they stand at the end.
            file.remove(|_, old| entries.iter().any(|new| new.slot == old.slot && new.state.is_none()));
            entries.iter().for_each(|claim| file.add(claim));
            self.write(ledger, &file.text());
        }
        if let Some(asides) = self.transaction.text(&BookPath::asides(next))? {
            let own = self.transaction.text(&BookPath::asides(id))?.unwrap_or_default();
            self.write(BookPath::asides(id), format!("{own}\n{asides}").trim_start());
        }
        // Text that a model wrote must not pass into the author's baseline.
        if let Some(record) =
            self.transaction.text(&Provenance::path(next))?.filter(|record| record.contains("\"model\""))
        {
            self.write(Provenance::path(id), &record);
        }
        self.remove(next, Some(id)).map(|()| next)
    }

    fn write(&mut self, path: BookPath, text: &str) {
        self.files.extend((!self.files.contains(&path)).then(|| path.clone()));
        self.transaction.write(path, text);
    }

    /// Its text, card and notes are kept as a revision, and what it cost passes to `heir`.
    fn remove(&mut self, id: ChapterId, heir: Option<ChapterId>) -> Result<()> {
        let (calls, mut kept) = (self.book.work(id)?.calls, Vec::new());
        if let Some(heir) = heir.filter(|_| !calls.is_empty()) {
            let mut work = self.book.work(heir)?;
            work.calls.extend(calls);
            let text = record::rewrite("", self.transaction.text(&Work::path(heir))?.as_deref(), &work)?;
            self.write(Work::path(heir), &text);
        }
        for path in self.files.extract_if(.., |path| path.numbered_for() == Some(id)) {
            if path.is_text() {
                // Its number will be another chapter's, which restoring it must not overwrite.
                let place = format!("notes/removed/{}-{}", path.folder().replace('/', "-"), path.name()).parse()?;
                kept.push(Change {
                    path: place,
                    base: String::new(),
                    text: self.book.read(&path)?.unwrap_or_default(),
                });
            }
            self.transaction.set(path, None);
        }
        for (open, revision) in
            self.book.proposals()?.into_iter().filter(|(_, revision)| revision.chapter() == Some(id))
        {
            if revision.changes.len() == 1 {
                self.transaction.close(open, revision, Status::Discarded)?;
            }
        }
        self.transaction.file(&Revision::of_all(Source::Removed, Status::Discarded, kept)).map(drop)
    }

    fn renumber(mut self, moves: &Moves) -> Result<()> {
        let (mut moved, mut hashes) = (Vec::new(), BTreeMap::new());
        let reheaded = |id: ChapterId, text: &str| {
            let (first, new) = (text.lines().find(|line| !line.trim().is_empty())?, moves.of(id));
            let is_renumbered =
                first.trim_start_matches('\u{feff}').starts_with('#') && !id.is_lettered() && !new.is_lettered();
            Some(text.replacen(first, &renumbered(first, id.number(), new.number()).filter(|_| is_renumbered)?, 1))
        };
        // Prose comes first among the folders, so its new hashes are known before the records that name them.
        self.files.sort_by_key(|path| path.prose().is_none());
        for path in &self.files {
            let (Some(id), Some(bytes)) =
                (path.numbered_for().filter(|&id| moves.of(id) != id), self.transaction.bytes(path)?)
            else {
                continue;
            };
            let mut text = record::decode(path.as_str(), &bytes)
                .and(String::from_utf8(bytes).map_err(|_| failed!("error.book_path", path = path)))?;
            if let Some(new) = reheaded(id, &text).filter(|_| path.prose().is_some()) {
                hashes.insert(id, [&text, &new].map(|text| TextHash::of(text).to_string()));
                text = new;
            } else if let Some([old, new]) = hashes.get(&id).filter(|_| path.is_toml()) {
                text = text.replace(old, new);
            }
            self.transaction.set(path.clone(), None);
            moved.push((moves.path(path), text));
        }
        moved
            .into_iter()
            .chain(std::mem::take(&mut self.new))
            .for_each(|(path, text)| self.transaction.write(path, &text));
        self.follow(moves, reheaded)
    }

    /// Rewrites the records that name chapters or their files.
    fn follow(self, moves: &Moves, reheaded: impl Fn(ChapterId, &str) -> Option<String>) -> Result<()> {
        let Self { transaction, book, files, .. } = self;
        for path in files.iter().map(|path| moves.path(path)) {
            match (path.folder(), path.numbered_for()) {
                (Exemptions::FOLDER, Some(id)) => {
                    transaction.update(path, |records: &mut Exemptions| {
                        records.all.iter_mut().for_each(|one| one.chapter = id)
                    })?;
                }
                (Reading::FOLDER, _) => {
                    let mut reading: Reading =
                        record::parse(path.as_str(), &transaction.text(&path)?.unwrap_or_default())?;
                    reading
                        .points
                        .iter_mut()
                        .flat_map(|point| &mut point.against)
                        .for_each(|ground| ground.path = moves.path(&ground.path));
                    transaction.put(path, &reading)?;
                }
                _ => {}
            }
        }
        for (folder, status) in [(RevisionId::OPEN, Status::Open), (RevisionId::CLOSED, Status::Discarded)] {
            for path in book.revision_ids(folder)?.into_iter().map(|id| id.path(status)) {
                let Some(text) = transaction.text(&path)? else { continue };
                let mut revision: Revision = record::parse(path.as_str(), &text)?;
                let mut is_moved = false;
                for change in revision.changes.iter_mut().filter(|change| moves.path(&change.path) != change.path) {
                    for (id, text) in
                        change.path.prose().into_iter().flat_map(|id| [id; 2]).zip([&mut change.base, &mut change.text])
                    {
                        *text = reheaded(id, text).unwrap_or(std::mem::take(text));
                    }
                    (change.path, is_moved) = (moves.path(&change.path), true);
                }
                if is_moved {
                    transaction.put(path, &revision)?;
                }
            }
        }
        for (id, mut decision) in book.decisions()? {
            decision.chapter = moves.of(decision.chapter);
            transaction.put(id.path(), &decision)?;
        }
        if let Some(mut import) = book.import()? {
            let kept = book
                .ids(Folder::Chapters)
                .filter(|&id| id <= import.last && files.iter().any(|path| path.numbered_for() == Some(id)));
            import.last = kept.map(|id| moves.of(id)).max().unwrap_or(ChapterId::numbered(0));
            transaction.put(BookPath::import_record(), &import)?;
        }
        if !book.settings().pins.is_empty() {
            let kept =
                book.settings().pins.iter().filter(|&&id| files.iter().any(|path| path.numbered_for() == Some(id)));
            super::tuning::set_pins(transaction, &kept.map(|&id| moves.of(id)).collect())?;
        }
        Ok(())
    }
}
