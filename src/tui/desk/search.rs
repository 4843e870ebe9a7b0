//! Find and replace in the editor.

use super::Desk;
use crate::prose::Span;
use crate::tui::action::Action;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;
use crate::{failed, msg};

impl Desk {
    pub(super) fn search(&mut self, shell: &mut Shell, action: Action) {
        let Some(editor) = &self.editor else { return };
        let selected =
            editor.buffer.selection().map(|span| span.of(editor.buffer.text())).filter(|text| !text.contains('\n'));
        let mut fields = vec![Field::text(shell.say(&msg!("form.find")), selected.unwrap_or(&editor.needle))];
        if action == Action::Replace {
            fields.push(Field::text(shell.say(&msg!("form.replacement")), ""));
            fields.push(Field::one_of(
                shell.say(&msg!("form.where")),
                vec![shell.say(&msg!("form.everywhere")), shell.say(&msg!("form.next_only"))],
                0,
            ));
        } else if action != Action::Find {
            return self.find(shell, action == Action::FindNext);
        }
        Form::open(shell, &action.description(), Styled::default(), fields, |app, fields| {
            // Spaces count here, so the fields are not trimmed.
            let needle = fields[0].line.text();
            if app
                .desk()
                .and_then(|desk| desk.editor.as_ref())
                .is_none_or(|editor| editor.buffer.matches(needle).is_empty())
            {
                return Err(failed!("error.no_match", text = needle));
            }
            app.on_desk(|desk, shell| {
                if let Some(editor) = &mut desk.editor {
                    needle.clone_into(&mut editor.needle);
                }
                match fields {
                    [_, replacement, reach] => desk.replace(shell, replacement.line.text(), reach.chosen == 0),
                    _ => desk.find(shell, true),
                }
            });
            Ok(())
        });
    }

    /// Selects the next match, going round the ends.
    fn find(&mut self, shell: &mut Shell, forward: bool) {
        let area = self.layout(shell).text;
        let Some(editor) = &mut self.editor else { return };
        let (matches, caret) = (editor.buffer.matches(&editor.needle), editor.buffer.caret());
        let index = match forward {
            true => matches.iter().position(|span| span.start >= caret).unwrap_or(0),
            false => matches.iter().rposition(|span| span.end < caret).unwrap_or(matches.len().saturating_sub(1)),
        };
        let Some(&span) = matches.get(index) else { return shell.warn(&msg!("error.no_match", text = &editor.needle)) };
        editor.change(area, |buffer| buffer.select(span));
        shell.tell(&msg!("toast.match", number = index + 1, count = matches.len()));
    }

    /// One change, so that one undo takes it all back.
    fn replace(&mut self, shell: &mut Shell, replacement: &str, everywhere: bool) {
        let area = self.layout(shell).text;
        let Some(editor) = &mut self.editor else { return };
        let mut matches = editor.buffer.matches(&editor.needle);
        if !everywhere {
            let from = editor.buffer.selection().map_or(editor.buffer.caret(), |span| span.start);
            matches = matches.iter().find(|span| span.start >= from).or(matches.first()).copied().into_iter().collect();
        }
        let Some((first, last)) = matches.first().zip(matches.last()) else { return };
        let between = matches.windows(2).map(|pair| Span::between(pair[0].end, pair[1].start).of(editor.buffer.text()));
        let replaced = [""].into_iter().chain(between).chain([""]).collect::<Vec<_>>().join(replacement);
        editor.change(area, |buffer| buffer.replace(first.through(*last), &replaced));
        shell.tell(&msg!("toast.replaced", count = matches.len()));
    }
}
