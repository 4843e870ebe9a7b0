//! The only way that a command prints, so nothing reaches the terminal unescaped.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::message::{Error, ErrorKind, Message};
use crate::present::{Catalogue, Entrance, escape, escape_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Stopped = 1,
    Failed = 2,
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        if error.kind == ErrorKind::Refused { Self::Stopped } else { Self::Failed }
    }
}

pub struct Output {
    pub words: &'static Catalogue,
    pub json: bool,
    /// When this is there, the document is kept in it and not printed.
    pub kept: Option<RefCell<Value>>,
}

// Failed writes are ignored: a closed pipe or terminal is no reason to stop or to complain.
impl Output {
    /// The answer for a person. With `--json` the document replaces it.
    pub fn line(&self, text: &str) {
        if !self.json {
            writeln!(std::io::stdout(), "{}", escape(text)).ok();
        }
    }

    /// Progress, warnings and errors.
    pub fn aside(&self, text: &str) {
        writeln!(std::io::stderr(), "{}", escape(text)).ok();
    }

    /// A line from the person at the terminal, if there is one.
    pub fn ask(&self, question: &Message) -> Option<String> {
        let (input, mut answer) = (Some(std::io::stdin()).filter(IsTerminal::is_terminal)?, String::new());
        write!(std::io::stderr(), "{} ", escape(&self.words.say(question))).ok();
        input.read_line(&mut answer).ok().filter(|&size| size > 0).map(|_| answer.trim().to_owned())
    }

    /// The same, without showing what is typed.
    pub fn ask_unseen(&self, question: &Message) -> Option<String> {
        use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
        let shown = tcgetattr(std::io::stdin()).ok()?;
        let mut hidden = shown.clone();
        hidden.local_modes = (hidden.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
        tcsetattr(std::io::stdin(), OptionalActions::Now, &hidden).ok()?;
        let answer = self.ask(question);
        tcsetattr(std::io::stdin(), OptionalActions::Now, &shown).ok();
        answer
    }

    /// False if nobody is there to ask.
    pub fn confirms(&self, question: &Message) -> bool {
        let answer = self.ask(&crate::msg!("estimate.confirm", question = question.clone()));
        answer.is_some_and(|answer| answer.starts_with(['y', 'Y', 'ｙ', 'Ｙ', '是', '好']))
    }

    /// A message, with its next step on a line below.
    pub fn explain(&self, message: &Message) -> String {
        let next = self.words.next_step(message, Entrance::CommandLine).map(|next| format!("\n  {next}"));
        self.words.say(message) + &next.unwrap_or_default()
    }

    pub fn tell(&self, message: &Message) {
        self.line(&self.explain(message));
    }

    pub fn document(&self, document: &impl Serialize) {
        if let Some(kept) = &self.kept {
            kept.replace(json!(document));
        } else if self.json {
            writeln!(std::io::stdout(), "{}", escape_json(&serde_json::to_string(document).unwrap_or_default())).ok();
        }
    }

    pub fn complain(&self, error: &Error) {
        self.aside(&format!("inkgate: {}", self.explain(&error.message)));
    }

    pub fn error_json(&self, error: &Error) -> Value {
        let message = &error.message;
        json!({ "kind": error.kind, "key": message.key, "message": self.words.say(message), "next": self.words.next_step(message, Entrance::CommandLine) })
    }
}
