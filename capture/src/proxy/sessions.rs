//! Tells apart the clients that share the proxy, so that each gets its own session label.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use hyper::header::HeaderValue;
use mcplumb_schema::method;

use crate::recording::Session;

/// A conversation without a session id gets a new label after this many requests, to bound memory.
const MAX_REQUEST_IDS: usize = 1 << 20;

/// The traffic that is taken to come from one client, where no session id proves it.
pub(super) struct Conversation {
    label: Session,
    request_ids: Mutex<HashSet<String>>,
}

impl Conversation {
    fn new() -> Arc<Self> {
        Arc::new(Self { label: Session::new(), request_ids: Mutex::default() })
    }

    /// Returns whether the request id is new. One that was used before shows another client.
    fn claim(&self, id: &str) -> bool {
        let mut ids = self.request_ids.lock().expect("no holder panics");
        ids.len() < MAX_REQUEST_IDS && ids.insert(id.to_owned())
    }
}

#[derive(Default)]
pub(super) struct Sessions {
    by_id: HashMap<HeaderValue, Session>,
    /// The conversation that a new connection joins, since clients open several.
    latest: Option<Arc<Conversation>>,
}

impl Sessions {
    pub fn with_id(&mut self, id: &HeaderValue) -> Session {
        *self.by_id.entry(id.clone()).or_insert_with(Session::new)
    }

    pub fn assign(&mut self, id: &HeaderValue, label: Session) {
        self.by_id.insert(id.clone(), label);
    }

    /// Labels a message without a session id. `own` is the conversation of its connection.
    pub fn without_id(
        &mut self,
        own: &mut Option<Arc<Conversation>>,
        request: Option<(&str, String)>,
    ) -> Session {
        let accepts = |conversation: &&Arc<Conversation>| {
            request.as_ref().is_none_or(|(method, id)| {
                ![method::INITIALIZE, method::DISCOVER].contains(method) && conversation.claim(id)
            })
        };
        let known = [&*own, &self.latest].into_iter().flatten().find(accepts).cloned();
        let conversation = known.unwrap_or_else(|| {
            let new = self.latest.insert(Conversation::new());
            request.iter().for_each(|(_, id)| _ = new.claim(id));
            Arc::clone(new)
        });
        own.insert(conversation).label
    }
}
