//! The top line, which says what is next, and the bottom line, which says what keys do.

use ratatui::layout::{Position, Rect};

use super::canvas::Canvas;
use super::layout::{self, Layout};
use crate::agent::JobKind;
use crate::msg;
use crate::plan::Groundwork;
use crate::present::grouped;
use crate::prose;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::desk::Desk;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::Overlay;
use crate::tui::text::{Styled, width_of};

/// A narrower top line is given wholly to what is next.
const ROOMY: u16 = 72;

/// What the footer offers when it applies, the most useful first.
const HINTED: &[Action] = {
    use Action::*;
    &[
        Apply,
        Accept,
        Approve,
        Canon,
        Settle,
        Skip,
        Correct,
        Strike,
        Unlock,
        Keep,
        Restore,
        ToggleHunk,
        Stop,
        GoToNext,
        Close,
        InsertMode,
        EditHunk,
        Edit,
        Refresh,
        Retry,
        Discard,
        Reject,
        Run,
        WriteNext,
        WatchRun,
        NextFinding,
        Mark,
        SideBySide,
        Unfold,
        Attempts,
        Find,
        UndoTyping,
        FocusMode,
        Replace,
        BringBack,
        Filter,
        RenameBook,
        CloneBook,
        RemoveBook,
        Search,
        Ledger,
        Record,
        ShowCard,
        Versions,
        HeatMap,
        Undo,
        Quit,
    ]
};

fn hint(app: &App, key: &str, action: Action) -> Styled {
    Styled::new(&format!(" {key}"), Ink::Key).and(&format!(" {} ", app.shell.say(&action.name())), Ink::Text)
}

/// Each hint with its place. The ways to everything else keep the right end.
fn hints(app: &App) -> Vec<(Rect, Styled, Action)> {
    let mut room = layout::bands(app.shell.area)[2];
    let keymap = &app.shell.look.keymap;
    let keyed =
        |actions: &[Action]| actions.iter().filter_map(|&action| Some((app.hint(action)?, action))).collect::<Vec<_>>();
    let is_choosing = app.desk().is_some_and(|desk| desk.row_leads_on());
    let (left, right) = match app.shell.overlays.last() {
        _ if !app.pending.is_empty() => {
            (keymap.continuations(app.modes(), &app.pending, |action| app.applies(action)), Vec::new())
        }
        Some(overlay) => {
            let actions: &[Action] =
                if matches!(overlay, Overlay::Notice(_)) { &[Action::Back] } else { &[Action::Confirm, Action::Back] };
            (
                actions
                    .iter()
                    .filter_map(|&action| Some((keymap.hint(app.modes(), action, |_| true)?, action)))
                    .collect(),
                Vec::new(),
            )
        }
        None => (
            // Enter always does something, and is worth its place only where nothing else would tell.
            keyed(&[Action::Confirm]).into_iter().filter(|_| is_choosing).chain(keyed(HINTED)).collect(),
            keyed(if room.width < 100 {
                &[Action::Help, Action::Menu]
            } else {
                &[Action::Help, Action::Palette, Action::Menu]
            }),
        ),
    };
    let mut placed = Vec::new();
    for (at_right, (key, action)) in
        right.into_iter().map(|one| (true, one)).chain(left.into_iter().map(|one| (false, one)))
    {
        let text = hint(app, &key, action);
        let width = width_of(&text.text).0;
        if width > room.width {
            break;
        }
        placed.push((Rect { x: if at_right { room.right() - width } else { room.x }, width, ..room }, text, action));
        (room.x, room.width) = (room.x + if at_right { 0 } else { width }, room.width - width);
    }
    placed
}

pub fn hint_at(app: &App, at: Position) -> Option<Action> {
    hints(app)
        .into_iter()
        .find(|(place, ..)| app.shell.toast.is_none() && place.contains(at))
        .map(|(.., action)| action)
}

