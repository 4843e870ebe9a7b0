//! What is amiss in the book as a whole, beyond what the gates find in any one chapter.

use std::collections::BTreeMap;

use super::debt::{Cause, Concern, Tier};
use super::promises::{self, Term};
use super::{changes, pending_cards, upkeep};
use crate::message::{Error, Message, Result};
use crate::msg;
use crate::prose::{Key, is_ideograph};
use crate::story::ledger::{Kind, State};
use crate::story::{Book, BookPath, ChapterId, Folder, Step};

/// An arc is stalled after this many chapters without a change.
const STALLED: u32 = 15;
const MOST_DELAYS: usize = 3;
/// Somebody who is in this many chapters' ledgers deserves a cast entry.
const REGULAR: usize = 3;

crate::named_enum! {
    pub enum Check {
        Malformed = "malformed",
        StaleLedger = "stale_ledger",
        StaleRecap = "stale_recap",
        ChangedFact = "changed_fact",
        StrayLedger = "stray_ledger",
        StalledArc = "stalled_arc",
        Overdue = "overdue",
        Unplanted = "unplanted",
        Postponed = "postponed",
        ChapterGap = "chapter_gap",
        MissingCast = "missing_cast",
        SplitIdentity = "split_identity",
        SharedName = "shared_name",
        UnmetPromise = "unmet_promise",
    }
}

impl Check {
    fn tier(self) -> Tier {
        match self {
            Self::Malformed => Tier::Hard,
            Self::StaleLedger
            | Self::ChangedFact
            | Self::StalledArc
            | Self::Overdue
            | Self::ChapterGap
            | Self::UnmetPromise => Tier::Major,
            _ => Tier::Minor,
        }
    }

    /// False for what must be mended, refreshed or seen to, and can't be waved through.
    pub fn can_settle(self) -> bool {
        !matches!(self, Self::Malformed | Self::StaleLedger | Self::ChangedFact)
    }

    fn at(self, chapter: ChapterId, path: &BookPath, line: u32, evidence: &str, message: Message) -> Concern {
        Concern::new(Cause::Check(self), self.tier(), chapter, path.clone(), line, evidence, message)
    }

    fn at_step(self, book: &dyn Book, step: &Step, evidence: &str, message: Message) -> Concern {
        self.at(step.chapter, &book.ledger_path(step.chapter), step.line, evidence, message)
    }
}

/// For what belongs to no chapter.
const WHOLE_BOOK: ChapterId = ChapterId::numbered(0);

/// Every malformed ledger, cast and world file.
pub fn faults(book: &dyn Book) -> Vec<(&BookPath, &Error)> {
    let ledgers = book.ledgers().iter().filter_map(|filed| Some((&filed.path, filed.ledger.as_ref().err()?)));
    ledgers.chain(book.profiles().filter_map(|profile| Some((&profile.path, profile.fault.as_ref()?)))).collect()
}

pub fn concerns(book: &dyn Book) -> Result<Vec<Concern>> {
    let fault = |(path, fault): (&BookPath, &Error)| {
        Check::Malformed.at(
            path.ledger().unwrap_or(WHOLE_BOOK),
            path,
            fault.line().unwrap_or(1),
            path.as_str(),
            fault.message.clone(),
        )
    };
    let mut found: Vec<Concern> = faults(book).into_iter().map(fault).collect();
    records(book, &mut found)?;
    tracks(book, &mut found);
    found.extend(people(book)?);
    let numbers: Vec<u32> =
        book.all_prose().iter().filter(|(id, _)| !id.is_lettered()).map(|(id, _)| id.number()).collect();
    for pair in numbers.windows(2).filter(|pair| pair[0] + 1 < pair[1]) {
        let (first, last) = (ChapterId::numbered(pair[0] + 1), ChapterId::numbered(pair[1] - 1));
        let missing = if first == last { first.to_string() } else { format!("{first}–{last}") };
        let after = book.prose_path(last.next()).cloned().unwrap_or_else(BookPath::outline);
        found.push(Check::ChapterGap.at(first, &after, 1, &missing, msg!("health.gap", chapters = &missing)));
    }
    for promise in promises::promises(book)?.into_iter().filter(|promise| promise.is_unmet(book)) {
        let (name, keywords) = (&promise.name, promise.keywords.clone());
        let (round, message) = match promise.term {
            Term::Every(count) => (
                numbers.len() as u32 / count,
                msg!("health.promise_lapsed", name = name, count = count, keywords = keywords),
            ),
            Term::By(chapter) => {
                (chapter, msg!("health.promise_late", name = name, chapter = chapter, keywords = keywords))
            }
        };
        found.push(Check::UnmetPromise.at(
            WHOLE_BOOK,
            &BookPath::premise(),
            promise.line,
            &format!("{name} {round}"),
            message,
        ));
    }
    Ok(found)
}

