//! Small random schemas and values, drawn from so few parts that they often meet.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::scalars::pick;

const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];
const KEYS: [&str; 4] = ["a", "b", "c", "ab"];
const PATTERNS: [&str; 7] = ["^a", "b$", "^[a-c]+$", r"^\d*$", "^.$", "^(ab)*$", "^(?!a)."];
const NUMBERS: [f64; 7] = [0.0, 1.0, 2.0, 3.0, -1.0, 0.5, 1.5];
const COUNTS: [&str; 6] =
    ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

/// Any mixture of the keywords of 2020-12 that the model supports.
///
/// It may refer to the definitions `D0`, `D1` and so on: to the first `earlier` ones anywhere,
/// and to the first `all` inside an array or object, where recursion is allowed.
pub fn random_schema(rng: &mut Rng, depth: usize, earlier: usize, all: usize) -> Value {
    let mut schema = json!({});
    for _ in 0..rng.usize(..4) {
        let key = *pick(rng, &KEYS);
        let same = |rng: &mut Rng| random_schema(rng, depth - 1, earlier, all);
        let part = |rng: &mut Rng| random_schema(rng, depth - 1, all, all);
        let keywords = match rng.usize(..if depth == 0 { 14 } else { 29 }) {
            0..=2 => json!({"type": pick(rng, &TYPES)}),
            3 => json!({"type": [pick(rng, &TYPES[..3]), pick(rng, &TYPES[3..])]}),
            4 => json!({"enum": [random_value(rng, 1), "abc"]}),
            5 => json!({*pick(rng, &BOUNDS): pick(rng, &NUMBERS)}),
            6 => json!({"multipleOf": pick(rng, &[0.5, 1.5, 2.0, 3.0])}),
            7 => json!({*pick(rng, &COUNTS): rng.usize(..3)}),
            8 => json!({"pattern": pick(rng, &PATTERNS)}),
            9 => json!({"required": [key]}),
            10 if earlier > 0 => json!({"$ref": format!("#/$defs/D{}", rng.usize(..earlier))}),
            10 | 11 => json!({"additionalProperties": rng.bool()}),
            12 => json!({"uniqueItems": true}),
            13 => json!({"dependentRequired": {key: [pick(rng, &KEYS)]}}),
            14..=16 => json!({"properties": {key: part(rng), "d": part(rng)}}),
            17 => json!({"items": part(rng)}),
            18 => json!({"prefixItems": [part(rng), part(rng)]}),
            19 => {
                json!({"contains": part(rng), *pick(rng, &["minContains", "maxContains"]): rng.usize(..3)})
            }
            20 => json!({"additionalProperties": part(rng)}),
            21 => json!({"patternProperties": {*pick(rng, &PATTERNS): part(rng)}}),
            22 => json!({"propertyNames": random_schema(rng, 0, 0, 0)}),
            23 => json!({"anyOf": [same(rng), same(rng)]}),
            24 => json!({"oneOf": [same(rng), same(rng)]}),
            25 => json!({"allOf": [same(rng), same(rng)]}),
            26 => json!({"not": same(rng)}),
            27 => json!({"if": same(rng), *pick(rng, &["then", "else"]): same(rng)}),
            _ => json!({"dependentSchemas": {key: same(rng)}}),
        };
        for (keyword, value) in keywords.as_object().into_iter().flatten() {
            schema[keyword] = value.clone();
        }
    }
    schema
}

/// A value that has a fair chance of matching a [`random_schema`], and of just missing it.
pub fn random_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 6 } else { 12 }) {
        0 => pick(rng, &[json!(null), json!(true), json!(false)]).clone(),
        1 => json!(pick(rng, &NUMBERS)),
        2 => pick(rng, &[json!(0), json!(1), json!(4), json!(6), json!(-3), json!(0.25)]).clone(),
        3..=5 => json!(pick(rng, &["", "a", "b", "ab", "abab", "cb", "7", "42", "é", "\n", "xyz"])),
        6 | 7 => (0..rng.usize(..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => {
            let keys = ["a", "b", "c", "ab", "d", "7", "other"];
            (0..rng.usize(..4)).map(|_| (*pick(rng, &keys), random_value(rng, depth - 1))).collect()
        }
    }
}
