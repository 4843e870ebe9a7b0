//! The narration stays in the person that the book is told in.

use super::{Case, Finding, QUOTED, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Conduct, Cue, Features, Scan, Sign, Span};

/// How many earlier chapters must agree before the book is taken to have one person.
const HISTORY: usize = 5;
const FEWEST_SLIPS: usize = 2;
const FEWEST_DEEDS: usize = 3;

#[derive(PartialEq)]
enum Told {
    First,
    Third,
    Unclear,
}

fn told(features: &Features) -> Told {
    match (features.texture.count(Sign::FirstPerson), features.texture.count(Sign::ThirdPerson)) {
        (first @ 5.., third) if first * 3 >= third => Told::First,
        (first, third @ 5..) if first * 20 <= third => Told::Third,
        _ => Told::Unclear,
    }
}

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    if !case.is_sample() {
        return Ok(());
    }
    let earlier: Vec<Told> = case.earlier().take(HISTORY).map(told).filter(|told| *told != Told::Unclear).collect();
    let book_is = |person: Told| earlier.len() >= 2 && earlier.iter().all(|told| *told == person);
    let (own, has_pov) = (told(case.features), case.card.is_some_and(|card| card.pov.is_some()));
    let severity = Severity::by_origin(case.origin);
    if own == Told::First && has_pov {
        let spans = narrator_from_outside(case)?;
        if spans.len() >= FEWEST_DEEDS {
            let message = msg!("finding.narrator_named", name = spans[0].of(case.text()?), count = spans.len());
            findings.push(Finding::new(Rule::Person, severity, message).over(spans, "narrator"));
        }
    } else if book_is(Told::First) {
        if case.features.texture.count(Sign::FirstPerson) == 0 && own == Told::Third && !has_pov {
            findings.push(Finding::new(Rule::Person, severity, msg!("finding.third_person")).over(Vec::new(), "third"));
        }
    } else if book_is(Told::Third) || (own == Told::Third && !earlier.contains(&Told::First)) {
        let spans = slips(case)?;
        if spans.len() >= FEWEST_SLIPS {
            let message = msg!("finding.first_person", text = prose::excerpt(spans[0].of(case.text()?), QUOTED));
            findings.push(Finding::new(Rule::Person, severity, message).over(spans, "first"));
        }
    }
    Ok(())
}

/// Sentences of narration in the first person. A thought, a letter or a verse may be.
fn slips(case: &Case<'_>) -> Result<Vec<Span>> {
    let (mut scan, mut spans) = (Scan::default(), Vec::new());
    let features = case.features;
    for tell in features.texture.told(&[Sign::FirstPerson]).filter(|_| features.texture.count(Sign::FirstPerson) > 1) {
        let (text, Some(index)) = (case.text()?, features.paragraph_at(tell.span.start)) else { continue };
        let paragraph = features.paragraphs[index].span;
        let before = Span::between(paragraph.start, tell.span.start).of(text);
        if before.trim_start().starts_with('>') || before.contains(['*', '_', '：']) {
            continue;
        }
        scan.read(text, paragraph);
        let sentence = &scan.tokens[scan.sentence_at(scan.under(tell.span).start)];
        let is_thought = case.lexicon.cues.find(sentence).any(|(_, cues)| cues.has(Cue::Interior));
        let is_address = sentence.iter().any(|token| ["you", "your", "你", "您"].contains(&token.span.of(text)));
        let whole = sentence.first().zip(sentence.last()).map(|(first, last)| first.span.through(last.span));
        spans.extend(whole.filter(|_| !is_thought && !is_address));
    }
    spans.dedup();
    Ok(spans)
}

/// Where the person whose chapter it is acts under their name.
fn narrator_from_outside(case: &Case<'_>) -> Result<Vec<Span>> {
    let (features, roster) = (case.features, case.chain.book.roster());
    let narrator = case.card.and_then(|card| roster.find(card.pov.as_ref()?));
    let (mut scan, mut spans) = (Scan::default(), Vec::new());
    for paragraph in &features.paragraphs {
        let names = features.mentions_in(paragraph.span);
        let mut own = names
            .iter()
            .filter(|name| narrator.is_some() && roster.meaning(name.name).map(|(id, _)| id) == narrator)
            .peekable();
        if own.peek().is_some() {
            let text = case.text()?;
            scan.read(text, paragraph.span);
            let acts = |span: &Span| prose::conduct(&scan, text, *span, names, case.lexicon) != Conduct::Named;
            spans.extend(own.map(|name| name.span).filter(acts));
        }
    }
    Ok(spans)
}
