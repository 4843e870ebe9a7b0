//! What a single line would mean if it were a heading. The sequence decides whether it is one.

use super::numerals::{self, Numerals};
use crate::message::Result;
use crate::prose::{Language, narrow};
use crate::story::{Book, ChapterId};

const LONGEST: usize = 100;
const LONGEST_PREFIX: usize = 16;
const SEPARATORS: [char; 12] = [' ', '\t', ':', '.', '、', '-', '—', '–', '·', '】', ']', ')'];
const OPENERS: &[&str] = &["prologue", "prelude", "楔子", "序章", "序幕", "引子", "引首"];
const LATER: &[&str] =
    &["epilogue", "interlude", "afterword", "尾声", "尾聲", "终章", "終章", "后记", "後記", "番外", "间章", "幕间"];

/// Headings of one book share a form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// 第N章, 第N回 or 第N节.
    Counted(char),
    Chapter,
    /// A number alone or before a title, which lists have too.
    Bare(Numerals),
    /// A Markdown heading with no number, by its level.
    Markdown(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Numbered(Form, u32, Numerals),
    /// A prologue, which may stand before the first chapter.
    Opener,
    /// An interlude, an epilogue or an extra.
    Later,
    Volume,
}

/// The line without Markdown marks.
pub fn words(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || "#＃*_=".contains(c))
}

pub fn read(line: &str) -> Option<Heading> {
    if line.len() > 4 * LONGEST {
        return None;
    }
    let plain: String = words(line).chars().map(narrow).collect();
    let text = Some(plain.trim_start_matches(['【', '[', ' '])).filter(|text| text.chars().count() <= LONGEST)?;
    counted(text).or_else(|| english(text)).or_else(|| named(text)).or_else(|| bare(text))
}

/// A title is set off from the number, or at least has none of a sentence's punctuation.
fn is_title(rest: &str) -> bool {
    rest.starts_with(SEPARATORS) || (rest.chars().count() <= 30 && !rest.contains([',', '。', '.', ';', '“', '"']))
}

fn counted(text: &str) -> Option<Heading> {
    let is_prefix = |before: &str| {
        before.is_empty()
            || (before.chars().count() <= LONGEST_PREFIX
                && before.ends_with([' ', '卷', '》'])
                && !before.contains([',', '。']))
    };
    let mut headings = text.match_indices('第').filter(|&(at, _)| is_prefix(&text[..at])).filter_map(|(at, mark)| {
        let (number, numerals, rest) = numerals::leading(text[at + mark.len()..].trim_start())?;
        let mut rest = rest.trim_start().chars();
        match rest.next()? {
            unit @ ('章' | '回' | '节' | '節' | '话' | '話') if is_title(rest.as_str()) => {
                Some(Heading::Numbered(Form::Counted(unit), number, numerals))
            }
            '卷' | '部' | '篇' if rest.as_str().is_empty() || rest.as_str().starts_with(SEPARATORS) => {
                Some(Heading::Volume)
            }
            _ => None,
        }
    });
    let first = headings.next()?;
    Some(if first == Heading::Volume { headings.next().unwrap_or(first) } else { first })
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word)).map(|(_, rest)| rest)
}

fn is_english_title(rest: &str) -> bool {
    rest.is_empty() || (rest.starts_with(SEPARATORS) && !rest.trim_start().starts_with(char::is_lowercase))
}

fn english(text: &str) -> Option<Heading> {
    if let Some(rest) = ["chapter", "chap.", "ch."].iter().find_map(|word| after_word(text, word)) {
        let (number, numerals, rest) = numerals::leading(rest.trim_start())?;
        return is_english_title(rest).then_some(Heading::Numbered(Form::Chapter, number, numerals));
    }
    let rest = ["book ", "part ", "volume "].iter().find_map(|word| after_word(text, word))?;
    let ordinal = after_word(rest, "the ").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    (ordinal || numerals::leading(rest).is_some_and(|(.., rest)| is_english_title(rest))).then_some(Heading::Volume)
}

