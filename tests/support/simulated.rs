//! A seeded stand-in for a model, which errs as real ones do. It sees only the HTTP request, and
//! writes by taking unused paragraphs from a supply in the author's manner.

use std::collections::HashMap;
use std::sync::Mutex;

use inkgate::prose::{Language, Scan, Token, Tokens, length_of};
use serde_json::json;

use super::model::{Answer, Request, Server, delta};
use super::prose::{Random, card};

/// In percent. These were fixed before any tuning, and docs/loop.md publishes them.
const SHORT: usize = 25;
const LONG: usize = 10;
const BULKY: usize = 15;
const COPIED: usize = 10;
const HIDDEN_NAME: usize = 10;
const PREAMBLE: usize = 15;
const THINK_TAGS: usize = 15;
const CUT_STREAM: usize = 10;
const RATE_LIMITED: usize = 5;
const MALFORMED_JSON: usize = 10;
const WORSE_REPAIR: usize = 33;

pub fn hidden_person(language: Language) -> &'static str {
    language.pick("Aldous Crane", "闻七川")
}

struct Writer {
    random: Random,
    language: Language,
    supply: Vec<String>,
    next: usize,
    /// What it had still to say when each stream was cut, and the last words before that.
    unsaid: HashMap<(String, u64), (String, String)>,
}

pub fn server(seed: u64, language: Language, supply: Vec<String>) -> Server {
    let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let writer =
        Mutex::new(Writer { next: random.below(supply.len()), random, language, supply, unsaid: HashMap::new() });
    Server::start(move |request| writer.lock().unwrap().answer(request))
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|run| run.trim_matches('.').parse().ok()).collect()
}

/// The paragraphs that a line names, and the other figures in it.
fn figures(line: &str) -> (Vec<usize>, Vec<f64>) {
    let (mut pieces, mut places) = (line.split('¶'), Vec::new());
    let mut rest = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let after = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        places.extend(piece[..piece.len() - after.len()].parse::<usize>().ok().filter(|place| !places.contains(place)));
        rest += after;
    }
    (places, numbers(&rest))
}

impl Writer {
    fn happens(&mut self, percent: usize) -> bool {
        self.random.below(100) < percent
    }

    fn share(&mut self, of: f64, from: usize, to: usize) -> usize {
        (of * (from + self.random.below(to - from + 1)) as f64 / 100.0) as usize
    }

    fn length(&self, text: &str) -> usize {
        length_of(text, self.language) as usize
    }

    /// Whole sentences from its start, about `size` long.
    fn shortened(&self, paragraph: &str, size: usize) -> String {
        let scan = Scan::of(paragraph);
        let ends = scan.sentences().skip(1).map(|sentence| sentence[0].span.start.byte()).chain([paragraph.len()]);
        let heads = ends.map(|end| paragraph[..end].trim_end_matches([' ', '“', '‘', '「', '_', '(']));
        heads.min_by_key(|head| self.length(head).abs_diff(size)).unwrap().to_owned()
    }

    fn prose(&mut self, size: usize) -> Vec<String> {
        let (mut paragraphs, mut left) = (Vec::new(), size.max(1));
        while left > 0 {
            self.next = (self.next + 1) % self.supply.len();
            let whole = &self.supply[self.next];
            paragraphs.push(if self.length(whole) > left { self.shortened(whole, left) } else { whole.clone() });
            left = left.saturating_sub(self.length(whole));
        }
        paragraphs
    }

