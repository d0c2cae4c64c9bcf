//! Tells MCP from other JSON by its shape, where no request says what a value is.

use std::path::Path;

use mcplumb_scan::Surroundings;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Revision, Side, meta, method};

use crate::envelope::Envelope;
use crate::schemas::Schemas;
use crate::syntax::starts_with_date;
use crate::typo::is_typo_of;

/// The result of one method.
pub(crate) struct ResultShape {
    pub method: &'static str,
    pub sender: Side,
    /// The member that sets this result apart.
    key: &'static str,
    /// Its other members, beside those of every result.
    others: &'static [&'static str],
    /// Whether that member's content leaves no doubt.
    is_distinctive: fn(Json<'_>) -> bool,
}

/// How many keys of a project's own a value may have, and still be taken for MCP.
const MAX_EXTRA_KEYS: usize = 2;
const COMMON: [&str; 5] = ["_meta", "resultType", "nextCursor", "ttlMs", "cacheScope"];

const fn shape(
    method: &'static str,
    key: &'static str,
    others: &'static [&'static str],
    is_distinctive: fn(Json<'_>) -> bool,
) -> ResultShape {
    ResultShape { method, sender: Side::Server, key, others, is_distinctive }
}

const fn from_client(shape: ResultShape) -> ResultShape {
    ResultShape { sender: Side::Client, ..shape }
}

static SHAPES: [ResultShape; 13] = [
    shape(method::COMPLETE, "completion", &[], |it| it.get("values").is_some()),
    from_client(shape(method::CREATE_MESSAGE, "model", &["role", "content", "stopReason"], |_| {
        false
    })),
    shape(
        method::CALL_TOOL,
        "content",
        &["isError", "structuredContent", "is_error", "structured_content", "meta"],
        |it| it.items().any(is_content),
    ),
    shape(method::LIST_TOOLS, "tools", &[], |it| it.items().any(is_tool)),
    shape(method::READ_RESOURCE, "contents", &[], |it| has_item(it, "uri", &["text", "blob"])),
    shape(method::LIST_RESOURCES, "resources", &[], |it| has_item(it, "uri", &["mimeType"])),
    shape(method::LIST_RESOURCE_TEMPLATES, "resourceTemplates", &[], |it| {
        has_item(it, "name", &["uriTemplate"])
    }),
    shape(method::LIST_PROMPTS, "prompts", &[], |it| has_item(it, "name", &["arguments"])),
    shape(method::GET_PROMPT, "messages", &["description"], |it| {
        it.items().any(|message| message.get("content").is_some_and(is_content))
    }),
    shape(
        method::INITIALIZE,
        "protocolVersion",
        &["capabilities", "serverInfo", "instructions"],
        |_| false,
    ),
    shape(method::DISCOVER, "supportedVersions", &["capabilities", "instructions"], |_| false),
    from_client(shape(method::LIST_ROOTS, "roots", &[], |_| false)),
    from_client(shape(method::ELICIT, "action", &["content"], |_| false)),
];

const PROMPT_MEMBERS: [&str; 6] = ["name", "title", "description", "arguments", "icons", "_meta"];
const TOOL_MEMBERS: [&str; 9] = [
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
    "annotations",
    "execution",
    "icons",
    "_meta",
];

impl ResultShape {
    pub fn exists_for(method: &str) -> bool {
        SHAPES.iter().any(|shape| shape.method == method)
    }

    pub fn is_empty(value: Json<'_>) -> bool {
        value.kind() == Kind::Object && only_keys(value, |key| COMMON.contains(&key))
    }

