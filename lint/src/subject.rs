//! What the session tracker has found out about a message.

use std::sync::Arc;

use mcplumb_scan::json::Document;
use mcplumb_schema::{Method, Revision, Side};

use crate::head::RequestHead;
use crate::location::Location;
use crate::schemas::Schemas;
use crate::source::Mark;

pub(crate) const FROM_EXTENSION: &str = "belongs to an extension, so only its envelope was checked";

/// A limit for whose sake the tracker forgot something that a message needs.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Sessions,
    Tasks,
}

impl Limit {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Sessions => {
                "the file has more live sessions and pending requests than fit in memory, so later \
                 messages were not compared with earlier ones"
            }
            Self::Tasks => "the session has more tasks than can be remembered",
        }
    }
}

/// What a message is.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A request or a notification. The method may be of another revision than the message.
    Call(&'a Method),
    /// A call of a method that no revision has.
    UnknownCall { typo_of: Option<&'a str> },
    /// A result of this method, if that is known. The message may be the result itself.
    Result(Option<&'a str>),
    /// An error for a request of this method, if that is known.
    Error(Option<&'a str>),
    /// A value of the definition that its folder, a directive or its own keys name.
    Instance(&'a str),
    /// An object whose only member is a value of this definition.
    Member(&'a str),
    /// A part of a message, without the rest.
    Fragment(&'static Location),
    /// A message of which only the envelope can be checked.
    Other,
}

/// What a conversation says about one of its messages. It is moved several times for each, so it is
/// kept small.
pub struct MessageInfo<'a> {
    pub subject: Subject<'a>,
    /// Absent if nothing shows it.
    pub revision: Option<Revision>,
    /// The message went over the wire as it stands. It is not a fragment or a logger's summary.
    pub is_whole: bool,
    /// The request asked for a task, or is not in the file and may have.
    pub may_be_task: bool,
    /// For a result of an extension's type: the `extensions` that its request declared, if the file
    /// shows them.
    pub(crate) declared_extensions: Option<Box<[String]>>,
    /// The sender of a call, if its method or the log's label says.
    pub sender: Option<Side>,
    /// The sender that the log's label names, if the labels can be trusted.
    pub labelled_sender: Option<Side>,
    /// The `params` of the latest `initialize` before a call. Only an analysis gets them.
    pub handshake: Option<Arc<Document>>,
    /// The head of the HTTP request that carries the message. Only an analysis gets it.
    pub head: Option<Arc<RequestHead>>,
    /// The id of the request that a response answers. It is empty for any other message.
    pub(crate) request: Mark,
    /// Why a part of the message cannot be checked.
    pub(crate) skipped: Option<&'static str>,
    pub(crate) limit: Option<Limit>,
}

impl<'a> MessageInfo<'a> {
    pub(crate) fn new(subject: Subject<'a>, revision: Option<Revision>) -> Self {
        Self {
            subject,
            revision,
            is_whole: false,
            may_be_task: true,
            declared_extensions: None,
            sender: None,
            labelled_sender: None,
            handshake: None,
            head: None,
            request: Mark::default(),
            skipped: None,
            limit: None,
        }
    }

    /// Whether the request declared this extension, or may have.
    pub(crate) fn may_use(&self, identifier: &str) -> bool {
        self.declared_extensions.as_ref().is_none_or(|all| all.iter().any(|it| it == identifier))
    }

    /// Who wrote the message, if a label or its method says.
    pub fn author(&self, schemas: &Schemas) -> Option<Side> {
        let responder = || match schemas.method(self.method()?, self.revision)?.senders[..] {
            [requester] => Some(requester.other()),
            _ => None,
        };
        match self.subject {
            Subject::Result(_) | Subject::Error(_) => self.labelled_sender.or_else(responder),
            Subject::Fragment(_) => Some(Side::Server),
            _ => self.sender.or(self.labelled_sender),
        }
    }

    /// Whether the message answers a request of a method that no revision has.
    pub fn answers_extension(&self) -> bool {
        matches!(self.subject, Subject::Other) && self.skipped == Some(FROM_EXTENSION)
    }

    /// The method that the message calls or answers.
    pub fn method(&self) -> Option<&'a str> {
        match self.subject {
            Subject::Call(method) => Some(&method.name),
            Subject::Result(method) | Subject::Error(method) => method,
            _ => None,
        }
    }
}
