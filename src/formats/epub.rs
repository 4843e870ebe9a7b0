//! EPUB: reading versions 2 and 3, and writing 3.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::archive::{Archive, Markup, pack};
use super::export::{GENERATOR, Volume};
use super::rich::{self, Block, Document, Gatherer, Look, escaped};
use crate::message::Result;
use crate::prose::{self, LineKind};
use crate::story::record;

pub(super) const CONTAINER: &str = "META-INF/container.xml";
const BLOCKS: [&str; 13] =
    ["p", "div", "li", "tr", "blockquote", "section", "dt", "dd", "pre", "body", "caption", "figcaption", "aside"];

/// The entry that a link in `base` points at.
fn resolved(base: &str, link: &str) -> String {
    let link = percent_decode_str(link.split('#').next().unwrap_or_default()).decode_utf8_lossy();
    let mut parts: Vec<&str> = base.split('/').collect();
    parts.pop();
    for part in link.split('/').filter(|part| *part != ".") {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}

pub(super) fn read(archive: &mut Archive) -> Result<Document> {
    let (mut package, mut document) = (None, Document::default());
    archive.walk(CONTAINER, |markup| {
        if let Markup::Open("rootfile", attributes) = markup {
            package = package.take().or(attributes.get("full-path"));
        }
    })?;
    let package = package.ok_or_else(|| archive.damaged(CONTAINER))?;
    let (mut items, mut spine, mut title, mut titles) = (HashMap::new(), Vec::new(), String::new(), 0);
    archive.walk(&package, |markup| match markup {
        Markup::Open("item", item) => {
            let is_page = item.get("media-type").is_some_and(|kind| kind.contains("html"));
            items.extend(item.get("id").zip(item.get("href")).filter(|_| is_page));
        }
        Markup::Open("itemref", reference) => spine.extend(reference.get("idref")),
        Markup::Open("meta", meta) => document.is_ours |= meta.get("content").as_deref() == Some(GENERATOR),
        Markup::Open("title", _) | Markup::Close("title") => titles += 1,
        Markup::Text(text) if titles == 1 => title.push_str(text),
        _ => {}
    })?;
    document.title = Some(title.trim().to_owned()).filter(|title| !title.is_empty());
    for link in spine.iter().filter_map(|id| items.get(id)) {
        let (mut blocks, kinds) = page(archive, &resolved(&package, link), &mut document.pictures)?;
        let is = |words: &[&str]| kinds.split(' ').any(|kind| words.contains(&kind));
        let has_begun = document.blocks.iter().any(|block| block.level.is_some());
        if is(&["frontmatter", "titlepage", "toc"]) && !is(&["prologue", "chapter"]) {
            blocks.iter_mut().for_each(|block| block.level = None);
        }
        let is_after = (is(&["backmatter"]) && !is(&["epilogue", "chapter"])) || (is(&["toc"]) && has_begun);
        if is_after { &mut document.back } else { &mut document.blocks }.extend(blocks);
    }
    Ok(document)
}

/// One page's paragraphs, and the kinds of matter that it says it holds.
fn page(archive: &mut Archive, name: &str, pictures: &mut usize) -> Result<(Vec<Block>, String)> {
    let (mut gathered, mut kinds, mut hidden) = (Gatherer::default(), String::new(), 0_usize);
    let (mut looks, mut is_preformatted) = (Vec::<Look>::new(), false);
    let level = |name: &str| name.strip_prefix('h')?.parse::<usize>().ok().filter(|level| (1..=6).contains(level));
    archive.walk(name, |markup| match markup {
        Markup::Open("head" | "script" | "style" | "svg", _) => hidden += 1,
        Markup::Close("head" | "script" | "style" | "svg") => hidden = hidden.saturating_sub(1),
        _ if hidden > 0 => {}
        Markup::Open(name @ ("em" | "i" | "strong" | "b"), attributes) => {
            let (outer, bold) = (looks.last().copied().unwrap_or_default(), matches!(name, "strong" | "b"));
            let underscored = attributes.get("class").as_deref() == Some("underscored");
            looks.push(Look { italic: outer.italic || !bold, bold: outer.bold || bold, underscored });
        }
        Markup::Close("em" | "i" | "strong" | "b") => _ = looks.pop(),
        Markup::Open("img", _) => *pictures += 1,
        Markup::Open("br", _) if gathered.level.is_some() => gathered.push(Look::default(), " "),
        Markup::Open("td" | "th", _) => gathered.push(Look::default(), " "),
        Markup::Open("br", _) => gathered.end_paragraph(),
        Markup::Open("hr", _) => {
            gathered.end_paragraph();
            gathered.blocks.push(Block { level: None, text: "* * *".into() });
        }
        Markup::Open(name, attributes) if BLOCKS.contains(&name) || name == "nav" || level(name).is_some() => {
            gathered.end_paragraph();
            (gathered.level, is_preformatted) = (level(name), name == "pre");
            kinds.extend(
                attributes.get("type").filter(|_| matches!(name, "body" | "section" | "nav")).map(|kind| kind + " "),
            );
        }
        Markup::Close(name) if BLOCKS.contains(&name) || level(name).is_some() => {
            gathered.end_paragraph();
            (gathered.level, is_preformatted) = (None, false);
        }
        Markup::Text(text) if is_preformatted => text.split_inclusive('\n').for_each(|line| {
            gathered.push(Look::default(), line);
            line.ends_with('\n').then(|| gathered.end_paragraph());
        }),
        Markup::Text(text) => gathered.push(looks.last().copied().unwrap_or_default(), text),
        _ => {}
    })?;
    gathered.end_paragraph();
    Ok((gathered.blocks, kinds))
}

fn html(Block { level, text }: &Block) -> String {
    let run = |(look, text): (Look, String)| {
        let class = if look.underscored { r#" class="underscored""# } else { "" };
        let tags = [(look.italic, "em"), (look.bold, "strong")];
        tags.iter()
            .filter(|(is_on, _)| *is_on)
            .fold(escaped(&text), |inside, (_, tag)| format!("<{tag}{class}>{inside}</{tag}>"))
    };
    let inside: String = rich::runs(text).into_iter().map(run).collect();
    match level {
        Some(level) => format!("<h{level}>{inside}</h{level}>\n"),
        None if prose::lines(text).any(|line| line.kind == LineKind::Ornament) => {
            format!("<p class=\"break\">{inside}</p>\n")
        }
        None => format!("<p>{inside}</p>\n"),
    }
}

pub(super) fn write(volume: &Volume) -> Result<Vec<u8>> {
    const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    let (language, title) = (volume.language.id(), escaped(&volume.title));
    let page = |title: &str, kind: &str, body: &str| {
        format!(
            "{XML}\n<!DOCTYPE html>\n<html xmlns=\"http://www.w3.org/1999/xhtml\" xmlns:epub=\"http://www.idpf.org/2007/ops\" lang=\"{language}\" \
             xml:lang=\"{language}\">\n<head><title>{title}</title><link rel=\"stylesheet\" href=\"style.css\"/></head>\n\
             <body epub:type=\"{kind}\">\n{body}</body>\n</html>\n"
        )
    };
    let byline: String =
        volume.author.iter().map(|author| format!("<p class=\"break\">{}</p>\n", escaped(author))).collect();
    let front: String = volume.front_blocks().iter().map(html).collect();
    let mut pages =
        vec![("title".to_owned(), page(&title, "frontmatter", &format!("<h1>{title}</h1>\n{byline}{front}")))];
    let mut contents = String::new();
    for chapter in &volume.chapters {
        let (name, heading) = (format!("chapter-{}", chapter.id.stem()), escaped(&rich::plain(&chapter.title)));
        contents += &format!("<li><a href=\"{name}.xhtml\">{heading}</a></li>\n");
        pages.push((
            name,
            page(&heading, "bodymatter", &chapter.blocks().map(|block| html(&block)).collect::<String>()),
        ));
    }
    let items = pages
        .iter()
        .map(|(name, _)| format!("<item id=\"{name}\" href=\"{name}.xhtml\" media-type=\"application/xhtml+xml\"/>\n"));
    let spine = pages.iter().map(|(name, _)| format!("<itemref idref=\"{name}\"/>\n"));
    let creator: String =
        volume.author.iter().map(|author| format!("<dc:creator>{}</dc:creator>\n", escaped(author))).collect();
    let package = format!(
        "{XML}\n<package xmlns=\"http://www.idpf.org/2007/opf\" version=\"3.0\" unique-identifier=\"id\">\n\
         <metadata xmlns:dc=\"http://purl.org/dc/elements/1.1/\">\n<dc:identifier id=\"id\">book-{}</dc:identifier>\n<dc:title>{title}</dc:title>\n\
         <dc:language>{language}</dc:language>\n{creator}<meta property=\"dcterms:modified\">{}</meta>\n\
         <meta name=\"generator\" content=\"{GENERATOR}\"/>\n</metadata>\n<manifest>\n\
         <item id=\"nav\" href=\"nav.xhtml\" media-type=\"application/xhtml+xml\" properties=\"nav\"/>\n\
         <item id=\"style\" href=\"style.css\" media-type=\"text/css\"/>\n{}</manifest>\n<spine>\n{}</spine>\n</package>\n",
        escaped(&volume.id),
        record::now(),
        items.collect::<String>(),
        spine.collect::<String>(),
    );
    let container = format!(
        "{XML}\n<container version=\"1.0\" xmlns=\"urn:oasis:names:tc:opendocument:xmlns:container\"><rootfiles>\
         <rootfile full-path=\"book/package.opf\" media-type=\"application/oebps-package+xml\"/></rootfiles></container>\n"
    );
    let style = format!(
        "p {{ margin: 0; text-indent: {}; }}\nh1, h2, h3, .break {{ margin: 1.5em 0; text-align: center; text-indent: 0; }}\n",
        volume.language.pick("1.5em", "2em")
    );
    let fixed = [
        ("mimetype", "application/epub+zip".to_owned()),
        (CONTAINER, container),
        ("book/package.opf", package),
        (
            "book/nav.xhtml",
            page(&title, "frontmatter", &format!("<nav epub:type=\"toc\"><ol>\n{contents}</ol></nav>\n")),
        ),
        ("book/style.css", style),
    ];
    let pages = pages.into_iter().map(|(name, text)| (format!("book/{name}.xhtml"), text));
    pack(&fixed.into_iter().map(|(name, text)| (name.to_owned(), text)).chain(pages).collect::<Vec<_>>())
}
