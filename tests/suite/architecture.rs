//! Rules about the source itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use inkgate::present::Catalogue;
use inkgate::prose::Language;

const ROWS: [&[&str]; 13] = [
    &["message"],
    &["prose"],
    &["story"],
    &["gate"],
    &["plan"],
    &["config"],
    &["store"],
    &["model"],
    &["formats"],
    &["ops"],
    &["agent"],
    &["present"],
    &["cli", "tui"],
];
const PURE: [&str; 6] = ["message", "prose", "story", "gate", "plan", "present"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each source file's top module, path and text.
fn sources() -> Vec<(String, PathBuf, String)> {
    let (mut files, mut folders) = (Vec::new(), vec![root().join("src")]);
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let module = path
                .strip_prefix(root().join("src"))
                .unwrap()
                .iter()
                .next()
                .unwrap()
                .to_str()
                .unwrap()
                .trim_end_matches(".rs")
                .to_owned();
            if path.is_dir() {
                folders.push(path)
            } else {
                files.push((module, path.clone(), std::fs::read_to_string(path).unwrap()))
            }
        }
    }
    files
}

fn word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

#[test]
fn a_module_imports_only_from_rows_above_it() {
    let row = |module: &str| ROWS.iter().position(|row| row.contains(&module));
    for (module, path, text) in sources().into_iter().filter(|(module, ..)| module != "lib" && module != "main") {
        let own = row(&module).unwrap_or_else(|| panic!("{module} has no row"));
        for rest in text.split("crate::").skip(1) {
            let named = rest
                .strip_prefix('{')
                .map_or_else(|| vec![rest], |list| list.split('}').next().unwrap().split(", ").collect());
            for other in named.into_iter().map(word).filter(|other| *other != module) {
                assert!(row(other).is_none_or(|theirs| theirs < own), "{} imports {other}", path.display());
            }
        }
    }
}

#[test]
fn the_pure_modules_touch_nothing() {
    for (_, path, text) in sources().into_iter().filter(|(module, ..)| PURE.contains(&module.as_str())) {
        for outside in ["std::fs", "std::env", "std::process", "std::net", "git2", "reqwest", "tokio"] {
            assert!(!text.contains(outside), "{} uses {outside}", path.display());
        }
    }
}

#[test]
fn only_main_claims_authorship() {
    let claimants: Vec<_> =
        sources().into_iter().filter(|(.., text)| text.contains("Author::claim")).map(|(module, ..)| module).collect();
    assert_eq!(claimants, ["main"]);
}

fn slots(texts: &[String]) -> BTreeSet<&str> {
    texts.iter().flat_map(|text| text.split('{').skip(1).map(word)).collect()
}

fn catalogue(language: Language) -> BTreeMap<&'static str, &'static [String]> {
    Catalogue::of(language).entries().collect()
}

#[test]
fn the_catalogues_agree() {
    let shape = |language| {
        catalogue(language).into_iter().map(|(key, texts)| (key, texts.len(), slots(texts))).collect::<Vec<_>>()
    };
    let (english, chinese) = (shape(Language::English), shape(Language::Chinese));
    assert_eq!(english.len(), chinese.len());
    english.iter().zip(&chinese).for_each(|(one, other)| assert_eq!(one, other));
}

#[test]
fn every_error_finding_and_stop_has_a_next_step() {
    for (key, texts) in
        catalogue(Language::English).into_iter().filter(|(key, _)| ["error", "finding", "cursor"].contains(&word(key)))
    {
        assert!(texts.get(1).is_some_and(|next| !next.is_empty()), "{key} has no next step");
    }
}

