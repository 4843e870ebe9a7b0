//! The event loop. It alone touches the terminal and carries out effects.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use crossterm::event::{Event as TerminalEvent, EventStream, KeyEventKind};
use futures_util::StreamExt;
use ratatui::layout::Rect;
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::app::{App, Event, Input};
use super::shell::Effect;
use super::terminal::{self, Terminal};
use super::view;
use super::workers::{Post, Workers};
use crate::config::Folders;
use crate::failed;
use crate::message::Result;
use crate::store::Store;
use crate::story::Author;

/// Frames that only a run asked for are spaced to stay under this rate, and at least this far apart.
const STREAM_BYTES_A_SECOND: f64 = 6000.0;
const STREAM_FRAME: Duration = Duration::from_millis(80);
/// The first frame waits this long for the book, so that it need not be drawn twice.
const FIRST_FRAME: Duration = Duration::from_millis(150);

/// Just long enough to ask for a key that has already arrived.
const BURST: Duration = Duration::from_micros(30);

pub fn run(folder: &Path, author: Author) -> Result<()> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        Store::open(folder)?.settings()?;
        return Err(failed!("error.no_terminal"));
    }
    let app = App::start(folder, Folders::find()?, author)?;
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = tokio.and_then(|tokio| tokio.block_on(async { Runtime::new(app)?.run().await }));
    outcome.map_err(|cause| failed!("error.terminal", cause = cause.to_string()))
}

struct Runtime {
    app: App,
    workers: Workers,
    inbox: UnboundedReceiver<Post>,
    /// Dropped while another program has the terminal, so that it does not steal that one's keys.
    keys: Option<EventStream>,
    terminal: Terminal,
    /// When the screen is next to be drawn, if it is out of date.
    frame_due: Option<Instant>,
    stream_may_draw: Instant,
    ending: bool,
}

impl Runtime {
    fn new(mut app: App) -> io::Result<Self> {
        let (outbox, inbox) = unbounded_channel();
        let (on_panic, on_hang_up) = (outbox.clone(), outbox.clone());
        let terminal = Terminal::open(move || drop(on_panic.send(Post::Panicked)))?;
        std::thread::spawn(move || terminal::wait_for_hang_up().then(|| on_hang_up.send(Post::HungUp)));
        app.update(Event::Resize(size()?));
        let now = Instant::now();
        let workers = Workers::start(outbox, &app.shell.folders);
        Ok(Self {
            app,
            workers,
            inbox,
            keys: None,
            terminal,
            frame_due: Some(now + FIRST_FRAME),
            stream_may_draw: now,
            ending: false,
        })
    }

