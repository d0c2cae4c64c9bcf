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

pub(crate) fn derive(schema: &Schema) -> Vec<Method> {
    let mut methods: Vec<Method> = Vec::new();
    for (union, sender, kind) in DIRECTIONS {
        let Some(union) = schema.find(union) else { continue };
        for member in schema.members(&union.node) {
            let Some(name) = method_name(schema, member) else { continue };
            if let Some(known) = methods.iter_mut().find(|method| method.name == name) {
                if !known.senders.contains(&sender) {
                    known.senders.push(sender);
                }
                continue;
            }
            let definition = match member.shape {
                Shape::Ref(id) => schema.definition(id),
                _ => named_twin(schema, name).unwrap_or(union),
            };
            let (result, interim_results) = match kind {
                MethodKind::Notification => (None, Vec::new()),
                _ => results(schema, definition),
            };
            methods.push(Method {
                name: name.to_owned(),
                kind,
                senders: vec![sender],
                definition: definition.id,
                result,
                interim_results,
            });
        }
    }
    methods.sort_by(|a, b| a.name.cmp(&b.name));
    methods
}

fn method_name<'a>(schema: &'a Schema, node: &'a Node) -> Option<&'a str> {
    schema.constant(&schema.object(node)?.property("method")?.node)?.as_str()
}

/// A union of one member is written inline, and the member keeps its own definition too.
fn named_twin<'a>(schema: &'a Schema, method: &str) -> Option<&'a Definition> {
    schema.definitions().iter().find(|definition| {
        DIRECTIONS.iter().all(|(union, ..)| *union != definition.name)
            && method_name(schema, &definition.node) == Some(method)
    })
}

fn results(schema: &Schema, request: &Definition) -> (Option<DefId>, Vec<DefId>) {
    let stem = request.name.strip_suffix("Request").unwrap_or(&request.name);
    let id_of = |name: &str| schema.find(name).map(|definition| definition.id);
    let mut stated = stated_results(schema, stem);
    let interim = ["InputRequiredResult", "CreateTaskResult"].map(id_of);
    let result = (stated.iter().copied().find(|id| !interim.contains(&Some(*id))))
        .or_else(|| id_of(&format!("{stem}Result")))
        .or_else(|| id_of("EmptyResult"))
        .or_else(|| id_of("Result"));
    stated.retain(|id| Some(*id) != result);
    if takes_task(schema, request) {
        stated.extend(id_of("CreateTaskResult").filter(|id| !stated.contains(id)));
    }
    (result, stated)
}

/// The definitions that `FooResultResponse.result` names.
fn stated_results(schema: &Schema, stem: &str) -> Vec<DefId> {
    let response = schema.find(&format!("{stem}ResultResponse"));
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
