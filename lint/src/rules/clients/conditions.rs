//! The conditions of the table. Each adds the tokens that a client objects to, with the reason.

use foldhash::HashSet;
use mcplumb_scan::json::{Json, Kind};

use crate::wording::quote;

pub type Hits<'a> = Vec<(Json<'a>, String)>;

/// The key and the value of a member.
fn member<'a>(object: Json<'a>, name: &str) -> Option<(Json<'a>, Json<'a>)> {
    object.members().find(|(key, _)| key.is_str(name))
}

fn keys_among<'a>(schema: Json<'a>, names: &[&str]) -> impl Iterator<Item = Json<'a>> {
    schema.members().map(|(key, _)| key).filter(|key| names.iter().any(|name| key.is_str(name)))
}

fn has_type(schema: Json<'_>, name: &str) -> bool {
    schema.get("type").is_some_and(|it| it.is_str(name) || it.items().any(|it| it.is_str(name)))
}

fn at_root<'a>(schema: Json<'a>, keywords: &[&str], hits: &mut Hits<'a>) {
    let reason = |key| (key, format!("its input schema has {} at the root", quote(key)));
    hits.extend(keys_among(schema, keywords).map(reason));
}

pub fn combinator<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    at_root(schema, &["oneOf", "anyOf", "allOf"], hits);
}

pub fn enum_or_not<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    at_root(schema, &["enum", "not"], hits);
}

pub fn no_properties<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    if schema.get("properties").is_none() {
        hits.push((schema, "its input schema has no `properties`".into()));
    }
}

pub fn unportable_parameter_name<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    for (key, _) in schema.get("properties").into_iter().flat_map(Json::members) {
        let name = key.bytes();
        let problem = match name.len() {
            _ if !name.iter().all(is_allowed) => "has a character that is not allowed",
            0 => "is empty",
            65.. => "has over 64 characters",
            _ => continue,
        };
        hits.push((key, format!("this parameter's name {problem}")));
    }
}

pub fn dot_in_name<'a>(tool: Json<'a>, hits: &mut Hits<'a>) {
    let name = tool.get("name").filter(|name| name.as_str().is_some_and(|it| it.contains('.')));
    hits.extend(name.map(|name| (name, "its name has a dot".into())));
}

fn name_of_length<'a>(tool: Json<'a>, limit: usize, longest: usize, hits: &mut Hits<'a>) {
    let Some(name) = tool.get("name") else { return };
    let length = name.as_str().map_or(0, |text| text.chars().count());
    if (limit + 1..=longest).contains(&length) {
        hits.push((name, format!("its name has {length} characters, and the limit is {limit}")));
    }
}

pub fn long_name<'a>(tool: Json<'a>, hits: &mut Hits<'a>) {
    name_of_length(tool, 64, usize::MAX, hits);
}

pub fn long_name_for_cursor<'a>(tool: Json<'a>, hits: &mut Hits<'a>) {
    name_of_length(tool, 60, 64, hits);
}

pub fn empty_description<'a>(tool: Json<'a>, hits: &mut Hits<'a>) {
    let description = tool.get("description").filter(|it| it.is_str(""));
    hits.extend(description.map(|at| (at, "its description is empty".into())));
}

pub fn long_prose<'a>(text: Json<'a>, hits: &mut Hits<'a>) {
    let length = text.as_str().map_or(0, |text| text.chars().count());
    if length > 2048 {
        hits.push((text, format!("this text has {length} characters, and the limit is 2048")));
    }
}

pub fn array_without_items<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    if has_type(schema, "array") && schema.get("items").is_none() && !schema.is_elided() {
        hits.push((schema, "this array has no `items`".into()));
    }
}

pub fn older_form<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    for (key, value) in schema.members() {
        let has_fragment = |id: &str| id.split_once('#').is_some_and(|(_, it)| !it.is_empty());
        let form = match (&*key.bytes(), value.kind()) {
            (b"items", Kind::Array) => "a list",
            (b"exclusiveMinimum" | b"exclusiveMaximum", Kind::Bool) => "a boolean",
            (b"$id", _) if value.as_str().is_some_and(|id| has_fragment(&id)) => "a fragment",
            _ => continue,
        };
        hits.push((key, format!("JSON Schema 2020-12 forbids {form} in {}", quote(key))));
    }
}

pub fn unicode_property<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    let Some((key, pattern)) = member(schema, "pattern") else { return };
    let unescaped = pattern.as_str().unwrap_or_default().replace(r"\\", "_");
    if unescaped.contains(r"\p{") || unescaped.contains(r"\P{") {
        hits.push((key, r"this pattern has `\p{…}`".into()));
    }
}

pub fn non_strict<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    const NAMES_SHOWN: usize = 3;
    let is_object = has_type(schema, "object") || schema.get("properties").is_some();
    if is_object && schema.get("additionalProperties").and_then(Json::as_bool) != Some(false) {
        hits.push((schema, "this object allows additional properties".into()));
    }
    let required = schema.get("required").into_iter().flat_map(Json::items);
    let required: HashSet<_> = required.map(Json::bytes).collect();
    let properties = schema.get("properties").into_iter().flat_map(Json::members);
    let optional: Vec<_> =
        properties.map(|(key, _)| key).filter(|key| !required.contains(&key.bytes())).collect();
    if let [first, rest @ ..] = &optional[..] {
        let names: Vec<_> = optional.iter().take(NAMES_SHOWN).map(|key| quote(*key)).collect();
        let more = if optional.len() > NAMES_SHOWN { " and more" } else { "" };
        let verb = if rest.is_empty() { "is" } else { "are" };
        hits.push((*first, format!("{}{more} {verb} optional", names.join(", "))));
    }
    hits.extend(keys_among(schema, &["allOf"]).map(|key| (key, "it uses `allOf`".into())));
    let format = member(schema, "format").filter(|(_, format)| format.is_str("uri"));
    hits.extend(format.map(|(key, _)| (key, "it uses the format `uri`".into())));
}

pub fn list_of_types<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    let list = member(schema, "type").filter(|(_, it)| it.kind() == Kind::Array);
    hits.extend(list.map(|(key, _)| (key, "this `type` is a list".into())));
}

pub fn keyword_unknown_to_gemini<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    let keywords = [
        "$schema",
        "const",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "propertyNames",
        "uniqueItems",
    ];
    hits.extend(keys_among(schema, &keywords).map(|key| (key, format!("it uses {}", quote(key)))));
}

pub fn unportable_enum<'a>(schema: Json<'a>, hits: &mut Hits<'a>) {
    let Some((key, values)) = member(schema, "enum") else { return };
    let problem = if values.items().any(|value| value.is_str("")) {
        "an empty string"
    } else if values.items().any(|value| value.kind() == Kind::Number) {
        "a number"
    } else if schema.get("type").is_none() {
        "no `type`"
    } else {
        return;
    };
    hits.push((key, format!("this `enum` has {problem}")));
}
