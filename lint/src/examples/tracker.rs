//! Follows the examples of one file, and refines what the session tracker says about each.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_scan::{Chunk, Item, Message, Place};
use mcplumb_schema::{MethodKind, Revision};

use super::blocks::{self, Block, Outcome, ShownRequest, introduces_counterexample};
use super::directive::{Directives, InvalidDirective};
use super::fragment::Evidence;
use super::origin::FileOrigin;
use super::refusals::Refusals;
use crate::diagnostic::{Diagnostics, Site};
use crate::envelope::Envelope;
use crate::finding::{Finding, Tally};
use crate::policy::{Completeness, Expectation, Policy};
use crate::recognize::ResultShape;
use crate::registry::Registry;
use crate::rules::{INVALID_DIRECTIVE, MISSPELLED_METHOD, UNMET_EXPECTATION};
use crate::schemas::Schemas;
use crate::subject::{MessageInfo, Subject};

const IN_SOURCE_CODE: &str = "in source code, so only the name of its method was checked";

pub(crate) struct ExampleTracker<'l> {
    schemas: &'l Schemas,
    registry: &'l Registry,
    origin: &'l FileOrigin,
    /// An analysis may rewrite a value, so it must not get one whose type is a guess.
    is_analysis: bool,
    next_directives: Directives<'l>,
    block: Block<'l>,
    requests_above: Vec<ShownRequest<'l>>,
    /// Each with the line of its block.
    expectations: Vec<(u64, Arc<Expectation>)>,
    /// Those of the current chunk, once they are needed.
    refusals: Option<Refusals>,
    /// A conversation in the file has shown its own revision.
    has_own_revision: bool,
    tally: Tally,
}

impl<'l> ExampleTracker<'l> {
    pub fn new(
        schemas: &'l Schemas,
        registry: &'l Registry,
        origin: &'l FileOrigin,
        is_analysis: bool,
        tally: Tally,
    ) -> Self {
        Self {
            schemas,
            registry,
            origin,
            is_analysis,
            next_directives: Directives::default(),
            block: Block::default(),
            requests_above: Vec::new(),
            expectations: Vec::new(),
            refusals: None,
            has_own_revision: false,
            tally,
        }
    }

    pub fn begin_chunk(&mut self) {
        self.refusals = None;
    }

    /// Takes in an item other than a message, and sets the policy for its diagnostics.
    pub fn track_item(
        &mut self,
        chunk: &Chunk,
        item: &Item<'_>,
        diagnostics: &mut Diagnostics<'_>,
    ) {
        match item {
            Item::Directive { place, text } => {
                let read = self.next_directives.read(text, self.schemas, &self.registry.rules);
                if let Err(InvalidDirective { message, help }) = read {
                    diagnostics.report_at(
                        &INVALID_DIRECTIVE,
                        Site::Text(place.clone()),
                        message,
                        help,
                    );
                }
            }
            Item::Block { place, is_json } => self.enter_block(chunk, place, *is_json),
            Item::Broken { .. } => self.note(Outcome::Unparsable),
            Item::Skipped { .. } | Item::Refused { .. } => self.note(Outcome::Skipped),
            _ => {}
        }
        if self.origin.is_document || self.origin.is_source_code || self.block.line > 0 {
            diagnostics.policy = Some(Box::new(self.base_policy(true)));
        }
    }

    fn enter_block(&mut self, chunk: &Chunk, place: &Place, is_json: bool) {
        let directives = std::mem::take(&mut self.next_directives);
        let expect = |rules| Arc::new(Expectation { rules, ..Expectation::default() });
        let expectation = directives.wrong_on_purpose.clone().map(expect);
        self.expectations.extend(expectation.clone().map(|it| (place.line, it)));
        let before = chunk.text_before(place.range.start);
        let is_counterexample =
            before.trim_end().lines().next_back().is_some_and(introduces_counterexample);
        let block = Block {
            line: place.line,
            is_json,
            is_counterexample,
            directives,
            expectation,
            ..Block::default()
        };
        let above = std::mem::replace(&mut self.block, block);
        above.account(&mut self.tally);
        self.requests_above = above.requests;
    }

    fn note(&mut self, outcome: Outcome) {
        self.block.outcome = self.block.outcome.max(outcome);
    }

    fn base_policy(&self, in_block: bool) -> Policy {
        let page_revision = self.origin.page_revision();
        let mut policy = Policy {
            page_revision,
            is_reference: page_revision.is_some() || self.origin.in_examples,
            only_rule: self.origin.is_source_code.then_some(&MISSPELLED_METHOD),
            ..Policy::default()
        };
        if in_block {
            policy.page_revision = self.block.directives.revision.or(page_revision);
            policy.is_doubtful = self.block.is_counterexample;
            policy.rules_off.clone_from(&self.block.directives.rules_off);
            policy.expectation.clone_from(&self.block.expectation);
        }
        policy
    }

