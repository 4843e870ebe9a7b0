//! Taking the book elsewhere: to a file, a platform, a remote or the ear.

use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};

use super::dialogs::{ask_line, confirm};
use super::prose::ask_file;
use super::{Desk, Stage, Subject};
use crate::formats::export::Format;
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::export::{self, Extras, Selection};
use crate::ops::speech::{Control, Recital};
use crate::ops::{append, backup};
use crate::store::Store;
use crate::story::ChapterId;
use crate::tui::action::Action;
use crate::tui::importing;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;

/// Dropping it stops the voice.
pub(super) struct Listening {
    controls: Sender<Control>,
    is_paused: bool,
}

impl Desk {
    pub(super) fn book_applies(&self, action: Action) -> bool {
        let Some(overview) = &self.overview else { return false };
        let stage = self.chapter_id().and_then(|id| overview.chapter(id)).map(|chapter| chapter.stage);
        let has_text = self.chapter_id().is_some_and(|id| self.has_text(id));
        match action {
            Action::SplitChapter => {
                self.editor.as_ref().and_then(|editor| editor.file()?.prose()).is_some() && !self.has_jobs()
            }
            Action::ReadNext | Action::StopReading => self.reading.is_some(),
            Action::ReadAloud => has_text || self.reading.is_some(),
            _ if self.editor.is_some() => false,
            Action::Publish => stage == Some(Stage::Accepted) || !overview.serial.stock.is_empty(),
            Action::RecordAudio => has_text,
            Action::MergeChapter => has_text && !self.has_jobs(),
            Action::InsertChapter | Action::MoveChapter | Action::DeleteChapter => {
                stage.is_some_and(|stage| stage != Stage::Unplanned) && !self.has_jobs()
            }
            _ => true,
        }
    }

    pub(super) fn outward(&mut self, shell: &mut Shell, action: Action) {
        let (store, author, folders) = (self.store.clone(), shell.author.clone(), shell.folders.clone());
        match (action, self.chapter_id(), &mut self.reading) {
            (Action::Publish, id, _) => {
                let id = id.filter(|&id| {
                    self.overview
                        .as_ref()
                        .and_then(|all| all.chapter(id))
                        .is_some_and(|one| one.stage == Stage::Accepted)
                });
                shell.perform(
                    move || export::publish(&store, &author, id, false),
                    |app, instalment| {
                        app.shell.copy(&instalment.text);
                        app.shell.tell(&instalment.message());
                        app.on_desk(Self::refresh);
                    },
                );
            }
            (Action::Export, ..) => self.ask_export(shell),
            (Action::Backup, ..) => {
                ask_line(
                    shell,
                    &action.description(),
                    &msg!("form.backup_about"),
                    &msg!("form.remote"),
                    "",
                    false,
                    move |_, shell, remote| {
                        let (store, author) = (store.clone(), author.clone());
                        slowly(shell, move || {
                            backup::push(
                                &store,
                                &author,
                                Some(remote.as_str()).filter(|typed| !typed.is_empty()),
                                false,
                            )
                        });
                    },
                );
            }
            (Action::ReadAloud, _, Some(listening)) => {
                listening.is_paused ^= true;
                listening.controls.send(if listening.is_paused { Control::Pause } else { Control::Resume }).ok();
                shell.tell(&if listening.is_paused { msg!("toast.paused") } else { msg!("toast.resumed") });
            }
            (Action::ReadAloud, Some(id), None) => self.read_aloud(shell, id),
            (Action::ReadNext, _, Some(listening)) => _ = listening.controls.send(Control::NextChapter),
            (Action::StopReading, ..) => self.reading = None,
            (Action::RecordAudio, Some(id), _) => {
                ask_file(shell, action, &msg!("form.audio_about", chapter = id), move |_, shell, folder| {
                    let (store, folders) = (store.clone(), folders.clone());
                    slowly(shell, move || {
                        Ok(msg!("done.filed", path = &Recital::of(&store.snapshot()?, id, &folders)?.record(&folder)?))
                    });
                })
            }
            (Action::ImportLorebook, ..) => {
                ask_file(shell, action, &msg!("form.lorebook_about"), |desk, shell, file| {
                    desk.decide(shell, move |store, author| append::lore(store, author, &file));
                })
            }
            (Action::ExportLorebook, ..) => {
                ask_file(shell, action, &msg!("form.lorebook_about"), |desk, shell, file| {
                    desk.write_out(shell, file.clone(), move |store| export::lore(store, &file, true));
                })
            }
            (Action::ImportChapters, ..) => importing::ask_source(shell, Some(store)),
            _ => self.reshape(shell, action),
        }
    }

