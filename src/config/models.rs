//! Which model serves which role.

use std::time::Duration;

use serde::Deserialize;

use super::{Config, Folders, variable};
use crate::failed;
use crate::message::Result;
use crate::prose::Tokens;

const USUAL_IDLE_SECONDS: u64 = 300;

crate::named_enum! {
    pub enum Role {
        /// Serves every role that has no profile of its own.
        Default = "default",
        Outliner = "outliner",
        Writer = "writer",
        Keeper = "keeper",
    }
}

impl Role {
    pub const AGENTS: [Self; 3] = [Self::Outliner, Self::Writer, Self::Keeper];
    /// For a model whose profile does not say. A smaller one is found out when its server refuses a request.
    pub const USUAL_CONTEXT: Tokens = Tokens::new(32_000);
}

/// For a million tokens, in any one currency.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

/// What a model can hold and what it costs.
#[derive(Debug, Clone, Copy)]
pub struct Terms {
    pub context: Tokens,
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Profile {
    base_url: Option<String>,
    model: Option<String>,
    api_key: Option<Secret>,
    api_key_env: Option<String>,
    idle_seconds: Option<u64>,
    context: Option<u32>,
    price: Option<Price>,
    /// Sent as they are. Nothing is sent that the user did not ask for, since servers refuse what
    /// their models do not take.
    parameters: toml::Table,
}

#[derive(Clone, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secret")
    }
}

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub base_url: String,
    pub model: String,
    pub key: Option<Secret>,
    /// How long the server may send nothing at all.
    pub idle: Duration,
    pub parameters: toml::Table,
}

impl Config {
    /// Gives the name in `[roles]` if there is no such profile.
    fn profile(&self, role: Role) -> Result<Profile, &String> {
        let mut profile = match self.roles.get(&role).or_else(|| self.roles.get(&Role::Default)) {
            Some(name) => self.profiles.get(name).cloned().ok_or(name)?,
            None if self.profiles.len() == 1 => self.profiles.values().next().cloned().unwrap_or_default(),
            None => self.profiles.get("default").cloned().unwrap_or_default(),
        };
        // A profile's key is for the profile's server, so another URL starts afresh.
        if let Some(url) = variable("INKGATE_BASE_URL").filter(|url| profile.base_url.as_ref() != Some(url)) {
            profile = Profile { base_url: Some(url), model: profile.model, ..Profile::default() };
        }
        Ok(profile)
    }

    /// Known even with no model configured, so that a briefing can be looked at.
    pub fn terms(&self, role: Role) -> Result<Terms> {
        let profile = self.profile(role).unwrap_or_default();
        let number = |text: String| text.parse().map_err(|_| failed!("error.context_variable", text = &text));
        let context = variable("INKGATE_CONTEXT").map(number).transpose()?.or(profile.context);
        Ok(Terms { context: context.map_or(Role::USUAL_CONTEXT, Tokens::new), price: profile.price })
    }

    pub fn endpoint(&self, role: Role, folders: &Folders) -> Result<Endpoint> {
        let path = &folders.config_file();
        let profile = self.profile(role).map_err(|name| failed!("error.no_profile", name = name, path = path))?;
        let (base_url, model) = match (profile.base_url, variable("INKGATE_MODEL").or(profile.model)) {
            (Some(url), Some(model)) => (url, model),
            (Some(_), None) => return Err(failed!("error.no_model_name", path = path)),
            (None, _) if self.profiles.len() > 1 && self.roles.is_empty() => {
                return Err(failed!("error.no_role", path = path));
            }
            (None, _) => return Err(failed!("error.no_model", path = path)),
        };
        let key = match (variable("INKGATE_API_KEY"), &profile.api_key_env) {
            (Some(key), _) => Some(Secret(key)),
            (None, Some(name)) => Some(Secret(variable(name).ok_or_else(|| failed!("error.no_key", name = name))?)),
            (None, None) => profile.api_key.filter(|key| !key.0.is_empty()),
        };
        let idle = Duration::from_secs(profile.idle_seconds.unwrap_or(USUAL_IDLE_SECONDS).clamp(1, 86_400));
        Ok(Endpoint { base_url, model, key, idle, parameters: profile.parameters })
    }
}
