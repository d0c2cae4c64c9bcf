//! How a session opens, and which revision it speaks.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, Side};

use super::{Conversation, Handshake, Start};
use crate::envelope::{CLIENT_CAPABILITIES, Envelope, PROTOCOL_VERSION};
use crate::fault::Faults;
use crate::recognize::is_date;
use crate::rules::capabilities::Capabilities;
use crate::rules::lifecycle::{self, Era};

/// The known revision that a call itself names.
pub(super) fn stated_revision(method: &str, call: &Envelope<'_>) -> Option<Revision> {
    match method {
        "initialize" => lifecycle::named(call.param("protocolVersion")?, Era::Handshake),
        _ => lifecycle::named(call.meta(PROTOCOL_VERSION)?, Era::Stateless),
    }
}

impl Conversation<'_> {
    /// The revision that judges a call. A call that opens a session starts the conversation anew.
    pub(super) fn revision_of<'a>(
        &mut self,
        method: &str,
        call: &Envelope<'a>,
        forced: Option<Revision>,
        faults: &mut Faults<'a>,
    ) -> Option<Revision> {
        if method == "initialize" {
            return self.offer(call, forced, faults);
        }
        let stated = stateless_revision(call, forced, faults);
        if let Some(revision) = stated {
            self.go_stateless(method, call, revision);
        }
        if method == "server/discover" {
            // A client may probe for a stateless server whatever it goes on to use.
            return Era::Stateless.only(forced).or(stated).or(Some(Revision::LATEST));
        }
        forced.or(self.session.revision)
    }

    /// Takes in an `initialize` request, and gives the revision that judges it.
    fn offer<'a>(
        &mut self,
        call: &Envelope<'a>,
        forced: Option<Revision>,
        faults: &mut Faults<'a>,
    ) -> Option<Revision> {
        self.restart();
        self.session.handshake = Handshake::Offered;
        let capabilities = call.param("capabilities").and_then(Capabilities::of);
        self.session.declarations.declare(Side::Client, capabilities);
        let offered = call.param("protocolVersion").and_then(|version| {
            // A client may offer a later revision than we know, and the server's answer counts.
            if is_date(version) && !faults.message.context().standalone {
                lifecycle::named(version, Era::Handshake)
            } else {
                lifecycle::revision_for(version, Era::Handshake, forced, faults)
            }
        });
        forced.or(offered)
    }

    /// Takes in the result of `initialize`, and gives the revision that judges it.
    pub(super) fn agree<'a>(
        &mut self,
        result: Json<'a>,
        forced: Option<Revision>,
        faults: &mut Faults<'a>,
    ) -> Option<Revision> {
        let version = result.get("protocolVersion");
        let agreed =
            version.and_then(|it| lifecycle::revision_for(it, Era::Handshake, forced, faults));
        let session = &mut self.session;
        if session.handshake < Handshake::Answered {
            session.handshake = Handshake::Answered;
        }
        if !session.is_tangled {
            session.revision = agreed;
            session
                .declarations
                .declare(Side::Server, result.get("capabilities").and_then(Capabilities::of));
        }
        forced.or(agreed)
    }

    fn go_stateless(&mut self, method: &str, call: &Envelope<'_>, revision: Revision) {
        let is_first_id = call.id.is_some_and(|id| matches!(id.raw(), "0" | "1"));
        if self.session.handshake != Handshake::NotSeen || method == "server/discover" {
            self.restart();
        } else if is_first_id && self.session.has_spoken == [false; 2] {
            self.session.start = Start::Implied;
        }
        self.session.revision = Some(revision);
    }
}

/// The revision that a call's `_meta` shows, if that is a stateless one.
fn stateless_revision<'a>(
    call: &Envelope<'a>,
    forced: Option<Revision>,
    faults: &mut Faults<'a>,
) -> Option<Revision> {
    match call.meta(PROTOCOL_VERSION) {
        Some(version) if lifecycle::named(version, Era::Handshake).is_some() => None,
        Some(version) => lifecycle::revision_for(version, Era::Stateless, forced, faults),
        // The rest of `_meta` shows the era of a request that lacks its version.
        None => call.meta(CLIENT_CAPABILITIES).map(|_| Revision::LATEST),
    }
}
