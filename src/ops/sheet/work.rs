//! Sheets of what agents have done: spending, repair attempts, reviews and the conversation.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Handle, Row, Section, Sheet, Tone, Topic, plain};
use crate::gate::{Chain, Rule};
use crate::message::{Message, Result};
use crate::ops::talk;
use crate::plan::keeping::unfounded;
use crate::plan::{Draft, Standing, spending};
use crate::prose::diff;
use crate::story::{Book, Call, ChapterId, Folder, Reading, Usage, Verdict};
use crate::{failed, msg};

const MOST_RUNS: usize = 20;
const MOST_TURNS: usize = 50;

fn spent(section: Section, label: impl ToString, what: Option<Message>, usage: Usage, mut data: Value) -> Row {
    data["usage"] = json!(usage);
    let text = what.map_or_else(|| usage.message(), |what| msg!("usage.of", what = what, usage = usage.message()));
    Row::new(section, label, text, data)
}

fn totals<'a, K: Ord>(calls: impl Iterator<Item = &'a Call>, key: impl Fn(&Call) -> K) -> BTreeMap<K, Usage> {
    let mut totals = BTreeMap::<K, Usage>::new();
    calls.for_each(|call| totals.entry(key(call)).or_default().add(call.usage));
    totals
}

pub(super) fn spending(book: &dyn Book, chapter: Option<ChapterId>) -> Result<Sheet> {
    let sum = |calls: &[Call]| calls.iter().map(|call| call.usage).sum::<Usage>();
    if let Some(id) = chapter {
        let calls = book.work(id)?.calls;
        let row = |(call, number): (&Call, usize)| {
            let what = plain(&format!("{} · {}", call.task.id(), call.model));
            spent(
                Section::Calls,
                number,
                Some(what),
                call.usage,
                json!({ "run": call.run, "task": call.task, "model": call.model }),
            )
        };
        let title = msg!("sheet.chapter_spending", chapter = id, usage = sum(&calls).message());
        let rows = calls.iter().zip(1..).map(row).collect();
        return Ok(Sheet::new(title, &[Section::Calls], rows, msg!("sheet.no_spending")).and("usage", sum(&calls)));
    }
    let work = spending::all_work(book)?;
    let calls = || work.iter().flat_map(|(_, work)| &work.calls);
    let warning =
        spending::fatigue(book)?.map(|text| Row::new(Section::Findings, "", text, json!({})).toned(Tone::Warn));
    let runs =
        totals(calls(), |call| call.run).into_iter().rev().take(MOST_RUNS).map(|(run, usage)| {
            spent(Section::Runs, "", Some(msg!("plain", text = run)), usage, json!({ "run": run }))
        });
    let tasks = totals(calls(), |call| call.task)
        .into_iter()
        .map(|(task, usage)| spent(Section::Tasks, "", Some(plain(task.id())), usage, json!({ "task": task })));
    let chapters = work.iter().rev().filter(|(_, work)| !work.calls.is_empty()).map(|(id, work)| {
        spent(Section::Chapters, id, None, sum(&work.calls), json!({ "chapter": id }))
            .held_by(Handle::Topic(Topic::Spending(Some(*id))))
    });
    let whole: Usage = calls().map(|call| call.usage).sum();
    let (title, sections) = (
        msg!("sheet.spending", usage = whole.message()),
        [Section::Findings, Section::Runs, Section::Tasks, Section::Chapters],
    );
    let rows = warning.into_iter().chain(runs).chain(tasks).chain(chapters).collect();
    Ok(Sheet::new(title, &sections, rows, msg!("sheet.no_spending")).and("usage", whole))
}

pub(super) fn attempts(chain: &Chain<'_>, id: ChapterId) -> Result<Sheet> {
    let (book, mut rows) = (chain.book, Vec::new());
    for (attempt, number) in book.work(id)?.attempts.iter().zip(1..) {
        let deltas = book.revision(attempt.revision)?.deltas;
        let moved = deltas.iter().filter(|delta| delta.verdict != Verdict::Unchanged).map(|delta| {
            let [before, after] = [delta.before, delta.after].map(|value| delta.metric.format(value));
            let verdict = Message::named("verdict", delta.verdict.id());
            msg!("attempt.delta", metric = delta.metric.name(), before = before, after = after, verdict = verdict)
        });
        let mut data = json!(attempt);
        (data["number"], data["deltas"]) = (json!(number), json!(deltas));
        let row = Row::new(Section::Attempts, attempt.revision, attempt.message(), data).with(moved);
        rows.push(row.toned(if attempt.kept { Tone::Good } else { Tone::Bad }));
    }
    let mut title = msg!("sheet.attempts", chapter = id, count = rows.len());
    if book.has(Folder::Drafts, id) {
        let draft = Draft::assess(chain, id)?;
        rows.extend(draft.cautions(book)?.into_iter().map(|text| Row::new(Section::Attempts, "", text, Value::Null)));
        if let Standing::Blocked(step) = draft.standing {
            title = msg!("usage.of", what = title, usage = step.message());
        }
    }
    let guide = (!rows.is_empty()).then(|| Row::new(Section::Attempts, "", msg!("sheet.way_back"), Value::Null));
    Ok(Sheet::new(title, &[Section::Attempts], rows.into_iter().chain(guide).collect(), plain("")))
}

pub(super) fn review(chain: &Chain<'_>, id: ChapterId) -> Result<Sheet> {
    let (book, report) = (chain.book, chain.check(id)?);
    let reading: Reading = book.record(&Reading::path(id))?.ok_or_else(|| failed!("error.no_review", chapter = id))?;
    let path = book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?;
    let row = |finding: &crate::gate::Finding| {
        let data = json!({ "severity": finding.severity, "quote": finding.evidence });
        let row = Row::new(Section::Findings, finding.line, finding.message.clone(), data).at(path, finding.line);
        let row = row.toned(if finding.blocks() { Tone::Bad } else { Tone::Warn });
        finding.spans.iter().fold(row, |row, &span| {
            row.held_by(Handle::Passage(span)).with([plain(&format!("“{}”", finding.evidence))])
        })
    };
    let rows: Vec<Row> = report.findings.iter().filter(|finding| finding.rule == Rule::StoryReview).map(row).collect();
    let (count, is_stale) = (rows.len(), reading.text != report.features.hash);
    let title = match is_stale {
        true => msg!("sheet.stale_review", chapter = id, count = count),
        false => msg!("sheet.points", chapter = id, count = count, dropped = unfounded(reading.dropped)),
    };
    Ok(Sheet::new(title, &[Section::Findings], rows, msg!("sheet.no_points")).and("stale", is_stale))
}

pub(super) fn conversation(book: &dyn Book) -> Result<Sheet> {
    let mut rows = Vec::new();
    for turn in talk::turns(book, false)?.take(MOST_TURNS) {
        let (id, turn) = turn?;
        let data = json!({ "id": id, "chapter": turn.chapter(), "question": turn.note, "reply": turn.reply });
        rows.push(
            Row::new(Section::Turns, id, plain(&turn.note), data).toned(Tone::Asked).held_by(Handle::Reply(id, None)),
        );
        rows.extend(diff::units(&turn.reply).into_iter().zip(1..).map(|(paragraph, number)| {
            Row::new(Section::Turns, number, plain(paragraph), Value::Null).held_by(Handle::Reply(id, Some(number)))
        }));
    }
    Ok(Sheet::new(msg!("sheet.talk"), &[Section::Turns], rows, msg!("sheet.no_talk")))
}
