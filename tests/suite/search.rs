//! Search of the whole book.

use serde_json::{Value, json};

use crate::support::prose::chapter;
use crate::support::sandbox::Sandbox;

fn hits(book: &Sandbox, query: &str) -> Vec<Value> {
    book.at_home(&["-C", "book", "search", query, "--json"]).exits(0).json()["hits"].as_array().unwrap().clone()
}

fn found(book: &Sandbox, query: &str) -> Vec<(u64, bool)> {
    hits(book, query).iter().map(|hit| (hit["chapter"].as_u64().unwrap(), hit["exact"] == true)).collect()
}

fn book_of(language: &str, endings: &[&str]) -> Sandbox {
    let book = Sandbox::with_book(language);
    endings
        .iter()
        .zip(1..)
        .for_each(|(ending, number)| book.write(&format!("chapters/{number:04}.md"), &chapter(number, ending)));
    book
}

#[test]
fn the_exact_phrase_comes_first_and_then_what_is_like_it() {
    let book = book_of(
        "en",
        &[
            "A sparrow of beaten copper sat on the sill.",
            "Nothing but rain in Maine.",
            "She wound the Copper Sparrow, and it sang.",
            "“Don’t,” he said, “wake Élodie.”",
        ],
    );
    assert_eq!(found(&book, "copper sparrow"), [(3, true), (1, false)]);
    let hit = &hits(&book, "copper sparrow")[0];
    assert_eq!(
        book.read("chapters/0003.md").lines().nth(hit["line"].as_u64().unwrap() as usize - 1),
        hit["excerpt"].as_str()
    );
    assert_eq!(found(&book, "the metal sparrows singing after she wound them")[0], (3, false));
    assert_eq!(found(&book, "don't he said"), [(4, true)]);
    assert_eq!(found(&book, "élodie"), [(4, true)]);
    assert_eq!(found(&book, "AI"), []);
    assert_eq!(found(&book, "zeppelin hangar"), []);
    book.at_home(&["-C", "book", "search", " "]).exits(2).says("needs some text");
    book.at_home(&["-C", "book", "search", &"x".repeat(5000)]).exits(2);
}

#[test]
fn chinese_is_found_half_remembered_and_by_any_name() {
    let book = book_of("zh", &["老邵把那枚断了角的铜印埋在槐树底下。", "槐树开花了。", "先验货，交银在后。"]);
    book.write("cast/邵怀礼.md", "# 邵怀礼\n- 别名：老邵\n");
    assert_eq!(found(&book, "槐树"), [(1, true), (2, true)]);
    assert_eq!(found(&book, "邵怀礼在槐树下埋铜印")[0], (1, false));
    assert_eq!(found(&book, "验货交银"), [(3, true)]);
    assert_eq!(found(&book, "铜"), [(1, true)]);
}

#[test]
fn ledgers_find_a_chapter_by_words_that_it_never_uses() {
    let book = book_of("en", &["It rained.", "They met at first light with pistols.", "It cleared."]);
    book.write("ledger/0002.toml", "summary = \"Tobin is wounded.\"\ntags = [\"duel\"]\n");
    assert_eq!(
        hits(&book, "the duel where Tobin is wounded")
            .iter()
            .map(|hit| (&hit["chapter"], &hit["excerpt"]))
            .collect::<Vec<_>>(),
        [(&json!(2), &json!("Tobin is wounded."))]
    );
    assert_eq!(found(&book, "duel pistols")[0], (2, false));
    book.write("ledger/0002.toml", "summary = \"They meet.\"\n");
    assert_eq!(found(&book, "duel"), [], "a tag goes with its ledger, and never into what is cached of the text");
}
