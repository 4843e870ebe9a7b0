//! `check`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::args::Check;
use super::{Context, Exit, Output};
use crate::gate::{Chain, Finding, Report, Rule, Severity, StyleStatus};
use crate::message::{Message, Result};
use crate::ops::inspect;
use crate::plan::unlock_of;
use crate::present::Entrance;
use crate::store::read_outside;
use crate::story::{Band, Metric};
use crate::{failed, msg};

#[derive(Serialize)]
struct Document<'a> {
    chapters: Vec<ChapterJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Value>,
}

#[derive(Serialize)]
pub(super) struct ChapterJson<'a> {
    id: String,
    number: u32,
    title: &'a str,
    length: u32,
    metrics: BTreeMap<Metric, f64>,
    style: StyleJson,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct StyleJson {
    status: StyleStatus,
    baseline: usize,
    bands: BTreeMap<Metric, Band>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: Rule,
    severity: Severity,
    line: u32,
    message: String,
    next: Option<String>,
    evidence: &'a str,
}

pub(super) fn chapter_json<'a>(out: &Output, report: &'a Report) -> ChapterJson<'a> {
    let finding = |finding: &'a Finding| FindingJson {
        rule: finding.rule,
        severity: finding.severity,
        line: finding.line,
        message: out.words.say(&finding.message),
        next: out.words.next_step(&finding.message, Entrance::CommandLine),
        evidence: &finding.evidence,
    };
    let bands = Metric::STYLE.iter().filter_map(|&metric| Some((metric, report.band(metric)?))).collect();
    ChapterJson {
        id: report.id.to_string(),
        number: report.id.number(),
        title: &report.features.title,
        length: report.features.length,
        metrics: Metric::STYLE.iter().map(|&metric| (metric, report.metrics.get(metric))).collect(),
        style: StyleJson { status: report.style.status, baseline: report.style.baseline, bands },
        findings: report.findings.iter().map(finding).collect(),
    }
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
    let chain = Chain::new(&snapshot);
    let judged: Vec<(String, Result<Report>)> = match (&check.file, &check.ids[..]) {
        (Some(file), &[id]) => {
            vec![(file.display().to_string(), Ok(inspect::check_as(&chain, id, &read_outside(file)?)?))]
        }
        (Some(_), _) => return Err(failed!("error.one_chapter")),
        (None, ids) => {
            let named = ids
                .iter()
                .map(|&id| chain.book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id)));
            let paths = if check.all { inspect::all_prose(chain.book) } else { named.collect::<Result<_>>()? };
            paths.iter().map(ToString::to_string).zip(chain.check_files(&paths)?).collect()
        }
    };
    let reports = || judged.iter().filter_map(|(file, report)| Some((file, report.as_ref().ok()?)));
    let mut errors: Vec<_> = judged.iter().filter_map(|(_, report)| report.as_ref().err()).collect();
    for fault in reports().flat_map(|(_, report)| &report.unread) {
        errors.extend((!errors.contains(&fault)).then_some(fault));
    }
    let blocked = reports().filter(|(_, report)| report.is_blocked()).count();
    if out.json {
        let chapters = reports().map(|(_, report)| chapter_json(out, report)).collect();
        out.document(&Document { chapters, errors: errors.iter().map(|error| out.error_json(error)).collect() });
    } else {
        let mut lines: Vec<String> = reports()
            .flat_map(|(file, report)| report.findings.iter().map(|finding| finding_line(out, file, finding)))
            .collect();
        if let [(_, Ok(report))] = &judged[..] {
            lines.extend(metric_lines(out, report));
        }
        for (_, report) in reports().filter(|(_, report)| report.is_blocked()) {
            let unlock = unlock_of(chain.book, report)?;
            lines.extend(unlock.map(|unlock| {
                out.words.say(&msg!(
                    "check.unlocked",
                    chapter = report.id,
                    person = unlock.person,
                    reason = unlock.reason
                ))
            }));
        }
        let warnings = reports()
            .flat_map(|(_, report)| &report.findings)
            .filter(|finding| finding.severity == Severity::Warn)
            .count();
        lines.push(out.words.say(&msg!(
            "check.summary",
            count = reports().count(),
            blocked = blocked,
            warnings = warnings
        )));
        out.line(&lines.join("\n"));
    }
    errors.iter().for_each(|error| out.complain(error));
    Ok(match (errors.len(), blocked) {
        (0, 0) => Exit::Done,
        (0, _) => Exit::Stopped,
        _ => Exit::Failed,
    })
}

fn metric_lines(out: &Output, report: &Report) -> Vec<String> {
    let line = |&metric: &Metric| {
        let band = report.band(metric).map(|band| format!("{}–{}", metric.format(band.low), metric.format(band.high)));
        format!(
            "{:>8}  {:<13} {}",
            metric.format(report.metrics.get(metric)),
            band.unwrap_or_default(),
            out.words.say(&metric.name())
        )
    };
    let unjudged = (report.style.status == StyleStatus::NoBaseline).then(|| out.words.say(&msg!("check.no_baseline")));
    Metric::ALL.iter().map(line).chain(unjudged).collect()
}
