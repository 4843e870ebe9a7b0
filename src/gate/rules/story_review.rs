//! The reviewer's points, for as long as code can still find what they quote.

use super::{Case, Finding, QUOTED, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Quotable};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (book, id) = (case.chain.book, case.report.id);
    let Some(reading) = case.chain.reading(id)?.filter(|reading| !reading.points.is_empty()) else { return Ok(()) };
    let text = Quotable::new(case.text()?);
    for point in &reading.points {
        let span = text.find(&point.quote);
        // What a chapter leaves out can't be quoted, and any edit may have put it in.
        let is_there = span.is_some() || (point.quote.is_empty() && reading.text == case.features.hash);
        if !is_there || point.against.as_ref().is_some_and(|ground| !ground.stands(book, id)) {
            continue;
        }
        let (lens, problem) = (point.lens.name(), &point.problem);
        let message = match &point.against {
            Some(ground) => msg!(
                "finding.review_against",
                lens = lens,
                problem = problem,
                quote = prose::excerpt(&ground.quote, 2 * QUOTED),
                path = &ground.path
            ),
            None => msg!("finding.review", lens = lens, problem = problem),
        };
        let severity = Severity::block_if(point.contradicts && span.is_some() && point.against.is_some());
        let evidence = if span.is_some() { &point.quote } else { problem };
        let finding = Finding::new(Rule::StoryReview, severity, message);
        findings.push(finding.over(span.into_iter().collect(), &prose::excerpt(evidence, 2 * QUOTED)));
    }
    Ok(())
}
