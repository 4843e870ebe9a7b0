//! The arguments of the commands about the story and its prose.

use std::collections::BTreeSet;

use clap::{Args, Subcommand};

use super::args::{chapter, numbers, revision};
use crate::message::Result;
use crate::ops::sheet::Topic;
use crate::ops::story::Owed;
use crate::ops::talk::Filing;
use crate::plan::debt::Among;
use crate::story::ledger::{Claim, Kind, Part};
use crate::story::{ChapterId, DecisionId, RevisionId, Stage};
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
    /// Show tokens and cost by run, task and chapter, or each request for one chapter
    Spending {
        #[arg(value_parser = chapter)]
        chapter: Option<ChapterId>,
    },
    /// List a chapter's repair attempts, with their scores and deltas
    Attempts {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
    },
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
            Self::Spending { chapter } => Topic::Spending(*chapter),
            Self::Attempts { chapter } => Topic::Attempts(*chapter),
            Self::Decision { id } => Topic::Decision(*id),
        }
    }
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
        /// Ask again if this changes: "card 12", an entry's name, or a fact such as "Oren: life"
        #[arg(long, value_name = "WHAT")]
        revisit_if: Vec<String>,
    },
    /// Have a draft written again, or a card planned again, with a note
    SendBack {
        #[arg(value_parser = chapter)]
        chapter: ChapterId,
        #[arg(required = true, value_name = "NOTE")]
        words: Vec<String>,
        /// The card, even if there is a draft, which is taken out
        #[arg(long)]
        card: bool,
    },
    /// Give the outliner and the writer a note for the next chapters
    Steer {
        #[arg(required = true, value_name = "NOTE")]
        words: Vec<String>,
        /// As in 11-13; the next batch by default
        #[arg(long, value_name = "RANGE", value_parser = range)]
        chapters: Option<(u32, u32)>,
    },
    /// Make a reply from `ask` into a note, a card or a proposal
    File {
        #[arg(value_parser = revision)]
        id: RevisionId,
        /// note, card or proposal
        #[arg(long = "as", value_name = "KIND", value_parser = |id: &str| Filing::from_id(id).ok_or("use note, card or proposal"))]
        filing: Filing,
        /// The chapter that it is for; by default the one asked about, or for a card the next
        #[arg(long, value_parser = chapter)]
        chapter: Option<ChapterId>,
        /// Only these paragraphs of the reply, as `inkgate ask` numbers them
        #[arg(long, value_parser = numbers)]
        paragraphs: Option<BTreeSet<usize>>,
        /// The lines that a proposal replaces; otherwise it is added at the end
        #[arg(long, value_parser = numbers)]
        lines: Option<BTreeSet<usize>>,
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

pub(super) fn range(text: &str) -> Result<(u32, u32), &'static str> {
    let all = numbers(&text.replace(['–', '—'], "-")).unwrap_or_default();
    let ends = all.first().zip(all.last()).filter(|(first, last)| *last - *first + 1 == all.len());
    ends.map(|(&first, &last)| (first as u32, last as u32)).ok_or("give a chapter or a range, such as 12 or 11-13")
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
