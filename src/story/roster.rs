//! Everyone in the book, by every name that they have.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Character;
use crate::prose::{Key, Mention, NameId, Names, is_ideograph};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PersonId(usize);

#[derive(Debug)]
pub struct Person {
    /// The usual one first.
    pub names: Vec<String>,
    /// The place in the cast, unless only ledgers know of them.
    pub entry: Option<usize>,
    key: Key,
}

impl Person {
    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }
}

/// How surely a name means its person, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Whole,
    Given,
    /// A family name, one Han character, or an alias that two people have.
    Doubtful,
}

#[derive(Debug, Default)]
pub struct Roster {
    people: Vec<Person>,
    /// For each of `names`, whom it means.
    meanings: Vec<(PersonId, Naming)>,
    by_key: FxHashMap<Key, PersonId>,
    pub names: Names,
}

impl Roster {
    /// `others` are names from ledgers. One that means nobody in the cast is a person of its own.
    pub fn new<'a>(cast: &[Character], others: impl IntoIterator<Item = &'a str>) -> Self {
        let mut roster = Self::default();
        let mut spellings: Vec<(&str, PersonId, Naming)> = Vec::new();
        let mut taken: FxHashMap<Key, usize> = FxHashMap::default();
        let whole = |name: &str| if name.chars().count() > 1 { Naming::Whole } else { Naming::Doubtful };
        let people = || cast.iter().map(|one| &one.profile).zip((0..).map(PersonId));
        let names = people().flat_map(|(one, id)| one.names.iter().map(move |name| (name.as_str(), id, whole(name))));
        let pieces =
            people().flat_map(|(one, id)| parts(one.name()).into_iter().map(move |(part, naming)| (part, id, naming)));
        let mut shared_parts = Vec::new();
        for (is_part, (name, id, naming)) in names.map(|one| (false, one)).chain(pieces.map(|one| (true, one))) {
            match taken.entry(Key::of(name)) {
                Entry::Vacant(place) => {
                    place.insert(spellings.len());
                    spellings.push((name, id, naming));
                }
                Entry::Occupied(place) => match &mut spellings[*place.get()] {
                    (_, owner, _) if *owner == id => spellings.extend((!is_part).then_some((name, id, naming))),
                    (_, _, Naming::Whole) if is_part => {}
                    (.., naming) => {
                        *naming = Naming::Doubtful;
                        shared_parts.extend(is_part.then(|| *place.key()));
                    }
                },
            }
        }
        roster.by_key = taken.iter().map(|(key, &index)| (*key, spellings[index].1)).collect();
        // "Bennet" is nobody when there are five of them.
        shared_parts.iter().for_each(|key| _ = roster.by_key.remove(key));
        spellings.retain(|(name, ..)| roster.by_key.contains_key(&Key::of(name)));
        for (one, id) in people() {
            roster.by_key.entry(Key::of(one.path.stem())).or_insert(id);
            roster.people.push(Person { names: one.names.clone(), entry: Some(id.0), key: Key::of(one.name()) });
        }
        for name in others {
            let (key, id) = (Key::of(name), PersonId(roster.people.len()));
            if let Entry::Vacant(place) = roster.by_key.entry(key) {
                place.insert(id);
                spellings.push((name, id, whole(name)));
                roster.people.push(Person { names: vec![name.to_owned()], entry: None, key });
            }
        }
        roster.names = Names::new(&spellings.iter().map(|(name, ..)| *name).collect::<Vec<_>>());
        roster.meanings = spellings.iter().map(|&(_, id, naming)| (id, naming)).collect();
        roster
    }

    pub fn people(&self) -> impl Iterator<Item = (PersonId, &Person)> {
        (0..).map(PersonId).zip(&self.people)
    }

    pub fn person(&self, id: PersonId) -> &Person {
        &self.people[id.0]
    }

    pub fn meaning(&self, name: NameId) -> Option<(PersonId, Naming)> {
        self.meanings.get(name.index()).copied()
    }

    /// Who is named for sure, once for each mention.
    pub fn named_by<'a>(&'a self, mentions: &'a [Mention]) -> impl Iterator<Item = PersonId> {
        let meanings = mentions.iter().filter_map(|mention| self.meaning(mention.name));
        meanings.filter(|(_, naming)| *naming != Naming::Doubtful).map(|(person, _)| person)
    }

    /// Who is meant by a name, an alias, or one person's given or family name.
    pub fn find(&self, name: &str) -> Option<PersonId> {
        self.find_key(Key::of(name))
    }

    pub fn find_key(&self, key: Key) -> Option<PersonId> {
        self.by_key.get(&key).copied().filter(|_| !key.is_empty())
    }

    /// One key for all of a person's names.
    pub fn identity(&self, key: Key) -> Key {
        self.find_key(key).map_or(key, |id| self.key_of(id))
    }

    pub fn key_of(&self, id: PersonId) -> Key {
        self.person(id).key
    }
}

/// The words of a Latin name, or the given name in a Chinese one of three characters.
pub fn parts(name: &str) -> Vec<(&str, Naming)> {
    const TITLES: [&str; 32] = [
        "Monsieur",
        "Mister",
        "Master",
        "Mother",
        "Brother",
        "Sister",
        "General",
        "Colonel",
        "Sergeant",
        "Professor",
        "Inspector",
        "Prince",
        "Princess",
        "Duke",
        "Count",
        "Saint",
        "The",
        "Mrs",
        "Miss",
        "Lady",
        "Lord",
        "Sir",
        "Captain",
        "Doctor",
        "Old",
        "Young",
        "Aunt",
        "Uncle",
        "Madame",
        "King",
        "Queen",
        "Father",
    ];
    if name.chars().count() == 3 && name.chars().all(is_ideograph) {
        let given = &name[name.ceil_char_boundary(1)..];
        // 王夫人 and 刘姥姥 are a family name and a title.
        let is_title = [
            "夫人", "太太", "先生", "小姐", "姑娘", "师父", "师傅", "大人", "将军", "姥姥", "婆婆", "老师", "公子",
            "掌柜",
        ]
        .contains(&given);
        return if is_title { Vec::new() } else { vec![(given, Naming::Given)] };
    }
    let words = name.split([' ', '·']).enumerate().filter(|(_, word)| *word != name);
    let is_name =
        |word: &str| word.chars().count() > 2 && !word.starts_with(char::is_lowercase) && !word.ends_with('.');
    words
        .filter(|(_, word)| is_name(word) && !TITLES.contains(word))
        .map(|(index, word)| (word, if index == 0 { Naming::Given } else { Naming::Doubtful }))
        .collect()
}
