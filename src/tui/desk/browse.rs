//! Moving about: between panes, and through lists and text.

use super::{Desk, Pane, Subject, View, subject_of};
use crate::ops::sheet::Topic;
use crate::plan::Awaited;
use crate::story::BookPath;
use crate::tui::action::Action;
use crate::tui::overlay::Choice;
use crate::tui::shell::Shell;
use crate::tui::text::Page;
use crate::tui::view::layout;
use crate::{msg, plan};

impl Desk {
    fn next_subject(&self) -> Option<Subject> {
        let overview = self.overview.as_ref()?;
        let cursor = &overview.cursor;
        Some(match (&cursor.awaited, cursor.action) {
            (Some(Awaited::Proposal(id)), _) => Subject::Revision(*id),
            _ if let Some(plan::Groundwork::Proposed(id)) = cursor.groundwork => Subject::Revision(id),
            (Some(Awaited::Decision(id)), _) => Subject::Sheet(Topic::Decision(*id)),
            (Some(Awaited::File(path)), _) => Subject::File(path.clone()),
            (_, plan::Action::AwaitCardApproval | plan::Action::RepairOutlineCards | plan::Action::ResolveWorld) => {
                Subject::Card(cursor.chapter)
            }
            (_, plan::Action::AwaitOutline) => Subject::File(BookPath::outline()),
            // A new book starts with its premise.
            (_, plan::Action::ReplenishOutline) if overview.chapters.len() == 1 => Subject::File(BookPath::premise()),
            (_, plan::Action::BookComplete) => {
                overview.queue.first().map_or(Subject::Chapter(cursor.chapter), |entry| subject_of(&entry.item))
            }
            _ => Subject::Chapter(cursor.chapter),
        })
    }

    pub(super) fn is_at_next(&self) -> bool {
        self.view == View::Subject && self.subject == self.next_subject()
    }

    pub(super) fn go_to_next(&mut self, shell: &mut Shell) {
        if let Some(subject) = self.next_subject() {
            self.show(shell, subject);
        }
        self.focus_on(if self.item().is_some() { Pane::Queue } else { Pane::Cursor });
    }

