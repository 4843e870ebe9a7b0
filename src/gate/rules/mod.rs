//! The rules. Adding one takes a file and a line in the list below.

use std::collections::BTreeMap;

use super::Finding;
use super::case::Case;
use crate::failed;
use crate::message::{Message, Result};
use crate::prose::{Span, excerpt};

macro_rules! rules {
    ($($rule:ident = $id:literal in $module:ident),+ $(,)?) => {
        crate::named_enum! {
            pub enum Rule { $($rule = $id),+ }
        }

        impl Rule {
            pub(super) fn judge(self, case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
                match self {
                    $(Self::$rule => $module::judge(case, findings)),+
                }
            }
        }
    };
}

mod chatter;
mod conflict;
mod dead;
mod early_name;
mod forbidden;
mod foreign;
mod habit;
mod hidden;
mod hook;
mod house;
mod knowledge;
mod length;
mod miscount;
mod opening;
mod person;
mod placeholder;
mod platform;
mod repetition;
mod scenes;
mod sensitivity;
mod smell;
mod speech;
mod stale_state;
mod story_review;
mod style;
mod truncation;

pub use habit::ending;
pub use repetition::copied_runs;

rules! {
    Length = "length" in length,
    Repetition = "repetition" in repetition,
    Truncation = "truncation" in truncation,
    Placeholder = "placeholder" in placeholder,
    ModelChatter = "model_chatter" in chatter,
    HiddenCharacter = "hidden_character" in hidden,
    ForbiddenTerm = "forbidden_term" in forbidden,
    DeadCharacter = "dead_character" in dead,
    LedgerConflict = "ledger_conflict" in conflict,
    StoryReview = "story_review" in story_review,
    StaleState = "stale_state" in stale_state,
    KnowledgeRegression = "knowledge_regression" in knowledge,
    EarlyName = "early_name" in early_name,
    SceneCoverage = "scene_coverage" in scenes,
    Style = "style" in style,
    HouseRule = "house_rule" in house,
    Smell = "ai_smell" in smell,
    Habit = "habit" in habit,
    Hook = "hook" in hook,
    Opening = "opening" in opening,
    Person = "person" in person,
    Foreign = "foreign" in foreign,
    Miscount = "miscount" in miscount,
    CharacterVoice = "character_voice" in speech,
    Platform = "platform" in platform,
    Sensitivity = "sensitivity" in sensitivity,
}

impl Rule {
    pub fn name(self) -> Message {
        Message::named("rule", self.id())
    }

    /// Whether a book can switch it off. The hard gates take an unlock instead.
    pub fn is_advisory(self) -> bool {
        self >= Self::StaleState
    }

    /// Whether it runs only when it is asked for.
    pub fn is_opt_in(self) -> bool {
        matches!(self, Self::Platform | Self::Sensitivity)
    }

    /// Whether it can say nothing fair about a chapter that is still being written.
    pub fn needs_the_end(self) -> bool {
        matches!(self, Self::Length | Self::Truncation | Self::Hook | Self::Opening | Self::Platform)
    }

    pub fn advisory(name: &str) -> Result<Self> {
        let known = || Self::ALL.iter().filter(|rule| rule.is_advisory()).map(|rule| rule.id()).collect::<Vec<_>>();
        let rule = Self::from_id(&name.replace(['-', ' '], "_")).filter(|rule| rule.is_advisory());
        rule.ok_or_else(|| failed!("error.setting_choice", key = "mute", value = name, known = known()))
    }

    pub fn unmuted(muted: &[String]) -> Result<Vec<Self>> {
        let muted = muted.iter().map(|name| Self::advisory(name)).collect::<Result<Vec<_>>>()?;
        Ok(Self::ALL.iter().copied().filter(|rule| !muted.contains(rule)).collect())
    }

    /// Whether rewording its spans could mend it, so that a polish takes it up.
    pub fn is_of_wording(self) -> bool {
        use Rule::*;
        matches!(
            self,
            HouseRule
                | Smell
                | Habit
                | Person
                | Foreign
                | Miscount
                | CharacterVoice
                | Sensitivity
                | ForbiddenTerm
                | Repetition
        )
    }

    /// Whether no one passage can be blamed for it.
    pub fn is_of_the_whole(self) -> bool {
        matches!(self, Self::Length | Self::Style)
    }

    /// Whether it holds a chapter against the rest of the story.
    pub fn is_continuity(self) -> bool {
        matches!(
            self,
            Self::DeadCharacter | Self::LedgerConflict | Self::StaleState | Self::KnowledgeRegression | Self::EarlyName
        )
    }

    /// Whether its blocks are for the author, since no rewording by a model could settle them.
    pub fn is_authors(self) -> bool {
        matches!(self, Self::LedgerConflict | Self::StoryReview)
    }
}

/// How much of a passage a finding quotes.
const QUOTED: usize = 48;

/// The few wordings that occur most under these spans, in quotes.
fn examples(text: &str, spans: &[Span]) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    spans.iter().for_each(|span| *counts.entry(excerpt(span.of(text), QUOTED / 2)).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.into_iter().take(3).map(|(words, _)| format!("“{words}”")).collect()
}
