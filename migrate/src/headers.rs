//! The HTTP headers that must agree with a migrated request.

use mcplumb_lint::diagnostic::{MessageFix, Reporter};
use mcplumb_lint::head::RequestHead;
use mcplumb_lint::{Cause, Edit};

use crate::context::Context;
use crate::rule::REJECTED_BY_TARGET;

const VERSION: &str = "MCP-Protocol-Version";

pub(crate) fn check(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> Option<()> {
    let http = &cx.target_profile().http;
    let head = cx.info.head.as_deref().filter(|_| http.has_routing_headers)?;
    let at = cx.envelope.method?;
    let method = at.as_str()?;
    let name = http.name_param(&method).and_then(|key| cx.envelope.param(key)?.as_str());

    let version = cx.stated_version();
    let mut wanted = vec![(VERSION, &*version), ("Mcp-Method", &*method)];
    wanted.extend(name.as_deref().map(|name| ("Mcp-Name", name)));
    wanted.retain(|(name, value)| match head.header(name) {
        // A variable or an encoded value cannot be compared.
        Some(stated) => {
            stated.value != *value && !["{{", "$", "=?"].iter().any(|it| stated.value.contains(it))
        }
        // No header is required of a notification.
        None => cx.envelope.id.is_some(),
    });
    if wanted.is_empty() {
        return None;
    }

    let list =
        |show: fn(&(&str, &str)) -> String| wanted.iter().map(show).collect::<Vec<_>>().join(", ");
    let message = format!(
        "in {}, the HTTP headers must repeat the body: {}",
        cx.target_schema().label(),
        list(|(name, _)| format!("`{name}`"))
    );
    let help = format!("send {}", list(|(name, value)| format!("`{name}: {value}`")));
    let cause = Cause {
        id: "headers-required".to_owned(),
        message: "HTTP requests: the headers now repeat the version, method and name".to_owned(),
    };
    let fix = edits(head, &wanted).map(|head_edits| MessageFix {
        head_edits,
        ..MessageFix::safe("update the headers", vec![])
    });
    reporter.report(&REJECTED_BY_TARGET, at, message, help).cause(cause).fix(fix);
    None
}

/// Returns `None` unless every header can be written as it is.
fn edits(head: &RequestHead, wanted: &[(&str, &str)]) -> Option<Vec<Edit>> {
    let end = head.end.as_ref()?;
    let mut edits = Vec::new();
    for (name, value) in wanted {
        if !value.bytes().all(|byte| byte.is_ascii_graphic()) || value.starts_with("=?") {
            return None;
        }
        edits.push(match head.header(name) {
            Some(stated) => Edit { range: stated.range.clone()?, text: (*value).to_owned() },
            None => {
                let text = format!("{}{name}: {value}", end.separator);
                Edit { range: end.offset..end.offset, text }
            }
        });
    }
    Some(edits)
}
