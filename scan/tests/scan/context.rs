use mcplumb_scan::Context;
use mcplumb_scan::Direction::{FromClient, FromServer, In, Out};

use crate::harness::{PING, PONG, messages, outline};

/// The contexts in `text`, where `@` stands for a message.
fn contexts(name: &str, text: &str) -> Vec<Context> {
    messages(name, &text.replace('@', PING)).into_iter().map(|found| found.context).collect()
}

#[test]
fn directions_come_from_labels() {
    for (line, expected) in [
        ("[a] [info] Message from client: @", Some(FromClient)),
        ("[debug] [server -> editor] @", Some(FromServer)),
        ("client->server @", Some(FromClient)),
        ("Sending to server: @", Some(FromClient)),
        ("[server] received @", Some(FromClient)),
        ("Server: @", Some(FromServer)),
        ("10:15:00Z stdout F read: @", Some(In)),
        ("12:00 --> @", Some(Out)),
        ("← @", Some(In)),
        ("10:15:00Z stdout F @", None),
        ("error in handler: @", None),
        ("server  | @", None),
        (r#"{"dir":"out","message":@}"#, Some(Out)),
        (r#"{"sender":"server","msg":"received","payload":@}"#, Some(FromServer)),
        (r#"{"to":"server","payload":@}"#, Some(FromClient)),
        (r#"{"target":"server","msg":"sent","payload":@}"#, Some(Out)),
        (r#"{"origin":"client","response":@}"#, None),
        (r#"{"request":{"url":"/mcp"},"response":{"body":@}}"#, Some(FromServer)),
        ("-- server --\n@", Some(FromServer)),
    ] {
        assert_eq!(contexts("a.log", line)[0].direction, expected, "{line}");
    }
}

#[test]
fn channels_tell_conversations_apart_and_nothing_else() {
    for [one, same, other] in [
        ["[1:00] [info] [a] @", "[2:00] [a] [DEBUG] [pool-1-thread-2] @", "[1:00] [info] [b] @"],
        ["a-1  | 1 in @", "a-1  | 2 out @", "a-2  | 1 in @"],
        ["host mcp[1]: @", "host mcp[1]: sent @", "host mcp[2]: @"],
        ["n=1 session_id=a body=@", "n=2 body=@ sessionId=\"a\"", "n=1 session_id=b body=@"],
        [
            r#"{"session":"a","t":1,"message":@}"#,
            r#"{"message":@,"session":"a"}"#,
            r#"{"session":"b","message":@}"#,
        ],
        [
            r#"{"url":"/a/sse","b":@}"#,
            r#"{"url":"/a/messages/?s=1","b":@}"#,
            r#"{"url":"/b/sse","b":@}"#,
        ],
    ] {
        let found = contexts("a.log", &[one, same, other].join("\n"));
        assert!(
            found[0].channel == found[1].channel && found[0].channel != found[2].channel,
            "{one}"
        );
    }
    assert_eq!(contexts("a.log", "[10:15] [info] POST /messages?session_id=1 @")[0].channel, 0);
}

#[test]
fn an_array_is_a_batch_on_a_line_or_in_a_body() {
    for (text, expected) in [
        ("[@,@]\n", false),
        ("Received [@]\n<![CDATA[@]]>\n", false),
        ("[\n@,\n@\n]\n@", false),
        ("[@,@]\n@\n", true),
        ("data: [@,@]\n", true),
        (r#"{"from":"client","message":[@]}"#, true),
        (r#"{"messages":[@]}"#, false),
        ("[{\"message\":@}]\n@", false),
    ] {
        assert_eq!(contexts("a.txt", text)[0].in_batch, expected, "{text}");
    }
}

#[test]
fn examples_stand_alone() {
    for (name, text, expected) in [
        ("a.md", "```json\n@\n```", true),
        ("a.json", r#"{"first":@,"second":@}"#, true),
        ("a.json", "[@,@]", false),
        ("a.json", r#"{"case":{"request":@,"response":@}}"#, false),
        ("a.jsonl", "{\"message\":@}\n{\"message\":@}\n", false),
    ] {
        assert!(
            contexts(name, text).iter().all(|context| context.standalone == expected),
            "{text}"
        );
    }
}

#[test]
fn placeholders_mark_a_template() {
    assert!(contexts("a.json", r#"{"jsonrpc":"2.0","id":{{id}},"result":{...}}"#)[0].in_document);
    assert!(contexts("a.yaml", "jsonrpc: '2.0'\nid: {{id}}\nmethod: ping\n")[0].in_document);
    assert!(!contexts("a.json", "@")[0].in_document);
}

#[test]
fn bare_objects_are_offered_where_data_belongs() {
    let bare =
        |name, text| contexts(name, text).iter().map(|context| context.bare).collect::<Vec<_>>();
    assert_eq!(
        bare("a.json", r#"[{"completion":{}},{"id":1,"method":"ping"},{"other":1}]"#),
        [true, false]
    );
    assert_eq!(
        bare("a.md", "```json\n{\"completion\":1}\n```\n```py\n{\"completion\":1}\n```"),
        [true]
    );
}

#[test]
fn payloads_and_schemas_hold_no_messages() {
    let text = format!(r#"{{"jsonrpc":"2.0","id":2,"result":{{"a":{PING},"b":{PONG:?}}}}}"#);
    assert_eq!(outline("a.jsonl", &text), ["message 1"]);
    let text =
        r#"{"properties":{"jsonrpc":{"const":"2.0"},"id":{}},"dependencies":{"jsonrpc":"^1"}}"#;
    assert_eq!(outline("a.json", text), [""; 0]);
    assert_eq!(outline("a.json", r#"{"jsonrpc":2,"id":1}"#), ["message 1"]);
}
