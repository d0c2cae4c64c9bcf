//! A stdio server with one tool, for every revision of the protocol. Its types come from
//! `mcplumb gen 2026-07-28 --since 2024-11-05 --lenient --lang rust --out src/lenient`.

use serde_json::{json, Value};
use subjects::lenient as mcp;

use mcp::rpc::{self, ErrorResponse, Message, Response};
use mcp::{CacheScope, ClientRequest};

fn handle(id: rpc::Id, request: ClientRequest) -> Value {
    let capabilities =
        mcp::ServerCapabilities { tools: Some(Default::default()), ..Default::default() };
    match request {
        ClientRequest::InitializeRequest(request) => {
            let asked = request.params.protocol_version.as_str();
            let known = rpc::PROTOCOL_VERSIONS.contains(&asked);
            let version = if known { asked } else { "2025-11-25" };
            let info = mcp::Implementation::new("echo", "1.0.0");
            let result = mcp::InitializeResult::new(version, capabilities, info);
            json!(Response::new(id, result))
        }
        ClientRequest::DiscoverRequest(_) => {
            let versions = rpc::PROTOCOL_VERSIONS.iter().map(|it| it.to_string());
            let (versions, scope) = (versions.collect(), CacheScope::Public);
            let result = mcp::DiscoverResult::complete(0, scope, versions, capabilities);
            json!(Response::new(id, result))
        }
        ClientRequest::ListToolsRequest(_) => {
            let schema =
                mcp::ToolInputSchema { type_: Some(Default::default()), ..Default::default() };
            let result = mcp::ListToolsResult {
                ttl_ms: Some(0.into()),
                cache_scope: Some(CacheScope::Public),
                ..mcp::ListToolsResult::complete(vec![mcp::Tool::new("echo", schema)])
            };
            json!(Response::new(id, result))
        }
        ClientRequest::CallToolRequest(request) => {
            let arguments = Value::Object(request.params.arguments.unwrap_or_default());
            let text = mcp::TextContent::new(arguments["text"].as_str().unwrap_or_default());
            let result = mcp::CallToolResult {
                content: Some(vec![text.into()]),
                ..mcp::CallToolResult::complete()
            };
            json!(Response::new(id, result))
        }
        _ => json!(ErrorResponse::new(id, rpc::METHOD_NOT_FOUND, "Not found")),
    }
}

fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        let response = match rpc::decode_client_message(&line?) {
            Ok(Message::Request { id, request }) => Some(handle(id, request)),
            Ok(_) => None,
            Err(error) => error.response().map(|response| json!(response)),
        };
        if let Some(response) = response {
            println!("{response}");
        }
    }
    Ok(())
}
