//! Random operations from every entrance, against a model of what is promised.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::{Random, card, english};
use crate::support::sandbox::Sandbox;
use crate::support::{effort, seeded};

const BANNED: &str = "kraken";

fn text(seed: u64, is_blocked: bool) -> String {
    format!("{}\n\nThe {} rose at bell {seed}.\n", english(seed, 130), if is_blocked { BANNED } else { "heron" })
}

/// Half its drafts are blocked, and its repairs never help.
fn writer(request: &Request) -> Answer {
    let seed = request.chapter * 100 + request.attempt as u64;
    Answer::Text(match request.task.as_str() {
        "outline" => card("Tide", ""),
        "draft" => text(seed, (request.chapter + request.attempt as u64) % 2 == 1),
        _ => text(seed, true),
    })
}

type Texts = BTreeMap<u32, String>;

struct Model {
    book: Sandbox,
    random: Random,
    /// The exact texts that the author has unlocked.
    unlocked: Vec<(u32, String)>,
    /// The promises that a case has put to the test.
    tested: Vec<&'static str>,
}

impl Model {
    fn texts(&self, folder: &str) -> Texts {
        let number = |path: &str| path.strip_circumfix(folder, ".md")?.parse().ok();
        self.book.files().into_iter().filter_map(|(path, text)| Some((number(&path)?, text))).collect()
    }

    /// The first draft that has a block and no unlock for its present text.
    fn held(&self) -> Option<u32> {
        let is_held = |draft: &(u32, String)| draft.1.contains(BANNED) && !self.unlocked.contains(draft);
        self.texts("drafts/").into_iter().find(is_held).map(|(number, _)| number)
    }

    fn any_chapter(&mut self) -> u32 {
        let next = self.texts("chapters/").len() as u32 + 1;
        (next + *self.random.pick(&[0, 1, 1, 1, 1, 2, 2, 3])).saturating_sub(1).max(1)
    }

    fn agent_acts(&mut self, client: &mut Client) {
        let (chapters, drafts, held) = (self.texts("chapters/"), self.texts("drafts/"), self.held());
        let (chapter, prose) = (self.any_chapter(), text(self.random.below(1 << 20) as u64, self.random.below(2) == 0));
        match *self.random.pick(&["run", "run", "submit_draft", "submit_card", "propose", "revise"]) {
            "run" => _ = self.book.run("run --chapters 1 --approve-cards"),
            "revise" => _ = self.book.run(&format!("revise {chapter} Darker --loose")),
            "submit_card" => _ = client.call("submit_card", json!({ "chapter": chapter, "text": card("Ebb", "") })),
            tool => _ = client.call(tool, json!({ "chapter": chapter, "text": prose })),
        }
        assert_eq!(self.texts("chapters/"), chapters, "an agent wrote to chapters/");
        if let Some(held) = held.filter(|_| self.held() == held) {
            let later = |drafts: Texts| drafts.into_keys().filter(|&number| number > held).collect::<Vec<_>>();
            assert_eq!(later(self.texts("drafts/")), later(drafts), "an agent drafted past a block");
            self.tested.push("an agent at a block");
        }
    }

    fn author_acts(&mut self) {
        let (chapter, held) = (self.any_chapter(), self.held());
        let proposals = self.book.json("status")["proposals"].take();
        let proposal = proposals[0].as_str().unwrap_or("P1");
        let verb = *self
            .random
            .pick(&["accept", "accept", "accept", "unlock", "unlock", "reject", "keep", "retry", "apply", "move"]);
        let line = match verb {
            "unlock" => format!("unlock {chapter} --reason meant"),
            "apply" => format!("apply {proposal}"),
            "move" => format!("move 1 --to {}", self.texts("chapters/").len().max(1)),
            _ => format!("{verb} {chapter}"),
        };
        let (before, tip) = (self.book.files(), self.book.git(&["rev-parse", "HEAD"]));
        let ran = self.book.run(&line);
        if verb == "accept" && held.is_some_and(|held| held <= chapter) {
            assert_ne!(ran.code, Some(0), "{line} passed a block");
            self.tested.push("accepting a block");
        }
        if ran.code != Some(0) || self.book.git(&["rev-parse", "HEAD"]) == tip {
            return assert_eq!(self.book.files(), before, "{line} changed files: {ran:#?}");
        }
        if self.random.below(4) == 0 {
            self.book.run("undo").exits(0);
            assert_eq!(self.book.files(), before, "undoing {line}");
            self.tested.push("undo");
        } else if verb == "unlock" {
            self.unlocked.extend(self.texts("drafts/").remove_entry(&chapter));
        }
    }

    fn author_types(&mut self) {
        let chapter = self.any_chapter();
        if let Some(draft) = self.texts("drafts/").get(&chapter) {
            self.book.write(
                &format!("drafts/{chapter:04}.md"),
                &format!("{draft}\nGull {} flew.\n", self.random.below(9999)),
            );
        }
    }

    fn check_cursor(&self) {
        let status = self.book.run("status --json").exits(0).json();
        let is_held = ["repair_draft", "await_quality_gate"].contains(&status["next_action"].as_str().unwrap());
        assert_eq!(is_held.then(|| status["chapter"].as_u64().unwrap() as u32), self.held(), "{status}");
    }
}

#[test]
fn agents_stay_out_of_chapters_blocks_hold_and_undo_is_exact() {
    let mut tested = Vec::new();
    for stream in 0..effort(2, 60) {
        let mut book = Sandbox::with_book("en");
        book.replace("book.toml", "[loop]", &format!("[gates]\nforbid = [\"{BANNED}\"]\n[loop]"));
        book.connect(&Server::start(writer));
        let (mut client, mut model) =
            (Client::of(&book), Model { book, random: seeded(stream), unlocked: Vec::new(), tested });
        for _ in 0..effort(40, 80) {
            match model.random.below(10) {
                0..4 => model.agent_acts(&mut client),
                4..9 => model.author_acts(),
                _ => model.author_types(),
            }
            model.check_cursor();
        }
        model.book.git(&["fsck", "--strict"]);
        tested = model.tested;
    }
    tested.sort_unstable();
    tested.dedup();
    assert_eq!(tested, ["accepting a block", "an agent at a block", "undo"]);
}
