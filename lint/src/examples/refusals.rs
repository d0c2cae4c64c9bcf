//! Finds the requests that a fixture shows being refused, and which therefore test error handling.

use std::collections::{HashMap, HashSet};

use mcplumb_scan::{Chunk, Item, Message};

use crate::envelope::Envelope;

/// The refused requests of one chunk. A test case is never split between chunks.
pub(super) struct Refusals(HashSet<usize>);

impl Refusals {
    pub fn of(chunk: &Chunk) -> Self {
        let (mut refused, mut pending) = (HashSet::new(), HashMap::new());
        // With sorted keys, `expected` comes just before `input`.
        let mut early_response = None;
        for item in chunk.items() {
            let Item::Message(message) = item else { continue };
            let (context, envelope) = (message.context(), Envelope::of(message.json()));
            let Some(id) = envelope.id.filter(|_| context.is_keyed || context.in_block) else {
                continue;
            };
            let key = (context.channel, id.raw());
            let pair = match (envelope.method, early_response.take()) {
                (Some(_), Some((early, is_refusal))) if early == key && context.is_keyed => {
                    Some((address(message), is_refusal))
                }
                (Some(_), _) => pending.insert(key, address(message)).and(None),
                (None, _) => {
                    let is_tool_error = envelope.result.and_then(|it| it.get("isError")?.as_bool());
                    let is_refusal = envelope.is_error() || is_tool_error == Some(true);
                    let request = pending.remove(&key);
                    early_response = request.is_none().then_some((key, is_refusal));
                    request.map(|request| (request, is_refusal))
                }
            };
            refused.extend(pair.filter(|(_, is_refusal)| *is_refusal).map(|(request, _)| request));
        }
        Self(refused)
    }

    pub fn contains(&self, request: Message<'_>) -> bool {
        self.0.contains(&address(request))
    }
}

/// Identifies a message within its chunk.
fn address(message: Message<'_>) -> usize {
    message.text().as_ptr().addr()
}
