//! Nobody is named before the story introduces them.

use std::collections::BTreeMap;

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::Span;
use crate::story::{ChapterId, Naming, PersonId};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let roster = case.chain.book.roster();
    let mut seen = BTreeMap::<PersonId, Vec<Span>>::new();
    for mention in &case.features.mentions {
        if let Some((person, Naming::Whole | Naming::Given)) = roster.meaning(mention.name) {
            seen.entry(person).or_default().push(mention.span);
        }
    }
    for (person, spans) in seen {
        if let Some(entrance) = entrance(case, person)?.filter(|&entrance| entrance > case.report.id) {
            let name = roster.person(person).name();
            let finding = Finding::new(
                Rule::EarlyName,
                Severity::Warn,
                msg!("finding.early_name", name = name, entrance = entrance),
            );
            findings.push(Finding { spans, evidence: name.to_owned(), ..finding });
        }
    }
    Ok(())
}

/// As the cast entry says, or else as the cards plan it for somebody who is new to the book.
fn entrance(case: &Case<'_>, person: PersonId) -> Result<Option<ChapterId>> {
    let (chain, roster) = (case.chain, case.chain.book.roster());
    let Some(character) = chain.book.character(person) else { return Ok(None) };
    let Some(card) = case.card.filter(|card| !card.cast.is_empty() && character.profile.introduced.is_none()) else {
        return Ok(character.profile.introduced);
    };
    let is_new = chain.first_mention(person)?.is_none_or(|first| first >= case.report.id);
    if !is_new || roster.named_by(&roster.names.locate(&card.text)).any(|named| named == person) {
        return Ok(None);
    }
    chain.first_casting(person)
}
