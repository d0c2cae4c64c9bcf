//! Which changes to a schema stop users' Rust from compiling.

use mcplumb_codegen::{TypeChangeKind, TypeDiff};
use mcplumb_schema::{Revision, Schema};
use serde_json::{Value, json};

/// Compares two versions of the definition `T`. A breaking change starts with `!`.
#[track_caller]
fn check(old: Value, new: Value, expected: &[&str]) {
    let schema = |it| {
        let document = json!({"$defs": {"T": it, "Text": {"type": "string"}}});
        Schema::from_document("test", &document).unwrap()
    };
    let changes = TypeDiff::between(&schema(old), &schema(new)).changes;
    let shown = changes.iter().map(|it| format!("{}{it}", if it.breaking { "!" } else { "" }));
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

#[test]
fn fields() {
    let (one, two) = (json!({"a": {}}), json!({"a": {}, "b": {}}));
    let base = || object(one.clone(), &[]);
    check(base(), object(two.clone(), &[]), &["`T`: new field `b`"]);
    check(base(), object(two.clone(), &["b"]), &["!`T`: new required field `b`"]);
    check(object(two.clone(), &[]), base(), &["!`T`: field `b` removed"]);
    let change = "!`T`: field `a` changed from `Option<Value>` to `Value`";
    check(base(), object(one.clone(), &["a"]), &[change]);
    let swapped = object(json!({"b": {}, "a": {}}), &["a", "b"]);
    check(object(two, &["a", "b"]), swapped, &["!`T`: `new` now takes `b, a`"]);
}

#[test]
fn what_the_compiler_cannot_see_breaks_nothing() {
    let with = |a| object(json!({"a": a}), &["a"]);
    let change = "`T`: field `a` changed from `String` to `Text`";
    check(with(json!({"type": "string"})), with(json!({"$ref": "#/$defs/Text"})), &[change]);
    let change = r#"`T`: constant `A` changed from `"x"` to `"y"`"#;
    check(with(json!({"const": "x"})), with(json!({"const": "y"})), &[change]);
    check(with(json!({})), with(json!({"description": "New words."})), &[]);
}

#[test]
fn variants_and_items() {
    check(
        json!({"enum": ["a", "b"]}),
        json!({"enum": ["a", "b", "c"]}),
        &["!`T`: new variant `C`"],
    );
    let list = |items| json!({"type": "array", "items": items});
    let changes =
        ["!`T`: target changed from `Vec<TItem>` to `Vec<Value>`", "!`TItem`: enum removed"];
    check(list(json!({"enum": ["a", "b"]})), list(json!({})), &changes);
}

#[test]
fn rich_completion_values_change_one_field() {
    let load = |name| Schema::load(name).unwrap();
    let diff = TypeDiff::between(&load("2026-07-28"), &load("2026-07-28+sep-2293"));
    let broken: Vec<_> = diff.breaking().map(|change| &change.item).collect();
    assert_eq!(broken, ["CompleteResultCompletion"]);
    assert_eq!(diff.count(TypeChangeKind::Added), 2);
}

#[test]
fn a_schema_does_not_differ_from_itself() {
    for revision in Revision::ALL {
        let schema = Schema::load(revision.name()).unwrap();
        let diff = TypeDiff::between(&schema, &schema);
        assert!(diff.changes.is_empty() && diff.old_source == diff.new_source);
    }
}
