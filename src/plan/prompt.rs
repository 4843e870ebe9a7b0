//! Requests for a model, rendered from `assets/prompts`. Book text is only ever a value in them.

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::Serialize;

use super::briefing::Briefing;
use super::goals::Goals;
use crate::failed;
use crate::message::{Message, Result};
use crate::story::{ChapterId, Field};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/prompts");

crate::named_enum! {
    /// A request's purpose, as the `X-Inkgate-Task` header names it.
    pub enum Task {
        Outline = "outline",
        Draft = "draft",
        Repair = "repair",
    }
}

impl Task {
    pub fn name(self) -> Message {
        Message::named("task", self.id())
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Prompt {
    pub task: Task,
    pub chapter: ChapterId,
    pub system: String,
    pub user: String,
    /// String fields that the reply must have, when it is asked for as JSON.
    #[serde(skip)]
    pub json_fields: Vec<&'static str>,
}

impl Prompt {
    /// What the request asks for, which follows the last of the book's tagged parts.
    pub fn instructions(&self) -> &str {
        self.user.rsplit("\n</").next().unwrap_or_default()
    }

    pub fn draft(briefing: &Briefing) -> Result<Self> {
        render(briefing, Task::Draft, "draft", context! {})
    }

    /// Asks for the rest of a draft that hit the model's output limit.
    pub fn continuation(briefing: &Briefing, so_far: &str) -> Result<Self> {
        render(briefing, Task::Draft, "continue", context! { so_far })
    }

    pub fn spans(briefing: &Briefing, goals: &Goals) -> Result<Self> {
        render(briefing, Task::Repair, "spans", Serde(goals).into())
    }

    pub fn rewrite(briefing: &Briefing, goals: &Goals) -> Result<Self> {
        render(briefing, Task::Repair, "rewrite", Serde(goals).into())
    }

    /// JSON is the second resort: small models need it, and not every server enforces it.
    pub fn card(briefing: &Briefing, as_json: bool) -> Result<Self> {
        let prompt = render(briefing, Task::Outline, "card", context! { as_json })?;
        let json_fields = ["title"].into_iter().chain(Field::REQUIRED.map(Field::id)).filter(|_| as_json).collect();
        Ok(Self { json_fields, ..prompt })
    }
}

fn render(briefing: &Briefing, task: Task, template: &str, request: Value) -> Result<Prompt> {
    let rendered = || {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        for file in TEMPLATES.get_dir(briefing.language.id()).into_iter().flat_map(Dir::files) {
            if let (Some(name), Some(source)) =
                (file.path().file_stem().and_then(|stem| stem.to_str()), file.contents_utf8())
            {
                environment.add_template(name, source)?;
            }
        }
        let values = context! { book => Serde(briefing), request };
        let text =
            |name: &str| environment.get_template(name)?.render(values.clone()).map(|text| text.trim().to_owned());
        let system = text(if task == Task::Outline { "outliner" } else { "writer" })?;
        Ok(Prompt { task, chapter: briefing.id, system, user: text(template)?, json_fields: Vec::new() })
    };
    rendered().map_err(|error: minijinja::Error| failed!("error.internal", cause = error.to_string()))
}
