//! The cursor: the one next action, derived from the files each time it is asked for.

use super::ladder::Step;
use super::{Draft, Standing, decisions, outline, stages};
use crate::gate::{Chain, lore_fault};
use crate::message::{Message, Result};
use crate::msg;
use crate::story::{Book, BookPath, Card, ChapterId, DecisionId, Folder, Lore, RevisionId, Source, Stage};

crate::named_enum! {
    pub enum Action {
        RepairDraft = "repair_draft",
        AwaitQualityGate = "await_quality_gate",
        AwaitStaleDraft = "await_stale_draft",
        AwaitHumanReview = "await_human_review",
        BookComplete = "book_complete",
        ReplenishOutline = "replenish_outline",
        AwaitOutline = "await_outline",
        AwaitAuthorChapter = "await_author_chapter",
        RepairOutlineCards = "repair_outline_cards",
        ResolveWorld = "resolve_world",
        AwaitCardApproval = "await_card_approval",
        AwaitDecision = "await_decision",
        ContinueExistingCards = "continue_existing_cards",
    }
}

/// What the cursor waits on, when that is not simply its chapter.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Awaited {
    Proposal(RevisionId),
    Decision(DecisionId),
    /// A pending entry, or a malformed file.
    File(BookPath),
}

/// What is better done before the first cards are planned. A run does not wait for it.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Groundwork {
    Lacking,
    Proposed(RevisionId),
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cursor {
    pub action: Action,
    pub chapter: ChapterId,
    /// What a blocked draft holds up.
    pub blocked_action: Option<Action>,
    pub awaited: Option<Awaited>,
    pub groundwork: Option<Groundwork>,
    /// Its catalogue entry holds why the cursor is here and what to do.
    pub reason: Message,
}

impl Cursor {
    fn at(action: Action, chapter: ChapterId, reason: Message) -> Self {
        Self { action, chapter, blocked_action: None, awaited: None, groundwork: None, reason }
    }

    fn awaiting(self, awaited: Awaited) -> Self {
        Self { awaited: Some(awaited), ..self }
    }

    pub fn is_agents(&self) -> bool {
        use Action::*;
        let action = self.action;
        self.awaited.is_none()
            && matches!(
                action,
                RepairDraft | ReplenishOutline | RepairOutlineCards | ResolveWorld | ContinueExistingCards
            )
    }

    pub fn of(chain: &Chain<'_>) -> Result<Self> {
        Self::with_batch(chain, Some(chain.book.settings().batch))
    }

    /// `batch` is how many drafts may wait unread, if there is a limit.
    pub fn with_batch(chain: &Chain<'_>, batch: Option<usize>) -> Result<Self> {
        let book = chain.book;
        let drafts = Draft::all(chain)?;
        let onward = past_the_gates(book, &drafts, batch)?;
        let Some(draft) = drafts.iter().find(|draft| draft.is_blocked()) else { return Ok(onward) };
        let id = draft.report.id;
        let findings: Vec<_> = draft.report.block_messages().into_iter().take(3).collect();
        let proposal = open_proposal(book, Folder::Drafts, id, Source::Repair)?;
        let reason = match (proposal, draft.standing) {
            (Some(proposal), _) => msg!("cursor.repair_proposed", chapter = id, id = proposal),
            (None, Standing::Blocked(Step::Broken(ending))) => {
                msg!("cursor.blocked", chapter = id, findings = findings, ending = ending.name())
            }
            (None, Standing::Held) if draft.report.unread.is_empty() => {
                msg!("cursor.held", chapter = id, findings = findings)
            }
            (None, Standing::Held) => draft.obstacles().swap_remove(0),
            (None, _) => {
                return Ok(Self::at(Action::RepairDraft, id, msg!("cursor.repair", chapter = id, findings = findings)));
            }
        };
        let awaited = proposal.map(Awaited::Proposal);
        Ok(Self { blocked_action: Some(onward.action), awaited, ..Self::at(Action::AwaitQualityGate, id, reason) })
    }

    /// Where a later chapter would stand if its turn had come. Nothing if it has no card, has text,
    /// or follows the book's end.
    pub fn ahead(book: &dyn Book, id: ChapterId, previous: ChapterId) -> Result<Option<Self>> {
        let is_open = book.prose_path(id).is_none() && !book.card(previous)?.is_some_and(|card| card.is_final);
        book.card(id)?.filter(|_| is_open).map(|card| at_card(book, id, &card)).transpose()
    }

