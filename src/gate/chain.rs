//! The one gate chain. It judges stored text and candidate text alike.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::{Finding, Metrics, Review, Rule, Smell, Strength, Style, cast_faults};
use crate::failed;
use crate::message::{Error, Message, Result};
use crate::prose::{Features, Fingerprint, Lexicon, Quotable, Span};
use crate::story::ledger::Claim;
use crate::story::{
    self, Band, Book, BookPath, Card, ChapterId, Exemptions, FindingId, Folder, Metric, Origin, PersonId, Platform,
    Provenance, Reading, Reviews, Role, Scope, Window,
};

#[derive(Debug, Clone)]
pub struct Report {
    pub id: ChapterId,
    pub features: Arc<Features>,
    pub window: Window,
    pub metrics: Metrics,
    pub style: Style,
    pub smell: Smell,
    pub role: Role,
    pub review: Option<Review>,
    /// The gravest first, then in reading order.
    pub findings: Vec<Finding>,
    /// Those that the author has marked as intended.
    pub waived: Vec<Finding>,
    /// Malformed files that the judgement needed. With any, a pass means nothing.
    pub unread: Vec<Error>,
}

impl Report {
    pub fn blocks(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.blocks())
    }

    pub fn block_messages(&self) -> Vec<Message> {
        self.blocks().map(|finding| finding.message.clone()).collect()
    }

    pub fn is_blocked(&self) -> bool {
        self.blocks().next().is_some()
    }

    /// The metrics that have a value: the voice distance needs a baseline, and the smell enough text.
    pub fn measured(&self) -> impl Iterator<Item = Metric> {
        Metric::ALL.iter().copied().filter(|&metric| match metric {
            Metric::Voice => self.style.voice.is_some(),
            Metric::Smell => self.smell.strength != Strength::Unjudged,
            _ => true,
        })
    }

    pub fn is_outside(&self, metric: Metric) -> bool {
        self.band(metric).is_some_and(|band| band.excess(self.metrics.get(metric)) > 0.0)
    }

    pub fn band(&self, metric: Metric) -> Option<Band> {
        match metric {
            Metric::Length => Some(Band { low: self.window.min.into(), high: self.window.max.into() }),
            _ => self.style.band(metric),
        }
    }
}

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
}

enum Text<'a> {
    Given(&'a str),
    Stored(&'a BookPath, OnceCell<Result<String>>),
}

impl Case<'_> {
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
        let mut spans: Vec<Span> = claims.iter().filter_map(|claim| text.find(&claim.evidence)).collect();
        spans.dedup();
        Ok(spans)
    }
}

/// What judging one chapter needs from the others.
struct Context {
    baseline: Baseline,
    rules: Vec<Rule>,
    platform: Option<Platform>,
    waivers: FxHashMap<ChapterId, Vec<FindingId>>,
    reviewed: FxHashSet<ChapterId>,
    first_use: FxHashMap<Fingerprint, ChapterId>,
    provenance: FxHashMap<ChapterId, Provenance>,
    first_mention: FxHashMap<PersonId, ChapterId>,
}

pub struct Chain<'a> {
    pub book: &'a dyn Book,
    pub(super) reviews: Reviews,
    context: OnceLock<Result<Context>>,
    first_casting: OnceLock<Result<FxHashMap<PersonId, ChapterId>>>,
}

impl<'a> Chain<'a> {
    pub fn new(book: &'a dyn Book) -> Self {
        Self::reviewing(book, book.settings().reviews.clone())
    }

    /// With other opt-in checks than the book's own.
    pub fn reviewing(book: &'a dyn Book, reviews: Reviews) -> Self {
        Self { book, reviews, context: OnceLock::new(), first_casting: OnceLock::new() }
    }

    pub(super) fn first_mention(&self, person: PersonId) -> Result<Option<ChapterId>> {
        Ok(self.context()?.first_mention.get(&person).copied())
    }

