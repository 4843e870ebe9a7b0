//! The classes of phrase that the advisory checks look for.

use serde::{Deserialize, Serialize};

crate::named_enum! {
    pub enum Sign {
        Cliche = "cliche",
        /// A modifier or a verb that fits anywhere.
        Stock = "stock",
        /// A feeling that is named, not shown.
        Emotion = "emotion",
        Gesture = "gesture",
        /// Opens a descriptive phrase that is hung on the end of a clause.
        Tail = "tail",
        /// The halves of "not this, but that".
        Denial = "denial",
        Turn = "turn",
        /// Tells the reader what it all meant.
        Summing = "summing",
        /// Ends a chapter by announcing the rest.
        Trailer = "trailer",
        Simile = "simile",
        Hedge = "hedge",
        Modifier = "modifier",
        Abstraction = "abstraction",
        FirstPerson = "first_person",
        ThirdPerson = "third_person",
        /// Follows the number in a count of words.
        Count = "count",
        Heroic = "heroic",
        Mystery = "mystery",
        Dread = "dread",
        Oppressive = "oppressive",
        Sweet = "sweet",
        Tender = "tender",
        Grief = "grief",
        Humor = "humor",
        Thrill = "thrill",
        Arcane = "arcane",
        Grim = "grim",
        Desolate = "desolate",
        Menace = "menace",
        Countdown = "countdown",
        Interruption = "interruption",
        Arrival = "arrival",
        Conflict = "conflict",
        Scenic = "scenic",
        Payoff = "payoff",
        Comeuppance = "comeuppance",
        Suffering = "suffering",
        Advantage = "advantage",
        Politics = "politics",
        Erotica = "erotica",
        /// Sensitive only beside erotica.
        Minor = "minor",
        Vice = "vice",
        Gore = "gore",
        Superstition = "superstition",
        Institution = "institution",
        /// Holds a shorter sign without meaning it, or is muted. Those after it are found by code.
        Neutral = "neutral",
        Contrast = "contrast",
        Foreign = "foreign",
    }
}

impl Sign {
    pub const MOODS: &[Self] = Self::run(Self::Heroic, Self::Desolate);
    pub const SENSITIVE: &[Self] = Self::run(Self::Politics, Self::Institution);

    const fn run(first: Self, last: Self) -> &'static [Self] {
        Self::ALL.split_at(last as usize + 1).0.split_at(first as usize).1
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signs(u64);

impl Signs {
    pub fn has(self, sign: Sign) -> bool {
        self.0 & (1 << sign as u64) != 0
    }

    #[must_use]
    pub fn with(self, sign: Sign) -> Self {
        Self(self.0 | 1 << sign as u64)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Sign> {
        std::iter::from_fn(move || {
            let sign = Sign::ALL.get(self.0.trailing_zeros() as usize).copied();
            self.0 &= self.0.wrapping_sub(1);
            sign
        })
    }
}

/// One entry of a lexicon, in all its forms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PhraseId(u32);

impl PhraseId {
    pub(super) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

crate::named_enum! {
    /// One way in which prose can read as a model's.
    pub enum Dimension {
        Cliche = "cliche",
        Stock = "stock",
        Emotion = "emotion",
        Template = "template",
        Structure = "structure",
        Dilution = "dilution",
        Formula = "formula",
        Gesture = "gesture",
    }
}
