//! One unattended run of the simulated writer, with style hard against the start of a novel.

use inkgate::gate::{Chain, failure_score, new_blocks};
use inkgate::prose::{Language, length_of};
use inkgate::store::Store;
use inkgate::story::{Folder, Task};

use super::sandbox::Sandbox;
use super::simulated;

const BASELINE: usize = 24;

#[derive(Debug, Default)]
pub struct Trial {
    pub outcome: String,
    pub passed: usize,
    pub blocked_at_first: usize,
    pub free_fixes: usize,
    pub paid_attempts: usize,
    pub kept_but_worse: usize,
    pub repair_output: u64,
    pub repair_input: u64,
    pub tokens: u64,
}

/// The first of `paragraphs` are the author's chapters, and the writer draws on the rest.
pub fn trial(language: Language, paragraphs: &[String], chapters: usize, seed: u64, repair: &str) -> (Trial, Sandbox) {
    let (mut book, mut paragraphs) = (Sandbox::with_book(language.id()), paragraphs.iter().cloned());
    let [min, target, max] = language.pick([1200, 1500, 2000], [2000, 2500, 3300]);
    book.write(
        "book.toml",
        &format!(
            "format = 1\nid = \"b\"\ntitle = \"Low Water\"\nlanguage = \"{}\"\n[length]\nmin = {min}\ntarget = {target}\nmax = {max}\n\
             [style]\nhard = true\n[loop]\nrepair = \"{repair}\"\n",
            language.id()
        ),
    );
    book.write("cast/hidden.md", &format!("# {}\n", simulated::hidden_person(language)));
    for number in 1..=BASELINE {
        let mut text = format!("# {number}\n");
        while length_of(&text, language) < target {
            text += &format!("\n{}\n", paragraphs.next().unwrap());
        }
        book.write(&format!("chapters/{number:04}.md"), &text);
    }
    let server = simulated::server(seed, language, paragraphs.collect());
    book.connect(&server);
    let ran = book.json(&format!("run --chapters {chapters} --approve-cards"));
    let mut trial = Trial {
        outcome: format!(
            "{} {}",
            ran["outcome"].as_str().unwrap(),
            ran["message"].as_str().filter(|_| ran["outcome"] != "cleared").unwrap_or("")
        ),
        passed: ran["drafted"].as_array().unwrap().len(),
        ..Trial::default()
    };
    let store = Store::open(&book.book).unwrap();
    let snapshot = store.snapshot().unwrap();
    let chain = Chain::new(&snapshot);
    for id in chain.book.ids(Folder::Drafts) {
        let work = chain.book.work(id).unwrap();
        trial.blocked_at_first += usize::from(!work.attempts.is_empty());
        for attempt in &work.attempts {
            *if attempt.strategy.is_free() { &mut trial.free_fixes } else { &mut trial.paid_attempts } += 1;
            // Judged again from the stored texts, and not taken from the run's own account.
            let change = &chain.book.revision(attempt.revision).unwrap().changes[0];
            let [before, after] = [&change.base, &change.text].map(|text| chain.check_candidate(id, text).unwrap());
            let is_worse = failure_score(&after) >= failure_score(&before) || !new_blocks(&before, &after).is_empty();
            trial.kept_but_worse += usize::from(attempt.kept && is_worse);
        }
        for call in &work.calls {
            let is_repair = u64::from(matches!(call.task, Task::Repair | Task::Diagnose));
            trial.repair_output += is_repair * call.usage.output_tokens;
            trial.repair_input += is_repair * call.usage.input_tokens;
            trial.tokens += call.usage.tokens();
        }
    }
    (trial, book)
}
