//! A profile: one model on one server.

use std::time::Duration;

use serde::Deserialize;

use super::{Folders, JsonMode, LimitField, Provider, variable};
use crate::message::{Message, Result};
use crate::prose::Tokens;
use crate::story::Money;
use crate::{failed, msg};

const USUAL_IDLE_SECONDS: u64 = 300;
const USUAL_CONTEXT: u32 = 32_000;
/// Ollama sets memory aside for all of it.
const OLLAMA_CONTEXT: u32 = 16_384;

/// For a million tokens, in any one currency.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// For input that the provider had cached.
    pub cached: Option<f64>,
}

impl Price {
    pub fn of(self, input: Tokens, output: Tokens) -> Money {
        Money((input.count() as f64 * self.input + output.count() as f64 * self.output) / 1e6)
    }
}

/// What a model can hold and what it costs.
#[derive(Debug, Clone, Copy)]
pub struct Terms {
    pub context: Tokens,
    pub price: Option<Price>,
}

impl Default for Terms {
    /// A smaller model is found out when its server refuses a request.
    fn default() -> Self {
        Self { context: Tokens::new(USUAL_CONTEXT), price: None }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Profile {
    provider: Option<Provider>,
    pub base_url: Option<String>,
    pub model: Option<String>,
    api_key: Option<Secret>,
    api_key_env: Option<Secret>,
    idle_seconds: Option<u64>,
    context: Option<u32>,
    max_output: Option<u64>,
    limit_field: Option<LimitField>,
    json: Option<JsonMode>,
    price: Option<Price>,
    /// Sent as they are. No sampling parameter is sent otherwise, since servers refuse what their
    /// models do not take.
    parameters: toml::Table,
}

#[derive(Clone, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        self.0.trim()
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secret")
    }
}

/// One value, as `doctor` shows it.
#[derive(Debug, Clone)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub source: Message,
}

impl Setting {
    pub(super) fn new(name: &str, value: impl ToString, is_in_file: bool) -> Self {
        let source = if is_in_file { msg!("setting.file") } else { msg!("setting.default") };
        Self { name: name.to_owned(), value: value.to_string(), source }
    }

    pub(super) fn or_from(self, name: &str) -> Self {
        let source = variable(name).map_or(self.source, |_| msg!("setting.variable", name = name));
        Self { source, ..self }
    }
}

#[derive(Debug, Clone)]
pub struct Endpoint {
    /// The profile's.
    pub name: String,
    pub provider: Provider,
    pub base_url: String,
    pub model: String,
    pub key: Option<Secret>,
    /// How long the server may send nothing at all.
    pub idle: Duration,
    pub terms: Terms,
    pub max_output: Option<u64>,
    pub limit_field: LimitField,
    pub json: JsonMode,
    pub parameters: toml::Table,
    /// Each of the above, and where it came from.
    pub settings: Vec<Setting>,
}

impl Endpoint {
    /// One that is being tried out, and is in no file yet. With no key, the provider's variable is read.
    pub fn trial(provider: Provider, url: &str, model: &str, key: &str, folders: &Folders) -> Result<Self> {
        let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let (base_url, model, api_key) = (given(url), Some(model.to_owned()), given(key).map(Secret));
        Profile { provider: Some(provider), base_url, model, api_key, ..Profile::default() }.resolve(
            provider.id(),
            false,
            folders,
        )
    }

    /// The address without any password or query, which may hold a key.
    pub fn shown(url: &str) -> String {
        let (scheme, rest) = url.split_once("://").map_or(("", url), |(scheme, rest)| (scheme, rest));
        let rest = rest.rsplit('@').next().and_then(|rest| rest.split(['?', '#']).next()).unwrap_or_default();
        if scheme.is_empty() { rest.to_owned() } else { format!("{scheme}://{rest}") }
    }
}

impl Profile {
    pub(super) fn at(provider: Option<Provider>, base_url: Option<String>, model: Option<String>) -> Self {
        Self { provider, base_url, model, ..Self::default() }
    }

    pub(super) fn provider(&self) -> Provider {
        self.provider.or(self.base_url.as_deref().map(Provider::of_url)).unwrap_or(Provider::Compatible)
    }

    pub(super) fn terms(&self, overridden: bool) -> Result<Terms> {
        let number = |text: String| text.parse().map_err(|_| failed!("error.context_variable", text = &text));
        let stated = variable("INKGATE_CONTEXT").filter(|_| overridden).map(number).transpose()?.or(self.context);
        let usual = if self.provider() == Provider::Ollama { OLLAMA_CONTEXT } else { USUAL_CONTEXT };
        Ok(Terms { context: Tokens::new(stated.unwrap_or(usual)), price: self.price })
    }

