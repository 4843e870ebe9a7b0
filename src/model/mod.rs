//! Asking a model: the streaming client and its dialects, the demo's scripted stand-in, and reply cleaning.

mod anthropic;
mod clean;
mod client;
mod failure;
mod manner;
mod ollama;
mod openai;
mod received;
mod script;
mod stream;

use std::ops::ControlFlow;

pub use clean::{Cleaner, strip_fences};
pub use client::Client;
pub use script::Script;

use crate::config::{Provider, Thinking};
use crate::message::{Error, Message};
use crate::plan::prompt::Prompt;
use crate::prose::Tokens;
use crate::story::Usage;

pub struct Request<'a> {
    pub prompt: &'a Prompt,
    /// Counts, from 1, the requests that this task has made for the chapter.
    pub attempt: usize,
    pub thinking: Thinking,
    /// All that the model can hold.
    pub context: Tokens,
    /// The most that a sound reply could come to, without its reasoning.
    pub longest: Tokens,
    /// What the spending caps leave for the reply, reasoning included.
    pub allowance: Tokens,
}

/// What arrives while a request is under way.
pub enum Progress<'a> {
    /// More of the reply, with no reasoning in it.
    Text(&'a str),
    /// All text so far turned out to be reasoning.
    Restart,
    Waiting(Message),
}

/// Breaking ends the reply early.
pub type Listener<'a> = &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>;

#[derive(Debug, Clone, PartialEq)]
pub enum Finish {
    Complete,
    /// The model reached its output limit.
    Limit,
    /// The stream broke after some of the reply had come.
    Cut(Error),
    /// The listener had heard enough.
    Enough,
    /// The request did not fit the model, whose context the server may have given.
    TooLong(Error, Option<Tokens>),
    Failed(Error),
}

/// Whatever came back, however the request ended.
#[derive(Debug, Clone)]
pub struct Reply {
    pub text: String,
    pub finish: Finish,
    pub usage: Usage,
}

pub enum Model {
    Client(Box<Client>),
    Script(Script),
}

impl Model {
    pub async fn ask(&self, request: &Request<'_>, listener: Listener<'_>) -> Reply {
        match self {
            Self::Client(client) => client.ask(request, listener).await,
            Self::Script(script) => script.ask(request.prompt, request.attempt, listener).await,
        }
    }

    /// Whether a prompt that is too long might be cut without a word.
    pub fn may_cut_prompts(&self) -> bool {
        matches!(self, Self::Client(client) if client.endpoint.provider == Provider::Compatible)
    }

    /// Nothing for the scripted stand-in.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Client(client) => Some(&client.endpoint.model),
            Self::Script(_) => None,
        }
    }
}
