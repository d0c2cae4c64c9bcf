//! Reads a conversation of revision 2026-07-28 from a file, and prints one JSON line for each kind
//! of work, with each library's megabytes per second of CPU time in each round.

use std::error::Error;
use std::hint::black_box;

use mcplumb_types as ours;
use rmcp::model as rmcp;
use rust_mcp_schema as typed;
use rustix::time::{ClockId, clock_gettime};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const ROUNDS: usize = 9;

/// Appends the JSON of a message that it holds to a buffer.
type Encoder = Box<dyn Fn(&mut Vec<u8>) -> serde_json::Result<()>>;

/// One library's type for a line.
#[derive(Clone, Copy)]
struct Codec {
    /// Decodes a line, and drops the value.
    decode: fn(&str) -> serde_json::Result<()>,
    encoder: fn(&str) -> serde_json::Result<Encoder>,
}

/// For mcplumb-types, rmcp and rust-mcp-schema.
type Codecs = [Codec; 3];

/// Does some work on all lines with one library, and returns the seconds of CPU time that it took.
type Turn = fn(&[(&str, Codecs)], usize) -> serde_json::Result<f64>;

const fn codec<T: Serialize + DeserializeOwned + 'static>() -> Codec {
    Codec {
        decode: |line| {
            black_box(&serde_json::from_str::<T>(line)?);
            Ok(())
        },
        encoder: |line| {
            let message: T = serde_json::from_str(line)?;
            Ok(Box::new(move |buffer| serde_json::to_writer(buffer, &message)))
        },
    }
}

const REQUEST: Codecs = [
    codec::<ours::ClientRequest>(),
    codec::<rmcp::JsonRpcRequest<rmcp::ClientRequest>>(),
    codec::<typed::ClientRequest>(),
];

const ANY_RESPONSE: Codecs = [
    codec::<ours::rpc::Response<ours::ServerResult>>(),
    codec::<rmcp::JsonRpcResponse<rmcp::ServerResult>>(),
    codec::<typed::schema_utils::ServerJsonrpcResponse>(),
];

/// rust-mcp-schema's own `CallToolResultResponse` and `ReadResourceResultResponse` take every result
/// for an `InputRequiredResult`, and so drop its content.
#[derive(Serialize, Deserialize)]
struct TypedResponse<T> {
    jsonrpc: String,
    id: typed::RequestId,
    result: T,
}

fn response_to(method: &str) -> Option<Codecs> {
    macro_rules! of {
        ($result:ident) => {
            [
                codec::<ours::rpc::Response<ours::$result>>(),
                codec::<rmcp::JsonRpcResponse<rmcp::$result>>(),
                codec::<TypedResponse<typed::$result>>(),
            ]
        };
    }
    Some(match method {
        "completion/complete" => of!(CompleteResult),
        "resources/read" => of!(ReadResourceResult),
        "server/discover" => of!(DiscoverResult),
        "tools/call" => of!(CallToolResult),
        "tools/list" => of!(ListToolsResult),
        _ => return None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: decode-bench TRAFFIC")?;
    let traffic = std::fs::read_to_string(path)?;
    // With the responses in between, each request would begin with a cache miss. That costs about a
    // sixth of decoding it, and varies with whatever else the machine is doing.
    let side = |first| traffic.lines().skip(first).step_by(2).collect::<Vec<_>>().join("\n");
    let (client, server) = (side(0), side(1));
    let (mut requests, mut by_method, mut by_shape) = (Vec::new(), Vec::new(), Vec::new());
    for (request, response) in client.lines().zip(server.lines()) {
        let message: Value = serde_json::from_str(request)?;
        let codecs = message["method"].as_str().and_then(response_to);
        requests.push((request, REQUEST));
        by_method.push((response, codecs.ok_or("the traffic has an unexpected method")?));
        by_shape.push((response, ANY_RESPONSE));
    }
    race("decode requests", &requests, decode)?;
    race("decode responses as any result", &by_shape, decode)?;
    race("decode responses as their method's result", &by_method, decode)?;
    race("encode requests", &requests, encode)?;
    race("encode responses", &by_method, encode)?;
    let mut encoded = requests.iter().chain(&by_method);
    encoded.try_for_each(|(line, codecs)| ensure_nothing_is_lost(line, codecs))
}

fn decode(lines: &[(&str, Codecs)], library: usize) -> serde_json::Result<f64> {
    let start = cpu_seconds();
    lines.iter().try_for_each(|(line, codecs)| (codecs[library].decode)(line))?;
    Ok(cpu_seconds() - start)
}

/// A program encodes a message that it has just made, so these are made in batches that fit the cache.
fn encode(lines: &[(&str, Codecs)], library: usize) -> serde_json::Result<f64> {
    let (mut buffer, mut seconds) = (Vec::new(), 0.0);
    for batch in lines.chunks(100) {
        let encoders = batch.iter().map(|(line, codecs)| (codecs[library].encoder)(line));
        let encoders = encoders.collect::<Result<Vec<_>, _>>()?;
        let start = cpu_seconds();
        for encode in &encoders {
            buffer.clear();
            encode(black_box(&mut buffer))?;
        }
        seconds += cpu_seconds() - start;
    }
    Ok(seconds)
}

/// A library that dropped a part of a message would have less to do.
fn ensure_nothing_is_lost(line: &str, codecs: &Codecs) -> Result<(), Box<dyn Error>> {
    for codec in codecs {
        let mut encoded = Vec::new();
        (codec.encoder)(line)?(&mut encoded)?;
        if serde_json::from_slice::<Value>(&encoded)? != line.parse::<Value>()? {
            return Err(format!("{line} came back as {}", String::from_utf8(encoded)?).into());
        }
    }
    Ok(())
}

/// The libraries take turns, so that a change in the machine's load falls on all alike.
fn race(work: &str, lines: &[(&str, Codecs)], turn: Turn) -> serde_json::Result<()> {
    let megabytes = lines.iter().map(|(line, _)| line.len()).sum::<usize>() as f64 / 1e6;
    let mut speeds: [Vec<f64>; 3] = Default::default();
    for _ in 0..ROUNDS {
        for (library, speeds) in speeds.iter_mut().enumerate() {
            speeds.push(megabytes / turn(lines, library)?);
        }
    }
    println!("{}", json!([work, speeds]));
    Ok(())
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
