//! The review queue: everything that waits for the author.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::debt::{self, Among};
use super::{Draft, changes, decisions, health, pending_cards, unlock_of, upkeep};
use crate::gate::{Chain, Report, card_warnings};
use crate::message::{Message, Result};
use crate::msg;
use crate::story::{Book, BookPath, ChapterId, DecisionId, Folder, RevisionId, Source};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub enum Item {
    /// A draft that can be accepted.
    Draft(ChapterId),
    Blocked(ChapterId),
    Stale(ChapterId),
    /// An accepted chapter that fails a hard gate.
    Debt(ChapterId),
    Card(ChapterId),
    Proposal(RevisionId),
    Decision(DecisionId),
    /// A cast or world entry that is not canon yet.
    Pending(BookPath),
    Malformed(BookPath),
    /// Facts of this chapter have changed under later ones.
    Changed(ChapterId),
    /// All the ledgers that are behind their text.
    Ledgers,
    /// All that the keeper's reading of an imported book brought to light.
    Backfill,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub item: Item,
    pub chapter: Option<ChapterId>,
    pub origin: Option<Source>,
    /// The chapter's heading, the card's title or the proposal's note.
    pub title: String,
    pub problems: Vec<Message>,
}

impl Entry {
    pub fn label(&self) -> Message {
        match self.item {
            Item::Draft(id) => msg!("queue.draft", chapter = id),
            Item::Blocked(id) => msg!("queue.blocked", chapter = id),
            Item::Stale(id) => msg!("queue.stale", chapter = id),
            Item::Debt(id) => msg!("queue.debt", chapter = id),
            Item::Card(id) => msg!("queue.card", chapter = id),
            Item::Decision(id) => msg!("queue.decision", id = id),
            Item::Pending(_) => msg!("queue.pending"),
            Item::Malformed(_) => msg!("queue.malformed"),
            Item::Changed(id) => msg!("queue.changed", chapter = id),
            Item::Ledgers => msg!("queue.ledgers"),
            Item::Backfill => msg!("queue.backfill", count = self.problems.len()),
            Item::Proposal(id) => {
                let origin = self.origin.unwrap_or(Source::Proposed).name();
                msg!(
                    "queue.proposal",
                    id = id,
                    origin = origin,
                    chapter = self.chapter.map(|id| id.to_string()).unwrap_or_default()
                )
            }
        }
    }
}

/// Drafts in the order of acceptance, then proposals, cards, debts and the story's memory.
/// Debts are sought among `reports`.
pub fn entries(chain: &Chain<'_>, reports: &[&Report]) -> Result<Vec<Entry>> {
    let book = chain.book;
    let of_chapter = |item, id, title: &str, problems| Entry {
        item,
        chapter: Some(id),
        origin: None,
        title: title.to_owned(),
        problems,
    };
    let mut entries = Vec::new();
    for id in book.ids(Folder::Drafts) {
        let draft = Draft::assess(chain, id)?;
        let (item, mut problems) = match (draft.is_blocked(), draft.stale) {
            (true, _) => (Item::Blocked(id), draft.obstacles()),
            (false, true) => (Item::Stale(id), Vec::new()),
            (false, false) => (Item::Draft(id), Vec::new()),
        };
        problems.extend(draft.cautions(book)?);
        entries.push(of_chapter(item, id, &draft.report.features.title, problems));
    }
    for (id, revision) in book.proposals()? {
        let unnumbered = revision
            .path()
            .filter(|path| path.chapter().is_none() && revision.changes.len() == 1)
            .map(BookPath::to_string);
        let title = unnumbered.unwrap_or_else(|| revision.note.clone());
        entries.push(Entry {
            item: Item::Proposal(id),
            chapter: revision.chapter(),
            origin: Some(revision.origin),
            title,
            problems: Vec::new(),
        });
    }
    for id in pending_cards(book) {
        if let Some(card) = book.card(id)?.filter(|card| !card.by_author)
            && book.approval(id, &card)?.is_none()
        {
            entries.push(of_chapter(
                Item::Card(id),
                id,
                &card.title,
                [card.problems.clone(), card_warnings(book, id, &card)].concat(),
            ));
        }
    }
    let owed: BTreeSet<ChapterId> =
        debt::concerns(book, reports, Among::Blocks)?.iter().map(|concern| concern.chapter).collect();
    for report in reports.iter().filter(|report| owed.contains(&report.id)) {
        if unlock_of(book, report)?.is_none() {
            entries.push(of_chapter(Item::Debt(report.id), report.id, &report.features.title, report.block_messages()));
        }
    }
    entries.extend(of_memory(book)?);
    Ok(entries)
}

fn of_memory(book: &dyn Book) -> Result<Vec<Entry>> {
    let entry =
        |item, chapter, title: &str, problems| Entry { item, chapter, origin: None, title: title.to_owned(), problems };
    let mut entries = Vec::new();
    for (id, decision) in decisions::open(book)? {
        entries.push(entry(Item::Decision(id), Some(decision.chapter), &decision.question, Vec::new()));
    }
    for (path, fault) in health::faults(book) {
        entries.push(entry(Item::Malformed(path.clone()), path.ledger(), path.as_str(), vec![fault.message.clone()]));
    }
    for profile in book.profiles().filter(|profile| profile.pending && profile.fault.is_none()) {
        entries.push(entry(Item::Pending(profile.path.clone()), None, profile.name(), Vec::new()));
    }
    for group in changes::impacts(book)?.chunk_by(|one, other| one.chapter == other.chapter) {
        entries.push(entry(Item::Changed(group[0].chapter), Some(group[0].chapter), &group[0].shift.topic, Vec::new()));
    }
    let behind = upkeep::behind(book)?;
    entries.extend((!behind.is_empty()).then(|| entry(Item::Ledgers, None, &ChapterId::ranges(&behind), Vec::new())));
    Ok(entries)
}

/// The queue's last entry, which takes the reports of all chapters.
pub fn backfill(book: &dyn Book, reports: &[&Report]) -> Result<Option<Entry>> {
    let problems: Vec<Message> =
        debt::concerns(book, reports, Among::Backfill)?.into_iter().map(|concern| concern.message).collect();
    let entry = Entry { item: Item::Backfill, chapter: None, origin: None, title: String::new(), problems };
    Ok(Some(entry).filter(|entry| !entry.problems.is_empty()))
}
