//! A book folder of dsh-novel-forge: versioned chapters, outlines, contracts, cast, world and ledgers.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::folder::{number_in, unit};
use super::foreign::{Foreign, number};
use super::lorebook::Entry;
use super::manuscript::{Manuscript, stem};
use crate::message::Result;
use crate::plan::keeping::{items, list, words};
use crate::prose::{self, Language};
use crate::story::ledger::{Claim, Kind, LedgerFile};
use crate::story::{BookPath, Card, ChapterId, Field, Folder, Label, Profile, Status, Window};

const LANGUAGE: Language = Language::Chinese;

pub(super) fn is_at(folder: &Path) -> bool {
    folder.join("novel.json").is_file()
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn read(folder: &Path) -> Result<Manuscript> {
    let mut book = Foreign::open(folder)?;
    let index = book.json("novel.json")?;
    let title = words(&index["title"]);
    book.manuscript.title = if title.is_empty() { book.manuscript.title } else { title };
    let limits = number(&index["charLimits"]["min"]).zip(number(&index["charLimits"]["max"]));
    book.manuscript.window = limits.filter(|(min, max)| min < max).map(|(min, max)| Window::between(min, max));
    chapters(&mut book, &index)?;
    let (promise, outline) = (book.take("设定/故事承诺书.md")?, book.take("大纲/全书大纲.md")?);
    book.document(BookPath::premise(), &format!("# 故事前提\n\n{}\n\n{promise}", words(&index["logline"])));
    book.document(BookPath::outline(), &outline);
    let names = world(&mut book)?;
    cast(&mut book, &index)?;
    cards(&mut book, &names)?;
    ledgers(&mut book, &index)?;
    book.finish()
}

fn chapters(book: &mut Foreign, index: &Value) -> Result<()> {
    let mut versions = BTreeMap::<u32, BTreeMap<(u32, String), String>>::new();
    for name in book.under("正文/") {
        let stem = stem(Path::new(&name));
        let version = stem.rsplit_once("-v").and_then(|(_, version)| version.parse().ok());
        if let Some((chapter, version)) =
            number_in(&stem).filter(|&number| number <= ChapterId::LARGEST_NUMBER).zip(version)
        {
            versions.entry(chapter).or_default().insert((version, name.clone()), book.take(&name)?);
        }
    }
    let mut texts = BTreeMap::new();
    for (&chapter, all) in &versions {
        let (id, record) = (ChapterId::numbered(chapter), &index["chapters"][chapter.to_string()]);
        // Only the last part of a stored path is believed, and only to choose among the files that are there.
        let stored = record["path"].as_str().or(items(&record["files"]).last().and_then(|file| file["file"].as_str()));
        let stored =
            stored.unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "");
        let Some((current, text)) =
            all.iter().find(|((_, name), _)| *name == format!("正文/{stored}")).or(all.last_key_value())
        else {
            continue;
        };
        let named = || {
            stem(Path::new(&current.1)).split_once('-').and_then(|(_, rest)| Some(rest.rsplit_once("-v")?.0.to_owned()))
        };
        let title = Some(words(&record["title"])).filter(|title| !title.is_empty()).or_else(named).unwrap_or_default();
        let heading = super::following_heading(None, id, &title, LANGUAGE);
        let now = unit(id, &heading, text);
        for (key, text) in all {
            let earlier = unit(id, &heading, text).text;
            if key != current {
                book.revision(Status::Discarded, format!("v{}", key.0), id, &now.text, earlier.clone())?;
            }
            texts.insert((chapter, Some(key.0)), earlier);
        }
        texts.insert((chapter, None), now.text.clone());
        book.manuscript.chapters.push(now);
    }
    for name in book.under(".novel/proposals/") {
        let proposal = book.json(&name)?;
        let listed = items(&index["proposals"]).iter().find(|listed| listed["id"] == proposal["id"]);
        let is_pending = listed.unwrap_or(&proposal)["status"] == "pending";
        let Some((chapter, content)) =
            number(&proposal["chapter"]).zip(proposal["content"].as_str()).filter(|_| is_pending)
        else {
            continue;
        };
        if let Some(base) = texts.get(&(chapter, number(&proposal["baseVersion"]))).or(texts.get(&(chapter, None))) {
            let new = unit(
                ChapterId::numbered(chapter),
                prose::heading(base).unwrap_or_default(),
                &prose::clean(content.to_owned()),
            );
            book.revision(Status::Open, words(&proposal["reason"]), new.id, base, new.text)?;
        }
    }
    Ok(())
}

/// Gives each worldbook entry's name by its id.
fn world(book: &mut Foreign) -> Result<BTreeMap<String, String>> {
    let mut names = BTreeMap::new();
    for value in items(&book.json("设定/世界书.json")?) {
        let entry = Entry::of(value);
        book.entry(Profile::WORLD, &entry.name, entry.text(LANGUAGE));
        names.insert(words(&value["id"]), entry.name);
    }
    for term in items(&book.json("设定/术语表.json")?) {
        let name = words(&term["term"]);
        book.entry(
            Profile::WORLD,
            &name,
            format!("# {name}\n{}\n{}\n", Label::term(LANGUAGE), words(&term["definition"])),
        );
    }
    Ok(names)
}