    /// The first card that lists somebody, among those whose chapters are not yet accepted.
    pub(super) fn first_casting(&self, person: PersonId) -> Result<Option<ChapterId>> {
        let gather = || {
            let mut first = FxHashMap::default();
            for id in self.book.ids(Folder::Cards).rev().filter(|&id| !self.book.has(Folder::Chapters, id)) {
                let names = self.book.card(id)?.map(|card| card.cast).unwrap_or_default();
                first.extend(names.iter().filter_map(|name| Some((self.book.roster().find(name)?, id))));
            }
            Ok(first)
        };
        self.first_casting.get_or_init(gather).as_ref().map(|first| first.get(&person).copied()).map_err(Clone::clone)
    }

    fn context(&self) -> Result<&Context> {
        self.context.get_or_init(|| gather(self.book, &self.reviews)).as_ref().map_err(Clone::clone)
    }

    pub(super) fn reading(&self, id: ChapterId) -> Result<Option<Reading>> {
        if self.context()?.reviewed.contains(&id) { self.book.record(&Reading::path(id)) } else { Ok(None) }
    }

    pub(super) fn first_use(&self, fingerprint: Fingerprint) -> Option<ChapterId> {
        self.context().ok()?.first_use.get(&fingerprint).copied()
    }

    pub fn origin(&self, id: ChapterId) -> Result<Origin> {
        Ok(self.context()?.provenance.get(&id).map_or(Origin::Author, |provenance| provenance.origin))
    }

    /// Judges a chapter's draft, or its accepted text if it has no draft.
    pub fn check(&self, id: ChapterId) -> Result<Report> {
        self.check_file(self.book.prose_path(id).ok_or_else(|| failed!("error.no_chapter", chapter = id))?)
    }

    pub fn check_file(&self, path: &BookPath) -> Result<Report> {
        let (folder, id) = path.chapter().ok_or_else(|| failed!("error.book_path", path = path))?;
        let features = self.book.features(path)?;
        let origin = self.held_as(folder, id, &features)?;
        self.judge(id, features, origin, Text::Stored(path, OnceCell::new()))
    }

    /// Judges every file on all cores.
    pub fn check_files(&self, paths: &[&BookPath]) -> Result<Vec<Result<Report>>> {
        // Built first, because building it inside the pool would leave workers waiting on themselves.
        self.context()?;
        Ok(paths.par_iter().map(|path| self.check_file(path)).collect())
    }

    /// Judges text offered for a chapter by the standard for drafts, whoever brings it.
    pub fn check_candidate(&self, id: ChapterId, text: &str) -> Result<Report> {
        self.judge(id, self.analyse(text), Origin::Model, Text::Given(text))
    }

    /// Judges text as it would be judged once saved in `folder`.
    pub fn check_as_saved(&self, folder: Folder, id: ChapterId, text: &str) -> Result<Report> {
        let features = self.analyse(text);
        let origin = self.held_as(folder, id, &features)?;
        self.judge(id, features, origin, Text::Given(text))
    }

    fn analyse(&self, text: &str) -> Arc<Features> {
        Arc::new(self.book.analyse(text))
    }

    /// Drafts are held to a model's standard, and so is accepted model text until the author edits it.
    fn held_as(&self, folder: Folder, id: ChapterId, features: &Features) -> Result<Origin> {
        let untouched = self.context()?.provenance.get(&id).filter(|provenance| provenance.text == features.hash);
        Ok(if folder == Folder::Drafts {
            Origin::Model
        } else {
            untouched.map_or(Origin::Author, |provenance| provenance.origin)
        })
    }

    fn unread(&self, id: ChapterId, card: Option<&Card>) -> Vec<Error> {
        let hidden = card.into_iter().flat_map(|card| cast_faults(self.book, &card.hidden));
        self.book.memory().faults_before(id.after()).chain(hidden).cloned().collect()
    }

