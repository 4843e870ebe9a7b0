//! Asking for a chapter's ledger. The model proposes entries, and code keeps those it can find.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Estimate, items, json_in, list, words};
use crate::message::Result;
use crate::plan::briefing::open_line;
use crate::plan::prompt::{Prompt, Shape};
use crate::prose::{self, Language, Quotable, Tokens};
use crate::story::ledger::{Claim, Hand, Kind, Ledger, State};
use crate::story::{Book, BookPath, ChapterId, Roster, Task, slot_of};

/// The instructions, what is known already, and the reply.
const FRAME: Tokens = Tokens::new(750);
const KNOWN: Tokens = Tokens::new(1500);
const REPLY: Tokens = Tokens::new(2000);
const USUAL_REPLY: Tokens = Tokens::new(900);
/// Models overlook the middle of a longer text.
const LONGEST_PART: Tokens = Tokens::new(14_000);
const SHORTEST_PART: Tokens = Tokens::new(300);
const MOST_TAGS: usize = 8;
const LONGEST_SUMMARY: usize = 900;

fn known_room(context: Tokens) -> Tokens {
    KNOWN.min(context.percent(12))
}

fn part_room(context: Tokens) -> Tokens {
    (context - FRAME - known_room(context) - REPLY.min(context.percent(25))).clamp(SHORTEST_PART, LONGEST_PART)
}

pub fn estimate(book: &dyn Book, id: ChapterId, context: Tokens) -> Estimate {
    let length = book.prose_path(id).and_then(|path| book.features(path).ok()).map_or(0, |features| features.length);
    let text = Tokens::of_length(length, book.settings().language);
    let calls = text.count().div_ceil(part_room(context).count()).max(1);
    Estimate {
        calls,
        input: text + (FRAME + known_room(context).percent(50)).percent(100 * calls),
        output: USUAL_REPLY.percent(100 * calls),
    }
}

/// The chapter in as few even parts as the model's context allows.
pub fn parts(text: &str, context: Tokens) -> Vec<&str> {
    let (room, whole) = (part_room(context), Tokens::of(text));
    let even = whole.shared_by(whole.count().div_ceil(room.count()) as usize).percent(110).clamp(SHORTEST_PART, room);
    let (mut parts, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let part = if Tokens::of(rest) <= room { rest } else { even.head(rest) };
        parts.push(part);
        rest = rest[part.len()..].trim_start();
    }
    parts
}

/// `doubts` are the conflicts in a first answer, which the model is asked to look at again.
pub fn prompt(book: &dyn Book, id: ChapterId, part: &str, context: Tokens, doubts: &[String]) -> Result<Prompt> {
    let (roster, memory, language) = (book.roster(), book.memory(), book.settings().language);
    let present: BTreeSet<_> = roster.named_by(&roster.names.locate(part)).collect();
    let room = known_room(context);
    let within = |percent: u64, lines: &mut dyn Iterator<Item = String>| {
        let mut used = Tokens::default();
        let fits = |line: &String| {
            used += Tokens::of(line) + Tokens::new(1);
            used <= room.percent(percent)
        };
        lines.take_while(fits).collect::<Vec<_>>()
    };
    let people = within(15, &mut present.iter().map(|&person| roster.person(person).names.join(" = ")));
    let mut open: Vec<_> =
        [Kind::Thread, Kind::Pledge].into_iter().flat_map(|kind| memory.open_before(kind, id)).collect();
    let matcher = crate::plan::search::Matcher::new(
        book,
        &open.iter().map(|open| open.first.claim.topic()).collect::<Vec<_>>().join("\n"),
        false,
    )?;
    let echoed = matcher.terms_in(part);
    open.sort_by_cached_key(|open| {
        std::cmp::Reverse(((matcher.terms_in(&open.first.claim.topic()) & echoed).count_ones(), open.last.chapter))
    });
    // When a book is read from its end, a thread is met at its payoff before its planting.
    let firsts =
        memory.tracks().iter().filter(|track| track.slot.kind == Kind::Thread).filter_map(|track| track.steps.first());
    let unplanted = firsts
        .filter(|step| step.chapter > id && step.claim.state != Some(State::Planted))
        .map(|step| step.claim.topic());
    let threads = within(30, &mut open.iter().map(|open| open_line(open, language)).chain(unplanted));
    let own = memory.page(id).into_iter().flat_map(|page| page.standing()).map(|(_, claim)| claim.line(language));
    let earlier = within(25, &mut own.into_iter());
    let tracks = present
        .iter()
        .flat_map(|&person| memory.about(roster.key_of(person)))
        .filter(|track| track.slot.kind != Kind::Pledge);
    let mut steps: Vec<_> = tracks.filter_map(|track| track.before(id).last()).collect();
    steps.sort_by_key(|step| std::cmp::Reverse((step.chapter, step.line)));
    steps.dedup_by_key(|step| (step.chapter, step.line));
    let state = within(30, &mut steps.iter().map(|step| step.claim.line(language)));
    let request = json!({ "chapter": id.to_string(), "text": part, "people": people, "threads": threads, "state": state, "earlier": earlier, "doubts": doubts });
    Ok(Prompt::plain(book, id, Task::Ledger, "ledger", request)?.shaped(shape()))
}

