//! The text and summaries of what came before.

use std::cmp::Reverse;

use super::{Gatherer, Item, Keep, Part, Purpose, Reason};
use crate::message::Result;
use crate::plan::search;
use crate::prose::{self, Scan, Tokens};
use crate::story::{BookPath, ChapterId, Field, Folder, Freshness, Origin, Provenance};

const ENDING: Tokens = Tokens::new(750);
/// Chapters are listed one by one back to the last recap, within these bounds.
const RECENT: std::ops::RangeInclusive<usize> = 8..=30;
/// A batch writes this many chapters ahead at most.
const UNWRITTEN: usize = 3;
const PASSAGES: usize = 3;
/// The length of a paragraph that shows a voice well.
const ANCHOR: Tokens = Tokens::new(130);

impl Gatherer<'_> {
    pub(super) fn past(&mut self) -> Result<()> {
        let book = self.book;
        if let Some((_, path)) = book.before(self.id) {
            let text = book.read(path)?.unwrap_or_default();
            let body = prose::paragraphs(&text).next().map_or("", |first| &text[first.span.start.byte()..]);
            // Cutting sentences out would change how the chapter ends.
            let ending = self.hidden.replace(ENDING.tail(body), book.settings().language.pick("someone", "某人"));
            self.offer(Part::Ending, Item::new(path, ending, Keep::Tail));
        }
        let id = self.id;
        let earlier = book.ids(Folder::Cards).rev().filter(|&other| other < id);
        for unwritten in earlier.take_while(|&other| book.prose_path(other).is_none()).take(UNWRITTEN) {
            let path = book.path(Folder::Cards, unwritten);
            let item = Item::new(&path, format!("[{unwritten}] {}", book.document(&path)?), Keep::Head);
            self.offer(Part::PreviousCard, Item { place: unwritten.number() as usize, ..item });
        }
        let covered = self.recaps()?;
        self.recent(covered)?;
        if self.purpose == Purpose::Prose { self.anchors() } else { Ok(()) }
    }

    /// Gives the last chapter that they cover.
    fn recaps(&mut self) -> Result<u32> {
        let mut usable = Vec::new();
        for recap in self.book.recaps()? {
            match recap {
                _ if ChapterId::numbered(recap.stretch.last) >= self.id => {
                    self.offer.cut(Part::Recaps, Reason::Later, || recap.path.to_string())
                }
                _ if recap.is_stale(self.book) => {
                    self.offer.cut(Part::Recaps, Reason::Stale, || recap.path.to_string())
                }
                _ => usable.push((usable.len(), recap)),
            }
        }
        let covered = usable.iter().map(|(_, recap)| recap.stretch.last).max().unwrap_or(0);
        // Those that no other contains tell the whole story between them. Finer ones follow, the latest first.
        let stretches: Vec<_> = usable.iter().map(|(_, recap)| recap.stretch).collect();
        usable.sort_by_key(|(_, recap)| {
            (stretches.iter().any(|wider| wider.contains(recap.stretch)), Reverse(recap.stretch.last))
        });
        for (place, recap) in usable {
            let keep = if stretches.len() > 1 && stretches.iter().any(|wider| wider.contains(recap.stretch)) {
                Keep::Whole
            } else {
                Keep::Head
            };
            self.offer(Part::Recaps, Item { place, ..Item::new(&recap.path, recap.text.replace("\n\n", "\n"), keep) });
        }
        Ok(covered)
    }

    fn recent(&mut self, covered: u32) -> Result<()> {
        let (book, colon) = (self.book, self.book.settings().language.colon());
        let earlier = |&folder| book.ids(folder).rev().filter(|&other| other < self.id).take(*RECENT.end());
        let mut ids: Vec<ChapterId> = Folder::ALL.iter().flat_map(earlier).collect();
        ids.sort_unstable();
        ids.dedup();
        for (age, (place, &id)) in ids.iter().enumerate().rev().enumerate().take(*RECENT.end()) {
            let page = book.memory().page(id);
            let summary = page.and_then(|page| page.summary());
            if page.is_some_and(|page| page.freshness == Freshness::Stale && summary.is_none()) {
                self.offer.cut(Part::Recent, Reason::Stale, || book.ledger_path(id).to_string());
            }
            if age >= *RECENT.start() && (summary.is_none() || id.number() <= covered) {
                continue;
            }
            let card = book.card(id)?;
            let heading =
                book.prose_path(id).and_then(|path| book.features(path).ok()).map(|features| features.title.clone());
            let title = heading.or_else(|| card.as_ref().map(|card| card.title.clone())).unwrap_or_default();
            let account =
                self.hidden.scrub(summary.or(card.as_ref().map(|card| card.goal.as_str())).unwrap_or_default());
            let text = format!(
                "[{id}] {}{}{}",
                self.hidden.scrub(&title),
                if account.is_empty() { "" } else { colon },
                account.replace('\n', " ")
            );
            self.offer(Part::Recent, Item { place, ..Item::new(id, text, Keep::Whole) });
        }
        Ok(())
    }

    /// The author's latest chapter, other than the one whose ending is given.
    fn authors_chapter(&self) -> Result<Option<&BookPath>> {
        const LOOKED_UP: usize = 8;
        let book = self.book;
        let recorded = book.files(Provenance::FOLDER)?;
        let previous = book.before(self.id).map_or(self.id, |(id, _)| id);
        for (age, (id, path)) in
            book.listing(Folder::Chapters).iter().rev().filter(|(id, _)| *id < previous).enumerate()
        {
            let record = Provenance::path(*id);
            let is_authors = || {
                book.record::<Provenance>(&record).map(|found| found.is_none_or(|found| found.origin == Origin::Author))
            };
            if recorded.binary_search(&record).is_err() || (age < LOOKED_UP && is_authors()?) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// One paragraph of the author's narration and one of their speech.
    fn anchors(&mut self) -> Result<()> {
        let Some(path) = self.authors_chapter()?.cloned() else { return Ok(()) };
        let text = self.book.read(&path).ok().flatten().unwrap_or_default();
        for spoken in [false, true] {
            let paragraphs = prose::paragraphs(&text).map(|line| line.span.of(&text).trim());
            let fitting = paragraphs.filter(|paragraph| {
                Tokens::of(paragraph) > ANCHOR.percent(25) && Scan::of(paragraph).has_dialogue() == spoken
            });
            let nearest = fitting
                .filter(|paragraph| !self.hidden.are_in(paragraph))
                .min_by_key(|paragraph| Tokens::of(paragraph).count().abs_diff(ANCHOR.count()));
            let anchor = ANCHOR.percent(200).head(nearest.unwrap_or_default()).to_owned();
            self.offer(Part::Anchors, Item::new(&path, anchor, Keep::Whole));
        }
        Ok(())
    }

    pub(super) fn related(&mut self) -> Result<()> {
        let (Some(card), Some((previous, _))) = (self.card, self.book.before(self.id)) else { return Ok(()) };
        let fields = [Field::Threads, Field::Goal, Field::Payoff, Field::Obstacle, Field::Opening]
            .map(|field| card.value(field));
        let plan = self.hidden.replace(&fields.into_iter().flatten().collect::<Vec<_>>().join("\n"), ",");
        for (chapter, passage) in search::related(self.book, &plan, previous, PASSAGES)? {
            let item = Item::new(chapter, format!("[{chapter}] {passage}"), Keep::Whole);
            self.offer(Part::Related, Item { place: chapter.number() as usize, ..item });
        }
        Ok(())
    }
}
