//! HTTP exchanges come out in the same shape, whichever way they are stored.

use mcplumb_scan::Direction::{FromClient, FromServer};
use mcplumb_scan::ExchangeId;
use serde_json::json;

use crate::harness::{FoundHead, PING, PONG, Seen, messages, outline, scan};

fn fill(text: &str) -> String {
    text.replace("PING", PING).replace("PONG", PONG)
}

/// One phrase for each item, led by the number of its exchange and an arrow for its direction.
fn exchanges(name: &str, text: &str) -> Vec<String> {
    let mut ids: Vec<ExchangeId> = Vec::new();
    let phrase = |seen| {
        let (context, what) = match seen {
            Seen::Head(head) => (head.context, head.start_line),
            Seen::Message(message) => (message.context, "message".to_owned()),
            other => panic!("{other:?} in {text}"),
        };
        let Some(id) = context.exchange else { return what };
        if !ids.contains(&id) {
            ids.push(id);
        }
        let arrow = match context.direction {
            Some(FromClient) => '>',
            Some(FromServer) => '<',
            other => panic!("{other:?} in {text}"),
        };
        format!("{} {arrow} {what}", ids.iter().position(|known| *known == id).unwrap() + 1)
    };
    scan(name, &fill(text)).into_iter().map(phrase).collect()
}

fn heads(name: &str, text: &str) -> Vec<FoundHead> {
    let head = |seen| if let Seen::Head(head) = seen { Some(*head) } else { None };
    scan(name, &fill(text)).into_iter().filter_map(head).collect()
}

const VERBOSE: &str = "\
$ curl -sv http://a/mcp -H 'Accept: */*' \\
    -d 'PING'
*   Trying 127.0.0.1:80...
> POST /mcp HTTP/1.1
> Accept: */*
>
} [40 bytes data]
< HTTP/1.1 100 Continue
< HTTP/1.1 200 OK
* Added cookie
< Content-Type: text/event-stream
<
{ [60 bytes data]
event: message
data: PONG

* Connection #0 to host a left intact
$ curl -v -XDELETE http://a/mcp
> DELETE /mcp HTTP/1.1
> Accept: */*
>
< HTTP/1.1 202 Accepted
< Content-Length: 0
<
";

const INCLUDED: &str = "\
me@box:~$ curl -i --url http://a/mcp --header \"Accept: */*\" --json 'PING'
  % Total    % Received
HTTP/2 200
Content-Type: text/event-stream

data: PONG

me@box:~$ curl -i -X DELETE 'http://a/mcp' | head
HTTP/2 202
content-length: 0
";

const RAW: &str = "\
POST http://a/mcp HTTP/1.1
Accept: */*

PINGHTTP/1.1 200 OK
Content-Type: text/event-stream

2c
data: PONG

0

DELETE http://a/mcp HTTP/1.1
Host: a

HTTP/1.1 202 Accepted
Content-Length: 0
";

const VCRPY: &str = "\
interactions:
- response:
    body: {string: 'data: PONG'}
    headers:
      Content-Type:
      - text/event-stream
    status: {code: 200, message: OK}
  request:
    body: 'PING'
    headers: {Accept: ['*/*']}
    method: post
    uri: http://a/mcp
- request: {method: DELETE, url: 'http://a/mcp'}
  response: {body: '', code: 202, status: 202 Accepted}
";

const RECORDING: &str = r#"{"session":"s","from":"client","exchange":7,"http":{"method":"POST","url":"http://a/mcp","headers":{"Accept":"*/*"}}}
{"session":"s","from":"client","exchange":7,"purpose":"test","invalid":true,"message":PING}
{"session":"s","from":"server","exchange":7,"http":{"status":200,"headers":{"Content-Type":"text/event-stream"},"body":"events"}}
{"session":"s","from":"server","exchange":7,"eventId":"4","message":PONG}
{"session":"t","from":"client","exchange":7,"http":{"method":"DELETE","url":"http://a/mcp","headers":{}}}
{"session":"t","from":"server","exchange":7,"http":{"status":202,"headers":{},"body":"empty"}}
"#;

fn har() -> String {
    let url = "http://a/mcp";
    let first = json!({
        "request": {"method": "POST", "url": url, "headers": [{"name": "Accept", "value": "*/*"}], "postData": {"text": PING}},
        "response": {"status": 200, "headers": [], "content": {"mimeType": "text/event-stream", "text": format!("data: {PONG}\n\n")}},
    });
    let second = json!({
        "request": {"method": "DELETE", "url": url},
        "response": {"status": 202, "content": {"size": 0, "text": ""}},
    });
    format!("{:#}", json!({"log": {"entries": [first, second]}}))
}

