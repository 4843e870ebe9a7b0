//! The command line: parse, call an operation, print.

mod args;
mod check;
mod create;
mod decide;
mod diff;
mod errands;
mod mcp;
mod output;
mod outward;
mod prose;
mod reference;
mod report;
mod reshape;
mod run;
mod setup;
mod sheet;
mod story;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::json;

use args::Command;
pub use args::Invocation;
pub use output::Exit;
use output::Output;

use crate::agent::process;
use crate::config::{Config, Folders};
use crate::failed;
use crate::message::{Error, Result};
use crate::present::Catalogue;
use crate::store::Store;
use crate::story::Author;

pub enum Next {
    Exit(Exit),
    /// Open the workstation in this folder.
    Workstation(PathBuf),
}

/// What every command is given.
struct Context<'a> {
    book: &'a Path,
    out: Output,
    author: Option<&'a Author>,
    /// Nothing is to be asked.
    yes: bool,
    /// Opened when it is first needed. A server's calls share one, and with it what has been read.
    store: Arc<OnceLock<Store>>,
}

impl Context<'_> {
    fn store(&self) -> Result<Store> {
        if let Some(store) = self.store.get() {
            store.recover_if_needed();
            return Ok(store.clone());
        }
        Store::open(self.book).map(|store| self.store.get_or_init(|| store).clone())
    }

    fn author(&self) -> Result<&Author> {
        self.author.ok_or_else(|| failed!("error.needs_yes"))
    }
}

fn output(json: bool) -> Output {
    // A broken config file is reported by whatever needs it, and must not stop the rest.
    let config = Folders::find().and_then(|folders| Config::load(&folders)).unwrap_or_default();
    Output { words: Catalogue::of(config.language()), json, kept: None }
}

/// `author` is absent when a script runs a command without `--yes`.
pub fn run(invocation: &Invocation, author: Option<&Author>) -> Next {
    let sure = author.map(Author::sure);
    let context = Context {
        book: invocation.book.as_deref().unwrap_or(Path::new(".")),
        out: output(invocation.json),
        author: if invocation.yes { sure.as_ref() } else { author },
        yes: invocation.yes,
        store: Arc::default(),
    };
    context.out.words.read_ahead();
    let next = match &invocation.command {
        None if invocation.book.is_some() => {
            Store::inspect(context.book).map(|_| Next::Workstation(context.book.to_owned()))
        }
        None => Ok(Next::Workstation(context.book.to_owned())),
        Some(Command::Demo { dir, language }) => create::demo(&context, dir.as_deref(), *language),
        Some(command) => match dispatch(&context, command) {
            Err(error) if error.wants_confirming() && context.out.confirms(&error.message) => dispatch(
                &Context {
                    author: sure.as_ref(),
                    out: output(invocation.json),
                    store: Arc::clone(&context.store),
                    ..context
                },
                command,
            )
            .map(Next::Exit),
            outcome => outcome.map(Next::Exit),
        },
    };
    context.store.get().filter(|store| store.has_committed()).inspect(|store| process::pack_when_due(store));
    // The process is about to end, and freeing a long book piece by piece takes a while.
    std::mem::forget(Arc::clone(&context.store));
    next.unwrap_or_else(|error| {
        context.out.document(&json!({ "error": context.out.error_json(&error) }));
        context.out.complain(&error);
        Next::Exit(Exit::from(&error))
    })
}

/// Reports an error that ended the workstation.
pub fn fail(error: &Error) -> Exit {
    output(false).complain(error);
    error.into()
}

fn dispatch(context: &Context<'_>, command: &Command) -> Result<Exit> {
    match command {
        Command::New { dir, title, language } => create::new(context, dir, title, *language),
        Command::Import(import) => create::import(context, import),
        Command::Status => report::status(context),
        Command::Check(check) => check::check(context, check),
        Command::Brief { chapter } => report::brief(context, *chapter),
        Command::Run(request) => run::run(context, request),
        Command::Stop => run::stop(context),
        Command::Propose { chapter, file, note } => diff::propose(context, *chapter, file, note),
        Command::Diff(revision) => diff::diff(context, revision.id),
        Command::Queue => report::queue(context),
        Command::Log { limit } => report::log(context, *limit),
        Command::Doctor { offline } => setup::doctor(context, *offline),
        Command::Connect(connect) => setup::connect(context, connect),
        Command::Prompts(prompts) => setup::prompts(context, prompts),
        Command::Job { granted_from } => run::background(context, granted_from.is_some()),
        Command::Mcp => mcp::serve(context.store()?),
        Command::Pack { behind } => setup::pack(context, *behind),
        Command::Completions { shell } => Ok(reference::completions(context, *shell)),
        Command::Man { dir } => reference::man(context, dir.as_deref()),
        Command::Outward(command) => outward::run(context, command),
        Command::Reshape(command) => reshape::run(context, command),
        Command::Look(look) => sheet::show(context, &look.topic()),
        Command::Library(shelving) => prose::library(context, shelving),
        Command::Errand(errand) => run::errand(context, errand),
        decision => decide::decide(context, decision),
    }
}
