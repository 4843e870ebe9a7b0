//! A book or an archive from someone else, git directory and all.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::exchange::zipped;
use crate::support::model::{Answer, Server};
use crate::support::prose::english;
use crate::support::sandbox::{Sandbox, files_under};

const SECRET: &str = "the private words";
const COMMANDS: [&str; 7] = ["status", "brief 6", "keep 5", "apply P9", "run", "stop", "pack"];

/// With a folder beside it that it must not touch.
fn received() -> Sandbox {
    let book = Sandbox::with_fixture();
    book.write_home("private/secret.md", SECRET);
    book
}

#[track_caller]
fn assert_confined(book: &Sandbox, case: &str) {
    let outside = || files_under(book.home(), &["book", ".local"]);
    let before = outside();
    for line in COMMANDS {
        let ran = book.run(line);
        assert!(matches!(ran.code, Some(0..=2)) && !format!("{ran:?}").contains(SECRET), "{case}: {ran:#?}");
    }
    assert_eq!(outside(), before, "{case}");
    assert!(files_under(&book.book, &[]).values().all(|text| !text.contains(SECRET)), "{case}");
}

fn link(book: &Sandbox, path: &str, target: &str) {
    let place = book.book.join(path);
    std::fs::remove_dir_all(&place).or_else(|_| std::fs::remove_file(&place)).ok();
    std::fs::create_dir_all(place.parent().unwrap()).unwrap();
    symlink(book.home().join(target), place).unwrap();
}

#[test]
fn no_link_leads_a_read_or_a_write_out_of_the_folder() {
    let start = received();
    let files = "premise.md chapters/0003.md chapters/.0003.md.inkgate review/work/0005.toml .git/logs/HEAD \
        .git/inkgate/write.lock .git/inkgate/run.jsonl .git/inkgate/git-lock";
    let folders = "review/revisions drafts .git .git/inkgate .git/objects .git/refs/heads";
    for (paths, target) in [(files, "private/secret.md"), (folders, "private")] {
        for path in paths.split(' ') {
            let book = start.twin();
            link(&book, path, target);
            assert_confined(&book, path);
        }
    }
    link(&start, "premise.md", "private/secret.md");
    start.run("brief 6").exits(2).says("is a link");
}

#[test]
fn no_stored_path_leads_out_of_the_folder() {
    let book = received();
    link(&book, "linked", "private");
    for path in ["../private/secret.md", ".git/config", "/tmp/x", "linked/secret.md", "notes/\\r/../../x"] {
        let head = "origin = \"proposed\"\nstatus = \"open\"\nat = \"2027-01-01T00:00:00Z\"";
        book.write("review/proposals/P1.toml", &format!("{head}\n[[change]]\npath = \"{path}\"\ntext = \"gone\"\n"));
        book.run("restore P1").exits(2);
    }
    // Notes of a crash that never was.
    link(&book, "chapters/.0003.md.inkgate", "private/secret.md");
    book.write_home("private/.secret.md.inkgate", SECRET);
    let (tip, blob) = (book.git(&["rev-parse", "HEAD"]), book.git(&["rev-parse", "HEAD:style.md"]));
    for path in ["chapters/0003.md", "linked/secret.md"] {
        let intent = json!({ "branch": "refs/heads/main", "commit": tip.trim(), "files": [[path, null, blob.trim()]] });
        for (name, note) in [("intent", intent), ("saving", json!({ "path": path, "before": 1, "after": 2 }))] {
            let book = book.twin();
            link(&book, "linked", "private");
            book.write(&format!(".git/inkgate/{name}.json"), &note.to_string());
            assert_confined(&book, name);
        }
    }
}

#[test]
fn its_git_directory_cannot_stand_for_another_repository() {
    let start = received();
    start.git(&["clone", "-q", ".", "../mine"]);
    let book = start.twin();
    book.write(".git/commondir", "../../mine/.git\n");
    assert_confined(&book, "commondir");
    std::fs::remove_dir_all(start.book.join(".git")).unwrap();
    start.write(".git", "gitdir: ../mine/.git\n");
    assert_confined(&start, "gitdir");
    start.run("status").exits(2).says("not made for this folder");
}

