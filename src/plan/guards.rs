//! Keeps the editor to what it was asked: guards on growth, the share rewritten, names and numbers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::gate::MASK;
use crate::message::Message;
use crate::msg;
use crate::prose::diff::{self, Hunk};
use crate::prose::{self, Quotable};
use crate::story::{Book, Roster, Source, Task};

/// Changes of up to this many words or characters pass whatever their share of a short text.
const SLACK: usize = 60;
const SLIP: usize = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Editing {
    Polish,
    Proofread,
    /// By the author's instruction.
    Revise(String),
}

impl Editing {
    pub fn task(&self) -> Task {
        match self {
            Self::Polish => Task::Polish,
            Self::Proofread => Task::Proofread,
            Self::Revise(_) => Task::Revise,
        }
    }

    pub fn source(&self) -> Source {
        match self {
            Self::Polish => Source::Polish,
            Self::Proofread => Source::Proofread,
            Self::Revise(_) => Source::Revise,
        }
    }

    pub fn instruction(&self) -> &str {
        if let Self::Revise(instruction) = self { instruction } else { "" }
    }
}

/// How much of a text a change touches, in words or Chinese characters.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    before: usize,
    after: usize,
    rewritten: usize,
}

impl Footprint {
    pub fn of(old: &str, new: &str) -> Self {
        let (old, new) = (Quotable::new(old), Quotable::new(new));
        Self { before: old.tokens(), after: new.tokens(), rewritten: old.tokens() - old.shared_with(&new, 2) }
    }

    fn percent(self, count: usize) -> usize {
        (100 * count + self.before / 2) / self.before.max(1)
    }

    pub fn message(self) -> Message {
        let sign = if self.after < self.before { '-' } else { '+' };
        let growth = format!("{sign}{}", self.percent(self.after.abs_diff(self.before)));
        msg!("guard.footprint", growth = growth, share = self.percent(self.rewritten))
    }
}

pub struct Guard<'a> {
    pub book: &'a dyn Book,
    pub editing: &'a Editing,
    pub text: &'a str,
    /// The paragraphs that the author chose, or nothing for the whole chapter.
    pub chosen: Option<&'a BTreeSet<usize>>,
}

/// By who they are, so that one alias may stand for another.
fn people(text: &str, roster: &Roster) -> BTreeSet<String> {
    roster.named_by(&roster.names.locate(text)).map(|id| roster.person(id).name().to_owned()).collect()
}

impl Guard<'_> {
    /// Why one edit can't stand. A revision may cut or add to what is said, but not swap one
    /// name or figure for another, or bring in somebody new, unless it was told to.
    pub fn objection(&self, edit: &Hunk) -> Option<Message> {
        let (old, new) = (diff::units(self.text).get(edit.old.clone())?.join("\n"), edit.new.join("\n"));
        let (roster, instruction) = (self.book.roster(), self.editing.instruction());
        for are_people in [true, false] {
            let read = |text: &str| if are_people { people(text, roster) } else { prose::figures(text) };
            let (had, has, asked) = (read(&old), read(&new), read(instruction));
            let (lost, gained) = (&had - &has, &(&has - &had) - &asked);
            let is_changed = match self.editing {
                Editing::Polish => !lost.is_empty() || !gained.is_empty(),
                // Mending a misspelt name brings it in.
                Editing::Proofread => !lost.is_empty() || (!gained.is_empty() && !are_people),
                Editing::Revise(_) => {
                    let is_swap = !lost.is_empty() && lost.is_disjoint(&asked);
                    !gained.is_empty() && (is_swap || (are_people && !gained.is_subset(&read(self.text))))
                }
            };
            if is_changed {
                return Some(msg!("guard.changed", what = lost.union(&gained).collect::<Vec<_>>()));
            }
        }
        let Footprint { before, after, rewritten } = Footprint::of(&old, &new);
        let is_rewording = rewritten.max(after.abs_diff(before)) > SLIP.max(before / 4);
        (*self.editing == Editing::Proofread && is_rewording).then(|| msg!("guard.reworded"))
    }

    /// Why these edits together go too far.
    pub fn excess(&self, edits: &[Hunk]) -> Option<Message> {
        let whole = Footprint::of(self.text, &diff::apply(self.text, edits));
        let lines = diff::units(self.text);
        let scope = self.chosen.map_or(whole.before, |chosen| {
            chosen.iter().filter_map(|&number| lines.get(number)).map(|line| Quotable::new(line).tokens()).sum()
        });
        // In percent of what was given to the editor.
        let (growth, shrinkage, share) = match (self.editing, self.chosen) {
            (Editing::Proofread, _) => (5, 5, 15),
            (Editing::Polish, None) => (15, 15, 50),
            (Editing::Polish, Some(_)) => (30, 30, 100),
            (Editing::Revise(_), None) => (30, 30, 70),
            (Editing::Revise(_), Some(_)) => (100, 100, 100),
        };
        let is_over = |count: usize, limit: usize, slack: usize| count > (scope * limit / 100).max(slack);
        if is_over(whole.after.saturating_sub(whole.before), growth, SLACK) {
            Some(msg!("guard.grown", limit = growth))
        } else if is_over(whole.before.saturating_sub(whole.after), shrinkage, SLACK) {
            Some(msg!("guard.shrunk", limit = shrinkage))
        } else {
            is_over(whole.rewritten, share, 4 * SLACK).then(|| msg!("guard.rewritten", limit = share))
        }
    }
}

/// Whether an edit holds the mark that stood for a hidden name in the request.
pub fn is_masked(edit: &Hunk) -> bool {
    edit.new.iter().any(|line| line.contains(MASK))
}
