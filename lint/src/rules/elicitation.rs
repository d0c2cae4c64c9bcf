//! What a server asks of the user, and what comes back.

use foldhash::HashSet;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use super::examples::{HANDSHAKE, PING};
use crate::context::{RuleContext, RuleState, SessionContext};
use crate::diagnostic::Site;
use crate::envelope::{hash, hash_str};
use crate::location::Location;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event};
use crate::source::{Saved, SavedPart};
use crate::type_map::State;
use crate::user_schema::Violation;
use crate::wording::quote;

const ASK_AGE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{"message":"How old is it?","requestedSchema":{"type":"object","properties":{"age":{"type":"integer"}}}}}"#;

static MISMATCHED_ELICITED_CONTENT: Rule = Rule {
    name: "mismatched-elicited-content",
    severity: Severity::Warning,
    what: "A client accepts a form with `content` that does not match its `requestedSchema`.",
    why: "Servers validate the answer, and fail the request that needed it.",
    clause: r#"2025-06-18 on, client/elicitation, "Security Considerations""#,
    example: Some(Example {
        setup: &[ASK_AGE],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"action":"accept","content":{"age":"12"}}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"action":"accept","content":{"age":12}}}"#,
    }),
};

static SENSITIVE_FORM_FIELD: Rule = Rule {
    name: "sensitive-form-field",
    severity: Severity::Warning,
    what: "A form has a text field named like a password, an API key, a token or a card number.",
    why: "The answer passes through the client, so a server must ask for it in URL mode. This is a \
          warning because only the field's name shows it.",
    clause: r#"2025-06-18 on, client/elicitation, "User Interaction Model""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{"message":"Sign in","requestedSchema":{"type":"object","properties":{"password":{"type":"string"}}}}}"#,
        good: ASK_AGE,
    }),
};

