//! The author's commands: proposals, unlocks and undo.

use serde_json::json;

use crate::support::prose::{card, english};
use crate::support::sandbox::Sandbox;

const CHAPTER: &str = "chapters/0001.md";
const TEXT: &str =
    "# One\n\nShe slowly walked to the window.\nThe harbour was empty.\n\nNobody came that night.\n\nShe slept.\n";

fn with_chapter() -> Sandbox {
    let book = Sandbox::with_book("en");
    book.write(CHAPTER, TEXT);
    book
}

fn polished() -> String {
    TEXT.replace("slowly walked", "crossed")
        .replace("was empty", "was bare")
        .replace("She slept.", "She did not sleep.")
}

#[test]
fn a_proposal_is_shown_by_word_and_applied_by_hunk() {
    let book = with_chapter();
    let id = book.propose(1, &polished());
    assert_eq!(book.read(CHAPTER), TEXT);
    book.run(&format!("diff {id}")).exits(0).says("She [-slowly walked-]{+crossed+} to the window.").says("hunk 3");
    book.run(&format!("apply {id} --hunks 4")).exits(2).says("hunks 1 to 3");
    book.run(&format!("apply {} --hunks 1，3", id.to_lowercase())).exits(0);
    assert_eq!(book.read(CHAPTER), polished().replace("was bare", "was empty"));
    book.run(&format!("apply {id}")).exits(1).says("no longer open");
    book.assert_clean();

    book.run("undo").exits(0).says("Undid “apply P1”");
    assert_eq!(book.read(CHAPTER), TEXT, "the uncommitted chapter was captured before it was replaced");
    book.run(&format!("discard {id}")).exits(0);
    assert_eq!(book.json("queue")["items"], json!([]));
}

#[test]
fn chinese_is_compared_by_character() {
    let book = Sandbox::with_book("zh");
    book.write(CHAPTER, "# 一\n\n她慢慢地走到窗前。\n");
    book.propose(1, "她快步走到窗前。\n");
    book.run("diff P1").says("她[-慢慢地-]{+快步+}走到窗前。");
}

#[test]
fn proposals_merge_three_ways_and_a_conflict_changes_nothing() {
    let book = with_chapter();
    book.propose(1, &polished());
    book.replace(CHAPTER, "Nobody came", "No one came");
    book.replace(CHAPTER, "was empty", "was full");
    let (edited, head) = (book.read(CHAPTER), book.git(&["rev-parse", "HEAD"]));
    book.run("apply P1").exits(1).says("conflicts with later changes");
    assert_eq!((book.read(CHAPTER), book.git(&["rev-parse", "HEAD"])), (edited, head));
    book.run("apply P1 --hunks 1,3").exits(0);
    assert_eq!(book.read(CHAPTER), polished().replace("was bare", "was full").replace("Nobody", "No one"));
}

#[test]
fn a_proposal_follows_its_draft_into_the_book() {
    let book = Sandbox::with_book("en");
    let text = format!("# One\n\n{}\n", english(1, 150));
    book.write("drafts/0001.md", &text);
    book.propose(1, &format!("{text}\nThe end.\n"));
    book.run("accept 1").exits(0);
    book.run("apply P1").exits(0);
    assert!(book.read(CHAPTER).ends_with("The end.\n") && !book.has("drafts/0001.md"));
}

#[test]
fn a_proposal_meets_the_same_gates() {
    let book = with_chapter();
    book.propose(1, &TEXT.replace("She slept.", "She [insert name] slept."));
    book.run("apply P1").exits(1).says("a note was left in");
    assert_eq!(book.read(CHAPTER), TEXT);
    book.run("apply P1 --reason later").exits(0);
    assert!(book.read("review/exemptions/0001.toml").contains("reason = \"later\""));
}

#[test]
fn a_new_block_voids_an_unlock_and_an_unlock_is_for_one_book() {
    let book = Sandbox::with_book("en");
    book.write("drafts/0001.md", TEXT);
    book.run("unlock 1 --reason=").exits(2).says("needs a reason");
    book.run("unlock 1 --reason brief").exits(0);
    let record = book.read("review/exemptions/0001.toml");
    for part in [
        "book = \"b1\"",
        "chapter = 1",
        "person = \"writer\"",
        "channel = \"script\"",
        "blocked_action = \"replenish_outline\"",
        "rule = \"length\"",
    ] {
        assert!(record.contains(part), "{part} is not in {record}");
    }
    book.write("cards/0001.md", &card("One", "- forbid: harbour"));
    book.run("accept 1").exits(1).says("“harbour” is forbidden");
    book.write("cards/0001.md", &card("One", ""));
    book.replace("book.toml", "b1", "b2");
    book.run("accept 1").exits(1);
    book.replace("book.toml", "b2", "b1");
    book.run("accept 1").exits(0);
    book.run("check 1").exits(0);
}

