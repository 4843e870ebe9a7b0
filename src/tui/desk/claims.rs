//! The forms for entering and correcting a ledger's entries.

use crate::message::Message;
use crate::ops::ledgers;
use crate::story::ChapterId;
use crate::story::ledger::{Claim, Kind, Part};
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Choice, Field, Form, Picker};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;
use crate::{failed, msg};

pub(super) fn choose_kind(shell: &mut Shell, id: ChapterId) {
    let choice = |&kind: &Kind| {
        Choice::new(shell.say(&Message::named("entry", kind.id())), String::new(), move |app| {
            ask_claim(&mut app.shell, id, kind, None)
        })
    };
    let choices = Kind::ALL.iter().map(choice).collect();
    Picker::open(shell, &msg!("title.record", chapter = id), choices);
}

/// A new entry, or a correction of `old`.
pub(super) fn ask_claim(shell: &mut Shell, id: ChapterId, kind: Kind, old: Option<Claim>) {
    let parts: Vec<(Part, &str)> =
        kind.all_fields().filter(|(part, _)| *part != Part::Stamp).map(|(part, names)| (*part, names[0])).collect();
    let (states, language) = (kind.states(), shell.look.words.language);
    let field = |&(part, name): &(Part, &str)| {
        let label = shell.say(&Message::named("entry_field", name));
        if part == Part::Value && !states.is_empty() {
            let chosen = states.iter().position(|state| old.as_ref().is_some_and(|old| old.state == Some(*state)));
            return Field::one_of(
                label,
                states.iter().map(|state| state.word(language).to_owned()).collect(),
                chosen.unwrap_or(0),
            );
        }
        Field::text(
            label,
            &old.iter()
                .flat_map(Claim::fields)
                .find(|(own, ..)| *own == part)
                .map(|(.., text)| text)
                .unwrap_or_default(),
        )
    };
    let (fields, about) =
        (parts.iter().map(field).collect(), Styled::new(&shell.say(&msg!("form.record_about")), Ink::Dim));
    Form::open(shell, &msg!("title.record", chapter = id), about, fields, move |app, fields| {
        let typed = fields.iter().map(|field| {
            states
                .get(field.chosen)
                .filter(|_| !field.options.is_empty())
                .map_or(field.value(), |state| state.written())
        });
        let claim = Claim::read(kind, parts.iter().map(|(_, name)| *name).zip(typed)).and_then(Claim::checked);
        let (claim, replaced) =
            (claim.map_err(|what| failed!("error.bad_entry", what = what))?, old.as_ref().map(Claim::mark));
        app.on_desk(|desk, shell| {
            desk.decide(shell, move |store, author| {
                ledgers::record(store, author, id, &claim, replaced)?;
                Ok(msg!("done.recorded", chapter = id, entry = claim.line(store.settings()?.language)))
            });
        });
        Ok(())
    });
}
