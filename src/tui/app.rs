//! The state, and the one `update` that changes it.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Instant;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::action::{Action, Group};
use super::desk::Desk;
use super::look::Look;
use super::look::key::Key;
use super::look::keymap::{Lookup, Mode};
use super::overlay::Overlay;
use super::shelf::Shelf;
use super::shell::{Shell, Update, Work};
use super::view;
use crate::config::{Config, Folders};
use crate::message::Result;
use crate::prose;
use crate::store::{LARGEST_TEXT, Store};
use crate::story::Author;
use crate::{failed, msg};

const WHEEL_ROWS: usize = 3;

pub enum Input {
    Key(Key),
    Paste(String),
    Mouse(MouseEvent),
}

pub enum Event {
    Input(Input),
    Resize(Rect),
    Update(Update),
    /// The time that `deadline` asked for has come.
    Tick,
}

pub enum Screen {
    Shelf(Shelf),
    Desk(Box<Desk>),
}

pub struct App {
    pub shell: Shell,
    pub screen: Screen,
    /// The start of a key sequence.
    pub pending: Vec<Key>,
    /// Input that waits for the screen to catch up with it.
    held: VecDeque<Input>,
}

impl App {
    pub fn start(folder: &Path, folders: Folders, author: Author) -> Result<Self> {
        let (look, mistakes) = Look::load(&folders);
        let mut shell = Shell {
            look,
            folders,
            author,
            area: Rect::ZERO,
            overlays: Vec::new(),
            toast: None,
            register: String::new(),
            busy: 0,
            effects: Vec::new(),
        };
        shell.point_out(&mistakes);
        let screen = match Store::find(folder)? {
            Some(root) => Screen::Desk(Box::new(Desk::open(Store::open(&root)?, &mut shell))),
            None => Screen::Shelf(Shelf::open(&mut shell)),
        };
        let is_demo = matches!(&screen, Screen::Desk(desk) if desk.store.settings().is_ok_and(|book| book.demo));
        if !is_demo && !shell.folders.config_file().exists() && !Config::default().has_model() {
            shell.warn(&msg!("toast.no_model"));
        }
        Ok(Self { shell, screen, pending: Vec::new(), held: VecDeque::new() })
    }

    pub fn update(&mut self, event: Event) {
        match event {
            Event::Input(input) => self.held.push_back(input),
            Event::Update(update) => update(self),
            Event::Tick => self.on_desk(Desk::tick),
            Event::Resize(area) => {
                self.shell.area = area;
                self.on_desk(Desk::fit);
            }
        }
        while let Some(input) =
            self.held.front().is_some_and(|input| self.is_ready_for(input)).then(|| self.held.pop_front()).flatten()
        {
            self.take(input);
            self.on_desk(Desk::settle);
        }
    }

    /// Moving through a list need not wait for each item to load, but nothing else may act on an
    /// item that the author has not been shown.
    fn is_ready_for(&self, input: &Input) -> bool {
        let lookup = |key: &Key| self.shell.look.keymap.lookup(self.modes(), &[*key], |_| true);
        let browses =
            || matches!(input, Input::Key(key) if matches!(lookup(key), Lookup::Found(Action::Up | Action::Down)));
        self.shell.busy == 0
            && (!self.is_loading()
                || self.is_typing()
                || !self.shell.overlays.is_empty()
                || (browses() && self.desk().is_some_and(Desk::is_in_list)))
    }

    pub fn is_loading(&self) -> bool {
        self.desk().is_some_and(Desk::is_loading)
    }

    pub fn is_typing(&self) -> bool {
        self.desk().is_some_and(|desk| desk.editor.as_ref().is_some_and(|editor| editor.inserting))
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.desk()?.editor.as_ref()?.deadline()
    }

    pub fn desk(&self) -> Option<&Desk> {
        match &self.screen {
            Screen::Desk(desk) => Some(desk),
            Screen::Shelf(_) => None,
        }
    }

    pub fn on_desk(&mut self, act: impl FnOnce(&mut Desk, &mut Shell)) {
        if let Screen::Desk(desk) = &mut self.screen {
            act(desk, &mut self.shell);
        }
    }

    pub fn open_book(&mut self, store: Store) {
        self.screen = Screen::Desk(Box::new(Desk::open(store, &mut self.shell)));
    }

    pub fn open_shelf(&mut self) {
        self.on_desk(Desk::leave);
        self.shell.order(Work::Follow(None));
        self.screen = Screen::Shelf(Shelf::open(&mut self.shell));
    }

    pub fn reload_look(&mut self) {
        let (look, mistakes) = Look::load(&self.shell.folders);
        self.shell.look = look;
        self.shell.point_out(&mistakes);
        self.on_desk(Desk::fit);
    }

