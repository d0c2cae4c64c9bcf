//! The messages of a file that have the same labels, and the sessions among them.

use std::mem;
use std::sync::Arc;

use mcplumb_scan::json::Document;
use mcplumb_scan::{Context, Direction, Message};
use mcplumb_schema::{Revision, Side};

use super::capabilities::CapabilityCache;
use super::event::{Event, Observer, SessionView};
use super::exchange::Exchange;
use super::history::History;
use super::pending::PendingRequests;
use super::state::{Handshake, Session, Start};
use super::tools::PageCache;
use super::versions::Era;
use crate::envelope::Envelope;
use crate::placeholder::is_illustration;
use crate::schemas::Schemas;

/// Which protocol a channel speaks, by its latest message that left no doubt.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Protocol {
    #[default]
    Unknown,
    Mcp,
    Other,
}

/// What the channels of a file share.
#[derive(Default)]
pub(super) struct Shared {
    pub capabilities: CapabilityCache,
    pub pages: PageCache,
    pub history: History,
}

/// One message on its way through a channel.
pub(super) struct Step<'s, 'a> {
    pub message: Message<'a>,
    pub envelope: &'s Envelope<'a>,
    /// The HTTP exchange that carries the message.
    pub exchange: Option<&'s Exchange>,
    /// The number of the message in its file, from 1.
    pub serial: u64,
    /// The revision that the user chose for every message.
    pub forced: Option<Revision>,
    pub schemas: &'s Schemas,
    pub shared: &'s mut Shared,
    pub observer: Observer<'s, 'a>,
}

#[derive(Default)]
pub(super) struct Channel<'l> {
    pub protocol: Protocol,
    /// The session of the latest message.
    pub session: Session<'l>,
    /// The session of the other era. A server may serve both at once.
    pub parked: Option<Box<Session<'l>>>,
    pub pending: PendingRequests<'l>,
    /// The sender of the messages that the log labels as incoming.
    pub inbound: Option<Side>,
    /// By [`Side`]: whether a label has named it as a sender.
    pub labels_seen: [bool; 2],
    /// The `params` of the latest `initialize`, if they are wanted.
    pub handshake: Option<Arc<Document>>,
    /// The channel has had a response, so its requests are not all that the file shows.
    pub has_responses: bool,
    /// State was dropped to stay within the memory budget.
    pub has_forgotten: bool,
}

impl<'l> Channel<'l> {
    pub fn new(serial: u64, protocol: Protocol) -> Self {
        Self { protocol, session: Session::new(serial, Era::Handshake), ..Self::default() }
    }

    pub fn emit(&mut self, event: Event<'_>, revision: Option<Revision>, step: &mut Step<'_, '_>) {
        let mut rule_state = mem::take(&mut self.session.rule_state);
        let view = SessionView {
            session: &self.session,
            pending: &self.pending,
            history: &step.shared.history,
            revision,
            labelled_sender: self.trusted_sender(step.message.context()),
            exchange: step.exchange,
            serial: step.serial,
        };
        (step.observer)(&event, step.envelope, &view, &mut rule_state);
        self.session.rule_state = rule_state;
    }

    /// Makes the session of `era` the current one, if there is one.
    pub fn switch_to(&mut self, era: Era) {
        if let Some(parked) = self.parked.as_mut().filter(|parked| parked.era == era) {
            mem::swap(&mut self.session, parked);
        }
    }

    /// Begins a new session, which replaces any earlier one of its era.
    pub fn begin(&mut self, era: Era, serial: u64) {
        self.switch_to(era);
        let previous = mem::replace(&mut self.session, Session::new(serial, era));
        // A stateless session that the server never accepted was only an attempt.
        if previous.era != era && (previous.has_result || previous.handshake != Handshake::NotSeen)
        {
            self.parked = Some(Box::new(previous));
        }
    }

    pub fn sessions_mut(&mut self) -> impl Iterator<Item = &mut Session<'l>> {
        self.parked.as_deref_mut().into_iter().chain([&mut self.session])
    }

    /// Whether a value that lacks `jsonrpc` went over the wire like that. It may instead be a
    /// logger's summary, or the arguments of an SDK call.
    pub fn expects_envelope(&self, message: Message<'_>, value: &Envelope<'_>) -> bool {
        let context = message.context();
        let is_alone = context.direction.is_some() || message.place(0..1).column == 1;
        let is_whole =
            value.id.is_some() && value.params.or(value.result).or(value.error).is_some();
        is_alone && !is_illustration(context) && (is_whole || self.session.start == Start::Seen)
    }

    /// Who sent a message, by the log's label.
    pub fn labelled_sender(&self, context: Context) -> Option<Side> {
        match context.direction? {
            Direction::FromClient => Some(Side::Client),
            Direction::FromServer => Some(Side::Server),
            Direction::In => self.inbound,
            Direction::Out => self.inbound.map(Side::other),
        }
    }

    /// Like [`Self::labelled_sender`], but only once the log has named both sides. A label that
    /// never changes names the program that logs, and a proxy logs each message in and out.
    pub fn trusted_sender(&self, context: Context) -> Option<Side> {
        let names_side =
            matches!(context.direction, Some(Direction::FromClient | Direction::FromServer));
        self.labelled_sender(context).filter(|_| names_side && self.labels_seen == [true; 2])
    }

    pub fn has_only_requests(&self) -> bool {
        !self.has_responses && !self.pending.is_empty()
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() - size_of::<Session<'_>>()
            + self.pending.memory()
            + self.session.memory()
            + self.parked.as_ref().map_or(0, |parked| parked.memory())
    }

    /// Frees memory without losing anything.
    pub fn compact(&mut self) {
        self.pending.compact();
        self.sessions_mut().for_each(|session| session.rule_state.compact());
    }

    /// Drops all that grows with the messages.
    pub fn forget(&mut self) {
        self.pending = PendingRequests::default();
        self.sessions_mut().for_each(Session::forget);
        self.has_forgotten = true;
    }
}