pub(super) fn footer(canvas: &mut Canvas<'_>, app: &App) {
    let area = layout::bands(app.shell.area)[2];
    let bare = app.desk().is_some_and(|desk| !desk.layout(&app.shell).framed)
        && app.pending.is_empty()
        && app.shell.overlays.is_empty();
    canvas.tint(area, if bare { Ink::Dim } else { Ink::Bar });
    if let Some(toast) = &app.shell.toast {
        canvas.line(area.inner(ratatui::layout::Margin::new(1, 0)), toast);
    } else if bare {
        let way_out =
            app.hint(Action::FocusMode).map(|key| format!(" {key} {}", canvas.say(&Action::FocusMode.name())));
        canvas.line(area, &Styled::new(&way_out.unwrap_or_default(), Ink::Dim));
    } else {
        for (place, text, _) in hints(app) {
            canvas.line(place, &text);
        }
    }
}

fn status(canvas: &Canvas<'_>, desk: &Desk) -> Styled {
    let (goal, today) = (u64::from(canvas.look.settings.daily_goal), desk.today.written());
    let mut status = Styled::default();
    for live in desk.lives.iter().filter(|live| live.running) {
        let job = live.job.unwrap_or(JobKind::Roll).name();
        status.push(
            &format!(" ● {}", canvas.say(&msg!("header.run", job = job, done = live.done, asked = live.asked))),
            Ink::Warn,
        );
        if live.usage.unpriced < live.usage.calls {
            status.push(&format!(" · {}", canvas.say(&msg!("plain", text = live.usage.cost))), Ink::Dim);
        }
        if live.usage.tokens() > 0 {
            status.push(
                &format!(" · {}", canvas.say(&msg!("header.tokens", count = grouped(live.usage.tokens())))),
                Ink::Dim,
            );
        }
    }
    if goal > 0 {
        let reached = if today >= goal { (" ✓", Ink::Pass) } else { ("", Ink::Dim) };
        status.push(
            &format!(
                "  {}{}",
                canvas.say(&msg!("header.goal", count = grouped(today), goal = grouped(goal))),
                reached.0
            ),
            reached.1,
        );
    } else if today > 0 {
        status.push(&format!("  {}", canvas.say(&msg!("header.today", count = grouped(today)))), Ink::Dim);
    }
    if desk.overview.as_ref().is_some_and(|overview| overview.settings.demo) {
        status.push(&format!("  {}", canvas.say(&msg!("header.demo"))), Ink::Accent);
    }
    status.and(" ", Ink::Text)
}

pub(super) fn header(canvas: &mut Canvas<'_>, app: &App, desk: &Desk, places: &Layout) {
    canvas.tint(places.header, if places.framed { Ink::Bar } else { Ink::Dim });
    let mut room = canvas.right(places.header, &status(canvas, desk));
    if !places.framed {
        canvas
            .line(room, &Styled::new(&format!(" {}", super::page::length(canvas, desk).unwrap_or_default()), Ink::Dim));
        return;
    }
    let title = desk.overview.as_ref().map_or("inkgate", |overview| &overview.settings.title);
    let roomy = places.header.width >= ROOMY;
    let mut line = Styled::new(" ", Ink::Text);
    if roomy {
        line = line.and(&prose::excerpt(title, usize::from(room.width / 4)), Ink::Heading).and(" · ", Ink::Dim);
    }
    match (&desk.trouble, &desk.overview, desk.run().doing.filter(|_| desk.run().running)) {
        (Some(trouble), ..) => line.push(&canvas.say(&trouble.message), Ink::Block),
        (_, _, Some((task, chapter))) => {
            line.push(&canvas.say(&msg!("header.doing", task = task.name(), chapter = chapter)), Ink::Text)
        }
        (_, Some(overview), _) => {
            let next = match overview.cursor.groundwork {
                Some(Groundwork::Lacking) => Action::Develop,
                None if overview.cursor.is_agents() => Action::Run,
                _ => Action::GoToNext,
            };
            if let Some(key) = app.hint(next).filter(|_| roomy) {
                let text = hint(app, &key, next);
                let wanted = width_of(&line.text)
                    .0
                    .saturating_add(width_of(&canvas.say(&overview.cursor.reason)).0)
                    .saturating_add(width_of(&text.text).0 + 1);
                room = canvas.right(Rect { width: room.width.min(wanted), ..room }, &text);
            }
            line.push(&canvas.say(&overview.cursor.reason), Ink::Text);
        }
        _ => line.push(&canvas.say(&msg!("header.opening")), Ink::Dim),
    }
    canvas.line(room, &line);
}