    /// What would come next if no draft were blocked.
    pub fn held_up(chain: &Chain<'_>) -> Result<Action> {
        Ok(past_the_gates(chain.book, &Draft::all(chain)?, Some(chain.book.settings().batch))?.action)
    }
}

fn open_proposal(book: &dyn Book, folder: Folder, id: ChapterId, origin: Source) -> Result<Option<RevisionId>> {
    let mut proposals = book.proposals()?.into_iter();
    Ok(proposals
        .find(|(_, revision)| {
            revision.origin == origin && revision.path().and_then(BookPath::chapter) == Some((folder, id))
        })
        .map(|(id, _)| id))
}

fn past_the_gates(book: &dyn Book, drafts: &[Draft], batch: Option<usize>) -> Result<Cursor> {
    if let Some(stale) = drafts.iter().find(|draft| draft.stale) {
        return Ok(Cursor::at(
            Action::AwaitStaleDraft,
            stale.report.id,
            msg!("cursor.stale", chapter = stale.report.id),
        ));
    }
    if let Some(first) = drafts.first().filter(|_| batch.is_some_and(|batch| drafts.len() >= batch)) {
        return Ok(Cursor::at(
            Action::AwaitHumanReview,
            first.report.id,
            msg!("cursor.review", count = drafts.len(), chapter = first.report.id),
        ));
    }
    let id = first_unwritten(book)?;
    let card = book.card(id)?;
    if let Some(last) = final_chapter(book, id)? {
        let reason = if drafts.is_empty() {
            msg!("cursor.complete", chapter = last)
        } else {
            msg!("cursor.last_drafts", count = drafts.len())
        };
        return Ok(Cursor::at(Action::BookComplete, last, reason));
    }
    match card {
        Some(card) => at_card(book, id, &card),
        None if let Some(cursor) = at_decision(book, id)? => Ok(cursor),
        None if is_past_outline(book, id)? => {
            Ok(Cursor::at(Action::AwaitOutline, id, msg!("cursor.outline_used_up", chapter = id)))
        }
        None => unplanned(book, id),
    }
}

fn unplanned(book: &dyn Book, id: ChapterId) -> Result<Cursor> {
    let lacks = |stage| -> Result<bool> {
        Ok(stages::groundwork(book, stage)?.is_some() && stages::skip_of(book, stage)?.is_none())
    };
    let (has_cards, mut proposals) = (!book.listing(Folder::Cards).is_empty(), Vec::new());
    if !has_cards {
        proposals = book.proposals()?;
        proposals.retain(|(_, revision)| matches!(revision.origin, Source::Development | Source::Digest));
    }
    let is_blank = !has_cards && book.before(id).is_none() && lacks(Stage::Outline)?;
    let (groundwork, reason) = match proposals.last() {
        Some(&(proposal, _)) => (Some(Groundwork::Proposed(proposal)), msg!("cursor.groundwork", id = proposal)),
        None if is_blank && lacks(Stage::Topic)? => (Some(Groundwork::Lacking), msg!("cursor.no_premise")),
        None if is_blank => (Some(Groundwork::Lacking), msg!("cursor.no_outline")),
        None => (None, msg!("cursor.no_card", chapter = id)),
    };
    Ok(Cursor { groundwork, ..Cursor::at(Action::ReplenishOutline, id, reason) })
}

