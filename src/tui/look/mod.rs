//! What the user has chosen about the screen: its language, theme and keys.

pub mod key;
pub mod keymap;
pub mod theme;

use std::path::Path;

use include_dir::Dir;
use serde::Deserialize;
use toml::Spanned;

use keymap::Keymap;
use theme::Theme;

use crate::config::{self, Config, Folders, Interface};
use crate::failed;
use crate::message::{Error, Message, Result};
use crate::present::{Catalogue, Entrance};
use crate::prose::{self, Offset};
use crate::story::record;

pub struct Look {
    pub words: &'static Catalogue,
    pub theme: Theme,
    pub keymap: Keymap,
    pub settings: Interface,
}

impl Look {
    /// A file with a mistake is passed over, so that the workstation always starts.
    pub fn load(folders: &Folders) -> (Self, Vec<Error>) {
        let mut mistakes = Vec::new();
        let config = Config::load(folders).map_err(|error| mistakes.push(error)).unwrap_or_default();
        let usual = Interface::default();
        let mut theme: Theme =
            layered(&config.ui.theme, &usual.theme, &folders.config.join("theme.toml"), &mut mistakes);
        if !config::wants_colour() {
            theme = layered(theme::COLOURLESS, theme::COLOURLESS, Path::new(""), &mut mistakes);
        }
        let keymap = layered(&config.ui.keymap, &usual.keymap, &folders.config.join("keymap.toml"), &mut mistakes);
        (Self { words: Catalogue::of(config.language()), theme, keymap, settings: config.ui }, mistakes)
    }

    pub fn say(&self, message: &Message) -> String {
        self.words.say(message)
    }

    pub fn next_step(&self, message: &Message) -> Option<String> {
        self.words.next_step(message, Entrance::Workstation)
    }
}

/// A file being read, for naming the line of a mistake.
pub struct Layer<'a> {
    file: &'a str,
    text: &'a str,
}

impl Layer<'_> {
    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        record::parse(self.file, self.text)
    }

    fn mistake<T>(&self, at: &Spanned<T>, what: Message) -> Error {
        failed!(
            "error.look_line",
            path = self.file,
            line = prose::line_of(self.text, Offset::new(at.span().start)),
            what = what
        )
    }
}

/// Built from bundled files that inherit from one another, and then patched by the user's.
pub trait Layered: Default + Clone {
    fn bundled() -> &'static Dir<'static>;

    fn patch(&mut self, layer: &Layer<'_>) -> Result<()>;

    fn names() -> Vec<&'static str> {
        Self::bundled().files().filter_map(|file| file.path().file_stem()?.to_str()).collect()
    }
}

fn apply<T: Layered>(target: &mut T, layer: &Layer<'_>) -> Result<()> {
    #[derive(Deserialize)]
    struct Parent {
        inherits: Option<String>,
    }
    if let Some(parent) = layer.parse::<Parent>()?.inherits {
        *target = bundled(&parent)?;
    }
    target.patch(layer)
}

fn bundled<T: Layered>(name: &str) -> Result<T> {
    let file = T::bundled().get_file(format!("{}.toml", name.trim().to_lowercase().replace([' ', '_'], "-")));
    let text = file
        .and_then(|file| file.contents_utf8())
        .ok_or_else(|| failed!("error.look_name", name = name, names = T::names()))?;
    let mut built = T::default();
    apply(&mut built, &Layer { file: name, text })?;
    Ok(built)
}

fn layered<T: Layered>(name: &str, usual: &str, patch: &Path, mistakes: &mut Vec<Error>) -> T {
    let base: T = bundled(name).map_err(|error| mistakes.push(error)).or_else(|()| bundled(usual)).unwrap_or_default();
    let patched = config::read_text(patch).and_then(|text| {
        let mut patched = base.clone();
        apply(&mut patched, &Layer { file: &patch.display().to_string(), text: &text.unwrap_or_default() })
            .map(|()| patched)
    });
    patched.map_err(|error| mistakes.push(error)).unwrap_or(base)
}
