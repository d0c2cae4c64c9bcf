//! Prints `codec.rs`: for each type, the table that the runtime's macros encode and decode it by.

use std::collections::HashMap;

use super::declare::{
    Body, Declaration, Declarations, Field, Struct, Variant, unknown_case, variant_name,
};
use super::scalars::expected_number;
use super::{INDENT, literal, raw};
use crate::lower::{Attempt, JsonKind, Kind, Model, Type, Union};

const HEAD: &str = "\
//! How each type looks on the wire.

use std::collections::BTreeMap;

use serde_json::{Number, Value};

use super::types::*;
use super::{builtin, decode, objects, unions, values};
";

pub(super) fn print(all: &Declarations) -> String {
    let tables = all.items.values().map(|Declaration { item, body }| {
        let name = &item.name;
        let check = item.check.iter().map(|check| format!("{INDENT}check {}\n", raw(&check.json)));
        let check: String = check.collect();
        match body {
            Body::Alias(_) => String::new(),
            Body::Newtype(_) => {
                format!("\nnewtype!({name}, {:?});\n", expected(all.model, item.parts()[0]))
            }
            Body::Enum(listed) => {
                let cases =
                    listed.iter().map(|it| format!("{} = {:?}", variant_name(&it.name), it.value));
                match (group(name, cases), item.is_open) {
                    (cases, true) => {
                        format!("\nopen_strings! {{\n{cases}{INDENT}{}\n}}\n", unknown_case(listed))
                    }
                    (cases, false) => format!("\nstrings! {{\n{cases}}}\n"),
                }
            }
            Body::Struct(it) => format!("\nobject! {{\n{INDENT}{name}\n{}{check}}}\n", object(it)),
            Body::Union(it, variants) => {
                union(all.model, name, it, variants, &check) + &conversions(all, name, variants)
            }
        }
    });
    let nominal = all.items.values().filter(|it| !matches!(it.body, Body::Alias(_)));
    let names: String = nominal.map(|it| format!("{INDENT}{}\n", it.item.name)).collect();
    let strict = all.model.lenient.then(|| format!("\nsuper::checks::strict! {{\n{names}}}\n"));
    [HEAD.to_owned()].into_iter().chain(tables).chain(strict).collect()
}

/// `definitions.rs`: what the interpreter of checks needs for this schema.
pub(super) fn definitions(model: &Model) -> String {
    let arms = model
        .definitions
        .iter()
        .map(|(name, json)| format!("        {name:?} => schema!({}),\n", raw(json)));
    let matches = match model.has_patterns() {
        true => include_str!("runtime/patterns.rs"),
        false => {
            "/// This schema has no pattern.\npub fn matches(_pattern: &str, _text: &str) -> bool {\n    false\n}\n"
        }
    };
    format!(
        "//! The definitions and patterns that checks refer to.

#[allow(clippy::match_single_binding)]
pub fn definition(name: &str) -> &'static serde_json::Value {{
    match name {{
{}        _ => &serde_json::Value::Bool(false),
    }}
}}

{matches}",
        arms.collect::<String>()
    )
}

/// `head { entry, … }`, or nothing if there are no entries.
fn group(head: &str, entries: impl IntoIterator<Item = String>) -> String {
    match &entries.into_iter().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [only] => format!("{INDENT}{head} {{ {only}, }}\n"),
        entries => {
            let lines: String =
                entries.iter().map(|it| format!("{INDENT}{INDENT}{it},\n")).collect();
            format!("{INDENT}{head} {{\n{lines}{INDENT}}}\n")
        }
    }
}

fn object(object: &Struct) -> String {
    let entry = |field: &Field| format!("{}: {:?}", field.name, field.source.key);
    let constants =
        object.constants.iter().map(|(it, value)| format!("{} = {}", entry(it), literal(value)));
    let fields = |required, keeps_null| {
        let fields = object.fields.iter();
        fields
            .filter(move |it| (it.source.required, it.source.keeps_null) == (required, keeps_null))
            .map(entry)
    };
    let other = object.extra.iter().map(|(name, _)| format!("{INDENT}other {{ {name} }}\n"));
    let groups = [
        group("constant", constants),
        group("required", fields(true, false)),
        group("optional", fields(false, false)),
        group("nullable", fields(false, true)),
    ];
    groups.into_iter().chain(other).collect()
}

