//! Continuing from the caret. Takes arrive without touching the text, and each press tries the next
//! in place.

use super::Desk;
use crate::agent::{Caret, Job, Onward};
use crate::msg;
use crate::prose::{Offset, Span};
use crate::story::{Book, ChapterId, RevisionId};
use crate::tui::action::Action;
use crate::tui::shell::Shell;

const TAKES: usize = 3;

#[derive(Default)]
pub(super) struct Takes {
    texts: Vec<String>,
    /// The take that is in the text, where it is, and the buffer's version just after it went in.
    trying: Option<(usize, Span, u64)>,
}

impl Desk {
    pub(super) fn continue_here(&mut self, shell: &mut Shell, chapter: ChapterId) {
        let area = self.layout(shell).text;
        let Some(editor) = &mut self.editor else { return };
        let (caret, version, count) = (editor.buffer.caret(), editor.buffer.version, editor.takes.texts.len());
        let (next, place) = match editor.takes.trying {
            None if count > 0 => (0, Span::between(caret, caret)),
            Some((index, span, then)) if then == version && index < count => (index + 1, span),
            // Typing has kept the take, or all have been seen.
            _ => {
                editor.takes = Takes::default();
                self.save_now(shell);
                let onward = Onward {
                    chapter,
                    caret: Caret::At(caret),
                    instruction: String::new(),
                    takes: TAKES,
                    propose: false,
                };
                shell.tell(&msg!("toast.continuing"));
                return self.start_job(shell, Job::Continue(onward), true);
            }
        };
        let text = editor.takes.texts.get(next).cloned().unwrap_or_default();
        editor.change(area, |buffer| buffer.replace(place, &text));
        let placed = Span::between(place.start, Offset::new(place.start.byte() + text.len()));
        editor.takes.trying = Some((next, placed, editor.buffer.version));
        shell.tell(&if next < count {
            msg!("toast.take", number = next + 1, count = count)
        } else {
            msg!("toast.no_take")
        });
    }

    /// False if no editor is waiting for them.
    pub(super) fn fetch_takes(&self, shell: &mut Shell, ids: Vec<RevisionId>) -> bool {
        let Some(file) = self.editor.as_ref().and_then(|editor| editor.file()).cloned() else { return false };
        let store = self.store.clone();
        let read = move || {
            let book: &dyn Book = &store.snapshot()?;
            let takes = ids.iter().map(|&id| book.revision(id)).collect::<Result<Vec<_>, _>>()?;
            Ok(takes.into_iter().filter(|take| take.path() == Some(&file)).map(|take| take.reply).collect::<Vec<_>>())
        };
        shell.perform(read, |app, texts| {
            let key = app.hint(Action::Continue).unwrap_or_default();
            app.shell.tell(&msg!("toast.takes", count = texts.len(), key = key));
            app.on_desk(|desk, _| {
                desk.editor.iter_mut().for_each(|editor| editor.takes = Takes { texts: texts.clone(), trying: None })
            });
        });
        true
    }
}
