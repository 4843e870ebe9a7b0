//! One key press, as keymaps spell it: `a`, `G`, `ctrl-s`, `shift-tab`.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::prose::narrow;

const NAMED: [(&str, KeyCode); 14] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];
const MODIFIERS: [(&str, KeyModifiers); 3] =
    [("ctrl", KeyModifiers::CONTROL), ("alt", KeyModifiers::ALT), ("shift", KeyModifiers::SHIFT)];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self::new(event.code, event.modifiers)
    }
}

impl Key {
    fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        let plain = modifiers - KeyModifiers::SHIFT;
        match code {
            KeyCode::BackTab => Self { code: KeyCode::Tab, modifiers: modifiers | KeyModifiers::SHIFT },
            // Terminals can't tell ctrl-S from ctrl-s, and a letter's case already says whether shift was held.
            KeyCode::Char(c) if plain.contains(KeyModifiers::CONTROL) => {
                Self { code: KeyCode::Char(c.to_ascii_lowercase()), modifiers: plain }
            }
            KeyCode::Char(c) if plain != modifiers => {
                Self { code: KeyCode::Char(c.to_ascii_uppercase()), modifiers: plain }
            }
            _ => Self { code, modifiers },
        }
    }

    pub fn parse(spelling: &str) -> Option<Self> {
        let mut modifiers = KeyModifiers::NONE;
        let spelling: String = spelling.chars().map(narrow).collect();
        let mut rest = spelling.as_str();
        while let Some((name, after)) = rest.split_once(['-', '+']).filter(|(_, after)| !after.is_empty()) {
            modifiers |= MODIFIERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1;
            rest = after;
        }
        let named = || NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(rest)).map(|(_, code)| *code);
        let function = || rest.strip_prefix(['f', 'F'])?.parse().ok().map(KeyCode::F);
        Some(Self::new(rest.parse().ok().map(KeyCode::Char).or_else(named).or_else(function)?, modifiers))
    }

    /// The character that this key types.
    pub fn typed(self) -> Option<char> {
        match self.code {
            KeyCode::Char(c) if self.modifiers.is_empty() => Some(c),
            _ => None,
        }
    }

    /// The same key as it would come with the input method off: `：` is `:`.
    pub fn narrowed(self) -> Self {
        self.typed().map_or(self, |c| Self { code: KeyCode::Char(narrow(c)), ..self })
    }

    pub fn without_shift(self) -> Option<Self> {
        self.modifiers
            .contains(KeyModifiers::SHIFT)
            .then(|| Self { modifiers: self.modifiers - KeyModifiers::SHIFT, ..self })
    }

    /// Escape and a quick next key arrive as one key with alt, which a slow link makes common.
    pub fn as_escape_then(self) -> Option<[Self; 2]> {
        let escape = Self { code: KeyCode::Esc, modifiers: KeyModifiers::NONE };
        self.modifiers
            .contains(KeyModifiers::ALT)
            .then(|| [escape, Self { modifiers: self.modifiers - KeyModifiers::ALT, ..self }])
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, _) in MODIFIERS.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier)) {
            write!(f, "{name}-")?;
        }
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::F(number)) => write!(f, "F{number}"),
            (None, code) => write!(f, "{code}"),
        }
    }
}
