//! What every agent needs to ask a model: the journal, the spool, the bill and the stop button.

use std::ops::ControlFlow;

use super::journal::{Event, Journal};
use super::process::Stop;
use crate::config::{Config, Folders, Role};
use crate::message::Result;
use crate::model::{Finish, Model, OpenAi, Progress, Reply, Script};
use crate::plan::prompt::{Prompt, Task};
use crate::store::{Spool, Store};
use crate::story::{ChapterId, Settings, Usage};
use crate::{msg, refused};

pub struct Models {
    outliner: Model,
    writer: Model,
}

impl Models {
    /// The demo always gets its script, so that trying it never spends anything.
    pub fn for_book(settings: &Settings, folders: &Folders) -> Result<Self> {
        if settings.demo {
            return Ok(Self::scripted(settings, true));
        }
        let config = Config::load(folders)?;
        let model =
            |role| config.endpoint(role, folders).and_then(OpenAi::new).map(|client| Model::OpenAi(Box::new(client)));
        Ok(Self { outliner: model(Role::Outliner)?, writer: model(Role::Writer)? })
    }

    pub(super) fn scripted(settings: &Settings, paced: bool) -> Self {
        let script = || Model::Script(Script { language: settings.language, paced });
        Self { outliner: script(), writer: script() }
    }
}

pub(super) struct Session<'a> {
    pub store: &'a Store,
    pub models: Result<Models>,
    pub journal: Journal<'a>,
    pub stop: Stop,
    /// Spending that is not in the book yet.
    pub unbilled: Option<(ChapterId, Usage)>,
}

impl Session<'_> {
    /// Streams a reply into `spool`, which keeps it if anything goes wrong. A reply that passes
    /// `most_bytes` has run away, and is cut off rather than paid for.
    pub async fn ask(
        &mut self,
        prompt: &Prompt,
        attempt: usize,
        spool: &mut Spool,
        most_bytes: usize,
    ) -> Result<Reply> {
        let models = self.models.as_ref().map_err(Clone::clone)?;
        let model = if prompt.task == Task::Outline { &models.outliner } else { &models.writer };
        let journal = &mut self.journal;
        journal.record(&Event::Asking {
            task: prompt.task,
            chapter: prompt.chapter,
            model: model.name().map(str::to_owned),
        });
        let (mut bytes, mut spooled) = (0, Ok(()));
        let mut listen = |progress: Progress<'_>| {
            match progress {
                Progress::Text(text) => {
                    bytes += text.len();
                    spooled = spool.append(text);
                    journal.record(&Event::Text { text: text.to_owned() });
                }
                Progress::Restart => {
                    spooled = spool.retract(std::mem::take(&mut bytes));
                    journal.record(&Event::Restart);
                }
                Progress::Waiting(message) => journal.note(message),
            }
            if bytes > most_bytes || spooled.is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let reply = tokio::select! {
            biased;
            () = self.stop.asked() => None,
            reply = model.ask(prompt, attempt, &mut listen) => Some(reply),
        };
        let cut_off = u32::from(bytes > 0);
        let usage = reply
            .as_ref()
            .map_or(Usage { calls: cut_off, uncounted: cut_off, ..Usage::default() }, |reply| reply.usage);
        if usage.calls > 0 {
            self.unbilled.get_or_insert((prompt.chapter, Usage::default())).1.add(usage);
            self.journal.record(&Event::Spent { usage });
        }
        spooled?;
        let reply = reply.ok_or_else(|| refused!("run.stopped"))?;
        match &reply.finish {
            Finish::Failed(error) => return Err(error.clone()),
            Finish::Enough => self.journal.note(msg!("run.runaway", chapter = prompt.chapter)),
            Finish::Complete | Finish::Limit => {}
        }
        Ok(reply)
    }

    pub fn bill(&self) -> Usage {
        self.unbilled.map(|(_, usage)| usage).unwrap_or_default()
    }

    /// The reply and its cost are both in the book.
    pub fn settle(&mut self, spool: Spool) {
        self.unbilled = None;
        spool.discard();
    }
}
