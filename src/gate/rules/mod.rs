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
mod forbidden;
mod hidden;
mod length;
mod placeholder;
mod repetition;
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
    Style = "style" in style,
}

impl Rule {
    pub fn name(self) -> Message {
        Message::named("rule", self.id())
    }
}

/// How much of a passage a finding quotes.
const QUOTED: usize = 48;
