//! Proposing, applying, discarding and restoring revisions.

use std::collections::BTreeSet;

use super::drafts::exempt;
use crate::gate::{self, Chain, Finding, Report};
use crate::message::Result;
use crate::plan::Actor;
use crate::prose::{self, TextHash, diff};
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::{
    Author, Book, BookPath, Change, ChapterId, Folder, Revision, RevisionId, Scope, Source, Status, Work,
};
use crate::{failed, refused};

/// Files `text` as a proposal for a chapter. Text with no heading keeps the chapter's own.
pub fn propose(store: &Store, id: ChapterId, text: &str, note: &str) -> Result<RevisionId> {
    store.transact(Actor::Proposer, |transaction| {
        let book = transaction.book();
        let path = book.prose_path(id).cloned().unwrap_or_else(|| BookPath::numbered(Folder::Drafts, id));
        let base = book.read(&path)?.unwrap_or_default();
        let text = if prose::heading(text).is_some() {
            text.to_owned()
        } else {
            crate::plan::edits::with_heading_of(&base, text)
        };
        if prose::paragraphs(&text).next().is_none() {
            return Err(failed!("error.empty_proposal"));
        } else if TextHash::of(&base) == TextHash::of(&text) {
            return Err(refused!("error.same_text", chapter = id));
        }
        let revision = Revision {
            note: note.trim().to_owned(),
            ..Revision::new(Source::Proposed, Status::Open, Change { path, base, text })
        };
        let filed = transaction.file(&revision)?;
        Ok((Operation::new(Act::Propose, [id]).of(filed), filed))
    })
}

/// Proposes a character's new name in every file that has the old.
pub fn rename(store: &Store, old: &str, new: &str) -> Result<(RevisionId, usize)> {
    store.transact(Actor::Proposer, |transaction| {
        let changes = crate::plan::renaming::changes(transaction.book(), old, new)?;
        let (count, note) = (changes.len(), format!("{old} → {new}"));
        let filed =
            transaction.file(&Revision { note, ..Revision::of_all(Source::Renaming, Status::Open, changes) })?;
        Ok((Operation::new(Act::Propose, []).of(filed), (filed, count)))
    })
}

fn open(book: &dyn Book, id: RevisionId) -> Result<Revision> {
    Some(book.revision(id)?)
        .filter(|revision| revision.status == Status::Open)
        .ok_or_else(|| refused!("error.closed", id = id))
}

/// What a change would do to its file as that now stands.
pub struct Preview {
    pub path: BookPath,
    /// Absent if the file has changed in the same paragraphs.
    pub merged: Option<String>,
    /// The chapter now and afterwards, if the file is one.
    pub reports: Option<(Report, Report)>,
}

impl Preview {
    /// `current` gives a file's text.
    pub fn of(
        chain: &Chain<'_>,
        change: &Change,
        current: impl Fn(&BookPath) -> Result<Option<String>>,
    ) -> Result<Self> {
        let path = chain.book.current_path(&change.path);
        let now = current(&path)?.unwrap_or_default();
        let merged = diff::merge(&change.base, &change.text, &now);
        let (before, after) = merged.as_ref().map_or((&change.base, &change.text), |merged| (&now, merged));
        let judge = |id| -> Result<_> { Ok((chain.check_candidate(id, before)?, chain.check_candidate(id, after)?)) };
        Ok(Self { reports: path.prose().map(judge).transpose()?, path, merged })
    }

    /// Blocks that it would bring into an accepted chapter. A draft may take any: the cursor holds it.
    pub fn new_blocks(&self) -> Vec<Finding> {
        let accepted = self.reports.as_ref().filter(|_| matches!(self.path.chapter(), Some((Folder::Chapters, _))));
        accepted
            .map(|(before, after)| gate::new_blocks(before, after).into_iter().cloned().collect())
            .unwrap_or_default()
    }
}

