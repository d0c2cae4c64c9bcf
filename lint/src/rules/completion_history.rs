//! Completions compared with what the server has listed and suggested before.

use std::collections::VecDeque;

use foldhash::HashSet;
use mcplumb_scan::json::{Document, Json};
use mcplumb_schema::method;

use super::examples::COMPLETE;
use crate::context::{RuleState, SessionContext};
use crate::envelope::{hash, hash_str};
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Event, Request, argument_key};
use crate::syntax::template_variables;
use crate::type_map::State;
use crate::wording::quote;

static UNLISTED_COMPLETION_TARGET: Rule = Rule {
    name: "unlisted-completion-target",
    severity: Severity::Warning,
    what: "A completion request names a prompt, template or argument that is not in the server's \
           complete listing.",
    why: "Either the listing or the fixture is out of date, and no user can reach this completion.",
    clause: r#"every revision, server/utilities/completion, "Error Handling""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":0,"method":"prompts/list"}"#,
            r#"{"jsonrpc":"2.0","id":0,"result":{"prompts":[{"name":"review","arguments":[{"name":"entry"}]}]}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"review"},"argument":{"name":"mood","value":""}}}"#,
        good: COMPLETE,
    }),
};

static TITLE_SUBMITTED_AS_VALUE: Rule = Rule {
    name: "title-submitted-as-value",
    severity: Severity::Warning,
    what: "`context.arguments` or `prompts/get` has the title of a suggestion where its value belongs.",
    why: "The server knows the entry by its value. This is a warning because a user may have typed \
          the title as free text.",
    clause: r#"SEP-2293, "Client Behaviour""#,
    example: Some(Example {
        setup: &[
            COMPLETE,
            r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":[{"value":"45","title":"Trip"}]}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","arguments":{"entry":"Trip"}}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","arguments":{"entry":"45"}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let listings = [
        method::LIST_PROMPTS,
        method::LIST_RESOURCE_TEMPLATES,
        method::PROMPTS_CHANGED,
        method::RESOURCES_CHANGED,
    ];
    registry
        .rules(&[&UNLISTED_COMPLETION_TARGET])
        .on_events(&listings, track_listings)
        .on_events(&[method::COMPLETE], check_target);
    registry
        .rules(&[&TITLE_SUBMITTED_AS_VALUE])
        .on_events(&[method::COMPLETE, method::GET_PROMPT], check_titles);
}

/// The prompts or the templates of a server, with their arguments.
#[derive(Default)]
struct Listing {
    /// The hash of each name, and the key of each argument.
    entries: HashSet<u64>,
    /// The session's number of gaps at the first page, if that was seen.
    gaps: Option<u32>,
    has_last_page: bool,
}

#[derive(Default)]
struct Listings {
    prompts: Listing,
    templates: Listing,
}

impl State for Listings {
    fn memory(&self) -> usize {
        (self.prompts.entries.capacity() + self.templates.entries.capacity()) * size_of::<u64>()
    }
}

fn track_listings(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Listings { prompts, templates } = state.session.get();
    let is_prompts = matches!(event.method(), method::LIST_PROMPTS | method::PROMPTS_CHANGED);
    let listing = if is_prompts { prompts } else { templates };
    if let Event::Notification { .. } = event {
        *listing = Listing::default();
    }
    let Some((request, result)) = event.final_result() else { return };
    if request.target.is_none() {
        *listing = Listing { gaps: Some(cx.view.session.gaps), ..Listing::default() };
    }
    let entries = if is_prompts { prompt_entries(result) } else { template_entries(result) };
    match entries {
        Some(entries) => listing.entries.extend(entries),
        // A malformed page proves nothing.
        None => *listing = Listing::default(),
    }
    listing.has_last_page = result.get("nextCursor").and_then(Json::as_str).is_none();
}

fn prompt_entries(result: Json<'_>) -> Option<Vec<u64>> {
    let mut entries = Vec::new();
    for prompt in result.get("prompts")?.items() {
        let name = prompt.get("name")?;
        entries.push(hash_str(name)?);
        for argument in prompt.get("arguments").into_iter().flat_map(Json::items) {
            entries.push(argument_key(&name.as_str()?, &argument.get("name")?.as_str()?));
        }
    }
    Some(entries)
}

fn template_entries(result: Json<'_>) -> Option<Vec<u64>> {
    let mut entries = Vec::new();
    for item in result.get("resourceTemplates")?.items() {
        let template = item.get("uriTemplate")?.as_str()?;
        entries.push(hash(&template));
        entries.extend(template_variables(&template)?.iter().map(|it| argument_key(&template, it)));
    }
    Some(entries)
}

fn check_target(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    if let (Event::Request(request), Some(listings)) = (event, state.session.find()) {
        report_unlisted(request, listings, cx);
    }
}

fn report_unlisted(
    request: &Request<'_>,
    listings: &Listings,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let reference = cx.envelope.param("ref")?;
    let (listing, kind, token) = match &*reference.get("type")?.as_str()? {
        "ref/prompt" => (&listings.prompts, "prompt", reference.get("name")?),
        // A reference may also be the URI of a plain resource.
        _ => (
            &listings.templates,
            "template",
            reference.get("uri").filter(|it| it.raw().contains('{'))?,
        ),
    };
    let session = cx.view.session;
    if !listing.has_last_page || listing.gaps != Some(session.gaps) || session.is_ambiguous {
        return None;
    }
    let help = "correct the name, or add it to the listing";
    if !listing.entries.contains(&hash_str(token)?) {
        let message = format!("the server's listing has no such {kind}");
        cx.report(&UNLISTED_COMPLETION_TARGET, token, message, help);
    } else if !listing.entries.contains(&request.target?) {
        let argument = cx.envelope.param("argument")?.get("name")?;
        let message = format!("the {kind} has no argument {}", quote(argument));
        cx.report(&UNLISTED_COMPLETION_TARGET, argument, message, help);
    }
    None
}

/// One response's `values`. Most are never submitted, so they are parsed only when needed.
enum Offer {
    Text(String),
    Hashed { values: Vec<u64>, titles: Vec<u64> },
}

impl Offer {
    /// The hashes of its values and of its titles.
    fn hashes(&mut self) -> (&[u64], &[u64]) {
        if let Self::Text(text) = self {
            let document = Document::parse(std::mem::take(text)).ok();
            let items = || document.iter().flat_map(|document| document.root().items());
            let values = items().filter_map(|it| hash_str(it.get("value").unwrap_or(it))).collect();
            let titles = items().filter_map(|it| hash_str(it.get("title")?)).collect();
            *self = Self::Hashed { values, titles };
        }
        match self {
            Self::Hashed { values, titles } => (values, titles),
            Self::Text(_) => (&[], &[]),
        }
    }
}

/// The latest suggestions for the latest arguments. A user chooses from what is on the screen.
#[derive(Default)]
struct Offers(Recent<u64, VecDeque<Offer>, 16>);

const OFFERS_PER_ARGUMENT: usize = 4;

impl State for Offers {
    fn memory(&self) -> usize {
        let size = |offer: &Offer| match offer {
            Offer::Text(text) => text.len(),
            Offer::Hashed { values, titles } => (values.len() + titles.len()) * size_of::<u64>(),
        };
        self.0.memory() + self.0.values().flatten().map(size).sum::<usize>()
    }

    fn compact(&mut self) {
        self.0.values_mut().flatten().for_each(|offer| _ = offer.hashes());
    }
}

fn check_titles(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    if cx.view.session.is_ambiguous {
        return;
    }
    if let Some((request, result)) = event.final_result() {
        let values = result.get("completion").and_then(|completion| completion.get("values"));
        let text = values.map_or("", Json::raw);
        if let Some(key) =
            request.target.filter(|_| memchr::memchr(b'{', text.as_bytes()).is_some())
        {
            let offers = state.session.get::<Offers>().0.get_or_insert_with(key, VecDeque::new);
            offers.truncate(OFFERS_PER_ARGUMENT - 1);
            offers.push_front(Offer::Text(text.to_owned()));
        }
    } else if let (Event::Request(_), Some(offers)) = (event, state.session.find()) {
        report_titles(offers, cx);
    }
}

/// Checks the arguments that a client has settled on for a prompt or template.
fn report_titles(Offers(offers): &mut Offers, cx: &mut SessionContext<'_, '_>) -> Option<()> {
    let params = cx.envelope.params?;
    let arguments = params.get("context").unwrap_or(params).get("arguments")?;
    let owner = params.get("ref").unwrap_or(params);
    let owner = owner.get("name").or_else(|| owner.get("uri"))?.as_str()?;
    for (name, token) in arguments.members() {
        let Some((name, text)) = name.as_str().zip(hash_str(token)) else { continue };
        let Some(offers) = offers.get_mut(&argument_key(&owner, &name)) else { continue };
        let is_title = offers.iter_mut().any(|offer| offer.hashes().1.contains(&text));
        if is_title && !offers.iter_mut().any(|offer| offer.hashes().0.contains(&text)) {
            let message = "this is the title of a suggestion, not its value";
            let help = "show the user the `title`, and submit the `value`";
            cx.report(&TITLE_SUBMITTED_AS_VALUE, token, message, help);
        }
    }
    None
}
