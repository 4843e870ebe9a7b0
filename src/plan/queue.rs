//! The review queue: everything that waits for the author.

use serde::{Deserialize, Serialize};

use super::{Draft, pending_cards, unlock_of};
use crate::gate::{Chain, Report};
use crate::message::{Message, Result};
use crate::msg;
use crate::story::{BookPath, ChapterId, Folder, RevisionId, Source};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// Drafts in the order of acceptance, then proposals, cards and debts. `reports` are those of
/// the accepted chapters.
pub fn entries<'a>(chain: &Chain<'_>, reports: impl Iterator<Item = &'a Report>) -> Result<Vec<Entry>> {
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
        let (item, problems) = match (draft.is_blocked(), draft.stale) {
            (true, _) => (Item::Blocked(id), draft.report.block_messages()),
            (false, true) => (Item::Stale(id), Vec::new()),
            (false, false) => (Item::Draft(id), Vec::new()),
        };
        entries.push(of_chapter(item, id, &draft.report.features.title, problems));
    }
    for (id, revision) in book.proposals()? {
        let unnumbered = revision.path().filter(|path| path.chapter().is_none()).map(BookPath::to_string);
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
            entries.push(of_chapter(Item::Card(id), id, &card.title, card.problems));
        }
    }
    let imported = book.import()?.map(|import| import.last);
    for report in reports
        .filter(|report| report.is_blocked() && Some(report.id) > imported && !book.has(Folder::Drafts, report.id))
    {
        if unlock_of(book, report)?.is_none() {
            entries.push(of_chapter(Item::Debt(report.id), report.id, &report.features.title, report.block_messages()));
        }
    }
    Ok(entries)
}
