//! Keeps only those edits that help.

use super::reflow::{reflows, seams};
use crate::gate::{self, Chain, Report};
use crate::message::Result;
use crate::prose::diff::{self, Hunk};
use crate::prose::{self, Line, LineKind, Span};
use crate::story::{ChapterId, Strategy};

/// Past this many edits only the whole set is tried, which bounds the search.
const MOST_TO_SIFT: usize = 40;

/// Whether an edit parrots the request. A weak model copies an instruction in as if it were prose.
pub fn echoes(edit: &Hunk, request: &str, draft: &str) -> bool {
    const TELLING: usize = 24;
    let letters = |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (request, draft) = (letters(request), letters(draft));
    edit.new
        .iter()
        .map(|line| letters(line))
        .any(|line| line.len() >= TELLING && request.contains(&line) && !draft.contains(&line))
}

/// Whether a passage that was written afresh could stand for the old one. Cutting a scene down to
/// a line would clear its faults too.
pub fn is_scene(edit: &Hunk, request: &str, draft: &str) -> bool {
    let old = diff::units(draft).get(edit.old.clone()).map_or(0, |lines| lines.concat().len());
    2 * edit.new.concat().len() >= old && !echoes(edit, request, draft)
}

/// `body` under the draft's own heading, in place of any that the model gave it.
pub fn with_heading_of(draft: &str, body: &str) -> String {
    let first = prose::lines(body).next().filter(|line| line.kind == LineKind::Heading);
    let body = body[first.map_or(0, |line| line.span.end.byte())..].trim();
    prose::heading(draft).map_or_else(|| format!("{body}\n"), |heading| format!("# {heading}\n\n{body}\n"))
}

/// Deletions of whole paragraphs that are only chatter or a second copy.
pub fn deletions(report: &Report, text: &str) -> Vec<Hunk> {
    let spans: Vec<Span> =
        report.blocks().filter(|finding| finding.removable).flat_map(|finding| &finding.spans).copied().collect();
    let is_covered = |line: Span| {
        let words = line.of(text).trim_end_matches(|c: char| !c.is_alphanumeric());
        let start = line.start.byte() + words.find(char::is_alphanumeric).unwrap_or(0);
        spans.iter().any(|span| span.start.byte() <= start && line.start.byte() + words.len() <= span.end.byte())
    };
    let covered =
        prose::lines(text).enumerate().filter(|(_, line)| line.kind == LineKind::Prose && is_covered(line.span));
    covered.map(|(number, _)| Hunk { old: number..number + 1, new: Vec::new() }).collect()
}

/// Deletions of whole passages that an earlier chapter has word for word.
pub fn copies(chain: &Chain<'_>, report: &Report, text: &str) -> Result<Vec<Hunk>> {
    Ok(gate::copied_runs(chain, report, text)?.into_iter().map(|old| Hunk { old, new: Vec::new() }).collect())
}

/// An edit as far as it brings no block of its own, since the sentences before a fault are still good.
/// A replacement stands for what it replaces, so it may lose only its end. Whether the text is then too
/// long or too short is for the sifting.
pub fn sound_part(chain: &Chain<'_>, draft: &str, before: &Report, edit: Hunk) -> Result<Hunk> {
    let size = |edit: &Hunk| edit.new.iter().map(String::len).sum::<usize>();
    let (least, mut part) = (if edit.old.is_empty() { 1 } else { (2 * size(&edit) / 3).max(1) }, edit.clone());
    for _ in 0..MOST_TO_SIFT {
        if size(&part) < least {
            break;
        }
        let text = diff::apply(draft, [&part]);
        let alone = chain.check_candidate(before.id, &text)?;
        let mut faults = gate::new_blocks(before, &alone);
        faults.retain(|block| !block.rule.is_of_the_whole());
        if faults.is_empty() {
            return Ok(part);
        }
        let first_fault = |(index, line): (usize, Line)| {
            let spans = faults.iter().flat_map(|fault| &fault.spans).filter(|span| span.overlaps(line.span));
            Some((
                index,
                line.span.of(&text),
                spans.map(|span| span.start.byte()).min()?.saturating_sub(line.span.start.byte()),
            ))
        };
        match prose::lines(&text).skip(part.old.start).take(part.new.len()).enumerate().find_map(first_fault) {
            Some((index, line, at)) => {
                part.new.truncate(index);
                part.new.extend(seams(line).into_iter().rfind(|&seam| seam <= at).map(|seam| line[..seam].to_owned()));
            }
            None => drop(part.new.pop()),
        }
    }
    Ok(edit)
}

