//! The calls that a probe makes, as users write them in a file or in the configuration.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use mcplumb_capture::probe::Call;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};

use crate::files;

/// A list of calls, or the path of a JSON file that holds one.
#[derive(Clone, JsonSchema)]
#[schemars(untagged)]
pub enum Calls {
    File(PathBuf),
    List(Vec<CallEntry>),
}

impl Default for Calls {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

// An untagged enum would not say which key of which call is wrong.
impl<'de> Deserialize<'de> for Calls {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(path) => Ok(Self::File(path.into())),
            list => serde_json::from_value(list).map(Self::List).map_err(de::Error::custom),
        }
    }
}

impl Calls {
    /// A file's path is relative to `root`.
    pub fn load(&self, root: &Path) -> Result<Vec<Call>> {
        match self {
            Self::File(path) => read(&root.join(path)),
            Self::List(entries) => convert(entries),
        }
    }
}

/// A tool to call, a prompt to get or a resource to read.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `tool`, `prompt` or `resource`")]
#[schemars(rename = "Call")]
pub struct CallEntry {
    /// The name of a tool.
    tool: Option<String>,
    /// The name of a prompt.
    prompt: Option<String>,
    /// The URI of a resource.
    resource: Option<String>,
    /// The arguments of the tool or prompt.
    arguments: Option<Map<String, Value>>,
    /// Whether the call should end in an error.
    #[serde(default)]
    fails: bool,
}

impl CallEntry {
    fn to_call(&self) -> Result<Call> {
        let arguments = self.arguments.clone();
        let mut call = match (&self.tool, &self.prompt, &self.resource) {
            (Some(name), None, None) => Call::tool(name, arguments.unwrap_or_default()),
            (None, Some(name), None) => Call::prompt(name, arguments.unwrap_or_default()),
            (None, None, Some(uri)) if arguments.is_none() => Call::resource(uri),
            (None, None, Some(_)) => bail!("a `resource` takes no `arguments`"),
            _ => bail!("it needs exactly one of `tool`, `prompt` and `resource`"),
        };
        call.fails = self.fails;
        Ok(call)
    }
}

/// Reads a file that holds a JSON array of calls.
pub fn read(path: &Path) -> Result<Vec<Call>> {
    let read = || convert(&serde_json::from_str::<Vec<_>>(&files::read_text(path)?)?);
    read().with_context(|| format!("cannot read the calls in {}", files::shown(path)))
}

fn convert(entries: &[CallEntry]) -> Result<Vec<Call>> {
    let numbered = entries.iter().zip(1..);
    numbered.map(|(entry, number)| entry.to_call().context(format!("call {number}"))).collect()
}
