//! Cast and world entries. One that is malformed still loads, and carries its fault.

use super::card::YES_OR_NO;
use super::form::Form;
use super::{BookPath, ChapterId};
use crate::failed;
use crate::message::{Error, Result};
use crate::prose::{self, Key, Language};

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Aliases,
    Status,
    Introduced,
    Sentences,
    Logic,
    Catchphrases,
    NeverSays,
    Gestures,
    Register,
    Keywords,
    Except,
    Always,
    Priority,
    Type,
}

/// The first name of each is the English label, and the second the Chinese.
const LABELS: &[(Label, &[&str])] = &[
    (Label::Aliases, &["aliases", "别名", "alias", "別名", "别称", "昵称", "also known as", "aka"]),
    (Label::Status, &["status", "状态", "狀態"]),
    (Label::Introduced, &["introduced", "首次登场", "首次登場", "登场", "首次出现", "first appears"]),
    (Label::Sentences, &["sentences", "句式", "sentence"]),
    (Label::Logic, &["logic", "逻辑", "邏輯", "思维"]),
    (Label::Catchphrases, &["catchphrases", "口头禅", "catchphrase", "口頭禪"]),
    (Label::NeverSays, &["never says", "绝不说", "禁忌", "不说", "禁语", "絕不說", "taboo"]),
    (Label::Gestures, &["gestures", "小动作", "gesture", "动作", "小動作"]),
    (Label::Register, &["register", "语域", "语气", "語氣"]),
    (Label::Keywords, &["keywords", "关键词", "keyword", "關鍵詞", "关键字"]),
    (Label::Except, &["except", "排除"]),
    (Label::Always, &["always", "常驻", "常駐"]),
    (Label::Priority, &["priority", "优先级", "優先級"]),
    (Label::Type, &["type", "类型", "類型", "kind"]),
];
const PENDING: [&str; 4] = ["pending", "待定", "待确认", "待確認"];
const TERM: [&str; 5] = ["term", "术语", "glossary", "術語", "名词"];
const USUAL_PRIORITY: u32 = 50;
const LONGEST_FILE_NAME: usize = 48;

impl Label {
    /// A line of an entry.
    pub fn line(self, value: &str, language: Language) -> String {
        let names = LABELS[self as usize].1;
        format!("- {}{}{value}\n", language.pick(names[0], names[1]), language.colon())
    }

    pub fn pending(language: Language) -> String {
        Self::Status.line(language.pick(PENDING[0], PENDING[1]), language)
    }

    pub fn term(language: Language) -> String {
        Self::Type.line(language.pick(TERM[0], TERM[1]), language)
    }
}

/// What cast and world entries have in common.
#[derive(Debug, Clone)]
pub struct Profile {
    pub path: BookPath,
    /// The heading, or the file's name if there is none, and then the aliases.
    pub names: Vec<String>,
    pub text: String,
    /// Only the author makes an entry canon.
    pub pending: bool,
    /// No chapter before this one is told of it.
    pub introduced: Option<ChapterId>,
    pub fault: Option<Error>,
}

impl Profile {
    pub const CAST: &str = "cast";
    pub const WORLD: &str = "world";

    fn read(path: BookPath, text: Result<String>) -> (Self, Form<Label>) {
        let (text, unreadable) = text.map_or_else(|error| (String::new(), Some(error)), |text| (text, None));
        let form = Form::parse(&text, LABELS);
        let name = if form.title.is_empty() { file_name(&path) } else { form.title.clone() };
        let mut profile = Self {
            names: [name].into_iter().chain(form.list(Label::Aliases)).collect(),
            pending: form.word(Label::Status).is_some_and(|word| PENDING.contains(&word.as_str())),
            introduced: None,
            fault: unreadable.or_else(|| damage(&path, &text)),
            path,
            text,
        };
        let chapter =
            |word: &str| word.trim_start_matches(|c: char| !c.is_ascii_digit()).trim_end_matches('章').parse().ok();
        profile.introduced = profile.setting(&form, Label::Introduced, "12", chapter);
        (profile, form)
    }

