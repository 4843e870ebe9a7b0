//! What the reviewer writes: readings, lessons, questions and advice on repairs.

use super::agent::file_question;
use crate::message::Result;
use crate::plan::reviewing::Review;
use crate::plan::{Actor, decisions};
use crate::prose::TextHash;
use crate::store::{Act, Operation, Store};
use crate::story::{Advice, BookPath, Call, ChapterId, DecisionId, Reading, Work, record};

/// `text` is what was read. With no `review`, records that no usable one could be had.
pub fn write_review(
    store: &Store,
    id: ChapterId,
    text: TextHash,
    review: Option<&Review>,
    bill: &[Call],
) -> Result<Option<DecisionId>> {
    store.transact(Actor::Reviewer(id), |transaction| {
        let book = transaction.book();
        transaction.update(Work::path(id), |work: &mut Work| {
            work.unreviewed = review.is_none().then_some(text);
            work.calls.extend_from_slice(bill);
        })?;
        let Some(review) = review.filter(|_| book.prose_path(id).is_some()) else {
            return Ok((Operation::new(Act::Spend, [id]), None));
        };
        let reading = Reading { text, dropped: review.dropped, points: review.points.clone() };
        transaction.write(Reading::path(id), &record::render(&reading)?);
        let notes = transaction.text(&BookPath::lessons())?.unwrap_or_default();
        if let Some(taught) = review.taught(&notes, id, book.settings().language) {
            transaction.write(BookPath::lessons(), &taught);
        }
        // A question about a chapter that is already followed by others holds nothing up.
        let question = decisions::worth_asking(book, &review.question, id.next());
        let question = question.filter(|_| book.prose_path(id.next()).is_none());
        let asked = question.map(|decision| file_question(transaction, &decision)).transpose()?;
        Ok((Operation::new(Act::Review, [id]), asked))
    })
}

pub fn write_advice(store: &Store, id: ChapterId, advice: &Advice, bill: &[Call]) -> Result<()> {
    store.transact(Actor::Reviewer(id), |transaction| {
        transaction.update(Work::path(id), |work: &mut Work| {
            if advice.reopened && advice.epoch == work.epoch {
                work.open_epoch();
            }
            work.advice.push(advice.clone());
            work.calls.extend_from_slice(bill);
        })?;
        Ok((Operation::new(Act::Advise, [id]), ()))
    })
}
