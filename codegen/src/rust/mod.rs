//! Prints Rust: plain declarations, tables that say how each looks on the wire, and a small
//! runtime (the files in `runtime/`, copied as they are) that turns the tables into serde code.

mod codec;
mod comment;
mod compare;
mod declare;
pub(crate) mod plain;
mod scalars;
mod types;

use serde_json::Value;

use crate::lower::Model;
use crate::{File, MARKER};
pub use compare::{TypeChange, TypeChangeKind, TypeDiff};
use declare::Declarations;

/// What the generated modules use unqualified.
pub(crate) const RESERVED: &[&str] = &[
    "BTreeMap",
    "BoundedVec",
    "Box",
    "Default",
    "Err",
    "From",
    "Integer",
    "Into",
    "InvalidValue",
    "JsonObject",
    "McpNotification",
    "McpRequest",
    "Never",
    "NonNegativeInteger",
    "None",
    "Number",
    "Ok",
    "Option",
    "Self",
    "Some",
    "String",
    "Value",
    "Vec",
];

const INDENT: &str = "    ";

const RUNTIME: [(&str, &str); 5] = [
    ("decode.rs", include_str!("runtime/decode.rs")),
    ("macros.rs", include_str!("runtime/macros.rs")),
    ("tape.rs", include_str!("runtime/tape.rs")),
    ("unions.rs", include_str!("runtime/unions.rs")),
    ("values.rs", include_str!("runtime/values.rs")),
];

pub(crate) fn print(model: &Model) -> Vec<File> {
    let declarations = Declarations::of(model);
    let printed = [
        ("mod.rs", root(model)),
        ("types.rs", types::print(&declarations)),
        ("codec.rs", codec::print(&declarations)),
    ];
    let files = printed.into_iter().chain(RUNTIME.map(|(name, text)| (name, text.to_owned())));
    files.map(|(name, text)| File::new(name, format!("// {MARKER}\n\n{text}"))).collect()
}

/// `mod.rs`, which gives definitions back the names that the modules inside needed.
fn root(model: &Model) -> String {
    let renamed = model.items().filter_map(|item| {
        let wanted =
            item.schema_name.as_deref().filter(|it| RESERVED.contains(it) && *it != "Self")?;
        Some(format!("#[rustfmt::skip]\npub use self::types::{} as {wanted};\n", item.name))
    });
    [include_str!("runtime/mod.rs").to_owned()].into_iter().chain(renamed).collect()
}

/// A scalar as Rust source.
fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| format!("{text:?}"))
}
