//! Finds an extension's messages, and completes what its file leaves unsaid about them.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::{Template, Templates};
use crate::document::{definitions, definitions_mut, reference};
use crate::methods::{sender_union, stem};
use crate::renames::Renames;
use crate::{Error, MethodKind, Node, Schema, Side};

/// A request or notification that an extension defines.
pub(super) struct Message {
    pub method: String,
    pub definition: String,
    kind: MethodKind,
    /// The senders to list it for. There are none if the file's own unions list it.
    unlisted_senders: Vec<Side>,
}

/// The messages that `extension` defines, without its copies of core messages.
pub(super) fn find(schema: &Schema, extension: &Value, core: Option<&Schema>) -> Vec<Message> {
    let stated: HashSet<_> = definitions(extension).map(|(name, _)| name.as_str()).collect();
    let mut messages = Vec::new();
    for (method, definition) in schema.messages() {
        let name = definition.name.as_str();
        let listed = schema.method(method);
        let is_copy = listed.is_some_and(|it| it.kind == MethodKind::InputRequest)
            || core.is_some_and(|core| {
                core.messages().any(|it| (it.0, &*it.1.name) == (method, name))
            });
        if is_copy || !stated.contains(name) {
            continue;
        }
        let is_notification = name.ends_with("Notification")
            || (!name.ends_with("Request") && method.contains("notifications/"));
        let by_name = if is_notification { MethodKind::Notification } else { MethodKind::Request };
        messages.push(Message {
            method: method.to_owned(),
            definition: name.to_owned(),
            kind: listed.map_or(by_name, |method| method.kind),
            unlisted_senders: match listed {
                Some(_) => Vec::new(),
                None => vec![Side::Client, Side::Server],
            },
        });
    }
    messages
}

/// Finds the built-in extension that these messages are a version of, and takes their senders
/// from it.
pub(super) fn follow_template(
    messages: &mut [Message],
    templates: Templates,
) -> Result<Option<Template>, Error> {
    if messages.is_empty() {
        return Ok(None);
    }
    let found = templates()?.into_iter().find(|template| {
        let mut methods = template.schema.extensions().iter().flat_map(|it| &it.methods);
        methods.any(|method| messages.iter().any(|message| message.method == *method))
    });
    for message in messages {
        if let Some(known) = found.as_ref().and_then(|it| it.schema.method(&message.method)) {
            message.unlisted_senders.retain(|sender| known.senders.contains(sender));
        }
    }
    Ok(found)
}

/// The references that each sender's union lacks.
pub(super) fn unlisted(messages: &[Message], table: &str) -> BTreeMap<&'static str, Vec<Value>> {
    let mut unions = BTreeMap::<_, Vec<_>>::new();
    for Message { definition, kind, unlisted_senders, .. } in messages {
        for union in unlisted_senders.iter().filter_map(|sender| sender_union(*sender, *kind)) {
            unions.entry(union).or_default().push(reference(table, definition));
        }
    }
    unions
}

impl Message {
    /// Declares what every message has on the wire, if the definition states only `method` and
    /// `params`. Without this, a closed definition would reject every real message.
    pub(super) fn allow_envelope(
        &self,
        name: &str,
        trial: &Schema,
        renames: &Renames,
        document: &mut Value,
    ) {
        let Some(stated) = trial.find(&self.definition) else { return };
        let Some(object) = trial.object(&stated.node) else { return };
        let is_closed = |node: &Node| trial.object(node).is_some_and(|it| it.is_closed());
        let meta = || json!({"description": "Metadata about this message.", "type": "object"});
        if object.property("params").is_some_and(|params| is_closed(&params.node)) {
            let mut pointer = format!("/$defs/{name}/properties/params");
            if let Some(target) = document.pointer(&format!("{pointer}/$ref")) {
                pointer = target.as_str().unwrap_or_default().trim_start_matches('#').to_owned();
            }
            if let Some(params) = document.pointer_mut(&pointer) {
                declare(params, "_meta", meta(), false);
            }
        }
        let table = definitions_mut(document);
        let common_params = renames.current("RequestParams");
        let has_common_params = table.contains_key(common_params);
        let Some(message) = table.get_mut(name) else { return };
        if object.property("jsonrpc").is_some() {
            // The message builds on the core's envelope, so the core's rules for `_meta` hold.
            let params = object.property("params").and_then(|it| trial.object(&it.node));
            if params.is_some_and(|params| params.property("_meta").is_none())
                && self.kind == MethodKind::Request
                && has_common_params
                && let Value::Object(keywords) = message
                && let Value::Array(bases) = keywords.entry("allOf").or_insert_with(|| json!([]))
            {
                let params = reference("$defs", common_params);
                bases.push(json!({"type": "object", "properties": {"params": params}}));
            }
            return;
        }
        let version = json!({"description": "The version of JSON-RPC.", "const": "2.0"});
        declare(message, "jsonrpc", version, true);
        if self.kind == MethodKind::Notification {
            return;
        }
        let id = format!("#/$defs/{}", renames.current("RequestId"));
        let id = json!({"description": "Pairs the request with its response.", "$ref": id});
        declare(message, "id", id, true);
        // Its result does not build on the core's either, and may be missing altogether.
        let result_name = format!("{}Result", stem(name));
        let any = || json!({"description": format!("The result of `{}`.", self.method), "type": "object"});
        let result = table.entry(result_name).or_insert_with(any);
        if result["additionalProperties"] == false {
            let tag = json!({"description": "The kind of result.", "type": "string"});
            declare(result, "_meta", meta(), false);
            declare(result, "resultType", tag, false);
        }
    }
}

/// Adds a property to an object's schema, unless it has one of that name.
fn declare(schema: &mut Value, name: &str, property: Value, is_required: bool) {
    let Value::Object(keywords) = schema else { return };
    keywords.entry("type").or_insert_with(|| "object".into());
    if let Value::Object(properties) = keywords.entry("properties").or_insert_with(|| json!({}))
        && !properties.contains_key(name)
    {
        properties.insert(name.to_owned(), property);
        if is_required
            && let Value::Array(required) = keywords.entry("required").or_insert_with(|| json!([]))
        {
            required.push(name.into());
        }
    }
}
