//! The kinds of ledger entry, the parts of each, and the values that code understands.

use serde::{Deserialize, Serialize};

use crate::prose::{Key, Language};

crate::named_enum! {
    pub enum Kind {
        Fact = "fact",
        Relation = "relation",
        Arc = "arc",
        Knowledge = "knowledge",
        Thread = "thread",
        Pledge = "pledge",
    }
}

/// The values that code understands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Alive,
    Dead,
    Knows,
    Unaware,
    Planted,
    Advanced,
    Rescheduled,
    PaidOff,
    Dropped,
    Made,
    Kept,
    Broken,
}

/// Each state's kind and its names: as it is written, in English, in Chinese, and then as people type it.
const STATES: &[(State, Kind, &[&str])] = &[
    (
        State::Alive,
        Kind::Fact,
        &["alive", "alive", "在世", "living", "revived", "活", "生", "活着", "存活", "生存", "复活", "復活"],
    ),
    (
        State::Dead,
        Kind::Fact,
        &[
            "dead", "dead", "已死", "died", "dies", "deceased", "killed", "死", "死亡", "死了", "已故", "身亡", "去世",
            "阵亡",
        ],
    ),
    (State::Knows, Kind::Knowledge, &["true", "knows", "知道", "yes", "learns", "known", "是", "得知"]),
    (
        State::Unaware,
        Kind::Knowledge,
        &["false", "does not know", "不知道", "no", "unaware", "doesn't know", "否", "不知"],
    ),
    (State::Planted, Kind::Thread, &["plant", "planted", "埋下", "plants", "open", "setup", "埋设", "埋設", "埋"]),
    (State::Advanced, Kind::Thread, &["advance", "advanced", "推进", "advances", "推進"]),
    (State::Rescheduled, Kind::Thread, &["reschedule", "rescheduled", "改期", "postpone", "延期"]),
    (
        State::PaidOff,
        Kind::Thread,
        &["pay off", "paid off", "回收", "pays off", "paid", "resolve", "resolved", "closed", "兑现", "兌現"],
    ),
    (State::Dropped, Kind::Thread, &["drop", "dropped", "放弃", "abandoned", "放棄"]),
    (State::Made, Kind::Pledge, &["made", "made", "未了", "open", "许下", "許下", "立下"]),
    (State::Kept, Kind::Pledge, &["kept", "kept", "已兑现", "fulfilled", "revealed", "兑现", "兌現", "履行"]),
    (State::Broken, Kind::Pledge, &["broken", "broken", "已违背", "违背", "違背", "食言"]),
];

impl State {
    /// The whole value must be the word, so that "诈死脱身" is no death. A bracket may follow it.
    pub(super) fn read(kind: Kind, value: &str) -> Option<Self> {
        let word = Key::of(value.split(['(', '（', ',', '，']).next()?);
        let of_kind = STATES.iter().filter(|(_, own, _)| *own == kind);
        of_kind.into_iter().find(|(.., names)| names.iter().any(|name| Key::of(name) == word)).map(|(state, ..)| *state)
    }

    pub fn written(self) -> &'static str {
        STATES[self as usize].2[0]
    }

    pub fn word(self, language: Language) -> &'static str {
        language.pick(STATES[self as usize].2[1], STATES[self as usize].2[2])
    }
}

/// A part of an entry, whatever its kind calls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Subject,
    Other,
    Key,
    Value,
    Due,
    Note,
    Evidence,
    Stamp,
}

type Fields = &'static [(Part, &'static [&'static str])];

impl Kind {
    /// Reads `fact`, `Facts` and `事实`.
    pub fn read(name: &str) -> Option<Self> {
        const CHINESE: [&str; 6] = ["事实", "关系", "弧光", "认知", "伏笔", "承诺"];
        let chinese = || CHINESE.iter().position(|own| *own == name).map(|index| Self::ALL[index]);
        Self::from_id(name.trim_end_matches(['s', 'S'])).or_else(chinese)
    }

    /// Its own fields. The first name of each is the one that is written.
    pub fn fields(self) -> Fields {
        const WHO: (Part, &[&str]) = (Part::Subject, &["entity", "who", "character", "subject", "name", "a"]);
        const DUE: (Part, &[&str]) = (Part::Due, &["due", "deadline", "plan", "by"]);
        match self {
            Self::Fact => &[WHO, (Part::Key, &["key"]), (Part::Value, &["value"])],
            Self::Relation => &[
                WHO,
                (Part::Other, &["other", "b", "with", "to"]),
                (Part::Value, &["value"]),
                (Part::Key, &["key", "relation", "dimension"]),
            ],
            Self::Arc => &[WHO, (Part::Value, &["value"]), (Part::Key, &["key", "dimension"])],
            Self::Knowledge => &[
                WHO,
                (Part::Key, &["about", "info", "fact", "secret", "key"]),
                (Part::Value, &["knows", "value", "verb"]),
            ],
            Self::Thread => &[
                (Part::Subject, &["name", "thread", "title", "id", "setup"]),
                (Part::Value, &["action", "status", "value"]),
                DUE,
            ],
            Self::Pledge => {
                &[WHO, (Part::Key, &["promise", "statement", "what", "key"]), (Part::Value, &["status", "value"]), DUE]
            }
        }
    }

    pub fn all_fields(self) -> impl Iterator<Item = &'static (Part, &'static [&'static str])> {
        const SHARED: Fields =
            &[(Part::Note, &["note"]), (Part::Evidence, &["evidence", "quote"]), (Part::Stamp, &["stamp"])];
        self.fields().iter().chain(SHARED)
    }

    /// The values that it is limited to, the usual one first. None for free text.
    pub fn states(self) -> Vec<State> {
        STATES.iter().filter(|(_, own, _)| *own == self && self != Self::Fact).map(|(state, ..)| *state).collect()
    }

    pub(super) fn requires(self, part: Part) -> bool {
        matches!(
            (self, part),
            (_, Part::Subject | Part::Other)
                | (Self::Fact | Self::Knowledge | Self::Pledge, Part::Key)
                | (Self::Fact | Self::Relation | Self::Arc, Part::Value)
        )
    }
}
