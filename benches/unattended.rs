//! Drives the simulated writer through 30 chapters for each seed, with span repair and with whole
//! rewrites. Arguments: the first seed, the number of seeds, and novels to use in place of the usual two.

#[path = "../tests/support/mod.rs"]
mod support;

use std::path::PathBuf;

use inkgate::formats::{Manuscript, is_chapter_heading};
use inkgate::prose::{self, Language};
use rayon::prelude::*;
use support::unattended::{Trial, trial};

const CHAPTERS: usize = 30;
const NOVELS: [&str; 2] = ["zh/hongloumeng.txt", "en/moby-dick.txt"];

fn main() {
    let corpus = PathBuf::from(std::env::var_os("INKGATE_CORPUS").expect("INKGATE_CORPUS names the corpus"));
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let number = |index: usize, usual: u64| arguments.get(index).map_or(usual, |text| text.parse().unwrap());
    let (first, count) = (number(0, 1), number(1, 20));
    let novels =
        arguments.get(2..).filter(|novels| !novels.is_empty()).map_or(NOVELS.map(String::from).into(), <[_]>::to_vec);
    println!(
        "| Language | Repair | Seeds with all {CHAPTERS} | Chapters passed | Blocked at first | Free fixes | Paid attempts | Kept but worse | Repair tokens a chapter, out / in | All tokens a chapter |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for novel in novels {
        let units = Manuscript::read(&corpus.join(novel), None).unwrap().chapters;
        let all =
            units.iter().flat_map(|unit| prose::paragraphs(&unit.text).map(|line| line.span.of(&unit.text).trim()));
        let paragraphs: Vec<String> = all.filter(|text| !is_chapter_heading(text)).map(str::to_owned).collect();
        let language = Language::of(&paragraphs.concat());
        for repair in ["spans", "rewrite"] {
            let run = |seed| {
                let (trial, book) = trial(language, &paragraphs, CHAPTERS, seed, repair);
                if trial.passed < CHAPTERS {
                    let stuck = &book.json("status")["chapter"];
                    eprintln!(
                        "seed {seed}, {repair}: {}\n{}",
                        trial.outcome,
                        book.run(&format!("attempts {stuck}")).stdout
                    );
                }
                trial
            };
            let trials: Vec<Trial> = (first..first + count).into_par_iter().map(run).collect();
            let sum = |of: fn(&Trial) -> usize| trials.iter().map(of).sum::<usize>();
            let drafted = sum(|one| (one.passed + 1).min(CHAPTERS));
            println!(
                "| {} | {repair} | {} of {count} | {} | {} | {} | {} | {} | {} / {} | {} |",
                language.pick("English", "Chinese"),
                sum(|one| usize::from(one.passed == CHAPTERS)),
                sum(|one| one.passed),
                sum(|one| one.blocked_at_first),
                sum(|one| one.free_fixes),
                sum(|one| one.paid_attempts),
                sum(|one| one.kept_but_worse),
                sum(|one| one.repair_output as usize) / drafted,
                sum(|one| one.repair_input as usize) / drafted,
                sum(|one| one.tokens as usize) / drafted,
            );
        }
    }
}
