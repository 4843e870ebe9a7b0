//! What keeps coming back from chapter to chapter: a stock phrase, a gesture, a kind of ending.

use std::collections::BTreeMap;

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::{Message, Result};
use crate::msg;
use crate::prose::{Features, PhraseId, Sign, Span};

const WATCHED: [Sign; 3] = [Sign::Cliche, Sign::Gesture, Sign::Summing];
/// A phrase is a habit once it is in this many of so many chapters.
const OFTEN: u32 = 6;
const RECENT: usize = 10;
const MOST_REPORTED: usize = 3;
const SAME_ENDINGS: usize = 4;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    if case.is_sample() {
        phrases(case, findings)?;
        findings.extend(endings(case));
    }
    Ok(())
}

fn phrases(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    // Its places here, and one bit for each recent chapter that has it.
    let mut uses = BTreeMap::<PhraseId, (Vec<Span>, u32)>::new();
    for tell in case.features.texture.told(&WATCHED) {
        uses.entry(tell.phrase).or_insert((Vec::new(), 1)).0.push(tell.span);
    }
    let mut looked_at = 1_usize;
    for earlier in case.earlier().take(if uses.is_empty() { 0 } else { RECENT - 1 }) {
        for tell in earlier.texture.told(&WATCHED) {
            uses.entry(tell.phrase).and_modify(|(_, chapters)| *chapters |= 1 << looked_at);
        }
        looked_at += 1;
    }
    let mut habits: Vec<_> = uses.into_values().filter(|(_, chapters)| chapters.count_ones() >= OFTEN).collect();
    habits.sort_by_key(|(spans, chapters)| std::cmp::Reverse((chapters.count_ones(), spans.len())));
    for (spans, chapters) in habits.into_iter().take(MOST_REPORTED) {
        let words = spans[0].of(case.text()?).to_lowercase();
        let message = msg!("finding.habit", text = &words, count = chapters.count_ones(), total = looked_at);
        findings.push(Finding::new(Rule::Habit, Severity::by_origin(case.origin), message).over(spans, &words));
    }
    Ok(())
}

/// The kind of a chapter's ending, if it is of one.
pub fn ending(features: &Features) -> Option<&'static str> {
    let texture = &features.texture;
    let last = features.paragraphs.last()?;
    let sums_up = texture.count(Sign::Trailer) > 0 || (last.signs.has(Sign::Summing) && !last.has_dialogue);
    let exclaims = features.last_character.is_some_and(|c| "!！".contains(c));
    let kinds =
        [sums_up.then_some("summary"), exclaims.then_some("exclamation"), texture.hook.map(|(hook, _)| hook.id())];
    kinds.into_iter().flatten().next()
}

fn endings(case: &Case<'_>) -> Option<Finding> {
    let kind = ending(case.features)?;
    let count = 1 + case.earlier().take(RECENT - 1).take_while(|earlier| ending(earlier) == Some(kind)).count();
    let message = msg!("finding.same_ending", kind = Message::named("hook", kind), count = count);
    let finding = Finding::new(Rule::Habit, Severity::by_origin(case.origin), message);
    (count >= SAME_ENDINGS).then_some(finding.at(case.features.paragraphs.last()?.span, kind))
}
