//! What the reviewer is asked, and what code believes of its reply.

use serde_json::Value;

use super::decisions;
use super::keeping::{items, json_in, words};
use super::prompt::Shape;
use crate::message::Result;
use crate::prose::{self, Key, Mark, Quotable};
use crate::story::{Book, BookPath, ChapterId, Folder, Ground, Lens, Point, Reading, slot_of};

const MOST_POINTS: usize = 8;
const MOST_LESSONS: usize = 2;
/// Fewer words than this are found anywhere.
const SHORTEST_QUOTE: usize = 3;
const LONGEST_REMARK: usize = 300;

/// Drafts that the reviewer has not read as they now stand.
pub fn unreviewed(book: &dyn Book) -> Result<Vec<ChapterId>> {
    let mut ids = Vec::new();
    for (id, path) in book.listing(Folder::Drafts).iter().filter(|_| book.settings().review) {
        let read = book.record::<Reading>(&Reading::path(*id))?.map(|reading| reading.text);
        ids.extend(book.features(path).is_ok_and(|features| Some(features.hash) != read).then_some(*id));
    }
    Ok(ids)
}

pub fn shape() -> Shape {
    let lenses = Shape::OneOf(Lens::ALL.iter().map(|lens| lens.id()).collect());
    let point = Shape::Object(vec![
        ("kind", lenses),
        ("quote", Shape::Text),
        ("against", Shape::Text),
        ("problem", Shape::Text),
        ("contradiction", Shape::YesOrNo),
    ]);
    Shape::Object(vec![
        ("findings", point.list(MOST_POINTS)),
        ("lessons", Shape::Text.list(MOST_LESSONS)),
        ("questions", decisions::shape().list(1)),
    ])
}

pub fn remark(value: &Value) -> String {
    prose::excerpt(&words(value), LONGEST_REMARK)
}

pub fn is_yes(value: &Value) -> bool {
    ["true", "yes", "是"].contains(&words(value).to_lowercase().as_str())
}

/// What is kept of the reviewer's replies about one chapter.
#[derive(Default)]
pub struct Review {
    pub points: Vec<Point>,
    pub dropped: usize,
    pub lessons: Vec<String>,
    pub question: Value,
}

impl Review {
    /// `told` are the ledger entries that the reviewer was shown.
    pub fn of(reply: &str, book: &dyn Book, id: ChapterId, text: &str, told: &[Mark]) -> Option<Self> {
        let (reply, text) = (json_in(reply)?, Quotable::new(text));
        let claimed = reply["findings"].as_array()?;
        let point = |finding: &Value| {
            let (quote, problem) = (words(&finding["quote"]), remark(&finding["problem"]));
            let lens = Lens::from_id(&words(&finding["kind"])).unwrap_or(Lens::Continuity);
            let against = ground(book, id, &words(&finding["against"]), told);
            let is_quoted = Quotable::new(&quote).tokens() >= SHORTEST_QUOTE && text.find(&quote).is_some();
            let is_omission = quote.is_empty() && lens == Lens::Card && against.is_some();
            // A passage that repeats its ground agrees with it.
            let differs = against.as_ref().is_some_and(|ground| Key::of(&ground.quote) != Key::of(&quote));
            let contradicts = is_quoted && differs && is_yes(&finding["contradiction"]);
            ((is_quoted || is_omission) && !problem.is_empty()).then_some(Point {
                lens,
                quote,
                problem,
                contradicts,
                against,
            })
        };
        let mut points: Vec<Point> = claimed.iter().take(MOST_POINTS).filter_map(point).collect();
        let dropped = claimed.len() - points.len();
        points.dedup_by(|one, other| (&one.quote, &one.against) == (&other.quote, &other.against));
        // A lesson is drawn from a fault, so without one it is only the model's taste.
        let lessons =
            items(&reply["lessons"]).iter().map(remark).filter(|lesson| !lesson.is_empty() && !points.is_empty());
        let lessons = lessons.take(MOST_LESSONS).collect();
        Some(Self { points, dropped, lessons, question: reply["questions"][0].clone() })
    }

    pub fn extend(&mut self, more: Self) {
        self.points.extend(more.points);
        self.dropped += more.dropped;
        self.lessons.extend(more.lessons.into_iter().take(MOST_LESSONS - self.lessons.len()));
        if self.question.is_null() {
            self.question = more.question;
        }
    }

    /// `notes` with the lessons that it lacks, for the chapters after `id`.
    pub fn taught(&self, notes: &str, id: ChapterId, language: prose::Language) -> Option<String> {
        let known = Quotable::new(notes);
        let line =
            |lesson: &String| language.pick(format!("- (ch. {id}) {lesson}\n"), format!("- （第{id}章）{lesson}\n"));
        let new: String = self.lessons.iter().filter(|lesson| known.find(lesson).is_none()).map(line).collect();
        let lead = match notes {
            "" => language.pick("# Lessons\n\n", "# 经验教训\n\n"),
            _ if notes.ends_with('\n') => "",
            _ => "\n",
        };
        (!new.is_empty()).then(|| format!("{notes}{lead}{new}"))
    }
}

/// Where the book says `quote`: in a fact that still holds, the card, an entry or the chapter before.
fn ground(book: &dyn Book, id: ChapterId, quote: &str, told: &[Mark]) -> Option<Ground> {
    let (quoted, memory, language) = (Quotable::new(quote), book.memory(), book.settings().language);
    if quoted.tokens() < SHORTEST_QUOTE {
        return None;
    }
    let pages = memory.pages.iter().rev().filter(|page| page.id < id);
    let claims = pages.flat_map(|page| page.standing().map(move |(_, claim)| (page.id, claim)));
    let fact = claims.filter(|(_, claim)| told.contains(&claim.mark())).find(|(_, claim)| {
        let latest = memory.track(slot_of(claim, book.roster())).and_then(|track| track.before(id).last());
        let line = claim.line(language);
        let is_quoted = quoted.find(&line).is_some() || Quotable::new(&line).find(quote).is_some();
        is_quoted && latest.is_some_and(|step| step.claim.mark() == claim.mark())
    });
    if let Some((chapter, claim)) = fact {
        return Some(Ground {
            path: book.ledger_path(chapter),
            quote: claim.line(language),
            claim: Some(claim.mark()),
        });
    }
    let at = |path: &BookPath| Ground { path: path.clone(), quote: quote.to_owned(), claim: None };
    let files = book.find(Folder::Cards, id).into_iter().chain(book.before(id).map(|(_, path)| path));
    let mut canon = book.profiles().filter(|profile| !profile.pending);
    files.map(at).find(|ground| ground.stands(book, id)).or_else(|| {
        canon.find(|profile| Quotable::new(&profile.text).find(quote).is_some()).map(|profile| at(&profile.path))
    })
}
