//! What a model is told about the book before it writes or plans a chapter.

use serde::Serialize;

use super::outline;
use crate::gate::{Chain, HiddenNames};
use crate::message::{Message, Result};
use crate::msg;
use crate::prose::{self, Gap, Language, LineKind, Scan, Span, Token};
use crate::story::{BookPath, Card, ChapterId, Character, Folder, Window, without_comments};

/// Limits in Chinese characters. English needs about three characters for each.
const DOCUMENT: usize = 2000;
const ENTRY: usize = 600;
const LESSONS: usize = 1000;
const ENDING: usize = 700;
const MOST_CHARACTERS: usize = 12;
const RECENT_CHAPTERS: usize = 8;

#[derive(Debug, Serialize)]
struct Recent {
    chapter: String,
    title: String,
    goal: String,
}

#[derive(Debug, Serialize)]
pub struct Briefing {
    #[serde(skip)]
    pub language: Language,
    #[serde(skip)]
    pub id: ChapterId,
    /// What did not fit.
    #[serde(skip)]
    pub cuts: Vec<Message>,
    title: String,
    chapter: String,
    premise: String,
    style: String,
    outline: String,
    lessons: String,
    cast: Vec<String>,
    world: Vec<String>,
    recent: Vec<Recent>,
    /// The card before, when its chapter is not written yet.
    previous_card: String,
    ending: String,
    card: String,
    forbid: Vec<String>,
    length: Window,
}

struct Gatherer<'a> {
    chain: &'a Chain<'a>,
    scale: usize,
    hidden: Option<HiddenNames>,
    cuts: Vec<Message>,
}

impl Briefing {
    /// For the writer, who must not learn of anyone that the card hides.
    pub fn for_prose(chain: &Chain<'_>, id: ChapterId) -> Result<Self> {
        Self::gather(chain, id, true)
    }

    /// For the outliner, who sees everything.
    pub fn for_planning(chain: &Chain<'_>, id: ChapterId) -> Result<Self> {
        Self::gather(chain, id, false)
    }

    fn gather(chain: &Chain<'_>, id: ChapterId, for_prose: bool) -> Result<Self> {
        let (book, settings) = (chain.book, chain.book.settings());
        let card = book.card(id)?;
        let contract = card.as_ref().filter(|_| for_prose);
        let hidden = contract
            .filter(|card| !card.hidden.is_empty())
            .map(|card| chain.cast().map(|cast| HiddenNames::new(card, cast)))
            .transpose()?;
        let mut from = Gatherer {
            chain,
            scale: if settings.language == Language::English { 3 } else { 1 },
            hidden,
            cuts: Vec::new(),
        };
        let whole_outline = from.document(&BookPath::outline())?;
        let fits = whole_outline.chars().count() <= DOCUMENT * from.scale;
        let outline = outline::volume_of(&whole_outline, id).filter(|_| !fits).unwrap_or(&whole_outline);
        let (premise, style, lessons) = (
            from.document(&BookPath::premise())?,
            from.document(&BookPath::style())?,
            from.document(&BookPath::lessons())?,
        );
        let previous = book.before(id).map(|(_, path)| book.read(path)).transpose()?.flatten().unwrap_or_default();
        let body = prose::paragraphs(&previous).next().map_or("", |first| &previous[first.span.start.byte()..]);
        let unwritten =
            book.ids(Folder::Cards).rfind(|&other| other < id).filter(|&other| book.prose_path(other).is_none());
        Ok(Self {
            language: settings.language,
            id,
            title: settings.title.clone(),
            chapter: id.to_string(),
            premise: from.head(&BookPath::premise(), &premise, DOCUMENT),
            style: from.head(&BookPath::style(), &style, DOCUMENT),
            outline: from.head(&BookPath::outline(), outline, DOCUMENT),
            lessons: from.latest(&BookPath::lessons(), &lessons, LESSONS),
            cast: from.cast(contract, body)?,
            world: from.world(card.as_ref())?,
            recent: from.recent(id)?,
            previous_card: from.scrub(
                &unwritten
                    .map(|other| from.document(&book.path(Folder::Cards, other)))
                    .transpose()?
                    .unwrap_or_default(),
            ),
            ending: from.scrub(prose::tail(body, ENDING * from.scale)),
            card: card.as_ref().map(|card| from.scrub(without_comments(&card.text).trim())).unwrap_or_default(),
            forbid: card
                .iter()
                .flat_map(|card| &card.forbid)
                .chain(&settings.forbid)
                .filter(|term| from.scrub(term) == **term)
                .cloned()
                .collect(),
            length: card.as_ref().map_or(settings.length, |card| card.window(settings.length)),
            cuts: from.cuts,
        })
    }
}

