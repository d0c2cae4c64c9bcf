//! The journal server's JSON-RPC, for both kinds of revision.
//!
//! The features are written once, in the types of 2025-11-25. What 2026-07-28 adds to a request and
//! to a result is dealt with here.

mod completion;
mod features;
mod journal;
mod limiter;

use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

use mcplumb_types::RequestMetaObject;
use mcplumb_types::v2025_11_25::{
    CompleteRequest, Error, GetPromptRequest, Implementation, InitializeRequest, InitializeResult,
    JSONRPCRequest, ListPromptsRequest, ListResourceTemplatesRequest, ListResourcesRequest,
    ListResourcesResult, McpRequest, PingRequest, ReadResourceRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

pub use journal::Journal;
use limiter::Limiter;

const STATELESS: &str = "2026-07-28";
const STATEFUL: &str = "2025-11-25";
const MAX_LINE_BYTES: u64 = 1 << 20;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const UNSUPPORTED_PROTOCOL_VERSION: i32 = -32022;
/// 2026-07-28 retired this code in favour of invalid params.
const RESOURCE_NOT_FOUND: i32 = -32002;
/// The protocol has no code for it, and leaves those outside JSON-RPC's range to applications.
const RATE_LIMITED: i32 = 429;

type Answer<T> = Result<T, Box<Error>>;

fn refusal(code: i32, message: impl ToString) -> Box<Error> {
    Box::new(Error::new(code, message.to_string()))
}

fn with_data(code: i32, message: &str, data: Value) -> Box<Error> {
    Box::new(Error { data: Some(data), ..Error::new(code, message) })
}

pub struct Server {
    journal: Journal,
    plain: bool,
    is_initialized: bool,
    limiter: Limiter,
}

impl Server {
    pub fn new(journal: Journal, plain: bool) -> Self {
        Self { journal, plain, is_initialized: false, limiter: Limiter::default() }
    }

    /// Answers in order until `input` ends, so a cancellation always comes too late to matter.
    pub fn serve(&mut self, mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
        let mut line = Vec::new();
        while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            if !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            if let Some(response) = self.respond(line.trim_ascii()) {
                writeln!(output, "{response}")?;
                output.flush()?;
            }
            line.clear();
        }
        Ok(())
    }

    fn respond(&mut self, line: &[u8]) -> Option<Value> {
        let failure = |error| json!({"jsonrpc": "2.0", "error": error});
        let message: Value = match serde_json::from_slice(line) {
            Ok(message) => message,
            Err(error) => return (!line.is_empty()).then(|| failure(refusal(PARSE_ERROR, error))),
        };
        let has = |key| message.get(key).is_some();
        if (has("method") && !has("id")) || has("result") || has("error") {
            return None;
        }
        let answer = JSONRPCRequest::deserialize(&message)
            .map_err(|error| refusal(INVALID_REQUEST, error))
            .and_then(|request| self.answer(&request.method, &message));
        let mut response =
            answer.map_or_else(failure, |result| json!({"jsonrpc": "2.0", "result": result}));
        if message["id"].is_string() || message["id"].is_number() {
            response["id"] = message["id"].clone();
        }
        Some(response)
    }

    fn answer(&mut self, method: &str, message: &Value) -> Answer<Value> {
        let meta = &message["params"]["_meta"];
        let is_stateful = meta.get("io.modelcontextprotocol/protocolVersion").is_none();
        match method {
            InitializeRequest::METHOD => handle::<InitializeRequest>(message, |_| {
                self.is_initialized = true;
                Ok(InitializeResult::new(STATEFUL, features::capabilities(), identity()))
            }),
            PingRequest::METHOD if is_stateful => Ok(json!({})),
            _ if is_stateful && self.is_initialized => {
                self.feature(method, message, RESOURCE_NOT_FOUND)
            }
            _ => self.answer_stateless(method, message, meta),
        }
    }

    fn answer_stateless(&mut self, method: &str, message: &Value, meta: &Value) -> Answer<Value> {
        let meta = RequestMetaObject::deserialize(meta).map_err(|error| {
            refusal(INVALID_PARAMS, format!("Send `initialize` first, or a whole `_meta`: {error}"))
        })?;
        let supported = [STATELESS, STATEFUL];
        if meta.protocol_version != STATELESS {
            let data = json!({"supported": supported, "requested": meta.protocol_version});
            return Err(with_data(
                UNSUPPORTED_PROTOCOL_VERSION,
                "Unsupported protocol version",
                data,
            ));
        }
        let mut result = match method {
            "server/discover" => {
                json!({"supportedVersions": supported, "capabilities": features::capabilities()})
            }
            _ => self.feature(method, message, INVALID_PARAMS)?,
        };
        result["resultType"] = "complete".into();
        result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": identity()});
        if !matches!(method, CompleteRequest::METHOD | GetPromptRequest::METHOD) {
            result["ttlMs"] = 60_000.into();
            result["cacheScope"] = "private".into();
        }
        Ok(result)
    }

    /// `not_found` is the revision's code for a missing resource.
    fn feature(&mut self, method: &str, message: &Value, not_found: i32) -> Answer<Value> {
        let journal = &self.journal;
        match method {
            CompleteRequest::METHOD => {
                self.limiter.admit(Instant::now()).map_err(|wait| {
                    let data = json!({"retryAfterMs": wait.as_millis() + 1});
                    with_data(RATE_LIMITED, "Too many requests", data)
                })?;
                handle::<CompleteRequest>(message, |request| {
                    completion::complete(journal, &request.params, self.plain)
                })
            }
            GetPromptRequest::METHOD => handle::<GetPromptRequest>(message, |request| {
                features::get_prompt(journal, request.params)
            }),
            ReadResourceRequest::METHOD => handle::<ReadResourceRequest>(message, |request| {
                let uri = request.params.uri;
                features::read_resource(journal, &uri)
                    .ok_or_else(|| with_data(not_found, "Resource not found", json!({"uri": uri})))
            }),
            _ if method.ends_with("/list") && message["params"].get("cursor").is_some() => {
                Err(refusal(INVALID_PARAMS, "Unknown cursor: every listing is one page"))
            }
            ListPromptsRequest::METHOD => Ok(json!(features::prompts())),
            ListResourceTemplatesRequest::METHOD => Ok(json!(features::templates())),
            ListResourcesRequest::METHOD => Ok(json!(ListResourcesResult::new(Vec::new()))),
            _ => Err(refusal(METHOD_NOT_FOUND, "Method not found")),
        }
    }
}

/// Decoding is the validation: the types refuse what the schema does, and say where.
fn handle<R: McpRequest>(
    message: &Value,
    handler: impl FnOnce(R) -> Answer<R::Result>,
) -> Answer<Value> {
    let request = R::deserialize(message).map_err(|error| refusal(INVALID_PARAMS, error))?;
    Ok(json!(handler(request)?))
}

fn identity() -> Implementation {
    Implementation::new("journal", env!("CARGO_PKG_VERSION"))
}
