//! The advisory checks of prose.

use serde_json::{Value, json};

use crate::gates::{assert_endings, findings, judge};
use crate::support::prose::{card, chapter, chinese, english};
use crate::support::sandbox::Sandbox;
use crate::support::texts::*;

pub fn set(book: &Sandbox, settings: &str) {
    book.write("book.toml", &format!("{}\n{settings}\n", book.read("book.toml")));
}

pub fn of_rule<'a>(report: &'a Value, rule: &str) -> Vec<&'a Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule).collect()
}

fn spanned<'a>(text: &'a str, finding: &Value) -> Vec<&'a str> {
    let at = |span: &Value, end: usize| span[end].as_u64().unwrap() as usize;
    finding["spans"].as_array().unwrap().iter().map(|span| &text[at(span, 0)..at(span, 1)]).collect()
}

fn score(report: &Value) -> u64 {
    report["ai_smell"]["score"].as_u64().unwrap()
}

#[test]
fn stock_wording_scores_high_with_its_places_and_plain_prose_does_not() {
    for (language, plain, stock, gesture) in
        [("en", PLAIN_EN, STOCK_EN, "swallowed hard"), ("zh", PLAIN_ZH, STOCK_ZH, "深吸一口气")]
    {
        let book = Sandbox::with_book(language);
        let (plain, report) = (judge(&book, 5, plain), judge(&book, 5, stock));
        assert!(score(&plain) < 20 && findings(&plain).is_empty(), "{plain}");
        assert!(score(&report) >= 60 && report["ai_smell"]["level"] == "severe", "{report}");
        let smelt = of_rule(&report, "ai_smell");
        assert!(
            smelt.len() >= 7
                && smelt.iter().all(|finding| finding["severity"] == "warn" && finding["next"].is_string())
        );
        assert!(
            spanned(stock, smelt.iter().find(|finding| finding["evidence"] == "gesture").unwrap()).contains(&gesture)
        );
    }
}

#[test]
fn traditional_characters_smell_the_same() {
    let book = Sandbox::with_book("zh");
    let pairs = "气氣难難惧懼颤顫么麼东東种種绝絕缓緩开開声聲带帶丝絲骤驟缩縮闪閃觉覺惫憊锐銳紧緊时時间間静靜笼籠终終于於这這风風刚剛长長涌湧";
    let pairs: Vec<char> = pairs.chars().collect();
    let traditional =
        pairs.chunks(2).fold(STOCK_ZH.to_owned(), |text, pair| text.replace(pair[0], &pair[1].to_string()));
    assert_eq!(judge(&book, 5, &traditional)["ai_smell"], judge(&book, 5, STOCK_ZH)["ai_smell"]);
}

#[test]
fn speech_has_no_smell_and_a_contrast_is_found_across_a_blank_line() {
    let book = Sandbox::with_book("en");
    let spoken: String =
        STOCK_EN.lines().filter(|line| !line.is_empty()).map(|line| format!("“{}”\n", line.replace('"', ""))).collect();
    assert!(score(&judge(&book, 5, &spoken)) < 10);
    let text = STOCK_EN.replace("fear. It", "fear.\n\nIt");
    let report = judge(&book, 5, &text);
    let template = of_rule(&report, "ai_smell").into_iter().find(|finding| finding["evidence"] == "template").unwrap();
    assert!(spanned(&text, template).contains(&"wasn't fear.\n\nIt was"));
}

