//! The story's memory: opening its sheets, correcting it, and setting the keeper to work.

use super::claims::{ask_claim, choose_kind};
use super::dialogs::ask_line;
use super::{Desk, Subject};
use crate::agent::Job;
use crate::message::Message;
use crate::msg;
use crate::ops::sheet::{Handle, Tone, Topic};
use crate::ops::story::Owed;
use crate::ops::{ledgers, story};
use crate::plan::debt::Among;
use crate::plan::queue::Item;
use crate::store::Lane;
use crate::story::ledger::Claim;
use crate::story::{ChapterId, DecisionId, Stage};
use crate::tui::action::Action;
use crate::tui::shell::Shell;

const MOST_HITS: usize = 500;

impl Desk {
    pub(super) fn handle(&self) -> Option<&Handle> {
        self.row()?.handle.as_ref()
    }

    pub(super) fn has_text(&self, id: ChapterId) -> bool {
        self.overview
            .as_ref()
            .and_then(|overview| overview.chapter(id))
            .is_some_and(|chapter| chapter.metrics.is_some())
    }

    /// The debts in hand: a row's, or else those of the queue's items.
    fn owed(&self) -> Vec<Owed> {
        let of_item = |item: Item| match item {
            Item::Changed(id) => Some(Owed::Changes(id)),
            Item::Debt(id) => Some(Owed::Chapter(id)),
            Item::Backfill => Some(Owed::Backfill),
            _ => None,
        };
        match self.handle() {
            Some(Handle::Owed(owed)) => vec![*owed],
            _ => self.targets().into_iter().filter_map(of_item).collect(),
        }
    }

    /// The pending entries in hand.
    pub(super) fn pending(&self) -> Vec<String> {
        let queued = |item: &Item| self.entry(|other| other == item).is_some();
        let of_row = self.row().and_then(|row| Some(Item::Pending(row.place.clone()?.0))).filter(queued);
        let items = of_row.map_or_else(|| self.targets(), |item| vec![item]);
        items
            .into_iter()
            .filter_map(|item| if let Item::Pending(path) = item { Some(path.to_string()) } else { None })
            .collect()
    }

    /// The chapter whose ledger a refresh would be for, if it is for one alone.
    fn ledger_in_hand(&self) -> Option<ChapterId> {
        matches!(self.subject, Some(Subject::Sheet(Topic::Ledger(_))))
            .then(|| self.chapter_id())
            .flatten()
            .filter(|&id| self.has_text(id))
    }

    pub(super) fn story_applies(&self, action: Action) -> bool {
        let Some(overview) = &self.overview else { return false };
        let is_free = |lane| !self.lives[lane as usize].running;
        match action {
            Action::Canon => !self.pending().is_empty(),
            Action::Settle => !self.owed().is_empty(),
            Action::Skip => {
                matches!(self.handle(), Some(Handle::Stage(_))) && self.row().is_some_and(|row| row.tone != Tone::Good)
            }
            Action::Correct | Action::Strike => matches!(self.handle(), Some(Handle::Claim(..))),
            Action::Record | Action::Ledger => self.chapter_id().is_some(),
            Action::Refresh => {
                is_free(Lane::Errand)
                    && (self.ledger_in_hand().is_some()
                        || self.entry(|item| *item == Item::Ledgers).is_some()
                        || matches!(self.subject, Some(Subject::Sheet(Topic::Upkeep | Topic::Concerns(_)))))
            }
            Action::Backfill => is_free(Lane::Backfill) && overview.unread > 0,
            Action::Digest => is_free(Lane::Errand) && overview.length > 0,
            Action::Develop => is_free(Lane::Errand),
            Action::Expand => {
                is_free(Lane::Errand)
                    && self.detail.text.is_some()
                    && self.chapter_id().is_some_and(|id| !self.has_text(id))
            }
            _ => true,
        }
    }

