//! Past a stated limit, input is refused under a memory cap. Within it, awkward input fits under the same cap.

use crate::exchange::zipped;
use crate::support::model::{Answer, Server};
use crate::support::prose::english;
use crate::support::sandbox::{BINARY, Ran, Sandbox};

const CAP_KIB: usize = 400 << 10;
const DEEP: usize = 200_000;

fn capped(book: &Sandbox, line: &str) -> Ran {
    let script = format!("ulimit -d {CAP_KIB} && exec \"$0\" {line} --yes");
    Sandbox::finish(book.command("sh", &book.book, &["-c", &script, BINARY]))
}

fn sparse(book: &Sandbox, path: &str) {
    std::fs::File::create(book.book.join(path)).unwrap().set_len(8 << 30).unwrap();
}

#[test]
fn a_huge_file_is_refused_without_being_read() {
    let start = Sandbox::with_fixture();
    for (path, line, limit) in [
        ("chapters/0003.md", "check 3", "8 MiB"),
        ("book.toml", "status", "32 MiB"),
        ("review/proposals/P9.toml", "diff P9", "32 MiB"),
        ("../huge.md", "propose 3 --file ../huge.md", "8 MiB"),
        ("../huge.txt", "import ../huge.txt ../new", "256 MiB"),
        ("../huge.json", "lorebook import ../huge.json", "256 MiB"),
    ] {
        let book = start.twin();
        sparse(&book, path);
        capped(&book, line).exits(2).says(limit);
    }
}

#[test]
fn huge_files_among_a_books_caches_and_journals_do_no_harm() {
    let book = Sandbox::with_fixture();
    book.write(".git/inkgate/spool/1", "");
    for name in ["features.cache", "ledgers.cache", "intent.json", "saving.json", "spool/1"] {
        sparse(&book, &format!(".git/inkgate/{name}"));
    }
    capped(&book, "check 4").exits(0);
}

#[test]
fn an_archive_is_held_to_the_size_that_it_claims() {
    let book = Sandbox::with_fixture();
    zipped(&book, "bomb.docx", &[("word/document.xml", &" ".repeat(4 << 20))]);
    let mut bytes = std::fs::read(book.home().join("bomb.docx")).unwrap();
    let size = bytes.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap() + 24;
    for (claimed, words) in [(100, "damaged"), (u32::MAX - 1, "256 MiB")] {
        bytes[size..size + 4].copy_from_slice(&claimed.to_le_bytes());
        std::fs::write(book.home().join("bomb.docx"), &bytes).unwrap();
        capped(&book, "import ../bomb.docx ../new").exits(2).says(words);
    }
}

#[test]
fn deep_nesting_is_refused_or_read_flat() {
    let book = Sandbox::with_fixture();
    book.write_home("deep.json", &format!("{{\"entries\": {}", "[".repeat(DEEP)));
    capped(&book, "lorebook import ../deep.json").exits(2);
    let paragraph = format!("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", english(1, 40));
    zipped(&book, "deep.docx", &[("word/document.xml", &format!("{}{paragraph}", "<w:sdt><w:p>".repeat(DEEP)))]);
    capped(&book, "import ../deep.docx ../new").exits(0);
    book.write(
        "chapters/0004.md",
        &["> ", "*a ", "[", "“‘", "（"].map(|mark| mark.repeat(DEEP / 20) + "So.\n").concat(),
    );
    std::assert_matches!(capped(&book, "check 4").code, Some(0 | 1));
    capped(&book, "export --out ../deep.epub").exits(0);
    book.write("ledger/0004.toml", &format!("tags = {}", "[".repeat(DEEP)));
    capped(&book, "status").says("ledger/0004.toml, line 1");
    book.write(
        "book.toml",
        &format!("{}\n[[rule]]\nname = \"deep\"\npattern = '{}'\n", book.read("book.toml"), "(".repeat(DEEP)),
    );
    capped(&book, "status").exits(2).says("deep");
}

#[test]
fn a_reply_that_never_ends_is_cut_off() {
    let mut book = Sandbox::with_fixture();
    book.connect(&Server::start(|_| Answer::Raw(format!("data: {}", "x".repeat(100 << 20)), 1 << 20)));
    capped(&book, "ask Why").exits(2);
    book.connect(&Server::start(|_| Answer::Status("400 Bad Request", "[".repeat(20 << 20))));
    assert!(capped(&book, "ask Why").exits(2).stderr.len() < 2000);
}
