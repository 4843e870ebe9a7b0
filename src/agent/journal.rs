//! A job's events, appended to a file that any number of terminals can follow.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{JobKind, Summary};
use crate::message::{Arg, AtPath, Message, Result};
use crate::msg;
use crate::store::{LARGEST_STATE, Lane, Store};
use crate::story::{ChapterId, Task, Usage};

pub fn file(lane: Lane) -> String {
    lane.file("jsonl")
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started {
        job: JobKind,
        process: u32,
        at: jiff::Timestamp,
        asked: usize,
        approves_cards: bool,
    },
    /// `model` is absent for the demo's scripted replies.
    Asking {
        task: Task,
        chapter: ChapterId,
        model: Option<String>,
    },
    Text {
        text: String,
    },
    /// The text so far was reasoning.
    Restart,
    Spent {
        usage: Usage,
    },
    Note {
        message: Message,
    },
    /// One of the things that were asked for is done.
    Counted {
        chapter: ChapterId,
    },
    Finished {
        summary: Box<Summary>,
    },
}

impl Event {
    /// The line that this event adds to an account of the run.
    pub fn narration(&self) -> Option<Message> {
        match self {
            Self::Asking { task, chapter, model } => {
                let model = model.as_ref().map_or_else(|| msg!("run.script").into(), Arg::from);
                Some(msg!("run.asking", task = task.name(), chapter = *chapter, model = model))
            }
            Self::Note { message } => Some(message.clone()),
            _ => None,
        }
    }
}

type Echo<'a> = &'a mut dyn FnMut(&Event);

#[derive(Clone)]
pub struct Journal<'a>(Rc<RefCell<(File, Echo<'a>)>>);

impl<'a> Journal<'a> {
    /// Replaces the lane's last journal. `echo` sees each event too.
    pub fn begin(store: &Store, lane: Lane, echo: Echo<'a>) -> Result<Self> {
        let path = store.state_file(&file(lane));
        Ok(Self(Rc::new(RefCell::new((File::create(&path).at(&path)?, echo)))))
    }

    /// A journal that can't be written does not stop the run: the book is the record.
    pub fn record(&self, event: &Event) {
        let (file, echo) = &mut *self.0.borrow_mut();
        if let Ok(line) = serde_json::to_string(event) {
            file.write_all((line + "\n").as_bytes()).ok();
        }
        echo(event);
    }

    pub fn note(&self, message: Message) {
        self.record(&Event::Note { message });
    }
}

/// Reads what has been added to the journal since it last looked.
pub struct Follower {
    path: PathBuf,
    /// Tells one run's journal from the next.
    first_line: Vec<u8>,
    offset: u64,
}

impl Follower {
    pub fn new(store: &Store, lane: Lane) -> Self {
        Self { path: store.state_file(&file(lane)), first_line: Vec::new(), offset: 0 }
    }

    pub fn news(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.read(&mut events).ok();
        events
    }

    fn read(&mut self, events: &mut Vec<Event>) -> std::io::Result<()> {
        let mut reader = BufReader::new(File::open(&self.path)?.take(LARGEST_STATE));
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        if line != self.first_line {
            (self.first_line, self.offset) = (line.clone(), 0);
        }
        reader.seek(SeekFrom::Start(self.offset))?;
        loop {
            line.clear();
            let size = reader.read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                return Ok(());
            }
            self.offset += size as u64;
            events.extend(serde_json::from_slice(&line).ok());
        }
    }
}
