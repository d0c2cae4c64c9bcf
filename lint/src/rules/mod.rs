//! The rules. Each file holds one rule or a few related ones: their documentation and examples,
//! their checks, messages and fixes, and any state that they need.

mod arguments;
mod cancellation;
mod capabilities;
mod client_reports;
mod clients;
mod completion;
mod completion_history;
mod completion_requests;
mod completion_texts;
mod credentials;
mod documents;
mod elicitation;
mod envelope;
mod error_codes;
mod examples;
mod expectation;
mod extensions;
mod formats;
mod http_arguments;
mod http_origin;
mod http_requests;
mod http_responses;
mod http_sessions;
mod http_streams;
mod http_validation;
mod ids;
mod input;
mod leaks;
mod lifecycle;
mod limits;
mod listing_total;
mod meta;
mod methods;
mod output_schema;
mod pagination;
mod probe;
mod probe_completions;
mod progress;
mod replies;
mod required_methods;
mod results;
mod retries;
mod sampling;
mod schema;
mod subscriptions;
mod task_support;
mod tasks;
mod token_budget;
mod tool_headers;
mod tool_names;
mod tool_results;
mod tool_schema_mistakes;
mod tool_schemas;
mod wire;

use std::sync::LazyLock;

pub(crate) use self::client_reports::is_client_report;
pub(crate) use self::clients::set_levels as set_client_levels;
pub use self::clients::{RESTRICTIONS, Restriction};
pub(crate) use self::documents::INVALID_DIRECTIVE;
pub use self::expectation::UNMET_EXPECTATION;
pub(crate) use self::limits::{report_gap, report_limits};
pub(crate) use self::methods::MISSPELLED_METHOD;
use crate::registry::Registry;
use crate::rule::{Levels, Rule};

/// In the order of the manual. `schema` takes every mismatch that no earlier file claims.
const REGISTRATIONS: &[fn(&mut Registry)] = &[
    completion::register,
    completion_texts::register,
    completion_requests::register,
    completion_history::register,
    leaks::register,
    credentials::register,
    results::register,
    schema::register,
    formats::register,
    meta::register,
    error_codes::register,
    required_methods::register,
    retries::register,
    pagination::register,
    tasks::register,
    task_support::register,
    tool_names::register,
    tool_schemas::register,
    tool_schema_mistakes::register,
    clients::register,
    token_budget::register,
    tool_headers::register,
    arguments::register,
    tool_results::register,
    output_schema::register,
    sampling::register,
    elicitation::register,
    envelope::register,
    ids::register,
    replies::register,
    methods::register,
    lifecycle::register,
    capabilities::register,
    extensions::register,
    progress::register,
    cancellation::register,
    subscriptions::register,
    http_responses::register,
    http_sessions::register,
    http_origin::register,
    http_validation::register,
    http_arguments::register,
    http_streams::register,
    http_requests::register,
    probe::register,
    probe_completions::register,
    input::register,
    wire::register,
    client_reports::register,
    documents::register,
    limits::register,
    expectation::register,
];

/// The checks of the rules that are not turned off.
pub(crate) fn registry(levels: Levels) -> Registry {
    let mut registry = Registry { levels, ..Registry::default() };
    REGISTRATIONS.iter().for_each(|register| register(&mut registry));
    registry
}

/// Every rule, in the order of the manual.
pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| registry(Levels::new()).rules);
