//! The user's settings. Endpoints and keys come only from here, never from a book.

mod day;
mod folders;
mod models;
mod profile;
mod provider;
pub mod shelf;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use day::{Day, Outlay};
pub use folders::{Folders, read_text, write_text};
pub use models::{Limits, Role};
pub use profile::{Endpoint, Price, Setting, Terms};
pub use provider::{JsonMode, LimitField, Provider, Thinking};

use crate::failed;
use crate::message::Result;
use crate::prose::Language;
use crate::story::record;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Interface {
    language: Option<String>,
    pub theme: String,
    pub keymap: String,
    pub ascii: bool,
    pub mouse: bool,
    /// Ring the bell when a run needs the author.
    pub bell: bool,
    /// Words or characters a day. Zero means no goal.
    pub daily_goal: u32,
}

impl Default for Interface {
    fn default() -> Self {
        Self {
            language: None,
            theme: "dark".into(),
            keymap: "default".into(),
            ascii: false,
            mouse: true,
            bell: true,
            daily_goal: 0,
        }
    }
}

/// Shell commands that are given the text on stdin.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Speech {
    pub speak: Option<String>,
    /// Writes the file that `$INKGATE_AUDIO` names.
    pub record: Option<String>,
    /// That file's ending.
    pub format: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub ui: Interface,
    pub speech: Speech,
    profiles: BTreeMap<String, profile::Profile>,
    roles: BTreeMap<Role, String>,
    thinking: BTreeMap<Role, Thinking>,
    pub limits: Limits,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Config {
    pub fn load(folders: &Folders) -> Result<Self> {
        let path = folders.config_file();
        let config: Self = record::parse(&path.display().to_string(), &read_text(&path)?.unwrap_or_default())?;
        match &config.ui.language {
            Some(tag) if Language::from_tag(tag).is_none() => {
                Err(failed!("error.ui_language", path = &path, language = tag))
            }
            _ => Ok(config),
        }
    }

    /// Changes settings given as dotted keys, and leaves the rest of the file as it was typed.
    pub fn set(folders: &Folders, settings: &[(impl AsRef<str>, toml_edit::Value)]) -> Result<()> {
        let path = folders.config_file();
        let mut text = read_text(&path)?.unwrap_or_default();
        for (key, value) in settings {
            text =
                record::set(&path.display().to_string(), &text, &key.as_ref().split('.').collect::<Vec<_>>(), value)?;
        }
        write_text(&path, &text)
    }

    /// The language of the screen: the setting, or else the locale's.
    pub fn language(&self) -> Language {
        let locale = || ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable);
        self.ui.language.clone().or_else(locale).and_then(|tag| Language::from_tag(&tag)).unwrap_or(Language::English)
    }
}

/// The author's text editor, as a shell command.
pub fn external_editor() -> Option<String> {
    variable("VISUAL").or_else(|| variable("EDITOR"))
}

pub fn wants_colour() -> bool {
    variable("NO_COLOR").is_none()
}