    pub(super) fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        if matches!(pane, Pane::Queue | Pane::Cursor) {
            self.list = pane;
        }
    }

    /// Chapters, characters, lore and other files, for the palette.
    pub fn destinations(&self, shell: &Shell) -> Vec<Choice> {
        let Some(overview) = &self.overview else { return Vec::new() };
        let choice = |label: String, aside: String, subject: Subject| {
            Choice::new(label, aside, move |app| {
                app.on_desk(|desk, shell| {
                    desk.close_editor(shell, |app| {
                        app.on_desk(|desk, shell| {
                            desk.show(shell, subject);
                            (desk.list, desk.focus) = (Pane::Cursor, Pane::Page);
                        });
                    });
                });
            })
        };
        let files = overview.files.iter().map(|file| {
            let label = file.names.first().cloned().unwrap_or_else(|| file.path.to_string());
            choice(label, file.path.folder().to_owned(), Subject::File(file.path.clone())).also(&file.names.join(" "))
        });
        let kind = shell.say(&msg!("kind.chapter"));
        let chapters = overview.chapters.iter().map(|chapter| {
            choice(format!("{} {}", chapter.id, chapter.title), kind.clone(), Subject::Chapter(chapter.id))
        });
        files.chain(chapters).collect()
    }

    pub fn confirm_means_menu(&self) -> bool {
        self.editor.is_none() && self.focus == Pane::Page && self.view != View::HeatMap && !self.row_leads_on()
    }

    pub(super) fn browse(&mut self, shell: &mut Shell, action: Action) {
        let position = Pane::ALL.iter().position(|&pane| pane == self.focus).unwrap_or(0);
        let on_map = self.view == View::HeatMap && self.focus == Pane::Page;
        match (action, self.focus) {
            (Action::NextPane, _) => self.enter(shell, Pane::ALL[(position + 1) % Pane::ALL.len()]),
            (Action::PreviousPane, _) => {
                self.enter(shell, Pane::ALL[(position + Pane::ALL.len() - 1) % Pane::ALL.len()])
            }
            (Action::Back | Action::Confirm, _) if on_map => self.view = View::Subject,
            (Action::Back, _) if self.view != View::Subject => self.view = View::Subject,
            (Action::Back, Pane::Page) if self.go_back(shell) => {}
            (Action::Back, Pane::Cursor | Pane::Queue) => self.marked.clear(),
            (Action::Confirm, Pane::Page) if self.row_leads_on() => self.follow_row(shell),
            (Action::WatchRun, _) => self.watch_next(shell),
            (Action::HeatMap, _) => {
                (self.view, self.focus) =
                    (if self.view == View::HeatMap { View::Subject } else { View::HeatMap }, Pane::Page);
                self.fit(shell);
            }
            (Action::ShowCard, _) => {
                if let Some(id) = self.chapter_id() {
                    self.show(
                        shell,
                        if self.subject == Some(Subject::Card(id)) { Subject::Chapter(id) } else { Subject::Card(id) },
                    );
                }
            }
            (Action::Copy, _) => shell.copy(self.detail.text.as_deref().unwrap_or_default()),
            (Action::NextFinding, _) => self.jump_to_finding(shell, None),
            (Action::SideBySide | Action::Unfold, _) => {
                self.manner.side_by_side ^= action == Action::SideBySide;
                self.manner.unfolded ^= action == Action::Unfold;
                self.fit(shell);
            }
            (Action::ToggleHunk, _) => self.toggle_hunk(shell),
            (Action::NextHunk | Action::PreviousHunk, _) => {
                self.focus = Pane::Page;
                self.move_in(shell, Pane::Page, action);
            }
            (Action::Confirm | Action::Right, Pane::Cursor | Pane::Queue) => {
                self.move_in(shell, self.focus, action);
                self.focus = Pane::Page;
            }
            (Action::Confirm, Pane::Gates) => self.jump_to_finding(shell, Some(self.gate)),
            (Action::Confirm, Pane::Deltas) => {
                self.consult(shell, if self.detail.attempts.is_empty() { Action::Versions } else { Action::Attempts })
            }
            (Action::Left, Pane::Deltas) => self.focus = Pane::Gates,
            (Action::Right, Pane::Gates) => self.focus = Pane::Deltas,
            (Action::Back | Action::Left, Pane::Page | Pane::Gates | Pane::Deltas) if !on_map => {
                self.enter(shell, self.list)
            }
            _ => self.move_in(shell, self.focus, action),
        }
    }

    /// Entering a list shows its selection.
    fn enter(&mut self, shell: &mut Shell, pane: Pane) {
        self.focus_on(pane);
        if self.view == View::Subject && self.is_in_list() {
            self.move_in(shell, pane, Action::Confirm);
        }
    }

    pub(super) fn toggle_hunk(&mut self, shell: &mut Shell) {
        if let Some(diff) = &self.diff {
            if !self.dropped.remove(&diff.hunk) {
                self.dropped.insert(diff.hunk);
            }
            self.query(shell);
        }
    }

    /// Moves a pane's selection, or scrolls it. Any other action selects what is already selected.
    pub(super) fn move_in(&mut self, shell: &mut Shell, pane: Pane, action: Action) {
        let places = self.layout(shell);
        let step = |from: usize, count: usize| {
            action.step(from, count, layout::inside(places.of(pane)).height.into()).unwrap_or(from)
        };
        let (chapters, queue) =
            self.overview.as_ref().map_or((0, 0), |overview| (overview.chapters.len(), overview.queue.len()));
        match (pane, self.view) {
            (Pane::Cursor, _) => self.select_row(shell, pane, step(self.chapter, chapters)),
            (Pane::Queue, _) => self.select_row(shell, pane, step(self.queued, queue)),
            (Pane::Gates, _) => self.select_row(shell, pane, step(self.gate, self.gate_rows().len())),
            (Pane::Deltas, _) => self.select_row(
                shell,
                pane,
                step(self.delta, self.detail.deltas.as_ref().map_or(0, |(_, deltas)| deltas.len())),
            ),
            (Pane::Page, View::HeatMap) => {
                let across = layout::HeatGrid::new(places.text, chapters).across;
                let (action, stride) = match action {
                    Action::Left => (Action::Up, 1),
                    Action::Right => (Action::Down, 1),
                    Action::Up | Action::PageUp => (Action::PageUp, across),
                    Action::Down | Action::PageDown => (Action::PageDown, across),
                    other => (other, 1),
                };
                self.select_row(
                    shell,
                    Pane::Cursor,
                    action.step(self.chapter, chapters, stride).unwrap_or(self.chapter),
                );
            }
            (Pane::Page, View::Live) => {
                let live = &mut self.lives[self.lane as usize];
                let page = Page::new(&live.transcript.text, places.text);
                live.viewport.act(page, action);
                live.browsing = !live.viewport.shows_end(page);
            }
            (Pane::Page, _) if self.shows_sheet() => self.move_in_sheet(shell, action),
            (Pane::Page, View::Subject) => match &mut self.diff {
                Some(diff) => diff.act(action, places.text),
                None => {
                    _ = self
                        .viewport
                        .act(Page::new(self.detail.text.as_deref().unwrap_or_default(), places.text), action)
                }
            },
        }
    }

    pub(super) fn select_row(&mut self, shell: &mut Shell, pane: Pane, row: usize) {
        if matches!(pane, Pane::Cursor | Pane::Queue) {
            self.trail.clear();
        }
        let overview = self.overview.as_ref();
        match pane {
            Pane::Cursor => {
                let subject = overview
                    .and_then(|overview| overview.chapters.get(row))
                    .map(|chapter| Subject::Chapter(chapter.id));
                self.view = if self.view == View::HeatMap { View::HeatMap } else { View::Subject };
                if let Some(subject) = subject {
                    self.look_at(shell, subject);
                }
            }
            Pane::Queue => {
                if let Some(subject) =
                    overview.and_then(|overview| overview.queue.get(row)).map(|entry| subject_of(&entry.item))
                {
                    self.show(shell, subject);
                }
            }
            Pane::Gates => {
                (self.gate, self.jumped) = (row, None);
                self.jump_to_finding(shell, Some(row));
            }
            Pane::Deltas => self.delta = row,
            Pane::Page => {}
        }
    }
}
