//! What a client asks to complete, and what it sends back.

use std::cell::OnceCell;
use std::collections::VecDeque;

use foldhash::HashSet;
use iri_string::template::UriTemplateStr;
use mcplumb_scan::json::{Document, Json};

use super::{COMPLETE, completion};
use crate::conversation::Recent;
use crate::envelope::{Envelope, hash};
use crate::fault::{Fault, Faults, quote};
use crate::judge::{Facts, Subject};
use crate::validate::{Mismatch, Problem};
use crate::{Example, Rule, Severity};

pub(crate) static MALFORMED_COMPLETION_REQUEST: Rule = Rule {
    name: "malformed-completion-request",
    severity: Severity::Error,
    what: "The `ref`, `argument` or `context` of a completion request does not match the schema.",
    why: "The server cannot tell what to complete. A prompt is named by `name` and a resource by \
          `uri`, and every argument is a string.",
    clause: r#"every revision, server/utilities/completion, "Reference Types""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"method":"completion/complete","params":{"ref":{"type":"ref/resource","name":"notes"},"argument":{"name":"year","value":""}}}"#,
        good: r#"{"method":"completion/complete","params":{"ref":{"type":"ref/resource","uri":"notes://{year}"},"argument":{"name":"year","value":""}}}"#,
    }),
};

