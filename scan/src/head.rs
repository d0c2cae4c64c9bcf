//! The head of an HTTP request or response that was found.

use std::fmt;

use crate::chunk::Chunk;
use crate::context::{Annotations, BodyKind, Context};
use crate::found::{Entry, HeadFields, HeaderField};
use crate::place::Place;

/// The start line and headers of an HTTP request or response.
///
/// An exchange comes in this order: the request's head, its messages, the response's head, its messages. Any part
/// may be missing, and the exchanges of a recording may interleave. All parts have the same [`Context::exchange`].
#[derive(Clone, Copy)]
pub struct Head<'c> {
    pub(crate) chunk: &'c Chunk,
    pub(crate) entry: &'c Entry,
    pub(crate) fields: &'c HeadFields,
}

impl<'c> Head<'c> {
    /// The method in upper case, if this is a request.
    pub fn method(self) -> Option<&'c str> {
        self.fields.method.as_deref()
    }

    /// The request's target as it is written, which may be only a path or contain placeholders.
    pub fn url(self) -> Option<&'c str> {
        self.fields.url.as_deref()
    }

    /// The status code, if this is a response.
    pub fn status(self) -> Option<u16> {
        self.fields.status
    }

    /// What a response's body starts like, if the input shows that.
    pub fn body(self) -> Option<BodyKind> {
        self.fields.body
    }

    pub fn headers(self) -> impl Iterator<Item = Header<'c>> {
        self.fields.headers.iter().map(move |HeaderField { name, value, range }| Header {
            head: self,
            name,
            value,
            range: (range.start, range.end),
        })
    }

    /// The first header with this name, in any case.
    pub fn header(self, name: &str) -> Option<Header<'c>> {
        self.headers().find(|header| header.name().eq_ignore_ascii_case(name))
    }

    /// Whether a missing header was really not sent. A client adds headers to a `curl` command or an `.http` file,
    /// and a document may leave some out.
    pub fn has_all_headers(self) -> bool {
        self.fields.has_all_headers
    }

    pub fn context(self) -> Context {
        self.entry.context
    }

    pub fn annotations(self) -> &'c Annotations {
        self.entry.annotations()
    }

    /// Where the method or the status code is.
    pub fn place(self) -> Place {
        self.chunk.place(self.entry, self.entry.range.clone())
    }
}

/// Headers and URLs may hold credentials, so they are left out.
impl fmt::Debug for Head<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut head = f.debug_tuple("Head");
        head.field(&self.method()).field(&self.status()).field(&self.context()).finish()
    }
}

#[derive(Clone, Copy)]
pub struct Header<'c> {
    head: Head<'c>,
    name: &'c str,
    value: &'c str,
    range: (usize, usize),
}

impl<'c> Header<'c> {
    /// The name, in the case in which it is written.
    pub fn name(self) -> &'c str {
        self.name
    }

    pub fn value(self) -> &'c str {
        self.value
    }

    /// Where the value is, without any quotes around it.
    pub fn place(self) -> Place {
        self.head.chunk.place(self.head.entry, self.range.0..self.range.1)
    }
}
