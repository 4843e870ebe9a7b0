//! Streaming chat completions from any OpenAI-compatible server.

use std::time::Duration;

use futures_util::StreamExt;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response, Url};
use serde_json::{Value, json};
use sse_stream::SseByteStream;

use super::failure::{self, Failure, Retry, explanation, root_cause};
use super::{Cleaner, Finish, Listener, Progress, Reply};
use crate::config::Endpoint;
use crate::message::{Arg, Error, Result};
use crate::plan::prompt::{Prompt, Shape};
use crate::story::Usage;
use crate::{failed, msg};

const RETRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Each token costs a few hundred bytes of framing, so this is a few hundred thousand tokens.
const LARGEST_STREAM: usize = 96 << 20;
const LARGEST_BODY: usize = 4 << 20;

pub struct OpenAi {
    endpoint: Endpoint,
    url: Url,
    http: Client,
}

/// What one request has brought so far.
#[derive(Default)]
struct Received {
    cleaner: Cleaner,
    /// Once anything has been generated, asking again would pay for it twice.
    started: bool,
    reason: Option<String>,
    tokens: Option<(u64, u64)>,
}

/// A bare host gets `/v1`. An explicit path is kept.
fn completions_url(base: &str) -> Result<Url> {
    let mut url = Url::parse(base)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
        .ok_or_else(|| failed!("error.model_url", url = base))?;
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&format!("{}/chat/completions", if url.path() == "/" { "/v1" } else { &path }));
    Ok(url)
}

