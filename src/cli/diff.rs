//! `propose` and `diff`.

use std::path::Path;

use serde_json::json;

use super::check::{chapter_json, finding_line};
use super::{Context, Exit};
use crate::gate::{self, Chain};
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::revisions::{self, Preview};
use crate::plan::guards::Footprint;
use crate::prose::diff;
use crate::prose::words::{self, Piece};
use crate::store::read_outside;
use crate::story::{ChapterId, RevisionId, Status, Verdict};

pub(super) fn propose(context: &Context<'_>, chapter: ChapterId, file: &Path, note: &str) -> Result<Exit> {
    let id = revisions::propose(&context.store()?, chapter, &read_outside(file)?, note)?;
    context.out.tell(&msg!("done.proposed", id = id, chapter = chapter));
    context.out.document(&json!({ "id": id }));
    Ok(Exit::Done)
}

fn marked(old: &str, new: &str) -> String {
    let wrapped = |text: &str, open: &str, close: &str| {
        if text.is_empty() { String::new() } else { format!("{open}{text}{close}") }
    };
    let piece = |piece| match piece {
        Piece::Same(text) => text,
        Piece::Changed { old, new } => wrapped(&old, "[-", "-]") + &wrapped(&new, "{+", "+}"),
    };
    words::pieces(old, new).into_iter().map(piece).collect()
}

pub(super) fn diff(context: &Context<'_>, id: RevisionId) -> Result<Exit> {
    let (store, out) = (context.store()?, &context.out);
    let snapshot = store.snapshot()?;
    let chain = Chain::new(&snapshot);
    let revision = chain.book.revision(id)?;
    let status = Message::named("status", revision.status.id());
    out.line(
        format!("{id} · {} · {}  {}", out.words.say(&revision.origin.name()), out.words.say(&status), revision.note)
            .trim_end(),
    );
    let (mut hunks, mut previews) = (Vec::new(), Vec::new());
    // A reply that could not be used has no text to compare.
    for (change, own) in revision.changes.iter().zip(revision.hunks()).filter(|(change, _)| !change.text.is_empty()) {
        let lines = diff::units(&change.base);
        for hunk in own {
            let (old, new) = (lines[hunk.old.clone()].join("\n\n"), hunk.new.join("\n\n"));
            let heading = msg!("diff.hunk", number = hunks.len() + 1, path = &change.path, paragraph = hunk.old.start);
            if !out.json {
                out.line(&format!("\n@@ {}\n{}", out.words.say(&heading), marked(&old, &new)));
            }
            hunks.push(json!({ "number": hunks.len() + 1, "path": change.path, "paragraph": hunk.old.start, "old": old, "new": new }));
        }
        previews.push(Preview::of(&chain, change, |path| chain.book.read(path))?);
    }
    if previews.is_empty() {
        out.line(&format!("\n{}", revision.reply));
    }
    let conflicted = previews.iter().find(|preview| preview.merged.is_none() && revision.status == Status::Open);
    let judged = previews.iter().find_map(|preview| Some((&preview.path, preview.reports.as_ref()?)));
    let recorded = Some(revision.deltas.clone()).filter(|deltas| !deltas.is_empty());
    let deltas =
        recorded.or_else(|| judged.map(|(_, (before, after))| gate::deltas(before, after))).unwrap_or_default();
    out.line("");
    let prose = revision
        .changes
        .iter()
        .filter(|change| change.path.prose().is_some() && !change.base.is_empty() && !change.text.is_empty());
    prose.for_each(|change| out.tell(&Footprint::of(&change.base, &change.text).message()));
    for delta in deltas.iter().filter(|delta| delta.before != delta.after) {
        let (metric, verdict) = (delta.metric, Some(delta.verdict).filter(|&verdict| verdict != Verdict::Unchanged));
        let verdict = verdict
            .map(|verdict| format!(": {}", out.words.say(&Message::named("verdict", verdict.id()))))
            .unwrap_or_default();
        out.line(&format!(
            "{:>8} → {:<8} {}{verdict}",
            metric.format(delta.before),
            metric.format(delta.after),
            out.words.say(&metric.name())
        ));
    }
    if let Some((path, (_, after))) = judged {
        after.findings.iter().for_each(|finding| out.line(&finding_line(out, path.as_str(), finding)));
    }
    if let Some(preview) = conflicted {
        out.tell(&msg!("error.conflict", id = id, path = &preview.path));
    }
    out.document(&json!({
        "id": id, "origin": revision.origin, "status": revision.status, "chapter": revision.chapter(), "note": revision.note, "reply": revision.reply,
        "hunks": hunks, "deltas": deltas, "conflict": conflicted.is_some(), "after": judged.map(|(_, (_, after))| chapter_json(out, after)),
    }));
    Ok(Exit::Done)
}
