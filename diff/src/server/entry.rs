//! A server's tool, prompt or resource template, as the report names it.

use mcplumb_listing::Kind as EntryKind;
use mcplumb_schema::{method, pointer_to};

use crate::{Break, Kind, Place, Receiver};

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub kind: EntryKind,
    pub name: &'a str,
}

impl Entry<'_> {
    /// The method that uses the entry.
    pub fn method(self) -> &'static str {
        match self.kind {
            EntryKind::Tool => method::CALL_TOOL,
            EntryKind::Prompt => method::GET_PROMPT,
            EntryKind::Template => method::READ_RESOURCE,
        }
    }

    /// A part of the entry. `suffix` continues its name, and `pointer` its pointer.
    pub fn place(self, suffix: &str, pointer: &str) -> Place {
        let entry = pointer_to(&format!("/{}", self.kind.field()), self.name);
        // A prompt may have the name of a tool.
        let prefix = if self.kind == EntryKind::Prompt { "prompts/" } else { "" };
        Place { name: format!("{prefix}{}{suffix}", self.name), pointer: entry + pointer }
    }

    /// A break that no schema shows, since it lies in what the server no longer does.
    pub fn loss(self, receiver: Receiver, what: &str) -> Break {
        let (method, name) = (self.method().to_owned(), Some(self.name.to_owned()));
        Break {
            receiver,
            method,
            name,
            type_name: what.to_owned(),
            receiver_type: None,
            witness: None,
        }
    }

    /// The kinds of change for the entry's removal and addition, and its name in a break.
    pub fn kinds(self) -> (Kind, Kind, &'static str) {
        match self.kind {
            EntryKind::Tool => (Kind::ToolRemoved, Kind::ToolAdded, "tool"),
            EntryKind::Prompt => (Kind::PromptRemoved, Kind::PromptAdded, "prompt"),
            EntryKind::Template => (Kind::TemplateRemoved, Kind::TemplateAdded, "template"),
        }
    }
}
