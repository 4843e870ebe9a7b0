//! Saving as the author types, and closing the editor without losing a word.

use super::Desk;
use super::editor::{Editor, Failure, Target};
use crate::message::Result;
use crate::ops::revisions;
use crate::prose::{self};
use crate::store::{Edit, Saved};
use crate::story::BookPath;
use crate::tui::app::App;
use crate::tui::shell::Shell;
use crate::{failed, msg};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

impl Desk {
    pub fn tick(&mut self, shell: &mut Shell) {
        let Some(editor) = &mut self.editor else { return };
        let is_due = |due: &mut Instant| *due <= Instant::now();
        let (judge, save) = (editor.judge_due.take_if(is_due), editor.save_due.take_if(is_due));
        if judge.is_some() {
            self.count_typing();
            self.requery(shell);
        }
        if save.is_some() {
            self.save_now(shell);
            self.remember_place(shell);
        }
    }

    /// Brings the editor's count up to date, and gives the change. Only chapters count.
    pub(super) fn recount(&mut self) -> i64 {
        let (Some(editor), Some(overview)) = (&mut self.editor, &self.overview) else { return 0 };
        let length = editor
            .file()
            .and_then(BookPath::prose)
            .map_or(0, |_| prose::length_of(editor.buffer.text(), overview.settings.language));
        i64::from(length) - i64::from(std::mem::replace(&mut editor.counted, length))
    }

    pub(super) fn count_typing(&mut self) {
        let change = self.recount();
        self.today.add(change);
    }

    /// With nothing typed, this only picks up what is in the file.
    pub fn save_now(&mut self, shell: &mut Shell) {
        let Some(editor) = &mut self.editor else { return };
        let Target::File(_, edit) = editor.target.clone() else { return };
        let (store, author, text, version) =
            (self.store.clone(), shell.author.clone(), editor.buffer.text().to_owned(), editor.buffer.version);
        (editor.sent, editor.save_due) = (version, None);
        let session = Arc::clone(&edit);
        shell.in_order(
            move || locked(&edit).save(&store, &author, &text),
            move |app, saved| app.on_desk(|desk, shell| desk.after_save(shell, &session, version, saved)),
        );
    }

    pub(super) fn after_save(
        &mut self,
        shell: &mut Shell,
        session: &Arc<Mutex<Edit>>,
        version: u64,
        saved: Result<Saved>,
    ) {
        self.count_typing();
        let area = self.layout(shell).text;
        let Some(editor) = self
            .editor
            .as_mut()
            .filter(|editor| matches!(&editor.target, Target::File(_, edit) if Arc::ptr_eq(edit, session)))
        else {
            return;
        };
        editor.saved = version;
        let saved = match saved {
            Ok(saved) => saved,
            // The next change tries again, and need not say so again.
            Err(error) => return editor.failed.replace(Failure::Saving).map_or_else(|| shell.complain(&error), drop),
        };
        (editor.failed, editor.on_disk) = (None, Some(saved.text.clone()));
        if let Some(id) = saved.displaced {
            shell.warn(&msg!("toast.displaced", id = id));
        }
        // If the author has typed on, the next save merges again.
        if editor.buffer.version == version && editor.buffer.text() != saved.text {
            editor.buffer.replace_all(&saved.text);
            (editor.sent, editor.saved) = (editor.buffer.version, editor.buffer.version);
            editor.reveal(area);
            let edit = Arc::clone(session);
            shell.in_order(move || locked(&edit).rebase(saved.text), |_, ()| {});
            shell.warn(&msg!("toast.merged"));
            self.recount();
            self.requery(shell);
        }
    }

    /// Takes the findings for the typed text, and notices when the file has changed underneath.
    pub(super) fn sync_editor(&mut self, shell: &mut Shell) {
        let marks = self.finding_spans();
        let Some(editor) = self.editor.as_mut().filter(|editor| editor.file().is_some()) else { return };
        if self.detail.typed_version == Some(editor.buffer.version) {
            editor.buffer.marks = marks;
        }
        if self.detail.text.is_some()
            && self.detail.text != editor.on_disk
            && editor.sent == editor.saved
            && !editor.has_failed()
        {
            self.save_now(shell);
        }
    }

    /// Saves and commits, and then does `then`. If the text can't be saved the editor stays open,
    /// and only closing again with nothing changed gives up on it.
    pub fn close_editor(&mut self, shell: &mut Shell, then: impl FnOnce(&mut App) + Send + 'static) {
        self.count_typing();
        let Some(editor) = &mut self.editor else { return shell.perform(|| Ok(()), |app, ()| then(app)) };
        let (store, author, target) = (self.store.clone(), shell.author.clone(), editor.target.clone());
        let (text, version, gives_up) = (
            editor.buffer.text().to_owned(),
            editor.buffer.version,
            editor.failed == Some(Failure::Closing(editor.buffer.version)),
        );
        (editor.save_due, editor.judge_due) = (None, None);
        let finish = move || match target {
            Target::File(_, edit) => {
                locked(&edit).finish(&store, &author, &text).map(|(saved, uncommitted)| (saved.displaced, uncommitted))
            }
            Target::Hunk(id, hunk) if version > 0 => {
                revisions::amend(&store, &author, id, hunk, &text).map(|()| (None, None))
            }
            Target::Hunk(..) => Ok((None, None)),
        };
        shell.perform(
            move || Ok(finish()),
            move |app, finished| {
                let closes = finished.is_ok() || gives_up;
                app.on_desk(|desk, shell| match (finished, desk.editor.take()) {
                    (Ok((displaced, uncommitted)), Some(editor)) => {
                        if let Some(id) = displaced {
                            shell.warn(&msg!("toast.displaced", id = id));
                        }
                        if let Some(error) = uncommitted {
                            shell.warn(&msg!("toast.uncommitted", cause = error.message.clone()));
                        }
                        desk.viewport = editor.viewport;
                        desk.fit(shell);
                        desk.refresh(shell);
                    }
                    (Err(_), Some(editor)) if gives_up => {
                        shell.copy(editor.buffer.text());
                        desk.refresh(shell);
                    }
                    (Err(error), Some(editor)) => {
                        shell.complain(&failed!("error.unsaved", cause = error.message));
                        desk.editor = Some(Editor { failed: Some(Failure::Closing(version)), ..editor });
                    }
                    (_, None) => {}
                });
                if closes {
                    then(app);
                }
            },
        );
    }
}

fn locked(edit: &Mutex<Edit>) -> MutexGuard<'_, Edit> {
    edit.lock().unwrap_or_else(PoisonError::into_inner)
}
