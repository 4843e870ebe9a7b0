//! Key sequences to actions, from `keymaps/` and the user's `keymap.toml`.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::Spanned;

use super::key::Key;
use super::{Layer, Layered};
use crate::message::Result;
use crate::msg;
use crate::tui::action::Action;

static KEYMAPS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/keymaps");

/// A section of a keymap. Several apply at once, the most particular first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Global,
    Browse,
    Editor,
    /// The editor between insertions, in a modal keymap.
    Normal,
    Dialog,
}

#[derive(Debug, Clone)]
struct Binding {
    mode: Mode,
    keys: Vec<Key>,
    /// The first that applies is taken, so one key can accept whatever is selected.
    actions: Vec<Action>,
}

#[derive(Debug, Clone, Default)]
pub struct Keymap {
    /// The editor opens in normal mode.
    pub modal: bool,
    bindings: Vec<Binding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lookup {
    Found(Action),
    /// The start of a longer sequence.
    Pending,
    Unknown,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an action's name, or a list of them")]
enum Names {
    One(String),
    Several(Vec<String>),
}

type Section = BTreeMap<Spanned<String>, Names>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct KeymapFile {
    #[serde(rename = "inherits")]
    _inherits: Option<String>,
    modal: Option<bool>,
    global: Section,
    browse: Section,
    editor: Section,
    normal: Section,
    dialog: Section,
}

impl Layered for Keymap {
    fn bundled() -> &'static Dir<'static> {
        &KEYMAPS
    }

    fn patch(&mut self, layer: &Layer<'_>) -> Result<()> {
        let file: KeymapFile = layer.parse()?;
        self.modal = file.modal.unwrap_or(self.modal);
        let mut added = Vec::new();
        let sections = [
            (Mode::Global, file.global),
            (Mode::Browse, file.browse),
            (Mode::Editor, file.editor),
            (Mode::Normal, file.normal),
            (Mode::Dialog, file.dialog),
        ];
        for (mode, (spelling, names)) in
            sections.into_iter().flat_map(|(mode, section)| section.into_iter().map(move |entry| (mode, entry)))
        {
            let keys: Option<Vec<Key>> = spelling.get_ref().split_whitespace().map(Key::parse).collect();
            let keys = keys
                .filter(|keys| !keys.is_empty())
                .ok_or_else(|| layer.mistake(&spelling, msg!("look.key", text = spelling.get_ref())))?;
            let names = match names {
                Names::One(name) => vec![name],
                Names::Several(names) => names,
            };
            let action = |name: &String| {
                Action::from_id(name.trim()).ok_or_else(|| layer.mistake(&spelling, msg!("look.action", text = name)))
            };
            let actions =
                names.iter().filter(|name| !name.eq_ignore_ascii_case("none")).map(action).collect::<Result<_>>()?;
            self.bindings
                .retain(|old| old.mode != mode || !(old.keys.starts_with(&keys) || keys.starts_with(&old.keys)));
            added.push((spelling.span().start, Binding { mode, keys, actions }));
        }
        // Hints show an action's first binding: the newest file's, and there the topmost.
        added.sort_by_key(|(position, _)| *position);
        self.bindings.splice(..0, added.into_iter().map(|(_, binding)| binding));
        Ok(())
    }
}

fn spell(keys: &[Key]) -> String {
    keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
}

impl Keymap {
    fn in_modes<'a>(&'a self, modes: &'a [Mode]) -> impl Iterator<Item = &'a Binding> {
        modes.iter().flat_map(|&mode| self.bindings.iter().filter(move |binding| binding.mode == mode))
    }

    pub fn lookup(&self, modes: &[Mode], keys: &[Key], applies: impl Fn(Action) -> bool) -> Lookup {
        // A key that a nearer mode binds never falls through, or undo could turn into suspend.
        match self.in_modes(modes).find(|binding| binding.keys.starts_with(keys)) {
            Some(binding) if binding.keys.len() > keys.len() => Lookup::Pending,
            found => found
                .and_then(|binding| binding.actions.iter().copied().find(|&action| applies(action)))
                .map_or(Lookup::Unknown, Lookup::Found),
        }
    }

    /// Every way to reach an action, the best first.
    pub fn spellings(&self, modes: &[Mode], action: Action) -> Vec<String> {
        let reaches = |binding: &&Binding| {
            binding.actions.contains(&action)
                && self.lookup(modes, &binding.keys, |other| other == action) == Lookup::Found(action)
        };
        let mut spellings: Vec<String> =
            self.in_modes(modes).filter(reaches).map(|binding| spell(&binding.keys)).collect();
        spellings.dedup();
        spellings
    }

    /// The keys for an action, if pressing them now would do it.
    pub fn hint(&self, modes: &[Mode], action: Action, applies: impl Fn(Action) -> bool) -> Option<String> {
        let reaches = |binding: &&Binding| {
            binding.actions.contains(&action) && self.lookup(modes, &binding.keys, &applies) == Lookup::Found(action)
        };
        self.in_modes(modes).find(reaches).map(|binding| spell(&binding.keys))
    }

    /// What can follow the keys pressed so far.
    pub fn continuations(
        &self,
        modes: &[Mode],
        keys: &[Key],
        applies: impl Fn(Action) -> bool,
    ) -> Vec<(String, Action)> {
        let longer = self.in_modes(modes).filter(|binding| binding.keys.starts_with(keys));
        longer
            .filter_map(|binding| {
                Some((
                    spell(&binding.keys[keys.len()..]),
                    binding.actions.iter().copied().find(|&action| applies(action))?,
                ))
            })
            .collect()
    }
}
