//! "Those three words" are three words.

use super::{Case, Finding, Rule};
use crate::gate::Severity;
use crate::message::Result;
use crate::msg;
use crate::prose::{self, Gap, Language, Scan, Sign, Span};

const ENGLISH: [&str; 12] = ["", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"];
const CHINESE: &str = "〇一二三四五六七八九十";
/// After one of these, a count is of a quotation that was just given.
const POINTERS: [&str; 6] = ["这", "這", "那", "those", "these", "just"];

pub fn judge(case: &Case<'_>, findings: &mut Vec<Finding>) -> Result<()> {
    let mut scan = Scan::default();
    for tell in case.features.texture.told(&[Sign::Count]) {
        let (text, Some(index)) = (case.text()?, case.features.paragraph_at(tell.span.start)) else { continue };
        scan.read(text, case.features.paragraphs[index].span);
        let unit = scan.under(tell.span);
        let Some((first, said)) = number(&scan, text, unit.start, case.lexicon.language) else { continue };
        let Some(quotation) = adjacent(&scan, text, first..unit.end) else { continue };
        let counted = match case.lexicon.language {
            Language::Chinese => scan.under(quotation).len(),
            Language::English => prose::length_of(quotation.of(text), Language::English) as usize,
        };
        // A count that is far out is of something else.
        if counted != said && counted.abs_diff(said) <= 2 && counted > 0 {
            let (words, span) = (quotation.of(text), scan.tokens[first].span.through(tell.span));
            let message = msg!("finding.miscount", text = words, count = counted, said = said);
            findings.push(Finding {
                hint: counted.to_string(),
                ..Finding::new(Rule::Miscount, Severity::Warn, message).at(span, words)
            });
        }
    }
    Ok(())
}

/// The number that ends just before token `end`, and where it starts.
fn number(scan: &Scan, text: &str, end: usize, language: Language) -> Option<(usize, usize)> {
    let word = |back: usize| Some(scan.tokens.get(end.checked_sub(back)?)?.span.of(text));
    let value = |back: usize| {
        let word = word(back)?.replace(['两', '兩'], "二").to_lowercase();
        let chinese = || CHINESE.chars().position(|digit| word.starts_with(digit));
        word.parse().ok().or_else(|| language.pick(ENGLISH.iter().position(|own| *own == word), chinese()))
    };
    match (value(2).filter(|_| scan.tokens[end - 1].gap == Gap::Joined), value(1)?) {
        (Some(10), units @ 1..=9) => Some((end - 2, 10 + units)),
        (None, count) if word(2) != Some("第") => Some((end - 1, count)),
        _ => None,
    }
}

/// The quotation that a count stands right beside, and is plainly about.
fn adjacent(scan: &Scan, text: &str, count: std::ops::Range<usize>) -> Option<Span> {
    let quoting = |token: usize| scan.quotation_at(scan.tokens.get(token)?.span.start);
    let between = |one: usize| Span::between(scan.tokens[one].span.end, scan.tokens[one + 1].span.start).of(text);
    if quoting(count.start).is_some() {
        return None;
    }
    let after = quoting(count.end).filter(|_| between(count.end - 1).contains([':', '：', '—']));
    let is_pointer = |token: &usize| POINTERS.contains(&scan.tokens[*token].span.of(text).to_lowercase().as_str());
    let start = count.start.checked_sub(1).filter(is_pointer).unwrap_or(count.start);
    let stands_alone = scan.tokens.get(count.end).is_none_or(|next| next.gap != Gap::Joined);
    let is_name_of_it = start < count.start || stands_alone || scan.tokens[start].gap == Gap::Pause;
    after.or_else(|| quoting(start.checked_sub(1)?).filter(|_| is_name_of_it))
}
