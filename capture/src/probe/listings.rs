//! Lists what a server declares, and what it does not.

use mcplumb_schema::{method, purpose};
use serde_json::json;

use super::walk::{SHORT_TIMEOUT, Walk, ignore_refusal};
use crate::catalog::KINDS;
use crate::recording::Mark;
use crate::{Error, Server, Target};

impl Walk {
    pub(super) fn list_everything(&mut self, server: &Server) -> Result<Vec<Target>, Error> {
        let (mut targets, mark) = (Vec::new(), Mark::valid(purpose::LISTING));
        for kind in KINDS.iter().filter(|kind| server.declares(kind.capability)) {
            let changed = format!("notifications/{}/list_changed", kind.capability);
            self.client.notified.remove(&changed);
            let mut items = self.client.list(kind, mark)?;
            // Some servers add entries once they know the client's capabilities.
            if self.client.notified.remove(&changed) {
                items = self.client.list(kind, mark)?;
            }
            self.outcome.listed.push((kind.noun, items.len()));
            targets.extend(kind.targets(&items));
            if kind.method == method::LIST_TOOLS {
                self.tools = items;
            }
        }
        Ok(targets)
    }

    /// Asks for the listings that the server does not declare, in case it serves them anyway.
    pub(super) fn list_undeclared(&mut self, server: &Server) -> Result<(), Error> {
        let main_kinds = KINDS.iter().filter(|kind| kind.field == kind.capability);
        for kind in main_kinds.filter(|kind| !server.declares(kind.capability)) {
            let mark = Mark::invalid(purpose::UNDECLARED_LISTING);
            let mut request = self.client.prepare(kind.method, json!({}), mark);
            request.delivery.timeout = request.delivery.timeout.min(SHORT_TIMEOUT);
            match ignore_refusal(self.client.attempt(&request)) {
                // A server need not survive what it has not declared, nor answer it.
                Err(Error::Timeout { .. } | Error::Died(_)) => {
                    let method = kind.method;
                    self.client
                        .note(format!("The server did not answer the undeclared `{method}`."));
                    break;
                }
                other => _ = other?,
            }
        }
        Ok(())
    }
}
