//! Asking for a summary of many chapters.

use serde_json::json;

use super::Estimate;
use crate::message::Result;
use crate::plan::prompt::Prompt;
use crate::prose::{self, Tokens};
use crate::story::{Book, ChapterId, Recap, Stretch, Task};

const FRAME: Tokens = Tokens::new(900);
const MOST_INPUT: Tokens = Tokens::new(14_000);
const REPLY: Tokens = Tokens::new(400);

pub fn room(context: Tokens) -> Tokens {
    (context - FRAME - REPLY).min(context.percent(60)).min(MOST_INPUT)
}

/// At most, since summaries take less room than the text that stands in for them.
pub fn estimate(book: &dyn Book, stretch: Stretch, context: Tokens, from_summaries: bool) -> Estimate {
    let chapters =
        book.written().iter().filter(|one| stretch.holds(one.id)).filter_map(|one| one.features.as_ref().ok());
    let size = |length| {
        Tokens::of_length(length, book.settings().language).min(if from_summaries {
            Tokens::new(120)
        } else {
            MOST_INPUT
        })
    };
    Estimate {
        calls: 1,
        input: FRAME + chapters.map(|features| size(features.length)).sum::<Tokens>().min(room(context)),
        output: REPLY,
    }
}

/// An account of these chapters that fits `room`: the recaps within them, and for the rest each
/// chapter's summary, or else its beginning and end.
pub fn account(book: &dyn Book, stretch: Stretch, recaps: &[Recap], room: Tokens) -> Result<String> {
    let within: Vec<&Recap> =
        recaps.iter().filter(|recap| stretch.contains(recap.stretch) && !recap.is_stale(book)).collect();
    let widest = within.iter().filter(|recap| !within.iter().any(|other| other.stretch.contains(recap.stretch)));
    let mut pieces: Vec<(ChapterId, String, String)> = widest
        .map(|recap| (ChapterId::numbered(recap.stretch.first), String::new(), recap.text.replace("\n\n", "\n")))
        .collect();
    for (id, path) in book.all_prose().into_iter().filter(|(id, _)| stretch.holds(*id)) {
        if !within.iter().any(|recap| recap.stretch.holds(id)) {
            let text = book.read(path).ok().flatten().unwrap_or_default();
            let body = prose::paragraphs(&text).map(|line| line.span.of(&text).trim()).collect::<Vec<_>>().join("\n");
            let summary = book.memory().page(id).and_then(|page| page.summary()).map(str::to_owned);
            pieces.push((
                id,
                format!("# {id} {}\n", prose::heading(&text).unwrap_or_default()),
                summary.unwrap_or(body),
            ));
        }
    }
    pieces.sort_by_key(|(id, ..)| *id);
    let share = room.shared_by(pieces.len());
    let told = pieces.iter().map(|(_, heading, body)| match share - Tokens::of(heading) - Tokens::new(3) {
        left if Tokens::of(body) <= left => format!("{heading}{body}"),
        left => format!("{heading}{}\n…\n{}", left.percent(50).head(body), left.percent(50).tail(body)),
    });
    Ok(room.head(&told.collect::<Vec<_>>().join("\n\n")).to_owned())
}

pub fn prompt(book: &dyn Book, stretch: Stretch, recaps: &[Recap], context: Tokens) -> Result<Prompt> {
    let is_wide = recaps.iter().any(|recap| stretch.contains(recap.stretch));
    let length = book.settings().language.pick(120, 180) * if is_wide { 2 } else { 1 };
    let request = json!({ "first": stretch.first, "last": stretch.last, "length": length, "account": account(book, stretch, recaps, room(context))? });
    Prompt::plain(book, ChapterId::numbered(stretch.last), Task::Recap, "recap", request)
}
