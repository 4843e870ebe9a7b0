//! The one write path, failed at each step, and the author's own git beside it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use inkgate::ops::{drafts, revisions};
use inkgate::plan::Actor;
use inkgate::store::{Act, Edit, Operation, Step, Store};
use inkgate::story::{Author, Channel, ChapterId};

use crate::support::prose::english;
use crate::support::sandbox::Sandbox;

#[expect(clippy::disallowed_methods, reason = "these tests stand in for main.rs")]
fn author() -> Author {
    Author::claim(Channel::Script)
}

fn text() -> String {
    format!("# One\n\n{}\n", english(1, 150))
}

fn with_draft() -> Sandbox {
    let book = Sandbox::with_book("en");
    book.write("drafts/0001.md", &text());
    book
}

/// A store that calls `trap` at the write step of that index.
fn trapped(
    book: &Sandbox,
    index: usize,
    trap: impl Fn(Step) -> std::io::Result<()> + Send + Sync + 'static,
) -> (Store, Arc<AtomicUsize>) {
    let steps = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&steps);
    (
        Store::open(&book.book)
            .unwrap()
            .observed(move |step| if counter.fetch_add(1, Ordering::SeqCst) == index { trap(step) } else { Ok(()) }),
        steps,
    )
}

fn crash(_: Step) -> std::io::Result<()> {
    Err(std::io::ErrorKind::StorageFull.into())
}

#[test]
fn an_operation_failed_at_any_step_happens_wholly_or_not_at_all() {
    let mut outcomes = Vec::new();
    for index in 0.. {
        let book = with_draft();
        let (store, steps) = trapped(&book, index, crash);
        let reported = drafts::accept(&store, &author(), &[ChapterId::FIRST]);
        if steps.load(Ordering::SeqCst) <= index {
            break;
        }
        let happened = book.json("status")["accepted"][0] == 1;
        let (there, gone) =
            if happened { ("chapters/0001.md", "drafts/0001.md") } else { ("drafts/0001.md", "chapters/0001.md") };
        assert_eq!(
            (book.read(there), book.has(gone), book.has("review/origins/0001.toml")),
            (text(), false, happened),
            "step {index}"
        );
        assert_eq!(book.git(&["log", "--format=%s"]).contains("accept 1"), happened, "step {index}");
        assert_eq!(
            reported.map_or_else(|error| error.message.key == "error.unfinished", |()| true),
            happened,
            "step {index} was misreported"
        );
        if !happened {
            book.run("accept 1").exits(0);
        }
        book.assert_clean();
        outcomes.push(happened);
    }
    assert!(
        outcomes.len() >= 12 && outcomes.is_sorted() && !outcomes[0] && outcomes[outcomes.len() - 1],
        "{outcomes:?}"
    );
}

#[test]
fn a_save_that_lands_at_any_step_is_never_lost() {
    for index in 0.. {
        let book = with_draft();
        let id = book.propose(1, &text().replace("# One", "# Proposed")).parse().unwrap();
        let path = book.book.join("drafts/0001.md");
        let (store, steps) =
            trapped(&book, index, move |_| std::fs::write(&path, text() + "\nSaved at that instant.\n"));
        revisions::apply(&store, &author(), &[id], None, None).unwrap();
        if steps.load(Ordering::SeqCst) <= index {
            break;
        }
        let kept = book.read("drafts/0001.md") + &book.read("review/proposals/P2.toml");
        assert!(kept.contains("Saved at that instant."), "step {index}");
        assert!(book.git(&["show", "HEAD:drafts/0001.md"]).starts_with("# Proposed"), "step {index}");
    }
}

#[test]
fn recovery_leaves_a_file_that_was_edited_since_and_a_lock_that_is_not_ours() {
    let book = with_draft();
    let id = book.propose(1, &text().replace("# One", "# Proposed")).parse().unwrap();
    let store =
        Store::open(&book.book).unwrap().observed(|step| if step == Step::SwapFile { crash(step) } else { Ok(()) });
    revisions::apply(&store, &author(), &[id], None, None).unwrap_err();
    book.write("drafts/0001.md", "# Mine\n\nTyped after the crash.\n");
    book.write(".git/index.lock", "");
    assert_eq!(book.json("status")["proposals"], serde_json::json!([]));
    assert_eq!(book.read("drafts/0001.md"), "# Mine\n\nTyped after the crash.\n");
    assert!(book.has(".git/index.lock"));
    std::fs::remove_file(book.book.join(".git/index.lock")).unwrap();
    book.run("status").exits(0);
    assert_eq!(book.git(&["status", "--porcelain"]), " M drafts/0001.md\n");
}

