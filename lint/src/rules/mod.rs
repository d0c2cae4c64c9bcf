//! The rules. Each file holds one rule or a few related ones: their documentation and examples,
//! their checks, messages and fixes, and any state that they need.

mod examples;
mod listing_total;

use std::sync::LazyLock;

pub(crate) use self::client_reports::is_client_report;
pub(crate) use self::clients::set_levels as set_client_levels;
pub use self::clients::{RESTRICTIONS, Restriction};
pub(crate) use self::documents::INVALID_DIRECTIVE;
pub use self::expectation::UNMET_EXPECTATION;
pub(crate) use self::limits::report_limits;
pub(crate) use self::methods::MISSPELLED_METHOD;
use crate::registry::Registry;
use crate::rule::{Levels, Rule};

/// Declares the files of rules, and calls the `register` function of each.
macro_rules! rule_files {
    ($(mod $name:ident;)+) => {
        $(mod $name;)+

        /// The checks of the rules that are not turned off.
        pub(crate) fn registry(levels: Levels) -> Registry {
            let mut registry = Registry { levels, ..Registry::default() };
            $($name::register(&mut registry);)+
            registry
        }
    };
}

// In the order of the manual. `schema` takes every mismatch that no earlier file claims.
rule_files! {
    mod completion;
    mod completion_texts;
    mod completion_requests;
    mod completion_history;
    mod leaks;
    mod credentials;
    mod results;
    mod schema;
    mod formats;
    mod meta;
    mod error_codes;
    mod required_methods;
    mod retries;
    mod pagination;
    mod tasks;
    mod task_support;
    mod tool_names;
    mod tool_schemas;
    mod tool_schema_mistakes;
    mod clients;
    mod token_budget;
    mod tool_headers;
    mod arguments;
    mod tool_results;
    mod output_schema;
    mod sampling;
    mod elicitation;
    mod envelope;
    mod ids;
    mod replies;
    mod methods;
    mod lifecycle;
    mod capabilities;
    mod extensions;
    mod progress;
    mod cancellation;
    mod subscriptions;
    mod http_responses;
    mod http_sessions;
    mod http_origin;
    mod http_validation;
    mod http_streams;
    mod http_requests;
    mod probe;
    mod probe_completions;
    mod input;
    mod wire;
    mod client_reports;
    mod documents;
    mod limits;
    mod expectation;
}

/// Every rule, in the order of the manual.
pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| registry(Levels::new()).rules);
