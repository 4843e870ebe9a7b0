//! A question with fields to fill in. With none, it is a confirmation.

use std::path::PathBuf;

use super::{Overlay, edit_line};
use crate::failed;
use crate::message::{Message, Result};
use crate::prose::{Offset, narrow};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::shell::Shell;
use crate::tui::text::{Buffer, Styled};

pub struct Field {
    pub label: String,
    pub line: Buffer,
    /// When there are any, the field is one of them, and is not typed.
    pub options: Vec<String>,
    pub chosen: usize,
    pub secret: bool,
}

impl Field {
    /// Typing replaces the suggestion, and an arrow key keeps it.
    pub fn text(label: String, suggestion: &str) -> Self {
        let mut line = Buffer::new(suggestion.to_owned(), Offset::default());
        line.act(Action::SelectAll);
        Self { label, line, options: Vec::new(), chosen: 0, secret: false }
    }

    pub fn one_of(label: String, options: Vec<String>, chosen: usize) -> Self {
        Self { options, chosen, ..Self::text(label, "") }
    }

    pub fn value(&self) -> &str {
        self.line.text().trim()
    }

    pub fn filled(&self) -> Result<&str> {
        Some(self.value())
            .filter(|value| !value.is_empty())
            .ok_or_else(|| failed!("error.empty_field", field = &self.label))
    }

    /// A whole number, as an input method may have typed it.
    pub fn number(&self) -> Result<u32> {
        let digits: String = self.value().chars().map(narrow).filter(|&c| c != ',').collect();
        digits.parse().map_err(|_| failed!("error.not_a_number", text = self.value()))
    }

    /// A path, as it is typed at a shell prompt or dragged into a terminal.
    pub fn path(&self) -> Result<PathBuf> {
        let typed = self.filled()?.trim_matches(['"', '\'']);
        Ok(typed
            .strip_prefix("~/")
            .zip(std::env::home_dir())
            .map_or_else(|| typed.into(), |(rest, home)| home.join(rest)))
    }
}

type Submit = Box<dyn Fn(&mut App, &[Field]) -> Result<()>>;

pub struct Form {
    pub title: String,
    pub introduction: Styled,
    pub fields: Vec<Field>,
    pub focus: usize,
    /// Why the last submission was turned down.
    pub mistake: Option<String>,
    submit: Submit,
}

impl Form {
    /// An error from `submit` keeps the form open with all that was typed.
    pub fn open(
        shell: &mut Shell,
        title: &Message,
        introduction: Styled,
        fields: Vec<Field>,
        submit: impl Fn(&mut App, &[Field]) -> Result<()> + 'static,
    ) {
        shell.overlays.push(Overlay::Form(Self {
            title: shell.say(title),
            introduction,
            fields,
            focus: 0,
            mistake: None,
            submit: Box::new(submit),
        }));
    }

    pub(super) fn is_at_last(&self) -> bool {
        self.focus + 1 >= self.fields.len()
    }

    pub(super) fn focus_on(&mut self, field: usize) {
        self.focus = field.min(self.fields.len().saturating_sub(1));
    }

    pub(super) fn type_text(&mut self, text: &str) {
        match self.fields.get_mut(self.focus) {
            Some(field) if field.options.is_empty() => field.line.insert(text),
            _ if text == " " => self.act(Action::Right),
            _ => {}
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        let count = self.fields.len();
        let Some(field) = self.fields.get_mut(self.focus) else { return };
        let options = field.options.len();
        match action {
            Action::Confirm | Action::NextPane | Action::Down => self.focus = (self.focus + 1) % count,
            Action::PreviousPane | Action::Up => self.focus = (self.focus + count - 1) % count,
            Action::Right if options > 0 => field.chosen = (field.chosen + 1) % options,
            Action::Left if options > 0 => field.chosen = (field.chosen + options - 1) % options,
            _ => edit_line(&mut field.line, action),
        }
    }

    pub(super) fn submit(self, app: &mut App) {
        if let Err(error) = (self.submit)(app, &self.fields) {
            let next = app.shell.look.next_step(&error.message).unwrap_or_default();
            let mistake = Some(format!("{}\n{next}", app.shell.say(&error.message)).trim().to_owned());
            app.shell.overlays.push(Overlay::Form(Self { mistake, ..self }));
        }
    }
}
