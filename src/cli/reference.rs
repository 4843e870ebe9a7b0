//! Shell completions and manual pages, made from the command line's one definition.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::{Context, Exit, Invocation};
use crate::message::{AtPath, Result};

const NAME: &str = env!("CARGO_PKG_NAME");

pub(super) fn completions(context: &Context<'_>, shell: Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Invocation::command(), NAME, &mut script);
    print(context, &script)
}

pub(super) fn man(context: &Context<'_>, folder: Option<&Path>) -> Result<Exit> {
    let (command, mut page) = (Invocation::command().disable_help_subcommand(true), Vec::new());
    let Some(folder) = folder else {
        clap_mangen::Man::new(command).render(&mut page).at(Path::new(NAME))?;
        return Ok(print(context, &page));
    };
    std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder)).at(folder)?;
    context.out.document(&json!({ "path": folder.to_string_lossy() }));
    Ok(Exit::Done)
}

fn print(context: &Context<'_>, bytes: &[u8]) -> Exit {
    let text = String::from_utf8_lossy(bytes);
    context.out.line(text.trim_end());
    context.out.document(&json!({ "text": text }));
    Exit::Done
}
