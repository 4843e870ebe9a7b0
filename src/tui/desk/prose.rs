//! The advisory checks: their sheets, waivers and settings, and the reference library.

use std::path::PathBuf;

use super::dialogs::ask_line;
use super::{Desk, Subject};
use crate::gate::Rule;
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::library::Library;
use crate::ops::sheet::{Handle, Topic};
use crate::ops::tuning;
use crate::store::Store;
use crate::story::{Author, Folder, Platform};
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Choice, Field, Form, Picker};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;

/// A row of a picker that changes a setting.
fn setting(
    label: String,
    is_on: bool,
    change: impl FnOnce(&Store, &Author) -> Result<Message> + Clone + Send + 'static,
) -> Choice {
    let mark = if is_on { "✓" } else { "" };
    Choice::new(label, mark.to_owned(), move |app| app.on_desk(|desk, shell| desk.decide(shell, change)))
}

impl Desk {
    fn reference_in_hand(&self) -> Option<String> {
        match self.row()?.handle.as_ref()? {
            Handle::Topic(Topic::Reference(name, None)) => Some(name.clone()),
            _ => None,
        }
    }

    pub(super) fn prose_applies(&self, action: Action) -> bool {
        let written = self.chapter_id().filter(|&id| self.has_text(id));
        let is_accepted = || {
            self.detail
                .path
                .as_ref()
                .and_then(|path| path.chapter())
                .is_some_and(|(folder, _)| folder == Folder::Chapters)
        };
        match action {
            Action::Waive => self.diff.is_none() && self.finding_in_hand().is_some_and(|finding| !finding.blocks()),
            Action::Style => written.is_some(),
            Action::Pin => self.diff.is_none() && is_accepted(),
            Action::RemoveReference => self.reference_in_hand().is_some(),
            Action::AddReference => matches!(self.subject, Some(Subject::Sheet(Topic::Library | Topic::Comparison(_)))),
            _ => self.overview.is_some(),
        }
    }

    pub(super) fn prose(&mut self, shell: &mut Shell, action: Action) {
        let Some(settings) = self.overview.as_ref().map(|overview| overview.settings.clone()) else { return };
        match (action, self.chapter_id()) {
            (Action::Style, Some(id)) => self.open_sheet(shell, Topic::Style(id)),
            (Action::Opening, _) => self.open_sheet(shell, Topic::Opening),
            (Action::Habits, _) => self.open_sheet(shell, Topic::Habits),
            (Action::Library, _) => self.open_sheet(shell, Topic::Library),
            (Action::Compare, _) => {
                self.open_sheet(shell, Topic::Comparison(self.reference_in_hand().into_iter().collect()))
            }
            (Action::Pin, Some(id)) => {
                self.decide(shell, move |store, author| tuning::pin(store, author, &[id], !settings.pins.contains(&id)))
            }
            (Action::Waive, Some(id)) => {
                let Some(finding) = self.finding_in_hand().cloned() else { return };
                ask_line(
                    shell,
                    &action.description(),
                    &finding.message.clone(),
                    &msg!("form.reason"),
                    "",
                    false,
                    move |desk, shell, reason| {
                        let (rule, evidence) = (finding.rule, finding.evidence.clone());
                        desk.decide(shell, move |store, author| {
                            tuning::waive(store, author, id, rule, &evidence, &reason)
                        });
                    },
                );
            }
            (Action::Mute, _) => {
                let heard = Rule::unmuted(&settings.muted).unwrap_or_default();
                let choice = |&rule: &Rule| {
                    let is_on = heard.contains(&rule);
                    setting(shell.say(&rule.name()), is_on, move |store, author| {
                        tuning::mute(store, author, rule, is_on)
                    })
                    .also(rule.id())
                };
                let choices =
                    Rule::ALL.iter().filter(|rule| rule.is_advisory() && !rule.is_opt_in()).map(choice).collect();
                Picker::open(shell, &action.description(), choices);
            }
            (Action::Reviews, _) => {
                let store = self.store.clone();
                let platforms = move || {
                    let book = store.snapshot()?;
                    Platform::ids(&book)?.into_iter().map(|id| Ok((Platform::load(&book, &id)?.name, id))).collect()
                };
                shell.perform(platforms, move |app, platforms: Vec<(String, String)>| {
                    let is_checked = !settings.reviews.sensitive.is_empty();
                    let platform = |(name, id): (String, String)| {
                        let is_on = settings.reviews.platform.as_ref() == Some(&id);
                        setting(name, is_on, move |store, author| {
                            tuning::choose_platform(store, author, (!is_on).then_some(&id), false)
                        })
                    };
                    let sensitivity =
                        setting(app.shell.say(&Rule::Sensitivity.name()), is_checked, move |store, author| {
                            tuning::check_sensitivity(store, author, !is_checked)
                        });
                    Picker::open(
                        &mut app.shell,
                        &action.description(),
                        platforms.into_iter().map(platform).chain([sensitivity]).collect(),
                    );
                });
            }
            (Action::AddSample, _) => ask_file(shell, action, &msg!("form.sample_about"), |desk, shell, file| {
                desk.decide(shell, move |store, author| tuning::add_sample(store, author, &file));
            }),
            (Action::AddReference, _) => ask_file(shell, action, &msg!("form.reference_about"), |_, shell, file| {
                shelve(shell, move |library| {
                    let added = library.import(&file, None, None)?;
                    Ok(msg!("done.referenced", title = added.title, count = added.chapters.len()))
                });
            }),
            (Action::RemoveReference, _) => {
                let Some(name) = self.reference_in_hand() else { return };
                let about = Styled::new(&shell.say(&msg!("form.unreference_about", name = &name)), Ink::Text);
                Form::open(shell, &action.description(), about, Vec::new(), move |app, _| {
                    let name = name.clone();
                    shelve(&mut app.shell, move |library| {
                        Ok(msg!("done.unreferenced", title = library.remove(&name)?.title))
                    });
                    Ok(())
                });
            }
            _ => {}
        }
    }
}

pub(super) fn ask_file(
    shell: &mut Shell,
    action: Action,
    about: &Message,
    then: impl Fn(&mut Desk, &mut Shell, PathBuf) + 'static,
) {
    let (about, fields) =
        (Styled::new(&shell.say(about), Ink::Dim), vec![Field::text(shell.say(&msg!("form.source")), "")]);
    Form::open(shell, &action.description(), about, fields, move |app, fields| {
        let file = fields[0].path()?;
        app.on_desk(|desk, shell| then(desk, shell, file));
        Ok(())
    });
}

fn shelve(shell: &mut Shell, work: impl FnOnce(&Library) -> Result<Message> + Send + 'static) {
    let library = Library::of(&shell.folders);
    shell.perform(
        move || work(&library),
        |app, done| {
            app.shell.tell(&done);
            app.on_desk(Desk::refresh);
        },
    );
}