static UNKNOWN_ELICITATION_ID: Rule = Rule {
    name: "unknown-elicitation-id",
    severity: Severity::Error,
    what: "A server announces the completion of a URL elicitation that it never started.",
    why: "The client ignores the notification, and goes on waiting for the real one.",
    clause: r#"2025-11-25, client/elicitation, "Completion Notifications for URL Mode Elicitation""#,
    example: Some(Example {
        setup: HANDSHAKE,
        bad: r#"{"jsonrpc":"2.0","method":"notifications/elicitation/complete","params":{"elicitationId":"e1"}}"#,
        good: PING,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let carriers = [method::CALL_TOOL, method::GET_PROMPT, method::READ_RESOURCE];
    let fields = Location::call(method::ELICIT, &["params", "requestedSchema", "properties"]);
    registry
        .rules(&[&MISMATCHED_ELICITED_CONTENT])
        .on_events(&[method::ELICIT], follow_request)
        .on_events(&carriers, follow_retry);
    registry.rules(&[&SENSITIVE_FORM_FIELD]).on_value(fields, check_fields);
    registry.rules(&[&UNKNOWN_ELICITATION_ID]).on_unusual_event(follow_urls);
}

/// The schema of each form that awaits its answer. `None` if two different ones share a key.
#[derive(Default)]
struct Forms(Recent<u64, Option<SavedPart>, 1024>);

impl State for Forms {
    fn memory(&self) -> usize {
        self.0.memory() + self.0.values().flatten().map(|it| it.saved.memory()).sum::<usize>()
    }
}

impl Forms {
    fn open(&mut self, key: u64, request: Json<'_>, cx: &SessionContext<'_, '_>) {
        let schema = request.get("params").and_then(|params| params.get("requestedSchema"));
        let Some(schema) = schema.filter(|schema| schema.kind() == Kind::Object) else { return };
        let saved = || Some(SavedPart::whole(Saved::of(cx.message, schema)));
        self.0.get_or_insert_with(key, saved).take_if(|known| known.text() != schema.raw());
    }

    fn close(&mut self, key: u64, result: Option<Json<'_>>, cx: &mut SessionContext<'_, '_>) {
        let schema = self.0.remove(&key).flatten().filter(|_| !cx.view.session.is_ambiguous);
        let accepted = result.filter(|it| it.get("action").is_some_and(|it| it.is_str("accept")));
        if let Some((schema, result)) = schema.zip(accepted) {
            check_answer(&schema, result, cx);
        }
    }
}

fn follow_request(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let forms = state.session.get::<Forms>();
    match *event {
        Event::Request(request) => forms.open(request.serial, cx.envelope.root, cx),
        Event::Response { request, answer: Answer::Error(_) } => {
            forms.close(request.serial, None, cx)
        }
        _ => {
            _ = event
                .final_result()
                .map(|(request, result)| forms.close(request.serial, Some(result), cx))
        }
    }
}

/// From 2026-07-28 on, the form is in a result and the answer in the retry.
fn follow_retry(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (request, holder, key) = match (*event, cx.envelope.params) {
        (Event::Response { request, answer: Answer::InputRequired(result) }, _) => {
            (request, result, "inputRequests")
        }
        (Event::Request(request), Some(params)) => (request, params, "inputResponses"),
        _ => return,
    };
    for (name, input) in holder.get(key).into_iter().flat_map(Json::members) {
        let form = hash((request.retry_key(holder.get("requestState")), hash_str(name)));
        match event {
            Event::Request(_) => state.session.get::<Forms>().close(form, Some(input), cx),
            _ => state.session.get::<Forms>().open(form, input, cx),
        }
    }
}

fn check_answer(schema: &SavedPart, result: Json<'_>, cx: &mut SessionContext<'_, '_>) {
    let help = "validate the form before accepting it";
    let Some(content) = result.get("content").filter(|it| it.kind() == Kind::Object) else {
        let form = schema.saved.parse();
        if form.is_some_and(|form| form.root().get("required").is_some_and(|it| !it.is_empty())) {
            let message = "the form has required fields, but this answer has no `content`";
            cx.report(&MISMATCHED_ELICITED_CONTENT, result, message, help)
                .related(Some(schema.clone()), "the form");
        }
        return;
    };
    match cx.services.user_schemas.violations(schema.text(), content) {
        Ok(violations) => {
            for Violation { at, reason, keyword, .. } in violations {
                let message = format!("this does not match the `requestedSchema`: {reason}");
                cx.report(&MISMATCHED_ELICITED_CONTENT, at, message, help)
                    .related(keyword.map(|span| schema.part(span)), "the form")
                    .fallback();
            }
        }
        Err(unusable) => unusable.record(Site::token(cx.message, content), &mut cx.diagnostics),
    }
}

fn check_fields(cx: &mut RuleContext<'_, '_>, properties: Json<'_>) {
    const ENDINGS: [&str; 11] = [
        "password",
        "passphrase",
        "apikey",
        "secretkey",
        "privatekey",
        "clientsecret",
        "accesstoken",
        "authtoken",
        "apitoken",
        "cardnumber",
        "cvv",
    ];
    for (key, field) in properties.members() {
        let name = key.as_str().unwrap_or_default().to_lowercase().replace(['_', '-', ' '], "");
        let is_free_text = field.get("type").is_some_and(|it| it.is_str("string"))
            && field.get("enum").or(field.get("oneOf")).is_none();
        if is_free_text && ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            let message = format!("a form may not ask for {}", quote(key));
            cx.report(&SENSITIVE_FORM_FIELD, key, message, "ask for it in URL mode");
        }
    }
}

/// The hashes of the ids of the URL elicitations.
#[derive(Default)]
struct UrlElicitations(HashSet<u64>);

impl State for UrlElicitations {
    fn memory(&self) -> usize {
        self.0.capacity() * size_of::<u64>()
    }
}

fn follow_urls(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let mut start = |params: Option<Json<'_>>| {
        if let Some(id) = params.and_then(|params| hash_str(params.get("elicitationId")?)) {
            state.session.get::<UrlElicitations>().0.insert(id);
        }
    };
    match *event {
        Event::Request(request) if request.name() == method::ELICIT => start(cx.envelope.params),
        // An error may start them too.
        Event::Response { answer: Answer::Error(error), .. } => {
            let required = error.get("data").and_then(|data| data.get("elicitations"));
            required.into_iter().flat_map(Json::items).for_each(|params| start(Some(params)));
        }
        Event::Notification { .. }
            if event.method() == method::ELICITATION_COMPLETE && cx.view.session.is_exclusive() =>
        {
            let UrlElicitations(started) = state.session.get();
            if let Some(id) = cx.envelope.param("elicitationId")
                && hash_str(id).is_some_and(|id| !started.contains(&id))
                && !cx.skip_if_untimed()
            {
                let help = "echo the `elicitationId` of the request";
                cx.report(&UNKNOWN_ELICITATION_ID, id, "no elicitation has this id", help)
                    .fallback();
            }
        }
        _ => {}
    }
}
