//! The demo's model. It replays replies from `assets/demo`, and contacts nothing.

use std::time::Duration;

use include_dir::{Dir, include_dir};

use super::{Finish, Listener, Progress, Reply};
use crate::failed;
use crate::plan::prompt::Prompt;
use crate::prose::Language;
use crate::story::Usage;

static REPLIES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/demo/replies");
const BYTES_A_CHUNK: usize = 12;
const PACE: Duration = Duration::from_millis(30);

pub struct Script {
    pub language: Language,
    /// Streams at a reading pace, rather than at once.
    pub paced: bool,
}

impl Script {
    /// Past the last scripted attempt, the last reply is given again.
    fn reply(&self, prompt: &Prompt, attempt: usize) -> Option<&'static str> {
        let name = |attempt| format!("{}/{}-{}-{attempt}.md", self.language.id(), prompt.task.id(), prompt.chapter);
        (1..=attempt).rev().find_map(|attempt| REPLIES.get_file(name(attempt)))?.contents_utf8()
    }

    pub(super) async fn ask(&self, prompt: &Prompt, attempt: usize, listener: Listener<'_>) -> Reply {
        let Some(text) = self.reply(prompt, attempt) else {
            let error = failed!("error.unscripted", task = prompt.task.name(), chapter = prompt.chapter);
            return Reply { text: String::new(), finish: Finish::Failed(error), usage: Usage::default() };
        };
        let (mut sent, mut finish) = (0, Finish::Complete);
        while sent < text.len() && finish == Finish::Complete {
            let start = sent;
            sent = text.ceil_char_boundary(sent + BYTES_A_CHUNK);
            if listener(Progress::Text(&text[start..sent])).is_break() {
                finish = Finish::Enough;
            }
            if self.paced && prompt.shape.is_none() {
                tokio::time::sleep(PACE).await;
            }
        }
        Reply { text: text[..sent].to_owned(), finish, usage: Usage { calls: 1, unpriced: 1, ..Usage::default() } }
    }
}