#[test]
fn how_a_text_is_typed_changes_no_figure() {
    for (language, texts) in [("en", [PLAIN_EN, STOCK_EN]), ("zh", [PLAIN_ZH, STOCK_ZH])] {
        let book = Sandbox::with_book(language);
        for number in 1..=5 {
            book.write(
                &format!("chapters/{number}.md"),
                &if language == "en" { english(number, 200) } else { chinese(number, 300) },
            );
        }
        for text in texts {
            let figures = |text: &str| {
                let report = judge(&book, 9, text);
                json!([report["length"], report["metrics"], report["style"], report["ai_smell"], report["hook"]])
            };
            let quoted = |[open, close]: [&str; 2]| {
                let pieces = text.split(['"', '“', '”']).enumerate();
                pieces
                    .map(
                        |(index, piece)| {
                            if index % 2 == 1 { format!("{open}{piece}{close}") } else { piece.to_owned() }
                        },
                    )
                    .collect::<String>()
            };
            let mut variants = [["\"", "\""], ["“", "”"], ["「", "」"], ["‘", "’"], ["'", "'"]].map(quoted).to_vec();
            variants.extend([
                format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
                text.replace("\n\n", "\n"),
                text.replace("\n\n", "\n\n\n\n\u{3000}\u{3000}"),
                text.replace("\n\n", "  \n\t"),
                text.split("\n\n").map(|line| format!("**{line}**\n\n")).collect(),
                text.replace("Mara", "_Mara_").replace("沈禾", "*沈禾*").replace('\'', "’"),
            ]);
            let clean = figures(text);
            assert!(clean[2]["voice_distance"].is_number());
            variants.iter().for_each(|variant| assert_eq!(figures(variant), clean, "{variant}"));
        }
    }
}

#[test]
fn empty_and_tiny_texts_get_no_verdict() {
    let book = Sandbox::with_book("zh");
    (1..=5).for_each(|number| book.write(&format!("chapters/{number}.md"), &chinese(number, 300)));
    set(&book, "[gates]\nplatform = \"qidian\"");
    for text in ["", "# 空\n", "……！！——", "她深吸一口气，嘴角微微一动。"] {
        let report = judge(&book, 2, text);
        assert_eq!(
            (report["style"]["status"].as_str(), report["ai_smell"]["level"].as_str()),
            (Some("no_baseline"), Some("unjudged"))
        );
        let figures = [&report["metrics"], &report["style"]["axes"], &report["ai_smell"]["dimensions"]];
        assert!(
            figures.iter().flat_map(|figures| figures.as_object().unwrap().values()).all(Value::is_number),
            "{report}"
        );
        assert!(
            ["ai_smell", "hook", "opening", "platform", "style"].iter().all(|rule| of_rule(&report, rule).is_empty())
        );
        book.write("drafts/6.md", text);
        assert!(!book.run("style 6").exits(0).stdout.contains("NaN"));
    }
}

#[test]
fn hooks_are_known_by_kind_and_an_exclamation_is_none() {
    let endings = [
        ("en", "Who had the other key?", "question"),
        ("en", "**“Who has the key?”**", "question"),
        ("en", "She had three hours left.", "countdown"),
        ("en", "Before she could answer, the lamp fell.", "interruption"),
        ("en", "Her uncle stood in the doorway.", "arrival"),
        ("en", "The strongbox was empty.", "menace"),
        ("en", "“I only meant—”", "unfinished"),
        ("en", "What a day it had been!", ""),
        ("zh", "钥匙在谁手里？", "question"),
        ("zh", "离开船只剩一刻钟。", "countdown"),
        ("zh", "话音未落，灯掉了下来。", "interruption"),
        ("zh", "楼梯上响起脚步声。", "arrival"),
        ("zh", "“我只是想……”", "unfinished"),
        ("zh", "**真是痛快的一天！**", ""),
    ];
    for language in ["en", "zh"] {
        let book = Sandbox::with_book(language);
        book.write("cards/5.md", &card("Tide", ""));
        for (_, ending, kind) in endings.iter().filter(|(own, ..)| *own == language) {
            let report =
                judge(&book, 5, &format!("{}\n\n{ending}", if language == "en" { PLAIN_EN } else { PLAIN_ZH }));
            assert_eq!(
                (report["hook"].as_str().unwrap_or(""), of_rule(&report, "hook").len()),
                (*kind, usize::from(kind.is_empty())),
                "{ending}"
            );
        }
    }
}

