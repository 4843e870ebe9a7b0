//! Questions for the author: which are open, and which of a model's are worth asking.

use serde_json::{Value, json};

use super::keeping::{items, words};
use super::prompt::Shape;
use crate::message::Result;
use crate::prose::{Key, Mark, Quotable, narrow};
use crate::story::{Book, ChapterId, Choice, Decision, DecisionId};

const MOST_OPTIONS: usize = 4;

fn card_named(condition: &str) -> Option<ChapterId> {
    let condition = condition.to_lowercase();
    let number = ["card", "章节卡", "卡"].iter().find_map(|word| condition.trim().strip_prefix(word))?;
    number.trim().parse().ok()
}

/// How the card, entry or fact that a condition names stands now. Nothing if it names none.
pub fn standing(book: &dyn Book, condition: &str) -> Option<Key> {
    if let Some(id) = card_named(condition) {
        return Some(Key::of(&book.card(id).ok()?.map(|card| card.meaning().to_string()).unwrap_or_default()));
    } else if let Some(profile) = book.profiles().find(|profile| profile.is_called(condition)) {
        return Some(Key::of(&profile.text));
    }
    let (entity, key) = condition.split_once([':', '：', '·'])?;
    let tracks: Vec<_> = book.memory().about(book.roster().identity(Key::of(entity))).collect();
    let latest =
        tracks.iter().filter_map(|track| track.steps.last()).find(|step| Key::of(step.claim.key()) == Key::of(key));
    let value = latest.map(|step| Key::of(step.claim.value_in(book.settings().language)));
    (!tracks.is_empty() || book.roster().find(entity.trim()).is_some()).then(|| value.unwrap_or_default())
}

pub fn given(book: &dyn Book, decision: &Decision) -> Mark {
    Mark::of_keys(decision.revisit_if.iter().map(|condition| standing(book, condition).unwrap_or_default()))
}

/// Whether it was answered when something that it rests on stood otherwise.
pub fn is_reopened(book: &dyn Book, decision: &Decision) -> bool {
    !decision.revisit_if.is_empty()
        && decision.answer.as_ref().is_some_and(|answer| answer.given != given(book, decision))
}

pub fn open(book: &dyn Book) -> Result<Vec<(DecisionId, Decision)>> {
    let mut decisions = book.decisions()?;
    decisions.retain(|(_, decision)| decision.answer.is_none() || is_reopened(book, decision));
    Ok(decisions)
}

pub fn shape() -> Shape {
    Shape::Object(vec![
        ("question", Shape::Text),
        ("options", Shape::texts(&["option", "then"]).list(MOST_OPTIONS)),
        ("recommended", Shape::Number),
        ("revisit_if", Shape::Text.list(3)),
    ])
}

/// A card's text without its question, and that question in the form of [`shape`].
pub fn split_off(card: &str) -> (String, Value) {
    let is_ours = |heading: &str| ["question", "问题", "問題"].iter().any(|word| heading.to_lowercase().contains(word));
    let (mut kept, mut asked, mut is_within) = (String::new(), json!({ "options": [] }), false);
    for line in card.split_inclusive('\n') {
        is_within = if line.starts_with('#') { line.starts_with("##") && is_ours(line) } else { is_within };
        let (label, value) = line.split_once([':', '：']).unwrap_or_default();
        let (label, value) =
            (label.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase(), value.trim_matches(['*', ' ', '\n']));
        match label.as_str() {
            _ if !is_within => kept.push_str(line),
            "question" | "问题" | "問題" => asked["question"] = json!(value),
            "recommended" | "推荐" | "推薦" => asked["recommended"] = json!(value),
            "revisit if" | "重议条件" | "重議條件" => {
                asked["revisit_if"] = json!(value.split([';', '；']).collect::<Vec<_>>())
            }
            _ => {
                let parts = ["→", "->", "=>"].iter().find_map(|arrow| value.split_once(arrow));
                if let Some(((option, then), options)) = parts.zip(asked["options"].as_array_mut()) {
                    options.push(json!({ "option": option, "then": then }));
                }
            }
        }
    }
    (kept, asked)
}

/// A model's question, if it is one question with real options and one recommendation, and has
/// not been asked before.
pub fn worth_asking(book: &dyn Book, asked: &Value, chapter: ChapterId) -> Option<Decision> {
    let question = words(&asked["question"]);
    let choice = |option: &Value| Choice { text: words(&option["option"]), then: words(&option["then"]) };
    let options: Vec<Choice> = items(&asked["options"]).iter().map(choice).collect();
    let keys: std::collections::BTreeSet<Key> = options.iter().map(|choice| Key::of(&choice.text)).collect();
    let are_sound = (2..=MOST_OPTIONS).contains(&options.len())
        && keys.len() == options.len()
        && options.iter().all(|choice| !choice.text.is_empty() && !choice.then.is_empty());
    let number: String = words(&asked["recommended"]).chars().map(narrow).filter(char::is_ascii_digit).collect();
    let recommended = number.parse().ok().filter(|number| (1..=options.len()).contains(number))?;
    let own = Quotable::new(&question);
    let is_old =
        |(_, old): &(DecisionId, Decision)| 10 * own.shared_with(&Quotable::new(&old.question), 2) >= 7 * own.tokens();
    // The answer itself may change the chapter's own card.
    let is_watchable =
        |condition: &String| standing(book, condition).is_some() && card_named(condition) != Some(chapter);
    let revisit_if = items(&asked["revisit_if"]).iter().map(words).filter(is_watchable).collect();
    (are_sound && own.tokens() > 2 && !book.decisions().ok()?.iter().any(is_old)).then_some(Decision {
        question,
        chapter,
        recommended,
        revisit_if,
        card: None,
        answer: None,
        options,
    })
}