/// The last numbered chapter before `next`, or an epilogue after it, if its card ends the book.
fn final_chapter(book: &dyn Book, next: ChapterId) -> Result<Option<ChapterId>> {
    let Some((last, _)) = book.before(next) else { return Ok(None) };
    for id in book.ids(Folder::Cards).filter(|id| id.number() == last.number() && *id <= last) {
        if book.card(id)?.is_some_and(|card| card.is_final) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

fn at_card(book: &dyn Book, id: ChapterId, card: &Card) -> Result<Cursor> {
    let path = book.path(Folder::Cards, id);
    if card.by_author {
        return Ok(Cursor::at(
            Action::AwaitAuthorChapter,
            id,
            msg!("cursor.by_author", chapter = id, path = &book.path(Folder::Chapters, id)),
        ));
    }
    let (approval, settings) = (book.approval(id, card)?, book.settings());
    if approval.is_none() || !card.problems.is_empty() {
        if let Some(proposal) = open_proposal(book, Folder::Cards, id, Source::Outliner)? {
            let reason = msg!("cursor.card_proposed", chapter = id, id = proposal);
            return Ok(Cursor::at(Action::AwaitCardApproval, id, reason).awaiting(Awaited::Proposal(proposal)));
        }
        let work = book.work(id)?;
        let is_thin =
            work.card == Some(card.hash) && !work.expanded && card.is_thin(settings.length, settings.language);
        let reason = match work.card_note {
            Some(note) => Some(msg!("cursor.card_returned", chapter = id, note = note)),
            None if !card.problems.is_empty() => {
                Some(msg!("cursor.card_faulty", path = &path, problems = card.problems.clone()))
            }
            None => is_thin.then(|| msg!("cursor.card_thin", chapter = id)),
        };
        if let Some(reason) = reason {
            return Ok(Cursor::at(Action::RepairOutlineCards, id, reason));
        }
    }
    if let Some(name) = missing_lore(book, card).next() {
        return Ok(Cursor::at(Action::ResolveWorld, id, msg!("cursor.needs_world", path = &path, name = name)));
    }
    for name in &card.needs {
        let profile = Lore::find(book.world(), name).map(|lore| &lore.profile);
        let unreadable = || {
            book.world()
                .iter()
                .map(|lore| &lore.profile)
                .find(|profile| profile.text.is_empty() && profile.fault.is_some())
        };
        if let Some(profile) = profile.or_else(unreadable).filter(|profile| profile.pending || profile.fault.is_some())
        {
            let pending = || msg!("cursor.pending_world", chapter = id, name = profile.name(), path = &profile.path);
            let reason = profile.fault.as_ref().map_or_else(pending, |fault| fault.message.clone());
            return Ok(Cursor::at(Action::ResolveWorld, id, reason).awaiting(Awaited::File(profile.path.clone())));
        }
    }
    if approval.is_none() {
        return Ok(Cursor::at(Action::AwaitCardApproval, id, msg!("cursor.approve", chapter = id)));
    }
    Ok(at_decision(book, id)?
        .unwrap_or_else(|| Cursor::at(Action::ContinueExistingCards, id, msg!("cursor.draft", chapter = id))))
}

/// What a card needs that the world has no entry for.
pub fn missing_lore<'a>(book: &'a dyn Book, card: &'a Card) -> impl Iterator<Item = &'a String> {
    card.needs.iter().filter(|name| Lore::find(book.world(), name).is_none() && lore_fault(book, name).is_none())
}

fn at_decision(book: &dyn Book, chapter: ChapterId) -> Result<Option<Cursor>> {
    let open = decisions::open(book)?.into_iter().find(|(_, decision)| decision.chapter <= chapter);
    Ok(open.map(|(id, decision)| {
        Cursor::at(Action::AwaitDecision, chapter, msg!("cursor.decision", id = id, question = decision.question))
            .awaiting(Awaited::Decision(id))
    }))
}

fn is_past_outline(book: &dyn Book, id: ChapterId) -> Result<bool> {
    Ok(outline::is_used_up(&book.document(&BookPath::outline())?, id))
}

/// Cards that have no text yet.
pub fn pending_cards(book: &dyn Book) -> impl Iterator<Item = ChapterId> {
    book.ids(Folder::Cards).filter(|&id| book.prose_path(id).is_none())
}

/// The lowest unwritten card or gap. Gaps in an import are the source's, and are left alone.
pub fn first_unwritten(book: &dyn Book) -> Result<ChapterId> {
    let lowest = Folder::ALL.iter().filter_map(|&folder| book.ids(folder).next()).min();
    let mut gap = match book.import()? {
        Some(import) => import.last.next(),
        None => lowest.map_or(ChapterId::FIRST, |id| if id.is_lettered() { id.next() } else { id }),
    };
    while book.prose_path(gap).is_some() {
        gap = gap.next();
    }
    Ok(pending_cards(book).next().map_or(gap, |card| card.min(gap)))
}

/// The run of chapters from `first` that need cards, `most` at most.
pub fn cards_to_plan(book: &dyn Book, first: ChapterId, most: usize) -> Result<Vec<ChapterId>> {
    let mut ids = Vec::new();
    for id in std::iter::successors(Some(first), |id| Some(id.next())).take(most) {
        if book.has(Folder::Cards, id) || book.prose_path(id).is_some() || is_past_outline(book, id)? {
            break;
        }
        ids.push(id);
    }
    Ok(ids)
}
