//! What a card forbids. A bare item is a term. A sentence is an instruction, from which only the
//! words that it plainly bans are taken.

use super::form::{bare, is_nothing};

const NEGATIONS: [&str; 14] = [
    "不得", "不要", "不能", "不可", "不许", "不准", "禁止", "严禁", "避免", "must not", "may not", "do not", "don't",
    "never ",
];
/// After one of these, a quoted wording is the one that is allowed.
const PERMISSIONS: [&str; 11] =
    ["只称", "只能", "只说", "只用", "止于", "可以", "可称", "改称", "only", "except", "instead"];
const ENTRANCES: [&str; 7] = ["登场", "出场", "现身", "露面", "appear", "enter", "show up"];
/// What follows one of these is the thing that may not be written.
const USES: [&str; 9] = ["出现", "提到", "提及", "说出", "写到", "使用", "mention ", "use the word ", "say "];
const QUOTES: [(char, char); 6] = [('“', '”'), ('‘', '’'), ('「', '」'), ('『', '』'), ('"', '"'), ('《', '》')];
const LONGEST_OBJECT: usize = 24;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bans {
    /// No chapter may use these words.
    pub terms: Vec<String>,
    /// Sentences for the writer.
    pub instructions: Vec<String>,
    /// Those of the instructions that keep somebody off the stage, who may still be spoken of.
    pub entrances: Vec<String>,
}

impl Bans {
    pub(super) fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut bans = Self::default();
        for line in lines.flat_map(|line| line.split(['\n', ';', '；'])) {
            let Some(start) = instruction_start(line) else {
                bans.list(line);
                continue;
            };
            bans.list(&line[..start]);
            bans.instruct(line[start..].trim());
        }
        bans
    }

    fn list(&mut self, items: &str) {
        self.terms.extend(items.split([',', '，', '、']).map(bare).filter(|item| !is_nothing(item)).map(str::to_owned));
    }

    fn instruct(&mut self, sentence: &str) {
        self.instructions.push(sentence.to_owned());
        let (mut rest, mut any_quoted, mut allowed) = (sentence, false, false);
        while let Some((before, inside, after)) = first_quotation(rest) {
            let clause = before.rsplit([',', '，', '(', '（']).next().unwrap_or(before).to_lowercase();
            if clause.contains(char::is_alphanumeric) {
                let last = |words: &[&str]| words.iter().filter_map(|word| clause.rfind(word)).max();
                // In "不得只称" the permission is itself forbidden.
                allowed = last(&PERMISSIONS)
                    .is_some_and(|at| !NEGATIONS.iter().any(|no| clause[..at].trim_end().ends_with(no.trim_end())));
            }
            self.terms.extend((!allowed).then(|| inside.trim().to_owned()));
            (rest, any_quoted) = (after, any_quoted || !allowed);
        }
        let clause = sentence.split([',', '，', '(', '（']).next().unwrap_or(sentence);
        let lower = clause.to_ascii_lowercase();
        let object = USES.iter().find_map(|verb| Some(bare(&clause[lower.find(verb)? + verb.len()..])));
        match object.filter(|object| !object.is_empty()) {
            _ if any_quoted => {}
            Some(object) if object.len() <= LONGEST_OBJECT && object.split(' ').count() <= 3 => {
                self.list(object.trim_prefix("the "));
            }
            None if ENTRANCES.iter().chain(&["出现"]).any(|verb| lower.contains(verb)) => {
                self.entrances.push(clause.to_owned())
            }
            _ => {}
        }
    }
}

/// Where the first item that is a sentence begins. "不可思议" and "never mind" are terms.
fn instruction_start(line: &str) -> Option<usize> {
    let mut start = 0;
    line.split_inclusive([',', '，', '、']).find_map(|item| {
        let (at, lower) = (start, item.trim().to_lowercase());
        start += item.len();
        let is_long = if lower.is_ascii() { lower.split(' ').count() > 3 } else { lower.chars().count() > 5 };
        let is_quoted = first_quotation(&lower).is_some_and(|(before, ..)| before.is_empty());
        (is_long && !is_quoted && NEGATIONS.iter().any(|no| lower.contains(no))).then_some(at)
    })
}

fn first_quotation(text: &str) -> Option<(&str, &str, &str)> {
    let found = QUOTES.iter().filter_map(|&(open, close)| {
        let (before, rest) = text.split_once(open)?;
        rest.split_once(close).map(|(inside, after)| (before, inside, after))
    });
    found.min_by_key(|(before, ..)| before.len())
}
