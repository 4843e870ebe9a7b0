//! A list narrowed by fuzzy typing: the palette, the menu, and every other choice.

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32String};

use super::{Overlay, edit_line};
use crate::message::Message;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::shell::Shell;
use crate::tui::text::Buffer;

pub struct Choice {
    pub label: String,
    /// Shown dimly at the right.
    pub aside: String,
    haystack: Utf32String,
    pick: Box<dyn FnOnce(&mut App)>,
}

impl Choice {
    pub fn new(label: String, aside: String, pick: impl FnOnce(&mut App) + 'static) -> Self {
        Self { haystack: label.as_str().into(), label, aside, pick: Box::new(pick) }
    }

    /// Other words that should find this choice.
    #[must_use]
    pub fn also(self, words: &str) -> Self {
        Self { haystack: format!("{} {words}", self.label).into(), ..self }
    }
}

pub struct Picker {
    pub title: String,
    pub query: Buffer,
    pub choices: Vec<Choice>,
    /// Among those shown.
    pub selected: usize,
    matches: Vec<usize>,
    matcher: Matcher,
}

impl Picker {
    pub fn open(shell: &mut Shell, title: &Message, choices: Vec<Choice>) {
        let (matches, mut config) = ((0..choices.len()).collect(), Config::DEFAULT);
        config.prefer_prefix = true;
        shell.overlays.push(Overlay::Picker(Self {
            title: shell.say(title),
            query: Buffer::default(),
            choices,
            selected: 0,
            matches,
            matcher: Matcher::new(config),
        }));
    }

    pub fn shown(&self) -> impl ExactSizeIterator<Item = &Choice> {
        self.matches.iter().map(|&index| &self.choices[index])
    }

    pub(super) fn refilter(&mut self) {
        let pattern = Pattern::new(self.query.text(), CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let scored =
            self.choices.iter().enumerate().filter_map(|(index, choice)| {
                Some((pattern.score(choice.haystack.slice(..), &mut self.matcher)?, index))
            });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        (self.matches, self.selected) = (scored.into_iter().map(|(_, index)| index).collect(), 0);
    }

    pub(super) fn act(&mut self, action: Action, page: usize) {
        let action = match action {
            Action::NextPane => Action::Down,
            Action::PreviousPane => Action::Up,
            other => other,
        };
        let version = self.query.version;
        match action.step(self.selected, self.matches.len(), page) {
            Some(selected) => self.selected = selected,
            None => edit_line(&mut self.query, action),
        }
        if self.query.version != version {
            self.refilter();
        }
    }

    pub(super) fn choose(mut self, app: &mut App) {
        match self.matches.get(self.selected) {
            Some(&index) => (self.choices.swap_remove(index).pick)(app),
            None => app.shell.overlays.push(Overlay::Picker(self)),
        }
    }
}
