//! The first screen outside a book: start one, import one, try the demo, or pick one up again.

use std::path::{Path, PathBuf};

use ratatui::layout::Position;

use super::action::Action;
use super::app::{App, Screen};
use super::look::theme::Ink;
use super::overlay::{Field, Form};
use super::shell::Shell;
use super::text::Styled;
use super::view::layout;
use crate::agent::demo;
use crate::message::{Message, Result};
use crate::ops::create;
use crate::ops::shelf::{self, Listed};
use crate::prose::Language;
use crate::store::Store;
use crate::{failed, msg};

const STARTS: [Action; 3] = [Action::NewBook, Action::ImportBook, Action::Demo];

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Start(Action),
    Book(&'a Listed),
}

#[derive(Default)]
pub struct Shelf {
    books: Vec<Listed>,
    pub filter: Option<String>,
    pub selected: usize,
}

impl Shelf {
    pub fn open(shell: &mut Shell) -> Self {
        relist(shell);
        Self::default()
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let wanted = self.filter.as_deref().unwrap_or_default().to_lowercase();
        let words = |book: &Listed| {
            format!(
                "{} {}",
                book.progress.as_ref().map_or("", |progress| &progress.title),
                book.book.path.file_name().unwrap_or_default().display()
            )
        };
        let books = self.books.iter().filter(|book| words(book).to_lowercase().contains(&wanted)).map(Row::Book);
        STARTS.into_iter().filter(|_| self.filter.is_none()).map(Row::Start).chain(books).collect()
    }

    fn book(&self) -> Option<&Listed> {
        match self.rows().get(self.selected) {
            Some(Row::Book(book)) => Some(book),
            _ => None,
        }
    }

