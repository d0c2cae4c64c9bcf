//! The shape and the counts of a `completion/complete` result.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use super::examples::{COMPLETE, INITIALIZE, INITIALIZE_RESULT, INITIALIZED};
use crate::context::RuleContext;
use crate::diagnostic::MessageFix;
use crate::edit;
use crate::explain::{Explanation, explain};
use crate::location::{COMPLETION_VALUES, Location};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::validate::{Mismatch, Problem};
use crate::wording::{kind_name, quote};

const MAX_VALUES: usize = 100;
const RESULTS: &str = r#"every revision, server/utilities/completion, "Completion Results""#;
const NEW_TYPE: &str = r#"SEP-2293, "New Type: CompletionValue""#;

static NON_STRING_COMPLETION_VALUE: Rule = Rule {
    name: "non-string-completion-value",
    severity: Severity::Error,
    what: "A completion's value is not a string, or `values` is not an array. `--fix` quotes a number \
           or boolean, and turns null `values` into `[]`.",
    why: "The client sends the value back as an argument, and arguments are strings. Database ids \
          are often sent as numbers, and an empty Go slice as null.",
    clause: r#"SEP-2293, "Server Behaviour"; the schema of every revision"#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":45,"title":"Trip to the coast"}]}}"#,
        good: r#"{"completion":{"values":[{"value":"45","title":"Trip to the coast"}]}}"#,
    }),
};

static TOO_MANY_COMPLETION_VALUES: Rule = Rule {
    name: "too-many-completion-values",
    severity: Severity::Error,
    what: "A completion has more than 100 values. `--fix --unsafe-fixes` keeps the first 100 and \
           sets `total` and `hasMore`.",
    why: "Clients enforce the limit, although only the prose states it before 2026-07-28.",
    clause: RESULTS,
    example: None,
};

static INVALID_COMPLETION_TITLE: Rule = Rule {
    name: "invalid-completion-title",
    severity: Severity::Error,
    what: "A rich completion value has no `title`, or one that is not a string.",
    why: "The title is what the user sees. A value that needs none is sent as a plain string.",
    clause: NEW_TYPE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":"rb-3.3"}]}}"#,
        good: r#"{"completion":{"values":["rb-3.3"]}}"#,
    }),
};

static UNKNOWN_COMPLETION_FIELD: Rule = Rule {
    name: "unknown-completion-field",
    severity: Severity::Error,
    what: "A rich completion value has a field besides `value`, `title` and `description`.",
    why: "The object is closed, unlike most in the protocol, so a client may reject it.",
    clause: r#"SEP-2293, "Schema Changes""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":"rb-3.3","label":"Ruby 3.3"}]}}"#,
        good: r#"{"completion":{"values":[{"value":"rb-3.3","title":"Ruby 3.3"}]}}"#,
    }),
};

static RICH_VALUE_WITHOUT_PROPOSAL: Rule = Rule {
    name: "rich-value-without-proposal",
    severity: Severity::Error,
    what: "A completion value is an object, on a released revision and without `--proposal sep-2293`.",
    why: "No released revision has rich values, and the released SDKs reject the whole response.",
    clause: "the schema of every released revision, `CompleteResult`",
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, COMPLETE],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":[{"value":"45","title":"Trip"}]}}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":["45"]}}}"#,
    }),
};

static CONTRADICTORY_COMPLETION_COUNT: Rule = Rule {
    name: "contradictory-completion-count",
    severity: Severity::Warning,
    what: "`total` or `hasMore` contradicts the list of values.",
    why: "A client shows these to say whether typing on will find more.",
    clause: RESULTS,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":["a","b"],"total":40,"hasMore":false}}"#,
        good: r#"{"completion":{"values":["a","b"],"total":40,"hasMore":true}}"#,
    }),
};

