//! The command line's one definition.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::errands::{Errand, Priced};
use super::outward::Outward;
use super::prose::{Shelving, Tuning};
use super::reshape::Reshape;
use super::setup::{Connect, Prompts};
use super::story::{Look, Ruling};
use crate::agent::MOST_AT_ONCE;
use crate::prose::{Language, narrow};
use crate::story::{Channel, ChapterId, RevisionId};

/// A workstation for writing a long novel with language models.
///
/// Models write, code judges, the author decides. With no command, opens the workstation.
#[derive(Debug, Parser)]
#[command(version, after_help = "Exit status: 0 done; 1 stopped by a gate, a conflict or your turn; 2 an error.")]
pub struct Invocation {
    /// The book's folder, or any folder inside it
    #[arg(short = 'C', value_name = "BOOK", global = true)]
    pub book: Option<PathBuf>,
    /// Print one JSON document, and all else on stderr
    #[arg(long, global = true)]
    pub json: bool,
    /// Act as the author even though this is not a terminal
    #[arg(short, long, global = true)]
    pub yes: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Create the sample book and open it; it needs no model
    Demo {
        dir: Option<PathBuf>,
        /// en or zh; the screen's language by default
        #[arg(long, value_parser = language)]
        language: Option<Language>,
    },
    /// Create an empty book
    New {
        dir: PathBuf,
        #[arg(long)]
        title: String,
        /// en or zh
        #[arg(long, value_parser = language)]
        language: Language,
    },
    /// Create a book from a .txt, .md, .docx or .epub, a folder of chapters, or another program's book
    Import(Import),
    /// Show what is next
    Status,
    /// Run the gates on chapters or drafts
    Check(Check),
    /// Print exactly what the writer would be sent
    Brief {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
    },
    /// Plan, draft and repair until it is your turn
    Run(Run),
    /// End the run and any other job, keeping partial text
    Stop,
    /// Let chapters be drafted from these cards
    Approve(Chapters),
    /// Move drafts into the book
    Accept(Chapters),
    /// Take drafts out, keeping their text
    Reject(Chapters),
    /// Let a chapter's present text past its blocks
    Unlock {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[arg(long)]
        reason: String,
    },
    /// Give blocked drafts a fresh repair budget
    Retry(Chapters),
    /// Keep stale drafts as they are
    Keep(Chapters),
    /// File a new version of a chapter for review
    Propose {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[arg(long)]
        file: PathBuf,
        /// A few words for the review queue
        #[arg(long, default_value = "")]
        note: String,
    },
    /// Show a proposal or any other revision, hunk by hunk
    Diff(OneRevision),
    /// Merge a proposal into the book
    Apply {
        #[command(flatten)]
        revision: OneRevision,
        /// Only these hunks, as in 1,3 or 2-5
        #[arg(long, value_parser = numbers)]
        hunks: Option<std::collections::BTreeSet<usize>>,
        /// Unlock any blocks that it brings into an accepted chapter
        #[arg(long)]
        reason: Option<String>,
    },
    /// Close a proposal without applying it
    Discard(OneRevision),
    /// Put a revision's whole text in place, without merging
    Restore {
        #[command(flatten)]
        revision: OneRevision,
        /// The text that it was made from instead, such as the draft before a repair
        #[arg(long)]
        before: bool,
    },
    /// Reverse your last operation, or one from the log
    Undo { id: Option<String> },
    /// List what waits for you
    Queue,
    /// List what has been done to the book
    Log {
        #[arg(short = 'n', long, default_value_t = 30)]
        limit: usize,
    },
    /// Show each setting and its source, test each model, and look over the book
    Doctor {
        /// Contact nothing
        #[arg(long)]
        offline: bool,
    },
    /// Choose a model, test it, and save it as the default
    Connect(Connect),
    /// List the prompt templates, or show or override one
    Prompts(Prompts),
    /// The process that `--detach` or the workstation starts. Its order comes on stdin.
    #[command(hide = true)]
    Job {
        /// Where the author was when they let it approve cards.
        #[arg(long, value_parser = |id: &str| Channel::from_id(id).ok_or("no such channel"))]
        granted_from: Option<Channel>,
    },
    /// Serve the book to another agent over the Model Context Protocol, on stdio
    Mcp,
    /// Pack the book's history now, which otherwise happens by itself
    Pack {
        #[arg(long, hide = true)]
        behind: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write it and one for each command into a folder
    Man { dir: Option<PathBuf> },
    #[command(flatten)]
    Outward(Outward),
    #[command(flatten)]
    Reshape(Reshape),
    #[command(flatten)]
    Look(Look),
    #[command(flatten)]
    Errand(Errand),
    #[command(flatten)]
    Ruling(Ruling),
    #[command(flatten)]
    Tuning(Tuning),
    /// Keep reference books, and set this one beside them; no model sees them
    Library(Shelving),
}

#[derive(Debug, Args)]
pub struct Chapters {
    #[arg(required = true, value_name = "CHAPTER", value_parser = chapter, value_delimiter = ',')]
    pub ids: Vec<ChapterId>,
}

#[derive(Debug, Args)]
pub struct OneRevision {
    #[arg(value_parser = revision)]
    pub id: RevisionId,
}

#[derive(Debug, Args)]
pub struct Import {
    pub source: PathBuf,
    #[arg(required_unless_present_any = ["append", "dry_run"])]
    pub dir: Option<PathBuf>,
    /// Add its new chapters to a book that has begun: DIR, or the one that you are in
    #[arg(long)]
    pub append: bool,
    /// Only lines that match this regular expression head chapters
    #[arg(long, value_name = "REGEX")]
    pub pattern: Option<String>,
    /// These lines head chapters too, as in 120,4500
    #[arg(long, value_name = "LINES", value_delimiter = ',')]
    pub split_at: Vec<usize>,
    /// The headings on these lines are only text
    #[arg(long, value_name = "LINES", value_delimiter = ',')]
    pub join_at: Vec<usize>,
    /// Show the split, and create nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The source's encoding, such as gbk or big5, if the guess is wrong
    #[arg(long)]
    pub encoding: Option<String>,
    #[arg(long)]
    pub title: Option<String>,
    /// en or zh, if the guess is wrong
    #[arg(long, value_parser = language)]
    pub language: Option<Language>,
}

#[derive(Debug, Args)]
pub struct Check {
    #[arg(value_name = "CHAPTER", value_parser = chapter, value_delimiter = ',', required_unless_present = "all")]
    pub ids: Vec<ChapterId>,
    /// Every chapter and draft
    #[arg(long, conflicts_with_all = ["ids", "file"])]
    pub all: bool,
    /// Judge this file as if it were the chapter, changing nothing
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// Analyse every chapter afresh
    #[arg(long)]
    pub no_cache: bool,
    /// Also review by this platform's rules of thumb: qidian, fanqie, jinjiang, qimao or feilu
    #[arg(long, value_name = "NAME")]
    pub platform: Option<String>,
    /// Also look for words that moderation may stop at
    #[arg(long)]
    pub sensitivity: bool,
}

#[derive(Debug, Args)]
pub struct Run {
    /// Draft this many chapters, however many wait unread
    #[arg(long, value_name = "N")]
    pub chapters: Option<NonZeroUsize>,
    /// Let this run approve cards, and nothing else
    #[arg(long)]
    pub approve_cards: bool,
    /// Draft up to N at once, each from the cards before it rather than their text
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MOST_AT_ONCE as i64))]
    pub parallel: Option<u8>,
    #[command(flatten)]
    pub priced: Priced,
}

