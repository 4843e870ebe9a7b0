//! The author's word on the advisory checks: waivers, muted rules, the baseline and reviews.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::SignedDuration;
use toml_edit::{Array, Value};

use super::drafts::exempt;
use crate::formats::Manuscript;
use crate::gate::{Chain, Finding, Rule};
use crate::message::{Message, Result};
use crate::plan::Actor;
use crate::store::{Act, Operation, Store, Transaction};
use crate::story::{
    Author, Book, BookPath, ChapterId, Exemptions, FindingId, Folder, Platform, Profile, SAMPLES, Scope, passages,
    record,
};
use crate::{failed, msg, refused};

/// So many waivers of one rule in a day show that the rule is wrong for the book, and so many
/// more are all that there can be.
const MANY_WAIVERS: usize = 5;
const MOST_WAIVERS: usize = 20;
const MOST_PASSAGES: usize = 40;

fn waived_today(book: &dyn Book, rule: Rule) -> Result<usize> {
    let since = record::now() - SignedDuration::from_hours(24);
    let all =
        book.records::<ChapterId, Exemptions>(Exemptions::FOLDER)?.into_iter().flat_map(|(_, records)| records.all);
    let today = all.filter(|one| one.scope == Scope::Waive && one.at > since);
    Ok(today.flat_map(|one| one.findings).filter(|finding| finding.rule == rule.id()).count())
}

/// Marks one finding as intended. `evidence` is needed only to tell several of a rule apart.
pub fn waive(
    store: &Store,
    author: &Author,
    id: ChapterId,
    rule: Rule,
    evidence: &str,
    reason: &str,
) -> Result<Message> {
    store.transact(Actor::Author(author), |transaction| {
        let report = Chain::new(transaction.book()).check(id)?;
        let of_rule: Vec<&Finding> = report.findings.iter().filter(|finding| finding.rule == rule).collect();
        let is_meant = |finding: &&&Finding| evidence.is_empty() || finding.id() == FindingId::new(rule.id(), evidence);
        let mut meant: Vec<&Finding> = of_rule.iter().filter(is_meant).copied().collect();
        meant.dedup_by_key(|finding| finding.id());
        let finding = match meant[..] {
            _ if of_rule.is_empty() => return Err(refused!("error.no_finding", chapter = id, rule = rule.id())),
            [finding] if finding.blocks() => return Err(refused!("error.waive_block", chapter = id)),
            [finding] => finding.id(),
            _ => {
                let known: Vec<String> = of_rule.iter().map(|finding| format!("\"{}\"", finding.evidence)).collect();
                return Err(failed!("error.which_finding", chapter = id, rule = rule.id(), known = known));
            }
        };
        let count = waived_today(transaction.book(), rule)? + 1;
        if count > MOST_WAIVERS && rule.is_advisory() {
            return Err(refused!("error.too_many_waivers", count = MOST_WAIVERS, rule = rule.id()));
        }
        exempt(store, transaction, author, id, Scope::Waive, vec![finding], reason)?;
        let done = match count >= MANY_WAIVERS && rule.is_advisory() {
            true => msg!("done.waived_often", chapter = id, rule = rule.id(), count = count),
            false => msg!("done.waived", chapter = id, rule = rule.id()),
        };
        Ok((Operation::new(Act::Waive, [id]).detail(rule.id()), done))
    })
}

fn set(transaction: &mut Transaction<'_>, keys: [&str; 2], value: impl Into<Value>) -> Result<Operation> {
    let path = BookPath::settings();
    let text = transaction.book().read(&path)?.unwrap_or_default();
    transaction.write(path.clone(), &record::set(path.as_str(), &text, &keys, value)?);
    Ok(Operation::new(Act::Tune, []).detail(keys[1]))
}

