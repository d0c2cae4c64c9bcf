//! Tells a mapping that only supplies defaults through merge keys from one that is also a message.

use crate::envelope::KEYS;

/// How a mapping is merged into another.
pub(super) struct Usage<'a> {
    /// Whether the result of the merge has a key.
    pub has_key: &'a dyn Fn(&str) -> bool,
    /// The result gets its `method` from somewhere else.
    pub replaces_method: bool,
    /// The mapping is an item of a sequence, as the messages of a conversation are.
    pub is_item: bool,
}

/// Whether a mapping with these keys is part of an envelope, and not a whole message. Its `usage` is unknown if it
/// can be merged in a later part of the file.
pub(super) fn is_template(keys: &[&str], usage: Option<Usage<'_>>) -> bool {
    let has = |key: &str| keys.contains(&key);
    let is_whole = has("method") || has("id") && (has("result") || has("error"));
    if has("jsonrpc") && !is_whole {
        return true;
    }
    let is_envelope = has("jsonrpc") || keys.iter().all(|key| KEYS.contains(key));
    let Some(usage) = usage.filter(|_| is_envelope && !keys.is_empty()) else { return false };
    let gains = |key: &str| !has(key) && (usage.has_key)(key);
    // Whether a method needs an id or parameters shows only in what is added to it.
    let is_completed = gains("id") || gains("params") && !usage.is_item;
    gains("jsonrpc") && !is_whole || has("method") && !usage.replaces_method && is_completed
}
