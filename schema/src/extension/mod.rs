//! Merges an extension into a core schema, so that every tool sees one protocol.
//!
//! The official extensions are generated from TypeScript. Their files repeat the core definitions
//! that they use, and do not say who sends each message, so both are worked out here.

mod copies;
mod messages;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::messages::Message;
use crate::document::{Reference, definitions, definitions_mut, rewrite_references, table_key};
use crate::methods::SENDER_UNIONS;
use crate::overlay::Change;
use crate::renames::Renames;
use crate::{Error, Revision, Schema};

/// What an extension has added to a [`Schema`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AppliedExtension {
    /// The key under which peers declare it in `capabilities.extensions`, if its file states one.
    pub identifier: Option<String>,
    pub methods: Vec<String>,
    /// The names of the definitions that it added.
    pub definitions: Vec<String>,
}

/// The keys that an extension's file may have beside those of JSON Schema.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    #[serde(rename = "extension")]
    identifier: Option<String>,
    /// The first revision that the extension is for.
    since: Option<String>,
    /// Edits to core definitions, as in an overlay.
    changes: Vec<Change>,
}

/// A built-in extension. A file that defines one of its methods is another version of it, and
/// takes from it whatever the file does not state.
pub(crate) struct Template {
    pub document: Value,
    /// The latest release with this extension.
    pub schema: Schema,
}

/// Loads the built-in extensions, which only a user's file needs.
pub(crate) type Templates<'a> = &'a dyn Fn() -> Result<Vec<Template>, Error>;

/// Whether a file is the schema of an extension, as opposed to an overlay.
pub(crate) fn is_extension(document: &Value) -> bool {
    let has = |key| document.get(key).is_some();
    has("extension") || (!has("changes") && (has("$schema") || has("$id")))
}

/// The document of `core` with the extension in it, or `None` if `core` already has a version of it.
pub(crate) fn merge(
    core: &Schema,
    label: &str,
    extension: &Value,
    templates: Templates,
) -> Result<Option<(Value, AppliedExtension)>, Error> {
    let invalid = |cause: String| Error::Addition { name: label.to_owned(), cause };
    if definitions(extension).any(|(name, _)| name == "JSONRPCMessage")
        && definitions(extension).any(|(name, _)| name == "ClientRequest")
    {
        let hint = "`mcplumb schema --overlay OLD NEW` turns an edited schema into a proposal";
        return Err(invalid(format!("this is a whole protocol schema; {hint}")));
    }
    let mut header = Header::deserialize(extension).map_err(|error| invalid(error.to_string()))?;
    header.check_revision(label, core)?;

    // A first model, in which the extension's definitions win, shows what they are.
    let mut document = core.to_json();
    definitions_mut(&mut document).retain(|name, _| !SENDER_UNIONS.contains(&name.as_str()));
    let all = definitions(extension).map(|(name, _)| (name.clone(), name.clone())).collect();
    insert(&mut document, core, extension, &all);
    let trial = Schema::from_document(label, &document)?;
    let mut messages = messages::find(&trial, extension, Some(core));
    if let Some(mut template) = messages::follow_template(&mut messages, templates)? {
        core.renames.translate(&mut template.document);
        header.fill_from(&template.document);
        header.check_revision(label, core)?;
    }
    let is_same = |other: &AppliedExtension| other.identifier == header.identifier;
    if header.identifier.is_some() && core.extensions().iter().any(is_same) {
        return Ok(None);
    }
    if let Some(Message { method, .. }) =
        messages.iter().find(|it| core.method(&it.method).is_some())
    {
        return Err(invalid(format!("it defines `{method}`, which {} already has", core.label())));
    }

    let names = copies::names(core, &trial, extension);
    let mut document = core.to_json();
    let unions = insert(&mut document, core, extension, &names);
    for message in &mut messages {
        let name = names.get(&message.definition).unwrap_or(&message.definition).clone();
        message.allow_envelope(&name, &trial, &core.renames, &mut document);
        message.definition = name;
    }
    for (union, members) in unions.into_iter().chain(messages::unlisted(&messages, "$defs")) {
        add_members(&mut document, core.renames.current(union), members).map_err(invalid)?;
    }
    header.changes.iter().try_for_each(|change| change.apply(&mut document)).map_err(invalid)?;
    let applied = AppliedExtension {
        identifier: header.identifier,
        methods: messages.into_iter().map(|message| message.method).collect(),
        definitions: names.into_values().collect(),
    };
    Ok(Some((document, applied)))
}

