//! Who is in the chapter, and who must be kept out of it.

use super::{Gatherer, Item, Keep, Part, Purpose, Reason};
use crate::gate::HiddenNames;
use crate::message::Result;
use crate::prose::Key;
use crate::story::{Book, Card, ChapterId, PersonId, without_comments};

/// For a card that lists no cast.
const MOST_CHARACTERS: usize = 12;
const RECENT_CHAPTERS: usize = 3;

/// Whoever the card hides, and whoever is yet to be introduced unless the card brings them on.
pub(super) fn hidden<'a>(book: &'a dyn Book, id: ChapterId, card: Option<&Card>, purpose: Purpose) -> HiddenNames<'a> {
    let roster = book.roster();
    let mut names: Vec<&str> = Vec::new();
    if purpose == Purpose::Prose {
        let mentions = card.map(|card| roster.names.locate(&card.text)).unwrap_or_default();
        let on_card: Vec<PersonId> =
            mentions.iter().filter_map(|mention| Some(roster.meaning(mention.name)?.0)).collect();
        let is_unmet = |person: PersonId| book.character(person).is_some_and(|one| one.profile.introduced > Some(id));
        let unmet = roster.people().filter(|(person, _)| is_unmet(*person) && !on_card.contains(person));
        names.extend(
            unmet.map(|(_, person)| person.name()).chain(card.iter().flat_map(|card| &card.hidden).map(String::as_str)),
        );
    }
    HiddenNames::new(names, roster)
}

impl Gatherer<'_> {
    /// Offers the cast's entries, and gives the identity of everyone in the chapter.
    pub(super) fn cast(&mut self) -> Result<Vec<Key>> {
        let (book, roster) = (self.book, self.book.roster());
        let contract = self.card.filter(|card| !card.cast.is_empty());
        let listed = || contract.into_iter().flat_map(|card| card.pov.iter().chain(&card.cast));
        let mut chosen: Vec<PersonId> = match contract {
            Some(_) => listed().filter_map(|name| roster.find(name)).collect(),
            None => self.likely()?,
        };
        let mut seen = std::collections::HashSet::new();
        chosen.retain(|&person| !self.hidden.hides(person) && seen.insert(person));
        for (person, character) in roster.people().filter_map(|(person, _)| Some((person, book.character(person)?))) {
            let reason = match contract {
                _ if character.profile.introduced > Some(self.id) && self.hidden.hides(person) => Reason::Later,
                _ if self.hidden.hides(person) => Reason::Hidden,
                _ if !chosen.contains(&person) => Reason::Unlisted,
                _ if character.profile.fault.is_some() => Reason::Malformed,
                _ if character.profile.pending => Reason::Pending,
                _ => continue,
            };
            self.offer.cut(Part::Cast, reason, || character.profile.name().to_owned());
        }
        for profile in chosen.iter().filter_map(|&person| book.character(person)).map(|one| &one.profile) {
            if !profile.pending && profile.fault.is_none() {
                self.offer(
                    Part::Cast,
                    Item::new(profile.name(), without_comments(&profile.text).trim().to_owned(), Keep::Head),
                );
            }
        }
        let strangers = listed().filter(|name| roster.find(name).is_none()).map(|name| Key::of(name));
        Ok(chosen.iter().map(|&person| roster.key_of(person)).chain(strangers).collect())
    }

    /// Those whom the plan names, those of the last chapters, and then whoever does not belong to later ones.
    fn likely(&self) -> Result<Vec<PersonId>> {
        let (book, roster) = (self.book, self.book.roster());
        let (earlier, later) = book.written().split_at(book.written().partition_point(|one| one.id < self.id));
        let named = |chapters: &mut dyn Iterator<Item = &crate::story::Written>| -> Vec<PersonId> {
            let features = chapters.filter_map(|one| one.features.as_ref().ok());
            let mut seen = std::collections::HashSet::new();
            features
                .flat_map(|features| roster.named_by(&features.mentions))
                .filter(|&person| seen.insert(person))
                .collect()
        };
        let (to_come, met) =
            (named(&mut later.iter().filter(|one| one.id > self.id)), named(&mut earlier.iter().rev()));
        let unmet = roster.people().map(|(person, _)| person).filter(|person| !to_come.contains(person));
        let is_due =
            |person: &PersonId| book.character(*person).is_some_and(|one| one.profile.introduced <= Some(self.id));
        let mut likely: Vec<PersonId> = roster.named_by(&roster.names.locate(&self.plan)).collect();
        likely.extend(
            named(&mut earlier.iter().rev().take(RECENT_CHAPTERS))
                .into_iter()
                .chain(met.into_iter().chain(unmet).filter(is_due)),
        );
        let mut seen = std::collections::HashSet::new();
        let is_dead = |person: PersonId| book.memory().death_before(roster.key_of(person), self.id).is_some();
        likely.retain(|&person| seen.insert(person) && !is_dead(person));
        likely.truncate(MOST_CHARACTERS);
        Ok(likely)
    }
}
