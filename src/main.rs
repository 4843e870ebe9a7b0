//! Chooses the entrance. This is the only place that may speak for the author.

use std::process::ExitCode;

use clap::Parser;
use inkgate::cli::{self, Exit, Invocation, Next};
use inkgate::story::{Author, Channel};
use inkgate::tui;

// A whole-book check makes millions of small allocations on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[expect(clippy::disallowed_methods, reason = "the one place that claims authorship")]
fn main() -> color_eyre::Result<ExitCode> {
    color_eyre::install()?;
    let invocation = Invocation::parse();
    let exit = match cli::run(&invocation, invocation.channel().map(Author::claim).as_ref()) {
        Next::Exit(exit) => exit,
        Next::Workstation(folder) => tui::run(&folder, Author::claim(Channel::Workstation))
            .map_or_else(|error| cli::fail(&error), |()| Exit::Done),
    };
    Ok(ExitCode::from(exit as u8))
}
