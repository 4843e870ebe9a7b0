//! Changing which chapter is which, and who is called what.

use super::dialogs::{ask_line, confirm};
use super::{Desk, Pane, Subject};
use crate::ops::restructure::{self, Reshaping};
use crate::ops::revisions;
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;
use crate::{msg, prose};

impl Desk {
    fn apply_reshaping(&self, shell: &mut Shell, reshaping: Reshaping) {
        self.decide(shell, move |store, author| restructure::reshape(store, author, &reshaping));
    }

    pub(super) fn reshape(&mut self, shell: &mut Shell, action: Action) {
        let (title, label) = (&action.description(), &msg!("form.title"));
        match (action, self.chapter_id()) {
            (Action::InsertChapter, Some(at)) => ask_line(
                shell,
                title,
                &msg!("form.insert_about", chapter = at),
                label,
                "",
                false,
                move |desk, shell, title| {
                    desk.apply_reshaping(shell, Reshaping::Insert { at, title });
                },
            ),
            (Action::SplitChapter, Some(id)) => {
                let line = self
                    .editor
                    .as_ref()
                    .map_or(0, |editor| prose::line_of(editor.buffer.text(), editor.buffer.caret()))
                    as u32;
                ask_line(shell, title, &msg!("form.split_about"), label, "", false, move |desk, shell, title| {
                    desk.close_editor(shell, move |app| {
                        app.on_desk(|desk, shell| desk.apply_reshaping(shell, Reshaping::Split { id, line, title }))
                    });
                });
            }
            (Action::MergeChapter, Some(id)) => {
                confirm(shell, title, &msg!("form.merge_about", chapter = id), move |desk, shell| {
                    desk.apply_reshaping(shell, Reshaping::Merge(id))
                });
            }
            (Action::DeleteChapter, Some(id)) => {
                confirm(shell, title, &msg!("form.delete_about", chapter = id), move |desk, shell| {
                    desk.apply_reshaping(shell, Reshaping::Delete(id))
                });
            }
            (Action::MoveChapter, Some(id)) => {
                let (about, fields) = (
                    shell.say(&msg!("form.move_about", chapter = id)),
                    vec![Field::text(shell.say(&msg!("form.for_chapter")), "")],
                );
                Form::open(shell, title, Styled::new(&about, Ink::Dim), fields, move |app, fields| {
                    let to = fields[0].filled()?.parse()?;
                    app.on_desk(|desk, shell| desk.apply_reshaping(shell, Reshaping::Move { id, to }));
                    Ok(())
                });
            }
            (Action::RenameCharacter, _) => self.ask_renaming(shell),
            _ => {}
        }
    }

    fn ask_renaming(&self, shell: &mut Shell) {
        let fields =
            vec![Field::text(shell.say(&msg!("form.name")), ""), Field::text(shell.say(&msg!("form.replacement")), "")];
        let (store, about) = (self.store.clone(), Styled::new(&shell.say(&msg!("form.rename_about")), Ink::Dim));
        Form::open(shell, &Action::RenameCharacter.description(), about, fields, move |app, fields| {
            let (store, old, new) = (store.clone(), fields[0].filled()?.to_owned(), fields[1].filled()?.to_owned());
            app.shell.perform(
                move || revisions::rename(&store, &old, &new),
                |app, (id, count)| {
                    app.shell.tell(&msg!("done.renaming", id = id, count = count));
                    app.on_desk(|desk, shell| {
                        desk.refresh(shell);
                        desk.show(shell, Subject::Revision(id));
                        desk.focus = Pane::Page;
                    });
                },
            );
            Ok(())
        });
    }
}
