//! The rules. Adding one takes a file and a line in the list below.

use super::Finding;
use super::chain::Case;
use crate::message::{Message, Result};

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
mod hidden;
mod knowledge;
mod length;
mod placeholder;
mod repetition;
mod scenes;
mod stale_state;
mod style;
mod truncation;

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
    StaleState = "stale_state" in stale_state,
    KnowledgeRegression = "knowledge_regression" in knowledge,
    EarlyName = "early_name" in early_name,
    SceneCoverage = "scene_coverage" in scenes,
    Style = "style" in style,
}

impl Rule {
    pub fn name(self) -> Message {
        Message::named("rule", self.id())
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
        self == Self::LedgerConflict
    }
}

/// How much of a passage a finding quotes.
const QUOTED: usize = 48;
