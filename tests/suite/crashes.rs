//! The real process is killed, or its disk fills or turns read-only, at a system call that writes.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::model::{Answer, Request, Server, delta};
use crate::support::prose::{card, chapter, english};
use crate::support::sandbox::{Ran, Sandbox, files_under};
use crate::support::terminal::*;
use crate::support::tripwire::{Fault, failing, watching};
use crate::support::{effort, seeded, side_by_side};

/// What comes before a semicolon only sets the scene.
const OPERATIONS: [&str; 33] = [
    "keep 5;accept 5",
    "approve 8",
    "reject 5",
    "keep 5",
    "retry 5",
    "propose 3 --file ../chapter.md",
    "reject 5;restore P1",
    "apply P9",
    "apply P8",
    "discard P9",
    "apply P9;undo",
    "insert 2;undo",
    "insert 2",
    "split 2 --line 5",
    "merge 2",
    "move 2 --to 3",
    "delete 3",
    "rename Corin Colm",
    "record 3 fact Corin mood grim",
    "strike 2 1",
    "canon lamp",
    "answer D1 1",
    "send-back 5 Shorter",
    "steer Slower",
    "file P7 --as note",
    "settle 1",
    "skip topic",
    "mute hook",
    "pin 3",
    "publish",
    "reject 5;import ../chapter.md --append",
    "lorebook import ../lore.json",
    "keep 5;pack",
];

/// The files, without the times in them, and what the log says was done.
#[derive(Debug, PartialEq)]
struct State {
    files: BTreeMap<String, String>,
    log: String,
}

impl State {
    fn of(book: &Sandbox) -> Self {
        let varying = Regex::new(r#"(?m)^(at|id) = ".*""#).unwrap();
        let files = book.files().into_iter().map(|(path, text)| (path, varying.replace_all(&text, "").into_owned()));
        Self { files: files.collect(), log: book.git(&["log", "--format=%s"]) }
    }
}

/// The book opens, and no trace of the fault is left in git's way.
#[track_caller]
fn assert_recovers(book: &Sandbox) {
    assert_eq!(book.run("status --json").exits(0).json()["errors"], json!([]));
    book.assert_clean();
    let locks: Vec<_> = files_under(&book.book.join(".git"), &["inkgate", "objects"])
        .into_keys()
        .filter(|name| name.ends_with(".lock"))
        .collect();
    assert_eq!(locks, [""; 0]);
}

/// What it said is true: done if it exited 0, and otherwise not done or said to be committed.
#[track_caller]
fn assert_reported(ran: &Ran, fault: Fault, happened: bool) {
    let claims = ran.code == Some(0) || ran.stderr.contains("is committed");
    assert!(fault == Fault::Kill || (matches!(ran.code, Some(0..=2)) && claims == happened), "{happened} {ran:#?}");
}

/// Every fault at every step if the test is long, and otherwise so many of them.
fn trials(stream: usize, steps: usize, quick: usize) -> Vec<(Fault, usize)> {
    let mut all: Vec<_> = Fault::ALL.iter().flat_map(|&fault| (0..steps).map(move |step| (fault, step))).collect();
    let mut random = seeded(stream);
    (0..effort(quick, usize::MAX).min(all.len())).map(|_| all.swap_remove(random.below(all.len()))).collect()
}

/// Says which trial failed, since its assertions can't.
struct Trial<'a>(&'a str, Fault, usize);

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in `{}`, with {:?} at step {}", self.0, self.1, self.2);
        }
    }
}