    async fn run(mut self) -> io::Result<()> {
        let listen = |kind: Signal| signal(SignalKind::from_raw(kind.as_raw()));
        let (mut hang_up, mut terminate, mut quit) =
            (listen(Signal::HUP)?, listen(Signal::TERM)?, listen(Signal::QUIT)?);
        let (mut interrupt, mut stop) = (listen(Signal::INT)?, listen(Signal::TSTP)?);
        while !self.ending {
            if self.carry_out_effects()? {
                // Those keys were meant for the program that had the terminal.
                for signal in [&mut interrupt, &mut quit, &mut stop] {
                    tokio::time::timeout(Duration::from_millis(5), signal.recv()).await.ok();
                }
            }
            self.draw_if_due()?;
            let wake = [self.frame_due, self.app.deadline()].into_iter().flatten().min();
            let keys = self.keys.get_or_insert_with(EventStream::new);
            tokio::select! {
                biased;
                () = std::future::ready(()), if self.ending => {}
                event = keys.next() => self.read_keys(event)?,
                Some(post) = self.inbox.recv() => self.receive(post)?,
                _ = hang_up.recv() => self.ending = true,
                _ = terminate.recv() => self.ending = true,
                _ = quit.recv() => self.ending = true,
                _ = interrupt.recv() => self.ending = true,
                _ = stop.recv() => self.app.shell.effects.push(Effect::Suspend),
                () = tokio::time::sleep_until(wake.unwrap_or_else(Instant::now).into()), if wake.is_some() => {
                    if self.app.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                        self.app.update(Event::Tick);
                    }
                }
            }
        }
        Ok(())
    }

    fn draw_by(&mut self, when: Instant) {
        self.frame_due = Some(self.frame_due.map_or(when, |due| due.min(when)));
    }

    fn draw_if_due(&mut self) -> io::Result<()> {
        if self.frame_due.take_if(|due| *due <= Instant::now()).is_some() {
            let bytes = self.terminal.draw(view::draw(&self.app), self.app.shell.look.settings.mouse)?;
            self.stream_may_draw =
                Instant::now() + STREAM_FRAME.max(Duration::from_secs_f64(bytes as f64 / STREAM_BYTES_A_SECOND));
        }
        Ok(())
    }

    /// Takes everything that has been typed so far, so that a burst costs one frame.
    fn read_keys(&mut self, first: Option<io::Result<TerminalEvent>>) -> io::Result<()> {
        let mut next = Some(first.ok_or(io::ErrorKind::UnexpectedEof)??);
        while let Some(event) = next {
            match event {
                TerminalEvent::Key(key) if key.kind != KeyEventKind::Release => {
                    self.app.update(Event::Input(Input::Key(key.into())))
                }
                TerminalEvent::Paste(text) => self.app.update(Event::Input(Input::Paste(text))),
                TerminalEvent::Mouse(mouse) => self.app.update(Event::Input(Input::Mouse(mouse))),
                TerminalEvent::Resize(width, height) => self.app.update(Event::Resize(Rect::new(0, 0, width, height))),
                _ => {}
            }
            next = crossterm::event::poll(BURST)?.then(crossterm::event::read).transpose()?;
        }
        self.draw_by(Instant::now());
        Ok(())
    }

    fn receive(&mut self, post: Post) -> io::Result<()> {
        match post {
            Post::Update(update) => {
                self.app.update(Event::Update(update));
                // What is still loading is about to redraw the same panes.
                self.draw_by(Instant::now() + if self.app.is_loading() { STREAM_FRAME } else { Duration::ZERO });
            }
            Post::Stream(update) => {
                self.app.update(Event::Update(update));
                self.draw_by(self.stream_may_draw);
            }
            Post::HungUp => self.ending = true,
            Post::Panicked => return Err(io::Error::other("a background task failed")),
        }
        Ok(())
    }

    /// The window may have been resized while it was somebody else's.
    fn resume(&mut self) -> io::Result<()> {
        self.app.update(Event::Resize(size()?));
        self.draw_by(Instant::now());
        Ok(())
    }

    /// True if another program has had the terminal.
    fn carry_out_effects(&mut self) -> io::Result<bool> {
        let mut lent = false;
        while !self.app.shell.effects.is_empty() {
            for effect in std::mem::take(&mut self.app.shell.effects) {
                match effect {
                    Effect::Copy(text) => self.terminal.copy(&text)?,
                    Effect::Bell => self.terminal.ring()?,
                    Effect::Quit => self.ending = true,
                    Effect::Suspend => {
                        self.keys = None;
                        self.terminal.suspend()?;
                        self.resume()?;
                    }
                    Effect::Lend { editor, file, then } => {
                        self.keys = None;
                        let status = self.terminal.lend(&editor, &file);
                        let cause = status.map_or_else(
                            |cause| Some(cause.to_string()),
                            |status| (!status.success()).then(|| status.to_string()),
                        );
                        then(
                            &mut self.app,
                            cause.map_or(Ok(()), |cause| Err(failed!("error.editor", editor = editor, cause = cause))),
                        );
                        self.resume()?;
                        lent = true;
                    }
                    Effect::Work(work) => self.workers.take(work),
                }
            }
        }
        Ok(lent)
    }
}

fn size() -> io::Result<Rect> {
    crossterm::terminal::size().map(|(width, height)| Rect::new(0, 0, width, height))
}

/// However the loop ends, even by a panic, what was typed is saved before the process goes.
impl Drop for Runtime {
    fn drop(&mut self) {
        self.app.abandon();
        for effect in std::mem::take(&mut self.app.shell.effects) {
            if let Effect::Work(work) = effect {
                self.workers.take(work);
            }
        }
        self.workers.finish();
    }
}
