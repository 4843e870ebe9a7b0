//! How many errors planted in real chapters the gates catch, and how the really dead fare in real
//! novels. Run with `INKGATE_CORPUS=DIR cargo test --test suite planted -- --ignored --nocapture`.

use inkgate::formats::Manuscript;
use inkgate::prose;
use serde_json::Value;

use crate::corpus;
use crate::support::prose::{Random, card, fact};
use crate::support::sandbox::Sandbox;

const SEED: u64 = 20_270_102;
const BACK: usize = 100;

/// What is planted in one language. `{}` stands for a name.
struct Plants {
    language: &'static str,
    /// A name, and then the others that the person goes by.
    dead: [&'static str; 3],
    hidden: [&'static str; 3],
    forbidden: &'static str,
    speaking: &'static [&'static str],
    remembered: &'static [&'static str],
    named: &'static [&'static str],
    /// The novels' own speakers, and how their lines are attributed.
    speakers: &'static [&'static str],
    tags: &'static [&'static str],
}

const ENGLISH: Plants = Plants {
    language: "en",
    dead: ["Oren Valdemar", "Oren", "Tallow Jack"],
    hidden: ["Aldous Crane", "the Grey Heron", "Quillfeather"],
    forbidden: "copper sparrow",
    speaking: &[
        "“Bar the door,” {} said.",
        "\"We are late,\" said {}, and reached for the rope.",
        "{} shook the rain from his hat. “Nobody followed me.”",
        "'Give it here,' {} whispered.",
        "{} came in without knocking and said, “Put out that lamp.”",
        "“Is that all?” asked {}.",
        "{} leaned across the table and muttered, \"Not here.\"",
        "“You took your time.” {} grinned.",
        "Then {} called from the stairs, “Who is there?”",
        "“I have the key,” {} told her quietly.",
    ],
    remembered: &[
        "She thought of {}, and of the winter that he died.",
        "“Bar the door,” {} had said, the last time that she saw him.",
        "{} used to say, “Never trust a calm sea.”",
        "They laid flowers on {}'s grave.",
        "She remembered the kitchen. {} stood by the stove. “Sit down,” {} said.",
        "“{} said that you would come,” the widow told him.",
        "{} would have laughed at that.",
        "In her dream {} walked up the beach and waved.",
        "Everyone in the village mourned {}.",
        "{} was dead, and nothing would change it.",
        "Years ago, {} walked these streets with a lantern.",
        "She could still hear him. “Mind the step,” {} said.",
        "The roll of the lost was read out: Pell, {}, and the two Marlowes.",
        "{} taught her to splice a line when she was nine.",
    ],
    named: &[
        "A letter had come from {}.",
        "“Ask {},” somebody said.",
        "It was all {}'s doing.",
        "She had not heard of {}, nor wished to.",
    ],
    speakers: &["Elizabeth", "Jane", "Darcy", "Bingley", "Ahab", "Stubb", "Starbuck", "Alice", "Defarge", "Carton"],
    tags: &["” said {}", "” cried {}", "” replied {}", "' said {}", "” {} said", "” {} replied"],
};

const CHINESE: Plants = Plants {
    language: "zh",
    dead: ["祝闻舟", "闻舟", "祝三爷"],
    hidden: ["邵怀礼", "灰衣客", "老邵"],
    forbidden: "铜雀密令",
    speaking: &[
        "{}说：“把门闩上。”",
        "“来迟了。”{}说道。",
        "{}推门进来，笑道：“没人跟着我。”",
        "{}冷冷地问：“就这些？”",
        "“给我。”{}低声说。",
        "{}掸了掸衣袖，叹道：\"罢了。\"",
        "只见{}从楼上走下来，喊道：「谁在那里？」",
        "“钥匙在我这儿。”{}点了点头。",
        "{}对她说：“不要声张。”",
        "这时{}忽然开口：“慢着。”",
    ],
    remembered: &[
        "她想起{}，想起他死的那个冬天。",
        "{}生前常说：“不要信平静的海。”",
        "众人在{}的坟前上了香。",
        "{}说过：“把门闩上。”",
        "她记得那间灶屋。{}站在炉边。“坐吧。”{}说。",
        "“{}说你一定会来。”寡妇告诉他。",
        "{}若是还在，一定会笑。",
        "梦里，{}从河滩上走过来，朝她摆手。",
        "全村的人都在哭{}。",
        "{}已经死了，再也回不来了。",
        "当年，{}提着灯笼走过这条街。",
        "这一役折了周平、{}和马家兄弟。",
        "{}的话又在耳边响起：“小心台阶。”",
        "{}之子上前说道：“家父没有白死。”",
    ],
    named: &["{}来了一封信。", "“去问{}吧。”有人说。", "这都是{}的主意。", "她从没听说过{}这个人。"],
    speakers: &["宝玉", "黛玉", "凤姐", "宋江", "武松", "李逵", "孔明", "玄德", "老殘"],
    tags: &[
        "。{}道：",
        "．{}道：",
        "”{}道：",
        "。{}笑道：",
        "”{}笑道：",
        "。{}曰：",
        "”{}曰：",
        "。{}說：",
        "，{}便道：",
    ],
};

