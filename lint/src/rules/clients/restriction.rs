//! One row of the table of clients.

use mcplumb_scan::json::Json;

use super::conditions::Hits;
use crate::client::Client;
use crate::rule::Rule;

pub struct Restriction {
    pub rule: Rule,
    pub clients: &'static [Client],
    /// Whether it is a warning when none of its clients is named. Otherwise it is off then.
    pub is_on_by_default: bool,
    /// Whether the clients refuse the tool, as opposed to truncating it.
    pub is_refusal: bool,
    /// A form that works.
    pub alternative: &'static str,
    pub(super) scope: Scope,
}

type Condition = for<'a> fn(Json<'a>, &mut Hits<'a>);

/// What a row's condition looks at. Output schemas do not go to a model's API, so none is among them.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    Tool(Condition),
    /// A tool's description, and a server's instructions.
    Prose(Condition),
    InputSchema(Condition),
    /// The input schema, and every schema within it.
    EachSchema(Condition),
    /// The same, unless the dialect is 2020-12. Then `invalid-tool-schema` has the last word.
    EachSchemaOfOlderDialect(Condition),
    /// The most tools that a server may list.
    ToolCount(usize),
}
