//! The commands that tune the advisory checks, and those of the reference library.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::args::{chapter, chapters};
use super::{Context, Exit, sheet};
use crate::config::Folders;
use crate::gate::Rule;
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::library::Library;
use crate::ops::sheet::{Sheet, Topic};
use crate::ops::tuning;
use crate::store::Store;
use crate::story::{Author, ChapterId};

#[derive(Debug, Subcommand)]
pub enum Tuning {
    /// Mark one warning as intended
    Waive {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        /// As `inkgate check` names it
        #[arg(value_parser = rule)]
        rule: Rule,
        /// Which one, if the chapter has several of that rule
        evidence: Vec<String>,
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Switch an advisory rule off for this book
    Mute { rule: String },
    /// Switch it on again
    Unmute { rule: String },
    /// Make these chapters, or a sample text, the style baseline
    Pin {
        /// Such as 3,7 or 1-20
        #[arg(value_parser = chapters, value_delimiter = ',', required_unless_present = "file")]
        chapters: Vec<Vec<ChapterId>>,
        /// A text in the style that you want; passages of it are kept in samples/
        #[arg(long, conflicts_with = "chapters")]
        file: Option<PathBuf>,
    },
    /// Take these chapters, or all, out of the pinned baseline
    Unpin {
        #[arg(value_parser = chapters, value_delimiter = ',')]
        chapters: Vec<Vec<ChapterId>>,
    },
    /// Review every chapter by a platform's rules of thumb
    Platform {
        /// qidian, fanqie, jinjiang, qimao, feilu, a file in platforms/, or none
        name: String,
        /// Put its file into platforms/, to be edited
        #[arg(long)]
        copy: bool,
    },
}

impl Tuning {
    pub(super) fn apply(&self, store: &Store, author: &Author) -> Result<Message> {
        match self {
            Self::Waive { chapter, rule, evidence, reason } => {
                tuning::waive(store, author, *chapter, *rule, &evidence.join(" "), reason)
            }
            Self::Mute { rule } => tuning::mute(store, author, Rule::advisory(rule)?, true),
            Self::Unmute { rule } => tuning::mute(store, author, Rule::advisory(rule)?, false),
            Self::Pin { file: Some(file), .. } => tuning::add_sample(store, author, file),
            Self::Pin { chapters, .. } => tuning::pin(store, author, &chapters.concat(), true),
            Self::Unpin { chapters } => tuning::pin(store, author, &chapters.concat(), false),
            Self::Platform { name, copy } => tuning::choose_platform(
                store,
                author,
                Some(name.as_str()).filter(|name| !name.eq_ignore_ascii_case("none")),
                *copy,
            ),
        }
    }
}

fn rule(name: &str) -> Result<Rule, String> {
    let ids = || Rule::ALL.iter().map(|rule| rule.id()).collect::<Vec<_>>().join(", ");
    Rule::from_id(&name.replace('-', "_")).ok_or_else(|| format!("use one of {}", ids()))
}

#[derive(Debug, Args)]
pub struct Shelving {
    #[command(subcommand)]
    command: Option<LibraryCommand>,
}

#[derive(Debug, Subcommand)]
enum LibraryCommand {
    /// List the reference books
    List,
    /// Add a plain-text novel or a folder of chapters
    Import {
        source: PathBuf,
        #[arg(long)]
        title: Option<String>,
        /// The source's encoding, such as gbk or big5, if the guess is wrong
        #[arg(long)]
        encoding: Option<String>,
    },
    /// Print a reference book's contents, or one chapter
    Read {
        name: String,
        #[arg(value_parser = chapter)]
        chapter: Option<ChapterId>,
    },
    /// Delete the library's copy of a reference book
    Remove { name: String },
    /// Set this book beside these references, or all in its language
    Compare { names: Vec<String> },
}

pub(super) fn library(context: &Context<'_>, shelving: &Shelving) -> Result<Exit> {
    let library = Library::of(&Folders::find()?);
    let (reference, done) = match shelving.command.as_ref().unwrap_or(&LibraryCommand::List) {
        LibraryCommand::List => return Ok(sheet::print(context, &Sheet::of_library(&library)?)),
        LibraryCommand::Read { name, chapter } => {
            return Ok(sheet::print(context, &Sheet::of_reference(&library, name, *chapter)?));
        }
        LibraryCommand::Compare { names } => return sheet::show(context, &Topic::Comparison(names.clone())),
        LibraryCommand::Import { source, title, encoding } => {
            let added = library.import(source, title.as_deref(), encoding.as_deref())?;
            let done = msg!("done.referenced", title = &added.title, count = added.chapters.len());
            (added, done)
        }
        LibraryCommand::Remove { name } => {
            context.author()?;
            library.remove(name).map(|removed| (removed.clone(), msg!("done.unreferenced", title = removed.title)))?
        }
    };
    context.out.tell(&done);
    context
        .out
        .document(&json!({ "name": reference.name, "title": reference.title, "chapters": reference.chapters.len() }));
    Ok(Exit::Done)
}
