//! `new`, `import` and `demo`.

use std::io::IsTerminal;
use std::path::Path;

use serde_json::json;

use super::args::Import;
use super::{Context, Exit, Next};
use crate::agent::demo;
use crate::config::Folders;
use crate::formats::Manuscript;
use crate::message::Result;
use crate::msg;
use crate::ops::create;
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
    let (out, folder) = (&context.out, &import.dir);
    if !import.dry_run {
        Store::check_vacant(folder)?;
    }
    let mut manuscript = Manuscript::read(&import.source, import.encoding.as_deref())?;
    manuscript.title = import.title.clone().unwrap_or(manuscript.title);
    manuscript.language = import.language.unwrap_or(manuscript.language);
    let lengths = create::lengths(&manuscript);
    let window = create::window_of(&lengths, manuscript.language);
    let units = || {
        manuscript
            .chapters
            .iter()
            .zip(&lengths)
            .map(|(unit, length)| (unit.id, prose::heading(&unit.text).unwrap_or_default(), length))
    };
    let doubts: Vec<String> = manuscript.doubts.iter().map(|doubt| out.words.say(doubt)).collect();
    let chapters: Vec<_> = units().map(|(id, title, length)| json!({ "id": id.to_string(), "number": id.number(), "title": title, "length": length })).collect();
    let document = json!({
        "title": manuscript.title, "language": manuscript.language, "encoding": manuscript.encoding, "dry_run": import.dry_run,
        "length": window, "chapters": chapters, "doubts": doubts,
    });
    let summary = create::summary(&manuscript, &lengths);
    if import.dry_run {
        units().for_each(|(id, title, &length)| out.line(&format!("{id:>5} {:>8}  {title}", grouped(length.into()))));
        out.tell(&summary);
    } else {
        let title = manuscript.title.clone();
        let store = create::import(&import.source, manuscript, window, folder)?;
        out.tell(&summary);
        out.tell(&msg!("done.imported", title = title, path = store.root()));
    }
    doubts.iter().for_each(|doubt| out.aside(&format!("! {doubt}")));
    out.document(&document);
    Ok(Exit::Done)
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
