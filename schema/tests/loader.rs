//! From a JSON Schema document to the model.

use mcplumb_schema::{Schema, Shape};
use mcplumb_testkit::{Generator, Mutator, Oracle};
use serde_json::{Value, json};

fn load(document: &Value) -> Result<Schema, String> {
    Schema::from_document("s.json", document).map_err(|error| error.to_string())
}

/// What the definition `It` becomes.
fn folded(document: Value) -> Value {
    load(&document).unwrap().to_json()["$defs"]["It"].take()
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

#[test]
fn faults_are_located() {
    let cases = [
        (json!({"type": "string", "pattern": "a"}), "/pattern: the keyword `pattern` is not"),
        (json!({"properties": {"a/b": {"not": {}}}}), "/properties/a~1b/not: the keyword `not`"),
        (
            json!({"requierd": []}),
            "/requierd: the keyword `requierd` is not supported; did you mean `required`?",
        ),
        (json!({"type": "strnig"}), "/type: `strnig` is no type; did you mean `string`?"),
        (
            json!({"items": to("it")}),
            "/items/$ref: \"#/$defs/it\" refers to nothing in this file; did you mean `It`?",
        ),
        (json!({"type": "text"}), "/type: `text` is no type"),
        (json!({"type": "object", "required": "a"}), "/required: `required` must be a list"),
        (json!({"type": "array", "maxItems": -1}), "/maxItems: `maxItems` must be a count"),
        (json!({"type": "array", "items": [{}]}), "/items: a schema must be an object"),
        (json!({"anyOf": [{}, to("Gone")]}), "/anyOf/1/$ref: \"#/$defs/Gone\" refers to nothing"),
        (json!({"$ref": "other.json#/$defs/It"}), "/$ref: \"other.json#/$defs/It\" refers to"),
        (json!({"const": {}}), ": `const` and `enum` are supported for scalars only"),
    ];
    for (definition, expected) in cases {
        let error = load(&json!({"$defs": {"It": definition}})).unwrap_err();
        assert!(error.starts_with(&format!("s.json#/$defs/It{expected}")), "{error}");
    }
    assert!(load(&json!([])).unwrap_err().contains("no MCP schema"));
}

#[test]
fn cycles_are_refused_unless_they_pass_through_a_value() {
    let part = json!({"$ref": "#/parts/p"});
    for document in [
        json!({"$defs": {"A": to("B"), "B": to("A")}}),
        json!({"$defs": {"A": {"anyOf": [{"type": "null"}, to("A")]}}}),
        json!({"$defs": {"A": {"allOf": [to("A")], "type": "object"}}}),
        json!({"$defs": {"A": part}, "parts": {"p": part}}),
    ] {
        assert!(load(&document).unwrap_err().contains("cycle"), "{document}");
    }
    let list = json!({"type": "array", "items": to("It")});
    assert_eq!(folded(json!({"$defs": {"It": list}})), list);
}

#[test]
fn a_schema_that_explodes_is_refused() {
    let twice = |next: usize| {
        let next = json!({"$ref": format!("#/parts/{next}")});
        json!({"type": "object", "properties": {"a": next, "b": next}})
    };
    let parts: Vec<_> = (1..=25).map(twice).chain([json!({})]).collect();
    let error = load(&json!({"$defs": {"It": twice(0)}, "parts": parts})).unwrap_err();
    assert!(error.contains("expands past"), "{error}");
}

#[test]
fn all_of_inherits_and_narrows() {
    let document = json!({"$defs": {
        "Named": {"type": "object", "required": ["name"]},
        "Base": {"type": "object", "required": ["size"], "properties": {
            "size": {"description": "How large.", "type": "number", "minimum": 0},
            "body": {"type": "object"},
        }},
        "It": {"allOf": [to("Base")], "type": "object", "required": ["body"], "properties": {
            "kind": {"const": "it"},
            "body": to("Named"),
            "size": {"type": "integer", "maximum": 9},
        }},
    }});
    let expected = json!({"type": "object", "required": ["size", "body"], "properties": {
        "size": {"description": "How large.", "type": "integer", "minimum": 0, "maximum": 9},
        "body": to("Named"),
        "kind": {"type": "string", "const": "it"},
    }});
    assert_eq!(folded(document), expected);
}

#[test]
fn a_method_keeps_its_result_through_an_alias_or_a_union() {
    let form = |key| json!({"type": "object", "properties": {"method": {"const": "get"}}, "required": [key]});
    let forms = json!({"anyOf": [form("name"), form("uri")]});
    for (listed, get, other, message) in [
        ("Other", form("name"), to("GetRequest"), "Other"),
        ("GetRequest", to("Other"), form("name"), "GetRequest"),
        ("GetRequest", forms, json!({}), "GetRequest"),
        ("GetRequest", json!({"anyOf": [to("Other"), form("uri")]}), form("name"), "GetRequest"),
    ] {
        let all = json!({"ClientRequest": {"anyOf": [to(listed), false]}, "GetRequest": get, "Other": other, "GetResult": {}});
        let schema = load(&json!({"$defs": all})).unwrap();
        let method = schema.method("get").unwrap();
        let names =
            [method.definition, method.result.unwrap()].map(|id| &schema.definition(id).name);
        assert_eq!(names, [message, "GetResult"]);
    }
}

#[test]
fn a_part_is_inlined_with_its_description() {
    let document = json!({
        "$defs": {"It": {"type": "array", "items": {"$ref": "#/parts/word"}}},
        "parts": {"word": {"description": "One word.", "type": "string"}},
    });
    assert_eq!(folded(document)["items"], json!({"description": "One word.", "type": "string"}));
}

#[test]
fn keywords_beside_a_reference_count_only_after_draft_07() {
    let shape = |dialect: &str| {
        let it = json!({"$ref": "#/definitions/Text", "type": "null"});
        let table = json!({"Text": {"type": "string"}, "It": it});
        let schema = load(&json!({"$schema": dialect, "definitions": table})).unwrap();
        schema.find("It").unwrap().node.shape.clone()
    };
    assert!(matches!(shape("http://json-schema.org/draft-07/schema#"), Shape::Ref(_)));
    assert!(matches!(shape("https://json-schema.org/draft/2020-12/schema"), Shape::Never));
}

/// Any mixture of the supported keywords. It may refer to the first `names` definitions.
fn random_schema(rng: &mut fastrand::Rng, depth: usize, names: usize) -> Value {
    let mut schema = json!({});
    for _ in 0..rng.usize(..4) {
        let choice = rng.usize(..if depth == 0 { 7 } else { 13 });
        let (small, other) = (rng.usize(..3), rng.usize(..7));
        let types = ["object", "array", "string", "integer", "number", "boolean", "null"];
        let scalars = [json!("a"), json!(1), json!(1.0), json!(0.5), json!(null), json!(true)];
        let key = ["a", "b", "c"][small];
        let mut nested = || random_schema(rng, depth - 1, names);
        let (keyword, value) = match choice {
            0 => ("type", json!(types[other])),
            1 => ("type", json!([types[other], types[(other + 1 + small) % 7]])),
            2 => ("enum", json!([scalars[other % 6], "b"])),
            3 => (["minimum", "maximum", "maxItems"][small], json!(other % 3)),
            4 => ("required", json!([key])),
            5 if names > 0 => ("$ref", json!(format!("#/$defs/D{}", other % names))),
            5 | 6 => ("additionalProperties", json!(small == 0)),
            7 | 8 => ("properties", json!({key: nested(), "d": nested()})),
            9 => ("items", nested()),
            10 => ("additionalProperties", nested()),
            11 => ("anyOf", json!([nested(), nested()])),
            _ => ("allOf", json!([nested(), nested()])),
        };
        schema[keyword] = value;
    }
    schema
}

#[test]
fn the_model_accepts_what_the_document_accepts() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut document = json!({"$defs": {}});
        for index in 0..4 {
            document["$defs"][format!("D{index}")] = random_schema(&mut rng, 2, index);
        }
        let schema = load(&document).unwrap();
        let (written, printed) = (Oracle::new(&document), Oracle::new(&schema.to_json()));
        let mut generator = Generator::new(&schema, seed).with_unknown_keys();
        let mut mutator = Mutator::new(&schema, seed);
        for definition in schema.definitions() {
            let name = &definition.name;
            let valid = generator.values(&definition.node, 6);
            assert!(valid.iter().all(|it| written.accepts(name, it)), "{name} of {document}");
            for value in valid.iter().chain([&json!({"a": 1})]).flat_map(|it| mutator.mutants(it)) {
                let verdicts = [&written, &printed].map(|oracle| oracle.accepts(name, &value));
                assert_eq!(verdicts[0], verdicts[1], "{value} as {name} of {document}");
            }
        }
    }
}
