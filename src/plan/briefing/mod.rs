//! What a model is told about the book before it writes or plans a chapter.

mod budget;
mod cast;
mod lore;
mod past;
mod state;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

pub use budget::{Cut, Part, Reason};
use budget::{Item, Keep, Offer};
pub use state::{dated, open_line};

use super::prompt::Prompt;
use super::{decisions, outline};
use crate::failed;
use crate::gate::{HiddenNames, cast_faults, lore_fault};
use crate::message::Result;
use crate::prose::{Language, Mark, Tokens};
use crate::story::{Book, BookPath, Card, ChapterId, Field, Folder, Templates, Window, without_comments};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// For the writer, who must not learn of anyone that the card hides.
    Prose,
    /// For the outliner, who sees everyone.
    Planning,
}

#[derive(Serialize)]
pub struct Briefing<'a> {
    #[serde(skip)]
    pub language: Language,
    #[serde(skip)]
    pub id: ChapterId,
    /// The most that it may cost, the request to draft included.
    #[serde(skip)]
    pub budget: Tokens,
    #[serde(skip)]
    pub cuts: Vec<Cut>,
    /// The ledger entries that it tells.
    #[serde(skip)]
    pub claims: Vec<Mark>,
    #[serde(skip)]
    pub hidden: HiddenNames<'a>,
    #[serde(skip)]
    pub templates: Arc<Templates>,
    title: String,
    chapter: String,
    pub parts: BTreeMap<Part, String>,
    card: String,
    /// Each scene's title and its share of the length.
    scenes: Vec<(String, u32)>,
    forbid: Vec<String>,
    instructions: Vec<String>,
    length: Window,
}

/// The book, the chapter, and all that might be said about it.
struct Gatherer<'a> {
    book: &'a dyn Book,
    id: ChapterId,
    purpose: Purpose,
    card: Option<&'a Card>,
    /// What the chapter is to be about, as far as it is known.
    plan: String,
    hidden: &'a HiddenNames<'a>,
    offer: Offer,
}

impl<'a> Briefing<'a> {
    /// Leaves room in the model's context for the longest chapter that would pass.
    pub fn for_draft(book: &'a dyn Book, id: ChapterId, context: Tokens) -> Result<Self> {
        let settings = book.settings();
        let window = book.card(id)?.map_or(settings.length, |card| card.window(settings.length));
        Self::new(
            book,
            id,
            Purpose::Prose,
            context - Tokens::of_length(window.max, settings.language).min(context.percent(60)),
        )
    }

    /// `room` is what the model's context leaves after the reply and any text that is to be worked on.
    pub fn new(book: &'a dyn Book, id: ChapterId, purpose: Purpose, room: Tokens) -> Result<Self> {
        let (settings, card) = (book.settings(), book.card(id)?);
        let contract = card.as_ref().filter(|_| purpose == Purpose::Prose);
        let listed = contract.into_iter().flat_map(|card| {
            let people = cast_faults(book, &card.cast).chain(cast_faults(book, &card.hidden));
            people.chain(card.needs.iter().filter_map(|name| lore_fault(book, name)))
        });
        if let Some(fault) = book.memory().faults_before(id).chain(listed).next() {
            return Err(fault.clone());
        }
        let hidden = cast::hidden(book, id, card.as_ref(), purpose);
        let (language, length) =
            (settings.language, card.as_ref().map_or(settings.length, |card| card.window(settings.length)));
        let unnamed = |text: &str| hidden.replace(text, language.pick("someone", "某人"));
        let bans = card.iter().flat_map(|card| &card.bans.terms).chain(&settings.forbid);
        let mut briefing = Self {
            language,
            id,
            budget: settings.briefing.min(room),
            cuts: Vec::new(),
            claims: Vec::new(),
            templates: book.templates()?,
            title: hidden.replace(&settings.title, "…"),
            chapter: id.to_string(),
            parts: Part::ALL.iter().map(|&part| (part, String::new())).collect(),
            card: card.as_ref().map(|card| unnamed(&told(card, purpose, &hidden, language))).unwrap_or_default(),
            scenes: contract
                .into_iter()
                .flat_map(|card| scene_budgets(card, length))
                .map(|(title, size)| (unnamed(title), size))
                .collect(),
            forbid: bans.filter(|term| !hidden.are_in(term)).cloned().collect(),
            instructions: contract.iter().flat_map(|card| &card.bans.instructions).map(|line| unnamed(line)).collect(),
            length,
            hidden,
        };
        let needed = Prompt::draft(&briefing)?.tokens();
        if needed > briefing.budget {
            return Err(failed!(
                "error.no_room",
                chapter = id,
                needed = needed.count(),
                budget = briefing.budget.count()
            ));
        }
        let mut from = Gatherer {
            book,
            id,
            purpose,
            card: card.as_ref(),
            plan: String::new(),
            hidden: &briefing.hidden,
            offer: Offer::default(),
        };
        from.documents()?;
        from.notes()?;
        from.past()?;
        from.plan = if card.is_some() { briefing.card.clone() } else { from.said(&[Part::PreviousCard, Part::Ending]) };
        let present = from.cast()?;
        from.lore();
        from.state(&present)?;
        from.related()?;
        // Words such as "carry on from the ending" come with the parts that they speak of.
        let fitted = from.offer.fit(briefing.budget - needed - Tokens::new(60));
        briefing.parts.extend(fitted.parts);
        Ok(Self { cuts: fitted.cuts, claims: fitted.claims, ..briefing })
    }
}

