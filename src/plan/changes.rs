//! Facts that have changed, and the later chapters and cards that may rest on them.

use std::collections::BTreeSet;

use super::pending_cards;
use crate::message::Result;
use crate::prose::{Key, Language, Quotable};
use crate::story::ledger::{Claim, Hand};
use crate::story::{Book, ChapterId, Roster, Shift, Shifts, slot_of};

#[derive(Debug, Clone)]
pub struct Impact {
    /// Where it changed.
    pub chapter: ChapterId,
    pub shift: Shift,
    /// Those that speak of its subject, up to the one that gives it a new value anyway.
    pub chapters: Vec<ChapterId>,
    pub cards: Vec<ChapterId>,
}

/// An entry that is gone, or that `now` has replaced.
pub fn shift(was: &Claim, now: Option<&Claim>, roster: &Roster, language: Language) -> Shift {
    Shift {
        id: was.mark(),
        slot: slot_of(was, roster).mark(),
        subjects: [was.subject(), was.other()].into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect(),
        topic: was.topic(),
        was: Some(was.value_in(language).to_owned()),
        now: now.map(|now| now.value_in(language).to_owned()),
    }
}

/// Those that were recorded, and those that show in the ledger as it stands.
pub fn shifts(book: &dyn Book, id: ChapterId, recorded: Shifts) -> Vec<Shift> {
    let (roster, language, page) = (book.roster(), book.settings().language, book.memory().page(id));
    let mut shifts = recorded.open;
    for page in page.into_iter() {
        for (index, claim) in page.ledger.claims().enumerate() {
            let is_reworded = claim.hand == Hand::Corrected
                && page.ledger.stamp.as_ref().is_some_and(|stamp| !stamp.has_entered(claim));
            if page.fallen.contains(&index) {
                shifts.push(shift(claim, None, roster, language));
            } else if is_reworded {
                shifts.push(Shift { was: None, ..shift(claim, Some(claim), roster, language) });
            }
        }
    }
    // One that has been put back has not changed.
    let is_back = |shift: &Shift| {
        shift.was.is_some() && page.is_some_and(|page| page.standing().any(|(_, claim)| claim.mark() == shift.id))
    };
    let mut seen = BTreeSet::new();
    shifts.retain(|shift| !recorded.settled.contains(&shift.id) && !is_back(shift) && seen.insert(shift.id));
    shifts
}

/// In the order of the chapters that changed. A change that nothing rests on is left out.
pub fn impacts(book: &dyn Book) -> Result<Vec<Impact>> {
    let mut changed: std::collections::BTreeMap<ChapterId, Shifts> =
        book.records(Shifts::FOLDER)?.into_iter().collect();
    for page in &book.memory().pages {
        if !page.fallen.is_empty() || page.ledger.claims().any(|claim| claim.hand == Hand::Corrected) {
            changed.entry(page.id).or_default();
        }
    }
    let mut impacts = Vec::new();
    for (id, recorded) in changed {
        for shift in shifts(book, id, recorded) {
            impacts.push(impact(book, id, shift)?);
        }
    }
    impacts.retain(|impact| !impact.chapters.is_empty() || !impact.cards.is_empty());
    Ok(impacts)
}

fn impact(book: &dyn Book, chapter: ChapterId, shift: Shift) -> Result<Impact> {
    let (roster, memory) = (book.roster(), book.memory());
    let keys = shift.subjects.iter().flat_map(|name| [Key::of(name), roster.identity(Key::of(name))]);
    let tracks: Vec<_> = keys.collect::<BTreeSet<_>>().into_iter().flat_map(|key| memory.about(key)).collect();
    let own = tracks.iter().filter(|track| track.slot.mark() == shift.slot).flat_map(|track| &track.steps);
    let until = own.map(|step| step.chapter).find(|&later| later > chapter);
    let is_open = |id: ChapterId| id > chapter && until.is_none_or(|until| id <= until);
    let people: Option<Vec<_>> = shift.subjects.iter().map(|name| roster.find(name)).collect();

    let mut chapters = BTreeSet::from_iter(until);
    match &people {
        Some(people) => chapters.extend(book.written().iter().filter(|one| is_open(one.id)).filter_map(|one| {
            let features = one.features.as_ref().ok()?;
            people
                .iter()
                .all(|&person| roster.named_by(&features.mentions).any(|named| named == person))
                .then_some(one.id)
        })),
        None => chapters
            .extend(tracks.iter().flat_map(|track| &track.steps).map(|step| step.chapter).filter(|&id| is_open(id))),
    }
    let mut cards = Vec::new();
    for id in pending_cards(book).filter(|&id| is_open(id)) {
        let text = book.card(id)?.map(|card| card.text).unwrap_or_default();
        let (mentions, words) = (roster.names.locate(&text), Quotable::new(&text));
        let names = |name: &String| {
            words.find(name.trim_start_matches("the ")).is_some()
                || roster.named_by(&mentions).any(|named| Some(named) == roster.find(name))
        };
        cards.extend(shift.subjects.iter().all(names).then_some(id));
    }
    Ok(Impact { chapter, shift, chapters: chapters.into_iter().collect(), cards })
}
