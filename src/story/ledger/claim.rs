//! One entry of a ledger.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Kind, Part, State};
use crate::message::Message;
use crate::msg;
use crate::prose::{Key, Language, Mark, Trace, narrow};

const LIFE: [&str; 4] = ["life", "生死", "存亡", "生命"];
const READER: [&str; 4] = ["reader", "读者", "readers", "讀者"];
static LIFE_KEY: LazyLock<Key> = LazyLock::new(|| Key::of(LIFE[0]));
static READER_KEY: LazyLock<Key> = LazyLock::new(|| Key::of(READER[0]));
/// In characters of three bytes. Six such fields end within a `u16`.
const LONGEST_FIELD: usize = 2000;

/// Who has the last word on an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hand {
    Keeper,
    /// The keeper's, until the author edited it.
    Corrected,
    Author,
}

/// What an entry gives a value to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub kind: Kind,
    pub subject: Key,
    pub other: Key,
    pub key: Key,
}

impl Slot {
    pub fn life_of(subject: Key) -> Self {
        Self { kind: Kind::Fact, subject, other: Key::default(), key: *LIFE_KEY }
    }

    pub fn is_life(self) -> bool {
        self == Self::life_of(self.subject)
    }

    pub fn is_readers(self) -> bool {
        self.subject == *READER_KEY
    }

    pub fn mark(self) -> Mark {
        Mark::of_keys([Key::of(self.kind.id()), self.subject, self.other, self.key])
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// Its subject, other, key, value, note and evidence end to end, since a book has very many entries.
    words: Box<str>,
    ends: [u16; 6],
    pub state: Option<State>,
    /// The chapter by which a thread or a pledge is to be closed.
    pub due: Option<u32>,
    pub hand: Hand,
    /// Under the names as they are written here.
    pub slot: Slot,
    pub gist: Gist,
}

/// What can be told of an entry's value without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gist {
    pub key: Key,
    pub trace: Option<Trace>,
}

