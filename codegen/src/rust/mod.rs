//! Prints Rust: plain declarations, tables that say how each looks on the wire, and a small
//! runtime (the files in `runtime/`, copied as they are) that turns the tables into serde code.

mod codec;
mod comment;
mod compare;
mod declare;
pub(crate) mod plain;
mod rpc;
mod scalars;
mod tools;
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
    "Checked",
    "Constraint",
    "Default",
    "Err",
    "From",
    "Integer",
    "Into",
    "InvalidValue",
    "JsonObject",
    "McpNotification",
    "McpRequest",
    "McpTool",
    "Never",
    "NonNegativeInteger",
    "None",
    "Number",
    "Ok",
    "Option",
    "Self",
    "Some",
    "Strict",
    "String",
    "ToolCall",
    "ToolCallError",
    "Value",
    "Vec",
];

const INDENT: &str = "    ";

const RUNTIME: [(&str, &str); 10] = [
    ("builtin", include_str!("runtime/builtin.rs")),
    ("decode", include_str!("runtime/decode.rs")),
    ("macros", include_str!("runtime/macros.rs")),
    ("objects", include_str!("runtime/objects.rs")),
    ("path", include_str!("runtime/path.rs")),
    ("scalars", include_str!("runtime/scalars.rs")),
    ("tape", include_str!("runtime/tape.rs")),
    ("tokens", include_str!("runtime/tokens.rs")),
    ("unions", include_str!("runtime/unions.rs")),
    ("values", include_str!("runtime/values.rs")),
];

pub(crate) fn print(model: &Model) -> Vec<File> {
    let declarations = Declarations::of(model);
    let mut optional = Vec::new();
    if model.has_checks() {
        optional.push(("checks", include_str!("runtime/checks.rs").to_owned()));
        optional.push(("definitions", codec::definitions(model)));
    }
    optional.extend(tools::print(model).map(|text| ("tools", text)));
    optional.extend(rpc::print(model).map(|text| ("rpc", text)));
    let modules: Vec<_> = optional.iter().map(|(name, _)| *name).collect();
    let printed = [
        ("mod", root(model, include_str!("runtime/mod.rs"), &modules)),
        ("types", types::print(&declarations)),
        ("codec", codec::print(&declarations)),
    ];
    let runtime = RUNTIME.map(|(name, text)| (name, text.to_owned()));
    printed.into_iter().chain(runtime).chain(optional).map(file).collect()
}

fn file((module, text): (&str, String)) -> File {
    File::new(&format!("{module}.rs"), format!("// {MARKER}\n\n{text}"))
}

/// `mod.rs`: its `head`, further `modules`, and the definitions whose names were needed inside.
fn root(model: &Model, head: &str, modules: &[&str]) -> String {
    let mut text = head.to_owned();
    for module in modules {
        let visibility = if *module == "rpc" { "pub " } else { "" };
        text += &format!("\n#[rustfmt::skip]\n{visibility}mod {module};\n");
        if *module == "tools" {
            text += &format!("pub use self::{module}::*;\n");
        }
    }
    let renamed = model.items().filter_map(|item| {
        let wanted = item.schema_name.as_deref();
        let wanted =
            wanted.filter(|it| RESERVED.contains(it) && *it != "Self" && model.tools.is_none())?;
        Some(format!("#[rustfmt::skip]\npub use self::types::{} as {wanted};\n", item.name))
    });
    text.extend(renamed);
    text
}

/// JSON text as Rust source.
fn raw(json: &str) -> String {
    let longest = json.split(|c| c != '#').map(str::len).max().unwrap_or_default();
    let fence = "#".repeat(longest + 1);
    format!("r{fence}\"{json}\"{fence}")
}

/// A scalar as Rust source.
fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| format!("{text:?}"))
}
