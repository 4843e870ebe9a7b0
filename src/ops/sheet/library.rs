//! Sheets of the reference library. Only the comparison needs a book.

use serde_json::{Value, json};

use super::{Handle, Row, Section, Sheet, Topic, plain};
use crate::gate::{Portrait, Trait};
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::library::{Library, Reference};
use crate::prose::{self, Lexicon};
use crate::story::{Book, ChapterId, Folder};

impl Sheet {
    pub fn of_library(library: &Library) -> Result<Self> {
        let row = |one: Reference| {
            let data = json!({ "name": one.name, "title": one.title, "language": one.language, "chapters": one.chapters.len() });
            let text = msg!("sheet.reference", title = &one.title, name = &one.name, count = one.chapters.len());
            Row::new(Section::References, "", text, data).held_by(Handle::Topic(Topic::Reference(one.name, None)))
        };
        let rows = library.list()?.into_iter().map(row).collect();
        Ok(Self::new(msg!("sheet.library"), &[Section::References], rows, msg!("sheet.no_references")))
    }

    /// Its contents, or one chapter.
    pub fn of_reference(library: &Library, name: &str, chapter: Option<ChapterId>) -> Result<Self> {
        let reference = library.find(name)?;
        let Some(id) = chapter else {
            let row = |&id: &ChapterId| {
                let text = library.chapter(&reference, id)?;
                let (title, topic) =
                    (prose::heading(&text).unwrap_or_default(), Topic::Reference(reference.name.clone(), Some(id)));
                Ok(Row::new(Section::Chapters, id, plain(title), json!({ "chapter": id }))
                    .held_by(Handle::Topic(topic)))
            };
            let rows = reference.chapters.iter().map(row).collect::<Result<_>>()?;
            return Ok(Self::new(plain(&reference.title), &[Section::Chapters], rows, plain("")));
        };
        let text = library.chapter(&reference, id)?;
        let row = |line: prose::Line| Row::new(Section::Paragraphs, "", plain(line.span.of(&text).trim()), json!({}));
        let title = format!("{} · {}", reference.title, prose::heading(&text).unwrap_or_default());
        Ok(Self::new(plain(&title), &[Section::Paragraphs], prose::paragraphs(&text).map(row).collect(), plain("")))
    }
}

/// Without names, every reference in the book's language.
pub(super) fn comparison(book: &dyn Book, library: &Library, names: &[String]) -> Result<Sheet> {
    let settings = book.settings();
    let mut references = names.iter().map(|name| library.find(name)).collect::<Result<Vec<_>>>()?;
    if names.is_empty() {
        references.extend(library.list()?.into_iter().filter(|one| one.language == settings.language));
    }
    let own = book.listing(Folder::Chapters).iter().map(|(_, path)| Ok(book.read(path)?.unwrap_or_default()));
    let mut books = vec![(settings.title.clone(), Portrait::of(&own.collect::<Result<Vec<_>>>()?, book.lexicon()))];
    for one in &references {
        let chapters = one.chapters.iter().map(|&id| library.chapter(one, id)).collect::<Result<Vec<_>>>()?;
        books.push((one.title.clone(), Portrait::of(&chapters, Lexicon::of(one.language, &settings.lexicon))));
    }
    let columns =
        |cell: &dyn Fn(usize) -> String| (0..books.len()).map(|book| format!("{:>7}", cell(book))).collect::<String>();
    let mut rows = vec![Row::new(Section::Figures, "", plain(&columns(&|book| format!("#{}", book + 1))), Value::Null)];
    rows.extend(Trait::ALL.iter().map(|&figure| {
        let (figures, name) =
            (columns(&|book| books[book].1.get(figure).to_string()), Message::named("trait", figure.id()));
        let values: Vec<u32> = books.iter().map(|(_, portrait)| portrait.get(figure)).collect();
        Row::new(
            Section::Figures,
            "",
            msg!("sheet.figure", value = figures, name = name),
            json!({ "figure": figure, "values": values }),
        )
    }));
    rows.extend(books.iter().zip(1..).map(|((title, portrait), number)| {
        Row::new(
            Section::References,
            format!("#{number}"),
            plain(title),
            json!({ "title": title, "imagery": portrait.imagery }),
        )
        .with([msg!("sheet.imagery", words = portrait.imagery.clone())])
    }));
    rows.retain(|_| !references.is_empty());
    Ok(Sheet::new(
        msg!("sheet.comparison"),
        &[Section::References, Section::Figures],
        rows,
        msg!("sheet.no_references"),
    ))
}
