//! What a value inherits from the text and the values around it.

use crate::context::{Context, ExchangeId};
use crate::format::Format;
use crate::found::Syntax;
use crate::json::Json;
use crate::labels::Labels;

/// The fields that [`Context`] also has mean the same here.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    pub labels: Labels,
    pub exchange: Option<ExchangeId>,
    pub standalone: bool,
    pub in_document: bool,
    pub in_block: bool,
    pub is_keyed: bool,
    pub expects_failure: bool,
    pub in_batch: bool,
    pub is_logged: bool,
    pub on_wire: bool,
    /// This is a stored request or response, so a string in it is on the wire.
    pub in_archive: bool,
    /// This text is all of a stored HTTP body, or the joined data of an event in one.
    pub is_body: bool,
    pub in_patch: bool,
    /// Only JSON belongs here.
    pub expects_json: bool,
    /// This is a program or prose, where what looks like JSON need not be JSON.
    pub is_code: bool,
    /// This is a JavaScript or TypeScript block of a document.
    pub in_script: bool,
    /// A comment gives the type of the values in this block, so they need not be recognised.
    pub is_typed: bool,
    /// This text consists of records that were already joined.
    pub is_joined: bool,
    pub syntax: Syntax,
    /// How many layers of derived text are around this.
    pub layers: u8,
    /// How many objects and arrays are around this. A log's prefix counts as one.
    pub depth: usize,
}

impl Scope {
    pub fn of_file(format: Format) -> Self {
        Self {
            standalone: format.has_placeholders(),
            in_document: format.has_placeholders(),
            is_logged: format == Format::Log,
            on_wire: format == Format::Stream,
            in_patch: format == Format::Patch,
            expects_json: matches!(format, Format::Json | Format::Stream),
            is_code: format == Format::Code,
            ..Self::default()
        }
    }

    /// The scope of the members of a record that wraps messages.
    #[inline]
    pub fn inside(mut self, record: Json<'_>) -> Self {
        self.labels.read_record(record);
        Self { on_wire: false, depth: self.depth + 1, ..self }
    }

    /// The scope of the text in a JSON string.
    #[inline]
    pub fn in_string(self) -> Self {
        let (on_wire, is_body) = (self.in_archive, self.in_archive);
        Self {
            on_wire,
            is_body,
            in_archive: false,
            in_batch: false,
            syntax: Syntax::Strict,
            ..self
        }
    }

    #[inline]
    pub fn context(&self) -> Context {
        Context {
            standalone: self.standalone,
            in_document: self.in_document,
            in_block: self.in_block,
            is_code: self.is_code,
            is_keyed: self.is_keyed,
            expects_failure: self.expects_failure,
            in_batch: self.in_batch,
            is_logged: self.is_logged,
            on_wire: self.on_wire,
            channel: self.labels.channel(),
            direction: self.labels.direction,
            exchange: self.exchange,
            ..Context::default()
        }
    }
}
