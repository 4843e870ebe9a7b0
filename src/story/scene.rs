//! The scenes that a card lists.

use super::form::unbulleted;
use crate::prose::Language;

const MOST_BEATS: usize = 12;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    /// Its title, and then any other wordings.
    pub names: Vec<String>,
    pub description: String,
    /// Steps within it. They guide the writer, and are not required wording.
    pub beats: Vec<String>,
}

impl Scene {
    pub fn title(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    /// As a card lists it.
    pub(super) fn lines(&self, language: Language) -> String {
        let about = if self.description == self.title() {
            String::new()
        } else {
            format!("{}{}", language.colon(), self.description)
        };
        format!(
            "- {}{about}\n{}",
            self.names.join(" | "),
            self.beats.iter().map(|beat| format!("  - {beat}\n")).collect::<String>()
        )
    }

    /// The listed beats, or else the clauses of the description.
    pub fn beat_count(&self) -> usize {
        (if self.beats.is_empty() { clauses(&self.description) } else { self.beats.len() }).clamp(1, MOST_BEATS)
    }

    /// How much of a chapter it asks for, against the other scenes.
    pub fn weight(&self) -> u32 {
        2 + self.beat_count() as u32
    }
}

pub(super) fn clauses(text: &str) -> usize {
    text.split([',', ';', '.', '，', '；', '。', '→', '\n']).filter(|clause| clause.trim().chars().count() > 3).count()
}

/// Without notes such as "(600 words)" or "【约800字】".
fn without_budgets(line: &str) -> String {
    let mut kept = String::new();
    for piece in line.split_inclusive([')', '）', ']', '】']) {
        let is_budget = |at: &usize| piece[*at..].contains(|c: char| c.is_numeric()) || piece[*at..].len() <= 3;
        let closes = piece.ends_with([')', '）', ']', '】']);
        kept +=
            &piece[..piece.rfind(['(', '（', '[', '【']).filter(|at| closes && is_budget(at)).unwrap_or(piece.len())];
    }
    kept.replace("**", "").trim().to_owned()
}

/// `lines` keep their indents.
pub(super) fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Scene> {
    let (mut scenes, mut outer) = (Vec::<Scene>::new(), usize::MAX);
    for line in lines {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let item = without_budgets(unbulleted(content).unwrap_or(content));
        let labelled = ["拍：", "拍:", "beat:", "Beat:"].iter().find_map(|label| item.strip_prefix(label));
        match scenes.last_mut().filter(|_| indent > outer || labelled.is_some()) {
            _ if item.is_empty() => {}
            Some(scene) => scene.beats.push(labelled.unwrap_or(&item).trim().to_owned()),
            None => {
                let (title, description) = item.split_once([':', '：']).unwrap_or((&item, &item));
                let names =
                    title.split(['|', '｜', '(', '（', ')', '）']).map(str::trim).filter(|name| !name.is_empty());
                scenes.push(Scene {
                    names: names.map(str::to_owned).collect(),
                    description: description.trim().to_owned(),
                    beats: Vec::new(),
                });
                outer = indent;
            }
        }
    }
    scenes
}
