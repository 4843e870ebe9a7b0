use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::is_text_file;
use crate::failed;
use crate::message::{Arg, Error};
use crate::prose::narrow;

/// A number, and a letter for a prologue or interlude that follows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChapterId {
    number: u32,
    letter: Option<char>,
}

impl ChapterId {
    pub const FIRST: Self = Self::numbered(1);
    const MOST_DIGITS: usize = 6;
    pub const LARGEST_NUMBER: u32 = 10_u32.pow(Self::MOST_DIGITS as u32) - 1;

    pub const fn numbered(number: u32) -> Self {
        Self { number, letter: None }
    }

    pub fn number(self) -> u32 {
        self.number
    }

    #[must_use]
    pub fn with_number(self, number: u32) -> Self {
        Self { number, ..self }
    }

    pub fn is_lettered(self) -> bool {
        self.letter.is_some()
    }

    pub fn next(self) -> Self {
        Self::numbered(self.number.saturating_add(1))
    }

    /// The next place that shifts no number: 45, 45a, 45b.
    pub fn next_lettered(self) -> Option<Self> {
        let letter = self.letter.map_or(Some('a'), |letter| (letter..='z').nth(1))?;
        Some(Self { letter: Some(letter), ..self })
    }

    /// The place just after it, for asking how things stand once it is over.
    pub fn after(self) -> Self {
        self.next_lettered().unwrap_or_else(|| self.next())
    }

    /// "3, 7–12, 15", from chapters in order.
    pub fn ranges(ids: &[Self]) -> String {
        let range = |run: &[Self]| match run {
            [first, .., last] => format!("{first}–{last}"),
            _ => run.iter().map(Self::to_string).collect(),
        };
        ids.chunk_by(|one, next| one.next() == *next).map(range).collect::<Vec<_>>().join(", ")
    }

    pub fn stem(self) -> String {
        format!("{:04}{}", self.number, self.letter.map(String::from).unwrap_or_default())
    }

    /// Reads `0012.md`, and what people drop in by hand: `12.md`, `0012 Night tide.MD`.
    pub fn from_file_name(name: &str) -> Option<Self> {
        Self::from_stem(name).filter(|_| is_text_file(name))
    }

    pub(super) fn from_stem(stem: &str) -> Option<Self> {
        stem.split(|c| !narrow(c).is_ascii_alphanumeric()).next()?.parse().ok()
    }
}

impl FromStr for ChapterId {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let is_plain = typed.bytes().all(|byte| byte.is_ascii_digit());
        let folded = || typed.trim().chars().map(|c| narrow(c).to_ascii_lowercase()).collect();
        let text: Cow<'_, str> = if is_plain { typed.into() } else { Cow::Owned(folded()) };
        let letter = text.chars().next_back().filter(char::is_ascii_lowercase);
        let digits = &text[..text.len() - usize::from(letter.is_some())];
        let plausible = digits.len() <= Self::MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
        let number =
            digits.parse().ok().filter(|_| plausible).ok_or_else(|| failed!("error.chapter_id", text = typed))?;
        Ok(Self { number, letter })
    }
}

impl fmt::Display for ChapterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", self.number, self.letter.map(String::from).unwrap_or_default()))
    }
}

impl From<ChapterId> for Arg {
    fn from(id: ChapterId) -> Self {
        Self::Text(id.to_string())
    }
}

/// In files and JSON an id is a number, or a string when it has a letter.
impl Serialize for ChapterId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_lettered() { serializer.collect_str(self) } else { serializer.serialize_u32(self.number) }
    }
}

impl<'de> Deserialize<'de> for ChapterId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Number(u32),
            Text(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Number(number) => Ok(Self::numbered(number)),
            Written::Text(text) => {
                text.parse().map_err(|_| serde::de::Error::custom("expected a chapter such as 12 or \"45a\""))
            }
        }
    }
}

crate::named_enum! {
    /// The folders that hold one file per chapter.
    pub enum Folder {
        Chapters = "chapters",
        Drafts = "drafts",
        Cards = "cards",
    }
}
