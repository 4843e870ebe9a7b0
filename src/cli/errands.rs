//! The arguments of the commands that set a model to work.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use clap::{Args, Subcommand};

use super::args::{chapter, numbers};
use crate::agent::{Caret, Commission, Job, MOST_TAKES, Onward, Question};
use crate::plan::guards::Editing;
use crate::story::ChapterId;

#[derive(Debug, Subcommand)]
pub enum Errand {
    /// Bring stale ledgers, or these chapters' ledgers, up to date
    Refresh {
        #[arg(value_name = "CHAPTER", value_parser = chapter, value_delimiter = ',')]
        chapters: Vec<ChapterId>,
        /// Have the keeper read them even if they are current
        #[arg(long, requires = "chapters")]
        again: bool,
        #[command(flatten)]
        priced: Priced,
    },
    /// Have the keeper read every chapter that has no ledger, the newest first
    Backfill {
        /// Stop after this many; the next backfill goes on from there
        #[arg(long, value_name = "N")]
        chapters: Option<NonZeroUsize>,
        #[command(flatten)]
        priced: Priced,
    },
    /// Propose an imported book's premise, recaps and main cast, and ask where it goes next
    Digest(Priced),
    /// Propose the setting, cast, outline and volumes that the book lacks
    Develop {
        /// One line, which is added to premise.md
        premise: Option<String>,
        #[command(flatten)]
        priced: Priced,
    },
    /// Have the outliner fill out a card
    Expand {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[command(flatten)]
        priced: Priced,
    },
    /// Have the reviewer read a chapter against the story
    Review {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        /// Show the last review, and send nothing
        #[arg(long, conflicts_with_all = ["estimate", "detach"])]
        show: bool,
        #[command(flatten)]
        priced: Priced,
    },
    /// Propose new wording for the paragraphs that advisory checks point at
    Polish(Edit),
    /// Propose corrections of spelling, grammar and punctuation
    Proofread(Edit),
    /// Propose a chapter, or some of its paragraphs, changed as you say
    Revise {
        #[command(flatten)]
        edit: Edit,
        #[arg(required = true, value_name = "INSTRUCTION")]
        words: Vec<String>,
    },
    /// Propose ways for a chapter to go on
    Continue {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[arg(value_name = "INSTRUCTION")]
        words: Vec<String>,
        /// After this line of the file, and not at its end
        #[arg(long)]
        line: Option<u32>,
        #[arg(long, value_name = "N", default_value_t = 3, value_parser = takes())]
        takes: u8,
        #[command(flatten)]
        priced: Priced,
    },
    /// Talk about the book; with no question, show the conversation
    Ask {
        #[arg(value_name = "QUESTION")]
        words: Vec<String>,
        /// The chapter that it is about; the next to be written by default
        #[arg(long, value_parser = chapter)]
        chapter: Option<ChapterId>,
        /// Begin a new conversation
        #[arg(long)]
        new: bool,
        #[command(flatten)]
        priced: Priced,
    },
}

#[derive(Debug, Args)]
pub struct Edit {
    #[arg(value_parser = chapter)]
    chapter: ChapterId,
    /// Only the paragraphs on these lines of the file, as in 5,9 or 12-20
    #[arg(long, value_parser = numbers)]
    lines: Option<BTreeSet<usize>>,
    /// How many versions to choose from
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = takes())]
    takes: u8,
    /// Lift the guards on growth, the share rewritten, names and numbers
    #[arg(long)]
    loose: bool,
    #[command(flatten)]
    priced: Priced,
}

#[derive(Debug, Args)]
pub struct Priced {
    /// Show what it would cost, and send nothing
    #[arg(long)]
    pub estimate: bool,
    /// Stop before spending more tokens than this
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u64>,
    /// Return at once, and leave it going
    #[arg(long)]
    pub detach: bool,
}

fn takes() -> clap::builder::RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(1..=MOST_TAKES as i64)
}

impl Edit {
    fn job(&self, editing: Editing) -> (Job, &Priced) {
        let Self { chapter, takes, loose, .. } = *self;
        (
            Job::Edit(Commission { chapter, editing, lines: self.lines.clone(), takes: takes.into(), loose }),
            &self.priced,
        )
    }
}

impl Errand {
    pub fn job(&self) -> (Job, &Priced) {
        match self {
            Self::Refresh { chapters, again, priced } => {
                (Job::Refresh { chapters: chapters.clone(), again: *again }, priced)
            }
            Self::Backfill { chapters, priced } => {
                (Job::Backfill { chapters: chapters.map(NonZeroUsize::get) }, priced)
            }
            Self::Digest(priced) => (Job::Digest, priced),
            Self::Develop { priced, .. } => (Job::Develop, priced),
            Self::Expand { chapter, priced } => (Job::Expand(*chapter), priced),
            Self::Review { chapter, priced, .. } => (Job::Review(*chapter), priced),
            Self::Polish(edit) => edit.job(Editing::Polish),
            Self::Proofread(edit) => edit.job(Editing::Proofread),
            Self::Revise { edit, words } => edit.job(Editing::Revise(words.join(" "))),
            Self::Continue { chapter, words, line, takes, priced } => {
                let (caret, instruction) = (Caret::AfterLine(line.unwrap_or(u32::MAX)), words.join(" "));
                (
                    Job::Continue(Onward {
                        chapter: *chapter,
                        caret,
                        instruction,
                        takes: (*takes).into(),
                        propose: true,
                    }),
                    priced,
                )
            }
            Self::Ask { words, chapter, new, priced } => {
                (Job::Ask(Question { words: words.join(" "), chapter: *chapter, afresh: *new }), priced)
            }
        }
    }
}
