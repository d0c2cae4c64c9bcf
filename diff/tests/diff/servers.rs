//! Two versions of a server.

use mcplumb_diff::{Acceptance, Bump, Verdict, compare_servers};
use mcplumb_listing::Listing;

use super::*;

/// Has an independent validator check each witness against the first tool.
fn compared_servers(old: &Value, new: &Value) -> Diff {
    let listings = [old, new].map(|it| Listing::parse("tools.json", &it.to_string()).unwrap());
    let diff = compare_servers(["old", "new"], listings.each_ref());
    for proof in
        diff.changes.iter().flat_map(|change| &change.breaks).filter(|it| it.method == "tools/call")
    {
        if let Some(witness) = &proof.witness {
            let accepts = |listing: &Value| {
                Oracle::root_accepts(&listing["tools"][0][&proof.type_name], witness)
            };
            assert_eq!(
                [old, new].map(accepts),
                [!proof.receiver.is_old(), proof.receiver.is_old()],
                "{proof:?}"
            );
        }
    }
    diff
}

fn tool(key: &str, value: Value) -> Value {
    json!({"tools": [with(json!({"name": "find", "inputSchema": of("object")}), key, value)]})
}

/// Each change's verdict and id, one to a line.
fn outline(key: &str, old: Value, new: Value) -> String {
    let diff = compared_servers(&tool(key, old), &tool(key, new));
    let lines = diff.changes.iter().map(|it| format!("{} {}", it.verdict.name(), it.id));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn callers_send_only_declared_parameters() {
    let input = |old, new| outline("inputSchema", old, new);
    assert_eq!(input(of("object"), closed(json!({}))), "compatible object-closed:find");
    assert_eq!(
        input(of("object"), object(json!({"a?": of("null")}))),
        "compatible property-added:find.a"
    );
    let nested = |inner| object(json!({"filter": inner}));
    let one = || object(json!({"a?": of("string")}));
    assert_eq!(
        input(nested(one()), nested(of("object"))),
        "breaking property-removed:find.filter.a"
    );
    assert_eq!(
        input(nested(object(json!({"a?": of("string"), "b?": {}}))), nested(one())),
        "breaking property-removed:find.filter.b"
    );
    assert_eq!(
        input(nested(one()), nested(with(of("object"), "additionalProperties", json!(true)))),
        "compatible property-removed:find.filter.a"
    );
    assert_eq!(
        input(nested(of("object")), nested(closed(json!({})))),
        "breaking object-closed:find.filter"
    );
}

#[test]
fn callers_ignore_unknown_output_fields_at_any_depth() {
    let output = |old, new| {
        outline(
            "outputSchema",
            object(json!({"rows": list(old)})),
            object(json!({"rows": list(new)})),
        )
    };
    let (one, two) = (closed(json!({"a": {}})), closed(json!({"a": {}, "b?": of("null")})));
    assert_eq!(
        output(one.clone(), two.clone()),
        "compatible property-added:find.outputSchema.rows[].b"
    );
    assert_eq!(output(two, one), "review property-removed:find.outputSchema.rows[].b");
    assert_eq!(
        output(json!({"enum": [1]}), json!({"enum": [1, 2]})),
        "breaking value-added:find.outputSchema.rows[]:2"
    );
}

#[test]
fn what_libraries_rewrite_is_no_break_and_nothing_to_review() {
    let safe =
        json!({"type": "integer", "minimum": 1 - (1_i64 << 53), "maximum": (1_i64 << 53) - 1});
    let [old, new] = [of("integer"), safe].map(|it| object(json!({"a": list(it)})));
    assert_eq!(
        outline("inputSchema", old.clone(), new.clone()),
        "compatible schema-rewritten:find.inputSchema"
    );
    assert_eq!(outline("outputSchema", new, old), "compatible schema-rewritten:find.outputSchema");
    let described = |it| object(json!({"a?": with(it, "description", json!("A filter."))}));
    let (plain, nullable) =
        (object(json!({"b": {}})), json!({"anyOf": [object(json!({"b": {}})), of("null")]}));
    assert_eq!(
        outline("inputSchema", described(plain), described(nullable)),
        "compatible type-widened:find.a:null"
    );
}

#[test]
fn hints_have_their_defaults() {
    let hints = |new| outline("annotations", json!({}), new);
    assert_eq!(
        hints(json!({"destructiveHint": true})),
        "compatible metadata-changed:find.annotations"
    );
    assert_eq!(
        hints(json!({"openWorldHint": false})),
        "review hint-changed:find.annotations.openWorldHint:false"
    );
    let tasks = |new| outline("execution", json!({}), json!({"taskSupport": new}));
    assert!(
        tasks("required").starts_with("breaking") && tasks("optional").starts_with("compatible")
    );
}

#[test]
fn a_rename_is_suggested_and_reported_once() {
    let [old, new] = ["query", "search_query"]
        .map(|name| tool("inputSchema", object(json!({name: of("string")}))));
    let diff = compared_servers(&old, &new);
    assert_eq!(diff.changes.len(), 1);
    assert!(diff.changes[0].message.ends_with("removed; probably renamed to `search_query`"));
    assert_eq!(diff.changes[0].breaks[0].witness, Some(json!({"query": "example"})));
    let diff = compared_servers(&tool("name", json!("find")), &tool("name", json!("find_books")));
    assert_eq!(diff.changes[0].message, "`find`: tool removed; probably renamed to `find_books`");
}

#[test]
fn a_schema_that_cannot_be_read_is_undecided_only_if_it_changes() {
    let [cyclic, wrong] = [json!({"$ref": "#"}), object(json!({"a?": {"type": "text"}}))];
    assert_eq!(
        outline("inputSchema", cyclic, of("object")),
        "undecided message-changed:find.inputSchema"
    );
    let more = object(json!({"a?": {"type": "text"}, "b?": {}}));
    assert_eq!(outline("inputSchema", wrong, more), "compatible property-added:find.b");
}

#[test]
fn the_bump_follows_the_worst_change_even_if_it_is_accepted() {
    let old = tool("inputSchema", object(json!({"a?": {}})));
    let reworded = tool("inputSchema", object(json!({"a?": {"description": "New."}})));
    let more = tool("inputSchema", object(json!({"a?": {}, "b?": {}})));
    for (new, bump, next) in [
        (old.clone(), Bump::None, [None, None]),
        (reworded, Bump::Patch, [Some("1.2.4"), Some("0.2.4")]),
        (more, Bump::Minor, [Some("1.3.0"), Some("0.2.4")]),
        (tool("title", json!("Find")), Bump::Major, [Some("2.0.0"), Some("0.3.0")]),
    ] {
        let mut diff = compared_servers(&old, &new);
        diff.accept(&[Acceptance {
            change: "property-removed".into(),
            reason: "planned".into(),
            receivers: None,
        }]);
        assert!(diff.passes());
        assert_eq!(diff.passes_strictly(), diff.with_verdict(Verdict::Review).count() == 0);
        let mut release = diff.release.unwrap();
        assert_eq!(release.bump, bump);
        for (version, next) in ["1.2.3", "0.2.3"].into_iter().zip(next) {
            release.versions[0] = Some(version.to_owned());
            assert_eq!(release.next_version().as_deref(), next);
        }
    }
}
