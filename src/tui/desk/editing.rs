//! Opening the editor on a file or a hunk, and what its keys do.

use std::sync::{Arc, Mutex};

use super::dialogs::confirm;
use super::editor::{Editor, Target};
use super::{Desk, Pane, Subject, View};
use crate::formats::following_heading;
use crate::message::Result;
use crate::prose::Offset;
use crate::store::Edit;
use crate::story::{BookPath, ChapterId, Field as CardField, Folder, Label, Profile};
use crate::tui::action::{Action, Group};
use crate::tui::app::App;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::{Effect, Shell};
use crate::tui::text::{Buffer, Styled};
use crate::{config, failed, msg};

impl Desk {
    pub(super) fn applies_while_editing(&self, editor: &Editor, action: Action) -> bool {
        match action {
            Action::Cut => editor.buffer.selection().is_some(),
            Action::FindNext | Action::FindPrevious => !editor.needle.is_empty(),
            Action::NextFinding => editor.file().is_some() && !self.finding_spans().is_empty(),
            Action::Save | Action::EditOutside => editor.file().is_some(),
            Action::Stop => self.has_jobs(),
            Action::Copy | Action::FocusMode => true,
            _ => matches!(action.group(), Group::Typing | Group::Motion),
        }
    }

    pub(super) fn start_editing(&mut self, shell: &mut Shell, action: Action) {
        let published =
            |id: &ChapterId| self.overview.as_ref().is_some_and(|overview| overview.serial.published.contains(id));
        match self.detail.path.as_ref().and_then(BookPath::prose).filter(published) {
            Some(id) if matches!(action, Action::Edit | Action::EditOutside) => {
                let question = msg!("error.published", chapters = id);
                confirm(shell, &msg!("title.published"), &question, move |desk, shell| desk.open_editor(shell, action));
            }
            _ => self.open_editor(shell, action),
        }
    }

    fn open_editor(&mut self, shell: &mut Shell, action: Action) {
        match (action, self.detail.path.clone(), &self.subject) {
            (Action::Edit, Some(path), _) => {
                let at = if self.detail.text.is_some() && path != BookPath::premise() {
                    self.reading_position()
                } else {
                    Offset::LAST
                };
                self.edit_file(shell, path.clone(), at, Some(self.starter(&path)));
            }
            (Action::EditOutside, Some(path), _) => self.lend(shell, path),
            (Action::WriteNext, ..) => {
                let Some(overview) = &self.overview else { return };
                // Behind unread drafts it is a draft too, since chapters enter the book in order.
                let behind_drafts = overview
                    .chapters
                    .iter()
                    .any(|chapter| chapter.id < overview.next_unwritten && chapter.stage.is_draft());
                let path = BookPath::numbered(
                    if behind_drafts { Folder::Drafts } else { Folder::Chapters },
                    overview.next_unwritten,
                );
                self.edit_file(shell, path.clone(), Offset::LAST, Some(self.starter(&path)));
            }
            (Action::EditHunk, _, &Some(Subject::Revision(id))) => {
                let Some((hunk, wording)) = self
                    .diff
                    .as_ref()
                    .and_then(|diff| Some((diff.hunk, diff.comparison.wordings.get(diff.hunk)?.clone())))
                else {
                    return;
                };
                self.editor = Some(Editor::new(
                    Target::Hunk(id, hunk),
                    Buffer::new(wording, Offset::LAST),
                    !shell.look.keymap.modal,
                ));
                self.fit(shell);
            }
            (Action::NewFile, ..) => ask_file(shell),
            _ => {}
        }
    }

    /// What a file that does not exist yet opens with. Nothing is saved until the author types.
    pub(super) fn starter(&self, path: &BookPath) -> String {
        let Some(overview) = &self.overview else { return String::new() };
        let language = overview.settings.language;
        match path.chapter() {
            Some((Folder::Cards, _)) => {
                format!("# \n{}", CardField::REQUIRED.map(|field| format!("- {}: \n", field.label(language))).concat())
            }
            Some((_, id)) => {
                let previous = overview
                    .chapters
                    .iter()
                    .rfind(|chapter| chapter.id < id && chapter.metrics.is_some())
                    .map(|chapter| chapter.title.as_str());
                format!(
                    "# {}\n\n",
                    following_heading(
                        previous,
                        id,
                        overview.chapter(id).map_or("", |chapter| &chapter.title),
                        language
                    )
                )
            }
            None if path.is_toml() => String::new(),
            None => {
                let labels: &[Label] = match path.folder() {
                    Profile::CAST => &[Label::Aliases],
                    Profile::WORLD => &[Label::Keywords],
                    _ => &[],
                };
                format!(
                    "# {}\n{}\n",
                    path.stem(),
                    labels.iter().map(|label| label.line("", language)).collect::<String>()
                )
            }
        }
    }

    /// Without a `starter`, a file that is not there is not opened.
    pub(super) fn edit_file(&mut self, shell: &mut Shell, path: BookPath, caret: Offset, starter: Option<String>) {
        self.edit_file_at(shell, path, move |_| caret, starter);
    }

