use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::{fs, thread};

use mcplumb_capture::proxy::Proxy;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::LIMITS;
use crate::mock::{Mock, json_response, read_request, response};

const HEAD: &str = "POST /mcp HTTP/1.1\r\nhost: localhost\r\n";

struct Running {
    address: SocketAddr,
    out: NamedTempFile,
}

impl Running {
    fn start(url: &str) -> Self {
        let proxy = Proxy::bind(([127, 0, 0, 1], 0).into(), url).unwrap();
        let running = Self { address: proxy.address(), out: NamedTempFile::new().unwrap() };
        let out = running.out.path().to_owned();
        thread::spawn(move || proxy.run(&out, |error| panic!("{error}")));
        running
    }

    fn send(&self, head: &str, body: &Value) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(LIMITS.timeout)).unwrap();
        let length = body.to_string().len();
        let request = format!("{head}connection: close\r\ncontent-length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn exchange(&self, head: &str, body: &Value) -> String {
        let mut text = String::new();
        self.send(head, body).read_to_string(&mut text).unwrap();
        text
    }

    fn recording(&self) -> String {
        fs::read_to_string(self.out.path()).unwrap()
    }
}

fn request(id: u64, method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method})
}

#[test]
fn an_event_is_recorded_and_passed_on_before_its_stream_ends() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = Running::start(&format!("http://{}/", server.local_addr().unwrap()));
    let client = proxy.send(HEAD, &request(1, "tools/call"));
    let (mut upstream, _) = server.accept().unwrap();
    assert_eq!(read_request(&upstream).unwrap().body, request(1, "tools/call"));
    let event = "id: 4\ndata: {\"method\":\"notifications/progress\"}\n\n";
    upstream
        .write_all(response(200, "content-type: text/event-stream\r\n", event).as_bytes())
        .unwrap();

    assert!(BufReader::new(client).lines().any(|line| line.unwrap().starts_with("data:")));
    let recording = proxy.recording();
    assert!(
        recording
            .ends_with("\"eventId\":\"4\",\"message\":{\"method\":\"notifications/progress\"}}\n")
    );
    assert_eq!(recording.lines().count(), 4);
}

#[test]
fn credentials_pass_through_and_are_not_saved() {
    let [token, key, cookie] =
        ["token", "key", "cookie"].map(|name| format!("made-up-{name}-4-tests"));
    let quoted = format!("{token} {key} {cookie} private-session");
    let headers = format!("mcp-session-id: private-session\r\nset-cookie: a={cookie}\r\n");
    let mock = Mock::serve(move |request| response(200, &headers, request.error(-32603, &quoted)));
    let proxy = Running::start(&format!("{}?key={key}", mock.url));
    let head = format!("{HEAD}authorization: Bearer {token}\r\naccept-encoding: gzip\r\n");
    let answer = proxy.exchange(&head, &request(1, "initialize"));

    assert!(answer.contains(&token) && answer.contains("mcp-session-id: private-session"));
    let forwarded = &mock.requests.lock().unwrap()[0];
    assert_eq!(forwarded.header("authorization"), Some(&*format!("Bearer {token}")));
    assert_eq!(forwarded.header("accept-encoding"), None);
    let recording = proxy.recording();
    assert!(
        recording.contains("-32603")
            && !recording.contains("made-up")
            && !recording.contains("private")
    );
}

#[test]
fn only_the_given_url_is_reached() {
    let mock = Mock::serve(|request| json_response(request.result(json!({}))));
    let other = Mock::serve(|request| json_response(request.result(json!({}))));
    let proxy = Running::start(&mock.url);
    for (head, status) in [
        (format!("POST {} HTTP/1.1\r\nhost: localhost\r\n", other.url), "200"),
        (HEAD.replace("/mcp", "/token"), "404"),
        (HEAD.replace("localhost", "rebound.invalid"), "403"),
    ] {
        assert_eq!(&proxy.exchange(&head, &request(1, "ping"))[9..12], status);
    }
    assert_eq!([mock, other].map(|it| it.requests.lock().unwrap().len()), [1, 0]);
}

#[test]
fn a_server_that_hangs_up_gives_a_gateway_error() {
    let mock = Mock::serve(|_| "\r\n".to_owned());
    assert!(
        Running::start(&mock.url).exchange(HEAD, &request(1, "ping")).starts_with("HTTP/1.1 502")
    );
}

#[test]
fn clients_without_session_ids_get_their_own_labels() {
    let mock = Mock::serve(|request| json_response(request.result(json!({}))));
    let proxy = Running::start(&mock.url);
    for (id, method) in [(1, "initialize"), (2, "ping"), (2, "ping"), (3, "initialize")] {
        proxy.exchange(HEAD, &request(id, method));
    }
    let recording = proxy.recording();
    let entries =
        recording.lines().step_by(4).map(|line| serde_json::from_str::<Value>(line).unwrap());
    let labels: Vec<_> = entries.map(|entry| entry["session"].clone()).collect();
    let continues: Vec<_> = labels.windows(2).map(|pair| pair[0] == pair[1]).collect();
    assert_eq!(continues, [true, false, false]);
}
