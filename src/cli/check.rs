//! `check`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::args::Check;
use super::{Context, Exit, Output};
use crate::gate::{self, Chain, Finding, Report, Rule, Severity, Strength, StyleStatus};
use crate::message::{Error, Message, Result};
use crate::ops::inspect;
use crate::plan::unlock_of;
use crate::present::Entrance;
use crate::prose::{Dimension, Hook, Sign};
use crate::store::read_outside;
use crate::story::{Band, Book, Metric, Reviews, Role};
use crate::{failed, msg};

#[derive(Serialize)]
struct Document<'a> {
    chapters: Vec<&'a RawValue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Value>,
}

/// All that is kept of one chapter's report, since a long book's reports would not be small.
struct Checked {
    lines: String,
    json: Option<Box<RawValue>>,
    is_blocked: bool,
    warnings: usize,
    unread: Vec<Error>,
}

#[derive(Serialize)]
pub(super) struct ChapterJson<'a> {
    id: String,
    number: u32,
    title: &'a str,
    length: u32,
    metrics: BTreeMap<Metric, f64>,
    style: StyleJson,
    ai_smell: SmellJson,
    hook: Option<Hook>,
    #[serde(skip_serializing_if = "Option::is_none")]
    platform: Option<Value>,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct StyleJson {
    status: StyleStatus,
    baseline: usize,
    profile: Role,
    bands: BTreeMap<Metric, Band>,
    voice_distance: Option<f64>,
    axes: BTreeMap<Metric, f64>,
    moods: Vec<Sign>,
}

#[derive(Serialize)]
struct SmellJson {
    score: u32,
    level: Strength,
    dimensions: BTreeMap<Dimension, u32>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: Rule,
    severity: Severity,
    line: u32,
    message: String,
    next: Option<String>,
    evidence: &'a str,
    /// The bytes that it points at, in the text with no BOM and `\n` line ends.
    spans: Vec<[usize; 2]>,
}

pub(super) fn chapter_json<'a>(out: &Output, report: &'a Report) -> ChapterJson<'a> {
    let finding = |finding: &'a Finding| FindingJson {
        rule: finding.rule,
        severity: finding.severity,
        line: finding.line,
        message: out.words.say(&finding.message),
        next: out.words.next_step(&finding.message, Entrance::CommandLine),
        evidence: &finding.evidence,
        spans: finding.spans.iter().map(|span| [span.start.byte(), span.end.byte()]).collect(),
    };
    let bands = Metric::STYLE.iter().filter_map(|&metric| Some((metric, report.band(metric)?))).collect();
    ChapterJson {
        id: report.id.to_string(),
        number: report.id.number(),
        title: &report.features.title,
        length: report.features.length,
        metrics: Metric::STYLE.iter().map(|&metric| (metric, report.metrics.get(metric))).collect(),
        style: StyleJson {
            status: report.style.status,
            baseline: report.style.baseline,
            profile: report.role,
            bands,
            voice_distance: report.style.voice.as_ref().map(|_| report.metrics.get(Metric::Voice)),
            axes: Metric::AXES.map(|axis| (axis, report.metrics.get(axis))).into(),
            moods: gate::moods(&report.features).into_iter().take(3).map(|(mood, _)| mood).collect(),
        },
        ai_smell: SmellJson {
            score: report.smell.score as u32,
            level: report.smell.strength,
            dimensions: Dimension::ALL
                .iter()
                .map(|&dimension| (dimension, report.smell.of_dimension(dimension) as u32))
                .collect(),
        },
        hook: report.features.texture.hook.map(|(hook, _)| hook),
        platform: report
            .review
            .as_ref()
            .map(|review| json!({ "name": review.platform, "score": review.score(), "passed": review.passes() })),
        findings: report.findings.iter().map(finding).collect(),
    }
}

/// One report as `check --json` gives it.
pub(super) fn report_json(out: &Output, report: &Report) -> serde_json::Value {
    json!(chapter_json(out, report))
}

/// `path:line: severity rule: message`, which editors can jump to.
pub(super) fn finding_line(out: &Output, file: &str, finding: &Finding) -> String {
    let severity = out.words.say(&Message::named("severity", finding.severity.id()));
    let message = if finding.blocks() { out.explain(&finding.message) } else { out.words.say(&finding.message) };
    format!("{file}:{}: {severity} {}: {message}", finding.line, finding.rule.id())
}