    /// The key, and where it came from. A provider's usual variable is for its own host only.
    fn key(&self, url: &str, overridden: bool) -> Result<Option<(Secret, Message)>> {
        let read = |name: &str| Some((Secret(variable(name)?), msg!("setting.variable", name = name)));
        let is_name = |name: &str| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && (name.len() <= 20 || !name.contains(char::is_lowercase))
        };
        let usual = self.provider().key_variable().filter(|_| self.provider().is_at(url));
        let stated = self.api_key.clone().filter(|key| !key.expose().is_empty());
        match (read("INKGATE_API_KEY").filter(|_| overridden), self.api_key_env.as_ref().map(Secret::expose), stated) {
            (Some(key), ..) => Ok(Some(key)),
            (_, Some(name), _) if read(name).is_none() && !is_name(name) => Err(failed!("error.key_for_name")),
            (_, None, Some(key)) => Ok(Some((key, msg!("setting.file")))),
            (_, name, _) => {
                name.or(usual).map(|name| read(name).ok_or_else(|| failed!("error.no_key", name = name))).transpose()
            }
        }
    }

    /// With `overridden`, the environment has its say.
    pub(super) fn resolve(mut self, name: &str, overridden: bool, folders: &Folders) -> Result<Endpoint> {
        let (path, provider) = (&folders.config_file(), self.provider());
        let base_url = self.base_url.as_deref().or(provider.url()).map(|url| url.trim().to_owned());
        let base_url = base_url.ok_or_else(|| failed!("error.no_model", path = path))?;
        let model = variable("INKGATE_MODEL").filter(|_| overridden).or(self.model.clone());
        let model = model.ok_or_else(|| failed!("error.no_model_name", path = path))?;
        // A limit among the parameters must not lift the one that a cap sets.
        for &field in LimitField::ALL {
            if let Some(limit) = self.parameters.remove(field.id()).and_then(|value| value.as_integer()) {
                (self.max_output, self.limit_field) = (Some(limit.unsigned_abs()), Some(field));
            }
        }
        let usual_field =
            if provider == Provider::OpenAi { LimitField::MaxCompletionTokens } else { LimitField::MaxTokens };
        let limit_field = self.limit_field.unwrap_or(usual_field);
        let json =
            self.json.unwrap_or(if provider == Provider::DeepSeek { JsonMode::Object } else { JsonMode::Schema });
        let idle = self.idle_seconds.unwrap_or(USUAL_IDLE_SECONDS).clamp(1, 86_400);
        let (terms, key) = (self.terms(overridden)?, self.key(&base_url, overridden)?);
        let shown = |setting: Setting, name: &str| if overridden { setting.or_from(name) } else { setting };
        let optional =
            |name, value: Option<String>| Setting::new(name, value.as_deref().unwrap_or("-"), value.is_some());
        let price =
            |price: Price| format!("{} / {} / {}", price.input, price.cached.unwrap_or(price.input), price.output);
        let mut settings = vec![
            shown(Setting::new("provider", provider.id(), self.provider.is_some()), "INKGATE_PROVIDER"),
            shown(Setting::new("base_url", Endpoint::shown(&base_url), self.base_url.is_some()), "INKGATE_BASE_URL"),
            shown(Setting::new("model", &model, true), "INKGATE_MODEL"),
            key.as_ref().map_or(optional("api_key", None), |(_, source)| Setting {
                source: source.clone(),
                ..Setting::new("api_key", "***", true)
            }),
            shown(Setting::new("context", terms.context.count(), self.context.is_some()), "INKGATE_CONTEXT"),
            optional("max_output", self.max_output.map(|limit| limit.to_string())),
            Setting::new("limit_field", limit_field.id(), self.limit_field.is_some()),
            Setting::new("json", json.id(), self.json.is_some()),
            Setting::new("idle_seconds", idle, self.idle_seconds.is_some()),
            optional("price", self.price.map(price)),
        ];
        settings.extend(self.parameters.iter().map(|(name, value)| {
            Setting::new(
                &format!("parameters.{name}"),
                if value.is_str() && name.contains("key") { "***".into() } else { value.to_string() },
                true,
            )
        }));
        Ok(Endpoint {
            name: name.to_owned(),
            key: key.map(|(key, _)| key),
            idle: Duration::from_secs(idle),
            max_output: self.max_output,
            parameters: self.parameters,
            provider,
            base_url,
            model,
            terms,
            limit_field,
            json,
            settings,
        })
    }
}
