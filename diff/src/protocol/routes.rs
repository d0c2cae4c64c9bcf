//! What travels between the two sides: each method's message, and the results that answer it.

use std::collections::BTreeMap;

use mcplumb_schema::{Method, MethodKind, Side};

use super::route::{Route, Typing};
use super::{envelope, results};
use crate::pairs::{Edit, Pairs};
use crate::types::{Age, NEW, OLD, Ty};
use crate::{ANY_METHOD, Kind, Place};

/// A union of the messages that one side sends in one way.
#[derive(Clone, Copy)]
struct Channel {
    union: &'static str,
    sender: Side,
    kind: MethodKind,
}

const CHANNELS: [Channel; 5] = [
    Channel { union: "ClientRequest", sender: Side::Client, kind: MethodKind::Request },
    Channel { union: "ServerRequest", sender: Side::Server, kind: MethodKind::Request },
    Channel { union: "ClientNotification", sender: Side::Client, kind: MethodKind::Notification },
    Channel { union: "ServerNotification", sender: Side::Server, kind: MethodKind::Notification },
    Channel { union: "InputRequest", sender: Side::Server, kind: MethodKind::InputRequest },
];

pub(super) fn all<'s>(pairs: &mut Pairs<'s>) -> Vec<Route<'s>> {
    let mut routes = Vec::new();
    for channel in CHANNELS {
        messages(pairs, channel, &mut routes);
    }
    let [old, new] = pairs.types().schemas;
    let mut shared = Vec::new();
    for methods in old.methods().iter().filter_map(|it| Some([it, new.method(&it.name)?])) {
        for &asker in methods[OLD].senders.iter().filter(|it| methods[NEW].senders.contains(it)) {
            routes.extend(results::routes(pairs, methods, asker.other()));
            if methods[OLD].kind == methods[NEW].kind {
                shared.push((asker, methods[OLD].kind));
            } else {
                moved(pairs, methods, asker, &mut routes);
            }
        }
    }
    envelope::routes(pairs, &shared, &mut routes);
    routes
}

fn messages<'s>(pairs: &mut Pairs<'s>, channel: Channel, routes: &mut Vec<Route<'s>>) {
    let types = &mut pairs.search.types;
    let unions = [OLD, NEW].map(|age| types.find_standard(age, channel.union));
    let mut by_method: BTreeMap<&str, [Vec<Ty>; 2]> = BTreeMap::new();
    for (age, union) in unions.into_iter().enumerate() {
        for member in types.members(union.unwrap_or(Ty::NEVER)) {
            by_method.entry(types.method(member).unwrap_or(ANY_METHOD)).or_default()[age]
                .push(member);
        }
    }
    // A member that names no one method may take in the messages of any.
    let overlapping = by_method.contains_key(ANY_METHOD);
    for (method, members) in by_method {
        let types = &mut pairs.search.types;
        let stated = members.map(|members| types.union(members));
        let sent = envelope::complete(types, channel.kind, stated);
        let pair = match stated.iter().position(|ty| *ty == Ty::NEVER) {
            None => pairs.root(sent),
            Some(lacking) => {
                let here = if lacking == OLD { Some(stated[NEW]) } else { unions[NEW] };
                let pointer = pairs.types().pointer(here.unwrap_or(Ty::NEVER));
                let edit = lone_method(pairs, channel.sender, 1 - lacking, method, pointer);
                pairs.lone(sent, edit.shown_by(1 - lacking, []))
            }
        };
        let mut route = Route::new(pairs, method, channel.sender, pair);
        if overlapping {
            route.accepted = unions.map(|union| union.unwrap_or(Ty::NEVER));
        }
        route.also_typed.push(Typing::As(channel.union));
        route.also_typed.extend(envelope::generic(channel.kind).map(Typing::As));
        routes.push(route);
    }
}

/// A method that only the schema of `age` has in one channel.
fn lone_method<'s>(pairs: &Pairs, sender: Side, age: Age, name: &str, at: &str) -> Edit<'s> {
    let edit = Edit::method(age, name, at);
    let (old, new) = match pairs.types().schemas.map(|schema| schema.method(name)) {
        [Some(old), Some(new)] => (old, new),
        [Some(old), None] => {
            let is_unannounced =
                pairs.is_unannounced(pairs.types().definition(OLD, old.definition));
            return Edit { is_unannounced, ..edit };
        }
        _ => return edit,
    };
    if old.kind != new.kind {
        let [was, now] = [old, new].map(|method| match method.kind {
            MethodKind::Request => "a request",
            MethodKind::Notification => "a notification",
            MethodKind::InputRequest => "an entry of `inputRequests`",
        });
        let pointer = pairs.types().schemas[NEW].definition(new.definition).node.pointer.clone();
        let place = Place { pointer, ..edit.place };
        return Edit::new(Kind::MethodMoved, place, name, format!("now {now}, was {was}"));
    }
    let (kind, when) = [(Kind::SenderRemoved, "no longer"), (Kind::SenderAdded, "now also")][age];
    Edit::new(kind, edit.place, name, format!("{when} sent by {}s", sender.name()))
        .detail(sender.name())
}

/// The contents of a method that travels in another way now.
fn moved<'s>(
    pairs: &mut Pairs<'s>,
    methods: [&'s Method; 2],
    sender: Side,
    routes: &mut Vec<Route<'s>>,
) {
    if methods.iter().all(|method| method.result.is_some()) {
        let types = &mut pairs.search.types;
        let stated = [OLD, NEW].map(|age| types.definition(age, methods[age].definition));
        let sent = envelope::complete(types, MethodKind::Request, stated);
        let pair = pairs.root(sent);
        routes.push(Route::new(pairs, &methods[NEW].name, sender, pair));
    }
}
