//! The large pane: a text, the editor, a diff, a run or the heat map.

use ratatui::layout::{Position, Rect};

use super::canvas::{Canvas, row_of};
use super::layout::{HeatGrid, Layout};
use crate::agent::JobKind;
use crate::gate::Severity;
use crate::message::Message;
use crate::msg;
use crate::present::grouped;
use crate::prose::{self, LineKind, Offset, Span};
use crate::story::{BookPath, Folder};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::desk::diff::{DiffView, Line};
use crate::tui::desk::{Chapter, Desk, Editor, Overview, Pane, Subject, View};
use crate::tui::look::theme::Ink;
use crate::tui::text::{Page, Styled, Viewport};

pub(super) fn draw(canvas: &mut Canvas<'_>, app: &App, desk: &Desk, places: &Layout) {
    let (area, text) = (places.of(Pane::Page), places.text);
    if area.is_empty() {
        return;
    }
    if places.framed {
        canvas.pane(area, &title(canvas, desk), desk.focus == Pane::Page);
        canvas.caption(area, &caption(canvas, desk));
    }
    match (&desk.editor, desk.view, &desk.diff, &desk.detail.text) {
        (Some(editor), ..) => editing(canvas, text, editor),
        (_, View::Live, ..) => {
            canvas.page(text, &desk.live().transcript.text, &desk.live().transcript.marks, desk.live().viewport)
        }
        _ if desk.shows_sheet() => {
            desk.sheet().into_iter().for_each(|sheet| super::sheet::draw(canvas, text, desk, sheet))
        }
        (_, View::HeatMap, ..) => {
            if let Some(overview) = &desk.overview {
                heat_map(canvas, text, overview, desk.chapter);
            }
        }
        (_, _, Some(diff), _) => diff_lines(canvas, text, desk, diff),
        (.., Some(prose)) => {
            let marks = [
                structure(prose, text, desk.viewport, desk.detail.path.as_ref()),
                desk.finding_spans(),
                desk.span_in_hand().or(desk.sought).map(|span| (span, Ink::Selected)).into_iter().collect(),
            ];
            canvas.page(text, prose, &marks.concat(), desk.viewport);
        }
        _ if desk.is_loading() || desk.detail.problem.is_some() || desk.detail.comparison.is_some() => {}
        _ => blank_page(canvas, text, app, desk),
    }
    if let Some((message, ink)) = desk.banner().filter(|(message, _)| {
        !places.banner.is_empty() && (desk.sheet().is_none() || canvas.look.next_step(message).is_some())
    }) {
        canvas.line(row_of(places.banner, 0), &Styled::new(&"┈".repeat(places.banner.width.into()), Ink::Border));
        // A row of a sheet has said its piece already.
        let mut words =
            Styled::new(&if desk.sheet().is_some() { String::new() } else { canvas.say(&message) + "\n" }, ink);
        words.push(&canvas.look.next_step(&message).unwrap_or_default(), Ink::Dim);
        canvas.paragraph(Rect { y: places.banner.y + 1, height: places.banner.height - 1, ..places.banner }, &words);
    }
}

fn title(canvas: &Canvas<'_>, desk: &Desk) -> String {
    let file = |path: &BookPath| match path.chapter() {
        Some((Folder::Chapters, id)) => canvas.say(&msg!("title.chapter", chapter = id)),
        Some((Folder::Drafts, id)) => canvas.say(&msg!("title.draft", chapter = id)),
        Some((Folder::Cards, id)) => canvas.say(&msg!("title.card", chapter = id)),
        None => path.to_string(),
    };
    let shown = desk.detail.path.as_ref().map(file).unwrap_or_default();
    canvas.say(&match (&desk.editor, desk.view, &desk.subject, &desk.detail.revision) {
        (Some(editor), ..) => {
            editor.file().map_or_else(|| msg!("title.editing_hunk"), |path| msg!("title.editing", what = file(path)))
        }
        (_, View::Live, ..) => desk.live().job.unwrap_or(JobKind::Roll).name(),
        _ if let Some(sheet) = desk.sheet() => sheet.title.clone(),
        (_, View::HeatMap, ..) => Action::HeatMap.description(),
        (_, _, Some(Subject::Versions(versions)), _) => {
            msg!("title.versions", from = &versions.from, to = &versions.to)
        }
        (_, _, Some(Subject::Revision(id)), Some(revision)) => {
            let about =
                if revision.note.is_empty() { canvas.say(&revision.origin.name()) } else { revision.note.clone() };
            let shown = if revision.changes.len() > 1 {
                canvas.say(&msg!("title.files", count = revision.changes.len()))
            } else {
                shown
            };
            msg!("title.diff", id = *id, what = shown, about = about)
        }
        _ => return shown,
    })
}

