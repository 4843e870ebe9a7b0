//! Each job as its journal tells it.

use std::time::{Duration, Instant};

use super::{Desk, Pane, Subject, View};
use crate::agent::journal::Event;
use crate::agent::{JobKind, Outcome, Summary};
use crate::message::Message;
use crate::msg;
use crate::prose::{Offset, Span};
use crate::store::Lane;
use crate::story::{ChapterId, Task, Usage};
use crate::tui::look::theme::Ink;
use crate::tui::shell::{Effect, Shell};
use crate::tui::text::{Page, Styled, Viewport};

/// The journal has it all. The screen keeps between this many bytes and twice as many.
const KEPT: usize = 200_000;

/// How often the gates look at a draft while it streams.
const JUDGE_EVERY: Duration = Duration::from_millis(900);

#[derive(Default)]
pub struct Live {
    pub running: bool,
    pub asked: usize,
    pub done: usize,
    pub job: Option<JobKind>,
    pub usage: Usage,
    pub doing: Option<(Task, ChapterId)>,
    pub summary: Option<Summary>,
    pub transcript: Styled,
    pub viewport: Viewport,
    /// The author has scrolled away from the end.
    pub browsing: bool,
    reply_start: Offset,
    judged_at: Option<Instant>,
}

impl Live {
    fn narrate(&mut self, shell: &Shell, message: &Message, ink: Ink) {
        if !self.transcript.text.is_empty() && !self.transcript.text.ends_with('\n') {
            self.transcript.text.push('\n');
        }
        if self.transcript.end() > self.reply_start {
            self.transcript.text.push('\n');
        }
        self.transcript.line(&format!("· {}", shell.say(message)), ink);
        if let Some(next) = shell.look.next_step(message) {
            self.transcript.line(&format!("  {next}"), Ink::Dim);
        }
        self.reply_start = self.transcript.end();
    }

    fn take(&mut self, shell: &Shell, event: Event) {
        if let Some(message) = event.narration() {
            self.narrate(shell, &message, Ink::Accent);
        }
        match event {
            Event::Started { asked, job, .. } => *self = Self { asked, job: Some(job), ..Self::default() },
            Event::Asking { task, chapter, .. } => self.doing = Some((task, chapter)),
            Event::Text { text } => self.transcript.push(&text.replace('\r', ""), Ink::Text),
            Event::Restart => self.transcript.text.truncate(self.reply_start.within(&self.transcript.text).byte()),
            Event::Spent { usage } => self.usage.add(usage),
            Event::Counted { .. } => self.done += 1,
            Event::Note { .. } => {}
            Event::Finished { summary } => {
                self.narrate(
                    shell,
                    &summary.headline(),
                    if summary.outcome == Outcome::Cleared { Ink::Pass } else { Ink::Warn },
                );
                if let Some(reason) = summary.reason() {
                    self.narrate(shell, reason, Ink::Heading);
                }
                self.summary = Some(*summary);
            }
        }
        if self.transcript.text.len() > 2 * KEPT {
            let cut = Offset::new(KEPT).within(&self.transcript.text);
            self.transcript = self.transcript.slice(Span::between(cut, self.transcript.end()));
            let moved = |offset: Offset| Offset::new(offset.byte().saturating_sub(cut.byte()));
            (self.reply_start, self.viewport.top) = (moved(self.reply_start), moved(self.viewport.top));
        }
    }

    pub(super) fn draft_so_far(&self) -> Option<&str> {
        let drafting = self.running && matches!(self.doing, Some((Task::Draft, _)));
        Some(Span::between(self.reply_start, self.transcript.end()).of(&self.transcript.text))
            .filter(|text| drafting && !text.is_empty())
    }

    pub(super) fn keep_up(&mut self, area: ratatui::layout::Rect) {
        if !self.browsing {
            self.viewport.reveal(Page::new(&self.transcript.text, area), self.transcript.end());
        }
    }
}

impl Desk {
    /// The job that is being watched.
    pub fn live(&self) -> &Live {
        &self.lives[self.lane as usize]
    }

    pub fn run(&self) -> &Live {
        &self.lives[Lane::Run as usize]
    }

    pub(super) fn has_jobs(&self) -> bool {
        self.lives.iter().any(|live| live.running)
    }

    /// Another lane with something to show, one that is under way first.
    pub(super) fn next_to_watch(&self) -> Option<Lane> {
        let is_watching = self.view == View::Live;
        let lanes = Lane::ALL.iter().copied().cycle().skip(self.lane as usize + usize::from(is_watching));
        let others = lanes.take(Lane::ALL.len() - usize::from(is_watching));
        others
            .filter(|&lane| !self.lives[lane as usize].transcript.text.is_empty())
            .min_by_key(|&lane| !self.lives[lane as usize].running)
    }

    pub(super) fn watch_next(&mut self, shell: &mut Shell) {
        if let Some(lane) = self.next_to_watch() {
            (self.lane, self.view, self.focus) = (lane, View::Live, Pane::Page);
            self.fit(shell);
        }
    }

    /// `catching_up` is the journal as it stood when the book was opened.
    pub fn follow_job(&mut self, shell: &mut Shell, lane: Lane, events: Vec<Event>, running: bool, catching_up: bool) {
        let finishes = events.iter().any(|event| matches!(event, Event::Finished { .. }));
        let live = &mut self.lives[lane as usize];
        events.into_iter().for_each(|event| live.take(shell, event));
        let died = !running && live.summary.is_none() && (live.running || (catching_up && live.doing.is_some()));
        if died {
            live.narrate(shell, &msg!("live.died"), Ink::Block);
        }
        live.running = running && live.summary.is_none();
        if catching_up && lane == Lane::Run && self.run().running && self.editor.is_none() && !self.resumes_editing() {
            (self.lane, self.view) = (lane, View::Live);
        }
        let is_watched = self.view == View::Live && self.lane == lane;
        if let Some((_, chapter)) = self.live().doing.filter(|_| is_watched && lane == Lane::Run) {
            self.look_at(shell, Subject::Chapter(chapter));
        }
        let area = self.layout(shell).text;
        let live = &mut self.lives[lane as usize];
        live.keep_up(area);
        if is_watched && live.draft_so_far().is_some() && live.judged_at.is_none_or(|at| at.elapsed() > JUDGE_EVERY) {
            live.judged_at = Some(Instant::now());
            self.requery(shell);
        }
        self.settle(shell);
        if (finishes || died) && !catching_up {
            let summary = self.lives[lane as usize].summary.clone().filter(|summary| summary.error.is_none());
            let is_shown = summary.is_some_and(|summary| self.show_result(shell, &summary, is_watched));
            if !is_watched && !is_shown {
                shell.warn(
                    &self.lives[lane as usize].summary.as_ref().map_or_else(|| msg!("live.died"), Summary::notice),
                );
            }
            shell.effects.extend(shell.look.settings.bell.then_some(Effect::Bell));
        }
    }
}
