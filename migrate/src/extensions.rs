//! Messages of extensions. The target's schema lacks them, but what holds for every request and result
//! holds for them too.

use mcplumb_lint::Cause;
use mcplumb_lint::diagnostic::Reporter;
use mcplumb_lint::subject::Subject;
use mcplumb_scan::json::Kind;
use mcplumb_schema::{AppliedExtension, Side};

use crate::context::Context;
use crate::rule::REJECTED_BY_TARGET;
use crate::{headers, messages, prose, request_meta, steps};

/// Checks the message if it is a call or a result of an extension's method, and says whether it is.
pub(crate) fn check(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> bool {
    let is_unknown = matches!(cx.info.subject, Subject::UnknownCall { typo_of: None });
    let follows_core = match known_extension(cx) {
        // It can be declared only where capabilities have `extensions`.
        Some(AppliedExtension { identifier: Some(_), .. })
            if !cx.target_profile().has_extensions =>
        {
            return false;
        }
        // One without an identifier is a protocol of its own, as between an app and its host.
        Some(extension) => {
            reporter.skip("belongs to an extension, which has versions of its own");
            extension.identifier.is_some()
        }
        None if is_unknown || cx.info.answers_extension() => true,
        None => return false,
    };
    if follows_core {
        messages::check_batch(cx, reporter);
        prose::check(cx, reporter);
        headers::check(cx, reporter);
        check_required_members(cx, reporter);
    }
    true
}

fn known_extension<'a>(cx: &Context<'a>) -> Option<&'a AppliedExtension> {
    let name = cx.info.method().filter(|it| cx.target_schema().method(it).is_none())?;
    cx.sources().find(|source| source.schema.method(name).is_some())?.extension_of_method(name)
}

fn check_required_members(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> Option<()> {
    let (profile, envelope, message) = (cx.target_profile(), &cx.envelope, reporter.message);
    let (object, name, fix, cause) = match envelope.method {
        Some(_) if !profile.has_handshake && envelope.id.is_some() => {
            let (object, name) = request_meta::first_missing(envelope.root)?;
            // A server's request has no counterpart, so a person has to redesign it.
            let is_from_client = cx.info.labelled_sender != Some(Side::Server);
            let fix = is_from_client.then(|| request_meta::supply(cx, message, object, name));
            (object, name, fix.flatten(), ("meta", "requests of extensions: `_meta` now required"))
        }
        None if profile.has_result_type => {
            let result = envelope.result.filter(|it| it.kind() == Kind::Object)?;
            if result.get("resultType").is_some() {
                return None;
            }
            let fix = steps::for_result(message, result, "resultType");
            (
                result,
                "resultType",
                fix,
                ("result-type", "results of extensions: `resultType` now required"),
            )
        }
        _ => return None,
    };
    let text =
        format!("in {}, this message of an extension lacks `{name}`", cx.target_schema().label());
    let cause =
        Cause { id: format!("extension-{}-required", cause.0), message: cause.1.to_owned() };
    reporter
        .report(&REJECTED_BY_TARGET, object, text, format!("add `{name}`"))
        .cause(cause)
        .fix(fix);
    None
}
