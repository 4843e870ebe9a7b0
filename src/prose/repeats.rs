//! Sentences that a chapter has already used.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::scan::mix;
use super::{Scan, Span, Voice};

/// A run of consecutive sentences, each of which stood earlier in the chapter.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    pub span: Span,
    pub tokens: u32,
    /// The tokens outside closed quotes.
    pub narration: u32,
    /// How often its most used sentence has now occurred.
    pub times: u32,
    /// It is a whole paragraph, the same as the paragraph before.
    pub doubled: bool,
}

#[derive(Default)]
pub(super) struct RepeatFinder {
    seen: FxHashMap<u64, u32>,
    previous_paragraph: u64,
    in_run: bool,
    pub found: Vec<Repeat>,
}

impl RepeatFinder {
    pub fn read(&mut self, scan: &Scan, shortest: usize) {
        let mut paragraph = 0;
        for sentence in scan.sentences() {
            let hash = sentence.iter().fold(0, |hash, token| mix(hash, token.hash));
            paragraph = mix(paragraph, hash);
            let times = self.seen.entry(hash).and_modify(|times| *times += 1).or_insert(1);
            // A short sentence can lengthen a run but cannot start one.
            let long = sentence.len() >= shortest;
            let was_in_run = self.in_run;
            self.in_run = *times > 1 && (long || was_in_run);
            if !self.in_run {
                continue;
            }
            let span = sentence[0].span.through(sentence[sentence.len() - 1].span);
            if !was_in_run {
                self.found.push(Repeat { span, tokens: 0, narration: 0, times: 0, doubled: false });
            }
            if let Some(run) = self.found.last_mut() {
                run.span.end = span.end;
                run.tokens += sentence.len() as u32;
                run.narration +=
                    sentence.iter().filter(|token| scan.voice_at(token.span.start) != Voice::Quoted).count() as u32;
                run.times = run.times.max(if long { *times } else { 0 });
            }
        }
        if let Some(run) = self.found.last_mut().filter(|_| self.in_run && paragraph == self.previous_paragraph) {
            run.doubled = true;
        }
        self.previous_paragraph = paragraph;
    }
}
