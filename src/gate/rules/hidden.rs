//! Whoever the card hides stays off the page, and whoever it bars stays off the stage.

use std::collections::BTreeMap;

use super::{Case, Finding, Rule};
use crate::gate::{HiddenNames, Severity};
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Conduct, Scan, Span};
use crate::story::Card;

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let Some(card) = case.card else { return Ok(()) };
    barred(case, card, findings)?;
    if card.hidden.is_empty() {
        return Ok(());
    }
    let (names, text) =
        (HiddenNames::new(card.hidden.iter().map(String::as_str), case.chain.book.roster()), case.text()?);
    let mut grouped = BTreeMap::<_, Vec<Span>>::new();
    for sighting in names.sightings(text) {
        grouped.entry((sighting.person, sighting.certain)).or_default().push(sighting.span);
    }
    for ((person, certain), spans) in grouped {
        let (found, count) = (spans[0].of(text), spans.len());
        let message = match certain {
            true => msg!("finding.hidden", name = person, text = found, count = count),
            false => msg!("finding.maybe_hidden", name = person, text = found),
        };
        let finding = Finding::new(Rule::HiddenCharacter, Severity::block_if(certain), message);
        findings.push(Finding { spans, evidence: person.to_owned(), excess: count as f64 / 10.0, ..finding });
    }
    Ok(())
}

/// Somebody who may not appear may still be spoken of.
fn barred(case: &Case<'_>, card: &Card, findings: &mut Vec<Finding>) -> Result<()> {
    let (features, roster, mut scan) = (case.features, case.chain.book.roster(), Scan::default());
    for ban in &card.bans.entrances {
        let Some(person) = roster.named_by(&roster.names.locate(ban)).next() else { continue };
        let text = case.text()?;
        let mut mentions =
            features.mentions.iter().filter(|mention| roster.named_by(&[**mention]).any(|one| one == person));
        let entrance = mentions.find(|mention| {
            let paragraph =
                features.paragraph_at(mention.span.start).map(|at| features.paragraphs[at].span).unwrap_or_default();
            scan.read(text, paragraph);
            prose::conduct(&scan, text, mention.span, features.mentions_in(paragraph), case.lexicon) != Conduct::Named
        });
        findings.extend(entrance.map(|mention| {
            let message = msg!("finding.barred", name = roster.person(person).name(), ban = ban);
            Finding::new(Rule::HiddenCharacter, Severity::Warn, message).at(mention.span, ban)
        }));
    }
    Ok(())
}