impl Invocation {
    /// How the author is speaking, if it is the author: at a terminal, or by `--yes`.
    pub fn channel(&self) -> Option<Channel> {
        match &self.command {
            Some(Command::Job { granted_from: Some(channel) }) if self.yes => Some(*channel),
            _ if std::io::stdin().is_terminal() => Some(Channel::Terminal),
            Some(Command::Demo { .. }) => Some(Channel::Script),
            _ => self.yes.then_some(Channel::Script),
        }
    }
}

fn language(tag: &str) -> Result<Language, &'static str> {
    Language::from_tag(tag).ok_or("use en or zh")
}

pub(super) fn chapter(text: &str) -> Result<ChapterId, &'static str> {
    text.parse().map_err(|_| "give a chapter such as 12 or 45a")
}

/// One chapter, or a range such as 1-20.
pub(super) fn chapters(text: &str) -> Result<Vec<ChapterId>, &'static str> {
    let range = || Some(numbers(text).ok()?.into_iter().map(|number| ChapterId::numbered(number as u32)).collect());
    chapter(text).ok().map(|id| vec![id]).or_else(range).ok_or("give chapters such as 3,7 or 1-20")
}

pub(super) fn revision(text: &str) -> Result<RevisionId, &'static str> {
    text.parse().map_err(|_| "give an id such as P7; `inkgate queue` lists them")
}

pub(super) fn numbers(list: &str) -> Result<std::collections::BTreeSet<usize>, &'static str> {
    let list: String = list.chars().map(narrow).collect();
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let (first, last) =
            first.parse::<u16>().ok().zip(last.parse::<u16>().ok()).filter(|(first, last)| first <= last)?;
        Some(usize::from(first)..=usize::from(last))
    };
    let ranges: Option<Vec<_>> = list.split([',', '、', ' ']).filter(|item| !item.is_empty()).map(range).collect();
    Ok(ranges.ok_or("give numbers such as 1,3 or 2-5")?.into_iter().flatten().collect())
}
