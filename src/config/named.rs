//! Values that the configuration and the reports write as one of a few names.

use mcplumb_schema::{Extension, Proposal, Revision};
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
    /// Whether there are valid values besides `all`, such as paths.
    const IS_OPEN: bool = false;
    fn all() -> Vec<String>;
    fn parse(name: &str) -> anyhow::Result<Self>;
}

macro_rules! impl_open_name {
    ($($type:ident),+) => {$(
        impl Name for $type {
            const KIND: &str = stringify!($type);
            const IS_OPEN: bool = true;

            fn all() -> Vec<String> {
                Self::ALL.map(|it| it.to_string()).into()
            }

            fn parse(name: &str) -> anyhow::Result<Self> {
                Ok(name.parse()?)
            }
        }
    )+};
}

impl_open_name!(Revision, Proposal, Extension);

impl Name for RuleName {
    const KIND: &str = "Rule";

    fn all() -> Vec<String> {
        crate::rules::all().map(|rule| rule.name.to_owned()).collect()
    }

    fn parse(name: &str) -> anyhow::Result<Self> {
        Ok(crate::rules::named(name)?.name)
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
        let names = T::all().into_iter().map(Into::into).collect();
        let mut schema =
            SchemaObject { instance_type: Some(InstanceType::String.into()), ..Default::default() };
        if T::IS_OPEN {
            schema.metadata().examples = names;
        } else {
            schema.enum_values = Some(names);
        }
        schema.into()
    }
}
