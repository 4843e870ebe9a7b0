//! The gate dashboard and the metric deltas.

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, padded};
use super::layout::{Layout, inside};
use crate::gate::{Report, Severity};
use crate::message::Message;
use crate::msg;
use crate::story::{Attempt, Band, Delta, Metric, Verdict};
use crate::tui::desk::{Desk, GateRow, Overview, Pane};
use crate::tui::look::theme::Ink;
use crate::tui::text::{Styled, width_of};

const LEVELS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];
const LONGEST_BAR: u16 = 13;
const LONGEST_TREND: u16 = 16;
/// The room for `before→after`.
const FIGURES: u16 = 11;

/// `├──●─┤`, with the dot outside when the value is.
fn bar(band: Band, value: f64, width: u16) -> Styled {
    let inner = usize::from(width.saturating_sub(4)).max(1);
    let dot = ((value - band.low) / (band.high - band.low).max(f64::EPSILON) * inner as f64) as usize;
    let (below, above) = (value < band.low, value > band.high);
    let mut bar = Styled::new(if below { "●" } else { " " }, Ink::Warn).and("├", Ink::Border);
    for cell in 0..inner {
        if cell == dot.min(inner - 1) && !below && !above {
            bar.push("●", Ink::Pass)
        } else {
            bar.push("─", Ink::Border)
        }
    }
    bar.and("┤", Ink::Border).and(if above { "●" } else { " " }, Ink::Warn)
}

/// The chapters before this one, and then this one.
fn trend(overview: &Overview, report: &Report, metric: Metric, width: u16) -> Styled {
    let earlier = &overview.chapters[..overview.chapters.partition_point(|chapter| chapter.id < report.id)];
    let mut values: Vec<f64> = earlier
        .iter()
        .rev()
        .filter_map(|chapter| Some(chapter.metrics?.get(metric)))
        .take(usize::from(width) - 1)
        .collect();
    values.reverse();
    let now = report.metrics.get(metric);
    let (low, high) = values.iter().fold((now, now), |(low, high), &value| (low.min(value), high.max(value)));
    let level = |value: f64| {
        LEVELS[(((value - low) / (high - low).max(f64::EPSILON)) * (LEVELS.len() - 1) as f64).round() as usize
            % LEVELS.len()]
    };
    Styled::new(&values.into_iter().map(level).collect::<String>(), Ink::Dim).and(level(now), Ink::Accent)
}

fn name_width(canvas: &Canvas<'_>) -> u16 {
    Metric::ALL.iter().map(|metric| width_of(&canvas.say(&metric.name())).0).max().unwrap_or(0)
}

fn metric_row(canvas: &mut Canvas<'_>, row: Rect, desk: &Desk, report: &Report, metric: Metric) {
    let (value, band) = (report.metrics.get(metric), report.band(metric));
    let outside = band.is_some_and(|band| band.excess(value) > 0.0);
    let label = Styled::new(if outside { "! " } else { "  " }, Ink::Warn)
        .and(&padded(&canvas.say(&metric.name()), name_width(canvas)), Ink::Dim);
    let mut room = canvas
        .line(row, &label.and(&format!("{:>6}", metric.format(value)), if outside { Ink::Warn } else { Ink::Text }));
    if let Some(band) = band.filter(|_| room.width >= 6) {
        room = canvas.line(room, &bar(band, value, room.width.min(LONGEST_BAR)));
        if room.width >= 20 {
            room = canvas.line(
                room,
                &Styled::new(
                    &padded(&format!(" {}–{}", metric.format(band.low), metric.format(band.high)), 13),
                    Ink::Dim,
                ),
            );
        }
    }
    if let Some(overview) = desk.overview.as_ref().filter(|_| room.width >= 5) {
        canvas.right(room, &trend(overview, report, metric, (room.width - 1).min(LONGEST_TREND)));
    }
}

fn nothing(canvas: &mut Canvas<'_>, area: Rect, why: &Message) {
    canvas.paragraph(inside(area).inner(Margin::new(1, 0)), &Styled::new(&canvas.say(why), Ink::Dim));
}

pub(super) fn gates(canvas: &mut Canvas<'_>, desk: &Desk, places: &Layout) {
    let (area, focused) = (places.of(Pane::Gates), desk.focus == Pane::Gates);
    let Some(report) = &desk.detail.report else {
        canvas.pane(area, &canvas.say(&msg!("title.gates_idle")), focused);
        return nothing(canvas, area, &msg!("gates.nothing"));
    };
    let title = if desk.is_choosing_hunks() {
        msg!("title.gates_kept", chapter = report.id)
    } else {
        msg!("title.gates", chapter = report.id)
    };
    canvas.pane(area, &canvas.say(&title), focused);
    let rows = desk.gate_rows();
    canvas.list(inside(area), rows.len(), desk.gate, focused.then_some(Ink::Selected), |canvas, row, index| {
        let line = match &rows[index] {
            GateRow::Metric(metric) => return metric_row(canvas, row, desk, report, *metric),
            GateRow::NoBaseline => Styled::new(&format!("  {}", canvas.say(&msg!("check.no_baseline"))), Ink::Dim),
            GateRow::Passed(rules) => {
                let names: Vec<Message> = rules.iter().map(|rule| rule.name()).collect();
                let line = Styled::new("✓ ", Ink::Pass)
                    .and(&canvas.say(&msg!("gates.passed", count = rules.len())), Ink::Text);
                if row.width < 44 { line } else { line.and(&canvas.say(&msg!("gates.names", names = names)), Ink::Dim) }
            }
            GateRow::Finding(finding) => {
                let (glyph, ink) = match finding.severity {
                    Severity::Block if desk.detail.unlock.is_some() => ("✗ ", Ink::Warn),
                    Severity::Block => ("✗ ", Ink::Block),
                    Severity::Warn => ("! ", Ink::Warn),
                    Severity::Info => ("· ", Ink::Dim),
                };
                Styled::new(glyph, ink).and(&canvas.say(&finding.message), ink)
            }
        };
        canvas.line(row, &line);
    });
    let hidden = rows.len().saturating_sub(inside(area).height.into());
    canvas.caption(
        area,
        &Styled::new(
            &if hidden > 0 { canvas.say(&msg!("list.more", count = hidden)) } else { String::new() },
            Ink::Dim,
        ),
    );
}