#[test]
fn it_runs_no_command() {
    let start = received();
    start.git(&["init", "-q", "--bare", "../safe.git"]);
    start.git(&["init", "-q", "--bare", "notes/.theirs"]);
    let (script, mark) = (start.home().join("script"), start.home().join("ran"));
    for path in
        ["../script", ".git/hooks/pre-push", ".git/hooks/reference-transaction", "notes/.theirs/hooks/pre-receive"]
    {
        start.write(path, &format!("#!/bin/sh\ntouch {}\n", mark.display()));
        std::fs::set_permissions(start.book.join(path), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let script = script.to_str().unwrap();
    start.write(".gitattributes", "* filter=theirs\n");
    start.write("style.md", "Edited, so that git has to read it.");
    start.write("book.toml", &format!("{}\n[speech]\ncommand = [\"{script}\"]\n", start.read("book.toml")));
    start.run("read 1").exits(2);
    for (key, value, backup) in [
        ("core.fsmonitor", script, "backup ../safe.git"),
        ("filter.theirs.clean", script, "backup ../safe.git"),
        ("url.notes/.theirs.pushInsteadOf", "/", "backup ../safe.git"),
        ("remote.origin.url", "notes/.theirs", "backup"),
        ("remote.origin.url", &format!("ext::{script}"), "backup origin"),
    ] {
        let book = start.twin();
        book.git(&["config", key, value]);
        ["apply P9", backup].iter().for_each(|line| _ = book.run(line));
        assert!(!mark.exists(), "{key} = {value}");
    }
    start.git(&["push", "-q", "notes/.theirs", "HEAD"]);
    assert!(mark.exists(), "git itself runs them");
}

#[test]
fn it_cannot_send_the_key_elsewhere() {
    let (mut book, [ours, theirs]) = (received(), [(); 2].map(|()| Server::start(|_| Answer::Text(english(1, 60)))));
    book.connect(&ours);
    book.set("INKGATE_API_KEY", "sk-of-the-author");
    let profile =
        format!("[model]\nbase_url = \"{0}\"\n[profile.default]\nbase_url = \"{0}\"\nmodel = \"m\"\n", theirs.url);
    book.write("book.toml", &(book.read("book.toml") + &profile));
    ["config.toml", ".config/inkgate/config.toml", ".git/inkgate/config.toml"]
        .iter()
        .for_each(|path| book.write(path, &profile));
    book.write(".env", &format!("INKGATE_BASE_URL={}\n", theirs.url));
    book.write("premise.md", "{{ env.INKGATE_API_KEY }} ${INKGATE_API_KEY}");
    book.run("ask Why").exits(0);
    let asked = ours.requests("ask");
    assert!(
        theirs.requests("ask").is_empty()
            && asked[0].body.to_string().contains("{{ env.INKGATE_API_KEY }} ${INKGATE_API_KEY}")
    );
}

#[test]
fn an_archive_or_a_folder_brings_in_only_its_own_text() {
    let book = Sandbox::empty();
    book.write_home("private/secret.md", SECRET);
    let secret = book.home().join("private/secret.md").display().to_string();
    let items = ["one.xhtml", "../../private/secret.md", &secret]
        .map(|href| format!(r#"<item id="{href}" href="{href}" media-type="application/xhtml+xml"/>"#));
    let spine = ["one.xhtml", "../../private/secret.md", &secret].map(|id| format!(r#"<itemref idref="{id}"/>"#));
    let page = format!(
        r#"<!DOCTYPE html [<!ENTITY x SYSTEM "file://{secret}">]><html><body><h1>Chapter 1</h1><p>{} &x;</p></body></html>"#,
        english(1, 30)
    );
    let package =
        format!("<package><manifest>{}</manifest><spine>{}</spine></package>", items.concat(), spine.concat());
    let container = r#"<container><rootfile full-path="book.opf"/></container>"#;
    let members = [
        ("META-INF/container.xml", container),
        ("book.opf", &package),
        ("one.xhtml", &page),
        ("../../private/secret.md", "<p>Overwritten.</p>"),
        (&secret, "<p>Overwritten too.</p>"),
        (&secret[1..], "<p>And again.</p>"),
        ("private/secret.md", "<p>And again.</p>"),
    ];
    zipped(&book, "theirs.epub", &members);
    book.write_home("chapters/1.md", &english(1, 30));
    symlink(&secret, book.home().join("chapters/2.md")).unwrap();
    symlink(book.home().join("private"), book.home().join("chapters/3")).unwrap();
    zipped(&book, "dangling.epub", &members[..3]);
    book.at_home(&["import", "dangling.epub", "book"]).exits(2).says("not found in archive");
    for source in ["theirs.epub", "chapters"] {
        book.at_home(&["import", source, "book"]).exits(0);
        assert!(book.files().values().all(|text| !text.contains(SECRET)), "{source}");
        assert_eq!(book.read("../private/secret.md"), SECRET);
        std::fs::remove_dir_all(&book.book).unwrap();
    }
}
