//! Names in C#'s style.

use heck::ToUpperCamelCase;

use crate::words::has_word;

/// What the printed files refer to, which a type in their namespace would hide, and the members
/// that `Codecs` inherits.
pub const RESERVED: &[&str] = &[
    "Checks",
    "CodecFactory",
    "Codecs",
    "Equals",
    "Finalize",
    "GetHashCode",
    "GetType",
    "ICodec",
    "ITyped",
    "Json",
    "JsonConverterAttribute",
    "JsonElement",
    "JsonEncodedText",
    "JsonInput",
    "JsonNull",
    "JsonNumber",
    "JsonOutput",
    "JsonTokenType",
    "Keys",
    "MemberwiseClone",
    "Never",
    "ObsoleteAttribute",
    "ReferenceEquals",
    "System",
    "ToString",
    "Utf8JsonReader",
    "Utf8JsonWriter",
    "ValidationException",
    "Values",
    "Wire",
];

pub const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const \
    continue decimal default delegate do double else enum event explicit extern false finally fixed \
    float for foreach goto if implicit in int interface internal is lock long namespace new null \
    object operator out override params private protected public readonly ref return sbyte sealed \
    short sizeof stackalloc static string struct switch this throw true try typeof uint ulong \
    unchecked unsafe ushort using virtual void volatile while";

/// The members that every record has or may not have, and a class that an initializer names.
const TAKEN: &str = "Clone Equals EqualityContract Finalize GetHashCode GetType JsonNumber \
    MemberwiseClone PrintMembers ReferenceEquals ToString";

/// The name of a property of the type `owner`.
pub fn member(owner: &str, name: &str) -> String {
    let name = name.to_upper_camel_case();
    if name == owner || has_word(TAKEN, &name) { name + "_" } else { name }
}

/// The name of an open enumeration's value, beside the struct's own members.
pub fn known_value(owner: &str, name: &str) -> String {
    let is_taken = matches!(name, "Value" | "IsKnown" | "Deconstruct");
    if is_taken { format!("{name}_") } else { member(owner, name) }
}

/// The property of a record that wraps one value.
pub fn wrapped(owner: &str) -> String {
    member(owner, "Value")
}