/// The key and argument names of each `msg!`, `failed!` and `refused!`.
fn messages(text: &str) -> Vec<(&str, BTreeSet<&str>)> {
    let calls = ["msg!(", "failed!(", "refused!("].into_iter().flat_map(|opening| {
        text.split(opening).skip(1).zip(text.match_indices(opening)).map(|(_, (at, _))| &text[at + opening.len()..])
    });
    let parsed = calls.filter_map(|call| {
        let (key, rest) = call.trim_start().strip_prefix('"')?.split_once('"')?;
        let (mut depth, mut names) = (0, BTreeSet::new());
        for (at, c) in rest.char_indices() {
            match c {
                '(' | '[' | '{' => depth += 1,
                ')' if depth == 0 => break,
                ')' | ']' | '}' => depth -= 1,
                ',' if depth == 0 => _ = names.insert(word(rest[at + 1..].trim_start())),
                _ => {}
            }
        }
        names.remove("");
        Some((key, names))
    });
    parsed.collect()
}

#[test]
fn the_code_and_the_catalogue_use_the_same_keys_and_arguments() {
    let (sources, catalogue) = (sources(), catalogue(Language::English));
    let mut unused: BTreeSet<&str> = catalogue.keys().copied().collect();
    for (_, path, text) in &sources {
        for (key, names) in messages(text) {
            let texts = catalogue.get(key).unwrap_or_else(|| panic!("{} uses the unknown key {key}", path.display()));
            assert_eq!(slots(texts), names, "{key} in {}", path.display());
            unused.remove(key);
        }
        for family in text.split("Message::named(\"").skip(1).map(word) {
            assert!(catalogue.keys().any(|key| word(key) == family), "no entries for {family}");
            unused.retain(|key| word(key) != family || key == &"status.summary");
        }
    }
    assert_eq!(unused, BTreeSet::new());
}

#[test]
fn every_member_of_a_named_family_has_its_words() {
    use inkgate::{agent, gate, plan, prose, store, story};
    macro_rules! keys {
        ($($family:literal => $kind:ty),+) => { [$(<$kind>::ALL.iter().map(|member| format!("{}.{}", $family, member.id())).collect::<Vec<_>>()),+].concat() };
    }
    let mut keys = keys!(
        "rule" => gate::Rule, "severity" => gate::Severity, "metric" => story::Metric, "verdict" => story::Verdict, "source" => story::Source,
        "status" => story::Status, "strategy" => story::Strategy, "channel" => story::Channel, "task" => story::Task, "band" => plan::ladder::Band, "lens" => story::Lens,
        "ending" => plan::ladder::Ending, "outcome" => agent::Outcome, "act" => store::Act, "job" => agent::JobKind, "about" => agent::JobKind, "part" => plan::briefing::Part,
        "reason" => plan::briefing::Reason, "stage" => story::Stage, "section" => inkgate::ops::sheet::Section, "entry" => story::ledger::Kind,
        "dimension" => prose::Dimension, "smell" => prose::Dimension, "hook" => prose::Hook, "sign" => prose::Sign, "aspect" => gate::Aspect,
        "weakness" => gate::Aspect, "grade" => gate::Grade, "trait" => gate::Trait, "style" => gate::StyleStatus, "role" => story::Role,
        "level" => story::Level, "measure" => story::Measure,
        "unit" => Language, "language" => Language
    );
    keys.extend(prose::Sign::SENSITIVE.iter().map(|sign| format!("sensitive.{}", sign.id())));
    let (source, manual) = (
        std::fs::read_to_string(root().join("src/tui/action.rs")).unwrap(),
        std::fs::read_to_string(root().join("docs/workstation.md")).unwrap(),
    );
    for action in
        source.split_once("actions! {").unwrap().1.split_once("impl Action").unwrap().0.split(" = \"").skip(1).map(word)
    {
        keys.extend([format!("action.{action}"), format!("describe.{action}")]);
        assert!(manual.contains(&format!("`{action}`")), "the manual does not list the action {action}");
    }
    let catalogue = catalogue(Language::English);
    keys.retain(|key| !catalogue.contains_key(key.as_str()));
    assert_eq!(keys, [""; 0]);
}
