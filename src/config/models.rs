//! Which model serves which role.

use std::time::Duration;

use serde::Deserialize;

use super::{Config, Folders, variable};
use crate::failed;
use crate::message::Result;

const USUAL_IDLE_SECONDS: u64 = 300;

crate::named_enum! {
    pub enum Role {
        /// Serves every role that has no profile of its own.
        Default = "default",
        Outliner = "outliner",
        Writer = "writer",
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Profile {
    base_url: Option<String>,
    model: Option<String>,
    api_key: Option<Secret>,
    api_key_env: Option<String>,
    idle_seconds: Option<u64>,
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
    pub fn endpoint(&self, role: Role, folders: &Folders) -> Result<Endpoint> {
        let path = &folders.config_file();
        let mut profile = match self.roles.get(&role).or_else(|| self.roles.get(&Role::Default)) {
            Some(name) => {
                self.profiles.get(name).cloned().ok_or_else(|| failed!("error.no_profile", name = name, path = path))?
            }
            None if self.profiles.len() == 1 => self.profiles.values().next().cloned().unwrap_or_default(),
            None => self.profiles.get("default").cloned().unwrap_or_default(),
        };
        // A profile's key is for the profile's server, so another URL starts afresh.
        if let Some(url) = variable("INKGATE_BASE_URL").filter(|url| profile.base_url.as_ref() != Some(url)) {
            profile = Profile { base_url: Some(url), model: profile.model, ..Profile::default() };
        }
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
