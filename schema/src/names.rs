//! The protocol's fixed names, each spelled once.

/// The methods that code treats specially. [`Schema::methods`](crate::Schema::methods) lists all.
pub mod method {
    pub const INITIALIZE: &str = "initialize";
    pub const PING: &str = "ping";
    pub const DISCOVER: &str = "server/discover";
    pub const LISTEN: &str = "subscriptions/listen";
    pub const COMPLETE: &str = "completion/complete";
    pub const SET_LOG_LEVEL: &str = "logging/setLevel";

    pub const LIST_TOOLS: &str = "tools/list";
    pub const CALL_TOOL: &str = "tools/call";
    pub const LIST_PROMPTS: &str = "prompts/list";
    pub const GET_PROMPT: &str = "prompts/get";
    pub const LIST_RESOURCES: &str = "resources/list";
    pub const LIST_RESOURCE_TEMPLATES: &str = "resources/templates/list";
    pub const READ_RESOURCE: &str = "resources/read";
    pub const SUBSCRIBE: &str = "resources/subscribe";
    pub const UNSUBSCRIBE: &str = "resources/unsubscribe";

    pub const CREATE_MESSAGE: &str = "sampling/createMessage";
    pub const ELICIT: &str = "elicitation/create";
    /// The methods with which a server lists what it offers, page by page.
    pub const LISTINGS: [&str; 4] =
        [LIST_TOOLS, LIST_PROMPTS, LIST_RESOURCES, LIST_RESOURCE_TEMPLATES];
    pub const LIST_ROOTS: &str = "roots/list";

    pub const GET_TASK: &str = "tasks/get";
    pub const GET_TASK_RESULT: &str = "tasks/result";
    pub const LIST_TASKS: &str = "tasks/list";
    pub const CANCEL_TASK: &str = "tasks/cancel";

    pub const INITIALIZED: &str = "notifications/initialized";
    pub const CANCELLED: &str = "notifications/cancelled";
    pub const PROGRESS: &str = "notifications/progress";
    pub const LOG_MESSAGE: &str = "notifications/message";
    pub const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
    pub const PROMPTS_CHANGED: &str = "notifications/prompts/list_changed";
    pub const RESOURCES_CHANGED: &str = "notifications/resources/list_changed";
    pub const ELICITATION_COMPLETE: &str = "notifications/elicitation/complete";
    pub const TASK_STATUS: &str = "notifications/tasks/status";
    /// The tasks extension's successor to [`TASK_STATUS`].
    pub const TASK_CHANGED: &str = "notifications/tasks";
    pub const SUBSCRIPTION_ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
}

/// Keys of `_meta`. A revision's [profile](crate::MetaProfile) says which of them it defines.
pub mod meta {
    pub const PROGRESS_TOKEN: &str = "progressToken";
    pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
    pub const TRACEPARENT: &str = "traceparent";
}

/// Error codes. A revision's [profile](crate::ErrorProfile) says which of them it allows.
pub mod code {
    pub const PARSE_ERROR: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL_ERROR: i64 = -32603;
    /// The codes that JSON-RPC itself defines.
    pub const JSON_RPC: [i64; 5] =
        [PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR];

    pub const HEADER_MISMATCH: i64 = -32020;
    pub const MISSING_CLIENT_CAPABILITY: i64 = -32021;
    pub const UNSUPPORTED_PROTOCOL_VERSION: i64 = -32022;
    /// The codes that only a server without a handshake sends.
    pub const STATELESS: [i64; 3] =
        [HEADER_MISMATCH, MISSING_CLIENT_CAPABILITY, UNSUPPORTED_PROTOCOL_VERSION];
}
