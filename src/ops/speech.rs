//! Reading aloud through the user's own speech command. The text only ever goes to its stdin.

use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::export::{self, Extras};
use crate::config::{Config, Folders};
use crate::failed;
use crate::formats::plain;
use crate::message::{AtPath, Result};
use crate::prose::{self, Language};
use crate::story::{Book, ChapterId};

const POLL: Duration = Duration::from_millis(15);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Control {
    Pause,
    Resume,
    NextChapter,
}

/// One chapter, ready to be spoken.
pub struct Recital {
    pub id: ChapterId,
    pub next: Option<ChapterId>,
    /// Its title first.
    pub paragraphs: Vec<String>,
    language: Language,
    speech: crate::config::Speech,
    config: PathBuf,
}

/// A speech command under way, which ends with its holder.
struct Voice {
    child: Child,
    complaints: std::fs::File,
}

impl Voice {
    fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).ok();
    }

    fn outcome(&mut self) -> Result<()> {
        let (status, mut said) = (self.child.wait().at(Path::new("sh"))?, String::new());
        self.complaints.rewind().and_then(|()| (&self.complaints).take(4096).read_to_string(&mut said)).ok();
        if status.success() {
            Ok(())
        } else {
            Err(failed!("error.speech", said = prose::excerpt(&format!("{status}. {said}"), 300)))
        }
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(Signal::KILL);
            self.child.wait().ok();
        }
    }
}

impl Recital {
    pub fn of(book: &dyn Book, id: ChapterId, folders: &Folders) -> Result<Self> {
        let path = book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
        let chapter = export::chapter(book, id, path, Extras::None)?;
        let lines =
            [chapter.title].into_iter().chain(chapter.paragraphs).filter(|line| line.contains(char::is_alphanumeric));
        Ok(Self {
            id,
            next: book.all_prose().into_iter().map(|(other, _)| other).find(|&other| other > id),
            paragraphs: lines.map(|line| plain(line.trim_start_matches(['#', ' ']))).collect(),
            language: book.settings().language,
            speech: Config::load(folders)?.speech,
            config: folders.config_file(),
        })
    }

    fn start(&self, command: Option<&String>, text: &str, audio: &Path) -> Result<Voice> {
        let command = command.ok_or_else(|| failed!("error.no_speech", path = &self.config))?;
        let start = || {
            let (mut input, complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
            writeln!(input, "{text}").and_then(|()| input.rewind())?;
            let mut shell = Command::new("sh");
            shell.args(["-c", command]).env("INKGATE_LANGUAGE", self.language.id()).env("INKGATE_AUDIO", audio);
            // A relative name in the command must not find a program in someone else's book.
            shell.current_dir(self.config.parent().unwrap_or(Path::new("/")));
            let child =
                shell.stdin(input).stdout(Stdio::null()).stderr(complaints.try_clone()?).process_group(0).spawn()?;
            Ok::<_, std::io::Error>(Voice { child, complaints })
        };
        start().at(Path::new("sh"))
    }

    /// Speaks a paragraph at a time. False if `controls` was dropped, which is how it is stopped.
    pub fn speak(&self, controls: &Receiver<Control>, mut show: impl FnMut(&str)) -> Result<bool> {
        for paragraph in &self.paragraphs {
            show(paragraph);
            let (mut voice, mut is_paused) = (self.start(self.speech.speak.as_ref(), paragraph, Path::new(""))?, false);
            while is_paused || voice.child.try_wait().at(Path::new("sh"))?.is_none() {
                match controls.recv_timeout(if is_paused { Duration::MAX } else { POLL }) {
                    Ok(Control::NextChapter) => return Ok(true),
                    Ok(control) => {
                        is_paused = control == Control::Pause;
                        voice.signal(if is_paused { Signal::STOP } else { Signal::CONT });
                    }
                    Err(RecvTimeoutError::Disconnected) => return Ok(false),
                    Err(RecvTimeoutError::Timeout) => {}
                }
            }
            voice.outcome()?;
        }
        Ok(true)
    }

    /// Gives the file that it made in `folder`.
    pub fn record(&self, folder: &Path) -> Result<PathBuf> {
        std::fs::create_dir_all(folder).at(folder)?;
        let name = format!("{}.{}", self.id.stem(), self.speech.format.as_deref().unwrap_or("wav"));
        let audio = folder.canonicalize().at(folder)?.join(name);
        self.start(self.speech.record.as_ref(), &self.paragraphs.join("\n\n"), &audio)?.outcome()?;
        if audio.exists() { Ok(audio) } else { Err(failed!("error.no_audio", path = &audio)) }
    }
}
