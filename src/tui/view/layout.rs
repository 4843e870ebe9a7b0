//! Where everything goes. Views draw by it, and updates scroll and hit-test by it.

use ratatui::layout::{Constraint, Layout as Split, Margin, Position, Rect};

use crate::prose::Offset;
use crate::tui::desk::{Desk, Pane, View};
use crate::tui::overlay::Overlay;
use crate::tui::text::Page;

/// Below this size the screen shows one pane at a time.
const NARROW: u16 = 60;
const SHORT: u16 = 16;
/// Prose is hard to read in lines longer than this.
const MEASURE: u16 = 84;

#[derive(Debug, Clone, Copy, Default)]
pub struct Layout {
    pub header: Rect,
    panes: [Rect; 5],
    /// The large pane's text, and the banner under it.
    pub text: Rect,
    pub banner: Rect,
    pub framed: bool,
}

impl Layout {
    /// Empty for a pane that is not showing.
    pub fn of(&self, pane: Pane) -> Rect {
        self.panes[pane as usize]
    }

    pub fn pane_at(&self, at: Position) -> Option<Pane> {
        Pane::ALL.into_iter().find(|&pane| self.of(pane).contains(at))
    }
}

pub fn inside(pane: Rect) -> Rect {
    pane.inner(Margin::new(1, 1))
}

/// The top line, the body and the bottom line.
pub fn bands(area: Rect) -> [Rect; 3] {
    let (top, bottom) = (u16::from(area.height > 2), u16::from(area.height > 3));
    let body = Rect { y: area.y + top, height: area.height - top - bottom, ..area };
    [Rect { height: top, ..area }, body, Rect { y: body.bottom(), height: bottom, ..area }]
}

fn centred(area: Rect, width: u16) -> Rect {
    let width = width.min(area.width);
    Rect { x: area.x + (area.width - width) / 2, width, ..area }
}

fn halves(area: Rect, first: Constraint, vertical: bool) -> [Rect; 2] {
    let parts = [first, Constraint::Fill(1)];
    if vertical { Split::vertical(parts) } else { Split::horizontal(parts) }.areas(area)
}

pub fn desk(desk: &Desk, area: Rect) -> Layout {
    let [header, body, _] = bands(area);
    let bare = desk.focus_mode && desk.editor.is_some();
    let mut panes = [Rect::ZERO; 5];
    if bare || area.width < NARROW || area.height < SHORT {
        panes[desk.focus as usize] = body;
    } else {
        let [left, right] = halves(body, Constraint::Length((area.width / 4).clamp(22, 36)), false);
        let gauges = if area.height >= 40 { 13 } else { (area.height / 3 - 1).max(5) };
        // A sheet has nothing to measure, and takes their room.
        let is_gauged = !desk.shows_sheet() || matches!(desk.focus, Pane::Gates | Pane::Deltas);
        let [top, page] = halves(right, Constraint::Length(if is_gauged { gauges } else { 0 }), true);
        let [gates, deltas] = halves(top, Constraint::Percentage(52), false);
        let waiting = desk.overview.as_ref().map_or(0, |overview| overview.queue.len().min(99) as u16);
        let [cursor, queue] = halves(
            left,
            Constraint::Length(left.height - (waiting + 2).max(left.height / 3).min(left.height / 2)),
            true,
        );
        for (pane, place) in [
            (Pane::Cursor, cursor),
            (Pane::Queue, queue),
            (Pane::Gates, gates),
            (Pane::Deltas, deltas),
            (Pane::Page, page),
        ] {
            panes[pane as usize] = place;
        }
    }
    // A hidden large pane keeps the size that it will have, so that its scrolling stays right.
    let page = Some(panes[Pane::Page as usize]).filter(|page| !page.is_empty()).unwrap_or(body);
    let inner = if bare {
        page.inner(Margin::new(1, u16::from(page.height > 8)))
    } else {
        inside(page).inner(Margin::new(1, 0))
    };
    let banner = if (desk.banner().is_some() || desk.shows_sheet()) && inner.height >= 6 {
        3 + u16::from(inner.width < 70 && desk.sheet().is_none())
    } else {
        0
    };
    let wide = desk.view == View::HeatMap
        || (desk.view == View::Subject && desk.diff.is_some() && desk.editor.is_none() && desk.manner.side_by_side);
    let text = Rect { height: inner.height - banner, ..centred(inner, if wide { u16::MAX } else { MEASURE }) };
    Layout {
        header,
        panes,
        text,
        banner: Rect { y: text.bottom(), height: banner, ..centred(inner, MEASURE + 20) },
        framed: !bare,
    }
}

