//! The book's own rules: `[[rule]]` in `book.toml`.

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::failed;
use crate::message::Result;

/// In bytes, once compiled.
const LARGEST_PATTERN: usize = 4 << 20;

crate::named_enum! {
    pub enum Within {
        Narration = "narration",
        Speech = "speech",
    }
}

/// A list, or the one item that it would have.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a quoted text, or a list of them")]
pub(super) enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Texts {
    pub fn items(self) -> Vec<String> {
        let all = match self {
            Self::One(text) => text.split([',', '，', '、', '\n']).map(str::to_owned).collect(),
            Self::Many(all) => all,
        };
        all.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RuleFile {
    name: String,
    terms: Texts,
    pattern: String,
    near: Texts,
    unless: Texts,
    #[serde(rename = "in")]
    within: Option<Within>,
    from: Option<u32>,
    until: Option<u32>,
    block: bool,
    advice: String,
}

#[derive(Debug, Clone)]
pub struct Pattern(pub Regex);

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct HouseRule {
    pub name: String,
    pub banned: Pattern,
    /// What the same paragraph must hold, and must not, for the ban to apply.
    pub near: Option<Pattern>,
    pub unless: Option<Pattern>,
    pub within: Option<Within>,
    pub chapters: std::ops::RangeInclusive<u32>,
    pub block: bool,
    pub advice: String,
}

impl RuleFile {
    /// `number` counts the book's rules from 1.
    pub fn compile(self, number: usize) -> Result<HouseRule> {
        let name = if self.name.trim().is_empty() { format!("#{number}") } else { self.name.trim().to_owned() };
        let compile = |terms: Texts, pattern: &str| -> Result<Option<Pattern>> {
            let written = (!pattern.is_empty()).then(|| format!("(?:{pattern})"));
            let choices: Vec<String> = terms.items().iter().map(|term| whole_words(term)).chain(written).collect();
            let mut builder = RegexBuilder::new(&choices.join("|"));
            let built = builder.multi_line(true).size_limit(LARGEST_PATTERN).build().map_err(|error| {
                let cause = error.to_string();
                failed!("error.rule_pattern", name = &name, cause = cause.rsplit("error: ").next().unwrap_or_default())
            })?;
            Ok((!choices.is_empty()).then_some(Pattern(built)))
        };
        Ok(HouseRule {
            banned: compile(self.terms, &self.pattern)?.ok_or_else(|| failed!("error.rule_empty", name = &name))?,
            near: compile(self.near, "")?,
            unless: compile(self.unless, "")?,
            within: self.within,
            chapters: self.from.unwrap_or(0)..=self.until.unwrap_or(u32::MAX),
            block: self.block,
            advice: self.advice,
            name,
        })
    }
}

/// Matches a term in any letter case and with either apostrophe, but not inside a longer English word.
fn whole_words(term: &str) -> String {
    let edge = |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
    let words: Vec<String> = term.split_whitespace().map(|word| regex::escape(&word.replace('’', "'"))).collect();
    let plural = if term.ends_with(|c: char| c.is_ascii_alphabetic()) { "s?" } else { "" };
    let words = words.join(" +").replace('\'', "['’]");
    format!("{}(?i:{words}{plural}){}", edge(term.chars().next()), edge(term.chars().next_back()))
}
