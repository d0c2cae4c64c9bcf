//! What the lowering decides for every language.

use mcplumb_codegen::lower::{Attempt, Kind, Model, Settings, Type, Union, lower, names};
use mcplumb_codegen::{Language, Options, generate};
use mcplumb_schema::{Revision, Schema};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn model(definitions: Value) -> Model {
    lower(
        &Schema::from_document("test", &json!({"$defs": definitions})).unwrap(),
        Settings { reserved: &["Self"], ..Settings::default() },
    )
}

fn draft() -> Model {
    lower(&Schema::load("draft").unwrap(), Settings::default())
}

fn kind<'a>(model: &'a Model, name: &str) -> &'a Kind {
    &model.items().find(|item| item.name == name).expect(name).kind
}

fn union<'a>(model: &'a Model, name: &str) -> &'a Union {
    let Kind::Union(union) = kind(model, name) else { panic!("{name} is no union") };
    union
}

fn tried<'a>(union: &'a Union, attempts: &[Attempt]) -> Vec<&'a str> {
    attempts.iter().map(|attempt| union.variants[attempt.variant].name.as_str()).collect()
}

#[test]
fn every_definition_keeps_its_name_and_no_name_is_numbered() {
    for revision in Revision::ALL {
        let schema = Schema::load(revision.name()).unwrap();
        let model = lower(&schema, Settings::default());
        let kept = model.items().filter(|item| item.schema_name.as_ref() == Some(&item.name));
        assert_eq!(kept.count(), schema.definitions().len());
        assert!(model.items().all(|item| !item.name.ends_with(|c: char| c.is_ascii_digit())));
    }
}

#[test]
fn a_tag_leaves_one_member() {
    let model = draft();
    let requests = union(&model, "ClientRequest");
    let tag = requests.choices[0].tag.as_ref().unwrap();
    assert_eq!((tag.key.as_str(), tag.cases.len()), ("method", requests.variants.len()));
    assert!(tag.cases.iter().all(|(_, attempts)| attempts.len() == 1));
    assert!(requests.choices[0].attempts.is_empty());
}

#[test]
fn an_optional_tag_may_be_absent() {
    let model = draft();
    let params = union(&model, "ElicitRequestParams");
    assert_eq!(tried(params, &params.choices[0].attempts), ["ElicitRequestFormParams"]);
}

#[test]
fn the_open_result_is_tried_last() {
    let model = draft();
    let results = union(&model, "ServerResult");
    let choice = &results.choices[0];
    assert_eq!(tried(results, &choice.attempts).last(), Some(&"Result"));
    assert_eq!(tried(results, &choice.tag.as_ref().unwrap().cases[0].1)[0], "InputRequiredResult");
}

#[test]
fn a_union_of_all_json_is_any() {
    assert!(matches!(kind(&draft(), "JSONValue"), Kind::Alias(Type::Any)));
}

#[test]
fn inline_members_are_named_for_what_they_are() {
    let tagged = |tag| json!({"type": "object", "properties": {"kind": {"const": tag}}});
    let list = |of| json!({"type": "array", "items": {"type": of}});
    let members = [tagged("circle"), tagged("square"), list("string"), list("integer")];
    let model = model(json!({"Shape": {"anyOf": members}}));
    let names: Vec<_> = union(&model, "Shape").variants.iter().map(|it| &it.name).collect();
    assert_eq!(names, ["Circle", "Square", "StringArray", "IntegerArray"]);
    assert!(matches!(kind(&model, "ShapeCircle"), Kind::Struct(_)));
}

#[test]
fn names_do_not_stutter() {
    let model = draft();
    for name in ["UnsupportedProtocolVersionErrorBody", "UnsupportedProtocolVersionErrorData"] {
        assert!(matches!(kind(&model, name), Kind::Struct(_)));
    }
    assert!(model.items().all(|item| !item.name.contains("ErrorError")));
}

