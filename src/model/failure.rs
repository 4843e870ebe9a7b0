//! What a server's refusal means, and whether asking again could help.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::failed;
use crate::message::{Arg, Error};
use crate::prose::{self, Tokens};

/// Billing failures share a status with rate limits, but waiting does not mend them.
const NO_CREDIT: [&str; 4] = ["insufficient_quota", "credit_balance", "credit balance", "spend_limit"];
/// Gemini answers a bad key with 400.
const BAD_KEY: [&str; 3] = ["API_KEY_INVALID", "API key not valid", "valid API key"];
const TOO_LONG: [&str; 7] = [
    "context_length_exceeded",
    "exceed_context_size_error",
    "maximum context length",
    "prompt is too long",
    "exceeds the context length",
    "exceeds the available context size",
    "exceeds the maximum number of tokens",
];

pub(super) struct Failure {
    pub error: Error,
    pub retry: Retry,
}

#[derive(Clone, PartialEq)]
pub(super) enum Retry {
    Never,
    Soon,
    /// A rate limit, or a server that says when.
    Patiently(Option<Duration>),
    /// The request may have been refused for a field that it can do without. The server's words.
    Simpler(String),
    /// With less in it. The model's context, if the server says.
    Shorter(Option<Tokens>),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, retry: Retry::Never }
    }
}

/// The server's own words from an error body of any known shape.
pub(super) fn explanation(body: &str) -> String {
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    let worded = ["/error/message", "/0/error/message", "/error", "/message", "/detail"]
        .iter()
        .find_map(|pointer| parsed.pointer(pointer)?.as_str());
    prose::excerpt(worded.unwrap_or(body), 300)
}

pub(super) fn of_status(status: StatusCode, headers: &HeaderMap, body: &str, url: &str) -> Failure {
    let (code, said) = (u32::from(status.as_u16()), explanation(body));
    let mentions = |words: &[&str]| words.iter().any(|word| body.contains(word));
    let other = failed!("error.model_status", status = code, url = url, said = &said);
    match code {
        _ if code == 402 || mentions(&NO_CREDIT) => failed!("error.model_credit", status = code, said = said).into(),
        _ if mentions(&TOO_LONG) => {
            Failure { error: failed!("error.model_context", said = said), retry: Retry::Shorter(stated_context(body)) }
        }
        _ if code == 401 || code == 403 || mentions(&BAD_KEY) => {
            failed!("error.model_key", status = code, url = url, said = said).into()
        }
        300..400 | 404 | 405 => failed!("error.model_address", status = code, url = url, said = said).into(),
        400 | 422 => Failure { error: other, retry: Retry::Simpler(body.to_lowercase()) },
        408 | 409 | 429 | 500.. => {
            let delay = asked_delay(headers, body);
            let is_busy = delay.is_some() || code == 429 || code == 529;
            Failure { error: other, retry: if is_busy { Retry::Patiently(delay) } else { Retry::Soon } }
        }
        _ => other.into(),
    }
}

pub(super) fn cut(cause: Arg) -> Failure {
    Failure { error: failed!("error.model_cut", cause = cause), retry: Retry::Soon }
}

/// An error that comes in a reply whose status was 200.
pub(super) fn of_payload(payload: &str, url: &str) -> Failure {
    let is_known = NO_CREDIT.iter().chain(&TOO_LONG).any(|word| payload.contains(word));
    if is_known { of_status(StatusCode::OK, &HeaderMap::new(), payload, url) } else { cut(explanation(payload).into()) }
}

fn stated_context(body: &str) -> Option<Tokens> {
    let (_, rest) =
        ["\"n_ctx\":", "maximum context length is", "tokens >"].iter().find_map(|lead| body.split_once(lead))?;
    rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().map(Tokens::new)
}

fn asked_delay(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str, scale: f64| Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * scale).ok();
    let until = |date: &str| httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).ok();
    header("retry-after-ms")
        .and_then(|text| seconds(text, 0.001))
        .or_else(|| header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))))
        .or_else(|| seconds(body.split_once("\"retryDelay\"")?.1.split('"').nth(1)?.trim_end_matches('s'), 1.0))
}

/// The innermost cause, which is the one that says "connection refused".
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
