//! Sorts a file's messages into conversations, and keeps what they remember within bounds.

use mcplumb_scan::Message;
use mcplumb_schema::{Method, Revision};

use super::{Conversation, Protocol, Recent, versions};
use crate::envelope::{Envelope, hash};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::migrate::Opening;
use crate::recognize::{self, ResultShape, TypeFolder};
use crate::rules::{envelope, input, methods};
use crate::schemas::Schemas;

/// Roughly the bytes that all conversations of a file may hold together.
const MEMORY_BUDGET: usize = 12 << 20;
const MESSAGES_BETWEEN_WEIGHINGS: u64 = 1024;
const FORGOTTEN: &str =
    "the log has too many sessions at once, so earlier messages were not compared with later ones";

/// What a call's `method` is.
#[derive(Clone, Copy, Default)]
pub(super) enum Named<'l> {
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
    messages: u64,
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
            messages: 0,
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
        self.messages += 1;
        if self.messages.is_multiple_of(MESSAGES_BETWEEN_WEIGHINGS) && self.shed_memory() {
            faults.could_not_check(FORGOTTEN);
        }
        if message.context().breaks_stream {
            input::report_unframed(envelope.root, faults);
        }
        if message.context().in_batch && envelope.jsonrpc.is_some() {
            self.check_batch(message, &facts, faults);
        }
        Some(facts)
    }

    /// Makes the heaviest conversations forget, if all are over the budget. Says whether any did.
    fn shed_memory(&mut self) -> bool {
        let is_over =
            self.channels.values().map(Conversation::weight).sum::<usize>() > MEMORY_BUDGET;
        if is_over {
            let share = MEMORY_BUDGET / 2 / self.channels.values().count();
            self.channels
                .values_mut()
                .filter(|each| each.weight() > share)
                .for_each(Conversation::forget);
        }
        is_over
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
        let shown = versions::stated_revision(name, call);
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
