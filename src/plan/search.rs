//! Search of the whole book: the exact phrase, and then the passages most like it.
//!
//! There is no index to go stale. One pass notes which terms each block of text holds, and only
//! the best blocks are read again.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rayon::prelude::*;

use crate::failed;
use crate::message::Result;
use crate::prose::{self, Offset, Quotable, Scan, Span};
use crate::story::{Book, BookPath, ChapterId};

pub const LONGEST_QUERY: usize = 1000;
/// A passage is two blocks of this many bytes.
const BLOCK: usize = 256;
const MOST_TERMS: usize = u128::BITS as usize;
const MOST_NEAR: usize = 12;
/// The share of the query's weight that a passage needs.
const NEAR: f32 = 0.3;
/// What a term counts for when only the chapter's summary or tags have it.
const FROM_LEDGER: f32 = 0.6;
const EXCERPT: usize = 240;

#[derive(Debug, Clone)]
pub struct Hit {
    pub chapter: ChapterId,
    pub path: BookPath,
    pub line: usize,
    /// The phrase, or the first word of what is like it.
    pub span: Span,
    pub excerpt: String,
    pub exact: bool,
    score: f32,
}

/// One bit for each term.
type Terms = u128;

/// Finds a phrase's terms in any text.
pub struct Matcher {
    automaton: AhoCorasick,
    /// For each pattern its term, or none for the whole phrase.
    terms: Vec<Terms>,
    count: usize,
}

impl Matcher {
    pub fn new(book: &dyn Book, phrase: &str, literal: bool) -> Result<Self> {
        let roster = book.roster();
        let mut patterns: Vec<(String, Terms)> = Vec::new();
        let (mut rest, mut count) = (phrase.to_owned(), 0);
        // A person is one term, under whichever name.
        for mention in roster.names.locate(phrase).iter().rev().take(MOST_TERMS / 4) {
            if let Some(person) = roster.named_by(&[*mention]).next() {
                let names = roster.person(person).names.iter().map(String::as_str).chain([mention.span.of(phrase)]);
                patterns.extend(names.map(|name| (name.to_owned(), 1 << count)));
                rest.replace_range(mention.span.range(), ",");
                count += 1;
            }
        }
        for term in prose::terms(&rest, book.lexicon()).into_iter().take(MOST_TERMS - count) {
            let capitalised = term.chars().take(1).flat_map(char::to_uppercase).chain(term.chars().skip(1)).collect();
            patterns.extend((!term.is_ascii() && capitalised != term).then_some((capitalised, 1 << count)));
            patterns.push((term, 1 << count));
            count += 1;
        }
        if literal {
            patterns.extend([phrase.replace('’', "'"), phrase.replace('\'', "’")].map(|spelling| (spelling, 0)));
            patterns.dedup();
        }
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(patterns.iter().map(|(pattern, _)| pattern))
            .map_err(|cause| failed!("error.internal", cause = cause.to_string()))?;
        Ok(Self { automaton, terms: patterns.into_iter().map(|(_, term)| term).collect(), count })
    }

    /// Matches that start a word. The whole phrase must end one too.
    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Span, Terms)> {
        let joins = |at: usize| {
            at > 0 && text.as_bytes().get(at - 1..=at).is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        };
        let found = self
            .automaton
            .find_overlapping_iter(text)
            .map(|found| (Span::new(found.range()), self.terms[found.pattern()]));
        found.filter(move |(span, term)| !joins(span.start.byte()) && (*term != 0 || !joins(span.end.byte())))
    }

    pub(super) fn terms_in(&self, text: &str) -> Terms {
        self.find(text).fold(0, |all, (_, term)| all | term)
    }

    /// How many of the terms these texts have between them.
    pub fn overlap(&self, texts: &[&str]) -> u32 {
        texts.iter().fold(0, |all, text| all | self.terms_in(text)).count_ones()
    }
}

struct Scanned<'a> {
    chapter: ChapterId,
    path: &'a BookPath,
    blocks: Vec<Terms>,
    ledger: Terms,
    exact: Vec<Span>,
}

fn bits(terms: Terms) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(terms), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|rest| *rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

struct Pass<'a> {
    book: &'a dyn Book,
    matcher: Matcher,
    scanned: Vec<Scanned<'a>>,
    /// The rarer a term, the more it tells.
    weights: Vec<f32>,
}