/// The first row that a list shows. Lists turn by the page, which sends far less than scrolling.
pub fn first_row(area: Rect, selected: usize, count: usize) -> usize {
    let height = usize::from(area.height).max(1);
    (selected / height * height).min(count.saturating_sub(height))
}

pub fn clicked_row(area: Rect, at: Position, selected: usize, count: usize) -> Option<usize> {
    area.contains(at).then(|| first_row(area, selected, count) + usize::from(at.y - area.y)).filter(|&row| row < count)
}

pub struct HeatGrid {
    area: Rect,
    pub across: usize,
    pub cell: u16,
    count: usize,
}

impl HeatGrid {
    pub const LABEL: u16 = 6;
    const LEGEND: u16 = 3;

    pub fn new(page: Rect, count: usize) -> Self {
        let area = Rect { height: page.height.saturating_sub(Self::LEGEND), ..page };
        let across = |cell: u16| usize::from(area.width.saturating_sub(Self::LABEL) / cell).max(10) / 10 * 10;
        let cell = [3, 2].into_iter().find(|&cell| count <= across(cell) * usize::from(area.height)).unwrap_or(1);
        Self { area, across: across(cell), cell, count }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// The index of the first chapter on screen.
    pub fn first(&self, selected: usize) -> usize {
        first_row(self.area, selected / self.across, self.count.div_ceil(self.across)) * self.across
    }

    pub fn index_at(&self, at: Position, selected: usize) -> Option<usize> {
        let column = usize::from(at.x.checked_sub(self.area.x + Self::LABEL)? / self.cell);
        let index = self.first(selected) + usize::from(at.y.checked_sub(self.area.y)?) * self.across + column;
        (self.area.contains(at) && column < self.across && index < self.count).then_some(index)
    }
}

pub struct ShelfLayout {
    pub welcome: Rect,
    pub list: Rect,
}

pub fn shelf(area: Rect) -> ShelfLayout {
    let body = centred(bands(area)[1].inner(Margin::new(1, 0)), MEASURE + 12);
    let [welcome, list] = halves(body, Constraint::Length(if body.height >= 14 { 5 } else { 0 }), true);
    ShelfLayout { welcome, list }
}

pub struct OverlayLayout {
    pub frame: Rect,
    /// A picker's query, or a form's fields.
    pub input: Rect,
    /// A picker's choices, a form's introduction or a notice's text.
    pub body: Rect,
    /// What a form turned down.
    pub mistake: Rect,
}

pub fn overlay(overlay: &Overlay, area: Rect) -> OverlayLayout {
    let column = centred(area, if matches!(overlay, Overlay::Notice(_)) { MEASURE + 4 } else { 74 });
    let content = column.inner(Margin::new(2, 0));
    let rows = |text: &str| {
        if text.is_empty() {
            0
        } else {
            Page::new(text.trim_end(), content).rows_from(Offset::default()).take(area.height.into()).count() as u16
        }
    };
    let (input, body, mistake) = match overlay {
        Overlay::Picker(picker) => (2, picker.choices.len().clamp(1, 16) as u16, 0),
        Overlay::Form(form) => {
            (form.fields.len() as u16, rows(&form.introduction.text), rows(form.mistake.as_deref().unwrap_or_default()))
        }
        Overlay::Notice(notice) => (0, rows(&notice.text.text), 0),
    };
    let gap = u16::from(matches!(overlay, Overlay::Form(_)) && input > 0 && body > 0);
    let height =
        body.saturating_add(input + mistake + gap + 2).min(area.height.saturating_sub(2).max(area.height.min(5)));
    let frame = Rect { y: area.y + (area.height - height) / 3, height, ..column };
    let inner = frame.inner(Margin::new(2, 1));
    let (fixed, rest) = (Constraint::Length, Constraint::Fill(1));
    if matches!(overlay, Overlay::Picker(_)) {
        let [input, body] = Split::vertical([fixed(input), rest]).areas(inner);
        return OverlayLayout { frame, input, body, mistake: Rect::ZERO };
    }
    let [body, _, input, mistake] = Split::vertical([rest, fixed(gap), fixed(input), fixed(mistake)]).areas(inner);
    OverlayLayout { frame, input, body, mistake }
}
