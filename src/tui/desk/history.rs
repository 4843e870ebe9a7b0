//! Looking things up: versions, attempts, the log, the briefing and the doctor's report.

use std::sync::Arc;

use super::detail::Versions;
use super::{Desk, Pane, Subject};
use crate::message::Result;
use crate::msg;
use crate::ops::doctor::{self, Checkup};
use crate::ops::{inspect, revisions, undo};
use crate::present::local_time;
use crate::store::{Logged, Store, Version, read_outside};
use crate::story::{BookPath, Change, ChapterId, Folder};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::look::theme::Ink;
use crate::tui::overlay::{Choice, Field, Form, Picker};
use crate::tui::shell::Shell;
use crate::tui::text::Styled;

const MOST_VERSIONS: usize = 100;
const MOST_OPERATIONS: usize = 500;

/// A version's name and text.
type Labelled = (String, String);

fn open_in_page(app: &mut App, subject: Subject) {
    app.on_desk(|desk, shell| {
        desk.show(shell, subject);
        desk.focus = Pane::Page;
    });
}

impl Desk {
    pub(super) fn consult(&self, shell: &mut Shell, action: Action) {
        let (store, folders) = (self.store.clone(), shell.folders.clone());
        match (action, self.chapter_id(), self.detail.path.clone()) {
            (Action::Versions, _, Some(path)) => shell.perform(
                move || versions(&store, path),
                |app, (path, now, past)| choose_versions(&mut app.shell, path, now, past),
            ),
            (Action::Attempts, ..) => self.choose_attempt(shell),
            (Action::Log, ..) => shell.perform(
                move || store.log(|log| log.take(MOST_OPERATIONS).collect()),
                |app, entries| show_log(&mut app.shell, entries),
            ),
            (Action::Propose, Some(id), _) => ask_proposal(shell, id),
            (Action::Briefing, Some(id), _) => shell.perform(
                move || inspect::brief(&store.snapshot()?, id, &folders),
                move |app, inspect::Brief { prompt, budget, cuts, .. }| {
                    let mut text = Styled::default();
                    text.line(
                        &app.shell.say(&msg!("brief.size", tokens = prompt.tokens().count(), budget = budget.count())),
                        Ink::Accent,
                    );
                    cuts.iter().for_each(|cut| text.line(&app.shell.say(&cut.message()), Ink::Warn));
                    text.line("", Ink::Text);
                    app.shell.show(
                        &msg!("title.briefing", chapter = id),
                        text.and(&prompt.system, Ink::Dim).and(&format!("\n\n{}", prompt.user), Ink::Text),
                    );
                },
            ),
            (Action::Doctor, ..) => {
                shell.tell(&msg!("toast.testing"));
                shell.in_background(move || Ok(doctor::checkup(store.root(), &folders, false)), show_checkup);
            }
            _ => {}
        }
    }

    fn choose_attempt(&self, shell: &mut Shell) {
        let choices = self.detail.attempts.iter().enumerate().rev().map(|(index, attempt)| {
            let (label, id) = (format!("{}. {}", index + 1, shell.say(&attempt.message())), attempt.revision);
            let fate = if attempt.kept { msg!("attempt.kept") } else { msg!("attempt.dropped") };
            Choice::new(label, shell.say(&fate), move |app| open_in_page(app, Subject::Revision(id)))
        });
        let first = self.detail.attempts.first().map(|attempt| {
            let (id, about) = (attempt.revision, Styled::new(&shell.say(&msg!("attempt.first_about")), Ink::Text));
            Choice::new(shell.say(&msg!("attempt.first")), String::new(), move |app| {
                Form::open(&mut app.shell, &Action::Restore.name(), about, Vec::new(), move |app, _| {
                    app.on_desk(|desk, shell| {
                        desk.decide(shell, move |store, author| {
                            revisions::restore(store, author, id, true)
                                .map(|()| msg!("done.restored", what = msg!("attempt.first")))
                        });
                    });
                    Ok(())
                });
            })
        });
        let choices = choices.chain(first).collect();
        Picker::open(shell, &Action::Attempts.description(), choices);
    }
}

