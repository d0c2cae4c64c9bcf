//! What the generated types promise: nothing is lost, nothing invalid gets in, errors say where.

use std::fmt::Debug;

use mcplumb_types::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Decodes from text, from a reader and from a `Value`, which must all agree.
fn decode<T: DeserializeOwned + PartialEq + Debug>(
    value: &Value,
) -> std::result::Result<T, String> {
    let text = value.to_string();
    let from_value = serde_json::from_value::<T>(value.clone()).map_err(|error| error.to_string());
    for other in [serde_json::from_str::<T>(&text), serde_json::from_reader(text.as_bytes())] {
        match (other, &from_value) {
            (Ok(other), Ok(decoded)) => assert_eq!(&other, decoded),
            (Err(other), Err(error)) => assert!(other.to_string().starts_with(error), "{other}"),
            disagreement => panic!("{disagreement:?}"),
        }
    }
    from_value
}

#[track_caller]
fn keeps<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: Value) -> T {
    let decoded = decode::<T>(&value).unwrap();
    assert_eq!(serde_json::to_value(&decoded).unwrap(), value);
    decoded
}

#[track_caller]
fn rejects<T: DeserializeOwned + PartialEq + Debug>(value: Value, error: &str) {
    assert_eq!(decode::<T>(&value).unwrap_err(), error);
}

fn completion(values: Value) -> Value {
    json!({"resultType": "complete", "completion": {"values": values}})
}

#[test]
fn unknown_keys_survive() {
    keeps::<TextContent>(json!({"type": "text", "text": "", "x": [{}], "_meta": {"a.b/c": null}}));
}

#[test]
fn absent_empty_and_null_stay_apart() {
    let result = json!({"resultType": "complete", "content": [], "structuredContent": null});
    assert_eq!(keeps::<CallToolResult>(result).structured_content, Some(Value::Null));
    assert_eq!(keeps::<Annotations>(json!({"audience": []})).audience, Some(Vec::new()));
    assert_eq!(keeps::<Annotations>(json!({})).audience, None);
    rejects::<Annotations>(json!({"audience": null}), "/audience: expected an array, found null");
}

#[test]
fn numbers_keep_their_form() {
    for text in ["50", "50.0", "18446744073709551615", "-9223372036854775808"] {
        let id: RequestId = serde_json::from_str(text).unwrap();
        assert_eq!(serde_json::to_string(&id).unwrap(), text);
    }
    assert_eq!(keeps::<Integer>(json!(50.0)).as_i64(), Some(50));
    keeps::<ParseError>(json!({"code": -32700.0, "message": ""}));
    rejects::<RequestId>(json!(1.5), "expected an integer, found 1.5");
}

#[test]
fn errors_name_the_place_and_the_fault() {
    let error = "/completion/values/1/value: expected a string, found 45";
    rejects::<CompleteResult>(completion(json!(["a", {"value": 45, "title": "x"}])), error);
    let error = "/completion/values/0: expected an object or a string, found 45";
    rejects::<CompleteResult>(completion(json!([45])), error);
    let error = "/completion/values: expected at most 100 items, found 101";
    rejects::<CompleteResult>(completion(json!(vec!["a"; 101])), error);
    let error = r#"unknown field "label", expected "value", "title" or "description""#;
    rejects::<CompletionValue>(json!({"value": "a", "label": "b"}), error);
    let error = r#"/type: expected "ref/prompt" or "ref/resource", found "ref/tool""#;
    rejects::<CompleteRequestParamsRef>(json!({"name": "a", "type": "ref/tool"}), error);
    let error = r#"/resource: missing field "blob" or "text""#;
    rejects::<ContentBlock>(json!({"resource": {"uri": "a:b"}, "type": "resource"}), error);
    let error = "/priority: expected a number from 0 to 1, found 2";
    rejects::<Annotations>(json!({"priority": 2}), error);
}

#[test]
fn broken_json_is_still_a_syntax_error() {
    let cut = r#"{"resultType": "complete", "completion": {"values": [{"value": "#;
    assert!(serde_json::from_str::<CompleteResult>(cut).unwrap_err().is_eof());
}