pub fn transcripts() -> [String; 6] {
    [VERBOSE, INCLUDED, RAW, VCRPY, RECORDING, &har()].map(fill)
}

#[test]
fn every_form_gives_the_same_exchanges() {
    let names = ["a.txt", "a.log", "-", "a.yaml", "a.jsonl", "a.har"];
    for (name, text) in names.into_iter().zip(transcripts()) {
        for text in [text.replace('\n', "\r\n"), text] {
            let expected = [
                "1 > POST http://a/mcp",
                "1 > message",
                "1 < 200 Some(Events)",
                "1 < message",
                "2 > DELETE http://a/mcp",
                "2 < 202 Some(Empty)",
            ];
            assert_eq!(exchanges(name, &text), expected, "{text}");
            let heads = heads(name, &text);
            assert_eq!(heads[0].headers, ["Accept: */*"], "{text}");
            assert_eq!(heads[1].headers, ["Content-Type: text/event-stream"], "{text}");
            assert_eq!(heads[0].has_all_headers, name != "a.log", "{text}");
        }
    }
}

#[test]
fn a_request_file_has_requests_only() {
    let text = "@url = http://a\n### One\nPOST {{url}}/mcp\n# Old: 1\nMCP-Protocol-Version: 2025-11-25\n\nPING\n\n###\nGET {{url}}\n\n###\nPING\n";
    let expected = ["1 > POST {{url}}/mcp", "1 > message", "2 > GET {{url}}", "message"];
    assert_eq!(exchanges("a.http", text), expected);
    let head = &heads("a.http", text)[0];
    assert_eq!(head.headers, ["MCP-Protocol-Version: 2025-11-25"]);
    assert_eq!((head.line, head.has_all_headers), (3, false));
}

#[test]
fn responses_without_requests_are_separate_exchanges() {
    let text = "HTTP/1.1 200 OK\n\nPONGHTTP/1.1 404 Not Found\nContent-Length: 4\n\nGone\nHTTP/1.1 202 Accepted\n\n$ ls\n";
    let expected = ["1 < 200 Some(Json)", "1 < message", "2 < 404 Some(Other)", "3 < 202 None"];
    assert_eq!(exchanges("a.txt", text), expected);
}

#[test]
fn a_body_ends_at_any_other_line() {
    let text = "HTTP/1.1 200 OK\n\ndata: PONG\n\n10:15 sent PING\ndata: PONG\n";
    assert_eq!(
        exchanges("a.log", text),
        ["1 < 200 Some(Events)", "1 < message", "message", "message"]
    );
    assert_eq!(exchanges("a.log", "POST /mcp HTTP/1.1\nINFO got PING\nGET it now\n"), ["message"]);
}

#[test]
fn curl_may_print_each_header_twice() {
    let text = "< HTTP/1.1 200 OK\nHTTP/1.1 200 OK\n< A: b\nA: b\n< C: d\nC: d\n\n<\nPONG\n";
    assert_eq!(exchanges("a.txt", text), ["1 < 200 Some(Json)", "1 < message"]);
    assert_eq!(heads("a.txt", text)[0].headers, ["A: b", "C: d"]);
}

#[test]
fn curl_may_repeat_the_head_and_show_its_progress() {
    let meter = "\r  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0";
    let text = format!(
        "$ curl -iv http://a\n{meter}* Trying\n> GET / HTTP/2\n> A: b\n>\n{meter}{meter}< HTTP/2 200\n<\n{meter}\nHTTP/2 200\n\nPONG\n"
    );
    assert_eq!(
        exchanges("a.txt", &text),
        ["1 > GET http://a", "1 < 200 Some(Json)", "1 < message"]
    );
}

#[test]
fn a_recording_keeps_its_marks() {
    let [request, response] = &messages("a.jsonl", &fill(RECORDING))[..] else { panic!() };
    assert_eq!(
        (request.context.invalid, request.annotations.purpose.as_deref()),
        (true, Some("test"))
    );
    assert_eq!(
        (response.context.invalid, response.annotations.event_id.as_deref()),
        (false, Some("4"))
    );
    let text = r#"{"time":"1","session":"s","from":"server","exchange":1,"text":"a","lossy":true}
{"time":"2","session":"s","from":"client","stopped":"no answer"}"#;
    assert_eq!(outline("a.jsonl", text), ["noise 1", "stopped: no answer"]);
}
