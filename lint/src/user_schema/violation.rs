//! Ties the validator's errors to tokens.

use std::ops::Range;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use mcplumb_scan::json::Json;

/// How many violations of one schema are reported.
const MAX_VIOLATIONS: usize = 20;

pub(crate) struct Violation<'a> {
    pub at: Json<'a>,
    /// What is wrong, without any of the user's values.
    pub reason: String,
    /// The value of the broken keyword, in the schema's text.
    pub keyword: Option<Range<usize>>,
    /// Only some clients refuse the value, because they differ on `format` and `dependencies`.
    pub is_disputed: bool,
}

/// One violation for each token of `value`. An error whose cause `is_ignored` gives none.
pub(super) fn locate<'a, 'e>(
    value: Json<'a>,
    schema: Option<Json<'_>>,
    errors: impl Iterator<Item = ValidationError<'e>>,
    is_ignored: impl Fn(&ValidationErrorKind) -> bool,
) -> Vec<Violation<'a>> {
    let mut violations: Vec<Violation<'a>> = Vec::new();
    for error in errors.filter(|it| !is_ignored(likeliest_cause(it).kind())).take(MAX_VIOLATIONS) {
        let error = likeliest_cause(&error);
        let at = value.at(error.instance_path().as_str()).unwrap_or(value);
        if !violations.iter().any(|other| other.at.same(at)) {
            let keyword = schema.and_then(|schema| schema.at(error.schema_path().as_str()));
            let reason = error.masked_with("the value").to_string();
            violations.push(Violation {
                at,
                reason,
                keyword: keyword.map(Json::span),
                is_disputed: false,
            });
        }
    }
    violations
}

/// In a union, the branch that got deepest into the value is the one that was meant.
fn likeliest_cause<'e, 'i>(error: &'e ValidationError<'i>) -> &'e ValidationError<'i> {
    let (ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context }) =
        error.kind()
    else {
        return error;
    };
    let causes = context.iter().rev().filter_map(|branch| branch.first()).map(likeliest_cause);
    let depth = |cause: &&ValidationError<'_>| cause.instance_path().as_str().matches('/').count();
    causes.max_by_key(depth).unwrap_or(error)
}
