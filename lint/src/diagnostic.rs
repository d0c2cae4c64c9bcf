//! What rules report. The engine turns each diagnostic into a [`Finding`](crate::Finding), which
//! has a position in the file and is masked.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use mcplumb_scan::json::Json;
use mcplumb_scan::{Message, Place};
use mcplumb_secrets::Leak;

use crate::digest;
use crate::edit::Edit;
use crate::finding::Cause;
use crate::fix::Safety;
use crate::placeholder;
use crate::policy::Policy;
use crate::rule::{Level, Levels, Rule, Severity};
use crate::source::{Earlier, Mark, Saved, SavedPart};

const MAX_PER_MESSAGE: usize = 1000;
const TOO_MANY_FINDINGS: &str = "the message has more findings than can be reported";
pub(crate) const HAS_PLACEHOLDERS: &str = "has placeholders, so only the rest was checked";

#[derive(Debug)]
pub(crate) struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub site: Site,
    pub message: String,
    pub help: Cow<'static, str>,
    pub fix: Option<MessageFix>,
    pub related: Vec<(Earlier, &'static str)>,
    pub cause: Option<Cause>,
    /// A digest of the credentials that it reports, which becomes part of its fingerprint.
    pub credentials: Option<String>,
    /// It is dropped if another rule reports the same token.
    pub is_fallback: bool,
    /// It is dropped unless the file holds an MCP message.
    pub needs_mcp: bool,
    /// The limit that it reports. Each is reported once in a file.
    pub limit: Option<&'static str>,
}

/// Where a diagnostic points.
#[derive(Debug, Clone)]
pub(crate) enum Site {
    /// A token of the current message.
    Token { span: Range<usize>, pointer: String },
    /// Text of the current chunk that is not in a message.
    Text(Place),
    /// A token of an earlier message.
    Saved { part: SavedPart, pointer: String },
}

impl Site {
    pub fn token(message: Message<'_>, token: Json<'_>) -> Self {
        Self::Token { span: token.span(), pointer: message.json().pointer_to(token) }
    }

    /// A token of a saved value, given the parsed copy that it is from.
    pub fn within(saved: &Arc<Saved>, root: Json<'_>, token: Json<'_>) -> Self {
        let part = SavedPart { saved: saved.clone(), span: token.span() };
        Self::Saved { part, pointer: saved.pointer.clone() + &root.pointer_to(token) }
    }

    pub fn saved(saved: &Arc<Saved>) -> Self {
        Self::Saved { part: SavedPart::whole(saved.clone()), pointer: saved.pointer.clone() }
    }
}

/// A fix whose edits count from the start of the message.
#[derive(Debug)]
pub struct MessageFix {
    pub safety: Safety,
    /// What it does, such as "put it in quotes".
    pub title: &'static str,
    /// Absent where comments are in the way.
    pub edits: Option<Vec<Edit>>,
    /// Edits to the HTTP headers before the message. They count from the start of the file.
    pub head_edits: Vec<Edit>,
}

impl MessageFix {
    pub fn safe(title: &'static str, edits: impl Into<Option<Vec<Edit>>>) -> Self {
        Self { safety: Safety::Safe, title, edits: edits.into(), head_edits: Vec::new() }
    }

    pub fn lossy(title: &'static str, edits: impl Into<Option<Vec<Edit>>>) -> Self {
        Self { safety: Safety::Unsafe, title, edits: edits.into(), head_edits: Vec::new() }
    }
}

/// Collects what the rules say about one message, or one other item of a file.
pub(crate) struct Diagnostics<'l> {
    levels: &'l Levels,
    pub list: Vec<Diagnostic>,
    /// The reasons for which a part was not checked.
    pub skipped: Vec<&'static str>,
    /// Each limit of ours that cost a check, and where.
    pub limits: Vec<(&'static str, Site)>,
    /// Present for an example.
    pub policy: Option<Box<Policy>>,
}

impl<'l> Diagnostics<'l> {
    pub fn new(levels: &'l Levels) -> Self {
        Self { levels, list: Vec::new(), skipped: Vec::new(), limits: Vec::new(), policy: None }
    }