    /// The policy for a message, as far as it is known before the message is tracked.
    #[inline]
    pub fn policy(&mut self, chunk: &Chunk, message: Message<'_>) -> Option<Box<Policy>> {
        let context = message.context();
        let is_example = context.standalone
            || context.is_keyed
            || context.expects_failure
            || self.origin.in_examples;
        is_example.then(|| {
            let mut policy = self.base_policy(context.in_block);
            // What a real peer sent is no reference, wherever it is kept.
            policy.is_reference &= !context.is_logged && !context.on_wire || context.in_document;
            if context.in_block {
                let before = chunk.text_before(message.place(0..1).range.start);
                let lines = before
                    .lines()
                    .rev()
                    .map(str::trim_start)
                    .take_while(|it| !it.starts_with("```"));
                let comment = { lines }.find(|line| line.starts_with(['/', '#']));
                policy.is_doubtful |= comment.is_some_and(introduces_counterexample);
            }
            policy.is_doubtful |= context.expects_failure && message.json().get("method").is_some();
            if context.is_keyed || context.in_block {
                policy.is_doubtful |=
                    self.refusals.get_or_insert_with(|| Refusals::of(chunk)).contains(message);
            }
            Box::new(policy)
        })
    }

    /// Completes the `info` from the session tracker, which is absent if that did not know the message.
    #[inline]
    pub fn refine(
        &mut self,
        message: Message<'_>,
        info: &mut Option<MessageInfo<'l>>,
        policy: Option<&mut Policy>,
    ) {
        match (policy, info) {
            (Some(policy), info) if message.context().standalone => {
                self.refine_example(message, info, policy)
            }
            (_, Some(info)) if self.origin.revision.is_some() => self.use_folder_revision(info),
            _ => {}
        }
    }

    /// A conversation's own handshake outranks the name of its folder.
    fn use_folder_revision(&mut self, info: &mut MessageInfo<'_>) {
        self.has_own_revision |= info.revision.is_some();
        if !self.has_own_revision {
            info.revision = self
                .origin
                .revision
                .filter(|it| info.method().is_none_or(|name| self.has_method(*it, name)));
        }
    }

    fn has_method(&self, revision: Revision, name: &str) -> bool {
        self.schemas.candidates(Some(revision), None).any(|it| it.schema.method(name).is_some())
    }

    fn refine_example(
        &mut self,
        message: Message<'_>,
        info: &mut Option<MessageInfo<'l>>,
        policy: &mut Policy,
    ) {
        let (context, envelope) = (message.context(), Envelope::of(message.json()));
        if context.in_block {
            self.pair(&envelope, info);
            match self.block.directives.definition {
                Some(name) => self.apply_type(name, &envelope, info),
                None if info.is_none() && envelope.jsonrpc.is_none() => {
                    *info = self.guess(envelope.root, policy)
                }
                None => {}
            }
            self.note(if info.is_some() { Outcome::Checked } else { Outcome::Skipped });
        }
        let Some(info) = info else { return };
        let directed = self.block.directives.revision.filter(|_| context.in_block);
        info.revision = self.schemas.forced.or(directed).or(self.revision_of(info));
        if self.origin.is_source_code {
            info.skipped = Some(IN_SOURCE_CODE);
        }
        if let (Subject::Call(method), Some(id), true) =
            (info.subject, envelope.id, context.in_block)
        {
            self.block.add_request(message, id, method, info.revision);
        }
        if self.origin.is_document || context.in_block {
            // A library's own objects may resemble the protocol's, and differ on purpose.
            policy.is_doubtful |= context.is_code && context.bare;
            let is_partial =
                policy.completeness == Completeness::Shortened || context.is_code && context.bare;
            policy.completeness = if is_partial {
                Completeness::Shortened
            } else {
                completeness(self.schemas, &envelope, info)
            };
        }
    }

    /// A document is checked against the revision that it describes, unless an example is of the other era.
    fn revision_of(&self, info: &MessageInfo<'_>) -> Option<Revision> {
        let same_era = |own: Revision, page: Revision| {
            own.profile().has_handshake == page.profile().has_handshake
        };
        match (info.revision, self.origin.revision) {
            (Some(own), Some(page)) if self.origin.is_document && same_era(own, page) => Some(page),
            (own, folder) => own.or(folder),
        }
    }

