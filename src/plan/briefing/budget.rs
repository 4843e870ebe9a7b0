//! Shares a briefing's tokens among its parts, and notes all that is left out.

use std::collections::BTreeMap;

use crate::message::Message;
use crate::msg;
use crate::prose::{Mark, Tokens};

crate::named_enum! {
    /// In the order of their claim on the budget.
    pub enum Part {
        Ending = "ending",
        Style = "style",
        /// What the author has said about this very chapter.
        Steering = "steering",
        Threads = "threads",
        Decisions = "decisions",
        Cast = "cast",
        Facts = "facts",
        Recent = "recent",
        SentBack = "sent_back",
        PreviousCard = "previous_card",
        Premise = "premise",
        Outline = "outline",
        Always = "always",
        World = "world",
        Pledges = "pledges",
        Knowledge = "knowledge",
        Lessons = "lessons",
        Recaps = "recaps",
        Glossary = "glossary",
        Related = "related",
        Anchors = "anchors",
    }
}

impl Part {
    /// Its share when every part wants more, in percent.
    fn share(self) -> u64 {
        match self {
            Self::Threads | Self::SentBack => 30,
            Self::Cast => 13,
            Self::Facts => 11,
            Self::Ending | Self::Recent | Self::Recaps => 7,
            Self::Style | Self::Steering | Self::World | Self::Outline => 5,
            Self::Premise | Self::Always | Self::PreviousCard => 4,
            Self::Decisions | Self::Knowledge | Self::Related => 3,
            Self::Pledges | Self::Lessons | Self::Anchors | Self::Glossary => 2,
        }
    }

    fn separator(self) -> &'static str {
        let is_prose = matches!(
            self,
            Self::Cast | Self::Always | Self::World | Self::Recaps | Self::Related | Self::Anchors | Self::PreviousCard
        );
        if is_prose { "\n\n" } else { "\n" }
    }

    pub fn name(self) -> Message {
        Message::named("part", self.id())
    }
}

crate::named_enum! {
    /// Why something is not in a briefing.
    pub enum Reason {
        Budget = "budget",
        Shortened = "shortened",
        Hidden = "hidden",
        Unlisted = "unlisted",
        Later = "later",
        Pending = "pending",
        Stale = "stale",
        Malformed = "malformed",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Cut {
    pub part: Part,
    pub reason: Reason,
    pub count: usize,
    /// The first few.
    pub what: Vec<String>,
}

impl Cut {
    pub fn message(&self) -> Message {
        let what = self.what.iter().map(String::as_str).chain((self.count > self.what.len()).then_some("…"));
        let why = Message::named("reason", self.reason.id());
        msg!("brief.cut", part = self.part.name(), count = self.count, why = why, what = what.collect::<Vec<_>>())
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Keep {
    #[default]
    Whole,
    Head,
    Tail,
}

#[derive(Default)]
pub(super) struct Item {
    /// What the author knows it by.
    pub label: String,
    pub text: String,
    pub keep: Keep,
    /// Items come in the order of their worth, and are told in this one.
    pub place: usize,
    /// The ledger entry that it tells.
    pub claim: Option<Mark>,
}

impl Item {
    pub fn new(label: impl ToString, text: String, keep: Keep) -> Self {
        Self { label: label.to_string(), text, keep, ..Self::default() }
    }

    fn cost(&self) -> Tokens {
        Tokens::of(&self.text) + Tokens::of("\n\n")
    }
}

/// A part's two tags.
const FRAME: Tokens = Tokens::new(26);
/// Less of a document than this tells nothing.
const SCRAP: Tokens = Tokens::new(40);
const SHORTEST_ENDING: Tokens = Tokens::new(180);
const NAMED_CUTS: usize = 8;

#[derive(Default)]
pub(super) struct Offer {
    parts: BTreeMap<Part, Vec<Item>>,
    pub cuts: Vec<Cut>,
}

pub(super) struct Fitted {
    pub parts: BTreeMap<Part, String>,
    pub claims: Vec<Mark>,
    pub cuts: Vec<Cut>,
}

impl Offer {
    pub fn add(&mut self, part: Part, item: Item) {
        if !item.text.trim().is_empty() {
            self.parts.entry(part).or_default().push(item);
        }
    }

    pub fn texts(&self, part: Part) -> impl Iterator<Item = &str> {
        self.parts.get(&part).into_iter().flatten().map(|item| item.text.as_str())
    }

    pub fn cut(&mut self, part: Part, reason: Reason, label: impl FnOnce() -> String) {
        let known = self.cuts.iter().position(|cut| (cut.part, cut.reason) == (part, reason));
        let index = known.unwrap_or_else(|| {
            self.cuts.push(Cut { part, reason, count: 0, what: Vec::new() });
            self.cuts.len() - 1
        });
        let cut = &mut self.cuts[index];
        cut.count += 1;
        if cut.what.len() < NAMED_CUTS {
            cut.what.push(label());
        }
    }

    /// Each part takes up to its share, and then what is left goes round again in the same order.
    pub fn fit(mut self, budget: Tokens) -> Fitted {
        let parts = std::mem::take(&mut self.parts);
        let mut wants: Vec<_> = parts
            .iter()
            .map(|(part, items)| (*part, FRAME + items.iter().map(Item::cost).sum(), Tokens::default()))
            .collect();
        let mut left = budget;
        for round in [1, 2, 4, 100] {
            for (part, wanted, granted) in &mut wants {
                let floor = if *part == Part::Ending { SHORTEST_ENDING } else { FRAME + SCRAP };
                let more = (budget.percent(part.share() * round).max(floor).min(*wanted) - *granted).min(left);
                (*granted, left) = (*granted + more, left - more);
            }
        }
        let (mut texts, mut claims) = (BTreeMap::new(), Vec::new());
        for ((part, items), (.., granted)) in parts.into_iter().zip(wants) {
            let mut kept = self.fill(part, items, granted - FRAME);
            kept.sort_by_key(|item| item.place);
            claims.extend(kept.iter().filter_map(|item| item.claim));
            texts.insert(part, kept.into_iter().map(|item| item.text).collect::<Vec<_>>().join(part.separator()));
        }
        self.cuts.sort_by_key(|cut| (cut.reason, cut.part));
        Fitted { parts: texts, claims, cuts: self.cuts }
    }

    /// Items that can be shortened share the room evenly, so that one long entry starves no other.
    fn fill(&mut self, part: Part, items: Vec<Item>, room: Tokens) -> Vec<Item> {
        let least = |item: &Item| if item.keep == Keep::Whole { item.cost() } else { item.cost().min(SCRAP) };
        let (mut kept, mut left) = (Vec::new(), room);
        for item in items {
            if least(&item) <= left {
                left = left - least(&item);
                kept.push(item);
            } else {
                self.cut(part, Reason::Budget, || item.label);
            }
        }
        let mut elastic: Vec<&mut Item> = kept.iter_mut().filter(|item| item.keep != Keep::Whole).collect();
        elastic.sort_by_cached_key(|item| item.cost());
        left += elastic.iter().map(|item| least(item)).sum();
        let count = elastic.len();
        for (index, item) in elastic.into_iter().enumerate() {
            let share = left.shared_by(count - index);
            if item.cost() > share {
                let room = share - Tokens::of("\n\n");
                item.text =
                    if item.keep == Keep::Head { room.head(&item.text) } else { room.tail(&item.text) }.to_owned();
                self.cut(part, Reason::Shortened, || item.label.clone());
            }
            left = left - item.cost();
        }
        kept
    }
}
