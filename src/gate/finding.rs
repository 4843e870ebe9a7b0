use super::Rule;
use crate::message::Message;
use crate::prose::Span;
use crate::story::{FindingId, Origin};

crate::named_enum! {
    /// Ordered from the gravest.
    pub enum Severity {
        Block = "block",
        Warn = "warn",
        Info = "info",
    }
}

impl Severity {
    /// What the author wrote is how they write, so it is only pointed out.
    pub(super) fn by_origin(origin: Origin) -> Self {
        if origin == Origin::Model { Self::Warn } else { Self::Info }
    }

    /// A block must be nearly always right, so doubt only warns.
    pub(super) fn block_if(certain: bool) -> Self {
        if certain { Self::Block } else { Self::Warn }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// Empty when it is about the whole chapter.
    pub spans: Vec<Span>,
    pub line: u32,
    pub evidence: String,
    /// What a model needs besides the words, to mend it. In the book's language.
    pub hint: String,
    /// Its catalogue entry holds what is wrong and the way out.
    pub message: Message,
    /// How far out it is, where 1 is badly.
    pub excess: f64,
    /// Deleting the spans mends it and loses nothing.
    pub removable: bool,
}

impl Finding {
    pub(super) fn new(rule: Rule, severity: Severity, message: Message) -> Self {
        Self {
            rule,
            severity,
            spans: Vec::new(),
            line: 1,
            evidence: String::new(),
            hint: String::new(),
            message,
            excess: 0.0,
            removable: false,
        }
    }

    pub(super) fn at(self, span: Span, evidence: &str) -> Self {
        Self { spans: vec![span], evidence: evidence.to_owned(), ..self }
    }

    /// One that is about these places, however many there are.
    pub(super) fn over(self, spans: Vec<Span>, evidence: &str) -> Self {
        Self { excess: spans.len() as f64 / 10.0, spans, evidence: evidence.to_owned(), ..self }
    }

    pub fn blocks(&self) -> bool {
        self.severity == Severity::Block
    }

    pub fn id(&self) -> FindingId {
        FindingId::new(self.rule.id(), &self.evidence)
    }
}
