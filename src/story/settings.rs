//! `book.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::house::{RuleFile, Texts};
use super::{ChapterId, HouseRule, record};
use crate::failed;
use crate::message::Result;
use crate::prose::{Amendments, Language, Sign, Tokens};

pub const FORMAT: u32 = 1;
const USUAL_BRIEFING: u32 = 12_000;
const FILE: &str = "book.toml";

/// The lengths that a chapter may have, bounds included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Window {
    pub min: u32,
    pub target: u32,
    pub max: u32,
}

impl Window {
    pub fn usual(language: Language) -> Self {
        match language {
            Language::Chinese => Self { min: 2000, target: 3000, max: 4000 },
            Language::English => Self { min: 1500, target: 2500, max: 4000 },
        }
    }

    pub fn between(min: u32, max: u32) -> Self {
        Self { min, target: min.midpoint(max), max }
    }

    /// The same proportions around another target.
    pub fn around(self, target: u32) -> Self {
        let scale = |bound: u32| (f64::from(bound) * f64::from(target) / f64::from(self.target.max(1))).round() as u32;
        Self { min: scale(self.min).min(target), target, max: scale(self.max).max(target) }
    }
}

crate::named_enum! {
    /// How a model is asked to mend a draft.
    pub enum Mending {
        Spans = "spans",
        /// For a model that can't keep to numbered paragraphs.
        Rewrite = "rewrite",
    }
}

/// The checks that run only when they are asked for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reviews {
    pub platform: Option<String>,
    pub sensitive: Vec<Sign>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub id: String,
    pub title: String,
    pub language: Language,
    pub length: Window,
    pub hard_style: bool,
    /// The chapters that stand for the author's style, in place of the nearest.
    pub pins: BTreeSet<ChapterId>,
    /// The ids of advisory rules that are switched off.
    pub muted: Vec<String>,
    pub reviews: Reviews,
    pub rules: Vec<HouseRule>,
    pub lexicon: Amendments,
    /// Terms that no chapter may use.
    pub forbid: Vec<String>,
    /// How many drafts may wait unread.
    pub batch: usize,
    /// Whether runs have the keeper read chapters.
    pub extract: bool,
    /// Whether runs have the reviewer read drafts and advise on repairs.
    pub review: bool,
    pub mending: Mending,
    /// The most that a briefing may cost, however large the model's context.
    pub briefing: Tokens,
    /// The sample book, whose model replays scripted replies.
    pub demo: bool,
}

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SettingsFile {
    id: String,
    title: String,
    language: Option<String>,
    demo: bool,
    length: LengthSection,
    style: StyleSection,
    gates: GatesSection,
    #[serde(rename = "loop")]
    rolling: LoopSection,
    briefing: BriefingSection,
    #[serde(alias = "rules")]
    rule: Vec<RuleFile>,
    lexicon: BTreeMap<String, Texts>,
}

#[derive(Default, Deserialize)]
struct BriefingSection {
    tokens: Option<u32>,
}

#[derive(Default, Deserialize)]
struct LengthSection {
    min: Option<u32>,
    target: Option<u32>,
    max: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StyleSection {
    hard: bool,
    pin: BTreeSet<ChapterId>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GatesSection {
    forbid: Vec<String>,
    mute: Texts,
    platform: String,
    sensitivity: Option<Sensitivity>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "true, false, or a list of categories")]
enum Sensitivity {
    All(bool),
    Only(Texts),
}

impl Sensitivity {
    fn signs(self) -> Result<Vec<Sign>> {
        let known = || Sign::SENSITIVE.iter().map(|sign| sign.id()).collect::<Vec<_>>();
        let sign = |name: String| {
            let sign = Sign::from_id(&name).filter(|sign| Sign::SENSITIVE.contains(sign));
            sign.ok_or_else(|| failed!("error.setting_choice", key = "sensitivity", value = name, known = known()))
        };
        match self {
            Self::All(true) => Ok(Sign::SENSITIVE.to_vec()),
            Self::All(false) => Ok(Vec::new()),
            Self::Only(names) => names.items().into_iter().map(sign).collect(),
        }
    }
}

#[derive(Default, Deserialize)]
struct LoopSection {
    batch: Option<std::num::NonZeroU8>,
    extract: Option<bool>,
    review: Option<bool>,
    repair: Option<Mending>,
}

impl Settings {
    /// Any other mistake passes.
    pub fn refuse_newer(text: &str) -> Result<()> {
        match record::parse::<Version>(FILE, text).ok().and_then(|version| version.format) {
            Some(newer) if newer > FORMAT => Err(failed!("error.newer_format", format = newer)),
            _ => Ok(()),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        // The version is read alone first: a newer format may give other fields other types.
        Self::refuse_newer(text)?;
        if record::parse::<Version>(FILE, text)?.format != Some(FORMAT) {
            return Err(failed!("error.setting_missing", example = format!("format = {FORMAT}")));
        }
        let file: SettingsFile = record::parse(FILE, text)?;
        let tag = file.language.ok_or_else(|| failed!("error.setting_missing", example = "language = \"en\""))?;
        let language = Language::from_tag(&tag).ok_or_else(|| failed!("error.book_language", language = tag))?;
        let lists = file.lexicon.into_iter().map(|(name, list)| (name, list.items())).collect();
        let lexicon = Amendments::new(lists).map_err(|name| {
            let known: Vec<_> = ["mute"].into_iter().chain(Amendments::classes()).collect();
            failed!("error.setting_choice", key = "[lexicon]", value = name, known = known)
        })?;
        let platform = Some(file.gates.platform.trim().to_owned()).filter(|name| !name.is_empty());
        Ok(Self {
            lexicon,
            pins: file.style.pin,
            muted: file.gates.mute.items(),
            reviews: Reviews {
                platform,
                sensitive: file.gates.sensitivity.map_or(Ok(Vec::new()), Sensitivity::signs)?,
            },
            rules: file.rule.into_iter().zip(1..).map(|(rule, number)| rule.compile(number)).collect::<Result<_>>()?,
            id: file.id,
            title: file.title,
            language,
            length: file.length.window(Window::usual(language))?,
            hard_style: file.style.hard,
            forbid: file.gates.forbid,
            batch: file.rolling.batch.map_or(3, |batch| batch.get().into()),
            extract: file.rolling.extract.unwrap_or(true),
            review: file.rolling.review.unwrap_or(true),
            mending: file.rolling.repair.unwrap_or(Mending::Spans),
            briefing: Tokens::new(file.briefing.tokens.unwrap_or(USUAL_BRIEFING)),
            demo: file.demo,
        })
    }
}

impl LengthSection {
    /// What is left out follows from what is given.
    fn window(&self, usual: Window) -> Result<Window> {
        let usual = self.target.map_or(usual, |target| usual.around(target));
        let min = self.min.unwrap_or_else(|| self.max.filter(|&max| max <= usual.min).map_or(usual.min, |max| max / 2));
        let max = self.max.unwrap_or(if min < usual.max { usual.max } else { min.saturating_mul(2) });
        if min > max {
            return Err(failed!("error.length_window", min = min, max = max));
        }
        let window = Window::between(min, max);
        Ok(if (min..=max).contains(&usual.target) { Window { target: usual.target, ..window } } else { window })
    }
}
