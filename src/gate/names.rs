//! Finds the characters that a card keeps off the page, by every name they have.

use rustc_hash::FxHashSet;

use crate::prose::{Gap, Phrases, Span, is_ideograph};
use crate::story::{Card, Character};

struct Name {
    /// The hidden person, as the card calls them.
    person: String,
    /// False for a part of a name, which a relative may share, and for one Han character.
    whole: bool,
    capitalised: bool,
}

pub struct HiddenNames {
    /// Other people's names are entered with no person, so that 闻七娘 does not count as 闻七.
    names: Phrases<Option<Name>>,
}

pub struct Mention<'a> {
    pub span: Span,
    pub person: &'a str,
    pub certain: bool,
}

impl HiddenNames {
    pub fn new(card: &Card, cast: &[Character]) -> Self {
        let mut names = Phrases::default();
        let mut enter = |name: &str, value: Option<Name>, replace: bool| {
            if let Some(slot) = names.slot(name).filter(|slot| replace || slot.is_none()) {
                *slot = Some(value);
            }
        };
        for name in cast.iter().flat_map(|character| &character.names) {
            enter(name, None, true);
        }
        for person in &card.hidden {
            let known = Character::find(cast, person).map(|character| character.names.as_slice()).unwrap_or_default();
            let entry = |name: &str, whole: bool| {
                let whole = whole && name.chars().count() > 1;
                Some(Name { person: person.clone(), whole, capitalised: name.starts_with(char::is_uppercase) })
            };
            for part in parts(known.first().unwrap_or(person)) {
                enter(part, entry(part, false), false);
            }
            for name in [person].into_iter().chain(known) {
                enter(name, entry(name, true), true);
            }
        }
        Self { names }
    }

    pub fn mentions(&self, text: &str) -> Vec<Mention<'_>> {
        let found: Vec<_> = self
            .names
            .locate(text)
            .into_iter()
            .filter_map(|(span, gap, name)| Some((span, gap, name.as_ref()?)))
            .collect();
        let is_plain_word = |span: Span, name: &Name| {
            name.capitalised && !span.of(text).contains(|c: char| c.is_uppercase() || c == ' ')
        };
        let plain_words: FxHashSet<&str> =
            found.iter().filter(|(span, _, name)| is_plain_word(*span, name)).map(|(span, ..)| span.of(text)).collect();
        let named = found.iter().filter(|(span, _, name)| !is_plain_word(*span, name));
        named
            .map(|&(span, gap, name)| {
                // "Will you come?" opens with a capital whoever is hidden.
                let word = span.of(text).to_lowercase();
                let ambiguous =
                    gap != Gap::Joined && (plain_words.contains(word.as_str()) || ALSO_WORDS.contains(&word.as_str()));
                Mention { span, person: &name.person, certain: name.whole && !ambiguous }
            })
            .collect()
    }
}

/// Names that also open ordinary sentences.
const ALSO_WORDS: [&str; 16] = [
    "will", "may", "hope", "mark", "grace", "faith", "dawn", "rose", "ash", "rain", "summer", "chance", "grant", "pat",
    "wade", "hunter",
];

/// The words of a Latin name, or the given name in a Chinese one of three characters.
fn parts(name: &str) -> Vec<&str> {
    if name.chars().count() == 3 && name.chars().all(is_ideograph) {
        return vec![&name[name.ceil_char_boundary(1)..]];
    }
    name.split([' ', '·'])
        .filter(|part| {
            part.chars().count() > 2 && !part.starts_with(char::is_lowercase) && !part.ends_with('.') && *part != "The"
        })
        .collect()
}
