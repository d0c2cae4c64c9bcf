//! Features that are used but not declared, or declared but not there.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Revision, Side};

use super::{COMPLETE, HANDSHAKE, INITIALIZE, INITIALIZE_RESULT, INITIALIZED};
use crate::fault::Faults;
use crate::{Example, Rule, Severity};

const LIST_RESOURCES: &str = r#"{"jsonrpc":"2.0","id":1,"method":"resources/list"}"#;

pub(crate) static UNDECLARED_CAPABILITY: Rule = Rule {
    name: "undeclared-capability",
    severity: Severity::Error,
    what: "A side provides a feature, such as completions, that it has not declared. It is \
           reported once in a conversation.",
    why: "A peer that follows the protocol never uses the feature. A notification without its \
          `listChanged` or `subscribe` flag is a warning.",
    clause: r#"every revision, "Capabilities" in each feature's chapter"#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, LIST_RESOURCES],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"resources":[]}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
    }),
};

pub(crate) static REQUEST_WITHOUT_CAPABILITY: Rule = Rule {
    name: "request-without-capability",
    severity: Severity::Error,
    what: "A side asks for a feature that its peer has not declared. It is reported once in a \
           conversation.",
    why: "The peer will refuse. This is a warning up to 2025-03-26, and for a client from \
          2026-07-28 on, which may ask without looking first.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Operation"; 2026-07-28, basic/patterns/mrtr"#,
    example: Some(Example { setup: HANDSHAKE, bad: LIST_RESOURCES, good: COMPLETE }),
};

pub(crate) static UNIMPLEMENTED_CAPABILITY: Rule = Rule {
    name: "unimplemented-capability",
    severity: Severity::Warning,
    what: "A side declares a feature, and answers one of its methods with \"method not found\".",
    why: "Peers trust the declaration, and show the user an error each time that they use it.",
    clause: r#"every revision, "Capabilities" in each feature's chapter"#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, COMPLETE],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":[]}}}"#,
    }),
};

/// Each capability, and the calls that need it.
const TABLE: [(&str, &[&str]); 18] = [
    ("completions", &["completion/complete"]),
    ("tools", &["tools/call", "tools/list"]),
    ("resources", &["resources/read", "resources/list", "resources/templates/list"]),
    ("prompts", &["prompts/get", "prompts/list"]),
    ("logging", &["logging/setLevel", "notifications/message"]),
    ("sampling", &["sampling/createMessage"]),
    ("elicitation", &["elicitation/create"]),
    ("roots", &["roots/list"]),
    (
        "resources.subscribe",
        &["resources/subscribe", "resources/unsubscribe", "notifications/resources/updated"],
    ),
    ("tools.listChanged", &["notifications/tools/list_changed"]),
    ("resources.listChanged", &["notifications/resources/list_changed"]),
    ("prompts.listChanged", &["notifications/prompts/list_changed"]),
    ("roots.listChanged", &["notifications/roots/list_changed"]),
    ("tasks", &["tasks/get", "tasks/result", "tasks/list", "tasks/cancel"]),
    ("sampling.tools", &[]),
    ("elicitation.form", &[]),
    ("elicitation.url", &[]),
    ("extensions", &[]),
];

#[derive(Clone, Copy)]
pub(crate) struct Capability(usize);

impl Capability {
    fn named(name: &str) -> Option<Self> {
        TABLE.iter().position(|(each, _)| *each == name).map(Self)
    }

    pub fn needed_by(method: &str, params: Option<Json<'_>>, revision: Revision) -> Option<Self> {
        let param = |name| params.and_then(|params| params.get(name));
        let has_parts = revision >= Revision::V2025_11_25;
        match method {
            "completion/complete" if revision == Revision::V2024_11_05 => None,
            "sampling/createMessage" if has_parts && param("tools").is_some() => {
                Self::named("sampling.tools")
            }
            "elicitation/create" if has_parts => {
                let is_url = param("mode").is_some_and(|it| it.is_str("url"));
                Self::named(if is_url { "elicitation.url" } else { "elicitation.form" })
            }
            _ if method.starts_with("tasks/") && revision != Revision::V2025_11_25 => None,
            _ => TABLE.iter().position(|(_, methods)| methods.contains(&method)).map(Self),
        }
    }

