//! The gates that hold a chapter against the story so far, the health check, and debt.

use serde_json::{Value, json};

use crate::gates::{findings, judge};
use crate::support::prose::{card, chapter, fact};
use crate::support::sandbox::Sandbox;

/// Each case is how chapter 3 ends, and the findings that it should bring.
#[track_caller]
fn assert_endings(book: &Sandbox, cases: &[(&str, &str)]) {
    let judged =
        cases.iter().map(|&(ending, expected)| (ending, expected, findings(&judge(book, 3, &chapter(3, ending)))));
    let wrong: Vec<_> = judged.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn rules(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

#[test]
fn the_dead_block_only_when_they_act_in_english() {
    let book = Sandbox::with_book("en");
    book.write("cast/oren.md", "# Oren Vale\n- aliases: the ferryman\n");
    book.write(
        "ledger/0001.toml",
        &(fact("Oren", "Life", "Dead (drowned)")
            + &fact("Pell", "life", "dead")
            + &fact("Tobin", "status", "dead tired")),
    );
    let (block, warn) = ("dead_character block", "dead_character warn");
    assert_endings(
        &book,
        &[
            ("\"Bar the door,\" Oren said.", block),
            ("“Late again,” said the ferryman.", block),
            ("Oren Vale quietly opened the hatch.", block),
            ("Pell nodded.", block),
            ("Tobin nodded.", ""),
            ("Mrs Vale nodded.", ""),
            ("Vale nodded.", warn),
            ("She missed Oren.", warn),
            ("Oren's coat hung by the door.", warn),
            ("\"Bar the door,\" Oren had said.", warn),
            ("\"Oren walked in, just like that,\" she said.", warn),
            ("She remembered Oren in the boat.\n\nThe rain fell.\n\n\"Row,\" Oren said.", warn),
            ("Oren always laughed at storms.", warn),
        ],
    );
    let speaks = chapter(3, "\"Bar the door,\" Oren said.");
    assert_eq!(findings(&judge(&book, 1, &speaks)), "", "he is alive until his own chapter is over");
    book.write("cards/0003.md", &card("Then", "- flashback: yes"));
    assert_eq!(findings(&judge(&book, 3, &speaks)), "");
    book.run("record 4 fact ferryman life alive").exits(0);
    assert_eq!(
        (findings(&judge(&book, 2, &speaks)), findings(&judge(&book, 5, &speaks))),
        (block.into(), String::new())
    );
}

#[test]
fn the_dead_block_only_when_they_act_in_chinese() {
    let book = Sandbox::with_book("zh");
    book.write("cast/祝闻舟.md", "# 祝闻舟\n- 别名：老祝\n");
    book.write("cast/闻七.md", "# 闻七\n");
    book.write(
        "ledger/0001.toml",
        &(fact("老祝", "生死", "死亡") + &fact("闻七", "life", "dead") + &fact("宋晚晴", "状态", "诈死脱身")),
    );
    let (block, warn) = ("dead_character block", "dead_character warn");
    assert_endings(
        &book,
        &[
            ("祝闻舟推门进来，笑道：“我回来了。”", block),
            ("“慢着。”闻舟说。", block),
            ("老祝点了点头。", block),
            ("宋晚晴说：“我没死。”", ""),
            ("闻七娘说：“他不在了。”", warn),
            ("她想起祝闻舟说过的话。", warn),
            ("这一役折了祝闻舟、周平和马家兄弟。", warn),
            ("梦里，祝闻舟走过来，朝她摆手。", warn),
        ],
    );
    book.write("ledger/0003.toml", &fact("邵怀礼", "life", "死守北关"));
    assert_endings(&book, &[("邵怀礼说：“再守三天。”", "ledger_conflict warn")]);
    assert_eq!(findings(&judge(&book, 4, &chapter(4, "邵怀礼说：“再守三天。”"))), "");
}

#[test]
fn ledgers_warn_of_stale_state_and_lost_knowledge_and_block_on_two_values() {
    let book = Sandbox::with_book("en");
    book.write("cast/mara.md", "# Mara Voss\n- aliases: the auditor\n");
    book.write("cast/tobin.md", "# Tobin\n");
    book.write(
        "ledger/0001.toml",
        &(fact("Mara", "rank", "clerk") + "[[knowledge]]\nentity = \"reader\"\nabout = \"who forged it\"\n"),
    );
    book.write("ledger/0002.toml", &fact("the auditor", "rank", "inspector"));
    assert_endings(
        &book,
        &[
            ("Mara is a clerk, and proud of it.", "stale_state warn"),
            ("Tobin is a clerk.", ""),
            ("Mara was once a clerk.", ""),
            ("Mara is no clerk.", ""),
            ("Mara admired the clerkship.", ""),
        ],
    );
    book.write(
        "ledger/0003.toml",
        "[[knowledge]]\nentity = \"The Reader\"\nabout = \"Who forged it?\"\nknows = false\n",
    );
    assert_endings(&book, &[("It rained.", "knowledge_regression warn")]);
    let relation = |one: &str, other: &str, value: &str| {
        format!("[[relation]]\nentity = \"{one}\"\nother = \"{other}\"\nvalue = \"{value}\"\n")
    };
    book.write("ledger/0003.toml", &(relation("Mara", "Tobin", "allies") + &relation("Tobin", "Mara Voss", "Allies.")));
    assert_endings(&book, &[("It rained.", "")]);
    book.write(
        "ledger/0003.toml",
        &(relation("Mara", "Tobin", "allies") + &relation("Tobin", "the auditor", "enemies")),
    );
    book.write("drafts/0003.md", &chapter(3, "It rained."));
    book.run("check 3").exits(1).says("ledger/0003.toml, line 5");
    assert_eq!(book.next_action(), "await_quality_gate", "no model is asked to repair a ledger");
    book.run("accept 3").exits(1);
    book.run("strike 3 1").exits(0);
    book.run("accept 3").exits(0);
}

#[test]
fn the_stale_value_is_the_last_but_one_as_of_each_chapter() {
    let book = Sandbox::with_book("en");
    book.write("cast/mara.md", "# Mara\n");
    for (number, rank) in [(1, "porter"), (3, "inspector"), (5, "inspector"), (7, "magistrate")] {
        book.write(&format!("ledger/{number:04}.toml"), &fact("Mara", "rank", rank));
    }
    let stale_in = |rank: &str| {
        let is_stale = |&number: &u32| {
            findings(&judge(&book, number, &chapter(number, &format!("Mara is the {rank}.")))) == "stale_state warn"
        };
        [2, 4, 6, 8].into_iter().filter(is_stale).collect::<Vec<_>>()
    };
    assert_eq!([stale_in("porter"), stale_in("inspector"), stale_in("magistrate")], [vec![4, 6], vec![8], vec![]]);
}

#[test]
fn a_name_before_its_introduction_warns() {
    let book = Sandbox::with_book("en");
    book.write("cast/lena.md", "# Lena Ostrov\n- introduced: chapter 9\n");
    book.write("cast/pell.md", "# Pell\n");
    book.write("cards/0003.md", &card("Three", "- cast: Mara"));
    book.write("cards/0005.md", &card("Five", "- cast: Mara, Pell"));
    assert_endings(&book, &[("She thought of Lena.", "early_name warn"), ("She thought of Pell.", "early_name warn")]);
    assert_eq!(findings(&judge(&book, 9, &chapter(9, "She thought of Lena."))), "");
    book.write("chapters/0001.md", &chapter(1, "Pell sold her a ticket."));
    assert_endings(&book, &[("She thought of Pell.", "")]);
}

#[test]
fn scenes_are_counted_without_their_beats_and_found_across_punctuation() {
    let book = Sandbox::with_book("zh");
    let scenes = "\n## 场景\n1. 验货交银：两边在码头碰面（约600字）\n   - 掌柜数了三遍\n   - 灯笼灭了一盏\n- 7号仓失火：伙计们提水去救\n拍：有人趁乱逃走\n";
    book.write("cards/0003.md", &card("三", scenes));
    assert_endings(&book, &[("先验货，交银在后。半夜7号仓失火。", ""), ("先验货，交银在后。", "scene_coverage warn")]);
    let brief = book.json("brief 3");
    assert!(brief["user"].as_str().unwrap().contains("验货交银约110字；7号仓失火约90字。"), "{brief}");
    book.write("cards/0003.md", &card("三", "\n## 场景\n- 验货交银｜钱货两清：两边在码头碰面\n"));
    assert_endings(&book, &[("到此钱货两清。", ""), ("他们各自散了。", "scene_coverage warn")]);
}

#[test]
fn a_ban_that_is_a_sentence_forbids_only_its_object() {
    let book = Sandbox::with_book("zh");
    book.write("cast/邵怀礼.md", "# 邵怀礼\n");
    let bans = "- 禁用词：不可思议\n\n## 禁止偏离项\n- 不得让宋晚晴说出“铜雀”\n- 名册不得出现印章\n- 不得让邵怀礼登场\n- 不得点破身份，只称“灰衣客”\n- 不得只称“那位”\n- 不得以破折号结尾\n";
    book.write("cards/0003.md", &card("三", bans));
    let block = "forbidden_term block";
    assert_endings(
        &book,
        &[
            ("她说起铜雀。", block),
            ("桌上有一枚印章。", block),
            ("真是不可思议。", block),
            ("那位没有来。", block),
            ("宋晚晴翻开名册，看见灰衣客。", ""),
            ("她想起邵怀礼。", ""),
            ("邵怀礼推门进来。", "hidden_character warn"),
        ],
    );
    book.write("cards/0003.md", &card("三", "- forbid: 印章\n\n## 场景\n- 验货：查看印章\n"));
    book.run("approve 3").exits(1).says("印章");
    book.write("cards/0003.md", &card("三", "- pov: 邵怀礼\n- hidden: 邵怀礼"));
    book.run("approve 3").exits(1).says("both its viewpoint and hidden");
}

#[test]
fn a_card_is_held_against_the_story_before_it_is_approved() {
    let book = Sandbox::with_book("en");
    book.write("ledger/0000.toml", &fact("Oren", "life", "dead"));
    book.write("cards/0001.md", &card("One", "- cast: Oren, Mara\n- hidden: Mara\n- length: 4000-5000"));
    book.run("queue")
        .says("Oren is in the cast, but died")
        .says("both in the cast and hidden")
        .says("too little in it");
    assert_eq!(book.next_action(), "await_card_approval", "the author's thin card is theirs to approve");
}

#[test]
fn a_few_scenes_that_are_rich_in_beats_are_not_thin() {
    let book = Sandbox::with_book("en");
    let is_thin = |beats: &str| {
        let scenes: String = (1..=4).map(|number| format!("- Scene {number}: they quarrel\n{beats}")).collect();
        book.write("cards/0001.md", &card("One", &format!("- length: 3500-5000\n\n## Scenes\n{scenes}")));
        book.run("queue").stdout.contains("too little in it")
    };
    assert!(is_thin("") && !is_thin("  - he lies\n  - she sees through it\n  - the lamp is broken\n"));
}

#[test]
fn a_nickname_is_one_persons_and_not_all_of_that_familys() {
    let book = Sandbox::with_book("zh");
    book.write("cast/邵怀礼.md", "# 邵怀礼\n- 别名：老邵\n");
    book.write("cast/邵文远.md", "# 邵文远\n");
    book.write("ledger/0001.toml", &fact("邵文远", "life", "dead"));
    assert_endings(&book, &[("老邵点了点头。", ""), ("文远点了点头。", "dead_character block")]);
}

fn long_book() -> Sandbox {
    let book = Sandbox::with_book("en");
    for number in (1..=24).filter(|&number| number != 20) {
        book.write(&format!("chapters/{number:04}.md"), &chapter(number, "Mara Voss shut the door."));
        book.write(&format!("ledger/{number:04}.toml"), "summary = \"Rain.\"\n");
    }
    book
}

#[test]
fn the_health_check_finds_what_no_one_chapter_shows() {
    let book = long_book();
    assert_eq!(rules(&book.json("health")["findings"]), ["chapter_gap"]);
    book.write("cast/mara.md", "# Mara Voss\n- aliases: the auditor\n");
    book.write("cast/shao.md", "# 邵怀礼\n- aliases: the auditor\n");
    book.write("cast/hai.md", "# 海慕白\n");
    book.write("premise.md", "# Premise\nA forgery.\n\n## Promises\n- A duel: sword, pistol (every 10 chapters)\n- Doors: door (every 5 chapters)\n- The forger named: forger (by chapter 12)\n- A wedding: bride (by chapter 90)\n");
    for line in [
        "2 thread seal plant 10",
        "2 thread key plant 40",
        "3 pledge Mara repay made 5",
        "4 pledge Mara repay kept",
        "5 fact 老邵 伤势 断臂",
        "5 fact 大海 颜色 灰",
    ] {
        book.run(&format!("record {line}")).exits(0);
    }
    (6..9).for_each(|number| _ = book.run(&format!("record {number} relation Tobin Mara wary")).exits(0));
    book.write("chapters/0023.md", &chapter(23, "Mara waited."));
    let health = book.run("health --json").exits(0).json();
    let mut found = rules(&health["findings"]);
    found.sort_unstable();
    assert_eq!(
        found,
        ["chapter_gap", "missing_cast", "overdue", "shared_name", "split_identity", "unmet_promise", "unmet_promise"]
    );
    assert_eq!(book.json("threads")["threads"][0]["overdue"], true);
    book.run("record 22 thread seal reschedule 30").exits(0);
    assert!(!rules(&book.json("health")["findings"]).contains(&"overdue"));
    book.write("chapters/0022.md", &chapter(22, "Oren nodded."));
    book.run("record 9 fact Oren life dead").exits(0);
    book.run("health").exits(1).says("Oren died in chapter 9, but acts here");
}

#[test]
fn an_arc_stalls_only_over_chapters_that_have_been_read() {
    let book = long_book();
    book.write("cast/mara.md", "# Mara Voss\n");
    book.run("record 2 arc Mara guarded").exits(0);
    assert!(!rules(&book.json("health")["findings"]).contains(&"stalled_arc"));
    let (book, _server) = crate::ledgers::keeping(book, |_| json!({ "summary": "Rain." }));
    book.run("backfill").exits(0);
    assert!(rules(&book.json("health")["findings"]).contains(&"stalled_arc"));
    book.run("record 21 arc Mara trusting").exits(0);
    assert!(!rules(&book.json("health")["findings"]).contains(&"stalled_arc"));
}

#[test]
fn debt_has_three_tiers_and_is_settled_by_the_author() {
    let book = Sandbox::with_book("en");
    book.write("cards/0001.md", &card("One", "\n## Scenes\n- The wedding: a bride faints"));
    book.write("chapters/0001.md", &chapter(1, "It rained."));
    book.write("drafts/0002.md", &chapter(2, "TODO: the ending."));
    book.run("record 1 thread seal plant 1").exits(0);
    book.run("unlock 2 --reason later").exits(0);
    book.run("accept 2").exits(0);
    let debt = book.json("debt");
    assert_eq!(
        [rules(&debt["hard"]), rules(&debt["major"]), rules(&debt["minor"])],
        [["placeholder"], ["overdue"], ["scene_coverage"]]
    );

    book.run(&format!("settle {}", debt["major"][0]["id"].as_str().unwrap())).exits(0);
    book.run("settle 2").exits(2).says("needs a reason");
    book.run("settle 1 2 --reason intended").exits(0).says("Settled 2");
    book.run("debt").says("Nothing is owed");
    book.run("settle 1").exits(1);
    book.run("check 2").exits(1);
    book.run("undo").exits(0);
    assert_eq!(book.json("debt")["hard"].as_array().unwrap().len(), 1);
    book.at_home(&["-C", "book", "settle", "1"]).exits(2).says("Only the author");
}
