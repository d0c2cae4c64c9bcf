//! The cases that a comparison keyword by keyword gets wrong.

use Kind::*;
use mcplumb_diff::{Acceptance, Verdict};
use mcplumb_schema::Revision;

use super::*;

fn union(members: &[Value]) -> Value {
    answering(json!({"anyOf": members}))
}

fn map(values: Value) -> Value {
    with(of("object"), "additionalProperties", values)
}

#[track_caller]
fn breaks_nobody(old: &Value, new: &Value) {
    assert!(compared(old, new).passes() && compared(new, old).passes());
}

#[test]
fn several_members_cover_one_together() {
    let pair = |a: &Value, b: &Value| object(json!({"a": a, "b": b}));
    let [yes, no] = [true, false].map(|value| json!({"const": value}));
    let parts = [pair(&yes, &of("boolean")), pair(&no, &yes), pair(&no, &no)];
    let whole = answering(pair(&of("boolean"), &of("boolean")));
    breaks_nobody(&whole, &union(&parts));
    let diff = compared(&whole, &union(&parts[..2]));
    assert_eq!(diff.changes[0].breaks[0].witness, Some(json!({"value": {"a": false, "b": false}})));
}

#[test]
fn ranges_and_constants_cover_a_number_together() {
    let range = |ty, low, high| json!({"type": ty, "minimum": low, "maximum": high});
    let parts = |ty| union(&[range(ty, 0, 4), json!({"const": 5.0}), range(ty, 6, 9)]);
    check(&answering(range("integer", 0, 9)), &parts("integer"), &[], "");
    check(&answering(range("number", 0, 9)), &parts("number"), &[TypeNarrowed], "new-client");
}

#[test]
fn a_list_of_either_is_more_than_either_list() {
    let mixed = |most| with(list(json!({"type": ["string", "null"]})), "maxItems", json!(most));
    let apart = union(&[list(of("string")), list(of("null"))]);
    assert!(receivers(&compared(&answering(mixed(2)), &apart)).contains(&Receiver::NewClient));
    assert!(!receivers(&compared(&answering(mixed(1)), &apart)).contains(&Receiver::NewClient));
}

#[test]
fn a_member_that_another_covers_is_not_blamed_for_its_neighbour() {
    let text = object(json!({"text": of("string")}));
    let titled = object(json!({"text": of("string"), "title": of("string")}));
    let new = map(json!({"anyOf": [text, titled, of("array")]}));
    let diff = check(&answering(map(text)), &answering(new), &[VariantAdded; 2], "old-client");
    assert_eq!(diff.with_verdict(Verdict::Breaking).count(), 1);
}

#[test]
fn an_edit_hidden_on_one_path_is_found_on_another() {
    let with_size = |size| {
        let hidden = json!({"anyOf": [to("File"), of("object")]});
        protocol(json!({
            "File": object(json!({"size": of(size)})),
            "GetResult": object(json!({"a": hidden, "b": list(list(list(to("File"))))})),
        }))
    };
    check(&with_size("integer"), &with_size("number"), &[TypeWidened], "old-client");
}

#[test]
fn a_maps_values_are_compared_but_an_open_object_sends_only_what_it_declares() {
    let [free, texts] = [json!({}), of("string")].map(|values| answering(map(values)));
    check(&free, &texts, &[TypeNarrowed], "new-client");
    let open =
        |more| answering(with(object(json!({"a?": of("null")})), "additionalProperties", more));
    check(&open(json!({})), &open(of("string")), &[TypeNarrowed], "");
    check(&free, &open(json!({})), &[PropertyAdded], "");
    check(&texts, &open(of("string")), &[PropertyAdded], "old-client new-client");
}

#[test]
fn reordering_inlining_and_renaming_are_no_change() {
    let tagged = |tag| object(json!({"type": {"const": tag}, "next?": to("GetResult")}));
    let old = union(&[tagged("a"), tagged("b"), json!({"enum": [1, 2]})]);
    let new = protocol(json!({
        "A": tagged("a"),
        "Either": {"anyOf": [{"const": 2}, tagged("b"), {"const": 1}]},
        "GetResult": object(json!({"value": any_of(["Either", "A"])})),
    }));
    check(&old, &new, &[], "");
}

