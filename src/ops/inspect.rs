//! Questions about a book, which change nothing.

use rayon::prelude::*;

use crate::config::{Config, Folders, Role};
use crate::gate::{Chain, Report};
use crate::message::Result;
use crate::plan::briefing::{Briefing, Cut, Part};
use crate::plan::prompt::Prompt;
use crate::plan::queue::{self, Entry};
use crate::prose::Tokens;
use crate::story::{Approval, Book, BookPath, ChapterId, Folder};

/// Every chapter and draft, in order.
pub fn all_prose(book: &dyn Book) -> Vec<&BookPath> {
    book.all_prose().into_iter().map(|(_, path)| path).collect()
}

/// Of every chapter and draft that can be read.
pub fn reports(chain: &Chain<'_>) -> Result<Vec<Report>> {
    Ok(chain.check_files(&all_prose(chain.book))?.into_iter().flatten().collect())
}

pub fn queue(chain: &Chain<'_>) -> Result<Vec<Entry>> {
    let reports = reports(chain)?;
    let reports: Vec<_> = reports.iter().collect();
    Ok(queue::entries(chain, &reports)?.into_iter().chain(queue::backfill(chain.book, &reports)?).collect())
}

/// `text` judged as if it were the chapter. The chapter's own text is judged as it always is.
pub fn check_as(chain: &Chain<'_>, id: ChapterId, text: &str) -> Result<Report> {
    let candidate = chain.check_candidate(id, text)?;
    let same = chain
        .book
        .prose_path(id)
        .is_some_and(|path| chain.book.features(path).is_ok_and(|own| own.hash == candidate.features.hash));
    if same { chain.check(id) } else { Ok(candidate) }
}

pub struct Brief {
    pub prompt: Prompt,
    pub budget: Tokens,
    /// What each part costs.
    pub parts: Vec<(Part, Tokens)>,
    pub cuts: Vec<Cut>,
}

/// What the writer would be sent, and what was left out.
pub fn brief(book: &dyn Book, id: ChapterId, folders: &Folders) -> Result<Brief> {
    let config = if book.settings().demo { Config::default() } else { Config::load(folders)? };
    let briefing = Briefing::for_draft(book, id, config.terms(Role::Writer, folders)?.context)?;
    let parts = briefing
        .parts
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(part, text)| (*part, Tokens::of(text)))
        .collect();
    Ok(Brief { prompt: Prompt::draft(&briefing)?, budget: briefing.budget, parts, cuts: briefing.cuts })
}

/// How many approved cards there are, and how many of them no person approved.
pub fn approvals(book: &dyn Book) -> Result<(usize, usize)> {
    let cards = book.listing(Folder::Cards).par_iter();
    let approvals = cards.filter_map(|(id, _)| book.record::<Approval>(&Approval::path(*id)).transpose());
    let approvals = approvals.collect::<Result<Vec<_>>>()?;
    Ok((approvals.len(), approvals.iter().filter(|approval| !approval.by_person).count()))
}
