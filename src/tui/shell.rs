//! What every screen shares: the look, the overlays, and the work it has asked for.

use std::path::PathBuf;

use ratatui::layout::Rect;

use super::app::App;
use super::desk::Query;
use super::look::Look;
use super::look::theme::Ink;
use super::overlay::{Notice, Overlay};
use super::text::Styled;
use crate::config::Folders;
use crate::message::{Error, Message, Result};
use crate::msg;
use crate::store::Store;
use crate::story::Author;

/// The result of slow work, to be applied on the UI thread.
pub type Update = Box<dyn FnOnce(&mut App) + Send>;
type AfterLending = Box<dyn FnOnce(&mut App, Result<()>)>;
pub type Job = Box<dyn FnOnce() -> Update + Send>;

/// What the worker threads are given.
pub enum Work {
    /// Work that must happen in the order asked, and be finished before exit.
    Ordered(Job),
    Background(Job),
    /// Start reading and watching a book, or stop.
    Follow(Option<Store>),
    Query(Query),
    Reload,
}

/// What an update asks of the world. Only the event loop carries these out.
pub enum Effect {
    Work(Work),
    Copy(String),
    Bell,
    Suspend,
    /// Lend the terminal to an editor, and then report how that went.
    Lend {
        editor: String,
        file: PathBuf,
        then: AfterLending,
    },
    Quit,
}

pub struct Shell {
    pub look: Look,
    pub folders: Folders,
    pub author: Author,
    pub area: Rect,
    pub overlays: Vec<Overlay>,
    /// Shown in the footer until the next key.
    pub toast: Option<Styled>,
    /// What was last cut or copied. A terminal's clipboard can be written but not read.
    pub register: String,
    /// Operations under way. Input waits for them, so that no key lands on a screen about to change.
    pub busy: usize,
    pub effects: Vec<Effect>,
}

fn job<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
    then: impl FnOnce(&mut App, T) + Send + 'static,
) -> Job {
    Box::new(move || {
        let outcome = work();
        Box::new(move |app| then(app, outcome))
    })
}

impl Shell {
    pub fn say(&self, message: &Message) -> String {
        self.look.say(message)
    }

    pub fn tell(&mut self, message: &Message) {
        self.toast = Some(Styled::new(&self.say(message), Ink::Pass));
    }

    pub fn warn(&mut self, message: &Message) {
        self.toast = Some(Styled::new(&self.say(message), Ink::Warn));
    }

    /// Shows the cause and the next step in full.
    pub fn complain(&mut self, error: &Error) {
        self.show(&msg!("title.stopped"), self.explanation(error));
    }

    /// Shows what is wrong with the user's settings, in place of what was wrong with them before.
    pub fn point_out(&mut self, mistakes: &[Error]) {
        self.overlays.retain(|overlay| !matches!(overlay, Overlay::Notice(notice) if notice.about_settings));
        for mistake in mistakes {
            let notice = Notice::new(self.say(&msg!("title.settings")), self.explanation(mistake));
            self.overlays.push(Overlay::Notice(Notice { about_settings: true, ..notice }));
        }
    }

    fn explanation(&self, error: &Error) -> Styled {
        let mut text = Styled::new(&self.say(&error.message), Ink::Text);
        if let Some(next) = self.look.next_step(&error.message) {
            text.push(&format!("\n\n{next}"), Ink::Accent);
        }
        text
    }

    pub fn show(&mut self, title: &Message, text: Styled) {
        if !matches!(self.overlays.last(), Some(Overlay::Notice(shown)) if shown.text == text) {
            self.overlays.push(Overlay::Notice(Notice::new(self.say(title), text)));
        }
    }

    /// Does `work` off the UI thread with input held, and then `then` if it succeeded.
    pub fn perform<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.busy += 1;
        self.in_order(work, |app, outcome| {
            app.shell.busy -= 1;
            match outcome {
                Ok(value) => then(app, value),
                Err(error) => app.shell.complain(&error),
            }
        });
    }

    /// Does `work` after all that was asked before it, while the author carries on.
    pub fn in_order<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.order(Work::Ordered(job(work, then)));
    }

    /// Does `work` on a thread of its own, so that it delays no save.
    pub fn in_background<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.order(Work::Background(job(work, |app, outcome| match outcome {
            Ok(value) => then(app, value),
            Err(error) => app.shell.complain(&error),
        })));
    }

    pub fn order(&mut self, work: Work) {
        self.effects.push(Effect::Work(work));
    }

    pub fn copy(&mut self, text: &str) {
        self.register = text.to_owned();
        self.effects.push(Effect::Copy(text.to_owned()));
        self.tell(&msg!("toast.copied", count = text.chars().count()));
    }
}
