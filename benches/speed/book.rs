//! The book that is measured. Its first half was imported, and its second written with inkgate.

use std::ops::{Deref, DerefMut};

use crate::furniture::Furnisher;
use crate::support::sandbox::Sandbox;
use crate::{history, text};

/// It has `novel.txt` beside it.
pub struct Book {
    sandbox: Sandbox,
    pub language: &'static str,
    pub chapters: usize,
}

impl Book {
    pub fn new(language: &'static str, chapters: usize) -> Self {
        let book = Self { sandbox: Sandbox::empty(), language, chapters };
        book.write_home("novel.txt", &text::novel(language, chapters));
        book.at_home(&["import", "novel.txt", "book"]).exits(0);
        assert_eq!(book.json("status")["chapter"], chapters + 1);
        book.replace("review/import.toml", &format!("last = {chapters}"), &format!("last = {}", chapters / 2));
        let texts = book.texts();
        let mut furnisher = Furnisher::new(&texts, language);
        furnisher.setting().iter().for_each(|(path, text)| book.write(path, text));
        for number in 1..=chapters {
            for (path, text) in furnisher.chapter(number).into_iter().flat_map(|(_, files)| files) {
                let is_kept = !path.starts_with("drafts") && (number > chapters / 2 || !path.starts_with("review"));
                text.filter(|_| is_kept && !path.starts_with("chapters")).inspect(|text| book.write(&path, text));
            }
        }
        book.write(&format!("cards/{:04}.md", chapters + 1), &furnisher.card());
        history::lengthen(&book);
        book.git(&["-c", "core.looseCompression=1", "add", "-A"]);
        book.git(&["-c", "gc.auto=0", "-c", "user.name=A", "-c", "user.email=a@b", "commit", "-qm", "furnish"]);
        book.git(&["repack", "-dq", "--window=0"]);
        book.run(&format!("approve {}", chapters + 1)).exits(0);
        if let Some(folder) = std::env::var_os("INKGATE_KEEP") {
            let copy = std::path::Path::new(&folder).join(format!("{language}{chapters}"));
            assert!(std::process::Command::new("cp").arg("-aT").arg(book.home()).arg(copy).status().unwrap().success());
        }
        rustix::fs::sync();
        book
    }

    pub fn texts(&self) -> Vec<String> {
        (1..=self.chapters).map(|number| self.read(&format!("chapters/{number:04}.md"))).collect()
    }

    pub fn filler(&self, seed: usize, length: usize) -> String {
        text::filler(self.language, seed as u64, length)
    }

    /// A draft that passes the gates.
    pub fn draft(&self, seed: usize) -> String {
        format!("# Draft\n\n{}\n", self.filler(seed, text::chapter_length(self.language)))
    }

    /// A phrase that is in it, and a passage that is half remembered.
    pub fn queries(&self) -> [&'static str; 2] {
        match self.language {
            "zh" => ["不在话下", "夜里有人在船上把宝剑丢进了江心"],
            _ => ["white whale", "someone drops a letter by the garden gate at night"],
        }
    }

    /// As after a clone or an upgrade.
    pub fn forget(&self) {
        let files = std::fs::read_dir(self.book.join(".git/inkgate")).unwrap().map(|entry| entry.unwrap().path());
        files
            .filter(|path| path.extension().is_some_and(|ending| ending == "cache"))
            .for_each(|path| std::fs::remove_file(path).unwrap());
    }
}

impl Deref for Book {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Book {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
