//! The entries of a recording made by `mcplumb record` or `mcplumb probe`.

use super::archive::{content_range, request_head, response_head};
use super::pass::Pass;
use super::scope::Scope;
use crate::context::{Annotations, BodyKind, ExchangeId};
use crate::envelope::{has_only_envelope_keys, is_message};
use crate::found::{Entry, EntryKind, HeadFields, Syntax};
use crate::json::{Json, Kind};
use crate::labels::hash;

#[derive(Default)]
pub(super) struct RecordedEntry<'j> {
    session: Option<Json<'j>>,
    exchange: Option<Json<'j>>,
    message: Option<Json<'j>>,
    /// A line that was not JSON.
    text: Option<Json<'j>>,
    http: Option<Json<'j>>,
    stopped: Option<Json<'j>>,
    purpose: Option<Json<'j>>,
    event_id: Option<Json<'j>>,
    is_invalid: bool,
    is_lossy: bool,
}

impl<'j> RecordedEntry<'j> {
    /// Returns `None` for the records of other programs, which lack the labels or have fields of their own.
    #[inline]
    pub fn of(record: Json<'j>) -> Option<Self> {
        let (mut entry, mut has_sender) = (Self::default(), false);
        for (key, value) in record.members() {
            match &*key.bytes() {
                b"time" => {}
                b"from" => has_sender = value.is_str("client") || value.is_str("server"),
                b"session" => entry.session = Some(value),
                b"exchange" => entry.exchange = Some(value),
                b"message" => entry.message = Some(value),
                b"text" => entry.text = Some(value),
                b"http" => entry.http = Some(value),
                b"stopped" => entry.stopped = Some(value),
                b"purpose" => entry.purpose = Some(value),
                b"eventId" => entry.event_id = Some(value),
                b"invalid" => entry.is_invalid = value.as_bool() == Some(true),
                b"lossy" => entry.is_lossy = value.as_bool() == Some(true),
                _ => return None,
            }
        }
        (has_sender && entry.session.is_some()).then_some(entry)
    }

    pub fn exchange(&self) -> Option<ExchangeId> {
        let (number, session) = (self.exchange?.raw(), self.session?.raw());
        Some(ExchangeId::recorded(hash([session, number].concat().as_bytes())))
    }

    /// Reports an entry that holds something other than messages, and returns whether it did.
    #[inline]
    pub fn report_unless_message(&self, pass: &mut Pass<'_>, start: usize, scope: &Scope) -> bool {
        let string = |value: Option<Json<'j>>| value.filter(|value| value.kind() == Kind::String);
        let text_of = |value: Json<'_>| value.as_str().unwrap_or(value.raw().into()).into_owned();
        if let Some(http) = self.http
            && let Some((range, head)) =
                request_head(start, http).or_else(|| response_head(start, http))
        {
            let body = http.get("body").and_then(body_kind);
            let has_all_headers = http.get("headers").is_some();
            pass.report_head(range, scope, HeadFields { body, has_all_headers, ..head });
        } else if let Some(reason) = string(self.stopped) {
            pass.report(content_range(start, reason), scope, EntryKind::Stopped(text_of(reason)));
        } else if let Some(line) = string(self.text).or(self.message.filter(is_not_a_message)) {
            let noise = EntryKind::RecordedNoise { text: text_of(line), is_lossy: self.is_lossy };
            pass.report(content_range(start, line), scope, noise);
        } else {
            return false;
        }
        true
    }

    /// Copies the entry's marks to what was found in it.
    #[inline]
    pub fn annotate(&self, found: &mut [Entry]) {
        let text = |value: Option<Json<'_>>| Some(value?.as_str()?.into_owned());
        for entry in found {
            entry.context.invalid = self.is_invalid;
            if self.message.is_some_and(|line| line.raw().starts_with("\"{"))
                && let EntryKind::Message { syntax, .. } = &mut entry.kind
            {
                (*syntax, entry.context.on_wire) = (Syntax::Quoted, true);
            }
            if self.purpose.is_some() || self.event_id.is_some() {
                let (purpose, event_id) = (text(self.purpose), text(self.event_id));
                entry.annotations = Some(Box::new(Annotations { purpose, event_id }));
            }
        }
    }
}

fn is_not_a_message(line: &Json<'_>) -> bool {
    match line.kind() {
        Kind::Object => line.is_closed() && !is_message(*line) && !has_only_envelope_keys(*line),
        Kind::Array => !line.items().any(is_message),
        _ => !line.raw().contains("jsonrpc"),
    }
}

fn body_kind(name: Json<'_>) -> Option<BodyKind> {
    match &*name.bytes() {
        b"empty" => Some(BodyKind::Empty),
        b"json" => Some(BodyKind::Json),
        b"events" => Some(BodyKind::Events),
        b"other" => Some(BodyKind::Other),
        _ => None,
    }
}
