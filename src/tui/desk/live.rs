//! The run as the journal tells it, and starting and stopping one.

use std::time::{Duration, Instant};

use super::{Desk, Pane, Subject, View};
use crate::agent::journal::Event;
use crate::agent::{Models, Outcome, Summary, process};
use crate::message::Message;
use crate::msg;
use crate::plan::prompt::Task;
use crate::prose::{Offset, Span};
use crate::story::{CardGrant, ChapterId, Usage};
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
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
    pub passed: usize,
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
            self.narrate(shell, &message, if matches!(event, Event::Passed { .. }) { Ink::Pass } else { Ink::Accent });
        }
        match event {
            Event::Started { asked, .. } => *self = Self { asked, ..Self::default() },
            Event::Asking { task, chapter, .. } => self.doing = Some((task, chapter)),
            Event::Text { text } => self.transcript.push(&text.replace('\r', ""), Ink::Text),
            Event::Restart => self.transcript.text.truncate(self.reply_start.within(&self.transcript.text).byte()),
            Event::Spent { usage } => self.usage.add(usage),
            Event::Passed { .. } => self.passed += 1,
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
    /// `catching_up` is the journal as it stood when the book was opened.
    pub fn follow_run(&mut self, shell: &mut Shell, events: Vec<Event>, running: bool, catching_up: bool) {
        let finishes = events.iter().any(|event| matches!(event, Event::Finished { .. }));
        events.into_iter().for_each(|event| self.live.take(shell, event));
        let died = !running
            && self.live.summary.is_none()
            && (self.live.running || (catching_up && self.live.doing.is_some()));
        if died {
            self.live.narrate(shell, &msg!("live.died"), Ink::Block);
        }
        self.live.running = running && self.live.summary.is_none();
        if catching_up && self.live.running && self.editor.is_none() && !self.resumes_editing() {
            self.view = View::Live;
        }
        if let Some((_, chapter)) = self.live.doing.filter(|_| self.view == View::Live) {
            self.look_at(shell, Subject::Chapter(chapter));
        }
        self.live.keep_up(self.layout(shell).text);
        if self.view == View::Live
            && self.live.draft_so_far().is_some()
            && self.live.judged_at.is_none_or(|at| at.elapsed() > JUDGE_EVERY)
        {
            self.live.judged_at = Some(Instant::now());
            self.requery(shell);
        }
        self.settle(shell);
        if (finishes || died) && !catching_up {
            if self.view != View::Live {
                shell.warn(&self.live.summary.as_ref().map_or_else(|| msg!("live.died"), Summary::headline));
            }
            shell.effects.extend(shell.look.settings.bell.then_some(Effect::Bell));
        }
    }

    pub(super) fn start_run(&mut self, shell: &mut Shell, chapters: Option<usize>, grant: Option<CardGrant>) {
        let (store, folders) = (self.store.clone(), shell.folders.clone());
        let start = move || {
            Models::for_book(&store.settings()?, &folders)?;
            process::spawn(&store, chapters, grant.as_ref())
        };
        shell.perform(start, |app, _| {
            app.on_desk(|desk, _| {
                if desk.editor.is_none() {
                    (desk.view, desk.focus) = (View::Live, Pane::Page);
                }
            });
        });
    }

    pub(super) fn ask_run(&self, shell: &mut Shell) {
        let batch = self.overview.as_ref().map_or(1, |overview| overview.settings.batch);
        let answers = vec![shell.say(&msg!("form.cards_mine")), shell.say(&msg!("form.cards_granted"))];
        let fields = vec![
            Field::text(shell.say(&msg!("form.chapters")), &batch.to_string()),
            Field::one_of(shell.say(&msg!("form.cards")), answers, 0),
        ];
        Form::open(
            shell,
            &Action::RunWith.description(),
            Styled::new(&shell.say(&msg!("form.run_about")), Ink::Dim),
            fields,
            |app, fields| {
                let chapters = fields[0].number()?.max(1) as usize;
                let grant = (fields[1].chosen == 1).then(|| app.shell.author.grant_card_approval());
                app.on_desk(|desk, shell| desk.start_run(shell, Some(chapters), grant));
                Ok(())
            },
        );
    }

    pub(super) fn stop_run(&self, shell: &mut Shell) {
        let store = self.store.clone();
        shell.in_background(move || process::stop(&store), |_, _| {});
    }
}
