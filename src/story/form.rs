//! The form that cards, cast and world entries share: a heading, `- label: value` lines, then
//! free Markdown.

use crate::prose::{self, LineKind, narrow};

pub(super) struct Form<L> {
    pub title: String,
    /// With the line of each.
    fields: Vec<(L, String, u32)>,
    /// Every line after the first subheading, with that subheading. Indents are kept.
    sections: Vec<(String, String)>,
}

/// Removes a list marker, but not the start of bold text.
pub(super) fn unbulleted(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_number = numbered.strip_prefix(['.', '、', ')']).filter(|_| numbered.len() < line.len());
    after_number.or_else(|| line.strip_prefix(['-', '+', '•', '－', '–', '—', '·'])).or_else(|| line.strip_prefix("* "))
}

fn labelled(line: &str) -> Option<(String, &str)> {
    let (label, value) = unbulleted(line).unwrap_or(line).split_once([':', '：'])?;
    // In `**label:** value` the bold ends after the colon.
    let value = if label.matches("**").count() == 1 { value.trim_start_matches('*') } else { value };
    let label: String =
        label.chars().filter(|c| !"*`".contains(*c)).map(|c| if c == '_' { ' ' } else { narrow(c) }).collect();
    Some((prose::one_line(&label).to_lowercase(), value.trim()))
}

impl<L: Copy + PartialEq> Form<L> {
    pub fn parse(text: &str, labels: &[(L, &[&str])]) -> Self {
        let text = uncommented(text, |comment| "\n".repeat(comment.matches('\n').count()));
        let mut form = Self {
            title: prose::heading(&text).unwrap_or_default().to_owned(),
            fields: Vec::new(),
            sections: Vec::new(),
        };
        let mut section: Option<String> = None;
        // The indent of the field that a deeper line would continue.
        let mut open: Option<usize> = None;
        // After a blank line, an empty item of a list is over, but a bare label may still get its value.
        let mut is_bulleted = false;
        for (index, line) in prose::lines(&text).enumerate() {
            let whole = line.span.of(&text);
            let content = whole.trim_start();
            let indent = whole.len() - content.len();
            if line.kind == LineKind::Heading {
                section = (index > 0).then(|| content.trim_start_matches(['#', '＃']).trim().to_lowercase());
                open = None;
                continue;
            }
            let known = labelled(content).and_then(|(label, value)| {
                Some((labels.iter().find(|(_, names)| names.contains(&label.as_str()))?.0, value))
            });
            // A scene may be called "Opening", so under a subheading only an unused label is a field.
            let field = known.filter(|(label, _)| section.is_none() || (indent == 0 && !form.has(*label)));
            match (field, form.fields.last_mut(), &section) {
                (Some((label, value)), ..) => {
                    form.fields.push((label, value.to_owned(), line.number));
                    is_bulleted = unbulleted(content).is_some();
                    open = Some(indent);
                }
                (None, Some((_, value, from)), _)
                    if open.is_some_and(|outer| {
                        indent > outer
                            || (value.is_empty()
                                && labelled(content).is_none()
                                && (line.number == *from + 1 || !is_bulleted))
                    }) =>
                {
                    value.push('\n');
                    value.push_str(unbulleted(content).unwrap_or(content).trim());
                }
                (None, _, Some(section)) => form.sections.push((section.clone(), whole.to_owned())),
                _ => open = None,
            }
        }
        form
    }

    pub fn all(&self, label: L) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(own, ..)| *own == label).map(|(_, value, _)| value.trim())
    }

    /// The line that gives a label its value.
    pub fn line(&self, label: L) -> u32 {
        self.fields.iter().rfind(|(own, ..)| *own == label).map_or(0, |(.., line)| *line)
    }

    /// The lines under any subheading that holds one of `words`.
    pub fn under(&self, words: &[&str]) -> impl Iterator<Item = &str> {
        let lines = self.sections.iter().filter(|(section, _)| words.iter().any(|word| section.contains(word)));
        lines.map(|(_, line)| line.as_str())
    }

    pub fn has_any(&self) -> bool {
        !self.fields.is_empty()
    }

    pub fn has(&self, label: L) -> bool {
        self.all(label).next().is_some()
    }

    pub fn value(&self, label: L) -> Option<&str> {
        self.all(label).filter(|value| !value.is_empty()).last()
    }

    /// A setting such as `yes` or `bridge`, however it was typed.
    pub fn word(&self, label: L) -> Option<String> {
        self.value(label).map(|value| bare(value).chars().map(narrow).collect::<String>().to_lowercase())
    }

    pub fn list(&self, label: L) -> Vec<String> {
        let items = self.all(label).flat_map(|value| value.split([',', '，', '、', ';', '；', '\n'])).map(bare);
        items.filter(|item| !is_nothing(item)).map(str::to_owned).collect()
    }
}

pub(super) fn is_nothing(item: &str) -> bool {
    ["", "none", "n/a", "-", "无", "無"].contains(&item.to_lowercase().as_str())
}

pub(super) fn bare(item: &str) -> &str {
    item.trim_matches(|c: char| c.is_whitespace() || "*`\"'“”‘’「」『』.。".contains(c))
}

/// The text without `<!-- -->` comments, which are the author's notes to self.
pub fn without_comments(text: &str) -> String {
    uncommented(text, |_| String::new())
}

fn uncommented(text: &str, stand_in: impl Fn(&str) -> String) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, (comment, after))) =
        rest.split_once("<!--").and_then(|(before, inside)| Some((before, inside.split_once("-->")?)))
    {
        kept.push_str(before);
        kept.push_str(&stand_in(comment));
        rest = after;
    }
    kept + rest
}
