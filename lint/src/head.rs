//! The protocol's own headers of an HTTP request, kept until its body is read.

use std::ops::Range;
use std::sync::Arc;

use mcplumb_scan::{Chunk, ExchangeId, Fidelity, Head, Item, Place};

/// The `Mcp-*` headers of the request that carries a message, with their places in the file.
#[derive(Debug)]
pub struct RequestHead {
    pub headers: Vec<RequestHeader>,
    /// Where more headers can go, if the file has one on each line as HTTP does.
    pub end: Option<HeadEnd>,
}

#[derive(Debug)]
pub struct RequestHeader {
    pub name: String,
    pub value: String,
    /// The value's offsets in the file, if it is written there as it is.
    pub range: Option<Range<usize>>,
}

#[derive(Debug)]
pub struct HeadEnd {
    /// The file offset at which the head's last line ends.
    pub offset: usize,
    /// The line break, and whatever comes before the name on each line.
    pub separator: String,
}

impl RequestHead {
    pub fn header(&self, name: &str) -> Option<&RequestHeader> {
        self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))
    }

    fn of(head: Head<'_>, text: &str) -> Self {
        let is_own = |name: &str| name.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("mcp-"));
        let headers = head.headers().filter(|header| is_own(header.name())).map(|header| {
            let Place { range, offset, fidelity, .. } = header.place();
            let is_verbatim =
                fidelity == Fidelity::Verbatim && text[range.clone()] == *header.value();
            let range = is_verbatim.then(|| offset as usize..offset as usize + range.len());
            RequestHeader {
                name: header.name().to_owned(),
                value: header.value().to_owned(),
                range,
            }
        });
        Self { headers: headers.collect(), end: HeadEnd::of(head, text) }
    }
}

impl HeadEnd {
    fn of(head: Head<'_>, text: &str) -> Option<Self> {
        const LONGEST_LINE: usize = 16 << 10;
        let last = head.headers().max_by_key(|header| header.place().offset);
        let (place, first_word) = match last {
            Some(header) => (header.place(), header.name()),
            None => (head.place(), head.method()?),
        };
        let at = place.range.start;
        let near = text.ceil_char_boundary(at.saturating_sub(LONGEST_LINE));
        let start = text[near..at].rfind('\n').map_or(near, |end| near + end + 1);
        let rest = &text[at..text.floor_char_boundary(at + LONGEST_LINE)];
        let end = at + rest.find(['\r', '\n'])?;
        let line = &text[start..end];
        // A transcript may indent each line, or mark it as `curl -v` does.
        let content = line.trim_start_matches([' ', '\t', '>']);
        let is_header_line = content.starts_with(first_word)
            && last.is_none_or(|header| content.trim_end().ends_with(header.value()));
        let line_break = if text[end..].starts_with('\r') { "\r\n" } else { "\n" };
        (place.fidelity == Fidelity::Verbatim && is_header_line).then(|| Self {
            offset: place.offset as usize + (end - at),
            separator: format!("{line_break}{}", &line[..line.len() - content.len()]),
        })
    }
}

/// The head of the latest request in a file.
#[derive(Default)]
pub(crate) struct LatestHead(Option<(ExchangeId, Arc<RequestHead>)>);

impl LatestHead {
    /// Takes in the next item. If that is a message in the body of a request, returns its head.
    pub fn track(&mut self, item: &Item<'_>, chunk: &Chunk) -> Option<Arc<RequestHead>> {
        match item {
            Item::Http(head) => {
                let exchange = head.context().exchange.filter(|_| head.method().is_some());
                self.0 = exchange.map(|id| (id, RequestHead::of(*head, chunk.text()).into()));
                None
            }
            Item::Message(message) => {
                let (exchange, head) = self.0.as_ref()?;
                (message.context().exchange == Some(*exchange)).then(|| head.clone())
            }
            _ => None,
        }
    }
}