    /// Goes on to the next chapter by itself, and shows it unless the author is typing.
    fn read_aloud(&mut self, shell: &mut Shell, id: ChapterId) {
        let (store, folders, (controls, heard)) = (self.store.clone(), shell.folders.clone(), channel());
        self.reading = Some(Listening { controls, is_paused: false });
        shell.tell(&msg!("toast.reading", chapter = id));
        let speak = move || {
            let recital = Recital::of(&store.snapshot()?, id, &folders)?;
            Ok(recital.speak(&heard, |_| {})?.then_some(recital.next))
        };
        shell.in_background(
            move || Ok(speak()),
            |app, ended: Result<_>| {
                app.on_desk(|desk, shell| match ended {
                    Ok(Some(Some(next))) if desk.reading.is_some() => {
                        desk.editor.is_none().then(|| desk.show(shell, Subject::Chapter(next)));
                        desk.read_aloud(shell, next);
                    }
                    // It was stopped, and another reading may have begun since.
                    Ok(None) => {}
                    ended => {
                        desk.reading = None;
                        ended.err().iter().for_each(|error| shell.complain(error));
                    }
                });
            },
        );
    }

    /// Asks first if something is there already.
    fn write_out(
        &self,
        shell: &mut Shell,
        path: PathBuf,
        work: impl Fn(&Store) -> Result<Message> + Clone + Send + 'static,
    ) {
        let store = self.store.clone();
        let write = move |shell: &mut Shell| {
            let (store, work) = (store.clone(), work.clone());
            shell.perform(move || work(&store), |app, done| app.shell.tell(&done));
        };
        match path.exists() {
            true => {
                confirm(shell, &Action::Export.name(), &msg!("form.replace_about", path = &path), move |_, shell| {
                    write(shell)
                })
            }
            false => write(shell),
        }
    }

    fn ask_export(&self, shell: &mut Shell) {
        let Some(overview) = &self.overview else { return };
        let ends = [overview.chapters.first(), overview.chapters.last()]
            .map(|chapter| chapter.map_or(1, |one| one.id.number()).to_string());
        let formats = [Format::Docx, Format::Epub, Format::Text, Format::Markdown].map(Some);
        let names =
            formats.iter().flatten().map(|format| format.id().to_owned()).chain([shell.say(&msg!("form.per_chapter"))]);
        let extras = [msg!("form.story_only"), msg!("form.with_notes"), msg!("form.with_everything")];
        let fields = vec![
            Field::one_of(shell.say(&msg!("form.format")), names.collect(), 0),
            Field::text(shell.say(&msg!("form.from")), &ends[0]),
            Field::text(shell.say(&msg!("form.to")), &ends[1]),
            Field::one_of(shell.say(&msg!("form.with")), extras.iter().map(|extra| shell.say(extra)).collect(), 0),
            Field::text(shell.say(&msg!("form.author")), ""),
            Field::text(shell.say(&msg!("form.save_as")), &self.store.root().display().to_string()),
        ];
        Form::open(
            shell,
            &Action::Export.description(),
            Styled::new(&shell.say(&msg!("form.export_about")), Ink::Dim),
            fields,
            move |app, fields| {
                let (format, mut path) =
                    (formats.get(fields[0].chosen).copied().flatten(), fields[5].path()?.into_os_string());
                let ending = format.map_or("-chapters".to_owned(), |format| format!(".{}", format.id()));
                path.push(if path.to_string_lossy().ends_with(&ending) { "" } else { &ending });
                let (range, path) = (Some((fields[1].number()?, fields[2].number()?)), PathBuf::from(path));
                let extras = [Extras::None, Extras::AuthorsNotes, Extras::All][fields[3].chosen];
                let selection = Selection { range, drafts: false, extras, author: Some(fields[4].value().to_owned()) };
                app.on_desk(|desk, shell| {
                    desk.write_out(shell, path.clone(), move |store| {
                        let volume = export::volume(&store.snapshot()?, &selection)?;
                        export::export(store, &volume, format, &path, true)?;
                        Ok(msg!("done.exported", path = &path, statistics = export::statistics(&volume)))
                    });
                });
                Ok(())
            },
        );
    }
}

/// For work that waits on another program.
fn slowly(shell: &mut Shell, work: impl FnOnce() -> Result<Message> + Send + 'static) {
    shell.tell(&msg!("toast.working"));
    shell.in_background(work, |app, done| app.shell.tell(&done));
}