impl OpenAi {
    pub fn new(endpoint: Endpoint) -> Result<Self> {
        let url = completions_url(&endpoint.base_url)?;
        let mut builder = Client::builder()
            .user_agent(concat!("inkgate/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(20))
            .read_timeout(endpoint.idle)
            .redirect(reqwest::redirect::Policy::none());
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // A machine with no certificate store can still reach a local server.
            builder = builder.tls_certs_only([]);
        }
        let http = builder
            .build()
            .map_err(|cause| failed!("error.model_connect", url = &endpoint.base_url, cause = root_cause(&cause)))?;
        Ok(Self { endpoint, url, http })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    /// The address without any password or query, which may hold a key.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    pub(super) async fn ask(&self, prompt: &Prompt, listener: Listener<'_>) -> Reply {
        let (mut retries, mut body) = (0, self.body(prompt));
        loop {
            let mut received = Received::default();
            let outcome = self.request(prompt, &body, &mut received, listener).await;
            let finish = match outcome {
                Ok(finish) => finish,
                Err(Failure { retry: Retry::Simpler, error }) if simplify(&mut body, &error) => continue,
                Err(Failure { retry: Retry::Shorter(context), error }) => Finish::TooLong(error, context),
                Err(Failure { error, retry }) => {
                    let wait = match retry {
                        Retry::Soon => Some(Duration::from_millis(500 << retries)),
                        Retry::After(asked) => Some(asked),
                        Retry::Never | Retry::Simpler | Retry::Shorter(_) => None,
                    };
                    if let Some(wait) =
                        wait.filter(|&wait| retries < RETRIES && !received.started && wait <= LONGEST_WAIT)
                    {
                        retries += 1;
                        let _ = listener(Progress::Waiting(msg!(
                            "run.retrying",
                            cause = error.message,
                            seconds = wait.as_secs_f64().ceil() as u64
                        )));
                        tokio::time::sleep(wait).await;
                        continue;
                    }
                    Finish::Failed(error)
                }
            };
            let (input_tokens, output_tokens) = received.tokens.unwrap_or_default();
            let calls = u32::from(received.started || received.tokens.is_some());
            let usage =
                Usage { calls, uncounted: calls - u32::from(received.tokens.is_some()), input_tokens, output_tokens };
            return Reply { text: received.cleaner.finish(), finish, usage };
        }
    }

    fn body(&self, prompt: &Prompt) -> Value {
        let mut body = json!({ "stream_options": { "include_usage": true } });
        for (name, value) in &self.endpoint.parameters {
            body[name] = json!(value);
        }
        body["model"] = json!(self.endpoint.model);
        body["stream"] = json!(true);
        body["messages"] =
            json!([{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }]);
        if let Some(schema) = prompt.shape.as_ref().map(Shape::schema) {
            body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": prompt.task.id(), "strict": true, "schema": schema } });
        }
        body
    }

    async fn request(
        &self,
        prompt: &Prompt,
        body: &Value,
        received: &mut Received,
        listener: Listener<'_>,
    ) -> Result<Finish, Failure> {
        let mut request = self.http.post(self.url.clone()).json(body);
        request =
            request.header("X-Inkgate-Task", prompt.task.id()).header("X-Inkgate-Chapter", prompt.chapter.to_string());
        if let Some(key) = &self.endpoint.key {
            request = request.bearer_auth(key.expose());
        }
        let response = request.send().await.map_err(|cause| match cause {
            _ if cause.is_timeout() && !cause.is_connect() => self.silent().into(),
            _ if cause.is_builder() => failed!("error.model_key_form").into(),
            _ => Failure {
                error: failed!("error.model_connect", url = self.address(), cause = root_cause(&cause)),
                retry: if cause.is_connect() { Retry::Never } else { Retry::Soon },
            },
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        if !status.is_success() {
            return Err(failure::of_status(status, &headers, &self.whole_body(response).await, &self.address()));
        }
        let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if content_type.contains("json") || content_type.contains("html") {
            // Some gateways ignore `stream` and answer all at once.
            let early = self.take(&self.whole_body(response).await, received, listener)?;
            return early.map_or_else(|| finish_of(received.reason.as_deref().unwrap_or("stop")), Ok);
        }
        self.read_stream(response, received, listener).await
    }

    fn silent(&self) -> Error {
        failed!("error.model_silent", seconds = self.endpoint.idle.as_secs())
    }

    /// Servers quote a bad key back, and their words go into the journal.
    fn redact(&self, text: &str) -> String {
        self.endpoint
            .key
            .as_ref()
            .filter(|key| key.expose().len() >= 8)
            .map_or_else(|| text.to_owned(), |key| text.replace(key.expose(), "***"))
    }

    async fn whole_body(&self, mut response: Response) -> String {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.ok().flatten().filter(|_| bytes.len() < LARGEST_BODY) {
            bytes.extend_from_slice(&chunk);
        }
        self.redact(&String::from_utf8_lossy(&bytes))
    }

    async fn read_stream(
        &self,
        response: Response,
        received: &mut Received,
        listener: Listener<'_>,
    ) -> Result<Finish, Failure> {
        let mut size = 0;
        let bytes = response.bytes_stream().map(|chunk| {
            let chunk = chunk.map_err(|cause| {
                if cause.is_timeout() {
                    std::io::ErrorKind::TimedOut.into()
                } else {
                    std::io::Error::other(root_cause(&cause))
                }
            })?;
            size += chunk.len();
            if size > LARGEST_STREAM {
                Err(std::io::ErrorKind::FileTooLarge.into())
            } else {
                Ok::<_, std::io::Error>(chunk)
            }
        });
        let mut events = std::pin::pin!(SseByteStream::new(bytes));
        let mut broken = None;
        while let Some(event) = events.next().await {
            match event.map(|event| event.data.unwrap_or_default()) {
                Ok(data) if data.trim() == "[DONE]" => return finish_of(received.reason.as_deref().unwrap_or("stop")),
                Ok(data) if data.trim().is_empty() => {}
                Ok(data) => {
                    if let Some(finish) = self.take(&data, received, listener)? {
                        return Ok(finish);
                    }
                }
                Err(cause) => {
                    broken = Some(root_cause(&cause));
                    break;
                }
            }
        }
        match (&received.reason, broken) {
            (Some(reason), _) => finish_of(reason),
            (None, Some(cause)) if cause == std::io::ErrorKind::TimedOut.to_string() => Err(self.silent().into()),
            (None, cause) => {
                let cause = cause.map_or_else(|| msg!("run.closed_early").into(), Arg::from);
                Err(Failure { error: failed!("error.model_cut", cause = cause), retry: Retry::Soon })
            }
        }
    }

    /// Takes in one payload. Gives a finish only when the listener has heard enough.
    fn take(&self, data: &str, received: &mut Received, listener: Listener<'_>) -> Result<Option<Finish>, Failure> {
        let payload: Value = serde_json::from_str(data).map_err(|_| {
            failed!("error.model_garbled", url = self.address(), said = explanation(&self.redact(data)))
        })?;
        if !payload["error"].is_null() {
            return Err(Failure {
                error: failed!("error.model_cut", cause = explanation(&self.redact(data))),
                retry: Retry::Soon,
            });
        }
        let usage = &payload["usage"];
        received.tokens = usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64()).or(received.tokens);
        let choice = &payload["choices"][0];
        let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        let field = |name: &str| delta[name].as_str().filter(|text| !text.is_empty());
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            received.reason = Some(reason.to_owned());
        }
        if let Some(refusal) = field("refusal") {
            return Err(failed!("error.model_declined", said = explanation(refusal)).into());
        }
        received.started |= ["content", "reasoning", "reasoning_content"].into_iter().any(|name| field(name).is_some());
        Ok(field("content")
            .and_then(|text| received.cleaner.push(text, listener).break_value())
            .map(|()| Finish::Enough))
    }
}

/// Drops an optional field that the server may not know. False if there is none left to blame.
fn simplify(body: &mut Value, refusal: &Error) -> bool {
    let blames_usage =
        refusal.message.args.iter().any(|(_, arg)| matches!(arg, Arg::Text(said) if said.contains("stream_options")));
    let field = if blames_usage { "stream_options" } else { "response_format" };
    body.as_object_mut().and_then(|fields| fields.remove(field)).is_some()
}

fn finish_of(reason: &str) -> Result<Finish, Failure> {
    match reason {
        "length" | "max_tokens" => Ok(Finish::Limit),
        "content_filter" => Err(failed!("error.model_declined", said = reason).into()),
        "error" | "aborted" | "insufficient_system_resource" => Err(failed!("error.model_cut", cause = reason).into()),
        _ => Ok(Finish::Complete),
    }
}
