//! Extensions, merged into a revision and on their own.

use std::fs;

use mcplumb_schema::{Error, Extension, MethodKind, Revision, Schema, Side, Source};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

fn saved(definitions: Value) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let document =
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "definitions": definitions});
    fs::write(&file, document.to_string()).unwrap();
    file
}

fn merged(revision: Revision, definitions: Value) -> Result<Schema, Error> {
    let file = saved(definitions);
    let mut extensions =
        Vec::from_iter(revision.profile().has_extensions.then_some(Extension::TASKS));
    extensions.push(Extension::File(file.path().into()));
    Source { extensions, ..revision.into() }.load()
}

/// A closed message without an envelope, as zod writes one.
fn message(method: &str, params: Value) -> Value {
    let params = json!({"type": "object", "properties": params, "additionalProperties": false});
    json!({
        "type": "object",
        "properties": {"method": {"const": method}, "params": params},
        "required": ["method"],
        "additionalProperties": false,
    })
}

fn accepts(schema: &Schema, name: &str, value: Value) -> bool {
    schema.accepts(&schema.find(name).unwrap().node, &value).unwrap()
}

#[test]
fn tasks_are_built_in() {
    let schema = Schema::load("2026-07-28+tasks").unwrap();
    let [tasks] = schema.extensions() else { panic!() };
    assert_eq!(tasks.identifier.as_deref(), Some("io.modelcontextprotocol/tasks"));
    assert_eq!(tasks.methods, ["tasks/cancel", "tasks/get", "notifications/tasks", "tasks/update"]);
    assert_eq!(schema.method("tasks/get").unwrap().senders, [Side::Client]);
    let task = schema.find("CreateTaskResult").unwrap().id;
    assert!(schema.method("tools/call").unwrap().interim_results.contains(&task));
    assert!(!schema.method("prompts/get").unwrap().interim_results.contains(&task));
    let error = Schema::load("2025-11-25+tasks").unwrap_err().to_string();
    assert_eq!(error, "the extension tasks needs 2026-07-28 or later, not 2025-11-25");
}

#[test]
fn messages_without_an_envelope_accept_real_traffic_in_every_revision() {
    for revision in Revision::ALL {
        let definitions = json!({
            "OpenRequest": message("ui/open", json!({"url": {"$ref": "#/definitions/Url"}})),
            "ClosedNotification": message("ui/closed", json!({})),
            "Url": {"type": "string"},
        });
        let schema = merged(revision, definitions).unwrap();
        let open = schema.method("ui/open").unwrap();
        assert_eq!(
            (open.kind, &open.senders[..]),
            (MethodKind::Request, &[Side::Client, Side::Server][..])
        );
        assert_eq!(schema.method("ui/closed").unwrap().kind, MethodKind::Notification);
        let call =
            |params| json!({"jsonrpc": "2.0", "id": 1, "method": "ui/open", "params": params});
        assert!(accepts(&schema, "OpenRequest", call(json!({"url": "a", "_meta": {}}))));
        assert!(!accepts(&schema, "OpenRequest", call(json!({"url": 1}))));
        assert!(!accepts(&schema, "OpenRequest", call(json!({"href": "a"}))));
        assert!(accepts(&schema, &schema.definition(open.result.unwrap()).name, json!({})));
    }
}

#[test]
fn a_copy_of_a_core_definition_is_dropped_and_a_namesake_is_renamed() {
    let reference = |name| json!({"$ref": format!("#/definitions/{name}")});
    let params = json!({
        "role": reference("Role"),
        "error": reference("Error"),
        "tool": {"$ref": "https://example.com/schema.json#/$defs/Tool"},
    });
    let definitions = json!({
        "ListToolsRequest": message("acme/list", params),
        "ListToolsResult": {"type": "object", "required": ["count"]},
        "Role": {"description": "Reworded.", "type": "string", "enum": ["user", "assistant"]},
        "Error": {"type": "string"},
    });
    let schema = merged(Revision::LATEST, definitions).unwrap();
    let added = ["ExtensionError", "ExtensionListToolsRequest", "ExtensionListToolsResult"];
    assert_eq!(schema.extensions()[0].definitions, added);
    let result = |method| &schema.definition(schema.method(method).unwrap().result.unwrap()).name;
    assert_eq!([result("acme/list"), result("tools/list")], [added[2], "ListToolsResult"]);
    let call = |params| json!({"jsonrpc": "2.0", "id": 1, "method": "acme/list", "params": params});
    assert!(accepts(&schema, added[1], call(json!({"role": "user", "error": "a"}))));
    assert!(!accepts(&schema, added[1], call(json!({"tool": {}}))));
    assert!(accepts(&schema, "Error", json!({"code": 1, "message": "a"})));
}

#[test]
fn a_file_with_a_built_in_method_replaces_that_extension() {
    let definitions = json!({
        "GetTaskRequest": message("tasks/get", json!({"handle": {"type": "string"}})),
        "CreateTaskResult": {"type": "object"},
        "GetTaskResult": {}, "UpdateTaskResult": {}, "CancelTaskResult": {},
    });
    let schema = merged(Revision::LATEST, definitions).unwrap();
    let [tasks] = schema.extensions() else { panic!() };
    assert_eq!(tasks.identifier.as_deref(), Some("io.modelcontextprotocol/tasks"));
    assert!(schema.method("tasks/update").is_none());
    assert_eq!(schema.method("tasks/get").unwrap().senders, [Side::Client]);
    assert_eq!(schema.method("tools/call").unwrap().interim_results.len(), 2);
}

#[test]
fn an_extension_may_not_redefine_a_core_method() {
    let definitions = json!({"MineRequest": message("tools/call", json!({}))});
    let error = merged(Revision::V2026_07_28, definitions).unwrap_err().to_string();
    assert!(error.contains("it defines `tools/call`, which 2026-07-28 already has"), "{error}");
}

#[test]
fn an_extension_alone_has_its_methods() {
    let file = saved(json!({"OpenRequest": message("ui/open", json!({})), "OpenResult": {}}));
    let schema = Schema::load(file.path().to_str().unwrap()).unwrap();
    assert!(schema.is_extension() && !Schema::load("draft+tasks").unwrap().is_extension());
    assert_eq!(schema.method("ui/open").unwrap().result, schema.find("OpenResult").map(|it| it.id));
}

#[test]
fn the_keys_of_a_record_that_allows_undefined_are_optional() {
    let record = |values| json!({"type": "object", "propertyNames": {"enum": ["a"]}, "additionalProperties": values, "required": ["a"]});
    let definitions = json!({
        "Partial": record(json!({"anyOf": [{"type": "string"}, {}]})),
        "Total": record(json!({"type": "string"})),
    });
    let schema = merged(Revision::LATEST, definitions).unwrap();
    assert!(accepts(&schema, "Partial", json!({})) && !accepts(&schema, "Total", json!({})));
}
