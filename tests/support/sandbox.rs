//! The real binary, with a home of its own and no git identity.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::model::Server;
use super::prose;

pub const BINARY: &str = env!("CARGO_BIN_EXE_inkgate");

pub struct Sandbox {
    home: TempDir,
    pub book: PathBuf,
    pub variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stdout.contains(words) || self.stderr.contains(words), "expected {words:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

impl Sandbox {
    pub fn empty() -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().canonicalize().unwrap();
        let variables = [
            ("HOME", root.to_str().unwrap()),
            ("LANG", "en_US.UTF-8"),
            ("TZ", "UTC"),
            ("USER", "writer"),
            ("TERM", "xterm-256color"),
        ];
        let path = ("PATH".to_owned(), std::env::var("PATH").unwrap());
        Self {
            book: root.join("book"),
            variables: variables.iter().map(|&(name, value)| (name.into(), value.into())).chain([path]).collect(),
            home,
        }
    }

    /// A new book whose chapters are 100 to 300 long, and whose runs leave the reviewer and the keeper out.
    pub fn with_book(language: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.at_home(&["new", "book", "--title", "Low Water", "--language", language]).exits(0);
        sandbox.write("book.toml", &format!("format = 1\nid = \"b1\"\ntitle = \"Low Water\"\nlanguage = \"{language}\"\n[length]\nmin = 100\nmax = 300\n[loop]\nreview = false\nextract = false\n"));
        sandbox.git(&["-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qam", "shorter chapters"]);
        sandbox
    }

    /// The book that has every kind of file, in a repository of its own.
    pub fn with_fixture() -> Self {
        let sandbox = Self::empty();
        sandbox.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"), &sandbox.book);
        sandbox.git(&["init", "-q", "--template=", "--initial-branch=main"]);
        sandbox.commit_all("the book");
        sandbox.git(&["repack", "-adq"]);
        sandbox
    }

    /// The same files, in another home.
    pub fn twin(&self) -> Self {
        let mut twin = Self::empty();
        twin.copy_in(&self.home().join("."), twin.home());
        twin.variables.extend(self.variables.iter().filter(|(name, _)| name.starts_with("INKGATE")).cloned());
        twin
    }

    fn copy_in(&self, from: &Path, to: &Path) {
        assert!(Command::new("cp").arg("-RP").args([from, to]).status().unwrap().success());
    }

    pub fn commit_all(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qm", message]);
    }

    /// Every file of the book outside its git directory, hidden ones too.
    pub fn files(&self) -> BTreeMap<String, String> {
        files_under(&self.book, &[".git"])
    }

    pub fn with_demo(language: &str) -> Self {
        let mut sandbox = Self::empty();
        sandbox.set("LANG", if language == "zh" { "zh_CN.UTF-8" } else { "en_US.UTF-8" });
        sandbox.at_home(&["demo", "book"]).exits(0);
        sandbox
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.retain(|(other, _)| other != name);
        self.variables.push((name.into(), value.into()));
    }

    pub fn connect(&mut self, server: &Server) {
        self.set("INKGATE_BASE_URL", &server.url);
        self.set("INKGATE_MODEL", "mock");
    }

    pub fn home(&self) -> &Path {
        self.book.parent().unwrap()
    }

    pub fn command(&self, program: &str, folder: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(folder).env_clear().envs(self.variables.iter().cloned()).stdin(Stdio::null());
        command
    }

    pub fn finish(mut command: Command) -> Ran {
        let output = command.output().unwrap();
        Ran {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn at_home(&self, args: &[&str]) -> Ran {
        Self::finish(self.command(BINARY, self.home(), args))
    }

    /// Runs a command line, split on spaces, in the book and as the author.
    pub fn run(&self, line: &str) -> Ran {
        Self::finish(self.command(BINARY, &self.book, &line.split(' ').chain(["--yes"]).collect::<Vec<_>>()))
    }

    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    pub fn next_action(&self) -> String {
        self.json("status")["next_action"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Self::finish(self.command("git", &self.book, args)).exits(0).stdout
    }

    /// Everything is committed, and git finds nothing wrong.
    #[track_caller]
    pub fn assert_clean(&self) {
        assert_eq!(self.git(&["status", "--porcelain"]), "");
        self.git(&["fsck", "--strict", "--no-dangling"]);
    }

    /// Every version of every file that the branch has held.
    pub fn history(&self) -> String {
        self.git(&["log", "-p", "--no-renames", "--format="])
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.book.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn write_home(&self, path: &str, text: &str) {
        self.write(self.home().join(path).to_str().unwrap(), text);
    }

    /// Empty if there is no such file.
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.book.join(path)).unwrap_or_default()
    }

    pub fn has(&self, path: &str) -> bool {
        self.book.join(path).exists()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} has no {old:?}");
        self.write(path, &self.read(path).replacen(old, new, 1));
    }

    pub fn approved_card(&self, number: u32, more: &str) {
        self.write(&format!("cards/{number:04}.md"), &prose::card("Night tide", more));
        self.run(&format!("approve {number}")).exits(0);
    }

    /// Files `text` as a proposal, and gives its id.
    pub fn propose(&self, chapter: u32, text: &str) -> String {
        self.write_home("proposal.md", text);
        self.run(&format!("propose {chapter} --file ../proposal.md --json")).exits(0).json()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

/// Links are not followed, and what is not text is given in hexadecimal.
pub fn files_under(root: &Path, skipped: &[&str]) -> BTreeMap<String, String> {
    let (mut files, mut waiting) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = waiting.pop() {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let (name, kind) =
                (entry.path().strip_prefix(root).unwrap().display().to_string(), entry.file_type().unwrap());
            if kind.is_dir() && !skipped.contains(&name.as_str()) {
                waiting.push(entry.path());
            } else if let Some(Ok(bytes)) = kind.is_file().then(|| std::fs::read(entry.path())) {
                files.insert(name, String::from_utf8(bytes).unwrap_or_else(|other| format!("{:x?}", other.as_bytes())));
            }
        }
    }
    files
}

/// A run that a failed test leaves behind would otherwise go on by itself.
impl Drop for Sandbox {
    fn drop(&mut self) {
        if ["run", "backfill", "errand", "talk"]
            .iter()
            .any(|lane| self.book.join(format!(".git/inkgate/{lane}.lock")).exists())
        {
            self.command(BINARY, &self.book, &["stop"]).output().ok();
        }
    }
}
