//! The mechanical steps, which `--write` applies.

use mcplumb_lint::diagnostic::MessageFix;
use mcplumb_lint::edit;
use mcplumb_lint::fit::Fit;
use mcplumb_lint::location::COMPLETION_VALUES;
use mcplumb_lint::validate::{Mismatch, Problem, Role};
use mcplumb_scan::Message;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::Property;
use mcplumb_schema::meta::{CLIENT_CAPABILITIES, CLIENT_INFO, PROTOCOL_VERSION};
use serde_json::{Map, Value, json};

use crate::context::Context;

pub(crate) fn for_mismatch(
    cx: &Context<'_>,
    message: Message<'_>,
    mismatch: &Mismatch<'_>,
    fit: &Fit<'_>,
) -> Option<MessageFix> {
    match mismatch.problem {
        Problem::Missing(property) => supply(cx, message, mismatch.at, property),
        Problem::WrongType(_) => plain_completion(mismatch.at, fit),
        _ => None,
    }
}

fn supply(
    cx: &Context<'_>,
    message: Message<'_>,
    object: Json<'_>,
    property: &Property,
) -> Option<MessageFix> {
    if cx.target_profile().has_handshake {
        return None;
    }
    let envelope = &cx.envelope;
    let is = |known: Option<Json<'_>>| known.is_some_and(|it| it.same(object));
    let is_result = is(envelope.result_or_bare().or(Some(envelope.root)));
    let is_request = is(Some(envelope.root)) || is(envelope.params) || is(envelope.param("_meta"));
    let (value, title) = match property.name.as_str() {
        "resultType" if is_result => (json!("complete"), r#"set it to "complete""#),
        "ttlMs" if is_result => (json!(0), "set it to 0, so that nothing is cached"),
        "cacheScope" if is_result => (json!("private"), r#"set it to "private""#),
        _ if !is_request => return None,
        _ if cx.info.handshake.is_some() => {
            (per_request(cx, property)?, "fill it in from the handshake")
        }
        _ => (per_request(cx, property)?, "fill it in for a client with no capabilities"),
    };
    let info = client_info(cx, property).filter(|_| object.get(CLIENT_INFO).is_none());
    let mut members = vec![(property.name.as_str(), &value)];
    members.extend(info.as_ref().map(|info| (CLIENT_INFO, info)));
    Some(MessageFix::safe(title, edit::add_members(message.text(), object, &members)))
}

/// An object that the client sent in `initialize`.
fn from_handshake(cx: &Context<'_>, name: &str) -> Option<Value> {
    let stated = cx.info.handshake.as_ref()?.root().get(name);
    stated.filter(|it| it.kind() == Kind::Object).map(Json::to_value)
}

/// The optional `clientInfo` goes wherever the capabilities go.
fn client_info(cx: &Context<'_>, beside: &Property) -> Option<Value> {
    (beside.name == CLIENT_CAPABILITIES).then(|| from_handshake(cx, "clientInfo"))?
}

/// What each request now says in place of the handshake, or an object on the way to it.
fn per_request(cx: &Context<'_>, property: &Property) -> Option<Value> {
    let inner: &[&str] = match property.name.as_str() {
        PROTOCOL_VERSION => {
            return Some(cx.target.schema.revision.on_wire().name().into());
        }
        CLIENT_CAPABILITIES => {
            return Some(from_handshake(cx, "capabilities").unwrap_or(json!({})));
        }
        "_meta" => &[PROTOCOL_VERSION, CLIENT_CAPABILITIES],
        "params" => &["_meta"],
        _ => return None,
    };
    let object = cx.target_schema().object(&property.node)?;
    let mut members = Map::new();
    for property in inner.iter().filter_map(|name| object.property(name)).filter(|it| it.required) {
        members.insert(property.name.clone(), per_request(cx, property)?);
        members.extend(client_info(cx, property).map(|info| (CLIENT_INFO.to_owned(), info)));
    }
    (!members.is_empty()).then(|| members.into())
}

fn plain_completion(rich: Json<'_>, Fit { schema, walk }: &Fit<'_>) -> Option<MessageFix> {
    let value = rich.get("value").filter(|value| value.kind() == Kind::String)?;
    let mut is_item = false;
    for anchor in COMPLETION_VALUES.anchors(&schema.schema) {
        let is_holder =
            |role: &Role<'_>| matches!(role, Role::Definition(id) if *id == anchor.definition);
        for (_, holder) in walk.roles.iter().filter(|(role, _)| is_holder(role)) {
            anchor.visit(*holder, &mut |values| is_item |= values.items().any(|it| it.same(rich)));
        }
    }
    let title = "keep the value, and drop its title and description";
    is_item.then(|| MessageFix::lossy(title, vec![edit::replace(rich, value.raw())]))
}
