//! The handshake, and which revision a version stands for.

use mcplumb_scan::json::Json;
use mcplumb_schema::Revision;

use super::{INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING};
use crate::fault::{Faults, quote};
use crate::recognize::is_date;
use crate::{Example, Rule, Severity};

pub(crate) static UNKNOWN_PROTOCOL_VERSION: Rule = Rule {
    name: "unknown-protocol-version",
    severity: Severity::Warning,
    what: "A `protocolVersion` names no revision that mcplumb knows, or one that has no handshake.",
    why: "Peers refuse a version that they do not know. The finding names the revision that \
          judges the conversation instead. A client may offer a later date than the server knows.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Version Negotiation"; 2026-07-28, basic/versioning"#,
    example: Some(Example {
        setup: &[INITIALIZE],
        bad: r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"1.0","capabilities":{},"serverInfo":{"name":"journal","version":"1.0"}}}"#,
        good: INITIALIZE_RESULT,
    }),
};

pub(crate) static MISSING_INITIALIZED: Rule = Rule {
    name: "missing-initialized",
    severity: Severity::Warning,
    what: "A client goes on from `initialize` to other requests without `notifications/initialized`.",
    why: "Some servers refuse requests until it arrives. This is a warning because a fixture may \
          leave it out for brevity.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Initialization""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
        good: INITIALIZED,
    }),
};

pub(crate) static PREMATURE_REQUEST: Rule = Rule {
    name: "premature-request",
    severity: Severity::Warning,
    what: "A server sends a request other than `ping` before `notifications/initialized`.",
    why: "The client may not be ready, and then refuses the request or never answers.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Initialization""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"roots":{}},"clientInfo":{"name":"editor","version":"1.0"}}}"#,
            INITIALIZE_RESULT,
        ],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#,
        good: PING,
    }),
};

/// Where a version is stated.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Era {
    Handshake,
    Stateless,
}

impl Era {
    pub fn of(revision: Revision) -> Self {
        if revision < Revision::V2026_07_28 { Self::Handshake } else { Self::Stateless }
    }

    /// `revision`, if it is of this era.
    pub fn only(self, revision: Option<Revision>) -> Option<Revision> {
        revision.filter(|revision| Self::of(*revision) == self)
    }
}

/// The revision that `version` names, if it is one of that era.
pub(crate) fn named(version: Json<'_>, era: Era) -> Option<Revision> {
    era.only(Revision::named(&version.as_str()?))
}

/// The revision that judges a conversation of this version, with a warning if it is a stand-in.
pub(crate) fn revision_for<'a>(
    version: Json<'a>,
    era: Era,
    forced: Option<Revision>,
    faults: &mut Faults<'a>,
) -> Option<Revision> {
    if let Some(revision) = named(version, era) {
        return Some(revision);
    }
    let text = version.as_str().filter(|_| !faults.is_placeholder(version))?;
    let mut of_era = Revision::RELEASED.iter().copied().filter(|it| Era::of(*it) == era);
    let earliest = of_era.clone().next()?;
    let nearest = of_era.rfind(|it| !is_date(version) || it.name() <= &*text).unwrap_or(earliest);
    let (problem, help) = match Revision::named(&text) {
        Some(_) => ("has no handshake", "answer `initialize` with 2025-11-25 or earlier"),
        None => ("is no known revision", "correct it, or pass its schema with `--spec`"),
    };
    let message =
        format!("{} {problem}, so {} is used instead", quote(version), forced.unwrap_or(nearest));
    faults.report(&UNKNOWN_PROTOCOL_VERSION, version, message, help);
    Some(nearest)
}

pub(crate) fn report_missing_initialized<'a>(method: Json<'a>, faults: &mut Faults<'a>) {
    let message = "the client has not sent `notifications/initialized`";
    faults.report(
        &MISSING_INITIALIZED,
        method,
        message,
        "send it right after the result of `initialize`",
    );
}

pub(crate) fn report_premature<'a>(method: Json<'a>, faults: &mut Faults<'a>) {
    let message = "the client has not sent `notifications/initialized` yet";
    faults.report(&PREMATURE_REQUEST, method, message, "wait for it before asking");
}
