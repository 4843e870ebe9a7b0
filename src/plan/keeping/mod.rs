//! What the keeper and the outliner are asked about the book as a whole, and what code takes from
//! their replies.

pub mod entries;
pub mod extract;
pub mod recap;

use serde_json::Value;

use crate::message::Message;
use crate::msg;
use crate::prose::Tokens;

/// The end of a report on a reply, if code dropped any of its entries or points.
pub fn unfounded(count: usize) -> Vec<Message> {
    (count > 0).then(|| msg!("run.unfounded", count = count)).into_iter().collect()
}

/// What a job is expected to cost.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Estimate {
    pub calls: u64,
    pub input: Tokens,
    pub output: Tokens,
}

impl std::iter::Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, one| Self {
            calls: all.calls + one.calls,
            input: all.input + one.input,
            output: all.output + one.output,
        })
    }
}

/// The object in a reply, whatever is said around it.
pub fn json_in(reply: &str) -> Option<Value> {
    let mut starts = reply.match_indices('{').take(8);
    starts.find_map(|(at, _)| {
        let first = serde_json::Deserializer::from_str(&reply[at..]).into_iter::<Value>().next()?;
        // An object inside one that was cut off is no answer.
        if first.as_ref().is_err_and(serde_json::Error::is_eof) { Some(None) } else { first.ok().map(Some) }
    })?
}

/// A value of a reply as text on one line.
pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => crate::prose::one_line(text),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        Value::Null | Value::Object(_) => String::new(),
        other => other.to_string(),
    }
}

/// A list that may have come as one string.
pub fn list(value: &Value) -> Vec<String> {
    words(value)
        .split([',', '，', '、', ';', '；'])
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
