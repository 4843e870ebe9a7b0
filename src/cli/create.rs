//! `new`, `import` and `demo`.

use std::io::{IsTerminal, Write};
use std::path::Path;

use serde_json::json;

use super::args::Import;
use super::{Context, Exit, Next};
use crate::agent::demo;
use crate::config::Folders;
use crate::formats::{Corrections, Manuscript, Unit};
use crate::message::Result;
use crate::msg;
use crate::ops::{append, create};
use crate::present::grouped;
use crate::prose::{self, Language};
use crate::store::Store;

pub(super) fn new(context: &Context<'_>, folder: &Path, title: &str, language: Language) -> Result<Exit> {
    let store = create::new(folder, title, language)?;
    context.out.tell(&msg!("done.created", title = title, path = store.root()));
    context.out.document(&json!({ "path": store.root().to_string_lossy(), "title": title, "language": language }));
    Ok(Exit::Done)
}

pub(super) fn import(context: &Context<'_>, import: &Import) -> Result<Exit> {
    let (out, folder) = (&context.out, import.dir.as_deref().unwrap_or(context.book));
    if !import.dry_run && !import.append {
        Store::check_vacant(folder)?;
    }
    let corrections = Corrections {
        encoding: import.encoding.clone(),
        pattern: import.pattern.as_deref().map(Corrections::pattern).transpose()?,
        split_at: import.split_at.iter().copied().collect(),
        join_at: import.join_at.iter().copied().collect(),
    };
    let mut manuscript = Manuscript::corrected(&import.source, &corrections)?;
    manuscript.title = import.title.clone().unwrap_or(manuscript.title);
    manuscript.language = import.language.unwrap_or(manuscript.language);
    let lengths = create::lengths(&manuscript);
    let window = create::window_of(&manuscript, &lengths);
    let units = || {
        manuscript
            .chapters
            .iter()
            .zip(&lengths)
            .map(|(unit, length)| (unit, prose::heading(&unit.text).unwrap_or_default(), length))
    };
    let doubts: Vec<String> = manuscript.doubts.iter().map(|doubt| out.explain(doubt)).collect();
    let chapter = |(unit, title, length): (&Unit, &str, &u32)| json!({ "id": unit.id.to_string(), "number": unit.id.number(), "title": title, "length": length, "line": unit.line });
    let document = json!({
        "title": manuscript.title, "language": manuscript.language, "encoding": manuscript.encoding, "dry_run": import.dry_run,
        "length": window, "chapters": units().map(chapter).collect::<Vec<_>>(), "doubts": doubts,
    });
    let summary = create::summary(&manuscript, &lengths);
    if import.dry_run {
        for (unit, title, &length) in units() {
            let line = unit
                .line
                .map(|line| format!("  ({})", out.words.say(&msg!("import.line", line = line.to_string()))))
                .unwrap_or_default();
            out.line(&format!("{:>5} {:>8}  {title}{line}", unit.id, grouped(length.into())));
        }
        out.tell(&summary);
    } else if import.append {
        out.tell(&append::chapters(&Store::open(folder)?, context.author()?, &import.source, &manuscript)?);
    } else {
        let title = manuscript.title.clone();
        let store = create::import(&import.source, manuscript, window, folder, &draw_progress)?;
        out.tell(&summary);
        out.tell(&msg!("done.imported", title = title, path = store.root()));
    }
    doubts.iter().for_each(|doubt| out.aside(&format!("! {doubt}")));
    out.document(&document);
    Ok(Exit::Done)
}

fn draw_progress(done: usize, total: usize) {
    const WIDTH: usize = 30;
    let (mut terminal, filled) = (std::io::stderr().lock(), WIDTH * done / total.max(1));
    if terminal.is_terminal() {
        let end = if done == total { "\n" } else { "" };
        write!(terminal, "\r[{:<WIDTH$}] {done}/{total}{end}", "#".repeat(filled)).ok();
    }
}

pub(super) fn demo(context: &Context<'_>, folder: Option<&Path>, language: Option<Language>) -> Result<Next> {
    let language = language.unwrap_or(context.out.words.language);
    let folder = match folder {
        Some(folder) => folder.to_owned(),
        None => demo::usual_folder(&Folders::find()?, language),
    };
    let store = demo::open(&folder, language, context.author()?)?;
    if !context.out.json && std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
        return Ok(Next::Workstation(store.root().to_owned()));
    }
    context.out.tell(&msg!("done.demo", path = store.root()));
    context.out.document(&json!({ "path": store.root().to_string_lossy(), "language": store.settings()?.language }));
    Ok(Next::Exit(Exit::Done))
}
