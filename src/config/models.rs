//! Which model serves which role, and what may be spent.

use serde::Deserialize;

use super::profile::Profile;
use super::{Config, Endpoint, Folders, Provider, Setting, Terms, Thinking, variable};
use crate::failed;
use crate::message::Result;
use crate::story::{Money, Task};

crate::named_enum! {
    pub enum Role {
        /// Serves every role that has no profile of its own.
        Default = "default",
        Outliner = "outliner",
        Writer = "writer",
        Repair = "repair",
        Editor = "editor",
        Reviewer = "reviewer",
        Keeper = "keeper",
        /// Steps in when another role's server fails, and for the last band of repair.
        Fallback = "fallback",
    }
}

impl Role {
    pub const AGENTS: [Self; 6] =
        [Self::Outliner, Self::Writer, Self::Repair, Self::Editor, Self::Reviewer, Self::Keeper];

    pub fn of(task: Task) -> Self {
        match task {
            Task::Outline | Task::Develop | Task::Ask => Self::Outliner,
            Task::Draft | Task::Continue | Task::Doctor => Self::Writer,
            Task::Repair => Self::Repair,
            Task::Polish | Task::Proofread | Task::Revise => Self::Editor,
            Task::Review | Task::Diagnose => Self::Reviewer,
            Task::Ledger | Task::Recap | Task::World | Task::Digest => Self::Keeper,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// In place of the cap that follows from a job's estimate.
    pub run_tokens: Option<u64>,
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<Money>,
}

impl Config {
    /// The name that `[roles]` gives, itself or by way of the role that it follows.
    fn assigned(&self, role: Role) -> Option<&String> {
        let follows = match role {
            Role::Repair | Role::Editor => Some(Role::Writer),
            Role::Default | Role::Fallback => None,
            _ => Some(Role::Default),
        };
        self.roles.get(&role).or_else(|| self.assigned(follows?))
    }

    fn profile(&self, role: Role, folders: &Folders) -> Result<(&str, Profile)> {
        let path = &folders.config_file();
        let mut spare = self.profiles.keys().filter(|name| Some(*name) != self.roles.get(&Role::Fallback));
        let only = spare.next().filter(|_| spare.next().is_none());
        let name = self.assigned(role).or(only).map_or("default", String::as_str);
        let found = self.profiles.get(name).cloned();
        let provider = variable("INKGATE_PROVIDER").map(|id| {
            let known: Vec<_> = Provider::ALL.iter().map(|provider| provider.id()).collect();
            Provider::from_id(&id).ok_or_else(|| failed!("error.provider_variable", text = &id, known = known))
        });
        let (base_url, provider) = (variable("INKGATE_BASE_URL"), provider.transpose()?);
        let is_own = |own: &Profile| {
            (base_url.is_none() || base_url == own.base_url) && provider.is_none_or(|named| named == own.provider())
        };
        match found {
            Some(profile) if is_own(&profile) => Ok((name, profile)),
            // A profile's key is for the profile's server, so another server starts afresh.
            found if base_url.is_some() || provider.is_some() => {
                let model = found.and_then(|profile| profile.model);
                Ok(("environment", Profile::at(provider, base_url, model)))
            }
            _ if self.assigned(role).is_some() => Err(failed!("error.no_profile", name = name, path = path)),
            _ if self.profiles.is_empty() => Err(failed!("error.no_model", path = path)),
            _ => Err(failed!("error.no_role", path = path)),
        }
    }

    /// Whether anything at all has been said about models.
    pub fn has_model(&self) -> bool {
        !self.profiles.is_empty() || variable("INKGATE_BASE_URL").or(variable("INKGATE_PROVIDER")).is_some()
    }

    /// Known even with no model configured, so that a briefing can be looked at.
    pub fn terms(&self, role: Role, folders: &Folders) -> Result<Terms> {
        self.profile(role, folders).map(|(_, profile)| profile).unwrap_or_default().terms(true)
    }

    pub fn endpoint(&self, role: Role, folders: &Folders) -> Result<Endpoint> {
        let (name, profile) = self.profile(role, folders)?;
        profile.resolve(name, true, folders)
    }

    /// There is none when the environment names the server, since then the file is not in use.
    pub fn fallback(&self, folders: &Folders) -> Result<Option<Endpoint>> {
        let is_in_use = variable("INKGATE_BASE_URL").or(variable("INKGATE_PROVIDER")).is_none();
        let resolve = |name: &String| {
            let missing = || failed!("error.no_profile", name = name, path = &folders.config_file());
            self.profiles.get(name).cloned().ok_or_else(missing)?.resolve(name, false, folders)
        };
        self.assigned(Role::Fallback).filter(|_| is_in_use).map(resolve).transpose()
    }

    /// A new profile must not take over an old one's key or prices.
    pub fn free_profile_name(&self, stem: &str) -> String {
        let names = (1..).map(|count| if count == 1 { stem.to_owned() } else { format!("{stem}-{count}") });
        names.take(self.profiles.len() + 1).find(|name| !self.profiles.contains_key(name)).unwrap_or_default()
    }

    /// The profiles that no role uses.
    pub fn spares(&self, used: &[String], folders: &Folders) -> Vec<Result<Endpoint>> {
        let spare = self.profiles.iter().filter(|(name, _)| !used.contains(name));
        spare.map(|(name, profile)| profile.clone().resolve(name, false, folders)).collect()
    }

    /// Extraction and repair follow instructions, and thinking would only multiply their cost.
    pub fn thinking(&self, role: Role) -> Thinking {
        let usual = match role {
            Role::Keeper | Role::Repair => Thinking::Off,
            _ => self.thinking.get(&Role::Default).copied().unwrap_or(Thinking::Auto),
        };
        self.thinking.get(&role).copied().unwrap_or(usual)
    }

    /// All that is not part of a profile.
    pub fn settings(&self, folders: &Folders) -> Vec<Setting> {
        let role = |&role: &Role| {
            let name = self.profile(role, folders).map_or("-", |(name, _)| name);
            let setting = Setting::new(&format!("roles.{}", role.id()), name, self.assigned(role).is_some());
            if name == "environment" {
                setting.or_from("INKGATE_PROVIDER").or_from("INKGATE_BASE_URL")
            } else {
                setting
            }
        };
        let thinking = |&role: &Role| {
            let (name, value) = (format!("thinking.{}", role.id()), self.thinking(role));
            Setting::new(
                &name,
                value.id(),
                value != Self::default().thinking(role) || self.thinking.contains_key(&role),
            )
        };
        let (limits, ui, usual) = (self.limits, &self.ui, super::Interface::default());
        let optional = [
            ("roles.fallback", self.assigned(Role::Fallback).cloned()),
            ("limits.run_tokens", limits.run_tokens.map(|count| count.to_string())),
            ("limits.daily_tokens", limits.daily_tokens.map(|count| count.to_string())),
            ("limits.daily_cost", limits.daily_cost.map(|cost| cost.0.to_string())),
        ]
        .map(|(name, value)| Setting::new(name, value.as_deref().unwrap_or("-"), value.is_some()));
        let language = Setting::new("ui.language", self.language().id(), ui.language.is_some());
        let screen = [
            if ui.language.is_some() {
                language
            } else {
                language.or_from("LANG").or_from("LC_MESSAGES").or_from("LC_ALL")
            },
            Setting::new("ui.theme", &ui.theme, ui.theme != usual.theme),
            Setting::new("ui.keymap", &ui.keymap, ui.keymap != usual.keymap),
            Setting::new("ui.ascii", ui.ascii, ui.ascii != usual.ascii),
            Setting::new("ui.mouse", ui.mouse, ui.mouse != usual.mouse),
            Setting::new("ui.bell", ui.bell, ui.bell != usual.bell),
            Setting::new("ui.daily_goal", ui.daily_goal, ui.daily_goal != usual.daily_goal),
        ];
        Role::AGENTS.iter().map(role).chain(Role::AGENTS.iter().map(thinking)).chain(optional).chain(screen).collect()
    }
}
