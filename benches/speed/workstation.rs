//! The workstation in a pseudo-terminal of 160 by 48, as the far end of an SSH link sees it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::USUAL;
use crate::book::Book;
use crate::support::model::{Answer, Server};
use crate::support::terminal::*;
use crate::table::{Table, mebibytes, milliseconds, percentile, timed};
use crate::text::filler;

/// How long each spell of typing lasts.
const SPELL: Duration = Duration::from_secs(15);
/// A fast typist: ten characters a second.
const BETWEEN_KEYS: Duration = Duration::from_millis(100);
/// A fast model: a hundred tokens a second.
const BETWEEN_TOKENS: Duration = Duration::from_millis(10);
const WATCHED: Duration = Duration::from_secs(4);

fn open(book: &Book) -> Terminal {
    let terminal = Terminal::open(book, 160, 48);
    // The bottom line is the last of a frame to be sent.
    terminal.shows("Gates").shows(&format!("Chapter {}", book.chapters + 1)).shows("? help");
    terminal
}

/// The processor time of all the process's threads.
fn processor_time(terminal: &Terminal) -> Option<Duration> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", terminal.process())).ok()?.flatten();
    Some(
        threads
            .filter_map(|thread| {
                std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse().ok()
            })
            .map(Duration::from_nanos)
            .sum(),
    )
}

fn rest(terminal: &Terminal) {
    let mut used = None;
    while std::mem::replace(&mut used, processor_time(terminal)) != used {
        sleep(Duration::from_millis(300));
    }
}

fn keys(table: &mut Table<'_>, case: &str, times: Vec<Duration>) {
    let [median, rare] = [50, 99].map(|percent| milliseconds(percentile(times.clone(), percent)));
    table.row(&format!("{case}: median, p99"), format!("{median}, {rare}"));
}

/// Types prose, and reports how long each key takes to move the caret and what it costs in bytes.
fn typing(terminal: &Terminal, book: &Book, table: &mut Table<'_>, case: &str) {
    let count = SPELL.div_duration_f64(BETWEEN_KEYS) as usize;
    sleep(Duration::from_millis(500));
    let before = terminal.seen().bytes.len();
    let press = |c: char| {
        let caret = terminal.seen().parser.screen().cursor_position();
        let moved =
            |seen: &Seen| !seen.parser.screen().hide_cursor() && seen.parser.screen().cursor_position() != caret;
        let time = timed(|| _ = terminal.press(&c.to_string()).until("the caret moves", moved));
        sleep(BETWEEN_KEYS.saturating_sub(time));
        time
    };
    let times = book.filler(77, count).replace("\n\n", "").chars().take(count).map(press).collect();
    keys(table, &format!("Typing {case}"), times);
    table.row(&format!("Bytes a key {case}"), ((terminal.seen().bytes.len() - before) / count).to_string());
}

pub fn measure(book: &mut Book, table: &mut Table<'_>) {
    let (language, last) = (book.language, book.chapters);
    book.connect(&Server::start(move |request| {
        Answer::Slow(filler(language, request.chapter, 20_000), BETWEEN_TOKENS)
    }));
    let first_frame = || {
        let start = Instant::now();
        let _terminal = open(book);
        start.elapsed()
    };
    table.time("First useful frame, with no cache yet", |_| (book.forget(), first_frame()).1);
    book.run("check --all");
    table.time("First useful frame", |_| first_frame());

    let (path, texts) = (format!("chapters/{last:04}.md"), book.texts());
    let mut long = book.read(&path);
    for text in &texts {
        if long.chars().count() < 20_000 {
            long += text.split_once('\n').unwrap().1;
        }
    }
    book.write(&path, &long);
    book.approved_card(last as u32 + 1, "- length: 20000");
    // The run that is measured streams a draft, and must not begin with the ledgers.
    let mut settings: toml::Table = book.read("book.toml").parse().unwrap();
    settings.insert("loop".into(), toml::toml! { extract = false }.into());
    book.write("book.toml", &settings.to_string());

    let terminal = open(book);
    browsing(&terminal, book, table);
    table.time("An outside save shows", |run| {
        rest(&terminal);
        timed(|| {
            book.write(&path, &format!("# Outside save {run}.\n{}", long.split_once('\n').unwrap().1));
            terminal.shows(&format!("Outside save {run}."));
        })
    });
    rest(&terminal);
    let (bytes, used) = (terminal.seen().bytes.len(), processor_time(&terminal).unwrap_or_default());
    sleep(WATCHED);
    let share = 100.0 * processor_time(&terminal).unwrap_or_default().saturating_sub(used).div_duration_f64(WATCHED);
    table.row("Idle: bytes, share of a core", format!("{}, {share:.1}%", terminal.seen().bytes.len() - bytes));

    terminal.press("e").shows("Editing").press(TO_END);
    typing(&terminal, book, table, "at the end of 20,000 characters");
    if last == USUAL {
        terminal.press(TO_TOP).press(&DOWN.repeat(4)).press(&RIGHT.repeat(10));
        typing(&terminal, book, table, "in mid-paragraph");
        streaming(&terminal, book, table);
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", terminal.process())).unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .inspect(|peak| table.row("Peak memory", mebibytes(peak)));
}

/// Ends with the last chapter selected.
fn browsing(terminal: &Terminal, book: &Book, table: &mut Table<'_>) {
    let select = |key: &str, number: usize| {
        sleep(BETWEEN_KEYS / 4);
        // Its title is on screen at once, and the one before it only when it has been judged.
        timed(|| _ = terminal.press(key).shows(&format!("{} → {number}", number - 1)))
    };
    rest(terminal);
    select(UP, book.chapters);
    let there_and_back = (1..=5).map(|step| (UP, step)).chain((0..5).rev().map(|step| (DOWN, step)));
    let times = there_and_back.cycle().take(100).map(|(key, step)| select(key, book.chapters - step)).collect();
    keys(table, "Selecting a chapter", times);
    let opened = |key: &str, words: &str| {
        let time = timed(|| _ = terminal.press(key).shows(words));
        terminal.press(ESCAPE).hides(words);
        rest(terminal);
        time
    };
    for (name, key, words) in SHOWN {
        table.time(name, |_| opened(key, words));
    }
    table.time("Search", |_| opened(&format!("/{}\r", book.queries()[1]), " exact, "));
}

/// What a key opens, and words that show it to be there.
const SHOWN: [(&str, &str, &str); 8] = [
    ("The palette", "\x10", "Commands, chapters"),
    ("The briefing", "b", "Briefing for chapter"),
    ("The log", "L", "Log of operations"),
    ("A chapter's versions", "v", "Compare from"),
    ("The heat map", "H", "Heat map of"),
    ("The story's state", "gs", "The story after"),
    ("The cast", "gc", "named in"),
    ("The health check", "gh", "Health:"),
];

fn streaming(terminal: &Terminal, book: &Book, table: &mut Table<'_>) {
    terminal.press(ESCAPE).hides("Editing").press("r").shows(&format!("drafting chapter {}", book.chapters + 1));
    let bytes = terminal.seen().bytes.len();
    sleep(WATCHED);
    let rate = (terminal.seen().bytes.len() - bytes) as f64 / WATCHED.as_secs_f64();
    table.row("A streaming run", format!("{:.1} kB/s", rate / 1000.0));
    terminal.pick(&book.chapters.to_string()).press("e").shows("Editing").press(TO_END);
    typing(terminal, book, table, "while a run streams");
    assert_eq!(book.json("status")["running"], true, "the run ended before the measurement did");
}
