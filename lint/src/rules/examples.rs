//! Messages that the examples of several rules share.

pub const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"editor","version":"1.0"}}}"#;
pub const INITIALIZE_RESULT: &str = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"completions":{},"prompts":{},"tools":{}},"serverInfo":{"name":"journal","version":"1.0"}}}"#;
pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
pub const HANDSHAKE: &[&str] = &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED];
pub const STATELESS_READ: &str = r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"review","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#;
pub const COMPLETE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"review"},"argument":{"name":"entry","value":""}}}"#;
pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
pub const PONG: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;
pub const LIST_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
pub const FIND_BOOK: &str = r#"{"name":"find_book","inputSchema":{"type":"object"}}"#;
pub const DISCOVER: &str = r#"{"jsonrpc":"2.0","id":0,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#;
pub const DISCOVER_RESULT: &str = r#"{"jsonrpc":"2.0","id":0,"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"logging":{},"tools":{"listChanged":true}},"ttlMs":0,"cacheScope":"public"}}"#;
/// A result of `initialize` from a server that runs tool calls as tasks.
pub const TASKS_OFFERED: &str = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"tasks":{"cancel":{},"requests":{"tools":{"call":{}}}}},"serverInfo":{"name":"journal","version":"1.0"}}}"#;
pub const CALL_AS_TASK: &str =
    r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"count","task":{}}}"#;
pub const TASK_CREATED: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"task":{"taskId":"t1","status":"working","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}}"#;

/// A recording's entry from `$from` in HTTP exchange `$exchange`, with these further members.
macro_rules! entry {
    ($from:literal, $exchange:literal, $($members:expr),+) => {
        concat!(r#"{"time":"2026-10-05T09:14:03Z","session":"a","from":""#, $from, r#"","exchange":"#, $exchange, ",", $($members),+, "}")
    };
}

/// The two entries of a POST with these headers and this message.
macro_rules! post {
    ($exchange:literal, $headers:literal, $message:expr) => {
        concat!(
            $crate::rules::examples::entry!("client", $exchange, r#""http":{"method":"POST","url":"http://localhost:3000","headers":{"accept":"application/json, text/event-stream""#, $headers, "}}"),
            "\n",
            $crate::rules::examples::entry!("client", $exchange, r#""message":"#, $message)
        )
    };
}

/// The entries of a response with this status, and with no body or one message as JSON.
macro_rules! response {
    ($exchange:literal, $status:literal) => {
        $crate::rules::examples::entry!(
            "server",
            $exchange,
            r#""http":{"status":"#,
            $status,
            r#","headers":{},"body":"empty"}"#
        )
    };
    ($exchange:literal, $status:literal, $message:expr) => {
        concat!(
            $crate::rules::examples::entry!(
                "server",
                $exchange,
                r#""http":{"status":"#,
                $status,
                r#","headers":{"content-type":"application/json"},"body":"json"}"#
            ),
            "\n",
            $crate::rules::examples::entry!("server", $exchange, r#""message":"#, $message)
        )
    };
}

/// A request that the probe sent on stdio with this purpose.
macro_rules! probed {
    ($purpose:literal, $message:expr) => {
        concat!(
            r#"{"time":"2026-10-05T09:14:03Z","session":"a","from":"client","purpose":""#,
            $purpose,
            r#"","message":"#,
            $message,
            "}"
        )
    };
}

/// The server's answer to a [`probed`] request.
macro_rules! answer {
    ($id:literal, $member:literal) => {
        concat!(r#"{"time":"2026-10-05T09:14:03Z","session":"a","from":"server","message":{"jsonrpc":"2.0","id":"#, $id, ",", $member, "}}")
    };
}

pub(super) use {answer, entry, post, probed, response};

pub const POST_PING: &str = post!(1, "", r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#);
pub const HTTP_PONG: &str = response!(1, 200, r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
