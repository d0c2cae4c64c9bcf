//! From a JSON Schema document to the model.

use mcplumb_schema::{Decimal, Schema, Shape};
use mcplumb_testkit::{Generator, Mutator, Oracle, random_schema, random_value};
use serde_json::{Value, json};

fn load(document: &Value) -> Result<Schema, String> {
    Schema::from_document("s.json", document).map_err(|error| error.to_string())
}

/// What the definition `It` becomes.
fn folded(document: Value) -> Value {
    load(&document).unwrap().to_json()["$defs"]["It"].take()
}

fn accepts(schema: &Schema, value: &Value) -> Option<bool> {
    schema.accepts(&schema.root().unwrap().node, value)
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

#[test]
fn faults_are_located() {
    let cases = [
        (json!({"type": "string", "pattern": "("}), "/pattern: `pattern` must be a regular"),
        (json!({"properties": {"a/b": {"not": 1}}}), "/properties/a~1b/not: a schema must be"),
        (
            json!({"requierd": []}),
            "/requierd: `requierd` is not a keyword; did you mean `required`?",
        ),
        (json!({"type": "strnig"}), "/type: `strnig` is not a type; did you mean `string`?"),
        (
            json!({"items": to("it")}),
            "/items/$ref: \"#/$defs/it\" refers to nothing in this file; did you mean `It`?",
        ),
        (json!({"type": "text"}), "/type: `text` is not a type"),
        (json!({"type": "object", "required": "a"}), "/required: `required` must be a list"),
        (json!({"type": "array", "maxItems": -1}), "/maxItems: `maxItems` must be a count"),
        (json!({"type": "array", "items": [1]}), "/items/0: a schema must be an object"),
        (json!({"anyOf": [{}, to("Gone")]}), "/anyOf/1/$ref: \"#/$defs/Gone\" refers to nothing"),
        (json!({"multipleOf": 0}), "/multipleOf: `multipleOf` must be a number above 0"),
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
        json!({"$defs": {"A": {"not": to("A")}}}),
    ] {
        assert!(load(&document).unwrap_err().contains("cycle"), "{document}");
    }
    let list = json!({"type": "array", "items": to("It")});
    assert_eq!(folded(json!({"$defs": {"It": list}})), list);
}

#[test]
fn a_schema_that_would_explode_stays_small() {
    let twice = |next: usize| {
        let next = json!({"$ref": format!("#/parts/{next}")});
        json!({"type": "object", "properties": {"a": next, "b": next}})
    };
    let parts: Vec<_> = (1..=25).map(twice).chain([json!({})]).collect();
    let printed = load(&json!({"$defs": {"It": twice(0)}, "parts": parts})).unwrap().to_json();
    assert!(printed.to_string().len() < 1_000_000);

    let either =
        |n| json!({"anyOf": [{"required": [format!("a{n}")]}, {"required": [format!("b{n}")]}]});
    let all = json!({"type": "object", "allOf": Vec::from_iter((0..40).map(either))});
    let schema = Schema::standalone("s", "It", &all).unwrap();
    let mut value = Value::from_iter((0..40).map(|n| (format!("a{n}"), 1)));
    assert_eq!(accepts(&schema, &value), Some(true));
    value.as_object_mut().unwrap().remove("a39");
    assert_eq!(accepts(&schema, &value), Some(false));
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

#[test]
fn the_model_accepts_what_the_document_accepts() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut document = json!({"$defs": {}});
        for index in 0..4 {
            document["$defs"][format!("D{index}")] = random_schema(&mut rng, 2, index, 4);
        }
        let schema = load(&document).unwrap();
        let (written, printed) = (Oracle::new(&document), Oracle::new(&schema.to_json()));
        let mut generator = Generator::new(&schema, seed).with_unknown_keys();
        let mut mutator = Mutator::new(&schema, seed);
        for definition in schema.definitions() {
            let name = &definition.name;
            let valid = generator.values(&definition.node, 6);
            assert!(valid.iter().all(|it| written.accepts(name, it)), "{name} of {document}");
            let mut values: Vec<_> =
                valid.iter().take(2).flat_map(|it| mutator.mutants(it)).collect();
            values.extend((0..40).map(|_| random_value(&mut rng, 2)));
            for value in values {
                let verdicts = [&written, &printed].map(|oracle| oracle.accepts(name, &value));
                let own = schema.accepts(&definition.node, &value);
                assert_eq!(verdicts.map(Some), [own; 2], "{value} as {name} of {document}");
            }
        }
    }
}