    /// The terminal is going or gone. Keeps whatever was typed, and the author's place.
    pub fn abandon(&mut self) {
        if self.is_typing() && self.shell.overlays.is_empty() {
            std::mem::take(&mut self.held).into_iter().for_each(|input| self.take(input));
        }
        self.on_desk(Desk::leave);
    }

    /// The keymap sections that apply under any overlay.
    pub fn screen_modes(&self) -> &'static [Mode] {
        match self.desk().and_then(|desk| desk.editor.as_ref()) {
            Some(editor) if editor.inserting => &[Mode::Editor, Mode::Global],
            Some(_) => &[Mode::Normal, Mode::Editor, Mode::Global],
            None => &[Mode::Browse, Mode::Global],
        }
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.shell.overlays.is_empty() { self.screen_modes() } else { &[Mode::Dialog, Mode::Editor] }
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Key(key) => self.press(key),
            Input::Paste(text) if text.len() as u64 > LARGEST_TEXT / 2 => {
                self.shell.complain(&failed!("error.paste_size", limit = LARGEST_TEXT >> 21))
            }
            Input::Paste(text) if self.shell.overlays.is_empty() => self.screen_type(&prose::clean(text)),
            Input::Paste(text) => self.overlay_type(&text),
            Input::Mouse(mouse) => self.point(mouse),
        }
    }

    pub(super) fn screen_type(&mut self, text: &str) {
        match &mut self.screen {
            Screen::Desk(desk) => desk.type_text(&mut self.shell, text),
            Screen::Shelf(shelf) => shelf.type_text(text),
        }
    }

    fn press(&mut self, key: Key) {
        self.shell.toast = None;
        let in_dialog = !self.shell.overlays.is_empty();
        let takes_text =
            in_dialog || self.is_typing() || matches!(&self.screen, Screen::Shelf(shelf) if shelf.filter.is_some());
        let started = std::mem::take(&mut self.pending);
        if let Some(c) = key.typed().filter(|_| takes_text && started.is_empty()) {
            let text = c.to_string();
            return if in_dialog { self.overlay_type(&text) } else { self.screen_type(&text) };
        }
        let keys = [started, vec![key.narrowed()]].concat();
        let lookup = |keys: &[Key]| {
            self.shell.look.keymap.lookup(self.modes(), keys, |action| in_dialog || self.applies(action))
        };
        let unshifted = key.without_shift().filter(|_| !in_dialog).map(|key| lookup(&[key]));
        match (lookup(&keys), unshifted, key.as_escape_then()) {
            (Lookup::Pending, ..) => self.pending = keys,
            (Lookup::Found(action), ..) if in_dialog => self.overlay_act(action),
            (Lookup::Found(action), ..) => self.act(action),
            (_, Some(Lookup::Found(action)), _) if action.group() == Group::Motion => {
                self.on_desk(|desk, shell| desk.extend_selection(shell, action))
            }
            // Outside a modal editor a stray alt key must not close it and run a command.
            (.., Some(keys)) if self.shell.look.keymap.modal || !self.is_typing() || in_dialog => {
                keys.into_iter().rev().for_each(|key| self.held.push_front(Input::Key(key)))
            }
            _ if takes_text => {}
            _ if key.narrowed().typed().is_some_and(|c| !c.is_ascii()) => self.shell.warn(&msg!("toast.input_method")),
            _ => self
                .shell
                .warn(&msg!("toast.unbound", key = keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" "))),
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let overlay = self.shell.overlays.last();
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let action = if mouse.kind == MouseEventKind::ScrollUp { Action::Up } else { Action::Down };
                match (overlay, &mut self.screen) {
                    (Some(Overlay::Form(_)), _) => {}
                    (Some(_), _) => self.overlay_act(action),
                    (None, Screen::Desk(desk)) => desk.wheel(&mut self.shell, at, action, WHEEL_ROWS),
                    (None, Screen::Shelf(_)) => self.act(action),
                }
            }
            MouseEventKind::Down(MouseButton::Left) if overlay.is_some() => self.overlay_click(at),
            _ if overlay.is_some() => {}
            MouseEventKind::Down(MouseButton::Left) => match (view::hint_at(self, at), &mut self.screen) {
                (Some(action), _) => self.act(action),
                (None, Screen::Desk(desk)) => desk.click(&mut self.shell, at),
                (None, Screen::Shelf(shelf)) => {
                    if let Some(action) = shelf.click(&self.shell, at) {
                        self.act(action);
                    }
                }
            },
            MouseEventKind::Down(MouseButton::Right) => self.act(Action::Menu),
            MouseEventKind::Drag(MouseButton::Left) => self.on_desk(|desk, shell| desk.drag(shell, at)),
            _ => {}
        }
    }
}
