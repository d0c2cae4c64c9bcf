//! What `mcplumb.toml` may say. The comments on these types are the text of its JSON Schema.

use std::collections::BTreeMap;

use mcplumb_diff::Acceptance;
use mcplumb_lint::{RULES, Rule};
use mcplumb_schema::{Proposal, Revision};
use schemars::schema::{InstanceType, Schema, SchemaObject};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Deserializer, de};

/// The settings of mcplumb for the files in this folder and below.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "mcplumb.toml")]
pub struct File {
    /// The revision that judges every message, whatever its conversation shows.
    pub revision: Option<Named<Revision>>,
    /// Proposals to apply to every revision.
    pub proposals: Vec<Named<Proposal>>,
    /// Files that are never checked, even when named, as patterns like those of .gitignore.
    pub exclude: Vec<String>,
    /// The level of each rule that should not have its own.
    pub rules: Levels,
    pub leaks: Leaks,
    /// Settings for some of the files. Where several match, the last has its way.
    pub overrides: Vec<Override>,
    /// Fixtures that must have a fault. It is neither reported nor fixed; its absence is an error.
    pub wrong_on_purpose: Vec<WrongOnPurpose>,
    pub diff: Diff,
}

/// The settings of `mcplumb diff`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Diff {
    /// Breaks that are intended. They are reported apart, and do not fail the run.
    pub accept: Vec<Acceptance>,
}

/// By the name of the rule.
pub type Levels = BTreeMap<Named<RuleName>, Level>;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warning,
    Error,
}

/// What counts as sensitive.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Leaks {
    /// Regular expressions for text that looks sensitive and is not.
    pub allow: Vec<String>,
    /// Regular expressions for further credentials.
    pub extra: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// Patterns like those of .gitignore.
    pub paths: Vec<String>,
    pub revision: Option<Named<Revision>>,
    /// Replaces the list at the top of the file.
    pub proposals: Option<Vec<Named<Proposal>>>,
    #[serde(default)]
    pub rules: Levels,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrongOnPurpose {
    /// Patterns like those of .gitignore.
    pub paths: Vec<String>,
    /// Each file must break one of these rules, and other rules still apply. By default, any but the leaks.
    #[serde(default)]
    pub rules: Vec<Named<RuleName>>,
}

/// The name of a rule that exists.
pub type RuleName = &'static str;

/// A value that is written as one of a few names. A slip gets a suggestion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named<T>(pub T);

trait Name: Sized {
    const KIND: &str;
    fn all() -> Vec<String>;
    fn parse(name: &str) -> anyhow::Result<Self>;
}

impl Name for Revision {
    const KIND: &str = "Revision";

    fn all() -> Vec<String> {
        Self::ALL.map(|it| it.to_string()).into()
    }

    fn parse(name: &str) -> anyhow::Result<Self> {
        Ok(name.parse()?)
    }
}

impl Name for Proposal {
    const KIND: &str = "Proposal";

    fn all() -> Vec<String> {
        Self::ALL.map(|it| it.to_string()).into()
    }

    fn parse(name: &str) -> anyhow::Result<Self> {
        Ok(name.parse()?)
    }
}

impl Name for RuleName {
    const KIND: &str = "Rule";

    fn all() -> Vec<String> {
        RULES.iter().map(|rule| rule.name.to_owned()).collect()
    }

    fn parse(name: &str) -> anyhow::Result<Self> {
        Ok(Rule::named(name)?.name)
    }
}

impl<'de, T: Name> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A revision without quotes is a date to TOML, and means the same to its writer.
        let name = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(name) => name,
            other => other.to_string(),
        };
        T::parse(&name).map(Self).map_err(de::Error::custom)
    }
}

impl<T: Name> JsonSchema for Named<T> {
    fn schema_name() -> String {
        T::KIND.to_owned()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        Schema::Object(SchemaObject {
            instance_type: Some(InstanceType::String.into()),
            enum_values: Some(T::all().into_iter().map(Into::into).collect()),
            ..SchemaObject::default()
        })
    }
}