static COMPLETION_CURSOR: Rule = Rule {
    name: "completion-cursor",
    severity: Severity::Warning,
    what: "A completion request or result has a cursor.",
    why: "Completions have no pages, so the other side ignores it. Users narrow a list by typing.",
    clause: r#"every revision, server/utilities/pagination, "Operations Supporting Pagination""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":["a"],"hasMore":true,"nextCursor":"p2"}}"#,
        good: r#"{"completion":{"values":["a"],"hasMore":true}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let completion = Location::result(method::COMPLETE, &["completion"]);
    registry
        .rules(&[
            &NON_STRING_COMPLETION_VALUE,
            &INVALID_COMPLETION_TITLE,
            &UNKNOWN_COMPLETION_FIELD,
            &RICH_VALUE_WITHOUT_PROPOSAL,
        ])
        .on_mismatch_in(COMPLETION_VALUES, claim);
    registry
        .rules(&[&TOO_MANY_COMPLETION_VALUES, &CONTRADICTORY_COMPLETION_COUNT])
        .on_value(completion, check_counts);
    registry
        .rules(&[&COMPLETION_CURSOR])
        .on_value(Location::call(method::COMPLETE, &["params"]), check_cursor)
        .on_value(Location::result(method::COMPLETE, &[]), check_cursor)
        .on_value(completion, check_cursor);
}

/// What other completion APIs call the three fields.
const SYNONYMS: [(&str, &[&str]); 3] = [
    ("title", &["label", "name", "displayName", "display", "text"]),
    ("value", &["id", "key", "insertText"]),
    ("description", &["detail", "documentation", "tooltip", "hint"]),
];

fn claim(cx: &mut RuleContext<'_, '_>, values: Json<'_>, mismatch: &Mismatch<'_>) -> bool {
    let at = mismatch.at;
    let field =
        mismatch.field.map(|field| field.property.name.as_str()).filter(|_| !at.same(values));
    let Explanation { message, help, fix } = explain(&cx.schema.schema, cx.message, mismatch);
    match (&mismatch.problem, field) {
        // `check_counts` counts the items itself, because older schemas have no limit.
        (Problem::TooManyItems(_), _) if at.same(values) => {}
        (Problem::WrongType(_), _) if at.same(values) && at.kind() == Kind::Null => {
            cx.report(&NON_STRING_COMPLETION_VALUE, at, message, "send `[]` when nothing matches")
                .fix(MessageFix::safe("write `[]`", vec![edit::replace(at, "[]")]));
        }
        (Problem::WrongType(_), _) if at.same(values) => {
            cx.report(&NON_STRING_COMPLETION_VALUE, at, message, help);
        }
        (Problem::WrongType(_), None) if at.kind() == Kind::Object => {
            let message =
                format!("{} allows only strings as completion values", cx.schema.revision);
            let help = "send the value alone, or pass `--proposal sep-2293`";
            cx.report(&RICH_VALUE_WITHOUT_PROPOSAL, at, message, help);
        }
        (Problem::WrongType(_), None | Some("value")) => report_non_string(cx, at),
        (Problem::WrongType(_), Some("title")) => {
            cx.report(&INVALID_COMPLETION_TITLE, at, message, help).fix(fix);
        }
        // A misnamed field is one problem, not an unknown field and a missing one.
        (Problem::Missing(property), _)
            if cx.diagnostics.is_enabled(&UNKNOWN_COMPLETION_FIELD)
                && at.members().any(|(key, _)| is_misnomer_of(key, &property.name)) => {}
        (Problem::Missing(property), _) if property.name == "title" => {
            let help = "add a `title`, or send the value as a plain string";
            cx.report(&INVALID_COMPLETION_TITLE, at, message, help);
        }
        (Problem::NotAllowedIn(_), _) => {
            let help = intended_field(at).map_or(help, |name| format!("did you mean `{name}`?"));
            cx.report(&UNKNOWN_COMPLETION_FIELD, at, message, help);
        }
        _ => return false,
    }
    true
}

