//! Sorts the messages of a file into channels.

use std::sync::Arc;

use mcplumb_scan::Message;
use mcplumb_scan::json::Document;
use mcplumb_schema::{Revision, Side, method};

use super::calls::{self, Callee};
use super::channel::{Channel, Protocol, Shared, Step};
use super::channels::Channels;
use super::event::Observer;
use super::http::Carrier;
use super::{responses, versions};
use crate::envelope::{Envelope, Id, hash};
use crate::location;
use crate::recent::Recent;
use crate::recognize::{self, ResultShape, TypeFolder};
use crate::schemas::Schemas;
use crate::subject::{Limit, MessageInfo, Subject};

/// The sessions of one file.
pub(crate) struct SessionTracker<'l> {
    schemas: &'l Schemas,
    folder: Option<&'l TypeFolder<'l>>,
    channels: Channels<'l>,
    shared: Shared,
    /// What each unknown method is a typo of, by its hash, because finding out is slow.
    typos: Recent<u64, Option<&'l str>, 256>,
    latest_channel: u64,
    /// The number of the latest item.
    serial: u64,
    /// Whether to fill in [`MessageInfo::handshake`].
    keeps_handshakes: bool,
    /// Whether some message was MCP beyond doubt.
    pub holds_mcp: bool,
}

impl<'l> SessionTracker<'l> {
    pub fn new(
        schemas: &'l Schemas,
        folder: Option<&'l TypeFolder<'l>>,
        keeps_handshakes: bool,
    ) -> Self {
        Self {
            schemas,
            folder,
            channels: Channels::default(),
            shared: Shared::default(),
            typos: Recent::default(),
            latest_channel: 0,
            serial: 0,
            keeps_handshakes,
            holds_mcp: false,
        }
    }

    /// Notes that a message could not be read, on a channel that may be unknown too.
    pub fn lose_message(&mut self, channel: Option<u64>) {
        const TYPICAL_SIZE: usize = 256;
        let Some(label) = channel else { return self.channels.lose_message_anywhere() };
        self.serial += 1;
        self.channels.get(label, self.serial).sessions_mut().for_each(|it| it.lose_message());
        self.channels.account(self.serial, TYPICAL_SIZE);
    }

    /// Notes a line that the peer may answer with an error that has no id.
    pub fn pass_noise(&mut self) {
        self.serial += 1;
        self.channels.get(self.latest_channel, self.serial).session.follows_notification = false;
    }

    /// Notes that an HTTP status has refused the client's request `id` in a `session` of a channel.
    pub fn refuse(&mut self, channel: u64, session: u64, id: Id) {
        let pending = &mut self.channels.get(channel ^ session, self.serial).pending;
        let requests = pending.with_id_mut(id).filter(|it| it.sender != Some(Side::Server));
        requests.last().into_iter().for_each(|request| request.is_refused = true);
    }

    /// Takes in the next message. `None` if it belongs to another protocol.
    pub fn track<'a>(
        &mut self,
        message: Message<'a>,
        carrier: Option<Carrier<'_>>,
        observer: Observer<'_, 'a>,
    ) -> Option<MessageInfo<'l>> {
        if carrier.is_some_and(|it| it.is_replay) {
            return Some(MessageInfo::new(Subject::Other, None));
        }
        let envelope = Envelope::of(message.json());
        let (subject, revision) = match self.folder.filter(|folder| folder.holds(&envelope)) {
            Some(folder) => (Subject::Instance(folder.definition), folder.revision),
            None if envelope.is_absent() => match ResultShape::certainly(envelope.root) {
                Some(shape) => (Subject::Result(Some(shape.method)), None),
                None if recognize::is_tool(envelope.root) => {
                    (Subject::Fragment(&location::TOOL), None)
                }
                None => return None,
            },
            None => {
                self.serial += 1;
                let info = self.track_in_channel(message, &envelope, carrier, observer);
                self.channels.account(self.serial, message.text().len());
                return info;
            }
        };
        self.holds_mcp = true;
        Some(MessageInfo::new(subject, self.schemas.forced.or(revision)))
    }

    fn track_in_channel<'a>(
        &mut self,
        message: Message<'a>,
        envelope: &Envelope<'a>,
        carrier: Option<Carrier<'_>>,
        observer: Observer<'_, 'a>,
    ) -> Option<MessageInfo<'l>> {
        let (context, serial, forced) = (message.context(), self.serial, self.schemas.forced);
        self.latest_channel = context.channel ^ carrier.map_or(0, |it| it.exchange.session);
        let labelled = self.channels.get(self.latest_channel, serial);
        let is_whole = envelope.jsonrpc.is_some() || labelled.expects_envelope(message, envelope);
        if !is_whole && envelope.params.or(envelope.result).is_none() {
            return None;
        }
        // An example, or a summary of a message, is a conversation of its own.
        let mut own = (context.standalone || !is_whole).then(|| {
            let is_mcp = labelled.protocol == Protocol::Mcp;
            Box::new(Channel::new(serial, if is_mcp { Protocol::Mcp } else { Protocol::Unknown }))
        });
        let channel = own.as_deref_mut().unwrap_or(&mut *labelled);
        if let Some(side) = channel.labelled_sender(context) {
            channel.labels_seen[side as usize] = true;
        }

        let mut step = Step {
            message,
            envelope,
            exchange: carrier.map(|it| it.exchange),
            serial,
            forced,
            schemas: self.schemas,
            shared: &mut self.shared,
            observer,
        };
        let name = envelope.method.and_then(|method| method.as_str());
        let mut info = match name.filter(|_| envelope.result.or(envelope.error).is_none()) {
            Some(name) => {
                let stated = versions::stated_revision(&name, envelope, context, self.schemas);
                let likely = forced.or(stated).or(channel.session.revision);
                let callee = look_up(self.schemas, &mut self.typos, &name, likely);
                calls::track(channel, callee, stated, &mut step)
            }
            None => responses::track(channel, &mut step),
        }?;
        info.is_whole = is_whole;
        if channel.has_forgotten && channel.has_responses {
            info.limit = Some(Limit::Sessions);
        }
        if self.keeps_handshakes
            && let Subject::Call(called) = info.subject
        {
            let params = || Document::parse(envelope.params.map_or("{}", |it| it.raw()));
            match &*called.name {
                method::INITIALIZE => channel.handshake = params().ok().map(Arc::new),
                method::DISCOVER => channel.handshake = None,
                _ => {}
            }
            info.handshake.clone_from(&channel.handshake);
        }
        if channel.protocol == Protocol::Mcp {
            (self.holds_mcp, labelled.protocol) = (true, Protocol::Mcp);
        }
        Some(info)
    }
}

fn look_up<'l>(
    schemas: &'l Schemas,
    typos: &mut Recent<u64, Option<&'l str>, 256>,
    name: &str,
    revision: Option<Revision>,
) -> Callee<'l> {
    match schemas.method(name, revision) {
        Some(method) => Callee::Known(method),
        None => {
            let typo_of = typos.get_or_insert_with(hash(name), || schemas.intended_method(name));
            typo_of.map_or(Callee::Unknown, Callee::TypoOf)
        }
    }
}
