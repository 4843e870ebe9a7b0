//! The commands that print a list about the book.

use serde_json::{Value, json};

use super::{Context, Exit};
use crate::gate::Chain;
use crate::message::Result;
use crate::ops::sheet::{Section, Sheet, Tone, Topic};
use crate::plan::debt::Among;
use crate::present::Entrance;

pub(super) fn show(context: &Context<'_>, topic: &Topic) -> Result<Exit> {
    let store = context.store()?;
    let snapshot = store.snapshot()?;
    let sheet = Sheet::of(&Chain::new(&snapshot), topic)?;
    let is_ill = *topic == Topic::Concerns(Among::Health) && sheet.rows.iter().any(|row| row.tone == Tone::Bad);
    Ok(match print(context, &sheet) {
        Exit::Done if is_ill => Exit::Stopped,
        exit => exit,
    })
}

pub(super) fn print(context: &Context<'_>, sheet: &Sheet) -> Exit {
    if context.out.json {
        context.out.document(&document(context, sheet));
    } else {
        context.out.line(&text(context, sheet));
    }
    if sheet.rows.iter().any(|row| row.section == Section::Errors) { Exit::Failed } else { Exit::Done }
}

fn text(context: &Context<'_>, sheet: &Sheet) -> String {
    let out = &context.out;
    let width = sheet.rows.iter().map(|row| row.label.len()).max().unwrap_or(0);
    let margin = format!("\n{}", " ".repeat(width + 2));
    let mut lines = vec![out.words.say(&sheet.title)];
    for (index, row) in sheet.rows.iter().enumerate() {
        lines.extend(sheet.heads(index).then(|| format!("\n{}", out.words.say(&row.section.name()))));
        // A next step is said once for a run of rows that share it.
        let repeats = index > 0 && sheet.rows[index - 1].text.key == row.text.key;
        let next = out.words.next_step(&row.text, Entrance::CommandLine).filter(|_| !repeats);
        let details =
            row.detail.iter().map(|detail| out.explain(detail).replace("\n  ", &format!("{margin}  "))).chain(next);
        let below: String =
            details.filter(|detail| !detail.is_empty()).map(|detail| format!("{margin}  {detail}")).collect();
        lines.push(format!(
            "{:>width$}  {}{}{below}",
            row.label,
            row.tone.glyph(),
            out.words.say(&row.text).replace('\n', &margin)
        ));
    }
    lines.extend(sheet.rows.is_empty().then(|| out.explain(&sheet.empty)));
    lines.join("\n")
}

fn document(context: &Context<'_>, sheet: &Sheet) -> Value {
    let (words, mut document) = (context.out.words, sheet.data.clone());
    for &section in sheet.sections.iter().filter(|&&section| section != Section::Summary) {
        let rows = sheet.rows.iter().filter(|row| row.section == section && !row.data.is_null()).map(|row| {
            let mut data = row.data.clone();
            if let Some((path, line)) = &row.place {
                (data["path"], data["line"]) = (json!(path), json!(line));
            }
            data["message"] = json!(words.say(&row.text));
            if !row.detail.is_empty() {
                data["details"] = row.detail.iter().map(|detail| words.say(detail)).collect();
            }
            data
        });
        document.insert(section.id().to_owned(), rows.collect());
    }
    document.into()
}
