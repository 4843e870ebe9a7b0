//! The chapter ends, rather than stops.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Scan, Voice};
use crate::story::Origin;

const ENDINGS: &str = ".!?…。！？．—–―-~～)）]】》\"”'’」』＂";

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (Some(last), Some(character)) = (case.features.paragraphs.last(), case.features.last_character) else {
        return Ok(());
    };
    let by_model = case.origin == Origin::Model;
    let punctuated = ENDINGS.contains(character);
    if punctuated && !by_model {
        return Ok(());
    }
    let text = case.text()?;
    let ending = prose::tail(last.span.of(text), 24);
    let mut scan = Scan::default();
    scan.read(text, last.span);
    let finding = if !punctuated {
        Finding::new(Rule::Truncation, Severity::block_if(by_model), msg!("finding.unfinished", ending = ending))
    } else if scan.tokens.last().is_some_and(|token| scan.voice_at(token.span.start) == Voice::Unclosed) {
        Finding::new(Rule::Truncation, Severity::Warn, msg!("finding.open_quote", ending = ending))
    } else {
        return Ok(());
    };
    let sentence = scan.sentences().last().map_or(last.span, |sentence| sentence[0].span.through(last.span));
    findings.push(finding.at(sentence, ending));
    Ok(())
}