pub fn shape() -> Shape {
    use Shape::{Number, Object, OneOf, Text, YesOrNo};
    let entries = |mut fields: Vec<(&'static str, Shape)>, most| {
        // The quotation comes first, so that the entry is made from it and not the other way round.
        fields.insert(0, ("evidence", Text));
        Object(fields).list(most)
    };
    let states = |states: &[State]| OneOf(states.iter().map(|state| state.written()).collect());
    let actions = states(&[State::Planted, State::Advanced, State::Rescheduled, State::PaidOff]);
    Object(vec![
        ("summary", Text),
        ("tags", Text.list(MOST_TAGS)),
        ("facts", entries(vec![("entity", Text), ("key", Text), ("value", Text)], 14)),
        ("relations", entries(vec![("entity", Text), ("other", Text), ("value", Text)], 5)),
        ("arcs", entries(vec![("entity", Text), ("value", Text)], 3)),
        ("knowledge", entries(vec![("entity", Text), ("about", Text), ("knows", YesOrNo)], 5)),
        ("threads", entries(vec![("name", Text), ("action", actions), ("due", Number)], 5)),
        (
            "pledges",
            entries(
                vec![
                    ("entity", Text),
                    ("promise", Text),
                    ("status", states(&[State::Made, State::Kept, State::Broken])),
                ],
                3,
            ),
        ),
    ])
}

/// What the keeper found in a chapter, or a part of one.
#[derive(Debug, Clone, Default)]
pub struct Extract {
    pub summary: String,
    pub tags: Vec<String>,
    pub claims: Vec<Claim>,
    /// Entries that were malformed, or whose evidence is not in the text.
    pub dropped: usize,
}

impl Extract {
    /// Nothing if the reply is no ledger, in JSON or in the file's own form.
    pub fn of(reply: &str, text: &str, roster: &Roster, language: Language) -> Option<Self> {
        let (summary, tags, offered) = match json_in(reply) {
            Some(object) => (words(&object["summary"]), list(&object["tags"]), claims_in(&object)),
            None => {
                let ledger = Ledger::parse(&BookPath::of_ledger(ChapterId::FIRST), reply).ok()?;
                (
                    ledger.summary.clone(),
                    ledger.tags.clone(),
                    ledger.claims().map(|claim| Some(Claim::clone(claim))).collect(),
                )
            }
        };
        let (quotable, count) = (Quotable::new(text), offered.len());
        let mut claims: Vec<Claim> = offered
            .into_iter()
            .flatten()
            .filter_map(|claim| verified(&claim, text, &quotable, roster, language))
            .collect();
        let dropped = count - claims.len();
        let mut seen = BTreeSet::new();
        claims.retain(|claim| seen.insert(claim.mark()));
        let tags = tags.iter().take(MOST_TAGS).map(|tag| prose::excerpt(tag, 40)).collect();
        (!summary.is_empty() || !claims.is_empty()).then(|| Self {
            summary: prose::excerpt(&summary, LONGEST_SUMMARY),
            tags,
            claims,
            dropped,
        })
    }

