//! Ollama's own chat API. Its OpenAI-compatible one can't set the context, and cuts prompts silently.

use serde_json::{Value, json};

use super::manner::Manner;
use super::received::{Piece, Received};
use super::{Request, openai};
use crate::config::{Endpoint, JsonMode, Provider};

pub(super) fn body(endpoint: &Endpoint, manner: Manner, request: &Request<'_>) -> Value {
    let mut body = json!({
        "messages": openai::messages(request.prompt),
        "truncate": false,
        "shift": false,
        // Another size would make it load the model again.
        "options": { "num_ctx": endpoint.terms.context.count() },
    });
    if let Some(limit) = manner.limit(Provider::Ollama, request) {
        body["options"]["num_predict"] = json!(limit);
    }
    match (&request.prompt.shape, manner.json) {
        (Some(shape), JsonMode::Schema) => body["format"] = shape.schema(true),
        (Some(_), JsonMode::Object) => body["format"] = json!("json"),
        _ => {}
    }
    body
}

/// Sampling parameters go among its options.
pub(super) fn parameter(name: &str, value: Value) -> Value {
    let is_own = ["options", "keep_alive", "think"].contains(&name);
    if is_own { json!({ name: value }) } else { json!({ "options": { name: value } }) }
}

pub(super) fn read<'a>(payload: &'a Value, received: &mut Received) -> Piece<'a> {
    if payload["done"] == true {
        received.reason = Some(payload["done_reason"].as_str().unwrap_or("stop").to_owned());
        (received.counts.input, received.counts.output) =
            (payload["prompt_eval_count"].as_u64(), payload["eval_count"].as_u64());
    }
    let field = |name: &str| payload["message"][name].as_str().unwrap_or_default();
    Piece { text: field("content"), reasoning: field("thinking") }
}
