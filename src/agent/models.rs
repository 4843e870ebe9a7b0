//! The models that a job can ask, and what it has learnt about each.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::config::{Config, Endpoint, Folders, Price, Role, Terms};
use crate::message::{Error, Result};
use crate::model::{Client, Model, Script};
use crate::prose::Tokens;
use crate::story::Settings;

/// One profile, which several roles may share.
pub(super) struct Seat {
    pub model: Model,
    pub price: Option<Price>,
    /// Shrinks when the server says that it is smaller.
    pub context: Cell<Tokens>,
    /// The smallest request that the server has found too long, and its words.
    pub overflow: RefCell<Option<(Tokens, Error)>>,
    /// It has failed, and the fallback has its work for the rest of the job.
    pub is_down: Cell<bool>,
    /// The author has been told that it may be cutting prompts.
    pub is_suspect: Cell<bool>,
}

impl Seat {
    fn new(model: Model, terms: Terms) -> Self {
        let (overflow, is_down, is_suspect) = Default::default();
        Self { model, price: terms.price, context: Cell::new(terms.context), overflow, is_down, is_suspect }
    }
}

pub struct Models {
    seats: Vec<Seat>,
    /// Places in `seats`. A role with none takes the first.
    roles: BTreeMap<Role, usize>,
    pub(super) config: Config,
    /// Absent for scripted replies, which cost nothing.
    pub(super) folders: Option<Folders>,
}

impl Models {
    /// The demo always gets its script, so that trying it never spends anything.
    pub fn for_book(settings: &Settings, folders: &Folders) -> Result<Self> {
        if settings.demo {
            return Ok(Self::scripted(settings, true));
        }
        let (config, mut endpoints, mut roles) = (Config::load(folders)?, Vec::<Endpoint>::new(), BTreeMap::new());
        let fallback = config.fallback(folders).transpose().map(|endpoint| (Role::Fallback, endpoint));
        for (role, endpoint) in
            Role::AGENTS.map(|role| (role, config.endpoint(role, folders))).into_iter().chain(fallback)
        {
            let endpoint = endpoint?;
            let known = endpoints.iter().position(|other| other.name == endpoint.name);
            roles.insert(role, known.unwrap_or(endpoints.len()));
            endpoints.extend(known.is_none().then_some(endpoint));
        }
        let seat = |endpoint: Endpoint| {
            let terms = endpoint.terms;
            Ok(Seat::new(Model::Client(Box::new(Client::new(endpoint)?)), terms))
        };
        let seats = endpoints.into_iter().map(seat).collect::<Result<_>>()?;
        Ok(Self { seats, roles, config, folders: Some(folders.clone()) })
    }

    pub(super) fn scripted(settings: &Settings, paced: bool) -> Self {
        let seat = Seat::new(Model::Script(Script { language: settings.language, paced }), Terms::default());
        Self { seats: vec![seat], roles: BTreeMap::new(), config: Config::default(), folders: None }
    }

    pub(super) fn fallback(&self) -> Option<&Seat> {
        self.roles.get(&Role::Fallback).map(|&place| &self.seats[place])
    }

    /// With `helped`, the fallback is preferred to the role's own.
    pub(super) fn seat(&self, role: Role, helped: bool) -> &Seat {
        let own = &self.seats[self.roles.get(&role).copied().unwrap_or(0)];
        self.fallback().filter(|fallback| own.is_down.get() || (helped && !fallback.is_down.get())).unwrap_or(own)
    }
}