    /// The facts and relations that it gives two values.
    pub fn conflicts(&self, roster: &Roster) -> Vec<String> {
        let clashes = |claim: &&Claim| {
            matches!(claim.kind(), Kind::Fact | Kind::Relation)
                && self
                    .claims
                    .iter()
                    .any(|other| slot_of(other, roster) == slot_of(claim, roster) && !other.agrees_with(claim))
        };
        self.claims.iter().filter(clashes).map(Claim::topic).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Goes on with a later part of the same chapter, which has the last word.
    pub fn extend(&mut self, later: Self, roster: &Roster, language: Language) {
        let is_superseded = |claim: &Claim| {
            later.claims.iter().any(|other| {
                slot_of(other, roster) == slot_of(claim, roster)
                    && (claim.kind() != Kind::Thread || other.agrees_with(claim))
            })
        };
        self.claims.retain(|claim| !is_superseded(claim));
        self.claims.extend(later.claims);
        self.summary = [self.summary.as_str(), &later.summary].join(language.space()).trim().to_owned();
        self.tags.extend(later.tags.into_iter().filter(|tag| !self.tags.contains(tag)).collect::<Vec<_>>());
        self.dropped += later.dropped;
    }
}

fn claims_in(object: &Value) -> Vec<Option<Claim>> {
    let lists = object
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(name, entries)| Some((Kind::read(name)?, items(entries))));
    let read = |kind: Kind, entry: &Value| {
        let fields: Vec<(&str, String)> =
            entry.as_object()?.iter().map(|(name, value)| (name.as_str(), words(value))).collect();
        // A due date that is no chapter is not worth the entry.
        let fields = fields.iter().filter(|(name, value)| *name != "due" || value.parse::<u32>().is_ok());
        Claim::read(kind, fields.map(|(name, value)| (*name, value.as_str()))).ok()
    };
    lists.flat_map(|(kind, entries)| entries.iter().map(move |entry| read(kind, entry))).collect()
}

/// The entry in the text's own words and under people's usual names, if its evidence is there.
fn verified(claim: &Claim, text: &str, quotable: &Quotable, roster: &Roster, language: Language) -> Option<Claim> {
    use crate::story::ledger::Part;
    let span =
        quotable.find(claim.evidence()).filter(|_| Quotable::new(claim.evidence()).tokens() >= language.pick(2, 4))?;
    let fields = claim.fields().map(|(part, name, value)| {
        let person =
            roster.find(&value).filter(|_| claim.kind() != Kind::Thread).map(|person| roster.person(person).name());
        let value = match part {
            Part::Subject | Part::Other => person.map_or(value, str::to_owned),
            Part::Evidence if !text.contains(&value) => prose::one_line(span.of(text)),
            // "Faked his death" is worth knowing, but is neither alive nor dead.
            Part::Key if claim.slot.is_life() && claim.state.is_none() => language.pick("condition", "状况").to_owned(),
            _ => value,
        };
        (name, value)
    });
    let fields: Vec<_> = fields.collect();
    let mut claim = Claim::read(claim.kind(), fields.iter().map(|(name, value)| (*name, value.as_str()))).ok()?;
    claim.hand = Hand::Keeper;
    Some(claim).filter(says_something)
}

/// A weak model fills a form by copying one field into the next.
fn says_something(claim: &Claim) -> bool {
    let fields = [claim.subject(), claim.other(), claim.key(), claim.value()].map(crate::prose::Key::of);
    let filled: Vec<_> = fields.iter().filter(|field| !field.is_empty()).collect();
    filled.iter().collect::<BTreeSet<_>>().len() == filled.len()
}