/// A better version that takes no model to make.
pub fn free_fix(chain: &Chain<'_>, text: &str, report: &Report) -> Result<Option<(Strategy, Candidate)>> {
    for needless in [deletions(report, text), copies(chain, report, text)?] {
        if let Some(tidied) = sift(chain, text, report, &needless, Aim::Repair)? {
            return Ok(Some((Strategy::Tidy, tidied)));
        }
    }
    let mut better = Vec::new();
    for hunks in reflows(report, text, chain.book.settings().language).iter().filter(|_| report.is_blocked()) {
        let candidate = Candidate::judged(chain, report.id, diff::apply(text, hunks))?;
        better.extend(gate::is_improvement(report, &candidate.report).then_some(candidate));
    }
    let lowest = better.into_iter().min_by(|one, other| one.score().total_cmp(&other.score()));
    Ok(lowest.map(|candidate| (Strategy::Reflow, candidate)))
}

/// What edits are judged by.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Repair,
    Polish,
}

/// A version of a draft, judged.
pub struct Candidate {
    pub text: String,
    pub report: Report,
}

impl Candidate {
    pub fn judged(chain: &Chain<'_>, id: ChapterId, text: String) -> Result<Self> {
        Ok(Self { report: chain.check_candidate(id, &text)?, text })
    }

    pub fn score(&self) -> f64 {
        gate::failure_score(&self.report)
    }

    /// After every free fix, so that a paid reply is not turned down for what costs nothing to mend.
    pub fn mended(mut self, chain: &Chain<'_>) -> Result<Self> {
        while let Some((_, better)) = free_fix(chain, &self.text, &self.report)? {
            self = better;
        }
        Ok(self)
    }
}

/// The best version that a subset of `edits` gives, if any improves on the draft. The search runs
/// from both ends, since some edits help only together and others spoil the whole set.
pub fn sift(chain: &Chain<'_>, draft: &str, before: &Report, edits: &[Hunk], aim: Aim) -> Result<Option<Candidate>> {
    if edits.is_empty() {
        return Ok(None);
    }
    let mut best: Option<(f64, Candidate)> = None;
    let mut score = |kept: &[bool]| -> Result<f64> {
        let text = diff::apply(draft, edits.iter().zip(kept).filter(|(_, kept)| **kept).map(|(edit, _)| edit));
        let report = chain.check_candidate(before.id, &text)?;
        let (score, is_better) = match aim {
            Aim::Repair => (gate::failure_score(&report), gate::is_improvement(before, &report)),
            Aim::Polish => (gate::roughness(&report), gate::is_polished(before, &report)),
        };
        let is_sound = is_better
            || report.features.hash == before.features.hash
            || (aim == Aim::Repair && gate::new_blocks(before, &report).is_empty());
        let spoiled = if is_sound { 0.0 } else { 1e6 };
        if is_better && best.as_ref().is_none_or(|(lowest, _)| score < *lowest) {
            best = Some((score, Candidate { text, report }));
        }
        Ok(score + spoiled)
    };
    for start in [true, false] {
        let mut kept = vec![start; edits.len()];
        let mut lowest = score(&kept)?;
        for index in (0..edits.len()).filter(|_| edits.len() <= MOST_TO_SIFT) {
            kept[index] = !start;
            match score(&kept)? {
                lower if lower < lowest => lowest = lower,
                _ => kept[index] = start,
            }
        }
    }
    Ok(best.map(|(_, candidate)| candidate))
}
