//! The whole book at a glance, worked out off the UI thread.

use std::collections::BTreeMap;

use crate::failed;
use crate::gate::{Chain, Metrics, Report, Severity};
use crate::message::{Error, Result};
use crate::ops::inspect;
use crate::plan::queue::{self, Entry, Item};
use crate::plan::serial::Serial;
use crate::plan::{self, Cursor};
use crate::story::{BookPath, ChapterId, Folder, Lore, Metric, Recap, Settings};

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
}

impl Overview {
    pub fn of(chain: &Chain<'_>) -> Result<Self> {
        let book = chain.book;
        let paths = inspect::all_prose(book);
        let reports = chain.check_files(&paths)?;
        let queue = queue::entries(chain, &reports.iter().flatten().collect::<Vec<_>>())?;
        let next_unwritten = plan::first_unwritten(book)?;
        let blank = |id, stage| Chapter { id, stage, title: String::new(), metrics: None, worst: None, drift: 0.0 };
        let mut chapters = BTreeMap::from([(next_unwritten, blank(next_unwritten, Stage::Unplanned))]);
        for id in plan::pending_cards(book) {
            let stage =
                if queue.iter().any(|entry| entry.item == Item::Card(id)) { Stage::Planned } else { Stage::Approved };
            chapters.insert(
                id,
                Chapter { title: book.card(id)?.map(|card| card.title).unwrap_or_default(), ..blank(id, stage) },
            );
        }
        let mut length = 0;
        for ((folder, id), report) in paths.iter().filter_map(|path| path.chapter()).zip(&reports) {
            let waits_as = |item| queue.iter().any(|entry| entry.item == item);
            let stage = match (folder, report) {
                (_, Err(_)) => Stage::Unreadable,
                (Folder::Chapters, Ok(report)) => {
                    length += u64::from(report.features.length);
                    Stage::Accepted
                }
                _ if waits_as(Item::Blocked(id)) => Stage::Blocked,
                _ if waits_as(Item::Stale(id)) => Stage::Stale,
                _ => Stage::Drafted,
            };
            chapters.insert(
                id,
                report.as_ref().map_or_else(|_| blank(id, stage), |report| measured(blank(id, stage), report)),
            );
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
        for folder in ["", "notes", Recap::FOLDER, BookPath::LEDGERS] {
            files.extend(book.files(folder)?.into_iter().map(|path| Named { path, names: Vec::new() }));
        }
        let unnumbered = inspect::unnumbered(book)?.into_iter().map(|path| failed!("error.unnumbered", path = &path));
        Ok(Self {
            settings: book.settings().clone(),
            cursor: Cursor::of(chain)?,
            chapters: chapters.into_values().collect(),
            approvals: inspect::approvals(book)?,
            faults: reports.into_iter().filter_map(Result::err).chain(unnumbered).collect(),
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
        metrics: Some(report.metrics),
        worst: report.findings.first().map(|finding| finding.severity),
        drift: Metric::STYLE.iter().map(|&metric| report.style.distance(metric)).fold(0.0, f64::max),
        ..chapter
    }
}
