//! The vectors are right by an independent validator, and cover every definition.

use mcplumb_schema::{Revision, Schema, Source};
use mcplumb_testkit::{Oracle, random_schema};
use mcplumb_vectors::{Answer, Drift, Vector, Vectors};
use serde_json::{Value, json};

fn reasons(definition: Value) -> Vec<String> {
    let schema = Schema::from_document("test", &json!({"$defs": {"T": definition}})).unwrap();
    let vectors = Vectors::new(&schema).of(&schema.definitions()[0]).into_iter();
    vectors.map(|it| format!("{} {}", if it.valid { "+" } else { "-" }, it.reason)).collect()
}

#[test]
fn every_definition_has_valid_and_invalid_vectors_that_the_validator_confirms() {
    for revision in [Revision::RELEASED[0], Revision::DRAFT] {
        let source = Source::from(revision);
        let (schema, oracle) = (source.load().unwrap(), Oracle::new(&source.document().unwrap()));
        let all = Vectors::new(&schema);
        for definition @ mcplumb_schema::Definition { name, .. } in schema.definitions() {
            let vectors = all.of(definition);
            assert!(vectors[0].valid, "{name}");
            assert!(!vectors.last().unwrap().valid || name == "JSONValue", "{name}");
            assert!(vectors.len() < 150, "{name} has {} vectors", vectors.len());
            for Vector { valid, reason, value } in &vectors {
                assert_eq!(oracle.accepts(name, value), *valid, "{name}: {reason}");
                assert!(
                    value.to_string().len() < 400 || reason.contains("items"),
                    "{name}: {reason}"
                );
            }
        }
    }
}

#[test]
fn each_vector_says_what_was_changed() {
    let properties = json!({"id": {"type": "string", "pattern": "^[0-9]{3}$"}, "size": {"type": "number", "maximum": 5}});
    let expected = [
        "+ the value has only what is required",
        "+ /size is 1",
        "+ /size is 0.5",
        "+ /size is 5",
        "+ /other is an undeclared key",
        "- /id is missing",
        r#"- /id is "?", which does not match the pattern"#,
        "- /id is 42, which has the wrong type",
        "- /id is null",
        "- /size is 6",
        r#"- /size is "text", which has the wrong type"#,
        "- /size is null",
        r#"- the value is "text", which has the wrong type"#,
        "- the value is null",
    ];
    assert_eq!(
        reasons(json!({"type": "object", "properties": properties, "required": ["id"]})),
        expected
    );
}

#[test]
fn any_mixture_of_keywords_gives_vectors_that_the_validator_confirms() {
    let mut rng = fastrand::Rng::with_seed(16);
    let definitions: Value =
        (0..200).map(|n| (format!("D{n}"), random_schema(&mut rng, 2, n.min(9), 9))).collect();
    let document = json!({"$defs": definitions});
    let (schema, oracle) =
        (Schema::from_document("mixed", &document).unwrap(), Oracle::new(&document));
    let all = Vectors::new(&schema);
    for definition in schema.definitions() {
        for Vector { valid, reason, value } in all.of(definition) {
            assert_eq!(
                oracle.accepts(&definition.name, &value),
                valid,
                "{}: {reason}",
                definition.name
            );
        }
    }
}

#[test]
fn a_type_without_a_finite_value_has_only_invalid_vectors() {
    let endless = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/T"}}, "required": ["next"]});
    assert!(reasons(endless).iter().all(|reason| reason.starts_with('-')));
}

#[test]
fn drift_names_the_place() {
    let vector = |valid| Vector { valid, reason: String::new(), value: json!({"a": [{"b": 1.0}]}) };
    let drift = |encoded| vector(true).drift(Answer::Encoded(encoded));
    assert_eq!(drift(json!({"a": [{"b": 1}]})), None);
    assert_eq!(drift(json!({"a": [{}], "c": 2})), Some(Drift::Loses("/a/0/b".into())));
    assert_eq!(drift(json!({"a": [{"b": 1}], "c": 2})), Some(Drift::Adds("/c".into())));
    assert_eq!(vector(false).drift(Answer::Encoded(json!(1))), Some(Drift::Accepts));
    assert_eq!(vector(false).drift(Answer::Rejected("no".into())), None);
}
