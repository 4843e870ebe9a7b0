//! Properties of the text machinery, on seeded input.

use std::ops::ControlFlow;

use inkgate::model::Cleaner;
use inkgate::prose::words::{self, Piece};
use inkgate::prose::{self, Language, Lexicon, TextHash, diff};
use inkgate::story::Card;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn paragraphs() -> impl Strategy<Value = String> {
    let paragraph =
        prop::collection::vec(prop::sample::select(vec!["tide", "rope", "她", "走。", "the ink", "  "]), 1..6)
            .prop_map(|words| words.join(" "));
    (prop::collection::vec(paragraph, 0..9), prop::sample::select(vec!["\n", "\n\n"]))
        .prop_map(|(lines, gap)| lines.join(gap))
}

/// Text that is dense in everything the scanners look for.
fn awkward() -> impl Strategy<Value = String> {
    let parts = [
        "\"", "“", "”", "'", "’", "「", "」", ".", "。", "\n", "\r\n", " ", "#", "- ", "**", ":", "Mr", "é", "潮",
        "😀", "\u{feff}", "\x1b", "goal", "length", "9", "<!--", "-->",
    ];
    prop::collection::vec(prop::sample::select(parts.to_vec()), 0..40).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 400, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn all_hunks_give_the_new_text_and_none_the_old(old in paragraphs(), new in paragraphs()) {
        let (all, none) = (diff::apply(&old, &diff::hunks(&old, &new)), diff::apply(&old, []));
        prop_assert_eq!(diff::units(&all), diff::units(&new));
        prop_assert_eq!(diff::units(&none), diff::units(&old));
    }

    #[test]
    fn a_merge_keeps_every_paragraph_that_either_side_added(base in paragraphs(), ours in paragraphs(), theirs in paragraphs()) {
        if let Some(merged) = diff::merge(&base, &ours, &theirs) {
            let (base, merged) = (diff::units(&base), diff::units(&merged));
            for added in diff::units(&ours).into_iter().chain(diff::units(&theirs)).filter(|line| !base.contains(line)) {
                prop_assert!(merged.contains(&added));
            }
        }
    }

    #[test]
    fn a_word_diff_holds_both_texts_exactly(old in awkward(), new in awkward()) {
        let sides = words::pieces(&old, &new).into_iter().map(|piece| match piece {
            Piece::Same(text) => (text.clone(), text),
            Piece::Changed { old, new } => (old, new),
        });
        prop_assert_eq!(sides.collect::<(String, String)>(), (old, new));
    }

    #[test]
    fn how_a_file_was_saved_changes_neither_its_hash_nor_its_measures(text in awkward()) {
        let text = prose::clean(format!("x{text}"));
        let saved = format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"));
        prop_assert_eq!(TextHash::of(&saved), TextHash::of(&text));
        for &language in Language::ALL {
            let [one, other] = [&text, &saved].map(|text| prose::analyse(text, Lexicon::of(language, &prose::Amendments::default()), &prose::Names::default()));
            prop_assert_eq!((one.length, one.sentences, one.dialogue_paragraphs), (other.length, other.sentences, other.dialogue_paragraphs));
        }
        prop_assert_eq!(Card::parse(saved).problems, Card::parse(text).problems);
    }

    #[test]
    fn a_reply_is_cleaned_the_same_however_it_is_chunked(parts in prop::collection::vec(prop::sample::select(vec!["<think>", "</think>", "<", "</", "<th", "潮", "a"]), 0..12), size in 1..6_usize) {
        let clean = |chunks: Vec<String>| {
            let mut cleaner = Cleaner::default();
            chunks.iter().for_each(|chunk| _ = cleaner.push(chunk, &mut |_| ControlFlow::Continue(())));
            cleaner.finish()
        };
        let characters: Vec<char> = parts.concat().chars().collect();
        prop_assert_eq!(clean(characters.chunks(size).map(String::from_iter).collect()), clean(vec![parts.concat()]));
    }
}
