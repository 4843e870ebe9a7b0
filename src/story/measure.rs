//! What is measured about a chapter, and how a change moved it.

use serde::{Deserialize, Serialize};

use crate::message::Message;

crate::named_enum! {
    pub enum Metric {
        Length = "length",
        Sentence = "avg_sentence",
        Paragraph = "avg_para",
        Dialogue = "dialogue_ratio",
        Interior = "interior_density",
        Action = "action_density",
        Environment = "environment_density",
        Exposition = "exposition_density",
        Suspense = "suspense_density",
        Smell = "ai_smell",
        Voice = "voice_distance",
        Syntax = "syntax",
        Modifiers = "modifiers",
        Abstraction = "abstraction",
        Hedging = "hedging",
        Silence = "silence",
    }
}

impl Metric {
    /// The eight style metrics.
    pub const STYLE: &[Self] = Self::ALL.split_at(Self::Smell as usize).0.split_at(1).1;
    /// The six axes, which describe a style and fail nothing.
    pub const AXES: [Self; 6] =
        [Self::Syntax, Self::Modifiers, Self::Abstraction, Self::Action, Self::Hedging, Self::Silence];

    pub fn name(self) -> Message {
        Message::named("metric", self.id())
    }

    fn decimals(self) -> u8 {
        match self {
            Self::Length | Self::Smell => 0,
            Self::Dialogue | Self::Voice => 2,
            _ => 1,
        }
    }

    pub fn round(self, value: f64) -> f64 {
        let scale = 10_f64.powi(self.decimals().into());
        (value * scale).round() / scale
    }

    pub fn format(self, value: f64) -> String {
        format!("{value:.*}", self.decimals().into())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub low: f64,
    pub high: f64,
}

impl Band {
    /// How far outside `value` is, in widths of the band. Zero inside.
    pub fn excess(self, value: f64) -> f64 {
        (self.low - value).max(value - self.high).max(0.0) / (self.high - self.low).max(0.01)
    }
}

crate::named_enum! {
    pub enum Verdict {
        Cleared = "cleared",
        Improved = "improved",
        Unchanged = "unchanged",
        Regressed = "regressed",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Delta {
    pub metric: Metric,
    pub before: f64,
    pub after: f64,
    /// Absent without a baseline.
    pub band: Option<Band>,
    /// Against the band: a value that moves inside it is unchanged.
    pub verdict: Verdict,
}
