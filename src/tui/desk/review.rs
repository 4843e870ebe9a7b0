//! The author's decisions, on the selected item or on all that are marked.

use std::collections::BTreeSet;

use super::dialogs::confirm;
use super::{Desk, Pane, Subject, View};
use crate::gate::Finding;
use crate::message::{Message, Result};
use crate::ops::{drafts, revisions, story, undo};
use crate::plan::queue::Item;
use crate::prose;
use crate::store::Store;
use crate::story::{Author, ChapterId, RevisionId};
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::{Page, Styled};
use crate::{failed, msg};

/// How many findings the unlock dialog spells out.
const EVIDENCE_SHOWN: usize = 5;

/// The chapter that `action` would work on, if it suits the item.
fn chapter_for(action: Action, item: Item) -> Option<ChapterId> {
    match (action, item) {
        (Action::Approve, Item::Card(id))
        | (Action::Accept, Item::Draft(id))
        | (Action::Keep, Item::Stale(id))
        | (Action::Retry, Item::Blocked(id))
        | (Action::Unlock, Item::Blocked(id) | Item::Debt(id))
        | (Action::Reject, Item::Draft(id) | Item::Blocked(id) | Item::Stale(id)) => Some(id),
        _ => None,
    }
}

impl Desk {
    pub(super) fn targets(&self) -> Vec<Item> {
        if self.marked.is_empty() {
            return self.item().filter(|_| self.view == View::Subject).into_iter().collect();
        }
        let queue = self.overview.iter().flat_map(|overview| &overview.queue);
        queue.map(|entry| entry.item.clone()).filter(|item| self.marked.contains(item)).collect()
    }

    fn chapters_for(&self, action: Action) -> Vec<ChapterId> {
        self.targets().into_iter().filter_map(|item| chapter_for(action, item)).collect()
    }

    fn proposals(&self) -> Vec<RevisionId> {
        self.targets()
            .into_iter()
            .filter_map(|item| if let Item::Proposal(id) = item { Some(id) } else { None })
            .collect()
    }

    pub(super) fn may_review(&self, action: Action) -> bool {
        let queued = self.overview.as_ref().is_some_and(|overview| !overview.queue.is_empty());
        match action {
            Action::Apply => !self.proposals().is_empty(),
            Action::Discard => !self.proposals().is_empty() || !self.pending().is_empty(),
            // Each unlock is given on its own evidence.
            Action::Unlock => self.marked.is_empty() && !self.chapters_for(action).is_empty(),
            Action::Restore => {
                self.view == View::Subject
                    && self.diff.is_some()
                    && (!self.is_choosing_hunks() || self.detail.problem.is_some())
            }
            Action::Mark => queued && self.focus == Pane::Queue,
            Action::MarkAll => queued,
            Action::Undo => true,
            _ => !self.chapters_for(action).is_empty(),
        }
    }

    /// Does an operation of the author's, says what was done, and shows the book afterwards.
    pub(super) fn decide(
        &self,
        shell: &mut Shell,
        work: impl FnOnce(&Store, &Author) -> Result<Message> + Clone + Send + 'static,
    ) {
        self.decide_as(shell, shell.author.clone(), work);
    }

    /// One that would change a published chapter is asked about, and then done again.
    fn decide_as(
        &self,
        shell: &mut Shell,
        author: Author,
        work: impl FnOnce(&Store, &Author) -> Result<Message> + Clone + Send + 'static,
    ) {
        let (store, again) = (self.store.clone(), work.clone());
        let attempt = move || match work(&store, &author) {
            Err(error) if !error.wants_confirming() => Err(error),
            outcome => Ok(outcome),
        };
        shell.perform(attempt, |app, outcome| match outcome {
            Ok(done) => {
                app.shell.tell(&done);
                let undo = app
                    .hint(Action::Undo)
                    .filter(|_| done.key != "done.undone")
                    .map(|key| app.shell.say(&msg!("toast.undo", key = key)));
                if let Some((toast, undo)) = app.shell.toast.as_mut().zip(undo) {
                    toast.push(&format!("  {undo}"), Ink::Dim);
                }
                app.on_desk(Self::refresh);
            }
            Err(error) => confirm(&mut app.shell, &msg!("title.published"), &error.message, move |desk, shell| {
                desk.decide_as(shell, shell.author.sure(), again.clone());
            }),
        });
    }

