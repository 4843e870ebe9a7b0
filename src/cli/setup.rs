//! `doctor`, `connect` and `prompts`.

use std::io::IsTerminal;

use clap::Args;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{Context, Exit};
use crate::agent::process;
use crate::config::{self, Folders, Provider};
use crate::message::{Message, Result};
use crate::ops::doctor::{self, Connection};
use crate::plan::prompt;
use crate::present::Entrance;
use crate::prose::narrow;
use crate::{failed, msg};

const MOST_LISTED: usize = 40;

#[derive(Debug, Args)]
#[command(
    after_help = "At a terminal it asks for what is left out. Otherwise the key is read from the provider's usual variable."
)]
pub struct Connect {
    /// openai, anthropic, deepseek, openrouter, gemini, ollama, llama.cpp or compatible
    #[arg(value_parser = |id: &str| Provider::from_id(id).ok_or("see --help for the providers"))]
    provider: Option<Provider>,
    model: Option<String>,
    /// The server, if it is not the provider's usual one
    #[arg(long)]
    url: Option<String>,
}

#[derive(Debug, Args)]
pub struct Prompts {
    name: Option<String>,
    /// Copy it to your config folder, where your changes to it take effect
    #[arg(long, requires = "name")]
    copy: bool,
}

pub(super) fn doctor(context: &Context<'_>, offline: bool) -> Result<Exit> {
    let (out, folders) = (&context.out, Folders::find()?);
    let checkup = doctor::checkup(context.book, &folders, offline);
    out.tell(&msg!("doctor.settings", path = &folders.config_file()));
    let width = checkup.settings.iter().map(|setting| setting.name.width()).max().unwrap_or(0);
    let mut settings = Vec::new();
    for config::Setting { name, value, source } in &checkup.settings {
        out.line(&format!("  {name}{}  {value}  ({})", " ".repeat(width - name.width()), out.words.say(source)));
        settings.push(json!({ "name": name, "value": value, "source": out.words.say(source) }));
    }
    let mut checks = Vec::new();
    for result in &checkup.checks {
        let (mark, message) = result.as_ref().map_or_else(|error| ('✗', &error.message), |message| ('✓', message));
        out.line(&format!("{mark} {}", out.explain(message)));
        let next = out.words.next_step(message, Entrance::CommandLine);
        checks.push(json!({ "ok": result.is_ok(), "message": out.words.say(message), "next": next }));
    }
    out.document(&json!({ "settings": settings, "checks": checks }));
    Ok(if checkup.checks.iter().all(Result::is_ok) { Exit::Done } else { Exit::Stopped })
}

/// Lists `names`, and takes one's number or any other words.
fn choose(context: &Context<'_>, question: &Message, names: &[String]) -> Result<String> {
    let (out, shown) = (&context.out, names.iter().take(MOST_LISTED).filter(|_| std::io::stdin().is_terminal()));
    shown.zip(1..).for_each(|(name, number)| out.aside(&format!("{number:>3}  {name}")));
    let answer = out.ask(question).filter(|answer| !answer.is_empty()).ok_or_else(|| failed!("error.no_connection"))?;
    let number = answer.chars().map(narrow).collect::<String>().parse::<usize>().ok();
    Ok(number.and_then(|number| names.get(number.checked_sub(1)?)).cloned().unwrap_or(answer))
}

pub(super) fn connect(context: &Context<'_>, connect: &Connect) -> Result<Exit> {
    let (out, folders) = (&context.out, Folders::find()?);
    let known: Vec<String> = Provider::ALL.iter().map(|provider| provider.id().to_owned()).collect();
    let asked = || {
        Provider::from_id(&choose(context, &msg!("connect.provider"), &known)?)
            .ok_or_else(|| failed!("error.no_connection"))
    };
    let provider = connect.provider.map_or_else(asked, Ok)?;
    let is_asking = connect.model.is_none();
    let question = msg!("connect.url", usual = provider.url().unwrap_or("https://host/v1"));
    let url = connect
        .url
        .clone()
        .or_else(|| (is_asking && provider.key_variable().is_none()).then(|| out.ask(&question)).flatten())
        .unwrap_or_default();
    let key =
        if is_asking { out.ask_unseen(&Connection::about_key(provider)).unwrap_or_default() } else { String::new() };
    let mut connection = Connection { provider, url, key, model: connect.model.clone().unwrap_or_default() };
    if is_asking {
        connection.model = choose(context, &msg!("connect.model"), &connection.models(&folders)?)?;
    }
    let done = connection.adopt(&folders)?;
    out.tell(&done);
    out.document(&json!({ "connected": connection.model, "message": out.words.say(&done) }));
    Ok(Exit::Done)
}

pub(super) fn prompts(context: &Context<'_>, prompts: &Prompts) -> Result<Exit> {
    let (out, folders) = (&context.out, Folders::find()?);
    let language = context.store().and_then(|store| store.settings()).map_or(out.words.language, |book| book.language);
    let own = folders.templates(language)?;
    let Some(name) = prompts.name.as_ref().map(|name| name.trim_end_matches(".j2").to_lowercase()) else {
        let all: Vec<_> =
            prompt::bundled(language).map(|(name, _)| (name, own.get(name).map(|(path, _)| path))).collect();
        all.iter()
            .for_each(|(name, path)| out.line(format!("{name:<14}{}", path.map_or("", String::as_str)).trim_end()));
        out.aside(&out.explain(&msg!("done.prompts")));
        out.document(&json!({ "prompts": all.iter().map(|(name, path)| json!({ "name": name, "path": path })).collect::<Vec<_>>() }));
        return Ok(Exit::Done);
    };
    let usual = prompt::bundled(language).find(|(known, _)| *known == name).map(|(_, text)| text);
    let text = own
        .get(&name)
        .map(|(_, text)| text.as_str())
        .or(usual)
        .ok_or_else(|| failed!("error.no_template", name = &name))?;
    let path = folders.prompts(language).join(format!("{name}.j2"));
    if prompts.copy {
        if !own.contains_key(&name) {
            config::write_text(&path, text)?;
        }
        out.tell(&msg!("done.prompt_copied", path = &path));
    } else {
        out.line(text.trim_end());
    }
    out.document(
        &json!({ "name": name, "text": text, "path": (prompts.copy || own.contains_key(&name)).then_some(path) }),
    );
    Ok(Exit::Done)
}

pub(super) fn pack(context: &Context<'_>, behind: bool) -> Result<Exit> {
    if behind {
        process::leave_terminal();
        rustix::process::nice(19).ok();
    }
    let store = context.store()?;
    store.settings()?;
    let count = store.pack()?;
    context.out.tell(&msg!("done.packed", count = count));
    context.out.document(&json!({ "packed": count }));
    Ok(Exit::Done)
}