/// The length of the text in hand, against its window.
pub(super) fn length(canvas: &Canvas<'_>, desk: &Desk) -> Option<String> {
    let (report, overview) = desk.detail.report.as_ref().zip(desk.overview.as_ref())?;
    let (length, target) = (grouped(report.features.length.into()), grouped(report.window.target.into()));
    Some(canvas.say(&msg!("page.length", length = length, target = target, unit = overview.settings.language.unit())))
}

fn caption(canvas: &Canvas<'_>, desk: &Desk) -> Styled {
    let length = Styled::new(&length(canvas, desk).unwrap_or_default(), Ink::Dim);
    let noted = |note: Message, ink| {
        let mut text =
            Styled::new(&canvas.say(&note), ink).and(if length.text.is_empty() { "" } else { "  " }, Ink::Dim);
        text.append(&length);
        text
    };
    match (&desk.editor, desk.view, &desk.diff) {
        (Some(editor), ..) if editor.has_failed() => noted(msg!("page.unsaved"), Ink::Block),
        (Some(editor), ..) if editor.selecting => noted(msg!("page.selecting"), Ink::Key),
        (Some(editor), ..) if canvas.look.keymap.modal => {
            noted(if editor.inserting { msg!("page.insert") } else { msg!("page.normal") }, Ink::Key)
        }
        (None, View::Subject, Some(diff)) => {
            let count = diff.comparison.wordings.len();
            let kept = msg!("page.kept", kept = count.saturating_sub(desk.dropped.len()), count = count);
            Styled::new(
                &canvas.say(&if desk.is_choosing_hunks() { kept } else { msg!("page.hunks", count = count) }),
                Ink::Dim,
            )
        }
        _ if let Some(sheet) = desk.sheet().filter(|sheet| sheet.rows.len() > 1) => {
            Styled::new(&format!("{}/{}", desk.spot.row + 1, sheet.rows.len()), Ink::Dim)
        }
        (None, View::Live | View::HeatMap, _) => Styled::default(),
        _ => length,
    }
}

/// Inks for the headings, labels and comments that are on screen.
fn structure(text: &str, area: Rect, viewport: Viewport, path: Option<&BookPath>) -> Vec<(Span, Ink)> {
    let (is_prose, is_toml) = (path.is_none_or(|path| path.prose().is_some()), path.is_some_and(BookPath::is_toml));
    let mut paragraphs: Vec<Span> =
        viewport.rows(Page::new(text, area)).map(|row| Page::paragraph_at(text, row.span.start)).collect();
    paragraphs.dedup();
    let mark = |span: Span| {
        let line = span.of(text);
        match prose::lines(line).next()?.kind {
            LineKind::Heading => Some((span, if is_toml { Ink::Dim } else { Ink::Heading })),
            LineKind::Ornament => Some((span, Ink::Dim)),
            LineKind::Prose if line.starts_with("<!--") => Some((span, Ink::Dim)),
            LineKind::Prose if is_prose || !line.starts_with("- ") => None,
            LineKind::Prose => line
                .find([':', '：'])
                .map(|end| (Span::between(span.start, Offset::new(span.start.byte() + end)), Ink::Accent)),
        }
    };
    paragraphs.into_iter().filter_map(mark).collect()
}

fn editing(canvas: &mut Canvas<'_>, area: Rect, editor: &Editor) {
    let (text, caret) = (editor.buffer.text(), editor.buffer.caret());
    let mut marks = structure(text, area, editor.viewport, editor.file());
    marks
        .extend(editor.buffer.marks.iter().copied().chain(editor.buffer.selection().map(|span| (span, Ink::Selected))));
    canvas.page(area, text, &marks, editor.viewport);
    let mut rows = (area.y..).zip(editor.viewport.rows(Page::new(text, area)));
    canvas.caret = rows
        .find(|(_, row)| row.holds(caret))
        .map(|(y, row)| Position::new(area.x.saturating_add(row.column_of(text, caret).0), y));
}

/// Stands in for a chapter that has neither text nor a card.
fn blank_page(canvas: &mut Canvas<'_>, area: Rect, app: &App, desk: &Desk) {
    let mut text = Styled::new(&format!("{}\n", canvas.say(&msg!("page.blank"))), Ink::Text);
    // A book with no premise is new, or newly imported.
    let groundwork: &[Action] = match &desk.overview {
        Some(overview) if overview.length == 0 => &[Action::Develop],
        Some(overview) if !overview.has_premise => &[Action::Digest, Action::Backfill],
        _ => &[],
    };
    for &action in groundwork.iter().chain(&[Action::Run, Action::Edit, Action::WriteNext]) {
        if let Some(key) = app.hint(action) {
            text.append(
                &Styled::new(&format!("{key:>3}  "), Ink::Key)
                    .and(&format!("{}\n", canvas.say(&action.description())), Ink::Dim),
            );
        }
    }
    if let Some((previous, ending)) = &desk.detail.lead_in {
        text.line(&format!("\n{}", canvas.say(&msg!("page.ends", chapter = *previous))), Ink::Accent);
        let used = Page::new(&text.text, area).rows_from(Offset::default()).count();
        let page = Page::new(ending, area);
        let start = page.row_near(Offset::new(ending.len()), used as isize - page.height as isize).span.start;
        text.push(Span::between(start, Offset::new(ending.len())).of(ending), Ink::Dim);
    }
    canvas.paragraph(area, &text);
}

