//! Sheets of what is owed: the health check, quality debt and the stages.

use serde_json::json;

use super::{Handle, Row, Section, Sheet, Tone, Topic};
use crate::gate::Chain;
use crate::message::{Message, Result};
use crate::msg;
use crate::ops::inspect;
use crate::ops::story::Owed;
use crate::plan::debt::{self, Among, Cause, Concern, Tier};
use crate::plan::health::Check;
use crate::plan::{stages, upkeep};
use crate::story::{BookPath, Stage};

pub(super) fn concerns(chain: &Chain<'_>, among: Among) -> Result<Sheet> {
    let book = chain.book;
    let row = |concern: &Concern| {
        let (section, tone) = match concern.tier {
            Tier::Hard => (Section::Hard, Tone::Bad),
            Tier::Major => (Section::Major, Tone::Warn),
            Tier::Minor => (Section::Minor, Tone::Quiet),
        };
        let data = json!({ "id": concern.id(), "rule": concern.finding.rule, "tier": concern.tier, "chapter": concern.chapter });
        let handle = match concern.cause {
            Cause::Check(Check::ChangedFact) => Handle::Topic(Topic::Changes(Some(concern.chapter))),
            Cause::Check(Check::StaleLedger) => Handle::Topic(Topic::Ledger(concern.chapter)),
            _ => Handle::Owed(Owed::One(concern.id())),
        };
        let (section, place) = (
            if among == Among::Debt { section } else { Section::Findings },
            format!("{}:{}", concern.path, concern.line),
        );
        Row::new(section, concern.id(), concern.message.clone(), data)
            .at(&concern.path, concern.line)
            .toned(tone)
            .held_by(handle)
            .with([super::plain(&place)])
    };
    let found = debt::concerns(book, &inspect::reports(chain)?.iter().collect::<Vec<_>>(), among)?;
    let (rows, unread) = (found.iter().map(row).collect(), upkeep::unread(book).len());
    let title = match among {
        Among::Debt | Among::Blocks => {
            let sections = [Section::Hard, Section::Major, Section::Minor];
            return Ok(Sheet::new(msg!("sheet.debt", count = found.len()), &sections, rows, msg!("sheet.no_debt")));
        }
        // A clean bill for chapters that nobody has read would mislead.
        Among::Health if unread > 0 => msg!("sheet.health_in_part", count = found.len(), unread = unread),
        Among::Health => msg!("sheet.health", count = found.len()),
        Among::Backfill => msg!("sheet.backfill", count = found.len()),
    };
    Ok(Sheet::new(title, &[Section::Findings], rows, msg!("sheet.healthy")).and("unread", unread))
}

pub(super) fn stages(chain: &Chain<'_>) -> Result<Sheet> {
    let all = stages::stages(chain, &inspect::reports(chain)?.iter().collect::<Vec<_>>())?;
    let current =
        all.iter().find(|one| !one.missing.is_empty() && one.skip.is_none()).map_or(Stage::Done, |one| one.stage);
    let rows = all.iter().zip(1..).map(|(one, number)| {
        let name = Message::named("stage", one.stage.id());
        let (status, text, tone, detail) = match &one.skip {
            _ if one.missing.is_empty() => ("reached", name, Tone::Good, Vec::new()),
            Some(skip) => (
                "skipped",
                msg!("sheet.skipped", stage = name, person = &skip.person),
                Tone::Quiet,
                vec![super::plain(&skip.reason)],
            ),
            None => ("open", name, if one.stage == current { Tone::Warn } else { Tone::Quiet }, one.missing.clone()),
        };
        let row = Row::new(Section::Stages, number, text, json!({ "stage": one.stage, "status": status }))
            .toned(tone)
            .with(detail);
        match one.stage {
            Stage::Topic => row.at(&BookPath::premise(), 1),
            Stage::Outline | Stage::Volume => row.at(&BookPath::outline(), 1),
            _ => row,
        }
        .held_by(Handle::Stage(one.stage))
    });
    let title = msg!("sheet.stages", stage = Message::named("stage", current.id()));
    Ok(Sheet::new(title, &[Section::Stages], rows.collect(), super::plain("")).and("stage", current))
}