impl Gatherer<'_> {
    /// Nothing, if the file holds only the headings and comments of its template.
    fn document(&self, path: &BookPath) -> Result<String> {
        let text = without_comments(&self.chain.book.read(path)?.unwrap_or_default());
        let has_words =
            prose::lines(&text).enumerate().any(|(index, line)| index > 0 || line.kind != LineKind::Heading);
        Ok(if has_words { text } else { String::new() })
    }

    fn head(&mut self, path: &BookPath, text: &str, limit: usize) -> String {
        let text = self.scrub(text.trim());
        let Some((cut, _)) = text.char_indices().nth(limit * self.scale) else { return text };
        self.cuts.push(msg!("brief.cut", path = path, kept = limit * self.scale));
        text[..cut].to_owned()
    }

    fn latest(&mut self, path: &BookPath, text: &str, limit: usize) -> String {
        let kept = prose::tail(text, limit * self.scale);
        if kept.len() < text.trim().len() {
            self.cuts.push(msg!("brief.cut", path = path, kept = kept.chars().count()));
        }
        self.scrub(kept)
    }

    /// The card's cast, or else everyone, starting with those in the chapter before.
    fn cast(&mut self, card: Option<&Card>, previous: &str) -> Result<Vec<String>> {
        let everyone = self.chain.cast()?;
        let mut chosen: Vec<&Character> =
            card.iter().flat_map(|card| &card.cast).filter_map(|name| Character::find(everyone, name)).collect();
        if card.is_none_or(|card| card.cast.is_empty()) {
            chosen = everyone.iter().collect();
            chosen.sort_by_cached_key(|one| !one.names.iter().any(|name| previous.contains(name)));
            if chosen.len() > MOST_CHARACTERS {
                self.cuts.push(msg!("brief.cast_cut", count = chosen.len() - MOST_CHARACTERS));
                chosen.truncate(MOST_CHARACTERS);
            }
        }
        let hidden: Vec<_> =
            card.iter().flat_map(|card| &card.hidden).filter_map(|name| Character::find(everyone, name)).collect();
        chosen.retain(|one| hidden.iter().all(|other| other.path != one.path));
        Ok(chosen.into_iter().map(|one| self.head(&one.path, &without_comments(&one.text), ENTRY)).collect())
    }

    fn world(&mut self, card: Option<&Card>) -> Result<Vec<String>> {
        let needs = card.map(|card| card.needs.as_slice()).unwrap_or_default();
        let wanted = self
            .chain
            .book
            .world()?
            .into_iter()
            .filter(|lore| !lore.pending && (lore.always || needs.iter().any(|name| lore.is_called(name))));
        Ok(wanted.map(|lore| self.head(&lore.path, &without_comments(&lore.text), ENTRY)).collect())
    }

    fn recent(&self, id: ChapterId) -> Result<Vec<Recent>> {
        let book = self.chain.book;
        let mut ids: Vec<_> = Folder::ALL
            .iter()
            .flat_map(|&folder| book.ids(folder).rev().filter(|&other| other < id).take(RECENT_CHAPTERS))
            .collect();
        ids.sort_unstable();
        ids.dedup();
        let describe = |&other: &ChapterId| {
            let card = book.card(other)?;
            let heading =
                book.prose_path(other).and_then(|path| book.features(path).ok()).map(|features| features.title.clone());
            let title = heading.or_else(|| card.as_ref().map(|card| card.title.clone())).unwrap_or_default();
            Ok(Recent {
                chapter: other.to_string(),
                title: self.scrub(&title),
                goal: self.scrub(&card.map(|card| card.goal).unwrap_or_default()),
            })
        };
        ids[ids.len().saturating_sub(RECENT_CHAPTERS)..].iter().map(describe).collect()
    }

    /// Drops each sentence that names a hidden character: a model that reads a name will use it.
    fn scrub(&self, text: &str) -> String {
        let Some(hidden) = &self.hidden else { return text.to_owned() };
        let mut scan = Scan::default();
        let mut kept = Vec::new();
        for line in text.lines() {
            let mentions = hidden.mentions(line);
            if mentions.is_empty() {
                kept.push(line.to_owned());
                continue;
            }
            scan.read(line, Span::new(0..line.len()));
            // An opening quote belongs to the sentence after it.
            let seam = |pair: &[Token]| {
                let between = Span::between(pair[0].span.end, pair[1].span.start);
                between.of(line).find([' ', '“', '「', '『']).map_or(between.end.byte(), |at| between.start.byte() + at)
            };
            let cuts: Vec<usize> = [0]
                .into_iter()
                .chain(scan.tokens.windows(2).filter(|pair| pair[1].gap == Gap::Stop).map(seam))
                .chain([line.len()])
                .collect();
            let sentences = cuts.windows(2).map(|pair| Span::new(pair[0]..pair[1]));
            let rest: String = sentences
                .filter(|sentence| !mentions.iter().any(|mention| mention.span.overlaps(*sentence)))
                .map(|sentence| sentence.of(line))
                .collect();
            kept.extend((!rest.is_empty()).then_some(rest));
        }
        kept.join("\n")
    }
}
