//! Which world entries a chapter calls up.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Gatherer, Item, Keep, Part, Purpose, Reason};
use crate::prose::Phrases;
use crate::story::Lore;

/// Every entry's name and keywords. An exception calls up nothing, and hides the keyword inside it.
struct Triggers(Phrases<Vec<usize>>);

impl Triggers {
    fn new(world: &[Lore]) -> Self {
        let mut phrases = Phrases::<Vec<usize>>::default();
        for (index, lore) in world.iter().enumerate() {
            for keyword in lore.profile.names.iter().chain(&lore.keywords) {
                let bare = keyword.strip_prefix("The ").or(keyword.strip_prefix("the ")).unwrap_or(keyword);
                phrases.update(bare, |entries| entries.push(index));
                if bare.ends_with(|c: char| c.is_ascii_lowercase()) {
                    phrases.update(&format!("{bare}s"), |entries| entries.push(index));
                }
            }
            lore.except.iter().for_each(|phrase| phrases.update(phrase, |_| {}));
        }
        Self(phrases)
    }

    fn fired_by(&self, text: &str) -> impl Iterator<Item = usize> {
        self.0.locate(text).into_iter().flat_map(|(.., entries)| entries).copied()
    }
}

impl Gatherer<'_> {
    pub(super) fn lore(&mut self) {
        let world = self.book.world();
        let triggers = Triggers::new(world);
        let index_of = |lore: &Lore| world.iter().position(|other| other.profile.path == lore.profile.path);
        let needs = self.card.iter().flat_map(|card| &card.needs);
        let needed: BTreeSet<usize> = needs.filter_map(|name| index_of(Lore::find(world, name)?)).collect();
        let is_contract = !needed.is_empty() && self.purpose == Purpose::Prose;
        let usable = |index: &usize| self.objection(&world[*index], needed.contains(index)).is_none();

        let first: BTreeSet<usize> = triggers.fired_by(&self.plan).chain(needed.iter().copied()).collect();
        let always = (0..world.len()).filter(|&index| world[index].always);
        let called = first.iter().copied().chain(always.clone()).filter(usable);
        let second: BTreeSet<usize> = called
            .flat_map(|index| triggers.fired_by(&self.hidden.scrub(&world[index].body())).collect::<Vec<_>>())
            .collect();
        // A term is explained wherever the model will meet it.
        let met = self.said(&[Part::Ending, Part::Cast, Part::Recent]);
        let terms = triggers.fired_by(&met).filter(|&index| world[index].is_term);

        let mut called: Vec<usize> = first
            .iter()
            .chain(&second)
            .copied()
            .chain(always)
            .chain(terms)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        called.sort_by_key(|index| (!needed.contains(index), Reverse(world[*index].priority), !first.contains(index)));
        for index in called {
            let (lore, is_needed) = (&world[index], needed.contains(&index));
            let part = match lore {
                Lore { always: true, .. } => Part::Always,
                Lore { is_term: true, .. } => Part::Glossary,
                _ => Part::World,
            };
            let is_listed = is_needed || lore.always || (lore.is_term && first.contains(&index));
            let (name, language) = (lore.profile.name(), self.book.settings().language);
            match self.objection(lore, is_needed).or((is_contract && !is_listed).then_some(Reason::Unlisted)) {
                Some(reason) => self.offer.cut(part, reason, || name.to_owned()),
                None if lore.is_term => {
                    self.offer(
                        part,
                        Item::new(
                            name,
                            format!("- {name}{}{}", language.colon(), lore.body().replace('\n', " ")),
                            Keep::Head,
                        ),
                    );
                }
                None => self.offer(part, Item::new(name, format!("# {name}\n{}", lore.body()), Keep::Head)),
            }
        }
    }

    fn objection(&self, lore: &Lore, is_needed: bool) -> Option<Reason> {
        match &lore.profile {
            profile if profile.fault.is_some() => Some(Reason::Malformed),
            profile if profile.pending => Some(Reason::Pending),
            profile if profile.introduced > Some(self.id) && !is_needed => Some(Reason::Later),
            profile if self.hidden.are_in(profile.name()) => Some(Reason::Hidden),
            _ => None,
        }
    }
}
