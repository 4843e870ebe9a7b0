//! Keeps a model's reasoning out of its reply, wherever the stream happens to be cut into chunks.

use std::ops::ControlFlow;

use super::{Listener, Progress};
use crate::prose;

const TAGS: [&str; 8] =
    ["<think>", "</think>", "<thinking>", "</thinking>", "<thought>", "</thought>", "<reasoning>", "</reasoning>"];

#[derive(Debug, Default)]
pub struct Cleaner {
    text: String,
    /// What may be the start of a tag.
    held: String,
    reasoning: bool,
}

impl Cleaner {
    pub fn push(&mut self, chunk: &str, listener: Listener<'_>) -> ControlFlow<()> {
        let pending = std::mem::take(&mut self.held) + chunk;
        let mut rest = pending.as_str();
        while let Some(at) = rest.find('<') {
            self.emit(&rest[..at], listener)?;
            rest = &rest[at..];
            if let Some(tag) = TAGS.iter().find(|tag| rest.starts_with(**tag)) {
                let closes = tag.starts_with("</");
                // Some servers leave out the opening tag.
                if closes && !self.reasoning {
                    self.text.clear();
                    listener(Progress::Restart)?;
                }
                self.reasoning = !closes;
                rest = &rest[tag.len()..];
            } else if TAGS.iter().any(|tag| tag.starts_with(rest)) {
                self.held = rest.to_owned();
                return ControlFlow::Continue(());
            } else {
                self.emit("<", listener)?;
                rest = &rest[1..];
            }
        }
        self.emit(rest, listener)
    }

    fn emit(&mut self, text: &str, listener: Listener<'_>) -> ControlFlow<()> {
        if self.reasoning || text.is_empty() {
            return ControlFlow::Continue(());
        }
        self.text.push_str(text);
        listener(Progress::Text(text))
    }

    pub fn finish(self) -> String {
        prose::clean(if self.reasoning { self.text } else { self.text + &self.held })
    }
}

/// A reply without the code fence lines that some models wrap it in.
pub fn strip_fences(reply: &str) -> String {
    reply.lines().filter(|line| !line.trim_start().starts_with("```")).collect::<Vec<_>>().join("\n")
}
