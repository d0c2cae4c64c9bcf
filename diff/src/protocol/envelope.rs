//! The JSON-RPC layer around the methods: envelopes, errors and batches.

use mcplumb_schema::{MethodKind, Side};
use serde_json::Value;

use super::route::{Route, Typing};
use crate::pairs::{Edit, PairId, Pairs};
use crate::search::Step;
use crate::types::{Age, Field, Form, NEW, OLD, Ty, Types};
use crate::{ANY_METHOD, Kind, Place};

/// Each with its name before 2025-11-25.
const RESULT_RESPONSE: [&str; 2] = ["JSONRPCResultResponse", "JSONRPCResponse"];
const ERROR_RESPONSE: [&str; 2] = ["JSONRPCErrorResponse", "JSONRPCError"];
const MESSAGE: &str = "JSONRPCMessage";

/// The definition that every message of a kind must also be a value of.
pub(super) fn generic(kind: MethodKind) -> Option<&'static str> {
    match kind {
        MethodKind::Request => Some("JSONRPCRequest"),
        MethodKind::Notification => Some("JSONRPCNotification"),
        MethodKind::InputRequest => None,
    }
}

/// A method's message as it travels. Before 2025-11-25 only the generic envelope declares
/// `jsonrpc`, `id` and `params._meta`.
pub(super) fn complete(types: &mut Types, kind: MethodKind, messages: [Ty; 2]) -> [Ty; 2] {
    let Some(generic) = generic(kind) else { return messages };
    [OLD, NEW].map(|age| {
        let envelope = types.find_standard(age, generic).and_then(|ty| types.object(ty));
        let fields = match envelope {
            Some(envelope) => envelope.fields.clone(),
            // JSON-RPC demands these two even of a schema that is silent about them.
            None => {
                let other = types.object(messages[1 - age]);
                let borrow = |name| other.as_ref()?.field(name);
                ["jsonrpc", "id"].into_iter().filter_map(borrow).collect()
            }
        };
        inherit(types, messages[age], &fields, true)
    })
}

/// Adds the fields that `ty` leaves open, and with `into_params`, those of their `params` too.
fn inherit<'s>(types: &mut Types<'s>, ty: Ty, fields: &[Field<'s>], into_params: bool) -> Ty {
    let mut members = types.members(ty);
    let mut grown = false;
    for member in &mut members {
        let Some(stated) = types.object(*member).filter(|it| types.is_any(it.others)) else {
            continue;
        };
        let mut object = (*stated).clone();
        for &field in fields {
            let generic_params = types.object(field.ty).filter(|_| field.name == "params");
            match (stated.field(field.name), generic_params) {
                (None, Some(params)) if params.fields.is_empty() => continue,
                (None, _) => object.set(field),
                (Some(own), Some(params)) if into_params && !params.fields.is_empty() => {
                    object.set(Field { ty: inherit(types, own.ty, &params.fields, false), ..own });
                }
                (Some(own), _) if field.required && !own.required => {
                    object.set(Field { required: true, ..own });
                }
                (Some(_), _) => continue,
            }
            grown = true;
        }
        *member = types.with_object(*member, object);
    }
    if grown { types.union(members) } else { ty }
}

/// `shared` has the sender and the kind of each method that both schemas have.
pub(super) fn routes<'s>(
    pairs: &mut Pairs<'s>,
    shared: &[(Side, MethodKind)],
    routes: &mut Vec<Route<'s>>,
) {
    let senders = |kind| {
        [Side::Client, Side::Server].into_iter().filter(move |it| shared.contains(&(*it, kind)))
    };
    let mut add = |pairs: &Pairs, sender: Side, pair: PairId| {
        let route = Route::new(pairs, ANY_METHOD, sender, pair);
        routes.push(Route { also_typed: vec![Typing::As(MESSAGE)], ..route });
    };
    for kind in [MethodKind::Request, MethodKind::Notification] {
        if let Some(pair) = pair_named(pairs, generic(kind).as_slice()) {
            senders(kind).for_each(|sender| add(pairs, sender, pair));
        }
    }
    let mut answers = specific_errors(pairs);
    answers.extend([RESULT_RESPONSE, ERROR_RESPONSE].iter().filter_map(|it| pair_named(pairs, it)));
    for asker in senders(MethodKind::Request) {
        answers.iter().for_each(|pair| add(pairs, asker.other(), *pair));
    }
    if let Some(pair) = batches(pairs) {
        [Side::Client, Side::Server].into_iter().for_each(|sender| add(pairs, sender, pair));
    }
}

