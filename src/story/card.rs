//! The plan and contract for one chapter.

use super::form::{Form, unbulleted};
use super::{Bans, ChapterId, Scene, Window, scene};
use crate::message::Message;
use crate::msg;
use crate::prose::{Key, Language, Phrases, TextHash};

crate::named_enum! {
    pub enum Field {
        Goal = "goal",
        Opening = "opening",
        Obstacle = "obstacle",
        Payoff = "payoff",
        Change = "change",
        Threads = "threads",
        Hook = "hook",
        Cast = "cast",
        Hidden = "hidden",
        Forbid = "forbid",
        Needs = "needs",
        Role = "role",
        Length = "length",
        By = "by",
        Final = "final",
        Pov = "pov",
        Flashback = "flashback",
    }
}

/// The first name of each is the English label, and the second the Chinese.
const LABELS: &[(Field, &[&str])] = &[
    (Field::Goal, &["goal", "目标", "章节目标", "目標", "chapter goal"]),
    (Field::Opening, &["opening", "开场场景", "入场场景", "开场", "開場", "entry scene"]),
    (
        Field::Obstacle,
        &["obstacle", "阻碍", "冲突/阻碍", "冲突阻碍", "冲突", "阻礙", "衝突", "conflict", "conflict or obstacle"],
    ),
    (Field::Payoff, &["payoff", "兑现", "当章兑现", "章节兑现", "兌現", "pay-off"]),
    (Field::Change, &["change", "状态变化", "变化", "狀態變化", "state change"]),
    (Field::Threads, &["threads", "伏笔", "伏笔动作", "伏筆", "thread", "foreshadowing", "foreshadowing action"]),
    (Field::Hook, &["hook", "钩子", "结尾钩子", "尾钩", "鉤子", "ending hook"]),
    (Field::Cast, &["cast", "出场人物", "人物", "出场", "登场人物", "参与者", "characters", "participants"]),
    (Field::Hidden, &["hidden", "隐藏人物", "隐藏", "隐藏角色", "隱藏", "hide"]),
    (
        Field::Forbid,
        &["forbid", "禁用词", "禁止", "禁用", "禁词", "禁止项", "禁项", "禁止偏离项", "forbidden", "forbids", "banned"],
    ),
    (Field::Needs, &["needs", "所需设定", "需要", "设定", "need"]),
    (Field::Role, &["role", "类型", "章节类型", "定位"]),
    (Field::Length, &["length", "字数", "长度", "篇幅"]),
    (Field::By, &["by", "执笔", "作者"]),
    (Field::Final, &["final", "终章", "完结"]),
    (Field::Pov, &["pov", "视角", "視角", "viewpoint"]),
    (Field::Flashback, &["flashback", "回忆", "回憶", "倒叙", "闪回"]),
];

impl Field {
    pub const REQUIRED: [Self; 7] =
        [Self::Goal, Self::Opening, Self::Obstacle, Self::Payoff, Self::Change, Self::Threads, Self::Hook];

    pub fn label(self, language: Language) -> &'static str {
        language.pick(LABELS[self as usize].1[0], LABELS[self as usize].1[1])
    }
}

crate::named_enum! {
    pub enum Role {
        Opening = "opening",
        Standard = "standard",
        Bridge = "bridge",
        ArcTail = "arc_tail",
    }
}

impl Role {
    /// As the card says, or else as its words suggest. The chapter's text has no say.
    pub fn of(id: ChapterId, card: Option<&Card>) -> Self {
        let plan = card.map(|card| card.text.to_ascii_lowercase()).unwrap_or_default();
        let suggests = |words: &[&str]| words.iter().filter(|word| plan.contains(*word)).count() >= 2;
        match card.and_then(|card| card.role) {
            Some(role) => role,
            None if id <= ChapterId::FIRST => Self::Opening,
            None if card.is_some_and(|card| card.is_final) || suggests(&OF_ARC_TAILS) => Self::ArcTail,
            None if suggests(&OF_BRIDGES) => Self::Bridge,
            None => Self::Standard,
        }
    }
}

const ROLES: &[(Option<Role>, &[&str])] = &[
    (Some(Role::Opening), &["opening", "开篇", "开局"]),
    (Some(Role::Standard), &["standard", "常规", "标准"]),
    (Some(Role::Bridge), &["bridge", "过渡"]),
    (Some(Role::ArcTail), &["arc tail", "arc-tail", "arc_tail", "弧尾", "卷末"]),
];
const OF_ARC_TAILS: [&str; 10] =
    ["climax", "showdown", "finale", "sacrifice", "must choose", "高潮", "决战", "抉择", "牺牲", "收尾"];
