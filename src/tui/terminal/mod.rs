//! The terminal itself: taking it over, handing it back, and sending it frames.

mod painter;

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::{Print, ResetColor};
use crossterm::terminal::{self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{execute, queue};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Signal, kill_current_process_group};

use painter::Painter;

use super::view::Frame;

/// Clicks, drags and the wheel. crossterm's own switch also reports every idle movement.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";

/// Restores the terminal when dropped.
pub struct Terminal {
    painter: Painter,
    mouse: bool,
}

fn restore() {
    execute!(
        io::stdout(),
        Print(MOUSE_OFF),
        DisableBracketedPaste,
        ResetColor,
        EnableLineWrap,
        LeaveAlternateScreen,
        Show
    )
    .ok();
    terminal::disable_raw_mode().ok();
}

impl Terminal {
    /// `on_panic` hears of a panic on any thread, after the terminal is restored and it is printed.
    pub fn open(on_panic: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            on_panic();
        }));
        let mut terminal = Self { painter: Painter::default(), mouse: false };
        terminal.take_over()?;
        Ok(terminal)
    }

    pub fn take_over(&mut self) -> io::Result<()> {
        (self.painter, self.mouse) = (Painter::default(), false);
        terminal::disable_raw_mode().and_then(|()| terminal::enable_raw_mode())?;
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, EnableBracketedPaste)
    }

    /// Gives how many bytes the frame took, which is none if nothing changed.
    pub fn draw(&mut self, frame: Frame, mouse: bool) -> io::Result<usize> {
        let mut bytes = self.painter.paint(frame)?;
        if std::mem::replace(&mut self.mouse, mouse) != mouse {
            queue!(bytes, Print(if mouse { MOUSE_ON } else { MOUSE_OFF }))?;
        }
        let mut out = io::stdout().lock();
        out.write_all(&bytes).and_then(|()| out.flush())?;
        Ok(bytes.len())
    }

    /// Through OSC 52, so it reaches the clipboard at the near end of an SSH link.
    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    pub fn ring(&self) -> io::Result<()> {
        execute!(io::stdout(), Print('\x07'))
    }

    /// Stops the process until the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        // With no shell doing job control, nobody would ever resume it.
        if rustix::process::getsid(None)? != rustix::process::getpgrp() {
            kill_current_process_group(Signal::STOP)?;
        }
        self.take_over()
    }

    /// Lends the terminal to the user's editor. The path is an argument, and never shell text.
    pub fn lend(&mut self, editor: &str, file: &Path) -> io::Result<ExitStatus> {
        restore();
        let status = Command::new("sh").arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(file).status();
        self.take_over()?;
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if !std::thread::panicking() && terminal::is_raw_mode_enabled().unwrap_or(true) {
            restore();
        }
    }
}

/// Blocks until the terminal is gone, since not every shell passes the hang-up signal on. False if this
/// terminal can't be watched, as some on macOS can't.
pub fn wait_for_hang_up() -> bool {
    let input = io::stdin();
    let mut watched = [PollFd::new(&input, PollFlags::HUP)];
    while poll(&mut watched, None).is_err_and(|error| error == rustix::io::Errno::INTR) {}
    watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR)
}
