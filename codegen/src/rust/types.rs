//! Prints `types.rs`: the declarations that users read.

use mcplumb_schema::MethodKind;

use super::comment::comment;
use super::declare::{
    Body, Declaration, Declarations, Field, Struct, Variant, unknown_case, variant_name,
};
use super::{INDENT, literal};
use crate::lower::{Item, Kind, Method, Model, Type};

const HEAD: &str = "\
//! The schema's types.

use std::collections::BTreeMap;

use serde_json::{Number, Value};

pub use super::values::{BoundedVec, Integer, InvalidValue, JsonObject, Never, NonNegativeInteger};
pub use super::values::{McpNotification, McpRequest};
use super::{decode, values};
";

const WIDTH: usize = 100;

pub(super) fn print(all: &Declarations) -> String {
    let items = all.items.values().map(|declaration| item(all, declaration));
    let scalars = all.scalars.sources().map(str::to_owned);
    let checks = if all.model.has_checks() {
        "pub use super::checks::{Checked, Constraint, Strict};\n"
    } else {
        ""
    };
    [format!("{HEAD}{checks}")]
        .into_iter()
        .chain(items)
        .chain(scalars)
        .collect::<Vec<_>>()
        .join("\n")
}

fn item(all: &Declarations, Declaration { item, body }: &Declaration) -> String {
    let (model, name) = (all.model, &item.name);
    let derive = |more: &str| format!("#[derive(Debug, Clone, {more}PartialEq, Eq)]\n");
    let hashable = |more: &str| derive(more).replace(")]", ", Hash)]");
    let mut out = comment(model, &item.doc, "");
    match body {
        Body::Alias(target) => out += &format!("pub type {name} = {target};\n"),
        Body::Newtype(inner) => out += &format!("{}pub struct {name}(pub {inner});\n", derive("")),
        Body::Enum(cases) => {
            out += &hashable(if item.is_open { "" } else { "Copy, " });
            let unknown = format!(
                "{INDENT}/// A string that the schema does not list.\n{INDENT}{}(String),\n",
                unknown_case(cases)
            );
            let cases = cases.iter().map(|case| {
                format!("{INDENT}/// `{:?}`\n{INDENT}{},\n", case.value, variant_name(&case.name))
            });
            out += &block(
                &format!("pub enum {name}"),
                &cases.chain(item.is_open.then_some(unknown)).collect::<String>(),
            );
        }
        Body::Union(union, variants) => {
            out += &if union.is_scalar() { hashable("") } else { derive("") };
            let lines = variants.iter().map(|Variant { source, name, ty }| {
                format!("{}{INDENT}{name}({ty}),\n", comment(model, &source.doc, INDENT))
            });
            out += &block(&format!("pub enum {name}"), &lines.collect::<String>());
            out += &method_of_union(model, name, variants).unwrap_or_default();
            out += &method_of(model, item)
                .map(|it| message(all, it, "JsonObject"))
                .unwrap_or_default();
        }
        Body::Struct(object) => {
            let has_default = object.fields.iter().all(|field| !field.is_argument);
            out += &derive(if has_default { "Default, " } else { "" });
            out += &block(&format!("pub struct {name}"), &fields(model, object));
            let mut members: Vec<_> = constants(model, object).collect();
            members.extend((!has_default).then(|| constructor(all, object, None)));
            members
                .extend(object.fields.iter().flat_map(|field| with_fallback(all, object, field)));
            if !members.is_empty() {
                out += &format!("\n{}", block(&format!("impl {name}"), &members.join("\n")));
            }
            let params = object.fields.iter().find(|field| field.source.key == "params");
            let params = params.map_or("JsonObject", |params| present(&params.ty));
            out += &method_of(model, item).map(|it| message(all, it, params)).unwrap_or_default();
        }
    }
    out
}

fn block(head: &str, body: &str) -> String {
    if body.is_empty() { format!("{head} {{}}\n") } else { format!("{head} {{\n{body}}}\n") }
}

fn fields(model: &Model, object: &Struct) -> String {
    let declared = object.fields.iter().map(|Field { source, name, ty, .. }| {
        format!("{}{INDENT}pub {name}: {ty},\n", comment(model, &source.doc, INDENT))
    });
    let extra = object.extra.iter().map(|(name, ty)| {
        format!(
            "{INDENT}/// The keys that the schema does not declare.\n{INDENT}pub {name}: {ty},\n"
        )
    });
    declared.chain(extra).collect()
}

fn constants(model: &Model, object: &Struct) -> impl Iterator<Item = String> {
    object.constants.iter().map(|(Field { source, .. }, value)| {
        let doc = match source.doc.is_empty() {
            true => format!("{INDENT}/// The value of `{}`.\n", source.key.escape_debug()),
            false => comment(model, &source.doc, INDENT),
        };
        let (name, ty) =
            (source.name.to_uppercase(), if value.is_string() { "&str" } else { "bool" });
        format!("{doc}{INDENT}pub const {name}: {ty} = {};\n", literal(value))
    })
}

