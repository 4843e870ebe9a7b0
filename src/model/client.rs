//! One profile's server: sending, retrying, and reading a reply in the server's dialect.

use std::cell::Cell;
use std::time::Duration;

use futures_util::StreamExt;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::{RequestBuilder, Response, Url};
use serde_json::{Value, json};

use super::failure::{self, Failure, Retry, explanation, root_cause};
use super::manner::Manner;
use super::received::Received;
use super::stream::{self, Tail};
use super::{Finish, Listener, Progress, Reply, Request, anthropic, ollama, openai};
use crate::config::{Endpoint, Provider};
use crate::message::{Arg, Error, Result};
use crate::prose::Tokens;
use crate::{failed, msg};

const RETRIES: u32 = 3;
const PATIENT_RETRIES: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Client {
    pub endpoint: Endpoint,
    base: Url,
    http: reqwest::Client,
    manner: Cell<Manner>,
}

/// A bare host gets `/v1`, and an explicit path is kept. Ollama's own API lies beside its `/v1`.
fn base_of(endpoint: &Endpoint) -> Result<Url> {
    let mut url = Url::parse(&endpoint.base_url)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
        .ok_or_else(|| failed!("error.model_url", url = Endpoint::shown(&endpoint.base_url)))?;
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/messages");
    let path = match endpoint.provider {
        Provider::Ollama => {
            format!("{}/api", ["/v1", "/chat", "/api"].iter().fold(path, |path, end| path.trim_end_matches(end)))
        }
        _ if url.path() == "/" => "/v1".to_owned(),
        Provider::Anthropic if !path.ends_with("/v1") => format!("{path}/v1"),
        _ => path.to_owned(),
    };
    url.set_path(&path);
    Ok(url)
}

fn merge(body: &mut Value, more: Value) {
    match (body, more) {
        (Value::Object(fields), Value::Object(more)) => {
            more.into_iter().for_each(|(name, value)| merge(fields.entry(name).or_insert(Value::Null), value));
        }
        (body, more) => *body = more,
    }
}

