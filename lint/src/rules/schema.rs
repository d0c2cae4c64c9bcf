//! Values that the schema rejects.

use mcplumb_scan::json::Json;

use crate::context::RuleContext;
use crate::explain::{Explanation, explain};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::validate::{Mismatch, Problem, Role};
use crate::wording::quote;

const CLAUSE: &str = "the schema of the message's revision";
const WHY: &str = "SDKs validate what they receive, and reject the whole message.";

static WRONG_TYPE: Rule = Rule {
    name: "wrong-type",
    severity: Severity::Error,
    what: "A value has the wrong type.",
    why: WHY,
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"content":"two books"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"two books"}]}}"#,
    }),
};

static NULL_FOR_OPTIONAL_FIELD: Rule = Rule {
    name: "null-for-optional-field",
    severity: Severity::Error,
    what: "An optional field is null. `--fix` removes it.",
    why: "Optional means absent, not null. Many serializers write null for an unset field, and \
          strict receivers then reject the whole message.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"tools":[{"name":"find","inputSchema":{"type":"object"}}],"nextCursor":null}"#,
        good: r#"{"tools":[{"name":"find","inputSchema":{"type":"object"}}]}"#,
    }),
};

static MISSING_FIELD: Rule = Rule {
    name: "missing-field",
    severity: Severity::Error,
    what: "An object lacks a field that the schema requires.",
    why: WHY,
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"properties":{}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{}}}"#,
    }),
};

static DISALLOWED_VALUE: Rule = Rule {
    name: "disallowed-value",
    severity: Severity::Error,
    what: "A value is not among the schema's choices, breaks one of its bounds, patterns or \
           conditions, or is an extra field of a closed object.",
    why: WHY,
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"warn"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"warning"}}"#,
    }),
};

static UNCHECKED_CONSTRAINT: Rule = Rule {
    name: "unchecked-constraint",
    severity: Severity::Error,
    what: "Whether a value is valid depends on a keyword that mcplumb does not enforce, such as \
           `unevaluatedProperties` or `$dynamicRef`, or on a pattern that is too costly to run.",
    why: "The run cannot pass as clean. No built-in schema has such a keyword, so this happens only \
          with `--spec`, a proposal or an extension of your own.",
    clause: "none: this is a limit of the tool",
    example: None,
};

static MISSPELLED_FIELD: Rule = Rule {
    name: "misspelled-field",
    severity: Severity::Warning,
    what: "A field differs from an optional one of the schema only in case, in `_` or `-`, or by one typo.",
    why: "The receiver ignores it, so a failed call with `is_error` passes for a success. The usual \
          cause is a model that is written under its names in code.",
    clause: "the schema of every revision",
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":["a"],"has_more":true}}"#,
        good: r#"{"completion":{"values":["a"],"hasMore":true}}"#,
    }),
};

static INVALID_IN_LATER_REVISIONS: Rule = Rule {
    name: "invalid-in-later-revisions",
    severity: Severity::Warning,
    what: "A message that shows no revision passes only in those that predate its invalid field.",
    why: "An old revision ignores a field that it does not know. Every peer that knows the field \
          rejects the message. With `--revision`, this becomes an error or goes away.",
    clause: "the schema of the revision that the finding names",
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","title":7,"inputSchema":{"type":"object"}}"#,
        good: r#"{"name":"find","title":"Find","inputSchema":{"type":"object"}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[
            &WRONG_TYPE,
            &NULL_FOR_OPTIONAL_FIELD,
            &MISSING_FIELD,
            &DISALLOWED_VALUE,
            &UNCHECKED_CONSTRAINT,
            &INVALID_IN_LATER_REVISIONS,
        ])
        .on_mismatch(claim);
    registry.rules(&[&MISSPELLED_FIELD]).on_role(check_spelling);
}

fn claim(cx: &mut RuleContext<'_, '_>, _: Json<'_>, mismatch: &Mismatch<'_>) -> bool {
    let rule = match mismatch.problem {
        Problem::Unchecked(_) => &UNCHECKED_CONSTRAINT,
        _ if cx.is_later_revision => &INVALID_IN_LATER_REVISIONS,
        _ if mismatch.null_optional_field().is_some() => &NULL_FOR_OPTIONAL_FIELD,
        Problem::WrongType(_) => &WRONG_TYPE,
        Problem::Missing(_) => &MISSING_FIELD,
        _ => &DISALLOWED_VALUE,
    };
    let Explanation { mut message, help, fix } = explain(&cx.schema.schema, cx.message, mismatch);
    if cx.is_later_revision {
        message += &format!(" in {}", cx.schema.revision);
    }
    cx.report(rule, mismatch.at, message, help).fix(fix);
    true
}

fn check_spelling(cx: &mut RuleContext<'_, '_>, role: &Role<'_>, key: Json<'_>) {
    if let Role::TypoOf(intended) = role {
        let message = format!("{} is not a field of the protocol", quote(key));
        cx.report(&MISSPELLED_FIELD, key, message, format!("write `{intended}`")).fallback();
    }
}
