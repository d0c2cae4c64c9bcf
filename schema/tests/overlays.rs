//! A maintainer's own proposals: writing one from an edited schema, and applying it.

use std::fs;

use mcplumb_schema::{Origin, Proposal, Revision, Schema, Source};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

fn save(folder: &TempDir, name: &str, value: &Value) -> String {
    let path = folder.path().join(name);
    fs::write(&path, value.to_string()).unwrap();
    path.display().to_string()
}

/// The printed model, without regard to the order of keys or of sets.
fn printed(spelling: &str) -> String {
    fn sort(value: &mut Value) {
        match value {
            Value::Array(items) => {
                items.iter_mut().for_each(sort);
                items.sort_by_cached_key(Value::to_string);
            }
            Value::Object(members) => {
                members.sort_keys();
                members.values_mut().for_each(sort);
            }
            _ => {}
        }
    }
    let mut document = Schema::load(spelling).unwrap().to_json();
    sort(&mut document);
    format!("{document:#}")
}

fn overlay(old: &str, new: &str) -> Value {
    old.parse::<Source>().unwrap().overlay_to(&new.parse().unwrap()).unwrap()
}

#[test]
fn an_overlay_turns_any_revision_into_any_other() {
    let folder = tempdir().unwrap();
    for old in Revision::ALL {
        for new in Revision::ALL {
            let file = save(&folder, "overlay.json", &overlay(old.name(), new.name()));
            assert!(printed(&format!("{old}+{file}")) == printed(new.name()), "{old} to {new}");
        }
    }
}

#[test]
fn an_overlay_between_random_files_reproduces_the_new_one() {
    let folder = tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let [old, new] = ["old.json", "new.json"].map(|name| {
            let schema = mcplumb_testkit::random_schema(&mut random, 3, 0, 0);
            save(&folder, name, &json!({"$defs": {"A": schema}}))
        });
        let file = save(&folder, "overlay.json", &overlay(&old, &new));
        let schemas = [format!("{old}+{file}"), new].map(|it| Schema::load(&it).unwrap());
        for _ in 0..50 {
            let value = mcplumb_testkit::random_value(&mut random, 2);
            let [applied, new] =
                schemas.each_ref().map(|it| it.accepts(&it.find("A").unwrap().node, &value));
            assert_eq!(applied, new, "{value} in {}", schemas[1].to_json());
        }
    }
}

#[test]
fn an_overlay_names_only_the_edits_and_fits_other_revisions() {
    let folder = tempdir().unwrap();
    let mut edited = Schema::load("2026-07-28").unwrap().to_json();
    let definitions = &mut edited["$defs"];
    definitions["Tool"]["properties"]["cost"] = json!({"type": "integer"});
    definitions["Tool"]["required"].as_array_mut().unwrap().push("cost".into());
    let member = json!({"$ref": "#/$defs/PauseNotification"});
    let paused =
        json!({"type": "object", "properties": {"method": {"type": "string", "const": "pause"}}});
    definitions["PauseNotification"] = paused.clone();
    definitions["ServerNotification"]["anyOf"].as_array_mut().unwrap().push(member.clone());

    let written = overlay("2026-07-28", &save(&folder, "edited.json", &edited));
    let changes = json!([
        {"at": "/ServerNotification/anyOf", "add": [member]},
        {"at": "/Tool/properties/cost", "now": {"type": "integer"}},
        {"at": "/Tool/required", "add": ["cost"]},
    ]);
    assert_eq!(written["changes"], changes);
    assert_eq!(written["$defs"], json!({"PauseNotification": paused}));

    let file = save(&folder, "a+b.json", &written);
    let schema = Schema::load(&format!("2024-11-05+{file}+sep-2293")).unwrap();
    let tool = schema.object(&schema.find("Tool").unwrap().node).unwrap();
    assert!(tool.property("cost").unwrap().required && tool.property("name").unwrap().required);
    assert!(schema.method("pause").is_some() && schema.find("CompletionValue").is_some());
}

#[test]
fn an_overlay_that_does_not_fit_says_why() {
    let folder = tempdir().unwrap();
    let change = |change| json!({"changes": [change]});
    let cases = [
        (change(json!({"at": "/Tol/properties/a", "now": {}})), "no `/Tol`; did you mean `Tool`?"),
        (change(json!({"at": "/Tool/properties/a", "delete": true})), "no `/Tool/properties/a`"),
        (change(json!({"at": "/Tool/required", "remove": ["a"]})), r#"does not contain "a""#),
        (change(json!({"at": "/Tool/type", "add": ["a"]})), "it is not a list"),
        (change(json!({"at": "/Tool/type", "was": "array", "now": 1})), "other than `was`"),
        (change(json!({"at": "/Tool/type"})), "needs either `now`"),
        (change(json!({"at": "Tool", "now": {}})), "must start with a slash"),
        (change(json!({"at": "/Tool/type", "new": 1})), "unknown field `new`"),
        (json!(5), "not a valid overlay"),
        (Schema::load("draft").unwrap().to_json(), "`mcplumb schema --overlay OLD NEW`"),
    ];
    for (overlay, expected) in cases {
        let proposals = vec![Proposal::File(save(&folder, "mine.json", &overlay).into())];
        let error = Source { proposals, ..Revision::LATEST.into() }.load().unwrap_err().to_string();
        assert!(error.contains("mine.json") && error.contains(expected), "{error}");
    }
}

#[test]
fn an_overlay_needs_two_tables_of_definitions() {
    let folder = tempdir().unwrap();
    let lone: Source = save(&folder, "lone.json", &json!({"type": "string"})).parse().unwrap();
    let error = lone.overlay_to(&lone).unwrap_err().to_string();
    assert!(error.contains("lone.json") && error.contains("`$defs`"), "{error}");
}

#[test]
fn deprecations_are_marked_in_built_in_revisions_and_in_files() {
    let folder = tempdir().unwrap();
    let count =
        |schema: &Schema| schema.to_json().to_string().matches(r#""deprecated":true"#).count();
    let profile: Value =
        serde_json::from_str(include_str!("../profiles/2026-07-28.patch.json")).unwrap();
    let latest = Schema::load("2026-07-28").unwrap();
    let document = latest.to_json();
    for pointer in profile["deprecated"].as_array().unwrap() {
        let marked = document["$defs"].pointer(pointer.as_str().unwrap()).unwrap();
        assert_eq!(marked["deprecated"], true, "{pointer}");
    }
    assert_eq!(count(&latest), profile["deprecated"].as_array().unwrap().len());
    assert_eq!(count(&Schema::load("draft").unwrap()), count(&latest));
    assert_eq!(count(&Schema::load("2025-11-25").unwrap()), 0);

    let unmarked = document.to_string().replace(r#","deprecated":true"#, "").parse().unwrap();
    let file = Source::from(Origin::File(save(&folder, "schema.json", &unmarked).into()));
    assert_eq!(file.load_as_written().unwrap().to_json(), document);
}
