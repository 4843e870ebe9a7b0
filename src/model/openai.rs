//! OpenAI's chat completions, and what the servers that speak them add.

use serde_json::{Value, json};

use super::Request;
use super::failure::{Failure, explanation};
use super::manner::Manner;
use super::received::{Piece, Received};
use crate::config::{JsonMode, Provider};
use crate::failed;
use crate::plan::prompt::Prompt;
use crate::story::Money;

pub(super) fn messages(prompt: &Prompt) -> Value {
    json!([{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }])
}

pub(super) fn body(provider: Provider, manner: Manner, request: &Request<'_>) -> Value {
    let prompt = request.prompt;
    let mut body = json!({ "messages": messages(prompt) });
    if manner.asks_usage {
        body["stream_options"] = json!({ "include_usage": true });
    }
    if let Some(limit) = manner.limit(provider, request) {
        body[manner.limit_field.id()] = json!(limit);
    }
    if provider == Provider::OpenRouter {
        // It would drop the middle of a long prompt without a word.
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
    }
    match (&prompt.shape, manner.json) {
        (Some(shape), JsonMode::Schema) => {
            let schema = json!({ "name": prompt.task.id(), "strict": true, "schema": shape.schema(true) });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        (Some(_), JsonMode::Object) => body["response_format"] = json!({ "type": "json_object" }),
        _ => {}
    }
    body
}

pub(super) fn read<'a>(payload: &'a Value, received: &mut Received) -> Result<Piece<'a>, Failure> {
    let (usage, counts) = (&payload["usage"], &mut received.counts);
    if let Some((input, output)) = usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64()) {
        // Gemini leaves thinking out of the completion, though not out of the total or the bill.
        let beyond = usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(input);
        let cached = [&usage["prompt_cache_hit_tokens"], &usage["prompt_tokens_details"]["cached_tokens"]];
        (counts.input, counts.output) = (Some(input), Some(output.max(beyond)));
        counts.cached = cached.iter().find_map(|count| count.as_u64()).unwrap_or(0);
        counts.cost = usage["cost"].as_f64().map(Money);
    }
    let choice = &payload["choices"][0];
    let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
    let field = |pointer: &str| delta.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
    if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
        received.reason = Some(reason.to_owned());
    }
    if let Some(refusal) = field("/refusal") {
        return Err(failed!("error.model_declined", said = explanation(refusal)).into());
    }
    let reasoning = ["/reasoning", "/reasoning_content", "/reasoning_details/0/text"].into_iter().find_map(field);
    Ok(Piece { text: field("/content").unwrap_or_default(), reasoning: reasoning.unwrap_or_default() })
}
