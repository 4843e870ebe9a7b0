//! The author's word on the story: canon, answers, skipped stages and settled debts.

use std::collections::BTreeMap;

use super::drafts::exempt;
use super::{inspect, ledgers, notes};
use crate::gate::Chain;
use crate::message::Result;
use crate::plan::debt::{self, Among, Cause, Concern, Tier};
use crate::plan::health::Check;
use crate::plan::keeping::entries;
use crate::plan::{Actor, decisions};
use crate::prose::{Key, Mark, narrow};
use crate::store::{Act, Operation, Store};
use crate::story::{
    Answer, Author, Book, BookPath, ChapterId, Decision, DecisionId, Profile, Scope, Skip, Skips, Stage, record,
};
use crate::{failed, refused};

/// The pending entry with this name or path.
fn pending<'a>(book: &'a dyn Book, name: &str) -> Result<&'a Profile> {
    let named = book.profiles().filter(|profile| profile.path.as_str() == name || profile.is_called(name));
    match named.max_by_key(|profile| profile.pending) {
        Some(Profile { fault: Some(fault), .. }) => Err(fault.clone()),
        Some(profile) if profile.pending => Ok(profile),
        Some(profile) => Err(refused!("error.already_canon", name = profile.name())),
        None => Err(failed!("error.no_pending", name = name)),
    }
}

/// Makes pending entries canon, or with `keep` false takes them out of the book. Gives their names.
pub fn rule_on(store: &Store, author: &Author, names: &[String], keep: bool) -> Result<Vec<String>> {
    store.transact(Actor::Author(author), |transaction| {
        let profiles = names.iter().map(|name| pending(transaction.book(), name)).collect::<Result<Vec<_>>>()?;
        for profile in &profiles {
            transaction.set(profile.path.clone(), keep.then(|| profile.as_canon().into()));
        }
        let names: Vec<String> = profiles.iter().map(|profile| profile.name().to_owned()).collect();
        Ok((Operation::new(if keep { Act::Canon } else { Act::Discard }, []).detail(&names.join(", ")), names))
    })
}

/// `answer` is an option's number, or the author's own words. Gives it in words.
pub fn answer(store: &Store, author: &Author, id: DecisionId, answer: &str, revisit_if: &[String]) -> Result<String> {
    store.transact(Actor::Author(author), |transaction| {
        let book = transaction.book();
        let mut decision: Decision = book.record(&id.path())?.ok_or_else(|| failed!("error.no_decision", id = id))?;
        let unfit = || failed!("error.no_answer", id = id, count = decision.options.len());
        let number = answer.trim().chars().map(narrow).collect::<String>().parse::<usize>();
        let text = match number.clone() {
            Ok(number) => {
                let option = number.checked_sub(1).and_then(|index| decision.options.get(index)).ok_or_else(unfit)?;
                [option.text.as_str(), &option.then].join(" ").trim().to_owned()
            }
            Err(_) => Some(answer.trim()).filter(|words| !words.is_empty()).ok_or_else(unfit)?.to_owned(),
        };
        for condition in revisit_if.iter().map(|condition| condition.trim()).filter(|condition| !condition.is_empty()) {
            decisions::standing(book, condition).ok_or_else(|| failed!("error.no_condition", text = condition))?;
            decision.revisit_if.push(condition.to_owned());
        }
        let is_planned = decision.card.take().is_some() && book.card(decision.chapter)?.is_some();
        if is_planned && number != Ok(decision.recommended) && book.prose_path(decision.chapter).is_none() {
            notes::return_card(transaction, decision.chapter, &format!("{} → {text}", decision.question))?;
        }
        let given = decisions::given(book, &decision);
        let answer = Some(Answer { text: text.clone(), channel: author.channel(), at: record::now(), given });
        transaction.put(id.path(), &Decision { answer, ..decision })?;
        Ok((Operation::new(Act::Answer, []).detail(&id.to_string()), text))
    })
}

pub fn skip(store: &Store, author: &Author, stage: Stage, reason: &str) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let skip = Skip {
            stage,
            reason: reason.trim().to_owned(),
            person: store.person()?,
            channel: author.channel(),
            at: record::now(),
        };
        transaction.update(BookPath::skips(), |skips: &mut Skips| skips.all.push(skip))?;
        Ok((Operation::new(Act::Skip, []).detail(stage.id()), ()))
    })
}

/// Adds a line to the premise, unless it is there already.
pub fn state_premise(store: &Store, author: &Author, line: &str) -> Result<()> {
    store.transact(Actor::Author(author), |transaction| {
        let (book, path) = (transaction.book(), BookPath::premise());
        if !book.document(&path)?.lines().any(|known| Key::of(known) == Key::of(line))
            && let Some(change) = entries::appended(book, path.clone(), line)
        {
            transaction.write(change.path, &change.text);
        }
        Ok((Operation::new(Act::Edit, []).detail(path.as_str()), ()))
    })
}

/// Which debts are meant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owed {
    One(Mark),
    /// All of a chapter's, and its changed facts.
    Chapter(ChapterId),
    Changes(ChapterId),
    Backfill,
}

/// Records that these may stand. Gives how many there were.
pub fn settle(store: &Store, author: &Author, owed: &[Owed], reason: &str) -> Result<usize> {
    store.transact(Actor::Author(author), |transaction| {
        let chain = Chain::new(transaction.book());
        let reports = inspect::reports(&chain)?;
        let reports: Vec<_> = reports.iter().collect();
        let among = |among| debt::concerns(chain.book, &reports, among);
        let (all, backfill) = ([among(Among::Debt)?, among(Among::Health)?].concat(), among(Among::Backfill)?);
        let mut chosen = BTreeMap::<(ChapterId, bool), BTreeMap<Mark, &Concern>>::new();
        let mut count = 0;
        for &owed in owed {
            let is_meant = |concern: &&Concern| match owed {
                Owed::One(id) => concern.id() == id,
                Owed::Chapter(id) => {
                    concern.chapter == id && (concern.can_settle() || concern.cause == Cause::Check(Check::ChangedFact))
                }
                Owed::Changes(id) => concern.chapter == id && concern.cause == Cause::Check(Check::ChangedFact),
                Owed::Backfill => backfill.contains(concern),
            };
            for concern in all.iter().filter(is_meant) {
                chosen.entry((concern.chapter, concern.tier == Tier::Hard)).or_default().insert(concern.id(), concern);
            }
        }
        for (&(id, hard), concerns) in &chosen {
            let mut findings = Vec::new();
            for concern in concerns.values() {
                match concern.cause {
                    Cause::Check(Check::ChangedFact) => _ = ledgers::settle_changes(transaction, id)?,
                    _ if concern.can_settle() => findings.push(concern.finding.clone()),
                    _ => return Err(refused!("error.must_mend", what = concern.message.clone())),
                }
                count += 1;
            }
            if hard && reason.trim().is_empty() {
                return Err(failed!("error.no_settling_reason", chapter = id));
            } else if !findings.is_empty() {
                exempt(store, transaction, author, id, Scope::Settle { hard }, findings, reason)?;
            }
        }
        let chapters = chosen.keys().map(|(id, _)| *id).collect::<std::collections::BTreeSet<_>>();
        if count == 0 {
            Err(refused!("error.nothing_owed"))
        } else {
            Ok((Operation::new(Act::Settle, chapters.into_iter().take(20)), count))
        }
    })
}
