//! What happens in a session, as the rules see it.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Method, Revision, Side};

use super::exchange::{Call, Exchange};
use super::history::History;
use super::pending::PendingRequests;
use super::request::Request;
use super::state::Session;
use crate::envelope::Envelope;
use crate::type_map::TypeMap;

/// Each message gives one of the first four events. The others follow it.
///
/// The session does not yet reflect a request or notification, but it does reflect a response.
#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    Request(&'a Request<'a>),
    /// A call without a usable id.
    Notification {
        /// Absent for a method that the protocol does not define.
        method: Option<&'a Method>,
        sender: Option<Side>,
        /// The capability that the sender needs for it.
        capability: Option<&'static str>,
    },
    Response {
        request: &'a Request<'a>,
        answer: Answer<'a>,
    },
    /// A response for which no request is pending.
    UnmatchedResponse {
        /// The method that the shape of the result suggests.
        method: Option<&'a str>,
        result: Option<Json<'a>>,
        /// The message before it was a notification.
        follows_notification: bool,
    },
    /// A pending request is cancelled. It may still be answered.
    Cancelled(&'a Request<'a>),
    /// The current message delivers the final result of a request that became a task.
    TaskResult {
        request: &'a Request<'a>,
        result: Json<'a>,
    },
    /// The task that this request created has reached a final status.
    TaskEnded(&'a Request<'a>),
}

/// How a request was answered.
#[derive(Clone, Copy)]
pub(crate) enum Answer<'a> {
    /// The method's own result.
    Result(Json<'a>),
    /// A result that asks the client to retry with more input.
    InputRequired(Json<'a>),
    /// The task that will produce the result.
    Task(Json<'a>),
    Error(Json<'a>),
    /// A result type of an unknown extension, or neither a result nor an error.
    Other,
}

impl<'a> Event<'a> {
    /// The request that the event concerns.
    pub fn request(&self) -> Option<&'a Request<'a>> {
        match *self {
            Self::Request(request)
            | Self::Response { request, .. }
            | Self::Cancelled(request)
            | Self::TaskResult { request, .. }
            | Self::TaskEnded(request) => Some(request),
            Self::Notification { .. } | Self::UnmatchedResponse { .. } => None,
        }
    }

    /// The method of the call that the event concerns. It is empty if that is unknown.
    pub fn method(&self) -> &'a str {
        match *self {
            Self::Notification { method, .. } => method.map_or("", |method| &method.name),
            Self::UnmatchedResponse { method, .. } => method.unwrap_or_default(),
            _ => self.request().map_or("", Request::name),
        }
    }

    /// Whether this is a request of the client's or its result, as most events are.
    pub fn is_routine(&self) -> bool {
        matches!(
            *self,
            Self::Request(request) | Self::Response { request, answer: Answer::Result(_) }
                if request.sender == Some(Side::Client)
        )
    }

    /// A request with its final result, whether that came in the response or through a task.
    pub fn final_result(&self) -> Option<(&'a Request<'a>, Json<'a>)> {
        match *self {
            Self::Response { request, answer: Answer::Result(result) }
            | Self::TaskResult { request, result } => Some((request, result)),
            _ => None,
        }
    }
}

/// The state of the tracker at an event.
pub(crate) struct SessionView<'a> {
    pub session: &'a Session<'a>,
    /// Those of earlier sessions on the same channel are among them.
    pub pending: &'a PendingRequests<'a>,
    pub history: &'a History,
    /// The revision of the current message.
    pub revision: Option<Revision>,
    /// The sender that the log's label names, if the labels can be trusted.
    pub labelled_sender: Option<Side>,
    /// The HTTP exchange that carries the current message.
    pub exchange: Option<&'a Exchange>,
    /// The number of the current message in its file.
    pub serial: u64,
}

impl<'a> SessionView<'a> {
    /// The HTTP exchange, if the current message is in its response.
    pub fn stream(&self) -> Option<&'a Exchange> {
        self.exchange.filter(|it| it.status.is_some())
    }

    /// The stateless request on whose HTTP stream the current message arrives.
    pub fn stateless_call(&self) -> Option<&'a Call> {
        self.stream().filter(|it| it.sent == 1 && it.is_stateless())?.call.as_ref()
    }
}

/// Receives each event, with the session's storage for the state of rules.
pub(crate) type Observer<'o, 'a> =
    &'o mut dyn FnMut(&Event<'_>, &Envelope<'a>, &SessionView<'_>, &mut TypeMap);
