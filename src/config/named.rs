//! Values that the configuration and the reports write as one of a few names.

use mcplumb_lint::{RULES, Rule};
use mcplumb_schema::{Proposal, Revision};
use schemars::schema::{InstanceType, Schema, SchemaObject};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Deserializer, de};

/// The name of a rule that exists.
pub type RuleName = &'static str;

/// A value that is written as one of a few names. A typo gets a suggestion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named<T>(pub T);

pub trait Name: Sized {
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
