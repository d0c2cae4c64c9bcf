//! Derives each method, who sends it and what answers it.
//!
//! The schemas have no table of methods; their naming conventions stand in for one.

use serde::{Deserialize, Serialize};

use crate::{DefId, Definition, Node, Schema, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    Client,
    Server,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Server => "server",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum MethodKind {
    Request,
    Notification,
    /// A server's request that is no message of its own: it travels in a result's
    /// `inputRequests`, and its answer returns in the next request's `inputResponses`.
    InputRequest,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    pub kind: MethodKind,
    pub senders: Vec<Side>,
    /// The message's type. Before 2025-11-25 it declares neither `jsonrpc` nor `id`.
    pub definition: DefId,
    /// The type of the final `result`. A notification has none.
    pub result: Option<DefId>,
    /// The schema states no result for the request, so `result` is the empty one.
    pub is_result_assumed: bool,
    /// What may answer in its place: `InputRequiredResult` or `CreateTaskResult`.
    pub interim_results: Vec<DefId>,
}

const DIRECTIONS: [(&str, Side, MethodKind); 5] = [
    ("ClientRequest", Side::Client, MethodKind::Request),
    ("ServerRequest", Side::Server, MethodKind::Request),
    ("ClientNotification", Side::Client, MethodKind::Notification),
    ("ServerNotification", Side::Server, MethodKind::Notification),
    ("InputRequest", Side::Server, MethodKind::InputRequest),
];

/// The unions of the messages that travel on their own.
pub(crate) const SENDER_UNIONS: [&str; 4] =
    [DIRECTIONS[0].0, DIRECTIONS[1].0, DIRECTIONS[2].0, DIRECTIONS[3].0];

/// The union that lists what `sender` sends of one kind.
pub(crate) fn sender_union(sender: Side, kind: MethodKind) -> Option<&'static str> {
    DIRECTIONS.iter().find(|it| (it.1, it.2) == (sender, kind)).map(|it| it.0)
}

pub(crate) fn derive(schema: &Schema) -> Vec<Method> {
    let messages: Vec<_> = schema.messages().collect();
    let mut methods: Vec<Method> = Vec::new();
    for (union, sender, kind) in DIRECTIONS {
        let Some(union) = schema.find_standard(union) else { continue };
        let members = schema.members(&union.node);
        let names: Vec<_> = members.iter().map(|member| method_name(schema, member)).collect();
        for (member, &name) in members.iter().zip(&names) {
            let Some(name) = name else { continue };
            if let Some(known) = methods.iter_mut().find(|method| method.name == name) {
                if !known.senders.contains(&sender) {
                    known.senders.push(sender);
                }
                continue;
            }
            // The member may be an alias, an inline copy, or one of several forms of the message.
            let forms = names.iter().filter(|it| **it == Some(name)).count();
            let twins = messages.iter().filter(|(method, _)| *method == name);
            let mut twins: Vec<_> = twins.map(|(_, definition)| *definition).collect();
            twins.sort_by_key(|twin| {
                let is_listed = matches!(member.shape, Shape::Ref(id) if id == twin.id);
                (schema.members(&twin.node).len() != forms, !is_listed)
            });
            let definition = twins.first().copied().unwrap_or(union);
            let (result, is_result_assumed, interim_results) = match kind {
                MethodKind::Notification => (None, false, Vec::new()),
                _ => {
                    let answered = twins.into_iter().find(|twin| schema.names_result_after(twin));
                    results(schema, answered.unwrap_or(definition))
                }
            };
            methods.push(Method {
                name: name.to_owned(),
                kind,
                senders: vec![sender],
                definition: definition.id,
                result,
                is_result_assumed,
                interim_results,
            });
        }
    }
    methods.sort_by(|a, b| a.name.cmp(&b.name));
    methods
}

impl Schema {
    /// Each definition that is the message of one method, be it in a sender's union or not.
    pub fn messages(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.definitions().iter().filter(|it| !lists_methods(self, it)).filter_map(|definition| {
            let forms = self.members(&definition.node);
            let name = method_name(self, forms.first()?)?;
            forms.iter().all(|it| method_name(self, it) == Some(name)).then_some((name, definition))
        })
    }

    /// Whether `FooRequest` has a `FooResult` or a `FooResultResponse`.
    pub fn names_result_after(&self, request: &Definition) -> bool {
        let has = |suffix| self.named_after(request, suffix).is_some();
        !lists_methods(self, request) && (has("Result") || has("ResultResponse"))
    }

    /// The `FooSuffix` of `FooRequest`, where either may have been renamed.
    pub fn named_after(&self, request: &Definition, suffix: &str) -> Option<&Definition> {
        let mut stems = [&request.name, self.standard_name(&request.name)].into_iter().map(stem);
        stems.find_map(|stem| self.find_standard(&format!("{stem}{suffix}")))
    }
}

impl Definition {
    /// The `Foo` of `FooRequest`.
    pub fn stem(&self) -> &str {
        stem(&self.name)
    }
}

pub(crate) fn stem(name: &str) -> &str {
    name.strip_suffix("Request").unwrap_or(name)
}

fn lists_methods(schema: &Schema, definition: &Definition) -> bool {
    DIRECTIONS.iter().any(|(union, ..)| schema.renames.current(union) == definition.name)
}

fn method_name<'a>(schema: &'a Schema, node: &'a Node) -> Option<&'a str> {
    schema.constant(&schema.object(node)?.property("method")?.node)?.as_str()
}

/// The final result, whether that is only assumed, and the interim results.
fn results(schema: &Schema, request: &Definition) -> (Option<DefId>, bool, Vec<DefId>) {
    let id_of = |name: &str| schema.find_standard(name).map(|definition| definition.id);
    let mut stated = stated_results(schema, request);
    let interim = ["InputRequiredResult", "CreateTaskResult"].map(id_of);
    let named = schema.named_after(request, "Result").filter(|_| !lists_methods(schema, request));
    let own = stated.iter().copied().find(|id| !interim.contains(&Some(*id)));
    let own = own.or(named.map(|definition| definition.id));
    let result = own.or_else(|| id_of("EmptyResult")).or_else(|| id_of("Result"));
    stated.retain(|id| Some(*id) != result);
    if takes_task(schema, request) {
        stated.extend(id_of("CreateTaskResult").filter(|id| !stated.contains(id)));
    }
    (result, own.is_none(), stated)
}

/// The definitions that `FooResultResponse.result` names.
fn stated_results(schema: &Schema, request: &Definition) -> Vec<DefId> {
    let response = schema.named_after(request, "ResultResponse");
    let result = response.and_then(|response| schema.object(&response.node)?.property("result"));
    let members = match result.map(|result| &result.node) {
        Some(Node { shape: Shape::Union(members), .. }) => members.as_slice(),
        Some(node) => std::slice::from_ref(node),
        None => &[],
    };
    let named = |member: &Node| match member.shape {
        Shape::Ref(id) => Some(id),
        _ => None,
    };
    members.iter().filter_map(named).collect()
}

fn takes_task(schema: &Schema, request: &Definition) -> bool {
    let params = schema.object(&request.node).and_then(|request| request.property("params"));
    params.is_some_and(|params| {
        let mut forms = schema.members(&params.node).into_iter();
        forms.any(|form| schema.object(form).is_some_and(|form| form.property("task").is_some()))
    })
}