#[test]
fn the_envelope_may_move_into_the_messages() {
    let meta = || object(json!({"token?": of("string")}));
    let request = |method, params| {
        object(
            json!({"jsonrpc": {"const": "2.0"}, "id": of("string"), "method": method, "params?": params}),
        )
    };
    let generic = request(of("string"), object(json!({"_meta?": meta()})));
    let own = |meta| request(json!({"const": "get"}), object(json!({"_meta?": meta})));
    let old = protocol(json!({"JSONRPCRequest": generic}));
    let new = |meta| {
        protocol(
            json!({"JSONRPCRequest": request(of("string"), of("object")), "GetRequest": own(meta)}),
        )
    };
    check(&old, &new(meta()), &[], "");
    let retyped = new(object(json!({"token?": of("integer")})));
    check(&old, &retyped, &[TypeChanged], "old-server new-server");
    let silent = protocol(
        json!({"GetRequest": object(json!({"method": {"const": "get"}, "params?": object(json!({"_meta?": meta()}))}))}),
    );
    check(&silent, &new(meta()), &[], "");
}

#[test]
fn an_error_response_is_compared() {
    let error = |name: &str, id: &str| protocol(json!({name: object(json!({id: of("string")}))}));
    let (old, new) = (error("JSONRPCError", "id"), error("JSONRPCErrorResponse", "id?"));
    check(&old, &new, &[PropertyMadeOptional], "old-client");
}

#[test]
fn an_interim_result_may_be_renamed() {
    let [old, new] = ["InputRequiredResult", "PendingResult"].map(|name| {
        protocol(json!({
            "GetResult": object(json!({"value": of("string")})),
            "GetResultResponse": object(json!({"result": any_of([name, "GetResult"])})),
            name: object(json!({"inputRequests?": of("object")})),
        }))
    });
    check(&old, &new, &[], "");
}

#[test]
fn the_response_around_a_result_is_compared() {
    let response = |id| {
        protocol(
            json!({"GetResultResponse": object(json!({"id": of(id), "result": to("GetResult")}))}),
        )
    };
    check(&response("integer"), &response("number"), &[TypeWidened], "old-client");
}

#[test]
fn a_result_under_a_new_name_is_still_compared() {
    let result = |name: &str, properties| {
        let mut schema = protocol(json!({"EmptyResult": object(json!({"a?": of("null")}))}));
        schema["$defs"].as_object_mut().unwrap().remove("GetResult");
        schema["$defs"][name] = object(properties);
        schema
    };
    let (old, new) = (result("Unused", json!({})), result("GetResult", json!({"a": of("null")})));
    let diff = check(&old, &new, &[PropertyMadeRequired], "new-client");
    assert_eq!(diff.changes[0].breaks[0].receiver_type.as_deref(), Some("GetResult"));
}

#[test]
fn what_cannot_be_shown_is_undecided() {
    let limited = answering(with(of("array"), "maxItems", json!(4_000_000_000u64)));
    let diff = compared(&answering(of("array")), &limited);
    assert_eq!((diff.changes[0].verdict, diff.passes()), (Verdict::Undecided, false));

    let chain = |end| {
        let link = |n| (format!("T{n}"), object(json!({"next": to(&format!("T{}", n + 1))})));
        let links = Value::from_iter((0..1000).map(link));
        protocol(with(with(links, "T1000", of(end)), "GetResult", to("T0")))
    };
    let diff = compared(&chain("null"), &chain("string"));
    assert!(
        diff.changes.iter().all(|change| change.verdict == Verdict::Undecided) && !diff.passes()
    );
}

#[test]
fn a_type_whose_smallest_value_is_vast_is_undecided() {
    let tree = |leaf| {
        let below = |n| to(&format!("T{}", n + 1));
        let fork = |n| (format!("T{n}"), object(json!({"a": below(n), "b": below(n)})));
        let forks = Value::from_iter((0..40).map(fork));
        protocol(with(with(forks, "T40", of(leaf)), "GetResult", to("T0")))
    };
    assert_eq!(compared(&tree("integer"), &tree("number")).changes[0].verdict, Verdict::Undecided);
}

#[test]
fn a_change_that_no_message_uses_is_mentioned() {
    let [old, new] = ["string", "null"].map(|ty| protocol(json!({"Spare": of(ty)})));
    assert_eq!(check(&old, &new, &[], "").unused_definitions_changed, ["Spare"]);
}

