//! Follows the conversations in a file, to learn what each message is and which revision judges it.
//!
//! A log may show one side only, start late, lose lines or mix servers. So a rule that accuses a
//! message of not fitting the others waits until [`Conversation::is_proven`].

mod answers;
mod calls;
mod follower;
mod ledger;
mod recent;
mod responses;
mod strays;
mod versions;

use std::sync::Arc;

use mcplumb_scan::{Context, Direction};
use mcplumb_schema::{Revision, Side};

use crate::envelope::Envelope;
use crate::fault::Faults;
use crate::migrate::Opening;
use crate::rules::capabilities::Declarations;
use crate::rules::completion_requests::Catalogue;
use crate::rules::continuations::Continuations;
use crate::rules::notifications::{OptIns, Progress};
use crate::rules::tool_results::OutputSchemas;
pub(crate) use follower::Follower;
use ledger::Ledger;
pub(crate) use recent::Recent;

/// Which protocol a channel speaks, by its latest message that left no doubt.
#[derive(Clone, Copy, Default, PartialEq)]
enum Protocol {
    #[default]
    Unknown,
    Mcp,
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Handshake {
    #[default]
    NotSeen,
    Offered,
    Answered,
    Confirmed,
}

/// Whether the file shows a session from its first message.
#[derive(Clone, Copy, Default, PartialEq)]
enum Start {
    #[default]
    Unknown,
    /// A stateless client needs no opening request, but its first id is 0 or 1.
    Implied,
    /// The file has the opening request and its result.
    Seen,
}

/// What outlives a restart.
#[derive(Default)]
struct Conversation<'l> {
    protocol: Protocol,
    ledger: Ledger<'l>,
    /// The sender of the messages that the log labels as incoming.
    inbound: Option<Side>,
    /// By [`Side`]: whether a label has named it as a sender.
    labels_seen: [bool; 2],
    losses_seen: u64,
    opening: Option<Arc<Opening>>,
    session: Session,
}

#[derive(Default)]
struct Session {
    number: u32,
    /// As the file shows it.
    revision: Option<Revision>,
    handshake: Handshake,
    start: Start,
    /// Messages are missing or doubled.
    has_gap: bool,
    /// Sessions overlap without labels, so what one of them declares says nothing of the next message.
    is_tangled: bool,
    /// By [`Side`].
    has_spoken: [bool; 2],
    follows_notification: bool,
    /// The latest call is `server/discover`, which an older server may refuse without an id.
    follows_discovery: bool,
    declarations: Declarations,
    progress: Progress,
    opt_ins: OptIns,
    continuations: Continuations,
    catalogue: Catalogue,
    output_schemas: OutputSchemas,
}

impl Session {
    fn lose_message(&mut self) {
        self.has_gap = true;
        self.follows_notification = false;
        self.catalogue.forget_listings();
    }
}

impl Conversation<'_> {
    /// Whether the file shows every message of this session, from both sides.
    fn is_proven(&self) -> bool {
        self.session.start != Start::Unknown && self.is_unbroken()
    }

    fn is_unbroken(&self) -> bool {
        !self.session.has_gap && !self.session.is_tangled && !self.ledger.has_lost_requests()
    }

    /// Roughly the bytes that it holds.
    fn weight(&self) -> usize {
        let Session { progress, opt_ins, continuations, catalogue, output_schemas, .. } =
            &self.session;
        self.ledger.weight()
            + progress.weight()
            + opt_ins.weight()
            + continuations.weight()
            + catalogue.weight()
            + output_schemas.weight()
    }

    /// Drops all that grows with the messages, and keeps what the opening said.
    fn forget(&mut self) {
        let Session { number, revision, handshake, is_tangled, has_spoken, declarations, .. } =
            std::mem::take(&mut self.session);
        self.session = Session {
            number,
            revision,
            handshake,
            has_gap: true,
            is_tangled,
            has_spoken,
            declarations,
            ..Session::default()
        };
        self.ledger = Ledger::default();
    }

    fn restart(&mut self) {
        self.session =
            Session { number: self.session.number.wrapping_add(1), ..Session::default() };
        self.ledger.restart();
    }

    /// Whether a value that lacks `jsonrpc` went over the wire like that. It may instead be a
    /// logger's summary, or the arguments of an SDK call.
    fn expects_envelope(&self, value: &Envelope<'_>, faults: &Faults<'_>) -> bool {
        let message = faults.message;
        let is_alone = message.context().direction.is_some() || message.place(0..1).column == 1;
        let is_whole =
            value.id.is_some() && value.params.or(value.result).or(value.error).is_some();
        is_alone && !faults.is_illustration() && (is_whole || self.session.start == Start::Seen)
    }

    /// Who sent a message, by the log's label.
    fn labelled_sender(&self, context: Context) -> Option<Side> {
        match context.direction? {
            Direction::FromClient => Some(Side::Client),
            Direction::FromServer => Some(Side::Server),
            Direction::In => self.inbound,
            Direction::Out => self.inbound.map(Side::other),
        }
    }
}