fn diff_lines(canvas: &mut Canvas<'_>, area: Rect, desk: &Desk, diff: &DiffView) {
    let count = diff.comparison.wordings.len();
    for (index, line) in diff.lines.iter().skip(diff.top).take(area.height.into()).enumerate() {
        let row = row_of(area, index);
        let (in_hand, dropped) = (
            line.hunk() == Some(diff.hunk) && desk.focus == Pane::Page,
            line.hunk().is_some_and(|hunk| desk.dropped.contains(&hunk)),
        );
        let body = canvas.line(row, &Styled::new(if in_hand { "▌ " } else { "  " }, Ink::Focus));
        let faded = |text: &Styled| if dropped { Styled::new(&text.text, Ink::Dim) } else { text.clone() };
        match line {
            Line::Unchanged(text) => _ = canvas.line(body, &Styled::new(text, Ink::Dim)),
            Line::File(path) => _ = canvas.line(body, &Styled::new(path, Ink::Heading)),
            Line::Fold => _ = canvas.line(body, &Styled::new("⋯", Ink::Accent)),
            Line::Header(hunk) => {
                let (mark, label, ink) = match (desk.is_choosing_hunks(), dropped) {
                    (false, _) => ("", msg!("hunk.plain", number = hunk + 1, count = count), Ink::Accent),
                    (true, false) => ("[✓] ", msg!("hunk.kept", number = hunk + 1, count = count), Ink::Pass),
                    (true, true) => ("[ ] ", msg!("hunk.dropped", number = hunk + 1, count = count), Ink::Warn),
                };
                let room = canvas.line(body, &Styled::new(&format!("{mark}{} ", canvas.say(&label)), ink));
                canvas.line(room, &Styled::new(&"─".repeat(room.width.into()), Ink::Border));
            }
            Line::Inline(_, text) => _ = canvas.line(body, &faded(text)),
            Line::Paired(_, old, new) => {
                let [left, right] = DiffView::columns(row);
                canvas.line(left, &faded(old));
                canvas.line(Rect { x: left.right(), width: 1, ..row }, &Styled::new("│", Ink::Border));
                canvas.line(right, &faded(new));
            }
        }
    }
}

/// From the author's usual voice to far from it, and then blocked.
fn heat(chapter: &Chapter) -> (&'static str, Ink) {
    match (chapter.worst, chapter.drift) {
        _ if chapter.metrics.is_none() => ("○", Ink::Dim),
        (Some(Severity::Block), _) => ("✗", Ink::Block),
        (Some(Severity::Warn), _) => ("█", Ink::Warn),
        (_, 2.2..) => ("▓", Ink::Accent),
        (_, 1.5..) => ("▒", Ink::Accent),
        _ => ("░", Ink::Pass),
    }
}

fn heat_map(canvas: &mut Canvas<'_>, area: Rect, overview: &Overview, selected: usize) {
    let grid = HeatGrid::new(area, overview.chapters.len());
    let first = grid.first(selected);
    let rows = overview.chapters.get(first..).unwrap_or_default().chunks(grid.across).take(grid.area().height.into());
    for (index, chapters) in rows.enumerate() {
        let mut line = Styled::new(&format!("{:>1$} ", chapters[0].id, usize::from(HeatGrid::LABEL - 1)), Ink::Dim);
        for (position, chapter) in (first + index * grid.across..).zip(chapters) {
            let (glyph, ink) = if position == selected { ("●", Ink::Selected) } else { heat(chapter) };
            line = line
                .and(&glyph.repeat(usize::from(grid.cell - 1).max(1)), ink)
                .and(if grid.cell > 1 { " " } else { "" }, Ink::Text);
        }
        canvas.line(row_of(grid.area(), index), &line);
    }
    let below = usize::from(grid.area().height);
    if let Some(chapter) = overview.chapters.get(selected) {
        canvas.line(
            row_of(area, below + 1),
            &Styled::new(&format!("{} ", heat(chapter).0), heat(chapter).1)
                .and(&format!("{} {}", chapter.id, chapter.title), Ink::Text),
        );
    }
    canvas.line(row_of(area, below + 2), &Styled::new(&canvas.say(&msg!("page.heat_legend")), Ink::Dim));
}
