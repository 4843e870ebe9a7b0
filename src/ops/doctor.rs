//! Looks over the settings, the models and the book, and connects a model.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::inspect::all_prose;
use crate::config::{Config, Endpoint, Folders, Provider, Role, Setting, Thinking};
use crate::gate::Chain;
use crate::message::{Error, Message, Result};
use crate::model::{Client, Finish, Request};
use crate::plan::prompt::{self, Prompt};
use crate::plan::{self, Cursor};
use crate::prose::Tokens;
use crate::store::Store;
use crate::story::Folder;
use crate::{failed, msg};

/// Long enough for a local server to load its model.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Checkup {
    pub settings: Vec<Setting>,
    pub checks: Vec<Result<Message>>,
}

fn wait_for<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| failed!("error.internal", cause = cause.to_string()))?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}

/// Sends one tiny request, with nothing of any book in it.
async fn probe(endpoint: Endpoint) -> Result<Message> {
    let (prompt, context, start) = (Prompt::probe(), endpoint.terms.context, Instant::now());
    let (client, most) = (Client::new(endpoint)?, Tokens::new(200));
    let request =
        Request { prompt: &prompt, attempt: 1, thinking: Thinking::Off, context, longest: most, allowance: most };
    let reply = tokio::time::timeout(PATIENCE, client.ask(&request, &mut |_| ControlFlow::Continue(()))).await;
    match reply.map_err(|_| failed!("error.model_silent", seconds = PATIENCE.as_secs()))?.finish {
        Finish::Failed(error) | Finish::Cut(error) | Finish::TooLong(error, _) => Err(error),
        _ => Ok(msg!(
            "doctor.answered",
            model = &client.endpoint.model,
            url = client.address(),
            milliseconds = start.elapsed().as_millis() as u64
        )),
    }
}

/// With `offline`, nothing is contacted.
pub fn checkup(book: &Path, folders: &Folders, offline: bool) -> Checkup {
    let store = Store::open(book);
    let settings = store.as_ref().ok().and_then(|store| store.settings().ok());
    let mut checkup = match Config::load(folders) {
        Ok(config) if settings.as_ref().is_some_and(|settings| settings.demo) => {
            Checkup { settings: config.settings(folders), checks: vec![Ok(msg!("run.scripted"))] }
        }
        Ok(config) => of_models(&config, folders, offline),
        Err(error) => Checkup { settings: Vec::new(), checks: vec![Err(error)] },
    };
    checkup.checks.dedup();
    match store.and_then(|store| faults(&store)) {
        Ok(faults) if faults.is_empty() => checkup.checks.push(Ok(msg!("doctor.book"))),
        Ok(faults) => checkup.checks.extend(faults.into_iter().map(Err)),
        // Settings can be looked at before there is any book.
        Err(error) if error.message.key == "error.not_a_book" && book == Path::new(".") => {}
        Err(error) => checkup.checks.push(Err(error)),
    }
    checkup
}

fn of_models(config: &Config, folders: &Folders, offline: bool) -> Checkup {
    let mut names = Vec::new();
    let assigned =
        Role::AGENTS.map(|role| config.endpoint(role, folders)).into_iter().chain(config.fallback(folders).transpose());
    let mut is_new = |name: &String| {
        !names.contains(name) && {
            names.push(name.clone());
            true
        }
    };
    let mut endpoints: Vec<_> = assigned.filter(|one| one.as_ref().map_or(true, |one| is_new(&one.name))).collect();
    endpoints.extend(config.spares(&names, folders));
    let mut settings = Vec::new();
    for endpoint in endpoints.iter().flatten() {
        let named = |own: &Setting| Setting { name: format!("profiles.{}.{}", endpoint.name, own.name), ..own.clone() };
        settings.extend(endpoint.settings.iter().map(named));
    }
    settings.extend(config.settings(folders));
    let check = async |endpoint: Result<Endpoint>| match offline {
        true => Client::new(endpoint?)
            .map(|client| msg!("doctor.untried", model = &client.endpoint.model, url = client.address())),
        false => probe(endpoint?).await,
    };
    let checks = wait_for(async { Ok(futures_util::future::join_all(endpoints.into_iter().map(check)).await) });
    Checkup { settings, checks: checks.unwrap_or_else(|error| vec![Err(error)]) }
}

fn faults(store: &Store) -> Result<Vec<Error>> {
    let snapshot = store.snapshot()?;
    let chain = Chain::new(&snapshot);
    let book = chain.book;
    let mut faults: Vec<Error> = chain.check_files(&all_prose(book))?.into_iter().filter_map(Result::err).collect();
    faults.extend([store.branch().err(), Cursor::of(&chain).err(), book.proposals().err()].into_iter().flatten());
    faults.extend(plan::health::faults(book).into_iter().map(|(_, fault)| fault.clone()));
    for id in plan::pending_cards(book) {
        let faulty = book.card(id)?.filter(|card| !card.by_author && !card.problems.is_empty());
        faults.extend(
            faulty.map(|card| {
                failed!("cursor.card_faulty", path = &book.path(Folder::Cards, id), problems = card.problems)
            }),
        );
    }
    faults.extend(book.unnumbered().iter().map(|path| failed!("error.unnumbered", path = path)));
    for (name, (path, _)) in book.templates()?.iter() {
        let is_known = prompt::bundled(book.settings().language).any(|(known, _)| known == name);
        faults.extend((!is_known).then(|| failed!("error.stray_template", path = path)));
    }
    faults.dedup();
    Ok(faults)
}

/// A model as the user names it. An empty field is the provider's usual one.
#[derive(Clone)]
pub struct Connection {
    pub provider: Provider,
    pub url: String,
    pub key: String,
    pub model: String,
}

impl Connection {
    /// What to tell somebody who is asked for the provider's key.
    pub fn about_key(provider: Provider) -> Message {
        provider.key_variable().map_or_else(|| msg!("connect.any_key"), |name| msg!("connect.key", name = name))
    }

    fn endpoint(&self, folders: &Folders) -> Result<Endpoint> {
        if self.url.is_empty() && self.provider.url().is_none() {
            return Err(failed!("error.model_url", url = ""));
        }
        Endpoint::trial(self.provider, &self.url, &self.model, &self.key, folders)
    }

    /// What the server offers. Not every server says, so only a refused key or connection is an error.
    pub fn models(&self, folders: &Folders) -> Result<Vec<String>> {
        let client = Client::new(self.endpoint(folders)?)?;
        let is_telling = |error: &Error| {
            ["error.model_key", "error.model_key_form", "error.model_connect"].contains(&&*error.message.key)
        };
        wait_for(client.models()).or_else(|error| if is_telling(&error) { Err(error) } else { Ok(Vec::new()) })
    }

    /// Tests it, and only if it answers makes it the default profile.
    pub fn adopt(&self, folders: &Folders) -> Result<Message> {
        let endpoint = self.endpoint(folders)?;
        let (url, answered) = (endpoint.base_url.clone(), wait_for(probe(endpoint))?);
        let name = Config::load(folders)?.free_profile_name(&self.provider.id().replace('.', "-"));
        let fields =
            [("provider", self.provider.id()), ("base_url", &url), ("model", &self.model), ("api_key", &self.key)];
        let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
        let mut settings: Vec<_> =
            fields.map(|(field, value)| (format!("profiles.{name}.{field}"), value.into())).collect();
        settings.push(("roles.default".into(), name.as_str().into()));
        Config::set(folders, &settings)?;
        Ok(msg!("done.connected", answered = answered, name = name, path = &folders.config_file()))
    }
}
