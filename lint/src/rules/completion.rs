//! The shape and the counts of a `completion/complete` result.

use mcplumb_scan::json::{Json, Kind};

use super::{COMPLETE, Case, INITIALIZE, INITIALIZE_RESULT, INITIALIZED, completion_texts};
use crate::fault::{Fault, Faults, kind_name, quote};
use crate::schemas::Standard;
use crate::validate::{Mismatch, Problem};
use crate::{Example, Rule, Safety, Severity, edit};

const MAX_VALUES: usize = 100;
const RESULTS: &str = r#"every revision, server/utilities/completion, "Completion Results""#;
const NEW_TYPE: &str = r#"SEP-2293, "New Type: CompletionValue""#;

pub(crate) static NON_STRING_COMPLETION_VALUE: Rule = Rule {
    name: "non-string-completion-value",
    severity: Severity::Error,
    what: "A completion's value is not a string, or `values` is no list. `--fix` quotes a number \
           or boolean, and turns null `values` into `[]`.",
    why: "The client sends the value back as an argument, and arguments are strings. Database ids \
          slip through as numbers, and an empty Go slice as null.",
    clause: r#"SEP-2293, "Server Behaviour"; the schema of every revision"#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":45,"title":"Trip to the coast"}]}}"#,
        good: r#"{"completion":{"values":[{"value":"45","title":"Trip to the coast"}]}}"#,
    }),
};

pub(crate) static TOO_MANY_COMPLETION_VALUES: Rule = Rule {
    name: "too-many-completion-values",
    severity: Severity::Error,
    what: "A completion has more than 100 values. `--fix --unsafe-fixes` keeps the first 100 and \
           sets `total` and `hasMore`.",
    why: "Clients enforce the limit, although only the prose states it before 2026-07-28.",
    clause: RESULTS,
    example: None,
};