    pub(super) fn review(&mut self, shell: &mut Shell, action: Action) {
        let (ids, proposals) = (self.chapters_for(action), self.proposals());
        match action {
            Action::Approve => self.decide(shell, move |store, author| {
                drafts::approve(store, author, &ids).map(|()| msg!("done.approved", chapters = ids))
            }),
            Action::Accept => self.decide(shell, move |store, author| {
                drafts::accept(store, author, &ids).map(|()| msg!("done.accepted", chapters = ids))
            }),
            Action::Keep => self.decide(shell, move |store, author| {
                drafts::keep(store, author, &ids).map(|()| msg!("done.kept", chapters = ids))
            }),
            Action::Retry => self.decide(shell, move |store, author| {
                drafts::retry(store, author, &ids).map(|()| msg!("done.retry", chapters = ids))
            }),
            Action::Reject => self.decide(shell, move |store, author| {
                drafts::reject(store, author, &ids).map(|kept| msg!("done.rejected", chapters = ids, ids = kept))
            }),
            Action::Discard if proposals.is_empty() => {
                let paths = self.pending();
                self.decide(shell, move |store, author| {
                    story::rule_on(store, author, &paths, false).map(|names| msg!("done.discarded", ids = names))
                })
            }
            Action::Discard => self.decide(shell, move |store, author| {
                revisions::discard(store, author, &proposals).map(|()| msg!("done.discarded", ids = proposals))
            }),
            Action::Undo => self.undo(shell, None),
            Action::Apply => self.apply(shell, proposals),
            Action::Unlock => self.ask_unlock(shell),
            Action::Restore => self.restore(shell),
            Action::Mark | Action::MarkAll => self.mark(shell, action == Action::MarkAll),
            _ => {}
        }
    }

    pub(super) fn undo(&self, shell: &mut Shell, id: Option<String>) {
        self.decide(shell, move |store, author| {
            undo::undo(store, author, id.as_deref()).map(|entry| msg!("done.undone", operation = entry.describe()))
        });
    }

    fn mark(&mut self, shell: &mut Shell, all: bool) {
        let queue = self.overview.iter().flat_map(|overview| &overview.queue).map(|entry| entry.item.clone());
        let items: Vec<Item> = if all { queue.collect() } else { queue.skip(self.queued).take(1).collect() };
        if items.iter().all(|item| self.marked.contains(item)) {
            self.marked.retain(|item| !items.contains(item));
        } else {
            self.marked.extend(items);
        }
        if !all {
            self.move_in(shell, Pane::Queue, Action::Down);
        }
    }

    fn apply(&self, shell: &mut Shell, ids: Vec<RevisionId>) {
        let on_screen = matches!((&self.subject, &ids[..]), (Some(Subject::Revision(shown)), [id]) if shown == id);
        let count = self.diff.as_ref().map_or(0, |diff| diff.comparison.wordings.len());
        let kept: BTreeSet<usize> = (1..=count).filter(|number| !self.dropped.contains(&(number - 1))).collect();
        let hunks = (on_screen && !self.dropped.is_empty()).then_some(kept);
        let apply = move |desk: &Self, shell: &mut Shell, reason: Option<String>| {
            let (ids, hunks) = (ids.clone(), hunks.clone());
            desk.decide(shell, move |store, author| {
                revisions::apply(store, author, &ids, hunks.as_ref(), reason.as_deref())
                    .map(|()| msg!("done.applied", ids = ids))
            });
        };
        if !on_screen || self.detail.new_blocks.is_empty() {
            return apply(self, shell, None);
        }
        let evidence =
            evidence(shell, self.detail.new_blocks.iter(), "").and(&shell.say(&msg!("unlock.applies")), Ink::Accent);
        ask_reason(shell, &msg!("title.unlock_apply"), evidence, move |desk, shell, reason| {
            apply(desk, shell, Some(reason))
        });
    }