impl<'a> Pass<'a> {
    /// A chapter that can't be read is `doctor`'s to report, and does not stop the search.
    fn over(book: &'a dyn Book, matcher: Matcher, before: Option<ChapterId>) -> Self {
        let memory = book.memory();
        let mut files = book.all_prose();
        files.retain(|(id, _)| before.is_none_or(|before| *id < before));
        let scan = |&(chapter, path): &(ChapterId, &'a BookPath)| {
            let text = book.read(path).ok()??;
            let mut scanned =
                Scanned { chapter, path, blocks: vec![0; text.len() / BLOCK + 2], ledger: 0, exact: Vec::new() };
            for (span, term) in matcher.find(&text) {
                scanned.blocks[span.start.byte() / BLOCK] |= term;
                let on_a_new_line = |last: &Span| Span::between(last.start, span.start).of(&text).contains('\n');
                if term == 0 && scanned.exact.last().is_none_or(on_a_new_line) {
                    scanned.exact.push(span);
                }
            }
            let notes = memory
                .page(chapter)
                .into_iter()
                .flat_map(|page| page.tags().iter().map(String::as_str).chain(page.summary()));
            scanned.ledger = notes.fold(0, |all, note| all | matcher.terms_in(note));
            Some(scanned)
        };
        let scanned: Vec<Scanned<'a>> = files.par_iter().filter_map(scan).collect();
        let (mut counts, mut blocks) = (vec![0_u32; matcher.count], 1.0);
        for terms in scanned.iter().flat_map(|one| one.blocks.iter().chain([&one.ledger])) {
            bits(*terms).for_each(|term| counts[term] += 1);
            blocks += 1.0;
        }
        // A term that the book never uses is misremembered, and counts little against a passage.
        let weights = counts.iter().map(|&count| if count == 0 { 1.0 } else { (1.0 + blocks / count as f32).ln() });
        Self { book, matcher, weights: weights.collect(), scanned }
    }

    fn weight(&self, terms: Terms) -> f32 {
        bits(terms).map(|term| self.weights[term]).sum()
    }

    /// The best passages with at least `fewest` terms, at most `each` to a chapter.
    fn best(&self, fewest: u32, each: usize, most: usize) -> Vec<(f32, &Scanned<'a>, Span)> {
        let whole = self.weights.iter().sum::<f32>().max(f32::EPSILON);
        let mut best = Vec::new();
        for one in &self.scanned {
            let windows = one.blocks.windows(2).map(|pair| pair[0] | pair[1]).enumerate();
            let mut windows: Vec<(f32, usize)> = windows
                .filter(|(_, terms)| (terms | one.ledger).count_ones() >= fewest)
                .map(|(at, terms)| ((self.weight(terms) + FROM_LEDGER * self.weight(one.ledger & !terms)) / whole, at))
                .collect();
            for rank in 0..each {
                let Some(&(score, at)) = windows.iter().rev().max_by(|one, other| one.0.total_cmp(&other.0)) else {
                    break;
                };
                // The ledger vouches for a chapter once, and not for each of its passages.
                let is_own = (one.blocks[at] | one.blocks[at + 1]).count_ones() >= fewest;
                best.extend((rank == 0 || is_own).then_some((score, one, Span::new(at * BLOCK..(at + 2) * BLOCK))));
                windows.retain(|(_, other)| other.abs_diff(at) > 1);
            }
        }
        best.sort_by(|one, other| other.0.total_cmp(&one.0));
        best.truncate(most);
        best
    }

    /// The match within `window` that has the most weight close behind it.
    fn heart(&self, text: &str, window: Span) -> Option<Span> {
        let (start, end) = (window.start.within(text).byte(), text.ceil_char_boundary(window.end.byte() + BLOCK / 8));
        let found: Vec<(Span, Terms)> = self.matcher.find(&text[start..end]).collect();
        let following = |from: &Span| {
            let near = found
                .iter()
                .filter(|(span, _)| span.start >= from.start && span.end.byte() <= from.start.byte() + EXCERPT / 2);
            self.weight(near.fold(0, |all, (_, term)| all | term))
        };
        let best = found
            .iter()
            .rev()
            .map(|(span, _)| span)
            .max_by(|one, other| following(one).total_cmp(&following(other)))?;
        Some(Span::new(start + best.start.byte()..start + best.end.byte()))
    }

    fn text(&self, one: &Scanned<'_>) -> Result<String> {
        Ok(self.book.read(one.path)?.unwrap_or_default())
    }
}

/// About `size` bytes of the line that holds `span`.
fn around(text: &str, span: Span, size: usize) -> String {
    let at = span.start.within(text).byte();
    let line =
        text[..at].rfind('\n').map_or(0, |end| end + 1)..text[at..].find('\n').map_or(text.len(), |end| at + end);
    let start = text.ceil_char_boundary(at.saturating_sub(size / 4).max(line.start));
    let end = text.floor_char_boundary((start + size).max(span.end.byte()).min(line.end));
    let start = text[start..at].find(' ').filter(|_| start > line.start).map_or(start, |space| start + space);
    let mark = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", mark(start > line.start), text[start..end].trim(), mark(end < line.end))
}