    /// Moves the contents out. The levels are borrowed anew, so that they can outlive their message.
    pub fn take<'a>(&mut self, levels: &'a Levels) -> Diagnostics<'a> {
        Diagnostics {
            levels,
            list: std::mem::take(&mut self.list),
            skipped: std::mem::take(&mut self.skipped),
            limits: std::mem::take(&mut self.limits),
            policy: self.policy.take(),
        }
    }

    /// The rule's configured or default severity. `None` if it is off.
    pub fn severity(&self, rule: &Rule) -> Option<Severity> {
        rule.severity_in(self.levels)
            .filter(|_| self.policy.as_ref().is_none_or(|it| it.allows(rule)))
    }

    pub fn is_enabled(&self, rule: &Rule) -> bool {
        self.severity(rule).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.skipped.is_empty() && self.limits.is_empty()
    }

    /// Reports something that is not a token of the current message.
    #[cold]
    pub fn report_at(
        &mut self,
        rule: &'static Rule,
        site: Site,
        message: impl Into<String>,
        help: impl Into<Cow<'static, str>>,
    ) -> DiagnosticGuard<'_, 'l> {
        let diagnostic = self.is_enabled(rule).then(|| Diagnostic {
            rule,
            severity: rule.severity,
            site,
            message: message.into(),
            help: help.into(),
            fix: None,
            related: Vec::new(),
            cause: None,
            credentials: None,
            is_fallback: false,
            needs_mcp: false,
            limit: None,
        });
        DiagnosticGuard { diagnostics: self, diagnostic }
    }

    /// Notes that a part could not be checked because of the input. The summary counts it.
    pub fn skip(&mut self, reason: &'static str) {
        if !self.skipped.contains(&reason) {
            self.skipped.push(reason);
        }
    }

    /// Notes that a check was lost to one of our limits, which fails the run.
    pub fn exceed_limit(&mut self, reason: &'static str, site: Site) {
        if self.limits.iter().all(|(known, _)| *known != reason) {
            self.limits.push((reason, site));
        }
    }

    fn push(&mut self, mut diagnostic: Diagnostic) {
        match &self.policy {
            Some(policy) if policy.absorbs(diagnostic.rule) => return,
            Some(policy)
                if policy.is_doubtful
                    && !diagnostic.rule.is_about_leaks()
                    && diagnostic.limit.is_none() =>
            {
                (diagnostic.severity, diagnostic.fix) = (Severity::Warning, None);
            }
            _ => {}
        }
        if let Some(Level::On(severity)) = self.levels.get(diagnostic.rule.name) {
            diagnostic.severity = *severity;
        }
        let is_in_message = matches!(diagnostic.site, Site::Token { .. });
        if is_in_message && diagnostic.limit.is_none() && self.list.len() >= MAX_PER_MESSAGE {
            self.exceed_limit(TOO_MANY_FINDINGS, diagnostic.site);
        } else {
            self.list.push(diagnostic);
        }
    }
}

/// A diagnostic under construction. It is reported when the guard is dropped.
pub struct DiagnosticGuard<'d, 'l> {
    diagnostics: &'d mut Diagnostics<'l>,
    /// Absent if the rule is off, or the token is a placeholder.
    diagnostic: Option<Diagnostic>,
}

impl DiagnosticGuard<'_, '_> {
    fn with(mut self, change: impl FnOnce(&mut Diagnostic)) -> Self {
        self.diagnostic.as_mut().map(change);
        self
    }

    pub fn warning(self) -> Self {
        self.warning_if(true)
    }

    pub fn warning_if(self, condition: bool) -> Self {
        if condition { self.with(|it| it.severity = Severity::Warning) } else { self }
    }

    pub fn fix(self, fix: impl Into<Option<MessageFix>>) -> Self {
        self.with(|it| it.fix = fix.into())
    }

    pub fn cause(self, cause: Cause) -> Self {
        self.with(|it| it.cause = Some(cause))
    }

    /// Adds a secondary label, if there is a place for it.
    pub(crate) fn related(self, place: Option<impl Into<Earlier>>, label: &'static str) -> Self {
        self.with(|it| it.related.extend(place.map(|place| (place.into(), label))))
    }