#[test]
fn an_acceptance_covers_one_change_and_the_receivers_that_it_names() {
    let passes = |change: &str, receivers| {
        let mut diff = compared(&answering(of("integer")), &answering(of("string")));
        diff.accept(&[Acceptance { change: change.into(), reason: "planned".into(), receivers }]);
        diff.passes()
    };
    assert!(passes("type-changed:GetResult.value:string", None));
    assert!(!passes("type-changed:GetResult.value:string", Some(vec![Receiver::OldClient])));
    assert!(!passes("type-changed:GetResult.value:null", None));
    assert!(passes("type-changed", None) && !passes("type-widened", None) && !passes("type", None));
    assert!(!passes("type-changed", Some(vec![Receiver::OldClient])));
}

#[test]
fn every_pair_of_revisions_is_decided() {
    let schemas = Revision::ALL.map(|revision| Schema::load(revision.name()).unwrap());
    for (old, new) in schemas.iter().flat_map(|old| schemas.iter().map(move |new| (old, new))) {
        let diff = compare(old, new);
        assert_eq!(diff.changes.is_empty(), old.label() == new.label());
        assert!(diff.changes.iter().all(|it| it.undecided.is_empty() && it.kind != MessageChanged));
    }
}

#[test]
fn an_inherited_property_is_one_change() {
    let [old, new] = ["2025-11-25", "2026-07-28"].map(|name| Schema::load(name).unwrap().to_json());
    let diff = compared(&old, &new);
    let found: Vec<_> = diff.changes.iter().filter(|it| it.id.ends_with("resultType")).collect();
    assert_eq!((found.len(), found[0].breaks.len()), (1, 8));
}

/// A protocol whose request and result have these names.
fn named(request: &str, result: &str, value: Value) -> Value {
    json!({"$defs": {
        "ClientRequest": any_of([request]),
        "ServerResult": any_of(["Result", result]),
        "Result": of("object"),
        request: message("get"),
        result: object(json!({"value": value})),
    }})
}

#[test]
fn a_request_or_its_result_may_be_renamed_alone() {
    let old = named("GetRequest", "GetResult", of("integer"));
    for (request, result) in [("FetchRequest", "GetResult"), ("GetRequest", "Outcome")] {
        let diff = check(&old, &named(request, result, of("integer")), &[], "");
        assert_eq!(diff.unlinked_definitions, [result]);
        check(&old, &named(request, result, of("number")), &[TypeWidened], "old-client");
    }
}

#[test]
fn a_request_may_be_inlined_into_its_union() {
    let old = named("GetRequest", "GetResult", of("integer"));
    let mut new = old.clone();
    let all = new["$defs"].as_object_mut().unwrap();
    all["ClientRequest"] = all.remove("GetRequest").unwrap();
    all.insert("ClientResult".to_owned(), to("Result"));
    check(&old, &new, &[], "");
}

#[test]
fn a_new_message_that_no_union_lists_is_named() {
    let forgotten = protocol(json!({"PutRequest": message("put")}));
    assert_eq!(
        check(&protocol(json!({})), &forgotten, &[], "").unlinked_definitions,
        ["PutRequest"]
    );
    assert!(compared(&forgotten, &forgotten).unlinked_definitions.is_empty());
}

#[test]
fn another_form_of_a_request_is_no_new_method() {
    let form = |key: &str| object(json!({"method": {"const": "get"}, key: of("string")}));
    let [old, new] = [form("name"), json!({"anyOf": [form("name"), form("uri")]})]
        .map(|request| protocol(json!({"GetRequest": request})));
    check(&old, &new, &[VariantAdded], "old-server");
}

#[test]
fn renaming_the_standard_definitions_is_no_change() {
    let old = Schema::load("2025-11-25").unwrap();
    let mut text = old.to_json().to_string();
    for name in ["CallToolResult", "CreateTaskResult", "ClientRequest", "JSONRPCResultResponse"] {
        text = text.replace(&format!("/{name}\""), &format!("/{name}2\""));
        text = text.replace(&format!("\"{name}\":"), &format!("\"{name}2\":"));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let diff = compare(&old, &Schema::load(file.path().to_str().unwrap()).unwrap());
    assert!(diff.changes.is_empty(), "{diff:#?}");
}
