//! The optional parts of a request. Each is given up once a server has refused it.

use serde_json::{Value, json};

use super::Request;
use crate::config::{Endpoint, JsonMode, LimitField, Provider, Thinking};
use crate::prose::Tokens;

/// Room for thinking, where a limit has to be sent.
const THOUGHT: Tokens = Tokens::new(16_000);
/// Every model can write this much.
const SMALLEST_LIMIT: u64 = 2048;

#[derive(Debug, Clone, Copy)]
pub(super) struct Manner {
    pub asks_usage: bool,
    pub json: JsonMode,
    pub limit_field: LimitField,
    has_tried_other_field: bool,
    max_output: Option<u64>,
    /// How many ways of saying "don't think", and of saying "think", have been refused.
    refused: [usize; 2],
}

impl Manner {
    pub fn of(endpoint: &Endpoint) -> Self {
        let Endpoint { json, limit_field, max_output, .. } = *endpoint;
        Self { asks_usage: true, json, limit_field, has_tried_other_field: false, max_output, refused: [0; 2] }
    }

    /// A limit is sent if the server needs one, the user set one, or a cap is nearer than the
    /// end of the context.
    pub fn limit(&self, provider: Provider, request: &Request<'_>) -> Option<u64> {
        let room = request.context - request.prompt.tokens();
        let thought = if request.thinking == Thinking::Off { Tokens::default() } else { THOUGHT };
        let needed =
            (provider == Provider::Anthropic).then(|| self.max_output.unwrap_or((request.longest + thought).count()));
        let capped = (request.allowance < room || needed.is_some()).then(|| request.allowance.count());
        [needed, capped, self.max_output].into_iter().flatten().min()
    }

    /// The fields that set thinking.
    pub fn thinking(&self, provider: Provider, request: &Request<'_>) -> Option<Value> {
        let (is_on, level) = (request.thinking != Thinking::Off, request.thinking.id());
        let efforts = |names: &[&str]| names.iter().map(|name| json!({ "reasoning_effort": name })).collect();
        let ways: Vec<Value> = match (provider, is_on) {
            _ if request.thinking == Thinking::Auto => Vec::new(),
            (Provider::OpenAi, false) => efforts(&["none", "minimal", "low"]),
            (Provider::Gemini, false) => efforts(&["none", "low"]),
            // No one field turns it off on a server that we know nothing of.
            (Provider::Compatible, false) => Vec::new(),
            (Provider::OpenAi | Provider::Gemini | Provider::Compatible, true) => efforts(&[level]),
            (Provider::DeepSeek, true) => vec![json!({ "thinking": { "type": "enabled" } })],
            (Provider::DeepSeek | Provider::Anthropic, false) => vec![json!({ "thinking": { "type": "disabled" } })],
            (Provider::OpenRouter, false) => vec![json!({ "reasoning": { "enabled": false } })],
            (Provider::OpenRouter, true) => vec![json!({ "reasoning": { "effort": level } })],
            (Provider::LlamaCpp, _) => vec![json!({ "chat_template_kwargs": { "enable_thinking": is_on } })],
            (Provider::Ollama, false) => vec![json!({ "think": false })],
            (Provider::Ollama, true) => vec![json!({ "think": level }), json!({ "think": true })],
            (Provider::Anthropic, true) => {
                let wanted = 1024 << (2 * (request.thinking as u64 - Thinking::Low as u64));
                let budget = self.limit(provider, request).map_or(wanted, |limit| wanted.min(limit / 2));
                vec![
                    json!({ "thinking": { "type": "adaptive" }, "output_config": { "effort": level } }),
                    json!({ "thinking": { "type": "enabled", "budget_tokens": budget } }),
                ]
            }
        };
        ways.into_iter().nth(self.refused[usize::from(is_on)])
    }

    /// With less of whatever the server blames, or nothing if there is no more to give up.
    pub fn conceding(mut self, provider: Provider, request: &Request<'_>, said: &str) -> Option<Self> {
        let blames = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let limit = self.limit(provider, request).filter(|_| blames(&["max_tokens", "max_completion_tokens"]));
        let is_unknown = blames(&["unsupported", "not supported", "unknown", "unrecognized", "extra"]);
        if self.asks_usage && blames(&["stream_options"]) {
            self.asks_usage = false;
        } else if self.thinking(provider, request).is_some() && blames(&["think", "reasoning", "effort", "kwargs"]) {
            self.refused[usize::from(request.thinking != Thinking::Off)] += 1;
        } else if limit.is_some() && is_unknown && !self.has_tried_other_field {
            self.limit_field = LimitField::ALL[1 - self.limit_field as usize];
            self.has_tried_other_field = true;
        } else if let Some(limit) = limit.filter(|&limit| limit > SMALLEST_LIMIT) {
            self.max_output = Some((limit.next_power_of_two() / 2).max(SMALLEST_LIMIT));
        } else {
            let simpler = JsonMode::ALL.get(self.json as usize + 1);
            self.json = *simpler.filter(|_| request.prompt.shape.is_some())?;
        }
        Some(self)
    }
}
