//! The parts of a phrase that survive paraphrase: stems in English, and pairs of characters in Chinese.

use super::{Gap, Lexicon, Scan, Token, Word, is_ideograph, narrow};

/// In lower case, in order, and once each. A stem matches any word that starts with it.
pub fn terms(phrase: &str, lexicon: &Lexicon) -> Vec<String> {
    let (mut scan, mut terms) = (Scan::default(), Vec::new());
    let is_han = |token: &Token| token.span.of(phrase).starts_with(is_ideograph);
    let is_common = |token: &Token| lexicon.finds(Word::Common, std::slice::from_ref(token));
    for line in super::lines(phrase) {
        scan.read(phrase, line.span);
        for run in scan.tokens.chunk_by(|one, next| is_han(one) && is_han(next) && next.gap == Gap::Joined) {
            match run {
                [alone] if is_common(alone) => {}
                [alone] => terms.push(stem(alone.span.of(phrase))),
                _ => terms.extend(
                    run.windows(2)
                        .filter(|pair| !pair.iter().all(is_common))
                        .map(|pair| [pair[0].span.of(phrase), pair[1].span.of(phrase)].concat()),
                ),
            }
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    terms.retain(|term| seen.insert(xxhash_rust::xxh3::xxh3_64(term.as_bytes())));
    terms
}

fn stem(word: &str) -> String {
    const SHORTEST: usize = 3;
    let word: String = word.chars().map(narrow).flat_map(char::to_lowercase).collect();
    let cut = ["ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"]
        .iter()
        .filter_map(|ending| word.strip_suffix(ending))
        .find(|stem| stem.len() > SHORTEST);
    let stem = cut.unwrap_or(&word);
    // "stopped" is found by "stop".
    let doubled = matches!(stem.as_bytes(), [.., one, other] if one == other && b"bdgmnprt".contains(one));
    stem[..stem.len() - usize::from(doubled && cut.is_some())].to_owned()
}
