//! Sheets of the ledgers: one chapter's, the state at any chapter, threads, and what has changed.

use serde_json::{Value, json};

use super::{Handle, Row, Section, Sheet, Tone, Topic, plain};
use crate::message::Result;
use crate::msg;
use crate::ops::story::Owed;
use crate::plan::briefing::open_line;
use crate::plan::{changes, upkeep};
use crate::story::ledger::{Claim, Hand, Kind, Part};
use crate::story::{Book, ChapterId, Freshness, Step, Track};

const STATE: [Section; 7] = [
    Section::Errors,
    Section::Facts,
    Section::Relations,
    Section::Arcs,
    Section::Knowledge,
    Section::Threads,
    Section::Pledges,
];

fn claim_data(claim: &Claim, chapter: ChapterId) -> Value {
    let mut data = json!({ "kind": claim.kind(), "chapter": chapter, "by": if claim.hand == Hand::Keeper { "keeper" } else { "author" } });
    for (part, name, text) in claim.fields().filter(|(part, ..)| *part != Part::Stamp) {
        data[name] = match part {
            Part::Due => json!(claim.due),
            Part::Value if claim.kind() == Kind::Knowledge => json!(text == "true"),
            _ => json!(text),
        };
    }
    data
}

pub(super) fn step_row(book: &dyn Book, section: Section, step: &Step) -> Row {
    let Step { chapter, line, claim, .. } = step;
    Row::new(section, chapter, plain(&claim.line(book.settings().language)), claim_data(claim, *chapter))
        .at(&book.ledger_path(*chapter), *line)
        .held_by(Handle::Claim(*chapter, claim.clone()))
}

pub(super) fn evidence(claim: &Claim) -> Option<crate::message::Message> {
    (!claim.evidence().is_empty()).then(|| msg!("sheet.evidence", text = claim.evidence()))
}

/// The ledgers that a sheet about the chapters before `next` had to do without.
pub(super) fn fault_rows(book: &dyn Book, next: Option<ChapterId>) -> Vec<Row> {
    let faults = book.memory().faults.iter().filter(|(id, _)| next.is_none_or(|next| *id < next));
    let row = |(id, fault): &(ChapterId, crate::message::Error)| {
        Row::new(Section::Errors, "", fault.message.clone(), json!({}))
            .at(&book.ledger_path(*id), fault.line().unwrap_or(1))
            .toned(Tone::Bad)
    };
    faults.map(row).collect()
}

fn last_chapter(book: &dyn Book) -> ChapterId {
    let written = book.all_prose().last().map(|(id, _)| *id);
    written.max(book.ledgers().last().map(|filed| filed.id)).unwrap_or(ChapterId::numbered(0))
}

fn open_row(book: &dyn Book, track: &Track, next: ChapterId) -> Option<Row> {
    let open = track.open_before(next)?;
    let section = if track.slot.kind == Kind::Thread { Section::Threads } else { Section::Pledges };
    let (mut row, overdue) = (step_row(book, section, open.first), open.is_overdue(next));
    (row.data["due"], row.data["overdue"], row.data["last"]) =
        (json!(open.due), json!(overdue), json!(open.last.chapter));
    let line = open_line(&open, book.settings().language);
    Some(if overdue {
        Row { text: msg!("sheet.overdue", text = line), ..row }.toned(Tone::Warn)
    } else {
        Row { text: plain(&line), ..row }
    })
}

pub(super) fn state(book: &dyn Book, chapter: Option<ChapterId>) -> Sheet {
    let chapter = chapter.unwrap_or_else(|| last_chapter(book));
    // A prologue comes after chapter 0, which is the state before the story.
    let next = chapter.after();
    let mut tracks: Vec<&Track> = book.memory().tracks().iter().collect();
    tracks.sort_by_key(|track| track.steps.first().map(|step| step.claim.subject()));
    let rows = tracks.into_iter().filter_map(|track| match track.slot.kind {
        Kind::Thread | Kind::Pledge => open_row(book, track, next),
        kind => Some(step_row(book, STATE[kind as usize + 1], track.before(next).last()?)),
    });
    let rows = fault_rows(book, Some(next)).into_iter().chain(rows).collect();
    Sheet::new(msg!("sheet.state", chapter = chapter), &STATE, rows, msg!("sheet.no_state")).and("chapter", chapter)
}

pub(super) fn threads(book: &dyn Book) -> Sheet {
    let next = last_chapter(book).after();
    let mut tracks: Vec<&Track> =
        book.memory().tracks().iter().filter(|track| matches!(track.slot.kind, Kind::Thread | Kind::Pledge)).collect();
    tracks.sort_by_key(|track| track.open_before(next).and_then(|open| open.due).unwrap_or(u32::MAX));
    let closed = |track: &Track| Some(step_row(book, Section::Closed, track.steps.last()?).toned(Tone::Quiet));
    let rows = tracks.into_iter().filter_map(|track| open_row(book, track, next).or_else(|| closed(track)));
    let rows = fault_rows(book, None).into_iter().chain(rows).collect();
    Sheet::new(
        msg!("sheet.threads"),
        &[Section::Errors, Section::Threads, Section::Pledges, Section::Closed],
        rows,
        msg!("sheet.no_state"),
    )
}

