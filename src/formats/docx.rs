//! Word documents: reading anyone's, and writing one in manuscript form.

use std::collections::HashMap;

use super::archive::{Archive, Markup, pack};
use super::export::{GENERATOR, Volume};
use super::rich::{self, Block, Document, Gatherer, Look, escaped};
use crate::message::Result;
use crate::prose::{self, LineKind};

pub(super) const BODY: &str = "word/document.xml";
const LEVELS: std::ops::RangeInclusive<usize> = 1..=6;
/// Not in any level's place, since it is no chapter.
const TITLE: usize = 0;
const UNDERSCORED: &str = "Underscored";

/// Each paragraph style that is a heading, with its level.
fn heading_styles(archive: &mut Archive) -> Result<HashMap<String, usize>> {
    let (mut levels, mut style) = (HashMap::new(), String::new());
    if archive.has("word/styles.xml") {
        archive.walk("word/styles.xml", |markup| {
            let Markup::Open(name, attributes) = markup else { return };
            let value = || attributes.get("val").unwrap_or_default().to_lowercase();
            let level = match name {
                "style" => return style = attributes.get("styleId").unwrap_or_default(),
                "name" if value() == "title" => Some(TITLE),
                "name" => value()
                    .strip_prefix("heading ")
                    .and_then(|level| level.parse().ok())
                    .filter(|level| LEVELS.contains(level)),
                "outlineLvl" => outline_level(&value()).filter(|_| !levels.contains_key(&style)),
                _ => None,
            };
            levels.extend(level.map(|level| (style.clone(), level)));
        })?;
    }
    Ok(levels)
}

fn outline_level(value: &str) -> Option<usize> {
    value.parse::<usize>().ok()?.checked_add(1).filter(|level| LEVELS.contains(level))
}

fn paragraphs(
    archive: &mut Archive,
    part: &str,
    styles: &HashMap<String, usize>,
    pictures: &mut usize,
) -> Result<Vec<Block>> {
    let (mut gathered, mut look, mut in_text, mut in_run, mut skipped) =
        (Gatherer::default(), Look::default(), false, false, 0_usize);
    archive.walk(part, |markup| match markup {
        // A second copy for old readers, text that was moved away, and formatting that was replaced.
        Markup::Open("Fallback" | "moveFrom" | "pPrChange" | "rPrChange", _) => skipped += 1,
        Markup::Close("Fallback" | "moveFrom" | "pPrChange" | "rPrChange") => skipped = skipped.saturating_sub(1),
        _ if skipped > 0 => {}
        Markup::Open("p", _) | Markup::Close("p") => {
            gathered.end_paragraph();
            gathered.level = None;
        }
        Markup::Open(name, attributes) => {
            let value = || attributes.get("val").unwrap_or_default();
            let is_on = || !["0", "false", "off"].contains(&value().as_str());
            match name {
                "pStyle" => gathered.level = styles.get(&value()).copied(),
                "outlineLvl" => gathered.level = outline_level(&value()).or(gathered.level),
                "r" => (look, in_run) = (Look::default(), true),
                "i" => look.italic = is_on(),
                "b" => look.bold = is_on(),
                "rStyle" => {
                    look = Look {
                        italic: value() == "Emphasis",
                        bold: value() == "Strong",
                        underscored: value() == UNDERSCORED,
                    }
                }
                "t" => in_text = true,
                "tab" if in_run => gathered.push(look, " "),
                "noBreakHyphen" => gathered.push(look, "‑"),
                "br" | "cr" if gathered.level.is_some() => gathered.push(look, " "),
                "br" | "cr" => gathered.end_paragraph(),
                "drawing" | "pict" => *pictures += 1,
                _ => {}
            }
        }
        Markup::Close("t") => in_text = false,
        Markup::Close("r") => in_run = false,
        Markup::Text(text) if in_text => gathered.push(look, text),
        _ => {}
    })?;
    Ok(gathered.blocks)
}

pub(super) fn read(archive: &mut Archive) -> Result<Document> {
    let (styles, mut document) = (heading_styles(archive)?, Document::default());
    document.blocks = paragraphs(archive, BODY, &styles, &mut document.pictures)?;
    for block in document.blocks.iter_mut().filter(|block| block.level == Some(TITLE)) {
        document.title.get_or_insert_with(|| block.text.clone());
        block.level = None;
    }
    for part in ["word/footnotes.xml", "word/endnotes.xml", "word/comments.xml"] {
        if archive.has(part) {
            document.back.extend(paragraphs(archive, part, &styles, &mut document.pictures)?);
        }
    }
    if archive.has("docProps/app.xml") {
        archive.walk("docProps/app.xml", |markup| document.is_ours |= matches!(markup, Markup::Text(GENERATOR)))?;
    }
    Ok(document)
}

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