    pub(super) fn story(&mut self, shell: &mut Shell, action: Action) {
        let topic = match (action, self.handle().cloned(), self.chapter_id()) {
            (Action::Ledger, _, Some(id)) => Topic::Ledger(id),
            (Action::State, _, id) => Topic::State(id.filter(|&id| self.has_text(id))),
            (Action::Threads, ..) => Topic::Threads,
            (Action::Cast, ..) => Topic::Cast,
            (Action::World, ..) => Topic::World,
            (Action::Health, ..) => Topic::Concerns(Among::Health),
            (Action::Debt, ..) => Topic::Concerns(Among::Debt),
            (Action::Stages, ..) => Topic::Stages,
            (Action::Changes, ..) => Topic::Changes(None),
            (Action::Upkeep, ..) => Topic::Upkeep,
            (Action::Search, ..) => {
                let last = self.last_search.clone();
                return ask_topic(shell, action, &msg!("form.search_about"), &last, |query| Topic::Search {
                    query,
                    limit: MOST_HITS,
                });
            }
            (Action::Timeline, handle, _) => {
                let name =
                    if let Some(Handle::Claim(_, claim)) = handle { claim.subject().to_owned() } else { String::new() };
                return ask_topic(shell, action, &msg!("form.timeline_about"), &name, Topic::Timeline);
            }
            (Action::Record, _, Some(id)) => return choose_kind(shell, id),
            (Action::Correct, Some(Handle::Claim(id, claim)), _) => {
                return ask_claim(shell, id, claim.kind(), Some(Claim::clone(&claim)));
            }
            (Action::Strike, Some(Handle::Claim(id, claim)), _) => {
                return self.decide(shell, move |store, author| {
                    let struck = ledgers::strike(store, author, id, ledgers::Which::Saying(claim.mark()))?;
                    Ok(msg!("done.struck", chapter = id, entry = struck.line(store.settings()?.language)))
                });
            }
            (Action::Skip, Some(Handle::Stage(stage)), _) => return ask_skip(shell, stage),
            (Action::Settle, ..) => return self.ask_settle(shell),
            (Action::Canon, ..) => {
                let paths = self.pending();
                return self.decide(shell, move |store, author| {
                    story::rule_on(store, author, &paths, true).map(|names| msg!("done.canon", names = names))
                });
            }
            (Action::Refresh, ..) => {
                let chapters: Vec<_> = self.ledger_in_hand().into_iter().collect();
                let is_current = self
                    .sheet()
                    .is_some_and(|sheet| sheet.data.get("status").is_some_and(|status| status == "current"));
                return self.quote(shell, Job::Refresh { again: is_current && !chapters.is_empty(), chapters });
            }
            (Action::Backfill, ..) => return self.quote(shell, Job::Backfill { chapters: None }),
            (Action::Digest, ..) => return self.quote(shell, Job::Digest),
            (Action::Expand, _, Some(id)) => return self.quote(shell, Job::Expand(id)),
            (Action::Develop, ..) if self.overview.as_ref().is_some_and(|overview| overview.has_premise) => {
                return self.quote(shell, Job::Develop);
            }
            (Action::Develop, ..) => return ask_premise(shell),
            _ => return,
        };
        self.open_sheet(shell, topic);
    }

    pub(super) fn answer(&self, shell: &mut Shell, id: DecisionId, option: Option<usize>) {
        let give = move |desk: &Self, shell: &mut Shell, words: String| {
            desk.decide(shell, move |store, author| {
                story::answer(store, author, id, &words, &[])
                    .map(|answer| msg!("done.answered", id = id, answer = answer))
            });
        };
        match option {
            Some(number) => give(self, shell, number.to_string()),
            None => ask_line(
                shell,
                &msg!("title.answer"),
                &msg!("form.answer_about"),
                &msg!("form.answer"),
                "",
                true,
                move |desk, shell, words| give(desk, shell, words),
            ),
        }
    }

    fn ask_settle(&self, shell: &mut Shell) {
        let owed = self.owed();
        let is_hard = self.row().is_some_and(|row| row.tone == Tone::Bad)
            || owed.iter().any(|owed| matches!(owed, Owed::Chapter(_) | Owed::Backfill));
        let settle = move |desk: &mut Self, shell: &mut Shell, reason: String| {
            let owed = owed.clone();
            desk.decide(shell, move |store, author| {
                story::settle(store, author, &owed, &reason).map(|count| msg!("done.settled", count = count))
            });
        };
        ask_line(
            shell,
            &Action::Settle.description(),
            &msg!("form.settle_about"),
            &msg!("form.reason"),
            "",
            is_hard,
            settle,
        );
    }
}

fn ask_topic(
    shell: &mut Shell,
    action: Action,
    about: &Message,
    suggestion: &str,
    topic: impl Fn(String) -> Topic + 'static,
) {
    ask_line(shell, &action.description(), about, &msg!("form.find"), suggestion, true, move |desk, shell, words| {
        if action == Action::Search {
            desk.last_search.clone_from(&words);
        }
        desk.open_sheet(shell, topic(words));
    });
}

fn ask_skip(shell: &mut Shell, stage: Stage) {
    ask_line(
        shell,
        &Action::Skip.description(),
        &msg!("form.skip_about"),
        &msg!("form.reason"),
        "",
        false,
        move |desk, shell, reason| {
            desk.decide(shell, move |store, author| {
                story::skip(store, author, stage, &reason)
                    .map(|()| msg!("done.skipped", stage = Message::named("stage", stage.id())))
            });
        },
    );
}

fn ask_premise(shell: &mut Shell) {
    ask_line(
        shell,
        &Action::Develop.description(),
        &msg!("form.premise_about"),
        &msg!("form.premise"),
        "",
        true,
        |desk, shell, line| {
            let (store, author) = (desk.store.clone(), shell.author.clone());
            shell.perform(
                move || story::state_premise(&store, &author, &line),
                |app, ()| app.on_desk(|desk, shell| desk.quote(shell, Job::Develop)),
            );
        },
    );
}
