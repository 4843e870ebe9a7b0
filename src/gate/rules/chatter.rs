//! The model talks to the reader only through the story. What characters say is never chatter.

use super::{Case, Finding, QUOTED, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Cue, Gap, Scan, Voice};

const REASONING_TAGS: [&str; 4] = ["<think>", "</think>", "<thinking>", "</thinking>"];
/// Assistants greet and sign off within this many paragraphs of an end.
const EDGE: usize = 2;
/// A paragraph of more sentences than this may hold story as well, so it is not simply deleted.
const BRIEF: usize = 3;

/// "Word count: 998" is a paragraph of at most this many tokens.
const TALLY: usize = 10;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let paragraphs = &case.features.paragraphs;
    let mut scan = Scan::default();
    for (index, paragraph) in paragraphs.iter().enumerate() {
        let cues = paragraph.cues;
        if !(paragraph.bracketed
            || cues.has(Cue::Assistant)
            || cues.has(Cue::Tally)
            || (cues.has(Cue::Address) && cues.has(Cue::Task)))
        {
            continue;
        }
        let text = case.text()?;
        scan.read(text, paragraph.span);
        // Each sentence that gives the assistant away, and whether it is surely narration.
        let mut telltales = Vec::new();
        for sentence in scan.sentences() {
            let voice =
                scan.voice_at(sentence[0].span.start).max(scan.voice_at(sentence[sentence.len() - 1].span.start));
            let has = |cue| case.lexicon.cues.find(sentence).any(|(_, cues)| cues.has(cue));
            let opens_clause = |start: usize| start <= 1 || sentence[start].gap != Gap::Joined;
            let addresses = case
                .lexicon
                .cues
                .find(sentence)
                .any(|(range, cues)| cues.has(Cue::Address) && opens_clause(range.start));
            let at_edge = index < EDGE || index + EDGE >= paragraphs.len();
            let has_figure =
                || sentence.iter().any(|token| token.span.of(text).starts_with(|c: char| c.is_ascii_digit()));
            let tallies = has(Cue::Tally) && scan.tokens.len() <= TALLY && has_figure();
            if voice != Voice::Quoted && (has(Cue::Assistant) || tallies || (addresses && has(Cue::Task))) {
                telltales.push(voice == Voice::Narration && (has(Cue::Assistant) || at_edge));
            }
        }
        let tagged = REASONING_TAGS.iter().any(|tag| paragraph.span.of(text).contains(tag));
        if tagged || !telltales.is_empty() {
            let quoted = prose::excerpt(paragraph.span.of(text), QUOTED);
            let severity = Severity::block_if(tagged || telltales.contains(&true));
            let finding = Finding::new(Rule::ModelChatter, severity, msg!("finding.chatter", text = &quoted))
                .at(paragraph.span, &quoted);
            let sentences = scan.sentences().count();
            findings.push(Finding { removable: !tagged && sentences <= BRIEF.min(telltales.len() + 1), ..finding });
        }
    }
    Ok(())
}
