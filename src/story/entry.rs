//! Cast and world entries.

use super::BookPath;
use super::card::YES_OR_NO;
use super::form::Form;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Aliases,
    Keywords,
    Always,
    Status,
}

const LABELS: &[(Label, &[&str])] = &[
    (Label::Aliases, &["aliases", "alias", "别名", "別名", "别称", "昵称"]),
    (Label::Keywords, &["keywords", "keyword", "关键词", "關鍵詞", "关键字"]),
    (Label::Always, &["always", "常驻"]),
    (Label::Status, &["status", "状态"]),
];

fn file_name(path: &BookPath) -> String {
    path.stem().replace(['-', '_'], " ")
}

/// The heading, or the file's name if there is none, and then the listed other names.
fn names(path: &BookPath, form: &Form<Label>, others: Label) -> Vec<String> {
    [if form.title.is_empty() { file_name(path) } else { form.title.clone() }]
        .into_iter()
        .chain(form.list(others))
        .collect()
}

fn answers_to(path: &BookPath, names: &[String], name: &str) -> bool {
    names.iter().any(|own| same_name(own, name)) || same_name(&file_name(path), name)
}

fn same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

#[derive(Debug, Clone)]
pub struct Character {
    pub path: BookPath,
    pub names: Vec<String>,
    pub text: String,
}

impl Character {
    pub fn parse(path: BookPath, text: String) -> Self {
        Self { names: names(&path, &Form::parse(&text, LABELS), Label::Aliases), path, text }
    }

    /// Who a card means by `name`: an exact name or alias, or else one person's given or family name.
    pub fn find<'a>(cast: &'a [Self], name: &str) -> Option<&'a Self> {
        let exact = cast.iter().find(|one| answers_to(&one.path, &one.names, name));
        let mut partly = cast
            .iter()
            .filter(|one| one.names.iter().take(1).flat_map(|own| own.split(' ')).any(|part| same_name(part, name)));
        exact.or_else(|| partly.next().filter(|_| partly.next().is_none()))
    }
}

#[derive(Debug, Clone)]
pub struct Lore {
    pub path: BookPath,
    pub names: Vec<String>,
    pub always: bool,
    pub pending: bool,
    pub text: String,
}

impl Lore {
    pub fn parse(path: BookPath, text: String) -> Self {
        let form = Form::parse(&text, LABELS);
        let says = |label, words: &[&str]| form.word(label).is_some_and(|word| words.contains(&word.as_str()));
        Self {
            names: names(&path, &form, Label::Keywords),
            always: says(Label::Always, YES_OR_NO[0].1),
            pending: says(Label::Status, &["pending", "待定", "待确认"]),
            path,
            text,
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        answers_to(&self.path, &self.names, name)
    }
}