#[test]
fn foreign_words_and_miscounts() {
    assert_endings(
        &Sandbox::with_book("zh"),
        &chinese(1, 200),
        &[
            ("她 suddenly 站了起来。", "foreign warn"),
            ("他说了一声спасибо就走了。", "foreign warn"),
            ("门口站着한국人。", "foreign warn"),
            ("她做了B超，查了DNA，用iPhone拍下5km外的π形桥，发给Anna。", ""),
            ("纸上只有九个字：“船已开走不要再等”。", "miscount warn"),
            ("纸上只有八个字：“船已开走，不要再等。”", ""),
            ("“不要再等”这三个字她看了很久。", "miscount warn"),
            ("“不要再等”四个字写得很大。", ""),
            ("她写了两个字，又说：“不要再等。”", ""),
            ("第三个字：“等”。", ""),
        ],
    );
    assert_endings(
        &Sandbox::with_book("en"),
        &english(1, 150),
        &[
            ("She 突然 stood up.", "foreign warn"),
            ("The naïve café owner said привет.", "foreign warn"),
            ("The naïve café owner measured 5 µm and 2π.", ""),
            ("The note held three words: “Do not wait up.”", "miscount warn"),
            ("“Don't wait up.” Three words.", ""),
            ("“Go.” Two words later she had left.", ""),
        ],
    );
}

#[test]
fn the_narration_keeps_its_person() {
    let book = Sandbox::with_book("en");
    let third = |number| format!("{}\n\nShe knew him. He told her so, and his word held her.", english(number, 150));
    (1..=2).for_each(|number| book.write(&format!("chapters/{number}.md"), &third(number)));
    let with = |ending: &str| findings(&judge(&book, 5, &format!("{}\n\n{ending}", third(5))));
    assert_eq!(with("I crossed the yard. The dog followed me."), "person warn");
    assert_eq!(with("“I crossed the yard. The dog followed me.”"), "");
    assert_eq!(with("*I must go.* I am late, she thought."), "");

    let first = |number| format!("{}\n\nI ran. My boots hurt me, and I cursed my luck.", english(number, 150));
    (1..=2).for_each(|number| book.write(&format!("chapters/{number}.md"), &first(number)));
    assert_eq!(findings(&judge(&book, 5, &third(5))), "person warn");
    book.write("cast/mara.md", "# Mara\n");
    book.write("cards/5.md", &card("Tide", "- pov: Mara"));
    assert_eq!(findings(&judge(&book, 5, &third(5))), "");
    assert_eq!(
        findings(&judge(&book, 5, &format!("{}\n\nMara stood. Mara nodded. Mara turned.", first(5)))),
        "person warn"
    );
}

#[test]
fn people_are_held_to_their_own_voices() {
    let book = Sandbox::with_book("en");
    book.write(
        "cast/oren.md",
        "# Oren\n- sentences: short, clipped\n- never says: sorry, please\n- catchphrases: mind the rope\n",
    );
    book.write("cast/mara.md", "# Mara\n- catchphrases: as it happens\n");
    let long = (1..=5)
        .map(|count| {
            format!("There are {count} things that a man has to bear in mind when he takes a boat across at night.")
        })
        .collect::<Vec<_>>();
    assert_endings(
        &book,
        &english(1, 100),
        &[
            ("“Sorry,” said Oren.", "character_voice warn"),
            ("“Go,” Oren said. “Please.”", "character_voice warn"),
            ("“Sorry,” Mara said to Oren.", ""),
            ("Oren was sorry.", ""),
            ("“Go,” said Mara.\n\n“As it happens, no,” said Oren.", "character_voice info"),
            (&format!("“{}” said Oren.", long.join(" ")), "character_voice warn"),
        ],
    );
    let book = Sandbox::with_book("zh");
    book.write("cast/葛.md", "# 老葛\n- 绝不说：对不起\n");
    assert_endings(
        &book,
        &chinese(1, 150),
        &[("老葛低声道：“对不起。”", "character_voice warn"), ("她对老葛说：“对不起。”", "")],
    );
}

