//! What a server lists, and which of it has arguments to complete.

use std::collections::HashSet;

use iri_string::template::UriTemplateStr;
use serde_json::{Map, Value, json};

use crate::{Client, Error, Reply, Server};

/// One of the paginated listings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kind {
    pub capability: &'static str,
    pub method: &'static str,
    pub field: &'static str,
    pub noun: &'static str,
    pub target: fn(&Value) -> Option<Target>,
}

const fn kind(
    [capability, method, field, noun]: [&'static str; 4],
    target: fn(&Value) -> Option<Target>,
) -> Kind {
    Kind { capability, method, field, noun, target }
}

const PROMPTS: Kind = kind(["prompts", "prompts/list", "prompts", "prompt"], Target::of_prompt);
const TEMPLATES: Kind = kind(
    ["resources", "resources/templates/list", "resourceTemplates", "template"],
    Target::of_template,
);
pub(crate) const KINDS: [Kind; 4] = [
    kind(["tools", "tools/list", "tools", "tool"], |_| None),
    PROMPTS,
    kind(["resources", "resources/list", "resources", "resource"], |_| None),
    TEMPLATES,
];

pub(crate) struct Listing {
    pub items: usize,
    pub targets: Vec<Target>,
    /// The last page: a refusal, the true end, or one whose cursor was given before.
    pub last: Reply,
    pub loops: bool,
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
            targets.extend(self.list(kind)?.targets);
        }
        Ok(targets)
    }

    pub(crate) fn list(&mut self, kind: &Kind) -> Result<Listing, Error> {
        let (mut items, mut targets, mut cursors) = (0, Vec::new(), HashSet::new());
        let mut params = json!({});
        loop {
            let last = self.call(kind.method, &params)?;
            let page = last.outcome.as_ref().unwrap_or(&Value::Null);
            let listed = page[kind.field].as_array().map_or(&[][..], Vec::as_slice);
            items += listed.len();
            targets.extend(listed.iter().filter_map(kind.target));
            match page["nextCursor"].as_str() {
                Some(cursor) if cursors.insert(cursor.to_owned()) => {
                    params["cursor"] = cursor.into()
                }
                cursor => {
                    // A server that ignores the cursor has by now given its first page twice.
                    let mut seen = HashSet::new();
                    targets.retain(|target| seen.insert(target.name.clone()));
                    return Ok(Listing { items, targets, loops: cursor.is_some(), last });
                }
            }
        }
    }
}
