//! Differences inside a paragraph: by word in English, by character in Chinese.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Same(String),
    Changed { old: String, new: String },
}

/// Past this the diff turns coarser rather than keep the reader waiting. It stays correct.
const PATIENCE: Duration = Duration::from_millis(40);

pub fn pieces(old: &str, new: &str) -> Vec<Piece> {
    let (old, new): (Vec<_>, Vec<_>) = (old.split_word_bounds().collect(), new.split_word_bounds().collect());
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
    let mut pieces = Vec::new();
    for (index, op) in ops.iter().enumerate() {
        let (tag, from, to) = op.as_tag_tuple();
        // A space or a stray word shared by two changes is chance, and reads better as one change.
        let by_chance = index > 0
            && index + 1 < ops.len()
            && old[from.clone()].iter().filter(|word| !word.trim().is_empty()).count() <= 1;
        let (removed, added) = (old[from].concat(), new[to].concat());
        match pieces.last_mut() {
            _ if tag == DiffTag::Equal && !by_chance => pieces.push(Piece::Same(removed)),
            Some(Piece::Changed { old, new }) => {
                old.push_str(&removed);
                new.push_str(&added);
            }
            _ => pieces.push(Piece::Changed { old: removed, new: added }),
        }
    }
    pieces.into_iter().flat_map(without_shared_spaces).filter(|piece| *piece != Piece::Same(String::new())).collect()
}

/// A space that both sides start or end with has not changed.
fn without_shared_spaces(piece: Piece) -> Vec<Piece> {
    let Piece::Changed { old, new } = &piece else { return vec![piece] };
    let started = old.strip_prefix(' ').zip(new.strip_prefix(' '));
    let (old, new) = started.unwrap_or((old, new));
    let ended = old.strip_suffix(' ').zip(new.strip_suffix(' '));
    let (old, new) = ended.unwrap_or((old, new));
    let space = |shared: bool| Piece::Same(" ".repeat(shared.into()));
    vec![space(started.is_some()), Piece::Changed { old: old.to_owned(), new: new.to_owned() }, space(ended.is_some())]
}