fn hit(one: &Scanned<'_>, text: &str, span: Span, exact: bool, score: f32) -> Hit {
    let (line, excerpt) = (prose::line_of(text, span.start), around(text, span, EXCERPT));
    Hit { chapter: one.chapter, path: one.path.clone(), line, span, excerpt, exact, score }
}

/// The share of the query's adjacent words that are adjacent in the passage too.
fn in_order(query: &str, passage: &str) -> f32 {
    let pairs =
        |text: &str| Scan::of(text).tokens.windows(2).map(|pair| (pair[0].hash, pair[1].hash)).collect::<Vec<_>>();
    let (wanted, found) = (pairs(query), pairs(passage));
    wanted.iter().filter(|pair| found.contains(pair)).count() as f32 / wanted.len().max(1) as f32
}

/// At most `limit` hits, and how many lines have the exact phrase.
pub fn search(book: &dyn Book, query: &str, limit: usize) -> Result<(Vec<Hit>, usize)> {
    let query = prose::one_line(query);
    if query.is_empty() || query.chars().count() > LONGEST_QUERY {
        return Err(failed!("error.query", limit = LONGEST_QUERY));
    }
    let pass = Pass::over(book, Matcher::new(book, &query, true)?, None);
    let mut hits = Vec::new();
    for one in pass.scanned.iter().filter(|one| !one.exact.is_empty()) {
        if hits.len() < limit {
            let text = pass.text(one)?;
            hits.extend(one.exact.iter().take(limit - hits.len()).map(|&span| hit(one, &text, span, true, 1.0)));
        }
    }
    let mut near = Vec::new();
    let candidates = if hits.len() < limit {
        pass.best(pass.matcher.count.clamp(1, 2) as u32, 3, 5 * MOST_NEAR)
    } else {
        Vec::new()
    };
    for (score, one, window) in candidates.into_iter().filter(|(score, ..)| *score >= NEAR) {
        let text = pass.text(one)?;
        let passage =
            Span::between(window.start.within(&text), Offset::new(window.end.byte() + BLOCK / 2).within(&text));
        let shifted =
            |span: Span| Span::new(passage.start.byte() + span.start.byte()..passage.start.byte() + span.end.byte());
        // The same words under other punctuation are still the phrase.
        let exact = Quotable::new(passage.of(&text)).find(&query).map(shifted);
        let heart = exact.or_else(|| pass.heart(&text, window));
        let mut found = hit(
            one,
            &text,
            heart.unwrap_or_default(),
            exact.is_some(),
            score + 0.5 * in_order(&query, passage.of(&text)),
        );
        if let Some(summary) =
            book.memory().page(one.chapter).and_then(|page| page.summary()).filter(|_| heart.is_none())
        {
            found.excerpt = prose::excerpt(summary, EXCERPT);
        }
        if !hits.iter().chain(&near).any(|other: &Hit| (other.chapter, other.line) == (found.chapter, found.line)) {
            near.push(found);
        }
    }
    near.sort_by(|one, other| other.exact.cmp(&one.exact).then(other.score.total_cmp(&one.score)));
    hits.extend(near.into_iter().take(MOST_NEAR.min(limit - hits.len())));
    let literal: usize = pass.scanned.iter().map(|one| one.exact.len()).sum();
    let exact = literal.max(hits.iter().filter(|hit| hit.exact).count());
    Ok((hits, exact))
}

/// The paragraphs, from anywhere in the book, that a question is most likely about.
pub fn passages_for(book: &dyn Book, question: &str, most: usize) -> Result<Vec<(ChapterId, String)>> {
    let pass = Pass::over(book, Matcher::new(book, question, false)?, None);
    let mut passages = Vec::new();
    for (_, one, window) in pass.best(1, 3, most) {
        let text = pass.text(one)?;
        let touched = prose::paragraphs(&text).filter(|line| line.span.overlaps(window));
        let whole = touched.map(|line| line.span).reduce(Span::through).unwrap_or(window);
        let passage =
            if whole.range().len() > 4 * BLOCK { around(&text, window, 2 * BLOCK) } else { whole.of(&text).to_owned() };
        passages.push((one.chapter, passage));
    }
    Ok(passages)
}

/// Passages from before a chapter that bear on `plan`, the best first and each from its own chapter.
pub(super) fn related(book: &dyn Book, plan: &str, before: ChapterId, most: usize) -> Result<Vec<(ChapterId, String)>> {
    const FEWEST_TERMS: u32 = 3;
    let pass = Pass::over(book, Matcher::new(book, plan, false)?, Some(before));
    let mut passages = Vec::new();
    for (_, one, window) in pass.best(FEWEST_TERMS, 1, most) {
        let text = pass.text(one)?;
        passages.extend(pass.heart(&text, window).map(|heart| (one.chapter, around(&text, heart, 2 * BLOCK))));
    }
    Ok(passages)
}
