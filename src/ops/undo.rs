//! Undo adds a commit that reverses an operation of the author's. Nothing is erased.

use std::collections::HashSet;

use crate::message::Result;
use crate::plan::Actor;
use crate::prose::{self, diff};
use crate::store::{Act, FileChange, Logged, Operation, Store};
use crate::story::Author;
use crate::{failed, refused};

/// Only the author's own operations carry a channel and the actor `author`.
pub fn is_undoable(entry: &Logged) -> bool {
    entry.operation.is_some() && entry.actor.as_deref() == Some("author")
}

/// The author's last operation that still stands, or the one whose id starts with `prefix`.
pub fn target(store: &Store, prefix: Option<&str>) -> Result<Logged> {
    let Some(prefix) = prefix.map(|prefix| prefix.trim().to_lowercase()) else {
        let mut undone = HashSet::new();
        let stands = |entry: &Logged| {
            let reverses = entry.operation.as_ref().and_then(|operation| operation.undoes);
            let live = !undone.contains(&entry.id);
            undone.extend(reverses.filter(|_| live));
            live && reverses.is_none() && is_undoable(entry)
        };
        return store.log(|mut log| (&mut log).find(stands))?.ok_or_else(|| refused!("error.nothing_to_undo"));
    };
    let found =
        store.log(|mut log| (&mut log).find(|entry| prefix.len() >= 4 && entry.id.to_string().starts_with(&prefix)))?;
    let entry = found.ok_or_else(|| failed!("error.no_operation", id = &prefix))?;
    if is_undoable(&entry) { Ok(entry) } else { Err(refused!("error.not_undoable", operation = entry.describe())) }
}

/// Gives the operation that was reversed.
pub fn undo(store: &Store, author: &Author, prefix: Option<&str>) -> Result<Logged> {
    store.transact(Actor::Author(author), |transaction| {
        let entry = target(store, prefix)?;
        let moves = entry.operation.as_ref().map(|done| done.moves.reversed()).unwrap_or_default();
        let _idle = (!moves.is_empty()).then(|| store.lock_for_renumbering()).transpose()?;
        let later = store.log(|log| {
            log.take_while(|later| later.id != entry.id).filter_map(|later| later.operation).collect::<Vec<_>>()
        })?;
        for mut change in store.changes(entry.id)? {
            change.path = later.iter().rev().fold(change.path, |path, done| done.moves.path(&path));
            let reverted = revert(&change, transaction.bytes(&change.path)?);
            let reverted = reverted
                .ok_or_else(|| refused!("error.undo_conflict", operation = entry.describe(), path = &change.path))?;
            transaction.set(change.path, reverted);
        }
        let detail =
            Operation { undoes: Some(entry.id), moves, ..Operation::new(Act::Undo, []) }.detail(&entry.subject);
        Ok((detail, entry))
    })
}

/// The file without the change, or nothing if later changes rest on it.
fn revert(change: &FileChange, now: Option<Vec<u8>>) -> Option<Option<Vec<u8>>> {
    let text = |bytes: &Option<Vec<u8>>| Some(prose::clean(String::from_utf8(bytes.clone()?).ok()?));
    if now == change.after || text(&now).is_some_and(|now| Some(now) == text(&change.after)) {
        return Some(change.before.clone());
    }
    // Merging lines could leave a record that no operation would have written.
    let is_prose = !change.path.is_toml();
    diff::merge(&text(&change.after).filter(|_| is_prose)?, &text(&change.before)?, &text(&now)?)
        .map(|merged| Some(merged.into()))
}
