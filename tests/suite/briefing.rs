//! What the writer is told, and what it never is.

use serde_json::{Value, json};

use crate::ledgers::serving;
use crate::support::model::Answer;
use crate::support::prose::{Random, card, chapter, chinese, english, fact};
use crate::support::sandbox::Sandbox;

fn sent(brief: &Value) -> String {
    format!("{}\n{}", brief["system"].as_str().unwrap(), brief["user"].as_str().unwrap())
}

#[track_caller]
fn assert_tells(brief: &Value, wanted: &[&str], unwanted: &[&str]) {
    let text = sent(brief);
    let missing: Vec<_> = wanted.iter().filter(|words| !text.contains(**words)).collect();
    let leaked: Vec<_> = unwanted.iter().filter(|words| text.contains(**words)).collect();
    assert!(missing.is_empty() && leaked.is_empty(), "missing {missing:?}, leaked {leaked:?} in\n{text}");
}

fn is_cut(brief: &Value, part: &str, reason: &str) -> bool {
    brief["cuts"].as_array().unwrap().iter().any(|cut| cut["part"] == part && cut["reason"] == reason)
}

/// Everything that comes from chapter N carries the mark `mN.`, and thread N stays open if N is a multiple of 40.
fn thousand_chapters() -> Sandbox {
    let book = Sandbox::with_book("en");
    for number in 1..=1000_u32 {
        book.write(
            &format!("chapters/{number:04}.md"),
            &format!("# Title m{number}.\n\n{}\n\nMara hid the seal m{number}.\n", english(number.into(), 60)),
        );
        let facts: String = (0..6)
            .map(|index| {
                fact(
                    ["Mara", "Tobin", "the ship"][index % 3],
                    &format!("matter {}", number * 6 + index as u32),
                    &format!("as of m{number}."),
                )
            })
            .collect();
        let closed = if number % 40 == 1 {
            String::new()
        } else {
            format!("[[thread]]\nname = \"riddle m{}.\"\naction = \"pay off\"\n", number - 1)
        };
        let ledger =
            format!("summary = \"Events m{number}.\"\n{facts}[[thread]]\nname = \"riddle m{number}.\"\n{closed}");
        book.write(&format!("ledger/{number:04}.toml"), &ledger);
        if number % 25 == 0 {
            book.write(
                &format!("recaps/{:04}-{number:04}.md", number - 24),
                &format!("# Recap m{number}.\n\n{}\n", english(number.into(), 120)),
            );
            book.write(
                &format!("cast/p{number}.md"),
                &format!("# Pell{number}\n- introduced: {number}\n\nArrives m{number}.\n"),
            );
            book.write(
                &format!("world/w{number}.md"),
                &format!("# Seal {number}\n- keywords: seal\n- introduced: {number}\n\nFound m{number}.\n"),
            );
        }
    }
    book.write(
        "ledger/0009.toml",
        &(book.read("ledger/0009.toml") + &fact("the lighthouse", "keeper", "a blind woman")),
    );
    book.write("cast/mara.md", &format!("# Mara\n\n{}\n", english(7, 3000)));
    book.write("premise.md", &format!("# Premise\n\n{}\n", english(8, 5000)));
    book.write("outline.md", "# Outline\n\n## One (chapters 1-500)\nThe harbour.\n- Chapter 7: the fire m7.\n\n## Two (chapters 501-1000)\nThe capital m501.\n");
    book.write("notes/lessons.md", "# Lessons\n- Tobin never swears.\n- (chapter 300) Mara limps m300.\n");
    [5, 1000].iter().for_each(|number| book.write(&format!("cards/{number:04}.md"), &card("The lighthouse", "")));
    book
}

#[test]
fn a_late_briefing_fits_its_budget_and_an_early_one_holds_nothing_from_later() {
    let mut book = thousand_chapters();
    let threads: Vec<String> = (40..1000).step_by(40).chain([999]).map(|number| format!("riddle m{number}.")).collect();
    let threads: Vec<&str> = threads.iter().map(String::as_str).collect();
    for (context, budget) in [("", 12_000), ("4096", 3634), ("2500", 2038)] {
        book.set("INKGATE_CONTEXT", context);
        let brief = book.json("brief 1000");
        assert_eq!(brief["budget"], budget);
        assert!((budget * 8 / 10..=budget).contains(&brief["tokens"].as_u64().unwrap()), "{}", brief["tokens"]);
        assert!(sent(&brief).len() as u64 <= budget * 4);
        assert_tells(
            &brief,
            &[
                "Mara hid the seal m999.\n</last_written_ending>",
                "goal: Mara finds the seal",
                "Events m999.",
                "a blind woman",
            ],
            &["Events m1000.", "seal m1000.", "of m1000.", "riddle m998."],
        );
        assert_tells(&brief, &threads, &[]);
        assert!(
            is_cut(&brief, "facts", "budget")
                && is_cut(&brief, "premise", "shortened")
                && is_cut(&brief, "recaps", "later")
        );
    }
    book.set("INKGATE_CONTEXT", "");
    assert_tells(&book.json("brief 1000"), &["Recap m975.", "The capital", "Mara limps"], &[]);
    let early = book.json("brief 5");
    let marks = sent(&early).split(" m").filter_map(|rest| rest.split_once('.')?.0.parse::<u32>().ok()).max();
    assert_eq!(marks, Some(4), "{}", sent(&early));
    assert_tells(&early, &["The harbour.", "Tobin never swears", "riddle m4."], &["Pell", "blind woman"]);
    book.set("INKGATE_CONTEXT", "400");
    book.run("brief 5").exits(2).says("Raise `context`");
}

