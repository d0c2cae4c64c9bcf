//! Every test goes through `compared`, which has an independent validator check each witness.

mod keywords;
mod kinds;
mod properties;
mod semantics;
mod servers;

use std::collections::BTreeSet;

use mcplumb_diff::{Diff, Kind, Receiver, compare};
use mcplumb_schema::Schema;
use mcplumb_testkit::Oracle;
use serde_json::{Value, json};

fn load(document: &Value) -> Schema {
    Schema::from_document("test", document).unwrap()
}

fn compared(old: &Value, new: &Value) -> Diff {
    let diff = compare(&load(old), &load(new));
    let breaks: Vec<_> = diff.changes.iter().flat_map(|change| &change.breaks).collect();
    if !breaks.is_empty() {
        let [old, new] = [old, new].map(Oracle::new);
        for proof in breaks {
            let (sender, receiver) =
                if proof.receiver.is_old() { (&new, &old) } else { (&old, &new) };
            let read_as = proof.receiver_type.as_ref().unwrap_or(&proof.type_name);
            let witness = proof.witness.as_ref().unwrap();
            assert!(sender.accepts(&proof.type_name, witness), "never sent: {proof:?}");
            assert!(!receiver.accepts(read_as, witness), "accepted: {proof:?}");
        }
    }
    diff
}

/// Checks both directions, and each schema against itself. `broken` is a list such as
/// `"old-client new-server"`.
#[track_caller]
fn check(old: &Value, new: &Value, kinds: &[Kind], broken: &str) -> Diff {
    let diff = compared(old, new);
    assert_eq!(
        diff.changes.iter().map(|change| change.kind).collect::<Vec<_>>(),
        kinds,
        "{diff:#?}"
    );
    let named = |name| Receiver::ALL.into_iter().find(|it| it.name() == name).unwrap();
    let broken: BTreeSet<Receiver> = broken.split_whitespace().map(named).collect();
    assert_eq!(receivers(&diff), broken, "{diff:#?}");
    assert!(diff.changes.iter().all(|change| change.undecided.is_empty()), "{diff:#?}");
    let mirrored = broken.iter().map(|receiver| Receiver::ALL[(*receiver as usize + 2) % 4]);
    assert_eq!(receivers(&compared(new, old)), mirrored.collect());
    for same in [old, new] {
        assert!(compared(same, same).changes.is_empty());
    }
    diff
}

fn receivers(diff: &Diff) -> BTreeSet<Receiver> {
    diff.changes.iter().flat_map(|change| &change.breaks).map(|proof| proof.receiver).collect()
}

/// A protocol in which a client sends `get`, with `definitions` added or replaced.
fn protocol(definitions: Value) -> Value {
    let mut all = json!({
        "ClientRequest": any_of(["GetRequest"]),
        "GetRequest": message("get"),
        "GetResult": object(json!({})),
    });
    all.as_object_mut().unwrap().extend(definitions.as_object().unwrap().clone());
    json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": all})
}

/// A protocol whose one result must hold a value of `ty`.
fn answering(ty: Value) -> Value {
    protocol(json!({"GetResult": object(json!({"value": ty}))}))
}

fn message(method: &str) -> Value {
    object(json!({"method": {"const": method}}))
}

/// A property is required unless its name ends in `?`.
fn object(properties: Value) -> Value {
    let properties = properties.as_object().unwrap();
    let required: Vec<_> = properties.keys().filter(|name| !name.ends_with('?')).collect();
    let named = properties.iter().map(|(name, ty)| (name.trim_end_matches('?'), ty.clone()));
    json!({"type": "object", "properties": Value::from_iter(named), "required": required})
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

fn closed(properties: Value) -> Value {
    with(object(properties), "additionalProperties", json!(false))
}

fn of(name: &str) -> Value {
    json!({"type": name})
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn to(definition: &str) -> Value {
    json!({"$ref": format!("#/$defs/{definition}")})
}

fn any_of<const N: usize>(definitions: [&str; N]) -> Value {
    json!({"anyOf": definitions.map(to).to_vec()})
}
