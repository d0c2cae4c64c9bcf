//! Names in Go's style.

use heck::ToSnakeCase;

use crate::words::has_word;

/// What the hand-written files export.
pub const RESERVED: &[&str] = &[
    "CheckStrict",
    "CodeInternalError",
    "CodeInvalidParams",
    "CodeInvalidRequest",
    "CodeMethodNotFound",
    "CodeParseError",
    "DecodeClientMessage",
    "DecodeError",
    "DecodeServerMessage",
    "ErrInvalidParams",
    "ErrInvalidRequest",
    "ErrInvalidResponse",
    "ErrNotJSON",
    "ErrUnknownMethod",
    "Float",
    "Int",
    "Integer",
    "MethodInfo",
    "Methods",
    "Null",
    "Number",
    "ProtocolVersion",
    "ProtocolVersions",
    "Ptr",
    "RPCErrorResponse",
    "RPCMessage",
    "RPCNotification",
    "RPCRequest",
    "RPCResponse",
    "ToolInfo",
    "Tools",
    "ValidationError",
];

const INITIALISMS: &str = "api html http id ip json jsonrpc mime rpc sql ttl ui uri url uuid xml";

/// The methods of every type.
const METHODS: &[&str] = &["MarshalJSON", "UnmarshalJSON"];

/// Methods that `fmt` calls, or whose signatures `go vet` knows.
const WELL_KNOWN: &str = "Error Format GoString GobDecode GobEncode MarshalXML ReadByte ReadRune \
    String UnmarshalXML UnreadByte UnreadRune WriteByte";

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go \
    goto if import interface map package range return select struct switch type var";

pub fn is_package(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !has_word(KEYWORDS, name)
}

/// `MIMEType` for `mime_type`.
pub fn exported(name: &str) -> String {
    let word = |word: &str| {
        let is_initialism = has_word(INITIALISMS, word);
        let (capitals, rest) = word.split_at(if is_initialism { word.len() } else { 1 });
        capitals.to_ascii_uppercase() + rest
    };
    name.to_snake_case().split('_').map(word).collect()
}

/// The name of a field, or of a union's member.
pub fn field(name: String) -> String {
    if METHODS.contains(&name.as_str()) { name + "_" } else { name }
}

/// The name of the method that returns a constant property.
pub fn getter(name: String) -> String {
    if has_word(WELL_KNOWN, &name) { name + "_" } else { field(name) }
}
