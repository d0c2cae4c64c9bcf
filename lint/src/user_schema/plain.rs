//! Recognizes the schemas that are valid at a glance, which nearly all are.
//!
//! The validator must first copy a schema and compile its metaschema, and that costs more than all
//! other checks of a tool together. It still has the last word on whatever is not passed here.

use jsonschema::Draft;
use mcplumb_scan::json::{Json, Kind};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];
/// Longer lists are left to the validator, because each pair of items is compared.
const MAX_SET: usize = 64;

/// Whether a schema, given as its [`subschemas`](super::subschemas), is certainly valid. It must be
/// in 2020-12 or draft-07, and use only keywords in forms that both allow.
pub(super) fn is_plainly_valid(subschemas: &[Json<'_>]) -> bool {
    let is_plain_schema = |schema: &Json<'_>| {
        schema.members().all(|(keyword, value)| is_plain(&keyword.bytes(), value))
    };
    subschemas.iter().all(is_plain_schema)
}

#[inline]
fn is_plain(keyword: &[u8], value: Json<'_>) -> bool {
    let is_schema = |it: Json<'_>| matches!(it.kind(), Kind::Object | Kind::Bool);
    let is_type = |it: Json<'_>| TYPES.iter().any(|name| it.is_str(name));
    let is_filled_array = || value.kind() == Kind::Array && !value.is_empty();
    match keyword {
        b"type" => {
            is_type(value) || is_filled_array() && is_set(value) && value.items().all(is_type)
        }
        b"description" | b"title" | b"format" | b"pattern" | b"$ref" | b"$comment" => {
            value.kind() == Kind::String
        }
        b"properties" | b"patternProperties" | b"$defs" | b"definitions" => {
            value.kind() == Kind::Object && value.members().all(|(_, it)| is_schema(it))
        }
        b"items" | b"additionalProperties" | b"propertyNames" | b"not" => is_schema(value),
        b"anyOf" | b"oneOf" | b"allOf" => is_filled_array() && value.items().all(is_schema),
        b"required" => is_set(value),
        b"enum" => is_filled_array() && is_set(value),
        b"minimum" | b"maximum" | b"exclusiveMinimum" | b"exclusiveMaximum" => {
            value.kind() == Kind::Number
        }
        b"minLength" | b"maxLength" | b"minItems" | b"maxItems" => {
            value.raw().bytes().all(|byte| byte.is_ascii_digit())
        }
        b"uniqueItems" | b"deprecated" | b"readOnly" | b"writeOnly" => value.kind() == Kind::Bool,
        b"examples" => value.kind() == Kind::Array,
        b"$schema" => value.as_str().is_some_and(|uri| {
            matches!(Draft::from_schema_uri(&uri), Draft::Draft202012 | Draft::Draft7)
        }),
        b"default" | b"const" | b"nullable" | b"example" | [b'x', b'-', ..] => true,
        _ => false,
    }
}

/// Whether `value` is a short array of distinct strings.
fn is_set(value: Json<'_>) -> bool {
    let is_new = |(index, item): (usize, Json<'_>)| {
        item.as_str().is_some_and(|text| !value.items().take(index).any(|it| it.is_str(&text)))
    };
    value.kind() == Kind::Array && value.len() <= MAX_SET && value.items().enumerate().all(is_new)
}

#[cfg(test)]
mod tests {
    use mcplumb_scan::json::Document;
    use serde_json::{Value, json};

    use super::super::subschemas;
    use super::*;

    fn random_schema(random: &mut fastrand::Rng, depth: u8) -> Value {
        let keywords = "type description title format pattern $ref $comment properties items not \
            patternProperties $defs definitions additionalProperties propertyNames anyOf oneOf \
            allOf required enum minimum maximum exclusiveMinimum exclusiveMaximum minLength const \
            maxLength minItems maxItems uniqueItems deprecated readOnly writeOnly examples default \
            nullable example x-a multipleOf $id prefixItems";
        let keywords: Vec<_> = keywords.split(' ').collect();
        let member = |_| {
            let keyword = keywords[random.usize(..keywords.len())].to_owned();
            let inner = if depth == 0 { json!(true) } else { random_schema(random, depth - 1) };
            let values = json!([
                null, false, 0, 3, -1, 1.5, "string", "a", [], {}, ["null", "array"], ["a", "a"],
                ["a", 1], {"a": 1}, [inner], {"a": inner}, inner
            ]);
            (keyword, values[random.usize(..17)].clone())
        };
        (0..2).map(member).collect()
    }

    #[test]
    fn what_it_passes_is_valid_in_both_dialects() {
        let (mut random, mut passed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let schema = random_schema(&mut random, 1);
            let document = Document::parse(schema.to_string()).unwrap();
            if is_plainly_valid(&subschemas(document.root())) {
                passed += 1;
                assert!(jsonschema::draft202012::meta::is_valid(&schema), "{schema}");
                assert!(jsonschema::draft7::meta::is_valid(&schema), "{schema}");
            }
        }
        assert!(passed > 500, "{passed}");
    }
}
