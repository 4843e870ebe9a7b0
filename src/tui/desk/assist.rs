//! Asking the agents for something: an answer, a revision, a review, or another try with a note.

use std::collections::BTreeSet;

use super::dialogs::ask_line;
use super::{Desk, Stage, Subject};
use crate::agent::{Commission, Job, MOST_TAKES, Question};
use crate::message::Message;
use crate::ops::notes;
use crate::ops::sheet::{Handle, Topic};
use crate::ops::talk::{self, Clipping, Filing};
use crate::plan::guards::Editing;
use crate::store::Lane;
use crate::story::{ChapterId, RevisionId};
use crate::tui::action::Action;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Field, Form};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;
use crate::{msg, prose};

impl Desk {
    /// The chapter with text that is being read or typed.
    fn text_in_hand(&self) -> Option<ChapterId> {
        match &self.editor {
            Some(editor) => editor.file()?.prose(),
            None => self.chapter_id().filter(|&id| self.has_text(id)),
        }
    }

    pub(super) fn assist_applies(&self, action: Action) -> bool {
        let Some(overview) = &self.overview else { return false };
        let (is_free, is_typing) = (|lane| !self.lives[lane as usize].running, self.editor.is_some());
        let stage = self.chapter_id().and_then(|id| overview.chapter(id)).map(|chapter| chapter.stage);
        match action {
            Action::Continue => is_typing && self.text_in_hand().is_some() && is_free(Lane::Talk),
            Action::Revise | Action::Polish | Action::Proofread => {
                self.text_in_hand().is_some() && is_free(Lane::Errand)
            }
            Action::Ask => is_free(Lane::Talk),
            _ if is_typing => false,
            Action::Review => self.text_in_hand().is_some() && is_free(Lane::Errand),
            Action::ShowReview => self.text_in_hand().is_some(),
            Action::FileReply => matches!(self.handle(), Some(Handle::Reply(..))),
            Action::SendBack => {
                self.diff.is_none()
                    && stage.is_some_and(|stage| stage.is_draft() || matches!(stage, Stage::Planned | Stage::Approved))
            }
            _ => true,
        }
    }

    pub(super) fn assist(&mut self, shell: &mut Shell, action: Action) {
        match (action, self.text_in_hand(), self.chapter_id()) {
            (Action::Continue, Some(id), _) => self.continue_here(shell, id),
            (Action::Revise, Some(id), _) => ask_revision(shell, id, self.selected_lines()),
            (Action::Polish | Action::Proofread, Some(chapter), _) => {
                let editing = if action == Action::Polish { Editing::Polish } else { Editing::Proofread };
                let job =
                    Job::Edit(Commission { chapter, editing, lines: self.selected_lines(), takes: 1, loose: false });
                self.leave_for(shell, job);
            }
            (Action::Review, Some(id), _) => self.start_job(shell, Job::Review(id), true),
            (Action::ShowReview, Some(id), _) => self.open_sheet(shell, Topic::Review(id)),
            (Action::Talk, ..) => self.open_sheet(shell, Topic::Talk),
            (Action::Ask, _, chapter) => {
                let last = self
                    .sheet()
                    .and_then(|sheet| sheet.rows.first()?.data["chapter"].to_string().trim_matches('"').parse().ok());
                let is_talking = self.subject == Some(Subject::Sheet(Topic::Talk));
                ask_question(shell, if is_talking { last } else { chapter });
            }
            (Action::FileReply, ..) => {
                if let Some(&Handle::Reply(id, paragraph)) = self.handle() {
                    ask_filing(shell, id, paragraph);
                }
            }
            (Action::SendBack, _, Some(id)) => {
                let card = matches!(self.subject, Some(Subject::Card(_))) || !self.has_text(id);
                let about = if card {
                    msg!("form.card_back_about", chapter = id)
                } else {
                    msg!("form.draft_back_about", chapter = id)
                };
                ask_line(
                    shell,
                    &action.description(),
                    &about,
                    &msg!("form.note"),
                    "",
                    true,
                    move |desk, shell, note| {
                        desk.decide(shell, move |store, author| notes::send_back(store, author, id, &note, card));
                    },
                );
            }
            (Action::Steer, ..) => self.ask_steering(shell),
            _ => {}
        }
    }

    /// The lines of the file that the editor's selection touches.
    fn selected_lines(&self) -> Option<BTreeSet<usize>> {
        let buffer = &self.editor.as_ref()?.buffer;
        let selection = buffer.selection()?;
        Some(
            prose::lines(buffer.text())
                .filter(|line| line.span.overlaps(selection))
                .map(|line| line.number as usize)
                .collect(),
        )
    }

