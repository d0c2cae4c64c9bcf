//! What a server lists, and which of it has arguments to complete.

use std::collections::HashSet;

use iri_string::template::UriTemplateStr;
use mcplumb_schema::method;
use serde_json::{Map, Value, json};

use crate::recording::Mark;
use crate::{Client, Error, Server};

/// One of the paginated listings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kind {
    pub capability: &'static str,
    pub method: &'static str,
    pub field: &'static str,
    pub noun: &'static str,
    target: fn(&Value) -> Option<Target>,
}

const fn kind(
    [capability, method, field, noun]: [&'static str; 4],
    target: fn(&Value) -> Option<Target>,
) -> Kind {
    Kind { capability, method, field, noun, target }
}

const PROMPTS: Kind =
    kind(["prompts", method::LIST_PROMPTS, "prompts", "prompt"], Target::of_prompt);
const TEMPLATES: Kind = kind(
    ["resources", method::LIST_RESOURCE_TEMPLATES, "resourceTemplates", "template"],
    Target::of_template,
);
pub(crate) const KINDS: [Kind; 4] = [
    kind(["tools", method::LIST_TOOLS, "tools", "tool"], |_| None),
    PROMPTS,
    kind(["resources", method::LIST_RESOURCES, "resources", "resource"], |_| None),
    TEMPLATES,
];

impl Kind {
    pub fn targets(&self, items: &[Value]) -> Vec<Target> {
        // A server that ignores the cursor has given its first page twice.
        let mut seen = HashSet::new();
        let targets = items.iter().filter_map(self.target);
        targets.filter(|target| seen.insert(target.name.clone())).collect()
    }
}

/// A prompt or a resource template.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// The prompt's name, or the URI template.
    pub name: String,
    pub is_prompt: bool,
    pub arguments: Vec<String>,
}

impl Target {
    fn of_prompt(prompt: &Value) -> Option<Self> {
        let arguments = prompt["arguments"].as_array().into_iter().flatten();
        let names = arguments.filter_map(|argument| argument["name"].as_str());
        Some(Self::new(prompt["name"].as_str()?, true, names))
    }

    fn of_template(template: &Value) -> Option<Self> {
        let text = template["uriTemplate"].as_str()?;
        let variables = UriTemplateStr::new(text).into_iter().flat_map(UriTemplateStr::variables);
        Some(Self::new(text, false, variables.map(|variable| variable.as_str())))
    }

    pub(crate) fn new<'a>(
        name: &str,
        is_prompt: bool,
        arguments: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut seen = HashSet::new();
        let arguments = arguments.filter(|name| seen.insert(*name)).map(str::to_owned).collect();
        Self { name: name.to_owned(), is_prompt, arguments }
    }

    /// The parameters of a `completion/complete` request, where `earlier` holds the choices made.
    pub fn completion_params(
        &self,
        argument: &str,
        typed: &str,
        earlier: &Map<String, Value>,
    ) -> Value {
        let reference = if self.is_prompt {
            json!({"type": "ref/prompt", "name": self.name})
        } else {
            json!({"type": "ref/resource", "uri": self.name})
        };
        let mut params = json!({"ref": reference, "argument": {"name": argument, "value": typed}});
        if !earlier.is_empty() {
            params["context"] = json!({"arguments": earlier});
        }
        params
    }
}

impl Client {
    /// Every prompt and resource template that the server lists.
    pub fn targets(&mut self, server: &Server) -> Result<Vec<Target>, Error> {
        let mut targets = Vec::new();
        for kind in [PROMPTS, TEMPLATES].iter().filter(|kind| server.declares(kind.capability)) {
            targets.extend(kind.targets(&self.list(kind, Mark::default())?));
        }
        Ok(targets)
    }

    /// Returns the items of every page, up to a refusal or a cursor that was given before.
    pub(crate) fn list(&mut self, kind: &Kind, mark: Mark) -> Result<Vec<Value>, Error> {
        let (mut items, mut cursors, mut params) = (Vec::new(), HashSet::new(), json!({}));
        loop {
            let reply = self.perform(&self.prepare(kind.method, params, mark))?;
            let page = reply.outcome.unwrap_or_default();
            items.extend(page[kind.field].as_array().into_iter().flatten().cloned());
            match page["nextCursor"].as_str() {
                Some(cursor) if cursors.insert(cursor.to_owned()) => {
                    params = json!({"cursor": cursor})
                }
                _ => return Ok(items),
            }
        }
    }
}
