//! Reads a conversation of revision 2026-07-28 from a file, and prints one JSON line for each kind
//! of work, with the megabytes per second of each library in each round.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use mcplumb_types as ours;
use rmcp::model as rmcp;
use rust_mcp_schema as typed;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const ROUNDS: usize = 9;

/// Decodes a line, and drops the value.
type Decoder = fn(&str) -> serde_json::Result<()>;
/// For mcplumb-types, rmcp and rust-mcp-schema.
type Decoders = [Decoder; 3];

fn decode<T: DeserializeOwned>(line: &str) -> serde_json::Result<()> {
    black_box(&serde_json::from_str::<T>(line)?);
    Ok(())
}

const REQUEST: Decoders = [
    decode::<ours::ClientRequest>,
    decode::<rmcp::JsonRpcRequest<rmcp::ClientRequest>>,
    decode::<typed::ClientRequest>,
];

/// The schema has no type for a response with any of the server's results.
#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only decoded")]
struct AnyResponse {
    jsonrpc: String,
    id: ours::RequestId,
    result: ours::ServerResult,
}

const ANY_RESPONSE: Decoders = [
    decode::<AnyResponse>,
    decode::<rmcp::JsonRpcResponse<rmcp::ServerResult>>,
    decode::<typed::schema_utils::ServerJsonrpcResponse>,
];

fn response_to(method: &str) -> Option<Decoders> {
    macro_rules! of {
        ($response:ident, $result:ident) => {
            [
                decode::<ours::$response>,
                decode::<rmcp::JsonRpcResponse<rmcp::$result>>,
                decode::<typed::$response>,
            ]
        };
    }
    Some(match method {
        "completion/complete" => of!(CompleteResultResponse, CompleteResult),
        "resources/read" => of!(ReadResourceResultResponse, ReadResourceResult),
        "server/discover" => of!(DiscoverResultResponse, DiscoverResult),
        "tools/call" => of!(CallToolResultResponse, CallToolResult),
        "tools/list" => of!(ListToolsResultResponse, ListToolsResult),
        _ => return None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: decode-bench TRAFFIC")?;
    let traffic = std::fs::read_to_string(path)?;
    let lines: Vec<_> = traffic.lines().collect();
    let (mut requests, mut by_method, mut by_shape) = (Vec::new(), Vec::new(), Vec::new());
    for &[request, response] in lines.as_chunks().0 {
        let message: Value = serde_json::from_str(request)?;
        let decoders = message["method"].as_str().and_then(response_to);
        requests.push((request, REQUEST));
        by_method.push((response, decoders.ok_or("the traffic has an unexpected method")?));
        by_shape.push((response, ANY_RESPONSE));
    }
    race("requests", &requests)?;
    race("responses, as any result", &by_shape)?;
    race("responses, as their method's result", &by_method)
}

/// The libraries take turns, so that a change in the machine's load falls on all alike.
fn race(work: &str, lines: &[(&str, Decoders)]) -> Result<(), Box<dyn Error>> {
    let megabytes = lines.iter().map(|(line, _)| line.len()).sum::<usize>() as f64 / 1e6;
    let mut speeds: [Vec<f64>; 3] = Default::default();
    for _ in 0..ROUNDS {
        for (library, speeds) in speeds.iter_mut().enumerate() {
            let start = Instant::now();
            lines.iter().try_for_each(|(line, decoders)| decoders[library](line))?;
            speeds.push(megabytes / start.elapsed().as_secs_f64());
        }
    }
    println!("{}", json!([work, speeds]));
    Ok(())
}
