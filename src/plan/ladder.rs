//! The repair budget. It is read from the book, so a restart does not reset it.

use crate::message::Message;
use crate::prose::TextHash;
use crate::story::{Attempt, Card, Strategy, Work};

const BANDS: [(Strategy, usize); 2] = [(Strategy::Spans, 3), (Strategy::Rewrite, 3)];
pub const BUDGET: usize = BANDS[0].1 + BANDS[1].1;
/// This many attempts in a row without progress end a band early.
const PATIENCE: usize = 2;

crate::named_enum! {
    /// Why the breaker opened.
    pub enum Ending {
        /// No progress, with budget left.
        Stagnated = "stagnated",
        /// The budget is gone.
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
    /// `spent` attempts of this epoch's budget are used.
    Try {
        strategy: Strategy,
        spent: usize,
    },
    Broken(Ending),
}

pub fn card_meaning(card: Option<&Card>) -> TextHash {
    card.map(Card::meaning).unwrap_or_default()
}

pub fn next(work: &Work, card: Option<&Card>) -> Step {
    let meaning = card_meaning(card);
    let counts = |attempt: &&Attempt| {
        attempt.epoch == work.epoch && attempt.card == meaning && attempt.strategy != Strategy::Tidy
    };
    let mut attempts = work.attempts.iter().filter(counts);
    let (mut spent, mut idle) = (0, 0);
    for (strategy, allowed) in BANDS {
        idle = 0;
        for _ in 0..allowed {
            let Some(attempt) = attempts.next() else { return Step::Try { strategy, spent } };
            spent += 1;
            idle = if attempt.kept { 0 } else { idle + 1 };
            if idle == PATIENCE {
                break;
            }
        }
    }
    Step::Broken(if idle < PATIENCE { Ending::Exhausted } else { Ending::Stagnated })
}
