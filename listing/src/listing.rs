use std::collections::BTreeMap;

use mcplumb_schema::method;
use serde_json::Value;

/// Whole definitions, by name. Resource templates go by their `uriTemplate`.
pub type Entries = BTreeMap<String, Value>;

/// What one server offers. A field is `None` where the input does not show it.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Listing {
    /// The server's own version.
    pub version: Option<String>,
    pub protocol_version: Option<String>,
    pub capabilities: Option<Value>,
    pub instructions: Option<String>,
    pub tools: Option<Entries>,
    pub prompts: Option<Entries>,
    pub templates: Option<Entries>,
}

impl Listing {
    pub fn entries(&self, kind: Kind) -> Option<&Entries> {
        match kind {
            Kind::Tool => self.tools.as_ref(),
            Kind::Prompt => self.prompts.as_ref(),
            Kind::Template => self.templates.as_ref(),
        }
    }

    pub fn entries_mut(&mut self, kind: Kind) -> &mut Option<Entries> {
        match kind {
            Kind::Tool => &mut self.tools,
            Kind::Prompt => &mut self.prompts,
            Kind::Template => &mut self.templates,
        }
    }

    pub(crate) fn shows_entries(&self) -> bool {
        Kind::ALL.into_iter().any(|kind| self.entries(kind).is_some())
    }

    /// Keeps what this listing shows, and takes the rest from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        let instructions = match self.capabilities {
            Some(_) => self.instructions,
            None => self.instructions.or(other.instructions),
        };
        Self {
            version: self.version.or(other.version),
            protocol_version: self.protocol_version.or(other.protocol_version),
            capabilities: self.capabilities.or(other.capabilities),
            instructions,
            tools: self.tools.or(other.tools),
            prompts: self.prompts.or(other.prompts),
            templates: self.templates.or(other.templates),
        }
    }
}

/// The kinds of definition that callers depend on. Resources are data, and may change at any time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tool,
    Prompt,
    Template,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Tool, Self::Prompt, Self::Template];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Template => "resource template",
        }
    }

    pub fn method(self) -> &'static str {
        match self {
            Self::Tool => method::LIST_TOOLS,
            Self::Prompt => method::LIST_PROMPTS,
            Self::Template => method::LIST_RESOURCE_TEMPLATES,
        }
    }

    /// The member of a result that holds the list.
    pub fn field(self) -> &'static str {
        match self {
            Self::Tool => "tools",
            Self::Prompt => "prompts",
            Self::Template => "resourceTemplates",
        }
    }

    /// The member that identifies a definition.
    pub fn key(self) -> &'static str {
        match self {
            Self::Tool | Self::Prompt => "name",
            Self::Template => "uriTemplate",
        }
    }

    pub(crate) fn capability(self) -> &'static str {
        match self {
            Self::Tool => "tools",
            Self::Prompt => "prompts",
            Self::Template => "resources",
        }
    }
}
