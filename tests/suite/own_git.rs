//! The author's own git, beside ours.

use inkgate::store::{Edit, Store};
use serde_json::json;

use crate::store::author;
use crate::support::sandbox::Sandbox;

#[test]
fn staged_and_unstaged_work_is_never_swept_into_a_commit() {
    let book = Sandbox::with_fixture();
    book.write("notes/staged.md", "staged");
    book.git(&["add", "notes/staged.md"]);
    book.write("premise.md", "edited");
    book.write("notes/loose.md", "loose");
    for line in ["keep 5", "accept 5", "apply P9", "insert 2", "undo", "pack"] {
        book.run(line).exits(0);
        assert_eq!(
            book.git(&["status", "--porcelain"]),
            "A  notes/staged.md\n M premise.md\n?? notes/loose.md\n",
            "{line}"
        );
    }
}

#[test]
fn a_merge_a_detached_head_and_a_stale_lock_get_a_message_and_typing_is_still_saved() {
    let start = Sandbox::with_fixture();
    let tip = start.git(&["rev-parse", "HEAD"]);
    for (file, text, words) in [
        ("MERGE_HEAD", tip.as_str(), "merge"),
        ("HEAD", &tip, "not on a branch"),
        ("index.lock", "", "delete that file"),
    ] {
        let book = start.twin();
        book.write(&format!(".git/{file}"), text);
        book.run("status").exits(0);
        book.run("reject 5").exits(1).says(words);
        assert_eq!(book.files(), start.files());
        let store = Store::open(&book.book).unwrap();
        let mut edit = Edit::new(&store, "style.md".parse().unwrap(), book.read("style.md"));
        let (_, uncommitted) = edit.finish(&store, &author(), "Typed.").unwrap();
        assert!(uncommitted.is_some() && book.read("style.md") == "Typed." && book.has(&format!(".git/{file}")));
    }
}

/// All that is derived from hashes: unlocks, approvals, ledgers, reviews and staleness.
fn standing(book: &Sandbox) -> [String; 4] {
    ["status --json", "queue --json", "check --all", "state"].map(|line| book.run(line).stdout)
}

#[test]
fn a_clone_on_another_machine_with_crlf_line_ends_stands_as_the_book_did() {
    let (book, mut clone) = (Sandbox::with_fixture(), Sandbox::empty());
    book.run("apply P9").exits(0);
    book.git(&["clone", "-q", "-c", "core.autocrlf=true", ".", clone.book.to_str().unwrap()]);
    clone.set("USER", "elsewhere");
    assert!(clone.read("drafts/0005.md").contains("\r\n") && clone.read("ledger/0001.toml").contains("\r\n"));
    assert_eq!(standing(&clone), standing(&book));
    for line in ["undo", "keep 5", "accept 5"] {
        book.run(line).exits(0);
        clone.run(line).exits(0);
    }
    assert_eq!(standing(&clone), standing(&book));
    clone.assert_clean();
}

#[test]
fn a_copy_without_git_starts_a_history_of_its_own() {
    let book = Sandbox::with_fixture();
    let before = standing(&book);
    std::fs::remove_dir_all(book.book.join(".git")).unwrap();
    assert_eq!(standing(&book), before);
    assert!(!book.has(".git"), "looking changes nothing");
    book.run("undo").exits(1).says("nothing");
    book.run("apply P9").exits(0);
    assert!(book.git(&["log", "--format=%s"]).starts_with("apply P9\ncapture"));
    book.run("undo").exits(0);
    assert_eq!(standing(&book), before);
}

#[test]
fn a_book_inside_a_larger_repository_or_a_worktree_commits_there() {
    let mut book = Sandbox::with_fixture();
    book.git(&["worktree", "add", "-q", "../second"]);
    let first = book.book.clone();
    book.book = first.with_file_name("second");
    book.run("apply P9").exits(0);
    assert_eq!(book.git(&["log", "--format=%s", "main..second"]), "apply P9\n");
    book.assert_clean();

    std::fs::remove_dir_all(&book.book).unwrap();
    book.book = first;
    std::fs::remove_dir_all(book.book.join(".git")).unwrap();
    book.git(&["init", "-q", ".."]);
    book.write_home("thesis.txt", "Not the book's.");
    book.commit_all("all");
    book.write_home("thesis.txt", "Edited.");
    book.run("reject 5").exits(0);
    book.run("undo").exits(0);
    assert_eq!((book.json("status")["drafts"].take(), book.has(".git")), (json!([5]), false));
    assert_eq!(book.git(&["status", "--porcelain"]), " M thesis.txt\n");
}
