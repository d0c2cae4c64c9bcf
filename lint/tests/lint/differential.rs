//! The linter's own walk against an independent validator.

use mcplumb_lint::Finding;
use mcplumb_schema::{Revision, Source};
use mcplumb_testkit::{Generator, Mutator, Oracle};
use serde_json::Value;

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