    fn so_far(&self) -> &'static str {
        self.language.pick("<reply_so_far>", "<已回复的部分>")
    }

    fn naming(&self) -> String {
        let name = hidden_person(self.language);
        self.language.pick(format!(" It was then that {name} came in."), format!("这时{name}走了进来。"))
    }

    /// Paragraphs of the ending that it was shown.
    fn copied(&self, prompt: &str) -> Vec<String> {
        let tag = self.language.pick("<last_written_ending>\n", "<已写部分的结尾>\n");
        let ending = prompt.split_once(tag).and_then(|(_, rest)| rest.split("\n</").next()).unwrap_or_default();
        ending.split("\n\n").map(str::to_owned).collect()
    }

    /// A first draft errs in each way at its own rate. A rewrite has one fault if it is a bad
    /// repair, and otherwise none, which flatters rewriting.
    fn chapter(&mut self, prompt: &str, is_bad_repair: Option<bool>) -> String {
        let line = prompt.lines().rfind(|line| line.starts_with(self.language.pick("Aim for ", "目标"))).unwrap();
        let [target, min, max] = numbers(line)[..] else { panic!("no window in {line}") };
        let (roll, only) = (self.random.below(100), self.random.below(4));
        let [short, long, bulky, copies, names] = match is_bad_repair {
            None => [
                roll < SHORT,
                (SHORT..SHORT + LONG).contains(&roll),
                self.happens(BULKY),
                self.happens(COPIED),
                self.happens(HIDDEN_NAME),
            ],
            Some(is_bad) => [only == 0, only == 1, false, only == 2, only == 3].map(|fault| fault && is_bad),
        };
        let size = match (short, long) {
            (true, _) => self.share(min, 60, 98),
            (_, true) => self.share(max, 103, 135),
            _ => self.share(target, 88, 112),
        };
        let copy = if copies { self.copied(prompt) } else { Vec::new() };
        let mut paragraphs = self.prose(size.saturating_sub(self.length(&copy.concat())));
        if names {
            let (at, naming) = (self.random.below(paragraphs.len()), self.naming());
            paragraphs[at] += &naming;
        }
        paragraphs.splice(..0, copy);
        let lumps = paragraphs.chunks(if bulky { 8 } else { 1 });
        lumps.map(|lump| lump.join(self.language.space())).collect::<Vec<_>>().join("\n\n")
    }

    /// Of a few ways to put a paragraph, the one that best suits a goal about style. It can only
    /// aim at sentence length, paragraph length and speech, and otherwise rewords blindly.
    fn reworded(&mut self, old: &str, goal: &str) -> Vec<String> {
        let says = |english: &str, chinese: &str| goal.contains(english) || goal.contains(chinese);
        let (size, sign) = (self.length(old), if says(": raise", "提高") { -1 } else { 1 });
        let ways: Vec<_> =
            (0..if says("sentence length", "句长") || says("with speech", "对话段落") { 4 } else { 1 })
                .map(|_| self.prose(size))
                .collect();
        let measure = |way: &Vec<String>| {
            let scans = way.iter().map(|paragraph| Scan::of(paragraph));
            match says("with speech", "对话段落") {
                true => 100 * scans.filter(Scan::has_dialogue).count() / way.len(),
                false => size / scans.map(|scan| scan.sentences().count()).sum::<usize>().max(1),
            }
        };
        ways.into_iter().min_by_key(|way| sign * measure(way) as i64).unwrap()
    }

    fn spans(&mut self, prompt: &str, is_bad: bool) -> String {
        let (shown, asked) = prompt.rsplit_once("\n</").unwrap();
        let numbered = shown.lines().filter_map(|line| line.strip_prefix('¶')?.split_once(' '));
        let draft: HashMap<usize, &str> =
            numbered.filter_map(|(number, text)| Some((number.parse().ok()?, text))).collect();
        let mut edits = std::collections::BTreeMap::<(usize, &str), String>::new();
        for goal in asked.lines().filter(|line| line.starts_with("- ") && line.contains('¶')) {
            let ((places, amounts), says) =
                (figures(goal), |english: &str, chinese: &str| goal.contains(english) || goal.contains(chinese));
            let whole = places.iter().map(|place| self.length(draft[place])).sum::<usize>().max(1);
            // Asked for an amount, it gives between 60% and 120% of the middle of the range.
            let amount =
                if let [least, most, ..] = amounts[..] { self.share(least.midpoint(most), 60, 120) } else { 0 };
            for &place in &places {
                let (old, size) = (draft[&place], self.length(draft[&place]));
                let (mark, new) = match () {
                    () if says("- Add ", "合计增加") => ("+", self.prose(amount / places.len())),
                    () if says("- Cut ", "合计删去") => {
                        let left = self.shortened(old, size * whole.saturating_sub(amount) / whole);
                        let tokens = Scan::of(old).tokens;
                        let gone = &tokens[tokens.partition_point(|token| token.span.start.byte() < left.len())..];
                        let words = |tokens: &[Token]| tokens[0].span.through(tokens[tokens.len() - 1].span).of(old);
                        match gone.len() > 12 && !is_bad && !old.contains("{{?}}") {
                            true => ("-", vec![format!("{} … {}", words(&gone[..6]), words(&gone[gone.len() - 6..]))]),
                            false => ("", vec![left]),
                        }
                    }
                    () if old.contains("{{?}}") => {
                        ("", vec![old.replace("{{?}}", self.language.pick("the boy", "小厮"))])
                    }
                    () if edits.contains_key(&(place, "")) => continue,
                    () => ("", self.reworded(old, goal)),
                };
                edits.insert((place, mark), new.join("\n\n"));
            }
        }
        let fault = self.random.below(4);
        let spoil = |((place, mark), new): ((usize, &str), String)| match (is_bad, fault) {
            (false, _) => format!("¶{place}{mark} {new}"),
            (_, 0) => format!("¶{place}{mark} {new}{}", self.naming()),
            (_, 1) => format!("¶{place}{mark} {new} [TODO: {place}]"),
            // As in a bad rewrite, copied text takes the place of new text.
            (_, 2) => format!(
                "¶{place}{mark} {}",
                self.shortened(&self.copied(prompt).join(self.language.space()), self.length(&new).max(120))
            ),
            // The opposite of what was asked: less for more, and more for less.
            _ if mark == "+" => format!("¶{place} {}", self.shortened(draft[&place], 1)),
            _ => format!("¶{place} {}\n\n{new}", draft[&place]),
        };
        edits.into_iter().map(spoil).collect::<Vec<_>>().join("\n\n")
    }

    fn scene(&mut self, prompt: &str, is_bad: bool) -> String {
        let size = self.share(figures(prompt.lines().last().unwrap()).1[0], 88, 112);
        self.prose(size).join("\n\n") + &if is_bad { self.naming() } else { String::new() }
    }

    fn repair(&mut self, prompt: &str) -> String {
        let (is_bad, last) = (self.happens(WORSE_REPAIR), prompt.lines().last().unwrap());
        match (last.contains('¶'), last.contains(self.language.pick("afresh", "一整段戏"))) {
            (true, true) => self.scene(prompt, is_bad),
            (true, false) => self.spans(prompt, is_bad),
            (false, _) => self.chapter(prompt, Some(is_bad)),
        }
    }

    fn reply(&mut self, request: &Request) -> String {
        let (prompt, task) = (request.prompt().split(self.so_far()).next().unwrap().trim(), request.task.as_str());
        let record = match task {
            "ledger" => {
                json!({ "summary": format!("The events of chapter {}.", request.chapter), "tags": [], "facts": [] })
            }
            "review" => json!({ "findings": [], "lessons": [], "questions": [] }),
            "diagnose" => {
                json!({ "diagnosis": "The edits miss their goals.", "strategy": "Take one goal at a time.", "card_change": "" })
            }
            "recap" => return "Much has happened.".into(),
            "outline" => {
                let scenes = "\n## Scenes\n- The quay: she waits\n  - the tide turns\n  - a boat comes\n- The loft: she looks\n  - a key\n  - a knock";
                return card(
                    &format!("Tide {}", request.chapter),
                    &format!("- hidden: {}\n{scenes}", hidden_person(self.language)),
                );
            }
            _ => {
                let text = if task == "draft" { self.chapter(prompt, None) } else { self.repair(prompt) };
                let greeting = self
                    .language
                    .pick("Sure! Here is the chapter you asked for:\n\n", "好的，以下是根据您的要求写的本章内容：\n\n");
                return if self.happens(PREAMBLE) { format!("{greeting}{text}") } else { text };
            }
        };
        let text = record.to_string();
        if self.happens(MALFORMED_JSON) { text.replace("\":", ":").replace('}', "") } else { text }
    }

    fn answer(&mut self, request: &Request) -> Answer {
        if self.happens(RATE_LIMITED) {
            return Answer::Status("429 Too Many Requests\r\nretry-after-ms: 5", "{}".into());
        }
        let key = (request.task.clone(), request.chapter);
        let is_continuation = request.prompt().contains(self.so_far());
        let text = match self.unsaid.remove(&key).filter(|_| is_continuation) {
            // Half the time it starts again a little before the cut.
            Some((said, rest)) => {
                if self.happens(50) {
                    said + &rest
                } else {
                    rest
                }
            }
            None => self.reply(request),
        };
        let thought = if self.happens(THINK_TAGS) { "<think>First the plan, then the words.</think>" } else { "" };
        let end = if self.happens(CUT_STREAM) {
            text.floor_char_boundary(self.random.below(text.len().max(1)))
        } else {
            text.len()
        };
        let letters: Vec<char> = thought.chars().chain(text[..end].chars()).collect();
        let mut events: String = letters.chunks(61).map(|chunk| delta(&chunk.iter().collect::<String>())).collect();
        if end < text.len() {
            let said = &text[text.floor_char_boundary(end.saturating_sub(60))..end];
            self.unsaid.insert(key, (said.to_owned(), text[end..].to_owned()));
        } else {
            let [input, output] = [request.prompt(), &text].map(|text| Tokens::of(text).count());
            let usage = json!({ "prompt_tokens": input, "completion_tokens": output });
            events += &format!(
                "data: {}\n\ndata: [DONE]\n\n",
                json!({ "choices": [{ "finish_reason": "stop" }], "usage": usage })
            );
        }
        Answer::Raw(events, 1 << 14)
    }
}
