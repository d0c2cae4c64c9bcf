//! What the corpus cannot show: using lenient types and whole messages in Rust.

use serde_json::{from_value, json, Value};
use subjects::lenient::rpc::{self, DecodeError, Message};
use subjects::lenient::{CallToolResult, ContentBlock, ListToolsResult, Role, Strict};
use subjects::{constraints, tools};

fn kind<R, N>(decoded: Result<Message<R, N>, DecodeError>) -> (String, Value) {
    let error = match decoded {
        Ok(Message::Request { .. }) => return ("Request".into(), Value::Null),
        Ok(Message::Notification(_)) => return ("Notification".into(), Value::Null),
        Ok(Message::Result { .. }) => return ("Result".into(), Value::Null),
        Ok(Message::Error(_)) => return ("Error".into(), Value::Null),
        Err(error) => error,
    };
    let answer = error.response().map(|it| json!(it));
    let answer = answer.map(|it| json!([it["id"], it["error"]["code"]]));
    let shown = format!("{error:?}");
    (shown.split(' ').next().unwrap().into(), json!(answer))
}

#[test]
fn each_line_gets_its_kind_and_its_answer() {
    for row in include_str!("../messages.jsonl").lines() {
        let row: Value = row.parse().unwrap();
        let line = row["line"].as_str().unwrap();
        let (kind, answer) = match row["from"] == "client" {
            true => kind(rpc::decode_client_message(line)),
            false => kind(rpc::decode_server_message(line)),
        };
        let expected = (&row["kind"], &row["answer"]);
        assert_eq!((&json!(kind), &answer), expected, "{line}");
    }
}

#[test]
fn any_result_goes_into_a_response() {
    let response = rpc::Response::new(1, CallToolResult::complete());
    let wire = json!({"jsonrpc": "2.0", "id": 1, "result": {"resultType": "complete"}});
    assert_eq!(json!(response), wire);
    assert_eq!(rpc::PROTOCOL_VERSIONS.last(), Some(&"2024-11-05"));
    assert_eq!(rpc::RESOURCE_NOT_FOUND, -32002);
}

#[test]
fn null_reads_as_absent_until_the_field_is_set() {
    let mut page: ListToolsResult = from_value(json!({"tools": [], "nextCursor": null})).unwrap();
    assert_eq!((page.result_type(), &page.next_cursor), ("complete", &None));
    assert!(page.check_strict().is_err());
    page.next_cursor = Some("2".into());
    assert_eq!(json!(page), json!({"tools": [], "nextCursor": "2"}));
    assert_eq!(page.check_strict(), Ok(()));
}

#[test]
fn what_is_unknown_says_so() {
    let block: ContentBlock = from_value(json!({"type": "video"})).unwrap();
    assert!(matches!(&block, ContentBlock::Unknown(it) if it.type_ == "video"));
    assert!(block.check_strict().is_err());
    assert_eq!(Role::from("system"), Role::Unknown("system".into()));
}

#[test]
fn a_constraint_holds_from_construction_on() {
    assert_eq!(constraints::Name::new("Ada").unwrap().len(), 3);
    assert!(constraints::Name::new("").is_err());
}

#[test]
fn a_tool_call_is_decoded_by_its_name() {
    use tools::{ToolCall, ToolCallError};
    assert_eq!(ToolCall::new("ping", Value::Null).unwrap().name(), "ping");
    let unknown = ToolCall::new("pong", json!({}));
    assert!(matches!(unknown, Err(ToolCallError::UnknownTool(_))));
    let invalid = ToolCall::new("get_forecast", json!({}));
    assert!(matches!(invalid, Err(ToolCallError::InvalidArguments(_))));
}
