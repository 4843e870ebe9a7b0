//! Where the author was, and what they have written today, so that starting again resumes both.

use serde::{Deserialize, Serialize};

use super::{Desk, Pane, Subject, View};
use crate::config;
use crate::prose::Offset;
use crate::store::{Lane, Store};
use crate::story::BookPath;
use crate::tui::shell::Shell;

const FILE: &str = "workstation.json";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Today {
    date: Option<jiff::civil::Date>,
    /// Net of deletions.
    length: i64,
}

fn date() -> Option<jiff::civil::Date> {
    Some(jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).date())
}

impl Today {
    pub fn add(&mut self, change: i64) {
        if self.date != date() {
            *self = Self { date: date(), length: 0 };
        }
        self.length += change;
    }

    pub fn written(&self) -> u64 {
        self.length.try_into().unwrap_or(0)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub subject: Option<Subject>,
    pub focus: Option<Pane>,
    pub view: View,
    pub top: Offset,
    /// The file in the editor, and the caret.
    pub editing: Option<(BookPath, Offset)>,
    pub focus_mode: bool,
    pub today: Today,
}

impl Place {
    /// A place that can't be read is simply not resumed.
    pub fn load(store: &Store) -> Self {
        let text = config::read_text(&store.state_file(FILE)).ok().flatten();
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }
}

impl Desk {
    pub(super) fn remember_place(&mut self, shell: &mut Shell) {
        let editor = self.editor.as_ref();
        let place = Place {
            subject: self.subject.clone().filter(|subject| !matches!(subject, Subject::Versions(_))),
            focus: Some(self.focus),
            // Only a run is gone back to.
            view: if self.view == View::Live && self.lane != Lane::Run { View::Subject } else { self.view },
            top: editor.map_or(self.viewport.top, |editor| editor.viewport.top),
            editing: editor
                .and_then(|editor| Some((editor.file()?.clone(), editor.buffer.caret())))
                .or(self.resume.clone()),
            focus_mode: self.focus_mode,
            today: self.today.clone(),
        };
        let path = self.store.state_file(FILE);
        let save = move || {
            serde_json::to_string(&place)
                .ok()
                .filter(|_| path.parent().is_some_and(|folder| folder.is_dir()))
                .map(|json| config::write_text(&path, &json))
        };
        shell.in_order(save, |_, _| {});
    }

    /// Has the next start open the editor where it now is.
    pub fn resume_here(&mut self) {
        self.resume = self.editor.as_ref().and_then(|editor| Some((editor.file()?.clone(), editor.buffer.caret())));
    }

    pub(super) fn resumes_editing(&self) -> bool {
        self.resume.is_some()
    }

    /// The book is being left, perhaps because the terminal has gone.
    pub fn leave(&mut self, shell: &mut Shell) {
        self.count_typing();
        self.remember_place(shell);
        self.close_editor(shell, |_| {});
    }
}
