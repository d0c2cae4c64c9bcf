//! Ways to point at a message after its chunk of the file is gone.

use std::ops::Range;
use std::sync::Arc;

use mcplumb_scan::json::{Document, Json};
use mcplumb_scan::{Fidelity, Message};

/// The position of a token. It costs almost nothing, but can be shown only while its line is
/// among the last ones read.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mark {
    pub offset: u64,
    /// Zero if the token cannot be shown.
    pub length: u32,
}

impl Mark {
    pub fn of(message: Message<'_>, token: Json<'_>) -> Self {
        let offsets = message.offsets(token.span()).unwrap_or_default();
        Self { offset: offsets.start, length: (offsets.end - offsets.start) as u32 }
    }
}

/// A copy of a value with its position, which can be checked and shown at any later time.
#[derive(Debug)]
pub(crate) struct Saved {
    pub text: Box<str>,
    /// Within the message.
    pub pointer: String,
    pub line: u64,
    pub column: u32,
    /// Whether the file has this very text, so that its parts have positions of their own.
    pub is_verbatim: bool,
}

impl Saved {
    pub fn of(message: Message<'_>, value: Json<'_>) -> Arc<Self> {
        Self::with_text(message, value, value.raw())
    }

    /// Keeps the position of a value whose content will not be needed.
    pub fn position_of(message: Message<'_>, value: Json<'_>) -> Arc<Self> {
        Self::with_text(message, value, "")
    }

    fn with_text(message: Message<'_>, value: Json<'_>, text: &str) -> Arc<Self> {
        let place = message.place(value.span());
        Arc::new(Self {
            text: text.into(),
            pointer: message.json().pointer_to(value),
            line: place.line,
            column: place.column,
            is_verbatim: matches!(place.fidelity, Fidelity::Verbatim | Fidelity::Patch),
        })
    }

    pub fn parse(&self) -> Option<Document> {
        Document::parse(&*self.text).ok()
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.pointer.capacity()
    }
}

/// A value within a [`Saved`] one.
#[derive(Debug, Clone)]
pub(crate) struct SavedPart {
    pub saved: Arc<Saved>,
    pub span: Range<usize>,
}

impl SavedPart {
    pub fn whole(saved: Arc<Saved>) -> Self {
        Self { span: 0..saved.text.len(), saved }
    }

    pub fn text(&self) -> &str {
        &self.saved.text[self.span.clone()]
    }

    /// The part that a span of [`Self::text`] covers.
    pub fn part(&self, span: Range<usize>) -> Self {
        let start = self.span.start;
        Self { saved: self.saved.clone(), span: start + span.start..start + span.end }
    }
}

/// A token of an earlier message.
#[derive(Debug, Clone)]
pub(crate) enum Earlier {
    Marked(Mark),
    Saved(SavedPart),
}

impl From<Mark> for Earlier {
    fn from(mark: Mark) -> Self {
        Self::Marked(mark)
    }
}

impl From<SavedPart> for Earlier {
    fn from(part: SavedPart) -> Self {
        Self::Saved(part)
    }
}
