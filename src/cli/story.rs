//! The arguments of the commands about the story and its prose.

use std::num::NonZeroUsize;

use clap::{Args, Subcommand};

use super::args::{Launch, chapter};
use crate::message::Result;
use crate::ops::sheet::Topic;
use crate::ops::story::Owed;
use crate::plan::debt::Among;
use crate::story::ledger::{Claim, Kind, Part};
use crate::story::{ChapterId, DecisionId, Stage};
use crate::{failed, msg};

#[derive(Debug, Subcommand)]
pub enum Look {
    /// Find a phrase, or a passage that you half remember
    Search {
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        #[arg(short = 'n', long, default_value_t = 50)]
        limit: usize,
    },
    /// Show what a chapter establishes; with no chapter, which ledgers are behind
    Ledger {
        #[arg(value_parser = chapter)]
        chapter: Option<ChapterId>,
    },
    /// Show how everything stands once a chapter is over; the last by default
    State {
        #[arg(value_parser = chapter)]
        chapter: Option<ChapterId>,
    },
    /// Show all that the ledgers say of a person, a thing or a thread
    Timeline {
        #[arg(required = true, value_name = "NAME")]
        words: Vec<String>,
    },
    /// List threads and pledges, the soonest due first
    Threads,
    /// List facts that have changed, and the later chapters and cards that may rest on them
    Changes {
        #[arg(value_parser = chapter)]
        chapter: Option<ChapterId>,
    },
    /// List the cast
    Cast,
    /// List the world's entries and the glossary
    World,
    /// Check the whole book's continuity
    Health {
        /// Only what the keeper's reading of imported chapters brought to light
        #[arg(long)]
        backfill: bool,
    },
    /// List quality debt in its three tiers
    Debt,
    /// Show the nine stages, and what each lacks
    Stages,
    /// Show a chapter's style: metrics, voice, axes, AI smell, moods and hook
    Style {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
    },
    /// Diagnose the first three chapters
    Opening,
    /// List the phrases, gestures and endings that recent chapters keep using
    Habits,
    /// Show a question that waits for you
    Decision {
        #[arg(value_parser = decision)]
        id: DecisionId,
    },
}

impl Look {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Search { words, limit } => Topic::Search { query: words.join(" "), limit: *limit },
            Self::Ledger { chapter } => chapter.map_or(Topic::Upkeep, Topic::Ledger),
            Self::State { chapter } => Topic::State(*chapter),
            Self::Timeline { words } => Topic::Timeline(words.join(" ")),
            Self::Threads => Topic::Threads,
            Self::Changes { chapter } => Topic::Changes(*chapter),
            Self::Cast => Topic::Cast,
            Self::World => Topic::World,
            Self::Health { backfill } => Topic::Concerns(if *backfill { Among::Backfill } else { Among::Health }),
            Self::Debt => Topic::Concerns(Among::Debt),
            Self::Stages => Topic::Stages,
            Self::Style { chapter } => Topic::Style(*chapter),
            Self::Opening => Topic::Opening,
            Self::Habits => Topic::Habits,
            Self::Decision { id } => Topic::Decision(*id),
        }
    }
}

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
    /// Propose new wording for the paragraphs that advisory checks point at
    Polish {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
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
}

#[derive(Debug, Args)]
pub struct Priced {
    /// Show what it would cost, and send nothing
    #[arg(long)]
    pub estimate: bool,
    #[command(flatten)]
    pub launch: Launch,
}

#[derive(Debug, Subcommand)]
pub enum Ruling {
    /// Enter something in a ledger, in place of what it says about the same thing
    Record(Record),
    /// Take an entry out of a ledger, for good
    Strike {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        /// As `inkgate ledger` numbers it
        entry: usize,
    },
    /// Make pending cast or world entries canon
    Canon {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Take them out of the book instead
        #[arg(long)]
        discard: bool,
    },
    /// Answer a question with an option's number, or in your own words
    Answer {
        #[arg(value_parser = decision)]
        id: DecisionId,
        #[arg(required = true, value_name = "ANSWER")]
        words: Vec<String>,
    },
    /// Let debts stand
    Settle {
        /// A debt's id, a chapter for all of its debts, or `backfill`
        #[arg(required = true, value_name = "DEBT", value_parser = owed, value_delimiter = ',')]
        owed: Vec<Owed>,
        /// Needed for a hard debt
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Record that the book does without a stage
    Skip {
        #[arg(value_parser = stage)]
        stage: Stage,
        #[arg(long, default_value = "")]
        reason: String,
    },
}

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  inkgate record 12 fact Oren life dead
  inkgate record 12 relation Mara Tobin estranged
  inkgate record 12 arc Mara \"trusts nobody\"
  inkgate record 12 knowledge reader \"who forged the ledger\" yes
  inkgate record 12 thread \"the missing seal\" reschedule 40
  inkgate record 12 pledge Tobin \"to repay Mara\" made 20")]
pub struct Record {
    #[arg(value_parser = chapter)]
    pub chapter: ChapterId,
    /// fact, relation, arc, knowledge, thread or pledge
    #[arg(value_parser = |name: &str| Kind::read(name).ok_or("use fact, relation, arc, knowledge, thread or pledge"))]
    kind: Kind,
    /// The entry's fields, in the order of the examples
    #[arg(required = true)]
    fields: Vec<String>,
    /// The words of the chapter that show it
    #[arg(long, default_value = "")]
    evidence: String,
}

impl Record {
    pub fn claim(&self) -> Result<Claim> {
        let names = self.kind.fields().iter().map(|(_, names)| names[0]);
        let evidence = self
            .kind
            .all_fields()
            .filter(|(part, _)| *part == Part::Evidence)
            .map(|(_, names)| (names[0], self.evidence.as_str()));
        let claim = match self.fields.len() > names.len() {
            true => Err(msg!("claim.too_many", fields = names.collect::<Vec<_>>())),
            false => Claim::read(self.kind, names.zip(self.fields.iter().map(String::as_str)).chain(evidence)),
        };
        claim.and_then(Claim::checked).map_err(|what| failed!("error.bad_entry", what = what))
    }
}

fn decision(text: &str) -> Result<DecisionId, &'static str> {
    text.parse().map_err(|_| "give an id such as D1; `inkgate queue` lists them")
}

fn stage(text: &str) -> Result<Stage, String> {
    let by_number = || Stage::ALL.get(text.parse::<usize>().ok()?.checked_sub(1)?).copied();
    let ids = || Stage::ALL.iter().map(|stage| stage.id()).collect::<Vec<_>>().join(", ");
    Stage::from_id(text).or_else(by_number).ok_or_else(|| format!("use one of {}", ids()))
}

fn owed(text: &str) -> Result<Owed, &'static str> {
    let debt = || text.parse().ok().filter(|_| text.len() == 8).map(Owed::One);
    let named = text.eq_ignore_ascii_case("backfill").then_some(Owed::Backfill);
    named
        .or_else(debt)
        .or_else(|| text.parse().ok().map(Owed::Chapter))
        .ok_or("give an id from `inkgate debt`, a chapter, or `backfill`")
}
