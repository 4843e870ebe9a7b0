//! Quality debt: what the gates and the health check find, less what the author has settled.

use std::collections::BTreeMap;

use super::health::{self, Check};
use crate::gate::{Report, Rule, Severity};
use crate::message::{Message, Result};
use crate::prose::Mark;
use crate::story::{Book, BookPath, ChapterId, Exemptions, FindingId, Folder, Scope};

crate::named_enum! {
    pub enum Tier {
        /// Go back and look: a block stands in an accepted chapter, unlocked or not.
        Hard = "hard",
        /// Plan for it: the story is at odds with itself or with its promises.
        Major = "major",
        /// Write on.
        Minor = "minor",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Rule(Rule),
    Check(Check),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Concern {
    pub cause: Cause,
    pub tier: Tier,
    pub chapter: ChapterId,
    pub path: BookPath,
    pub line: u32,
    pub finding: FindingId,
    pub message: Message,
}

impl Concern {
    pub(super) fn new(
        cause: Cause,
        tier: Tier,
        chapter: ChapterId,
        path: BookPath,
        line: u32,
        evidence: &str,
        message: Message,
    ) -> Self {
        let rule = match cause {
            Cause::Rule(rule) => rule.id(),
            Cause::Check(check) => check.id(),
        };
        Self { cause, tier, chapter, path, line, finding: FindingId::new(rule, evidence), message }
    }

    /// Short enough to type.
    pub fn id(&self) -> Mark {
        Mark::of([self.chapter.to_string().as_str(), &self.finding.rule, &self.finding.evidence])
    }

    pub fn can_settle(&self) -> bool {
        !matches!(self.cause, Cause::Check(check) if !check.can_settle())
    }
}

/// Which of the book's concerns are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Among {
    /// Continuity in every chapter and draft, and the whole-book checks.
    Health,
    /// Every finding in accepted chapters that were not imported, and the whole-book checks.
    Debt,
    /// Only the blocks among those.
    Blocks,
    /// Continuity in imported chapters, which the keeper's reading of them brought to light.
    Backfill,
}

/// The gravest first. `reports` are those of all chapters.
pub fn concerns(book: &dyn Book, reports: &[&Report], among: Among) -> Result<Vec<Concern>> {
    let imported = book.import()?.map(|import| import.last);
    let mut found = match among {
        Among::Health | Among::Debt => health::concerns(book)?,
        Among::Backfill if imported.is_some() && !book.ledgers().is_empty() => health::people(book)?
            .into_iter()
            .filter(|concern| concern.path.ledger().is_some_and(|id| Some(id) <= imported))
            .collect(),
        _ => Vec::new(),
    };
    for report in reports {
        let (is_history, is_draft) = (Some(report.id) <= imported, book.has(Folder::Drafts, report.id));
        for finding in report.findings.iter().filter(|finding| finding.severity != Severity::Info) {
            let wanted = match among {
                Among::Health => finding.rule.is_continuity(),
                Among::Debt => !is_history && !is_draft,
                Among::Blocks => !is_history && !is_draft && finding.blocks(),
                Among::Backfill => is_history && finding.rule.is_continuity(),
            };
            let tier = match finding.severity {
                Severity::Block => Tier::Hard,
                _ if finding.rule.is_continuity() && finding.rule != Rule::DeadCharacter => Tier::Major,
                _ => Tier::Minor,
            };
            if let Some(path) = book.prose_path(report.id).filter(|_| wanted) {
                let (cause, message) = (Cause::Rule(finding.rule), finding.message.clone());
                found.push(Concern::new(
                    cause,
                    tier,
                    report.id,
                    path.clone(),
                    finding.line,
                    &finding.evidence,
                    message,
                ));
            }
        }
    }
    if !found.is_empty() {
        let records: BTreeMap<ChapterId, Exemptions> = book.records(Exemptions::FOLDER)?.into_iter().collect();
        found.retain(|concern| {
            let mut own = records.get(&concern.chapter).into_iter().flat_map(|records| &records.all);
            let scope = Scope::Settle { hard: concern.tier == Tier::Hard };
            !own.any(|record| record.scope == scope && record.findings.contains(&concern.finding))
        });
    }
    found.sort_by_key(|concern| (concern.tier, concern.chapter, concern.line));
    Ok(found)
}