    fn ask_unlock(&self, shell: &mut Shell) {
        let Some(report) = &self.detail.report else { return };
        let (id, seen) = (report.id, report.features.hash);
        let releases = match self.detail.held_up {
            Some(action) => msg!("unlock.releases", chapter = id, then = Message::named("held_up", action.id())),
            None => msg!("unlock.settles", chapter = id),
        };
        let advice = self.detail.caution.iter().map(|caution| format!("{}\n\n", shell.say(caution)));
        let evidence = evidence(shell, report.blocks(), self.detail.text.as_deref().unwrap_or_default())
            .and(&advice.collect::<String>(), Ink::Warn)
            .and(&shell.say(&releases), Ink::Accent)
            .and(&format!("\n{}", shell.say(&msg!("unlock.scope"))), Ink::Dim);
        ask_reason(shell, &msg!("title.unlock", chapter = id), evidence, move |desk, shell, reason| {
            desk.decide(shell, move |store, author| {
                drafts::unlock(store, author, id, &reason, Some(seen)).map(|_| msg!("done.unlocked", chapter = id))
            });
        });
    }

    fn restore(&mut self, shell: &mut Shell) {
        match self.subject.clone() {
            Some(Subject::Revision(id)) => self.decide(shell, move |store, author| {
                revisions::restore(store, author, id, false).map(|()| msg!("done.restored", what = id))
            }),
            Some(Subject::Versions(versions)) => self.decide(shell, move |store, author| {
                revisions::restore_version(store, author, &versions.change.path, &versions.change.base)
                    .map(|()| msg!("done.restored", what = &versions.from))
            }),
            _ => return,
        }
        if let Some(path) = self.detail.path.clone() {
            self.show(shell, Subject::of_file(path));
        }
    }
}

/// Each block, with the words that it is about.
fn evidence<'a>(shell: &Shell, blocks: impl Iterator<Item = &'a Finding>, text: &str) -> Styled {
    let blocks: Vec<_> = blocks.collect();
    let mut evidence = Styled::default();
    for finding in blocks.iter().take(EVIDENCE_SHOWN) {
        evidence.line(&format!("✗ {}", shell.say(&finding.message)), Ink::Block);
        if let Some(span) = finding.spans.first().filter(|span| !span.of(text).is_empty()) {
            let paragraph = Page::paragraph_at(text, span.start);
            let before = prose::Span::between(paragraph.start, span.start).of(text);
            let lead = &before[before.ceil_char_boundary(before.len().saturating_sub(48))..];
            evidence.push(&format!("  {}{lead}", if lead.len() < before.len() { "…" } else { "" }), Ink::Dim);
            evidence.push(&prose::excerpt(span.of(text), 40), Ink::BlockSpan);
            evidence.line(
                &text[span.end.byte()..].chars().take_while(|&c| c != '\n').take(30).collect::<String>(),
                Ink::Dim,
            );
        }
    }
    if blocks.len() > EVIDENCE_SHOWN {
        evidence.line(&shell.say(&msg!("unlock.more", count = blocks.len() - EVIDENCE_SHOWN)), Ink::Block);
    }
    evidence.and("\n", Ink::Text)
}

fn ask_reason(
    shell: &mut Shell,
    title: &Message,
    evidence: Styled,
    then: impl Fn(&Desk, &mut Shell, String) + 'static,
) {
    let fields = vec![Field::text(shell.say(&msg!("form.reason")), "")];
    Form::open(shell, title, evidence, fields, move |app, fields| {
        let reason =
            Some(fields[0].value()).filter(|reason| !reason.is_empty()).ok_or_else(|| failed!("error.no_reason"))?;
        app.on_desk(|desk, shell| then(desk, shell, reason.to_owned()));
        Ok(())
    });
}
