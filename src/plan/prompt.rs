//! Requests for a model, rendered from `assets/prompts` or the user's own templates.
//! Book text is only ever a value in them.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::Serialize;
use serde_json::json;

use super::briefing::Briefing;
use crate::failed;
use crate::message::Result;
use crate::prose::{Language, Tokens};
use crate::story::{Book, ChapterId, Field, Task, Templates};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/prompts");

/// The template that tells the model who it is.
fn persona(task: Task) -> &'static str {
    match task {
        Task::Outline | Task::Develop => "outliner",
        Task::Draft | Task::Repair | Task::Polish | Task::Proofread | Task::Revise | Task::Continue => "writer",
        Task::Review | Task::Diagnose => "reviewer",
        Task::Ask => "partner",
        Task::Ledger | Task::Recap | Task::World | Task::Digest | Task::Doctor => "keeper",
    }
}

/// Each bundled template's name and text.
pub fn bundled(language: Language) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = TEMPLATES.get_dir(language.id()).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

/// The form of a reply that is asked for as JSON.
#[derive(Debug, Clone)]
pub enum Shape {
    Text,
    Number,
    YesOrNo,
    OneOf(Vec<&'static str>),
    /// With the most items that it may have.
    List(Box<Shape>, usize),
    Object(Vec<(&'static str, Shape)>),
}

impl Shape {
    pub fn list(self, most: usize) -> Self {
        Self::List(Box::new(self), most)
    }

    /// An object whose fields are all text.
    pub fn texts(names: &[&'static str]) -> Self {
        Self::Object(names.iter().map(|&name| (name, Self::Text)).collect())
    }

    /// Strict servers want every property required, and no others allowed. Not all take `bounds` on lists.
    pub fn schema(&self, bounds: bool) -> serde_json::Value {
        match self {
            Self::Text => json!({ "type": "string" }),
            Self::Number => json!({ "type": "integer" }),
            Self::YesOrNo => json!({ "type": "boolean" }),
            Self::OneOf(words) => json!({ "type": "string", "enum": words }),
            Self::List(item, most) if bounds => {
                json!({ "type": "array", "items": item.schema(bounds), "maxItems": most })
            }
            Self::List(item, _) => json!({ "type": "array", "items": item.schema(bounds) }),
            Self::Object(fields) => {
                let properties: serde_json::Map<_, _> =
                    fields.iter().map(|(name, shape)| ((*name).to_owned(), shape.schema(bounds))).collect();
                let required: Vec<_> = fields.iter().map(|(name, _)| name).collect();
                json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct Prompt {
    pub task: Task,
    pub chapter: ChapterId,
    pub system: String,
    pub user: String,
    pub shape: Option<Shape>,
    /// Where the stretches of `user` end that later requests will start with too.
    stable: Vec<usize>,
}

impl Prompt {
    pub fn tokens(&self) -> Tokens {
        Tokens::of(&self.system) + Tokens::of(&self.user)
    }

    /// What the request asks for, which follows the last of the book's tagged parts.
    pub fn instructions(&self) -> &str {
        self.user.rsplit("\n</").next().unwrap_or_default()
    }

    pub fn draft(briefing: &Briefing<'_>) -> Result<Self> {
        Self::briefed(briefing, Task::Draft, "draft", ())
    }

    /// `user` in stretches, each with whether it is worth a provider's caching.
    pub fn stretches(&self) -> impl Iterator<Item = (&str, bool)> {
        let ends = self.stable.iter().copied().chain([self.user.len()]);
        let starts = [0].into_iter().chain(self.stable.iter().copied());
        let stretches =
            starts.zip(ends).filter_map(|(start, end)| Some((self.user.get(start..end)?, end < self.user.len())));
        stretches.filter(|(text, _)| !text.is_empty())
    }

    /// The same request, asking for the rest of a reply that was cut short.
    pub fn continued(&self, briefing: &Briefing<'_>, so_far: &str) -> Result<Self> {
        self.and(briefing, "cut_short", json!({ "so_far": briefing.hidden.mask(so_far) }))
    }

    /// The same request, asking for something other than the replies that it has had.
    pub fn retaken(&self, briefing: &Briefing<'_>, takes: &[String]) -> Result<Self> {
        let openings: Vec<_> = takes.iter().map(|take| briefing.hidden.mask(Tokens::new(120).head(take))).collect();
        if takes.is_empty() {
            Ok(self.clone())
        } else {
            self.and(briefing, "another_take", json!({ "takes": openings }))
        }
    }

    fn and(&self, briefing: &Briefing<'_>, template: &str, request: impl Serialize) -> Result<Self> {
        let rest = Self::briefed(briefing, self.task, template, request)?;
        Ok(Self { user: format!("{}\n\n{}", self.user, rest.user), ..self.clone() })
    }

    /// JSON is the second resort: small models need it, and not every server enforces it.
    pub fn card(briefing: &Briefing<'_>, as_json: bool, expand: bool, note: &str) -> Result<Self> {
        let request = json!({ "as_json": as_json, "expand": expand, "note": note });
        let prompt = Self::briefed(briefing, Task::Outline, "card", request)?;
        let fields: Vec<_> = ["title"].into_iter().chain(Field::REQUIRED.map(Field::id)).collect();
        Ok(Self { shape: as_json.then(|| Shape::texts(&fields)), ..prompt })
    }

    pub fn briefed(briefing: &Briefing<'_>, task: Task, template: &str, request: impl Serialize) -> Result<Self> {
        let values = context! { book => Serde(briefing), request => Serde(request) };
        let renderer = Renderer { language: briefing.language, own: &briefing.templates, values };
        let prompt = renderer.prompt(briefing.id, task, template)?;
        // Only a chapter's text is asked about again with the same whole briefing.
        let is_repeated = persona(task) == "writer" || task == Task::Ask;
        let mut stable = Vec::new();
        for name in ["settled"].into_iter().chain(is_repeated.then_some("story")) {
            let start = renderer.render(name)?;
            stable
                .extend((prompt.user.starts_with(&start) && stable.last() < Some(&start.len())).then_some(start.len()));
        }
        Ok(Self { stable, ..prompt })
    }

    /// A request that carries all that it needs, and no briefing.
    pub fn plain(
        book: &dyn Book,
        chapter: ChapterId,
        task: Task,
        template: &str,
        request: impl Serialize,
    ) -> Result<Self> {
        let values =
            context! { book => context! { title => book.settings().title.as_str() }, request => Serde(request) };
        Renderer { language: book.settings().language, own: &book.templates()?, values }.prompt(chapter, task, template)
    }

    /// Holds nothing of any book.
    pub fn probe() -> Self {
        let (system, user) = ("This is a connection test.".into(), "Reply with the one word: ready".into());
        Self { task: Task::Doctor, chapter: ChapterId::FIRST, system, user, shape: None, stable: Vec::new() }
    }

    #[must_use]
    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }
}

struct Renderer<'a> {
    language: Language,
    own: &'a Arc<Templates>,
    values: Value,
}

impl Renderer<'_> {
    fn prompt(&self, chapter: ChapterId, task: Task, template: &str) -> Result<Prompt> {
        let (system, user) = (self.render(persona(task))?, self.render(template)?);
        Ok(Prompt { task, chapter, system, user, shape: None, stable: Vec::new() })
    }

    fn render(&self, name: &str) -> Result<String> {
        let (language, own) = (self.language, Arc::clone(self.own));
        let rendered = || {
            let mut environment = Environment::new();
            environment.set_undefined_behavior(UndefinedBehavior::Strict);
            environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
            environment.set_loader(move |name| {
                let usual = || bundled(language).find(|(known, _)| *known == name).map(|(_, text)| text.to_owned());
                Ok(own.get(name).map(|(_, text)| text.clone()).or_else(usual))
            });
            environment.get_template(name)?.render(self.values.clone()).map(|text| text.trim().to_owned())
        };
        rendered().map_err(|error: minijinja::Error| {
            let causes = std::iter::successors(Some(&error), |error| std::error::Error::source(*error)?.downcast_ref());
            let inner = causes.last().unwrap_or(&error);
            let cause = inner.detail().map_or_else(|| inner.kind().to_string(), str::to_owned);
            match inner.name().and_then(|name| self.own.get(name)).or(self.own.values().next()) {
                Some((path, _)) => {
                    failed!("error.template", path = path, line = inner.line().unwrap_or(1), cause = cause)
                }
                None => failed!("error.internal", cause = error.to_string()),
            }
        })
    }
}
