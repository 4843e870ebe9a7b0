//! The two plainest questions that the desk asks.

use super::Desk;
use crate::message::Message;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;

pub(super) fn confirm(
    shell: &mut Shell,
    title: &Message,
    question: &Message,
    then: impl Fn(&mut Desk, &mut Shell) + 'static,
) {
    Form::open(shell, title, Styled::new(&shell.say(question), Ink::Text), Vec::new(), move |app, _| {
        app.on_desk(&then);
        Ok(())
    });
}

/// A form of one field.
pub(super) fn ask_line(
    shell: &mut Shell,
    title: &Message,
    about: &Message,
    label: &Message,
    suggestion: &str,
    required: bool,
    then: impl Fn(&mut Desk, &mut Shell, String) + 'static,
) {
    let (about, fields) = (Styled::new(&shell.say(about), Ink::Dim), vec![Field::text(shell.say(label), suggestion)]);
    Form::open(shell, title, about, fields, move |app, fields| {
        let words = if required { fields[0].filled()? } else { fields[0].value() };
        app.on_desk(|desk, shell| then(desk, shell, words.to_owned()));
        Ok(())
    });
}