fn report_non_string(cx: &mut RuleContext<'_, '_>, value: Json<'_>) {
    let message = format!("a completion value must be a string, not {}", kind_name(value));
    if matches!(value.kind(), Kind::Number | Kind::Bool) {
        let help = "put it in quotes: the client sends it back as a string";
        let quoted = edit::replace(value, format!("\"{}\"", value.raw()));
        cx.report(&NON_STRING_COMPLETION_VALUE, value, message, help)
            .fix(MessageFix::safe("put it in quotes", vec![quoted]));
    } else {
        cx.report(
            &NON_STRING_COMPLETION_VALUE,
            value,
            message,
            "send a string, or leave the item out",
        );
    }
}

fn is_misnomer_of(key: Json<'_>, field: &str) -> bool {
    intended_field(key) == Some(field)
}

fn intended_field(key: Json<'_>) -> Option<&'static str> {
    let key = key.as_str()?;
    let known = SYNONYMS.iter().find(|(_, synonyms)| synonyms.contains(&&*key));
    known.map(|(name, _)| *name).or_else(|| mcplumb_schema::closest(&key, SYNONYMS.map(|it| it.0)))
}

fn check_cursor(cx: &mut RuleContext<'_, '_>, object: Json<'_>) {
    let keys = object.members().map(|(key, _)| key);
    for key in keys.filter(|key| key.is_str("nextCursor") || key.is_str("cursor")) {
        let message = format!("completions have no pages, so {} does nothing", quote(key));
        cx.report(&COMPLETION_CURSOR, key, message, "remove it; `hasMore` says that there is more");
    }
}

fn check_counts(cx: &mut RuleContext<'_, '_>, completion: Json<'_>) {
    let Some(values) = completion.get("values").filter(|it| it.kind() == Kind::Array) else {
        return;
    };
    if values.len() > MAX_VALUES && cx.diagnostics.is_enabled(&TOO_MANY_COMPLETION_VALUES) {
        report_too_many(cx, completion, values);
    } else if !values.is_elided() {
        check_total(cx, completion, values);
    }
}

fn check_total(cx: &mut RuleContext<'_, '_>, completion: Json<'_>, values: Json<'_>) {
    let Some((token, total)) = completion.get("total").and_then(|it| Some((it, it.as_f64()?)))
    else {
        return;
    };
    let count = values.len() as f64;
    let has_more = completion.get("hasMore").and_then(|it| Some((it, it.as_bool()?)));
    let (at, help) = match has_more {
        _ if total < count => (token, "count every match in `total`, those in the list too"),
        Some((flag, false)) if total > count => (flag, "set `hasMore` to true, or correct `total`"),
        Some((flag, true)) if total == count => {
            (flag, "set `hasMore` to false, or correct `total`")
        }
        _ => return,
    };
    if !values.items().any(|item| cx.is_placeholder(item)) {
        let claim =
            if at.same(token) { String::new() } else { format!("`hasMore` is {} and ", at.raw()) };
        let message = format!("{claim}`total` is {total}, but the list has {count}");
        cx.report(&CONTRADICTORY_COMPLETION_COUNT, at, message, help);
    }
}

fn report_too_many(cx: &mut RuleContext<'_, '_>, completion: Json<'_>, values: Json<'_>) {
    let count = values.len();
    let stated = completion.get("total").filter(|it| it.as_f64() >= Some(count as f64));
    let total = stated.map_or(count.to_string(), |total| total.raw().to_owned());
    let members = [("total", total.as_str()), ("hasMore", "true")];
    let mut edits = edit::set_members(cx.message.text(), completion, &members);
    edits.extend(edit::truncate(values, MAX_VALUES));
    let message = format!("a completion may have {MAX_VALUES} values, and this has {count}");
    let help = "send the best 100, with `total` and `hasMore`";
    cx.report(&TOO_MANY_COMPLETION_VALUES, values, message, help)
        .fix(MessageFix::lossy("keep the first 100", edits));
}
