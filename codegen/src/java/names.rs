//! Names in Java's style.

use heck::{ToLowerCamelCase, ToShoutySnakeCase};

use crate::words::has_word;

/// The classes that `Types.java` refers to, which a nested type would hide.
pub const RESERVED: &[&str] = &[
    "Boolean",
    "Codec",
    "Codecs",
    "Deprecated",
    "JsonNode",
    "Known",
    "List",
    "Map",
    "NullNode",
    "Number",
    "Optional",
    "Override",
    "String",
    "Typed",
    "Types",
    "Unknown",
    "Values",
    "Void",
];

pub const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue \
    default do double else enum extends false final finally float for goto if implements import \
    instanceof int interface long native new null package private protected public return short \
    static strictfp super switch synchronized this throw throws transient true try void volatile \
    while";

/// The methods that every record has, and a word that cannot start a statement.
const TAKEN: &str = "clone finalize getClass hashCode notify notifyAll toJson toString wait yield";

/// The name of a record's component.
pub fn component(name: &str) -> String {
    let name = name.to_lower_camel_case();
    let is_taken = has_word(KEYWORDS, &name) || has_word(TAKEN, &name);
    if is_taken { name + "_" } else { name }
}

/// The variable that holds a component while it is decoded, beside the decoder's own.
pub fn local(name: &str) -> String {
    let name = component(name);
    let is_taken = matches!(name.trim_end_matches(char::is_numeric), "in" | "key" | "e");
    if is_taken { name + "_" } else { name }
}

pub fn constant(name: &str) -> String {
    let name = name.to_shouty_snake_case();
    if name == "CODEC" { name + "_" } else { name }
}