const OF_BRIDGES: [&str; 11] =
    ["explain", "learns how", "the rules", "aftermath", "history of", "解释", "交代", "规则", "原理", "来历", "休整"];
pub(super) const YES_OR_NO: &[(bool, &[&str])] =
    &[(true, &["yes", "true", "y", "是"]), (false, &["no", "false", "n", "否"])];
const SCENES: [&str; 3] = ["scene", "场景", "場景"];
const WRITERS: &[(bool, &[&str])] =
    &[(true, &["author", "me", "作者", "我"]), (false, &["model", "agent", "writer", "模型"])];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Length {
    About(u32),
    Between(u32, u32),
}

#[derive(Debug, Clone)]
pub struct Card {
    pub text: String,
    pub hash: TextHash,
    pub title: String,
    pub goal: String,
    pub cast: Vec<String>,
    pub hidden: Vec<String>,
    pub bans: Bans,
    pub scenes: Vec<Scene>,
    pub pov: Option<String>,
    /// It is set in the past, where the dead may act.
    pub flashback: bool,
    pub needs: Vec<String>,
    role: Option<Role>,
    pub by_author: bool,
    pub is_final: bool,
    /// Why no chapter can be drafted from it yet.
    pub problems: Vec<Message>,
    length: Option<Length>,
    /// How many things it says will happen.
    beats: usize,
}

impl Card {
    pub fn parse(text: String) -> Self {
        let form = Form::parse(&text, LABELS);
        let mut problems = Vec::new();
        let missing: Vec<_> = Field::REQUIRED.into_iter().filter(|&field| form.value(field).is_none()).collect();
        if !missing.is_empty() {
            problems.push(msg!(
                "card.missing",
                fields = missing.iter().map(|field| Message::named("field", field.id())).collect::<Vec<_>>()
            ));
        }
        let length = form.word(Field::Length).and_then(|typed| {
            let length = parse_length(&typed);
            problems.extend(length.is_none().then(|| {
                msg!("card.bad_value", field = Field::Length.id(), value = typed, allowed = vec!["2500", "2000-3000"])
            }));
            length
        });
        let listed =
            form.under(&["forbid", "禁止", "禁项", "禁用"]).map(|line| unbulleted(line.trim()).unwrap_or(line));
        let bans = Bans::parse(form.all(Field::Forbid).chain(listed));
        let scenes = scene::parse(form.under(&SCENES));
        problems.extend(contradiction(&form, &scenes, &bans));
        let events =
            Field::REQUIRED.into_iter().filter(|&field| field != Field::Threads).filter_map(|field| form.value(field));
        Self {
            hash: TextHash::of(&text),
            goal: form.value(Field::Goal).unwrap_or_default().to_owned(),
            cast: form.list(Field::Cast),
            hidden: form.list(Field::Hidden),
            needs: form.list(Field::Needs),
            role: choice(&form, Field::Role, ROLES, &mut problems),
            by_author: choice(&form, Field::By, WRITERS, &mut problems),
            is_final: choice(&form, Field::Final, YES_OR_NO, &mut problems),
            flashback: choice(&form, Field::Flashback, YES_OR_NO, &mut problems),
            pov: form.list(Field::Pov).into_iter().next(),
            beats: events.map(scene::clauses).sum::<usize>() + scenes.iter().map(Scene::beat_count).sum::<usize>(),
            title: form.title.clone(),
            bans,
            scenes,
            length,
            problems,
            text,
        }
    }

    pub fn window(&self, book: Window) -> Window {
        match self.length {
            None => book,
            Some(Length::About(target)) => book.around(target),
            Some(Length::Between(min, max)) => Window::between(min, max),
        }
    }

    /// Whether it names too little for a writer to reach the shortest length without padding.
    pub fn is_thin(&self, book: Window, language: Language) -> bool {
        let most_a_beat = language.pick(300, 400);
        self.beats * most_a_beat < self.window(book).min as usize
    }

    /// What the card says for one field, on one line.
    pub fn value(&self, field: Field) -> Option<String> {
        Form::parse(&self.text, LABELS).value(field).map(|value| value.replace('\n', ", "))
    }