/// The card as the model sees it. The writer gets its bans with the request instead.
fn told(card: &Card, purpose: Purpose, hidden: &HiddenNames<'_>, language: Language) -> String {
    if purpose == Purpose::Planning {
        return without_comments(&card.text).trim().to_owned();
    }
    let cast: Vec<&str> = card.cast.iter().map(String::as_str).filter(|name| !hidden.are_in(name)).collect();
    let cast = (!cast.is_empty()).then(|| (Field::Cast, cast.join(language.comma())));
    let bare = Card::parse(without_comments(&card.text)).without(&[Field::Hidden, Field::Cast, Field::Forbid]);
    bare.with(cast.into_iter(), language).text.trim().to_owned()
}

/// The target, shared by what each scene has to do.
fn scene_budgets(card: &Card, length: Window) -> impl Iterator<Item = (&str, u32)> {
    let whole: u64 = card.scenes.iter().map(|scene| u64::from(scene.weight())).sum();
    let step = if length.target < 1000 { 10 } else { 50 };
    let scenes = card.scenes.iter().filter(|_| card.scenes.len() > 1);
    scenes.map(move |scene| {
        let share = (u64::from(length.target) * u64::from(scene.weight()) / whole) as u32;
        (scene.title(), (share.saturating_add(step / 2) / step * step).max(step))
    })
}

impl Gatherer<'_> {
    /// Offers text, without any sentence that names somebody hidden.
    fn offer(&mut self, part: Part, mut item: Item) {
        if self.hidden.are_in(&item.text) {
            item.text = if item.claim.is_some() { String::new() } else { self.hidden.scrub(&item.text) };
            self.offer.cut(part, Reason::Hidden, || item.label.clone());
        }
        self.offer.add(part, item);
    }

    fn said(&self, parts: &[Part]) -> String {
        parts.iter().flat_map(|&part| self.offer.texts(part)).collect::<Vec<_>>().join("\n")
    }

    /// The author's steering, and what they said on sending a draft back.
    fn notes(&mut self) -> Result<()> {
        let (book, path) = (self.book, BookPath::steering());
        let steering = outline::notes_for(&book.document(&path)?, self.id);
        self.offer(Part::Steering, Item::new(&path, steering.trim().to_owned(), Keep::Tail));
        let (work, is_accepted) = (book.work(self.id)?, book.has(Folder::Chapters, self.id));
        for note in work.draft_notes.iter().filter(|_| !is_accepted) {
            self.offer(Part::Steering, Item::new(self.id, format!("- {note}"), Keep::Head));
        }
        if let Some(id) =
            work.sent_back.filter(|_| self.purpose == Purpose::Prose && book.prose_path(self.id).is_none())
        {
            let text = book.revision(id)?.changes.pop().map(|change| change.text).unwrap_or_default();
            self.offer(Part::SentBack, Item::new(id, text, Keep::Head));
        }
        Ok(())
    }

    fn documents(&mut self) -> Result<()> {
        for (part, path, keep) in [
            (Part::Style, BookPath::style(), Keep::Head),
            (Part::Premise, BookPath::premise(), Keep::Head),
            (Part::Outline, BookPath::outline(), Keep::Head),
            (Part::Lessons, BookPath::lessons(), Keep::Tail),
        ] {
            let whole = self.book.document(&path)?;
            let text = match (part, self.purpose) {
                (Part::Outline, Purpose::Prose) => outline::up_to(&outline::around(&whole, self.id, 0), self.id),
                (Part::Outline, Purpose::Planning) => outline::around(&whole, self.id, 1),
                (Part::Lessons, _) => outline::up_to(&whole, self.id),
                _ => whole.clone(),
            };
            if text.trim().len() < whole.len() {
                self.offer.cut(part, Reason::Later, || path.to_string());
            }
            self.offer(part, Item::new(&path, text.trim().to_owned(), keep));
        }
        for (place, (id, decision)) in self.book.decisions()?.into_iter().enumerate().rev() {
            let holds = decision.chapter <= self.id && !decisions::is_reopened(self.book, &decision);
            if let Some(answer) = decision.answer.filter(|_| holds) {
                let text = format!("- {} → {}", decision.question, answer.text);
                self.offer(Part::Decisions, Item { place, ..Item::new(id, text, Keep::Head) });
            }
        }
        Ok(())
    }
}
