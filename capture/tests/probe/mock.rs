//! An HTTP server on a loopback port, whose answers a test chooses.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use mcplumb_capture::probe::{Options, Outcome, probe};
use mcplumb_capture::{Endpoint, Limits};
use serde_json::{Value, json};

pub struct Request {
    pub verb: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Request {
    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn result(&self, result: Value) -> Value {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result})
    }

    pub fn error(&self, code: i64, message: &str) -> Value {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "error": {"code": code, "message": message}})
    }

    pub fn discovered(&self, capabilities: Value) -> Value {
        self.result(json!({"supportedVersions": ["2026-07-28"], "capabilities": capabilities}))
    }
}

pub fn response(status: u16, headers: &str, body: impl ToString) -> String {
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{}", body.to_string())
}

pub fn json_response(message: Value) -> String {
    response(200, "content-type: application/json\r\n", format!("{message:#}"))
}

pub struct Mock {
    pub url: String,
    pub requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// An empty answer keeps the connection open and silent.
    pub fn serve(mut answer: impl FnMut(&Request) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            let mut silent = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else { continue };
                let text = answer(&request);
                log.lock().unwrap().push(request);
                let _ = stream.write_all(text.as_bytes());
                silent.extend(text.is_empty().then_some(stream));
            }
        });
        Self { url, requests }
    }

    pub fn probe(&self, headers: &[&str], options: &Options) -> Outcome {
        let headers = headers.iter().map(|header| header.parse().unwrap()).collect();
        probe(Endpoint::Url { url: self.url.clone(), headers }, options).unwrap()
    }

    /// Probes up to the end of the listings.
    pub fn list(&self, headers: &[&str], limits: Limits) -> Outcome {
        self.probe(headers, &Options { listings_only: true, ..Options::new(None, limits) })
    }
}

pub fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut head =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let verb = head.next()?.split(' ').next()?.to_owned();
    let headers: HashMap<_, _> = head
        .filter_map(|line| {
            line.split_once(": ").map(|(name, it)| (name.to_lowercase(), it.to_owned()))
        })
        .collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |it: &String| it.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Request { verb, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}