    /// Takes a result for the answer to a request in the same block or the one above.
    fn pair(&mut self, response: &Envelope<'_>, info: &mut Option<MessageInfo<'l>>) {
        let Some(id) = response.id.filter(|_| response.method.is_none()) else { return };
        let request = blocks::take_request(&mut self.block.requests, id)
            .or_else(|| blocks::take_request(&mut self.requests_above, id));
        let Some((request, result)) = request.zip(response.result.filter(|_| !response.is_error()))
        else {
            return;
        };
        // Documents reuse ids, so a result that is clearly of another method is left alone.
        if ResultShape::nearest(result).is_some_and(|shape| shape.method != request.method.name) {
            return;
        }
        let revision = info.as_ref().and_then(|it| it.revision).or(request.revision);
        // An extension may have taken over a method of an earlier revision.
        let shown = revision.or(result.get("resultType").map(|_| Revision::LATEST));
        if shown.is_some_and(|it| !self.has_method(it, &request.method.name)) {
            return;
        }
        *info = Some(MessageInfo {
            is_whole: response.jsonrpc.is_some(),
            request: request.mark,
            ..MessageInfo::new(Subject::Result(Some(&request.method.name)), revision)
        });
    }

    /// The type of a whole response may also be given as that of its result.
    fn apply_type(
        &self,
        name: &'l str,
        envelope: &Envelope<'_>,
        info: &mut Option<MessageInfo<'l>>,
    ) {
        let method = self.schemas.all().find_map(|it| {
            let id = it.schema.find(name)?.id;
            it.schema.methods().iter().find(|method| method.result == Some(id))
        });
        let subject = match (method, envelope.result) {
            (Some(method), Some(_)) => Subject::Result(Some(&method.name)),
            // A block may show the request too.
            (Some(_), None) if envelope.jsonrpc.is_some() => return,
            _ => Subject::Instance(name),
        };
        let revision = info.as_ref().and_then(|it| it.revision);
        *info = Some(MessageInfo {
            is_whole: envelope.jsonrpc.is_some(),
            ..MessageInfo::new(subject, revision)
        });
    }

    fn guess(&self, value: Json<'_>, policy: &mut Policy) -> Option<MessageInfo<'l>> {
        // From 2026-07-28 on, a request for input is just a method and its parameters.
        if let Some(name) = value.get("method").and_then(Json::as_str) {
            let method =
                self.schemas.method(&name, self.origin.revision).filter(|_| name.contains('/'))?;
            policy.completeness = Completeness::Shortened;
            return (!self.is_analysis).then(|| MessageInfo::new(Subject::Call(method), None));
        }
        let fragment = self.origin.identify(self.schemas, value).filter(|_| !self.is_analysis)?;
        let needed =
            if policy.page_revision.is_some() { Evidence::Complete } else { Evidence::Certain };
        policy.is_doubtful |= fragment.evidence < needed;
        if fragment.evidence == Evidence::Partial && !fragment.has_tag {
            policy.completeness = Completeness::Shortened;
        }
        let subject = if fragment.is_wrapped { Subject::Member } else { Subject::Instance };
        Some(MessageInfo::new(subject(fragment.definition), None))
    }

    /// Adds the blocks to `tally`, and returns a finding for each that should be wrong and is not.
    pub fn finish(mut self, tally: &mut Tally) -> Vec<Finding> {
        self.block.account(&mut self.tally);
        *tally += self.tally;
        let severity =
            UNMET_EXPECTATION.severity_in(&self.registry.levels).filter(|_| !self.is_analysis);
        let unmet = self.expectations.iter().filter_map(|(line, expectation)| {
            let met = expectation.met.load(Relaxed);
            tally.expected += met;
            let message = "this block is marked as wrong on purpose, but has no such finding";
            let help = "restore the mistake, or remove `wrong-on-purpose`";
            (met == 0).then_some(Finding::on_line(
                &UNMET_EXPECTATION,
                severity?,
                *line,
                message,
                help,
            ))
        });
        unmet.collect()
    }
}

fn completeness(
    schemas: &Schemas,
    envelope: &Envelope<'_>,
    info: &MessageInfo<'_>,
) -> Completeness {
    let is_ellipsis = |token: Json<'_>| match token.kind() {
        Kind::Array | Kind::Object => token.is_elided(),
        _ => matches!(token.raw().trim_matches('"'), "..." | "…"),
    };
    let needs_meta = match info.subject {
        Subject::Call(method) if method.kind == MethodKind::Request => {
            let mut revisions = schemas.candidates(info.revision, None);
            let likeliest = revisions.find(|it| it.schema.method(&method.name).is_some());
            likeliest.is_some_and(|it| !it.profile.has_handshake)
        }
        _ => false,
    };
    if is_ellipsis(envelope.root) || envelope.root.descendants().any(is_ellipsis) {
        Completeness::Shortened
    } else if envelope.jsonrpc.is_none() || needs_meta && envelope.param("_meta").is_none() {
        Completeness::Abbreviated
    } else {
        Completeness::Complete
    }
}
