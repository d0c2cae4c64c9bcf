//! The embedded revisions, and the methods derived from them.

use mcplumb_schema::{MethodKind, Revision, Schema, Shape, Side, Source};
use mcplumb_testkit::{Generator, Mutator, Oracle};
use serde_json::json;

#[test]
fn each_model_accepts_what_its_document_accepts() {
    for revision in Revision::ALL {
        let source = Source::from(revision);
        let schema = source.load().unwrap();
        let written = Oracle::new(&source.document().unwrap());
        let printed = Oracle::new(&schema.to_json());
        let mut generator = Generator::new(&schema, 1).with_unknown_keys();
        let mut mutator = Mutator::new(&schema, 1);
        for definition in schema.definitions() {
            let name = &definition.name;
            for value in generator.values(&definition.node, 4) {
                assert_eq!(written.check(name, &value), Ok(()), "{revision}");
                let mutant = mutator.mutate(&value);
                let verdicts = [&written, &printed].map(|oracle| oracle.accepts(name, &mutant));
                assert_eq!(verdicts[0], verdicts[1], "{mutant} as {name} of {revision}");
            }
        }
    }
}

#[test]
fn a_printed_revision_loads_as_itself() {
    for &revision in Revision::RELEASED {
        let printed = Source::from(revision).load().unwrap().to_json();
        let again = Schema::from_document("printed", &printed).unwrap();
        assert_eq!((again.revision(), again.to_json()), (revision, printed));
    }
}

/// Descriptions become the doc comments of generated code.
#[test]
fn every_definition_and_property_is_described() {
    for revision in Revision::ALL {
        let schema = Source::from(revision).load().unwrap();
        let definitions = schema.definitions().iter();
        let mut open: Vec<_> = definitions.map(|definition| &definition.node).collect();
        while let Some(node) = open.pop() {
            assert!(node.description.is_some(), "{revision}#{}", node.pointer);
            if let Shape::Object(object) = &node.shape {
                open.extend(object.properties.iter().map(|property| &property.node));
            }
        }
    }
}

#[test]
fn the_proposal_fits_every_revision() {
    let accepts = |spelling: &str, item| {
        let result = json!({"resultType": "complete", "completion": {"values": ["plain", item]}});
        Oracle::new(&Schema::load(spelling).unwrap().to_json()).accepts("CompleteResult", &result)
    };
    for revision in Revision::ALL {
        let (plain, rich) = (revision.name(), &format!("{revision}+sep-2293"));
        assert_eq!(
            accepts(plain, json!({"value": "a", "title": "A"})),
            revision == Revision::DRAFT
        );
        assert!(accepts(rich, json!({"value": "a", "title": "A"})));
        assert!(!accepts(rich, json!({"value": "a", "title": "A", "label": "A"})));
    }
}

#[test]
fn methods_know_their_senders_and_results() {
    use MethodKind::{InputRequest, Notification, Request};
    use Side::{Client, Server};
    let cases: [(_, _, _, &[_], &[_]); 7] = [
        ("2024-11-05", "ping", Request, &[Client, Server], &["EmptyResult"]),
        ("2025-06-18", "elicitation/create", Request, &[Server], &["ElicitResult"]),
        ("2025-11-25", "tools/call", Request, &[Client], &["CallToolResult", "CreateTaskResult"]),
        (
            "2026-07-28",
            "tools/call",
            Request,
            &[Client],
            &["CallToolResult", "InputRequiredResult"],
        ),
        ("2026-07-28", "roots/list", InputRequest, &[Server], &["ListRootsResult"]),
        ("2026-07-28", "notifications/cancelled", Notification, &[Client, Server], &[]),
        ("draft", "completion/complete", Request, &[Client], &["CompleteResult"]),
    ];
    for (revision, name, kind, senders, results) in cases {
        let schema = Schema::load(revision).unwrap();
        let method = schema.method(name).unwrap();
        let answers = method.result.iter().chain(&method.interim_results);
        let answers: Vec<_> = answers.map(|id| schema.definition(*id).name.as_str()).collect();
        assert_eq!((method.kind, &method.senders[..], &answers[..]), (kind, senders, results));
    }
    assert!(Schema::load("2026-07-28").unwrap().method("initialize").is_none());
}