    /// A value that is there but can't be read is a fault.
    fn setting<T>(
        &mut self,
        form: &Form<Label>,
        label: Label,
        example: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let typed = form.word(label)?;
        let value = read(&typed);
        if value.is_none() {
            let (field, line) = (LABELS[label as usize].1[0], form.line(label));
            self.fault.get_or_insert_with(|| {
                failed!(
                    "error.bad_value",
                    path = &self.path,
                    line = line,
                    field = field,
                    value = typed,
                    allowed = example
                )
            });
        }
        value
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    pub fn is_called(&self, name: &str) -> bool {
        let wanted = Key::of(name);
        self.names.iter().any(|own| Key::of(own) == wanted) || Key::of(self.path.stem()) == wanted
    }

    /// "Tide", "Tide 2", "Tide 3": what to file an entry under when its name is taken.
    pub fn file_names(name: &str) -> impl Iterator<Item = String> {
        (1..).map(move |count: usize| if count == 1 { name.to_owned() } else { format!("{name} {count}") })
    }

    /// Where a new entry goes. Only the letters and digits of its name reach the path.
    pub fn path_for(folder: &str, name: &str) -> Result<BookPath> {
        let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem: String = words.join("-").to_lowercase().chars().take(LONGEST_FILE_NAME).collect();
        format!("{folder}/{stem}.md").parse()
    }

    /// The text without the line that makes it pending.
    pub fn as_canon(&self) -> String {
        let line = Form::parse(&self.text, LABELS).line(Label::Status);
        let kept = self.text.split_inclusive('\n').zip(1..).filter(|(_, number)| !self.pending || *number != line);
        kept.map(|(text, _)| text).collect()
    }
}

fn file_name(path: &BookPath) -> String {
    path.stem().replace(['-', '_'], " ")
}

/// What no editor meant to leave: a merge's markers, a comment that swallows the rest, or binary data.
fn damage(path: &BookPath, text: &str) -> Option<Error> {
    let line = |at: usize| prose::line_of(text, prose::Offset::new(at));
    let marker = text.match_indices("<<<<<<< ").map(|(at, _)| at).find(|&at| at == 0 || text[..at].ends_with('\n'));
    let unclosed = text.rfind("<!--").filter(|&at| !text[at..].contains("-->"));
    match (marker, unclosed, text.find('\0')) {
        (Some(at), ..) => Some(failed!("error.merge_marker", path = path, line = line(at))),
        (_, Some(at), _) => Some(failed!("error.open_comment", path = path, line = line(at))),
        (.., Some(at)) => Some(failed!("error.not_utf8", path = path, line = line(at))),
        _ => None,
    }
}

#[derive(Debug, Clone)]
pub struct Character {
    pub profile: Profile,
    pub catchphrases: Vec<String>,
    pub never_says: Vec<String>,
    pub pace: Option<Pace>,
}

/// How long somebody's sentences are said to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Short,
    Long,
}

impl Pace {
    fn read(description: &str) -> Option<Self> {
        let says = |words: &[&str]| words.iter().any(|word| description.to_lowercase().contains(word));
        match (says(&["short", "terse", "clipped", "curt", "短", "简", "簡"]), says(&["long", "rambl", "长", "長"]))
        {
            (true, false) => Some(Self::Short),
            (false, true) => Some(Self::Long),
            _ => None,
        }
    }
}

impl Character {
    pub fn parse(path: BookPath, text: Result<String>) -> Self {
        let (profile, form) = Profile::read(path, text);
        Self {
            profile,
            catchphrases: form.list(Label::Catchphrases),
            never_says: form.list(Label::NeverSays),
            pace: form.value(Label::Sentences).and_then(Pace::read),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Lore {
    pub profile: Profile,
    pub keywords: Vec<String>,
    /// Longer phrases inside which a keyword does not count.
    pub except: Vec<String>,
    pub always: bool,
    /// The higher is the last to be cut from a briefing.
    pub priority: u32,
    /// A word of the glossary, which is told in one line.
    pub is_term: bool,
}

impl Lore {
    pub fn parse(path: BookPath, text: Result<String>) -> Self {
        let (mut profile, form) = Profile::read(path, text);
        let yes = |word: &str| YES_OR_NO.iter().find(|(_, words)| words.contains(&word)).map(|(yes, _)| *yes);
        let priority = |word: &str| match word {
            "high" | "高" => Some(80),
            "medium" | "normal" | "中" => Some(USUAL_PRIORITY),
            "low" | "低" => Some(20),
            number => number.parse().ok(),
        };
        Self {
            keywords: form.list(Label::Keywords),
            except: form.list(Label::Except),
            always: profile.setting(&form, Label::Always, "yes, no", yes).unwrap_or(false),
            priority: profile.setting(&form, Label::Priority, "0, 50, 100", priority).unwrap_or(USUAL_PRIORITY),
            is_term: form.word(Label::Type).is_some_and(|word| TERM.contains(&word.as_str())),
            profile,
        }
    }

    /// What a card means by `name`: an entry of that name, or else one with that keyword.
    pub fn find<'a>(world: &'a [Self], name: &str) -> Option<&'a Self> {
        let canon_first =
            |is_meant: &dyn Fn(&&Self) -> bool| world.iter().filter(is_meant).min_by_key(|lore| lore.profile.pending);
        let wanted = Key::of(name);
        canon_first(&|lore| lore.profile.is_called(name))
            .or_else(|| canon_first(&|lore| lore.keywords.iter().any(|keyword| Key::of(keyword) == wanted)))
    }

    /// The entry without its heading and the lines that only steer the briefing.
    pub fn body(&self) -> String {
        let steers = |line: &str| Form::parse(line, LABELS).has_any();
        let text = super::without_comments(&self.profile.text);
        let lines =
            prose::lines(&text).enumerate().filter(|(index, line)| *index > 0 || line.kind != prose::LineKind::Heading);
        lines.map(|(_, line)| line.span.of(&text)).filter(|line| !steers(line)).collect::<Vec<_>>().join("\n")
    }
}