#[test]
fn every_operation_happens_wholly_or_not_at_all() {
    let fixture = Sandbox::with_fixture();
    fixture.write("world/lamp.md", "# lamp\n- status: pending\n");
    fixture.commit_all("a lamp");
    fixture.write_home("chapter.md", &chapter(3, "The river fell.").replace("# 3", "# Chapter 5: Low water"));
    fixture.write_home("lore.json", r#"{"entries": {"0": {"key": ["weir"], "content": "It is old."}}}"#);
    let outcomes = side_by_side(OPERATIONS.len(), |stream| {
        let (start, lines) = (fixture.twin(), OPERATIONS[stream].split(';').collect::<Vec<_>>());
        let (line, scene) = lines.split_last().unwrap();
        scene.iter().for_each(|line| _ = start.run(line).exits(0));
        let (whole, before) = (start.twin(), State::of(&start));
        let (_, steps) = watching(|| whole.run(line).exits(0), |_| None);
        let after = State::of(&whole);
        let trial = |(fault, step)| {
            let (_trial, book) = (Trial(line, fault, step), start.twin());
            let (ran, _) = failing(fault, step, || book.run(line));
            assert_recovers(&book);
            let happened = State::of(&book) != before;
            assert_reported(&ran, fault, if before == after { ran.code == Some(0) } else { happened });
            if !happened {
                book.run(line).exits(0);
            }
            assert_eq!(State::of(&book), after);
            happened
        };
        trials(stream, steps, if stream == 0 { 20 } else { 1 }).into_iter().map(trial).collect::<Vec<_>>()
    });
    let (happened, not): (Vec<bool>, Vec<bool>) = outcomes.into_iter().flatten().partition(|&happened| happened);
    eprintln!("{} faults came too late to stop their operation, and {} stopped it", happened.len(), not.len());
    assert!(!happened.is_empty() && !not.is_empty());
}

#[test]
fn a_new_book_is_whole_or_absent() {
    let start = Sandbox::empty();
    start.write_home("novel.txt", &format!("Chapter 1\n{}\nChapter 2\n{}\n", english(1, 50), english(2, 50)));
    let (whole, line) = (start.twin(), ["import", "novel.txt", "book"]);
    let (_, steps) = watching(|| whole.at_home(&line).exits(0), |_| None);
    for (fault, step) in trials(0, steps, 6) {
        let (_trial, book) = (Trial("import", fault, step), start.twin());
        let (ran, _) = failing(fault, step, || book.at_home(&line));
        assert_reported(&ran, fault, book.book.exists());
        if !book.book.exists() {
            book.at_home(&line).exits(0);
        }
        assert_recovers(&book);
        assert_eq!(State::of(&book), State::of(&whole));
    }
}

#[test]
fn a_copy_gets_a_whole_repository_or_none() {
    let start = Sandbox::with_fixture();
    std::fs::remove_dir_all(start.book.join(".git")).unwrap();
    let (whole, line) = (start.twin(), "record 3 fact Corin mood grim");
    let (_, steps) = watching(|| whole.run(line).exits(0), |_| None);
    for (fault, step) in trials(0, steps / 2, 4) {
        let (_trial, book) = (Trial(line, fault, step), start.twin());
        failing(fault, step, || book.run(line));
        book.run(line).exits(0);
        book.git(&["fsck", "--strict"]);
        assert_eq!(book.git(&["config", "--local", "core.bare"]), "false\n");
        assert_eq!(State::of(&book).files, State::of(&whole).files);
    }
}

#[test]
fn typing_that_reached_the_disk_is_in_the_book() {
    const TYPED: &str = "Quillwort";
    let (start, text) = (Sandbox::with_book("en"), chapter(1, "It ended."));
    start.write("drafts/0001.md", &text);
    start.commit_all("a draft");
    let session = |book: &Sandbox| {
        Terminal::open(book, 100, 30)
            .press_until_it_ends(&format!("{UP}e{TO_END}{TYPED}{ESCAPE}"), &format!("{ESCAPE}\x11"))
    };
    let whole = start.twin();
    let (_, steps) = watching(|| session(&whole), |_| None);
    assert!(whole.history().contains(TYPED));
    for (fault, step) in trials(0, steps, 6) {
        let (_trial, book) = (Trial("typing", fault, step), start.twin());
        let (output, _) = failing(fault, step, || session(&book));
        let reached = files_under(&book.book, &[]).values().any(|text| text.contains(TYPED));
        book.run("status").exits(0);
        book.git(&["fsck", "--strict"]);
        let files = book.files();
        assert!([text.as_str(), &whole.read("drafts/0001.md")].contains(&files["drafts/0001.md"].as_str()));
        assert!(files.keys().all(|path| !path.ends_with(".inkgate")), "{:?}", files.keys());
        assert_eq!(files.values().any(|text| text.contains(TYPED)), reached);
        assert!(reached || fault == Fault::Kill || output.contains("\x1b]52;"), "it was not even put on the clipboard");
    }
}

#[test]
fn a_save_that_lands_at_any_step_is_never_lost() {
    let (start, saved) = (Sandbox::with_fixture(), "Saved at that instant.");
    let whole = start.twin();
    let (_, steps) = watching(|| whole.run("apply P9").exits(0), |_| None);
    for step in (0..steps).step_by(effort(5, 1)) {
        let book = start.twin();
        let save = |index| {
            if index == step {
                book.write(".new", &format!("{}\n{saved}\n", start.read("chapters/0003.md")));
                std::fs::rename(book.book.join(".new"), book.book.join("chapters/0003.md")).unwrap();
            }
            None
        };
        watching(|| book.run("apply P9").exits(0), save);
        assert!(book.files().values().any(|text| text.contains(saved)), "step {step}");
        assert!(book.git(&["show", "HEAD:chapters/0003.md"]).contains("all week"), "step {step}");
    }
}

#[test]
fn recovery_leaves_a_file_that_was_edited_since_and_a_lock_that_is_not_ours() {
    let book = Sandbox::with_fixture();
    let tip = book.read(".git/refs/heads/main");
    watching(|| book.run("apply P9"), |_| (book.read(".git/refs/heads/main") != tip).then_some(Fault::Kill));
    book.write("chapters/0003.md", "# Mine\n\nTyped after the crash.\n");
    book.write(".git/index.lock", "");
    assert_eq!(book.json("status")["proposals"], json!(["P8"]));
    assert_eq!(book.read("chapters/0003.md"), "# Mine\n\nTyped after the crash.\n");
    std::fs::remove_file(book.book.join(".git/index.lock")).unwrap();
    book.run("status").exits(0);
    assert_eq!(book.git(&["status", "--porcelain"]), " M chapters/0003.md\n");
}

#[test]
fn a_book_that_cannot_be_written_can_still_be_read() {
    let book = Sandbox::with_fixture();
    for line in ["status", "check 4", "queue", "brief 6", "search token", "state", "log", "diff P9"] {
        let (ran, _) = failing(Fault::ReadOnly, 0, || book.run(line).exits(0));
        assert_eq!(ran.stdout, book.run(line).stdout);
    }
}

/// Every first draft is short, and each reply is new and comes a few words at a time.
fn agents(request: &Request) -> Answer {
    let seed = request.chapter * 1000 + request.attempt as u64;
    let text = match request.task.as_str() {
        "outline" => card("Tide", ""),
        "draft" => english(seed, if request.attempt == 1 { 70 } else { 120 }),
        "repair" => english(seed + 500, 140),
        _ => json!({ "summary": "It happens.", "facts": [], "findings": [] }).to_string(),
    };
    let deltas: String = text.split_inclusive('.').map(delta).collect();
    Answer::Raw(deltas + "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", 4096)
}

/// The sentences of the last reply, if it was a draft, that the run had shown.
fn streamed(book: &Sandbox) -> Vec<String> {
    let journal = book.read(".git/inkgate/run.jsonl");
    let events: Vec<Value> = journal.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let asked = events.iter().rposition(|event| event["event"] == "asking").filter(|&at| events[at]["task"] == "draft");
    events[asked.unwrap_or(events.len())..]
        .iter()
        .filter_map(|event| Some(event["text"].as_str()?.trim().to_owned()))
        .collect()
}

#[test]
fn a_run_cut_off_at_random_keeps_what_streamed_and_goes_on() {
    const RUN: &str = "run --chapters 2 --approve-cards";
    const FAULTS_A_BOOK: usize = 5;
    let run_in_book = |stream: usize| {
        // A long test has 200 books that meet only kills.
        let fault = if stream % 5 == 4 { Fault::ALL[1 + stream / 5 % 2] } else { Fault::Kill };
        let (mut book, mut random, mut sentences) = (Sandbox::with_book("en"), seeded(stream), 0);
        book.replace("book.toml", "review = false\nextract = false", "");
        book.commit_all("every agent");
        book.connect(&Server::start(agents));
        for _ in 0..FAULTS_A_BOOK {
            let step = random.below(500);
            let _trial = Trial(RUN, fault, step);
            let (ran, steps) = failing(fault, step, || book.run(RUN));
            assert!(steps > step && [None, Some(1), Some(2)].contains(&ran.code), "{ran:#?}");
            let shown = streamed(&book);
            assert_recovers(&book);
            let kept: String = book.files().into_values().collect();
            assert_eq!(shown.iter().find(|sentence| !kept.contains(*sentence)), None);
            sentences += shown.len();
        }
        assert_eq!(book.run(&format!("{RUN} --json")).exits(0).json()["drafted"].as_array().unwrap().len(), 2);
        assert_recovers(&book);
        sentences
    };
    let sentences: usize = side_by_side(effort(5, 250), run_in_book).iter().sum();
    eprintln!("{sentences} streamed sentences were recovered");
    assert!(sentences > 0);
}