/// Derived records that are behind their sources.
fn records(book: &dyn Book, found: &mut Vec<Concern>) -> Result<()> {
    for id in upkeep::behind(book)? {
        found.push(Check::StaleLedger.at(id, &book.ledger_path(id), 1, "", msg!("health.stale_ledger", chapter = id)));
    }
    for page in book.memory().pages.iter().filter(|page| page.id != WHOLE_BOOK && book.prose_path(page.id).is_none()) {
        found.push(Check::StrayLedger.at(page.id, &page.path, 1, "", msg!("health.stray_ledger", chapter = page.id)));
    }
    for recap in book.recaps()?.into_iter().filter(|recap| recap.is_stale(book)) {
        let message = if recap.is_keepers {
            msg!("health.stale_recap", path = &recap.path)
        } else {
            msg!("health.own_recap", path = &recap.path)
        };
        let evidence = recap.stretch.source(book).to_string();
        found.push(Check::StaleRecap.at(ChapterId::numbered(recap.stretch.first), &recap.path, 1, &evidence, message));
    }
    let impacts = changes::impacts(book)?;
    for group in impacts.chunk_by(|one, other| one.chapter == other.chapter) {
        let (id, topics) =
            (group[0].chapter, group.iter().map(|impact| impact.shift.topic.as_str()).take(3).collect::<Vec<_>>());
        found.push(Check::ChangedFact.at(
            id,
            &book.ledger_path(id),
            1,
            "",
            msg!("health.changed", chapter = id, count = group.len(), topics = topics),
        ));
    }
    Ok(())
}

fn tracks(book: &dyn Book, found: &mut Vec<Concern>) {
    let (memory, roster) = (book.memory(), book.roster());
    let Some(&(last, _)) = book.all_prose().last() else { return };
    // An arc may be moving, or a thread planted, in chapters that nobody has read yet.
    let unread = upkeep::unread(book);
    let mut arcs = BTreeMap::<Key, &Step>::new();
    for track in memory.tracks() {
        let (Some(first), Some(latest)) = (track.steps.first(), track.steps.last()) else { continue };
        let (topic, kind) = (first.claim.topic(), track.slot.kind);
        if let Some(open) = track.open_before(last.after()).filter(|open| open.is_overdue(last.after())) {
            let due = open.due.unwrap_or_default();
            let message = msg!("health.overdue", topic = &topic, since = open.first.chapter, due = due);
            found.push(Check::Overdue.at_step(book, open.first, &format!("{topic} {due}"), message));
        }
        let delays = track.steps.iter().filter(|step| step.claim.state == Some(State::Rescheduled)).count();
        if delays > MOST_DELAYS && track.open_before(last.after()).is_some() {
            found.push(Check::Postponed.at_step(
                book,
                latest,
                &topic,
                msg!("health.postponed", topic = &topic, count = delays),
            ));
        }
        if first.claim.state == Some(State::PaidOff) && unread.iter().all(|&id| id > first.chapter) {
            found.push(Check::Unplanted.at_step(
                book,
                first,
                &topic,
                msg!("health.unplanted", topic = &topic, chapter = first.chapter),
            ));
        }
        if kind == Kind::Arc {
            let moved = track
                .steps
                .iter()
                .rev()
                .take_while(|step| step.claim.agrees_with(&latest.claim))
                .last()
                .unwrap_or(latest);
            arcs.entry(track.slot.subject)
                .and_modify(|step| *step = if moved.chapter > step.chapter { moved } else { step })
                .or_insert(moved);
        }
    }
    for (subject, step) in arcs {
        let since = |id: &ChapterId| *id > step.chapter;
        let idle = (last.number().saturating_sub(step.chapter.number()))
            .saturating_sub(unread.iter().filter(|id| since(id)).count() as u32);
        // Somebody who has left the story has no arc to stall.
        let is_on_stage = roster.find_key(subject).is_none_or(|person| {
            let mut recent =
                book.written().iter().rev().take(STALLED as usize).filter_map(|one| one.features.as_ref().ok());
            recent.any(|features| roster.named_by(&features.mentions).any(|named| named == person))
        });
        if idle >= STALLED && is_on_stage && memory.death_before(subject, last.after()).is_none() {
            let message = msg!("health.stalled", name = step.claim.subject(), chapter = step.chapter, count = idle);
            found.push(Check::StalledArc.at_step(book, step, step.claim.subject(), message));
        }
    }
}

