//! The real binary in a pseudo-terminal, seen as a terminal emulator sees it.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::sandbox::{BINARY, Sandbox};
use super::{PATIENCE, eventually};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const ENTER: &str = "\r";
pub const TAB: &str = "\t";
/// The unambiguous spelling, since a bare escape byte joins with whatever follows it.
pub const ESCAPE: &str = "\x1b[27u";
pub const BACKSPACE: &str = "\x7f";
pub const TO_END: &str = "\x1b[1;5F";
pub const TO_TOP: &str = "\x1b[1;5H";

pub struct Seen {
    pub parser: vt100::Parser,
    pub bytes: Vec<u8>,
    closed: bool,
}

pub struct Terminal {
    seen: Arc<(Mutex<Seen>, Condvar)>,
    line: Option<(Box<dyn MasterPty + Send>, File, JoinHandle<()>)>,
    child: Box<dyn Child + Send + Sync>,
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { rows, cols: columns, pixel_width: 0, pixel_height: 0 }
}

/// The emulator needs room for one wide character.
fn cells(count: u16) -> std::num::NonZeroU16 {
    count.max(2).try_into().unwrap()
}

impl Terminal {
    pub fn open(sandbox: &Sandbox, columns: u16, rows: u16) -> Self {
        Self::start(sandbox, &sandbox.book, &[BINARY], columns, rows)
    }

    pub fn start(sandbox: &Sandbox, folder: &Path, argv: &[&str], columns: u16, rows: u16) -> Self {
        let pair = native_pty_system().openpty(size(columns, rows)).unwrap();
        let mut command = CommandBuilder::from_argv(argv.iter().map(Into::into).collect());
        command.env_clear();
        command.cwd(folder);
        sandbox.variables.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        // SAFETY: the master is open for the whole of this statement. Its own writer would type
        // an end-of-file when dropped, which no closing window does.
        let keys = File::from(
            unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) }.try_clone_to_owned().unwrap(),
        );
        let seen = Arc::new((
            Mutex::new(Seen {
                parser: vt100::Parser::new(cells(rows), cells(columns), 0),
                bytes: Vec::new(),
                closed: false,
            }),
            Condvar::new(),
        ));
        let (shared, mut output) = (Arc::clone(&seen), keys.try_clone().unwrap());
        let reader = std::thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while !shared.0.lock().unwrap().closed {
                if poll(&mut [PollFd::new(&output, PollFlags::IN)], Some(&Timespec { tv_sec: 0, tv_nsec: 20_000_000 }))
                    == Ok(1)
                {
                    let Ok(count @ 1..) = output.read(&mut chunk) else { return };
                    let mut seen = shared.0.lock().unwrap();
                    seen.parser.process(&chunk[..count]);
                    seen.bytes.extend(&chunk[..count]);
                    shared.1.notify_all();
                }
            }
        });
        Self { seen, line: Some((pair.master, keys, reader)), child }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.0.lock().unwrap()
    }

    pub fn screen(&self) -> String {
        text_of(&self.seen())
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.seen().bytes).into_owned()
    }

    pub fn process(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_raw(self.process() as i32).unwrap(), signal).unwrap();
    }

    pub fn press(&self, keys: &str) -> &Self {
        (&self.line.as_ref().unwrap().1).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Chooses from the palette.
    pub fn pick(&self, words: &str) -> &Self {
        self.press("\x10").press(words).press(ENTER)
    }

    pub fn click(&self, words: &str) -> &Self {
        let screen = self.shows(words).screen();
        let (row, before) =
            screen.lines().enumerate().find_map(|(row, line)| Some((row + 1, line.split_once(words)?.0))).unwrap();
        let column = unicode_width::UnicodeWidthStr::width(before) + 1;
        self.press(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"))
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.seen().parser.screen_mut().set_size(cells(rows), cells(columns));
        self.line.as_ref().unwrap().0.resize(size(columns, rows)).unwrap();
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Seen) -> bool) -> &Self {
        let (seen, waited) = self.seen.1.wait_timeout_while(self.seen(), PATIENCE, |seen| !holds(seen)).unwrap();
        let screen = if waited.timed_out() { text_of(&seen) } else { String::new() };
        drop(seen);
        assert!(!waited.timed_out(), "\n{screen}\nThis screen never showed {what}");
        self
    }

    #[track_caller]
    pub fn shows(&self, words: &str) -> &Self {
        self.until(words, |seen| text_of(seen).contains(words))
    }

    #[track_caller]
    pub fn hides(&self, words: &str) -> &Self {
        self.until(&format!("the last of {words}"), |seen| !text_of(seen).contains(words))
    }

    /// The screen, once nothing has been written for a while.
    pub fn settled(&self) -> String {
        while !self.seen.1.wait_timeout(self.seen(), Duration::from_millis(400)).unwrap().1.timed_out() {}
        self.screen()
    }

    /// Closes the window, and waits for the program to end.
    pub fn hang_up(mut self) {
        self.close();
        self.exit_code();
    }

    fn close(&mut self) {
        self.seen().closed = true;
        self.line.take().into_iter().for_each(|(.., reader)| reader.join().unwrap());
    }

    /// Types `keys` once the book is on screen, and then `quit` until it is obeyed. Gives all the output.
    /// The program may be killed at any time.
    pub fn press_until_it_ends(mut self, keys: &str, quit: &str) -> String {
        let (mut next, start) = (keys, std::time::Instant::now());
        while self.child.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "\n{}\nIt never ended", self.screen());
            if self.screen().contains("Gates") || next == quit {
                (&self.line.as_ref().unwrap().1).write_all(std::mem::replace(&mut next, quit).as_bytes()).ok();
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        self.line.take().into_iter().for_each(|(.., reader)| reader.join().unwrap());
        self.output()
    }

    pub fn exit_code(&mut self) -> u32 {
        eventually("the program ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }

    /// The terminal is as a shell expects it.
    #[track_caller]
    pub fn is_restored(&self) {
        self.until("a restored terminal", |seen| {
            let screen = seen.parser.screen();
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && !screen.bracketed_paste()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
        let master = &self.line.as_ref().unwrap().0;
        eventually("echo is back", || format!("{:?}", master.get_termios().unwrap().local_flags).contains("ICANON"));
    }
}

fn text_of(seen: &Seen) -> String {
    let screen = seen.parser.screen();
    screen.rows(0, screen.size().1.get()).map(|row| row.trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.close();
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