    fn judge(&self, id: ChapterId, features: Arc<Features>, origin: Origin, text: Text<'_>) -> Result<Report> {
        let settings = self.book.settings();
        let lexicon = self.book.lexicon();
        let card = self.book.card(id)?;
        let (context, role, smell) = (self.context()?, Role::of(id, card.as_ref()), Smell::of(&features, lexicon));
        let mut metrics = Metrics::of(&features, &smell);
        let style = match features.tokens < lexicon.sizes.sample {
            true => Style::UNJUDGED,
            false => Style::judge(&context.baseline.around(id), &features, &metrics, role),
        };
        metrics.set_voice(style.voice.as_ref().map_or(0.0, |voice| voice.distance));
        let platform = context.platform.as_ref().filter(|_| features.tokens >= lexicon.sizes.sample);
        let mut report = Report {
            id,
            window: card.as_ref().map_or(settings.length, |card| card.window(settings.length)),
            review: platform.map(|platform| Review::of(platform, id, &features, &metrics, lexicon.language)),
            metrics,
            style,
            smell,
            role,
            findings: Vec::new(),
            waived: Vec::new(),
            unread: self.unread(id, card.as_ref()),
            features,
        };
        let case = Case {
            chain: self,
            report: &report,
            features: &report.features,
            card: card.as_ref(),
            origin,
            lexicon,
            text,
        };
        let mut findings = Vec::new();
        for rule in &context.rules {
            rule.judge(&case, &mut findings)?;
        }
        for finding in &mut findings {
            finding.line = finding.spans.first().map_or(1, |span| report.features.line_at(span.start));
        }
        findings.sort_by_key(|finding| (finding.severity, finding.line));
        if let Some(waivers) = context.waivers.get(&id) {
            report.waived = findings.extract_if(.., |one| !one.blocks() && waivers.contains(&one.id())).collect();
        }
        report.findings = findings;
        Ok(report)
    }
}

/// A record that can't be read waives nothing, and is reported by whatever needs its unlocks.
fn waivers(book: &dyn Book) -> Result<FxHashMap<ChapterId, Vec<FindingId>>> {
    let read = |path: &BookPath| {
        let all = book.record::<Exemptions>(path).ok()??.all.into_iter();
        let waived = all.filter(|one| one.scope == Scope::Waive).flat_map(|one| one.findings);
        Some((path.stem().parse().ok()?, waived.collect()))
    };
    Ok(book.files(Exemptions::FOLDER)?.iter().filter_map(read).collect())
}

fn gather(book: &dyn Book, reviews: &Reviews) -> Result<Context> {
    let recorded: Vec<ChapterId> =
        book.files(Provenance::FOLDER)?.iter().filter_map(|path| path.stem().parse().ok()).collect();
    let read =
        |&id: &ChapterId| book.record::<Provenance>(&Provenance::path(id)).transpose().map(|found| Ok((id, found?)));
    let provenance: FxHashMap<_, _> = recorded.par_iter().filter_map(read).collect::<Result<_>>()?;
    // Built now, since rules ask for it from inside the pool.
    book.memory();
    // An unreadable chapter is reported when it is checked, and does not stop the others.
    let readable = || book.written().iter().filter_map(|written| Some((written, written.features.as_deref().ok()?)));
    let mut first_use = FxHashMap::default();
    first_use.reserve(readable().map(|(_, features)| features.fingerprints.len()).sum());
    let mut first_mention = FxHashMap::default();
    for (written, features) in readable() {
        for &fingerprint in &features.fingerprints {
            first_use.entry(fingerprint).or_insert(written.id);
        }
        for person in book.roster().named_by(&features.mentions) {
            first_mention.entry(person).or_insert(written.id);
        }
    }
    let by_author = |id| provenance.get(&id).is_none_or(|provenance: &Provenance| provenance.origin == Origin::Author);
    Ok(Context {
        baseline: Baseline::gather(book, by_author)?,
        rules: Rule::unmuted(&book.settings().muted)?,
        platform: reviews.platform.as_ref().map(|name| Platform::load(book, name)).transpose()?,
        waivers: waivers(book)?,
        reviewed: book.files(Reading::FOLDER)?.iter().filter_map(|path| path.stem().parse().ok()).collect(),
        first_use,
        provenance,
        first_mention,
    })
}
