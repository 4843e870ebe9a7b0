//! Nobody is named before the story introduces them.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::story::{ChapterId, Naming, PersonId};

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let roster = case.chain.book.roster();
    for mentions in case.by_person() {
        let (person, sure) = (mentions[0].person, || mentions.iter().filter(|one| one.naming != Naming::Doubtful));
        if sure().next().is_none() {
            continue;
        }
        if let Some(entrance) = entrance(case, person)?.filter(|&entrance| entrance > case.report.id) {
            let name = roster.person(person).name();
            let finding = Finding::new(
                Rule::EarlyName,
                Severity::Warn,
                msg!("finding.early_name", name = name, entrance = entrance),
            );
            findings.push(Finding {
                spans: sure().map(|one| one.span).collect(),
                evidence: name.to_owned(),
                ..finding
            });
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
    let is_new = chain.first_mention(person).is_none_or(|first| first >= case.report.id);
    if !is_new || roster.named_by(&roster.names.locate(&card.text)).any(|named| named == person) {
        return Ok(None);
    }
    chain.first_casting(person)
}