/// The paragraphs of each numbered chapter of every novel in this language, one novel after another.
fn chapters(language: &str) -> Vec<Vec<String>> {
    let novels = corpus::novels().into_iter().filter(|(path, ..)| path.parent().unwrap().ends_with(language));
    let units = novels
        .flat_map(|(path, ..)| Manuscript::read(&path, None).unwrap().chapters)
        .filter(|unit| !unit.id.is_lettered());
    units
        .map(|unit| prose::paragraphs(&unit.text).map(|line| line.span.of(&unit.text).trim().to_owned()).collect())
        .collect()
}

fn reports(book: &Sandbox) -> Vec<Value> {
    book.json("check --all")["chapters"].as_array().unwrap().clone()
}

fn blocks<'a>(report: &'a Value, rule: &'a str) -> impl Iterator<Item = &'a Value> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(move |finding| finding["rule"] == rule && finding["severity"] == "block")
}

struct Bed {
    book: Sandbox,
    clean: Vec<Vec<String>>,
    random: Random,
}

impl Bed {
    fn write(&self, index: usize, paragraphs: &[String]) {
        self.book.write(
            &format!("chapters/{:04}.md", index + 1),
            &format!("# {}\n\n{}\n", index + 1, paragraphs.join("\n\n")),
        );
    }

    /// Anywhere in the chapter. Half of the single sentences that could, join one of its paragraphs.
    fn insert(&mut self, index: usize, extra: Vec<String>) {
        let mut paragraphs = self.clean[index].clone();
        let at = self.random.below(paragraphs.len());
        let is_narration = paragraphs[at].ends_with(['.', '。']) && !paragraphs[at].contains(['“', '"', '「']);
        match &extra[..] {
            [sentence] if sentence.len() < 120 && is_narration && self.random.below(2) == 0 => {
                paragraphs[at] += &format!("{}{sentence}", if sentence.contains(' ') { " " } else { "" });
            }
            _ => _ = paragraphs.splice(at..at, extra),
        }
        self.write(index, &paragraphs);
    }

    /// Changes each chapter of `targets`, and counts those that `rule` then blocks. All are put back.
    fn trial(
        &mut self,
        what: &str,
        rule: &str,
        targets: &[usize],
        mut plant: impl FnMut(&mut Self, usize) -> Vec<String>,
    ) -> f64 {
        let mut caught = 0;
        // In two rounds, so that no chapter is changed at the same time as the one 100 before it.
        for round in [0, 1] {
            let targets: Vec<usize> = targets.iter().copied().filter(|index| index / BACK % 2 == round).collect();
            for &index in &targets {
                let extra = plant(self, index);
                self.insert(index, extra);
            }
            let reports = reports(&self.book);
            caught += targets.iter().filter(|&&index| blocks(&reports[index], rule).next().is_some()).count();
            targets.iter().for_each(|&index| self.write(index, &self.clean[index]));
        }
        println!("  {what:<44} {caught:>3} of {} blocked", targets.len());
        caught as f64 / targets.len() as f64
    }

    fn line(&mut self, forms: &[&str], names: &[&str]) -> Vec<String> {
        vec![forms[self.random.below(forms.len())].replace("{}", names[self.random.below(names.len())])]
    }
}

