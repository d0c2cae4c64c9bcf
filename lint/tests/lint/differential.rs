//! The linter's own walk against an independent validator.

use mcplumb_lint::{Finding, Linter, Settings, Spec};
use mcplumb_schema::{Origin, Revision, Source};
use mcplumb_testkit::{Generator, Mutator, Oracle, random_schema, random_value};
use serde_json::{Value, json};

use crate::{LINTER, lint_with};

const SCHEMA_RULES: [&str; 9] = [
    "wrong-type",
    "null-for-optional-field",
    "missing-field",
    "disallowed-value",
    "non-string-completion-value",
    "invalid-completion-title",
    "unknown-completion-field",
    "rich-value-without-proposal",
    "malformed-completion-request",
];

fn is_by_schema(finding: &Finding, revision: Revision) -> bool {
    SCHEMA_RULES.contains(&finding.rule.name)
        || finding.message.ends_with("lacks `resultType`")
        || (finding.rule.name == "too-many-completion-values" && revision >= Revision::V2026_07_28)
}

#[test]
fn it_rejects_exactly_what_the_validator_rejects() {
    let mut rejected = 0;
    for revision in Revision::ALL {
        let schema = Source::from(revision).load().unwrap();
        let oracle = Oracle::new(&schema.to_json());
        let (mut generator, mut mutator) =
            (Generator::new(&schema, 1).with_unknown_keys(), Mutator::new(&schema, 1));
        for definition in schema.definitions() {
            let name = &definition.name;
            let has_envelope =
                |value: &Value| value.get("jsonrpc").or(value.get("method")).is_some();
            let valid = generator.values(&definition.node, 4);
            if valid.iter().any(has_envelope) {
                continue;
            }
            let mutants: Vec<_> =
                valid.iter().cycle().take(12).map(|it| mutator.mutate(it)).collect();
            for value in
                valid.iter().chain(&mutants).filter(|it| it.is_object() && !has_envelope(it))
            {
                let path = format!("{revision}/examples/{name}/a.json");
                let (findings, tally) = lint_with(&LINTER, &path, &value.to_string());
                let rejects = findings.iter().any(|finding| is_by_schema(finding, revision));
                assert_eq!(tally.messages, 1, "{path}: {value}");
                assert_eq!(rejects, !oracle.accepts(name, value), "{path}: {value}\n{findings:?}");
                rejected += usize::from(rejects);
            }
        }
    }
    assert!(rejected > 1000, "only {rejected} values were invalid");
}

/// The rules that reject a value of each definition, which is held by an example's `value`.
fn with_definitions(
    definitions: &Value,
) -> (Value, impl Fn(&str, &Value) -> Vec<&'static str> + use<>) {
    let mut document = Source::from(Revision::LATEST).load().unwrap().to_json();
    for (name, definition) in definitions.as_object().unwrap() {
        let value = json!({"$ref": format!("#/$defs/{name}")});
        document["$defs"][name] = definition.clone();
        document["$defs"][format!("With{name}")] =
            json!({"type": "object", "properties": {"value": value}});
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, document.to_string()).unwrap();
    let spec = Some(Spec::Schema(Origin::File(file.path().into()).into()));
    let linter = Linter::new(&Settings { spec, ..Settings::default() }).unwrap();
    let rules = move |name: &str, value: &Value| {
        let (path, text) =
            (format!("examples/With{name}/a.json"), json!({"value": value}).to_string());
        let (findings, tally) = lint_with(&linter, &path, &text);
        assert_eq!(tally.messages, 1, "{path}: {text}");
        findings.iter().map(|finding| finding.rule.name).collect()
    };
    (document, rules)
}

#[test]
fn it_enforces_every_keyword() {
    let mut rng = fastrand::Rng::with_seed(1);
    let definition = |n: usize| (format!("D{n}"), random_schema(&mut rng, 2, n.min(8), 8));
    let definitions = Value::from_iter((0..300).map(definition));
    let (document, rules) = with_definitions(&definitions);
    let oracle = Oracle::new(&document);
    let mut rejected = 0;
    for (name, definition) in definitions.as_object().unwrap() {
        for value in (0..30).map(|_| random_value(&mut rng, 2)) {
            let rejects = rules(name, &value).iter().any(|rule| SCHEMA_RULES.contains(rule));
            assert_eq!(rejects, !oracle.accepts(name, &value), "{value} as {definition}");
            rejected += usize::from(rejects);
        }
    }
    assert!(rejected > 1000, "only {rejected} values were invalid");
}

#[test]
fn it_says_what_it_does_not_enforce() {
    let sealed = json!({"type": "object", "properties": {"a": {"type": "integer"}}, "unevaluatedProperties": false});
    let (_, all_rules) = with_definitions(&json!({"Sealed": sealed, "Not": {"not": sealed}}));
    // The values are in examples, where an extra field gets a warning of its own.
    let rules = |name, value: &Value| {
        let mut rules = all_rules(name, value);
        rules.retain(|rule| *rule != "undeclared-field");
        rules
    };
    assert_eq!(rules("Sealed", &json!({"a": 1})), [""; 0]);
    assert_eq!(rules("Sealed", &json!({"a": true, "b": 1})), ["wrong-type"]);
    assert_eq!(rules("Sealed", &json!({"b": 1})), ["unchecked-constraint"]);
    assert_eq!(rules("Not", &json!({"b": 1})), ["unchecked-constraint"]);
}
