//! The state of the story at any chapter, from the ledgers that still agree with their text.

use std::sync::{Arc, OnceLock};

use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ledger::{Claim, Gist, Hand, Kind, Ledger, Slot, State};
use super::{Book, BookPath, ChapterId, Roster};
use crate::message::{Error, Result};
use crate::prose::{Key, Mark, Quotable, Trace};

/// A ledger's file, as it was read.
#[derive(Debug, Clone)]
pub struct Filed {
    pub id: ChapterId,
    pub path: BookPath,
    pub ledger: Result<Arc<Ledger>>,
}

crate::named_enum! {
    pub enum Freshness {
        Current = "current",
        /// The text has changed since the keeper read it.
        Stale = "stale",
        /// All of it is the author's, and the keeper has not read the chapter.
        Handwritten = "handwritten",
    }
}

/// A readable ledger, held against its chapter's present text.
#[derive(Debug, Clone)]
pub struct Page {
    pub id: ChapterId,
    pub path: BookPath,
    pub ledger: Arc<Ledger>,
    pub freshness: Freshness,
    /// The keeper's entries whose evidence is gone. They count for nothing.
    pub fallen: Vec<usize>,
}

impl Page {
    fn of(book: &dyn Book, filed: &Filed) -> Result<Self> {
        let (ledger, text) = (filed.ledger.clone()?, book.prose_path(filed.id));
        let hash = text.and_then(|path| book.features(path).ok()).map(|features| features.hash);
        let has_keepers = || ledger.claims().any(|claim| claim.hand == Hand::Keeper);
        let freshness = match &ledger.stamp {
            Some(stamp) if Some(stamp.text) == hash => Freshness::Current,
            None if !has_keepers() => Freshness::Handwritten,
            _ => Freshness::Stale,
        };
        let fallen = if freshness == Freshness::Stale {
            fallen(&ledger, &text.and_then(|path| book.read(path).ok().flatten()).unwrap_or_default())
        } else {
            Vec::new()
        };
        Ok(Self { id: filed.id, path: filed.path.clone(), ledger, freshness, fallen })
    }

    /// The entries that count, with their lines.
    pub fn standing(&self) -> impl Iterator<Item = &(u32, Arc<Claim>)> {
        self.ledger.claims.iter().enumerate().filter(|(index, _)| !self.fallen.contains(index)).map(|(_, entry)| entry)
    }

    /// Nothing if the keeper wrote it for another text.
    pub fn summary(&self) -> Option<&str> {
        let holds = self.freshness != Freshness::Stale || self.ledger.summary_is_authors();
        Some(self.ledger.summary.as_str()).filter(|summary| holds && !summary.is_empty())
    }

    pub fn tags(&self) -> &[String] {
        if self.freshness != Freshness::Stale || self.ledger.tags_are_authors() { &self.ledger.tags } else { &[] }
    }
}

/// The keeper's entries that `text` does not bear out.
pub fn fallen(ledger: &Ledger, text: &str) -> Vec<usize> {
    let text = Quotable::new(text);
    let is_fallen = |claim: &Claim| claim.hand == Hand::Keeper && text.find(claim.evidence()).is_none();
    ledger.claims().enumerate().filter(|(_, claim)| is_fallen(claim)).map(|(index, _)| index).collect()
}

#[derive(Debug, Clone)]
pub struct Step {
    pub chapter: ChapterId,
    pub line: u32,
    pub claim: Arc<Claim>,
    /// Copied from the claim, since a whole-book check compares far more steps than it reads.
    pub value: Gist,
}

impl Step {
    pub fn new(chapter: ChapterId, line: u32, claim: &Arc<Claim>) -> Self {
        Self { chapter, line, claim: Arc::clone(claim), value: claim.gist }
    }
}

/// Every value that one thing has had, in the story's order.
#[derive(Debug)]
pub struct Track {
    pub slot: Slot,
    pub steps: Vec<Step>,
}

impl Track {
    pub fn before(&self, id: ChapterId) -> &[Step] {
        &self.steps[..self.steps.partition_point(|step| step.chapter < id)]
    }

