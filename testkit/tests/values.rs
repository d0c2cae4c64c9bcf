use mcplumb_schema::Schema;
use mcplumb_testkit::{Generator, Mutator, Oracle};
use serde_json::{Value, json};

fn fixture() -> (Schema, Oracle) {
    let tree = json!({"$ref": "#/$defs/Tree"});
    let document = json!({"$defs": {
        "Tree": {"anyOf": [
            {"type": "object", "properties": {"l": tree, "r": tree}, "required": ["l", "r"]},
            {"type": "null"},
        ]},
        "Endless": {
            "type": "object",
            "properties": {"next": {"$ref": "#/$defs/Endless"}},
            "required": ["next"],
        },
        "Page": {"type": "object", "required": ["size"], "properties": {
            "size": {"type": "integer", "minimum": 100.5, "maximum": 102},
            "never": {"$ref": "#/$defs/Endless"},
            "items": {"type": "array", "maxItems": 100, "items": {"anyOf": [
                {"enum": ["red", "green"]},
                {"type": "object", "properties": {"deep": {"const": "bottom"}}},
            ]}},
        }},
    }});
    (Schema::from_document("fixture", &document).unwrap(), Oracle::new(&document))
}

#[test]
fn values_are_valid_and_repeatable() {
    let (schema, oracle) = fixture();
    for definition in schema.definitions() {
        let values = || Generator::new(&schema, 1).with_unknown_keys().values(&definition.node, 50);
        assert_eq!(values(), values());
        assert_eq!(values().is_empty(), definition.name == "Endless");
        for value in values() {
            assert_eq!(oracle.check(&definition.name, &value), Ok(()));
        }
    }
}

#[test]
fn a_cover_makes_every_choice() {
    let (schema, _) = fixture();
    for seed in 0..20 {
        let cover = Generator::new(&schema, seed).cover(&schema.find("Page").unwrap().node);
        assert!(cover.iter().any(|page| page.get("items").is_none()));
        let text = Value::from(cover).to_string();
        for part in ["red", "green", "bottom", "[]", "{}"] {
            assert!(text.contains(part), "no {part} in {text}");
        }
    }
}

#[test]
fn mutants_break_each_kind_of_constraint() {
    let (schema, oracle) = fixture();
    let page = json!({"size": 102, "items": ["red"]});
    let mutants = Mutator::new(&schema, 1).mutants(&page);
    assert!(!mutants.contains(&page));
    let faults: String = mutants.iter().filter_map(|it| oracle.check("Page", it).err()).collect();
    for fault in ["maximum of 102", "more than 100 items", "required", "not of type", "anyOf"] {
        assert!(faults.contains(fault), "no `{fault}` in {faults}");
    }
}

#[test]
fn the_root_of_a_document_applies_only_where_it_is_referred_to() {
    let dialects = [
        ("http://json-schema.org/draft-07/schema#", "definitions"),
        ("https://json-schema.org/draft/2020-12/schema", "$defs"),
    ];
    for (dialect, table) in dialects {
        let oracle = Oracle::new(&json!({
            "$schema": dialect,
            "anyOf": [{"$ref": format!("#/{table}/Name")}],
            table: {"Name": {"type": "string"}, "Names": {"items": {"$ref": "#"}}},
        }));
        assert!(oracle.accepts("Name", &json!("a")) && !oracle.accepts("Name", &json!(1)));
        assert!(oracle.accepts("Names", &json!(["a"])) && !oracle.accepts("Names", &json!([{}])));
    }
}
