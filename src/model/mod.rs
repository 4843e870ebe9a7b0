//! Asking a model: the streaming client, the demo's scripted stand-in, and reply cleaning.

mod clean;
mod failure;
mod openai;
mod script;

use std::ops::ControlFlow;

pub use clean::{Cleaner, strip_fences};
pub use openai::OpenAi;
pub use script::Script;

use crate::message::{Error, Message};
use crate::plan::prompt::Prompt;
use crate::prose::Tokens;
use crate::story::Usage;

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
    OpenAi(Box<OpenAi>),
    Script(Script),
}

impl Model {
    /// `attempt` counts, from 1, the requests that this task has made for the chapter.
    pub async fn ask(&self, prompt: &Prompt, attempt: usize, listener: Listener<'_>) -> Reply {
        match self {
            Self::OpenAi(client) => client.ask(prompt, listener).await,
            Self::Script(script) => script.ask(prompt, attempt, listener).await,
        }
    }

    /// Nothing for the scripted stand-in.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::OpenAi(client) => Some(client.model()),
            Self::Script(_) => None,
        }
    }
}
