//! What one request has brought so far, in any dialect.

use super::failure::Failure;
use super::{Cleaner, Finish};
use crate::config::Price;
use crate::failed;
use crate::prose::Tokens;
use crate::story::{Money, Usage};

/// What Anthropic charges for writing to its cache, over its price for input.
const CACHING: f64 = 0.25;

/// Counts as the server last gave them. They are totals, and are never added up.
#[derive(Default)]
pub(super) struct Counts {
    pub input: Option<u64>,
    pub output: Option<u64>,
    pub cached: u64,
    pub newly_cached: u64,
    pub cost: Option<Money>,
}

/// The words in one payload.
#[derive(Default)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub reasoning: &'a str,
}

#[derive(Default)]
pub(super) struct Received {
    pub cleaner: Cleaner,
    /// Reasoning included. Once there is any, asking again would pay for it twice.
    pub generated: Tokens,
    pub reason: Option<String>,
    pub counts: Counts,
}

impl Received {
    pub fn finish(&self) -> Result<Finish, Failure> {
        match self.reason.as_deref().unwrap_or("stop") {
            "length" | "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Ok(Finish::Limit),
            reason @ ("content_filter" | "refusal") => Err(failed!("error.model_declined", said = reason).into()),
            reason @ ("error" | "aborted" | "insufficient_system_resource") => Err(super::failure::cut(reason.into())),
            _ => Ok(Finish::Complete),
        }
    }

    /// What the server has not counted is estimated, so that caps hold on any server.
    pub fn usage(&self, prompt: Tokens, price: Option<Price>) -> Usage {
        let Counts { input, output, cached, newly_cached, cost } = self.counts;
        if self.generated == Tokens::default() && input.is_none() {
            return Usage::default();
        }
        let (input_tokens, output_tokens) = (input.unwrap_or(prompt.count()), output.unwrap_or(self.generated.count()));
        let priced = price.map(|price| {
            let plain = price.of(Tokens::counted(input_tokens), Tokens::counted(output_tokens)).0;
            let saved = cached.min(input_tokens) as f64 * (price.input - price.cached.unwrap_or(price.input));
            Money(plain + (newly_cached as f64 * price.input * CACHING - saved) / 1e6)
        });
        let cost = priced.or(cost).filter(|cost| cost.0.is_finite() && cost.0 >= 0.0);
        // A book's records hold signed integers.
        let stored = |count: u64| count.min(u32::MAX.into());
        Usage {
            calls: 1,
            estimated: u32::from(input.zip(output).is_none()),
            unpriced: u32::from(cost.is_none()),
            input_tokens: stored(input_tokens),
            cached_tokens: stored(cached),
            output_tokens: stored(output_tokens),
            cost: Money((cost.unwrap_or_default().0 * 1e8).round() / 1e8),
        }
    }
}