pub fn mute(store: &Store, author: &Author, rule: Rule, muted: bool) -> Result<Message> {
    store.transact(Actor::Author(author), |transaction| {
        let mut names = transaction.book().settings().muted.clone();
        names.retain(|name| Rule::advisory(name) != Ok(rule));
        names.extend(muted.then(|| rule.id().to_owned()));
        let done = if muted { msg!("done.muted", rule = rule.id()) } else { msg!("done.unmuted", rule = rule.id()) };
        Ok((set(transaction, ["gates", "mute"], Array::from_iter(names))?, done))
    })
}

/// Pins these chapters as the baseline, or unpins them. Unpinning none unpins all.
pub fn pin(store: &Store, author: &Author, ids: &[ChapterId], pinned: bool) -> Result<Message> {
    store.transact(Actor::Author(author), |transaction| {
        let book = transaction.book();
        if let Some(&id) = ids.iter().find(|&&id| pinned && !book.has(Folder::Chapters, id)) {
            return Err(failed!("error.pin_unaccepted", chapter = id));
        }
        let others = book.settings().pins.iter().filter(|id| !ids.is_empty() && !ids.contains(id));
        let pins: BTreeSet<ChapterId> = others.chain(ids.iter().filter(|_| pinned)).copied().collect();
        let operation = set_pins(transaction, &pins)?;
        let listed = ChapterId::ranges(&pins.iter().copied().collect::<Vec<_>>());
        Ok((operation, if pins.is_empty() { msg!("done.unpinned") } else { msg!("done.pinned", chapters = listed) }))
    })
}

pub(super) fn set_pins(transaction: &mut Transaction<'_>, pins: &BTreeSet<ChapterId>) -> Result<Operation> {
    let value =
        |id: &ChapterId| if id.is_lettered() { Value::from(id.to_string()) } else { i64::from(id.number()).into() };
    set(transaction, ["style", "pin"], pins.iter().map(value).collect::<Array>())
}

/// Keeps passages from all over a text as samples of the style that is wanted.
pub fn add_sample(store: &Store, author: &Author, source: &Path) -> Result<Message> {
    let manuscript = Manuscript::read(source, None)?;
    let whole: Vec<&str> = manuscript.chapters.iter().map(|unit| unit.text.as_str()).collect();
    let whole = whole.join("\n\n");
    store.transact(Actor::Author(author), |transaction| {
        let settings = transaction.book().settings();
        if manuscript.language != settings.language {
            return Err(failed!("error.sample_language", path = source));
        }
        let (path, kept) = (Profile::path_for(SAMPLES, &manuscript.title)?, passages(&whole, settings, MOST_PASSAGES));
        if transaction.book().read(&path)?.is_some() {
            return Err(refused!("error.sample_exists", path = &path));
        }
        transaction.write(path.clone(), &(kept.join("\n\n* * *\n\n") + "\n"));
        Ok((
            Operation::new(Act::Tune, []).detail(path.as_str()),
            msg!("done.sampled", count = kept.len(), path = &path),
        ))
    })
}

/// Chooses the platform whose review runs, or none. With `copy`, its file goes into the book to be edited.
pub fn choose_platform(store: &Store, author: &Author, name: Option<&str>, copy: bool) -> Result<Message> {
    store.transact(Actor::Author(author), |transaction| {
        let Some(name) = name else {
            return Ok((set(transaction, ["gates", "platform"], "")?, msg!("done.no_platform")));
        };
        let (platform, (path, text)) =
            (Platform::load(transaction.book(), name)?, Platform::source(transaction.book(), name)?);
        let done = if copy {
            transaction.write(path.clone(), &text);
            msg!("done.platform_copied", name = platform.name, path = &path)
        } else {
            msg!("done.platform", name = platform.name)
        };
        Ok((set(transaction, ["gates", "platform"], path.stem())?, done))
    })
}

pub fn check_sensitivity(store: &Store, author: &Author, on: bool) -> Result<Message> {
    let done = if on { msg!("done.sensitivity_on") } else { msg!("done.sensitivity_off") };
    store.transact(Actor::Author(author), |transaction| {
        Ok((set(transaction, ["gates", "sensitivity"], on)?, done.clone()))
    })
}
