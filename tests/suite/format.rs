//! Books of this format always open, and books of a later one are never touched. The fixture stands for
//! every book that has been written in format 1, so it is never changed.

use clap::CommandFactory;
use inkgate::cli::Invocation;
use serde_json::json;

use crate::support::sandbox::{Sandbox, files_under};
use crate::support::terminal::Terminal;

#[test]
fn every_kind_of_file_in_a_format_1_book_is_read() {
    let book = Sandbox::with_fixture();
    let status = book.run("status --json").exits(0).json();
    let expected = json!({
        "next_action": "await_stale_draft", "accepted": ["0a", 1, 2, 3, 4], "drafts": [5], "pending_cards": [6, 8],
        "proposals": ["P8", "P9"], "stale_ledgers": [], "without_ledger": 0, "unreviewed": [], "published": 2, "errors": [],
    });
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&status[field], value, "{field}"));
    for (line, all_words) in [
        ("check 5", "is unlocked by author: The letters need a sender."),
        ("queue", "card 8|question D1|pending  ferry right|changed 1|a longer flood"),
        ("state", "Hob · life: dead|Corin: wary|begins to stay|reader knows|due by ch. 9|keep the lamp lit"),
        (
            "brief 6",
            "secret passenger|Plain words|Keep Corin offstage|learns a thing|one crossing|who crosses, and why",
        ),
        ("check 4", "0 warnings"),
        ("review 5 --show", "nothing against it"),
        ("attempts 5", "P6"),
        ("diff P9", "week"),
        ("ask", "Let the rope break"),
        ("stages", "skipped by author"),
        ("spending", "25 requests"),
        ("export --everything --out ../all.md", "5 chapters"),
    ] {
        all_words.split('|').fold(book.run(line), |ran, words| ran.says(words));
    }
    assert!(
        ["waited on a landing", "thank you for reading"].iter().all(|words| book.read("../all.md").contains(words))
    );
    book.assert_clean();
    ["keep 5", "accept 5", "apply P8", "apply P9"].iter().for_each(|line| _ = book.run(line).exits(0));
    Terminal::open(&book, 100, 30).shows("The Ninth Night").shows("5 Midstream");
}

#[test]
fn a_format_1_log_can_be_undone() {
    let book = Sandbox::with_fixture();
    let before = book.files();
    book.git(&["mv", "cards/0008.md", "cards/0009.md"]);
    book.commit_all("insert 8\n\nInkgate-Action: insert\nInkgate-Actor: author\nInkgate-Channel: script\nInkgate-Chapter: 8\nInkgate-Moved: 8>9");
    book.run("log").says("insert 8");
    book.run("undo").exits(0);
    assert_eq!(book.files(), before);
}

#[test]
fn a_newer_format_is_refused_untouched_by_every_command() {
    let book = Sandbox::with_fixture();
    book.replace("book.toml", "format = 1", "format = 2\nlength2 = []");
    book.write(".git/inkgate/intent.json", "what a later version left");
    let (bare, mut commands) = (book.twin(), Invocation::command());
    std::fs::remove_dir_all(bare.book.join(".git")).unwrap();
    let needs_no_book = ["demo", "new", "import", "connect", "prompts", "library", "completions", "man", "job", "help"];
    let lines =
        ["import ../more.md --append", "lorebook export ../lore.json", "check --all", "pin 1"].map(String::from);
    commands.build();
    let others = commands.get_subcommands().filter(|command| {
        !needs_no_book.contains(&command.get_name()) && !lines.iter().any(|line| line.starts_with(command.get_name()))
    });
    let example = |command: &clap::Command| {
        let required = command.get_arguments().filter(|argument| argument.is_required_set());
        let words = required.flat_map(|argument| {
            let value = match argument.get_id().as_str() {
                "id" if ["decision", "answer"].contains(&command.get_name()) => "D1",
                "id" => "P1",
                "filing" => "note",
                "stage" => "topic",
                "rule" => "hook",
                "kind" => "arc",
                _ => "1",
            };
            argument.get_long().map(|name| format!("--{name}")).into_iter().chain([value.to_owned()])
        });
        [command.get_name().to_owned()].into_iter().chain(words).collect::<Vec<_>>().join(" ")
    };
    let lines: Vec<String> = others.map(example).chain(lines.clone()).collect();
    for book in [book, bare] {
        book.write_home("more.md", "# Chapter 9\n\nMore.\n");
        let before = files_under(&book.book, &[]);
        lines.iter().for_each(|line| assert_ne!(book.run(line).says("Upgrade inkgate").code, Some(0), "{line}"));
        assert_eq!(Terminal::open(&book, 100, 30).shows("Upgrade inkgate").screen().matches("Chapters").count(), 0);
        assert_eq!(files_under(&book.book, &[]), before);
    }
}
