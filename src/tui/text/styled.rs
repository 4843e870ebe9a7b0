use crate::prose::{Offset, Span};
use crate::tui::look::theme::Ink;

/// Text with inks over parts of it. A later mark is laid over an earlier one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Styled {
    pub text: String,
    pub marks: Vec<(Span, Ink)>,
}

impl Styled {
    pub fn new(text: &str, ink: Ink) -> Self {
        Self::default().and(text, ink)
    }

    pub fn push(&mut self, text: &str, ink: Ink) {
        let start = self.end();
        self.text.push_str(text);
        if ink != Ink::Text && !text.is_empty() {
            self.marks.push((Span::between(start, self.end()), ink));
        }
    }

    #[must_use]
    pub fn and(mut self, text: &str, ink: Ink) -> Self {
        self.push(text, ink);
        self
    }

    pub fn line(&mut self, text: &str, ink: Ink) {
        self.push(text, ink);
        self.text.push('\n');
    }

    /// The part under `span`, with its inks.
    pub fn slice(&self, span: Span) -> Self {
        let inside = |offset: Offset| Offset::new(offset.clamp(span.start, span.end).byte() - span.start.byte());
        let marks = self
            .marks
            .iter()
            .filter(|(mark, _)| mark.overlaps(span))
            .map(|(mark, ink)| (Span::between(inside(mark.start), inside(mark.end)), *ink));
        Self { text: span.of(&self.text).to_owned(), marks: marks.collect() }
    }

    pub fn append(&mut self, other: &Self) {
        let shifted = |offset: Offset| Offset::new(offset.byte() + self.text.len());
        self.marks.extend(
            other.marks.iter().map(|(span, ink)| (Span::between(shifted(span.start), shifted(span.end)), *ink)),
        );
        self.text.push_str(&other.text);
    }

    pub fn end(&self) -> Offset {
        Offset::new(self.text.len())
    }
}