/// People with no cast entry, one person under two names, and one name for two people.
pub fn people(book: &dyn Book) -> Result<Vec<Concern>> {
    let (memory, roster, mut found) = (book.memory(), book.roster(), Vec::new());
    let is_cast = |key: Key| roster.find_key(key).is_some_and(|person| roster.person(person).entry.is_some());
    let mut strangers = BTreeMap::<Key, Vec<&Step>>::new();
    for track in memory.tracks().iter().filter(|track| track.slot.kind != Kind::Thread && !track.slot.is_readers()) {
        for step in track.steps.iter().filter(|step| !is_cast(step.claim.slot.subject)) {
            strangers.entry(step.claim.slot.subject).or_default().push(step);
        }
    }
    let known: Vec<&str> = roster.people().map(|(_, person)| person.name()).collect();
    for steps in strangers.values_mut() {
        steps.sort_by_key(|step| step.chapter);
        let (first, name) = (steps[0], steps[0].claim.subject());
        let is_person = steps.iter().any(|step| step.claim.kind() != Kind::Fact || step.claim.slot.is_life());
        let chapters = steps.chunk_by(|one, other| one.chapter == other.chapter).count();
        let mut namesakes = known.iter().filter(|whole| is_short_for(name, whole));
        if let Some(whole) = namesakes.next().filter(|_| namesakes.next().is_none()) {
            found.push(Check::SplitIdentity.at_step(
                book,
                first,
                name,
                msg!("health.split", name = name, whole = *whole),
            ));
        } else if is_person && chapters >= REGULAR {
            found.push(Check::MissingCast.at_step(
                book,
                first,
                name,
                msg!("health.uncast", name = name, count = chapters),
            ));
        }
    }
    for id in pending_cards(book).chain(book.ids(Folder::Drafts)) {
        let names = book.card(id)?.map(|card| [card.cast, card.hidden].concat()).unwrap_or_default();
        for name in names.iter().filter(|name| !is_cast(Key::of(name))) {
            let concern = Check::MissingCast.at(
                id,
                &book.path(Folder::Cards, id),
                1,
                name,
                msg!("health.uncast_card", name = name, chapter = id),
            );
            if found.iter().all(|other: &Concern| other.finding != concern.finding) {
                found.push(concern);
            }
        }
    }
    let mut owners = BTreeMap::new();
    for profile in book.cast().iter().map(|one| &one.profile) {
        for name in &profile.names {
            let owner = *owners.entry(Key::of(name)).or_insert(&profile.path);
            if *owner != profile.path {
                found.push(Check::SharedName.at(
                    WHOLE_BOOK,
                    &profile.path,
                    1,
                    name,
                    msg!("health.shared", name = name, other = owner),
                ));
            }
        }
    }
    Ok(found)
}

/// 老邵 for 邵怀礼, or "Mr Crane" for "Aldous Crane". 大海 is not short for 海慕白.
fn is_short_for(name: &str, whole: &str) -> bool {
    if Key::of(name) == Key::of(whole) {
        false
    } else if name.chars().all(is_ideograph) {
        let family = name.strip_prefix(['老', '小']).filter(|family| family.chars().count() == 1);
        family.map_or_else(|| name.chars().count() > 1 && whole.ends_with(name), |family| whole.starts_with(family))
    } else {
        let short = ["Mr ", "Mr. ", "Dr ", "Dr. ", "Captain ", "Old "]
            .iter()
            .find_map(|title| name.strip_prefix(title))
            .unwrap_or(name);
        whole.contains(' ') && short.starts_with(char::is_uppercase) && whole.split(' ').any(|part| part == short)
    }
}