#[test]
fn a_books_own_rules_ban_terms_patterns_and_terms_in_a_context() {
    let book = Sandbox::with_book("en");
    set(
        &book,
        "[[rule]]\nname = \"clocks\"\npattern = '\\d+:\\d\\d'\nblock = true\nuntil = 3\n\
         [[rule]]\nterms = [\"okay\", \"don't\"]\nin = \"narration\"\nadvice = \"The narrator is formal.\"\n\
         [[rule]]\nname = \"no guns at sea\"\nterms = \"pistol, musket\"\nnear = [\"deck\"]\nunless = [\"dream\"]",
    );
    assert_endings(
        &book,
        &english(1, 150),
        &[
            ("It was 4:15.", "house_rule block"),
            ("Okay, so they left.", "house_rule warn"),
            ("They don’t leave.", "house_rule warn"),
            ("“Okay,” she said, over the Tokay.", ""),
            ("Pistols lay on the deck.", "house_rule warn"),
            ("A pistol lay there.\n\nThe deck was wet.", ""),
            ("In the dream a pistol lay on the deck.", ""),
        ],
    );
    assert_eq!(findings(&judge(&book, 4, &chapter(4, "It was 4:15."))), "");
    assert_eq!(of_rule(&judge(&book, 4, &chapter(4, "Okay.")), "house_rule")[0]["next"], "The narrator is formal.");
    let settings = book.read("book.toml");
    for (mistake, cause) in [
        ("[[rule]]\npattern = '(a'", "rule #4 can't be used: unclosed group"),
        ("[[rule]]\npattern = '(\\w{1000}){1000}'", "size limit"),
        ("[[rule]]\nname = \"x\"", "rule x bans nothing"),
        ("[[rule]]\nterm = \"x\"", "unknown field `term`"),
        ("[lexicon]\ncliches = [\"x\"]", "does not take “cliches”"),
        ("[gates]\nmute = [\"length\"]", "does not take “length”"),
        ("[gates]\nplatform = \"nowhere\"", "qidian"),
        ("[gates]\nsensitivity = [\"rude\"]", "gore"),
    ] {
        book.write("book.toml", &format!("{settings}{mistake}\n"));
        book.run("check 1 --file ../candidate.md").exits(2).says(cause);
    }
}

#[test]
fn a_book_extends_and_mutes_the_lexicon_and_the_cache_follows() {
    let book = Sandbox::with_book("en");
    (1..=20).for_each(|number| {
        book.write(
            &format!("chapters/{number}.md"),
            &chapter(number, "The kettle sang, and the kettle sang on. привет."),
        )
    });
    std::thread::sleep(std::time::Duration::from_millis(50));
    let last = || book.json("check 20")["chapters"][0].clone();
    assert_eq!((last()["ai_smell"]["dimensions"]["cliche"].as_u64(), of_rule(&last(), "foreign").len()), (Some(0), 1));
    set(&book, "[lexicon]\nCliche = \"kettle sang\"\nmute = [\"привет\"]");
    assert!(last()["ai_smell"]["dimensions"]["cliche"].as_u64() > Some(50) && of_rule(&last(), "foreign").is_empty());
    assert_eq!(of_rule(&last(), "habit")[0]["message"], "“kettle sang” is in 10 of the last 10 chapters");
    book.replace("book.toml", "mute = [", "mute = [\"the kettle sang\", ");
    assert_eq!(last()["ai_smell"]["dimensions"]["cliche"], 0);
}

