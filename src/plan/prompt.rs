//! Requests for a model, rendered from `assets/prompts`. Book text is only ever a value in them.

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::Serialize;
use serde_json::json;

use super::briefing::Briefing;
use super::goals::Goals;
use crate::failed;
use crate::message::{Message, Result};
use crate::prose::{Language, Tokens};
use crate::story::{ChapterId, Field};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/prompts");

crate::named_enum! {
    /// A request's purpose, as the `X-Inkgate-Task` header names it.
    pub enum Task {
        Outline = "outline",
        Draft = "draft",
        Repair = "repair",
        Polish = "polish",
        Ledger = "ledger",
        Recap = "recap",
        World = "world",
        Digest = "digest",
        Develop = "develop",
    }
}

impl Task {
    pub fn name(self) -> Message {
        Message::named("task", self.id())
    }

    /// The template that tells the model who it is.
    fn persona(self) -> &'static str {
        match self {
            Self::Outline | Self::Develop => "outliner",
            Self::Draft | Self::Repair | Self::Polish => "writer",
            Self::Ledger | Self::Recap | Self::World | Self::Digest => "keeper",
        }
    }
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

    /// Strict servers want every property required, and no others allowed.
    pub fn schema(&self) -> serde_json::Value {
        match self {
            Self::Text => json!({ "type": "string" }),
            Self::Number => json!({ "type": "integer" }),
            Self::YesOrNo => json!({ "type": "boolean" }),
            Self::OneOf(words) => json!({ "type": "string", "enum": words }),
            Self::List(item, most) => json!({ "type": "array", "items": item.schema(), "maxItems": most }),
            Self::Object(fields) => {
                let properties: serde_json::Map<_, _> =
                    fields.iter().map(|(name, shape)| ((*name).to_owned(), shape.schema())).collect();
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

    /// Asks for the rest of a draft that hit the model's output limit.
    pub fn continuation(briefing: &Briefing<'_>, so_far: &str) -> Result<Self> {
        Self::briefed(briefing, Task::Draft, "continue", json!({ "so_far": briefing.hidden.mask(so_far) }))
    }

    pub fn spans(briefing: &Briefing<'_>, goals: &Goals) -> Result<Self> {
        Self::briefed(briefing, Task::Repair, "spans", goals)
    }

    pub fn rewrite(briefing: &Briefing<'_>, goals: &Goals) -> Result<Self> {
        Self::briefed(briefing, Task::Repair, "rewrite", goals)
    }

    /// JSON is the second resort: small models need it, and not every server enforces it.
    pub fn card(briefing: &Briefing<'_>, as_json: bool, expand: bool) -> Result<Self> {
        let prompt = Self::briefed(briefing, Task::Outline, "card", json!({ "as_json": as_json, "expand": expand }))?;
        let fields: Vec<_> = ["title"].into_iter().chain(Field::REQUIRED.map(Field::id)).collect();
        Ok(Self { shape: as_json.then(|| Shape::texts(&fields)), ..prompt })
    }

    pub fn briefed(briefing: &Briefing<'_>, task: Task, template: &str, request: impl Serialize) -> Result<Self> {
        render(
            briefing.language,
            briefing.id,
            task,
            template,
            context! { book => Serde(briefing), request => Serde(request) },
        )
    }

    /// A request that carries all that it needs, and no briefing.
    pub fn plain(
        settings: &crate::story::Settings,
        chapter: ChapterId,
        task: Task,
        template: &str,
        request: impl Serialize,
    ) -> Result<Self> {
        let book = context! { title => settings.title.as_str() };
        render(settings.language, chapter, task, template, context! { book, request => Serde(request) })
    }

    #[must_use]
    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }
}

fn render(language: Language, chapter: ChapterId, task: Task, template: &str, values: Value) -> Result<Prompt> {
    let rendered = || {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_loader(move |name| {
            Ok(TEMPLATES
                .get_file(format!("{}/{name}.j2", language.id()))
                .and_then(|file| file.contents_utf8())
                .map(str::to_owned))
        });
        let text =
            |name: &str| environment.get_template(name)?.render(values.clone()).map(|text| text.trim().to_owned());
        Ok(Prompt { task, chapter, system: text(task.persona())?, user: text(template)?, shape: None })
    };
    rendered().map_err(|error: minijinja::Error| failed!("error.internal", cause = error.to_string()))
}