pub(crate) static UNLISTED_COMPLETION_TARGET: Rule = Rule {
    name: "unlisted-completion-target",
    severity: Severity::Warning,
    what: "A completion request names a prompt, template or argument that the server's complete \
           listing lacks.",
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

pub(crate) static TITLE_SUBMITTED_AS_VALUE: Rule = Rule {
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

/// Gives a mismatch in a completion request its own rule, and says whether it did.
pub(crate) fn reclassify(facts: &Facts<'_>, mismatch: &Mismatch<'_>, fault: &mut Fault) -> bool {
    let in_request = matches!(
        facts.subject,
        Subject::Call("completion/complete") | Subject::Instance("CompleteRequest")
    );
    let lacks_meta =
        matches!(mismatch.problem, Problem::Missing(property) if property.name == "_meta");
    let is_about_meta = lacks_meta || fault.pointer.contains("/_meta");
    let applies = in_request && fault.remedy.is_none() && !is_about_meta;
    if applies {
        fault.rule = &MALFORMED_COMPLETION_REQUEST;
    }
    applies
}

/// The prompts or the templates of a server, with their arguments.
#[derive(Default)]
struct Listing {
    /// Hashes of each name, and of each name with each of its arguments.
    entries: HashSet<u64>,
    from_first_page: bool,
    is_complete: bool,
}

impl Listing {
    const MAX_ENTRIES: usize = 50_000;

    fn add_page(&mut self, is_first: bool, result: Json<'_>, entries: Option<Vec<u64>>) {
        if is_first {
            *self = Self { from_first_page: true, ..Self::default() };
        }
        match entries.filter(|new| self.entries.len() + new.len() <= Self::MAX_ENTRIES) {
            Some(entries) => self.entries.extend(entries),
            None => *self = Self::default(),
        }
        let has_more = result.get("nextCursor").is_some_and(|cursor| cursor.as_str().is_some());
        self.is_complete = self.from_first_page && !has_more;
    }
}

/// One response's `values`, parsed only if the client goes on to submit that argument.
struct Offer {
    text: String,
    parsed: OnceCell<Option<Document>>,
}

impl Offer {
    const MAX_BYTES: usize = 64 << 10;
    const KEPT_PER_ARGUMENT: usize = 4;

    /// A parsed text takes about three times its size again.
    fn weight(&self) -> usize {
        self.text.len() * if self.parsed.get().is_some() { 4 } else { 1 }
    }

    fn items(&self) -> impl Iterator<Item = Json<'_>> {
        let parsed = self.parsed.get_or_init(|| Document::parse(self.text.as_str()).ok());
        parsed.iter().flat_map(|document| document.root().items())
    }
}

/// What a server has listed and suggested so far.
#[derive(Default)]
pub(crate) struct Catalogue {
    prompts: Listing,
    templates: Listing,
    offers: Recent<u64, VecDeque<Offer>, 16>,
}

impl Catalogue {
    pub fn list_prompts(&mut self, is_first_page: bool, result: Json<'_>) {
        let entries = entries(result.get("prompts"), "name", |prompt, name| {
            let arguments = prompt.get("arguments").into_iter().flat_map(|it| it.items());
            arguments.map(|it| Some(hash((name, &*it.get("name")?.as_str()?)))).collect()
        });
        self.prompts.add_page(is_first_page, result, entries);
    }

    pub fn list_templates(&mut self, is_first_page: bool, result: Json<'_>) {
        let entries = entries(result.get("resourceTemplates"), "uriTemplate", |_, template| {
            let variables = UriTemplateStr::new(template).ok()?.variables();
            Some(variables.map(|variable| hash((template, variable.as_str()))).collect())
        });
        self.templates.add_page(is_first_page, result, entries);
    }

    pub fn weight(&self) -> usize {
        let listed = self.prompts.entries.capacity() + self.templates.entries.capacity();
        listed * size_of::<u64>() + self.offers.values().flatten().map(Offer::weight).sum::<usize>()
    }

    pub fn forget_listings(&mut self) {
        (self.prompts, self.templates) = Default::default();
    }

    /// Checks a `completion/complete` request, and gives the key for [`Self::offer`].
    pub fn complete<'a>(&self, request: &Envelope<'a>, faults: &mut Faults<'a>) -> Option<u64> {
        completion::check_cursor(request.params?, faults);
        let reference = request.param("ref")?;
        let (listing, kind, token) = match &*reference.get("type")?.as_str()? {
            "ref/prompt" => (&self.prompts, "prompt", reference.get("name")?),
            _ => (&self.templates, "template", reference.get("uri")?),
        };
        let target = token.as_str()?;
        let argument = request.param("argument")?.get("name")?;
        let key = hash((&*target, &*argument.as_str()?));
        // A reference may also be the URI of a plain resource.
        if listing.is_complete && (kind == "prompt" || target.contains('{')) {
            let help = "correct the name, or add it to the listing";
            if !listing.entries.contains(&hash(&*target)) {
                let message = format!("the server's listing has no such {kind}");
                faults.report(&UNLISTED_COMPLETION_TARGET, token, message, help);
            } else if !listing.entries.contains(&key) {
                let message = format!("the {kind} has no argument {}", quote(argument));
                faults.report(&UNLISTED_COMPLETION_TARGET, argument, message, help);
            }
        }
        self.submit(
            Some(token),
            request.param("context").and_then(|it| it.get("arguments")),
            faults,
        );
        Some(key)
    }

    pub fn offer(&mut self, key: u64, result: Json<'_>) {
        let values = result.get("completion").and_then(|completion| completion.get("values"));
        let text = values.map_or("", |values| values.raw());
        if text.len() <= Offer::MAX_BYTES && memchr::memchr(b'{', text.as_bytes()).is_some() {
            let offers = self.offers.entry(key);
            offers.truncate(Offer::KEPT_PER_ARGUMENT - 1);
            offers.push_front(Offer { text: text.to_owned(), parsed: OnceCell::new() });
        }
    }

    /// Checks the arguments that a client has settled on for a prompt or template.
    pub fn submit<'a>(
        &self,
        target: Option<Json<'a>>,
        arguments: Option<Json<'a>>,
        faults: &mut Faults<'a>,
    ) {
        let Some((target, arguments)) = target.and_then(|it| it.as_str()).zip(arguments) else {
            return;
        };
        for (name, token) in arguments.members() {
            let Some((name, text)) = name.as_str().zip(token.as_str()) else { continue };
            let Some(offers) = self.offers.get(&hash((&*target, &*name))) else { continue };
            let items = || offers.iter().flat_map(Offer::items);
            let is_value = |item: Json<'_>| item.get("value").unwrap_or(item).is_str(&text);
            let is_title = |item: Json<'_>| item.get("title").is_some_and(|it| it.is_str(&text));
            if items().any(is_title) && !items().any(is_value) {
                let message = "this is the title of a suggestion, not its value";
                let help = "show the user the `title`, and submit the `value`";
                faults.report(&TITLE_SUBMITTED_AS_VALUE, token, message, help);
            }
        }
    }
}

/// `None` if the page is malformed, so that it proves nothing.
fn entries(
    list: Option<Json<'_>>,
    name_key: &str,
    arguments: impl Fn(Json<'_>, &str) -> Option<Vec<u64>>,
) -> Option<Vec<u64>> {
    let mut entries = Vec::new();
    for item in list?.items() {
        let name = item.get(name_key)?.as_str()?;
        entries.push(hash(&*name));
        entries.extend(arguments(item, &name)?);
    }
    Some(entries)
}