#[test]
fn a_script_must_say_that_it_speaks_for_the_author() {
    let book = Sandbox::with_book("en");
    book.write("cards/0001.md", &card("One", ""));
    for args in [
        &["approve", "1"][..],
        &["accept", "1"],
        &["undo"],
        &["run", "--approve-cards"],
        &["unlock", "1", "--reason", "r"],
        &["apply", "P1"],
    ] {
        book.at_home(&[&["-C", "book"], args].concat()).exits(2).says("--yes");
    }
    book.run("approve 1").exits(0);
    let trailers = book.git(&["log", "-1", "--format=%an%n%(trailers)"]);
    assert_eq!(
        trailers.trim(),
        "writer\nInkgate-Action: approve\nInkgate-Actor: author\nInkgate-Channel: script\nInkgate-Chapter: 1"
    );
}

#[test]
fn accept_refuses_a_number_that_is_taken() {
    let book = with_chapter();
    book.write("drafts/0001.md", &english(1, 150));
    book.run("accept 1").exits(1).says("chapters/0001.md exists");
    assert_eq!(book.read(CHAPTER), TEXT);
}

#[test]
fn undo_walks_back_through_the_authors_operations_only() {
    let book = Sandbox::with_demo("en");
    book.run("undo").exits(1).says("nothing that can be undone");
    let start = book.git(&["rev-parse", "HEAD^{tree}"]);
    for line in ["apply P10", "unlock 7 --reason r", "approve 8", "accept 6", "reject 7"] {
        book.run(line).exits(0);
    }
    for undone in ["reject 7", "accept 6", "approve 8", "unlock 7", "apply P10"] {
        book.run("undo").exits(0).says(undone);
    }
    assert_eq!(book.git(&["rev-parse", "HEAD^{tree}"]), start);
    book.assert_clean();

    let log = book.json("log");
    let id = |subject: &str| {
        log["operations"].as_array().unwrap().iter().find(|entry| entry["subject"] == subject).unwrap()["id"]
            .as_str()
            .unwrap()[..8]
            .to_owned()
    };
    book.run(&format!("undo {}", id("draft 7"))).exits(1).says("not one of your operations");
    book.run(&format!("undo {}", id("undo accept 6"))).exits(0);
    assert!(book.has("chapters/0006.md"));
    book.run("undo").exits(0).says("accept 6");
}

#[test]
fn undo_keeps_later_edits_or_refuses() {
    let book = with_chapter();
    book.propose(1, &TEXT.replace("slowly walked", "crossed"));
    book.run("apply P1").exits(0);
    book.replace(CHAPTER, "crossed", "ran");
    book.run("undo").exits(1).says("changed in the same place");
    book.replace(CHAPTER, "ran", "crossed");
    book.replace(CHAPTER, "She slept.", "She woke.");
    book.run("undo").exits(0);
    assert_eq!(book.read(CHAPTER), TEXT.replace("She slept.", "She woke."));
}

#[test]
fn records_keep_comments_and_unknown_fields() {
    let book = Sandbox::with_demo("en");
    book.write(
        "review/work/0007.toml",
        &format!(
            "# mine\nmood = \"grim\"\n{}",
            book.read("review/work/0007.toml").replacen("epoch = 1\n", "epoch = 1 # first\n", 1)
        ),
    );
    book.run("retry 7").exits(0);
    let record = book.read("review/work/0007.toml");
    assert!(record.starts_with("# mine\nmood = \"grim\"\n") && record.contains("epoch = 2 # first"), "{record}");
    book.run("run --chapters 1").exits(0);
    let record = book.read("review/work/0007.toml");
    assert!(record.starts_with("# mine\n") && record.matches("[[attempt]]").count() == 8, "{record}");
    assert_eq!(book.next_action(), "await_card_approval");
}
