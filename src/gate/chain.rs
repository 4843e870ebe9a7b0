//! The one gate chain. It judges stored text and candidate text alike.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::case::{Case, Text};
use super::sources::Sources;
use super::{Finding, Metrics, Review, Rule, Smell, Strength, Style, cast_faults};
use crate::failed;
use crate::message::{Error, Message, Result};
use crate::prose::Features;
use crate::story::{
    Band, Book, BookPath, Card, ChapterId, Exemptions, FindingId, Folder, Metric, Origin, PersonId, Platform,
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

/// What judging one chapter needs from the others.
struct Context {
    baseline: Baseline,
    rules: Vec<Rule>,
    platform: Option<Platform>,
    waivers: FxHashMap<ChapterId, Vec<FindingId>>,
    reviewed: FxHashSet<ChapterId>,
    provenance: FxHashMap<ChapterId, Provenance>,
}

pub struct Chain<'a> {
    pub book: &'a dyn Book,
    pub(super) reviews: Reviews,
    context: OnceLock<Result<Context>>,
    /// Made only when many chapters are judged.
    all_sources: OnceLock<Arc<Sources>>,
    first_mention: OnceLock<FxHashMap<PersonId, ChapterId>>,
    first_casting: OnceLock<Result<FxHashMap<PersonId, ChapterId>>>,
}

impl<'a> Chain<'a> {
    pub fn new(book: &'a dyn Book) -> Self {
        Self::reviewing(book, book.settings().reviews.clone())
    }

    /// With other opt-in checks than the book's own.
    pub fn reviewing(book: &'a dyn Book, reviews: Reviews) -> Self {
        Self {
            book,
            reviews,
            context: OnceLock::new(),
            all_sources: OnceLock::new(),
            first_mention: OnceLock::new(),
            first_casting: OnceLock::new(),
        }
    }

    pub(super) fn first_mention(&self, person: PersonId) -> Option<ChapterId> {
        let gather = || {
            let (mut first, roster) = (FxHashMap::default(), self.book.roster());
            for one in self.book.written().iter().rev() {
                let named = one.features.iter().flat_map(|features| roster.named_by(&features.mentions));
                first.extend(named.map(|person| (person, one.id)));
            }
            first
        };
        self.first_mention.get_or_init(gather).get(&person).copied()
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

    pub(super) fn sources(&self, report: &Report) -> Arc<Sources> {
        let written = self.book.written();
        let stored = written.binary_search_by_key(&report.id, |one| one.id).ok().map(|at| &written[at].features);
        let is_stored = matches!(stored, Some(Ok(features)) if Arc::ptr_eq(features, &report.features));
        let known = self.all_sources.get().filter(|_| is_stored).cloned();
        known.unwrap_or_else(|| Arc::new(Sources::of(self.book, &report.features)))
    }

    /// Readies what the judging of `count` files shares.
    pub fn prepare_for(&self, count: usize) -> Result<()> {
        const MANY: usize = 8;
        // Built first, because building it inside the pool would leave workers waiting on themselves.
        self.context()?;
        if count > MANY {
            self.all_sources.get_or_init(|| Arc::new(Sources::of_all(self.book)));
        }
        Ok(())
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

    pub fn check_files(&self, paths: &[&BookPath]) -> Result<Vec<Result<Report>>> {
        self.check_each(paths, |_, report| report)
    }

    /// Judges every file on all cores, and holds on only to what `keep` makes of each.
    pub fn check_each<T: Send>(
        &self,
        paths: &[&BookPath],
        keep: impl Fn(&BookPath, Result<Report>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.prepare_for(paths.len())?;
        Ok(paths.par_iter().map(|path| keep(path, self.check_file(path))).collect())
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
            false => Style::judge(&context.baseline.around(id, lexicon), &features, &metrics, role),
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
        let case = Case::new(self, &report, card.as_ref(), origin, text);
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
        findings.shrink_to_fit();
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

fn provenance(book: &dyn Book) -> Result<FxHashMap<ChapterId, Provenance>> {
    let read = |path: &BookPath| {
        let id = path.stem().parse().ok()?;
        book.record(&Provenance::path(id)).transpose().map(|found| Ok((id, found?)))
    };
    book.files(Provenance::FOLDER)?.par_iter().filter_map(read).collect()
}

fn gather(book: &dyn Book, reviews: &Reviews) -> Result<Context> {
    // Built now, since rules ask for them from inside the pool.
    book.written();
    let memory = book.memory();
    let (provenance, _) = rayon::join(|| (book.lexicon(), provenance(book)).1, || memory.tracks());
    let provenance = provenance?;
    let by_author = |id| provenance.get(&id).is_none_or(|provenance: &Provenance| provenance.origin == Origin::Author);
    Ok(Context {
        baseline: Baseline::gather(book, by_author)?,
        rules: Rule::unmuted(&book.settings().muted)?,
        platform: reviews.platform.as_ref().map(|name| Platform::load(book, name)).transpose()?,
        waivers: waivers(book)?,
        reviewed: book.files(Reading::FOLDER)?.iter().filter_map(|path| path.stem().parse().ok()).collect(),
        provenance,
    })
}
