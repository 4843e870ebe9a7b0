//! A chapter held against a platform's rules of thumb.

use super::Metrics;
use super::metrics::{ratio, sentence_variation};
use crate::message::Message;
use crate::msg;
use crate::prose::{Features, Language, Paragraph, Span};
use crate::story::{ChapterId, Expectation, Level, Measure, Metric, Platform};

/// English words to a Chinese character.
const WORDS: f64 = 0.6;
const PASS_MARK: u32 = 70;

#[derive(Debug, Clone, PartialEq)]
pub struct Miss {
    pub level: Level,
    pub evidence: String,
    pub spans: Vec<Span>,
    pub message: Message,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Review {
    pub platform: String,
    pub misses: Vec<Miss>,
}

impl Review {
    pub(super) fn of(
        platform: &Platform,
        id: ChapterId,
        features: &Features,
        metrics: &Metrics,
        language: Language,
    ) -> Self {
        let expected = platform.expectations.iter().filter(|expectation| expectation.applies_to(id));
        let mut misses: Vec<Miss> =
            expected.filter_map(|one| miss(&platform.name, one, features, metrics, language)).collect();
        // A chapter that is under two minimums is short once.
        misses.dedup_by(|one, other| one.evidence == other.evidence);
        Self { platform: platform.name.clone(), misses }
    }

    pub fn score(&self) -> u32 {
        let cost = |miss: &Miss| match miss.level {
            Level::Error => 15,
            Level::Warning => 6,
            Level::Note => 0,
        };
        100_u32.saturating_sub(self.misses.iter().map(cost).sum())
    }

    pub fn passes(&self) -> bool {
        self.score() >= PASS_MARK && self.misses.iter().all(|miss| miss.level != Level::Error)
    }
}

fn miss(
    platform: &str,
    expected: &Expectation,
    features: &Features,
    metrics: &Metrics,
    language: Language,
) -> Option<Miss> {
    let (scale, measure) = (language.pick(WORDS, 1.0), expected.measure);
    let within = expected.within.map(|size| (f64::from(size) * scale) as u32);
    let paragraphs = features.opening(within.unwrap_or(u32::MAX));
    let has_cue = |paragraph: &Paragraph| expected.cues.iter().any(|&cue| paragraph.signs.has(cue));
    let length = |paragraphs: &[Paragraph]| paragraphs.iter().map(|one| one.length).sum::<u32>();
    let mut spans = Vec::new();
    let (value, unit) = match measure {
        Measure::Length => (metrics.get(Metric::Length), scale),
        Measure::Paragraph => (metrics.get(Metric::Paragraph), scale),
        Measure::Action => (metrics.get(Metric::Action), 1.0),
        Measure::Variation => (100.0 * sentence_variation(features), 1.0),
        Measure::Hook => (f64::from(features.texture.hook.is_some()), 1.0),
        Measure::Dialogue => {
            let spoken = paragraphs.iter().filter(|one| one.has_dialogue).map(|one| one.length).sum();
            (100.0 * ratio(spoken, length(paragraphs)), 1.0)
        }
        Measure::Cues => {
            spans.extend(paragraphs.iter().filter(|one| has_cue(one)).map(|one| one.span));
            (spans.len() as f64, 1.0)
        }
        Measure::Run => {
            let runs = paragraphs.chunk_by(|one, next| has_cue(one) && has_cue(next)).filter(|run| has_cue(&run[0]));
            let longest = runs.max_by_key(|run| length(run)).unwrap_or_default();
            spans.extend(longest.iter().map(|one| one.span));
            (length(longest).into(), scale)
        }
    };
    let cues: Vec<Message> = expected.cues.iter().map(|cue| Message::named("sign", cue.id())).collect();
    let what = match (measure, within) {
        (Measure::Cues, Some(size)) => msg!("platform.cues_within", cues = cues, length = size, unit = language.unit()),
        (Measure::Cues, None) => msg!("platform.cues", cues = cues),
        (Measure::Run, _) => msg!("platform.run", cues = cues),
        _ => Message::named("measure", measure.id()),
    };
    let (level, value) = (Message::named("level", expected.level.id()), value.round());
    let (min, max) = (expected.min.map(|min| (min * unit).round()), expected.max.map(|max| (max * unit).round()));
    let message = match (min.filter(|&min| value < min), max.filter(|&max| value > max)) {
        (Some(_), _) if measure == Measure::Hook => msg!("finding.platform_hook", platform = platform, level = level),
        (Some(min), _) => msg!(
            "finding.platform_low",
            platform = platform,
            level = level,
            what = what,
            value = value as u64,
            min = min as u64
        ),
        (_, Some(max)) => msg!(
            "finding.platform_high",
            platform = platform,
            level = level,
            what = what,
            value = value as u64,
            max = max as u64
        ),
        _ => return None,
    };
    let evidence = [measure.id()].into_iter().chain(expected.cues.iter().map(|cue| cue.id())).collect::<Vec<_>>();
    Some(Miss { level: expected.level, evidence: evidence.join(" "), spans, message })
}