fn delta_row(canvas: &mut Canvas<'_>, row: Rect, delta: &Delta) {
    let (glyph, ink) = match delta.verdict {
        Verdict::Cleared => ("✓", Ink::Pass),
        Verdict::Improved => ("+", Ink::Pass),
        Verdict::Regressed => ("!", Ink::Warn),
        Verdict::Unchanged => (" ", Ink::Dim),
    };
    let (metric, moved) = (delta.metric, delta.before != delta.after);
    let (gap, arrow) = if row.width < 30 { ("", "→") } else { (" ", " → ") };
    // The name gives way before the figures do.
    let label = (name_width(canvas) + 1 + gap.len() as u16).min(row.width.saturating_sub(FIGURES));
    canvas.line(
        Rect { width: label, ..row },
        &Styled::new(&format!("{glyph}{gap}"), ink).and(&canvas.say(&metric.name()), Ink::Dim),
    );
    let figures = Styled::new(&format!("{:>6}{arrow}", metric.format(delta.before)), Ink::Dim)
        .and(&padded(&metric.format(delta.after), 6), if moved { Ink::Text } else { Ink::Dim });
    let mut room = canvas.line(Rect { x: row.x + label, width: row.width - label, ..row }, &figures);
    if let Some(band) = delta.band.filter(|_| room.width >= 7) {
        room = canvas.line(room, &bar(band, delta.after, room.width.min(LONGEST_BAR)));
    }
    if delta.verdict != Verdict::Unchanged && room.width >= 10 {
        canvas
            .line(room, &Styled::new(&format!(" {}", canvas.say(&Message::named("verdict", delta.verdict.id()))), ink));
    }
}

pub(super) fn deltas(canvas: &mut Canvas<'_>, desk: &Desk, places: &Layout) {
    let (area, focused) = (places.of(Pane::Deltas), desk.focus == Pane::Deltas);
    let Some((between, deltas)) = &desk.detail.deltas else {
        canvas.pane(area, &canvas.say(&msg!("title.deltas_idle")), focused);
        return nothing(canvas, area, &msg!("deltas.nothing"));
    };
    canvas.pane(area, &canvas.say(&msg!("title.deltas", between = between.clone())), focused);
    let (attempts, mut room) = (&desk.detail.attempts, inside(area));
    if !attempts.is_empty() && room.height > 1 {
        canvas.line(Rect { height: 1, ..room }, &score_chart(canvas, attempts, room.width));
        (room.y, room.height) = (room.y + 1, room.height - 1);
    }
    let mut rows: Vec<&Delta> = deltas.iter().collect();
    if rows.len() > room.height.into() && desk.editor.is_none() {
        rows.sort_by_key(|delta| delta.verdict == Verdict::Unchanged);
    }
    canvas.list(room, rows.len(), desk.delta, focused.then_some(Ink::Selected), |canvas, row, index| {
        delta_row(canvas, row, rows[index])
    });
    let step = desk.detail.step.map(|step| canvas.say(&step.message()));
    canvas.caption(area, &Styled::new(&step.unwrap_or_default(), Ink::Dim));
}

/// The failure score at the start and after each attempt. One that was not kept is crossed.
fn score_chart(canvas: &Canvas<'_>, attempts: &[Attempt], width: u16) -> Styled {
    let shown = &attempts[attempts.len().saturating_sub(usize::from(width.saturating_sub(18) / 2).max(1))..];
    let first = shown.first().map_or(0.0, |attempt| attempt.score_before);
    let last =
        shown.last().map_or(0.0, |attempt| if attempt.kept { attempt.score_after } else { attempt.score_before });
    let highest = shown.iter().map(|attempt| attempt.score_after).fold(first.max(1.0), f64::max);
    let level = |score: f64| LEVELS[(score / highest * (LEVELS.len() - 1) as f64).round() as usize % LEVELS.len()];
    let label = format!("  {} {first:.0} ", canvas.say(&msg!("deltas.score")));
    let mut chart = Styled::new(&label, Ink::Dim).and(level(first), Ink::Dim);
    for attempt in shown {
        let (mark, ink) = if attempt.kept { ("", Ink::Pass) } else { ("✗", Ink::Block) };
        chart.push(&format!("{}{mark}", level(attempt.score_after)), ink);
    }
    chart.and(&format!(" {last:.0}"), Ink::Text)
}
