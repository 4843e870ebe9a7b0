//! Which actions apply to the desk as it stands, and who handles each.

use super::{Desk, Pane, View};
use crate::agent::{Job, Roll};
use crate::ops::sheet::Topic;
use crate::tui::action::{Action, Group};
use crate::tui::shell::Shell;

impl Desk {
    pub fn applies(&self, action: Action) -> bool {
        if action.group() == Group::Assist {
            return self.assist_applies(action);
        } else if action.group() == Group::Book {
            return self.book_applies(action);
        } else if let Some(editor) = &self.editor {
            return self.applies_while_editing(editor, action);
        }
        let (showing, cursor) = (self.view == View::Subject, self.overview.as_ref().map(|overview| &overview.cursor));
        let chapter = self.overview.as_ref().zip(self.chapter_id()).and_then(|(overview, id)| overview.chapter(id));
        let in_hunk = self.is_choosing_hunks()
            && self.focus == Pane::Page
            && self.diff.as_ref().is_some_and(|diff| !diff.comparison.wordings.is_empty());
        match action {
            Action::GoToNext => {
                cursor.is_some_and(|cursor| (!cursor.is_agents() || cursor.groundwork.is_some()) && !self.is_at_next())
            }
            _ if action.group() == Group::Review => self.may_review(action),
            _ if action.group() == Group::Story => self.story_applies(action),
            _ if action.group() == Group::Prose => self.prose_applies(action),
            Action::Edit if self.shows_sheet() => self.row().is_some_and(|row| row.place.is_some()),
            Action::ToggleHunk | Action::EditHunk => in_hunk,
            _ if action.group() == Group::Diff => showing && self.diff.is_some(),
            Action::Edit | Action::EditOutside => {
                showing && self.detail.path.is_some() && self.detail.revision.is_none() && self.diff.is_none()
            }
            Action::Copy => showing && self.detail.text.is_some(),
            Action::Propose => chapter.is_some_and(|chapter| chapter.metrics.is_some()),
            Action::Versions => showing && self.detail.path.is_some(),
            Action::Run | Action::RunWith => cursor.is_some() && !self.run().running,
            Action::Stop => self.has_jobs(),
            Action::WatchRun => self.next_to_watch().is_some(),
            Action::NextFinding => showing && self.diff.is_none() && !self.finding_spans().is_empty(),
            Action::ShowCard => chapter.is_some_and(|chapter| chapter.metrics.is_some()),
            Action::Attempts => !self.detail.attempts.is_empty(),
            Action::Briefing => chapter.is_some(),
            Action::WriteNext | Action::HeatMap | Action::Spending => cursor.is_some(),
            Action::NewFile | Action::Log | Action::Doctor => true,
            Action::Confirm | Action::Back | Action::NextPane | Action::PreviousPane | Action::Left | Action::Right => {
                true
            }
            _ => action.step(0, 0, 0).is_some(),
        }
    }

    pub fn act(&mut self, shell: &mut Shell, action: Action) {
        match action {
            Action::Run => self.start_job(shell, Job::Roll(Roll::default()), true),
            Action::RunWith => self.ask_run(shell),
            Action::Stop => self.stop_run(shell),
            Action::Spending => self.open_sheet(shell, Topic::Spending(None)),
            _ if action.group() == Group::Assist => self.assist(shell, action),
            _ if action.group() == Group::Book => self.outward(shell, action),
            _ if self.editor.is_some() => self.act_in_editor(shell, action),
            Action::GoToNext => self.go_to_next(shell),
            _ if action.group() == Group::Review => self.review(shell, action),
            _ if action.group() == Group::Story => self.story(shell, action),
            _ if action.group() == Group::Prose => self.prose(shell, action),
            Action::Edit if self.shows_sheet() => self.edit_row(shell),
            Action::Edit | Action::EditHunk | Action::EditOutside | Action::WriteNext | Action::NewFile => {
                self.start_editing(shell, action)
            }
            Action::Versions | Action::Attempts | Action::Briefing | Action::Log | Action::Doctor | Action::Propose => {
                self.consult(shell, action)
            }
            _ => self.browse(shell, action),
        }
    }
}
