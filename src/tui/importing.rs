//! Importing a manuscript: its split is shown, and can be corrected, before anything is made.

use std::path::PathBuf;
use std::sync::Arc;

use super::action::Action;
use super::app::App;
use super::look::theme::Ink;
use super::overlay::{Choice, Field, Form, Picker};
use super::shelf::{folder_for, title_and_folder};
use super::shell::Shell;
use super::text::Styled;
use crate::formats::{Corrections, Manuscript};
use crate::message::{AtPath, Message, Result};
use crate::ops::{append, create};
use crate::present::grouped;
use crate::store::Store;
use crate::{msg, prose};

#[derive(Clone)]
struct Import {
    source: PathBuf,
    corrections: Corrections,
    /// The book that it is added to, if it is not to be a new one.
    into: Option<Store>,
}

pub fn ask_source(shell: &mut Shell, into: Option<Store>) {
    let fields =
        vec![Field::text(shell.say(&msg!("form.source")), ""), Field::text(shell.say(&msg!("form.encoding")), "")];
    let about = Styled::new(&shell.say(&msg!("form.source_about")), Ink::Dim);
    Form::open(shell, &Action::ImportBook.description(), about, fields, move |app, fields| {
        let (source, encoding) =
            (fields[0].path()?, Some(fields[1].value().to_owned()).filter(|label| !label.is_empty()));
        source.metadata().at(&source)?;
        Import { source, corrections: Corrections { encoding, ..Corrections::default() }, into: into.clone() }
            .read(&mut app.shell);
        Ok(())
    });
}

type Then = Box<dyn FnOnce(Import, &mut App)>;

impl Import {
    fn read(self, shell: &mut Shell) {
        let read = move || {
            let manuscript = Manuscript::corrected(&self.source, &self.corrections)?;
            Ok((self, create::lengths(&manuscript), manuscript))
        };
        shell.perform(read, |app, (import, lengths, manuscript)| {
            import.preview(&mut app.shell, lengths, Arc::new(manuscript))
        });
    }

    /// Choosing a chapter makes its heading mere text.
    fn preview(self, shell: &mut Shell, lengths: Vec<u32>, manuscript: Arc<Manuscript>) {
        let row = |label: String, aside: String, then: Then| {
            let import = self.clone();
            Choice::new(label, aside, move |app| then(import, app))
        };
        let action = |label: Message, then| row(shell.say(&label), String::new(), then);
        let (whole, window) = (Arc::clone(&manuscript), create::window_of(&manuscript, &lengths));
        let mut choices = vec![
            action(
                msg!("import.go", summary = create::summary(&manuscript, &lengths)),
                Box::new(move |import, app| import.finish(app, whole, window)),
            ),
            action(
                msg!("import.give_pattern"),
                Box::new(|import, app| {
                    import.correct(&mut app.shell, &msg!("form.pattern_about"), |corrections, field| {
                        Corrections::pattern(field.filled()?).map(|pattern| corrections.pattern = Some(pattern))
                    });
                }),
            ),
            action(
                msg!("import.give_line"),
                Box::new(|import, app| {
                    import.correct(&mut app.shell, &msg!("form.line_about"), |corrections, field| {
                        let line = field.number()? as usize;
                        corrections.join_at.remove(&line);
                        corrections.split_at.insert(line);
                        Ok(())
                    });
                }),
            ),
        ];
        choices.extend(manuscript.doubts.iter().map(|doubt| {
            let text = shell.say(doubt);
            row(
                format!("! {text}"),
                String::new(),
                Box::new(move |import, app| {
                    Form::open(
                        &mut app.shell,
                        &Action::ImportBook.name(),
                        Styled::new(&text, Ink::Warn),
                        Vec::new(),
                        move |app, _| {
                            import.clone().read(&mut app.shell);
                            Ok(())
                        },
                    );
                }),
            )
        }));
        choices.extend(manuscript.chapters.iter().zip(lengths).map(|(unit, length)| {
            let (label, line) =
                (format!("{:>4}  {}", unit.id, prose::heading(&unit.text).unwrap_or_default()), unit.line);
            row(
                label,
                grouped(length.into()),
                Box::new(move |mut import, app| {
                    import.corrections.join_at.extend(line);
                    import.read(&mut app.shell);
                }),
            )
        }));
        Picker::open(shell, &msg!("title.split"), choices);
    }

    fn correct(self, shell: &mut Shell, about: &Message, change: fn(&mut Corrections, &Field) -> Result<()>) {
        let (about, fields) =
            (Styled::new(&shell.say(about), Ink::Dim), vec![Field::text(shell.say(&msg!("form.headings")), "")]);
        Form::open(shell, &Action::ImportBook.description(), about, fields, move |app, fields| {
            let mut import = self.clone();
            change(&mut import.corrections, &fields[0]).map(|()| import.read(&mut app.shell))
        });
    }

    fn finish(self, app: &mut App, manuscript: Arc<Manuscript>, window: crate::story::Window) {
        let (Self { source, into, .. }, shell) = (self, &mut app.shell);
        if let Some(store) = into {
            let author = shell.author.clone();
            return shell.perform(
                move || append::chapters(&store, &author, &source, &manuscript),
                |app, done| app.shell.tell(&done),
            );
        }
        let (about, fields) =
            (Styled::new(&shell.say(&msg!("form.folder_about")), Ink::Dim), title_and_folder(shell, &manuscript.title));
        Form::open(shell, &Action::ImportBook.description(), about, fields, move |app, fields| {
            let (source, titled) =
                (source.clone(), Manuscript { title: fields[0].value().to_owned(), ..Manuscript::clone(&manuscript) });
            let folder = folder_for(&titled.title, &fields[1])?;
            app.shell.tell(&msg!("toast.working"));
            app.shell.perform(move || create::import(&source, titled, window, &folder, &|_, _| {}), App::open_book);
            Ok(())
        });
    }
}