    fn name(self) -> &'static str {
        TABLE[self.0].0
    }
}

/// A set of capabilities.
#[derive(Clone, Copy, Default)]
pub(crate) struct Capabilities(u32);

impl Capabilities {
    pub fn of(declared: Json<'_>) -> Option<Self> {
        if declared.kind() != Kind::Object || declared.is_elided() {
            return None;
        }
        let mut set = Self::default();
        for (index, (name, _)) in TABLE.iter().enumerate().take_while(|_| !declared.is_empty()) {
            let at = |name: &str| name.split('.').try_fold(declared, |within, key| within.get(key));
            let value = match *name {
                // A client that names no mode has forms.
                "elicitation.form" if at("elicitation.url").is_none() => at("elicitation"),
                name => at(name),
            };
            if value.is_some_and(|it| it.kind() != Kind::Null && it.as_bool() != Some(false)) {
                set.insert(Capability(index));
            }
        }
        Some(set)
    }

    pub fn has_extensions(self) -> bool {
        Capability::named("extensions").is_some_and(|extensions| self.has(extensions))
    }

    fn has(self, capability: Capability) -> bool {
        self.0 & 1 << capability.0 != 0
    }

    /// Says whether it is new.
    fn insert(&mut self, capability: Capability) -> bool {
        let is_new = !self.has(capability);
        self.0 |= 1 << capability.0;
        is_new
    }
}

/// What each side has declared, where the file shows it.
#[derive(Default)]
pub(crate) struct Declarations {
    declared: [Option<Capabilities>; 2],
    reported_asking: Capabilities,
    reported_providing: Capabilities,
}

impl Declarations {
    pub fn declare(&mut self, side: Side, capabilities: Option<Capabilities>) {
        self.declared[side as usize] = capabilities;
    }

    fn lacks(&self, side: Side, capability: Capability) -> bool {
        self.declared[side as usize].is_some_and(|declared| !declared.has(capability))
    }

    /// `provider` is asked for a feature.
    pub fn ask<'a>(
        &mut self,
        provider: Side,
        capability: Capability,
        revision: Revision,
        at: Json<'a>,
        faults: &mut Faults<'a>,
    ) {
        if self.lacks(provider, capability) && self.reported_asking.insert(capability) {
            let message =
                format!("the {} has not declared `{}`", provider.name(), capability.name());
            let help = "look at the peer's capabilities before asking";
            let may_try = revision >= Revision::V2026_07_28 && provider == Side::Server;
            let fault = faults.report(&REQUEST_WITHOUT_CAPABILITY, at, message, help);
            fault.soften(may_try || revision <= Revision::V2025_03_26);
        }
    }

    /// `provider` sends a result or a notification of a feature.
    pub fn provide<'a>(
        &mut self,
        provider: Side,
        capability: Capability,
        at: Json<'a>,
        faults: &mut Faults<'a>,
    ) {
        // A client that obliges a server is not the one at fault.
        let was_asked = provider == Side::Client && self.reported_asking.has(capability);
        if self.lacks(provider, capability)
            && !was_asked
            && self.reported_providing.insert(capability)
        {
            let (side, name) = (provider.name(), capability.name());
            let message = format!("the {side} provides `{name}` without having declared it");
            let help = format!("add `{name}` to the {side}'s `capabilities`");
            faults.report(&UNDECLARED_CAPABILITY, at, message, help).soften(name.contains('.'));
        }
    }

    /// `provider` answers "method not found".
    pub fn disown<'a>(
        &self,
        provider: Side,
        capability: Capability,
        at: Json<'a>,
        faults: &mut Faults<'a>,
    ) {
        if self.declared[provider as usize].is_some_and(|declared| declared.has(capability)) {
            let (side, name) = (provider.name(), capability.name());
            let message = format!("the {side} declared `{name}`, but does not know this method");
            faults.report(
                &UNIMPLEMENTED_CAPABILITY,
                at,
                message,
                "add a handler, or drop the capability",
            );
        }
    }
}
