//! An OpenAI-compatible server on loopback that does as each test says, down to the byte.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
    /// Empty when the models are being listed.
    pub task: String,
    pub chapter: u64,
    /// Counts from 1 the requests with this task and chapter.
    pub attempt: usize,
}

impl Request {
    pub fn prompt(&self) -> &str {
        self.body["messages"][1]["content"].as_str().unwrap()
    }

    /// The paragraphs that a span repair asks for.
    pub fn targets(&self) -> Vec<usize> {
        let asked = self.prompt().lines().last().unwrap();
        asked
            .split('¶')
            .skip(1)
            .map(|rest| rest.chars().take_while(char::is_ascii_digit).collect::<String>().parse().unwrap())
            .collect()
    }
}

pub enum Answer {
    Text(String),
    /// Text that ends for this reason.
    Finish(String, &'static str),
    /// Text, and then the connection closes.
    Cut(String),
    /// Text, and then nothing until the client goes.
    Stall(String),
    /// Text a few characters at a time, with this pause between.
    Slow(String, Duration),
    /// A status line with any further headers, and a body.
    Status(&'static str, String),
    /// An event stream, sent in pieces of this many bytes.
    Raw(String, usize),
    /// So many keep-alives with this pause between, and then an event stream.
    Patient(Duration, usize, String),
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

pub fn delta(text: &str) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "delta": { "content": text } }] }))
}

fn ending(reason: &str) -> String {
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 100, "completion_tokens": 20 } });
    format!(
        "data: {}\n\ndata: {usage}\n\ndata: [DONE]\n\n",
        json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
    )
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (Arc::clone(&server.requests), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, answer) = (Arc::clone(&requests), Arc::clone(&answer));
                std::thread::spawn(move || {
                    read(&stream, &requests).and_then(|request| send(stream, answer(&request))).is_ok()
                });
            }
        });
        server
    }

    pub fn requests(&self, task: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|request| request.task == task).cloned().collect()
    }
}

fn read(stream: &TcpStream, seen: &Mutex<Vec<Request>>) -> std::io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let headers: HashMap<_, _> = head
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |size| size.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let path = head.first().ok_or(std::io::ErrorKind::UnexpectedEof)?.split(' ').nth(1).unwrap().to_owned();
    let task = headers.get("x-inkgate-task").cloned().unwrap_or_default();
    let chapter = headers.get("x-inkgate-chapter").map_or(0, |number| number.parse().unwrap());
    let mut seen = seen.lock().unwrap();
    let attempt = 1 + seen.iter().filter(|earlier| earlier.task == task && earlier.chapter == chapter).count();
    let request =
        Request { path, headers, body: serde_json::from_slice(&body).unwrap_or_default(), task, chapter, attempt };
    seen.push(request.clone());
    Ok(request)
}

fn send(mut stream: TcpStream, answer: Answer) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    if let Answer::Status(status, body) = &answer {
        return write!(
            stream,
            "HTTP/1.1 {status}\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n{body}"
        );
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")?;
    let (text, pause, last) = match &answer {
        Answer::Raw(events, size) => {
            return events.as_bytes().chunks(*size).try_for_each(|piece| stream.write_all(piece));
        }
        Answer::Patient(pause, count, events) => {
            for _ in 0..*count {
                stream.write_all(b": keep-alive\n\n")?;
                std::thread::sleep(*pause);
            }
            return stream.write_all(events.as_bytes());
        }
        Answer::Text(text) => (text, Duration::ZERO, ending("stop")),
        Answer::Finish(text, reason) => (text, Duration::ZERO, ending(reason)),
        Answer::Slow(text, pause) => (text, *pause, ending("stop")),
        Answer::Cut(text) | Answer::Stall(text) | Answer::Status(_, text) => (text, Duration::ZERO, String::new()),
    };
    let characters: Vec<char> = text.chars().collect();
    for token in characters.chunks(if text.is_ascii() { 4 } else { 2 }) {
        stream.write_all(delta(&token.iter().collect::<String>()).as_bytes())?;
        std::thread::sleep(pause);
    }
    if matches!(answer, Answer::Stall(_)) {
        stream.read_exact(&mut [0])?;
    }
    stream.write_all(last.as_bytes())
}
