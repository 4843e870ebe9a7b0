//! Which ledgers and recaps are behind the text.

use super::outline;
use crate::message::Result;
use crate::prose::{self, Lexicon, Names, Scan, Word, diff, words};
use crate::story::{Book, BookPath, ChapterId, Folder, Freshness, Recap, Stretch};

/// A run keeps the ledgers of this many accepted chapters up to date, and those of all drafts.
const RECENT: usize = 3;
/// The most chapters in one recap, and in a recap of recaps where the outline has no volumes.
const BLOCK: u32 = 25;
const ERA: u32 = 8 * BLOCK;

/// Whether the keeper has yet to read the chapter as it now stands. A malformed ledger is the
/// author's to mend.
pub fn needs_reading(book: &dyn Book, id: ChapterId) -> bool {
    let memory = book.memory();
    let has_text =
        book.prose_path(id).is_some_and(|path| book.features(path).is_ok_and(|features| features.tokens > 0));
    has_text
        && memory.page(id).is_none_or(|page| page.freshness != Freshness::Current)
        && memory.faults.iter().all(|(chapter, _)| *chapter != id)
}

/// Ledgers that were made from another text.
pub fn stale(book: &dyn Book) -> Vec<ChapterId> {
    let pages = book.memory().pages.iter().filter(|page| page.freshness == Freshness::Stale);
    pages.map(|page| page.id).filter(|&id| book.prose_path(id).is_some()).collect()
}

/// Chapters that the keeper has never read, the newest first.
pub fn unread(book: &dyn Book) -> Vec<ChapterId> {
    let is_new = |id| book.memory().page(id).is_none_or(|page| page.freshness == Freshness::Handwritten);
    book.all_prose().into_iter().rev().map(|(id, _)| id).filter(|&id| is_new(id) && needs_reading(book, id)).collect()
}

/// What a run reads before it goes on, in order.
pub fn recent(book: &dyn Book) -> Vec<ChapterId> {
    let mut ids: Vec<_> = book.ids(Folder::Chapters).rev().take(RECENT).chain(book.ids(Folder::Drafts)).collect();
    ids.sort_unstable();
    ids.dedup();
    ids.retain(|&id| needs_reading(book, id));
    ids
}

/// Stale ledgers, and those of recent chapters that the keeper tried and failed to make.
pub fn behind(book: &dyn Book) -> Result<Vec<ChapterId>> {
    let mut ids = stale(book);
    for id in recent(book) {
        ids.extend(book.work(id)?.unextracted.map(|_| id));
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

/// Whether an edit only touches wording: a few words here and there, with no name, figure, death
/// or denial among them.
pub fn is_small_edit(old: &str, new: &str, lexicon: &Lexicon, names: &Names) -> bool {
    const SHARE: u32 = 30;
    let (lines, mut changed) = (diff::units(old), 0);
    for hunk in diff::hunks(old, new) {
        for piece in words::pieces(&lines[hunk.old].join(" "), &hunk.new.join(" ")) {
            let words::Piece::Changed { old, new } = piece else { continue };
            for text in [old, new] {
                let tokens = Scan::of(&text).tokens;
                let matters = [Word::Death, Word::Negation].iter().any(|&word| lexicon.finds(word, &tokens));
                if matters || tokens.len() >= lexicon.sizes.shingle || text.contains(char::is_numeric) {
                    return false;
                }
                changed += tokens.len() as u32;
            }
        }
    }
    let named = |text: &str| names.locate(text).into_iter().map(|mention| mention.name).collect::<Vec<_>>();
    changed <= (prose::length_of(new, lexicon.language) / SHARE).max(lexicon.sizes.passage) && named(old) == named(new)
}

/// The runs of accepted chapters that should each have a recap, the narrow ones first.
pub fn stretches(book: &dyn Book) -> Result<Vec<Stretch>> {
    let mut numbers = book.ids(Folder::Chapters).map(ChapterId::number);
    let Some(first) = numbers.next().map(|first| first.max(1)) else { return Ok(Vec::new()) };
    let last = numbers.next_back().unwrap_or(first);
    let mut volumes = outline::stretches(&book.document(&BookPath::outline())?);
    volumes.retain(|volume| volume.last >= first && volume.first <= last);
    let (mut stretches, mut from) = (Vec::new(), first);
    while from <= last {
        let next = volumes.iter().map(|volume| volume.first).filter(|&start| start > from).min();
        let own = volumes
            .iter()
            .filter(|volume| (volume.first..=volume.last).contains(&from))
            .map(|volume| volume.last)
            .min();
        let end = own.unwrap_or(from + ERA - 1).min(next.map_or(u32::MAX, |next| next - 1));
        let blocks = (from..=end.min(last))
            .step_by(BLOCK as usize)
            .map(|first| Stretch { first, last: end.min(first + BLOCK - 1) });
        stretches.extend(blocks.chain([Stretch { first: from, last: end }]).filter(|stretch| stretch.last <= last));
        from = end.saturating_add(1);
    }
    stretches.sort_by_key(|stretch| (stretch.last - stretch.first >= BLOCK, *stretch));
    stretches.dedup();
    Ok(stretches)
}

/// The keeper's recaps that are stale, and missing ones whose chapters mostly have summaries.
pub fn recaps_due(book: &dyn Book) -> Result<Vec<Stretch>> {
    let (recaps, files) = (book.recaps()?, book.files(Recap::FOLDER)?);
    let is_summarised = |stretch: Stretch| {
        let ids: Vec<_> = book.ids(Folder::Chapters).filter(|&id| stretch.holds(id)).collect();
        let summarised = ids.iter().filter(|&&id| book.memory().page(id).is_some_and(|page| page.summary().is_some()));
        !ids.is_empty() && summarised.count() * 5 >= ids.len() * 4
    };
    let mut due = stretches(book)?;
    due.retain(|&stretch| files.iter().all(|path| Stretch::of_path(path) != Some(stretch)) && is_summarised(stretch));
    due.extend(recaps.iter().filter(|recap| recap.is_keepers && recap.is_stale(book)).map(|recap| recap.stretch));
    due.sort_by_key(|stretch| (stretch.last - stretch.first, *stretch));
    Ok(due)
}