    /// Closes the editor first, since what the job makes is shown in its place.
    fn leave_for(&mut self, shell: &mut Shell, job: Job) {
        match self.editor {
            Some(_) => self.close_editor(shell, |app| app.on_desk(|desk, shell| desk.start_job(shell, job, true))),
            None => self.start_job(shell, job, true),
        }
    }

    fn ask_steering(&self, shell: &mut Shell) {
        let Some(overview) = &self.overview else { return };
        let first = overview.next_unwritten.number();
        let fields = vec![
            Field::text(shell.say(&msg!("form.note")), ""),
            Field::text(shell.say(&msg!("form.from")), &first.to_string()),
            Field::text(shell.say(&msg!("form.to")), &(first as usize + overview.settings.batch - 1).to_string()),
        ];
        let about = Styled::new(&shell.say(&msg!("form.steer_about")), Ink::Dim);
        Form::open(shell, &Action::Steer.description(), about, fields, |app, fields| {
            let (note, one, other) = (fields[0].filled()?.to_owned(), fields[1].number()?, fields[2].number()?);
            let chapters = Some((one.min(other), one.max(other)));
            app.on_desk(|desk, shell| {
                desk.decide(shell, move |store, author| notes::steer(store, author, &note, chapters))
            });
            Ok(())
        });
    }
}

fn choice(shell: &Shell, label: &Message, options: &[Message]) -> Field {
    Field::one_of(shell.say(label), options.iter().map(|option| shell.say(option)).collect(), 0)
}

fn ask_revision(shell: &mut Shell, chapter: ChapterId, lines: Option<BTreeSet<usize>>) {
    let about = match &lines {
        Some(lines) => msg!("form.revise_part_about", chapter = chapter, count = lines.len()),
        None => msg!("form.revise_about", chapter = chapter),
    };
    let counts = (1..=MOST_TAKES).map(|count| count.to_string()).collect();
    let fields = vec![
        Field::text(shell.say(&msg!("form.instruction")), ""),
        Field::one_of(shell.say(&msg!("form.takes")), counts, if lines.is_some() { 2 } else { 0 }),
        choice(shell, &msg!("form.guards"), &[msg!("form.guards_on"), msg!("form.guards_off")]),
    ];
    Form::open(
        shell,
        &Action::Revise.description(),
        Styled::new(&shell.say(&about), Ink::Dim),
        fields,
        move |app, fields| {
            let (editing, takes, loose) =
                (Editing::Revise(fields[0].filled()?.to_owned()), fields[1].chosen + 1, fields[2].chosen == 1);
            let job = Job::Edit(Commission { chapter, editing, lines: lines.clone(), takes, loose });
            app.on_desk(|desk, shell| desk.leave_for(shell, job));
            Ok(())
        },
    );
}

fn ask_question(shell: &mut Shell, chapter: Option<ChapterId>) {
    let about = chapter.map_or_else(|| msg!("form.ask_about"), |id| msg!("form.ask_chapter_about", chapter = id));
    ask_line(shell, &Action::Ask.description(), &about, &msg!("form.question"), "", true, move |desk, shell, words| {
        let rest = words.strip_prefix(['!', '！']);
        let (words, afresh) = (rest.unwrap_or(&words).to_owned(), rest.is_some());
        desk.leave_for(shell, Job::Ask(Question { words, chapter, afresh }));
    });
}

fn ask_filing(shell: &mut Shell, reply: RevisionId, paragraph: Option<usize>) {
    let about = paragraph
        .map_or_else(|| msg!("form.file_reply_about"), |number| msg!("form.file_paragraph_about", number = number));
    let kinds: Vec<_> = Filing::ALL.iter().map(|filing| Message::named("filing", filing.id())).collect();
    let fields = vec![choice(shell, &msg!("form.kind"), &kinds), Field::text(shell.say(&msg!("form.for_chapter")), "")];
    Form::open(
        shell,
        &Action::FileReply.description(),
        Styled::new(&shell.say(&about), Ink::Dim),
        fields,
        move |app, fields| {
            let chapter = Some(fields[1].value()).filter(|typed| !typed.is_empty()).map(str::parse).transpose()?;
            let (filing, paragraphs) = (Filing::ALL[fields[0].chosen], paragraph.map(|number| [number].into()));
            let clipping = Clipping { reply, paragraphs, filing, chapter, lines: None };
            app.on_desk(|desk, shell| {
                desk.decide(shell, move |store, author| Ok(talk::file(store, author, &clipping)?.0))
            });
            Ok(())
        },
    );
}
