//! The commands that take the book elsewhere: to a file, a platform, a remote or the ear.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};

use clap::{Args, Subcommand};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, Event, KeyCode};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use serde_json::{Value, json};

use super::args::chapter;
use super::story::range;
use super::{Context, Exit};
use crate::config::Folders;
use crate::formats::export::{Format, Volume};
use crate::message::{AtPath, Message, Result};
use crate::ops::export::{self, Extras, Selection};
use crate::ops::speech::{Control, Recital};
use crate::ops::{append, backup};
use crate::present::escape;
use crate::store::Store;
use crate::story::ChapterId;
use crate::{failed, msg};

#[derive(Debug, Subcommand)]
pub enum Outward {
    /// Write the book as Markdown, text, EPUB or DOCX
    Export(Export),
    /// Bring in or write out SillyTavern World Info
    #[command(subcommand)]
    Lorebook(Lorebook),
    /// Copy a chapter for pasting into a platform, and mark it published
    Publish {
        /// The first that is not published, by default
        #[arg(value_parser = chapter)]
        chapter: Option<ChapterId>,
        /// Mark all earlier chapters as published too
        #[arg(long, requires = "chapter")]
        and_earlier: bool,
    },
    /// Commit what is loose, and push the book with your own git
    Backup {
        /// A remote's name or an address, which is remembered
        remote: Option<String>,
    },
    /// Read aloud from a chapter on, with the speech command in your config
    Read {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        /// The last chapter to read
        #[arg(long, value_parser = chapter)]
        to: Option<ChapterId>,
        /// Make an audio file for each chapter in this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Lorebook {
    /// Add its entries to the world
    Import { file: PathBuf },
    /// Write the world as one
    Export { file: PathBuf },
}

#[derive(Debug, Args)]
pub struct Export {
    /// md, txt, epub or docx; by default, as --out ends
    #[arg(long, value_parser = |id: &str| Format::from_id(id).ok_or("use md, txt, epub or docx"))]
    format: Option<Format>,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// As in 11-20
    #[arg(long, value_name = "RANGE", value_parser = range)]
    chapters: Option<(u32, u32)>,
    /// Make --out a folder with a text file for each chapter, ready for pasting
    #[arg(long)]
    per_chapter: bool,
    /// With the drafts that are not accepted yet
    #[arg(long)]
    drafts: bool,
    /// With your notes to readers
    #[arg(long)]
    notes: bool,
    /// With those, the front matter and any site's text
    #[arg(long)]
    everything: bool,
    /// The name on the title page
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
}

pub(super) fn figures(volume: &Volume, path: Option<&Path>) -> Value {
    let chapters =
        volume.chapters.iter().map(|one| json!({ "id": one.id.to_string(), "title": one.title, "length": one.length }));
    json!({ "path": path.map(Path::to_string_lossy), "length": volume.length(), "chapters": chapters.collect::<Vec<_>>() })
}

pub(super) fn run(context: &Context<'_>, command: &Outward) -> Result<Exit> {
    let (store, out) = (&context.store()?, &context.out);
    let may_replace =
        |path: &Path| context.yes || (path.exists() && out.confirms(&msg!("form.replace_about", path = path)));
    let done: Message = match command {
        Outward::Export(request) => {
            let named = request.out.extension().and_then(|ending| Format::from_id(&ending.to_string_lossy()));
            let format = match (request.per_chapter, request.format) {
                (true, None | Some(Format::Text)) => None,
                (false, format) if format.or(named).is_some() => format.or(named),
                _ => return Err(failed!("error.export_format")),
            };
            let extras = [(request.everything, Extras::All), (request.notes, Extras::AuthorsNotes)]
                .into_iter()
                .find(|(asked, _)| *asked);
            let extras = extras.map_or(Extras::None, |(_, extras)| extras);
            let selection =
                Selection { range: request.chapters, drafts: request.drafts, extras, author: request.author.clone() };
            let volume = export::volume(&store.snapshot()?, &selection)?;
            export::export(store, &volume, format, &request.out, may_replace(&request.out))?;
            out.tell(&msg!("done.exported", path = &request.out, statistics = export::statistics(&volume)));
            out.document(&figures(&volume, Some(&request.out)));
            return Ok(Exit::Done);
        }
        Outward::Publish { chapter, and_earlier } => {
            let instalment = export::publish(store, context.author()?, *chapter, *and_earlier)?;
            if std::io::stdout().is_terminal() && !out.json {
                crossterm::execute!(std::io::stdout(), CopyToClipboard::to_clipboard_from(&instalment.text))
                    .at(Path::new("stdout"))?;
                out.tell(&instalment.message());
            } else {
                out.line(instalment.text.trim_end());
                out.aside(&out.words.say(&msg!(
                    "done.published_here",
                    title = &instalment.title,
                    stock = instalment.stock
                )));
            }
            out.document(&json!({ "published": instalment.id, "title": instalment.title, "text": instalment.text, "stock": instalment.stock }));
            return Ok(Exit::Done);
        }
        Outward::Lorebook(Lorebook::Import { file }) => append::lore(store, context.author()?, file)?,
        Outward::Lorebook(Lorebook::Export { file }) => export::lore(store, file, may_replace(file))?,
        Outward::Backup { remote } => {
            // A folder is named from where the command is typed.
            let folder =
                remote.as_ref().and_then(|remote| Path::new(remote).canonicalize().ok()).filter(|path| path.is_dir());
            let remote = folder.map(|path| path.display().to_string()).or(remote.clone());
            backup::push(store, context.author()?, remote.as_deref(), std::io::stdin().is_terminal())?
        }
        Outward::Read { chapter, to, out: folder } => read(context, store, *chapter, *to, folder.as_deref())?,
    };
    out.tell(&done);
    out.document(&json!({ "message": out.words.say(&done) }));
    Ok(Exit::Done)
}

fn read(
    context: &Context<'_>,
    store: &Store,
    first: ChapterId,
    last: Option<ChapterId>,
    folder: Option<&Path>,
) -> Result<Message> {
    let (out, folders, (keys, controls)) = (&context.out, Folders::find()?, channel());
    let has_keys = folder.is_none() && std::io::stdin().is_terminal();
    // With nobody to press keys, the sender is only kept.
    let _unheard = (!has_keys).then(|| keys.clone());
    if has_keys {
        out.aside(&out.words.say(&msg!("done.reading_keys")));
        enable_raw_mode().at(Path::new("stdin"))?;
    }
    std::thread::spawn(move || has_keys.then(|| send_keys(&keys)));
    let recite = || {
        let (mut next, mut done) = (Some(first), Vec::new());
        while let Some(id) = next.filter(|&id| last.is_none_or(|last| id <= last)) {
            let recital = Recital::of(&store.snapshot()?, id, &folders)?;
            let goes_on = match folder {
                Some(folder) => {
                    recital.record(folder).map(|file| out.aside(&file.display().to_string())).map(|()| true)?
                }
                None => {
                    recital.speak(&controls, |paragraph| _ = write!(std::io::stderr(), "{}\r\n", escape(paragraph)))?
                }
            };
            done.push(id);
            next = recital.next.filter(|_| goes_on);
        }
        Ok(msg!("done.read", chapters = ChapterId::ranges(&done)))
    };
    let outcome = recite();
    has_keys.then(disable_raw_mode);
    outcome
}

/// Ends when the reading is to stop.
fn send_keys(controls: &Sender<Control>) {
    let mut is_paused = false;
    while let Ok(event) = event::read() {
        let Event::Key(key) = event else { continue };
        let control = match key.code {
            KeyCode::Char(' ') | KeyCode::Enter => {
                if is_paused {
                    Control::Resume
                } else {
                    Control::Pause
                }
            }
            KeyCode::Char('n') | KeyCode::Right => Control::NextChapter,
            KeyCode::Char('q' | 'c') | KeyCode::Esc => return,
            _ => continue,
        };
        is_paused = control == Control::Pause;
        controls.send(control).ok();
    }
}
