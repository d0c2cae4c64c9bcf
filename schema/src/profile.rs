//! The rules of a revision that its JSON Schema does not state, read from `profiles/`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Revision, prebuilt};

/// The profile of each built-in revision, oldest first.
static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(prebuilt::profiles);

/// How a revision behaves, beyond the shape of its messages.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Profile {
    /// A definition that earlier revisions lack, which identifies the revision of a schema file.
    pub(crate) marker: String,
    /// The deprecated definitions and properties, as JSON Pointers from the table of definitions.
    pub(crate) deprecated: Vec<String>,
    /// A session opens with `initialize`. Otherwise each request carries its version and the
    /// client's capabilities in `_meta`, and a server sends no requests of its own.
    pub has_handshake: bool,
    /// Peers must, not only should, keep to the negotiated version and capabilities.
    pub has_binding_negotiation: bool,
    /// JSON-RPC batches are allowed.
    pub has_batches: bool,
    /// Every result carries `resultType`.
    pub has_result_type: bool,
    /// Capabilities may list `extensions`.
    pub has_extensions: bool,
    /// The definition of a request or notification includes `jsonrpc`, `id` and `params._meta`.
    pub has_typed_envelopes: bool,
    /// A completion request may carry `context`.
    pub has_completion_context: bool,
    /// Tools may have `outputSchema`, and their results `structuredContent`.
    pub has_structured_content: bool,
    /// The specification recommends a length and a set of characters for tool names.
    pub has_tool_name_format: bool,
    /// A tool's schema without `$schema` is JSON Schema 2020-12.
    pub has_default_dialect: bool,
    pub meta: MetaProfile,
    pub errors: ErrorProfile,
    pub http: HttpProfile,
    /// The capability that each method needs.
    #[serde(with = "crate::json_text")]
    capabilities: foldhash::HashMap<String, Requirement>,
    /// For each notification that needs a subscription, the filter key that asks for it.
    subscriptions: BTreeMap<String, String>,
    /// What to do instead, for each method that is not a message in this revision.
    replacements: BTreeMap<String, String>,
}

/// The rules for `_meta`. The keys themselves are in [`crate::meta`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct MetaProfile {
    /// Keys must be an optional prefix such as `com.example/`, followed by a name.
    pub has_key_format: bool,
    /// The keys that the revision defines.
    pub keys: Vec<String>,
    /// The key without which a request gets no log messages, if logging is opt-in.
    pub log_opt_in: Option<String>,
}

/// The rules for error responses. The codes that never change are in [`crate::code`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ErrorProfile {
    /// An error for a request whose id could not be read leaves `id` out, instead of using null.
    pub may_omit_id: bool,
    /// The code for reading a resource that does not exist.
    pub resource_not_found: i64,
    /// The code for completing an argument of a prompt that does not exist, if one is specified.
    pub unknown_completion_prompt: Option<i64>,
    /// The codes that MCP adds to JSON-RPC's, with their names.
    defined: BTreeMap<i64, String>,
    /// The codes of earlier revisions that must no longer be sent, with what to do instead.
    retired: BTreeMap<i64, String>,
    /// The range in which only the specification may define codes.
    forbidden: Option<RangeInclusive<i64>>,
    /// The range that should not be used, apart from the codes above.
    discouraged: RangeInclusive<i64>,
}

/// What a revision says about an error code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CodeStatus<'a> {
    /// JSON-RPC or this revision defines it.
    Defined,
    /// Applications may give it any meaning.
    Free,
    /// It is reserved and should not be used.
    Discouraged,
    /// It is reserved and must not be used.
    Forbidden,
    /// An earlier revision defined it, and it must no longer be used.
    Retired { replacement: &'a str },
}

/// The rules of the HTTP transport.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HttpProfile {
    /// The transport is Streamable HTTP, not the earlier HTTP with SSE.
    pub is_streamable: bool,
    /// A server may assign an `Mcp-Session-Id`.
    pub has_sessions: bool,
    /// A client may open a stream with GET, and resume one with `Last-Event-ID`.
    pub has_resumable_streams: bool,
    /// Requests carry `MCP-Protocol-Version`.
    pub has_version_header: bool,
    /// A foreign `Origin` must be refused with status 403, and not just in some way.
    pub has_origin_status: bool,
    /// Requests carry `Mcp-Method`, and tools may ask for `Mcp-Param-*` with `x-mcp-header`.
    pub has_routing_headers: bool,
    /// For each method that needs `Mcp-Name`, the parameter that the header repeats.
    name_header: BTreeMap<String, String>,
}

/// A method's capability, written as a path such as `resources.subscribe`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Requirement {
    Always(String),
    /// The first case that matches applies.
    Cases(Vec<Case>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    param: Option<String>,
    equals: Option<String>,
    needs: String,
}

/// Reads the files. Only the build script needs to.
#[cfg(any(test, not(prebuilt)))]
pub(crate) fn load_all() -> serde_json::Result<Vec<Profile>> {
    use serde::de::Error as _;

    use crate::embedded;

    let mut document = serde_json::Value::Null;
    let load = |&revision| {
        embedded::advance(&mut document, "profiles", revision)?;
        let named = |error| serde_json::Error::custom(format!("profile of {revision}: {error}"));
        Profile::deserialize(&document).map_err(named)
    };
    embedded::revisions().iter().map(load).collect()
}

impl Revision {
    /// The profile of this revision. One that is not built in takes that of the release whose
    /// definitions its schema has, or else that of the newest release before it.
    #[inline]
    pub fn profile(self) -> &'static Profile {
        &PROFILES[self.profile_index()]
    }
}

impl Profile {
    /// The capability that a call needs, as a path such as `sampling.tools`.
    ///
    /// `has_param(name, value)` says whether the call has that parameter and, if a value is given,
    /// whether the parameter is that string.
    pub fn capability_for(
        &self,
        method: &str,
        has_param: impl Fn(&str, Option<&str>) -> bool,
    ) -> Option<&str> {
        let applies = |case: &&Case| {
            case.param.as_ref().is_none_or(|param| has_param(param, case.equals.as_deref()))
        };
        match self.capabilities.get(method)? {
            Requirement::Always(capability) => Some(capability),
            Requirement::Cases(cases) => cases.iter().find(applies).map(|case| &*case.needs),
        }
    }

    /// Each notification that needs a subscription, with the filter key that asks for it.
    pub fn subscriptions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.subscriptions.iter().map(|(method, filter)| (method.as_str(), filter.as_str()))
    }

    /// Advice for a call of a method that is not a message in this revision.
    pub fn replacement_for(&self, method: &str) -> Option<&str> {
        self.replacements.get(method).map(String::as_str)
    }
}

impl ErrorProfile {
    pub fn status(&self, code: i64) -> CodeStatus<'_> {
        if crate::code::JSON_RPC.contains(&code) || self.defined.contains_key(&code) {
            CodeStatus::Defined
        } else if let Some(replacement) = self.retired.get(&code) {
            CodeStatus::Retired { replacement }
        } else if self.forbidden.as_ref().is_some_and(|range| range.contains(&code)) {
            CodeStatus::Forbidden
        } else if self.discouraged.contains(&code) {
            CodeStatus::Discouraged
        } else {
            CodeStatus::Free
        }
    }
}

impl HttpProfile {
    /// The parameter of `method` that the `Mcp-Name` header must repeat, if it needs one.
    pub fn name_param(&self, method: &str) -> Option<&str> {
        self.name_header.get(method).map(String::as_str)
    }
}