/// `ty` without the `Option` that would let a generic caller send `null`.
fn present(ty: &str) -> &str {
    ty.strip_prefix("Option<").and_then(|ty| ty.strip_suffix('>')).map_or(ty, present)
}

/// A constructor that fills in the field's fallback, and a getter if the field is optional.
fn with_fallback(all: &Declarations, object: &Struct, field: &Field) -> Vec<String> {
    let Field { name, source, .. } = field;
    let Some(fallback) = source.fallback else { return Vec::new() };
    let getter = format!(
        "    /// The value of `{}`, which is {fallback:?} if it is absent.
    pub fn {name}(&self) -> &str {{
        self.{name}.as_deref().unwrap_or({fallback:?})
    }}
",
        source.key
    );
    [constructor(all, object, Some(fallback))]
        .into_iter()
        .chain((!source.required).then_some(getter))
        .collect()
}

/// `new`, or a function that is named after the `fallback` that it fills in.
fn constructor(all: &Declarations, object: &Struct, fallback: Option<&str>) -> String {
    let converts = |field: &Field| match all.model.resolve(&field.source.ty) {
        Type::Named(id) => matches!(all.model.item(*id).kind, Kind::Union(_)),
        _ => matches!(&*all.canonical(&field.ty), "String" | "Integer" | "NonNegativeInteger"),
    };
    let (mut arguments, mut values) = (Vec::new(), Vec::new());
    for field @ Field { name, ty, .. } in &object.fields {
        values.push(match field {
            _ if let Some(text) = fallback.and(field.source.fallback) => {
                match field.source.required {
                    true => format!("{name}: {text:?}.into()"),
                    false => format!("{name}: Some({text:?}.into())"),
                }
            }
            _ if !field.source.required => format!("{name}: None"),
            _ if !field.is_argument => format!("{name}: Default::default()"),
            _ if converts(field) => {
                arguments.push(format!("{name}: impl Into<{ty}>"));
                format!("{name}: {name}.into()")
            }
            _ => {
                arguments.push(format!("{name}: {ty}"));
                name.clone()
            }
        });
    }
    values.extend(object.extra.iter().map(|(name, _)| format!("{name}: Default::default()")));
    let signature =
        list(INDENT, &format!("pub fn {}(", fallback.unwrap_or("new")), &arguments, ") -> Self {");
    let value = list(&INDENT.repeat(2), "Self { ", &values, " }");
    let doc = match fallback {
        Some(text) => format!("Like `new`, for a result whose type is {text:?}."),
        None => "Takes the required fields, and leaves the others out.".to_owned(),
    };
    format!("{INDENT}/// {doc}\n{signature}{value}{INDENT}}}\n")
}

/// On one line if that fits, else one element to a line.
fn list(indent: &str, open: &str, elements: &[String], close: &str) -> String {
    let line = format!("{indent}{open}{}{close}\n", elements.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    let lines: String = elements.iter().map(|it| format!("{indent}{INDENT}{it},\n")).collect();
    format!("{indent}{}\n{lines}{indent}{}\n", open.trim_end(), close.trim_start())
}

pub(super) fn method_of<'a>(model: &'a Model, item: &Item) -> Option<&'a Method> {
    let is_item = |id| model.resolve(&Type::Named(id)) == model.resolve(&Type::Named(item.id));
    model.methods.iter().find(|method| method.has_own_type && is_item(method.message))
}

fn message(all: &Declarations, method: &Method, params: &str) -> String {
    let name = |id| all.model.item(id).name.as_str();
    let mut body = format!(
        "{INDENT}const METHOD: &'static str = {:?};\n{INDENT}type Params = {params};\n",
        method.name,
    );
    let kind = match method.kind {
        MethodKind::Notification => "McpNotification",
        MethodKind::Request | MethodKind::InputRequest => {
            for interim in &method.interim_results {
                body += &format!("{INDENT}/// [`{}`] may answer in its place.\n", name(*interim));
            }
            body +=
                &format!("{INDENT}type Result = {};\n", method.result.map_or("JsonObject", name));
            "McpRequest"
        }
    };
    format!("\n{}", block(&format!("impl {kind} for {}", name(method.message)), &body))
}

/// `fn method`, for a union of requests or notifications.
fn method_of_union(model: &Model, name: &str, variants: &[Variant]) -> Option<String> {
    let arms = variants.iter().map(|variant| {
        let Type::Named(id) = variant.source.ty else { return None };
        let method = &method_of(model, model.item(id))?.name;
        Some(format!("{}Self::{}(_) => {method:?},\n", INDENT.repeat(3), variant.name))
    });
    let arms: String = arms.collect::<Option<_>>()?;
    Some(format!(
        "
impl {name} {{
    /// The value of `method`.
    pub fn method(&self) -> &'static str {{
        match self {{
{arms}        }}
    }}
}}
"
    ))
}
