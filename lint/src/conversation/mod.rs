//! Follows the conversations in a file, to learn what each message is and which revision judges it.
//!
//! A log may show one side only, start late, lose lines or mix servers. So a rule that accuses a
//! message of not fitting the others waits until [`Conversation::is_proven`].

mod calls;
mod ledger;
mod recent;
mod responses;

use std::sync::Arc;

use mcplumb_scan::{Context, Direction, Message};
use mcplumb_schema::{Method, Revision, Side};

use crate::envelope::{Envelope, hash};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::migrate::Opening;
use crate::recognize::{self, ResultShape, TypeFolder};
use crate::rules::capabilities::Declarations;
use crate::rules::completion_requests::Catalogue;
use crate::rules::continuations::Continuations;
use crate::rules::notifications::{OptIns, Progress};
use crate::rules::tool_results::OutputSchemas;
use crate::rules::{envelope, input, methods};
use crate::schemas::Schemas;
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

/// What a call's `method` is.
#[derive(Clone, Copy, Default)]
enum Named<'l> {
    Known(&'l Method),
    SlipFor(&'l str),
    #[default]
    Unknown,
}

/// The conversations of one file.
pub(crate) struct Follower<'l> {
    schemas: &'l Schemas,
    folder: Option<&'l TypeFolder<'l>>,
    channels: Recent<u64, Conversation<'l>, 512>,
    /// Names that are no method, by hash: finding the nearest one is slow.
    strangers: Recent<u64, Named<'l>, 256>,
    latest_channel: u64,
    /// Messages lost from an unknown channel, which each conversation takes for its own.
    losses: u64,
    /// The line of the latest batch, which is reported once.
    batch_line: u64,
    /// Whether some message was MCP beyond doubt.
    pub holds_mcp: bool,
    /// Whether to fill in [`Facts::opening`], which only a migration needs.
    pub keeps_openings: bool,
}

impl<'l> Follower<'l> {
    pub fn new(schemas: &'l Schemas, folder: Option<&'l TypeFolder<'l>>) -> Self {
        let (channels, strangers) = Default::default();
        Self {
            schemas,
            folder,
            channels,
            strangers,
            latest_channel: 0,
            losses: 0,
            batch_line: 0,
            holds_mcp: false,
            keeps_openings: false,
        }
    }

    /// Notes that a message could not be read, on a channel that may be unknown too.
    pub fn lose_message(&mut self, channel: Option<u64>) {
        match channel {
            Some(channel) => self.channels.entry(channel).session.lose_message(),
            None => self.losses += 1,
        }
    }

    /// Notes a line that the peer may answer with an error that has no id.
    pub fn pass_noise(&mut self) {
        self.channels.entry(self.latest_channel).session.follows_notification = false;
    }

    /// `None` if the message belongs to another protocol.
    pub fn follow<'a>(&mut self, faults: &mut Faults<'a>) -> Option<Facts<'l>> {
        let message = faults.message;
        let envelope = Envelope::of(message.json());
        let facts = match self.folder.filter(|folder| folder.holds(&envelope)) {
            Some(folder) => self.bare(Subject::Instance(folder.definition), folder.revision),
            None if envelope.is_absent() => match ResultShape::certainly(envelope.root) {
                Some(shape) => self.bare(Subject::Result(Some(shape.method)), None),
                None if recognize::is_tool(envelope.root) => {
                    self.bare(Subject::Instance("Tool"), None)
                }
                None => return None,
            },
            None => self.converse(&envelope, faults)?,
        };
        if message.context().breaks_stream {
            input::report_unframed(envelope.root, faults);
        }
        if message.context().in_batch && envelope.jsonrpc.is_some() {
            self.check_batch(message, &facts, faults);
        }
        Some(facts)
    }

    fn bare(&mut self, subject: Subject<'l>, shown: Option<Revision>) -> Facts<'l> {
        self.holds_mcp = true;
        Facts::new(subject, self.schemas.forced.or(shown))
    }

    fn converse<'a>(
        &mut self,
        envelope: &Envelope<'a>,
        faults: &mut Faults<'a>,
    ) -> Option<Facts<'l>> {
        let context = faults.message.context();
        let name = envelope.method.and_then(|method| method.as_str());
        let name = name.filter(|_| envelope.result.or(envelope.error).is_none());
        let named = name.as_deref().map(|name| self.look_up(name, envelope, context.channel));
        self.latest_channel = context.channel;
        let shared = self.channels.entry(context.channel);
        if std::mem::replace(&mut shared.losses_seen, self.losses) != self.losses {
            shared.session.lose_message();
        }
        let is_excerpt = envelope.jsonrpc.is_none() && !shared.expects_envelope(envelope, faults);
        if is_excerpt && envelope.params.or(envelope.result).is_none() {
            return None;
        }
        let mut own = (context.standalone || is_excerpt).then(|| {
            let is_mcp = shared.protocol == Protocol::Mcp;
            let protocol = if is_mcp { Protocol::Mcp } else { Protocol::Unknown };
            Box::new(Conversation { protocol, ..Conversation::default() })
        });
        let conversation = own.as_deref_mut().unwrap_or(shared);
        if let Some(side) = conversation.labelled_sender(context) {
            conversation.labels_seen[side as usize] = true;
        }
        let mut facts = match named {
            Some(named) => conversation.call(self.schemas, named, envelope, faults),
            None => conversation.response(self.schemas, envelope, faults),
        }?;
        if !is_excerpt {
            envelope::check(envelope, faults);
        }
        if self.keeps_openings
            && let Subject::Call(method) = facts.subject
        {
            match method {
                "initialize" => conversation.opening = Some(Opening::of(envelope).into()),
                "server/discover" => conversation.opening = None,
                _ => {}
            }
            facts.opening = conversation.opening.clone();
        }
        if conversation.protocol == Protocol::Mcp {
            self.holds_mcp = true;
            if own.is_some() {
                self.channels.entry(context.channel).protocol = Protocol::Mcp;
            }
        }
        Some(facts)
    }

    fn look_up(&mut self, name: &str, call: &Envelope<'_>, channel: u64) -> Named<'l> {
        let shown = calls::stated_revision(name, call);
        let shown = shown.or_else(|| self.channels.get(&channel)?.session.revision);
        if let Some(method) = self.schemas.method(name, self.schemas.forced.or(shown)) {
            return Named::Known(method);
        }
        let key = hash(name);
        if self.strangers.get(&key).is_none() {
            let meant = methods::meant_by(name, self.schemas);
            *self.strangers.entry(key) = meant.map_or(Named::Unknown, Named::SlipFor);
        }
        *self.strangers.entry(key)
    }

    fn check_batch<'a>(
        &mut self,
        message: Message<'a>,
        facts: &Facts<'_>,
        faults: &mut Faults<'a>,
    ) {
        let why = match (facts.subject, facts.revision) {
            (Subject::Call("initialize"), _) => {
                "`initialize` may not be part of a batch".to_owned()
            }
            (_, None | Some(Revision::V2025_03_26)) => return,
            (_, Some(revision)) => format!("{revision} has no batches"),
        };
        let line = message.place(0..1).line;
        if std::mem::replace(&mut self.batch_line, line) != line {
            envelope::report_batch(message.json(), why, faults);
        }
    }
}
