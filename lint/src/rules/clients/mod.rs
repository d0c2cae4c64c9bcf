//! Tool definitions that the protocol allows and a client refuses. Each row of the table is a rule.

mod conditions;
mod restriction;
mod table;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use super::listing_total::{self, ListingTotal};
use crate::client::Client;
use crate::context::{RuleContext, Services};
use crate::diagnostic::Reporter;
use crate::location::{Location, TOOL};
use crate::registry::Registry;
use crate::rule::{Level, Levels, Severity};
use crate::user_schema;
use crate::wording::{all_of, tool_name};
use conditions::Hits;
pub use restriction::Restriction;
use restriction::Scope;
pub use table::RESTRICTIONS;

/// Sets the level of each row that has no configured one: a named client's refusals are errors.
pub(crate) fn set_levels(levels: &mut Levels, named: &[Client]) {
    for row in &RESTRICTIONS {
        let is_named = named.iter().any(|it| row.clients.iter().any(|of| it.includes(*of)));
        levels.entry(row.rule.name).or_insert(match (is_named, row.is_on_by_default) {
            (true, _) if row.is_refusal => Level::On(Severity::Error),
            (false, false) => Level::Off,
            _ => Level::On(Severity::Warning),
        });
    }
}

pub(super) fn register(registry: &mut Registry) {
    let rules: Vec<_> = RESTRICTIONS.iter().map(|row| &row.rule).collect();
    let checks = registry
        .rules(&rules)
        .on_value(TOOL, check_tool)
        .on_value(Location::result(method::INITIALIZE, &["instructions"]), check_instructions)
        .on_value(Location::result(method::DISCOVER, &["instructions"]), check_instructions);
    listing_total::register::<ToolCount>(checks);
}

fn check_tool(cx: &mut RuleContext<'_, '_>, tool: Json<'_>) {
    let Some(schema) = tool.get("inputSchema").filter(|it| it.kind() == Kind::Object) else {
        return;
    };
    let has_default_dialect = cx.info.revision.is_some() && cx.schema.profile.has_default_dialect;
    cx.check_once((module_path!(), tool.raw(), has_default_dialect), |cx| {
        let subschemas = user_schema::subschemas(schema);
        // `serialized-validator` says what is wrong with these, and the rest would be noise.
        let is_schema = user_schema::serialized_validator(&subschemas).is_none();
        let is_older = match schema.get("$schema").and_then(Json::as_str) {
            Some(dialect) => !dialect.contains("2020-12"),
            None => !has_default_dialect,
        };
        for row in RESTRICTIONS.iter() {
            if !cx.diagnostics.is_enabled(&row.rule) {
                continue;
            }
            let mut hits = Hits::new();
            match row.scope {
                Scope::Tool(find) => find(tool, &mut hits),
                Scope::Prose(find) => {
                    tool.get("description").into_iter().for_each(|it| find(it, &mut hits))
                }
                _ if !is_schema => {}
                Scope::InputSchema(find) => find(schema, &mut hits),
                Scope::EachSchemaOfOlderDialect(_) if !is_older => {}
                Scope::EachSchema(find) | Scope::EachSchemaOfOlderDialect(find) => {
                    subschemas.iter().for_each(|it| find(*it, &mut hits));
                }
                Scope::ToolCount(_) => {}
            }
            for (at, reason) in hits {
                let part = if row.is_refusal { "" } else { "the description of " };
                report(cx, row, at, &format!("{part}{}", tool_name(tool)), &reason);
            }
        }
    });
}

fn check_instructions(cx: &mut RuleContext<'_, '_>, instructions: Json<'_>) {
    for row in &RESTRICTIONS {
        let mut hits = Hits::new();
        if let Scope::Prose(find) = row.scope {
            find(instructions, &mut hits);
        }
        for (at, reason) in hits {
            report(cx, row, at, "the server's instructions", &reason);
        }
    }
}

struct ToolCount;

impl ListingTotal for ToolCount {
    fn limit(reporter: &Reporter<'_>, _: &Services) -> Option<usize> {
        let (row, limit) = count_row()?;
        reporter.diagnostics.is_enabled(&row.rule).then_some(limit)
    }

    fn measure(tools: Json<'_>) -> usize {
        tools.len()
    }

    fn report(reporter: &mut Reporter<'_>, tools: Json<'_>, total: usize, limit: usize) {
        let reason = format!("it lists {total} tools, and the limit is {limit}");
        count_row()
            .into_iter()
            .for_each(|(row, _)| report(reporter, row, tools, "this server", &reason));
    }
}

fn count_row() -> Option<(&'static Restriction, usize)> {
    RESTRICTIONS.iter().find_map(|row| match row.scope {
        Scope::ToolCount(limit) => Some((row, limit)),
        _ => None,
    })
}

fn report(
    reporter: &mut Reporter<'_>,
    row: &'static Restriction,
    at: Json<'_>,
    subject: &str,
    reason: &str,
) {
    let clients = all_of(row.clients.iter().map(Client::to_string).collect());
    let verb = if row.is_refusal { "refuse" } else { "truncate" };
    reporter.report(
        &row.rule,
        at,
        format!("{clients} will {verb} {subject}: {reason}"),
        row.alternative,
    );
}