pub(super) fn check(context: &Context<'_>, check: &Check) -> Result<Exit> {
    let out = &context.out;
    let store = if check.no_cache { context.store()?.without_cache() } else { context.store()? };
    let snapshot = store.snapshot()?;
    let own = snapshot.settings().reviews.clone();
    let sensitive = if check.sensitivity { Sign::SENSITIVE.to_vec() } else { own.sensitive };
    let chain = Chain::reviewing(&snapshot, Reviews { platform: check.platform.clone().or(own.platform), sensitive });
    let (words, json, is_alone) = (out.words, out.json, check.ids.len() == 1);
    let digest = |file: &str, report: Result<Report>| {
        Checked::of(&Output { words, json, kept: None }, chain.book, file, report?, is_alone)
    };
    let judged = match (&check.file, &check.ids[..]) {
        (Some(file), &[id]) => {
            vec![digest(&file.display().to_string(), Ok(inspect::check_as(&chain, id, &read_outside(file)?)?))]
        }
        (Some(_), _) => return Err(failed!("error.one_chapter")),
        (None, ids) => {
            let named = ids
                .iter()
                .map(|&id| chain.book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id)));
            let paths = if check.all { inspect::all_prose(chain.book) } else { named.collect::<Result<_>>()? };
            chain.check_each(&paths, |path, report| digest(path.as_str(), report))?
        }
    };
    let checked = || judged.iter().flatten();
    let mut errors: Vec<_> = judged.iter().filter_map(|one| one.as_ref().err()).collect();
    for fault in checked().flat_map(|one| &one.unread) {
        errors.extend((!errors.contains(&fault)).then_some(fault));
    }
    let (blocked, warnings) =
        (checked().filter(|one| one.is_blocked).count(), checked().map(|one| one.warnings).sum::<usize>());
    out.document(&Document {
        chapters: checked().filter_map(|one| one.json.as_deref()).collect(),
        errors: errors.iter().map(|error| out.error_json(error)).collect(),
    });
    checked().filter(|one| !one.lines.is_empty()).for_each(|one| out.line(&one.lines));
    out.tell(&msg!("check.summary", count = checked().count(), blocked = blocked, warnings = warnings));
    errors.iter().for_each(|error| out.complain(error));
    Ok(match (errors.len(), blocked) {
        (0, 0) => Exit::Done,
        (0, _) => Exit::Stopped,
        _ => Exit::Failed,
    })
}

impl Checked {
    fn of(out: &Output, book: &dyn Book, file: &str, report: Report, with_metrics: bool) -> Result<Self> {
        let mut lines = Vec::new();
        if !out.json {
            lines.extend(report.findings.iter().map(|finding| finding_line(out, file, finding)));
            lines.extend(with_metrics.then(|| metric_lines(out, &report)).into_iter().flatten());
            if let Some(unlock) = report.is_blocked().then(|| unlock_of(book, &report)).transpose()?.flatten() {
                let (person, reason) = (unlock.person, unlock.reason);
                lines.push(out.words.say(&msg!(
                    "check.unlocked",
                    chapter = report.id,
                    person = person,
                    reason = reason
                )));
            }
        }
        let json = out.json.then(|| to_raw_value(&chapter_json(out, &report))).transpose();
        Ok(Self {
            lines: lines.join("\n"),
            json: json.map_err(|cause| failed!("error.internal", cause = cause.to_string()))?,
            is_blocked: report.is_blocked(),
            warnings: report.findings.iter().filter(|finding| finding.severity == Severity::Warn).count(),
            unread: report.unread,
        })
    }
}

fn metric_lines(out: &Output, report: &Report) -> Vec<String> {
    let line = |metric: Metric| {
        let band = report.band(metric).map(|band| format!("{}–{}", metric.format(band.low), metric.format(band.high)));
        format!(
            "{:>8}  {:<13} {}",
            metric.format(report.metrics.get(metric)),
            band.unwrap_or_default(),
            out.words.say(&metric.name())
        )
    };
    let unjudged = (report.style.status == StyleStatus::NoBaseline).then(|| out.words.say(&msg!("check.no_baseline")));
    let review = report.review.iter().map(|review| {
        format!(
            "{:>8}  {:<13} {}",
            review.score(),
            "70–100",
            out.words.say(&msg!("sheet.review", name = &review.platform))
        )
    });
    report.measured().map(line).chain(review).chain(unjudged).collect()
}
