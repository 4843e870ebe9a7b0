//! The whole book at a glance, worked out off the UI thread.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::failed;
use crate::gate::{Chain, Metrics, Report, Severity, Smell};
use crate::message::{Error, Result};
use crate::ops::inspect;
use crate::plan::queue::{self, Entry, Item};
use crate::plan::serial::Serial;
use crate::plan::{self, Cursor};
use crate::prose::TextHash;
use crate::story::{BookPath, ChapterId, Folder, Lore, Metric, Recap, Settings, Written};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Accepted,
    Drafted,
    Blocked,
    Stale,
    Approved,
    Planned,
    /// The next chapter, before it has a card.
    Unplanned,
    Unreadable,
}

impl Stage {
    pub fn is_draft(self) -> bool {
        matches!(self, Self::Drafted | Self::Blocked | Self::Stale)
    }
}

#[derive(Debug, Clone)]
pub struct Chapter {
    pub id: ChapterId,
    pub stage: Stage,
    pub title: String,
    text: Option<TextHash>,
    pub metrics: Option<Metrics>,
    pub worst: Option<Severity>,
    /// How far its furthest metric is from the author's mean, in standard deviations.
    pub drift: f64,
}

/// A file that is no chapter, and the other names that it goes by.
#[derive(Debug, Clone)]
pub struct Named {
    pub path: BookPath,
    pub names: Vec<String>,
}

pub struct Overview {
    pub settings: Settings,
    pub cursor: Cursor,
    pub next_unwritten: ChapterId,
    pub chapters: Vec<Chapter>,
    pub queue: Vec<Entry>,
    pub files: Vec<Named>,
    /// The accepted chapters' length.
    pub length: u64,
    pub has_premise: bool,
    pub serial: Serial,
    /// How many chapters the keeper has never read.
    pub unread: usize,
    /// Approved cards, and those of them that no person approved.
    pub approvals: (usize, usize),
    /// Files that could not be read or do not count.
    pub faults: Vec<Error>,
    /// Whether every chapter has been judged as it now stands.
    pub is_whole: bool,
}

/// A book with no more chapters than this is judged whole before it is shown.
const AT_ONCE: usize = 48;

/// What an overview passes on to the next, for the chapters that are not judged at once.
#[derive(Default)]
pub struct Survey {
    chapters: Vec<Chapter>,
    debts: Vec<ChapterId>,
    backfill: Option<Entry>,
    approvals: (usize, usize),
}

impl Survey {
    fn chapter(&self, id: ChapterId) -> Option<&Chapter> {
        self.chapters.binary_search_by_key(&id, |chapter| chapter.id).ok().map(|index| &self.chapters[index])
    }
}

type Judged<'a> = Vec<(&'a BookPath, Result<Report>)>;

impl Overview {
    /// Judges drafts, debts and what has just changed, and takes the rest of a long book from `earlier`.
    pub fn at_once(chain: &Chain<'_>, earlier: &Survey) -> Result<Self> {
        let (book, mut prose) = (chain.book, chain.book.all_prose());
        let is_whole = prose.len() <= AT_ONCE;
        if !is_whole {
            let is_new = |one: &&Written| {
                earlier.chapter(one.id).and_then(|chapter| chapter.text)
                    != one.features.as_ref().ok().map(|features| features.hash)
            };
            let mut changed: Vec<_> = book.written().iter().filter(is_new).map(|one| one.id).collect();
            changed.truncate(if changed.len() > AT_ONCE { 0 } else { AT_ONCE });
            prose.retain(|(id, _)| {
                changed.contains(id) || book.has(Folder::Drafts, *id) || earlier.debts.binary_search(id).is_ok()
            });
        }
        let paths: Vec<_> = prose.into_iter().map(|(_, path)| path).collect();
        let reports = chain.check_files(&paths)?;
        Self::of(chain, paths.into_iter().zip(reports).collect(), (!is_whole).then_some(earlier))
    }

    /// Judges every chapter, on one core so that the other is free for keys. Nothing if it is called off.
    pub fn whole(chain: &Chain<'_>, called_off: &AtomicBool) -> Option<Result<Self>> {
        let paths = inspect::all_prose(chain.book);
        chain.prepare_for(paths.len()).ok()?;
        let judge = |path| (!called_off.load(Ordering::Relaxed)).then(|| (path, chain.check_file(path)));
        Some(Self::of(chain, paths.into_iter().map(judge).collect::<Option<_>>()?, None))
    }

    pub fn survey(&self) -> Survey {
        let debts = self.queue.iter().filter_map(|entry| if let Item::Debt(id) = entry.item { Some(id) } else { None });
        Survey {
            chapters: self.chapters.clone(),
            debts: debts.collect(),
            backfill: self.queue.iter().find(|entry| entry.item == Item::Backfill).cloned(),
            approvals: self.approvals,
        }
    }

