//! A card held against the story so far, before a draft is paid for.

use crate::message::{Error, Message};
use crate::msg;
use crate::story::{Book, Card, ChapterId, Lore};

/// What the author should know before approving it. None of it stops a draft.
pub fn card_warnings(book: &dyn Book, id: ChapterId, card: &Card) -> Vec<Message> {
    let (roster, settings) = (book.roster(), book.settings());
    let is_among = |name: &str, names: &[String]| {
        names.iter().any(|other| other == name || roster.find(other).is_some_and(|one| Some(one) == roster.find(name)))
    };
    let mut warnings = Vec::new();
    for name in &card.cast {
        let person = roster.find(name);
        let death = person.and_then(|person| book.memory().death_before(roster.key_of(person), id));
        let entrance = person.and_then(|person| book.character(person)?.profile.introduced);
        warnings.extend(is_among(name, &card.hidden).then(|| msg!("card.hidden_cast", name = name)));
        warnings.extend(
            death.filter(|_| !card.flashback).map(|death| msg!("card.dead_cast", name = name, died = death.chapter)),
        );
        warnings.extend(
            entrance
                .filter(|&entrance| entrance > id)
                .map(|entrance| msg!("card.early_cast", name = name, entrance = entrance)),
        );
    }
    if let Some(pov) = card
        .pov
        .as_ref()
        .filter(|pov| !card.cast.is_empty() && roster.find(pov).is_some() && !is_among(pov, &card.cast))
    {
        warnings.push(msg!("card.absent_pov", name = pov));
    }
    if card.problems.is_empty() && !card.by_author && card.is_thin(settings.length, settings.language) {
        warnings.push(msg!("card.thin", length = card.window(settings.length).min, unit = settings.language.unit()));
    }
    warnings
}

/// The malformed cast entries that these names do or may mean.
pub fn cast_faults<'a>(book: &'a dyn Book, names: &'a [String]) -> impl Iterator<Item = &'a Error> {
    names.iter().flat_map(|name| {
        let entry = book.roster().find(name).and_then(|person| book.character(person)).map(|one| &one.profile.path);
        // An entry that can't be read at all may hold any alias.
        let meant = book
            .cast()
            .iter()
            .map(|one| &one.profile)
            .filter(move |one| entry.map_or(one.text.is_empty(), |path| *path == one.path));
        meant.filter_map(|one| one.fault.as_ref())
    })
}

/// The malformed file, if any, that keeps us from knowing whether this lore exists.
pub fn lore_fault<'a>(book: &'a dyn Book, name: &str) -> Option<&'a Error> {
    match Lore::find(book.world(), name) {
        Some(lore) => lore.profile.fault.as_ref(),
        None => {
            book.world().iter().filter(|lore| lore.profile.text.is_empty()).find_map(|lore| lore.profile.fault.as_ref())
        }
    }
}