fn paragraph(style: &str, runs: rich::Runs) -> String {
    let run = |(look, text): (Look, String)| {
        let marks =
            [(look.underscored, r#"<w:rStyle w:val="Underscored"/>"#), (look.bold, "<w:b/>"), (look.italic, "<w:i/>")];
        let marks: String = marks.iter().filter(|(is_on, _)| *is_on).map(|(_, mark)| *mark).collect();
        format!(r#"<w:r><w:rPr>{marks}</w:rPr><w:t xml:space="preserve">{}</w:t></w:r>"#, escaped(&text))
    };
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{}</w:p>"#, runs.into_iter().map(run).collect::<String>())
}

/// Twelve points, double spaced, each chapter on a new page, under a running head.
fn styles(volume: &Volume) -> String {
    let centred = r#"<w:ind w:firstLine="0"/><w:jc w:val="center"/>"#;
    let style = |id: &str, name: &str, properties: &str| {
        format!(
            r#"<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/><w:qFormat/><w:pPr>{properties}</w:pPr></w:style>"#
        )
    };
    let heading = |level: usize| {
        let opening = if level == 1 { r#"<w:pageBreakBefore/><w:spacing w:before="2880" w:after="480"/>"# } else { "" };
        let properties = format!(r#"<w:keepNext/>{opening}{centred}<w:outlineLvl w:val="{}"/>"#, level - 1);
        style(&format!("Heading{level}"), &format!("heading {level}"), &properties)
    };
    [
        format!(
            r#"<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:eastAsia="SimSun"/><w:sz w:val="24"/><w:lang w:val="{}" w:eastAsia="zh-CN"/></w:rPr></w:rPrDefault></w:docDefaults>"#,
            volume.language.pick("en-US", "zh-CN")
        ),
        r#"<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:spacing w:line="480" w:lineRule="auto"/></w:pPr></w:style>"#.into(),
        style("BodyText", "Body Text", &format!(r#"<w:ind w:firstLine="{}"/>"#, volume.language.pick(720, 480))),
        style("Title", "Title", &format!(r#"<w:spacing w:before="4800"/>{centred}"#)),
        style("Centred", "Centred", centred),
        style("Header", "header", r#"<w:jc w:val="right"/>"#),
        (1..=6).map(heading).collect(),
        format!(r#"<w:style w:type="character" w:styleId="{UNDERSCORED}"><w:name w:val="{UNDERSCORED}"/></w:style>"#),
    ]
    .concat()
}

pub(super) fn write(volume: &Volume) -> Result<Vec<u8>> {
    let literal = |style: &str, text: &str| paragraph(style, vec![(Look::default(), text.to_owned())]);
    let about = (volume.length() + 50) / 100 * 100;
    let mut body = literal("Title", &volume.title);
    body.extend(volume.author.iter().map(|author| literal("Centred", author)));
    body += &literal("Centred", &volume.language.pick(format!("About {about} words"), format!("约{about}字")));
    for Block { level, text } in volume.blocks() {
        let is_ornament = prose::lines(&text).any(|line| line.kind == LineKind::Ornament);
        let style = level.map_or_else(
            || if is_ornament { "Centred" } else { "BodyText" }.to_owned(),
            |level| format!("Heading{level}"),
        );
        body += &paragraph(&style, rich::runs(&text));
    }
    let [width, height] = volume.language.pick([12240, 15840], [11906, 16838]);
    let page = format!(
        r#"<w:sectPr><w:headerReference w:type="default" r:id="header1"/><w:pgSz w:w="{width}" w:h="{height}"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/><w:titlePg/></w:sectPr>"#
    );
    let running: Vec<&str> = volume.author.iter().map(String::as_str).chain([volume.title.as_str(), ""]).collect();
    let header = literal("Header", &running.join(" / "))
        .replace("</w:p>", r#"<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p>"#);
    let part = |root: &str, inside: &str| {
        format!(
            r#"{XML}<w:{root} xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships">{inside}</w:{root}>"#
        )
    };
    let relations = |all: &[(&str, &str, &str)]| {
        let one = |(id, kind, target): &(&str, &str, &str)| {
            format!(
                r#"<Relationship Id="{id}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
            )
        };
        format!(
            r#"{XML}<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{}</Relationships>"#,
            all.iter().map(one).collect::<String>()
        )
    };
    let kinds = [
        (BODY, "wordprocessingml.document.main"),
        ("word/styles.xml", "wordprocessingml.styles"),
        ("word/header1.xml", "wordprocessingml.header"),
        ("docProps/app.xml", "extended-properties"),
    ]
    .map(|(name, kind)| {
        format!(
            r#"<Override PartName="/{name}" ContentType="application/vnd.openxmlformats-officedocument.{kind}+xml"/>"#
        )
    });
    let types = format!(
        r#"{XML}<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>{}</Types>"#,
        kinds.concat()
    );
    let entries = [
        ("[Content_Types].xml", types),
        (
            "_rels/.rels",
            relations(&[("body", "officeDocument", BODY), ("app", "extended-properties", "docProps/app.xml")]),
        ),
        (
            "docProps/app.xml",
            format!(
                r#"{XML}<Properties xmlns="{SCHEMAS}/officeDocument/2006/extended-properties"><Application>{GENERATOR}</Application></Properties>"#
            ),
        ),
        (
            "word/_rels/document.xml.rels",
            relations(&[("styles", "styles", "styles.xml"), ("header1", "header", "header1.xml")]),
        ),
        (BODY, part("document", &format!("<w:body>{body}{page}</w:body>"))),
        ("word/styles.xml", part("styles", &styles(volume))),
        ("word/header1.xml", part("hdr", &header)),
    ];
    pack(&entries.map(|(name, text)| (name.to_owned(), text)))
}