/// If the document is an extension on its own, adds the unions that say who sends its messages.
/// Returns whether it is one.
pub(crate) fn link_alone(
    label: &str,
    document: &mut Value,
    renames: &Renames,
    templates: Templates,
) -> Result<bool, Error> {
    if definitions(document).any(|(name, _)| SENDER_UNIONS.contains(&renames.standard(name))) {
        return Ok(document.get("extension").is_some());
    }
    let schema = Schema::from_document(label, document)?;
    let mut messages = messages::find(&schema, document, None);
    messages::follow_template(&mut messages, templates)?;
    for (union, members) in messages::unlisted(&messages, table_key(document)) {
        add_members(document, union, members)
            .map_err(|cause| Error::Addition { name: label.to_owned(), cause })?;
    }
    Ok(!messages.is_empty())
}

impl Header {
    fn fill_from(&mut self, template: &Value) {
        let template = Self::deserialize(template).unwrap_or_default();
        self.identifier = self.identifier.take().or(template.identifier);
        self.since = self.since.take().or(template.since);
        if self.changes.is_empty() {
            self.changes = template.changes;
        }
    }

    fn check_revision(&self, label: &str, core: &Schema) -> Result<(), Error> {
        let Some(since) = self.since.clone() else { return Ok(()) };
        let (name, schema) = (label.to_owned(), core.label().to_owned());
        match Revision::from_name(&since) {
            Some(first) if first <= core.revision() => Ok(()),
            Some(_) => Err(Error::ExtensionTooNew { name, since, schema }),
            None => Err(Error::Addition { name, cause: format!("`{since}` is not a revision") }),
        }
    }
}

/// Copies the definitions that `names` lists into `document`, under the names that it gives them.
/// Returns the members of the extension's own sender unions, if `names` leaves those out.
fn insert(
    document: &mut Value,
    core: &Schema,
    extension: &Value,
    names: &BTreeMap<String, String>,
) -> Vec<(&'static str, Vec<Value>)> {
    let mut extension = extension.clone();
    rewrite_references(&mut extension, &|it| {
        // A reference may also lead to the published file of the core schema.
        let name = names.get(it.name).or_else(|| Some(&core.find(it.name)?.name))?;
        Some(Reference { document: "", ..it }.with("$defs", name))
    });
    let mut unions = Vec::new();
    for (name, definition) in definitions(&extension) {
        if let Some(name) = names.get(name) {
            let mut definition = definition.clone();
            if let (Value::Object(keywords), Some(dialect)) =
                (&mut definition, extension.get("$schema"))
            {
                keywords.entry("$schema").or_insert_with(|| dialect.clone());
            }
            definitions_mut(document).insert(name.clone(), definition);
        } else if let Some(union) = SENDER_UNIONS.into_iter().find(|union| union == name) {
            let members = definition["anyOf"].as_array().cloned();
            unions.push((union, members.unwrap_or_else(|| vec![definition.clone()])));
        }
    }
    // References may lead to shared parts outside the table of definitions.
    let parts = extension.as_object().into_iter().flatten().filter(|(key, value)| {
        value.is_object() && !["$defs", "definitions"].contains(&key.as_str())
    });
    for (key, part) in parts {
        document[key] = part.clone();
    }
    unions
}

fn add_members(document: &mut Value, union: &str, members: Vec<Value>) -> Result<(), String> {
    let empty = || json!({"anyOf": []});
    definitions_mut(document).entry(union).or_insert_with(empty);
    Change::add_members(union, members).apply(document)
}
