//! The book's own rules are kept.

use super::{Case, Finding, Rule, examples};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{Scan, Span, Voice};
use crate::story::{HouseRule, Within};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let rules = &case.chain.book.settings().rules;
    for rule in rules.iter().filter(|rule| rule.chapters.contains(&case.report.id.number())) {
        let spans = breaches(case, rule, case.text()?);
        if spans.is_empty() {
            continue;
        }
        let (name, text, count) = (&rule.name, examples(case.text()?, &spans), spans.len());
        let message = match rule.advice.as_str() {
            "" => msg!("finding.house_rule", name = name, text = text, count = count),
            advice => msg!("finding.house_advice", name = name, text = text, count = count, advice = advice),
        };
        let finding = Finding::new(Rule::HouseRule, Severity::block_if(rule.block), message).over(spans, name);
        findings.push(Finding { hint: rule.advice.clone(), ..finding });
    }
    Ok(())
}

fn breaches(case: &Case<'_>, rule: &HouseRule, text: &str) -> Vec<Span> {
    let (features, mut scan, mut spans) = (case.features, Scan::default(), Vec::new());
    let found: Vec<Span> = rule.banned.0.find_iter(text).map(|found| Span::new(found.range())).collect();
    for together in found.chunk_by(|one, next| features.paragraph_at(one.start) == features.paragraph_at(next.start)) {
        let Some(paragraph) = features.paragraph_at(together[0].start).map(|index| features.paragraphs[index].span)
        else {
            continue;
        };
        let words = paragraph.of(text);
        if rule.near.as_ref().is_some_and(|near| !near.0.is_match(words))
            || rule.unless.as_ref().is_some_and(|unless| unless.0.is_match(words))
        {
            continue;
        }
        if rule.within.is_some() {
            scan.read(text, paragraph);
        }
        let counts = |span: &&Span| {
            let is_told = || scan.voice_at(span.start) == Voice::Narration;
            !span.is_empty()
                && paragraph.contains(span.start)
                && rule.within.is_none_or(|within| is_told() == (within == Within::Narration))
        };
        spans.extend(together.iter().filter(counts));
    }
    spans
}
