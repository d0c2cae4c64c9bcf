//! Reads definitions that stand outside any JSON-RPC message.

use mcplumb_scan::Surroundings;
use mcplumb_scan::json::{Json, Kind as JsonKind};

use crate::entry;
use crate::error::Problem;
use crate::listing::{Kind, Listing};
use crate::traffic::{has_next_page, server_details};

/// The union of all that was added, because such definitions come in no order of time.
#[derive(Default)]
pub struct Bare {
    listing: Listing,
    /// The kinds whose latest list points to a further page.
    unfinished: Vec<Kind>,
}

/// Whether `value` is a tool or has a list of definitions.
pub fn is_definition_or_list(value: Json<'_>, around: Surroundings) -> bool {
    let has_list = |kind| list(value, kind, around.depth).is_some();
    !around.is_code && (is_tool(value) || Kind::ALL.into_iter().any(has_list))
}

/// Whatever [`is_definition_or_list`] accepts has one of these keys.
pub const KEYS: [&str; 6] =
    ["inputSchema", "input_schema", "tools", "prompts", "resourceTemplates", "resource_templates"];

pub fn is_tool(value: Json<'_>) -> bool {
    has_input_schema(value) && value.get("name").is_some_and(|it| it.kind() == JsonKind::String)
}

fn has_input_schema(value: Json<'_>) -> bool {
    value.get("inputSchema").or_else(|| value.get("input_schema")).is_some()
}

/// The member of `value` that lists definitions of this kind. Many other formats have `tools` or
/// `prompts`, so a list inside a document must have a mark that only MCP's have.
fn list(value: Json<'_>, kind: Kind, depth: usize) -> Option<Json<'_>> {
    let python_field = || value.get("resource_templates").filter(|_| kind == Kind::Template);
    let list = value.get(kind.field()).or_else(python_field)?;
    let is_definition = |item: Json<'_>| match kind {
        Kind::Tool => has_input_schema(item),
        Kind::Prompt => {
            item.get("name").is_some() && (depth == 0 || item.get("arguments").is_some())
        }
        Kind::Template => item.get("uriTemplate").or_else(|| item.get("uri_template")).is_some(),
    };
    let is_empty = depth == 0 && list.kind() == JsonKind::Array && list.is_empty();
    let is_by_name = kind == Kind::Tool && list.members().any(|(_, tool)| has_input_schema(tool));
    (is_empty || is_by_name || list.items().any(is_definition)).then_some(list)
}

impl Bare {
    /// Adds an array of tools, one tool, or an object with lists.
    pub fn add(&mut self, value: Json<'_>) -> Result<(), Problem> {
        if value.kind() == JsonKind::Array {
            return entry::add_all(self.listing.tools.get_or_insert_default(), Kind::Tool, value);
        }
        if is_tool(value) {
            let tool = entry::definition(Kind::Tool, value)?;
            return entry::add(self.listing.tools.get_or_insert_default(), Kind::Tool, tool);
        }
        self.listing = std::mem::take(&mut self.listing).or(server_details(value));
        for kind in Kind::ALL {
            let Some(list) = list(value, kind, 0) else { continue };
            let entries = self.listing.entries_mut(kind).get_or_insert_default();
            entry::add_all(entries, kind, list)?;
            for (name, tool) in list.members() {
                let mut tool = entry::definition(kind, tool)?;
                if let Some(members) = tool.as_object_mut() {
                    members.entry("name").or_insert_with(|| name.as_str().into());
                }
                entry::add(entries, kind, tool)?;
            }
            self.unfinished.retain(|it| *it != kind);
            self.unfinished.extend(has_next_page(value).then_some(kind));
        }
        Ok(())
    }

    /// Adds what another file of a folder lists.
    pub fn merge(&mut self, mut other: Listing) -> Result<(), Problem> {
        for kind in Kind::ALL {
            let Some(more) = other.entries_mut(kind).take() else { continue };
            let entries = self.listing.entries_mut(kind).get_or_insert_default();
            more.into_values()
                .try_for_each(|definition| entry::add(entries, kind, definition))
                .map_err(|problem| match problem {
                    Problem::Duplicate(kind, name) => Problem::Conflict(kind, name),
                    other => other,
                })?;
        }
        self.listing = std::mem::take(&mut self.listing).or(other);
        Ok(())
    }

    pub fn finish(self) -> Result<Listing, Problem> {
        self.unfinished
            .first()
            .map_or(Ok(self.listing), |&kind| Err(Problem::MissingLastPage(kind)))
    }
}
