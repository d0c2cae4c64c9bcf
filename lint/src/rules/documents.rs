//! Examples that readers will copy.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Object, Schema, meta};

use crate::context::{MessageContext, RuleContext};
use crate::fit::Fit;
use crate::registry::Registry;
use crate::rule::{Rule, Severity};
use crate::validate::Role;
use crate::wording::quote;

static UNDECLARED_FIELD: Rule = Rule {
    name: "undeclared-field",
    severity: Severity::Warning,
    what: "An example has a field that the schema does not declare. This applies to documents in a \
           folder that is named after a revision, and to files in `examples` folders.",
    why: "The schema allows extra fields, but receivers ignore them. In an example, such a field is \
          usually misplaced, outdated or from another revision.",
    clause: "the schema of the example's revision",
    example: None,
};

static EXAMPLE_OF_OTHER_REVISION: Rule = Rule {
    name: "example-of-other-revision",
    severity: Severity::Warning,
    what: "A document is in a folder that is named after one revision, but an example in it names \
           another as its protocol version.",
    why: "The example was probably copied from an earlier revision and not updated.",
    clause: "none: this compares the document with its folder",
    example: None,
};

pub(crate) static INVALID_DIRECTIVE: Rule = Rule {
    name: "invalid-directive",
    severity: Severity::Error,
    what: "A `mcplumb:` comment in a document names an unknown setting, type, revision or rule.",
    why: "The block below it would not be checked as its author intended.",
    clause: "none: this is the tool's own syntax",
    example: None,
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&UNDECLARED_FIELD]).on_role(check_field);
    registry.rules(&[&EXAMPLE_OF_OTHER_REVISION]).on_message(check_version);
    registry.rules(&[&INVALID_DIRECTIVE]);
}

fn check_field(cx: &mut RuleContext<'_, '_>, role: &Role<'_>, key: Json<'_>) {
    if let Role::Undeclared(object) = role
        && cx.diagnostics.policy.as_ref().is_some_and(|policy| policy.is_reference)
        && !is_open_by_design(cx, object, key)
        && !is_in_sibling(&cx.schema.schema, object, key)
        && !is_in_some_revision(cx, key)
    {
        let message = format!("{} does not declare {} here", cx.schema.revision, quote(key));
        cx.report(&UNDECLARED_FIELD, key, message, "move or remove it").fallback();
    }
}

/// Whether the key is in a JSON Schema, in `_meta`, or in a result that declares no fields of its own.
fn is_open_by_design(cx: &RuleContext<'_, '_>, object: &Object, key: Json<'_>) -> bool {
    let is_generic = object.properties.iter().all(|it| matches!(&*it.name, "_meta" | "resultType"));
    let is_around = |(role, value): &(Role<'_>, Json<'_>)| {
        matches!(role, Role::Meta) && value.members().any(|(own, _)| own.same(key))
    };
    key.is_str("_meta")
        || is_generic
        || object.property("properties").or(object.property("$schema")).is_some()
        || object.properties.iter().any(|it| it.name.contains('/'))
        || cx.walk.roles.iter().any(is_around)
}

/// Validation picks the first member of a union that fits. Another with the same tag may declare the key.
fn is_in_sibling(schema: &Schema, object: &Object, key: Json<'_>) -> bool {
    let tag = |object: &Object| schema.constant(&object.property("type")?.node).cloned();
    let declares = |other: &&Object| other.properties.iter().any(|it| key.is_str(&it.name));
    let objects = schema.definitions().iter().filter_map(|it| schema.object(&it.node));
    tag(object).is_some() && objects.filter(declares).any(|other| tag(other) == tag(object))
}

/// An example that shows no revision may use the fields of any.
fn is_in_some_revision(cx: &RuleContext<'_, '_>, key: Json<'_>) -> bool {
    let is_key = |(role, other): &(Role<'_>, Json<'_>)| {
        matches!(role, Role::Undeclared(_)) && other.same(key)
    };
    let mut fits = cx.services.schemas.all().filter_map(|it| Fit::of(it, cx.info, cx.envelope));
    cx.info.revision.is_none() && fits.any(|fit| !fit.walk.roles.iter().any(is_key))
}

fn check_version(cx: &mut MessageContext<'_, '_>) {
    let Some(page) = cx.diagnostics.policy.as_ref().and_then(|it| it.page_revision) else { return };
    let envelope = cx.envelope;
    let of_result = || envelope.result_or_bare()?.get("protocolVersion");
    let token = envelope
        .param("protocolVersion")
        .or(envelope.meta(meta::PROTOCOL_VERSION))
        .or_else(of_result);
    let named = token.and_then(|token| cx.services.schemas.revision_named(&token.as_str()?));
    if let Some((token, named)) = token.zip(named.filter(|named| named.on_wire() != page.on_wire()))
    {
        let message = format!("this example names {named}, but the page describes {page}");
        let help =
            format!("update it, or put `<!-- mcplumb: revision={named} -->` above the block");
        cx.report(&EXAMPLE_OF_OTHER_REVISION, token, message, help);
    }
}
