//! Nothing is left to fill in. Only what is shaped like a marker counts: "渔网待补" is prose.

use super::{Case, Finding, QUOTED, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Cue, Cues, Scan, Span};

const BRACKETS: [(char, char); 6] = [('[', ']'), ('{', '}'), ('<', '>'), ('【', '】'), ('(', ')'), ('（', '）')];
/// A longer bracket is an aside.
const LONGEST: usize = 240;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let mut scan = Scan::default();
    let suspects = case.features.paragraphs.iter().filter(|one| one.bracketed || is_suspect(one.cues));
    for paragraph in suspects {
        let text = case.text()?;
        scan.read(text, paragraph.span);
        let mut markers: Vec<Span> = template_slots(text, paragraph.span).collect();
        for (range, cues) in case.lexicon.cues.find(&scan.tokens).filter(|(_, cues)| is_suspect(**cues)) {
            let hit = scan.tokens[range.start].span.through(scan.tokens[range.end - 1].span);
            let (before, after) = (
                Span::between(paragraph.span.start, hit.start).of(text),
                Span::between(hit.end, paragraph.span.end).of(text),
            );
            let shouted = cues.has(Cue::Marker) && (range.len() > 1 || !hit.of(text).contains(char::is_lowercase));
            let heads_a_note = range.start == 0 && after.starts_with([':', '：']);
            let marker = match enclosing(before, after) {
                Some(bracket) => {
                    let span = Span::new(hit.start.byte() - bracket.before..hit.end.byte() + bracket.after);
                    let leads = range.start == 0 || !span.contains(scan.tokens[range.start - 1].span.start);
                    let fills = leads
                        && scan
                            .tokens
                            .get(range.end)
                            .is_none_or(|next| !span.contains(next.span.start) || next.gap != prose::Gap::Joined);
                    let alone = scan.tokens.iter().all(|token| span.contains(token.span.start));
                    // Parentheses and 【】 hold real asides and game notices, so they need more.
                    let certain =
                        shouted || bracket.square || fills || (leads && (alone || cues.has(Cue::Instruction)));
                    certain.then_some(span)
                }
                None => (shouted || heads_a_note).then_some(hit),
            };
            markers.extend(marker.filter(|span| markers.last().is_none_or(|last| !last.overlaps(*span))));
        }
        for span in markers {
            let marker = prose::excerpt(span.of(text), QUOTED);
            findings.push(
                Finding::new(Rule::Placeholder, Severity::Block, msg!("finding.placeholder", text = &marker))
                    .at(span, &marker),
            );
        }
    }
    Ok(())
}

fn is_suspect(cues: Cues) -> bool {
    [Cue::Marker, Cue::Placeholder, Cue::Instruction].into_iter().any(|cue| cues.has(cue))
}

/// How many bytes a bracket reaches to each side of a cue.
struct Bracket {
    before: usize,
    after: usize,
    square: bool,
}

fn enclosing(before: &str, after: &str) -> Option<Bracket> {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST))..];
    let after = &after[..after.floor_char_boundary(LONGEST)];
    BRACKETS.iter().find_map(|&(open, close)| {
        let start = before.rfind(open).filter(|&start| !before[start..].contains(close))?;
        Some(Bracket {
            before: before.len() - start,
            after: after.find(close)? + close.len_utf8(),
            square: matches!(open, '[' | '{' | '<'),
        })
    })
}

/// `{{name}}`, whatever is inside.
fn template_slots(text: &str, paragraph: Span) -> impl Iterator<Item = Span> {
    let line = paragraph.of(text);
    line.match_indices("{{").filter_map(move |(at, _)| {
        let length = line[at..line.floor_char_boundary(at + LONGEST)].find("}}")? + 2;
        Some(Span::new(paragraph.start.byte() + at..paragraph.start.byte() + at + length))
    })
}