pub(crate) static INVALID_COMPLETION_TITLE: Rule = Rule {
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

pub(crate) static UNKNOWN_COMPLETION_FIELD: Rule = Rule {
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

pub(crate) static RICH_VALUE_WITHOUT_PROPOSAL: Rule = Rule {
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

pub(crate) static CONTRADICTORY_COMPLETION_COUNT: Rule = Rule {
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

pub(crate) static COMPLETION_CURSOR: Rule = Rule {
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

/// What other completion APIs call the three fields.
const SYNONYMS: [(&str, &[&str]); 3] = [
    ("title", &["label", "name", "displayName", "display", "text"]),
    ("value", &["id", "key", "insertText"]),
    ("description", &["detail", "documentation", "tooltip", "hint"]),
];

pub(crate) fn is_list(pointer: &str) -> bool {
    pointer.ends_with("/completion/values")
}

/// Gives a mismatch within `values` its own rule.
pub(crate) fn reclassify(standard: &Standard, mismatch: &Mismatch<'_>, fault: &mut Fault) {
    let Some((_, within)) = fault.pointer.split_once("/completion/values") else { return };
    let at = mismatch.at;
    let field = within.splitn(3, '/').nth(2);
    match (&mismatch.problem, field) {
        (Problem::WrongType(_), _) if within.is_empty() => {
            fault.rule = &NON_STRING_COMPLETION_VALUE;
            if at.kind() == Kind::Null {
                fault.help = "send `[]` when nothing matches".into();
                fault.remedy(Safety::Safe, "write `[]`", Some(vec![edit::replace(at, "[]")]));
            }
        }
        (Problem::WrongType(_), None) if at.kind() == Kind::Object => {
            fault.rule = &RICH_VALUE_WITHOUT_PROPOSAL;
            fault.message =
                format!("{} allows only strings as completion values", standard.revision);
            fault.help = "send the value alone, or pass `--proposal sep-2293`".into();
        }
        (Problem::WrongType(_), None | Some("value")) => {
            fault.rule = &NON_STRING_COMPLETION_VALUE;
            fault.message = format!("a completion value must be a string, not {}", kind_name(at));
            fault.help = "send a string, or leave the item out".into();
            if matches!(at.kind(), Kind::Number | Kind::Bool) {
                fault.help = "put it in quotes: the client sends it back as a string".into();
                let quoted = edit::replace(at, format!("\"{}\"", at.raw()));
                fault.remedy(Safety::Safe, "put it in quotes", Some(vec![quoted]));
            }
        }
        (Problem::WrongType(_), Some("title")) => fault.rule = &INVALID_COMPLETION_TITLE,
        (Problem::Missing(property), _) if property.name == "title" => {
            fault.rule = &INVALID_COMPLETION_TITLE;
            fault.help = "add a `title`, or send the value as a plain string".into();
        }
        (Problem::NotAllowedIn(_), _) => {
            fault.rule = &UNKNOWN_COMPLETION_FIELD;
            if let Some(meant) = meant_by(at) {
                fault.help = format!("did you mean `{meant}`?").into();
            }
        }
        _ => {}
    }
}

fn meant_by(key: Json<'_>) -> Option<&'static str> {
    let key = key.as_str()?;
    let known = SYNONYMS.iter().find(|(_, synonyms)| synonyms.contains(&&*key));
    known.map(|(name, _)| *name).or_else(|| mcplumb_schema::closest(&key, SYNONYMS.map(|it| it.0)))
}

/// A misnamed field is one fault, not an unknown field and a missing one.
pub(crate) fn is_misnamed(mismatch: &Mismatch<'_>, fault: &Fault) -> bool {
    let Problem::Missing(property) = mismatch.problem else { return false };
    fault.pointer.contains("/completion/values/")
        && mismatch.at.members().any(|(key, _)| meant_by(key) == Some(&property.name))
}

pub(crate) fn check<'a>(case: &mut Case<'a, '_>, result: Json<'a>) {
    check_cursor(result, case.faults);
    let Some(completion) = result.get("completion") else { return };
    check_cursor(completion, case.faults);
    let Some(values) = completion.get("values").filter(|it| it.kind() == Kind::Array) else {
        return;
    };
    if values.len() > MAX_VALUES {
        report_too_many(completion, values, case.faults);
    } else if !values.is_elided() {
        check_counts(completion, values, case.faults);
    }
    completion_texts::check(case, values);
}

pub(crate) fn check_cursor<'a>(object: Json<'a>, faults: &mut Faults<'a>) {
    for (key, _) in
        object.members().filter(|(key, _)| key.is_str("nextCursor") || key.is_str("cursor"))
    {
        let message = format!("completions have no pages, so {} does nothing", quote(key));
        faults.report(
            &COMPLETION_CURSOR,
            key,
            message,
            "remove it; `hasMore` says that there is more",
        );
    }
}

fn check_counts<'a>(completion: Json<'a>, values: Json<'a>, faults: &mut Faults<'a>) {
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
    if !values.items().any(|item| faults.is_placeholder(item)) {
        let claim =
            if at.same(token) { String::new() } else { format!("`hasMore` is {} and ", at.raw()) };
        let message = format!("{claim}`total` is {total}, but the list has {count}");
        faults.report(&CONTRADICTORY_COMPLETION_COUNT, at, message, help);
    }
}

fn report_too_many<'a>(completion: Json<'a>, values: Json<'a>, faults: &mut Faults<'a>) {
    let count = values.len();
    let stated = completion.get("total").filter(|it| it.as_f64() >= Some(count as f64));
    let total = stated.map_or(count.to_string(), |total| total.raw().to_owned());
    let members = [("total", total.as_str()), ("hasMore", "true")];
    let mut edits = edit::set_members(faults.message.text(), completion, &members);
    edits.extend(edit::truncate(values, MAX_VALUES));
    let message = format!("a completion may have {MAX_VALUES} values, and this has {count}");
    let help = "send the best 100, with `total` and `hasMore`";
    let fault = faults.report(&TOO_MANY_COMPLETION_VALUES, values, message, help);
    fault.remedy(Safety::Unsafe, "keep the first 100", Some(edits));
}
