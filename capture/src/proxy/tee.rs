//! A response body that is recorded as it passes through.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};

use crate::http::ResponseReader;
use crate::recording::{Entry, Recorder, Secrets, Session};

/// Where the entries of one exchange go.
pub(super) struct Sink {
    pub recorder: Arc<Recorder>,
    pub session: Session,
    pub secrets: Secrets,
}

impl Sink {
    pub fn write<'a>(&self, entries: impl IntoIterator<Item = Entry<'a>>) {
        let lines: String =
            entries.into_iter().map(|it| it.render(self.session, &self.secrets)).collect();
        if !lines.is_empty() {
            self.recorder.write(&lines);
        }
    }
}

/// Each message is recorded before its end is passed on, so it precedes the client's reaction.
pub(super) struct Tee {
    body: Incoming,
    reader: ResponseReader,
    sink: Sink,
}

impl Tee {
    pub fn new(body: Incoming, mut reader: ResponseReader, sink: Sink) -> Self {
        // An empty body is never polled.
        if body.is_end_stream() {
            sink.write(reader.finish(true));
        }
        Self { body, reader, sink }
    }
}

impl Body for Tee {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        let data = frame.as_ref().and_then(|frame| frame.as_ref().ok()?.data_ref());
        let mut entries = data.map(|data| self.reader.feed(data)).unwrap_or_default();
        if frame.is_none() || self.body.is_end_stream() {
            entries.extend(self.reader.finish(true));
        }
        self.sink.write(entries);
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Tee {
    fn drop(&mut self) {
        self.sink.write(self.reader.finish(false));
        if self.reader.overflowed {
            self.sink.recorder.warn_of_long_message();
        }
    }
}