    /// For a thread or a pledge: how it stands as `id` begins, if it is open.
    pub fn open_before(&self, id: ChapterId) -> Option<Open<'_>> {
        let steps = self.before(id);
        let is_open = |step: &&Step| {
            matches!(step.claim.state, Some(State::Planted | State::Advanced | State::Rescheduled | State::Made))
        };
        let run = &steps[steps.len() - steps.iter().rev().take_while(is_open).count()..];
        Some(Open { first: run.first()?, last: run.last()?, due: run.iter().rev().find_map(|step| step.claim.due) })
    }
}

pub struct Open<'a> {
    pub first: &'a Step,
    pub last: &'a Step,
    pub due: Option<u32>,
}

impl Open<'_> {
    /// The chapter in which it was due is written, and `next` is not.
    pub fn is_overdue(&self, next: ChapterId) -> bool {
        self.due.is_some_and(|due| ChapterId::numbered(due) < next)
    }
}

#[derive(Debug, Default)]
struct Tracks {
    all: Vec<Track>,
    by_slot: FxHashMap<Slot, u32>,
    by_subject: FxHashMap<Key, Vec<u32>>,
}

impl Tracks {
    fn enter(&mut self, slot: Slot, step: Step) {
        let index = *self.by_slot.entry(slot).or_insert_with(|| {
            let index = self.all.len() as u32;
            for subject in [slot.subject, slot.other].into_iter().filter(|subject| !subject.is_empty()) {
                self.by_subject.entry(subject).or_default().push(index);
            }
            // Most things are said only once.
            self.all.push(Track { slot, steps: Vec::with_capacity(1) });
            index
        });
        self.all[index as usize].steps.push(step);
    }
}

/// The value that a fact or a relation had before its present one, for as long as that is so.
#[derive(Debug)]
pub struct Former {
    pub trace: Trace,
    after: ChapterId,
    through: Option<ChapterId>,
    track: u32,
    old: u32,
    now: u32,
}

impl Former {
    fn all_of(track: &Track, index: u32) -> impl Iterator<Item = Self> {
        let mut last_change = None;
        track.steps.array_windows().zip(1..).filter_map(move |([before, step], now)| {
            if before.value.key != step.value.key {
                last_change = before.value.trace.map(|trace| (trace, now - 1));
            }
            let ((trace, old), next) = (last_change?, track.steps.get(now as usize + 1));
            Some(Self { trace, after: step.chapter, through: next.map(|next| next.chapter), track: index, old, now })
        })
    }

    /// Its track, the step that gave it, and the step that stands instead with all that follow.
    pub fn steps<'a>(&self, memory: &'a Memory) -> (&'a Track, &'a Step, &'a [Step]) {
        let track = &memory.tracks()[self.track as usize];
        (track, &track.steps[self.old as usize], &track.steps[self.now as usize..])
    }
}

#[derive(Debug)]
pub struct Memory {
    pub pages: Vec<Page>,
    /// Ledgers that can't be read. Nothing from their chapters on is known for sure.
    pub faults: Vec<(ChapterId, Error)>,
    roster: Arc<Roster>,
    tracks: OnceLock<Tracks>,
    first_said: OnceLock<FxHashMap<Mark, ChapterId>>,
    /// Each subject's lie together, since every chapter looks through those of everyone in it.
    formers: OnceLock<FxHashMap<Key, Vec<Former>>>,
}

impl Memory {
    pub fn of(book: &dyn Book, roster: Arc<Roster>) -> Self {
        if !book.ledgers().is_empty() {
            // Analysed first, because doing it inside the pool would leave workers waiting on themselves.
            book.written();
        }
        let read =
            |filed: &Filed| Page::of(book, filed).map_or_else(|fault| Either::Right((filed.id, fault)), Either::Left);
        let (pages, faults) = book.ledgers().par_iter().partition_map(read);
        Self { pages, faults, roster, tracks: OnceLock::new(), first_said: OnceLock::new(), formers: OnceLock::new() }
    }

    fn indexed(&self) -> &Tracks {
        self.tracks.get_or_init(|| {
            let mut tracks = Tracks::default();
            for page in &self.pages {
                for (line, claim) in page.standing() {
                    let step = Step::new(page.id, *line, claim);
                    tracks.enter(slot_of(claim, &self.roster), step);
                }
            }
            tracks
        })
    }

    pub fn tracks(&self) -> &[Track] {
        &self.indexed().all
    }

