//! Editable text: a caret, a selection, and undo. It serves the editor and every one-line field.

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use super::{Column, Page};
use crate::prose::{Offset, Span, diff};
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;

/// One reversible change.
#[derive(Debug, Clone)]
struct Splice {
    at: Offset,
    removed: String,
    inserted: String,
}

#[derive(Debug, Clone, Default)]
pub struct Buffer {
    text: String,
    caret: Offset,
    anchor: Option<Offset>,
    /// The column that vertical movement tries to keep.
    goal: Option<Column>,
    done: Vec<Splice>,
    undone: Vec<Splice>,
    /// The last change may take in the next, so that undo goes by phrases.
    growing: bool,
    /// Counts changes, so that others can tell whether theirs is the present text.
    pub version: u64,
    /// They move with the text until they are replaced.
    pub marks: Vec<(Span, Ink)>,
}

impl Buffer {
    pub fn new(text: String, caret: Offset) -> Self {
        Self { caret: caret.within(&text), text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn caret(&self) -> Offset {
        self.caret
    }

    pub fn end(&self) -> Offset {
        Offset::new(self.text.len())
    }

    pub fn selection(&self) -> Option<Span> {
        self.anchor.map(|anchor| Span::between(anchor, self.caret)).filter(|span| !span.is_empty())
    }

    pub fn move_to(&mut self, offset: Offset, extend: bool) {
        self.anchor = extend.then(|| self.anchor.unwrap_or(self.caret));
        (self.caret, self.goal, self.growing) = (offset.within(&self.text), None, false);
    }

    pub fn select(&mut self, span: Span) {
        self.move_to(span.start, false);
        self.move_to(span.end, true);
    }

    fn apply(&mut self, at: Offset, removed: usize, inserted: &str) {
        let start = at.byte();
        self.text.replace_range(start..start + removed, inserted);
        let moved = |offset: Offset| {
            if offset <= at {
                offset
            } else {
                Offset::new((offset.byte().saturating_sub(removed)).max(start) + inserted.len())
            }
        };
        self.marks.iter_mut().for_each(|(span, _)| *span = Span::between(moved(span.start), moved(span.end)));
        self.version += 1;
        self.move_to(Offset::new(start + inserted.len()), false);
    }

    pub fn replace(&mut self, span: Span, inserted: &str) {
        let splice = Splice { at: span.start, removed: span.of(&self.text).to_owned(), inserted: inserted.to_owned() };
        if splice.removed == splice.inserted {
            return self.move_to(span.end, false);
        }
        let small = splice.removed.chars().count() + inserted.chars().count() == 1;
        let joins = self.growing && small;
        self.apply(span.start, splice.removed.len(), inserted);
        self.undone.clear();
        match self.done.last_mut().filter(|_| joins) {
            Some(last) if splice.removed.is_empty() && last.at.byte() + last.inserted.len() == span.start.byte() => {
                last.inserted.push_str(inserted)
            }
            Some(last) if inserted.is_empty() && last.inserted.is_empty() && span.end == last.at => {
                last.at = span.start;
                last.removed.insert_str(0, &splice.removed);
            }
            _ => self.done.push(splice),
        }
        self.growing = small && inserted.chars().all(|c| c.is_alphanumeric() || " '’-".contains(c));
    }

    /// Types over the selection, or at the caret.
    pub fn insert(&mut self, text: &str) {
        self.replace(self.selection().unwrap_or(Span::between(self.caret, self.caret)), text);
    }

    /// Takes on another text as one undoable change, with the caret staying by its words.
    pub fn replace_all(&mut self, text: &str) {
        let shared = |old: &mut dyn Iterator<Item = char>, new: &mut dyn Iterator<Item = char>| -> usize {
            old.zip(new).take_while(|(one, other)| one == other).map(|(c, _)| c.len_utf8()).sum()
        };
        let head = shared(&mut self.text.chars(), &mut text.chars());
        let tail = shared(&mut self.text[head..].chars().rev(), &mut text[head..].chars().rev());
        let (caret, old_end) = (self.caret.byte(), self.text.len() - tail);
        let paragraph = Page::paragraph_at(&self.text, self.caret);
        let own_words = diff::units(paragraph.of(&self.text))
            .first()
            .and_then(|words| text.find(words))
            .map(|at| at + caret - paragraph.start.byte());
        let caret = match caret {
            _ if caret <= head => caret,
            _ if caret >= old_end => caret + text.len() - self.text.len(),
            _ => own_words.unwrap_or(caret),
        };
        self.growing = false;
        self.replace(Span::new(head..old_end), &text[head..text.len() - tail]);
        self.move_to(Offset::new(caret), false);
    }

    fn step_history(&mut self, forward: bool) {
        let Some(splice) = (if forward { &mut self.undone } else { &mut self.done }).pop() else { return };
        let (out, back) =
            if forward { (&splice.removed, &splice.inserted) } else { (&splice.inserted, &splice.removed) };
        self.apply(splice.at, out.len(), back);
        (if forward { &mut self.done } else { &mut self.undone }).push(splice);
    }

    fn grapheme(&self, forward: bool) -> Offset {
        let mut cursor = GraphemeCursor::new(self.caret.byte(), self.text.len(), true);
        let found = if forward { cursor.next_boundary(&self.text, 0) } else { cursor.prev_boundary(&self.text, 0) };
        found.ok().flatten().map_or(self.caret, Offset::new)
    }

    /// The start of the next or previous word. Chinese has no spaces, so there it goes by clause.
    fn word(&self, forward: bool) -> Offset {
        let at = self.caret.byte();
        let is_word = |(_, grapheme): &(usize, &str)| grapheme.starts_with(|c: char| c.is_alphanumeric() || c == '\'');
        Offset::new(if forward {
            self.text[at..]
                .grapheme_indices(true)
                .skip_while(is_word)
                .find(is_word)
                .map_or(self.text.len(), |(start, _)| at + start)
        } else {
            self.text[..at]
                .grapheme_indices(true)
                .rev()
                .skip_while(|one| !is_word(one))
                .take_while(is_word)
                .last()
                .map_or(0, |(start, _)| start)
        })
    }

    /// Moves the caret, by screen row in `area`. False if the action is no movement.
    pub fn travel(&mut self, action: Action, area: ratatui::layout::Rect, extend: bool) -> bool {
        let page = Page::new(&self.text, area);
        let row = page.row_near(self.caret, 0);
        let goal = self.goal.unwrap_or_else(|| row.column_of(&self.text, self.caret));
        let by_rows = |rows: isize| match page.row_near(self.caret, rows) {
            same if same == row => (if rows < 0 { Offset::default() } else { self.end() }, Some(goal)),
            other => (other.offset_at(&self.text, goal), Some(goal)),
        };
        let edge = self.selection().filter(|_| !extend);
        let (to, goal) = match action {
            Action::Up => by_rows(-1),
            Action::Down => by_rows(1),
            Action::PageUp => by_rows(-(page.height as isize)),
            Action::PageDown => by_rows(page.height as isize),
            Action::Left => (edge.map_or_else(|| self.grapheme(false), |span| span.start), None),
            Action::Right => (edge.map_or_else(|| self.grapheme(true), |span| span.end), None),
            Action::WordLeft => (self.word(false), None),
            Action::WordRight => (self.word(true), None),
            Action::RowStart => (row.span.start, None),
            Action::RowEnd => (row.offset_at(&self.text, Column(u16::MAX)), None),
            Action::Top => (Offset::default(), None),
            Action::Bottom => (self.end(), None),
            _ => return false,
        };
        self.move_to(to, extend);
        self.goal = goal;
        true
    }

    /// What a deleting action would remove.
    pub fn doomed(&self, action: Action) -> Option<Span> {
        let paragraph = Page::paragraph_at(&self.text, self.caret);
        let to = |other| Span::between(self.caret, other);
        let unselected = match action {
            Action::Backspace => to(self.grapheme(false)),
            Action::Delete => to(self.grapheme(true)),
            Action::DeleteWord => to(self.word(false)),
            Action::DeleteToEnd => to(paragraph.end.max(self.grapheme(true))),
            Action::DeleteParagraph => {
                Span::between(paragraph.start, Offset::new(paragraph.end.byte() + 1).min(self.end()))
            }
            Action::Cut => to(self.caret),
            _ => return None,
        };
        Some(self.selection().unwrap_or(unselected))
    }

    /// Deletion, undo, redo and selecting all. False for any other action.
    pub fn act(&mut self, action: Action) -> bool {
        match (action, self.doomed(action)) {
            (_, Some(span)) => self.replace(span, ""),
            (Action::UndoTyping | Action::RedoTyping, _) => self.step_history(action == Action::RedoTyping),
            (Action::SelectAll, _) => self.select(Span::between(Offset::default(), self.end())),
            _ => return false,
        }
        true
    }

    /// Every place where `needle` stands. One in lower case matches ASCII letters of either case.
    pub fn matches(&self, needle: &str) -> Vec<Span> {
        let folded = (!needle.contains(char::is_uppercase)).then(|| self.text.to_ascii_lowercase());
        let found = folded.as_deref().unwrap_or(&self.text).match_indices(needle).filter(|_| !needle.is_empty());
        found.map(|(at, _)| Span::new(at..at + needle.len())).collect()
    }
}
