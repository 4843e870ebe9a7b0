//! The repair budget. It is read from the book, so a restart does not reset it.

use crate::message::Message;
use crate::msg;
use crate::prose::TextHash;
use crate::story::{Advice, Attempt, Card, Work};

/// This many attempts in a row without progress end a band early.
const PATIENCE: usize = 2;
pub const BUDGET: usize = Band::Targeted.attempts() + Band::Afresh.attempts() + Band::Helped.attempts();

crate::named_enum! {
    pub enum Band {
        Targeted = "targeted",
        /// The scene or the chapter again, from its card.
        Afresh = "afresh",
        Helped = "helped",
    }
}

impl Band {
    const fn attempts(self) -> usize {
        match self {
            Self::Targeted | Self::Afresh => 3,
            Self::Helped => 4,
        }
    }
}

crate::named_enum! {
    /// Why the breaker opened.
    pub enum Ending {
        /// No progress, with budget left.
        Stagnated = "stagnated",
        /// Still improving, with the budget gone.
        Exhausted = "exhausted",
    }
}

impl Ending {
    pub fn name(self) -> Message {
        Message::named("ending", self.id())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// `spent` attempts of this epoch's budget are used, and the last `idle` of this band did no good.
    Try {
        band: Band,
        spent: usize,
        idle: usize,
    },
    Broken(Ending),
}

impl Step {
    pub fn message(self) -> Message {
        match self {
            Self::Try { band, spent, .. } => {
                msg!("attempt.next", band = Message::named("band", band.id()), attempt = spent + 1, budget = BUDGET)
            }
            Self::Broken(ending) => ending.name(),
        }
    }
}

pub fn card_meaning(card: Option<&Card>) -> TextHash {
    card.map(Card::meaning).unwrap_or_default()
}

/// Those that count against the present budget.
pub fn attempts<'a>(work: &'a Work, card: Option<&Card>) -> impl Iterator<Item = &'a Attempt> + use<'a> {
    let meaning = card_meaning(card);
    work.attempts.iter().filter(move |one| one.epoch == work.epoch && one.card == meaning && !one.strategy.is_free())
}

pub fn next(work: &Work, card: Option<&Card>) -> Step {
    let mut attempts = attempts(work, card);
    let (mut spent, mut idle) = (0, 0);
    for &band in Band::ALL {
        idle = 0;
        for _ in 0..band.attempts() {
            let Some(attempt) = attempts.next() else { return Step::Try { band, spent, idle } };
            spent += 1;
            idle = if attempt.kept { 0 } else { idle + 1 };
            if idle == PATIENCE {
                break;
            }
        }
    }
    Step::Broken(if idle < PATIENCE { Ending::Exhausted } else { Ending::Stagnated })
}

/// The reviewer's word on the present epoch, once that has ended.
pub fn advice<'a>(work: &'a Work, card: Option<&Card>) -> Option<&'a Advice> {
    work.advice.last().filter(|advice| advice.epoch == work.epoch && advice.card == card_meaning(card))
}

/// The advice that opened the present epoch.
pub fn opening_advice<'a>(work: &'a Work, card: Option<&Card>) -> Option<&'a Advice> {
    let opened = |advice: &&Advice| advice.reopened && advice.epoch.checked_add(1) == Some(work.epoch);
    work.advice.iter().rfind(opened).filter(|advice| advice.card == card_meaning(card))
}

/// Advice buys one more epoch, once, and only for a writer that has shown it can improve the draft.
pub fn may_reopen(work: &Work, card: Option<&Card>) -> bool {
    opening_advice(work, card).is_none() && attempts(work, card).any(|attempt| attempt.kept)
}