#[test]
fn a_repeated_key_is_refused() {
    let twice = r#"{"type": "text", "text": "a", "text": "b"}"#;
    let error = serde_json::from_str::<ContentBlock>(twice).unwrap_err();
    assert!(error.to_string().starts_with(r#"duplicate field "text""#), "{error}");
}

#[test]
fn unions_choose_with_keys_in_any_order() {
    let image = keeps::<ContentBlock>(json!({"data": "", "mimeType": "a\nb", "type": "image"}));
    assert!(matches!(image, ContentBlock::ImageContent(_)));
    let plain = keeps::<PrimitiveSchemaDefinition>(json!({"enum": ["a"], "type": "string"}));
    assert!(matches!(plain, PrimitiveSchemaDefinition::UntitledSingleSelectEnumSchema(_)));
    let legacy = keeps(json!({"enum": ["a"], "type": "string", "enumNames": ["A"]}));
    assert!(matches!(legacy, PrimitiveSchemaDefinition::LegacyTitledEnumSchema(_)));
    // The schema lets a plain string field carry any other key.
    let fallback = keeps(json!({"type": "string", "enum": 1}));
    assert!(matches!(fallback, PrimitiveSchemaDefinition::StringSchema(_)));
}

#[test]
fn construction_is_as_strict_as_decoding() {
    let entry = CompletionValue::new("45", "Trip");
    let values = BoundedVec::truncated([entry.into(), "46".into()]);
    let result = CompleteResult::new("complete", CompleteResultCompletion::new(values));
    assert_eq!(json!(result), completion(json!([{"value": "45", "title": "Trip"}, "46"])));

    assert!(BoundedVec::<u8, 100>::try_from(vec![0; 101]).is_err());
    assert_eq!(BoundedVec::<u8, 2>::truncated(1..9).push(9), Err(9));
    assert!(NumberFrom0To1::from_f64(1.5).is_err());
    assert!(NonNegativeInteger::new(-1).is_err());
    assert!("robot".parse::<Role>().is_err());

    let mut text = TextContent::new("hello");
    text.extra.insert("type".into(), json!("image"));
    assert!(serde_json::to_string(&text).is_err());
}

#[test]
fn a_request_knows_its_method_and_result() {
    fn answer<R: McpRequest>(result: Value) -> (&'static str, R::Result) {
        (R::METHOD, serde_json::from_value(result).unwrap())
    }
    let (method, result) = answer::<CompleteRequest>(completion(json!(["a"])));
    assert_eq!((method, result.completion.values.len()), ("completion/complete", 1));

    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    assert_eq!(keeps::<v2025_11_25::ClientRequest>(ping).method(), "ping");
}

#[test]
fn a_response_is_decoded_straight_into_its_result() {
    type Answer = rpc::Response<CompleteResult>;
    let result = completion(json!(["a"]));
    keeps::<Answer>(json!({"result": result, "id": "a", "jsonrpc": "2.0"}));
    rejects::<Answer>(json!({"id": 1, "result": result}), r#"missing field "jsonrpc""#);
    rejects::<Answer>(json!({"jsonrpc": "2.0", "result": result}), r#"missing field "id""#);
    rejects::<Answer>(json!({"jsonrpc": "2.0", "id": 1, "x": []}), r#"missing field "result""#);
    let failure = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": 1, "message": ""}});
    rejects::<Answer>(failure, "expected a result, found an error");
}

#[test]
fn a_union_is_unaffected_by_the_one_before() {
    for count in [100, 1, 101, 3, 5_000, 0] {
        let result = keeps::<ServerResult>(completion(json!(vec!["a\n"; count])));
        assert_eq!(matches!(result, ServerResult::CompleteResult(_)), count <= 100);
        assert!(serde_json::from_str::<ServerResult>(r#"{"content": [{"a": "#).is_err());
    }
}

#[test]
fn a_generic_call_cannot_send_null_params() {
    fn params<R: v2025_11_25::McpRequest<Params: Default>>() -> Value {
        json!(R::Params::default())
    }
    assert_eq!(params::<v2025_11_25::PingRequest>(), json!({}));
    assert_eq!(params::<v2025_11_25::ListToolsRequest>(), json!({}));
    type Initialized = v2025_11_25::InitializedNotification;
    assert_eq!(json!(<Initialized as v2025_11_25::McpNotification>::Params::default()), json!({}));
}
