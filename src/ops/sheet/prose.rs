//! Sheets of how the book is written: one chapter's style, the opening, and habits.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Handle, Row, Section, Sheet, Tone, plain};
use crate::gate::{self, Aspect, Chain, Opening, Report, Smell, Strength};
use crate::message::{Message, Result};
use crate::msg;
use crate::plan::habits;
use crate::prose::{Dimension, Language, PhraseId, Sign, Span};
use crate::story::{Book, BookPath, ChapterId, Metric};

fn pointing(row: Row, path: &BookPath, line: u32, span: Span) -> Row {
    row.at(path, line).held_by(Handle::Passage(span))
}

fn metric_row(section: Section, report: &Report, metric: Metric) -> Row {
    let (value, band) = (report.metrics.get(metric), report.band(metric));
    let text = band.map_or(metric.name(), |band| {
        msg!("sheet.banded", name = metric.name(), low = metric.format(band.low), high = metric.format(band.high))
    });
    Row::new(section, metric.format(value), text, json!({ "metric": metric, "value": value, "band": band }))
        .toned(if report.is_outside(metric) { Tone::Warn } else { Tone::Plain })
}

pub(super) fn style(chain: &Chain<'_>, id: ChapterId) -> Result<Sheet> {
    let (report, book) = (chain.check(id)?, chain.book);
    let (features, path) = (&report.features, book.prose_path(id).cloned().unwrap_or_else(BookPath::front));
    let at = |row: Row, span: Option<Span>| match span {
        Some(span) => pointing(row, &path, features.line_at(span.start), span),
        None => row,
    };
    let mut rows: Vec<Row> =
        Metric::STYLE.iter().map(|&metric| metric_row(Section::Metrics, &report, metric)).collect();
    if book.settings().language == Language::Chinese {
        // Platforms and their readers disagree on whether punctuation counts.
        let data = json!({ "metric": "length_without_punctuation", "value": features.tokens });
        rows.push(Row::new(
            Section::Metrics,
            features.tokens,
            msg!("sheet.bare_length", length = features.length),
            data,
        ));
    }
    rows.extend(Metric::AXES.map(|metric| metric_row(Section::Axes, &report, metric)));
    rows.extend(report.style.voice.iter().map(|voice| {
        let [over, under] = voice.explained(book.lexicon());
        let more = (!over.is_empty()).then(|| msg!("sheet.over_used", words = over.join(" ")));
        let less = (!under.is_empty()).then(|| msg!("sheet.under_used", words = under.join(" ")));
        metric_row(Section::Voice, &report, Metric::Voice).with(more.into_iter().chain(less))
    }));
    if report.smell.strength != Strength::Unjudged {
        rows.push(metric_row(Section::Smell, &report, Metric::Smell).with([msg!("sheet.no_detector")]));
        rows.extend(Dimension::ALL.iter().map(|&dimension| {
            let (score, name) = (report.smell.of_dimension(dimension), Message::named("dimension", dimension.id()));
            let row = Row::new(Section::Smell, score, name, json!({ "dimension": dimension, "score": score as u32 }));
            at(row, Smell::spans(dimension, features).first().copied())
        }));
    }
    rows.extend(gate::moods(features).into_iter().map(|(mood, rate)| {
        Row::new(
            Section::Moods,
            format!("{rate:.1}"),
            Message::named("sign", mood.id()),
            json!({ "mood": mood, "rate": rate }),
        )
    }));
    let (hook, span) = features.texture.hook.unzip();
    let text = Message::named("hook", hook.map_or("none", |hook| hook.id()));
    rows.push(at(Row::new(Section::Hook, "", text, json!({ "kind": hook })), span));
    rows.extend(report.review.iter().map(|review| {
        let data = json!({ "score": review.score(), "passed": review.passes() });
        Row::new(Section::Review, review.score(), msg!("sheet.review", name = &review.platform), data)
            .toned(if review.passes() { Tone::Good } else { Tone::Warn })
            .with(review.misses.iter().map(|miss| miss.message.clone()))
    }));
    rows.extend(report.waived.iter().map(|finding| {
        let data = json!({ "rule": finding.rule, "evidence": finding.evidence });
        at(
            Row::new(Section::Waived, "", finding.message.clone(), data).toned(Tone::Quiet),
            finding.spans.first().copied(),
        )
    }));
    let (role, status) = (Message::named("role", report.role.id()), Message::named("style", report.style.status.id()));
    let title = msg!("sheet.style", chapter = id, status = status, role = role, count = report.style.baseline);
    use Section::{Axes, Hook, Metrics, Moods, Review, Smell as Smelt, Voice, Waived};
    let sheet = Sheet::new(title, &[Voice, Metrics, Axes, Smelt, Moods, Hook, Review, Waived], rows, plain(""));
    Ok(sheet.and("status", report.style.status).and("profile", report.role).and("baseline", report.style.baseline))
}