fn show_checkup(app: &mut App, checkup: Checkup) {
    let (shell, mut text) = (&mut app.shell, Styled::default());
    for result in &checkup.checks {
        let (mark, message, ink) =
            result.as_ref().map_or_else(|error| ('✗', &error.message, Ink::Block), |message| ('✓', message, Ink::Pass));
        text.line(&format!("{mark} {}", shell.say(message)), ink);
        shell.look.next_step(message).into_iter().for_each(|next| text.line(&format!("  {next}"), Ink::Text));
    }
    text.line(&format!("\n{}", shell.say(&msg!("doctor.settings", path = &shell.folders.config_file()))), Ink::Heading);
    for setting in &checkup.settings {
        text.push(&format!("{} = {}", setting.name, setting.value), Ink::Text);
        text.line(&format!("  {}", shell.say(&setting.source)), Ink::Dim);
    }
    shell.toast = None;
    shell.show(&Action::Doctor.description(), text);
}

/// A chapter's history runs through its time as a draft.
fn versions(store: &Store, path: BookPath) -> Result<(BookPath, String, Vec<Version>)> {
    let earlier_homes = path
        .prose()
        .into_iter()
        .flat_map(|id| [Folder::Chapters, Folder::Drafts].map(|folder| BookPath::numbered(folder, id)));
    let past = store.versions(&[path.clone()].into_iter().chain(earlier_homes).collect::<Vec<_>>(), MOST_VERSIONS)?;
    Ok((path.clone(), store.read(&path)?.unwrap_or_default(), past))
}

fn choose_versions(shell: &mut Shell, path: BookPath, now: String, past: Vec<Version>) {
    let label = |commit: &Logged| format!("{} {}", local_time(commit.at), shell.say(&commit.describe()));
    let past = past
        .into_iter()
        .enumerate()
        .filter(|(index, version)| *index > 0 || version.text != now)
        .map(|(_, version)| (label(&version.commit), version.text));
    let all: Arc<Vec<Labelled>> =
        Arc::new([(shell.say(&msg!("versions.now")), now.clone())].into_iter().chain(past).collect());
    if all.len() == 1 {
        return shell.warn(&msg!("versions.none"));
    }
    let choices = (1..all.len()).map(|from| {
        let (all, path) = (Arc::clone(&all), path.clone());
        Choice::new(all[from].0.clone(), String::new(), move |app| choose_second(&mut app.shell, &path, &all, from))
    });
    let choices = choices.collect();
    Picker::open(shell, &msg!("versions.first"), choices);
}

fn choose_second(shell: &mut Shell, path: &BookPath, all: &[Labelled], first: usize) {
    let (from, base) = &all[first];
    let choices = all.iter().enumerate().filter(|(index, _)| *index != first).map(|(_, (to, text))| {
        let versions = Versions {
            change: Change { path: path.clone(), base: base.clone(), text: text.clone() },
            from: from.clone(),
            to: to.clone(),
        };
        Choice::new(to.clone(), String::new(), move |app| open_in_page(app, Subject::Versions(Arc::new(versions))))
    });
    Picker::open(shell, &msg!("versions.second"), choices.collect());
}

/// Choosing one of the author's operations offers to undo it. Any other opens its revision.
fn show_log(shell: &mut Shell, entries: Vec<Logged>) {
    let choices = entries.into_iter().map(|entry| {
        Choice::new(
            format!("{}  {}", local_time(entry.at), shell.say(&entry.describe())),
            shell.say(&entry.by()),
            move |app| match entry.operation.as_ref().and_then(|operation| operation.revisions.first()) {
                _ if undo::is_undoable(&entry) => {
                    let question =
                        Styled::new(&app.shell.say(&msg!("form.undo_about", operation = entry.describe())), Ink::Text);
                    Form::open(&mut app.shell, &Action::Undo.name(), question, Vec::new(), move |app, _| {
                        app.on_desk(|desk, shell| desk.undo(shell, Some(entry.id.to_string())));
                        Ok(())
                    });
                }
                Some(&id) => open_in_page(app, Subject::Revision(id)),
                None => app.shell.warn(&msg!("error.not_undoable", operation = entry.describe())),
            },
        )
    });
    let choices = choices.collect();
    Picker::open(shell, &Action::Log.description(), choices);
}

fn ask_proposal(shell: &mut Shell, id: ChapterId) {
    let about = Styled::new(&shell.say(&msg!("form.propose_about", chapter = id)), Ink::Dim);
    Form::open(
        shell,
        &Action::Propose.description(),
        about,
        vec![Field::text(shell.say(&msg!("form.source")), "")],
        move |app, fields| {
            let (file, Some(store)) = (fields[0].path()?, app.desk().map(|desk| desk.store.clone())) else {
                return Ok(());
            };
            app.shell.perform(
                move || revisions::propose(&store, id, &read_outside(&file)?, ""),
                |app, proposal| {
                    app.on_desk(Desk::refresh);
                    open_in_page(app, Subject::Revision(proposal));
                },
            );
            Ok(())
        },
    );
}
