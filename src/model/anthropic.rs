//! Anthropic's Messages, with the stable start of each prompt cached.

use serde_json::{Value, json};

use super::Request;
use super::manner::Manner;
use super::received::{Piece, Received};
use crate::config::{JsonMode, Provider};

pub(super) const VERSION: &str = "2023-06-01";

pub(super) fn body(manner: Manner, request: &Request<'_>) -> Value {
    let prompt = request.prompt;
    let block = |(text, is_stable): (&str, bool)| match is_stable {
        true => json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } }),
        false => json!({ "type": "text", "text": text }),
    };
    let mut body = json!({
        "system": prompt.system,
        "messages": [{ "role": "user", "content": prompt.stretches().map(block).collect::<Vec<_>>() }],
        "max_tokens": manner.limit(Provider::Anthropic, request),
    });
    if let Some(shape) = prompt.shape.as_ref().filter(|_| manner.json == JsonMode::Schema) {
        body["output_config"] = json!({ "format": { "type": "json_schema", "schema": shape.schema(false) } });
    }
    body
}

pub(super) fn read<'a>(payload: &'a Value, received: &mut Received) -> Piece<'a> {
    let opens = payload["type"] == "message_start";
    let (usage, counts) = (if opens { &payload["message"]["usage"] } else { &payload["usage"] }, &mut received.counts);
    if let Some(fresh) = usage["input_tokens"].as_u64() {
        counts.cached = usage["cache_read_input_tokens"].as_u64().unwrap_or(counts.cached);
        counts.newly_cached = usage["cache_creation_input_tokens"].as_u64().unwrap_or(counts.newly_cached);
        counts.input = Some(fresh.saturating_add(counts.cached).saturating_add(counts.newly_cached));
    }
    // The count of output that a message opens with says nothing of one that is then cut off.
    counts.output = usage["output_tokens"].as_u64().filter(|_| !opens).or(counts.output);
    let (delta, whole) = (&payload["delta"], payload["content"].as_array());
    if let Some(reason) = delta["stop_reason"].as_str().or(payload["stop_reason"].as_str()) {
        received.reason = Some(reason.to_owned());
    }
    let text = delta["text"].as_str().or_else(|| whole?.iter().find_map(|block| block["text"].as_str()));
    Piece { text: text.unwrap_or_default(), reasoning: delta["thinking"].as_str().unwrap_or_default() }
}
