//! The keeper, staleness, backfill, and malformed files.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::eventually;
use crate::support::model::{Answer, Request, Server};
use crate::support::prose::{card, chapter, english, fact};
use crate::support::sandbox::Sandbox;

const FALL: &str = "Oren did not get up again. Mara took the brass key from his belt.";

pub fn serving(mut book: Sandbox, answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> (Sandbox, Server) {
    let server = Server::start(answer);
    book.write("book.toml", &book.read("book.toml").replace("extract = false", ""));
    book.connect(&server);
    (book, server)
}

/// A book whose keeper answers as given, and whose other agents oblige.
pub fn keeping(book: Sandbox, ledger: impl Fn(&Request) -> Value + Send + Sync + 'static) -> (Sandbox, Server) {
    serving(book, move |request| match request.task.as_str() {
        "ledger" => Answer::Text(format!("Here it is:\n```json\n{}\n```", ledger(request))),
        "recap" => Answer::Text(format!("Much happened up to {}.", request.chapter)),
        "outline" => Answer::Text(card("Tide", "")),
        _ => Answer::Text(english(request.chapter, 180) + "\n\nMara kept walking."),
    })
}

/// Reports what it can see in the chapter, and one thing that is not there.
fn observant(request: &Request) -> Value {
    let text = request.prompt().split("<chapter>").nth(1).unwrap();
    let entry = |entity: &str, key: &str, value: &str, evidence: &str| json!({ "entity": entity, "key": key, "value": value, "evidence": evidence });
    let mut facts = vec![entry("Tobin", "life", "dead", "Tobin drowned at dawn"), entry("Tobin", "age", "40", "the")];
    facts.extend(text.contains("not get up").then(|| entry("Oren", "fallen", "Fallen", "Oren did not get up")));
    facts.extend(
        text.contains("not get up").then(|| entry("the ferryman", "life", "dead", "oren did not get up, again")),
    );
    facts.extend(
        ["brass", "iron"]
            .iter()
            .filter(|metal| text.contains(*metal))
            .map(|metal| entry("Mara", "holds", &format!("the {metal} key"), &format!("took the {metal} key"))),
    );
    json!({ "summary": format!("Summary {}.", request.chapter), "tags": ["quay"], "facts": facts })
}

fn with_a_death() -> (Sandbox, Server) {
    let book = Sandbox::with_book("en");
    book.write("cast/oren.md", "# Oren\n- aliases: the ferryman\n");
    book.write("cast/mara.md", "# Mara\n");
    book.write("chapters/0001.md", &chapter(1, &format!("{FALL}\n\nThe tide turned.")));
    keeping(book, observant)
}

fn values(list: &Value) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| format!("{} {}", entry["entity"].as_str().unwrap(), entry["value"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_run_reads_what_came_before_and_keeps_only_what_the_text_bears_out() {
    let (book, server) = with_a_death();
    book.run("run --chapters 2 --approve-cards").exits(0).says("3 more had no evidence");
    assert_eq!(server.requests("ledger").iter().map(|request| request.chapter).collect::<Vec<_>>(), [1, 2, 3]);
    assert_eq!(values(&book.json("ledger 1")["entries"]), ["Oren dead", "Mara the brass key"]);
    assert!(
        book.read("ledger/0001.toml").contains("evidence = \"Oren did not get up again\""),
        "in the text's own words"
    );
    let brief = server.requests("draft")[1].prompt().to_owned();
    assert!(
        brief.contains("Oren · life: dead (ch. 1)") && brief.contains("Summary 2.") && !brief.contains("Tobin"),
        "{brief}"
    );
    assert_eq!(values(&book.json("state 0")["facts"]), [""; 0]);
    assert_eq!(values(&book.json("timeline ferryman")["events"]), ["Oren dead"]);
    assert_eq!(book.json("status")["stale_ledgers"], json!([]));

    book.run("reject 3").exits(0);
    assert!(!book.has("ledger/0003.toml"));
    book.run("undo").exits(0);
    assert_eq!(book.json("ledger 3")["status"], "current");
    book.run("run").exits(1);
    assert_eq!(server.requests("ledger").len(), 3, "nothing is read twice");
}

#[test]
fn an_edit_makes_a_ledger_stale_and_a_small_one_is_restamped_for_free() {
    let (mut book, server) = with_a_death();
    book.run("refresh 1").exits(0);
    let text = book.read("chapters/0001.md");
    book.write("chapters/0001.md", &format!("\u{feff}{}", text.replace('\n', " \r\n")));
    assert_eq!(book.json("status")["stale_ledgers"], json!([]));

    book.write("chapters/0001.md", &text.replace("The tide turned", "The grey tide went out"));
    assert_eq!(book.json("status")["stale_ledgers"], json!([1]));
    assert_eq!(book.json("queue")["items"][0]["kind"], "ledgers");
    assert_eq!(book.json("refresh --estimate")["estimate"]["free"], json!([1]));
    book.set("INKGATE_BASE_URL", "");
    book.run("refresh").exits(0);
    assert_eq!((book.json("status")["stale_ledgers"].clone(), server.requests("ledger").len()), (json!([]), 1));

    book.connect(&server);
    for (read, edit) in [
        (2, "The tide killed Pell"),
        (3, "The tide never turned"),
        (4, "It was a long while before the wind came round to the north"),
    ] {
        book.write("chapters/0001.md", &text.replace("The tide turned", edit));
        book.run("refresh").exits(0);
        assert_eq!(server.requests("ledger").len(), read, "{edit}");
    }
}

#[test]
fn a_rewrite_takes_its_facts_with_it_at_once_and_shows_what_rested_on_them() {
    let (book, _server) = with_a_death();
    book.write("chapters/0002.md", &chapter(2, "They buried Oren."));
    book.run("run --chapters 1 --approve-cards").exits(0);
    book.write("cards/0005.md", &card("Wake", "- cast: Mara\n\nA wake for the ferryman."));
    assert_ne!(book.next_action(), "await_stale_draft");

    book.replace("chapters/0001.md", FALL, "Oren coughed and sat up. Mara took the iron key from his belt.");
    assert_eq!(values(&book.json("state")["facts"]), [""; 0], "before any refresh");
    let brief = book.json("brief 4");
    assert!(
        !brief["user"].as_str().unwrap().contains("life: dead")
            && !brief["user"].as_str().unwrap().contains("Summary 1")
    );
    assert!(brief["cuts"].as_array().unwrap().iter().any(|cut| cut["reason"] == "stale"));
    assert_eq!(book.next_action(), "await_stale_draft");

    book.run("refresh").exits(0).says("2 facts have changed");
    let changes = book.json("changes")["changes"].clone();
    assert_eq!(
        (&changes[0]["was"], &changes[0]["now"], &changes[0]["chapters"], &changes[0]["cards"]),
        (&json!("dead"), &Value::Null, &json!([2]), &json!([5]))
    );
    assert_eq!((&changes[1]["now"], &changes[1]["chapters"]), (&json!("the iron key"), &json!([3])));
    book.run("keep 3").exits(0);
    book.run("settle 1").exits(0);
    assert_eq!(book.json("changes")["changes"], json!([]));
    assert_ne!(book.next_action(), "await_stale_draft");
}

#[test]
fn a_refresh_keeps_all_that_the_author_wrote_edited_or_struck() {
    let (book, _server) = with_a_death();
    book.run("refresh 1").exits(0);
    book.replace("ledger/0001.toml", "value = \"dead\"", "value = \"alive\" # only stunned");
    book.replace("ledger/0001.toml", "Summary 1.", "My own summary.");
    book.write(
        "ledger/0001.toml",
        &format!(
            "{}\n# from my notes\n{}mood = \"grim\"\n",
            book.read("ledger/0001.toml"),
            fact("Pell", "trade", "cooper")
        ),
    );
    book.run("strike 1 2").exits(0).says("brass key");
    book.run("refresh 1 --again").exits(0);
    book.run("refresh 1 --again").exits(0);
    let ledger = book.json("ledger 1");
    assert_eq!(
        (values(&ledger["entries"]), &ledger["summary"]),
        (vec!["Oren alive".into(), "Pell cooper".into()], &json!("My own summary."))
    );
    let file = book.read("ledger/0001.toml");
    assert!(["# only stunned", "# from my notes", "mood = \"grim\""].iter().all(|kept| file.contains(kept)), "{file}");
}

#[test]
fn two_values_are_asked_about_once_and_block_only_if_the_keeper_insists() {
    let eyes =
        |colour: &str| json!({ "entity": "Mara", "key": "eyes", "value": colour, "evidence": "Mara kept walking" });
    let (book, server) = keeping(Sandbox::with_book("en"), move |request| match (request.chapter, request.attempt) {
        (1, 2) => json!({ "summary": "One.", "facts": [eyes("brown")] }),
        _ => json!({ "summary": "Two.", "facts": [eyes("grey"), eyes("brown")] }),
    });
    let run = book.run("run --chapters 3 --approve-cards --json").exits(1).json();
    assert_eq!((&run["drafted"], &run["next_action"]), (&json!([1]), &json!("await_quality_gate")));
    assert!(
        server.requests("ledger")[1].prompt().contains("You gave two values for: Mara · eyes")
            && server.requests("repair").is_empty()
    );
}

#[test]
fn unusable_replies_keep_the_draft_and_two_in_a_row_end_the_run() {
    let (book, server) = serving(Sandbox::with_book("en"), |request| match request.task.as_str() {
        "ledger" if request.attempt > 3 => Answer::Text("summary = \"At last.\"".into()),
        "ledger" => Answer::Text("{\"summary\": \"他\", \"facts\": [{\"entity\": \"Ma".into()),
        "outline" => Answer::Text(card("Tide", "")),
        _ => Answer::Text(english(request.chapter, 180)),
    });
    let run = book.run("run --chapters 3 --approve-cards --json").exits(2).json();
    assert_eq!((&run["drafted"], &run["outcome"]), (&json!([1, 2]), &json!("blocked")));
    book.run("diff P6").exits(0).says("{\"summary\": \"他\"");
    assert_eq!(book.json("status")["stale_ledgers"], json!([1, 2]));
    book.run("run --chapters 1 --approve-cards").exits(0);
    assert_eq!(server.requests("ledger")[6].chapter, 1, "it is tried first next time");
    assert_eq!(book.json("status")["stale_ledgers"], json!([3]));
}

#[test]
fn a_chapter_too_long_for_the_model_is_read_in_parts() {
    let (mut book, server) = with_a_death();
    book.write(
        "chapters/0001.md",
        &format!("# 1\n\nMara took the brass key.\n\n{}\n\nMara took the iron key.\n", english(1, 4000)),
    );
    book.set("INKGATE_CONTEXT", "4096");
    book.run("refresh 1").exits(0);
    let requests = server.requests("ledger");
    assert!(requests.len() > 2 && requests.iter().all(|request| request.body["messages"].to_string().len() < 3072 * 4));
    assert_eq!(values(&book.json("ledger 1")["entries"]), ["Mara the iron key"], "the last part has the last word");
}

fn imported(count: u32) -> Sandbox {
    let book = Sandbox::empty();
    let ending = |number| {
        if number == 2 {
            FALL
        } else if number % 10 == 0 {
            "Oren nodded."
        } else {
            "It rained."
        }
    };
    let novel: String = (1..=count)
        .map(|number| format!("Chapter {number}\n\n{}\n\n{}\n\n", english(number.into(), 180), ending(number)))
        .collect();
    book.write_home("novel.txt", &novel);
    book.at_home(&["import", "novel.txt", "book"]).exits(0);
    book.write("cast/oren.md", "# Oren\n- aliases: the ferryman\n");
    book
}

#[test]
fn a_backfill_is_priced_first_goes_newest_first_resumes_and_reports_as_one_item() {
    let (mut book, server) = keeping(imported(30), observant);
    book.set("INKGATE_BASE_URL", "");
    let profile = format!(
        "[profiles.own]\nbase_url = \"{}\"\nmodel = \"m\"\nprice = {{ input = 100, output = 0 }}\n",
        server.url
    );
    book.write_home(".config/inkgate/config.toml", &profile);
    let estimate = book.json("backfill --estimate")["estimate"].clone();
    assert_eq!(
        (&estimate["calls"], estimate["cost"].as_f64()),
        (&json!(31), Some(estimate["input_tokens"].as_f64().unwrap() / 1e4))
    );
    book.at_home(&["-C", "book", "backfill"]).exits(1).says("30 chapters to read").says("Nothing was sent");
    assert!(server.requests("ledger").is_empty());

    assert_eq!(book.json("backfill --chapters 4")["ledgers"], json!([30, 29, 28, 27]));
    book.run("backfill").exits(0);
    assert_eq!(
        server.requests("ledger").iter().map(|request| request.chapter).collect::<Vec<_>>(),
        (1..=30).rev().collect::<Vec<_>>()
    );
    let items = book.json("queue")["items"].clone();
    assert_eq!(
        (items.as_array().unwrap().len(), &items[0]["kind"], items[0]["problems"].as_array().unwrap().len()),
        (1, &json!("backfill"), 3)
    );
    book.run("settle backfill --reason ghost").exits(0);
    assert_eq!(book.json("queue")["items"], json!([]));

    assert!(book.json("brief 31")["user"].as_str().unwrap().contains("Much happened up to 25."));
    assert!(!book.json("brief 25")["user"].as_str().unwrap().contains("Much happened"));
    book.replace("chapters/0002.md", FALL, "Nothing of the kind took place, then or ever afterwards.");
    assert!(!book.json("brief 31")["user"].as_str().unwrap().contains("Much happened"), "a stale recap is left out");
    book.run("refresh").exits(0);
    assert_eq!(server.requests("recap").len(), 2);
}

#[test]
fn writing_goes_on_during_a_backfill() {
    let (book, _server) = serving(imported(12), |request| match (request.task.as_str(), request.chapter) {
        ("ledger", 8) => Answer::Stall("{".into()),
        ("ledger", _) => Answer::Slow(observant(request).to_string(), Duration::ZERO),
        ("outline", _) => Answer::Text(card("Tide", "")),
        _ => Answer::Text(english(request.chapter, 180)),
    });
    book.run("backfill --detach").exits(0);
    eventually("the newest are read", || book.has("ledger/0009.toml"));
    book.run("run --chapters 1 --approve-cards").exits(0);
    book.run("accept 13").exits(0);
    assert_eq!(book.json("status")["jobs"], json!(["backfill"]));
    book.run("backfill").exits(1).says("already going");
    book.run("stop").exits(0);
    assert_eq!(book.json("status")["without_ledger"], 8);
}

#[test]
fn a_malformed_ledger_is_named_blocks_only_what_follows_and_is_never_overwritten() {
    let (book, server) = with_a_death();
    (2..=3).for_each(|number| book.write(&format!("chapters/{number:04}.md"), &chapter(number, "It rained.")));
    book.write("drafts/0004.md", &chapter(4, "It rained."));
    for (broken, line) in [
        ("summary = \"x\"\n\n[[fact]]\nentity = Oren\n", 4),
        ("summary = \"x\"\n\n[[fact]]\nentity = \"Oren\"\nkey = \"life\"\n", 3),
        ("\n[[thread]]\nname = \"seal\"\naction = \"maybe\"\n", 2),
        ("[[fcat]]\nentity = \"Oren\"\n", 1),
        ("[[fact]]\nentity ＝ \"Oren\"\n", 2),
    ] {
        book.write("ledger/0002.toml", broken);
        let named = format!("ledger/0002.toml, line {line}");
        for line in ["check 1", "brief 2", "state 1", "search rained", "cast", "status", "queue"] {
            book.run(line).exits(0);
        }
        for line in ["check 3", "brief 3", "accept 4", "state", "ledger 2", "refresh 2", "record 2 fact Oren age 9"] {
            book.run(line).exits(2).says(&named);
        }
        book.run("run").exits(1).says(&named);
        book.run("health").exits(1).says(&named);
        book.run("doctor").exits(1).says(&named);
        book.run("backfill").exits(0);
        assert_eq!(book.read("ledger/0002.toml"), broken);
    }
    assert!(
        server.requests("ledger").iter().all(|request| request.chapter != 2) && server.requests("draft").is_empty()
    );
}

#[test]
fn a_malformed_cast_or_world_file_blocks_only_the_cards_that_name_it() {
    let (book, server) = keeping(Sandbox::with_book("en"), observant);
    let broken: [(&str, &[u8], &str); 4] = [
        ("cast/crane.md", b"# Aldous Crane\n- aliases: the H\xe9ron\n", "- hidden: the Heron"),
        ("cast/pell.md", b"# Pell\n<<<<<<< HEAD\nA cooper.\n", "- cast: Pell"),
        ("world/law.md", b"# Harbour law\n- priority: utmost\n", "- needs: harbour law"),
        ("world/guild.md", b"# Guild\n<!-- it is a front\n", "- needs: guild"),
    ];
    for (path, bytes, naming) in broken {
        book.write(path, "");
        std::fs::write(book.book.join(path), bytes).unwrap();
        let named = format!("{path}, line 2");
        book.approved_card(1, "");
        book.run("brief 1").exits(0);
        book.run("status").exits(0).says(&named);
        book.approved_card(1, naming);
        book.run("brief 1").exits(2).says(&named);
        assert_ne!(book.run("run").says(&named).code, Some(0));
        assert_eq!(std::fs::read(book.book.join(path)).unwrap(), bytes);
        std::fs::remove_file(book.book.join(path)).unwrap();
    }
    assert!(server.requests("draft").is_empty() && server.requests("world").is_empty());
}

#[test]
fn a_ledger_is_read_however_it_is_typed() {
    let book = Sandbox::with_book("en");
    book.write("ledger/1.toml", "\u{feff}Summary = 'x'\r\nfacts = [{ Entity = 'Oren', KEY = 'age', value = 40 }]\r\n[Thread]\r\nname = 'seal'\r\ndue = '第１２章'\r\n");
    let state = book.json("state");
    assert_eq!((values(&state["facts"]), &state["threads"][0]["due"]), (vec!["Oren 40".into()], &json!(12)));
    book.run("record 1 fact Oren age 41").exits(0);
    book.run("record 1 thread key plant").exits(0);
    let state = book.json("state");
    assert_eq!((values(&state["facts"]), state["threads"].as_array().unwrap().len()), (vec!["Oren 41".into()], 2));
    book.run("record 1 fact Oren life missing").exits(2).says("alive, dead");
}
