//! The snapshot format: a listing as JSON that is the same for every run of the same server.

use mcplumb_scan::json::{Json, Kind as JsonKind};
use serde_json::{Map, Value};

use crate::entry;
use crate::error::Problem;
use crate::listing::{Kind, Listing};
use crate::traffic::server_details;

const FORMAT: &str = "mcplumb-snapshot";
const VERSION: u32 = 1;

/// These come first in a definition, so that a reader sees which one a change belongs to.
const LEADING_KEYS: [&str; 4] = ["name", "uriTemplate", "title", "description"];

impl Listing {
    /// The text of a snapshot. It leaves out the server's version, which changes with each release.
    pub fn to_snapshot(&self) -> String {
        let mut root = Map::new();
        let mut set = |key: &str, value: Option<Value>| {
            root.extend(value.map(|value| (key.to_owned(), value)));
        };
        set("format", Some(FORMAT.into()));
        set("version", Some(VERSION.into()));
        set("protocolVersion", self.protocol_version.as_deref().map(Value::from));
        set("capabilities", self.capabilities.clone().map(with_sorted_keys));
        set("instructions", self.instructions.as_deref().map(Value::from));
        for kind in Kind::ALL {
            set(kind.field(), self.entries(kind).map(|it| it.values().map(canonical).collect()));
        }
        format!("{:#}\n", Value::Object(root))
    }
}

fn with_sorted_keys(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

fn canonical(definition: &Value) -> Value {
    let Value::Object(mut members) = with_sorted_keys(definition.clone()) else {
        return definition.clone();
    };
    for key in ["inputSchema", "outputSchema"] {
        members.get_mut(key).into_iter().for_each(sort_sets);
    }
    let leading: Vec<_> =
        LEADING_KEYS.iter().filter_map(|key| members.shift_remove_entry(*key)).collect();
    leading.into_iter().chain(members).collect()
}

/// Whether two schemas are the same in a snapshot, where keys and sets are sorted.
pub fn differ_only_in_order(schemas: [&Value; 2]) -> bool {
    // Sorting needs copies, and most schemas that differ do so in size.
    if size(schemas[0]) != size(schemas[1]) {
        return false;
    }
    let [mut one, mut other] = schemas.map(Value::clone);
    sort_sets(&mut one);
    sort_sets(&mut other);
    one == other
}

/// The number of values and of bytes in strings.
fn size(value: &Value) -> usize {
    1 + match value {
        Value::Object(members) => members.values().map(size).sum(),
        Value::Array(items) => items.iter().map(size).sum(),
        Value::String(text) => text.len(),
        _ => 0,
    }
}

/// Sorts the lists of a schema whose order means nothing. Servers that build them from hash sets
/// give another order on every run.
fn sort_sets(schema: &mut Value) {
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(schemas) => return schemas.iter_mut().for_each(sort_sets),
        _ => return,
    };
    // Keywords such as `enumNames` and `x-enum-descriptions` match the values by position.
    let has_labels =
        keywords.keys().any(|key| key != "enum" && key.to_lowercase().contains("enum"));
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("enum", _) if has_labels => {}
            ("enum" | "required" | "type", Value::Array(items)) => items.sort_by(|a, b| {
                let number = |value: &Value| value.as_f64().unwrap_or(f64::INFINITY);
                (a.as_str().cmp(&b.as_str()))
                    .then(number(a).total_cmp(&number(b)))
                    .then_with(|| a.to_string().cmp(&b.to_string()))
            }),
            ("const" | "default" | "enum" | "example" | "examples", _) => {}
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
                Value::Object(schemas),
            ) => schemas.values_mut().for_each(sort_sets),
            (_, value) => sort_sets(value),
        }
    }
}

pub fn is_snapshot(root: Json<'_>) -> bool {
    root.get("format").is_some_and(|format| format.is_str(FORMAT))
}

pub fn read(root: Json<'_>) -> Result<Listing, Problem> {
    let damaged = |cause: String| Problem::DamagedSnapshot(cause);
    match root.get("version").and_then(Json::as_f64) {
        Some(version) if version == f64::from(VERSION) => {}
        Some(version) => return Err(Problem::UnknownVersion(version.to_string())),
        None => return Err(damaged("`version` must be a number".to_owned())),
    }
    let mut listing = server_details(root);
    for kind in Kind::ALL {
        let Some(list) = root.get(kind.field()) else { continue };
        if list.kind() != JsonKind::Array {
            return Err(damaged(format!("`{}` must be an array", kind.field())));
        }
        entry::add_all(listing.entries_mut(kind).insert(Default::default()), kind, list)?;
    }
    Ok(listing)
}
