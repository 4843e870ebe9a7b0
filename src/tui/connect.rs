//! Choosing a model and testing it: the provider, its key, one of its models, and a real request.

use super::action::Action;
use super::app::App;
use super::look::theme::Ink;
use super::overlay::{Choice, Field, Form, Picker};
use super::shell::Shell;
use super::text::Styled;
use crate::agent::Job;
use crate::config::Provider;
use crate::message::{Error, Message};
use crate::msg;
use crate::ops::doctor::Connection;

/// What has been said so far, and the job that is waiting for a model.
#[derive(Clone)]
struct Walk {
    connection: Connection,
    then: Option<Job>,
}

pub fn begin(shell: &mut Shell, then: Option<Job>) {
    let choice = |&provider: &Provider| {
        let (url, key, model) = (provider.url().unwrap_or_default().to_owned(), String::new(), String::new());
        let walk = Walk { connection: Connection { provider, url: url.clone(), key, model }, then: then.clone() };
        let name = shell.say(&Message::named("provider", &provider.id().replace('.', "_")));
        Choice::new(name, String::new(), move |app| walk.ask_server(&mut app.shell, None)).also(provider.id())
    };
    let choices = Provider::ALL.iter().map(choice).collect();
    Picker::open(shell, &msg!("title.connect"), choices);
}

impl Walk {
    /// Comes back with all that was typed when a later step fails.
    fn ask_server(self, shell: &mut Shell, failure: Option<&Error>) {
        let fields = vec![
            Field::text(shell.say(&msg!("form.base_url")), &self.connection.url),
            Field { secret: true, ..Field::text(shell.say(&msg!("form.key")), &self.connection.key) },
        ];
        let key = Connection::about_key(self.connection.provider);
        let mut about = Styled::new(
            &shell.say(&msg!("form.model_about", path = &shell.folders.config_file(), key = key)),
            Ink::Dim,
        );
        if let Some(error) = failure {
            about.push(&format!("\n\n✗ {}", shell.say(&error.message)), Ink::Block);
        }
        Form::open(shell, &Action::ConnectModel.description(), about, fields, move |app, fields| {
            let (url, key) = (fields[0].filled()?.to_owned(), fields[1].value().to_owned());
            let walk = Self { connection: Connection { url, key, ..self.connection.clone() }, ..self.clone() };
            walk.step(app, Connection::models, |walk, app, names| walk.choose_model(&mut app.shell, names));
            Ok(())
        });
    }

    fn choose_model(self, shell: &mut Shell, names: Vec<String>) {
        if names.is_empty() {
            return self.ask_model(shell);
        }
        let choice = |name: String| {
            let walk = self.clone();
            Choice::new(name.clone(), String::new(), move |app| walk.test(app, name))
        };
        let mut choices: Vec<_> = names.into_iter().map(choice).collect();
        choices
            .push(Choice::new(shell.say(&msg!("connect.other")), String::new(), |app| self.ask_model(&mut app.shell)));
        Picker::open(shell, &msg!("form.model"), choices);
    }

    fn ask_model(self, shell: &mut Shell) {
        let fields = vec![Field::text(shell.say(&msg!("form.model")), &self.connection.model)];
        let about = Styled::new(&shell.say(&msg!("form.model_name_about")), Ink::Dim);
        Form::open(shell, &Action::ConnectModel.description(), about, fields, move |app, fields| {
            self.clone().test(app, fields[0].filled()?.to_owned());
            Ok(())
        });
    }

    fn test(mut self, app: &mut App, model: String) {
        self.connection.model = model;
        self.step(app, Connection::adopt, |walk, app, done| {
            app.shell.tell(&done);
            walk.then.into_iter().for_each(|job| app.on_desk(|desk, shell| desk.start_job(shell, job, true)));
        });
    }

    /// Contacts the server without holding up the screen.
    fn step<T: Send + 'static>(
        self,
        app: &mut App,
        work: fn(&Connection, &crate::config::Folders) -> Result<T, Error>,
        then: fn(Self, &mut App, T),
    ) {
        let (connection, folders) = (self.connection.clone(), app.shell.folders.clone());
        app.shell.tell(&msg!("toast.testing"));
        app.shell.in_background(
            move || Ok(work(&connection, &folders)),
            move |app, outcome| {
                app.shell.toast = None;
                match outcome {
                    Ok(value) => then(self, app, value),
                    Err(error) => self.ask_server(&mut app.shell, Some(&error)),
                }
            },
        );
    }
}