    /// Keeps a baseline's entry for these credentials from hiding any others.
    pub(crate) fn credentials_in<'l>(
        self,
        text: &str,
        leaks: impl IntoIterator<Item = &'l Leak>,
    ) -> Self {
        let digest =
            digest::of_credentials(leaks.into_iter().map(|leak| &text[leak.range.clone()]));
        self.with(|it| it.credentials = Some(digest).filter(|digest| !digest.is_empty()))
    }

    /// Gives way to any other rule that reports the same token.
    pub(crate) fn fallback(self) -> Self {
        self.with(|it| it.is_fallback = true)
    }

    /// Holds only in a file that has MCP messages.
    pub(crate) fn needs_mcp_if(self, condition: bool) -> Self {
        self.with(|it| it.needs_mcp = condition)
    }

    /// Drops the diagnostic if the file has had one for this limit.
    pub(crate) fn once_for(self, limit: &'static str) -> Self {
        self.with(|it| it.limit = Some(limit))
    }

    /// Drops the diagnostic if the condition holds.
    pub(crate) fn unless(mut self, condition: bool) -> Self {
        self.diagnostic.take_if(|_| condition);
        self
    }

    /// Counts the token as skipped instead, if it stands for something that was left out.
    pub fn unless_placeholder(mut self, is_placeholder: bool) -> Self {
        if is_placeholder && self.diagnostic.take().is_some() {
            self.diagnostics.skip(HAS_PLACEHOLDERS);
        }
        self
    }
}

impl Drop for DiagnosticGuard<'_, '_> {
    fn drop(&mut self) {
        if let Some(diagnostic) = self.diagnostic.take() {
            self.diagnostics.push(diagnostic);
        }
    }
}

/// Reports the problems of one HTTP head.
pub struct HeadReporter<'d, 'l>(pub(crate) &'d mut Diagnostics<'l>);

impl<'l> HeadReporter<'_, 'l> {
    pub fn report(
        &mut self,
        rule: &'static Rule,
        at: Place,
        message: &str,
        help: &'static str,
    ) -> DiagnosticGuard<'_, 'l> {
        self.0.report_at(rule, Site::Text(at), message, help)
    }
}

/// Reports the problems of one message.
pub struct Reporter<'a> {
    pub message: Message<'a>,
    pub(crate) diagnostics: Diagnostics<'a>,
}

impl<'a> Reporter<'a> {
    /// Reports a token of the message. A user's text must enter `message` whole or not at all,
    /// because a part of a secret would not be masked.
    #[cold]
    pub fn report(
        &mut self,
        rule: &'static Rule,
        at: Json<'_>,
        message: impl Into<String>,
        help: impl Into<Cow<'static, str>>,
    ) -> DiagnosticGuard<'_, 'a> {
        let site = Site::token(self.message, at);
        let is_placeholder = self.is_placeholder(at);
        self.diagnostics.report_at(rule, site, message, help).unless_placeholder(is_placeholder)
    }

    /// Notes that a part could not be checked because of the input. The summary counts it.
    pub fn skip(&mut self, reason: &'static str) {
        self.diagnostics.skip(reason);
    }

    /// Notes that a check was lost to one of our limits, which fails the run.
    pub fn exceed_limit(&mut self, reason: &'static str) {
        self.diagnostics.exceed_limit(reason, Site::token(self.message, self.message.json()));
    }

    /// Whether the message illustrates a shape, and may shorten its content to do so.
    pub fn is_illustration(&self) -> bool {
        placeholder::is_illustration(self.message.context())
    }

    pub fn is_placeholder(&self, value: Json<'_>) -> bool {
        placeholder::is_placeholder(value, self.message.context())
    }

    /// Whether any key or value below `value` is a placeholder.
    pub(crate) fn has_placeholders(&self, value: Json<'_>) -> bool {
        placeholder::has_placeholders(value, self.message.context())
    }

    pub(crate) fn mark(&self, token: Json<'_>) -> Mark {
        Mark::of(self.message, token)
    }
}