impl Claim {
    /// Reads an entry from a file, a reply or the command line. Gives what is wrong with it otherwise.
    pub fn read<'a>(kind: Kind, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, Message> {
        let (mut parts, mut annotated) = ([""; Part::Stamp as usize + 1], false);
        for (name, value) in fields {
            match kind.all_fields().find(|(_, names)| names.iter().any(|own| own.eq_ignore_ascii_case(name))) {
                Some(_) if value.len() > LONGEST_FIELD * 3 => return Err(msg!("claim.long", field = name)),
                Some((part, _)) => parts[*part as usize] = value.trim(),
                None => annotated = true,
            }
        }
        if let Some((_, names)) =
            kind.fields().iter().find(|(part, _)| kind.requires(*part) && parts[*part as usize].is_empty())
        {
            return Err(msg!("claim.missing", kind = kind.id(), field = names[0]));
        }
        let [subject, other, key, value, due, note, evidence, stamp] = parts;
        let named = |names: &[&str], typed: &str| {
            Key::of(if names.iter().any(|name| name.eq_ignore_ascii_case(typed)) { names[0] } else { typed })
        };
        let slot = Slot { kind, subject: named(&READER, subject), other: Key::of(other), key: named(&LIFE, key) };
        let usual = kind.states();
        let state = match usual.first() {
            Some(&first) if value.is_empty() => Some(first),
            Some(_) => Some(State::read(kind, value).ok_or_else(|| {
                msg!(
                    "claim.bad_value",
                    value = value,
                    allowed = usual.iter().map(|state| state.written()).collect::<Vec<_>>()
                )
            })?),
            None => slot.is_life().then(|| State::read(kind, value)).flatten(),
        };
        let digits: String = due.chars().map(narrow).skip_while(|c| !c.is_ascii_digit()).collect();
        let number = digits.trim_end_matches('章').parse().ok();
        if number.is_none() && !due.is_empty() {
            return Err(msg!("claim.bad_value", value = due, allowed = "40"));
        }
        let value = state.filter(|_| kind != Kind::Fact).map_or(value, |state| state.written());
        let (words, mut end) = ([subject, other, key, value, note, evidence], 0);
        let mut claim = Self {
            words: words.concat().into(),
            ends: words.map(|part| {
                end += part.len() as u16;
                end
            }),
            gist: Gist { key: Key::of(state.map_or(value, |state| state.written())), trace: Trace::of(value) },
            due: number.filter(|&number| number > 0),
            hand: Hand::Author,
            state,
            slot,
        };
        if !stamp.is_empty() {
            claim.hand = if stamp.parse() == Ok(claim.stamp()) && !annotated { Hand::Keeper } else { Hand::Corrected };
        }
        Ok(claim)
    }

    /// For an entry that is being typed now, when a slip can still be pointed out.
    pub fn checked(self) -> Result<Self, Message> {
        let allowed = [State::Alive, State::Dead].map(State::written).to_vec();
        if self.slot.is_life() && self.state.is_none() {
            Err(msg!("claim.bad_value", value = self.value(), allowed = allowed))
        } else {
            Ok(self)
        }
    }

    fn word(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.words.get(start.into()..self.ends[index].into()).unwrap_or_default()
    }

    pub fn subject(&self) -> &str {
        self.word(0)
    }

    pub fn other(&self) -> &str {
        self.word(1)
    }

    pub fn key(&self) -> &str {
        self.word(2)
    }

    pub fn value(&self) -> &str {
        self.word(3)
    }

    pub fn note(&self) -> &str {
        self.word(4)
    }

    pub fn evidence(&self) -> &str {
        self.word(5)
    }

    pub fn kind(&self) -> Kind {
        self.slot.kind
    }

    /// Each field that has a value, under the name that is written.
    pub fn fields(&self) -> impl Iterator<Item = (Part, &'static str, String)> {
        let text = |part: Part| match part {
            Part::Subject => self.subject().to_owned(),
            Part::Other => self.other().to_owned(),
            Part::Key => self.key().to_owned(),
            Part::Value => self.value().to_owned(),
            Part::Due => self.due.map(|due| due.to_string()).unwrap_or_default(),
            Part::Note => self.note().to_owned(),
            Part::Evidence => self.evidence().to_owned(),
            Part::Stamp if self.hand == Hand::Keeper => self.stamp().to_string(),
            Part::Stamp => String::new(),
        };
        self.kind()
            .all_fields()
            .map(move |&(part, names)| (part, names[0], text(part)))
            .filter(|(.., text)| !text.is_empty())
    }

    /// Changes with any edit.
    fn stamp(&self) -> Mark {
        let due = self.due.map(|due| due.to_string()).unwrap_or_default();
        Mark::of([self.subject(), self.other(), self.key(), self.value(), &due, self.note(), self.evidence()])
    }

    /// Names what it says, whatever its evidence.
    pub fn mark(&self) -> Mark {
        let Slot { kind, subject, other, key } = self.slot;
        Mark::of_keys([Key::of(kind.id()), subject, other, key, self.gist.key])
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.gist.key == other.gist.key
    }

    /// What it gives a value to: "Oren · life".
    pub fn topic(&self) -> String {
        let who = if self.other().is_empty() {
            self.subject().to_owned()
        } else {
            format!("{} – {}", self.subject(), self.other())
        };
        if self.key().is_empty() { who } else { format!("{who} · {}", self.key()) }
    }

    pub fn value_in(&self, language: Language) -> &str {
        self.state.map_or(self.value(), |state| state.word(language))
    }

    /// On one line, for a briefing or a screen.
    pub fn line(&self, language: Language) -> String {
        let (colon, value) = (language.colon(), self.value_in(language));
        let said = match self.kind() {
            Kind::Knowledge => format!("{}{}{value}{colon}{}", self.subject(), language.space(), self.key()),
            _ => format!("{}{colon}{value}", self.topic()),
        };
        let note = if self.note().is_empty() { String::new() } else { format!(" — {}", self.note()) };
        (said + &note).replace('\n', " ")
    }
}
