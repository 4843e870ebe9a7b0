//! The commands that change which chapter is which, and who is called what.

use clap::Subcommand;
use serde_json::json;

use super::args::chapter;
use super::{Context, Exit};
use crate::message::Result;
use crate::msg;
use crate::ops::restructure::{self, Reshaping};
use crate::ops::revisions;
use crate::story::ChapterId;

#[derive(Debug, Subcommand)]
pub enum Reshape {
    /// Make room for a new chapter with this number; later ones move up
    Insert {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[arg(long, default_value = "")]
        title: String,
    },
    /// Begin a new chapter at a line of this one
    Split {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[arg(long)]
        line: u32,
        /// Of the second half
        #[arg(long, default_value = "")]
        title: String,
    },
    /// Join the next chapter to this one
    Merge {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
    },
    /// Give a chapter another place
    Move {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        /// The number that it is to have
        #[arg(long, value_parser = chapter)]
        to: ChapterId,
    },
    /// Take a chapter out, keeping its text as a revision; later ones move down
    Delete {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
    },
    /// Propose a character's new name throughout the book
    Rename { old: String, new: String },
}

pub(super) fn run(context: &Context<'_>, reshape: &Reshape) -> Result<Exit> {
    let (store, out) = (context.store()?, &context.out);
    let reshaping = match *reshape {
        Reshape::Insert { chapter, ref title } => Reshaping::Insert { at: chapter, title: title.clone() },
        Reshape::Split { chapter, line, ref title } => Reshaping::Split { id: chapter, line, title: title.clone() },
        Reshape::Merge { chapter } => Reshaping::Merge(chapter),
        Reshape::Move { chapter, to } => Reshaping::Move { id: chapter, to },
        Reshape::Delete { chapter } => Reshaping::Delete(chapter),
        Reshape::Rename { ref old, ref new } => {
            let (id, count) = revisions::rename(&store, old, new)?;
            out.tell(&msg!("done.renaming", id = id, count = count));
            out.document(&json!({ "id": id, "files": count }));
            return Ok(Exit::Done);
        }
    };
    let done = restructure::reshape(&store, context.author()?, &reshaping)?;
    out.tell(&done);
    out.document(&json!({ "message": out.words.say(&done) }));
    Ok(Exit::Done)
}