#[test]
fn habits_show_across_chapters() {
    let book = Sandbox::with_book("en");
    let text = |number| chapter(number, "She took a deep breath and wound the green muffler tighter. Who was it?");
    (1..=5).for_each(|number| book.write(&format!("chapters/{number}.md"), &text(number)));
    let habits = |number| -> Vec<Value> {
        of_rule(&judge(&book, number, &text(number)), "habit")
            .iter()
            .map(|finding| finding["evidence"].clone())
            .collect()
    };
    assert_eq!(
        (json!(habits(3)), json!(habits(4)), json!(habits(6))),
        (json!([]), json!(["question"]), json!(["took a deep breath", "question"]))
    );
    let sheet = book.json("habits");
    assert!(
        sheet["phrases"]
            .as_array()
            .unwrap()
            .iter()
            .any(|pet| pet["text"] == "took a deep breath and wound the green muffler tighter" && pet["uses"] == 5),
        "{sheet}"
    );
    assert_eq!(
        (&sheet["gestures"][0]["text"], &sheet["endings"][0]["chapters"]),
        (&json!("took a deep breath"), &json!([1, 2, 3, 4, 5]))
    );
}

#[test]
fn the_opening_is_diagnosed() {
    let book = Sandbox::with_book("en");
    assert!(book.json("opening")["grade"].is_null());
    let lecture =
        "The guild was known as the Nine because the law gave it nine seats, and the system was therefore old. ";
    book.write("chapters/1.md", &lecture.repeat(9));
    let weak = |book: &Sandbox| of_rule(&book.json("check 1")["chapters"][0], "opening").len();
    assert_eq!((book.json("opening")["grade"].as_str(), weak(&book)), (Some("weak"), 4));
    book.write(
        "chapters/1.md",
        &format!("“You stole it!” Mara shouted.\n\n“I refuse to argue.”\n\n{PLAIN_EN}\n\nWho had the rest?"),
    );
    assert_eq!((book.json("opening")["grade"].as_str(), weak(&book)), (Some("good"), 0));
}

#[test]
fn reviews_are_opt_in_and_a_platforms_file_can_be_copied_and_changed() {
    let book = Sandbox::with_book("zh");
    book.write(
        "chapters/1.md",
        &format!("{PLAIN_ZH}\n\n他在赌场里输光了。\n\n儿童在街上玩。\n\n那个小学生翻到一张裸体画。"),
    );
    let report = |more: &str| book.json(format!("check 1 {more}").trim())["chapters"][0].clone();
    assert!(report("")["platform"].is_null() && of_rule(&report(""), "sensitivity").is_empty());
    let sensitive = report("--sensitivity");
    let lines: Vec<_> = of_rule(&sensitive, "sensitivity")
        .iter()
        .map(|finding| json!([finding["line"], finding["evidence"]]))
        .collect();
    assert_eq!(json!(lines), json!([[11, "vice 赌场"], [15, "erotica 裸体"], [15, "minor 小学生"]]));
    for name in ["qidian", "Fanqie", "晋江", "qimao", "feilu"] {
        let reviewed = report(&format!("--platform {name}"));
        assert_eq!(reviewed["platform"]["passed"], false);
        assert!(
            of_rule(&reviewed, "platform")
                .iter()
                .all(|finding| finding["message"].as_str().unwrap().contains("rule of thumb"))
        );
    }
    book.run("platform qidian --copy").exits(0).says("platforms/qidian.toml");
    book.run("check 1").exits(0).says("under 2000");
    book.write(
        "platforms/qidian.toml",
        "name = \"Mine\"\n[[check]]\nmeasure = \"dialogue\"\nmin = 90\nlevel = \"warning\"\n",
    );
    assert_eq!(report("")["platform"], json!({ "name": "Mine", "score": 94, "passed": true }));
    book.replace("platforms/qidian.toml", "dialogue", "talk");
    book.run("check 1").exits(2).says("platforms/qidian.toml").says("3");
    book.run("platform none").exits(0);
    assert!(report("")["platform"].is_null());
}
