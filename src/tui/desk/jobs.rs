//! Pricing, starting and stopping jobs, and showing what they leave.

use super::{Desk, Pane, Subject, View};
use crate::agent::{Job, JobKind, MOST_AT_ONCE, Models, Quote, Roll, Summary, process};
use crate::config::Config;
use crate::message::Message;
use crate::msg;
use crate::ops::sheet::Topic;
use crate::store::Lane;
use crate::tui::action::Action;
use crate::tui::connect;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;

impl Desk {
    /// A job that needs no model is over in a moment, and is not watched. With no model at all, the
    /// author is walked through connecting one first.
    pub fn start_job(&mut self, shell: &mut Shell, job: Job, needs_model: bool) {
        let (store, folders, lane) = (self.store.clone(), shell.folders.clone(), job.lane());
        let start = move || {
            let settings = store.settings()?;
            if needs_model && !settings.demo && !Config::load(&folders)?.has_model() {
                return Ok(Some(job));
            } else if needs_model {
                Models::for_book(&settings, &folders)?;
            }
            process::spawn(&store, &job.into()).map(|_| None)
        };
        shell.perform(start, move |app, waiting| match waiting {
            Some(job) => connect::begin(&mut app.shell, Some(job)),
            None => app.on_desk(|desk, _| {
                if desk.editor.is_none() && needs_model {
                    (desk.lane, desk.view, desk.focus) = (lane, View::Live, Pane::Page);
                }
            }),
        });
    }

    /// Starts a job, after showing its price if that is worth a question.
    pub(super) fn quote(&self, shell: &mut Shell, job: Job) {
        let (store, folders) = (self.store.clone(), shell.folders.clone());
        shell.perform(
            move || Quote::of(&store, &job.clone().into(), &folders).map(|quote| (job, quote)),
            |app, (job, quote)| {
                let is_long_run = matches!(job, Job::Roll(Roll { chapters: Some(count), .. }) if count > MOST_AT_ONCE);
                if !quote.needs_consent(&job) && !is_long_run {
                    let needs_model = quote.estimate.calls > 0 || job.kind() == JobKind::Roll;
                    return app.on_desk(|desk, shell| desk.start_job(shell, job, needs_model));
                }
                let about = format!("{}\n\n", app.shell.say(&Message::named("about", job.kind().id())));
                let about = Styled::new(&about, Ink::Text).and(&app.shell.say(&quote.message()), Ink::Accent);
                Form::open(&mut app.shell, &job.kind().name(), about, Vec::new(), move |app, _| {
                    app.on_desk(|desk, shell| desk.start_job(shell, job.clone(), true));
                    Ok(())
                });
            },
        );
    }

    pub(super) fn ask_run(&self, shell: &mut Shell) {
        let batch = self.overview.as_ref().map_or(1, |overview| overview.settings.batch);
        let answers = vec![shell.say(&msg!("form.cards_mine")), shell.say(&msg!("form.cards_granted"))];
        let fields = vec![
            Field::text(shell.say(&msg!("form.chapters")), &batch.to_string()),
            Field::one_of(shell.say(&msg!("form.cards")), answers, 0),
            Field::one_of(
                shell.say(&msg!("form.at_once")),
                (1..=MOST_AT_ONCE).map(|count| count.to_string()).collect(),
                0,
            ),
        ];
        let about = Styled::new(&shell.say(&msg!("form.run_about")), Ink::Dim);
        Form::open(shell, &Action::RunWith.description(), about, fields, |app, fields| {
            let (chapters, parallel) = (Some(fields[0].number()?.max(1) as usize), Some(fields[2].chosen + 1));
            let grant = (fields[1].chosen == 1).then(|| app.shell.author.grant_card_approval());
            app.on_desk(|desk, shell| desk.quote(shell, Job::Roll(Roll { chapters, parallel, grant })));
            Ok(())
        });
    }

    /// Stops the job that is being watched, or else the first that is going.
    pub(super) fn stop_run(&self, shell: &mut Shell) {
        let watched = (self.view == View::Live).then_some(self.lane);
        let mut lanes = watched.into_iter().chain(Lane::ALL.iter().copied());
        let (store, Some(lane)) = (self.store.clone(), lanes.find(|&lane| self.lives[lane as usize].running)) else {
            return;
        };
        shell.in_background(move || process::stop(&store, lane), |_, _| {});
    }

    /// Opens what a job has made for an author who was waiting for it. False if there is no such thing.
    pub(super) fn show_result(&mut self, shell: &mut Shell, summary: &Summary, is_watched: bool) -> bool {
        let subject = match (summary.job, summary.proposal, summary.done.first()) {
            (JobKind::Continue, None, _) => return self.fetch_takes(shell, summary.takes.clone()),
            _ if !is_watched => return false,
            (JobKind::Ask, ..) => Subject::Sheet(Topic::Talk),
            (JobKind::Review, _, Some(&id)) => Subject::Sheet(Topic::Review(id)),
            (JobKind::Polish | JobKind::Proofread | JobKind::Revise, Some(id), _) => Subject::Revision(id),
            _ => return false,
        };
        self.refresh(shell);
        self.show(shell, subject);
        (self.focus, self.spot) = (Pane::Page, super::Spot::default());
        shell.tell(&summary.notice());
        true
    }
}