    /// The same card with no line for any of `fields`.
    pub fn without(&self, fields: &[Field]) -> Self {
        let is_kept = |line: &&str| !fields.iter().any(|&field| Form::parse(line, LABELS).has(field));
        Self::parse(self.text.split_inclusive('\n').filter(is_kept).collect())
    }

    /// The same card with these lines added above its scenes.
    pub fn with(&self, fields: impl Iterator<Item = (Field, String)>, language: Language) -> Self {
        let colon = language.colon();
        let lines: String =
            fields.map(|(field, value)| format!("- {}{colon}{value}\n", field.label(language))).collect();
        let (head, scenes) = self.text.split_at(self.text.find("\n##").unwrap_or(self.text.len()));
        Self::parse(format!("{}\n{lines}{scenes}", head.trim_end()))
    }

    /// The same card with another's scenes in place of its own, if those have more in them.
    pub fn with_scenes_of(self, other: &Self, language: Language) -> Self {
        let beats = |card: &Self| card.scenes.iter().map(Scene::beat_count).sum::<usize>();
        if beats(other) <= beats(&self) {
            return self;
        }
        let mut in_scenes = false;
        let kept = self.text.split_inclusive('\n').filter(|line| {
            if line.starts_with("##") {
                in_scenes = SCENES.iter().any(|word| line.to_lowercase().contains(word));
            }
            !in_scenes
        });
        let scenes: String = other.scenes.iter().map(|scene| scene.lines(language)).collect();
        Self::parse(format!(
            "{}\n\n## {}\n{scenes}",
            kept.collect::<String>().trim_end(),
            language.pick("Scenes", SCENES[1])
        ))
    }

    /// Ignores case, spacing and punctuation, so that only a real change opens a new budget.
    pub fn meaning(&self) -> TextHash {
        TextHash::of(
            &super::without_comments(&self.text)
                .to_lowercase()
                .chars()
                .filter(|c| c.is_alphanumeric())
                .collect::<String>(),
        )
    }
}

fn choice<T: Copy + Default>(
    form: &Form<Field>,
    field: Field,
    options: &[(T, &[&str])],
    problems: &mut Vec<Message>,
) -> T {
    let Some(typed) = form.word(field) else { return T::default() };
    let chosen = options.iter().find(|(_, names)| names.contains(&typed.as_str()));
    if chosen.is_none() {
        let allowed: Vec<_> = options.iter().map(|(_, names)| names[0]).collect();
        problems.push(msg!("card.bad_value", field = field.id(), value = typed, allowed = allowed));
    }
    chosen.map(|(value, _)| *value).unwrap_or_default()
}

fn parse_length(typed: &str) -> Option<Length> {
    let digits = typed.replace(',', "");
    // "2.5k" and "3千" would read as a handful of words.
    let scaled = digits.contains(['k', '千', '万']);
    let numbers: Option<Vec<u32>> =
        digits.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).map(|run| run.parse().ok()).collect();
    match numbers.filter(|_| !scaled)?[..] {
        [target] if target > 0 => Some(Length::About(target)),
        [min, max] if min <= max => Some(Length::Between(min, max)),
        _ => None,
    }
}

/// What no draft could satisfy, caught before one is paid for.
fn contradiction(form: &Form<Field>, scenes: &[Scene], bans: &Bans) -> Option<Message> {
    let pov = form.list(Field::Pov);
    if let Some(name) =
        pov.iter().find(|name| form.list(Field::Hidden).iter().any(|other| Key::of(other) == Key::of(name)))
    {
        return Some(msg!("card.hidden_pov", name = name));
    } else if bans.terms.is_empty() {
        return None;
    }
    let mut terms = Phrases::default();
    for term in &bans.terms {
        if let Some(slot) = terms.slot(term) {
            *slot = Some(term);
        }
    }
    let staged = scenes.iter().flat_map(|scene| scene.names.iter().chain([&scene.description]).chain(&scene.beats));
    let called_for = staged.flat_map(|line| terms.locate(line)).next().map(|(.., term)| *term);
    let required = [form.list(Field::Cast), form.list(Field::Needs), pov].concat();
    let listed = bans.terms.iter().find(|term| required.iter().any(|name| Key::of(name) == Key::of(term)));
    called_for
        .map(|term| msg!("card.contradiction", term = term))
        .or(listed.map(|term| msg!("card.listed_ban", term = term)))
}
