//! Which actions apply now, and the ones that belong to no one screen.

use super::action::{Action, Group};
use super::app::{App, Screen};
use super::desk::Desk;
use super::look::Layered;
use super::look::keymap::Keymap;
use super::look::theme::{Ink, Theme};
use super::overlay::{Choice, Field, Form, Picker};
use super::shell::{Effect, Shell};
use super::text::{Styled, width_of};
use super::{connect, shelf};
use crate::config::Config;
use crate::message::Message;
use crate::msg;
use crate::prose::Language;

impl App {
    pub fn applies(&self, action: Action) -> bool {
        match (action, &self.screen) {
            (Action::Bookshelf, screen) => matches!(screen, Screen::Desk(_)),
            (Action::ConnectModel, _) => true,
            _ if action.group() == Group::General => true,
            (_, Screen::Desk(desk)) => desk.applies(action),
            (_, Screen::Shelf(shelf)) => shelf.applies(action),
        }
    }

    /// The keys that would do `action` now.
    pub fn hint(&self, action: Action) -> Option<String> {
        self.shell.look.keymap.hint(self.screen_modes(), action, |action| self.applies(action))
    }

    pub fn act(&mut self, action: Action) {
        let shell = &mut self.shell;
        match (action, &mut self.screen) {
            (Action::Quit | Action::Bookshelf, Screen::Desk(desk)) if desk.editor.is_some() => {
                desk.resume_here();
                desk.close_editor(shell, move |app| app.act(action));
            }
            (Action::Quit, _) => shell.effects.push(Effect::Quit),
            (Action::Suspend, _) => {
                self.on_desk(Desk::save_now);
                self.shell.perform(|| Ok(()), |app, ()| app.shell.effects.push(Effect::Suspend));
            }
            (Action::Bookshelf, _) => self.open_shelf(),
            (Action::Palette, _) => self.palette(),
            (Action::Menu, _) => self.menu(),
            (Action::Confirm, Screen::Desk(desk)) if desk.confirm_means_menu() => self.menu(),
            (Action::Help, _) => self.help(),
            (Action::Theme, _) => choose_setting(
                shell,
                action,
                "ui.theme",
                Theme::names().into_iter().map(|name| (name.to_owned(), name)),
            ),
            (Action::Keymap, _) => choose_setting(
                shell,
                action,
                "ui.keymap",
                Keymap::names().into_iter().map(|name| (name.to_owned(), name)),
            ),
            (Action::Language, _) => {
                let names: Vec<_> = Language::ALL
                    .iter()
                    .map(|language| (shell.say(&Message::named("language", language.id())), language.id()))
                    .collect();
                choose_setting(shell, action, "ui.language", names.into_iter());
            }
            (Action::DailyGoal, _) => ask_daily_goal(shell),
            (Action::ConnectModel, _) => connect::begin(shell, None),
            (_, Screen::Desk(desk)) => desk.act(shell, action),
            (_, Screen::Shelf(_)) => shelf::act(self, action),
        }
    }

    fn choice(&self, action: Action) -> Choice {
        Choice::new(self.shell.say(&action.description()), self.hint(action).unwrap_or_default(), move |app| {
            app.act(action)
        })
        .also(action.id())
    }

    fn offered(&self) -> impl Iterator<Item = Action> {
        Action::ALL.iter().copied().filter(|&action| {
            action.group() != Group::Motion && !matches!(action, Action::Menu) && self.applies(action)
        })
    }

    /// Everything that can be done now, for arrows and Enter alone.
    fn menu(&mut self) {
        let mut actions: Vec<_> = self.offered().collect();
        actions.sort_by_key(|action| action.group() != Group::Typing);
        let choices = actions.into_iter().map(|action| self.choice(action)).collect();
        Picker::open(&mut self.shell, &msg!("title.menu"), choices);
    }

    fn palette(&mut self) {
        let mut choices: Vec<_> =
            self.offered().filter(|&action| action != Action::Palette).map(|action| self.choice(action)).collect();
        choices.extend(self.desk().into_iter().flat_map(|desk| desk.destinations(&self.shell)));
        Picker::open(&mut self.shell, &msg!("title.palette"), choices);
    }

    fn help(&mut self) {
        let (look, mut text) = (&self.shell.look, Styled::default());
        text.line(&look.say(&msg!("help.introduction")), Ink::Text);
        let on_shelf = self.desk().is_none();
        for &group in Group::ALL
            .iter()
            .filter(|&&group| matches!(group, Group::General | Group::Motion) || (group == Group::Shelf) == on_shelf)
        {
            let bound = Action::ALL
                .iter()
                .filter(|action| action.group() == group)
                .map(|&action| (action, look.keymap.spellings(self.screen_modes(), action)));
            for (index, (action, keys)) in bound.filter(|(_, keys)| !keys.is_empty()).enumerate() {
                if index == 0 {
                    text.line(&format!("\n{}", look.say(&Message::named("group", group.id()))), Ink::Heading);
                }
                let keys = keys[..keys.len().min(2)].join(", ");
                text.push(
                    &format!("{keys}{} ", " ".repeat(18_usize.saturating_sub(width_of(&keys).0.into()))),
                    Ink::Key,
                );
                text.line(&look.say(&action.description()), Ink::Text);
            }
        }
        self.shell.show(&msg!("title.help"), text);
    }
}

fn save_settings(shell: &mut Shell, settings: Vec<(&'static str, toml_edit::Value)>) {
    let folders = shell.folders.clone();
    shell.perform(
        move || Config::set(&folders, &settings),
        |app, ()| {
            app.reload_look();
            app.shell.tell(&msg!("toast.settings", path = &app.shell.folders.config_file()));
        },
    );
}

fn choose_setting(
    shell: &mut Shell,
    action: Action,
    key: &'static str,
    options: impl Iterator<Item = (String, &'static str)>,
) {
    let choice = |(label, value): (String, &'static str)| {
        Choice::new(label, String::new(), move |app| save_settings(&mut app.shell, vec![(key, value.into())]))
    };
    Picker::open(shell, &action.description(), options.map(choice).collect());
}

fn ask_daily_goal(shell: &mut Shell) {
    let fields = vec![Field::text(shell.say(&msg!("form.goal")), &shell.look.settings.daily_goal.to_string())];
    Form::open(
        shell,
        &Action::DailyGoal.description(),
        Styled::new(&shell.say(&msg!("form.goal_about")), Ink::Dim),
        fields,
        |app, fields| {
            save_settings(&mut app.shell, vec![("ui.daily_goal", i64::from(fields[0].number()?).into())]);
            Ok(())
        },
    );
}