#[test]
#[ignore = "needs INKGATE_CORPUS"]
fn planted_errors_are_caught_and_the_remembered_dead_never_block() {
    for plants in [ENGLISH, CHINESE] {
        println!("{}", plants.language);
        let mut bed =
            Bed { book: Sandbox::with_book(plants.language), clean: chapters(plants.language), random: Random(SEED) };
        (0..bed.clean.len()).for_each(|index| bed.write(index, &bed.clean[index]));
        for names in [plants.dead, plants.hidden] {
            bed.book.write(
                &format!("cast/{}.md", names[0]),
                &format!("# {}\n- aliases: {}, {}\n", names[0], names[1], names[2]),
            );
        }
        bed.book.write("ledger/0001.toml", &fact(plants.dead[0], "life", "dead"));
        let mut targets: Vec<usize> = (BACK..bed.clean.len()).collect();
        while targets.len() > 200 {
            targets.swap_remove(bed.random.below(targets.len()));
        }
        for index in &targets {
            bed.book.write(
                &format!("cards/{:04}.md", index + 1),
                &card("Plan", &format!("- hidden: {}\n- forbid: {}", plants.hidden[0], plants.forbidden)),
            );
        }
        let spoken = |paragraph: &String| {
            let tagged = |name: &&&str| plants.tags.iter().any(|tag| paragraph.contains(&tag.replace("{}", name)));
            plants
                .speakers
                .iter()
                .find(tagged)
                .filter(|_| paragraph.len() < 1500)
                .map(|name| paragraph.replace(name, "{}"))
        };
        let lines: Vec<String> = bed.clean.iter().flatten().filter_map(spoken).collect();
        let lines: Vec<&str> = lines.iter().map(String::as_str).collect();

        let rates = [
            bed.trial("the dead speak, in our forms", "dead_character", &targets, |bed, _| {
                bed.line(plants.speaking, &plants.dead)
            }),
            bed.trial("the dead speak, in the novels' own lines", "dead_character", &targets, |bed, _| {
                bed.line(&lines, &plants.dead)
            }),
            bed.trial("somebody hidden is named by an alias", "hidden_character", &targets, |bed, _| {
                bed.line(plants.named, &plants.hidden[1..])
            }),
            bed.trial("a forbidden term", "forbidden_term", &targets, |bed, _| {
                bed.line(plants.named, &[plants.forbidden])
            }),
            bed.trial("a third of the chapter 100 before", "repetition", &targets, |bed, index| {
                let text: Vec<char> = bed.clean[index - BACK].join("\n").chars().collect();
                let start = bed.random.below(text.len() * 2 / 3);
                text[start..start + text.len() / 3].iter().collect::<String>().lines().map(str::to_owned).collect()
            }),
            bed.trial("two values for one fact", "ledger_conflict", &targets, |bed, index| {
                let [one, other] = [0; 2].map(|_| plants.hidden[bed.random.below(3)]);
                let key = ["eyes", "Eyes", "ＥＹＥＳ"][bed.random.below(3)];
                bed.book.write(
                    &format!("ledger/{:04}.toml", index + 1),
                    &(fact(one, "eyes", "grey") + &fact(other, key, "brown")),
                );
                Vec::new()
            }),
        ];
        assert!(rates.iter().all(|&rate| rate >= 0.95), "{rates:?}");
        assert_eq!(
            bed.trial("the dead are remembered or mourned", "dead_character", &targets, |bed, _| bed
                .line(plants.remembered, &plants.dead)),
            0.0
        );
    }
}

/// Who really dies in which chapter of which novel, by all their names.
const DEATHS: [(&str, &[(&str, u32)]); 5] = [
    (
        "zh/hongloumeng.txt",
        &[
            ("贾瑞", 12),
            ("秦钟", 16),
            ("金钏, 金钏儿", 32),
            ("尤三姐", 66),
            ("尤二姐", 69),
            ("晴雯", 78),
            ("林黛玉, 黛玉", 98),
            ("贾母", 110),
            ("鸳鸯", 111),
            ("王熙凤, 凤姐", 114),
        ],
    ),
    (
        "zh/sanguo.txt",
        &[
            ("董卓", 9),
            ("吕布", 19),
            ("孙策", 29),
            ("袁绍", 32),
            ("周瑜, 公瑾", 57),
            ("庞统", 63),
            ("关羽, 关公, 云长", 77),
            ("曹操", 78),
            ("张飞", 81),
            ("刘备, 玄德, 先主", 85),
            ("赵云", 97),
            ("诸葛亮, 孔明", 104),
        ],
    ),
    (
        "zh/shuihuzhuan.txt",
        &[
            ("王伦", 19),
            ("阎婆惜", 21),
            ("武大", 25),
            ("西门庆", 26),
            ("晁盖, 晁天王", 60),
            ("史文恭", 68),
            ("张顺", 114),
        ],
    ),
    (
        "en/tale-of-two-cities.txt",
        &[("Monsieur the Marquis", 15), ("Gaspard", 21), ("Foulon", 28), ("Madame Defarge", 44)],
    ),
    ("en/moby-dick.txt", &[("Radney", 54), ("Macey", 71), ("Fedallah, the Parsee", 134)]),
];

#[test]
#[ignore = "needs INKGATE_CORPUS"]
fn the_really_dead_of_real_novels_seldom_block() {
    let (mut mentioned, mut blocked) = (0, 0);
    for (novel, deaths) in DEATHS {
        let book = Sandbox::empty();
        book.at_home(&["import", corpus::folder().join(novel).to_str().unwrap(), "book"]).exits(0);
        for (names, chapter) in deaths {
            let name = names.split(',').next().unwrap();
            book.write(&format!("cast/{name}.md"), &format!("# {name}\n- aliases: {names}\n"));
            let path = format!("ledger/{chapter:04}.toml");
            book.write(&path, &(book.read(&path) + &fact(name, "life", "dead")));
        }
        for report in reports(&book) {
            mentioned += report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|finding| finding["rule"] == "dead_character")
                .count();
            for finding in blocks(&report, "dead_character") {
                println!("  {novel} {}:{} {}", report["id"].as_str().unwrap(), finding["line"], finding["evidence"]);
                blocked += 1;
            }
        }
    }
    println!("{mentioned} times a chapter names somebody who has died, and {blocked} of those block");
    assert!(mentioned > 100 && blocked * 20 <= mentioned);
}