#[test]
fn references_lead_anywhere_in_the_document() {
    let text = json!({"type": "string"});
    let list =
        |reference: &str| json!({"type": "array", "items": {"anyOf": [text, {"$ref": reference}]}});
    let with = |mut schema: Value, key: &str, value: Value| {
        schema[key] = value;
        schema
    };
    let dialect = json!("https://json-schema.org/draft/2020-12/schema");
    for document in [
        list("#"),
        json!({"allOf": [list("#/allOf/0")]}),
        json!({"$ref": "#/$defs/a%20b~1c", "$defs": {"a b/c": list("#/$defs/a%20b~1c")}}),
        json!({"$ref": "#list", "$defs": {"L": with(list("#list"), "$anchor", "list".into())}}),
        with(list("https://example.com/list#"), "$id", "https://example.com/list".into()),
        json!({"$ref": "in/list", "$defs": {"L": with(list("#"), "$id", "in/list".into())}}),
        json!({"allOf": [{"$schema": dialect, "$ref": "#/$defs/L", "$defs": {"L": list("#/$defs/L")}}]}),
    ] {
        let schema = Schema::standalone("s", "It", &document).unwrap();
        assert_eq!(accepts(&schema, &json!(["a", ["b", []]])), Some(true), "{document}");
        assert_eq!(accepts(&schema, &json!(["a", [[1]]])), Some(false), "{document}");
        assert!(schema.definitions().is_sorted_by_key(|it| &it.name));
    }
}

#[test]
fn each_part_is_read_in_its_own_dialect() {
    let legacy =
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "prefixItems": [false]});
    let document = json!({"properties": {"old": legacy, "new": {"prefixItems": [false]}}});
    let schema = Schema::standalone("s", "It", &document).unwrap();
    assert_eq!(accepts(&schema, &json!({"old": [1]})), Some(true));
    assert_eq!(accepts(&schema, &json!({"new": [1]})), Some(false));
}

#[test]
fn one_of_is_a_plain_union_if_its_members_exclude_each_other() {
    let tagged = |tag| json!({"type": "object", "properties": {"kind": {"const": tag}}, "required": ["kind"]});
    let keyword = |members: Value| {
        let printed = folded(json!({"$defs": {"It": {"oneOf": members}}}));
        printed.as_object().unwrap().keys().next().unwrap().clone()
    };
    assert_eq!(keyword(json!([tagged("a"), tagged("b"), {"type": "null"}])), "anyOf");
    assert_eq!(keyword(json!([tagged("a"), {"type": "object"}])), "oneOf");
    assert_eq!(keyword(json!([{"const": 1}, {"const": 1.0}])), "oneOf");
}

#[test]
fn what_cannot_be_expressed_is_listed_and_left_open() {
    let document = json!({"type": "object", "x-order": 1, "properties": {
        "closed": {"properties": {"a": {}}, "unevaluatedProperties": false},
        "far": {"$ref": "https://example.com/far.json"},
        "old": {"type": "string", "deprecated": true},
        "wrong": {"type": "text"},
    }});
    let schema = Schema::standalone("s", "It", &document).unwrap();
    let keywords: Vec<_> = schema.unsupported().iter().map(|it| it.keyword.as_str()).collect();
    assert_eq!(keywords, ["unevaluatedProperties", "$ref", "type"]);
    assert_eq!(accepts(&schema, &json!({"closed": {"a": 1}})), Some(true));
    assert_eq!(accepts(&schema, &json!({"closed": {"b": 1}})), None);
    assert_eq!(accepts(&schema, &json!({"far": 1, "old": 1})), Some(false));
    let object = schema.object(&schema.root().unwrap().node).unwrap();
    assert!(object.property("old").unwrap().node.deprecated);
}

#[test]
fn numbers_are_exact() {
    let number = |text| Decimal::parse(text).unwrap();
    let rising = [
        "-1e400",
        "-1.5",
        "-1e-400",
        "0",
        "0.1",
        "0.10000000000000000001",
        "9007199254740992",
        "9007199254740993",
        "1e400",
    ];
    assert!(rising.map(number).is_sorted_by(|a, b| a < b));
    assert_eq!(number("-0.0e5"), number("0"));
    assert_eq!(number("1.50E+2").to_string(), "150");
    assert!(number("0.3").is_multiple_of(&number("0.1")));
    assert!(number("1e400").is_multiple_of(&number("0.25")));
    assert!(!number("1e400").is_multiple_of(&number("3")));
    assert!(!number("9007199254740993").is_multiple_of(&number("2")));
    let both = json!({"type": "number", "allOf": [{"multipleOf": 0.4}, {"multipleOf": 0.6}]});
    assert_eq!(folded(json!({"$defs": {"It": both}}))["multipleOf"], 1.2);
}