    /// With no `earlier` survey, every chapter has been `judged`.
    fn of(chain: &Chain<'_>, judged: Judged<'_>, earlier: Option<&Survey>) -> Result<Self> {
        let book = chain.book;
        let reports: Vec<_> = judged.iter().filter_map(|(_, report)| report.as_ref().ok()).collect();
        let mut queue = queue::entries(chain, &reports)?;
        queue.extend(earlier.map_or_else(|| queue::backfill(book, &reports), |earlier| Ok(earlier.backfill.clone()))?);
        let next_unwritten = plan::first_unwritten(book)?;
        let blank =
            |id, stage| Chapter { id, stage, title: String::new(), text: None, metrics: None, worst: None, drift: 0.0 };
        let mut chapters = BTreeMap::from([(next_unwritten, blank(next_unwritten, Stage::Unplanned))]);
        for id in plan::pending_cards(book) {
            let stage =
                if queue.iter().any(|entry| entry.item == Item::Card(id)) { Stage::Planned } else { Stage::Approved };
            chapters.insert(
                id,
                Chapter { title: book.card(id)?.map(|card| card.title).unwrap_or_default(), ..blank(id, stage) },
            );
        }
        let (mut length, mut faults) = (0, Vec::new());
        for Written { id, folder, features } in book.written() {
            let chapter = match features {
                Ok(features) => {
                    length += u64::from(features.length) * u64::from(*folder == Folder::Chapters);
                    let known = earlier
                        .and_then(|earlier| earlier.chapter(*id))
                        .filter(|known| known.text == Some(features.hash));
                    let unjudged = || Chapter {
                        title: features.title.clone(),
                        text: Some(features.hash),
                        metrics: Some(Metrics::of(features, &Smell::of(features, book.lexicon()))),
                        ..blank(*id, Stage::Accepted)
                    };
                    Chapter { stage: Stage::Accepted, ..known.cloned().unwrap_or_else(unjudged) }
                }
                Err(fault) => {
                    faults.push(fault.clone());
                    blank(*id, Stage::Unreadable)
                }
            };
            chapters.insert(*id, chapter);
        }
        for ((folder, id), report) in judged.iter().filter_map(|(path, report)| Some((path.chapter()?, report))) {
            let waits_as = |item| queue.iter().any(|entry| entry.item == item);
            let stage = match (folder, report) {
                (_, Err(_)) => Stage::Unreadable,
                (Folder::Chapters, Ok(_)) => Stage::Accepted,
                _ if waits_as(Item::Blocked(id)) => Stage::Blocked,
                _ if waits_as(Item::Stale(id)) => Stage::Stale,
                _ => Stage::Drafted,
            };
            chapters.insert(
                id,
                report.as_ref().map_or_else(|_| blank(id, stage), |report| measured(blank(id, stage), report)),
            );
            faults.extend(report.as_ref().err().filter(|fault| !faults.contains(fault)).cloned());
        }
        let mut files: Vec<Named> = book
            .cast()
            .iter()
            .map(|one| Named { path: one.profile.path.clone(), names: one.profile.names.clone() })
            .collect();
        let lore = |lore: &Lore| Named {
            path: lore.profile.path.clone(),
            names: [&lore.profile.names[..], &lore.keywords].concat(),
        };
        files.extend(book.world().iter().map(lore));
        for folder in ["", "notes", Recap::FOLDER] {
            files.extend(book.files(folder)?.into_iter().map(|path| Named { path, names: Vec::new() }));
        }
        files.extend(book.ledgers().iter().map(|filed| Named { path: filed.path.clone(), names: Vec::new() }));
        faults.extend(book.unnumbered().iter().map(|path| failed!("error.unnumbered", path = path)));
        Ok(Self {
            settings: book.settings().clone(),
            cursor: Cursor::of(chain)?,
            chapters: chapters.into_values().collect(),
            approvals: earlier.map_or_else(|| inspect::approvals(book), |earlier| Ok(earlier.approvals))?,
            is_whole: earlier.is_none(),
            faults,
            has_premise: !book.document(&BookPath::premise()).unwrap_or_default().is_empty(),
            unread: plan::upkeep::unread(book).len(),
            serial: Serial::of(book)?,
            next_unwritten,
            queue,
            files,
            length,
        })
    }

    pub fn position(&self, id: ChapterId) -> Option<usize> {
        self.chapters.binary_search_by_key(&id, |chapter| chapter.id).ok()
    }

    pub fn chapter(&self, id: ChapterId) -> Option<&Chapter> {
        self.position(id).map(|index| &self.chapters[index])
    }
}

fn measured(chapter: Chapter, report: &Report) -> Chapter {
    Chapter {
        title: report.features.title.clone(),
        text: Some(report.features.hash),
        metrics: Some(report.metrics),
        worst: report.findings.first().map(|finding| finding.severity),
        drift: Metric::STYLE.iter().map(|&metric| report.style.distance(metric)).fold(0.0, f64::max),
        ..chapter
    }
}