#[test]
fn what_is_stable_comes_first() {
    let book = Sandbox::with_book("en");
    book.write("premise.md", "# Premise\nA forged ledger.");
    book.write("world/port.md", "# Port\n- always: yes\n\nAlways foggy.");
    book.write("chapters/0001.md", &chapter(1, "It rained."));
    for number in 2..=4 {
        book.write(&format!("drafts/{number:04}.md"), &chapter(number, "It cleared."));
        book.run(&format!("record {number} fact Mara step{number} taken")).exits(0);
    }
    let (one, next) = (sent(&book.json("brief 4")), sent(&book.json("brief 5")));
    let shared = &one[..one.bytes().zip(next.bytes()).take_while(|(a, b)| a == b).count()];
    assert!(
        ["A forged ledger.", "Always foggy.", "</voice_samples>"].iter().all(|part| shared.contains(part)),
        "{shared}"
    );
}

#[test]
fn lore_is_called_up_in_two_rounds_unless_the_card_lists_what_it_needs() {
    let book = Sandbox::with_book("en");
    for (name, text) in [
        ("seal", "# The Great Seal\n- keywords: seal\n\nKept by the Wardens."),
        ("wardens", "# Wardens\n- priority: 90\n\nSworn at the Old Well."),
        ("well", "# Old Well\n\nThird round."),
        ("ai", "# Engines\n- keywords: AI\n\nThinking machines."),
        ("tide", "# Tides\n- keywords: tide\n- except: night tide\n\nTwice a day."),
        ("port", "# Port\n- always: yes\n\nAlways foggy."),
        ("guild", "# Guild\n- keywords: quay\n- status: pending\n\nUnapproved."),
        ("bond", "# bonded\n- type: term\n\nHeld until duty is paid."),
        ("灵石", "# 灵石\n\n通用的钱。"),
    ] {
        book.write(&format!("world/{name}.md"), text);
    }
    book.write("cast/mara.md", "# Mara\nAn auditor.");
    book.write("cast/pell.md", "# Pell\nA cooper.");
    book.run("record 0 fact Pell secret gambles").exits(0);
    let plan = |more: &str| {
        book.write("cards/0001.md", &card("Night tide", more).replace("The tide", "Bonded goods from Maine, 三块灵石"))
    };
    plan("- cast: Mara");
    let brief = book.json("brief 1");
    assert_tells(
        &brief,
        &["Kept by the", "Sworn at", "Always foggy", "- bonded: Held until", "通用的钱", "An auditor"],
        &["Third round", "Thinking", "Twice a day", "Unapproved", "A cooper", "gambles"],
    );
    assert!(sent(&brief).find("Sworn at") < sent(&brief).find("Kept by the"), "priority comes first");
    assert!(is_cut(&brief, "world", "pending") && is_cut(&brief, "cast", "unlisted"));
    plan("- needs: old well");
    assert_tells(&book.json("brief 1"), &["Third round", "Always foggy"], &["Kept by the", "Sworn at"]);
}

#[test]
fn an_earlier_passage_that_bears_on_the_card_is_quoted() {
    let book = Sandbox::with_book("en");
    for number in 1..=12 {
        let ending = if number % 10 == 2 {
            format!("The almanac in the pawnshop had a torn frontispiece, copy {number}.")
        } else {
            "It rained.".into()
        };
        book.write(&format!("chapters/{number:04}.md"), &chapter(number, &ending));
    }
    book.write(
        "cards/0010.md",
        &card("Ten", "").replace("plants the key", "pays off the pawnshop almanac and its frontispiece"),
    );
    assert_tells(&book.json("brief 10"), &["[2] The almanac in the pawnshop"], &["copy 12"]);
}

#[test]
fn a_request_that_the_server_finds_too_long_is_made_smaller() {
    let (book, server) = serving(Sandbox::with_book("en"), |request| match request.task.as_str() {
        "draft" if request.prompt().len() > 9000 => Answer::Status(
            "400 Bad Request",
            json!({ "error": { "type": "exceed_context_size_error", "message": "too long", "n_ctx": 4096 } })
                .to_string(),
        ),
        "draft" => Answer::Text(english(1, 180)),
        _ => Answer::Text("{\"summary\": \"Rain.\"}".into()),
    });
    book.write("premise.md", &format!("# Premise\n\n{}\n", english(8, 6000)));
    book.approved_card(1, "");
    book.run("run --chapters 1").exits(0).says("4096 tokens");
    assert!(server.requests("draft").len() <= 4);
}

