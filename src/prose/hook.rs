//! How a chapter's ending pulls the reader on. An exclamation mark does not.

use super::{Lexicon, Offset, Paragraph, Scan, Sign, Span};

crate::named_enum! {
    /// The surest first.
    pub enum Hook {
        Question = "question",
        Interruption = "interruption",
        Countdown = "countdown",
        Arrival = "arrival",
        Menace = "menace",
        /// An ellipsis or a dash.
        Unfinished = "unfinished",
    }
}

/// The ending's hook, and where the ending starts.
pub(super) fn read(text: &str, paragraphs: &[Paragraph], lexicon: &Lexicon) -> (Option<(Hook, Span)>, Offset) {
    let (mut left, mut from) = (2 * lexicon.sizes.passage as usize, Offset::new(text.len()));
    let (mut scan, mut found) = (Scan::default(), Vec::new());
    for paragraph in paragraphs.iter().rev() {
        scan.read(text, paragraph.span);
        let tokens = &scan.tokens[scan.tokens.len().saturating_sub(left)..];
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { continue };
        if from == Offset::new(text.len()) {
            let closing = Span::between(last.span.end, paragraph.span.end);
            let sentence = scan.tokens[scan.sentence_at(scan.tokens.len() - 1).start].span.through(closing);
            found.extend(by_punctuation(closing.of(text)).map(|hook| (hook, sentence)));
        }
        for (range, (signs, _)) in lexicon.signs.find(tokens) {
            let span = tokens[range.start].span.through(tokens[range.end - 1].span);
            found.extend(signs.iter().filter_map(by_sign).map(|hook| (hook, span)));
        }
        (left, from) = (left - tokens.len(), first.span.start);
        if left == 0 {
            break;
        }
    }
    (found.into_iter().min_by_key(|(hook, _)| *hook), from)
}

fn by_punctuation(closing: &str) -> Option<Hook> {
    if closing.contains(['?', '？']) {
        return Some(Hook::Question);
    }
    ["…", "—", "―", "--", "...", ". . ."].iter().any(|mark| closing.contains(mark)).then_some(Hook::Unfinished)
}

fn by_sign(sign: Sign) -> Option<Hook> {
    match sign {
        Sign::Interruption => Some(Hook::Interruption),
        Sign::Countdown => Some(Hook::Countdown),
        Sign::Arrival => Some(Hook::Arrival),
        Sign::Menace => Some(Hook::Menace),
        _ => None,
    }
}
