//! Where a draft stands: past the gates or not, and still following the story or not.

use super::ladder::{self, Step};
use crate::gate::{Chain, Report};
use crate::message::{Message, Result};
use crate::msg;
use crate::prose::TextHash;
use crate::story::{Book, ChapterId, Exemption, Exemptions, Folder, Scope, Work};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passing,
    Unlocked,
    Blocked(Step),
    /// By something that no repair could mend: its ledger, or a malformed file.
    Held,
}

#[derive(Debug, Clone)]
pub struct Draft {
    pub report: Report,
    pub work: Work,
    pub standing: Standing,
    /// The story that it was written to follow has changed.
    pub stale: bool,
}

impl Draft {
    pub fn all(chain: &Chain<'_>) -> Result<Vec<Self>> {
        chain.book.ids(Folder::Drafts).map(|id| Self::assess(chain, id)).collect()
    }

    pub fn assess(chain: &Chain<'_>, id: ChapterId) -> Result<Self> {
        let book = chain.book;
        let (report, work) = (chain.check(id)?, book.work(id)?);
        let standing = if !report.unread.is_empty() {
            Standing::Held
        } else if !report.is_blocked() {
            Standing::Passing
        } else if unlock_of(book, &report)?.is_some() {
            Standing::Unlocked
        } else if report.blocks().all(|finding| finding.rule.is_authors()) {
            Standing::Held
        } else {
            Standing::Blocked(ladder::next(&work, book.card(id)?.as_ref()))
        };
        let ending = ending_before(book, id)?;
        let stale =
            work.orphaned || work.follows.is_some_and(|follows| follows != ending) || !facts_stand(book, id, &work);
        Ok(Self { report, work, standing, stale })
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self.standing, Standing::Blocked(_) | Standing::Held)
    }

    /// What else the author should know before deciding about it.
    pub fn cautions(&self, book: &dyn Book) -> Result<Vec<Message>> {
        let (work, card, hash) = (&self.work, book.card(self.report.id)?, self.report.features.hash);
        let advice =
            ladder::advice(work, card.as_ref()).filter(|advice| self.is_blocked() && !advice.diagnosis.is_empty());
        let advice = advice
            .map(|advice| [&advice.diagnosis, &advice.strategy, &advice.card_change].map(String::as_str).join(" "));
        let cautions = [
            advice.map(|advice| msg!("banner.advice", advice = advice.trim())),
            work.ahead.then(|| msg!("banner.ahead")),
            (work.unreviewed == Some(hash)).then(|| msg!("banner.unreviewed")),
        ];
        Ok(cautions.into_iter().flatten().collect())
    }

    /// What keeps it from being accepted.
    pub fn obstacles(&self) -> Vec<Message> {
        self.report.unread.iter().map(|fault| fault.message.clone()).chain(self.report.block_messages()).collect()
    }
}

/// Whether everything that the draft was told is still so. What has been added does not count.
fn facts_stand(book: &dyn Book, id: ChapterId, work: &Work) -> bool {
    let memory = book.memory();
    // An unreadable ledger holds the draft anyway, and its facts may be back in a moment.
    if work.rests_on.is_empty() || memory.faults_before(id).next().is_some() {
        return true;
    }
    work.rests_on.iter().all(|&mark| memory.says_before(mark, id))
}

pub fn ending_before(book: &dyn Book, id: ChapterId) -> Result<TextHash> {
    book.before(id).map_or(Ok(TextHash::default()), |(_, path)| Ok(book.features(path)?.ending))
}

/// The unlock that names this book, this very text and every block that it has.
pub fn unlock_of(book: &dyn Book, report: &Report) -> Result<Option<Exemption>> {
    let exemptions: Exemptions = book.record(&Exemptions::path(report.id))?.unwrap_or_default();
    Ok(exemptions.all.into_iter().rfind(|exemption| {
        let Scope::Unlock { text, .. } = exemption.scope else { return false };
        let named =
            exemption.book == book.settings().id && exemption.chapter == report.id && text == report.features.hash;
        named && report.blocks().all(|finding| exemption.findings.contains(&finding.id()))
    }))
}
