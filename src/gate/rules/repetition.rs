//! The chapter copies neither itself nor an earlier chapter.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Case, Finding, QUOTED, Rule};
use crate::gate::{Chain, Report, Severity};
use crate::message::Result;
use crate::msg;
use crate::prose::{self, LineKind, Quotable, Repeat, Span};
use crate::story::ChapterId;

/// The share of a chapter that, said again, is a model looping.
const LOOPING: f64 = 0.25;
/// Shares of a chapter found in earlier ones.
const RETOLD: f64 = 0.3;
const ECHOED: f64 = 0.15;
/// The share of an earlier chapter that, found here, was pasted, and how long that must be so as
/// not to be a quoted verse.
const PASTED: f64 = 0.2;
const PASTED_PASSAGES: usize = 3;
/// Fewer matching fingerprints than this can be a stock phrase.
const FEWEST_MATCHES: usize = 5;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    within(case, findings)?;
    findings.extend(across(case)?);
    Ok(())
}

fn within(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (features, passage) = (case.features, case.lexicon.sizes.passage);
    let share = |tokens: u32| f64::from(tokens) / f64::from(features.tokens.max(1));
    let repeated: u32 = features.repeats.iter().map(|repeat| repeat.tokens).sum();
    let looping = share(repeated) >= LOOPING && repeated >= 2 * passage;
    // Speech and short lines may be a refrain.
    let is_copy = |repeat: &&Repeat| {
        looping || repeat.narration >= passage || (repeat.doubled && repeat.narration == repeat.tokens)
    };
    let (copies, echoes): (Vec<&Repeat>, Vec<&Repeat>) = features.repeats.iter().partition(is_copy);
    // One finding for all copies, with no evidence: shortening the repeated part must not read as a new fault.
    if let Some(first) = copies.first() {
        let message =
            msg!("finding.copied", text = prose::excerpt(first.span.of(case.text()?), QUOTED), count = copies.len());
        findings.push(Finding {
            spans: copies.iter().map(|repeat| repeat.span).collect(),
            excess: share(copies.iter().map(|repeat| repeat.tokens).sum()),
            removable: true,
            ..Finding::new(Rule::Repetition, Severity::Block, message)
        });
    }
    for repeat in
        echoes.into_iter().filter(|repeat| (repeat.times == 3 && repeat.narration > 0) || repeat.tokens >= passage)
    {
        let text = prose::excerpt(repeat.span.of(case.text()?), QUOTED);
        findings.push(
            Finding::new(Rule::Repetition, Severity::Warn, msg!("finding.refrain", text = &text, times = repeat.times))
                .at(repeat.span, &text),
        );
    }
    Ok(())
}

fn across(case: &Case<'_>) -> Result<Option<Finding>> {
    let (features, known) = (case.features, case.chain.sources(case.report));
    let mut sources = BTreeMap::new();
    let mut spans: Vec<Span> = Vec::new();
    for paragraph in &features.paragraphs {
        let own = features.fingerprints_of(paragraph);
        let mut matches = 0;
        for source in own.iter().filter_map(|&fingerprint| known.before(fingerprint, case.report.id)) {
            *sources.entry(source).or_insert(0_usize) += 1;
            matches += 1;
        }
        if matches > 0 && matches * 3 >= own.len() {
            spans.push(paragraph.span);
        }
    }
    let matches: usize = sources.values().sum();
    let share = matches as f64 / features.fingerprints.len().max(1) as f64;
    let Some((&source, &shared)) = sources.iter().max_by_key(|(_, count)| **count) else { return Ok(None) };
    let percent = |share: f64| (share * 100.0).round() as u32;
    let is_retold = |least: f64| matches >= FEWEST_MATCHES && share >= least;
    let taken = if is_retold(RETOLD) { None } else { pasted(case, source, shared)? };
    let message = match taken {
        Some(taken) => msg!("finding.pasted", percent = percent(taken), source = source),
        None if is_retold(ECHOED) => msg!("finding.retold", percent = percent(share), source = source),
        None => return Ok(None),
    };
    let severity = Severity::block_if(is_retold(RETOLD) || taken.is_some());
    Ok(Some(Finding {
        spans,
        evidence: format!("chapter {source}"),
        excess: share,
        ..Finding::new(Rule::Repetition, severity, message)
    }))
}

/// The share of `source` that is here, if it is enough to have been pasted. Fingerprints are only
/// a sample, so where they give cause the two texts are compared in full.
fn pasted(case: &Case<'_>, source: ChapterId, shared: usize) -> Result<Option<f64>> {
    let (book, sizes) = (case.chain.book, &case.lexicon.sizes);
    let Some(path) = book.prose_path(source) else { return Ok(None) };
    if shared < 2 || (shared as f64) < book.features(path)?.fingerprints.len() as f64 * PASTED / 3.0 {
        return Ok(None);
    }
    let original = Quotable::new(&book.read(path)?.unwrap_or_default());
    let copied = original.shared_with(&Quotable::new(case.text()?), sizes.shingle);
    let taken = copied as f64 / original.tokens().max(1) as f64;
    Ok((taken >= PASTED && copied >= PASTED_PASSAGES * sizes.passage as usize).then_some(taken))
}

/// The runs of paragraphs, numbered as hunks count them, that are blocked as an earlier chapter's and
/// stand there word for word.
pub fn copied_runs(chain: &Chain<'_>, report: &Report, text: &str) -> Result<Vec<Range<usize>>> {
    let blocks = report.blocks().filter(|block| block.rule == Rule::Repetition && !block.removable);
    let blocked: Vec<Span> = blocks.flat_map(|block| &block.spans).copied().collect();
    if blocked.is_empty() {
        return Ok(Vec::new());
    }
    let known = chain.sources(report);
    let paragraphs = report.features.paragraphs.iter().filter(|paragraph| blocked.contains(&paragraph.span));
    let fingerprints = paragraphs.flat_map(|paragraph| report.features.fingerprints_of(paragraph));
    let sources: BTreeSet<_> = fingerprints.filter_map(|&one| known.before(one, report.id)).collect();
    let mut originals = Vec::new();
    for path in sources.into_iter().filter_map(|source| chain.book.prose_path(source)) {
        originals.push(Quotable::new(&chain.book.read(path)?.unwrap_or_default()));
    }
    let is_copy = |span: Span| originals.iter().any(|original| original.find(span.of(text)).is_some());
    let lines = prose::lines(text).enumerate().filter(|(_, line)| line.kind == LineKind::Prose && is_copy(line.span));
    let copies: Vec<_> = lines.map(|(number, line)| (number, line.span)).collect();
    let runs = copies.chunk_by(|one, next| one.0 + 1 == next.0);
    // A short line that two chapters share is a copy only among others.
    let runs = runs.filter(|run| run.iter().any(|(_, span)| blocked.contains(span)));
    Ok(runs.map(|run| run[0].0..run[0].0 + run.len()).collect())
}
