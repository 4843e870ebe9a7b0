//! Words that a platform's moderation may stop at. It matches words, and understands nothing.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::{Message, Result};
use crate::prose::{Paragraph, Scan, Sign, Span};

/// How many tokens apart a child and something sexual can be and still be read together.
const NEAR: usize = 100;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let mut scan = Scan::default();
    for &category in &case.chain.reviews.sensitive {
        let is_touched =
            |one: &&Paragraph| one.signs.has(category) && (category != Sign::Minor || one.signs.has(Sign::Erotica));
        for paragraph in case.features.paragraphs.iter().filter(is_touched) {
            let text = case.text()?;
            scan.read(text, paragraph.span);
            let hits = |sign| case.lexicon.signs.find(&scan.tokens).filter(move |(_, (signs, _))| signs.has(sign));
            let sexual: Vec<usize> = hits(Sign::Erotica).map(|(range, _)| range.start).collect();
            let is_near = |at: usize| {
                sexual.get(sexual.partition_point(|other| other + NEAR < at)).is_some_and(|&other| other <= at + NEAR)
            };
            let spans: Vec<Span> = hits(category)
                .filter(|(range, _)| category != Sign::Minor || is_near(range.start))
                .map(|(range, _)| scan.tokens[range.start].span.through(scan.tokens[range.end - 1].span))
                .collect();
            let Some(words) = spans.first().map(|span| span.of(text)) else { continue };
            let message =
                Message { args: vec![("text".into(), words.into())], ..Message::named("sensitive", category.id()) };
            findings.push(
                Finding::new(Rule::Sensitivity, Severity::Warn, message)
                    .over(spans, &format!("{} {words}", category.id())),
            );
        }
    }
    Ok(())
}
