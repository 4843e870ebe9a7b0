//! The nine stages of a book. Each is derived from the folder, so none can overstate its progress.

use super::debt::{self, Among};
use super::{Action, Cursor, first_unwritten, health, outline, pending_cards, upkeep};
use crate::gate::{Chain, Report};
use crate::message::{Message, Result};
use crate::msg;
use crate::story::ledger::Kind;
use crate::story::{Book, BookPath, Folder, Profile, RevisionId, Skip, Skips, Stage};

#[derive(Debug, Clone)]
pub struct Progress {
    pub stage: Stage,
    /// Nothing, once the stage is reached.
    pub missing: Vec<Message>,
    pub skip: Option<Skip>,
}

pub fn skip_of(book: &dyn Book, stage: Stage) -> Result<Option<Skip>> {
    let skips: Skips = book.record(&BookPath::skips())?.unwrap_or_default();
    Ok(skips.all.into_iter().rfind(|skip| skip.stage == stage))
}

/// What one of the five stages before the first card lacks. The later ones lack nothing here.
pub fn groundwork(book: &dyn Book, stage: Stage) -> Result<Option<Message>> {
    let is_canon = |profile: &Profile| !profile.pending && profile.fault.is_none();
    let outline = || book.document(&BookPath::outline());
    Ok(match stage {
        Stage::Topic => book.document(&BookPath::premise())?.is_empty().then(|| msg!("missing.premise")),
        Stage::Setting => (!book.world().iter().any(|lore| is_canon(&lore.profile))).then(|| msg!("missing.world")),
        Stage::Character => (!book.cast().iter().any(|one| is_canon(&one.profile))).then(|| msg!("missing.cast")),
        Stage::Outline => outline()?.is_empty().then(|| msg!("missing.outline")),
        Stage::Volume => (!outline::has_volumes(&outline()?)).then(|| msg!("missing.volumes")),
        _ => None,
    })
}

pub fn stages(chain: &Chain<'_>, reports: &[&Report]) -> Result<Vec<Progress>> {
    let progress = |&stage: &Stage| {
        let missing = groundwork(chain.book, stage)?.into_iter().chain(later(chain, reports, stage)?).collect();
        Ok(Progress { stage, missing, skip: skip_of(chain.book, stage)? })
    };
    Stage::ALL.iter().map(progress).collect()
}

fn later(chain: &Chain<'_>, reports: &[&Report], stage: Stage) -> Result<Vec<Message>> {
    let book = chain.book;
    let next = first_unwritten(book)?;
    let unwritten = book.listing(Folder::Chapters).is_empty().then(|| msg!("missing.chapter"));
    let counted = |count: usize, message: fn(usize) -> Message| (count > 0).then(|| message(count));
    let missing = match stage {
        Stage::Chapter => {
            let mut is_approved = false;
            for id in book.ids(Folder::Cards).rev() {
                is_approved =
                    is_approved || book.card(id)?.map(|card| book.approval(id, &card)).transpose()?.flatten().is_some();
            }
            vec![(!is_approved).then(|| msg!("missing.card", chapter = next))]
        }
        Stage::Writing => vec![unwritten],
        Stage::Revision => vec![
            unwritten,
            counted(health::faults(book).len(), |count| msg!("missing.mending", count = count)),
            counted(debt::concerns(book, reports, Among::Blocks)?.len(), |count| {
                msg!("missing.settling", count = count)
            }),
            counted(upkeep::stale(book).len(), |count| msg!("missing.refresh", count = count)),
        ],
        Stage::Done => {
            let open =
                [Kind::Thread, Kind::Pledge].iter().map(|&kind| book.memory().open_before(kind, next).count()).sum();
            let waiting = book.listing(Folder::Drafts).len() + book.revision_ids(RevisionId::OPEN)?.len();
            vec![
                (Cursor::held_up(chain)? != Action::BookComplete).then(|| msg!("missing.ending")),
                counted(pending_cards(book).count(), |count| msg!("missing.written", count = count)),
                counted(waiting, |count| msg!("missing.review", count = count)),
                counted(open, |count| msg!("missing.closing", count = count)),
            ]
        }
        _ => Vec::new(),
    };
    Ok(missing.into_iter().flatten().collect())
}