/// A seeded property: names are strewn over every kind of file, and over the model's own replies.
#[test]
fn no_hidden_name_or_alias_reaches_any_request_for_prose() {
    const PEOPLE: [&[&str]; 5] = [
        &["Aldous Crane", "the Heron", "Quillfeather", "Al-Rashid"],
        &["Zoë O'Hare", "Dr. Mirage", "the woman in grey"],
        &["闻七", "七爷", "灰衣客"],
        &["邵怀礼", "老邵", "Ｋ先生"],
        &["岚", "山中人"],
    ];
    const FORMS: [&str; 9] = [
        "{} came.",
        "It was {}'s doing. Rain fell.",
        "*{}*",
        "“{}！”她说。",
        "- {}: away",
        "关于{}的来历先不说。",
        "({})",
        "See {}, and {}.",
        "## {}",
    ];
    for seed in 0..20 {
        let mut random = Random(seed);
        let (language, names) = (["en", "zh"][random.below(2)], PEOPLE[seed as usize % PEOPLE.len()]);
        let mut strew = move || {
            let name = names[random.below(names.len())];
            let spelling = [name.to_owned(), name.to_uppercase(), name.to_lowercase(), name.replace(' ', "  ")];
            FORMS[random.below(FORMS.len())].replace("{}", &spelling[random.below(4)])
        };
        let filler = move |seed| if language == "zh" { chinese(seed, 140) } else { english(seed, 140) };
        let slips = [strew(), strew(), strew()];
        let (book, server) = serving(Sandbox::with_book(language), move |request| {
            let text = format!(
                "{} {}\n\n{}\n\n{}",
                names[0],
                slips[request.attempt % 3].replace('#', ""),
                filler(request.attempt as u64 + 50),
                slips[0]
            );
            match (request.task.as_str(), request.attempt) {
                ("ledger", _) => Answer::Text(json!({ "summary": slips[1] }).to_string()),
                ("draft", 1) => Answer::Finish(text, "length"),
                _ => Answer::Text(text + "."),
            }
        });
        book.replace("book.toml", "Low Water", &format!("{} at Low Water", names[0]));
        book.write("book.toml", &format!("{}\n[gates]\nforbid = [{:?}]\n", book.read("book.toml"), names[1]));
        book.write("cast/x.md", &format!("# {}\n- aliases: {}\n\nThe forger.", names[0], names[1..].join(", ")));
        book.write("cast/mara.md", &format!("# Mara\n- catchphrases: {}\n\n{}", strew(), strew()));
        book.write("world/port.md", &format!("# Port\n- always: yes\n\n{}", strew()));
        book.write("world/den.md", &format!("# {}\n- always: yes\n- type: term\n\nA den.", strew()));
        for path in ["premise.md", "outline.md", "style.md", "notes/lessons.md", "recaps/0001-0002.md"] {
            book.write(path, &format!("# Heading\n{}\n{} Plain words.\n", strew(), strew()));
        }
        let decision = format!(
            "question = {:?}\nchapter = 1\nrecommended = 1\noption = []\n[answer]\ntext = {:?}\nchannel = \"script\"\nat = \"2027-01-01T00:00:00Z\"\n",
            strew(),
            strew()
        );
        book.write("review/decisions/D1.toml", &decision);
        for number in 1..=3 {
            book.write(
                &format!("chapters/{number:04}.md"),
                &format!(
                    "# {}\n\n{}\n\nMara finds the seal on the quay at dawn. {}\n\n{}\n",
                    strew(),
                    filler(number),
                    strew(),
                    strew()
                ),
            );
            let entries = [
                fact(names[1], "life", "dead"),
                fact("Mara", &strew(), &strew()),
                format!(
                    "[[thread]]\nname = {:?}\n[[pledge]]\nentity = \"Mara\"\npromise = {:?}\n[[knowledge]]\nentity = \"reader\"\nabout = {:?}\n",
                    strew(),
                    strew(),
                    strew()
                ),
            ];
            book.write(&format!("ledger/{number:04}.toml"), &format!("tags = [{:?}]\n{}", strew(), entries.concat()));
        }
        let more = format!(
            "- cast: Mara, {}\n- hidden: {}\n\n{}\n\n## Scenes\n- {} one: {}\n- Two: rain\n",
            names[1],
            names[seed as usize % 2],
            strew(),
            names[0],
            strew()
        );
        book.write("cards/0004.md", &card(names[0], &more));
        book.run("approve 4").exits(0);
        book.run("run --chapters 1");

        let requests = [server.requests("draft"), server.requests("repair")].concat();
        let squeezed = |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(requests.len() >= 3, "seed {seed}: a draft, its continuation and a repair");
        for request in requests {
            let text =
                squeezed(&format!("{} {}", request.body["messages"][0]["content"].as_str().unwrap(), request.prompt()));
            assert!(
                text.contains("plain words") && names.iter().all(|name| !text.contains(&squeezed(name))),
                "seed {seed}: {text}"
            );
        }
    }
}