pub(super) fn ledger(book: &dyn Book, id: ChapterId) -> Result<Sheet> {
    if let Some((_, fault)) = book.memory().faults.iter().find(|(chapter, _)| *chapter == id) {
        return Err(fault.clone());
    }
    let (page, mut rows) = (book.memory().page(id), Vec::new());
    for page in page.into_iter() {
        let (ledger, is_stale) = (&page.ledger, page.freshness == Freshness::Stale);
        let about = |text| Row::new(Section::Summary, "", text, Value::Null).at(&page.path, 1);
        rows.extend(is_stale.then(|| about(msg!("health.stale_ledger", chapter = id)).toned(Tone::Warn)));
        let tags = (!ledger.tags.is_empty()).then(|| plain(&ledger.tags.join(book.settings().language.comma())));
        rows.extend((!ledger.summary.is_empty()).then(|| about(plain(&ledger.summary)).with(tags)));
        for (index, (line, claim)) in ledger.claims.iter().enumerate() {
            let mut row = step_row(book, Section::Entries, &Step::new(id, *line, claim)).with(evidence(claim));
            let is_fallen = page.fallen.contains(&index);
            (row.label, row.data["number"], row.data["stands"]) =
                ((index + 1).to_string(), json!(index + 1), json!(!is_fallen));
            rows.push(match claim.hand {
                _ if is_fallen => Row { text: msg!("sheet.fallen", text = row.text.clone()), ..row }.toned(Tone::Warn),
                Hand::Keeper => row,
                _ => Row { text: msg!("sheet.yours", text = row.text.clone()), ..row },
            });
        }
    }
    let sheet = Sheet::new(
        msg!("sheet.ledger", chapter = id),
        &[Section::Summary, Section::Entries],
        rows,
        msg!("sheet.no_ledger", chapter = id),
    );
    let ledger = page.map(|page| &page.ledger);
    Ok(sheet
        .and("chapter", id)
        .and("status", page.map_or("missing", |page| page.freshness.id()))
        .and("summary", ledger.map(|ledger| &ledger.summary))
        .and("tags", ledger.map(|ledger| &ledger.tags)))
}

pub(super) fn upkeep(book: &dyn Book) -> Result<Sheet> {
    let stale = |id: ChapterId| {
        let fallen = book.memory().page(id).map_or(0, |page| page.fallen.len());
        Row::new(
            Section::Stale,
            id,
            msg!("health.stale_ledger", chapter = id),
            json!({ "chapter": id, "fallen": fallen }),
        )
        .with((fallen > 0).then(|| msg!("sheet.fallen_count", count = fallen)))
        .held_by(Handle::Topic(Topic::Ledger(id)))
        .toned(Tone::Warn)
    };
    let mut rows: Vec<Row> =
        fault_rows(book, None).into_iter().chain(upkeep::behind(book)?.into_iter().map(stale)).collect();
    let mut unread = upkeep::unread(book);
    unread.reverse();
    let text = msg!("sheet.unread", count = unread.len(), chapters = ChapterId::ranges(&unread));
    rows.extend((!unread.is_empty()).then(|| Row::new(Section::Unread, "", text, json!({ "chapters": unread }))));
    Ok(Sheet::new(
        msg!("sheet.upkeep"),
        &[Section::Errors, Section::Stale, Section::Unread],
        rows,
        msg!("sheet.all_current"),
    ))
}

pub(super) fn changes(book: &dyn Book, chapter: Option<ChapterId>) -> Result<Sheet> {
    let row = |impact: &changes::Impact| {
        let (topic, shift) = (&impact.shift.topic, &impact.shift);
        let text = match (&shift.was, &shift.now) {
            (Some(was), Some(now)) => msg!("sheet.changed", topic = topic, was = was, now = now),
            (was, None) => msg!("sheet.gone", topic = topic, was = was.as_deref().unwrap_or_default()),
            (None, Some(now)) => msg!("sheet.corrected", topic = topic, now = now),
        };
        let chapters = (!impact.chapters.is_empty())
            .then(|| msg!("sheet.resting_chapters", chapters = ChapterId::ranges(&impact.chapters)));
        let cards = (!impact.cards.is_empty())
            .then(|| msg!("sheet.resting_cards", chapters = ChapterId::ranges(&impact.cards)));
        let data = json!({ "chapter": impact.chapter, "topic": topic, "was": shift.was, "now": shift.now, "chapters": impact.chapters, "cards": impact.cards });
        let row = Row::new(Section::Changes, impact.chapter, text, data)
            .with(chapters.into_iter().chain(cards))
            .held_by(Handle::Owed(Owed::Changes(impact.chapter)));
        let first = impact.chapters.first().and_then(|&id| book.prose_path(id).cloned());
        let path = first.or(impact.cards.first().map(|&id| book.path(crate::story::Folder::Cards, id)));
        Row { place: path.map(|path| (path, 1)), ..row }.toned(Tone::Warn)
    };
    let rows = changes::impacts(book)?
        .iter()
        .filter(|impact| chapter.is_none_or(|id| id == impact.chapter))
        .map(row)
        .collect();
    Ok(Sheet::new(msg!("sheet.changes"), &[Section::Changes], rows, msg!("sheet.no_changes")))
}