/// Pairs two envelopes. Optional `params` are left out: each method has taken them in.
fn pair_named(pairs: &mut Pairs, names: &[&str]) -> Option<PairId> {
    let types = &mut pairs.search.types;
    let [old, new] = [OLD, NEW].map(|age| {
        let ty = names.iter().find_map(|name| types.find_standard(age, name))?;
        let Some(envelope) = types.object(ty) else { return Some(ty) };
        let mut envelope = (*envelope).clone();
        envelope.fields.retain(|field| field.name != "params" || field.required);
        Some(types.with_object(ty, envelope))
    });
    Some(pairs.root([old?, new?]))
}

/// The definitions that give one error code a type, matched by name or else by code.
fn specific_errors(pairs: &mut Pairs) -> Vec<PairId> {
    let [old, mut new] = [OLD, NEW].map(|age| errors(pairs.types(), age));
    let mut found = Vec::new();
    let lone = |pairs: &mut Pairs, age: Age, (ty, code): (Ty, &Value)| {
        let (kind, summary) =
            [(Kind::ErrorRemoved, "error type removed"), (Kind::ErrorAdded, "new error type")][age];
        let Place { name, pointer } = pairs.types().place(ty);
        let place = Place { name: name.clone(), pointer: [String::new(), pointer][age].clone() };
        // The generic error response still takes it, so nobody can show a break.
        pairs
            .lone([Ty::NEVER; 2], Edit::new(kind, place, &name, format!("{summary} (code {code})")))
    };
    for (ty, code) in old {
        let types = pairs.types();
        let is_response = |ty: Ty| types.object(ty).is_some_and(|it| it.field("error").is_some());
        let twin = new.iter().position(|(each, _)| types[*each].name == types[ty].name);
        let same_code = |it: &(Ty, &Value)| it.1 == code && is_response(it.0) == is_response(ty);
        found.push(match twin.or_else(|| new.iter().position(same_code)) {
            Some(index) => pairs.root([ty, new.remove(index).0]),
            None => lone(pairs, OLD, (ty, code)),
        });
    }
    found.extend(new.into_iter().map(|error| lone(pairs, NEW, error)));
    found
}

fn errors<'s>(types: &Types<'s>, age: Age) -> Vec<(Ty, &'s Value)> {
    let named = types.schemas[age].definitions().iter().filter(|it| it.name.ends_with("Error"));
    let with_code = |ty: Ty| {
        let error = types.object(ty)?.field("error").map_or(ty, |field| field.ty);
        Some((ty, types.stated_constant(error, "code")?))
    };
    named.filter_map(|definition| with_code(types.definition(age, definition.id))).collect()
}

/// The arrays among the members of `JSONRPCMessage`.
fn batches(pairs: &mut Pairs) -> Option<PairId> {
    let types = &mut pairs.search.types;
    let messages = [types.find_standard(OLD, MESSAGE)?, types.find_standard(NEW, MESSAGE)?];
    let arrays = messages.map(|message| {
        let mut members = types.members(message);
        members.retain(|member| matches!(types[types.base(*member)].form, Form::Array(_)));
        types.union(members)
    });
    let (age, kind, summary) = match arrays.map(|ty| ty != Ty::NEVER) {
        [true, false] => (OLD, Kind::BatchingRemoved, "may no longer be a batch"),
        [false, true] => (NEW, Kind::BatchingAdded, "may now be a batch"),
        [true, true] => return Some(pairs.root(arrays)),
        [false, false] => return None,
    };
    let edit = Edit::new(kind, types.place(messages[NEW]), MESSAGE, summary);
    let sent =
        [OLD, NEW].map(|age| types.reshaped(messages[age], Form::Union([arrays[age]].into())));
    Some(pairs.lone(sent, edit.shown_by(age, [Step::Item(0)])))
}
