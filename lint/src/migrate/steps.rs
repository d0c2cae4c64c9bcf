//! The steps that need no judgement.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Property, Revision};
use serde_json::{Map, Value, json};

use super::Move;
use crate::envelope::{CLIENT_CAPABILITIES, CLIENT_INFO, Envelope, PROTOCOL_VERSION};
use crate::fault::Remedy;
use crate::rules::completion;
use crate::rules::lifecycle::Era;
use crate::validate::{Mismatch, Problem};
use crate::{Safety, edit};

/// What a client said of itself in `initialize`.
pub(crate) struct Opening {
    capabilities: Option<Value>,
    info: Option<Value>,
}

impl Opening {
    pub fn of(initialize: &Envelope<'_>) -> Self {
        let object = |name| initialize.param(name).filter(|it| it.kind() == Kind::Object);
        let [capabilities, info] =
            ["capabilities", "clientInfo"].map(|it| object(it).map(Json::to_value));
        Self { capabilities, info }
    }
}

impl<'a> Move<'a, '_> {
    pub(super) fn step(&self, mismatch: &Mismatch<'a>) -> Option<Remedy> {
        match mismatch.problem {
            Problem::Missing(property) => self.supply(mismatch.at, property),
            Problem::WrongType(_) => self.plain_completion(mismatch.at),
            _ => None,
        }
    }

    fn supply(&self, object: Json<'a>, property: &Property) -> Option<Remedy> {
        if Era::of(self.case.standard.revision) == Era::Handshake {
            return None;
        }
        let envelope = &self.envelope;
        let is = |known: Option<Json<'_>>| known.is_some_and(|it| it.same(object));
        let is_result = is(self.envelope.result_or_bare().or(Some(envelope.root)));
        let is_request =
            is(Some(envelope.root)) || is(envelope.params) || is(envelope.param("_meta"));
        let (value, title) = match property.name.as_str() {
            "resultType" if is_result => (json!("complete"), r#"set it to "complete""#),
            "ttlMs" if is_result => (json!(0), "set it to 0, so that nothing is cached"),
            "cacheScope" if is_result => (json!("private"), r#"set it to "private""#),
            _ if !is_request => return None,
            _ if self.opening().is_some() => {
                (self.per_request(property)?, "fill it in from the handshake")
            }
            _ => (self.per_request(property)?, "fill it in for a client with no capabilities"),
        };
        let mut members = vec![(property.name.as_str(), &value)];
        members.extend(self.client_info(property).filter(|_| object.get(CLIENT_INFO).is_none()));
        let edits = edit::add_members(self.case.faults.message.text(), object, &members);
        Some(Remedy { safety: Safety::Safe, title, edits: Some(edits) })
    }

    fn opening(&self) -> Option<&'a Opening> {
        self.case.facts.opening.as_deref()
    }

    /// The optional `clientInfo` goes wherever the capabilities go.
    fn client_info(&self, beside: &Property) -> Option<(&'static str, &'a Value)> {
        let info = self.opening()?.info.as_ref()?;
        (beside.name == CLIENT_CAPABILITIES).then_some((CLIENT_INFO, info))
    }

    /// What each request now says in place of the handshake, or an object on the way to it.
    fn per_request(&self, property: &Property) -> Option<Value> {
        let target = self.case.standard;
        let inner: &[&str] = match property.name.as_str() {
            // A draft has no version of its own until it is released.
            PROTOCOL_VERSION => return Some(target.revision.min(Revision::LATEST).name().into()),
            CLIENT_CAPABILITIES => {
                return Some(
                    self.opening().and_then(|it| it.capabilities.clone()).unwrap_or(json!({})),
                );
            }
            "_meta" => &[PROTOCOL_VERSION, CLIENT_CAPABILITIES],
            "params" => &["_meta"],
            _ => return None,
        };
        let object = target.schema.object(&property.node)?;
        let mut members = Map::new();
        for property in
            inner.iter().filter_map(|name| object.property(name)).filter(|it| it.required)
        {
            members.insert(property.name.clone(), self.per_request(property)?);
            members.extend(
                self.client_info(property).map(|(key, info)| (key.to_owned(), info.clone())),
            );
        }
        (!members.is_empty()).then(|| members.into())
    }

    fn plain_completion(&self, rich: Json<'a>) -> Option<Remedy> {
        let value = rich.get("value").filter(|value| value.kind() == Kind::String)?;
        let pointer = self.envelope.root.pointer_to(rich);
        completion::is_list(pointer.rsplit_once('/')?.0).then(|| Remedy {
            safety: Safety::Unsafe,
            title: "keep the value, and drop its title and description",
            edits: Some(vec![edit::replace(rich, value.raw())]),
        })
    }
}
