//! The routes of what answers a request.

use mcplumb_schema::{Definition, Method, MethodKind, Schema, Shape, Side};

use super::route::{Route, Typing};
use crate::pairs::{Edit, PairId, Pairs};
use crate::types::{Age, NEW, OLD, Ty, Types};
use crate::{Kind, Place};

/// A receiver knows these from its request or from `resultType`, so they stand in for no other.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interim {
    InputRequired,
    Task,
}

impl Interim {
    pub fn of(types: &Types, result: Ty) -> Option<Self> {
        let is = |standard| {
            let name = types[result].name.unwrap_or_default();
            types.schemas.iter().any(|schema| schema.standard_name(name) == standard)
        };
        if is("CreateTaskResult") {
            return Some(Self::Task);
        }
        let has_requests =
            || types.object(result).is_some_and(|it| it.field("inputRequests").is_some());
        (is("InputRequiredResult") || has_requests()).then_some(Self::InputRequired)
    }
}

/// What one schema answers one method with.
struct Answers {
    last: Ty,
    interim: Vec<Ty>,
    /// What the definition of the whole response lists, be it named or inline.
    stated: Vec<Ty>,
    response_name: String,
    /// That definition, around the final result.
    response: Option<Ty>,
}

impl Answers {
    fn of(types: &mut Types, age: Age, methods: [&Method; 2]) -> Self {
        let method = methods[age];
        let renamed = half_renamed(types.schemas, age, methods);
        let named_by = if renamed.is_some() { 1 - age } else { age };
        let schema = types.schemas[named_by];
        let request = schema.definition(methods[named_by].definition);
        let response_name = (schema.named_after(request, "ResultResponse"))
            .map_or_else(|| format!("{}ResultResponse", request.stem()), |it| it.name.clone());
        let response = types.find(age, &response_name);
        let result = response.and_then(|ty| types.object(ty)?.field("result"));
        let stated = result.map_or(Vec::new(), |result| types.members(result.ty));
        let last = renamed.map(|result| result.id).or(method.result);
        let derived = last.iter().filter(|_| stated.is_empty());
        let derived = derived.chain(&method.interim_results).map(|id| types.definition(age, *id));
        let derived = derived.filter(|ty| !stated.contains(&types.resolve(*ty)));
        let (interim, last): (Vec<_>, Vec<_>) =
            derived.chain(stated.iter().copied()).partition(|ty| Interim::of(types, *ty).is_some());
        let last = match last.is_empty() {
            // A schema that has no `Result` still answers with an object.
            true => types.empty_object(types.definition(age, method.definition)),
            false => types.union(last),
        };
        let response = response.and_then(|ty| types.with_field(ty, "result", last));
        Self { last, interim, stated, response_name, response }
    }
}

/// The members of `ServerResult` and `ClientResult` that answer no method.
pub(super) fn unclaimed(schema: &Schema) -> impl Iterator<Item = &Definition> {
    let unions =
        ["ServerResult", "ClientResult"].into_iter().filter_map(|it| schema.find_standard(it));
    let named = unions.flat_map(|it| schema.members(&it.node)).filter_map(|it| match it.shape {
        Shape::Ref(id) => Some(schema.definition(id)),
        _ => None,
    });
    named.filter(|result| {
        let claims =
            |it: &Method| it.result.iter().chain(&it.interim_results).any(|id| *id == result.id);
        !is_generic(schema, result) && !schema.methods().iter().any(claims)
    })
}

fn is_generic(schema: &Schema, result: &Definition) -> bool {
    matches!(schema.standard_name(&result.name), "Result" | "EmptyResult")
}

/// Renaming a request without its result, or the reverse, cuts the link between their names.
/// This finds the result that the schema of `age` is left with.
fn half_renamed<'s>(
    schemas: [&'s Schema; 2],
    age: Age,
    methods: [&Method; 2],
) -> Option<&'s Definition> {
    let (schema, other) = (schemas[age], schemas[1 - age]);
    let known = other.definition(methods[1 - age].result?);
    let is_linked =
        methods[age].result.is_some_and(|id| !is_generic(schema, schema.definition(id)))
            || schema.names_result_after(schema.definition(methods[age].definition));
    if is_linked || is_generic(other, known) {
        return None;
    }
    let is_renamed =
        |it: &Definition| schema.find(&known.name).is_none() && other.find(&it.name).is_none();
    let mut found: Vec<_> =
        unclaimed(schema).filter(|it| it.name == known.name || is_renamed(it)).collect();
    found.dedup_by_key(|it| it.id);
    (found.len() == 1).then(|| found[0])
}

pub(super) fn routes<'s>(
    pairs: &mut Pairs<'s>,
    methods: [&'s Method; 2],
    sender: Side,
) -> Vec<Route<'s>> {
    if methods.iter().any(|method| method.kind == MethodKind::Notification) {
        return Vec::new();
    }
    let answers = [OLD, NEW].map(|age| Answers::of(&mut pairs.search.types, age, methods));
    let last = answers.each_ref().map(|answers| answers.last);
    let mut found = vec![(pairs.root(last), last)];
    if let [Some(old), Some(new)] = answers.each_ref().map(|answers| answers.response) {
        found.push((pairs.root([old, new]), [old, new]));
    }
    for kind in [Interim::InputRequired, Interim::Task] {
        let is_kind = |ty: &Ty| Interim::of(pairs.types(), *ty) == Some(kind);
        found.push(match answers.each_ref().map(|it| it.interim.iter().copied().find(is_kind)) {
            [None, None] => continue,
            [Some(old), Some(new)] => (pairs.root([old, new]), [old, new]),
            [Some(old), None] => (lone_interim(pairs, &answers, OLD, old), last),
            [None, Some(new)] => (lone_interim(pairs, &answers, NEW, new), last),
        });
    }
    let route = |(pair, accepted)| Route {
        method: &methods[NEW].name,
        sender,
        pair,
        accepted,
        also_typed: answers.iter().map(|it| Typing::InResponse(it.response_name.clone())).collect(),
    };
    found.into_iter().map(route).collect()
}

/// An interim result that only the schema of `age` gives.
fn lone_interim(pairs: &mut Pairs, answers: &[Answers; 2], age: Age, result: Ty) -> PairId {
    let types = pairs.types();
    let (kind, summary) = [
        (Kind::ResultRemoved, "no longer given as an answer"),
        (Kind::ResultAdded, "may now be given as an answer"),
    ][age];
    let name = types.place_name(result);
    let pointer = types.pointer([answers[NEW].last, result][age]).to_owned();
    let edit = Edit::new(kind, Place { name: name.clone(), pointer }, &name, summary);
    let mut sent = [Ty::NEVER; 2];
    // A task answers only a request that asks for one, which the other schema's never does.
    if Interim::of(types, result) != Some(Interim::Task) || answers[age].stated.contains(&result) {
        sent[age] = result;
    }
    pairs.lone(sent, edit.shown_by(age, []))
}
