//! One text before the rules, with whatever several of them need of it.

use std::cell::OnceCell;

use super::{Chain, Report};
use crate::message::Result;
use crate::prose::{Features, Folded, Lexicon, Mention, Quotable, Span};
use crate::story::ledger::Claim;
use crate::story::{self, BookPath, Card, Naming, Origin, PersonId};

/// What a rule is shown.
pub(super) struct Case<'a> {
    pub chain: &'a Chain<'a>,
    pub report: &'a Report,
    pub features: &'a Features,
    pub card: Option<&'a Card>,
    /// The author's own text is not held to a length or a closing full stop.
    pub origin: Origin,
    pub lexicon: &'static Lexicon,
    text: Text<'a>,
    folded: OnceCell<Folded>,
    named: OnceCell<Vec<Named>>,
}

/// A place where somebody is named.
#[derive(Clone, Copy)]
pub(super) struct Named {
    pub person: PersonId,
    pub naming: Naming,
    pub span: Span,
}

pub(super) enum Text<'a> {
    Given(&'a str),
    Stored(&'a BookPath, OnceCell<Result<String>>),
}

impl<'a> Case<'a> {
    pub fn new(
        chain: &'a Chain<'a>,
        report: &'a Report,
        card: Option<&'a Card>,
        origin: Origin,
        text: Text<'a>,
    ) -> Self {
        let (features, lexicon) = (&report.features, chain.book.lexicon());
        Self { chain, report, features, card, origin, lexicon, text, folded: OnceCell::new(), named: OnceCell::new() }
    }

    /// Each person's mentions, in reading order.
    pub fn by_person(&self) -> impl Iterator<Item = &[Named]> {
        let gather = || {
            let roster = self.chain.book.roster();
            let named = |mention: &Mention| {
                roster.meaning(mention.name).map(|(person, naming)| Named { person, naming, span: mention.span })
            };
            let mut all: Vec<Named> = self.features.mentions.iter().filter_map(named).collect();
            all.sort_by_key(|one| one.person);
            all
        };
        self.named.get_or_init(gather).chunk_by(|one, next| one.person == next.person)
    }

    /// Reads the chapter, so rules ask only when its features give them a reason to.
    pub fn text(&self) -> Result<&str> {
        match &self.text {
            Text::Given(text) => Ok(text),
            Text::Stored(path, text) => text
                .get_or_init(|| Ok(self.chain.book.read(path)?.unwrap_or_default()))
                .as_deref()
                .map_err(Clone::clone),
        }
    }

    pub fn folded(&self) -> Result<&Folded> {
        let text = self.text()?;
        Ok(self.folded.get_or_init(|| Folded::new(text)))
    }

    /// The chapters before this one that have text, the nearest first.
    pub fn earlier(&self) -> impl Iterator<Item = &Features> {
        let written = self.chain.book.written();
        let before = &written[..written.partition_point(|one| one.id < self.report.id)];
        before.iter().rev().filter_map(|one| one.features.as_deref().ok())
    }

    /// Whether there is enough text for a verdict on how it is written.
    pub fn is_sample(&self) -> bool {
        self.features.tokens >= self.lexicon.sizes.sample
    }

    /// The entries of the chapter's own ledger that this very text bears out, with their lines.
    pub fn claims(&self) -> Result<Vec<(u32, &Claim)>> {
        let Some(page) = self.chain.book.memory().page(self.report.id) else { return Ok(Vec::new()) };
        let fallen = match &page.ledger.stamp {
            Some(stamp) if stamp.text == self.features.hash => Vec::new(),
            _ => story::fallen(&page.ledger, self.text()?),
        };
        let standing = page.ledger.claims.iter().enumerate().filter(|(index, _)| !fallen.contains(index));
        Ok(standing.map(|(_, (line, claim))| (*line, claim.as_ref())).collect())
    }

    /// Where the evidence for these entries stands.
    pub fn quoted<const N: usize>(&self, claims: [&Claim; N]) -> Result<Vec<Span>> {
        let text = Quotable::new(self.text()?);
        let mut spans: Vec<Span> = claims.iter().filter_map(|claim| text.find(claim.evidence())).collect();
        spans.dedup();
        Ok(spans)
    }
}