/// Merges proposals into the book. `hunks` counts from 1, and `reason` unlocks any new blocks.
pub fn apply(
    store: &Store,
    author: &Author,
    ids: &[RevisionId],
    hunks: Option<&BTreeSet<usize>>,
    reason: Option<&str>,
) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let chain = Chain::new(transaction.book());
        let mut operation = Operation::new(Act::Apply, []);
        for &id in ids {
            let revision = open(chain.book, id)?;
            let count = revision.hunks().iter().map(Vec::len).sum::<usize>();
            if hunks.is_some_and(|hunks| hunks.is_empty() || hunks.iter().any(|hunk| !(1..=count).contains(hunk))) {
                return Err(failed!("error.no_hunk", id = id, count = count));
            }
            for change in revision.select(|index| hunks.is_none_or(|hunks| hunks.contains(&(index + 1)))) {
                // A new file whose one hunk was dropped is not made.
                if change.text == change.base {
                    continue;
                }
                let preview = Preview::of(&chain, &change, |path| transaction.text(path))?;
                let merged =
                    preview.merged.as_ref().ok_or_else(|| refused!("error.conflict", id = id, path = &preview.path))?;
                let blocks = preview.new_blocks();
                if let Some((_, after)) = preview.reports.as_ref().filter(|_| !blocks.is_empty()) {
                    let refusal = || {
                        refused!(
                            "error.would_block",
                            id = id,
                            findings = blocks.iter().map(|block| block.message.clone()).collect::<Vec<_>>()
                        )
                    };
                    let scope = Scope::Unlock { text: after.features.hash, blocked_action: Act::Apply.id().to_owned() };
                    exempt(
                        store,
                        transaction,
                        author,
                        after.id,
                        scope,
                        blocks.iter().map(Finding::id).collect(),
                        reason.ok_or_else(refusal)?,
                    )?;
                }
                place(transaction, &preview.path, merged, revision.origin)?;
            }
            operation.chapters.extend(revision.chapter());
            operation.revisions.push(id);
            for (other, take) in chain.book.proposals()?.into_iter().filter(|(other, _)| !ids.contains(other)) {
                if take.takes.is_some() && take.takes == revision.takes {
                    transaction.close(other, take, Status::Discarded)?;
                }
            }
            transaction.close(id, revision, Status::Applied)?;
        }
        Ok((operation, ()))
    })
}

/// A whole draft that came from a model stays a model's, for repair and for the baseline.
fn place(transaction: &mut Transaction<'_>, path: &BookPath, text: &str, origin: Source) -> Result<()> {
    let from_model = matches!(
        origin,
        Source::Writer | Source::Interrupted | Source::Rejected | Source::Repair | Source::Proposed | Source::Ahead
    );
    if let Some((Folder::Drafts, id)) = path.chapter().filter(|_| from_model) {
        let (now, agents) = (transaction.text(path)?.map(|now| TextHash::of(&now)), transaction.book().work(id)?.draft);
        if now.is_none() || (now == agents && origin == Source::Repair) {
            transaction.update(Work::path(id), |work: &mut Work| {
                (work.draft, work.ahead) = (Some(TextHash::of(text)), work.ahead || origin == Source::Ahead);
            })?;
        }
    }
    transaction.write(path.clone(), text);
    Ok(())
}

pub fn discard(store: &Store, author: &Author, ids: &[RevisionId]) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let mut operation = Operation::new(Act::Discard, []);
        for &id in ids {
            let revision = open(transaction.book(), id)?;
            operation.chapters.extend(revision.chapter());
            operation.revisions.push(id);
            transaction.close(id, revision, Status::Discarded)?;
        }
        Ok((operation, ()))
    })
}

/// Puts a revision's text in place whole, whatever the file now holds. History keeps the rest.
/// With `before`, it is the text that the revision was made from.
pub fn restore(store: &Store, author: &Author, id: RevisionId, before: bool) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let book = transaction.book();
        let revision = book.revision(id)?;
        for change in &revision.changes {
            let text = if before { &change.base } else { &change.text };
            if text.trim().is_empty() {
                return Err(refused!("error.only_reply", id = id));
            }
            place(transaction, &book.current_path(&change.path), text, revision.origin)?;
        }
        let operation = Operation::new(Act::Restore, revision.chapter()).of(id);
        if revision.status == Status::Open && !before {
            transaction.close(id, revision, Status::Applied)?;
        }
        Ok((operation, ()))
    })
}

/// Gives a file one of its earlier texts again.
pub fn restore_version(store: &Store, author: &Author, path: &BookPath, text: &str) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let path = transaction.book().current_path(path);
        transaction.write(path.clone(), text);
        Ok((Operation::new(Act::Restore, []).detail(path.as_str()), ()))
    })
}

/// Rewords one hunk of an open proposal. `index` counts from 0.
pub fn amend(store: &Store, author: &Author, id: RevisionId, index: usize, wording: &str) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let mut revision = open(transaction.book(), id)?;
        let mut all = revision.hunks();
        let count = all.iter().map(Vec::len).sum::<usize>();
        let hunk =
            all.iter_mut().flatten().nth(index).ok_or_else(|| failed!("error.no_hunk", id = id, count = count))?;
        hunk.new = diff::units(wording).into_iter().map(str::to_owned).collect();
        for (change, hunks) in revision.changes.iter_mut().zip(&all) {
            change.text = diff::apply(&change.base, hunks);
        }
        transaction.put(id.path(Status::Open), &revision)?;
        Ok((Operation::new(Act::Amend, revision.chapter()).of(id), ()))
    })
}
