//! The workstation in a pseudo-terminal of 160 by 48, as the far end of an SSH link sees it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::book::filler;
use crate::support::model::{Answer, Server};
use crate::support::sandbox::Sandbox;
use crate::support::terminal::*;
use crate::{Table, median, milliseconds, percentile, timed};

/// How long each spell of typing lasts.
const SPELL: Duration = Duration::from_secs(30);
/// A fast typist: ten characters a second.
const BETWEEN_KEYS: Duration = Duration::from_millis(100);
/// A slow one, whose keys share the cost of fresh metrics with fewer others.
const BETWEEN_SLOW_KEYS: Duration = Duration::from_millis(600);
/// A fast model: a hundred tokens a second.
const BETWEEN_TOKENS: Duration = Duration::from_millis(10);
const IDLE: Duration = Duration::from_secs(5);

fn open(book: &Sandbox) -> Terminal {
    let terminal = Terminal::open(book, 160, 48);
    // The bottom line is the last of a frame to be sent.
    terminal.shows("Gates").shows("Chapter 1001").shows("? help");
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

/// Types prose, and reports how long each key takes to move the caret and what it costs in bytes.
fn typing(terminal: &Terminal, language: &str, table: &Table, case: &str, pace: Duration) {
    let keys = SPELL.div_duration_f64(pace) as usize;
    sleep(Duration::from_millis(500));
    let before = terminal.seen().bytes.len();
    let press = |c: char| {
        let caret = terminal.seen().parser.screen().cursor_position();
        let moved =
            |seen: &Seen| !seen.parser.screen().hide_cursor() && seen.parser.screen().cursor_position() != caret;
        let time = timed(|| _ = terminal.press(&c.to_string()).until("the caret moves", moved));
        sleep(pace.saturating_sub(time));
        time
    };
    let times: Vec<Duration> = filler(language, 77, keys).replace("\n\n", "").chars().take(keys).map(press).collect();
    table.row(
        &format!("key to frame, {case}"),
        &format!("{} median, {} p99", milliseconds(percentile(times.clone(), 50)), milliseconds(percentile(times, 99))),
    );
    table.row(&format!("bytes a key, {case}"), &((terminal.seen().bytes.len() - before) / keys).to_string());
}

pub fn measure(mut book: Sandbox, language: &'static str, table: &Table) {
    book.connect(&Server::start(move |request| {
        Answer::Slow(filler(language, request.chapter, 20_000), BETWEEN_TOKENS)
    }));
    let first_frame = |cached: bool| {
        median(|_| {
            if !cached {
                std::fs::remove_file(book.book.join(".git/inkgate/features.cache")).ok();
            }
            let start = Instant::now();
            let _terminal = open(&book);
            start.elapsed()
        })
    };
    table.time("first useful frame, no cache", first_frame(false));
    book.run("check --all");
    table.time("first useful frame", first_frame(true));

    let mut long = book.read("chapters/1000.md");
    for number in 1.. {
        if long.chars().count() >= 20_000 {
            break;
        }
        long += book.read(&format!("chapters/{number:04}.md")).split_once('\n').unwrap().1;
    }
    book.write("chapters/1000.md", &long);
    book.approved_card(1001, "- length: 20000");
    // The run that is measured streams a draft, and must not begin with the ledgers.
    let mut settings: toml::Table = book.read("book.toml").parse().unwrap();
    settings.insert("loop".into(), toml::toml! { extract = false }.into());
    book.write("book.toml", &settings.to_string());
    let terminal = open(&book);
    terminal.press(UP).shows("Chapter 1000");
    table.row(
        "an outside save shows in",
        &milliseconds(median(|run| {
            sleep(Duration::from_millis(300));
            timed(|| {
                book.write("chapters/1000.md", &format!("Outside save {run}.\n\n{long}"));
                terminal.shows(&format!("Outside save {run}."));
            })
        })),
    );

    terminal.settled();
    let (bytes, used) = (terminal.seen().bytes.len(), processor_time(&terminal));
    sleep(IDLE);
    let share = processor_time(&terminal)
        .zip(used)
        .map(|(now, then)| 100.0 * now.saturating_sub(then).as_secs_f64() / IDLE.as_secs_f64());
    table.row(
        "idle",
        &format!("{} bytes, {:.3}% of a core", terminal.seen().bytes.len() - bytes, share.unwrap_or(f64::NAN)),
    );

    terminal.press("e").shows("Editing").press(TO_END);
    typing(&terminal, language, table, "at the end of 20,000 characters", BETWEEN_KEYS);
    typing(&terminal, language, table, "at the end, slowly", BETWEEN_SLOW_KEYS);
    terminal.press(TO_TOP).press(&DOWN.repeat(4)).press(&RIGHT.repeat(10));
    typing(&terminal, language, table, "in mid-paragraph", BETWEEN_KEYS);
    typing(&terminal, language, table, "in mid-paragraph, slowly", BETWEEN_SLOW_KEYS);

    terminal.press(ESCAPE).hides("Editing").press("r").shows("drafting chapter 1001");
    let (bytes, watched) = (terminal.seen().bytes.len(), Duration::from_secs(10));
    sleep(watched);
    table.row(
        "a streaming run",
        &format!("{:.1} kB/s", (terminal.seen().bytes.len() - bytes) as f64 / watched.as_secs_f64() / 1000.0),
    );
    let open_and_close = |_| {
        sleep(BETWEEN_KEYS);
        let time = timed(|| _ = terminal.press("m").until("the menu", |seen| !seen.parser.screen().hide_cursor()));
        terminal.press(ESCAPE).until("no menu", |seen| seen.parser.screen().hide_cursor());
        time
    };
    let times: Vec<Duration> = (0..100).map(open_and_close).collect();
    table.row(
        "key to frame, a menu over the stream",
        &format!("{} median, {} p99", milliseconds(percentile(times.clone(), 50)), milliseconds(percentile(times, 99))),
    );
    terminal.pick("1000").press("e").shows("Editing").press(TO_END);
    typing(&terminal, language, table, "while a run streams", BETWEEN_KEYS);
    assert_eq!(book.json("status")["running"], true, "the run ended before the measurement did");
    let status = std::fs::read_to_string(format!("/proc/{}/status", terminal.process())).unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).inspect(|peak| table.row("peak memory", peak.trim()));
}
