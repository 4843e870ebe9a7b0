//! Nobody is described as they were before something changed.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{Key, Quotable, Scan, Span, Word};
use crate::story::ledger::Hand;
use crate::story::{PersonId, Step};

/// People go back to places, so an old one is no sign of a slip.
const PLACES: [&str; 8] = ["location", "place", "whereabouts", "位置", "所在", "所在地", "地点", "地點"];

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let (book, id) = (case.chain.book, case.report.id);
    let (roster, memory) = (book.roster(), book.memory());
    if memory.pages.is_empty() {
        return Ok(());
    }
    let places = PLACES.map(Key::of);
    let mut wording = String::new();
    for person in case.by_person().map(|mentions| mentions[0].person) {
        // A value of less than four letters or two Han characters describes nobody, and has no trace.
        for former in memory.replaced(roster.key_of(person), id) {
            let (text, folded) = (case.text()?, case.folded()?);
            if !folded.may_have(former.trace) {
                continue;
            }
            let (track, old, [now, later @ ..]) = former.steps(memory) else { continue };
            let reverts =
                |own: &Step| own.chapter == id && own.value.key == old.value.key && own.claim.hand != Hand::Keeper;
            if places.contains(&track.slot.key) || later.first().is_some_and(reverts) {
                continue;
            }
            old.claim.value().clone_into(&mut wording);
            wording.make_ascii_lowercase();
            let other = Some(track.slot.other).and_then(|key| roster.find_key(key));
            let is_said = |&span: &Span| is_said_of(case, text, span, [Some(person), other], now.claim.value());
            if let Some(span) = folded.find(&wording).map(|at| Span::new(at..at + wording.len())).find(is_said) {
                let (topic, was) = (now.claim.topic(), old.claim.value());
                let message = msg!(
                    "finding.stale_state",
                    topic = &topic,
                    was = was,
                    now = now.claim.value(),
                    since = now.chapter,
                    chapter = id
                );
                findings.push(Finding::new(Rule::StaleState, Severity::Warn, message).at(span, &topic));
            }
        }
    }
    Ok(())
}

/// Whether whole words under `span` share a sentence with these people, in the present and not denied.
fn is_said_of(case: &Case<'_>, text: &str, span: Span, people: [Option<PersonId>; 2], now: &str) -> bool {
    let (features, roster) = (case.features, case.chain.book.roster());
    let Some(paragraph) = features.paragraph_at(span.start).map(|index| features.paragraphs[index].span) else {
        return false;
    };
    let are_named = |within: Span| {
        people.iter().flatten().all(|person| roster.named_by(features.mentions_in(within)).any(|one| one == *person))
    };
    if span.end > paragraph.end || !are_named(paragraph) {
        return false;
    }
    let mut scan = Scan::default();
    scan.read(text, paragraph);
    let words = scan.under(span);
    let sentence = &scan.tokens[scan.sentence_at(words.start)];
    let (Some(first), Some(last)) = (sentence.first(), sentence.last()) else { return false };
    words.len() == Quotable::new(span.of(text)).tokens()
        && are_named(first.span.through(last.span))
        && ![Word::Past, Word::Recall, Word::Negation].iter().any(|&word| case.lexicon.finds(word, sentence))
        && Quotable::new(paragraph.of(text)).find(now).is_none()
}
