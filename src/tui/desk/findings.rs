//! The findings in hand: their rows, their spans, and jumping between them.

use super::{Desk, Pane, View};
use crate::gate::{Finding, Rule, Severity};
use crate::message::Message;
use crate::msg;
use crate::ops::sheet::Handle;
use crate::plan::queue::Item;
use crate::prose::{Offset, Span};
use crate::story::Metric;
use crate::tui::look::theme::Ink;
use crate::tui::shell::Shell;
use crate::tui::text::Page;

pub enum GateRow<'a> {
    Finding(&'a Finding),
    /// The rules that found nothing.
    Passed(Vec<Rule>),
    Metric(Metric),
    NoBaseline,
}

impl Desk {
    pub fn gate_rows(&self) -> Vec<GateRow<'_>> {
        let Some(report) = &self.detail.report else { return Vec::new() };
        let in_progress = self.editor.is_some() || self.judging_stream;
        let muted = self.overview.as_ref().map(|overview| &overview.settings.muted[..]).unwrap_or_default();
        let heard = Rule::unmuted(muted).unwrap_or_default();
        let is_judged = |rule: Rule| {
            rule != Rule::Style && !rule.is_opt_in() && heard.contains(&rule) && !(in_progress && rule.needs_the_end())
        };
        let passed = Rule::ALL
            .iter()
            .copied()
            .filter(|&rule| is_judged(rule) && report.findings.iter().all(|finding| finding.rule != rule));
        // Style findings are shown as their metrics' bars, the ones outside their bands first.
        let listed = report.findings.iter().filter(|finding| finding.rule != Rule::Style || finding.blocks());
        let (hints, findings): (Vec<_>, Vec<_>) = listed.partition(|finding| finding.severity == Severity::Info);
        let mut metrics: Vec<Metric> = report.measured().collect();
        if !in_progress {
            metrics.sort_by_key(|&metric| {
                (
                    metric != Metric::Length && !report.is_outside(metric),
                    !matches!(metric, Metric::Length | Metric::Smell | Metric::Voice),
                )
            });
        }
        let unjudged = report.band(Metric::Sentence).is_none().then_some(GateRow::NoBaseline);
        findings
            .into_iter()
            .map(GateRow::Finding)
            .chain([GateRow::Passed(passed.collect())])
            .chain(metrics.into_iter().map(GateRow::Metric))
            .chain(unjudged)
            .chain(hints.into_iter().map(GateRow::Finding))
            .collect()
    }

    /// Every marked span of the report, in reading order.
    pub fn finding_spans(&self) -> Vec<(Span, Ink)> {
        let ink = |finding: &Finding| if finding.severity == Severity::Block { Ink::BlockSpan } else { Ink::WarnSpan };
        let findings = self.detail.report.iter().flat_map(|report| &report.findings);
        let mut spans: Vec<_> =
            findings.flat_map(|finding| finding.spans.iter().map(move |&span| (span, ink(finding)))).collect();
        spans.sort_by_key(|(span, _)| span.start);
        spans
    }

    /// The one that the gates' selected row stands for.
    pub(super) fn finding_in_hand(&self) -> Option<&Finding> {
        match self.gate_rows().get(self.gate).filter(|_| self.focus == Pane::Gates || self.jumped.is_some())? {
            GateRow::Finding(finding) => Some(*finding),
            GateRow::Metric(metric) => {
                let mut findings = self.detail.report.iter().flat_map(|report| &report.findings);
                findings.find(|finding| finding.rule == Rule::Style && finding.evidence == metric.id())
            }
            _ => None,
        }
    }

    /// What stands under the large pane: a problem, or the finding in hand, with its way out.
    pub fn banner(&self) -> Option<(Message, Ink)> {
        if let Some(trouble) = &self.trouble {
            return Some((trouble.message.clone(), Ink::Block));
        } else if self.view != View::Subject || self.editor.is_some() {
            return None;
        } else if let Some(problem) = &self.detail.problem {
            return Some((problem.clone(), Ink::Block));
        }
        if let Some(row) = self.row() {
            return Some((
                row.detail
                    .first()
                    .filter(|_| matches!(row.handle, Some(Handle::Stage(_))))
                    .unwrap_or(&row.text)
                    .clone(),
                Ink::Dim,
            ));
        }
        let caution = || self.detail.caution.clone().map(|caution| (caution, Ink::Warn));
        let Some(report) = &self.detail.report else { return caution() };
        let described =
            |finding: &Finding| (finding.message.clone(), if finding.blocks() { Ink::Block } else { Ink::Warn });
        match (self.finding_in_hand(), &self.detail.unlock, self.item()) {
            (Some(finding), ..) => Some(described(finding)),
            (_, _, Some(Item::Stale(id))) => Some((msg!("cursor.stale", chapter = id), Ink::Warn)),
            (_, Some(unlock), _) => {
                Some((msg!("banner.unlocked", person = &unlock.person, reason = &unlock.reason), Ink::Warn))
            }
            _ if self.diff.is_some() => self.detail.new_blocks.first().map(described).or_else(caution),
            _ => report.blocks().next().map(described).or_else(caution),
        }
    }

    /// Goes to the next span of one row's finding, or of any.
    pub(super) fn jump_to_finding(&mut self, shell: &mut Shell, only: Option<usize>) {
        let rows = self.gate_rows();
        let spans =
            rows.iter().enumerate().filter(|(row, _)| only.is_none_or(|only| only == *row)).flat_map(|(row, gate)| {
                match gate {
                    GateRow::Finding(finding) => finding.spans.iter().map(|&span| (span, row)).collect(),
                    _ => Vec::new(),
                }
            });
        let after: Option<Offset> = self.editor.as_ref().map(|editor| editor.buffer.caret()).or(self.jumped);
        let Some((span, row)) =
            spans.min_by_key(|(span, _)| (Some(span.start) <= after, span.start)).filter(|_| self.diff.is_none())
        else {
            return;
        };
        (self.view, self.gate, self.jumped) = (View::Subject, row, Some(span.start));
        let area = self.layout(shell).text;
        match &mut self.editor {
            Some(editor) => {
                editor.buffer.select(span);
                editor.reveal(area);
            }
            None => self.viewport.reveal(Page::new(self.detail.text.as_deref().unwrap_or_default(), area), span.start),
        }
    }

    /// A blocked draft opens at what blocks it.
    pub(super) fn reveal_first_block(&mut self, shell: &Shell) {
        if let (Some(text), Some(Item::Blocked(_) | Item::Debt(_))) = (&self.detail.text, self.item()) {
            self.viewport.reveal(Page::new(text, self.layout(shell).text), self.reading_position());
        }
    }

    /// The span that the author last jumped to.
    pub fn span_in_hand(&self) -> Option<Span> {
        self.finding_spans().into_iter().map(|(span, _)| span).find(|span| Some(span.start) == self.jumped)
    }

    /// Where editing should start: at the finding in hand, the first block, or the top of the view.
    pub(super) fn reading_position(&self) -> Offset {
        let first_block = self
            .finding_spans()
            .into_iter()
            .find(|(span, ink)| *ink == Ink::BlockSpan && span.start >= self.viewport.top);
        self.jumped
            .or(self.sought.map(|span| span.start))
            .or(first_block.map(|(span, _)| span.start))
            .unwrap_or(self.viewport.top)
    }
}