#[test]
fn the_store_refuses_and_records_writes_outside_an_agents_scope() {
    let book = Sandbox::with_demo("en");
    let (store, grant) = (Store::open(&book.book).unwrap(), author().grant_card_approval());
    let (writer, outliner) =
        (|number| Actor::Writer(ChapterId::numbered(number)), |number| Actor::Outliner(ChapterId::numbered(number)));
    let write = |actor, path: &str| {
        store.transact(actor, |transaction| {
            transaction.write(path.parse()?, "x");
            Ok((Operation::new(Act::Draft, []), ()))
        })
    };
    let tree = book.git(&["rev-parse", "HEAD^{tree}"]);
    let attempts = [
        (writer(6), "chapters/0006.md"),
        (writer(5), "drafts/0005.md"),
        (writer(6), "drafts/0008.md"),
        (writer(6), "cards/0006.md"),
        (writer(6), "book.toml"),
        (writer(7), "drafts/0007.md"),
        (writer(7), "review/exemptions/0007.toml"),
        (writer(6), "review/work/0007.toml"),
        (outliner(7), "cards/0007.md"),
        (outliner(8), "review/approvals/0008.toml"),
        (outliner(8), "outline.md"),
        (Actor::Grantee(&grant), "review/exemptions/0007.toml"),
        (Actor::Proposer, "review/proposals/P10.toml"),
    ];
    for (actor, path) in attempts {
        write(actor, path).expect_err(path);
        assert_eq!(book.git(&["log", "-1", "--format=%s"]).trim(), format!("refuse {path}"));
    }
    assert_eq!(book.git(&["rev-parse", "HEAD^{tree}"]), tree);
    write(writer(6), "drafts/0006.md").unwrap();
    write(outliner(8), "cards/0008.md").unwrap();
    book.assert_clean();
}

#[test]
fn the_authors_own_staged_and_unstaged_work_is_left_alone() {
    let book = with_draft();
    book.write("notes/staged.md", "staged");
    book.git(&["add", "notes/staged.md"]);
    book.write("premise.md", "edited");
    book.run("accept 1").exits(0);
    assert_eq!(book.git(&["status", "--porcelain"]), "A  notes/staged.md\n M premise.md\n");
    assert_eq!(
        book.git(&["show", "--format=", "--name-only", "--no-renames"]),
        "chapters/0001.md\ndrafts/0001.md\nreview/origins/0001.toml\n"
    );
}

#[test]
fn git_in_an_unfit_state_gets_a_message_but_typing_is_still_saved() {
    let book = with_draft();
    book.write(".git/MERGE_HEAD", &book.git(&["rev-parse", "HEAD"]));
    book.run("accept 1").exits(1).says("merge");
    let mut edit = Edit::new("drafts/0001.md".parse().unwrap(), text());
    let (_, uncommitted) = edit.finish(&Store::open(&book.book).unwrap(), &author(), "Typed.").unwrap();
    assert!(uncommitted.is_some() && book.read("drafts/0001.md") == "Typed.");
    std::fs::remove_file(book.book.join(".git/MERGE_HEAD")).unwrap();
    book.git(&["switch", "-q", "--detach"]);
    book.run("reject 1").exits(1).says("not on a branch");
}

#[test]
fn a_clone_a_copy_without_git_and_a_book_inside_a_larger_repository_all_work() {
    let mut book = Sandbox::with_demo("en");
    book.run("unlock 7 --reason r").exits(0);
    book.git(&["-c", "core.autocrlf=true", "clone", "-q", ".", "../outer/clone"]);
    book.book = book.home().join("outer/clone");
    assert!(book.read("drafts/0007.md").contains("\r\n"));
    assert_eq!(book.next_action(), "await_card_approval");

    std::fs::remove_dir_all(book.book.join(".git")).unwrap();
    book.run("accept 6").exits(0);
    assert!(book.git(&["log", "--format=%s"]).starts_with("accept 6\ncapture"));

    std::fs::remove_dir_all(book.book.join(".git")).unwrap();
    book.git(&["init", "-q", ".."]);
    book.git(&["add", "."]);
    book.git(&["-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qm", "all"]);
    book.run("accept 7").exits(0);
    book.run("undo").exits(0);
    assert!(book.has("drafts/0007.md") && !book.has(".git"));
    book.assert_clean();
}

#[test]
fn operations_at_once_all_land() {
    let book = with_draft();
    std::thread::scope(|scope| {
        for number in 0..6 {
            book.write_home(&format!("{number}.md"), &format!("{}\nTake {number}.\n", text()));
            let book = &book;
            scope.spawn(move || book.run(&format!("propose 1 --file ../{number}.md")).exits(0));
        }
    });
    assert_eq!(book.json("status")["proposals"], serde_json::json!(["P1", "P2", "P3", "P4", "P5", "P6"]));
}
