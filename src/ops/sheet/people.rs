//! Sheets of the cast and the world, and the timeline of any one person or thing.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::memory::{evidence, fault_rows, step_row};
use super::{Handle, Row, Section, Sheet, Tone, Topic, plain};
use crate::message::Result;
use crate::prose::{self, Key};
use crate::story::ledger::Kind;
use crate::story::{Book, ChapterId, PersonId, Profile, Step};
use crate::{failed, msg};

/// The chapters that name each person.
fn appearances(book: &dyn Book) -> BTreeMap<PersonId, Vec<ChapterId>> {
    let mut chapters = BTreeMap::<PersonId, Vec<ChapterId>>::new();
    for (id, features) in book.written().iter().filter_map(|one| Some((one.id, one.features.as_ref().ok()?))) {
        for person in book.roster().named_by(&features.mentions) {
            let own = chapters.entry(person).or_default();
            own.extend((own.last() != Some(&id)).then_some(id));
        }
    }
    chapters
}

fn profile_row(book: &dyn Book, section: Section, profile: &Profile, mut data: Value) -> Row {
    (data["name"], data["status"]) = (json!(profile.name()), json!(if profile.pending { "pending" } else { "canon" }));
    let names = plain(&profile.names.join(book.settings().language.comma()));
    let (text, tone) = match &profile.fault {
        Some(fault) => (fault.message.clone(), Tone::Bad),
        None if profile.pending => (msg!("sheet.pending", text = names, name = profile.name()), Tone::Warn),
        None => (names, Tone::Plain),
    };
    Row::new(section, "", text, data)
        .at(&profile.path, profile.fault.as_ref().and_then(|fault| fault.line()).unwrap_or(1))
        .toned(tone)
}

pub(super) fn cast(book: &dyn Book) -> Sheet {
    let (roster, chapters) = (book.roster(), appearances(book));
    let end = book.all_prose().last().map_or(ChapterId::FIRST, |(id, _)| id.after());
    let mut people: Vec<_> =
        roster.people().filter_map(|(person, _)| Some((person, &book.character(person)?.profile))).collect();
    people.sort_by_key(|(person, _)| std::cmp::Reverse(chapters.get(person).map(Vec::len)));
    let row = |(person, profile): (PersonId, &Profile)| {
        let seen = chapters.get(&person).map(Vec::as_slice).unwrap_or_default();
        let died = book.memory().death_before(roster.key_of(person), end).map(|death| death.chapter);
        let data = json!({ "aliases": profile.names[1..], "chapters": seen.len(), "first": seen.first(), "last": seen.last(), "died": died });
        let span = seen
            .first()
            .zip(seen.last())
            .map(|(first, last)| msg!("sheet.seen", count = seen.len(), first = *first, last = *last));
        let facts: Vec<_> = span.into_iter().chain(died.map(|chapter| msg!("sheet.died", chapter = chapter))).collect();
        profile_row(book, Section::Cast, profile, data)
            .with((!facts.is_empty()).then(|| msg!("plain", text = facts)))
            .held_by(Handle::Topic(Topic::Timeline(profile.name().to_owned())))
    };
    Sheet::new(Section::Cast.name(), &[Section::Cast], people.into_iter().map(row).collect(), msg!("missing.cast"))
}

pub(super) fn world(book: &dyn Book) -> Sheet {
    let rows = book.world().iter().map(|lore| {
        let data = json!({ "keywords": lore.keywords, "always": lore.always, "priority": lore.priority });
        let section = if lore.is_term { Section::Glossary } else { Section::World };
        let called = match lore.always {
            true => Some(msg!("sheet.always")),
            false => (!lore.keywords.is_empty()).then(|| msg!("sheet.keywords", keywords = lore.keywords.clone())),
        };
        profile_row(book, section, &lore.profile, data)
            .with(called.into_iter().chain([plain(&prose::excerpt(&lore.body(), 70))]))
    });
    Sheet::new(Section::World.name(), &[Section::World, Section::Glossary], rows.collect(), msg!("missing.world"))
}

pub(super) fn timeline(book: &dyn Book, name: &str) -> Result<Sheet> {
    let (roster, memory, person) = (book.roster(), book.memory(), book.roster().find(name));
    let (key, wanted) = (roster.identity(Key::of(name)), name.trim().to_lowercase());
    let mut steps: Vec<&Step> = memory.about(key).flat_map(|track| &track.steps).collect();
    if steps.is_empty() && person.is_none() && !wanted.is_empty() {
        // A thread is seldom remembered by its exact name.
        let tracks = memory.tracks().iter().filter(|track| matches!(track.slot.kind, Kind::Thread | Kind::Fact));
        steps = tracks
            .flat_map(|track| &track.steps)
            .filter(|step| step.claim.subject().to_lowercase().contains(&wanted))
            .collect();
    }
    if steps.is_empty() && person.is_none() && memory.faults.is_empty() {
        return Err(failed!("error.no_entity", name = name));
    }
    steps.sort_by_key(|step| (step.chapter, step.line));
    steps.dedup_by_key(|step| (step.chapter, step.line));
    let mut rows = fault_rows(book, None);
    rows.extend(steps.into_iter().map(|step| step_row(book, Section::Events, step).with(evidence(&step.claim))));
    if let Some(seen) = person.and_then(|person| appearances(book).remove(&person)) {
        rows.push(Row::new(Section::Appearances, "", plain(&ChapterId::ranges(&seen)), json!({ "chapters": seen })));
    }
    let name = person.map_or(name, |person| roster.person(person).name());
    let sections = [Section::Errors, Section::Events, Section::Appearances];
    Ok(Sheet::new(msg!("sheet.timeline", name = name), &sections, rows, msg!("sheet.no_state")).and("entity", name))
}