fn union(model: &Model, name: &str, union: &Union, variants: &[Variant], check: &str) -> String {
    let list = |attempts: &[Attempt]| {
        let spelled = attempts.iter().map(|Attempt { variant, keys }| {
            let keys: Vec<_> = keys.iter().map(|key| format!("{key:?}")).collect();
            match &variants[*variant].name {
                name if keys.is_empty() || attempts.len() == 1 => name.clone(),
                name => format!("{name}({})", keys.join(", ")),
            }
        });
        match spelled.collect::<Vec<_>>() {
            short if short.len() < 3 => format!("[{}]", short.join(", ")),
            long => {
                let indent = INDENT.repeat(2);
                format!(
                    "[\n{indent}{INDENT}{}\n{indent}]",
                    long.join(&format!(",\n{indent}{INDENT}"))
                )
            }
        }
    };
    let (mut tag_line, mut rules) = (String::new(), Vec::new());
    for choice in &union.choices {
        if let Some(tag) = &choice.tag {
            tag_line = format!("{INDENT}tag {:?}\n", tag.key);
            rules.extend(
                tag.cases.iter().map(|(tag, it)| format!("Object {tag:?} => {}", list(it))),
            );
        }
        if !choice.attempts.is_empty() {
            rules.push(format!("{:?} => {}", choice.kind, list(&choice.attempts)));
        }
    }
    let members = group("members", variants.iter().map(|variant| variant.name.clone()));
    let (expected, rules) = (expected_of_union(model, union), group("rules", rules));
    format!("\nunion! {{\n{INDENT}{name}, {expected:?}\n{members}{tag_line}{rules}{check}}}\n")
}

/// `From` for each member whose Rust type no other member has, and for the primitives that it takes.
fn conversions(all: &Declarations, name: &str, variants: &[Variant]) -> String {
    let mut sources = Vec::new();
    for variant in variants {
        let unboxed = variant.ty.strip_prefix("Box<").and_then(|ty| ty.strip_suffix('>'));
        let primitives: &[_] = match all.canonical(&variant.ty).as_str() {
            "String" => &["&str"],
            "Integer" => &["i32", "i64", "u32", "u64"],
            _ => &[],
        };
        let types = [unboxed.unwrap_or(&variant.ty)].into_iter().chain(primitives.iter().copied());
        sources.extend(types.map(|ty| (all.canonical(ty), format!("{ty} => {}", variant.name))));
    }
    let mut counts = HashMap::new();
    sources.iter().for_each(|(ty, _)| *counts.entry(ty.as_str()).or_insert(0) += 1);
    let is_unique = |ty: &str| ty != name && counts[ty] == 1;
    match group(name, sources.iter().filter(|(ty, _)| is_unique(ty)).map(|(_, line)| line.clone()))
    {
        none if none.is_empty() => none,
        entries => format!("\nfrom! {{\n{entries}}}\n"),
    }
}

fn expected_of_union(model: &Model, union: &Union) -> String {
    let mut options = Vec::new();
    for option in union.variants.iter().map(|variant| expected(model, &variant.ty)) {
        if !options.contains(&option) {
            options.push(option);
        }
    }
    options.join(" or ")
}

/// Completes "expected …".
fn expected(model: &Model, ty: &Type) -> String {
    match model.unchecked(ty) {
        Type::Constant(value) => return literal(value),
        Type::Number(number) => return expected_number(number),
        Type::Nullable(inner) => return expected(model, inner) + " or null",
        Type::Named(id) => {
            if let Kind::Enum(cases) = &model.item(*id).kind {
                return cases
                    .iter()
                    .map(|it| format!("{:?}", it.value))
                    .collect::<Vec<_>>()
                    .join(" or ");
            }
        }
        _ => {}
    }
    let kind = match model.json_kind(ty) {
        Some(JsonKind::String) => "a string",
        Some(JsonKind::Boolean) => "a boolean",
        Some(JsonKind::Array) => "an array",
        Some(JsonKind::Object) => "an object",
        Some(JsonKind::Null) => "null",
        Some(JsonKind::Number) | None => "another value",
    };
    kind.to_owned()
}