    /// `caret` is given the file's text.
    pub(super) fn edit_file_at(
        &mut self,
        shell: &mut Shell,
        path: BookPath,
        caret: impl FnOnce(&str) -> Offset + Send + 'static,
        starter: Option<String>,
    ) {
        let (store, read) = (self.store.clone(), path.clone());
        shell.perform(
            move || store.read(&read),
            move |app, on_disk| {
                app.on_desk(|desk, shell| {
                    let Some(text) = on_disk.clone().or(starter) else { return };
                    let caret =
                        if on_disk.is_none() && path.chapter().is_some_and(|(folder, _)| folder == Folder::Cards) {
                            Offset::new(2)
                        } else {
                            caret(&text)
                        };
                    let target = Target::File(
                        path.clone(),
                        Arc::new(Mutex::new(Edit::new(&desk.store, path.clone(), text.clone()))),
                    );
                    desk.show(shell, Subject::of_file(path));
                    let mut editor = Editor::new(target, Buffer::new(text, caret), !shell.look.keymap.modal);
                    (editor.on_disk, editor.viewport) = (on_disk, desk.viewport);
                    (desk.editor, desk.focus, desk.view) = (Some(editor), Pane::Page, View::Subject);
                    desk.recount();
                    desk.fit(shell);
                    desk.query(shell);
                });
            },
        );
    }

    pub fn type_text(&mut self, shell: &mut Shell, text: &str) {
        let area = self.layout(shell).text;
        if let Some(editor) = &mut self.editor {
            editor.change(area, |buffer| buffer.insert(text));
        }
    }

    pub fn extend_selection(&mut self, shell: &mut Shell, action: Action) {
        let area = self.layout(shell).text;
        if let Some(editor) = &mut self.editor {
            editor.act(action, area, true);
        }
    }

    pub(super) fn act_in_editor(&mut self, shell: &mut Shell, action: Action) {
        let area = self.layout(shell).text;
        let Some(editor) = &mut self.editor else { return };
        match action {
            Action::Close => self.close_editor(shell, |_| {}),
            Action::Save => {
                self.save_now(shell);
                shell.tell(&msg!("toast.autosave"));
            }
            Action::Copy => {
                shell
                    .copy(editor.buffer.selection().map_or(editor.buffer.text(), |span| span.of(editor.buffer.text())));
                editor.selecting = false;
            }
            Action::Cut | Action::DeleteParagraph | Action::DeleteToEnd => {
                let doomed = editor.buffer.doomed(action).unwrap_or_default().of(editor.buffer.text());
                if action == Action::Cut {
                    shell.copy(doomed)
                } else {
                    doomed.clone_into(&mut shell.register)
                }
                editor.act(action, area, false);
            }
            Action::Paste => editor.change(area, |buffer| buffer.insert(&shell.register)),
            Action::NormalMode => {
                (editor.inserting, editor.selecting) = (!shell.look.keymap.modal, false);
                editor.act(action, area, false);
            }
            Action::FocusMode => {
                self.focus_mode = !self.focus_mode;
                self.fit(shell);
            }
            Action::NextFinding => self.jump_to_finding(shell, None),
            Action::EditOutside => {
                if let Some(path) = editor.file().cloned() {
                    self.close_editor(shell, |app| app.on_desk(|desk, shell| desk.lend(shell, path)));
                }
            }
            Action::Find | Action::FindNext | Action::FindPrevious | Action::Replace => self.search(shell, action),
            _ => editor.act(action, area, false),
        }
    }

    /// Hands the file to `$EDITOR`, with a commit on each side of its work.
    fn lend(&self, shell: &mut Shell, path: BookPath) {
        let Some(editor) = config::external_editor() else { return shell.complain(&failed!("error.no_editor")) };
        let (store, file, edit) =
            (self.store.clone(), self.store.root().join(path.as_str()), Edit::new(&self.store, path, String::new()));
        shell.perform(
            move || edit.capture(&store).map(|()| edit),
            |app, edit| {
                let then = Box::new(move |app: &mut App, outcome: Result<()>| {
                    outcome.unwrap_or_else(|error| app.shell.complain(&error));
                    let Some((store, author)) = app.desk().map(|desk| (desk.store.clone(), app.shell.author.clone()))
                    else {
                        return;
                    };
                    app.shell.perform(move || edit.commit_file(&store, &author), |app, ()| app.on_desk(Self::refresh));
                });
                app.shell.effects.push(Effect::Lend { editor, file, then });
            },
        );
    }
}

fn ask_file(shell: &mut Shell) {
    const FOLDERS: [&str; 3] = ["cast", "world", "notes"];
    let kinds = [msg!("kind.character"), msg!("kind.lore"), msg!("kind.note"), msg!("kind.path")]
        .iter()
        .map(|kind| shell.say(kind))
        .collect();
    let fields =
        vec![Field::one_of(shell.say(&msg!("form.kind")), kinds, 0), Field::text(shell.say(&msg!("form.name")), "")];
    Form::open(
        shell,
        &Action::NewFile.description(),
        Styled::new(&shell.say(&msg!("form.file_about")), Ink::Dim),
        fields,
        |app, fields| {
            let name = fields[1].value();
            let path: BookPath = FOLDERS
                .get(fields[0].chosen)
                .map_or_else(|| name.to_owned(), |folder| format!("{folder}/{}.md", name.replace('/', "-")))
                .parse()?;
            app.on_desk(|desk, shell| desk.edit_file(shell, path.clone(), Offset::LAST, Some(desk.starter(&path))));
            Ok(())
        },
    );
}