#[test]
fn only_objects_that_are_made_for_other_keys_are_extensible() {
    let model = draft();
    let extensible = |name| matches!(kind(&model, name), Kind::Struct(it) if it.extensible);
    assert!(
        ["RequestMetaObject", "ToolInputSchema", "ClientCapabilities"].into_iter().all(extensible)
    );
    assert!(!["Tool", "CallToolResult", "CompletionValue"].into_iter().any(extensible));
}

#[test]
fn names_that_collide_are_told_apart() {
    let properties = json!({"_meta": {}, "meta": {}, "a.b/name": {}, "c.d/name": {}, "extra": {}});
    let model = model(json!({"Self": {"type": "object", "properties": properties}}));
    let Kind::Struct(object) = kind(&model, "SelfType") else { panic!() };
    let names: Vec<_> = object.fields.iter().map(|field| &field.name).collect();
    assert_eq!(names, ["meta2", "meta", "name", "c_d_name", "extra"]);
    assert_eq!(object.extra_name, "extra_fields");
}

#[test]
fn links_are_resolved() {
    let text = "{@link Tool}, {@link Tool.name}, {@link Tooltools/call}, {@link Tool | it}, {@link Toolbox}";
    let model = model(json!({"Tool": {"description": text}}));
    let doc =
        model.items().next().unwrap().doc.render(&model, |link| format!("<{}>", link.plain()));
    assert_eq!(doc, "<`Tool`>, <`Tool.name`>, <`tools/call`>, <it>, `Toolbox`");
}

#[test]
fn only_brings_what_a_request_needs() {
    let model = draft().only(&["CompleteRequest".to_owned()]).unwrap();
    let has = |name| model.items().any(|item| item.name == name);
    assert!(has("CompleteResult") && has("CompletionValue") && !has("Tool"));
    assert_eq!(model.methods.len(), 1);
    let error = draft().only(&["CompleteRequst".to_owned()]).unwrap_err().to_string();
    assert_eq!(error, "draft has no type `CompleteRequst`; did you mean `CompleteRequest`?");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2293), ..Default::default() })]

    #[test]
    fn any_text_makes_an_identifier(text in any::<String>()) {
        for name in [names::snake(&text), names::pascal(&text)] {
            prop_assert!(name.starts_with(|c: char| c.is_ascii_alphabetic()), "{name}");
            prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "{name}");
        }
    }
}

#[test]
fn a_rust_request_knows_its_method_through_an_alias_or_a_union() {
    let to = |name: &str| json!({"$ref": format!("#/$defs/{name}")});
    let form = |method, key| json!({"type": "object", "properties": {"method": {"const": method}}, "required": [key]});
    let document = json!({"$defs": {
        "ClientRequest": {"anyOf": [to("GetRequest"), to("PutRequest"), form("inline", "a")]},
        "GetRequest": {"anyOf": [form("get", "a"), form("get", "b")]},
        "PutRequest": to("Store"),
        "Store": form("put", "a"),
    }});
    let schema = Schema::from_document("test", &document).unwrap();
    let files = generate(&schema, &Options::new(Language::Rust)).unwrap();
    let types = &files.iter().find(|file| file.name == "types.rs").unwrap().text;
    let requests: Vec<_> =
        types.lines().filter_map(|it| it.strip_prefix("impl McpRequest for ")).collect();
    assert_eq!(requests, ["GetRequest {", "PutRequest {"]);
}

fn checks(definitions: Value) -> (Vec<String>, Vec<String>) {
    let model = model(definitions);
    let unenforced = model.unenforced().into_iter().map(|it| it.pointer.clone());
    (model.checks().map(|check| check.json.clone()).collect(), unenforced.collect())
}

