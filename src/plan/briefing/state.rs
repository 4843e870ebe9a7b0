//! The ledgers' state as the chapter begins, the most pertinent first.

use std::cmp::Reverse;

use super::{Gatherer, Item, Keep, Part, Purpose, Reason};
use crate::message::Result;
use crate::plan::search::Matcher;
use crate::prose::{Key, Language};
use crate::story::ledger::{Kind, State};
use crate::story::{Freshness, Open, Step};

/// More lines than this would fit in no budget.
const MOST_LINES: usize = 1500;

/// How near an entry is to the chapter, the nearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    /// The dead, and what is kept from those present.
    Crucial,
    Present,
    Elsewhere,
}

pub fn dated(step: &Step, language: Language) -> String {
    let (line, chapter) = (step.claim.line(language), step.chapter);
    language.pick(format!("{line} (ch. {chapter})"), format!("{line}（第{chapter}章）"))
}

/// A thread or a pledge: what it is, since when, and by when it is to be closed.
pub fn open_line(open: &Open<'_>, language: Language) -> String {
    let (topic, since) = (open.first.claim.topic(), open.first.chapter);
    let due = open
        .due
        .map(|due| language.pick(format!(", due by ch. {due}"), format!("，应在第{due}章前了结")))
        .unwrap_or_default();
    let notes = [open.last, open.first].map(|step| step.claim.note());
    let note = notes
        .iter()
        .find(|note| !note.is_empty())
        .map(|note| format!("{}{note}", language.colon()))
        .unwrap_or_default();
    language
        .pick(format!("{topic} (since ch. {since}{due}){note}"), format!("{topic}（始于第{since}章{due}）{note}"))
        .replace('\n', " ")
}

impl Gatherer<'_> {
    pub(super) fn state(&mut self, present: &[Key]) -> Result<()> {
        let (memory, roster, language) = (self.book.memory(), self.book.roster(), self.book.settings().language);
        if memory.pages.is_empty() {
            return Ok(());
        }
        let matcher = Matcher::new(self.book, &self.plan, false)?;
        let bearing = |Step { claim, .. }: &Step| {
            // The card names everyone present, which makes none of their entries more pertinent than the rest.
            let subject = if present.contains(&roster.identity(claim.slot.subject)) { "" } else { claim.subject() };
            Reverse(matcher.overlap(&[subject, claim.key(), claim.value(), claim.note()]))
        };
        for page in memory.pages.iter().filter(|page| page.id < self.id && page.freshness == Freshness::Stale) {
            for (_, claim) in page.fallen.iter().filter_map(|&index| page.ledger.claims.get(index)) {
                self.offer.cut(Part::Facts, Reason::Stale, || claim.topic());
            }
        }
        for (part, kind) in [(Part::Threads, Kind::Thread), (Part::Pledges, Kind::Pledge)] {
            let mut open: Vec<Open<'_>> = memory.open_before(kind, self.id).collect();
            open.sort_by_cached_key(|open| {
                (bearing(open.first).max(Reverse(2)), open.due.unwrap_or(u32::MAX), Reverse(open.last.chapter))
            });
            open.iter().for_each(|open| self.tell(part, open.first, open_line(open, language)));
        }

        let has_contract = self.purpose == Purpose::Prose && self.card.is_some_and(|card| !card.cast.is_empty());
        let is_cast = |key: Key| roster.find_key(key).is_some_and(|person| roster.person(person).entry.is_some());
        let mut lines = Vec::new();
        for track in memory.tracks().iter().filter(|track| !matches!(track.slot.kind, Kind::Thread | Kind::Pledge)) {
            let (slot, Some(step)) = (track.slot, track.before(self.id).last()) else { continue };
            let part = if slot.kind == Kind::Knowledge { Part::Knowledge } else { Part::Facts };
            let is_present = present.contains(&slot.subject) || present.contains(&slot.other) || slot.is_readers();
            let nearness = match step.claim.state {
                Some(State::Dead) => Nearness::Crucial,
                Some(State::Unaware) if is_present => Nearness::Crucial,
                Some(State::Alive) if track.before(self.id).len() == 1 => continue,
                _ if is_present => Nearness::Present,
                _ if has_contract && is_cast(slot.subject) => {
                    self.offer.cut(part, Reason::Unlisted, || step.claim.topic());
                    continue;
                }
                _ => Nearness::Elsewhere,
            };
            // What the card speaks of comes forward, however long ago it was settled.
            let bearing = bearing(step);
            let nearness = if bearing.0 > 0 { nearness.min(Nearness::Present) } else { nearness };
            lines.push(((nearness, bearing, Reverse(step.chapter)), part, step));
        }
        lines.sort_by_key(|(rank, ..)| *rank);
        for (index, (_, part, step)) in lines.into_iter().enumerate() {
            match index {
                ..MOST_LINES => self.tell(part, step, dated(step, language)),
                _ => self.offer.cut(part, Reason::Budget, || step.claim.topic()),
            }
        }
        Ok(())
    }

    fn tell(&mut self, part: Part, step: &Step, line: String) {
        let slot = step.claim.slot;
        let is_hidden = |key: Key| self.book.roster().find_key(key).is_some_and(|person| self.hidden.hides(person));
        if is_hidden(slot.subject) || is_hidden(slot.other) {
            return self.offer.cut(part, Reason::Hidden, || step.claim.topic());
        }
        let item = Item::new(step.claim.topic(), format!("- {line}"), Keep::Whole);
        self.offer(part, Item { claim: Some(step.claim.mark()), ..item });
    }
}