fn named(text: &str) -> Option<Heading> {
    let is_one_of = |names: &[&str]| {
        names.iter().filter_map(|name| after_word(text, name)).any(|rest| {
            let rest = rest.trim_start_matches(['篇', '之']);
            is_english_title(numerals::leading(rest).map_or(rest, |(.., rest)| rest))
        })
    };
    [(OPENERS, Heading::Opener), (LATER, Heading::Later)]
        .into_iter()
        .find(|(names, _)| is_one_of(names))
        .map(|(_, heading)| heading)
}

fn bare(text: &str) -> Option<Heading> {
    let (number, numerals, rest) = numerals::leading(text)?;
    // "I Was There" and "One Day" are not numbered, though "12 Night Tide" is.
    let set_off =
        rest.is_empty() || numerals == Numerals::Arabic || numerals == Numerals::Chinese || !rest.starts_with(' ');
    (set_off && is_english_title(rest) && !rest.ends_with([',', ';', '。'])).then_some(Heading::Numbered(
        Form::Bare(numerals),
        number,
        numerals,
    ))
}

pub fn is_chapter_heading(line: &str) -> bool {
    matches!(read(line), Some(Heading::Numbered(Form::Counted(_) | Form::Chapter, ..)))
}

/// A heading without its number, unless that is all there is.
pub fn title_of(heading: &str) -> &str {
    let rest = match read(heading) {
        Some(Heading::Numbered(Form::Counted(unit), ..)) => heading.split_once(unit).map(|(_, rest)| rest),
        Some(Heading::Numbered(..)) => heading.split_once([':', '.', '—']).map(|(_, rest)| rest),
        _ => None,
    };
    rest.map(|rest| rest.trim_start_matches(|c| SEPARATORS.contains(&narrow(c))))
        .filter(|rest| !rest.is_empty())
        .unwrap_or(heading)
}

/// The heading for a new chapter, in the manner of the one before it.
pub fn following_heading(previous: Option<&str>, id: ChapterId, title: &str, language: Language) -> String {
    let usual = if language == Language::Chinese { Form::Counted('章') } else { Form::Chapter };
    let (form, number) = match previous.map(read) {
        _ if !title.is_empty() && (id.is_lettered() || is_chapter_heading(title)) => return title.to_owned(),
        Some(None) if !title.is_empty() => return title.to_owned(),
        Some(Some(Heading::Numbered(form, number, numerals))) => (form, numerals::write(number + 1, numerals)),
        _ => (usual, id.to_string()),
    };
    let (label, separator) = match form {
        Form::Counted(unit) => (format!("第{number}{unit}"), " "),
        Form::Chapter => (format!("Chapter {number}"), ": "),
        Form::Bare(_) | Form::Markdown(_) => (number, ". "),
    };
    if title.is_empty() { label } else { format!("{label}{separator}{title}") }
}

/// The same, after whichever chapter or draft comes before `id` in the book.
pub fn heading_in(book: &dyn Book, id: ChapterId, title: &str) -> Result<String> {
    let previous = book.before(id).map(|(_, path)| book.features(path)).transpose()?;
    Ok(following_heading(
        previous.as_ref().map(|features| features.title.as_str()),
        id,
        title,
        book.settings().language,
    ))
}

/// The heading with `to` in place of its number, if that is `from`.
pub fn renumbered(heading: &str, from: u32, to: u32) -> Option<String> {
    let Some(Heading::Numbered(form, _, _)) =
        read(heading).filter(|read| matches!(read, Heading::Numbered(_, number, _) if *number == from))
    else {
        return None;
    };
    let plain: String = heading.chars().map(narrow).collect();
    let (at, numerals, rest) = plain.char_indices().find_map(|(at, _)| {
        let (number, numerals, rest) = numerals::leading(&plain[at..])?;
        let opens = !plain[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let closes = if let Form::Counted(unit) = form { rest.trim_start().starts_with(unit) } else { true };
        (number == from && opens && closes).then_some((at, numerals, rest))
    })?;
    let (before, after) = (plain[..at].chars().count(), plain.chars().count() - rest.chars().count());
    Some(
        heading
            .chars()
            .take(before)
            .chain(numerals::write(to, numerals).chars())
            .chain(heading.chars().skip(after))
            .collect(),
    )
}
