//! Pet phrases: any wording of the narration that recent chapters keep using, listed or not.

use rustc_hash::FxHashMap;

use crate::message::Result;
use crate::prose::{Gap, Language, Scan, Span, Token, Voice, Word};
use crate::story::{Book, BookPath, ChapterId};

pub const RECENT: usize = 20;
const MOST: usize = 25;
const OPENS_A_CHAPTER: usize = 2;

#[derive(Debug, Clone)]
pub struct PetPhrase {
    pub words: String,
    pub uses: usize,
    pub chapters: Vec<ChapterId>,
    /// Its latest use.
    pub path: BookPath,
    pub line: u32,
    pub span: Span,
}

/// A chapter's place among the recent ones, and the words there.
type Use = (usize, Span);

/// Those in the most chapters first.
pub fn pet_phrases(book: &dyn Book) -> Result<Vec<PetPhrase>> {
    let (lexicon, mut files) = (book.lexicon(), book.all_prose());
    files.dedup_by_key(|(id, _)| *id);
    let files = &files[files.len().saturating_sub(RECENT)..];
    let (size, mut scan) = (lexicon.language.pick(3, 4), Scan::default());
    let (mut uses, mut texts) = (FxHashMap::<[u64; 4], Vec<Use>>::default(), Vec::new());
    let mut openers = FxHashMap::<[u64; 2], usize>::default();
    for (index, (_, path)) in files.iter().enumerate() {
        let text = book.read(path)?.unwrap_or_default();
        let features = book.analyse(&text);
        for paragraph in &features.paragraphs {
            scan.read(&text, paragraph.span);
            let names = features.mentions_in(paragraph.span);
            for sentence in
                scan.sentences().filter(|sentence| lexicon.language == Language::Chinese && sentence.len() > 2)
            {
                *openers.entry([sentence[0].hash, sentence[1].hash]).or_default() += 1;
            }
            for run in scan.tokens.chunk_by(|_, next| next.gap == Gap::Joined).flat_map(|clause| clause.windows(size)) {
                let span = run[0].span.through(run[size - 1].span);
                let is_telling = |token: &&Token| !lexicon.finds(Word::Common, std::slice::from_ref(token));
                if scan.voice_at(span.start) == Voice::Narration
                    && run.iter().filter(is_telling).count() >= size - 1
                    && !names.iter().any(|name| name.span.overlaps(span))
                    && !span.of(&text).chars().skip(1).any(char::is_uppercase)
                {
                    uses.entry(std::array::from_fn(|at| run.get(at).map_or(0, |token| token.hash)))
                        .or_default()
                        .push((index, span));
                }
            }
        }
        texts.push((text, features));
    }
    let spread = |uses: &[Use]| uses.chunk_by(|one, next| one.0 == next.0).count();
    // Chinese has no capitals, but a pair of characters that opens this many sentences is somebody's name.
    let is_name = |pair: &[u64]| openers.get(pair).is_some_and(|&count| count >= OPENS_A_CHAPTER * files.len());
    uses.retain(|run, uses| spread(uses) >= (files.len() / 4).max(3) && !run.windows(2).any(is_name));
    let mut found: Vec<Vec<Use>> = uses.into_values().collect();
    found.sort_by_key(|uses| (std::cmp::Reverse((spread(uses), uses.len())), uses[0].0, uses[0].1.start));
    let phrase = |uses: Vec<Use>| {
        let &(index, span) = uses.last()?;
        let ((text, features), mut chapters) =
            (&texts[index], uses.iter().map(|one| files[one.0].0).collect::<Vec<_>>());
        chapters.dedup();
        let (path, line) = (files[index].1.clone(), features.line_at(span.start));
        Some(PetPhrase { words: span.of(text).to_owned(), uses: uses.len(), chapters, path, line, span })
    };
    Ok(joined(found).into_iter().filter_map(phrase).collect())
}

/// Overlapping windows of one longer phrase, as that phrase.
fn joined(found: Vec<Vec<Use>>) -> Vec<Vec<Use>> {
    let mut kept: Vec<Vec<Use>> = Vec::new();
    for uses in found.into_iter().take(10 * MOST) {
        let touches = |one: &Use, other: &Use| one.0 == other.0 && one.1.overlaps(other.1);
        let is_same =
            |known: &&mut Vec<Use>| uses.iter().take(3).all(|one| known.iter().any(|other| touches(one, other)));
        match kept.iter_mut().find(is_same) {
            Some(known) if known.len() == uses.len() => {
                for (known, (_, more)) in known.iter_mut().zip(&uses).filter(|(known, more)| touches(known, more)) {
                    known.1 = Span::between(known.1.start.min(more.start), known.1.end.max(more.end));
                }
            }
            Some(_) => {}
            None => kept.push(uses),
        }
    }
    kept.truncate(MOST);
    kept
}
