//! What the rules report into. A fault lies in a message; a finding lies in a file.

use std::borrow::Cow;
use std::ops::Range;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_scan::{Message, hints_at_cut};

use crate::{Cause, Edit, Rule, Safety, Severity};

/// Of one message. The rest show when these are mended.
pub(crate) const MAX_FAULTS: usize = 1000;
pub(crate) const PLACEHOLDER: &str = "has placeholders, so only the rest was checked";

#[derive(Debug)]
pub(crate) struct Fault {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Range<usize>,
    pub pointer: String,
    pub message: String,
    pub help: Cow<'static, str>,
    pub remedy: Option<Remedy>,
    pub cause: Option<Cause>,
    /// The token stands for something left out, so the fault proves nothing.
    pub on_placeholder: bool,
    /// Another rule that faults the same token says it better.
    pub yields: bool,
}

/// A fix in terms of the message's own text.
#[derive(Debug)]
pub(crate) struct Remedy {
    pub safety: Safety,
    pub title: &'static str,
    /// Absent where comments stand in the way.
    pub edits: Option<Vec<Edit>>,
}

impl Fault {
    pub fn soften(&mut self, when: bool) -> &mut Self {
        if when {
            self.severity = Severity::Warning;
        }
        self
    }

    pub fn remedy(&mut self, safety: Safety, title: &'static str, edits: Option<Vec<Edit>>) {
        self.remedy = Some(Remedy { safety, title, edits });
    }
}

/// What has been learnt about one message.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub faults: Vec<Fault>,
    /// Why a part of the message was not checked.
    pub unchecked: Option<&'static str>,
}

/// Collects the faults of one message.
pub(crate) struct Faults<'a> {
    pub message: Message<'a>,
    pub notes: Notes,
}

impl<'a> Faults<'a> {
    pub fn new(message: Message<'a>, notes: Notes) -> Self {
        Self { message, notes }
    }

    /// User text goes into `message` through [`quote`] only.
    #[cold]
    pub fn report(
        &mut self,
        rule: &'static Rule,
        at: Json<'a>,
        message: impl Into<String>,
        help: impl Into<Cow<'static, str>>,
    ) -> &mut Fault {
        let fault = Fault {
            rule,
            severity: rule.severity,
            span: at.span(),
            pointer: self.message.json().pointer_to(at),
            message: message.into(),
            help: help.into(),
            remedy: None,
            cause: None,
            on_placeholder: self.is_placeholder(at),
            yields: false,
        };
        self.notes.faults.truncate(MAX_FAULTS);
        self.notes.faults.push_mut(fault)
    }

    pub fn could_not_check(&mut self, reason: &'static str) {
        self.notes.unchecked = Some(reason);
    }

    /// Whether the message illustrates a shape, and may shorten its content to do so.
    pub fn is_illustration(&self) -> bool {
        let context = self.message.context();
        context.in_document || context.standalone
    }

    pub fn is_placeholder(&self, value: Json<'_>) -> bool {
        match value.kind() {
            Kind::Placeholder => true,
            Kind::Array | Kind::Object if value.is_elided() => true,
            // A cut that starts in one key and ends in another leaves an object that parses.
            Kind::Object if self.message.context().is_logged && !self.is_illustration() => {
                value.members().any(|(key, _)| hints_at_cut(key.raw()))
            }
            _ if !self.is_illustration() => false,
            Kind::Object => value.members().any(|(key, _)| self.is_placeholder(key)),
            _ => value.as_str().is_some_and(|text| stands_for_something(&text)),
        }
    }
}

fn stands_for_something(text: &str) -> bool {
    let is_label = |label: &str| label.chars().all(|c| c.is_alphanumeric() || " _-$.".contains(c));
    let brackets = [("{{", "}}"), ("${", "}"), ("<", ">"), ("[", "]"), ("...", "...")];
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let is_choice = text.contains('|') && text.split('|').all(is_label);
    matches!(text, "..." | "…")
        || is_choice
        || brackets.into_iter().filter_map(inside).any(is_label)
}

/// Names a value in a sentence. Text is given whole or not at all, since a part of a secret
/// would get past the mask.
pub(crate) fn quote(value: Json<'_>) -> String {
    const LONGEST: usize = 60;
    match value.kind() {
        Kind::Object | Kind::Array => kind_name(value).to_owned(),
        _ if value.raw().len() > LONGEST => "this".to_owned(),
        _ => format!("`{}`", value.as_str().unwrap_or(value.raw().into())),
    }
}

pub(crate) fn kind_name(value: Json<'_>) -> &'static str {
    match value.kind() {
        Kind::Null => "null",
        Kind::Bool => "a boolean",
        Kind::Number => "a number",
        Kind::String => "a string",
        Kind::Array => "an array",
        Kind::Object => "an object",
        Kind::Placeholder => "a placeholder",
    }
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn alternatives(mut choices: Vec<String>) -> String {
    choices.dedup();
    match choices.pop() {
        Some(last) if choices.is_empty() => last,
        Some(last) => format!("{} or {last}", choices.join(", ")),
        None => "nothing".to_owned(),
    }
}