impl Client {
    pub fn new(endpoint: Endpoint) -> Result<Self> {
        let base = base_of(&endpoint)?;
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("inkgate/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(20))
            .read_timeout(endpoint.idle)
            .redirect(reqwest::redirect::Policy::none());
        if matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        if base.scheme() == "http" {
            // A machine with no certificate store can still reach a local server.
            builder = builder.tls_certs_only([]);
        }
        let http = builder.build().map_err(|cause| {
            failed!("error.model_connect", url = Endpoint::shown(base.as_str()), cause = root_cause(&cause))
        })?;
        Ok(Self { manner: Cell::new(Manner::of(&endpoint)), endpoint, base, http })
    }

    fn url(&self, leaf: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{leaf}", self.base.path().trim_end_matches('/')));
        url
    }

    fn chat_url(&self) -> Url {
        self.url(match self.endpoint.provider {
            Provider::Anthropic => "messages",
            Provider::Ollama => "chat",
            _ => "chat/completions",
        })
    }

    /// Fit to be shown.
    pub fn address(&self) -> String {
        Endpoint::shown(self.chat_url().as_str())
    }

    /// The names of the models that the server offers.
    pub async fn models(&self) -> Result<Vec<String>> {
        let url = self.url(if self.endpoint.provider == Provider::Ollama { "tags" } else { "models" });
        let response = self.send(self.http.get(url).timeout(Duration::from_secs(20))).await;
        let body = stream::whole(response.map_err(|failure| failure.error)?).await;
        let listed: Value = serde_json::from_str(&body).unwrap_or_default();
        let models = listed["data"].as_array().or(listed["models"].as_array()).into_iter().flatten();
        let names = models.filter_map(|model| model["id"].as_str().or(model["name"].as_str()));
        Ok(names.map(|name| name.trim_start_matches("models/").to_owned()).collect())
    }

    pub async fn ask(&self, request: &Request<'_>, listener: Listener<'_>) -> Reply {
        let mut retries = 0;
        loop {
            let (mut received, manner) = (Received::default(), self.manner.get());
            let outcome = self.exchange(request, manner, &mut received, listener).await;
            let usage = received.usage(request.prompt.tokens(), self.endpoint.terms.price);
            let text = received.cleaner.finish();
            let Failure { error, retry } = match outcome {
                Ok(finish) => return Reply { text, finish, usage },
                Err(failure) => failure,
            };
            let wait = match retry {
                Retry::Shorter(context) => return Reply { text, finish: Finish::TooLong(error, context), usage },
                Retry::Simpler(said) => match manner.conceding(self.endpoint.provider, request, &said) {
                    Some(simpler) => {
                        self.manner.set(simpler);
                        continue;
                    }
                    None => None,
                },
                Retry::Soon | Retry::Patiently(_) if received.generated > Tokens::default() => {
                    return Reply { text, finish: Finish::Cut(error), usage };
                }
                Retry::Soon => (retries < RETRIES).then(|| Duration::from_millis(500 << retries)),
                Retry::Patiently(asked) => {
                    (retries < PATIENT_RETRIES).then(|| asked.unwrap_or(Duration::from_secs(1 << retries)))
                }
                Retry::Never => None,
            };
            let Some(wait) = wait.filter(|&wait| wait <= LONGEST_WAIT) else {
                return Reply { text, finish: Finish::Failed(error), usage };
            };
            retries += 1;
            let seconds = wait.as_secs_f64().ceil() as u64;
            let _ = listener(Progress::Waiting(msg!("run.retrying", cause = error.message, seconds = seconds)));
            tokio::time::sleep(wait).await;
        }
    }

    fn body(&self, request: &Request<'_>, manner: Manner) -> Value {
        let (endpoint, provider) = (&self.endpoint, self.endpoint.provider);
        let mut body = match provider {
            Provider::Anthropic => anthropic::body(manner, request),
            Provider::Ollama => ollama::body(endpoint, manner, request),
            _ => openai::body(provider, manner, request),
        };
        let own = endpoint.parameters.iter().map(|(name, value)| match provider {
            Provider::Ollama => ollama::parameter(name, json!(value)),
            _ => json!({ name: value }),
        });
        let fixed = json!({ "model": endpoint.model, "stream": true, "messages": body["messages"].take() });
        manner
            .thinking(provider, request)
            .into_iter()
            .chain(own)
            .chain([fixed])
            .for_each(|more| merge(&mut body, more));
        body
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Response, Failure> {
        let is_anthropic = self.endpoint.provider == Provider::Anthropic;
        if is_anthropic {
            request = request.header("anthropic-version", anthropic::VERSION);
        }
        if let Some(key) = self.endpoint.key.as_ref().map(|key| key.expose()) {
            let value = HeaderValue::from_str(key).map_err(|_| failed!("error.model_key_form"))?;
            request = if is_anthropic { request.header("x-api-key", value) } else { request.bearer_auth(key) };
        }
        let response = request.send().await.map_err(|cause| match cause {
            _ if cause.is_timeout() && !cause.is_connect() => self.silent().into(),
            _ => Failure {
                error: failed!("error.model_connect", url = self.address(), cause = self.redact(&root_cause(&cause))),
                retry: if cause.is_connect() { Retry::Never } else { Retry::Soon },
            },
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        match status.is_success() {
            true => Ok(response),
            false => {
                Err(failure::of_status(status, &headers, &self.redact(&stream::whole(response).await), &self.address()))
            }
        }
    }

    async fn exchange(
        &self,
        request: &Request<'_>,
        manner: Manner,
        received: &mut Received,
        listener: Listener<'_>,
    ) -> Result<Finish, Failure> {
        let (post, prompt) = (self.http.post(self.chat_url()).json(&self.body(request, manner)), request.prompt);
        let post =
            post.header("X-Inkgate-Task", prompt.task.id()).header("X-Inkgate-Chapter", prompt.chapter.to_string());
        let response = self.send(post).await?;
        let content_type =
            response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let by_lines = self.endpoint.provider == Provider::Ollama;
        if content_type.contains("html") || (content_type.contains("json") && !by_lines) {
            // Some gateways ignore `stream` and answer all at once.
            let early = self.take(&stream::whole(response).await, request, received, listener)?;
            return early.map_or_else(|| received.finish(), Ok);
        }
        let (tail, mut broken) = (Tail::default(), None);
        let mut payloads = stream::payloads(response, by_lines, &tail);
        while let Some(payload) = payloads.next().await {
            match payload.as_deref().map(str::trim) {
                Ok("[DONE]") if tail.error().is_none() => return received.finish(),
                Ok("" | "[DONE]") => {}
                Ok(data) => {
                    if let Some(finish) = self.take(data, request, received, listener)? {
                        return Ok(finish);
                    }
                }
                Err(cause) => {
                    broken = Some(cause.to_string());
                    break;
                }
            }
        }
        match (tail.error(), &received.reason, broken) {
            (Some(error), ..) => Err(failure::of_payload(&self.redact(&error), &self.address())),
            (_, Some(_), _) => received.finish(),
            (_, _, Some(cause)) if cause == std::io::ErrorKind::TimedOut.to_string() => {
                let has_begun = received.generated > Tokens::default();
                Err(Failure { error: self.silent(), retry: if has_begun { Retry::Soon } else { Retry::Never } })
            }
            (_, _, cause) => Err(failure::cut(cause.map_or_else(|| msg!("run.closed_early").into(), Arg::from))),
        }
    }

    /// Takes in one payload. Gives a finish only when no more is wanted.
    fn take(
        &self,
        data: &str,
        request: &Request<'_>,
        received: &mut Received,
        listener: Listener<'_>,
    ) -> Result<Option<Finish>, Failure> {
        let payload: Value =
            serde_json::from_str(data).map_err(|cause| match cause.is_eof() && data.starts_with('{') {
                true => failure::cut(msg!("run.closed_early").into()),
                false => {
                    failed!("error.model_garbled", url = self.address(), said = explanation(&self.redact(data))).into()
                }
            })?;
        if !payload["error"].is_null() || !payload[0]["error"].is_null() {
            return Err(failure::of_payload(&self.redact(data), &self.address()));
        }
        let piece = match self.endpoint.provider {
            Provider::Anthropic => anthropic::read(&payload, received),
            Provider::Ollama => ollama::read(&payload, received),
            _ => openai::read(&payload, received)?,
        };
        received.generated += Tokens::of(piece.text) + Tokens::of(piece.reasoning);
        Ok(match received.cleaner.push(piece.text, listener).is_break() {
            true => Some(Finish::Enough),
            // A server may ignore the limit that it was sent.
            false => (received.generated > request.allowance && received.reason.is_none()).then_some(Finish::Limit),
        })
    }

    fn silent(&self) -> Error {
        failed!("error.model_silent", seconds = self.endpoint.idle.as_secs())
    }

    /// Servers quote a bad key back, and their words go into the journal.
    fn redact(&self, text: &str) -> String {
        let in_query = self.base.query_pairs().map(|(_, value)| value.into_owned());
        let stated = [self.endpoint.key.as_ref().map(|key| key.expose()), self.base.password()];
        let secrets = stated.into_iter().flatten().map(str::to_owned).chain(in_query);
        secrets.filter(|secret| secret.len() >= 6).fold(text.to_owned(), |text, secret| text.replace(&secret, "***"))
    }
}
