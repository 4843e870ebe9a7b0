//! What the book has cost, and whether its writer is flagging.

use rayon::prelude::*;

use crate::message::{Message, Result};
use crate::msg;
use crate::story::{Book, ChapterId, Folder, Work};

/// Every chapter that agents have worked on, in order.
pub fn all_work(book: &dyn Book) -> Result<Vec<(ChapterId, Work)>> {
    let mut ids: Vec<ChapterId> =
        book.files(Work::FOLDER)?.iter().filter_map(|path| path.stem().parse().ok()).collect();
    ids.sort_unstable();
    ids.par_iter().map(|&id| Ok((id, book.work(id)?))).collect()
}

/// A warning if the last six first drafts have got steadily shorter, each against its own target.
pub fn fatigue(book: &dyn Book) -> Result<Option<Message>> {
    const WATCHED: usize = 6;
    let latest = book.ids(Folder::Drafts).rev().chain(book.ids(Folder::Chapters).rev()).take(2 * WATCHED);
    let mut shares = Vec::new();
    for id in latest {
        let first = book.work(id)?.first_draft;
        shares.extend(first.map(|first| (id, 100 * u64::from(first.length) / u64::from(first.target.max(1)))));
    }
    let Some(&shares) = shares.first_chunk::<WATCHED>() else { return Ok(None) };
    let sum = |half: &[(ChapterId, u64)]| half.iter().map(|(_, share)| share).sum::<u64>();
    let (newer, older) = shares.split_at(WATCHED / 2);
    let falls = shares.windows(2).filter(|pair| pair[0].1 < pair[1].1).count();
    let (first, last) = (shares[WATCHED - 1], shares[0]);
    let is_flagging = falls >= WATCHED - 2 && 100 * sum(newer) < 85 * sum(older) && last.1 < 100;
    Ok(is_flagging.then(|| msg!("run.fatigue", first = first.0, last = last.0, was = first.1, now = last.1)))
}