pub(super) fn opening(book: &dyn Book) -> Result<Sheet> {
    let (mut rows, mut scores, lexicon) = (Vec::new(), Vec::new(), book.lexicon());
    for id in (1..=Opening::CHAPTERS as u32).map(ChapterId::numbered) {
        let Some(path) = book.prose_path(id) else { continue };
        let features = book.features(path)?;
        if features.tokens < lexicon.sizes.sample {
            continue;
        }
        let opening = Opening::of(&features, lexicon.language);
        scores.push(opening);
        rows.extend(Aspect::ALL.iter().filter_map(|&aspect| {
            let place = if aspect == Aspect::Hook { features.paragraphs.last() } else { features.paragraphs.first() }?;
            let (score, is_weak) = (opening.score(aspect), opening.is_weak(aspect));
            let text = msg!("sheet.figure", value = score, name = Message::named("aspect", aspect.id()));
            let row = Row::new(Section::Findings, id, text, json!({ "chapter": id, "aspect": aspect, "score": score }))
                .toned(if is_weak { Tone::Warn } else { Tone::Good })
                .with(is_weak.then(|| Message::named("weakness", aspect.id())));
            Some(pointing(row, path, place.line, place.span))
        }));
    }
    let grade = Opening::grade(&scores);
    let title = msg!("sheet.opening", grade = Message::named("grade", grade.map_or("none", |grade| grade.id())));
    Ok(Sheet::new(title, &[Section::Findings], rows, msg!("sheet.no_opening")).and("grade", grade))
}

pub(super) fn habits(book: &dyn Book) -> Result<Sheet> {
    let mut rows = Vec::new();
    for pet in habits::pet_phrases(book)? {
        let text =
            msg!("sheet.habit", text = &pet.words, times = pet.uses, chapters = ChapterId::ranges(&pet.chapters));
        let data = json!({ "text": pet.words, "uses": pet.uses, "chapters": pet.chapters });
        rows.push(pointing(Row::new(Section::Phrases, pet.chapters.len(), text, data), &pet.path, pet.line, pet.span));
    }
    let written = book.written();
    let recent = &written[written.len().saturating_sub(habits::RECENT)..];
    let (mut gestures, mut endings) = (BTreeMap::<PhraseId, Vec<_>>::new(), BTreeMap::<&str, Vec<ChapterId>>::new());
    for (one, features) in recent.iter().filter_map(|one| Some((one, one.features.as_ref().ok()?))) {
        for tell in features.texture.told(&[Sign::Gesture]) {
            gestures.entry(tell.phrase).or_default().push((one, features.line_at(tell.span.start), tell.span));
        }
        endings.entry(gate::ending(features).unwrap_or("none")).or_default().push(one.id);
    }
    let mut gestures: Vec<_> = gestures.into_values().collect();
    gestures.sort_by_key(|uses| std::cmp::Reverse(uses.chunk_by(|one, next| one.0.id == next.0.id).count()));
    for uses in gestures {
        let mut chapters: Vec<ChapterId> = uses.iter().map(|(one, ..)| one.id).collect();
        chapters.dedup();
        let Some(&(last, line, span)) = uses.last().filter(|_| chapters.len() >= (recent.len() / 4).max(3)) else {
            continue;
        };
        let path = book.path(last.folder, last.id);
        let words = span.of(&book.read(&path)?.unwrap_or_default()).to_owned();
        let text = msg!("sheet.habit", text = &words, times = uses.len(), chapters = ChapterId::ranges(&chapters));
        let data = json!({ "text": words, "uses": uses.len(), "chapters": chapters });
        rows.push(pointing(Row::new(Section::Gestures, chapters.len(), text, data), &path, line, span));
    }
    rows.extend(endings.into_iter().map(|(kind, chapters)| {
        let text = msg!("sheet.ending", kind = Message::named("hook", kind), chapters = ChapterId::ranges(&chapters));
        Row::new(Section::Endings, chapters.len(), text, json!({ "kind": kind, "chapters": chapters }))
    }));
    let sections = [Section::Phrases, Section::Gestures, Section::Endings];
    Ok(Sheet::new(msg!("sheet.habits", count = recent.len()), &sections, rows, msg!("sheet.no_opening")))
}
