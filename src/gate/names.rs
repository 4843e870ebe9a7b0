//! Finds the people who are kept off the page, by every name they have, and takes them out of text.

use rustc_hash::FxHashSet;

use crate::prose::{Gap, Phrases, Scan, Span};
use crate::story::{Naming, PersonId, Roster, parts};

/// Stands for a hidden name. The placeholder gate blocks it, so it can't find its way into a draft.
pub const MASK: &str = "{{?}}";

struct Name {
    /// The hidden person, as the card calls them.
    person: String,
    /// False for a part of a name, which a relative may share, and for one Han character.
    whole: bool,
    capitalised: bool,
}

pub struct HiddenNames<'a> {
    names: Phrases<Name>,
    is_empty: bool,
    people: Vec<PersonId>,
    roster: &'a Roster,
}

pub struct Sighting<'a> {
    pub span: Span,
    pub person: &'a str,
    pub certain: bool,
}

impl<'a> HiddenNames<'a> {
    pub fn new<'n>(hidden: impl IntoIterator<Item = &'n str>, roster: &'a Roster) -> Self {
        let (mut names, mut people, mut is_empty) = (Phrases::default(), Vec::new(), true);
        for person in hidden {
            let id = roster.find(person);
            let known = id.map(|id| roster.person(id).names.as_slice()).unwrap_or_default();
            let whole = [person].into_iter().chain(known.iter().map(String::as_str));
            // "the Heron" is still the Heron in "that Heron".
            let bare = whole.clone().filter_map(|name| name.strip_prefix("the ").or(name.strip_prefix("The ")));
            let pieces = whole.clone().flat_map(parts).map(|(part, _)| part).chain(bare);
            for (name, whole) in
                pieces.map(|part| (part, false)).chain(whole.map(|name| (name, name.chars().count() > 1)))
            {
                if let Some(slot) = names.slot(name).filter(|slot| whole || slot.is_none()) {
                    *slot = Some(Name {
                        person: person.to_owned(),
                        whole,
                        capitalised: name.starts_with(char::is_uppercase),
                    });
                }
            }
            people.extend(id);
            is_empty = false;
        }
        Self { names, is_empty, people, roster }
    }

    pub fn hides(&self, person: PersonId) -> bool {
        self.people.contains(&person)
    }

    /// Every match that is not inside somebody else's name, as 闻七 is in 闻七娘.
    fn locate(&self, text: &str) -> Vec<(Span, Gap, &Name)> {
        let mut found = if self.is_empty { Vec::new() } else { self.names.locate(text) };
        if !found.is_empty() {
            let mut others = self.roster.names.locate(text);
            others.retain(|other| {
                self.roster.meaning(other.name).is_some_and(|(id, naming)| naming == Naming::Whole && !self.hides(id))
            });
            found.retain(|(span, _, name)| {
                let around = others.get(others.partition_point(|other| other.span.end < span.end));
                around.is_none_or(|other| other.span.start > span.start || (other.span == *span && name.whole))
            });
        }
        found
    }

    pub fn sightings(&self, text: &str) -> Vec<Sighting<'_>> {
        let found = self.locate(text);
        let plain_words: FxHashSet<&str> = found
            .iter()
            .filter(|(span, _, name)| is_plain_word(span.of(text), name))
            .map(|(span, ..)| span.of(text))
            .collect();
        let named = found.iter().filter(|(span, _, name)| !is_plain_word(span.of(text), name));
        named
            .map(|&(span, gap, name)| {
                // "Will you come?" opens with a capital whoever is hidden.
                let word = span.of(text).to_lowercase();
                let ambiguous =
                    gap != Gap::Joined && (plain_words.contains(word.as_str()) || ALSO_WORDS.contains(&word.as_str()));
                Sighting { span, person: &name.person, certain: name.whole && !ambiguous }
            })
            .collect()
    }

    /// Whatever might give a name away, in any letter case.
    fn leaks(&self, text: &str) -> Vec<Span> {
        let is_everyday = |word: &str, name: &Name| is_plain_word(word, name) && ALSO_WORDS.contains(&word);
        self.locate(text)
            .into_iter()
            .filter(|(span, _, name)| !is_everyday(span.of(text), name))
            .map(|(span, ..)| span)
            .collect()
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.leaks(text).is_empty()
    }

    /// For text that must be sent whole, such as a draft to be repaired.
    pub fn mask(&self, text: &str) -> String {
        self.replace(text, MASK)
    }

    pub fn replace(&self, text: &str, stand_in: &str) -> String {
        let (mut masked, mut from) = (String::new(), 0);
        for span in self.leaks(text) {
            masked.extend([&text[from..span.start.byte()], stand_in]);
            from = span.end.byte();
        }
        masked + &text[from..]
    }

    /// Drops each sentence that names a hidden person: a model that reads a name will use it.
    pub fn scrub(&self, text: &str) -> String {
        let kept = text.lines().filter_map(|line| {
            let leaks = self.leaks(line);
            if leaks.is_empty() {
                return Some(line.to_owned());
            }
            let is_clean = |sentence: &Span| !leaks.iter().any(|leak| leak.overlaps(*sentence));
            let rest: String = sentences(line).into_iter().filter(is_clean).map(|sentence| sentence.of(line)).collect();
            // Closing up the gap could spell a name anew.
            rest.contains(char::is_alphanumeric).then(|| self.mask(&rest))
        });
        kept.collect::<Vec<_>>().join("\n")
    }
}

fn is_plain_word(found: &str, name: &Name) -> bool {
    name.capitalised && !found.contains(|c: char| c.is_uppercase() || c == ' ')
}

/// Spans that cover the whole line.
fn sentences(line: &str) -> Vec<Span> {
    let cuts: Vec<usize> = [0].into_iter().chain(Scan::of(line).seams(line)).chain([line.len()]).collect();
    cuts.windows(2).map(|pair| Span::new(pair[0]..pair[1])).collect()
}

/// Names that are also everyday words.
const ALSO_WORDS: [&str; 16] = [
    "will", "may", "hope", "mark", "grace", "faith", "dawn", "rose", "ash", "rain", "summer", "chance", "grant", "pat",
    "wade", "hunter",
];