    pub fn page(&self, id: ChapterId) -> Option<&Page> {
        self.pages.binary_search_by_key(&id, |page| page.id).ok().map(|index| &self.pages[index])
    }

    pub fn track(&self, slot: Slot) -> Option<&Track> {
        let tracks = self.indexed();
        tracks.by_slot.get(&slot).map(|&index| &tracks.all[index as usize])
    }

    /// Everything about one person or thing, by its identity.
    pub fn about(&self, subject: Key) -> impl Iterator<Item = &Track> {
        let tracks = self.indexed();
        tracks.by_subject.get(&subject).into_iter().flatten().map(|&index| &tracks.all[index as usize])
    }

    /// What was said of a subject and has been replaced as `id` begins, life and death aside.
    pub fn replaced(&self, subject: Key, id: ChapterId) -> impl Iterator<Item = &Former> {
        let describes = |slot: Slot| matches!(slot.kind, Kind::Fact | Kind::Relation) && !slot.is_life();
        let gather = || {
            let mut formers = FxHashMap::<_, Vec<_>>::default();
            let tracks = self.tracks().iter().zip(0..);
            for (track, index) in tracks.filter(|(track, _)| track.steps.len() > 1 && describes(track.slot)) {
                formers.entry(track.slot.subject).or_default().extend(Former::all_of(track, index));
            }
            formers
        };
        let formers = self.formers.get_or_init(gather).get(&subject).into_iter().flatten();
        formers.filter(move |former| former.after < id && former.through.is_none_or(|through| id <= through))
    }

    /// The entry by which somebody is dead as `id` begins.
    pub fn death_before(&self, subject: Key, id: ChapterId) -> Option<&Step> {
        let steps = self.track(Slot::life_of(subject))?.before(id);
        steps.iter().rev().take_while(|step| step.claim.state == Some(State::Dead)).last()
    }

    /// The threads or pledges that are open as `id` begins.
    pub fn open_before(&self, kind: Kind, id: ChapterId) -> impl Iterator<Item = Open<'_>> {
        self.tracks().iter().filter(move |track| track.slot.kind == kind).filter_map(move |track| track.open_before(id))
    }

    /// Whether some chapter before `id` says this, superseded or not.
    pub fn says_before(&self, mark: Mark, id: ChapterId) -> bool {
        let gather = || {
            let latest_first = self.pages.iter().rev();
            latest_first.flat_map(|page| page.standing().map(|(_, claim)| (claim.mark(), page.id))).collect()
        };
        self.first_said.get_or_init(gather).get(&mark).is_some_and(|&first| first < id)
    }

    /// The unreadable ledgers that the state as `id` begins would need.
    pub fn faults_before(&self, id: ChapterId) -> impl Iterator<Item = &Error> {
        self.faults.iter().filter(move |(chapter, _)| *chapter < id).map(|(_, fault)| fault)
    }
}

/// An entry's slot, whichever of their names it gives people and in whichever order.
pub fn slot_of(claim: &Claim, roster: &Roster) -> Slot {
    let (subject, other) = (roster.identity(claim.slot.subject), roster.identity(claim.slot.other));
    match claim.kind() {
        Kind::Thread => claim.slot,
        Kind::Relation => Slot { subject: subject.min(other), other: subject.max(other), ..claim.slot },
        _ => Slot { subject, ..claim.slot },
    }
}

/// The names in ledgers that are worth finding in the text though the cast may lack them: the
/// dead, and whoever keeps coming up.
pub fn regulars(ledgers: &[Filed]) -> Vec<&str> {
    const OFTEN: usize = 3;
    let mut counts: FxHashMap<Key, (&str, usize)> = FxHashMap::default();
    for claim in ledgers.iter().filter_map(|filed| filed.ledger.as_ref().ok()).flat_map(|ledger| ledger.claims()) {
        if claim.kind() != Kind::Thread && !claim.slot.is_readers() {
            let weight = if claim.state == Some(State::Dead) { OFTEN } else { 1 };
            counts.entry(claim.slot.subject).or_insert((claim.subject(), 0)).1 += weight;
        }
    }
    let mut names: Vec<&str> =
        counts.into_values().filter(|(_, count)| *count >= OFTEN).map(|(name, _)| name).collect();
    names.sort_unstable();
    names
}