    /// The result that `value` has the members of, and no others.
    fn exactly(value: Json<'_>) -> Option<&'static Self> {
        // One key of its own rules out nearly every shape.
        let mut keys = value.members().filter_map(|(key, _)| key.as_str());
        let own = keys.find(|key| !COMMON.contains(&&**key))?;
        let mut candidates = SHAPES.iter().filter(|it| it.key == own || it.others.contains(&&*own));
        candidates
            .find(|it| value.get(it.key).is_some() && only_keys(value, |key| it.has_member(key)))
    }

    fn has_member(&self, key: &str) -> bool {
        key == self.key || self.others.contains(&key) || COMMON.contains(&key)
    }

    /// The result that `value` most resembles, given that it is MCP.
    pub fn nearest(value: Json<'_>) -> Option<&'static Self> {
        let resembles = |shape: &&Self| value.get(shape.key).is_some_and(shape.is_distinctive);
        let is_handshake =
            |shape: &&Self| shape.method == method::INITIALIZE && value.get(shape.key).is_some();
        let resembling = || SHAPES.iter().find(|it| resembles(it) || is_handshake(it));
        Self::exactly(value).or_else(resembling).or_else(|| Self::opening(value))
    }

    /// The result that `value` is beyond doubt, even without an envelope.
    pub fn certainly(value: Json<'_>) -> Option<&'static Self> {
        let completion = || {
            let values = value.get("completion")?.get("values")?;
            SHAPES.first().filter(|_| values.kind() == Kind::Array)
        };
        let exact = Self::exactly(value).filter(|shape| {
            let is_distinctive = |member: Json<'_>| {
                // Alone, these keys also fit chat messages, rich text and manifests.
                let is_common =
                    value.len() == 1 && member.items().any(|it| is_foreign(shape.key, it));
                (shape.is_distinctive)(member) && !is_common
            };
            value.get(shape.key).is_some_and(is_distinctive)
        });
        exact.or_else(completion).or_else(|| {
            Self::opening(value).filter(|shape| {
                let is_extra = |(key, _): &(Json<'_>, _)| {
                    key.as_str().is_none_or(|key| !shape.has_member(&key))
                };
                value.members().filter(is_extra).count() <= MAX_EXTRA_KEYS
            })
        })
    }

    /// The result of `initialize` or `server/discover`, which has capabilities beside versions.
    fn opening(value: Json<'_>) -> Option<&'static Self> {
        value.get("capabilities")?;
        let name = match (value.get("protocolVersion"), value.get("supportedVersions")) {
            (Some(version), _) if is_data(version) && value.get("serverInfo").is_some() => {
                method::INITIALIZE
            }
            (_, Some(versions)) if is_date(versions) || versions.items().any(is_date) => {
                method::DISCOVER
            }
            _ => return None,
        };
        SHAPES.iter().find(|shape| shape.method == name)
    }

    /// The result that `value` is, in a JSON-RPC response of an unknown protocol.
    pub fn probably(value: Json<'_>) -> Option<&'static Self> {
        Self::nearest(value).filter(|shape| match (shape.key, value.get(shape.key)) {
            // A language server's hover has `contents` too, and other protocols number their versions.
            ("contents", Some(contents)) => (shape.is_distinctive)(contents),
            ("protocolVersion", Some(version)) => {
                is_date(version) || value.get("serverInfo").is_some()
            }
            _ => true,
        })
    }
}

/// Whether an item of the list under `key` has the marks of another format.
fn is_foreign(key: &str, item: Json<'_>) -> bool {
    match key {
        "content" => !is_content(item),
        "prompts" => !only_keys(item, |key| PROMPT_MEMBERS.contains(&key)),
        "resources" => item.get("name").is_none(),
        _ => false,
    }
}

/// The `properties` of a JSON Schema have the keys of what it describes, with an object for each.
fn is_data(value: Json<'_>) -> bool {
    value.kind() != Kind::Object
}

fn only_keys(value: Json<'_>, is_known: impl Fn(&str) -> bool) -> bool {
    value.members().all(|(key, _)| key.as_str().is_some_and(|key| is_known(&key)))
}

fn has_item(list: Json<'_>, key: &str, and_any_of: &[&str]) -> bool {
    list.items()
        .any(|it| it.get(key).is_some() && and_any_of.iter().any(|key| it.get(key).is_some()))
}

fn is_content(block: Json<'_>) -> bool {
    let marks = [
        ("text", "text"),
        ("image", "data"),
        ("audio", "data"),
        ("resource", "resource"),
        ("resource_link", "uri"),
    ];
    let Some((_, payload)) =
        block.get("type").and_then(|tag| marks.iter().find(|(kind, _)| tag.is_str(kind)))
    else {
        return false;
    };
    let is_misspelt =
        |(key, _): (Json<'_>, _)| key.as_str().is_some_and(|it| is_typo_of(&it, payload));
    block.get(payload).is_some() || block.members().any(is_misspelt)
}

/// Other APIs have tools with an `inputSchema` too. Those wrap it in `json`, or have many other members.
pub(crate) fn is_tool(value: Json<'_>) -> bool {
    let is_schema = |schema: Json<'_>| match schema.kind() {
        Kind::Object => schema.get("json").is_none(),
        kind => kind == Kind::Null,
    };
    let is_extra = |(key, _): &(Json<'_>, _)| !TOOL_MEMBERS.iter().any(|name| key.is_str(name));
    value.get("inputSchema").is_some_and(is_schema)
        && value.get("name").is_some_and(is_data)
        && value.members().filter(is_extra).count() <= MAX_EXTRA_KEYS
}

/// The method of a result that is a task of 2025-11-25, or lists some. Several methods share these shapes, so they
/// cannot pair a result with its request.
pub(crate) fn task_method(result: Json<'_>) -> Option<&'static str> {
    let is_task = |it: Json<'_>| it.get("taskId").is_some() && it.get("ttl").is_some();
    match (result.get("resultType"), result.get("task"), result.get("tasks")) {
        (Some(_), ..) => None,
        (_, Some(task), _) => is_task(task).then_some(method::CALL_TOOL),
        (_, _, Some(tasks)) => tasks.items().any(is_task).then_some(method::LIST_TASKS),
        _ => is_task(result).then_some(method::GET_TASK),
    }
}

fn is_date(value: Json<'_>) -> bool {
    value.as_str().is_some_and(|text| text.len() == 10 && starts_with_date(&text))
}

/// Whether a call of one of MCP's methods is MCP's. A few names serve other protocols too.
pub(crate) fn is_mcp_call(name: &str, call: &Envelope<'_>) -> Option<bool> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| call.param(key).is_some());
    match name {
        method::INITIALIZE if call.param("protocolVersion").is_some_and(is_date) => Some(true),
        method::INITIALIZE
            if has_any(&["processId", "rootUri", "rootPath", "clientCapabilities"]) =>
        {
            Some(false)
        }
        // No other protocol's `initialize` is valid without parameters either.
        method::INITIALIZE if call.params.is_none_or(Json::is_empty) => Some(true),
        // Agents' protocols have a `clientInfo` too, but number their versions or have none.
        method::INITIALIZE => {
            let version = call.param("protocolVersion").map(Json::kind);
            let is_like_mcp = has_any(&["capabilities"]) || version == Some(Kind::String);
            (has_any(&["clientInfo"]) && is_like_mcp).then_some(true)
        }
        method::PING => None,
        _ if call.meta(meta::PROTOCOL_VERSION).is_some() => Some(true),
        _ if name.starts_with("tasks/") => has_any(&["taskId", "cursor"]).then_some(true),
        _ => Some(true),
    }
}

/// Whether text that does not parse was meant as MCP.
pub(crate) fn mentions_mcp(text: &str, schemas: &Schemas) -> bool {
    let has = |word: &str| text.contains(word);
    let methods = || schemas.all().flat_map(|standard| standard.schema.methods());
    let marks = [
        "completion",
        "protocolVersion",
        "inputSchema",
        "structuredContent",
        "isError",
        "resultType",
    ];
    (has("\"completion\"") && has("\"values\""))
        || (has("jsonrpc")
            && (marks.into_iter().any(has)
                || methods().any(|it| it.name.contains('/') && has(&it.name))))
}

/// Every result or tool that [`is_bare`] recognises by its shape has one of these keys.
pub(crate) fn bare_keys() -> Vec<&'static str> {
    SHAPES.iter().map(|shape| shape.key).chain(["inputSchema"]).collect()
}

/// Whether an object with no `jsonrpc` member is worth checking.
pub(crate) fn is_bare(
    schemas: &Schemas,
    folder: Option<&TypeFolder<'_>>,
    value: Json<'_>,
    Surroundings { depth, in_block, .. }: Surroundings,
) -> bool {
    let envelope = Envelope::of(value);
    if depth == 0 && folder.is_some_and(|folder| folder.holds(&envelope)) {
        return true;
    }
    if envelope.is_absent() {
        return is_tool(value) || ResultShape::certainly(value).is_some();
    }
    // Deeper in a record, `id` and `method` are a logger's summary of a message.
    let is_whole = depth == 0 || envelope.params.is_some() && (envelope.id.is_none() || in_block);
    match envelope.method.and_then(|method| method.as_str()) {
        Some(method) => {
            is_whole && envelope.result.is_none() && schemas.method(&method, None).is_some()
        }
        None => depth == 0 && envelope.id.is_some() && envelope.result.or(envelope.error).is_some(),
    }
}

/// The folder that a file is in, where that is named after a definition.
pub(crate) struct TypeFolder<'a> {
    pub definition: &'a str,
    /// From a path like `2026-07-28/examples/Tool/`.
    pub revision: Option<Revision>,
    /// Any project may have a folder called `Icon` or `Error`.
    is_certain: bool,
    schemas: &'a Schemas,
}

impl<'a> TypeFolder<'a> {
    pub fn of(file: &'a Path, schemas: &'a Schemas) -> Option<Self> {
        let mut folders = file.iter().rev().skip(1).map(|name| name.to_str().unwrap_or_default());
        let definition = folders.next().filter(|name| name.starts_with(char::is_uppercase))?;
        schemas.all().find_map(|standard| standard.schema.find(definition))?;
        let in_examples = folders.next() == Some("examples");
        let revision =
            folders.next().filter(|_| in_examples).and_then(|it| schemas.revision_named(it));
        let is_certain = in_examples || definition[1..].contains(char::is_uppercase);
        (file.extension()? == "json").then_some(Self { definition, revision, is_certain, schemas })
    }

    /// Whether a value is an example of the definition. A whole message may stand beside examples of its parts.
    pub fn holds(&self, value: &Envelope<'_>) -> bool {
        let mut objects = (self.schemas.all())
            .filter_map(|it| it.schema.object(&it.schema.find(self.definition)?.node));
        match value.jsonrpc {
            Some(_) => self.is_certain && objects.any(|it| it.property("jsonrpc").is_some()),
            None => {
                self.is_certain
                    || objects.any(|it| only_keys(value.root, |key| it.property(key).is_some()))
            }
        }
    }
}
