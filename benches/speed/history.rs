//! A long history, and what one costs on disk.

use std::io::{BufWriter, Write};
use std::process::Stdio;
use std::time::Duration;

use inkgate::plan::Actor;
use inkgate::store::{Operation, Store};
use inkgate::story::{Author, Channel, ChapterId};

use crate::USUAL;
use crate::book::Book;
use crate::furniture::Furnisher;
use crate::support::sandbox::Sandbox;
use crate::table::{Table, mebibytes, percentile, timed};

/// Adds ten small commits a chapter, quickly, so that anything that walks them all shows it.
pub fn lengthen(book: &Book) {
    let mut git = book.command("git", &book.book, &["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut script = BufWriter::new(git.stdin.take().unwrap());
    for commit in 0..10 * book.chapters {
        let (from, text) = (if commit == 0 { "from refs/heads/main^0\n" } else { "" }, commit.to_string());
        let change = format!("M 644 inline drafts/{:04}.md\ndata {}\n{text}", commit / 10 + 1, text.len());
        let change = if commit % 10 == 9 { "D drafts" } else { &change };
        writeln!(script, "commit refs/heads/main\ncommitter A <a@b> {commit} +0000\ndata 5\ndraft\n{from}{change}\n")
            .unwrap();
    }
    drop(script);
    assert!(git.wait().unwrap().success());
}

/// Writes the whole book anew through the store, which packs whenever it would by itself.
pub fn measure(book: &mut Book, table: &mut Table<'_>) {
    if book.chapters != USUAL {
        return;
    }
    #[expect(clippy::disallowed_methods, reason = "it stands in for the author")]
    let (author, grown, texts) = (Author::claim(Channel::Script), Sandbox::with_book(book.language), book.texts());
    let (store, mut furnisher) = (Store::open(&grown.book).unwrap(), Furnisher::new(&texts, book.language));
    furnisher.setting().iter().for_each(|(path, text)| grown.write(path, text));
    grown.git(&["add", "-A"]);
    grown.git(&["-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qm", "setting"]);
    let on_disk = || grown.command("du", &grown.book, &["-sk", ".git"]).output().unwrap().stdout;
    let (mut commits, mut packings) = (Vec::new(), Vec::<Duration>::new());
    for number in 1..=book.chapters {
        for (act, files) in furnisher.chapter(number) {
            let commit = || {
                store.transact(Actor::Author(&author), |transaction| {
                    for (path, text) in &files {
                        transaction.set(path.parse()?, text.clone().map(Into::into));
                    }
                    Ok((Operation::new(act, [ChapterId::numbered(number as u32)]), ()))
                })
            };
            commits.push(timed(|| commit().unwrap()));
        }
        packings.extend(store.wants_packing().then(|| timed(|| _ = store.pack().unwrap())));
    }
    grown.run("check --all");
    let size = String::from_utf8(on_disk()).unwrap().replace(".git", "");
    let text: usize = texts.iter().map(String::len).sum();
    let times = 1024.0 * size.trim().parse::<f64>().unwrap() / text as f64;
    table.row("The git directory, caches included", format!("{} ({times:.1} × the text)", mebibytes(&size)));
    table.once("A durable commit, near the end", percentile(commits.split_off(commits.len() - 500), 50));
    table.once("Packing, in the background", percentile(packings.clone(), 50));
    table.once("Packing, at its longest", percentile(packings, 100));
    grown.assert_clean();
}