#[test]
fn a_check_holds_only_what_the_type_cannot_say() {
    let list = json!({"type": "array", "items": {"type": "integer", "exclusiveMinimum": 0}, "minItems": 1});
    assert_eq!(checks(json!({"List": list})), (vec![r#"{"minItems":1}"#.to_owned()], vec![]));
}

#[test]
fn what_is_not_enforced_is_listed_and_never_rejects_a_valid_value() {
    let doubled = json!({"type": "string", "pattern": r"(.)\1"});
    let (checks, unenforced) = checks(json!({
        "Doubled": doubled,
        "Single": {"type": "string", "maxLength": 9, "not": {"$ref": "#/$defs/Doubled"}},
    }));
    assert_eq!(checks, [r#"{"maxLength":9}"#]);
    assert_eq!(unenforced, ["/$defs/Doubled"]);
}

#[test]
fn tools_share_a_definition_only_if_it_is_the_same() {
    let tools: Vec<Value> = serde_json::from_str(include_str!("tools.json")).unwrap();
    let tools = tools.into_iter().map(|it| (it["name"].as_str().unwrap().to_owned(), it)).collect();
    let mut options = Options::new(Language::Rust);
    let model = options.lower_tools("tools", &tools).unwrap();
    assert_eq!(model.items().filter(|item| item.name.starts_with("Place")).count(), 2);
    assert!(matches!(kind(&model, "PingArguments"), Kind::Struct(_)));

    options.only = vec!["locate".to_owned()];
    let model = options.lower_tools("tools", &tools).unwrap();
    assert_eq!(model.tools.unwrap().iter().map(|it| &it.name).collect::<Vec<_>>(), ["locate"]);
}

#[test]
fn a_large_recursive_union_lowers_in_about_linear_time() {
    let to = |name: String| json!({"$ref": format!("#/$defs/{name}")});
    let mut definitions =
        json!({"Node": {"anyOf": (0..3000).map(|n| to(format!("V{n}"))).collect::<Vec<_>>()}});
    for n in 0..3000 {
        let properties =
            json!({"kind": {"const": n.to_string()}, format!("next{n}"): to("Node".into())});
        definitions[format!("V{n}")] =
            json!({"type": "object", "properties": properties, "required": ["kind"]});
    }
    let schema = Schema::from_document("test", &json!({"$defs": definitions})).unwrap();
    let start = std::time::Instant::now();
    for language in Language::ALL {
        generate(&schema, &Options::new(language)).unwrap();
    }
    // This takes about two seconds without optimisation, and minutes if a step is quadratic.
    assert!(start.elapsed().as_secs() < 40);
}

fn widened(lenient: bool) -> Model {
    let since = Some(Revision::date("2024-11-05"));
    let options = Options { lenient, since, ..Options::new(Language::Rust) };
    options.lower(&Schema::load("2026-07-28").unwrap()).unwrap()
}

#[test]
fn since_requires_only_what_every_revision_does() {
    let model = widened(false);
    let required = |name| {
        let Kind::Struct(object) = kind(&model, name) else { panic!("{name} is no struct") };
        object.fields.iter().filter(|it| it.required).map(|it| it.key.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(required("ListToolsResult"), ["tools"]);
    assert_eq!(required("CallToolRequest"), ["jsonrpc", "id", "method", "params"]);
    for method in ["initialize", "server/discover", "tasks/get"] {
        assert!(model.methods.iter().any(|it| it.name == method), "{method}");
    }
    // This member was renamed, and must not appear under both names.
    assert_eq!(union(&model, "CompleteRequestParamsRef").variants.len(), 2);
}

#[test]
fn since_cannot_be_later_than_the_schema() {
    let options = Options { since: Some(Revision::LATEST), ..Options::new(Language::Go) };
    assert!(options.lower(&Schema::load("2025-06-18").unwrap()).is_err());
}

#[test]
fn a_known_tag_never_falls_back_to_the_unknown_member() {
    let model = widened(true);
    let blocks = union(&model, "ContentBlock");
    assert_eq!(tried(blocks, &blocks.choices[0].attempts), ["Unknown"]);
    assert!(blocks.choices[0].tag.as_ref().unwrap().cases.iter().all(|(_, it)| it.len() == 1));
}
