//! The three things that can stand over a screen: a picker, a form and a notice.

mod form;
mod picker;

use ratatui::layout::{Position, Rect};

pub use form::{Field, Form};
pub use picker::{Choice, Picker};

use super::action::Action;
use super::app::App;
use super::text::{Buffer, Page, Styled, Viewport};
use super::view::layout;
use crate::prose;

pub enum Overlay {
    Picker(Picker),
    Form(Form),
    Notice(Notice),
}

pub struct Notice {
    pub title: String,
    pub text: Styled,
    pub viewport: Viewport,
    /// It goes away by itself once the settings are mended.
    pub about_settings: bool,
}

impl Notice {
    pub fn new(title: String, text: Styled) -> Self {
        Self { title, text, viewport: Viewport::default(), about_settings: false }
    }
}

/// A one-line field never wraps.
const ENDLESS: Rect = Rect { x: 0, y: 0, width: u16::MAX, height: 1 };

fn edit_line(line: &mut Buffer, action: Action) {
    if !line.act(action) {
        line.travel(action, ENDLESS, false);
    }
}

/// The overlay on top takes all input.
impl App {
    pub(super) fn overlay_type(&mut self, text: &str) {
        let text = prose::clean(text.to_owned()).trim_matches('\n').replace('\n', " ");
        let is_typing = self.is_typing();
        match self.shell.overlays.last_mut() {
            Some(Overlay::Picker(picker)) => {
                picker.query.insert(&text);
                picker.refilter();
            }
            Some(Overlay::Form(form)) => form.type_text(&text),
            // A notice can appear while the author is typing, and must not swallow their words.
            Some(Overlay::Notice(_)) if is_typing => self.screen_type(&text),
            Some(Overlay::Notice(_)) => match text.as_str() {
                "j" => self.overlay_act(Action::Down),
                "k" => self.overlay_act(Action::Up),
                " " => self.overlay_act(Action::PageDown),
                "q" | "?" => self.overlay_act(Action::Back),
                _ => {}
            },
            None => {}
        }
    }

    pub(super) fn overlay_act(&mut self, action: Action) {
        if action == Action::Paste {
            return self.overlay_type(&self.shell.register.clone());
        }
        let Some(overlay) = self.shell.overlays.pop().filter(|_| action != Action::Back) else { return };
        let body = layout::overlay(&overlay, self.shell.area).body;
        let kept = match (overlay, action) {
            (Overlay::Notice(_), Action::Confirm) => return,
            (Overlay::Picker(picker), Action::Confirm) => return picker.choose(self),
            (Overlay::Form(form), Action::Confirm) if form.is_at_last() => return form.submit(self),
            (Overlay::Notice(mut notice), _) => {
                notice.viewport.act(Page::new(&notice.text.text, body), action);
                Overlay::Notice(notice)
            }
            (Overlay::Picker(mut picker), _) => {
                picker.act(action, body.height.into());
                Overlay::Picker(picker)
            }
            (Overlay::Form(mut form), _) => {
                form.act(action);
                Overlay::Form(form)
            }
        };
        self.shell.overlays.push(kept);
    }

    pub(super) fn overlay_click(&mut self, at: Position) {
        let area = self.shell.area;
        let Some(overlay) = self.shell.overlays.last_mut() else { return };
        let places = layout::overlay(overlay, area);
        match overlay {
            Overlay::Picker(picker) if places.body.contains(at) => {
                let count = picker.shown().len();
                if let Some(row) = layout::clicked_row(places.body, at, picker.selected, count) {
                    picker.selected = row;
                    self.overlay_act(Action::Confirm);
                }
            }
            Overlay::Form(form) if places.input.contains(at) => form.focus_on(usize::from(at.y - places.input.y)),
            // A stray click must not throw away what was typed into a form.
            Overlay::Form(_) => {}
            _ if !places.frame.contains(at) => self.overlay_act(Action::Back),
            _ => {}
        }
    }
}
