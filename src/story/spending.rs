//! What requests to a model were for, and what they cost.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::message::{Arg, Message};

crate::named_enum! {
    /// A request's purpose, as the `X-Inkgate-Task` header names it.
    pub enum Task {
        Outline = "outline",
        Draft = "draft",
        Repair = "repair",
        Review = "review",
        Diagnose = "diagnose",
        Polish = "polish",
        Proofread = "proofread",
        Revise = "revise",
        Continue = "continue",
        Ask = "ask",
        Ledger = "ledger",
        Recap = "recap",
        World = "world",
        Digest = "digest",
        Develop = "develop",
        Doctor = "doctor",
    }
}

impl Task {
    pub fn name(self) -> Message {
        Message::named("task", self.id())
    }
}

/// In the currency of the user's prices.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Money(pub f64);

impl From<Money> for Arg {
    fn from(Money(amount): Money) -> Self {
        Self::Text(format!("{amount:.*}", if amount < 0.1 { 4 } else { 2 }))
    }
}

fn is_zero<T: Default + PartialEq>(count: &T) -> bool {
    *count == T::default()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub calls: u32,
    /// Calls for which the server gave no token counts, so that theirs are our own estimates.
    #[serde(skip_serializing_if = "is_zero")]
    pub estimated: u32,
    /// Calls that `cost` leaves out.
    #[serde(skip_serializing_if = "is_zero")]
    pub unpriced: u32,
    pub input_tokens: u64,
    /// The part of the input that came from the provider's cache.
    #[serde(skip_serializing_if = "is_zero")]
    pub cached_tokens: u64,
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub cost: Money,
}

impl Usage {
    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, more: Self) {
        self.calls = self.calls.saturating_add(more.calls);
        self.estimated = self.estimated.saturating_add(more.estimated);
        self.unpriced = self.unpriced.saturating_add(more.unpriced);
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(more.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cost.0 += more.cost.0;
    }

    /// Its tokens, and its cost as far as that is known.
    pub fn message(self) -> Message {
        let (calls, input, output) = (self.calls, self.input_tokens, self.output_tokens);
        let parts = [
            Some(crate::msg!("usage.tokens", calls = calls, input = input, output = output)),
            (self.cached_tokens > 0).then(|| crate::msg!("usage.cached", count = self.cached_tokens)),
            (self.estimated > 0).then(|| crate::msg!("usage.estimated", count = self.estimated)),
            (self.unpriced < calls).then(|| crate::msg!("usage.cost", cost = self.cost)),
            (self.unpriced < calls && self.unpriced > 0).then(|| crate::msg!("usage.unpriced", count = self.unpriced)),
        ];
        crate::msg!("plain", text = parts.into_iter().flatten().collect::<Vec<_>>())
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.for_each(|part| all.add(part));
        all
    }
}

/// One request that was paid for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// When its job started, which tells one job from another.
    pub run: Timestamp,
    pub task: Task,
    pub model: String,
    #[serde(flatten)]
    pub usage: Usage,
}
