//! A response as the JSON payloads in it, however they are framed.

use std::cell::RefCell;
use std::io::{Error, ErrorKind, Result};

use futures_util::stream::LocalBoxStream;
use futures_util::{AsyncBufReadExt, StreamExt, TryStreamExt};
use reqwest::Response;
use sse_stream::SseByteStream;

use super::failure::root_cause;

/// Each token costs a few hundred bytes of framing, so this is a few hundred thousand tokens.
const LARGEST_STREAM: usize = 96 << 20;
const LARGEST_BODY: usize = 4 << 20;
const TAIL: usize = 4 << 10;

/// The last bytes of a stream as they came.
#[derive(Default)]
pub(super) struct Tail(RefCell<Vec<u8>>);

impl Tail {
    /// Older llama.cpp servers put an error in a field of that name, which is not part of SSE.
    pub fn error(&self) -> Option<String> {
        String::from_utf8_lossy(&self.0.borrow()).lines().find_map(|line| Some(line.strip_prefix("error:")?.to_owned()))
    }
}

/// `by_lines` is one payload a line, and otherwise they are server-sent events.
pub(super) fn payloads(response: Response, by_lines: bool, tail: &Tail) -> LocalBoxStream<'_, Result<String>> {
    let mut size = 0;
    let bytes = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|cause| {
            if cause.is_timeout() { ErrorKind::TimedOut.into() } else { Error::other(root_cause(&cause)) }
        })?;
        let mut tail = tail.0.borrow_mut();
        if tail.len() > 2 * TAIL {
            let surplus = tail.len() - TAIL;
            tail.drain(..surplus);
        }
        tail.extend_from_slice(&chunk);
        size += chunk.len();
        if size > LARGEST_STREAM { Err(ErrorKind::FileTooLarge.into()) } else { Ok::<_, Error>(chunk) }
    });
    if by_lines {
        return bytes.into_async_read().lines().boxed_local();
    }
    let events = SseByteStream::new(bytes).map_err(|cause| Error::other(root_cause(&cause)));
    events.map_ok(|event| event.data.unwrap_or_default()).boxed_local()
}

pub(super) async fn whole(mut response: Response) -> String {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.ok().flatten().filter(|_| bytes.len() < LARGEST_BODY) {
        bytes.extend_from_slice(&chunk);
    }
    String::from_utf8_lossy_owned(bytes)
}