    pub fn applies(&self, action: Action) -> bool {
        let removed = self.book().map(|book| book.book.removed_from.is_some());
        match action {
            Action::RenameBook | Action::CloneBook | Action::RemoveBook => removed == Some(false),
            Action::BringBack => removed == Some(true),
            Action::Filter => !self.books.is_empty(),
            Action::Back => self.filter.is_some(),
            _ => {
                STARTS.contains(&action)
                    || action == Action::Confirm
                    || action == Action::Backspace
                    || action.step(0, 0, 0).is_some()
            }
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.filter.get_or_insert_default().push_str(text.trim_matches('\n'));
        self.selected = 0;
    }

    /// A first click selects, and a second opens.
    pub fn click(&mut self, shell: &Shell, at: Position) -> Option<Action> {
        let row = layout::clicked_row(layout::shelf(shell.area).list, at, self.selected, self.rows().len())?;
        (std::mem::replace(&mut self.selected, row) == row).then_some(Action::Confirm)
    }
}

fn relist(shell: &mut Shell) {
    let folders = shell.folders.clone();
    shell.perform(
        move || shelf::list(&folders, Path::new(".")),
        |app, books| {
            if let Screen::Shelf(shelf) = &mut app.screen {
                shelf.books = books;
                shelf.selected = shelf.selected.min(shelf.rows().len().saturating_sub(1));
            }
        },
    );
}

/// Does something to the shelf, says so, and lists it again.
fn change(shell: &mut Shell, work: impl FnOnce() -> Result<Message> + Send + 'static) {
    shell.perform(work, |app, done| {
        app.shell.tell(&done);
        relist(&mut app.shell);
    });
}

pub fn act(app: &mut App, action: Action) {
    let Screen::Shelf(shelf) = &mut app.screen else { return };
    let (shell, count) = (&mut app.shell, shelf.rows().len());
    let (author, folders, language) = (shell.author.clone(), shell.folders.clone(), shell.look.words.language);
    match (action, shelf.book().cloned()) {
        (Action::NewBook, _) => ask_new(shell),
        (Action::ImportBook, _) => super::importing::ask_source(shell, None),
        (Action::Demo, _) => shell
            .perform(move || demo::open(&demo::usual_folder(&folders, language), language, &author), App::open_book),
        (Action::Filter, _) => shelf.type_text(""),
        (Action::Back, _) => shelf.filter = None,
        (Action::Backspace, _) => {
            shelf.filter = shelf.filter.take().and_then(|mut filter| filter.pop().map(|_| filter))
        }
        (Action::Confirm | Action::BringBack, Some(Listed { book, .. })) if book.removed_from.is_some() => {
            change(shell, move || shelf::bring_back(&folders, &book).map(|()| msg!("toast.brought_back")));
        }
        (Action::Confirm, Some(listed)) => shell.perform(move || Store::open(&listed.book.path), App::open_book),
        (Action::Confirm, None) => {
            if let Some(start) = STARTS.get(shelf.selected).filter(|_| shelf.filter.is_none()).copied() {
                act(app, start);
            }
        }
        (Action::RenameBook, Some(listed)) => ask_rename(shell, listed),
        (Action::CloneBook, Some(listed)) => ask_clone(shell, listed.book.path),
        (Action::RemoveBook, Some(listed)) => ask_remove(shell, listed.book.path),
        _ => {
            shelf.selected = action
                .step(shelf.selected, count, layout::shelf(shell.area).list.height.into())
                .unwrap_or(shelf.selected)
        }
    }
}

/// The folder that was typed, or else one named after the title.
pub(super) fn folder_for(title: &str, field: &Field) -> Result<PathBuf> {
    let words = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase();
    let folder =
        field.path().or_else(|_| if words.is_empty() { Err(failed!("error.no_title")) } else { Ok(words.into()) })?;
    Store::check_vacant(&folder).map(|()| folder)
}

pub(super) fn title_and_folder(shell: &Shell, title: &str) -> Vec<Field> {
    vec![Field::text(shell.say(&msg!("form.title")), title), Field::text(shell.say(&msg!("form.folder")), "")]
}

fn about(shell: &Shell, message: &Message) -> Styled {
    Styled::new(&shell.say(message), Ink::Dim)
}

fn ask_new(shell: &mut Shell) {
    let languages =
        Language::ALL.iter().map(|language| shell.say(&Message::named("language", language.id()))).collect();
    let mut fields = title_and_folder(shell, "");
    fields.insert(1, Field::one_of(shell.say(&msg!("form.language")), languages, shell.look.words.language as usize));
    Form::open(
        shell,
        &Action::NewBook.description(),
        about(shell, &msg!("form.folder_about")),
        fields,
        |app, fields| {
            let (title, language) = (fields[0].value().to_owned(), Language::ALL[fields[1].chosen]);
            let folder = folder_for(&title, &fields[2])?;
            app.shell.perform(move || create::new(&folder, &title, language), App::open_book);
            Ok(())
        },
    );
}

fn ask_rename(shell: &mut Shell, listed: Listed) {
    let fields = vec![Field::text(
        shell.say(&msg!("form.title")),
        listed.progress.as_ref().map_or("", |progress| &progress.title),
    )];
    Form::open(shell, &Action::RenameBook.description(), Styled::default(), fields, move |app, fields| {
        let (path, title, author) = (listed.book.path.clone(), fields[0].value().to_owned(), app.shell.author.clone());
        change(&mut app.shell, move || {
            shelf::rename(&Store::open(&path)?, &author, &title).map(|()| msg!("toast.renamed", title = title))
        });
        Ok(())
    });
}

fn ask_clone(shell: &mut Shell, path: PathBuf) {
    Form::open(
        shell,
        &Action::CloneBook.description(),
        about(shell, &msg!("form.clone_about")),
        title_and_folder(shell, ""),
        move |app, fields| {
            let (path, title) = (path.clone(), fields[0].value().to_owned());
            let folder = folder_for(&title, &fields[1])?;
            app.shell.perform(move || create::from_template(&Store::open(&path)?, &folder, &title), App::open_book);
            Ok(())
        },
    );
}

fn ask_remove(shell: &mut Shell, path: PathBuf) {
    let question = Styled::new(&shell.say(&msg!("form.remove_about", path = &path)), Ink::Text);
    Form::open(shell, &Action::RemoveBook.description(), question, Vec::new(), move |app, _| {
        let (path, folders, author) = (path.clone(), app.shell.folders.clone(), app.shell.author.clone());
        change(&mut app.shell, move || {
            shelf::remove(&folders, &author, &path).map(|moved| msg!("toast.removed", path = &moved))
        });
        Ok(())
    });
}
