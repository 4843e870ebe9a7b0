//! Styles for each part of the screen, from `themes/` and the user's `theme.toml`.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use ratatui::style::{Modifier, Style};
use toml::Spanned;

use super::{Layer, Layered};
use crate::message::Result;
use crate::msg;
use crate::prose::narrow;

static THEMES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/themes");
/// What `NO_COLOR` selects.
pub const COLOURLESS: &str = "monochrome";

const MODIFIERS: [(&str, Modifier); 6] = [
    ("bold", Modifier::BOLD),
    ("dim", Modifier::DIM),
    ("italic", Modifier::ITALIC),
    ("underline", Modifier::UNDERLINED),
    ("reverse", Modifier::REVERSED),
    ("strike", Modifier::CROSSED_OUT),
];

crate::named_enum! {
    /// What a piece of the screen is. A theme says how that looks.
    pub enum Ink {
        Text = "text",
        Dim = "dim",
        Heading = "heading",
        Accent = "accent",
        Key = "key",
        Bar = "bar",
        Border = "border",
        Focus = "focus",
        Selected = "selected",
        /// The selection in a pane that does not have the focus.
        Current = "current",
        Pass = "pass",
        Warn = "warn",
        Block = "block",
        WarnSpan = "warn_span",
        BlockSpan = "block_span",
        Added = "added",
        Removed = "removed",
    }
}

#[derive(Debug, Clone, Default)]
pub struct Theme([Style; Ink::ALL.len()]);

impl Theme {
    pub fn style(&self, ink: Ink) -> Style {
        self.0[ink as usize]
    }
}

/// `bold 203 on #1c1c1c`: modifiers, a colour, and after `on` a background. Gives the bad word.
fn parse_style(spelling: &str) -> Result<Style, String> {
    let spelling: String = spelling.to_lowercase().chars().map(narrow).collect();
    let mut words = spelling.split([' ', ',']).filter(|word| !word.is_empty());
    let mut style = Style::new();
    while let Some(word) = words.next() {
        let colour = |word: &str| word.parse().map_err(|_| word.to_owned());
        style = match MODIFIERS.iter().find(|(name, _)| *name == word) {
            Some((_, modifier)) => style.add_modifier(*modifier),
            None if word == "on" => style.bg(colour(words.next().unwrap_or(word))?),
            None => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

impl Layered for Theme {
    fn bundled() -> &'static Dir<'static> {
        &THEMES
    }

    fn patch(&mut self, layer: &Layer<'_>) -> Result<()> {
        for (name, spelling) in
            layer.parse::<BTreeMap<Spanned<String>, String>>()?.iter().filter(|(name, _)| name.get_ref() != "inherits")
        {
            let known = || Ink::ALL.iter().map(|ink| ink.id()).collect::<Vec<_>>();
            let ink = Ink::from_id(name.get_ref())
                .ok_or_else(|| layer.mistake(name, msg!("look.ink", text = name.get_ref(), names = known())))?;
            self.0[ink as usize] =
                parse_style(spelling).map_err(|word| layer.mistake(name, msg!("look.style", text = word)))?;
        }
        Ok(())
    }
}
