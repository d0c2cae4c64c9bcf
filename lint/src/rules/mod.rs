//! The rules. Each file holds one family: its documentation, then its checks.
//!
//! A check that needs only the message takes a [`Case`], and runs on any thread. A check that needs
//! the conversation keeps its own bounded state, which [`crate::conversation`] feeds in order.

pub(crate) mod capabilities;
pub(crate) mod completion;
pub(crate) mod completion_requests;
pub(crate) mod completion_texts;
pub(crate) mod continuations;
pub(crate) mod envelope;
mod expectation;
pub(crate) mod formats;
pub(crate) mod ids;
pub(crate) mod input;
pub(crate) mod leaks;
pub(crate) mod lifecycle;
pub(crate) mod meta;
pub(crate) mod methods;
pub(crate) mod notifications;
pub mod probe;
pub(crate) mod results;
pub(crate) mod sampling;
pub(crate) mod schema;
pub(crate) mod tool_results;
pub(crate) mod tools;

use mcplumb_scan::json::Json;

use crate::fault::Faults;
use crate::judge::Facts;
use crate::schemas::Standard;
use crate::{Linter, Rule};
pub use expectation::UNMET_EXPECTATION;

/// In the order of the manual.
pub static RULES: &[&Rule] = &[
    &completion::NON_STRING_COMPLETION_VALUE,
    &completion::TOO_MANY_COMPLETION_VALUES,
    &completion::INVALID_COMPLETION_TITLE,
    &completion::UNKNOWN_COMPLETION_FIELD,
    &completion::RICH_VALUE_WITHOUT_PROPOSAL,
    &completion::CONTRADICTORY_COMPLETION_COUNT,
    &completion_texts::DUPLICATE_COMPLETION_VALUE,
    &completion::COMPLETION_CURSOR,
    &completion_texts::CONTROL_CHARACTER_IN_COMPLETION,
    &completion_requests::MALFORMED_COMPLETION_REQUEST,
    &completion_requests::UNLISTED_COMPLETION_TARGET,
    &completion_requests::TITLE_SUBMITTED_AS_VALUE,
    &leaks::LEAKED_CREDENTIAL,
    &leaks::LEAKED_PERSONAL_DATA,
    &leaks::LEAKED_INTERNAL_DETAIL,
    &schema::WRONG_TYPE,
    &schema::NULL_FOR_OPTIONAL_FIELD,
    &schema::MISSING_FIELD,
    &schema::DISALLOWED_VALUE,
    &schema::MISSPELLED_FIELD,
    &schema::INVALID_IN_LATER_REVISIONS,
    &formats::INVALID_BASE64,
    &formats::INVALID_URI,
    &formats::INVALID_MIME_TYPE,
    &formats::INVALID_TIMESTAMP,
    &meta::INVALID_META_KEY,
    &meta::INVALID_TRACEPARENT,
    &results::INVALID_RESULT_TYPE,
    &results::RESERVED_ERROR_CODE,
    &results::NON_EMPTY_PING_RESULT,
    &results::REFUSED_PING,
    &continuations::ALTERED_REQUEST_STATE,
    &continuations::MIXED_CACHE_SCOPE,
    &continuations::REOPENED_TASK,
    &tools::INVALID_TOOL_NAME,
    &tools::INVALID_TOOL_SCHEMA,
    &tools::DANGLING_SCHEMA_REFERENCE,
    &tools::INVALID_HEADER_ANNOTATION,
    &tool_results::MISSING_STRUCTURED_CONTENT,
    &tool_results::MISMATCHED_STRUCTURED_CONTENT,
    &tool_results::STRUCTURED_CONTENT_WITHOUT_TEXT,
    &sampling::UNBALANCED_TOOL_USE,
    &envelope::MALFORMED_ENVELOPE,
    &envelope::RESULT_WITH_ERROR,
    &envelope::UNSUPPORTED_BATCH,
    &envelope::DUPLICATE_KEY,
    &ids::INVALID_ID,
    &ids::RETYPED_ID,
    &ids::REUSED_REQUEST_ID,
    &ids::REPLY_TO_NOTIFICATION,
    &ids::SECOND_REPLY,
    &ids::REPLY_TO_UNKNOWN_REQUEST,
    &methods::MISSPELLED_METHOD,
    &methods::METHOD_NOT_IN_REVISION,
    &methods::WRONG_SENDER,
    &lifecycle::UNKNOWN_PROTOCOL_VERSION,
    &lifecycle::MISSING_INITIALIZED,
    &lifecycle::PREMATURE_REQUEST,
    &capabilities::UNDECLARED_CAPABILITY,
    &capabilities::REQUEST_WITHOUT_CAPABILITY,
    &capabilities::UNIMPLEMENTED_CAPABILITY,
    &notifications::INVALID_PROGRESS_TOKEN,
    &notifications::STALLED_PROGRESS,
    &notifications::INVALID_CANCELLATION,
    &notifications::UNREQUESTED_NOTIFICATION,
    &probe::TITLE_NOT_MATCHED,
    &probe::UNKNOWN_REFERENCE_ACCEPTED,
    &probe::FAILED_REQUEST,
    &probe::ENDLESS_LISTING,
    &probe::INCOMPLETE_PROBE,
    &input::BROKEN_JSON,
    &input::NON_JSON_ON_STREAM,
    &input::LIMIT_EXCEEDED,
    &crate::migrate::REJECTED_BY_TARGET,
    &UNMET_EXPECTATION,
];

/// A message under judgement.
pub(crate) struct Case<'a, 'f> {
    pub linter: &'a Linter,
    /// The revision that judges it: its own or, if that is unknown, the one that it fits best.
    pub standard: &'a Standard,
    pub facts: &'a Facts<'a>,
    pub faults: &'f mut Faults<'a>,
}

/// Looks at a value that the schema has a name for. The value may not match that definition.
pub(crate) type Check = for<'a> fn(&mut Case<'a, '_>, Json<'a>);

pub(crate) fn check_for(definition: &str) -> Option<Check> {
    Some(match definition {
        "CompleteResult" => completion::check,
        "Tool" => tools::check,
        "ListToolsResult" => tools::check_list,
        "CallToolResult" => tool_results::check,
        "InputRequiredResult" => results::check_input_required,
        "CreateMessageRequest" => sampling::check,
        "ClientCapabilities" | "ServerCapabilities" => meta::check_extensions,
        "ImageContent" | "AudioContent" => formats::check_mime_type,
        "Task" | "GetTaskResult" | "CancelTaskResult" => formats::check_timestamps,
        "Annotations" => formats::check_last_modified,
        "Root" => formats::check_root,
        "Icon" => formats::check_icon,
        _ => return None,
    })
}

/// The opening of a session, for the rules' examples.
const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"editor","version":"1.0"}}}"#;
const INITIALIZE_RESULT: &str = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"completions":{},"prompts":{},"tools":{}},"serverInfo":{"name":"journal","version":"1.0"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const HANDSHAKE: &[&str] = &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED];
const STATELESS_READ: &str = r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"review","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#;
const COMPLETE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"review"},"argument":{"name":"entry","value":""}}}"#;
const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const PONG: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;
const LIST_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
