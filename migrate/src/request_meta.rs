//! What each request says in `_meta` in place of the handshake.

use mcplumb_lint::diagnostic::MessageFix;
use mcplumb_lint::edit::{self, quoted};
use mcplumb_lint::location::Location;
use mcplumb_scan::Message;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::meta::{CLIENT_CAPABILITIES, CLIENT_INFO, PROTOCOL_VERSION};
use mcplumb_schema::{Node, Schema, method};

use crate::context::Context;

const OFFERED: Location = Location::call(method::INITIALIZE, &["params", "capabilities"]);
const STATED: Location =
    Location::call(method::CALL_TOOL, &["params", "_meta", CLIENT_CAPABILITIES]);

/// The first member on the way to a complete `_meta` that a request lacks, and its object.
pub(crate) fn first_missing<'a>(request: Json<'a>) -> Option<(Json<'a>, &'static str)> {
    let mut object = request;
    for key in ["params", "_meta"] {
        match object.get(key) {
            None => return Some((object, key)),
            Some(member) if member.kind() == Kind::Object => object = member,
            Some(_) => return None,
        }
    }
    let key =
        [PROTOCOL_VERSION, CLIENT_CAPABILITIES].into_iter().find(|it| object.get(it).is_none());
    Some((object, key?))
}

/// Adds the member `name` to `object`, which is a request, its `params` or its `_meta`.
pub(crate) fn supply(
    cx: &Context<'_>,
    message: Message<'_>,
    object: Json<'_>,
    name: &str,
) -> Option<MessageFix> {
    let version = quoted(&cx.stated_version());
    let mut members = match name {
        "params" | "_meta" | PROTOCOL_VERSION => vec![(PROTOCOL_VERSION, version)],
        CLIENT_CAPABILITIES => Vec::new(),
        _ => return None,
    };
    if name != PROTOCOL_VERSION {
        members.push((CLIENT_CAPABILITIES, capabilities(cx)));
        // The optional `clientInfo` goes wherever the capabilities go.
        let info = from_handshake(cx, "clientInfo").filter(|_| object.get(CLIENT_INFO).is_none());
        members.extend(info.map(|info| (CLIENT_INFO, info.raw().to_owned())));
    }
    let wrappers: &[_] = match name {
        "params" => &["_meta", "params"],
        "_meta" => &["_meta"],
        _ => &[],
    };
    for wrapper in wrappers {
        let inner = members.into_iter().map(|(key, value)| (quoted(key), value));
        members = vec![(wrapper, object_of(inner))];
    }
    let title = match cx.info.handshake {
        Some(_) => "fill it in from the handshake",
        None => "fill it in for a client with no capabilities",
    };
    Some(MessageFix::safe(title, edit::add_members(message.text(), object, &members)?))
}

/// An object that the client sent in `initialize`.
fn from_handshake<'a>(cx: &Context<'a>, name: &str) -> Option<Json<'a>> {
    cx.info.handshake.as_ref()?.root().get(name).filter(|it| it.kind() == Kind::Object)
}

fn capabilities(cx: &Context<'_>) -> String {
    let Some(offered) = from_handshake(cx, "capabilities") else { return "{}".to_owned() };
    cx.target.stated_capabilities(offered.raw(), || {
        match declared(cx.target_schema(), STATED, &[]) {
            Some(_) => without_retired(cx, offered, &[]),
            None => offered.raw().to_owned(),
        }
    })
}

/// What a schema declares at `path` in the capabilities at `location`.
fn declared<'s>(schema: &'s Schema, location: Location, path: &[&str]) -> Option<&'s Node> {
    let anchor = location.anchors(schema).into_iter().find(|it| it.path.is_empty())?;
    let member = |node, name: &&str| Some(&schema.object(node)?.property(name)?.node);
    path.iter().try_fold(&schema.definition(anchor.definition).node, member)
}

/// Copies the text of the capability at `path` without the members that an earlier revision declares
/// and the target does not. A member that no revision declares is the client's own, and stays.
fn without_retired(cx: &Context<'_>, value: Json<'_>, path: &[&str]) -> String {
    if value.kind() != Kind::Object || value.is_empty() {
        return value.raw().to_owned();
    }
    object_of(value.members().filter_map(|(key, value)| {
        let name = key.as_str()?;
        let path = [path, &[&name]].concat();
        // The session's own revision comes first, because the others may not be loaded yet.
        let mut earlier = cx.sources().chain(cx.schemas.all());
        let kept = match declared(cx.target_schema(), STATED, &path) {
            Some(_) => without_retired(cx, value, &path),
            None if earlier.any(|it| declared(&it.schema, OFFERED, &path).is_some()) => {
                return None;
            }
            None => value.raw().to_owned(),
        };
        Some((key.raw().to_owned(), kept))
    }))
}

/// Joins keys and values that are JSON already.
fn object_of(members: impl Iterator<Item = (String, String)>) -> String {
    let mut object = String::with_capacity(256) + "{";
    for (index, (key, value)) in members.enumerate() {
        object.extend([if index == 0 { "" } else { "," }, &key, ":", &value]);
    }
    object + "}"
}