fn cast(book: &mut Foreign, index: &Value) -> Result<()> {
    let voices = book.json("设定/语言基因.json")?;
    let listed = list(&index["cast"]).into_iter().chain(fields(&voices).map(|(name, _)| name.clone()));
    let mut people: BTreeMap<String, String> = listed.map(|name| (name, String::new())).collect();
    for name in book.under("人物/") {
        people.insert(stem(Path::new(&name)), book.take(&name)?);
    }
    let labels = [
        (Label::Sentences, "sentence"),
        (Label::Logic, "logic"),
        (Label::Catchphrases, "tics"),
        (Label::NeverSays, "taboo"),
        (Label::Gestures, "gesture"),
        (Label::Register, "register"),
    ];
    for (name, text) in people {
        let voice = labels
            .iter()
            .map(|(label, key)| (label, words(&voices[&name][key])))
            .filter(|(_, value)| !value.is_empty());
        let voice: String = voice.map(|(label, value)| label.line(&value, LANGUAGE)).collect();
        let body = text.trim().strip_prefix(&format!("# {name}\n")).unwrap_or(&text).trim();
        book.entry(Profile::CAST, &name, format!("# {name}\n{voice}\n{body}\n"));
    }
    Ok(())
}

/// Each chapter's outline, with its scene contract as the card's own lines.
fn cards(book: &mut Foreign, lore: &BTreeMap<String, String>) -> Result<()> {
    let contracts = book.json("设定/场景契约.json")?;
    let mut outlines: BTreeMap<u32, String> =
        fields(&contracts).filter_map(|(key, _)| Some((key.parse().ok()?, String::new()))).collect();
    for name in book.under("大纲/细纲/") {
        if let Some(chapter) = number_in(&stem(Path::new(&name))) {
            outlines.insert(chapter, book.take(&name)?);
        }
    }
    for (chapter, outline) in outlines {
        let contract = &contracts[chapter.to_string()];
        let terms = |keys: &[&str]| keys.iter().flat_map(|key| list(&contract[key])).collect::<Vec<_>>();
        let needs = terms(&["settings", "设定"]).iter().filter_map(|id| lore.get(id).cloned()).collect();
        let lines = [
            (Field::Opening, vec![words(&contract["scene"]) + &words(&contract["场景"])]),
            (Field::Cast, terms(&["participants", "出场人物", "出场"])),
            (Field::Hidden, terms(&["hidden", "隐藏人物", "隐藏"])),
            (Field::Forbid, terms(&["forbidden", "禁项", "禁止"])),
            (Field::Needs, needs),
        ];
        let lines =
            lines.into_iter().map(|(field, values)| (field, values.join("、"))).filter(|(_, value)| !value.is_empty());
        let headed =
            if outline.trim_start().starts_with("# ") { outline } else { format!("# 第{chapter}章\n\n{outline}") };
        let card = Card::parse(headed).with(lines, LANGUAGE);
        book.files.insert(BookPath::numbered(Folder::Cards, ChapterId::numbered(chapter)), card.text);
    }
    Ok(())
}

fn ledgers(book: &mut Foreign, index: &Value) -> Result<()> {
    let first = book.manuscript.chapters.first().map_or(1, |unit| unit.id.number());
    let mut claims = BTreeMap::<u32, Vec<Claim>>::new();
    let mut enter = |chapter: &Value, kind: Kind, values: &[String]| {
        let named = kind.fields().iter().map(|(_, names)| names[0]).zip(values.iter().map(String::as_str));
        let Ok(claim) = Claim::read(kind, named.filter(|(_, value)| !value.is_empty())) else { return };
        let page = claims.entry(number(chapter).unwrap_or(first).max(first)).or_default();
        // Its ledgers are logs, where the last line of a chapter stands.
        page.retain(|old| old.slot != claim.slot || matches!(kind, Kind::Thread | Kind::Pledge));
        page.push(claim);
    };
    for name in ["facts", "relations", "arcs", "cognition", "伏笔", "pledges"] {
        for row in items(&book.json(&format!("账本/{name}.json"))?) {
            let (at, [subject, value]) = (&row["chapter"], ["subject", "value"].map(|key| words(&row[key])));
            let text = |key: &str| words(&row[key]);
            match name {
                "facts" if ["", "confirmed"].contains(&text("status").as_str()) => {
                    enter(at, Kind::Fact, &[text("entity"), text("key"), value])
                }
                "relations" => {
                    enter(at, Kind::Relation, &[text("a"), text("b"), format!("{} {value}", text("relation"))])
                }
                "arcs" => enter(at, Kind::Arc, &[text("character"), format!("{} {value}", text("dimension"))]),
                "cognition" => enter(
                    at,
                    Kind::Knowledge,
                    &[subject, text("info"), if row["verb"] == "knows" { "yes" } else { "no" }.into()],
                ),
                "伏笔" => {
                    enter(at, Kind::Thread, &[text("setup"), "plant".into(), text("plan")]);
                    if number(&row["payoffChapter"]).is_some() {
                        enter(&row["payoffChapter"], Kind::Thread, &[text("setup"), "pay off".into()]);
                    }
                }
                "pledges" => {
                    let status = match text("status").as_str() {
                        "kept" | "revealed" => "kept",
                        "broken" => "broken",
                        _ => "made",
                    };
                    enter(at, Kind::Pledge, &[subject, text("statement"), status.into(), text("deadlineChapter")]);
                }
                _ => {}
            }
        }
    }
    let summaries = fields(&index["chapters"]).filter(|(_, record)| !words(&record["summary"]).is_empty());
    summaries.filter_map(|(key, _)| key.parse().ok()).for_each(|chapter| _ = claims.entry(chapter).or_default());
    for (chapter, page) in claims {
        let (path, summary) = (
            BookPath::of_ledger(ChapterId::numbered(chapter)),
            words(&index["chapters"][chapter.to_string()]["summary"]),
        );
        let mut file = LedgerFile::open(&path, "")?;
        if !summary.is_empty() {
            file.set_summary(&summary);
        }
        page.iter().for_each(|claim| file.add(claim));
        book.files.insert(path, file.text());
    }
    Ok(())
}
