//! The `[server]` tables. The comments on these types are the text of the JSON Schema.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::calls::Calls;
use super::clients::Clients;
use super::named::Named;

/// A server for `mcplumb check` and `mcplumb snapshot`. It has either a `command` or a `url`. In
/// those, and in the values of `env` and `headers`, `${NAME}` stands for an environment variable.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Server")]
pub struct Settings {
    /// The program and its arguments. It runs without a shell, in the folder of this file.
    pub command: Vec<String>,
    /// A program and its arguments to run first, so that the server is never out of date.
    pub build: Vec<String>,
    /// Environment variables to add for `command` and `build`.
    pub env: BTreeMap<String, String>,
    /// A Streamable HTTP endpoint.
    pub url: Option<String>,
    /// Headers to send to the URL, such as `Authorization = "Bearer ${API_TOKEN}"`.
    pub headers: BTreeMap<String, String>,
    /// The tool calls, prompts and resource reads for a probe to make, or a JSON file that lists them.
    pub calls: Calls,
    /// The snapshot's path. The default is mcp-snapshot.json, or mcp-snapshot.NAME.json.
    pub snapshot: Option<PathBuf>,
    /// How long to wait for each answer, such as "30s".
    #[serde(deserialize_with = "duration")]
    #[schemars(with = "Option<String>")]
    pub timeout: Option<Duration>,
    /// Further clients that must accept every tool of this server.
    pub clients: Vec<Named<Clients>>,
    /// Replaces the budget at the top of the file for this server.
    pub max_tokens: Option<usize>,
}

impl Settings {
    /// Checks what the types cannot express.
    pub fn validate(&self) -> Result<(), &'static str> {
        match (self.command.is_empty(), &self.url) {
            (true, None) => Err("a server needs a `command` or a `url`"),
            (false, Some(_)) => Err("a server has a `command` or a `url`, not both"),
            (false, None) if !self.headers.is_empty() => Err("`headers` need a `url`"),
            _ => Ok(()),
        }
    }
}

/// Checks the name of a `[servers.NAME]` table, which becomes part of a file's name.
pub fn name(text: &str) -> Result<String, &'static str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let is_valid = !text.is_empty() && text.bytes().all(is_allowed);
    is_valid
        .then(|| text.to_owned())
        .ok_or("a server's name may have only letters, digits, - and _")
}

/// Parses seconds, or a time with a unit.
pub fn parse_duration(text: &str) -> anyhow::Result<Duration> {
    Ok(match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    })
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    parse_duration(&text).map(Some).map_err(de::Error::custom)
}
