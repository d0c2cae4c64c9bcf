//! The `[[diff.accept]]` tables, and the names that they share with the report of `mcplumb diff`.

use anyhow::Context;
use mcplumb_diff::{Acceptance, Bump, Kind, Receiver, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::named::{Name, Named};

/// A break that is intended.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Acceptance")]
pub struct Table {
    /// A change's id as `mcplumb diff` prints it, or a whole kind of change, such as `method-added`.
    change: String,
    /// Why the break is intended. Reports show it.
    reason: String,
    /// The receivers that may break. Without this list, all may.
    receivers: Option<Vec<Named<Receiver>>>,
}

pub fn deserialize<'de, D: Deserializer<'de>>(tables: D) -> Result<Vec<Acceptance>, D::Error> {
    let convert = |Table { change, reason, receivers }| {
        let receivers = receivers.map(|named| named.into_iter().map(|it| it.0).collect());
        Acceptance { change, reason, receivers }
    };
    Ok(Vec::deserialize(tables)?.into_iter().map(convert).collect())
}

macro_rules! impl_name {
    ($($type:ident),+) => {$(
        impl Name for $type {
            const KIND: &str = stringify!($type);

            fn all() -> Vec<String> {
                Self::ALL.iter().map(|it| it.name().to_owned()).collect()
            }

            fn parse(name: &str) -> anyhow::Result<Self> {
                let found = Self::ALL.iter().copied().find(|it| it.name() == name);
                found.with_context(|| format!("`{name}` is not one of {}", Self::all().join(", ")))
            }
        }

        impl serde::Serialize for Named<$type> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.0.name())
            }
        }
    )+};
}

impl_name!(Bump, Kind, Receiver, Verdict);
